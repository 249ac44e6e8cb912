#include "api/query.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VALUE_SIZE = 8 << 10 };

bool query_is_valid(const query *given)
{
    return given->out->status == REPLY_OK && trw_ok(&given->out->task);
}

void query_refuse(const query *given, const char *name, const char *rule)
{
    reply_refuse(given->out, REPLY_BAD_REQUEST, "%s must be %s", name, rule);
}

// Whether the text starts with two hexadecimal digits.
static bool read_hex_byte(const char *text, uint8_t *byte)
{
    if (!isxdigit((uint8_t)text[0]) || !isxdigit((uint8_t)text[1]))
        return false;
    *byte = (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
    return true;
}

// Where the value starts, or "".
static const char *find_value(const char *text, const char *name)
{
    size_t length = strlen(name);
    while (*text) {
        if (strncmp(text, name, length) == 0 && text[length] == '=')
            return text + length + 1;
        text += strcspn(text, "&");
        text += *text == '&';
    }
    return text;
}

const char *query_text(const query *given, const char *name)
{
    trw_buffer value = {.task = &given->out->task};
    for (const char *at = find_value(given->text, name); *at && *at != '&'; at++) {
        uint8_t byte = (uint8_t)(*at == '+' ? ' ' : *at);
        if (byte == '%' && read_hex_byte(at + 1, &byte))
            at += 2;
        if (byte == 0 || value.size + 1 >= MAX_VALUE_SIZE) {
            query_refuse(given, name, "text of less than 8 KiB");
            return NULL;
        }
        trw_put_u8(&value, byte);
    }
    return value.size ? trw_buffer_text(&value) : NULL;
}

int64_t query_number(const query *given, const char *name, int64_t otherwise, int64_t min,
                     int64_t max)
{
    const char *value = query_text(given, name);
    if (!value)
        return otherwise;
    char *end;
    errno = 0;
    int64_t number = strtoll(value, &end, 10);
    if (!*end && !errno && number >= min && number <= max)
        return number;
    query_refuse(given, name,
                 trw_format_text(&given->out->task, "a whole number from %" PRId64 " to %" PRId64,
                                 min, max));
    return otherwise;
}

bool query_switch(const query *given, const char *name)
{
    return query_number(given, name, 0, 0, 1) == 1;
}

void query_hex_bytes(const query *given, const char *name, uint8_t *bytes, size_t count)
{
    const char *value = query_text(given, name);
    for (size_t i = 0; value && i < count && read_hex_byte(value, &bytes[i]); i++)
        value += 2;
    if (value && *value)
        query_refuse(
            given, name,
            trw_format_text(&given->out->task, "up to %zu pairs of hexadecimal digits", count));
}
