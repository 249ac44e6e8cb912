// Items keep their order, and those that no edit concerns their bytes. So only offsets, sizes and
// the sums of sizes change, from an edited item up to the root.

#include <inttypes.h>

#include "format/twinsanity/write.h"

enum { SUM_AT = 8, WORD = 4 };

// These wrap where something shrinks.
typedef struct motion {
    uint64_t growth;
    uint64_t entry_growth; // a section's, without its trailer
    uint64_t shift;
    bool is_replaced; // a section then brings its own table
} motion;

static bool note_size(trw_task *task, motion *motions, const trw_twin_item *item, uint64_t size)
{
    if (size != item->size && item->chunk->is_damaged)
        return trw_fail(task, TROWEL_REFUSED,
                        "%s must keep its %" PRIu64 " bytes, since the file's tables are damaged",
                        item->path, item->size);
    motions[item - item->chunk->items.items].growth = size - item->size;
    motions[item - item->chunk->items.items].is_replaced = true;
    return true;
}

static bool take_edit(trw_task *task, trw_edit *edit, motion *motions)
{
    if (edit->kind == TRW_EDIT_MEMBER) {
        const trw_twin_item *item = edit->entry->data;
        return note_size(task, motions, item, edit->member.bytes->size) &&
               trw_splice(task, edit, edit->file->node, item->offset, item->size,
                          edit->member.bytes);
    }
    const trw_twin_replacements *replaced = edit->data;
    for (size_t i = 0; replaced && i < replaced->count && trw_ok(task); i++)
        note_size(task, motions, replaced->items[i].item, replaced->items[i].bytes.size);
    return trw_ok(task);
}

// The root's motion comes after the items'.
static void spread(const trw_twin_chunk *chunk, motion *motions)
{
    const trw_twin_item *items = chunk->items.items;
    size_t count = chunk->items.count;
    for (size_t i = 1; i < count; i++)
        motions[i].shift = motions[i - 1].shift + motions[i - 1].growth;
    for (size_t i = count; i-- > 0;) {
        motion *above = &motions[TRW_MIN(items[i].parent, count)];
        above->growth += motions[i].growth;
        above->entry_growth += items[i].kind == TRW_TWIN_TRAILER ? 0 : motions[i].growth;
    }
}

static void set_word(trw_task *task, trw_edit *edit, const trw_file *file, uint64_t offset,
                     uint64_t value)
{
    trw_overwrite_number(task, edit, file->node, offset, WORD, false, value);
}

static uint32_t word_at(trw_task *task, const trw_file *file, uint64_t offset)
{
    trw_reader field = trw_reader_load(task, file->source, offset, WORD, "table");
    return trw_read_u32(&field, "table");
}

static void update_sum(trw_task *task, trw_edit *edit, const trw_file *file, uint64_t section,
                       motion own)
{
    if (own.entry_growth)
        set_word(task, edit, file, section + SUM_AT,
                 (uint32_t)(word_at(task, file, section + SUM_AT) + own.entry_growth));
}

static bool update_tables(trw_task *task, trw_edit *edit, const trw_twin_chunk *chunk,
                          motion *motions)
{
    const trw_file *file = chunk->file;
    const trw_twin_item *items = chunk->items.items;
    size_t count = chunk->items.count;
    spread(chunk, motions);
    update_sum(task, edit, file, 0, motions[count]);
    for (size_t i = 0; i < count && trw_ok(task); i++) {
        const trw_twin_item *item = &items[i];
        size_t parent = TRW_MIN(item->parent, count);
        uint64_t offset = item->offset - (parent < count ? items[parent].offset : 0);
        uint64_t shift = motions[i].shift - motions[parent].shift;
        uint64_t size = item->size + motions[i].growth;
        if (item->kind == TRW_TWIN_TRAILER || motions[parent].is_replaced ||
            (shift == 0 && size == item->size))
            continue;
        // An empty entry may have any offset. It moves only if it had the true one.
        if (size > 0 || word_at(task, file, item->record) == offset)
            set_word(task, edit, file, item->record, offset + shift);
        set_word(task, edit, file, item->record + WORD, size);
        update_sum(task, edit, file, item->offset, motions[i]);
    }
    return trw_ok(task);
}

bool trw_twin_rebuild_chunk(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_twin_chunk *chunk = file->state;
    motion *motions = trw_new(task, motion, chunk->items.count + 1);
    for (size_t i = 0; motions && i < edits->count && trw_ok(task); i++)
        take_edit(task, edits->items[i], motions);
    return motions && trw_ok(task) && update_tables(task, edits->items[0], chunk, motions);
}

bool trw_twin_replace_in_sibling(trw_task *task, trw_edit *edit,
                                 const trw_twin_replacements *replaced)
{
    if (replaced->count == 0)
        return trw_ok(task);
    const trw_twin_chunk *chunk = replaced->items->item->chunk;
    motion *motions = trw_new(task, motion, chunk->items.count + 1);
    for (size_t i = 0; motions && i < replaced->count && trw_ok(task); i++) {
        const trw_twin_replacement *each = &replaced->items[i];
        if (note_size(task, motions, each->item, each->bytes.size))
            trw_splice(task, edit, chunk->file->node, each->item->offset, each->item->size,
                       trw_memory_source(task, each->bytes));
    }
    return motions && trw_ok(task) && update_tables(task, edit, chunk, motions);
}
