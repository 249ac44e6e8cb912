#include "format/platinum/dat_layout.h"

#include <libdeflate.h>

#include "base/text.h"

uint32_t trw_dat_hash(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++)
        hash = libdeflate_crc32(hash, &(char){trw_lower(*name)}, 1);
    return hash & INT32_MAX;
}

bool trw_dat_is_paged(const char *name)
{
    return trw_has_extension(name, "wmb eff eft wtp wtb scr");
}
