#include "fit/model/merged_meshes.h"

#include "fit/model/diff_mesh.h"
#include "fit/model/to_old_space.h"

static bool was_shown(const trw_model *old, size_t object, bool with_lower_detail)
{
    return trw_shows_mesh(old, object) &&
           (with_lower_detail || !old->objects.items[object].is_lower_detail);
}

// An object with shape keys stays by itself, and all the others are one group, TRW_NONE.
static uint32_t group_of(const trw_model *old, uint32_t object)
{
    return old->meshes.items[old->objects.items[object].mesh].morph_count ? object : TRW_NONE;
}

static void move_primitive(trw_task *task, const trw_matrix *world, uint32_t morph_count,
                           trw_primitive *part)
{
    trw_matrix linear = *world;
    linear.m[12] = linear.m[13] = linear.m[14] = 0;
    size_t size = part->vertex_count * sizeof(trw_vec3);
    part->positions = trw_copy(task, part->positions, size);
    part->normals = part->normals ? trw_copy(task, part->normals, size) : NULL;
    part->morphs = morph_count ? trw_copy(task, part->morphs, size * morph_count) : NULL;
    for (size_t i = 0; part->morphs && i < part->vertex_count * morph_count; i++)
        part->morphs[i] = trw_matrix_apply(&linear, part->morphs[i]);
    for (size_t i = 0; part->positions && i < part->vertex_count; i++) {
        part->positions[i] = trw_matrix_apply(world, part->positions[i]);
        if (part->normals)
            part->normals[i] =
                trw_normalize(trw_matrix_turn_normal(world, part->normals[i]), part->normals[i]);
    }
}

static trw_mesh gather_old(trw_task *task, const trw_object_matches *matches, uint32_t group,
                           bool with_lower_detail)
{
    const trw_model *old = matches->old;
    trw_mesh whole = {0};
    for (uint32_t i = 0; i < old->objects.count; i++) {
        if (!was_shown(old, i, with_lower_detail) || group_of(old, i) != group)
            continue;
        const trw_mesh *mesh = &old->meshes.items[old->objects.items[i].mesh];
        whole.morph_count = mesh->morph_count;
        for (size_t p = 0; p < mesh->primitives.count; p++) {
            trw_primitive part = mesh->primitives.items[p];
            if (trw_primitive_is_empty(&part))
                continue;
            move_primitive(task, &matches->old_rest.placements[i], mesh->morph_count, &part);
            part.material = TRW_NONE;
            trw_append(task, &whole.primitives, part);
        }
    }
    return whole;
}

static bool lacks_any(trw_task *task, const trw_object_matches *matches, bool with_lower_detail)
{
    const trw_model *old = matches->old;
    trw_map kept_materials = {0};
    for (size_t i = 0; i < matches->edited->materials.count; i++)
        trw_map_set(task, &kept_materials, matches->materials[i], i);
    for (size_t i = 0; i < old->objects.count; i++) {
        if (!was_shown(old, i, with_lower_detail))
            continue;
        const trw_mesh *mesh = &old->meshes.items[old->objects.items[i].mesh];
        for (size_t p = 0; p < mesh->primitives.count; p++) {
            uint32_t material = mesh->primitives.items[p].material;
            if (!matches->is_kept[i] ||
                (material != TRW_NONE && trw_map_get(&kept_materials, material) == TRW_ABSENT))
                return true;
        }
    }
    return false;
}

static bool is_same_group(trw_task *task, const trw_object_matches *matches, uint32_t group,
                          bool with_lower_detail)
{
    trw_task scratch = trw_task_begin(task);
    trw_mesh old = gather_old(&scratch, matches, group, with_lower_detail);
    trw_flat_mesh flat = {.morph_count = old.morph_count};
    for (size_t i = 0; i < matches->edited->objects.count; i++) {
        uint32_t match = matches->of_object[i].object;
        if (match != TRW_NONE && group_of(matches->old, match) == group &&
            !trw_to_old_space(&scratch, matches, i, &matches->new_rest.placements[i], &flat))
            break;
    }
    for (size_t f = 0; f < flat.faces.count; f++)
        flat.faces.items[f].material = TRW_NONE;
    bool is_same = trw_ok(&scratch) && !trw_diff_mesh(&scratch, &scratch, &old, &flat).details;
    return trw_task_join(task, &scratch) && is_same;
}

static bool has_same_surface(trw_task *task, const trw_object_matches *matches,
                             bool with_lower_detail)
{
    bool is_same = is_same_group(task, matches, TRW_NONE, with_lower_detail);
    for (uint32_t i = 0; is_same && i < matches->old->objects.count; i++) {
        if (was_shown(matches->old, i, with_lower_detail) && group_of(matches->old, i) == i)
            is_same = is_same_group(task, matches, i, with_lower_detail);
    }
    return is_same;
}

bool trw_is_only_merged(trw_task *task, const trw_object_matches *matches, bool with_lower_detail)
{
    trw_task scratch = trw_task_begin(task);
    bool is_merged = lacks_any(&scratch, matches, with_lower_detail);
    if (is_merged && !has_same_surface(&scratch, matches, with_lower_detail))
        trw_set_failure(&scratch, TROWEL_REFUSED,
                        "gltfpack has merged or dropped some of its objects or materials, so the "
                        "edit cannot be told from that; pack the file that gltfpack was given");
    return trw_task_join(task, &scratch) && is_merged;
}
