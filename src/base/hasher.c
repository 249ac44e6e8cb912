#include "base/hasher.h"

#include <xxhash.h>

#include "base/map.h"

enum { PIECE_SIZE = 256 << 10 };

typedef struct hasher {
    trw_source source;
    const trw_source *content;
    XXH3_state_t *state;
    uint64_t *reached;
} hasher;

static bool read_and_hash(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                          size_t size)
{
    const hasher *self = (const hasher *)source;
    if (!trw_source_read(task, self->content, offset, out, size))
        return false;
    if (offset <= *self->reached && *self->reached < offset + size) {
        size_t known = (size_t)(*self->reached - offset);
        XXH3_64bits_update(self->state, out + known, size - known);
        *self->reached = offset + size;
    }
    return true;
}

static void free_state(void *state)
{
    XXH3_freeState(state);
}

const trw_source *trw_hashing_source(trw_task *task, const trw_source *content)
{
    if (!content || content->memory)
        return content;
    hasher made = {{content->size, .read = read_and_hash},
                   content,
                   XXH3_createState(),
                   trw_new(task, uint64_t, 1)};
    if (!made.state)
        trw_set_failure(task, TROWEL_NO_MEMORY, "out of memory");
    if (!trw_defer(task, free_state, made.state))
        return NULL;
    XXH3_64bits_reset(made.state);
    return trw_copy(task, &made, sizeof made);
}

uint64_t trw_finish_hash(trw_task *task, const trw_source *hashing)
{
    if (hashing->memory)
        return trw_hash(hashing->memory, (size_t)hashing->size);
    const hasher *self = (const hasher *)hashing;
    trw_task scratch = trw_task_begin(task);
    size_t piece_size = (size_t)TRW_MIN(hashing->size - *self->reached, PIECE_SIZE);
    uint8_t *piece = piece_size ? trw_allocate_raw(&scratch, piece_size) : NULL;
    while (*self->reached < hashing->size && trw_ok(&scratch)) {
        size_t size = (size_t)TRW_MIN(hashing->size - *self->reached, piece_size);
        if (!trw_source_read(&scratch, hashing, *self->reached, piece, size))
            break;
    }
    trw_task_join(task, &scratch);
    return XXH3_64bits_digest(self->state);
}

uint64_t trw_hash_source(trw_task *task, const trw_source *source)
{
    trw_task scratch = trw_task_begin(task);
    const trw_source *hashing = trw_hashing_source(&scratch, source);
    uint64_t hash = hashing ? trw_finish_hash(&scratch, hashing) : 0;
    trw_task_join(task, &scratch);
    return hash;
}
