// The bounded reader, through which every byte of input passes.
//
// A read past the end fails the task, with the field's name and offset, and gives zero. The same
// names feed `info --fields`, so a parser reads like its format's table.

#ifndef TRW_BASE_READER_H
#define TRW_BASE_READER_H

#include "base/endian.h"
#include "base/source.h"

typedef struct trw_reader {
    trw_task *task;
    const trw_source *source; // NULL for bytes that lie in no file, such as unpacked ones
    const uint8_t *data;
    size_t size;
    size_t position;
    uint64_t base; // where `data` lies in the source
    bool big_endian;

    // For messages: "batch 3: index count at 0x1a40: ...".
    const char *record;
    size_t record_number;
    const char *field;
    size_t field_position;
} trw_reader;

// ---- Making readers. On failure the task fails and the reader is empty. ----

trw_reader trw_reader_of(trw_task *task, trw_bytes bytes);
trw_reader trw_reader_load(trw_task *task, const trw_source *source, uint64_t offset, uint64_t size,
                           const char *name);
trw_reader trw_reader_load_all(trw_task *task, const trw_source *source);

// Readers on a part of another, with its byte order. Offsets count from that reader's start.
trw_reader trw_reader_from(const trw_reader *reader, uint64_t offset, const char *name);
trw_reader trw_reader_table(const trw_reader *reader, uint64_t offset, uint64_t count,
                            size_t item_size, const char *name);
trw_reader trw_read_part(trw_reader *reader, uint64_t size, const char *name);

// The same reader, failing into another task: for bytes that `open` loaded and `decode` reads.
static inline trw_reader trw_reader_for(trw_task *task, trw_reader reader)
{
    reader.task = task;
    return reader;
}

// ---- State ----

static inline bool trw_reader_ok(const trw_reader *reader)
{
    return trw_ok(reader->task);
}

static inline size_t trw_reader_left(const trw_reader *reader)
{
    return reader->size - reader->position;
}

// The position, as an offset in the source.
static inline uint64_t trw_reader_offset(const trw_reader *reader)
{
    return reader->base + reader->position;
}

// Names what is being read, for messages and fields.
static inline void trw_reader_label(trw_reader *reader, const char *record, size_t number)
{
    reader->record = record;
    reader->record_number = number;
}

bool trw_seek(trw_reader *reader, uint64_t position, const char *name);

// Fails the task as broken unless the condition holds, blaming the field read last.
// Gives whether the task is still ok.
#define trw_require(reader, condition, ...)                                                        \
    ((condition) ? trw_reader_ok(reader) : (trw_reject(reader, __VA_ARGS__), trw_false()))
void trw_reject(const trw_reader *reader, const char *format, ...) TRW_PRINTF(2, 3);

// ---- Fields ----

// The next count * item_size bytes, or NULL if they are not there or the task has failed.
const uint8_t *trw_read_array(trw_reader *reader, uint64_t count, size_t item_size,
                              const char *name);
// Steps over bytes whose meaning is not known. They are no field, so `check` counts them.
void trw_read_unknown(trw_reader *reader, uint64_t size);
// Requires these bytes.
bool trw_read_magic(trw_reader *reader, const char *magic, size_t size);
// A u32 that counts what follows. Requires room for that many items; 0 on failure.
uint32_t trw_read_count(trw_reader *reader, size_t least_item_size, const char *name);
// Text in the task's memory, up to the first NUL; never NULL. It is not yet safe to show or use.
const char *trw_read_text(trw_reader *reader, uint64_t size, const char *name);
const char *trw_read_c_string(trw_reader *reader, const char *name);

typedef enum trw_number_kind { TRW_UNSIGNED, TRW_SIGNED, TRW_FLOAT } trw_number_kind;
uint64_t trw_read_number_slowly(trw_reader *reader, size_t size, trw_number_kind kind,
                                const char *name);

static inline uint64_t trw_number_at(const uint8_t *at, size_t size, bool big_endian)
{
    switch (size) {
    case 1:
        return at[0];
    case 2:
        return big_endian ? trw_be16(at) : trw_le16(at);
    case 4:
        return big_endian ? trw_be32(at) : trw_le32(at);
    default:
        return big_endian ? trw_be64(at) : trw_le64(at);
    }
}

static inline uint64_t trw_read_number(trw_reader *reader, size_t size, trw_number_kind kind,
                                       const char *name)
{
    if (size > trw_reader_left(reader) || reader->task->trace || !trw_reader_ok(reader))
        return trw_read_number_slowly(reader, size, kind, name);
    reader->field = name;
    reader->field_position = reader->position;
    reader->position += size;
    return trw_number_at(reader->data + reader->field_position, size, reader->big_endian);
}

static inline uint8_t trw_read_u8(trw_reader *reader, const char *name)
{
    return (uint8_t)trw_read_number(reader, 1, TRW_UNSIGNED, name);
}

static inline uint16_t trw_read_u16(trw_reader *reader, const char *name)
{
    return (uint16_t)trw_read_number(reader, 2, TRW_UNSIGNED, name);
}

static inline uint32_t trw_read_u32(trw_reader *reader, const char *name)
{
    return (uint32_t)trw_read_number(reader, 4, TRW_UNSIGNED, name);
}

static inline uint64_t trw_read_u64(trw_reader *reader, const char *name)
{
    return trw_read_number(reader, 8, TRW_UNSIGNED, name);
}

static inline int16_t trw_read_s16(trw_reader *reader, const char *name)
{
    return (int16_t)trw_read_number(reader, 2, TRW_SIGNED, name);
}

static inline int32_t trw_read_s32(trw_reader *reader, const char *name)
{
    return (int32_t)trw_read_number(reader, 4, TRW_SIGNED, name);
}

static inline float trw_read_f32(trw_reader *reader, const char *name)
{
    return trw_float_from_bits((uint32_t)trw_read_number(reader, 4, TRW_FLOAT, name));
}

#endif
