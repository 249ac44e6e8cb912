#include "job/fields.h"

#include "base/sort.h"

#include "tree/open.h"

// A member is one field, from its first byte to its last, if those lie in the file itself.
static void trace_member(const trw_trace *trace, const trw_file *file, const trw_entry *entry)
{
    uint64_t first = entry->offset;
    uint64_t last = first + entry->size - 1;
    const trw_source *source = entry->size > 0 ? entry->source : NULL;
    while (source && source != file->source && source->locate) {
        source->locate(source, &last);
        source = source->locate(source, &first);
    }
    if (source == file->source && first <= last)
        trace->field(trace->context,
                     &(trowel_field){first, last + 1 - first, "member", entry->name});
}

void trw_trace_fields(trw_task *task, const trw_node *node, trw_trace trace)
{
    const trw_node *holder = trw_is_asset(node) ? node->container : node;
    trw_task opening = trw_task_begin(task);
    const trw_file *file = NULL;
    if (holder->kind == TROWEL_FILE && (holder != node || trw_node_format(&opening, node)))
        file = trw_node_open_traced(&opening, holder, &trace);
    for (size_t i = 0; file && i < file->entries.count; i++) {
        const trw_entry *entry = &file->entries.items[i];
        if (entry->kind == TROWEL_FILE && holder == node)
            trace_member(&trace, file, entry);
        if (entry->kind == TROWEL_FILE || (holder != node && entry->node != node))
            continue;
        trw_task decoding = trw_task_begin(&opening);
        trw_asset asset;
        if (!trw_file_decode(&decoding, file, entry, &asset) && trw_ok(task) && holder == node &&
            (!trw_only_asset(node) || decoding.status == TROWEL_SYSTEM))
            trw_add_note(task, decoding.status, decoding.message);
        trw_task_end(&decoding);
    }
    if (opening.status == TROWEL_SYSTEM)
        trw_add_note(task, opening.status, opening.message);
    trw_task_end(&opening);
}

typedef struct span {
    uint64_t start, end;
} span;

typedef struct coverage {
    trw_lock lock;
    trw_task memory;
    TRW_LIST(span) spans;
} coverage;

static void cover(coverage *known, uint64_t offset, uint64_t size)
{
    trw_lock_acquire(&known->lock);
    span *last = known->spans.count ? &known->spans.items[known->spans.count - 1] : NULL;
    if (last && offset >= last->start && offset <= last->end)
        last->end = TRW_MAX(last->end, offset + size);
    else
        trw_append(&known->memory, &known->spans, (span){offset, offset + size});
    trw_lock_release(&known->lock);
}

static void cover_field(void *known, const trowel_field *field)
{
    cover(known, field->offset, field->size);
}

static int compare_spans(const void *a, const void *b)
{
    uint64_t first = ((const span *)a)->start;
    uint64_t second = ((const span *)b)->start;
    return (first > second) - (first < second);
}

static uint64_t count_gaps(coverage *known, uint64_t size)
{
    cover(known, size, 0);
    if (!trw_ok(&known->memory))
        return 0;
    trw_sort(known->spans.items, known->spans.count, sizeof(span), compare_spans);
    uint64_t gaps = 0;
    uint64_t reached = 0;
    for (const span *each = known->spans.items; reached < size; each++) {
        gaps += each->start > reached ? each->start - reached : 0;
        reached = TRW_MAX(reached, each->end);
    }
    return gaps;
}

uint64_t trw_count_unexplained(trw_task *task, const trw_file *file)
{
    coverage known = {TRW_STATIC_LOCK_INIT, .memory = trw_task_begin(task)};
    trw_task again = trw_task_begin(task);
    trw_trace_fields(&again, file->node, (trw_trace){.field = cover_field, .context = &known});
    trw_copy_system_notes(task, &again);
    trw_task_end(&again);
    uint64_t gaps = count_gaps(&known, file->source->size);
    trw_task_join(task, &known.memory);
    return gaps;
}
