// The Mark of Kri, WAD: the archive that holds nearly all of the game.

#include <inttypes.h>

#include "base/text.h"
#include "format/kri/wad_table.h"
#include "tree/edit.h"

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    uint32_t count = trw_read_u32(&file->head, "member count");
    if (count < (trw_has_extension(file->name, "wad") ? 1U : 3U))
        return TRW_NOT_MINE;
    for (uint32_t i = 0; i < count && trw_reader_left(&file->head) >= TRW_WAD_RECORD_SIZE; i++) {
        const uint8_t *record = trw_read_array(&file->head, 1, TRW_WAD_RECORD_SIZE, "member");
        if (!record || trw_le32(record) == 0 || trw_le32(record + 8) != 0)
            return TRW_NOT_MINE;
    }
    trw_wad wad;
    if (!trw_wad_read(task, file->source, &wad))
        return TRW_NOT_MINE;
    return wad.true_hashes > 0 ? TRW_CERTAIN : TRW_LIKELY;
}

static const char *name_of(trw_task *task, const trw_wad *wad, uint32_t index)
{
    const trw_wad_member *member = &wad->members[index];
    if (index == 0 && wad->has_directory)
        return "DIR0";
    return member->name ? member->name : trw_format_text(task, "%08" PRIx32, member->hash);
}

static bool open_wad(trw_task *task, trw_file *file)
{
    trw_wad *wad = trw_new(task, trw_wad, 1);
    if (!wad || !trw_wad_read(task, file->source, wad))
        return false;
    file->state = wad;
    for (uint32_t i = 0; i < wad->count; i++) {
        const trw_wad_member *member = &wad->members[i];
        trw_entry *entry =
            trw_add_member(task, file, name_of(task, wad, i), member->offset, member->size);
        if (!entry)
            return false;
        entry->data = member;
    }
    uint64_t rest = trw_align_up(wad->end, wad->is_padded ? TRW_WAD_SECTOR_SIZE : 1);
    if (file->source->size > wad->end + TRW_WAD_SECTOR_SIZE)
        trw_add_member(task, file, "unlisted", rest, file->source->size - rest);
    return trw_ok(task);
}

// A member that changes its size gets new padding, if it had any. All that follows it moves.
static bool replace_member(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_wad *wad = file->state;
    const trw_wad_member *member = edit->entry->data;
    uint64_t offset = edit->entry->offset;
    uint64_t size = edit->member.bytes->size;
    if (!member || size == member->size)
        return trw_splice(task, edit, file->node, offset, edit->entry->size, edit->member.bytes);

    static const uint8_t zeros[TRW_WAD_SECTOR_SIZE];
    uint64_t room = trw_align_up(member->size, TRW_WAD_SECTOR_SIZE);
    bool is_padded = wad->is_padded && trw_fits(offset, room, file->source->size);
    trw_range parts[] = {
        {edit->member.bytes, 0, size},
        {trw_memory_source(task, (trw_bytes){zeros, sizeof zeros}), 0,
         is_padded ? trw_align_up(size, TRW_WAD_SECTOR_SIZE) - size : 0},
    };
    uint64_t field = trw_wad_size_field((uint64_t)(member - wad->members));
    return trw_ok(task) && trw_overwrite_number(task, edit, file->node, field, 4, false, size) &&
           trw_splice(task, edit, file->node, offset, is_padded ? room : member->size,
                      trw_join(task, parts, TRW_COUNT(parts)));
}

static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    for (size_t i = 0; i < edits->count && trw_ok(task); i++)
        replace_member(task, file, edits->items[i]);
    return trw_ok(task);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_wad *wad = file->state;
    trw_add_fact(task, facts, "padding", "%s", wad->is_padded ? "to 2048 bytes" : "none");
    trw_add_fact(task, facts, "names", "%s", wad->has_directory ? "from DIR0" : "hashes only");
}

static void check(trw_task *task, const trw_file *file)
{
    const trw_wad *wad = file->state;
    if (wad->has_directory && wad->true_hashes < wad->count - 1)
        trw_warn(task, "only %" PRIu32 " of its %" PRIu32 " names match their hashes",
                 wad->true_hashes, wad->count - 1);
}

const trw_format trw_format_kri_wad = {
    .name = "kri-wad",
    .title = "The Mark of Kri archive",
    .game = "The Mark of Kri",
    .extensions = "wad",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .caveat = "no file of the game has been seen",
    .probe = probe,
    .open = open_wad,
    .describe = describe,
    .check = check,
    .writer = &(const trw_writer){.rebuild = rebuild},
};
