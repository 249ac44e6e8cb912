// Levels know a texture by its position in a table, so a new one can only go at the end.

#include <inttypes.h>

#include "format/arrays/array_write.h"
#include "format/lemmings/database.h"

// ---- Old textures ----

static bool resize(const trw_source_text_editor *editor, const trw_database_entry *texture,
                   const trw_texels *texels)
{
    const trw_file *file = editor->edit->file;
    const trw_source_array *array = texture->array;
    for (size_t i = 0; i < file->entries.count; i++) {
        const trw_database_entry *other = file->entries.items[i].data;
        if (other != texture && other->array == array)
            return trw_fail(editor->task, TROWEL_REFUSED,
                            "two entries use %s, so it must stay %" PRIu32 "x%" PRIu32 " pixels",
                            array->name, texture->texels.width, texture->texels.height);
    }
    trw_replace_number(editor, texture->width_span, texels->width);
    trw_replace_number(editor, texture->height_span, texels->height);
    uint64_t size =
        trw_store_array(editor, array, (trw_bytes){texels->data, (size_t)trw_texels_size(texels)});
    if (array->heading != TRW_ABSENT) {
        trw_heading_change change = {.width = texels->width, .height = texels->height};
        trw_part part;
        trw_split_part(editor->task, array->name, &part);
        if (trw_ok(editor->task)) {
            change.sizes[part] = size;
            trw_update_heading(editor, &editor->file->headings.items[array->heading], &change);
        }
    }
    return trw_ok(editor->task);
}

static bool write_old(const trw_source_text_editor *editor)
{
    trw_task *task = editor->task;
    const trw_database_entry *texture = editor->edit->entry->data;
    const trw_source_array *array = texture->array;
    trw_texels texels = texture->texels;
    size_t size = (size_t)trw_texels_size(&texels);
    const uint8_t *old = texels.data = trw_take_bytes(task, array, array->bytes, size);
    if (!old || !trw_fit_texels(task, editor->edit, &texels))
        return false;
    if (texels.width != texture->texels.width || texels.height != texture->texels.height)
        return resize(editor, texture, &texels);
    if (memcmp(old, texels.data, size) != 0)
        trw_store_array(editor, array, (trw_bytes){texels.data, size});
    return trw_ok(task);
}

// ---- New textures ----

static bool is_identifier(const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return *name && !(*name >= '0' && *name <= '9') && !name[strspn(name, letters)];
}

static bool check_name(trw_task *task, const trw_database *database, const char *name)
{
    if (!is_identifier(name))
        return trw_fail(
            task, TROWEL_REFUSED,
            "\"%s\" cannot name a C array; use letters, digits and _, with no digit first", name);
    const trw_source_array *taken =
        trw_array_named(&database->text, trw_format_text(task, "%sBitmap", name));
    return !taken || trw_fail(task, TROWEL_REFUSED, "line %zu has %s already; choose another name",
                              taken->line, taken->name);
}

// Its indices decide its table. The edit's data becomes its texels.
static bool take_new(trw_task *task, const trw_database *database, trw_edit *edit)
{
    const trw_picture *picture = &edit->picture.pngs.items->picture;
    if (!check_name(task, database, edit->picture.new_name))
        return false;
    if (!picture->indices)
        return trw_fail(task, TROWEL_REFUSED,
                        "a new texture is taken by its indices; save it with indexed colours");
    size_t count = trw_pixel_count(picture);
    trw_texels texels = {.width = picture->width, .height = picture->height, .has_nibbles = true};
    uint8_t stray_hole = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t index = picture->indices[i];
        texels.has_nibbles &= index < 16;
        stray_hole = index && picture->palettes[index].alpha == 0 ? index : stray_hole;
    }
    if (stray_hole)
        return trw_fail(task, TROWEL_REFUSED,
                        "its colour %u is transparent, but in the game only colour 0 is; move that "
                        "colour to the start of the palette",
                        stray_hole);
    size_t table = texels.has_nibbles ? TRW_TABLE_OF_16 : TRW_TABLE_OF_256;
    if (!database->tables[table].array || database->tables[table].is_damaged)
        return trw_fail(task, TROWEL_REFUSED, "it belongs in %s, which is missing or damaged",
                        trw_table_name(table));
    uint8_t *data = trw_new(task, uint8_t, trw_texels_size(&texels) + TRW_RECORD_ALIGNMENT);
    if (data && texels.has_nibbles)
        trw_pack_nibbles(data, picture->indices, count);
    else if (data)
        memcpy(data, picture->indices, count);
    texels.data = data;
    edit->data = trw_copy(task, &texels, sizeof texels);
    trw_warn(task, "a level that uses the new texture %s needs a ROM that was built with it",
             edit->picture.new_name);
    return trw_ok(task);
}

static void put_array(trw_buffer *out, const char *end, const char *name, const trw_texels *texels)
{
    trw_bytes bytes = {texels->data,
                       (size_t)trw_align_up(trw_texels_size(texels), TRW_RECORD_ALIGNMENT)};
    trw_put_format(out, "%s%s// %s, %" PRIu32 "x%" PRIu32 "@%d%s", end, end, name, texels->width,
                   texels->height, texels->has_nibbles ? 4 : 8, end);
    trw_put_format(out, "const unsigned char %sBitmap[%zu] __attribute__((aligned(4)))=%s{", name,
                   bytes.size, end);
    trw_put_values(out, &(trw_source_array){.element_size = 1}, end, bytes);
    trw_put_format(out, ",%s};", end);
}

static void extend_table(trw_task *task, const trw_file *file, const trw_edits *edits, size_t which)
{
    const trw_database *database = file->state;
    const trw_database_table *table = &database->tables[which];
    const char *end = trw_line_end(database->text.text);
    trw_source_text_editor editor = {task, NULL, file->node, &database->text};
    trw_buffer arrays = {.task = task};
    trw_buffer entries = {.task = task};
    size_t count = table->count;
    if (table->needs_comma_at == table->end)
        trw_put_text(&entries, ",");
    for (size_t i = 0; i < edits->count; i++) {
        const trw_texels *texels = edits->items[i]->data;
        bool is_new = edits->items[i]->kind == TRW_EDIT_NEW_PICTURE;
        const char *name = is_new ? edits->items[i]->picture.new_name : NULL;
        if (!name || texels->has_nibbles != (which == TRW_TABLE_OF_16))
            continue;
        editor.edit = edits->items[i];
        put_array(&arrays, end, name, texels);
        trw_put_format(&entries, "%s\t{ %3" PRIu32 ", %3" PRIu32 ", %sBitmap }, /* %zu */", end,
                       texels->width, texels->height, name, count++);
    }
    if (!editor.edit)
        return;
    if (table->array->after_previous == 0)
        trw_put_text(&arrays, end);
    trw_insert_text(&editor, table->array->after_previous, trw_buffer_text(&arrays));
    if (table->needs_comma_at && table->needs_comma_at != table->end)
        trw_insert_text(&editor, table->needs_comma_at, ",");
    trw_insert_text(&editor, table->end, trw_buffer_text(&entries));
    if (count > table->array->count)
        trw_replace_number(&editor, table->array->count_span, count);
}

bool trw_write_database(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_database *database = file->state;
    return write_old(&(trw_source_text_editor){task, edit, file->node, &database->text});
}

bool trw_add_to_database(trw_task *task, const trw_file *file, trw_edit *edit)
{
    return take_new(task, file->state, edit);
}

bool trw_rebuild_database(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    for (size_t i = 0; i < TRW_TABLE_COUNT; i++)
        extend_table(task, file, edits, i);
    return trw_ok(task);
}
