#include "format/lemmings/level.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "format/lemmings/level_drawing.h"
#include "format/lemmings/level_files.h"
#include "format/lemmings/tmx.h"
#include "format/lemmings/tmx_names.h"
#include "tree/edit.h"

// What an entry is, unless it is an embedded texture.
enum { TERRAIN = 1, WHOLE_LEVEL, THUMBNAIL };

enum { SIGNATURE_AT = 8, PALETTE_AT = 0x1EA0 };

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    if (trw_head_has(file, SIGNATURE_AT, "meow!v", 6))
        return TRW_CERTAIN;
    // The layout of older levels is not known. They are claimed so as to name their version.
    return trw_has_extension(file->name, "lds") &&
                   trw_read_u32(&file->head, "file size") == file->source->size
               ? TRW_POSSIBLE
               : TRW_NOT_MINE;
}

static bool add_view(trw_task *task, trw_file *file, const char *name, uint64_t view)
{
    trw_entry *entry =
        view == THUMBNAIL
            ? trw_add_picture(task, file, name, TRW_THUMBNAIL_WIDTH, TRW_THUMBNAIL_HEIGHT)
            : trw_add_picture(task, file, name, TRW_LEVEL_WIDTH, TRW_LEVEL_HEIGHT);
    if (!entry)
        return false;
    entry->id = view;
    entry->has_tmx = view == WHOLE_LEVEL;
    return true;
}

static bool open_level(trw_task *task, trw_file *file)
{
    trw_level *level = trw_new(task, trw_level, 1);
    file->state = level;
    return level && add_view(task, file, "level", WHOLE_LEVEL) &&
           add_view(task, file, "terrain", TERRAIN) && trw_read_level(task, file, level) &&
           trw_find_textures(task, file->node, level) &&
           (!level->lacks_archive || add_view(task, file, "thumbnail", THUMBNAIL));
}

// The editor draws the thumbnail on every save, so each level carries a test of our own drawing.
// Gives how many of its bytes differ, and the first of those.
static size_t compare_thumbnail(const trw_level *level, const trw_picture *terrain, size_t *first)
{
    uint8_t drawn[TRW_THUMBNAIL_SIZE];
    trw_make_thumbnail(terrain, drawn);
    size_t count = 0;
    for (size_t i = 0; i < TRW_THUMBNAIL_SIZE && !level->lacks_archive; i++) {
        if (drawn[i] != level->thumbnail[i] && count++ == 0)
            *first = i;
    }
    return count;
}

static bool decode_terrain(trw_task *task, const trw_level *level, trw_picture *terrain)
{
    if (!trw_draw_terrain(task, level, terrain))
        return false;
    size_t count = compare_thumbnail(level, terrain, &(size_t){0});
    if (count > 0)
        trw_warn(task,
                 "the stored thumbnail differs from the terrain in %zu of its %d pixels; the "
                 "archive may have changed since the level was saved",
                 count, TRW_THUMBNAIL_SIZE);
    return true;
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    const trw_level *level = file->state;
    switch (entry->id) {
    case TERRAIN:
        return decode_terrain(task, level, &asset->picture);
    case WHOLE_LEVEL:
        return trw_draw_level(task, file, &asset->picture);
    case THUMBNAIL:
        return trw_decode_thumbnail(task, level, &asset->picture);
    default:
        return trw_decode_texture(task, &level->embedded, entry, &asset->picture);
    }
}

static void check_tmx(trw_task *task, const trw_file *file)
{
    trw_edit edit = {TRW_EDIT_TMX, file, .origin = file->name};
    bool is_read = trw_level_to_tmx(task, file, &edit.tmx) && trw_level_from_tmx(task, file, &edit);
    trw_drop_notes(task); // the pictures name what is missing
    if (is_read && edit.patches.count > 0)
        trw_warn(task, "its Tiled map does not give the same bytes back: %s", edit.note);
}

static void check(trw_task *task, const trw_file *file)
{
    trw_task own = trw_task_begin(task);
    check_tmx(&own, file);
    trw_task_join(task, &own);
    trw_picture terrain;
    size_t first = 0;
    if (trw_draw_terrain(task, file->state, &terrain) &&
        compare_thumbnail(file->state, &terrain, &first) > 0)
        trw_warn(task, "thumbnail at 0x%zx: this is the first pixel that the terrain does not give",
                 TRW_THUMBNAIL_AT + first);
}

static const char *list_skills(trw_task *task, const trw_level *level)
{
    trw_buffer text = {.task = task};
    for (size_t i = 0; i < TRW_SKILL_COUNT; i++)
        trw_put_format(&text, "%s%s %u", i ? ", " : "", trw_skill_names[i], level->skills[i]);
    return trw_buffer_text(&text);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_level *level = file->state;
    trw_add_fact(task, facts, "name", "%s", level->name);
    if (*level->description)
        trw_add_fact(task, facts, "description", "%s", level->description);
    if (*level->rating)
        trw_add_fact(task, facts, "rating", "%s", level->rating);
    trw_add_fact(task, facts, "lemmings", "%" PRIu32, level->lemmings);
    trw_add_fact(task, facts, "to save", "%" PRIu32, level->to_save);
    trw_add_fact(task, facts, "release rate", "%" PRIu32, level->release_rate);
    trw_add_fact(task, facts, "time", "%" PRIu32 " minute%s", level->minutes,
                 level->minutes == 1 ? "" : "s");
    trw_add_fact(task, facts, "skills", "%s", list_skills(task, level));
    if (*level->archive_name)
        trw_add_fact(task, facts, "archive", "%s", level->archive_name);
    trw_add_fact(task, facts, "pieces", "%zu", level->piece_count);
}

static bool refuse_view(trw_task *task)
{
    return trw_fail(task, TROWEL_REFUSED,
                    "this picture is drawn from pieces, and only the palette of terrain.png can go "
                    "back; move the pieces in level.tmx, or edit their textures");
}

// The terrain has the level's own indices, so its palette is the level's.
static bool write_palette(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_level *level = file->state;
    const trw_picture *old = &edit->picture.old;
    const trw_picture *new =
        trw_fit_edit(task, edit, (trw_picture_rules){trw_nearest_555, .has_clear_zero = true});
    if (!new)
        return false;
    if (memcmp(old->indices, new->indices, trw_pixel_count(old)) != 0)
        return refuse_view(task);
    uint8_t words[TRW_MAX_COLORS * sizeof(uint16_t)];
    memcpy(words, level->embedded.palette, sizeof words);
    for (size_t i = 1; i < TRW_MAX_COLORS; i++) {
        uint8_t *word = words + i * sizeof(uint16_t);
        trw_set_le16(word, (trw_le16(word) & 0x8000) | trw_color_to_555(new->palettes[i]));
    }
    return trw_overwrite(task, edit, file->node, PALETTE_AT, (trw_bytes){words, sizeof words}, 16);
}

static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    if (edit->entry->data)
        return trw_write_record(task, file, edit, false);
    return edit->entry->id == TERRAIN ? write_palette(task, file, edit) : refuse_view(task);
}

static bool add_texture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_level *level = file->state;
    return trw_take_new_texture(task, &level->embedded, edit);
}

static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_level *level = file->state;
    return trw_rebuild_textures(task, edits, &level->embedded, TRW_TEXTURE_COUNTS_AT, 0);
}

static bool draw_thumbnail(trw_task *task, const trw_level *level, uint8_t *strips)
{
    trw_task scratch = trw_task_begin(task);
    trw_picture terrain;
    if (trw_draw_terrain(&scratch, level, &terrain))
        trw_make_thumbnail(&terrain, strips);
    return trw_task_join(task, &scratch);
}

// Only now is it known, since the same run may have added the texture.
static bool has_its_textures(trw_task *task, const trw_level *before, const trw_level *level)
{
    if (level->lacks_archive && !before->lacks_archive)
        return trw_fail(task, TROWEL_REFUSED,
                        "its archive, %s, was not found; --with PATH says where else to look",
                        level->archive_name);
    bool was_whole = true;
    for (size_t i = 0; i < before->piece_count; i++)
        was_whole &= before->pieces[i].piece.texture.data != NULL;
    for (size_t i = 0; was_whole && i < level->piece_count; i++) {
        if (!level->pieces[i].piece.texture.data)
            return trw_fail(task, TROWEL_REFUSED,
                            "a piece in its map has the texture %s, but there is none of that name",
                            trw_name_texture(task, &level->pieces[i]));
    }
    return true;
}

static bool have_same_pieces(const trw_level *a, const trw_level *b)
{
    size_t size = (size_t)(a->pieces_end - a->pieces_at);
    return size == b->pieces_end - b->pieces_at &&
           memcmp(a->bytes + a->pieces_at, b->bytes + b->pieces_at, size) == 0;
}

// A thumbnail that the edits do not reach stays, even if it was out of date.
static bool refresh(trw_task *task, const trw_file *before, trw_edit *edit)
{
    const trw_level *level = edit->file->state;
    uint8_t old[TRW_THUMBNAIL_SIZE];
    uint8_t new[TRW_THUMBNAIL_SIZE];
    if (!has_its_textures(task, before->state, level) ||
        !draw_thumbnail(task, before->state, old) || !draw_thumbnail(task, level, new) ||
        (memcmp(old, new, sizeof new) == 0 && have_same_pieces(before->state, level)))
        return trw_ok(task);
    if (!level->lacks_archive)
        return trw_overwrite(task, edit, edit->file->node, TRW_THUMBNAIL_AT,
                             (trw_bytes){new, sizeof new}, 8);
    trw_warn(task, "the thumbnail cannot be drawn again without the archive %s",
             level->archive_name);
    return trw_ok(task);
}

const trw_format trw_format_lemmings_level = {
    .name = "lemmings-level",
    .title = "Lemmings DS level",
    .game = "Lemmings DS",
    .extensions = "lds",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "no real level has a scaled, swapped, recoloured, solid or 256-colour piece",
    .probe = probe,
    .open = open_level,
    .decode = decode,
    .make_tmx = trw_level_to_tmx,
    .describe = describe,
    .check = check,
    .writer = &(const trw_writer){.picture = write,
                                  .tmx = trw_level_from_tmx,
                                  .new_picture = add_texture,
                                  .rebuild = rebuild,
                                  .refresh = refresh},
};
