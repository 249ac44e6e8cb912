#include "scan/recipe_pictures.h"

#include <inttypes.h>

// ---- In ----

static uint64_t offset_of(trw_recipe_item object, const char *key)
{
    return (uint64_t)trw_item_integer(trw_item_member(object, key), 0, 0, TRW_MAX_ITEM_OFFSET);
}

static uint32_t count_of(trw_recipe_item at, uint32_t most)
{
    return (uint32_t)trw_item_integer(at, 1, 1, most);
}

static void read_palette(trw_task *task, trw_recipe_item at, trw_raw_picture *picture)
{
    if (!trw_item_is_object(at, "offset pixels plain count file"))
        return;
    if (!trw_is_indexed_kind(picture->pixels))
        (void)trw_item_mistake(at, "%s pixels hold their own colours", picture->pixels->told.name);
    trw_raw_palette *palette = &picture->palette;
    palette->file = trw_item_text(task, trw_item_member(at, "file"));
    if (palette->file && !trw_item_member(at, "offset").json)
        return;
    trw_recipe_item kind = trw_item_member(at, "pixels");
    palette->colors =
        trw_require_color_kind(at.task, kind.path, trw_item_text(at.task, kind), picture->pixels);
    palette->offset =
        (uint64_t)trw_item_integer(trw_item_required(at, "offset"), 0, 0, TRW_MAX_ITEM_OFFSET);
    palette->count = count_of(trw_item_member(at, "count"), TRW_RAW_MAX_PALETTES);
    palette->is_plain = trw_item_is_true(trw_item_member(at, "plain"));
}

static trw_raw_picture picture_of(trw_task *task, trw_recipe_item at)
{
    trw_raw_picture picture = {0};
    if (!trw_item_is_object(at, "file file_size name offset width height pixels levels palette"))
        return picture;
    picture.file = trw_item_text(task, trw_item_required(at, "file"));
    picture.file_size = offset_of(at, "file_size");
    picture.name = trw_item_text(task, trw_item_member(at, "name"));
    picture.offset = offset_of(at, "offset");
    picture.width = count_of(trw_item_required(at, "width"), INT32_MAX);
    picture.height = count_of(trw_item_required(at, "height"), INT32_MAX);
    trw_recipe_item kind = trw_item_required(at, "pixels");
    picture.pixels = trw_require_pixel_kind(at.task, kind.path, trw_item_text(at.task, kind));
    if (!picture.pixels || !trw_ok(at.task))
        return picture;
    if (!trw_require_raw_size(at.task, &picture))
        trw_prefix_failure(at.task, "%s", at.path);
    picture.level_count =
        count_of(trw_item_member(at, "levels"), picture.pixels->is_ps2 ? TRW_RAW_MAX_LEVELS : 1);
    read_palette(task, trw_item_member(at, "palette"), &picture);
    return picture;
}

void trw_read_recipe_pictures(trw_task *task, trw_recipe_item list, trw_raw_pictures *pictures)
{
    for (const cJSON *json = list.json ? trw_item_first(list) : NULL; json && trw_ok(list.task);
         json = json->next) {
        trw_raw_picture picture = picture_of(task, trw_item_element(list, json, pictures->count));
        trw_append(task, pictures, picture);
    }
}

// ---- Out ----

static void put_offset(trw_buffer *json, uint64_t offset)
{
    trw_json_text(json, "offset", trw_format_text(json->task, "0x%" PRIx64, offset));
}

static void put_palette(trw_buffer *json, const trw_raw_palette *palette)
{
    trw_json_open_object(json, "palette");
    if (palette->file)
        trw_json_text(json, "file", palette->file);
    if (palette->colors) {
        put_offset(json, palette->offset);
        trw_json_text(json, "pixels", palette->colors->told.name);
    }
    if (palette->count > 1)
        trw_json_integer(json, "count", palette->count);
    if (palette->is_plain)
        trw_json_bool(json, "plain", true);
    trw_json_close_object(json);
}

void trw_put_recipe_picture(trw_buffer *json, const trw_raw_picture *picture)
{
    trw_json_open_object(json, NULL);
    trw_json_text(json, "file", picture->file);
    if (picture->file_size)
        trw_json_integer(json, "file_size", picture->file_size);
    if (picture->name)
        trw_json_text(json, "name", picture->name);
    put_offset(json, picture->offset);
    trw_json_integer(json, "width", picture->width);
    trw_json_integer(json, "height", picture->height);
    trw_json_text(json, "pixels", picture->pixels->told.name);
    if (picture->level_count > 1)
        trw_json_integer(json, "levels", picture->level_count);
    if (picture->palette.colors || picture->palette.file)
        put_palette(json, &picture->palette);
    trw_json_close_object(json);
}

// ---- Which files ----

static const char *copy_of(trw_task *task, const char *text)
{
    return text ? trw_format_text(task, "%s", text) : NULL;
}

void trw_add_recipe_picture(trw_task *task, trw_raw_pictures *pictures,
                            const trw_raw_picture *picture, const trw_node *file)
{
    trw_raw_picture copy = *picture;
    copy.file = copy_of(task, picture->file ? picture->file : trw_node_name(file));
    copy.file_size = picture->file ? picture->file_size : trw_node_size(file);
    copy.name = copy_of(task, picture->name);
    copy.palette.file = copy_of(task, picture->palette.file);
    trw_append(task, pictures, copy);
}
