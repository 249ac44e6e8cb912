#include "tree/shift_jis.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

static bool is_first_byte(uint8_t byte)
{
    return (byte >= 0x81 && byte <= 0x9F) || (byte >= 0xE0 && byte <= 0xFC);
}

static bool is_second_byte(uint8_t byte)
{
    return byte >= 0x40 && byte <= 0xFC && byte != 0x7F;
}

const char *trw_escape_shift_jis(trw_task *task, const char *name)
{
    if (!strchr(name, '\\') || trw_printable(task, name) == name)
        return name;
    trw_buffer escaped = {.task = task};
    for (const uint8_t *at = (const uint8_t *)name; *at; at++) {
        trw_put_u8(&escaped, *at);
        if (!is_first_byte(*at))
            continue;
        if (!is_second_byte(*++at))
            return name;
        if (*at == '\\')
            trw_put_text(&escaped, "%5C");
        else
            trw_put_u8(&escaped, *at);
    }
    return trw_buffer_text(&escaped);
}
