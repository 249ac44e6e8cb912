// Lemmings DS texture archive (.lta): the textures that a family of levels shares. Its state is a
// trw_lemmings_textures.

#include <inttypes.h>

#include "base/text.h"
#include "format/lemmings/level.h"
#include "format/lemmings/texture.h"
#include "tree/edit.h"

enum { COUNTS_AT = 8, OFFSETS_AT = 0x210, OFFSET_SIZE = 4 };

static uint64_t count_of(const trw_lemmings_textures *set)
{
    return (uint64_t)set->count_16 + set->count_256;
}

// Gives the size that the file claims.
static uint32_t read_header(trw_reader *reader, trw_lemmings_textures *set)
{
    uint32_t size = trw_read_u32(reader, "file size");
    trw_read_u32(reader, "version");
    set->count_16 = trw_read_u32(reader, "16-colour textures");
    set->count_256 = trw_read_u32(reader, "256-colour textures");
    set->palette = trw_read_array(reader, TRW_MAX_COLORS, sizeof(uint16_t), "palette");
    return size;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    if (file->head.size < OFFSETS_AT)
        return TRW_NOT_MINE;
    trw_lemmings_textures set;
    bool has_its_size = read_header(&file->head, &set) == file->source->size;
    bool starts_well = count_of(&set) == 0 ? file->source->size == OFFSETS_AT
                                           : trw_read_u32(&file->head, "offset") ==
                                                 OFFSETS_AT + OFFSET_SIZE * count_of(&set);
    if (has_its_size && starts_well)
        return TRW_LIKELY;
    return (has_its_size || starts_well) && trw_has_extension(file->name, "lta") ? TRW_POSSIBLE
                                                                                 : TRW_NOT_MINE;
}

static bool open_archive(trw_task *task, trw_file *file)
{
    trw_reader reader = trw_reader_load_all(task, file->source);
    trw_lemmings_textures *set = trw_new(task, trw_lemmings_textures, 1);
    if (!set)
        return false;
    read_header(&reader, set);
    trw_reader offsets = trw_read_part(&reader, OFFSET_SIZE * count_of(set), "texture offsets");
    set->records = trw_new(task, trw_texture_record, count_of(set));
    for (size_t i = 0; set->records && i < count_of(set) && trw_report_and_continue(task); i++) {
        trw_reader_label(&offsets, "texture", i);
        trw_reader_label(&reader, "texture", i);
        if (trw_seek(&reader, trw_read_u32(&offsets, "offset"), "record"))
            trw_read_texture(&reader, file, set, i, true);
    }
    set->end = file->source->size;
    file->state = set;
    return set->records && trw_report_and_continue(task);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    return trw_decode_texture(task, file->state, entry, &asset->picture);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_lemmings_textures *set = file->state;
    trw_add_fact(task, facts, "textures", "%" PRIu32 " of 16 colours, %" PRIu32 " of 256",
                 set->count_16, set->count_256);
}

static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    return trw_write_record(task, file, edit, false);
}

static bool add_texture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    return trw_take_new_texture(task, file->state, edit);
}

static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    return trw_rebuild_textures(task, edits, file->state, COUNTS_AT, OFFSETS_AT);
}

const trw_format trw_format_lemmings_archive = {
    .name = "lemmings-archive",
    .title = "Lemmings DS texture archive",
    .game = "Lemmings DS",
    .extensions = "lta",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "no real archive has a 256-colour texture or one of odd width",
    .stays_open = true,
    .is_always_folder = true,
    .probe = probe,
    .open = open_archive,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.picture = write,
                                  .new_picture = add_texture,
                                  .rebuild = rebuild,
                                  .refreshes = &trw_format_lemmings_level},
};
