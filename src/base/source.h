// A byte source reads a range. Files, slices, raw CD sectors and compressed images are all sources,
// so a member four containers deep is read once and a whole disc costs no memory.

#ifndef TRW_BASE_SOURCE_H
#define TRW_BASE_SOURCE_H

#include "base/task.h"

// A new kind of source is a structure with this as its first member.
typedef struct trw_source {
    uint64_t size;
    const uint8_t *memory; // all of it, if it is in memory; `read` is then unused
    // Gets only ranges within `size`, possibly on several threads at once.
    bool (*read)(trw_task *task, const struct trw_source *source, uint64_t offset, uint8_t *out,
                 size_t size);
    // For traced fields: the source that this one is a part of, and where *offset lies in that.
    // May be NULL.
    const struct trw_source *(*locate)(const struct trw_source *source, uint64_t *offset);
} trw_source;

TRW_MUST_USE bool trw_source_read(trw_task *task, const trw_source *source, uint64_t offset,
                                  void *out, size_t size);

// A range in memory, borrowed from the source or else read into the task. NULL on failure.
TRW_MUST_USE const uint8_t *trw_source_load(trw_task *task, const trw_source *source,
                                            uint64_t offset, uint64_t size);

// False on failure too.
bool trw_same_bytes(trw_task *task, const trw_source *a, const trw_source *b);

// These live as long as the task, and give NULL on failure.
TRW_MUST_USE const trw_source *trw_memory_source(trw_task *task, trw_bytes bytes);
TRW_MUST_USE const trw_source *trw_slice(trw_task *task, const trw_source *whole, uint64_t offset,
                                         uint64_t size);

typedef struct trw_range {
    const trw_source *source;
    uint64_t offset;
    uint64_t size;
} trw_range;

// The ranges end to end.
TRW_MUST_USE const trw_source *trw_join(trw_task *task, const trw_range *ranges, size_t count);

#endif
