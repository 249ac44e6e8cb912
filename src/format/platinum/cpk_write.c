// Members go back into a CPK, uncompressed. Those that did not change keep their stored bytes.

#include <inttypes.h>

#include "base/map.h"
#include "format/platinum/cpk.h"
#include "format/platinum/slots.h"

typedef struct rewriting {
    trw_task *task;
    const trw_file *file;
    const trw_cpk *cpk;
    trw_map users;          // how many members start at each offset
    uint64_t end;           // of the file, with what has been appended
    uint64_t stored_growth; // these wrap where the archive shrinks
    uint64_t unpacked_growth;
    uint64_t content_growth;
} rewriting;

static uint64_t get(const rewriting *work, trw_cpk_row at, const char *name)
{
    trw_utf_table table = *at.table;
    table.bytes.task = work->task;
    return trw_utf_number(&table, trw_utf_find(&table, name), at.number);
}

// A table may lie in a blob of the archive's table of files, and so be under that one's mask too.
static bool set(const rewriting *work, trw_edit *edit, trw_cpk_row at, const char *name,
                uint64_t value)
{
    trw_utf_table table = *at.table;
    table.bytes.task = work->task;
    const trw_utf_column *column = trw_utf_find(&table, name);
    if (!column || get(work, at, name) == value)
        return trw_ok(work->task);
    trw_reader cell = trw_utf_cell(&table, column, at.number);
    if (!cell.size || (!column->is_in_rows && table.row_count > 1))
        return trw_fail(work->task, TROWEL_REFUSED,
                        "%s needs a %s of its own, but the archive keeps one for all its members",
                        edit->origin, name);
    if (cell.size < sizeof value && value >> 8 * cell.size)
        return trw_fail(work->task, TROWEL_REFUSED,
                        "%s needs a %s of %" PRIu64 ", but the archive has %zu bits for it",
                        edit->origin, name, value, 8 * cell.size);
    uint8_t bytes[sizeof value];
    for (size_t i = 0; i < cell.size; i++)
        bytes[i] = (uint8_t)(value >> 8 * (cell.size - 1 - i));
    const trw_utf_table *outer = &work->cpk->files;
    if (table.was_masked)
        trw_utf_mask(bytes, cell.size, cell.base - table.bytes.base);
    if (outer->was_masked && at.table != outer && at.table != &work->cpk->header)
        trw_utf_mask(bytes, cell.size, cell.base - outer->bytes.base);
    return trw_overwrite(work->task, edit, work->file->node, cell.base,
                         (trw_bytes){bytes, cell.size}, 8 * (unsigned)cell.size);
}

static uint64_t padded(const rewriting *work, uint64_t size)
{
    return trw_align_up(size, work->cpk->alignment);
}

// Where it lay, if it fits there; otherwise at the end, so that nothing else moves.
static bool place_by_name(rewriting *work, trw_edit *edit)
{
    trw_task *task = work->task;
    const trw_node *node = work->file->node;
    const trw_entry *member = edit->entry;
    uint64_t size = edit->bytes->size;
    if (size <= member->size && trw_map_get(&work->users, member->offset) == 1)
        return trw_splice(task, edit, node, member->offset, size, edit->bytes);
    uint64_t old_end = work->file->source->size;
    uint64_t offset = padded(work, work->end);
    trw_splice_zeros(task, edit, node, old_end, 0, offset - work->end);
    trw_splice(task, edit, node, old_end, 0, edit->bytes);
    work->end = offset + size;
    work->content_growth += padded(work, size);
    return set(work, edit, *(const trw_cpk_row *)member->data, "FileOffset",
               offset - work->cpk->origin);
}

// With no names there are no offsets, so what follows has to move.
static bool place_by_id(rewriting *work, trw_edit *edit)
{
    const trw_node *node = work->file->node;
    uint64_t offset = ((const trw_cpk_row *)edit->entry->data)->offset;
    uint64_t old_size = edit->entry->size;
    uint64_t size = edit->bytes->size;
    if (!trw_splice(work->task, edit, node, offset, old_size, edit->bytes))
        return false;
    uint64_t room = TRW_MIN(padded(work, old_size), work->file->source->size - offset);
    work->content_growth += padded(work, size) - padded(work, old_size);
    return trw_splice_zeros(work->task, edit, node, offset + old_size, room - old_size,
                            padded(work, size) - size);
}

static bool is_unchanged(trw_task *task, const trw_edit *edit)
{
    trw_task scratch = trw_task_begin(task);
    const trw_source *old = trw_node_bytes(&scratch, edit->entry->node);
    bool is_same = old && trw_same_bytes(&scratch, old, edit->bytes);
    trw_ignore(&scratch); // a damaged member may be replaced
    return trw_task_join(task, &scratch) && is_same;
}

static void replace(rewriting *work, trw_edit *edit)
{
    trw_cpk_row row = *(const trw_cpk_row *)edit->entry->data;
    uint64_t size = edit->bytes->size;
    work->stored_growth += size - edit->entry->size;
    work->unpacked_growth += size - trw_node_size(edit->entry->node);
    if (work->cpk->has_names ? place_by_name(work, edit) : place_by_id(work, edit)) {
        set(work, edit, row, "FileSize", size);
        set(work, edit, row, "ExtractSize", size);
    }
    if (get(work, row, "CRC"))
        trw_warn(work->task, "the archive's checksum of %s is left as it was", edit->entry->name);
}

// Totals that the archive leaves at zero stay so.
static bool mend_header(const rewriting *work, const trw_edits *edits)
{
    static const char *const chunks[] = {"ItocOffset", "EtocOffset", "GtocOffset"};
    const struct {
        const char *name;
        uint64_t growth;
    } totals[] = {{"ContentSize", work->content_growth},
                  {"EnabledPackedSize", work->stored_growth},
                  {"EnabledDataSize", work->unpacked_growth}};
    trw_cpk_row header = {.table = &work->cpk->header};
    for (size_t i = 0; i < TRW_COUNT(totals); i++) {
        uint64_t total = get(work, header, totals[i].name);
        if (total)
            set(work, edits->items[0], header, totals[i].name, total + totals[i].growth);
    }
    const trw_shifts *shifts = trw_find_shifts(work->task, edits, work->file->node);
    for (size_t i = 0; shifts && i < TRW_COUNT(chunks); i++)
        set(work, edits->items[0], header, chunks[i],
            trw_shifted(shifts, get(work, header, chunks[i])));
    return trw_ok(work->task);
}

bool trw_cpk_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    rewriting work = {task, file, file->state, .end = file->source->size};
    for (size_t i = 0; i < file->entries.count && trw_ok(task); i++) {
        uint64_t offset = file->entries.items[i].offset;
        trw_map_set(task, &work.users, offset, trw_map_add(task, &work.users, offset, 0) + 1);
    }
    for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
        if (!is_unchanged(task, edits->items[i]))
            replace(&work, edits->items[i]);
    }
    return trw_ok(task) && mend_header(&work, edits);
}
