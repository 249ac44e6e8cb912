#include "exchange/gltf_uri.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

trw_bytes trw_decode_data_uri(trw_task *task, const char *uri)
{
    static const char marker[] = ";base64,";
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *at = strstr(uri, marker);
    at = at ? at + strlen(marker) : uri;
    size_t length = strspn(at, digits);
    if (at[length] && at[length] != '=')
        trw_set_failure(task, TROWEL_BROKEN, "a data URI is not in base64");
    uint8_t *bytes = trw_allocate_raw(task, length / 4 * 3 + 2);
    size_t size = 0;
    uint32_t bits = 0;
    for (size_t i = 0; bytes && i < length; i++) {
        bits = bits << 6 | (uint32_t)(strchr(digits, at[i]) - digits);
        if (i % 4)
            bytes[size++] = (uint8_t)(bits >> (6 - i % 4 * 2));
    }
    return (trw_bytes){bytes, size};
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
