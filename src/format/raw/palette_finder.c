// Pictures with no known header and no packets, which their palettes give away. The search is in
// scan/picture.

#include "format/raw/picture.h"
#include "scan/picture/search.h"

static void end(trw_scanner *scanner)
{
    trw_found_pictures found = trw_end_picture_search(scanner);
    trw_finds *finds = &scanner->scan->finds;
    for (size_t i = 0;
         i < found.count && trw_within_limit(scanner->task, TRW_LIMIT_MEMBERS, finds->count); i++)
        trw_append(scanner->task, finds,
                   trw_raw_find(scanner->task, &found.items[i].raw, found.items[i].confidence));
}

const trw_finder trw_finder_palettes = {
    .since_version = 2,
    .judges_pixels = true,
    .is_promising = trw_may_hold_palette,
    .begin = trw_begin_picture_search,
    .visit = trw_visit_colors,
    .end = end,
    .decode = trw_raw_decode_find,
    .write = trw_raw_write_find,
};
