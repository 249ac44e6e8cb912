#include "base/reader.h"

#include <inttypes.h>
#include <stdio.h>

enum { NAME_SIZE = 128, VALUE_SIZE = 96, SHOWN_BYTES = 8 };

static const uint8_t nothing[1];

static void name_field(const trw_reader *reader, const char *field, char out[NAME_SIZE])
{
    if (reader->record)
        snprintf(out, NAME_SIZE, "%s %zu: %s", reader->record, reader->record_number, field);
    else
        snprintf(out, NAME_SIZE, "%s", field);
}

// Turns an offset in the reader's source into one in the traced source, if it lies there.
static bool locate(const trw_reader *reader, uint64_t *offset)
{
    const trw_source *source = reader->source;
    while (source && source != reader->task->trace->source)
        source = source->locate ? source->locate(source, offset) : NULL;
    return source != NULL;
}

static bool is_traced(const trw_reader *reader)
{
    return reader->task->trace && locate(reader, &(uint64_t){0});
}

// Reports the field that was just read.
static void trace(const trw_reader *reader, const char *value)
{
    char name[NAME_SIZE];
    name_field(reader, reader->field, name);
    trowel_field field = {
        .offset = reader->base + reader->field_position,
        .size = reader->position - reader->field_position,
        .name = name,
        .value = value,
    };
    locate(reader, &field.offset);
    reader->task->trace->field(reader->task->trace->context, &field);
}

static bool has_room(const trw_reader *reader, uint64_t offset, uint64_t size, uint64_t end,
                     const char *field)
{
    if (!trw_reader_ok(reader) || trw_fits(offset, size, end))
        return trw_reader_ok(reader);
    char name[NAME_SIZE];
    name_field(reader, field, name);
    return trw_fail(reader->task, TROWEL_BROKEN,
                    "%s at 0x%" PRIx64 " (%" PRIu64 " bytes) runs past the end at 0x%" PRIx64
                    "; the file may be cut short or damaged",
                    name, reader->base + offset, size, reader->base + end);
}

static const uint8_t *take(trw_reader *reader, uint64_t size, const char *name)
{
    if (!has_room(reader, reader->position, size, reader->size, name))
        return NULL;
    reader->field = name;
    reader->field_position = reader->position;
    reader->position += (size_t)size;
    return reader->data + reader->field_position;
}

trw_reader trw_reader_of(trw_task *task, trw_bytes bytes)
{
    return (trw_reader){
        .task = task,
        .data = bytes.data ? bytes.data : nothing,
        .size = bytes.data ? bytes.size : 0,
        .field = "data",
    };
}

trw_reader trw_reader_load(trw_task *task, const trw_source *source, uint64_t offset, uint64_t size,
                           const char *name)
{
    trw_reader reader = trw_reader_of(task, (trw_bytes){0});
    if (!has_room(&reader, offset, size, source->size, name))
        return reader;
    reader =
        trw_reader_of(task, (trw_bytes){trw_source_load(task, source, offset, size), (size_t)size});
    reader.source = source;
    reader.base = offset;
    reader.field = name;
    return reader;
}

trw_reader trw_reader_load_all(trw_task *task, const trw_source *source)
{
    return trw_reader_load(task, source, 0, source->size, "file");
}

trw_reader trw_reader_table(const trw_reader *reader, uint64_t offset, uint64_t count,
                            size_t item_size, const char *name)
{
    uint64_t size = trw_saturating_product(count, item_size);
    trw_reader part = *reader;
    part.size = part.position = part.field_position = 0;
    part.field = name;
    // An empty table may have any offset.
    if (size == 0 ? offset <= reader->size : has_room(reader, offset, size, reader->size, name)) {
        part.data += offset;
        part.base += offset;
        part.size = (size_t)size;
    }
    return part;
}

trw_reader trw_reader_from(const trw_reader *reader, uint64_t offset, const char *name)
{
    bool inside = has_room(reader, offset, 0, reader->size, name);
    return trw_reader_table(reader, offset, inside ? reader->size - offset : 0, 1, name);
}

trw_reader trw_read_part(trw_reader *reader, uint64_t size, const char *name)
{
    trw_reader part = trw_reader_table(reader, reader->position, size, 1, name);
    reader->position += part.size;
    return part;
}

bool trw_seek(trw_reader *reader, uint64_t position, const char *name)
{
    if (!has_room(reader, position, 0, reader->size, name))
        return false;
    reader->position = (size_t)position;
    return true;
}

void trw_reject(const trw_reader *reader, const char *format, ...)
{
    if (!trw_reader_ok(reader))
        return;
    char cause[TRW_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);

    char name[NAME_SIZE];
    name_field(reader, reader->field, name);
    trw_set_failure(reader->task, TROWEL_BROKEN, "%s at 0x%" PRIx64 ": %s", name,
                    reader->base + reader->field_position, cause);
}

uint64_t trw_read_number_slowly(trw_reader *reader, size_t size, trw_number_kind kind,
                                const char *name)
{
    const uint8_t *at = take(reader, size, name);
    if (!at)
        return 0;
    uint64_t number = trw_number_at(at, size, reader->big_endian);
    if (is_traced(reader)) {
        char value[VALUE_SIZE];
        if (kind == TRW_FLOAT)
            snprintf(value, sizeof value, "%g", (double)trw_float_from_bits((uint32_t)number));
        else if (kind == TRW_SIGNED)
            snprintf(value, sizeof value, "%d", size == 2 ? (int16_t)number : (int32_t)number);
        else if (number < 10)
            snprintf(value, sizeof value, "%" PRIu64, number);
        else
            snprintf(value, sizeof value, "%" PRIu64 " (0x%" PRIx64 ")", number, number);
        trace(reader, value);
    }
    return number;
}

const uint8_t *trw_read_array(trw_reader *reader, uint64_t count, size_t item_size,
                              const char *name)
{
    uint64_t size = trw_saturating_product(count, item_size);
    const uint8_t *at = take(reader, size, name);
    if (at && size > 0 && is_traced(reader)) {
        char value[VALUE_SIZE];
        size_t length = 0;
        for (size_t i = 0; i < TRW_MIN(size, SHOWN_BYTES); i++)
            length += (size_t)snprintf(value + length, 4, i ? " %02x" : "%02x", at[i]);
        if (size > SHOWN_BYTES)
            snprintf(value + length, sizeof value - length, " ... (%" PRIu64 " bytes)", size);
        trace(reader, value);
    }
    return at;
}

void trw_read_unknown(trw_reader *reader, uint64_t size)
{
    take(reader, size, "unknown bytes");
}

bool trw_read_magic(trw_reader *reader, const char *magic, size_t size)
{
    const uint8_t *at = trw_read_array(reader, size, 1, "magic");
    return at && trw_require(reader, memcmp(at, magic, size) == 0, "not this format's signature");
}

uint32_t trw_read_count(trw_reader *reader, size_t least_item_size, const char *name)
{
    uint32_t count = trw_read_u32(reader, name);
    bool fits = trw_require(
        reader, trw_saturating_product(count, least_item_size) <= trw_reader_left(reader),
        "%" PRIu32 " cannot fit in the %zu bytes that are left", count, trw_reader_left(reader));
    return fits ? count : 0;
}

const char *trw_read_text(trw_reader *reader, uint64_t size, const char *name)
{
    const uint8_t *at = take(reader, size, name);
    if (!at)
        return "";
    const uint8_t *end = memchr(at, 0, (size_t)size);
    size_t length = end ? (size_t)(end - at) : (size_t)size;
    char *text = trw_allocate(reader->task, length + 1, 1);
    if (!text)
        return "";
    memcpy(text, at, length);
    if (is_traced(reader))
        trace(reader, text);
    return text;
}

const char *trw_read_c_string(trw_reader *reader, const char *name)
{
    const uint8_t *start = reader->data + reader->position;
    const uint8_t *end = memchr(start, 0, trw_reader_left(reader));
    return trw_read_text(reader, (end ? (size_t)(end - start) : trw_reader_left(reader)) + 1, name);
}
