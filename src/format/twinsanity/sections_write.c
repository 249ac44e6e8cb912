// Items keep their order, and those that no edit concerns their bytes. So only the tables change,
// from an edited item up to the root. They are made last, from the patches of all the edits.
//
// The end of one list may also be the place of the next, and of empty items. So what is new is
// first inserted at the record of its list or empty item, which is a place of its own, and
// trw_twin_update_tables takes it from there to where it belongs.

#include "format/twinsanity/sections_write.h"

#include <inttypes.h>

#include "base/buffer.h"

enum { COUNT_AT = 4, SUM_AT = 8, WORD = 4 };

// ---- Items ----

static bool put_in_place(trw_task *task, trw_edit *edit, const trw_twin_item *item,
                         const trw_source *bytes)
{
    return trw_splice(task, edit, item->chunk->file->node, item->size ? item->offset : item->record,
                      item->size, bytes);
}

bool trw_twin_replace_item(trw_task *task, trw_edit *edit, const trw_twin_item *item,
                           trw_bytes bytes)
{
    return bytes.size == item->size
               ? trw_overwrite(task, edit, item->chunk->file->node, item->offset, bytes, 8 * WORD)
               : put_in_place(task, edit, item, trw_memory_source(task, bytes));
}

bool trw_twin_add_item(trw_task *task, trw_edit *edit, const trw_twin_item *list, uint32_t id,
                       trw_bytes bytes)
{
    trw_buffer added = {.task = task};
    trw_put_u32(&added, id);
    trw_put(&added, bytes.data, bytes.size);
    return trw_splice(task, edit, list->chunk->file->node, list->record, 0,
                      trw_memory_source(task, trw_buffer_bytes(&added)));
}

bool trw_twin_holds(trw_task *task, const trw_twin_item *item, trw_bytes bytes)
{
    trw_reader old = item->size == bytes.size ? trw_twin_load(task, item) : (trw_reader){0};
    return old.data && old.size == bytes.size && memcmp(old.data, bytes.data, bytes.size) == 0;
}

uint32_t trw_twin_add_graphics(trw_task *task, trw_edit *edit, trw_twin_kind kind, trw_bytes bytes)
{
    const trw_twin_chunk *chunk = edit->file->state;
    if (!trw_ok(task))
        return 0;
    uint32_t id = (uint32_t)trw_hash(bytes.data, bytes.size);
    for (const trw_twin_item *taken; (taken = trw_twin_item_in(chunk, kind, id)) || id == 0; id++) {
        if (id && trw_twin_holds(task, taken, bytes))
            return id;
    }
    for (size_t i = 0; i < chunk->items.count; i++) {
        if (chunk->items.items[i].holds == kind)
            return trw_twin_add_item(task, edit, &chunk->items.items[i], id, bytes) ? id : 0;
    }
    trw_set_failure(task, TROWEL_REFUSED, "%s has no list that could take a new %s",
                    chunk->file->name, trw_twin_kind_name(kind));
    return 0;
}

bool trw_twin_rebuild_chunk(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    (void)file;
    for (size_t i = 0; i < edits->count; i++) {
        trw_edit *edit = edits->items[i];
        if (edit->kind == TRW_EDIT_MEMBER)
            put_in_place(task, edit, edit->entry->data, edit->member.bytes);
    }
    return trw_ok(task);
}

// ---- Tables. Growths wrap where something shrinks. ----

typedef struct updater {
    trw_task *task;
    const trw_twin_chunk *chunk;
    const trw_patches *given;
    trw_patches *applied;
    trw_map resizings;  // the first such patch, by its offset
    trw_map insertions; // likewise
    size_t next;        // of the items
} updater;

// The patches that were inserted at an item's record. They end at *end.
static const trw_patch *inserted_for(const updater *work, const trw_twin_item *item,
                                     const trw_patch **end)
{
    const trw_patch *all = work->given->items;
    size_t first = item->record ? trw_map_get(&work->insertions, item->record) : TRW_ABSENT;
    size_t last = first = TRW_MIN(first, work->given->count);
    while (last < work->given->count && all[last].offset == item->record && all[last].size == 0)
        last++;
    *end = all + last;
    return all + first;
}

static void insert(const updater *work, const char *origin, uint64_t offset,
                   const trw_source *content)
{
    if (content)
        trw_append(work->task, work->applied, (trw_patch){origin, offset, .content = content});
}

static uint64_t update_item(const updater *work, const trw_twin_item *item)
{
    if (item->size > 0) {
        size_t at = trw_map_get(&work->resizings, item->offset);
        return at == TRW_ABSENT ? 0 : work->given->items[at].content->size - item->size;
    }
    const trw_patch *end;
    const trw_patch *patch = inserted_for(work, item, &end);
    if (patch == end)
        return 0;
    insert(work, patch->origin, item->offset, patch->content);
    return patch->content->size;
}

// The new items of a list, each once. Their contents are an id and the bytes.
static trw_patches gather_additions(const updater *work, const trw_twin_item *list)
{
    trw_task *task = work->task;
    trw_patches added = {0};
    trw_map by_id = {0};
    const trw_patch *end;
    for (const trw_patch *each = inserted_for(work, list, &end); each < end; each++) {
        trw_reader head = trw_reader_load(task, each->content, 0, WORD, "id");
        size_t at = trw_map_add(task, &by_id, trw_read_u32(&head, "id"), added.count);
        if (at == added.count)
            trw_append(task, &added, *each);
        else if (at < added.count && !trw_same_bytes(task, added.items[at].content, each->content))
            trw_refuse_conflict(task, added.items[at].origin, each->origin, list->path);
    }
    return added;
}

// Only lists of graphics are ever added to while they are empty.
static trw_buffer load_table(trw_task *task, const trw_twin_item *section)
{
    trw_buffer table = {.task = task};
    if (section->size == 0) {
        trw_put_u32(&table, TRW_TWIN_GRAPHICS_MAGIC);
        trw_put_u64(&table, 0);
        return table;
    }
    trw_reader header = trw_twin_load_start(task, section, TRW_TWIN_SECTION_HEADER_SIZE);
    trw_read_u32(&header, "magic");
    uint64_t size = (uint64_t)trw_read_u32(&header, "entry count") * TRW_TWIN_RECORD_SIZE;
    trw_reader stored = trw_twin_load_start(task, section, TRW_TWIN_SECTION_HEADER_SIZE + size);
    trw_put(&table, stored.data, stored.size);
    return table;
}

static void add_to_word(trw_buffer *table, size_t at, uint64_t growth)
{
    if (trw_ok(table->task))
        trw_patch_u32(table, at, (uint32_t)(trw_le32(table->data + at) + growth));
}

static void update_record(trw_buffer *table, const trw_twin_item *section,
                          const trw_twin_item *item, uint64_t shift, uint64_t growth)
{
    size_t at = (size_t)(item->record - section->offset);
    uint64_t offset = item->offset - section->offset;
    // An empty entry may have any offset. It moves only if it had the true one.
    if (item->size + growth > 0 || (trw_ok(table->task) && trw_le32(table->data + at) == offset))
        trw_patch_u32(table, at, (uint32_t)(offset + shift));
    add_to_word(table, at + WORD, growth);
}

// Gives their size. `end` is where the old entries end, and `shift` how far that moves.
static uint64_t append_items(const updater *work, trw_buffer *table, const trw_twin_item *list,
                             const trw_patches *added, uint64_t end, uint64_t shift)
{
    uint64_t total = 0;
    for (const trw_patch *each = added->items; each && each < added->items + added->count; each++) {
        uint64_t size = each->content->size - WORD;
        trw_reader head = trw_reader_load(work->task, each->content, 0, WORD, "id");
        trw_put_u32(table, (uint32_t)(end - list->offset + shift + total));
        trw_put_u32(table, (uint32_t)size);
        trw_put_u32(table, trw_read_u32(&head, "id"));
        insert(work, each->origin, end, trw_slice(work->task, each->content, WORD, size));
        total += size;
    }
    add_to_word(table, COUNT_AT, added->count);
    return total;
}

// Patches are listed in the order of the file, which decides among insertions at one place.
static uint64_t update_section(updater *work, const trw_twin_item *section, size_t place)
{
    trw_task *task = work->task;
    const trw_twin_item *items = work->chunk->items.items;
    trw_patches added = gather_additions(work, section);
    trw_buffer table = load_table(task, section);
    size_t old_size = section->size ? table.size : 0;
    size_t own = work->applied->count;
    if ((section->size == 0 && added.count == 0) ||
        !trw_append(task, work->applied,
                    (trw_patch){work->given->items->origin, section->offset, .size = old_size}))
        return 0;
    uint64_t table_growth = table.size - old_size + added.count * TRW_TWIN_RECORD_SIZE;
    uint64_t growth = 0;
    uint64_t trailer_growth = 0;
    uint64_t end = section->offset + old_size;
    while (work->next < work->chunk->items.count && items[work->next].parent == place) {
        size_t at = work->next++;
        const trw_twin_item *item = &items[at];
        uint64_t more = item->kind == TRW_TWIN_SECTION ? update_section(work, item, at)
                                                       : update_item(work, item);
        if (item->kind == TRW_TWIN_TRAILER) {
            trailer_growth = more;
            continue;
        }
        update_record(&table, section, item, table_growth + growth, more);
        growth += more;
        end = item->offset + item->size;
    }
    growth += append_items(work, &table, section, &added, end, table_growth + growth);
    add_to_word(&table, SUM_AT, growth);
    work->applied->items[own].content = trw_memory_source(task, trw_buffer_bytes(&table));
    return table_growth + growth + trailer_growth;
}

bool trw_twin_update_tables(trw_task *task, const trw_file *file, const trw_patches *given,
                            trw_patches *applied)
{
    updater work = {task, file->state, given, .applied = applied};
    for (size_t i = 0; i < given->count; i++) {
        const trw_patch *patch = &given->items[i];
        if (patch->size > 0)
            trw_append(task, applied, *patch);
        if (patch->content->size == patch->size)
            continue;
        if (work.chunk->is_damaged)
            return trw_fail(task, TROWEL_REFUSED,
                            "%s needs more or less room, and the file's tables are damaged",
                            patch->origin);
        trw_map_add(task, patch->size ? &work.resizings : &work.insertions, patch->offset, i);
    }
    trw_twin_item root = {work.chunk, TRW_TWIN_SECTION, .path = "", .size = file->source->size};
    uint64_t size = root.size + update_section(&work, &root, TRW_ABSENT);
    if (size > UINT32_MAX)
        return trw_fail(task, TROWEL_REFUSED, "%" PRIu64 " bytes are too many for a chunk", size);
    return trw_ok(task);
}
