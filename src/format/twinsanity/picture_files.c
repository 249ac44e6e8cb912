// Crash Twinsanity: textures outside the chunks. PTC is one with its material, PSM a row of PTCs,
// and PSF a font made of them.

#include <inttypes.h>

#include "base/text.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/material.h"
#include "format/twinsanity/pictures.h"
#include "format/twinsanity/texture.h"
#include "format/twinsanity/write.h"
#include "tree/edit.h"

enum { IDS_SIZE = 8, MAX_PAGES = 64, GLYPH_SIZE = 16 };

typedef struct font {
    uint32_t glyph_count, first_character;
} font;

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const font *glyphs = file->state;
    const trw_entry *first = file->entries.items;
    trw_reader bytes = trw_reader_load(task, file->source, first->offset, first->size, "texture");
    trw_twin_texture texture;
    if (!trw_twin_read_texture_header(&bytes, &texture))
        return;
    trw_add_fact(task, facts, "pixels", "%s", trw_twin_storage_name(texture.storage));
    trw_add_fact(task, facts, "mip levels", "%" PRIu32, texture.level_count);
    if (glyphs)
        trw_add_fact(task, facts, "glyphs", "%" PRIu32 ", from character %" PRIu32,
                     glyphs->glyph_count, glyphs->first_character);
}

// ---- A bare texture ----

static trw_confidence probe_texture(trw_task *task, trw_candidate *file)
{
    (void)task;
    trw_twin_texture texture;
    if (!trw_twin_is_texture(&file->head, 0) ||
        !trw_twin_read_texture_header(&file->head, &texture))
        return TRW_NOT_MINE;
    // Stale mip levels may follow on the Xbox; any more, and it is only the first thing in a file.
    return file->source->size <= 2 * texture.stored_size ? TRW_CERTAIN : TRW_NOT_MINE;
}

static bool open_texture(trw_task *task, trw_file *file)
{
    uint64_t size = file->source->size;
    trw_reader header = trw_reader_load(task, file->source, 0,
                                        TRW_MIN(size, TRW_TWIN_TEXTURE_HEADER_SIZE), "header");
    return trw_require(&header, size > 0, "the texture is empty") &&
           trw_twin_list_texture(task, file, "texture", header, size);
}

// ---- PTC, PSM and PSF ----

// The picture is listed even if its material, and so the way to the next, cannot be read.
static bool list_ptc(trw_task *task, trw_file *file, trw_reader *bytes)
{
    trw_reader_label(bytes, "picture", file->entries.count);
    uint32_t id = trw_read_u32(bytes, "texture id");
    trw_read_u32(bytes, "material id");
    trw_reader header = *bytes;
    trw_twin_texture texture;
    if (!trw_twin_read_texture_header(&header, &texture))
        return false;
    trw_read_part(bytes, texture.stored_size, "texture");
    trw_entry *entry = trw_add_picture(task, file, trw_format_text(task, "%08" PRIx32, id),
                                       texture.width, texture.height);
    if (!entry)
        return false;
    entry->size = texture.stored_size;
    entry->offset = trw_reader_offset(bytes) - entry->size;
    trw_twin_material material;
    if (trw_twin_read_material(bytes, &material) && *trw_base_name(material.name))
        entry->name = trw_base_name(material.name);
    return trw_ok(task);
}

static bool keep_what_was_listed(trw_task *task, const trw_file *file)
{
    return trw_ok(task) || (file->entries.count > 0 && trw_report_and_continue(task));
}

static bool holds_a_screen(const trw_file *file)
{
    for (size_t i = 0; i < file->entries.count; i++) {
        const trw_entry *tile = &file->entries.items[i];
        if (tile->width != TRW_TWIN_TILE_WIDTH || tile->height != TRW_TWIN_TILE_HEIGHT)
            return false;
    }
    return file->entries.count == TRW_TWIN_TILE_COUNT;
}

static trw_confidence probe_psm(trw_task *task, trw_candidate *file)
{
    (void)task;
    trw_twin_texture texture;
    return trw_twin_is_texture(&file->head, IDS_SIZE) && trw_seek(&file->head, IDS_SIZE, "ids") &&
                   trw_twin_read_texture_header(&file->head, &texture)
               ? TRW_CERTAIN
               : TRW_NOT_MINE;
}

static bool open_psm(trw_task *task, trw_file *file)
{
    trw_reader bytes = trw_reader_load_all(task, file->source);
    while (list_ptc(task, file, &bytes) && trw_reader_left(&bytes) > 0)
        continue;
    uint32_t side = TRW_TWIN_TILES_ACROSS * TRW_TWIN_TILE_WIDTH;
    if (keep_what_was_listed(task, file) && holds_a_screen(file))
        trw_add_picture(task, file, "screen", side, side);
    return trw_ok(task);
}

static trw_confidence probe_psf(trw_task *task, trw_candidate *file)
{
    uint32_t page_count = trw_read_u32(&file->head, "page count");
    if (page_count == 0 || page_count > MAX_PAGES)
        return TRW_NOT_MINE;
    file->head = trw_reader_from(&file->head, sizeof page_count, "pages");
    return probe_psm(task, file);
}

static bool open_psf(trw_task *task, trw_file *file)
{
    trw_reader bytes = trw_reader_load_all(task, file->source);
    uint32_t page_count = trw_read_count(&bytes, IDS_SIZE, "page count");
    trw_require(&bytes, page_count > 0, "the font has no pages");
    while (file->entries.count < page_count && list_ptc(task, file, &bytes))
        continue;
    trw_reader_label(&bytes, NULL, 0);
    font glyphs = {.glyph_count = trw_read_u32(&bytes, "glyph count")};
    glyphs.first_character = trw_read_u32(&bytes, "first character");
    trw_read_array(&bytes, glyphs.glyph_count, GLYPH_SIZE, "glyphs");
    file->state = trw_copy(task, &glyphs, sizeof glyphs);
    return keep_what_was_listed(task, file);
}

const trw_format trw_format_twinsanity_texture = {
    .name = "twinsanity-texture",
    .title = "Crash Twinsanity texture item",
    .game = TRW_TWIN_GAME,
    .extensions = "texture",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "one 8-bit texture from the game has been read, and none of the other kinds",
    .probe = probe_texture,
    .open = open_texture,
    .decode = trw_twin_decode_picture,
    .describe = describe,
    .writer = &(const trw_writer){.picture = trw_twin_write_texture},
};

const trw_format trw_format_twinsanity_psm = {
    .name = "twinsanity-psm",
    .title = "Crash Twinsanity pictures (PSM and PTC)",
    .game = TRW_TWIN_GAME,
    .extensions = "psm ptc",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = TRW_TWIN_CAVEAT,
    .probe = probe_psm,
    .open = open_psm,
    .decode = trw_twin_decode_picture,
    .describe = describe,
    .writer = &(const trw_writer){.picture = trw_twin_write_picture},
};

const trw_format trw_format_twinsanity_psf = {
    .name = "twinsanity-psf",
    .title = "Crash Twinsanity font",
    .game = TRW_TWIN_GAME,
    .extensions = "psf",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = TRW_TWIN_CAVEAT,
    .probe = probe_psf,
    .open = open_psf,
    .decode = trw_twin_decode_picture,
    .describe = describe,
    .writer = &(const trw_writer){.picture = trw_twin_write_picture},
};
