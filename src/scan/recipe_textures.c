#include "scan/recipe_textures.h"

#include <inttypes.h>

enum { PART_INDENT = 4 };

static trw_vec2 scale_of(trw_recipe_item at)
{
    float values[] = {1, 1};
    const cJSON *first = cJSON_IsArray(at.json) ? at.json->child : at.json;
    bool is_pair = cJSON_GetArraySize(at.json) == 2;
    for (size_t i = 0; at.json && i < TRW_COUNT(values); i++) {
        const cJSON *own = i > 0 && is_pair ? first->next : first;
        values[i] =
            cJSON_IsNumber(own) && (is_pair || own == at.json) ? (float)own->valuedouble : 0;
        if (!(fabsf(values[i]) >= 1e-9F && fabsf(values[i]) <= 1e9F))
            (void)trw_item_mistake(at, "%s", "it must be one number or two, and not 0");
    }
    return (trw_vec2){values[0], values[1]};
}

static trw_binding binding_of(trw_task *task, trw_recipe_item at)
{
    trw_binding binding = {0};
    if (!trw_item_is_object(at, "at picture in uv_scale"))
        return binding;
    binding.offset =
        (uint64_t)trw_item_integer(trw_item_required(at, "at"), 0, 0, TRW_MAX_ITEM_OFFSET);
    binding.name = trw_item_text(task, trw_item_member(at, "picture"));
    binding.in = trw_item_text(task, trw_item_member(at, "in"));
    binding.uv_scale = scale_of(trw_item_member(at, "uv_scale"));
    return binding;
}

void trw_read_recipe_textures(trw_task *task, trw_recipe_item list, trw_recipe_textures *textures)
{
    for (const cJSON *json = list.json ? trw_item_first(list) : NULL; json && trw_ok(list.task);
         json = json->next) {
        trw_recipe_item at = trw_item_element(list, json, textures->count);
        if (!trw_item_is_object(at, "file file_size parts"))
            return;
        trw_recipe_texture own = {.file = trw_item_text(task, trw_item_required(at, "file"))};
        own.file_size =
            (uint64_t)trw_item_integer(trw_item_member(at, "file_size"), 0, 0, TRW_MAX_ITEM_OFFSET);
        trw_recipe_item parts = trw_item_required(at, "parts");
        for (const cJSON *part = parts.json ? trw_item_first(parts) : NULL;
             part && trw_ok(list.task) && trw_ok(task); part = part->next) {
            trw_binding binding = binding_of(task, trw_item_element(parts, part, own.parts.count));
            trw_append(task, &own.parts, binding);
        }
        trw_append(task, textures, own);
    }
}

static void put_binding(trw_buffer *json, const trw_binding *binding)
{
    trw_json_open_object(json, NULL);
    trw_json_text(json, "at", trw_format_text(json->task, "0x%" PRIx64, binding->offset));
    trw_json_text(json, "picture", binding->name);
    if (binding->in)
        trw_json_text(json, "in", binding->in);
    if (binding->uv_scale.x != 1 || binding->uv_scale.y != 1)
        trw_json_floats(json, "uv_scale", (float[]){binding->uv_scale.x, binding->uv_scale.y}, 2);
    trw_json_close_object(json);
}

void trw_put_recipe_texture(trw_buffer *json, const trw_recipe_texture *texture)
{
    trw_json_open_object(json, NULL);
    trw_json_text(json, "file", texture->file);
    if (texture->file_size)
        trw_json_integer(json, "file_size", texture->file_size);
    trw_json_open_array(json, "parts");
    for (size_t i = 0; i < texture->parts.count; i++) {
        trw_json_new_line(json, PART_INDENT);
        put_binding(json, &texture->parts.items[i]);
    }
    trw_json_close_array(json);
    trw_json_close_object(json);
}

void trw_add_recipe_binding(trw_task *task, trw_recipe_textures *textures, const trw_node *file,
                            trw_binding binding)
{
    trw_recipe_texture *last = textures->count ? &textures->items[textures->count - 1] : NULL;
    if (!last || last->file_size != trw_node_size(file) ||
        strcmp(last->file, trw_node_name(file)) != 0) {
        if (!(last = trw_push(task, textures)))
            return;
        *last = (trw_recipe_texture){trw_node_name(file), .file_size = trw_node_size(file)};
    }
    binding.name = binding.name ? trw_format_text(task, "%s", binding.name) : NULL;
    binding.in = binding.in ? trw_format_text(task, "%s", binding.in) : NULL;
    trw_append(task, &last->parts, binding);
}
