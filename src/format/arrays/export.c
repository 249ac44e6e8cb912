// Game Boy Advance and DS pictures that Usenti or grit exported as C or assembler arrays.

#include <inttypes.h>

#include "base/text.h"
#include "format/arrays/array_write.h"
#include "format/arrays/export_drawing.h"
#include "format/arrays/export_write.h"
#include "format/arrays/shared_tiles.h"

enum { DEPTHS = 17 };

// As Notepad and PowerShell can save it. It is claimed only so as to say so.
static bool is_utf16(trw_bytes text)
{
    return text.size >= 2 && (trw_le16(text.data) == 0xFEFF || trw_le16(text.data) == 0xFFFE);
}

// A program that only mentions the exporter, or the header beside an export, defines no array.
static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (file->is_an_input && trw_has_extension(file->name, "c s") &&
        is_utf16((trw_bytes){file->head.data, file->head.size}))
        return TRW_POSSIBLE;
    bool has_credit = false;
    bool has_size = false;
    trw_token token = trw_candidate_text(task, file);
    for (trw_next_token(&token); token.kind != TRW_TOKEN_END; trw_next_token(&token)) {
        if (has_credit && has_size &&
            (trw_is_mark(&token, '=') || trw_is_word(&token, ".byte .hword .word")))
            return TRW_CERTAIN;
        if (token.kind != TRW_TOKEN_COMMENT)
            continue;
        for (trw_comment_line line = trw_first_comment_line(&token); trw_next_line(&line);) {
            has_credit = has_credit || trw_is_credit(&line);
            has_size = has_size || trw_read_size_line(task, &line, &(trw_heading){0});
        }
    }
    return (has_credit || has_size) && file->is_an_input ? TRW_POSSIBLE : TRW_NOT_MINE;
}

// ---- Blocks that lack tiles or a palette borrow them. ----

static bool has(const trw_heading *heading, trw_part part)
{
    return heading->arrays[part] != TRW_ABSENT;
}

static bool has_map(const trw_heading *heading)
{
    return has(heading, TRW_PART_MAP) || has(heading, TRW_PART_METAMAP);
}

static bool has_pixels(const trw_heading *heading)
{
    return has(heading, TRW_PART_BITMAP) || has(heading, TRW_PART_TILES);
}

// From the nearest block on one side that has tiles of the same depth, and no map.
static void lend_tiles(trw_export *exports, size_t count, bool from_later)
{
    trw_export *sheets[DEPTHS] = {0};
    for (size_t i = 0; i < count; i++) {
        trw_export *export = &exports[from_later ? count - 1 - i : i];
        const trw_heading *heading = export->heading;
        trw_export **sheet = &sheets[heading->bits < DEPTHS ? heading->bits : 0];
        if (has(heading, TRW_PART_TILES) && !has_map(heading)) {
            *sheet = export;
        } else if (has_map(heading) && !export->pixels && *sheet) {
            export->pixels = (*sheet)->heading;
            export->shares_tiles = true;
            if (!export->colors && has(export->pixels, TRW_PART_PALETTE)) {
                export->colors = export->pixels;
                export->shares_palette = (*sheet)->shares_palette = true;
            }
        }
    }
}

static void lend_palettes(trw_export *exports, size_t count, bool from_later)
{
    trw_export *owner = NULL;
    for (size_t i = 0; i < count; i++) {
        trw_export *export = &exports[from_later ? count - 1 - i : i];
        if (has(export->heading, TRW_PART_PALETTE)) {
            owner = export;
        } else if (!export->colors && owner && export->pixels && export->heading->bits <= 8) {
            export->colors = owner->heading;
            export->shares_palette = owner->shares_palette = true;
        }
    }
}

static trw_export *match_blocks(trw_task *task, const trw_array_file *text)
{
    size_t count = text->headings.count;
    trw_export *exports = trw_new(task, trw_export, count);
    if (!exports)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const trw_heading *heading = &text->headings.items[i];
        exports[i] = (trw_export){text, heading, .pixels = has_pixels(heading) ? heading : NULL,
                                  .colors = has(heading, TRW_PART_PALETTE) ? heading : NULL};
    }
    lend_tiles(exports, count, true);
    lend_tiles(exports, count, false);
    lend_palettes(exports, count, false);
    lend_palettes(exports, count, true);
    return exports;
}

// ---- Listing ----

static void add_export(trw_task *task, trw_file *file, const trw_export *export)
{
    const trw_heading *heading = export->heading;
    trw_entry *entry =
        trw_add_picture(task, file, heading->name, export->is_swatch ? 0 : heading->width,
                        export->is_swatch ? 0 : heading->height);
    if (entry)
        entry->data = export;
}

// Other arrays may be anything, unless they stand where a block's picture should.
static void warn_of_array(trw_task *task, const trw_source_array *array, const trw_heading *above)
{
    trw_part part;
    const char *stem = trw_split_part(task, array->name, &part);
    if (part == TRW_PART_BITMAP || part == TRW_PART_TILES)
        trw_warn(task, "line %zu: %s is left out, for want of a comment such as \"%s, 64x32@4\"",
                 array->line, array->name, stem);
    else if (part == TRW_PART_COUNT && above->line < array->line && above->has_arrays &&
             !has_pixels(above) && !has_map(above))
        trw_warn(task,
                 "line %zu: %s is left out; if it is the picture, name it %sBitmap or %sTiles",
                 array->line, array->name, above->name, above->name);
}

static void warn_of_strays(trw_task *task, const trw_array_file *text)
{
    const trw_heading *headings = text->headings.items;
    for (size_t i = 0; i < text->headings.count; i++) {
        const trw_heading *heading = &headings[i];
        if (!heading->has_arrays)
            trw_warn(task, "line %zu: no array is named %sBitmap, %sTiles or the like",
                     heading->line, heading->name, heading->name);
    }
    for (size_t i = 0, above = 0; i < text->arrays.count; i++) {
        const trw_source_array *array = &text->arrays.items[i];
        while (above + 1 < text->headings.count && headings[above + 1].line < array->line)
            above++;
        if (array->heading == TRW_ABSENT)
            warn_of_array(task, array, &headings[above]);
    }
}

// In assembler only a comment gives it. 0 if there is none.
static uint64_t stated_size(const trw_array_file *text, const trw_source_array *array)
{
    uint64_t count = 0;
    for (size_t at = array->count_span.start; at < array->count_span.end; at++)
        count = count * 10 + (uint8_t)(text->text.data[at] - '0');
    return count;
}

// An exporter writes arrays after each comment. The parser tells of a C array that is not closed.
static bool check_end(trw_task *task, const trw_array_file *text)
{
    const trw_heading *last = &text->headings.items[text->headings.count - 1];
    const trw_source_array *array = &text->arrays.items[text->arrays.count - 1];
    bool ends_in_values = array->is_assembler && array->bytes.size < stated_size(text, array);
    if ((!last->has_arrays && last->line > array->line) || ends_in_values)
        trw_set_failure(task, TROWEL_BROKEN, "the file is cut short, within %s", last->name);
    return trw_report_and_continue(task);
}

static bool open_export(trw_task *task, trw_file *file)
{
    trw_array_file *text = trw_new(task, trw_array_file, 1);
    if (!text || !trw_read_array_file(task, file->source, text))
        return false;
    file->state = text;
    if (is_utf16(text->text))
        return trw_fail(task, TROWEL_UNSUPPORTED, "it is UTF-16 text; save it as UTF-8");
    if (text->headings.count == 0)
        return trw_fail(task, TROWEL_BROKEN,
                        "no comment such as \"wall, 64x32@4\" gives a picture's size and depth");
    if (text->arrays.count == 0)
        return trw_fail(task, TROWEL_NOT_FOUND,
                        "it describes %s, but defines no array; if it is a header, the pixels are "
                        "in the .c or .s file",
                        text->headings.items->name);
    trw_export *exports = match_blocks(task, text);
    for (size_t i = 0; exports && i < text->headings.count; i++) {
        if (!exports[i].pixels && has_map(exports[i].heading))
            trw_find_shared_tiles(task, file->node, &exports[i]);
        if (exports[i].pixels || has_map(exports[i].heading))
            add_export(task, file, &exports[i]);
    }
    bool has_pictures = file->entries.count > 0;
    for (size_t i = 0; exports && !has_pictures && i < text->headings.count; i++) {
        exports[i].is_swatch = true;
        if (exports[i].colors)
            add_export(task, file, &exports[i]);
    }
    warn_of_strays(task, text);
    return check_end(task, text);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_array_file *text = file->state;
    for (size_t i = 0; i < text->arrays.count; i++) {
        const trw_source_array *array = &text->arrays.items[i];
        if (array->heading == TRW_ABSENT)
            continue;
        const trw_heading *heading = &text->headings.items[array->heading];
        trw_part part;
        trw_split_part(task, array->name, &part);
        trw_add_fact(task, facts, "array",
                     "%s, line %zu: %" PRIu64 " bytes%s, for %" PRIu32 " bits", array->name,
                     array->line, trw_array_size(array),
                     heading->is_packed[part] ? " compressed" : "", heading->bits);
    }
}

static void store_block(trw_task *task, const trw_changed_block *block)
{
    trw_source_text_editor editor = {task, block->edit, block->node, block->file};
    trw_heading_change change = {.tile_count = block->tile_count};
    bool has_grown = change.tile_count > 0;
    for (unsigned part = 0; part < TRW_PART_COUNT && trw_ok(task); part++) {
        if (!block->parts[part].data)
            continue;
        const trw_source_array *array = trw_part_of(block->file, block->heading, (trw_part)part);
        uint64_t size = trw_store_array(&editor, array, block->parts[part]);
        change.sizes[part] = size > trw_array_size(array) ? size : 0;
        has_grown |= change.sizes[part] > 0;
    }
    if (has_grown)
        trw_update_heading(&editor, block->heading, &change);
}

static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    (void)file;
    trw_changed_blocks blocks = trw_edit_blocks(task, edits);
    for (size_t i = 0; i < blocks.count && trw_ok(task); i++)
        store_block(task, &blocks.items[i]);
    return trw_ok(task);
}

const trw_format trw_format_array_export = {
    .name = "grit-export",
    .title = "Usenti or grit export, in C or assembler",
    .game = "Game Boy Advance and DS homebrew",
    .extensions = "c s",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "no real export has partly transparent pixels, 4-bit Huffman or unpadded rows",
    .probe = probe,
    .open = open_export,
    .decode = trw_decode_export,
    .describe = describe,
    .writer = &(const trw_writer){.picture = trw_write_export, .rebuild = rebuild},
};
