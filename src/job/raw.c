// trowel_raw and trowel_raw_recipe: pixels with no header, read as the caller says.

#include "base/path.h"
#include "base/text.h"
#include "format/raw/picture.h"
#include "job/encode.h"
#include "job/names.h"
#include "job/output.h"
#include "scan/mesh/reading/recipe_in.h"
#include "scan/recipe_pictures.h"
#include "tree/palette.h"

enum { ITEM_INDENT = 2 };

typedef struct request {
    const trw_named_node *named;
    const trw_node *palette; // or NULL
    trw_raw_picture raw;
    trw_picture picture;
} request;

bool trowel_get_pixel_kind(size_t index, trowel_pixel_kind *kind)
{
    const trw_pixel_kind *found = trw_pixel_kind_at(index);
    if (found)
        *kind = found->told;
    return found != NULL;
}

static bool understand(trw_task *task, const trowel_raw_layout *layout, request *asked)
{
    trw_raw_picture *raw = &asked->raw;
    *raw = (trw_raw_picture){trw_require_pixel_kind(task, "--pixels", layout->pixels),
                             layout->width, layout->height, .offset = layout->offset};
    const trw_pixel_kind *colors =
        raw->pixels
            ? trw_require_color_kind(task, "--palette-pixels", layout->palette_pixels, raw->pixels)
            : NULL;
    if (!colors || !trw_require_raw_size(task, raw))
        return false;
    const trw_node *given = asked->palette;
    if (!given && !layout->has_palette_offset)
        return true;
    if (!trw_is_indexed_kind(raw->pixels)) {
        trw_warn(task, "%s pixels hold their own colours, so the palette is not used",
                 raw->pixels->told.name);
        asked->palette = NULL;
    } else if (layout->has_palette_offset || !trw_palette_is_a_picture(task, given)) {
        raw->palette = (trw_raw_palette){colors, layout->palette_offset,
                                         .is_plain = layout->has_plain_palette};
        asked->palette = given ? given : asked->named->node;
    }
    return trw_ok(task);
}

static bool decode(trw_task *task, const trowel *session, const char *path,
                   const trowel_raw_layout *layout, request *asked)
{
    asked->named = trw_find_named_node(task, session, path);
    asked->palette = trw_find_palette(task, session, layout->palette);
    if (!asked->named || !trw_ok(task) || !understand(task, layout, asked))
        return false;
    const trw_source *source = trw_node_bytes(task, asked->named->node);
    return source && trw_raw_decode(task, source, &asked->raw, asked->palette, &asked->picture);
}

trowel_status trowel_raw(trowel *session, const char *path, const trowel_raw_layout *layout,
                         const char *file, const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    request asked = {0};
    trw_bytes png;
    if (decode(&task, session, path, layout, &asked) && asked.picture.indices && !asked.palette) {
        trw_fill_with_greys(asked.picture.palettes, asked.picture.palette_size);
        trw_warn(&task,
                 "it is drawn in greys; --palette FILE or --palette-offset N gives it colours");
    }
    if (trw_ok(&task) && trw_encode_picture(&task, &asked.picture, 0, &png))
        trw_output_single(&task, &call, asked.named, file, TROWEL_PICTURE, png);
    return trw_call_end_task(&call, &task, asked.named ? asked.named->path : path);
}

// ---- As a recipe ----

// The shortest path by which trw_find_nearby gets from the pixels to the palette.
static const char *way_to_palette(trw_task *task, const request *asked)
{
    const char *path = trw_node_name(asked->palette);
    for (const trw_node *above = trw_node_parent(asked->palette); above && trw_ok(task);
         above = trw_node_parent(above)) {
        if (trw_find_nearby(task, asked->named->node, path) == asked->palette)
            return path;
        path = trw_format_text(task, "%s/%s", trw_node_name(above), path);
    }
    trw_set_failure(task, TROWEL_BAD_REQUEST,
                    "a recipe could not find that palette again; put it beside the game");
    return NULL;
}

// The old pictures as they were written, less any that `added` corrects.
static void put_pictures(trw_buffer *json, const cJSON *list, const trw_raw_pictures *old,
                         const trw_raw_picture *added)
{
    trw_json_open_array(json, "pictures");
    const cJSON *item = list ? list->child : NULL;
    trw_raw_picture new = *added;
    for (size_t i = 0; item && i < old->count; item = item->next, i++) {
        const trw_raw_picture *each = &old->items[i];
        if (each->offset == new.offset &&
            each->file_size == new.file_size &&trw_same_ignoring_case(each->file, new.file)) {
            new.name = each->name;
            continue;
        }
        trw_json_new_line(json, ITEM_INDENT);
        trw_json_raw(json, NULL, trw_json_compact(json->task, item));
    }
    trw_json_new_line(json, ITEM_INDENT);
    trw_put_recipe_picture(json, &new);
    trw_put_text(json, "\n]");
}

// It is copied as JSON, and not through a trw_recipe, which has no room for the user's notes.
static void put_member(trw_buffer *json, const cJSON *member)
{
    if (!cJSON_IsArray(member)) {
        trw_json_raw(json, member->string, trw_json_compact(json->task, member));
        return;
    }
    trw_json_open_array(json, member->string);
    for (const cJSON *item = member->child; item; item = item->next) {
        trw_json_new_line(json, ITEM_INDENT);
        trw_json_raw(json, NULL, trw_json_compact(json->task, item));
    }
    trw_put_text(json, "\n]");
}

static trw_bytes with_picture(trw_task *task, trw_bytes old_text, const trw_raw_picture *added)
{
    trw_recipe old = {0};
    const cJSON *top = old_text.size ? trw_json_parse(task, old_text) : NULL;
    if (top && !trw_read_recipe(task, trw_json_compact(task, top), &old))
        return (trw_bytes){0};
    trw_buffer json = {.task = task};
    trw_json_open_object(&json, NULL);
    trw_json_integer(&json, "version", TRW_RECIPE_VERSION);
    for (const cJSON *member = top ? top->child : NULL; member; member = member->next) {
        if (!trw_is_listed(member->string, "version pictures"))
            put_member(&json, member);
    }
    put_pictures(&json, cJSON_GetObjectItem(top, "pictures"), &old.pictures, added);
    trw_put_text(&json, "}\n");
    return trw_buffer_bytes(&json);
}

static bool replace_recipe(trw_task *task, trw_call *call, const request *asked, const char *path,
                           uint64_t old_hash, trw_bytes new)
{
    trw_output_folder folder = {call, trw_path_folder(task, path), .is_single = true};
    trw_output_file file = {trw_path_name(path), asked->named->path, TROWEL_FILE,
                            trw_memory_source(task, new), &old_hash};
    trowel_outcome outcome;
    return file.content && trw_output_write(task, &folder, &file, &outcome);
}

static void save_recipe(trw_task *task, trw_call *call, request *asked, const char *file)
{
    if (asked->palette && asked->palette != asked->named->node)
        asked->raw.palette.file = way_to_palette(task, asked);
    trw_raw_pictures added = {0};
    trw_add_recipe_picture(task, &added, &asked->raw, asked->named->node);
    if (!trw_ok(task))
        return;
    const char *given = task->options->recipe_text;
    bool is_there = file && trw_disk_look(task, file).kind == TRW_DISK_FILE;
    trw_bytes old = is_there ? trw_disk_load(task, file)
                             : (trw_bytes){(const uint8_t *)given, given ? strlen(given) : 0};
    trw_bytes new = with_picture(task, old, added.items);
    if (!trw_ok(task))
        trw_prefix_failure(task, "%s is no recipe to add to", is_there ? file : "the session's");
    else if (is_there)
        replace_recipe(task, call, asked, file, trw_hash(old.data, old.size), new);
    else
        trw_output_single(task, call, asked->named, file, TROWEL_FILE, new);
}

trowel_status trowel_raw_recipe(trowel *session, const char *path, const trowel_raw_layout *layout,
                                const char *file, const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    request asked = {0};
    if (decode(&task, session, path, layout, &asked))
        save_recipe(&task, &call, &asked, file);
    return trw_call_end_task(&call, &task, asked.named ? asked.named->path : path);
}
