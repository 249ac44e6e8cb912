#include "exchange/gltf_uri.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "codec/base64.h"

trw_bytes trw_decode_data_uri(trw_task *task, const char *uri)
{
    static const char marker[] = ";base64,";
    const char *at = strstr(uri, marker);
    return trw_decode_base64(task, at ? at + strlen(marker) : uri, "a data URI");
}

// -1 if it is none.
static int hex_digit(char letter)
{
    static const char digits[] = "0123456789abcdef";
    const char *found = letter ? strchr(digits, trw_lower(letter)) : NULL;
    return found ? (int)(found - digits) : -1;
}

const char *trw_decode_uri_path(trw_task *task, const char *uri)
{
    trw_buffer path = {.task = task};
    for (const char *at = uri; *at; at++) {
        bool is_escape = *at == '%' && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0;
        trw_put_u8(&path, (uint8_t)(is_escape ? 16 * hex_digit(at[1]) + hex_digit(at[2]) : *at));
        at += is_escape ? 2 : 0;
    }
    return trw_buffer_text(&path);
}
