#include "base/buffer.h"

#include <stdio.h>

#include "base/endian.h"

enum { FIRST_CAPACITY = 64 };

uint8_t *trw_put_space(trw_buffer *buffer, uint64_t size)
{
    if (!trw_ok(buffer->task))
        return NULL;
    if (!buffer->data || size > buffer->capacity - buffer->size) {
        uint64_t needed = buffer->size + TRW_MIN(size, UINT64_MAX - buffer->size);
        uint64_t capacity = TRW_MAX(needed, TRW_MAX(2 * buffer->capacity, FIRST_CAPACITY));
        uint8_t *data = trw_reallocate(buffer->task, buffer->data, buffer->capacity, capacity);
        if (!data)
            return NULL;
        buffer->data = data;
        buffer->capacity = (size_t)capacity;
    }
    buffer->size += (size_t)size;
    return buffer->data + buffer->size - size;
}

void trw_put(trw_buffer *buffer, const void *data, size_t size)
{
    uint8_t *at = trw_put_space(buffer, size);
    if (at && size)
        memcpy(at, data, size);
}

void trw_put_fill(trw_buffer *buffer, uint8_t byte, uint64_t count)
{
    uint8_t *at = trw_put_space(buffer, count);
    if (at)
        memset(at, byte, (size_t)count);
}

void trw_put_padding(trw_buffer *buffer, size_t alignment)
{
    trw_put_fill(buffer, 0, trw_align_up(buffer->size, alignment) - buffer->size);
}

static void set_number(trw_buffer *buffer, size_t offset, uint64_t value, size_t size)
{
    if (!trw_ok(buffer->task) || !trw_fits(offset, size, buffer->size))
        return;
    for (size_t i = 0; i < size; i++)
        buffer->data[offset + (buffer->big_endian ? size - 1 - i : i)] = (uint8_t)(value >> 8 * i);
}

static void put_number(trw_buffer *buffer, uint64_t value, size_t size)
{
    if (trw_put_space(buffer, size))
        set_number(buffer, buffer->size - size, value, size);
}

void trw_put_u8(trw_buffer *buffer, uint8_t value)
{
    put_number(buffer, value, sizeof value);
}

void trw_put_u16(trw_buffer *buffer, uint16_t value)
{
    put_number(buffer, value, sizeof value);
}

void trw_put_u32(trw_buffer *buffer, uint32_t value)
{
    put_number(buffer, value, sizeof value);
}

void trw_put_u64(trw_buffer *buffer, uint64_t value)
{
    put_number(buffer, value, sizeof value);
}

void trw_put_f32(trw_buffer *buffer, float value)
{
    trw_put_u32(buffer, trw_float_bits(value));
}

void trw_patch_u16(trw_buffer *buffer, size_t offset, uint16_t value)
{
    set_number(buffer, offset, value, sizeof value);
}

void trw_patch_u32(trw_buffer *buffer, size_t offset, uint32_t value)
{
    set_number(buffer, offset, value, sizeof value);
}

void trw_put_text(trw_buffer *buffer, const char *text)
{
    trw_put(buffer, text, strlen(text));
}

void trw_put_format(trw_buffer *buffer, const char *format, ...)
{
    char brief[128]; // most texts fit, and are then formatted only once
    va_list values;
    va_start(values, format);
    size_t length = (size_t)vsnprintf(brief, sizeof brief, format, values);
    va_end(values);
    if (length < sizeof brief) {
        trw_put(buffer, brief, length);
        return;
    }
    va_start(values, format);
    trw_put_text(buffer, trw_format_text_v(buffer->task, format, values));
    va_end(values);
}

const char *trw_buffer_text(trw_buffer *buffer)
{
    trw_put_u8(buffer, 0);
    if (!trw_ok(buffer->task))
        return "";
    buffer->size--;
    return (const char *)buffer->data;
}
