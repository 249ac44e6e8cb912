#include "tree/slots.h"

#include <string.h>

#include "base/sort.h"
#include "tree/fill.h"

typedef struct shuffle {
    trw_task *task;
    const trw_slots *slots;
    const trw_source *old;
    uint64_t common_alignment; // of all the slots
    uint64_t reached;          // in the old bytes
    uint64_t shift;            // of what follows; it wraps where the file shrinks
    TRW_LIST(trw_slot *) last; // to go at the end
} shuffle;

bool trw_splice_zeros(trw_task *task, trw_edit *edit, const trw_node *node, uint64_t offset,
                      uint64_t size, uint64_t count)
{
    return trw_splice(task, edit, node, offset, size, trw_filled_source(task, 0, count));
}

bool trw_splice_patches(trw_task *task, trw_edit *edit, const trw_node *node,
                        const trw_patches *patches)
{
    for (size_t i = 0; i < patches->count && trw_ok(task); i++) {
        const trw_patch *patch = &patches->items[i];
        trw_splice(task, edit, node, patch->offset, patch->size, patch->content);
    }
    return trw_ok(task);
}

bool trw_keeps_member(trw_task *task, const trw_edit *edit)
{
    if (edit->member.bytes->size != trw_node_size(edit->entry->node))
        return false;
    trw_task scratch = trw_task_begin(task);
    const trw_source *old = trw_node_bytes(&scratch, edit->entry->node);
    bool is_same = old && trw_same_bytes(&scratch, old, edit->member.bytes);
    trw_clear_failure(&scratch); // a damaged member may be replaced
    return trw_task_join(task, &scratch) && is_same;
}

// The least alignment that would explain a gap.
static uint64_t alignment_for(uint64_t gap)
{
    uint64_t alignment = 1;
    while (alignment <= gap && alignment < TRW_PAGE_SIZE)
        alignment *= 2;
    return alignment;
}

// A few members may share a small alignment by chance, so a gap has to speak for it.
static uint64_t find_common_alignment(trw_slot *const *sorted, size_t count)
{
    uint64_t common = TRW_PAGE_SIZE;
    uint64_t widest_gap = 0;
    for (size_t i = 0; i < count; i++) {
        while (sorted[i]->offset % common)
            common /= 2;
        uint64_t end = i ? sorted[i - 1]->offset + sorted[i - 1]->size : UINT64_MAX;
        widest_gap = TRW_MAX(widest_gap, sorted[i]->offset - TRW_MIN(end, sorted[i]->offset));
    }
    return common == TRW_PAGE_SIZE ? common : TRW_MIN(common, alignment_for(widest_gap));
}

// The largest that the place has, of those that have a reason: a gap before it is one.
static uint64_t alignment_at(const shuffle *work, uint64_t offset, uint64_t wanted)
{
    const uint64_t choices[] = {wanted, alignment_for(offset - work->reached),
                                work->common_alignment, work->slots->least_alignment};
    uint64_t best = 1;
    for (size_t i = 0; i < TRW_COUNT(choices); i++)
        best = choices[i] > best && offset % choices[i] == 0 ? choices[i] : best;
    return best;
}

static bool is_blank(const shuffle *work, uint64_t size)
{
    uint8_t bytes[TRW_PAGE_SIZE + 1] = {0};
    return trw_source_read(work->task, work->old, work->reached, bytes + 1, (size_t)size) &&
           memcmp(bytes, bytes + 1, (size_t)size) == 0;
}

// A gap that is more than padding may hold anything, so only zeros are taken from it.
static void mend_gap(shuffle *work, uint64_t end, uint64_t alignment)
{
    uint64_t gap = end - work->reached;
    uint64_t padding = gap < alignment || is_blank(work, gap % alignment) ? gap % alignment : 0;
    uint64_t start = end - padding + work->shift;
    uint64_t new_padding = trw_align_up(start, alignment) - start;
    if (new_padding != padding)
        trw_splice_zeros(work->task, work->slots->edit, work->slots->node, work->reached, padding,
                         new_padding);
    work->shift += new_padding - padding;
    work->reached = end;
}

static void fill(shuffle *work, trw_slot *slot, uint64_t next_offset)
{
    trw_task *task = work->task;
    const trw_source *old = trw_slice(task, work->old, slot->offset, slot->size);
    if (!old)
        return;
    uint64_t offset = slot->offset;
    bool is_shared = offset < work->reached || offset + slot->size > next_offset;
    if (offset >= work->reached)
        mend_gap(work, offset, alignment_at(work, offset, slot->alignment));
    work->reached = TRW_MAX(work->reached, offset + slot->size);
    slot->offset += work->shift;
    if (slot->content && is_shared && !trw_same_bytes(task, old, slot->content)) {
        trw_append(task, &work->last, slot);
    } else if (slot->content && !is_shared) {
        trw_splice(task, slot->edit, work->slots->node, offset, slot->size, slot->content);
        work->shift += slot->content->size - slot->size;
        slot->size = slot->content->size;
    }
}

// Inserts zeros at the old end of the file, and gives the new end.
static uint64_t pad_end(shuffle *work, uint64_t alignment)
{
    mend_gap(work, work->old->size, alignment);
    return work->old->size + work->shift;
}

static bool finish(shuffle *work)
{
    uint64_t end = work->old->size;
    uint64_t alignment = alignment_at(work, end, TRW_PAGE_SIZE);
    mend_gap(work, end, alignment);
    for (size_t i = 0; i < work->last.count; i++) {
        trw_slot *slot = work->last.items[i];
        slot->offset = pad_end(work, TRW_MAX(slot->alignment, work->slots->least_alignment));
        slot->size = slot->content->size;
        trw_splice(work->task, work->slots->edit, work->slots->node, end, 0, slot->content);
        work->shift += slot->size;
        pad_end(work, alignment);
    }
    return trw_ok(work->task);
}

static int compare_offsets(const void *first, const void *second)
{
    const trw_slot *a = *(trw_slot *const *)first;
    const trw_slot *b = *(trw_slot *const *)second;
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
                                  : (a > b) - (a < b);
}

bool trw_fill_slots(trw_task *task, const trw_slots *slots)
{
    shuffle work = {task, slots, .old = trw_node_bytes(task, slots->node)};
    TRW_LIST(trw_slot *) sorted = {0};
    for (trw_slot *slot = slots->items; slot < slots->items + slots->count; slot++) {
        if (slot->size)
            trw_append(task, &sorted, slot);
        else if (slot->content && slot->content->size)
            trw_append(task, &work.last, slot);
    }
    if (!work.old || !trw_ok(task))
        return false;
    trw_sort(sorted.items, sorted.count, sizeof(trw_slot *), compare_offsets);
    work.common_alignment = find_common_alignment(sorted.items, sorted.count);
    for (size_t i = 0; i < sorted.count && trw_ok(task); i++)
        fill(&work, sorted.items[i],
             i + 1 < sorted.count ? sorted.items[i + 1]->offset : UINT64_MAX);
    return trw_ok(task) && finish(&work);
}

bool trw_write_slot_tables(trw_task *task, const trw_slots *slots, const trw_node *directory,
                           uint64_t offsets_at, uint64_t sizes_at, bool big_endian)
{
    for (size_t i = 0; i < slots->count && trw_ok(task); i++) {
        const trw_slot *slot = &slots->items[i];
        if (slot->size)
            trw_overwrite_number(task, slots->edit, directory, offsets_at + 4 * i, 4, big_endian,
                                 slot->offset);
        trw_overwrite_number(task, slots->edit, directory, sizes_at + 4 * i, 4, big_endian,
                             slot->size);
    }
    return trw_ok(task);
}
