#include "asset/asset.h"

#include <inttypes.h>

#include "asset/normalize.h"

#define require(task, condition, ...)                                                              \
    ((condition) ? trw_ok(task) : trw_fail(task, TROWEL_BROKEN, __VA_ARGS__))

static bool refers_within(uint32_t index, size_t count)
{
    return index == TRW_NONE || index < count;
}

static bool validate_picture(trw_task *task, const trw_picture *picture)
{
    if (!require(task, trw_pixel_count(picture) > 0 && !picture->indices != !picture->colors,
                 "the picture has no pixels"))
        return false;
    if (!picture->indices)
        return true;
    uint8_t highest = 0;
    if (picture->palette_size < TRW_MAX_COLORS) {
        const uint8_t *indices = picture->indices;
        for (size_t i = 0, count = trw_pixel_count(picture); i < count; i++)
            highest = TRW_MAX(highest, indices[i]);
    }
    return require(task, picture->palette_count > 0 && picture->palette_size <= TRW_MAX_COLORS,
                   "the picture has no palette of 256 colours or fewer") &&
           require(task, highest < picture->palette_size,
                   "index %u is past the palette's %" PRIu32 " colours", highest,
                   picture->palette_size);
}

// glTF requires every UV set that a material or a later set implies.
static bool supply_uvs(trw_task *task, trw_primitive *primitive, const trw_material *material)
{
    bool needs_second = material && material->occlusion_texture != TRW_NONE;
    bool needs_first =
        needs_second || primitive->uvs[1] ||
        (material && (material->color_texture != TRW_NONE || material->normal_texture != TRW_NONE));
    if (needs_first && !primitive->uvs[0])
        primitive->uvs[0] = trw_new(task, trw_vec2, primitive->vertex_count);
    if (needs_second && !primitive->uvs[1])
        primitive->uvs[1] = primitive->uvs[0];
    return trw_ok(task);
}

static bool validate_primitive(trw_task *task, const trw_model *model, const trw_mesh *mesh,
                               trw_primitive *primitive)
{
    uint32_t highest = 0;
    for (size_t i = 0; i < primitive->index_count; i++)
        highest = TRW_MAX(highest, primitive->indices[i]);
    if (!require(task, primitive->positions, "it has no positions") ||
        !require(task, highest < primitive->vertex_count,
                 "index %" PRIu32 " is past its %zu vertices", highest, primitive->vertex_count) ||
        !require(task, primitive->index_count % 3 == 0, "its indices are not whole triangles") ||
        !require(task, mesh->morph_count == 0 || primitive->morphs, "it lacks morph targets") ||
        !require(task, refers_within(primitive->material, model->materials.count),
                 "its material %" PRIu32 " does not exist", primitive->material))
        return false;
    trw_normalize_vertices(primitive, mesh->morph_count);
    bool has_material = primitive->material != TRW_NONE;
    return supply_uvs(task, primitive,
                      has_material ? &model->materials.items[primitive->material] : NULL);
}

// How many joints a skin needs for these vertices; SIZE_MAX if they cannot be skinned.
static size_t joints_needed(const trw_primitive *primitive)
{
    if (!primitive->influences)
        return SIZE_MAX;
    uint16_t highest = 0;
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        for (size_t k = 0; k < TRW_INFLUENCES; k++)
            highest = TRW_MAX(highest, primitive->influences[i].joints[k]);
    }
    return (size_t)highest + 1;
}

static bool validate_meshes(trw_task *task, trw_model *model, size_t *joint_needs)
{
    uint64_t vertices = 0;
    for (size_t m = 0; m < model->meshes.count; m++) {
        const trw_mesh *mesh = &model->meshes.items[m];
        for (size_t p = 0; p < mesh->primitives.count; p++) {
            trw_primitive *primitive = &mesh->primitives.items[p];
            if (trw_primitive_is_empty(primitive))
                continue;
            vertices += primitive->vertex_count;
            if (!trw_within_limit(task, TRW_LIMIT_VERTICES, vertices) ||
                !validate_primitive(task, model, mesh, primitive))
                return trw_prefix_failure(task, "mesh %zu, part %zu", m, p);
            size_t needed = joints_needed(primitive);
            joint_needs[m] = TRW_MAX(joint_needs[m], needed);
        }
    }
    return true;
}

static bool validate_materials(trw_task *task, trw_model *model)
{
    for (size_t i = 0; i < model->materials.count; i++) {
        trw_material *material = &model->materials.items[i];
        size_t count = model->textures.count;
        if (!require(task,
                     refers_within(material->color_texture, count) &&
                         refers_within(material->normal_texture, count) &&
                         refers_within(material->occlusion_texture, count),
                     "material %zu: one of its textures does not exist", i))
            return false;
        trw_clamp_to_unit(&material->color, 4);
        trw_clamp_to_unit(&material->alpha_cutoff, 1);
    }
    return true;
}

static bool validate_objects(trw_task *task, trw_model *model, const size_t *joint_needs,
                             uint32_t *roots)
{
    for (size_t i = 0; i < model->objects.count; i++) {
        trw_object *object = &model->objects.items[i];
        if (!require(task,
                     refers_within(object->parent, i) &&
                         refers_within(object->mesh, model->meshes.count) &&
                         refers_within(object->skin, model->skins.count),
                     "object %zu: its parent, mesh or skin does not exist", i))
            return false;
        if (object->mesh != TRW_NONE && object->skin != TRW_NONE &&
            !require(task,
                     joint_needs[object->mesh] <= model->skins.items[object->skin].joint_count,
                     "object %zu: a vertex is not bound to the joints of its skin", i))
            return false;
        roots[i] = object->parent == TRW_NONE ? (uint32_t)i : roots[object->parent];
        trw_normalize_transform(&object->transform);
    }
    return true;
}

static bool validate_skins(trw_task *task, trw_model *model, const uint32_t *roots)
{
    size_t *last_skin = trw_new(task, size_t, model->objects.count);
    for (size_t s = 0; s < model->skins.count && last_skin; s++) {
        trw_skin *skin = &model->skins.items[s];
        if (!require(task, skin->joint_count > 0 && skin->inverse_binds, "skin %zu is empty", s))
            return false;
        for (size_t j = 0; j < skin->joint_count; j++) {
            uint32_t joint = skin->joints[j];
            if (!require(task,
                         joint < model->objects.count && last_skin[joint] != s + 1 &&
                             roots[joint] == roots[skin->joints[0]],
                         "skin %zu: joint %zu is missing, repeated or in another skeleton", s, j))
                return false;
            last_skin[joint] = s + 1;
            trw_normalize_matrix(&skin->inverse_binds[j]);
        }
    }
    return trw_ok(task);
}

static bool has_rising_times(const trw_channel *channel)
{
    for (size_t i = 1; i < channel->key_count; i++) {
        if (!(channel->times[i - 1] < channel->times[i]))
            return false;
    }
    return channel->key_count > 0 && channel->times[0] >= 0 &&
           isfinite(channel->times[channel->key_count - 1]);
}

static bool validate_animations(trw_task *task, trw_model *model)
{
    size_t(*last_animation)[TRW_MORPH_WEIGHTS + 1] =
        trw_allocate(task, model->objects.count, sizeof *last_animation);
    for (size_t a = 0; a < model->animations.count && last_animation; a++) {
        const trw_animation *animation = &model->animations.items[a];
        for (size_t c = 0; c < animation->channels.count; c++) {
            trw_channel *channel = &animation->channels.items[c];
            if (!require(task,
                         channel->object < model->objects.count &&
                             last_animation[channel->object][channel->property] != a + 1,
                         "its object is missing, or is moved twice") ||
                !require(task, has_rising_times(channel), "its times do not rise"))
                return trw_prefix_failure(task, "animation %zu, channel %zu", a, c);
            last_animation[channel->object][channel->property] = a + 1;
            trw_normalize_channel(channel, trw_channel_width(model, channel));
        }
    }
    return trw_ok(task);
}

bool trw_asset_validate(trw_task *task, trw_asset *asset)
{
    if (asset->kind == TROWEL_PICTURE)
        return validate_picture(task, &asset->picture);
    trw_model *model = &asset->model;
    size_t *joint_needs = trw_new(task, size_t, model->meshes.count);
    uint32_t *roots = trw_new(task, uint32_t, model->objects.count);
    return joint_needs && roots && validate_materials(task, model) &&
           validate_meshes(task, model, joint_needs) &&
           validate_objects(task, model, joint_needs, roots) &&
           validate_skins(task, model, roots) && validate_animations(task, model);
}
