#include "codec/block_source.h"

#include <string.h>

#include "base/pool.h"
#include "base/threads.h"

enum {
    GROUP_SIZE = 32 << 10, // smaller blocks are unpacked and kept in groups of up to this
    USUAL_KEPT_SIZE = 8 << 20,
};

// Room for one group.
typedef struct slot {
    uint64_t group; // plus 1; 0 if it holds none
    uint64_t last_use;
    unsigned users;
    bool is_filled;
} slot;

typedef struct block_source {
    trw_source source;
    trw_blocks blocks;
    size_t group_size;
    size_t slot_count;
    uint8_t *memory;

    trw_lock lock; // guards what follows
    slot *slots;
    uint64_t uses;
} block_source;

// The slot that has the group, or else the one that has been idle longest, or else NULL.
static slot *find_slot(const block_source *self, uint64_t group)
{
    slot *oldest = NULL;
    for (slot *each = self->slots; each < self->slots + self->slot_count; each++) {
        if (each->group == group + 1)
            return each;
        if (each->users == 0 && (!oldest || each->last_use < oldest->last_use))
            oldest = each;
    }
    return oldest;
}

// If the slot is not filled, it is the caller's to fill.
static slot *take_slot(block_source *self, uint64_t group)
{
    trw_lock_acquire(&self->lock);
    slot *found;
    while (!(found = find_slot(self, group)) || (found->users > 0 && !found->is_filled))
        trw_lock_wait(&self->lock);
    if (found->group != group + 1)
        *found = (slot){.group = group + 1};
    found->users++;
    found->last_use = ++self->uses;
    trw_lock_release(&self->lock);
    return found;
}

static void give_back(block_source *self, slot *taken, bool is_filled)
{
    trw_lock_acquire(&self->lock);
    if (is_filled && !taken->is_filled)
        taken->is_filled = true;
    if (--taken->users == 0)
        trw_lock_wake_all(&self->lock);
    trw_lock_release(&self->lock);
}

// Unpacks the blocks that hold bytes `start` to `end`, each to its place in its group.
static bool unpack_range(trw_task *task, const block_source *self, uint64_t start, uint64_t end,
                         uint8_t *group)
{
    const trw_blocks *blocks = &self->blocks;
    uint64_t first = start / blocks->block_size;
    size_t count = (size_t)((end - 1) / blocks->block_size + 1 - first);
    return blocks->unpack(task, blocks->context, first, count,
                          group + first * blocks->block_size % self->group_size);
}

// The range lies within one group.
static void read_from_group(trw_task *task, block_source *self, uint64_t offset, uint8_t *out,
                            size_t size)
{
    slot *taken = take_slot(self, offset / self->group_size);
    uint8_t *group = self->memory + (size_t)(taken - self->slots) * self->group_size;
    uint64_t start = offset - offset % self->group_size;
    uint64_t end = TRW_MIN(start + self->group_size, self->blocks.size);
    bool is_filled = taken->is_filled || unpack_range(task, self, start, end, group);
    // The damage may lie in a block that this read does not need.
    if (task->status == TROWEL_BROKEN && self->group_size > self->blocks.block_size &&
        trw_clear_failure(task))
        unpack_range(task, self, offset, offset + size, group);
    if (trw_ok(task))
        memcpy(out, group + (offset - start), size);
    give_back(self, taken, is_filled);
}

typedef struct request {
    const trw_task *asker;
    block_source *self;
    uint64_t offset;
    uint8_t *out;
    size_t size;

    // Guarded by the source's lock. It is the earliest, so that messages do not depend on timing.
    size_t failed_step;
    trw_task failure;
} request;

static void read_step(void *context, size_t step)
{
    request *asked = context;
    block_source *self = asked->self;
    uint64_t group_start = (asked->offset / self->group_size + step) * self->group_size;
    uint64_t start = TRW_MAX(group_start, asked->offset);
    uint64_t end = TRW_MIN(group_start + self->group_size, asked->offset + asked->size);
    trw_task task = trw_task_begin(asked->asker);
    task.trace = NULL;
    read_from_group(&task, self, start, asked->out + (start - asked->offset),
                    (size_t)(end - start));
    trw_task_end(&task);
    if (trw_ok(&task))
        return;
    trw_lock_acquire(&self->lock);
    if (step < asked->failed_step) {
        asked->failed_step = step;
        asked->failure = task;
    }
    trw_lock_release(&self->lock);
}

static bool read_range(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                       size_t size)
{
    block_source *self = (block_source *)source;
    if (size == 0)
        return trw_ok(task);
    if (offset + size > self->blocks.size)
        return trw_fail(task, TROWEL_BROKEN, "the file is cut short");
    request asked = {task, self, offset, .size = size, .failed_step = SIZE_MAX};
    asked.out = out;
    uint64_t count = (offset + size - 1) / self->group_size + 1 - offset / self->group_size;
    trw_parallel_for(task->pool, (size_t)count, read_step, &asked);
    return trw_ok(&asked.failure) ||
           trw_fail(task, asked.failure.status, "%s", asked.failure.message);
}

const trw_source *trw_block_source(trw_task *task, trw_blocks blocks)
{
    size_t group_size = TRW_MAX(GROUP_SIZE / blocks.block_size, 1) * blocks.block_size;
    // A quarter, so that a low --max-memory makes the work slower and does not stop it.
    uint64_t kept = TRW_MIN(blocks.kept_size ? blocks.kept_size : USUAL_KEPT_SIZE,
                            task->options->limits.memory / 4);
    size_t slot_count = (size_t)(TRW_MIN(kept, blocks.size) / group_size) + 1;
    block_source self = {
        .source = {blocks.size + blocks.is_cut_short, .read = read_range},
        .blocks = blocks,
        .group_size = group_size,
        .slot_count = slot_count,
        .memory = trw_allocate_raw(task, (uint64_t)slot_count * group_size),
        .lock = TRW_LOCK_INIT,
        .slots = trw_new(task, slot, slot_count),
    };
    return trw_copy(task, &self, sizeof self);
}
