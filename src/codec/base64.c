#include "codec/base64.h"

#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void trw_put_base64(trw_buffer *text, trw_bytes bytes)
{
    uint8_t *out = trw_put_space(text, trw_align_up(bytes.size, 3) / 3 * 4);
    for (size_t at = 0; out && at < bytes.size; at += 3) {
        size_t count = TRW_MIN(bytes.size - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)bytes.data[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            *out++ = (uint8_t)(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
}

trw_bytes trw_decode_base64(trw_task *task, const char *text, const char *what)
{
    uint8_t *bytes = trw_allocate_raw(task, strlen(text) / 4 * 3 + 2);
    size_t size = 0;
    uint32_t bits = 0;
    for (size_t count = 0; bytes && *text && *text != '='; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit && strchr(" \t\r\n", *text))
            continue;
        if (!digit) {
            trw_set_failure(task, TROWEL_BROKEN, "%s is not in base64", what);
            return (trw_bytes){0};
        }
        bits = bits << 6 | (uint32_t)(digit - digits);
        if (count % 4)
            bytes[size++] = (uint8_t)(bits >> (6 - count % 4 * 2));
        count++;
    }
    return (trw_bytes){bytes, size};
}
