// Builds bytes in a task's memory. After a failure every call does nothing, so check the task once.

#ifndef TRW_BASE_BUFFER_H
#define TRW_BASE_BUFFER_H

#include "base/task.h"

typedef struct trw_buffer {
    trw_task *task;
    uint8_t *data; // moves as the buffer grows
    size_t size;
    size_t capacity;
    bool big_endian;
} trw_buffer;

static inline trw_bytes trw_buffer_bytes(const trw_buffer *buffer)
{
    return (trw_bytes){buffer->data, buffer->size};
}

// Appends `size` bytes for the caller to fill in. NULL on failure.
TRW_MUST_USE uint8_t *trw_put_space(trw_buffer *buffer, uint64_t size);

void trw_put(trw_buffer *buffer, const void *data, size_t size);
void trw_put_fill(trw_buffer *buffer, uint8_t byte, uint64_t count);
void trw_put_padding(trw_buffer *buffer, size_t alignment); // zeros
void trw_put_u8(trw_buffer *buffer, uint8_t value);
void trw_put_u16(trw_buffer *buffer, uint16_t value);
void trw_put_u32(trw_buffer *buffer, uint32_t value);
void trw_put_u64(trw_buffer *buffer, uint64_t value);
void trw_put_f32(trw_buffer *buffer, float value);
void trw_put_text(trw_buffer *buffer, const char *text); // without its NUL
void trw_put_format(trw_buffer *buffer, const char *format, ...) TRW_PRINTF(2, 3);

// Overwrite what was put earlier, such as an offset that was not yet known.
void trw_patch_u16(trw_buffer *buffer, size_t offset, uint16_t value);
void trw_patch_u32(trw_buffer *buffer, size_t offset, uint32_t value);

// The contents as a C string, valid until the next put; "" on failure.
const char *trw_buffer_text(trw_buffer *buffer);

#endif
