#include "format/platinum/cpk_write.h"

#include <inttypes.h>

#include "base/map.h"
#include "format/platinum/cpk_layout.h"
#include "format/platinum/utf_write.h"
#include "tree/fill.h"
#include "tree/slots.h"

typedef struct cpk_writer {
    trw_task *task;
    const trw_file *file;
    const trw_cpk *cpk;
    trw_utf_table header, files; // copies
    trw_map users;               // how many members start at each offset
    const trw_edit **changed;    // for each entry, or NULL
    bool has_changed_blobs;
    uint64_t end;           // of the file, with what has been appended
    uint64_t stored_growth; // these wrap where the archive shrinks
    uint64_t unpacked_growth;
    uint64_t content_growth;
    uint64_t table_growth; // by which what follows the table of files has moved
} cpk_writer;

static uint64_t get(const trw_utf_table *table, size_t row, const char *name)
{
    return trw_utf_number(table, trw_utf_find(table, name), row);
}

static bool set(cpk_writer *writer, const trw_edit *edit, const char *name, uint64_t value)
{
    const trw_cpk_row *row = edit->entry->data;
    writer->has_changed_blobs |= row->blob != NULL;
    return row->blob || trw_utf_set(&writer->files, row->number, name, value);
}

static uint64_t padded(const cpk_writer *writer, uint64_t size)
{
    return trw_align_up(size, writer->cpk->alignment);
}

// Where it lay, if it fits there; otherwise at the end, so that nothing else moves.
static bool place_by_name(cpk_writer *writer, trw_edit *edit)
{
    trw_task *task = writer->task;
    const trw_node *node = writer->file->node;
    const trw_entry *member = edit->entry;
    uint64_t size = edit->member.bytes->size;
    if (size <= member->size && trw_map_get(&writer->users, member->offset) == 1)
        return trw_splice(task, edit, node, member->offset, size, edit->member.bytes);
    uint64_t old_end = writer->file->source->size;
    uint64_t offset = padded(writer, writer->end);
    trw_splice_zeros(task, edit, node, old_end, 0, offset - writer->end);
    trw_splice(task, edit, node, old_end, 0, edit->member.bytes);
    writer->end = offset + size;
    writer->content_growth += padded(writer, size);
    return set(writer, edit, "FileOffset", offset - writer->cpk->origin);
}

// With no names there are no offsets, so what follows has to move.
static bool place_by_id(cpk_writer *writer, trw_edit *edit)
{
    const trw_node *node = writer->file->node;
    uint64_t offset = ((const trw_cpk_row *)edit->entry->data)->offset;
    uint64_t old_size = edit->entry->size;
    uint64_t size = edit->member.bytes->size;
    if (!trw_splice(writer->task, edit, node, offset, old_size, edit->member.bytes))
        return false;
    uint64_t room = TRW_MIN(padded(writer, old_size), writer->file->source->size - offset);
    writer->content_growth += padded(writer, size) - padded(writer, old_size);
    return trw_splice_zeros(writer->task, edit, node, offset + old_size, room - old_size,
                            padded(writer, size) - size);
}

static void replace(cpk_writer *writer, trw_edit *edit)
{
    const trw_cpk_row *row = edit->entry->data;
    uint64_t size = edit->member.bytes->size;
    // No part of the compressed member can be copied, so a patch would have to hold all of it.
    if (edit->entry->is_packed && edit->flags & TROWEL_PATCH) {
        trw_set_failure(writer->task, TROWEL_REFUSED,
                        "a patch would hold all of %s, which is compressed here; pack without "
                        "--patch, or extract that file and make the patch against it",
                        edit->entry->name);
        return;
    }
    writer->changed[edit->entry - writer->file->entries.items] = edit;
    writer->stored_growth += size - edit->entry->size;
    writer->unpacked_growth += size - trw_node_size(edit->entry->node);
    if (!row->blob && get(&writer->files, row->number, "CRC"))
        trw_warn(writer->task, "the archive's checksum of %s is left as it was", edit->entry->name);
    if (writer->cpk->has_names ? place_by_name(writer, edit) : place_by_id(writer, edit)) {
        set(writer, edit, "FileSize", size);
        set(writer, edit, "ExtractSize", size);
    }
    trw_prefix_failure(writer->task, "%s", edit->origin);
}

// ---- The two tables of an archive without names ----

enum { ID, STORED_SIZE, UNPACKED_SIZE, CRC, COLUMN_COUNT };

typedef struct id_table {
    const char *blob;
    const char *name;
    const char *counter;
    size_t width;
    trw_utf_table old;
    TRW_LIST(uint32_t) numbers;
} id_table;

// Both are written anew, since a file that reaches 64 KiB goes from one to the other.
static bool write_id_tables(cpk_writer *writer)
{
    trw_task *task = writer->task;
    id_table tables[] = {{TRW_CPK_SMALL_FILES, "CpkItocL", "FilesL", .width = 2},
                         {TRW_CPK_LARGE_FILES, "CpkItocH", "FilesH", .width = 4}};
    trw_utf_number_column columns[] = {{"ID", 2}, {"FileSize", 0}, {"ExtractSize", 0}, {"CRC", 4}};
    size_t column_count = CRC;
    for (id_table *each = tables; each < tables + TRW_COUNT(tables); each++) {
        trw_reader blob = trw_utf_blob(&writer->files, trw_utf_find(&writer->files, each->blob), 0);
        if (blob.size && trw_utf_read(blob, &each->old) && trw_utf_find(&each->old, "CRC"))
            column_count = COLUMN_COUNT;
    }
    for (size_t i = 0; i < writer->file->entries.count; i++) {
        const trw_cpk_row *row = writer->file->entries.items[i].data;
        if (!row->blob)
            continue;
        bool is_large = strcmp(row->blob, TRW_CPK_LARGE_FILES) == 0;
        uint64_t values[COLUMN_COUNT];
        for (size_t c = 0; c < COLUMN_COUNT; c++)
            values[c] = get(&tables[is_large].old, row->number, columns[c].name);
        if (writer->changed[i])
            values[STORED_SIZE] = values[UNPACKED_SIZE] = writer->changed[i]->member.bytes->size;
        uint64_t size = TRW_MAX(values[STORED_SIZE], values[UNPACKED_SIZE]);
        if (size > UINT32_MAX)
            return trw_fail(task, TROWEL_REFUSED, "its members must be smaller than 4 GiB");
        columns[ID].width = row->id > UINT16_MAX ? 4 : columns[ID].width;
        for (size_t c = 0; c < column_count; c++)
            trw_append(task, &tables[is_large || size > UINT16_MAX].numbers, (uint32_t)values[c]);
    }
    for (id_table *each = tables; each < tables + TRW_COUNT(tables); each++) {
        size_t count = each->numbers.count / column_count;
        columns[STORED_SIZE].width = columns[UNPACKED_SIZE].width = each->width;
        if (count || each->old.row_count)
            trw_utf_set_blob(
                &writer->files, each->blob,
                trw_utf_make(task, each->name, columns, column_count, each->numbers.items, count));
        trw_utf_set(&writer->files, 0, each->counter, count);
    }
    return trw_ok(task);
}

// ---- Storing the tables ----

// A table that has grown takes the padding after it. Past that, what follows moves, if it may.
static bool store(cpk_writer *writer, trw_edit *edit, const trw_utf_table *old,
                  const trw_utf_table *table, bool may_push)
{
    trw_task *task = writer->task;
    const trw_node *node = writer->file->node;
    uint64_t start = old->bytes.base;
    uint64_t end = start + old->bytes.size;
    trw_bytes bytes = trw_utf_stored(table);
    trw_reader padding =
        trw_reader_load(task, writer->file->source, end,
                        TRW_MIN(padded(writer, end), writer->file->source->size) - end, "padding");
    size_t room = old->bytes.size;
    for (size_t i = 0; i < padding.size && padding.data[i] == 0; i++)
        room++;
    if (bytes.size > room && !may_push)
        return trw_fail(task, TROWEL_REFUSED,
                        "its table of members must grow by %zu bytes, and has room for %zu",
                        bytes.size - old->bytes.size, room - old->bytes.size);
    trw_overwrite_number(task, edit, node, start - 8, 8, false, bytes.size);
    if (bytes.size <= room)
        return trw_overwrite(task, edit, node, start, bytes, 8);
    const trw_source *content = trw_memory_source(task, bytes);
    writer->table_growth = padded(writer, bytes.size - room);
    return content && trw_splice(task, edit, node, start, room,
                                 trw_padded_source(task, content, room + writer->table_growth));
}

// Totals that the archive leaves at zero stay so.
static bool mend_header(cpk_writer *writer, const trw_edits *edits)
{
    static const char *const chunks[] = {"ItocOffset", "EtocOffset", "GtocOffset"};
    const struct {
        const char *name;
        uint64_t growth;
    } totals[] = {{"ContentSize", writer->content_growth},
                  {"EnabledPackedSize", writer->stored_growth},
                  {"EnabledDataSize", writer->unpacked_growth},
                  {writer->cpk->has_names ? "TocSize" : "ItocSize",
                   (uint64_t)writer->files.bytes.size - writer->cpk->files.bytes.size}};
    trw_utf_table *header = &writer->header;
    for (size_t i = 0; i < TRW_COUNT(totals); i++) {
        uint64_t total = get(header, 0, totals[i].name);
        if (total)
            trw_utf_set(header, 0, totals[i].name, total + totals[i].growth);
    }
    const trw_shifts *shifts = trw_find_shifts(writer->task, edits, writer->file->node);
    for (size_t i = 0; shifts && i < TRW_COUNT(chunks); i++)
        trw_utf_set(header, 0, chunks[i], trw_shifted(shifts, get(header, 0, chunks[i])));
    uint64_t table = writer->cpk->files.bytes.base;
    uint64_t content = get(header, 0, "ContentOffset");
    if (content > table)
        trw_utf_set(header, 0, "ContentOffset", content + writer->table_growth);
    return trw_ok(writer->task);
}

bool trw_cpk_rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    cpk_writer writer = {task, file, file->state, .end = file->source->size};
    writer.changed = trw_new(task, const trw_edit *, file->entries.count);
    if (!writer.changed || !trw_utf_copy(task, &writer.cpk->header, &writer.header) ||
        !trw_utf_copy(task, &writer.cpk->files, &writer.files))
        return false;
    for (size_t i = 0; i < file->entries.count && trw_ok(task); i++) {
        uint64_t offset = file->entries.items[i].offset;
        trw_map_set(task, &writer.users, offset, trw_map_add(task, &writer.users, offset, 0) + 1);
    }
    for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
        if (!trw_keeps_member(task, edits->items[i]))
            replace(&writer, edits->items[i]);
    }
    trw_edit *edit = edits->items[0];
    return trw_ok(task) && (!writer.has_changed_blobs || write_id_tables(&writer)) &&
           store(&writer, edit, &writer.cpk->files, &writer.files, !writer.cpk->has_names) &&
           mend_header(&writer, edits) &&
           store(&writer, edit, &writer.cpk->header, &writer.header, false);
}
