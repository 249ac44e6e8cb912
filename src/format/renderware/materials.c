#include "format/renderware/materials.h"

#include "asset/srgb.h"
#include "base/json.h"
#include "format/renderware/names.h"
#include "format/renderware/txd_pictures.h"

enum { MOST_NAMED = 4 }; // in a warning

// GTA's vehicles have colours that the game replaces.
static const char *role_of(trw_color color)
{
    static const struct {
        trw_color color;
        const char *role;
    } roles[] = {
        {{60, 255, 0, 0}, "paint_1"}, {{255, 0, 175, 0}, "paint_2"}, {{255, 175, 0, 0}, "lamp"},
        {{185, 255, 0, 0}, "lamp"},   {{255, 60, 0, 0}, "lamp"},     {{0, 255, 200, 0}, "lamp"},
    };
    for (size_t i = 0; i < TRW_COUNT(roles); i++) {
        if (trw_same_rgb(roles[i].color, color))
            return roles[i].role;
    }
    return NULL;
}

static uint32_t use_texture(trw_rw_materials *all, const char *name)
{
    trw_task *task = all->task;
    size_t at = trw_map_add(task, &all->by_texture_name, trw_hash_ignoring_case(name),
                            all->origin.textures.count);
    if (at == all->origin.textures.count)
        trw_append(task, &all->origin.textures, (trw_rw_wanted_texture){.name = name});
    return trw_ok(task) ? (uint32_t)at : TRW_NONE;
}

static trw_color color_in(const trw_rw_geometry *geometry, const trw_rw_material *material)
{
    return geometry->flags & TRW_RW_TINTED ? material->color : (trw_color){255, 255, 255, 255};
}

uint64_t trw_rw_material_key(const trw_rw_geometry *geometry, const trw_rw_material *material)
{
    return trw_hash_pair(material->hash, trw_color_bits(color_in(geometry, material)));
}

static const char *properties_of(trw_task *task, const trw_rw_material *material)
{
    trw_buffer json = {.task = task};
    trw_json_open_object(&json, NULL);
    if (material->texture)
        trw_json_text(&json, TRW_RW_TEXTURE_PROPERTY, trw_printable(task, material->texture));
    trw_json_close_object(&json);
    return trw_buffer_text(&json);
}

uint32_t trw_rw_use_material(trw_rw_materials *all, const trw_rw_geometry *geometry,
                             uint32_t number)
{
    trw_task *task = all->task;
    const trw_rw_material *own = &geometry->materials.items[number];
    trw_color color = color_in(geometry, own);
    size_t at = trw_map_add(task, &all->by_key, trw_rw_material_key(geometry, own),
                            all->model->materials.count);
    if (at != all->model->materials.count)
        return (uint32_t)at;

    const char *role = role_of(color);
    const char *name = role           ? role
                       : own->texture ? own->texture
                                      : trw_format_text(task, "colour_%02x%02x%02x", color.red,
                                                        color.green, color.blue);
    if (role && own->texture)
        name = trw_format_text(task, "%s_%s", role, own->texture);
    uint32_t texture = own->texture ? use_texture(all, own->texture) : TRW_NONE;
    trw_material *material =
        trw_model_add_material(task, all->model, trw_rw_unique_name(task, &all->names, name));
    if (!material ||
        !trw_append(task, &all->origin.materials, (trw_rw_material_origin){geometry, own}))
        return TRW_NONE;
    material->extras = properties_of(task, own);
    material->color = trw_linear_color(role ? (trw_color){255, 255, 255, color.alpha} : color);
    material->blend = color.alpha < UINT8_MAX ? TRW_BLEND_ALPHA : TRW_BLEND_OPAQUE;
    material->color_texture = texture;
    material->sampler = own->sampler;
    return (uint32_t)at;
}

static void warn_of_missing(const trw_rw_materials *all)
{
    trw_buffer names = {.task = all->task};
    size_t count = 0;
    for (size_t i = 0; i < all->origin.textures.count; i++) {
        if (!all->origin.textures.items[i].picture && count++ < MOST_NAMED)
            trw_put_format(&names, "%s\"%s\"", count > 1 ? ", " : "",
                           all->origin.textures.items[i].name);
    }
    if (count > MOST_NAMED)
        trw_put_format(&names, " and %zu more", count - MOST_NAMED);
    if (count > 0)
        trw_warn(all->task,
                 "no TXD nearby has the texture%s %s; name one, or the game's folder, with --with",
                 count > 1 ? "s" : "", trw_printable(all->task, trw_buffer_text(&names)));
}

void trw_rw_bind_textures(trw_rw_materials *all, const trw_node *node)
{
    trw_task *task = all->task;
    trw_model *model = all->model;
    model->origin = trw_copy(task, &all->origin, sizeof all->origin);
    if (all->origin.textures.count == 0 || !trw_rw_find_textures(task, node, &all->origin.textures))
        return;
    trw_blend *blends = trw_new(task, trw_blend, all->origin.textures.count);
    for (size_t i = 0; blends && i < all->origin.textures.count; i++) {
        const trw_rw_wanted_texture *wanted = &all->origin.textures.items[i];
        trw_append(task, &model->textures,
                   (trw_texture){trw_printable(task, wanted->name), .picture = wanted->picture});
        if (wanted->picture)
            blends[i] = trw_rw_blend_of(task, wanted->dictionary, wanted->name);
    }
    for (size_t i = 0; i < model->materials.count && trw_ok(task); i++) {
        trw_material *material = &model->materials.items[i];
        if (material->color_texture == TRW_NONE)
            continue;
        material->blend = TRW_MAX(material->blend, blends[material->color_texture]);
        material->is_double_sided = material->blend == TRW_BLEND_MASK; // as leaves and fences are
        if (!all->origin.textures.items[material->color_texture].picture) {
            material->color_texture = TRW_NONE;
            material->sampler = (trw_sampler){0};
        }
    }
    warn_of_missing(all);
}
