#include "base/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

// The byte before tells whether an item came first, so the writer needs no state of its own.
static void separate(trw_buffer *json)
{
    if (json->size > 0 && !strchr("{[\n ", json->data[json->size - 1]))
        trw_put_u8(json, ',');
}

static void put_string(trw_buffer *json, const char *text)
{
    trw_put_u8(json, '"');
    for (text = trw_printable(json->task, text); *text;) {
        size_t plain = strcspn(text, "\"\\");
        trw_put(json, text, plain);
        text += plain;
        if (*text) {
            trw_put_u8(json, '\\');
            trw_put(json, text++, 1);
        }
    }
    trw_put_u8(json, '"');
}

void trw_json_raw(trw_buffer *json, const char *key, const char *value)
{
    separate(json);
    if (key) {
        put_string(json, key);
        trw_put_u8(json, ':');
    }
    trw_put_text(json, value);
}

void trw_json_new_line(trw_buffer *json, size_t indent)
{
    separate(json);
    trw_put_u8(json, '\n');
    trw_put_fill(json, ' ', indent);
}

void trw_json_open_object(trw_buffer *json, const char *key)
{
    trw_json_raw(json, key, "{");
}

void trw_json_close_object(trw_buffer *json)
{
    trw_put_u8(json, '}');
}

void trw_json_open_array(trw_buffer *json, const char *key)
{
    trw_json_raw(json, key, "[");
}

void trw_json_close_array(trw_buffer *json)
{
    trw_put_u8(json, ']');
}

void trw_json_text(trw_buffer *json, const char *key, const char *text)
{
    trw_json_raw(json, key, text ? "" : "null");
    if (text)
        put_string(json, text);
}

void trw_json_integer(trw_buffer *json, const char *key, uint64_t value)
{
    char digits[21] = "";
    char *first = digits + sizeof digits - 1;
    do {
        *--first = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    trw_json_raw(json, key, first);
}

// What "%.9g" prints, many times as fast, for sizes from 0.001 to 1e8. Their products with these
// powers of ten are exact in a double. It writes backwards from `end`, and gives the start.
static char *put_usual_float(char *end, float value)
{
    double scaled = fabsf(value);
    int decimals = 0;
    for (; scaled < 1e8; decimals++)
        scaled *= 10;
    uint32_t digits = (uint32_t)rint(scaled);
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    do {
        *--end = (char)('0' + digits % 10);
        digits /= 10;
        if (--decimals == 0)
            *--end = '.';
    } while (digits > 0 || decimals >= 0);
    if (value < 0)
        *--end = '-';
    return end;
}

void trw_json_float(trw_buffer *json, const char *key, float value)
{
    char digits[32] = "null";
    if (fabsf(value) >= 1e-3F && fabsf(value) <= 1e8F) {
        trw_json_raw(json, key, put_usual_float(digits + sizeof digits - 1, value));
        return;
    }
    // Nine digits give back the very same float, which glTF's accessor bounds depend on.
    if (isfinite(value))
        snprintf(digits, sizeof digits, "%.9g", (double)value);
    char *comma = strchr(digits, ','); // the host program may have set a locale
    if (comma)
        *comma = '.';
    trw_json_raw(json, key, digits);
}

void trw_json_floats(trw_buffer *json, const char *key, const float *values, size_t count)
{
    trw_json_open_array(json, key);
    for (size_t i = 0; i < count; i++)
        trw_json_float(json, NULL, values[i]);
    trw_json_close_array(json);
}

void trw_json_bool(trw_buffer *json, const char *key, bool value)
{
    trw_json_raw(json, key, value ? "true" : "false");
}
