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

void trw_json_float(trw_buffer *json, const char *key, float value)
{
    char digits[32] = "null";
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
