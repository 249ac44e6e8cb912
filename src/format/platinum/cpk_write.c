// Members go back into a CPK, uncompressed. Those that did not change keep their stored bytes.

#include <inttypes.h>

#include "base/map.h"
#include "format/platinum/cpk.h"
#include "tree/slots.h"

typedef struct rewriting {
    trw_task *task;
    const trw_file *file;
    const trw_cpk *cpk;
    trw_utf_table header, files; // copies
    trw_map users;               // how many members start at each offset
    uint64_t end;                // of the file, with what has been appended
    uint64_t stored_growth;      // these wrap where the archive shrinks
    uint64_t unpacked_growth;
    uint64_t content_growth;
} rewriting;

static uint64_t get(const trw_utf_table *table, size_t row, const char *name)
{
    return trw_utf_number(table, trw_utf_find(table, name), row);
}

// With no names, a row lies in a table of its own within a blob, where it cannot grow.
static bool set(rewriting *work, const trw_edit *edit, const char *name, uint64_t value)
{
    const trw_cpk_row *row = edit->entry->data;
    if (!row->blob)
        return trw_utf_set(&work->files, row->number, name, value);
    trw_reader blob = trw_utf_blob(&work->files, trw_utf_find(&work->files, row->blob), 0);
    trw_utf_table inner;
    if (!trw_utf_read(blob, &inner) || !trw_utf_set(&inner, row->number, name, value))
        return false;
    trw_bytes bytes = trw_utf_stored(&inner);
    if (bytes.size != blob.size)
        return trw_fail(work->task, TROWEL_REFUSED, "the archive keeps one %s for all its members",
                        name);
    memcpy((uint8_t *)blob.data, bytes.data, bytes.size);
    return true;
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
    uint64_t size = edit->member.bytes->size;
    if (size <= member->size && trw_map_get(&work->users, member->offset) == 1)
        return trw_splice(task, edit, node, member->offset, size, edit->member.bytes);
    uint64_t old_end = work->file->source->size;
    uint64_t offset = padded(work, work->end);
    trw_splice_zeros(task, edit, node, old_end, 0, offset - work->end);
    trw_splice(task, edit, node, old_end, 0, edit->member.bytes);
    work->end = offset + size;
    work->content_growth += padded(work, size);
    return set(work, edit, "FileOffset", offset - work->cpk->origin);
}

// With no names there are no offsets, so what follows has to move.
static bool place_by_id(rewriting *work, trw_edit *edit)
{
    const trw_node *node = work->file->node;
    uint64_t offset = ((const trw_cpk_row *)edit->entry->data)->offset;
    uint64_t old_size = edit->entry->size;
    uint64_t size = edit->member.bytes->size;
    if (!trw_splice(work->task, edit, node, offset, old_size, edit->member.bytes))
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
    bool is_same = old && trw_same_bytes(&scratch, old, edit->member.bytes);
    trw_clear_failure(&scratch); // a damaged member may be replaced
    return trw_task_join(task, &scratch) && is_same;
}

static void replace(rewriting *work, trw_edit *edit)
{
    const trw_cpk_row *row = edit->entry->data;
    uint64_t size = edit->member.bytes->size;
    work->stored_growth += size - edit->entry->size;
    work->unpacked_growth += size - trw_node_size(edit->entry->node);
    if (!row->blob && get(&work->files, row->number, "CRC"))
        trw_warn(work->task, "the archive's checksum of %s is left as it was", edit->entry->name);
    if (work->cpk->has_names ? place_by_name(work, edit) : place_by_id(work, edit)) {
        set(work, edit, "FileSize", size);
        set(work, edit, "ExtractSize", size);
    }
    trw_prefix_failure(work->task, "%s", edit->origin);
}

// A table that has grown takes the padding after it.
static bool store(const rewriting *work, trw_edit *edit, const trw_utf_table *old,
                  const trw_utf_table *table)
{
    trw_task *task = work->task;
    uint64_t start = old->bytes.base;
    trw_bytes bytes = trw_utf_stored(table);
    if (bytes.size > old->bytes.size) {
        uint64_t end = start + old->bytes.size;
        uint64_t room = TRW_MIN(padded(work, end), work->file->source->size) - end;
        size_t growth = bytes.size - old->bytes.size;
        trw_reader padding = trw_reader_load(task, work->file->source, end, room, "padding");
        for (room = 0; room < padding.size && padding.data[room] == 0;)
            room++;
        if (growth > room)
            return trw_fail(
                task, TROWEL_REFUSED,
                "its table of members must grow by %zu bytes, and has room for %" PRIu64, growth,
                room);
    }
    return trw_overwrite_number(task, edit, work->file->node, start - 8, 8, false, bytes.size) &&
           trw_overwrite(task, edit, work->file->node, start, bytes, 8);
}

// Totals that the archive leaves at zero stay so.
static bool mend_header(rewriting *work, const trw_edits *edits)
{
    static const char *const chunks[] = {"ItocOffset", "EtocOffset", "GtocOffset"};
    const struct {
        const char *name;
        uint64_t growth;
    } totals[] = {{"ContentSize", work->content_growth},
                  {"EnabledPackedSize", work->stored_growth},
                  {"EnabledDataSize", work->unpacked_growth},
                  {work->cpk->has_names ? "TocSize" : "ItocSize",
                   (uint64_t)work->files.bytes.size - work->cpk->files.bytes.size}};
    trw_utf_table *header = &work->header;
    for (size_t i = 0; i < TRW_COUNT(totals); i++) {
        uint64_t total = get(header, 0, totals[i].name);
        if (total)
            trw_utf_set(header, 0, totals[i].name, total + totals[i].growth);
    }
    const trw_shifts *shifts = trw_find_shifts(work->task, edits, work->file->node);
    for (size_t i = 0; shifts && i < TRW_COUNT(chunks); i++)
        trw_utf_set(header, 0, chunks[i], trw_shifted(shifts, get(header, 0, chunks[i])));
    return trw_ok(work->task);
}

bool trw_cpk_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    rewriting work = {task, file, file->state, .end = file->source->size};
    if (!trw_utf_copy(task, &work.cpk->header, &work.header) ||
        !trw_utf_copy(task, &work.cpk->files, &work.files))
        return false;
    for (size_t i = 0; i < file->entries.count && trw_ok(task); i++) {
        uint64_t offset = file->entries.items[i].offset;
        trw_map_set(task, &work.users, offset, trw_map_add(task, &work.users, offset, 0) + 1);
    }
    for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
        if (!is_unchanged(task, edits->items[i]))
            replace(&work, edits->items[i]);
    }
    return trw_ok(task) && mend_header(&work, edits) &&
           store(&work, edits->items[0], &work.cpk->files, &work.files) &&
           store(&work, edits->items[0], &work.cpk->header, &work.header);
}
