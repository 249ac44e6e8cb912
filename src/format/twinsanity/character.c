// An OGI as a model of its own, with its skeleton, or as a rest pose for a level.

#include <inttypes.h>

#include "format/twinsanity/animation.h"
#include "format/twinsanity/models.h"

static bool read_ogi(trw_task *task, const trw_twin_item *item, trw_twin_ogi *ogi)
{
    trw_reader bytes = trw_twin_load(task, item);
    return trw_twin_read_ogi(&bytes, ogi);
}

static uint32_t rigid_part(trw_twin_build *build, const trw_twin_item *item,
                           const trw_twin_ogi *ogi, size_t index)
{
    uint32_t id = trw_twin_id_at(ogi->rigid_models, index);
    return trw_twin_mesh_of(build, trw_twin_find(build, item, TRW_TWIN_RIGID_MODEL, id));
}

static bool is_bound_within(const trw_mesh *mesh, unsigned joint_count, unsigned *stray)
{
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        const trw_primitive *primitive = &mesh->primitives.items[p];
        for (size_t i = 0; i < primitive->vertex_count * TRW_INFLUENCES; i++) {
            *stray = primitive->influences[i / TRW_INFLUENCES].joints[i % TRW_INFLUENCES];
            if (*stray >= joint_count)
                return false;
        }
    }
    return true;
}

static void unbind_strays(trw_mesh *mesh, unsigned joint_count)
{
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        const trw_primitive *primitive = &mesh->primitives.items[p];
        for (size_t i = 0; i < primitive->vertex_count * TRW_INFLUENCES; i++) {
            trw_influences *bonds = &primitive->influences[i / TRW_INFLUENCES];
            if (bonds->joints[i % TRW_INFLUENCES] >= joint_count)
                bonds->weights[i % TRW_INFLUENCES] = bonds->joints[i % TRW_INFLUENCES] = 0;
        }
    }
}

static uint32_t skin_of(trw_twin_build *build, const trw_twin_item *item, const trw_twin_ogi *ogi,
                        trw_twin_kind kind)
{
    uint32_t id = kind == TRW_TWIN_SKIN ? ogi->skin : ogi->blend_skin;
    if (id == 0 || ogi->joint_count == 0)
        return TRW_NONE;
    uint32_t number = trw_twin_mesh_of(build, trw_twin_find(build, item, kind, id));
    trw_mesh *mesh = number == TRW_NONE ? NULL : &build->model->meshes.items[number];
    unsigned stray;
    if (mesh && !is_bound_within(mesh, ogi->joint_count, &stray)) {
        trw_warn(build->task, "%s: %s uses joint %u of its %u; such weights are dropped",
                 trw_twin_path_of(build, item), mesh->name, stray, ogi->joint_count);
        unbind_strays(mesh, ogi->joint_count);
    }
    return number;
}

trw_matrix *trw_twin_rest_matrices(trw_task *task, const trw_twin_ogi *ogi)
{
    trw_matrix *rests = trw_new(task, trw_matrix, ogi->joint_count + 1U);
    if (!rests)
        return NULL;
    rests[ogi->joint_count] = trw_matrix_from(TRW_NO_TRANSFORM);
    for (size_t i = 0; i < ogi->joint_count; i++) {
        trw_matrix own = trw_matrix_from(ogi->joints[i].rest);
        size_t parent = TRW_MIN(ogi->joints[i].parent, ogi->joint_count);
        rests[i] = trw_matrix_multiply(&rests[parent], &own);
    }
    return rests;
}

// ---- With its skeleton ----

uint32_t trw_twin_object_of_joint(const trw_twin_ogi *ogi, unsigned joint)
{
    return joint < ogi->joint_count ? joint + 1 : 0;
}

uint32_t trw_twin_object_of_exit(const trw_twin_ogi *ogi, unsigned exit)
{
    return 1 + ogi->joint_count + exit;
}

static void add_skeleton(trw_twin_build *build, const char *name, const trw_twin_ogi *ogi)
{
    trw_task *task = build->task;
    trw_twin_add_object(build, name, TRW_NONE, TRW_NONE, TRW_NO_TRANSFORM);
    for (unsigned i = 0; i < ogi->joint_count; i++)
        trw_twin_add_object(build, trw_format_text(task, "joint_%u", i),
                            trw_twin_object_of_joint(ogi, ogi->joints[i].parent), TRW_NONE,
                            ogi->joints[i].rest);
    for (unsigned i = 0; i < ogi->exit_count; i++) {
        trw_transform transform;
        trw_matrix_split(&ogi->exits[i].matrix, &transform);
        trw_twin_add_object(build, trw_format_text(task, "exit_%" PRIu32, ogi->exits[i].id),
                            trw_twin_object_of_joint(ogi, ogi->exits[i].joint), TRW_NONE,
                            transform);
    }
    for (size_t i = 1; i < build->model->objects.count; i++)
        build->model->objects.items[i].is_bone = true;
}

static uint32_t add_skinned(trw_twin_build *build, const trw_twin_ogi *ogi, uint32_t mesh)
{
    trw_model *model = build->model;
    if (mesh == TRW_NONE)
        return TRW_NONE;
    if (model->skins.count == 0) {
        trw_skin skin = {ogi->joint_count, trw_new(build->task, uint32_t, ogi->joint_count),
                         ogi->inverse_binds};
        for (unsigned i = 0; skin.joints && i < ogi->joint_count; i++)
            skin.joints[i] = trw_twin_object_of_joint(ogi, i);
        trw_append(build->task, &model->skins, skin);
    }
    uint32_t object = trw_twin_add_object(build, NULL, TRW_NONE, mesh, TRW_NO_TRANSFORM);
    if (object != TRW_NONE)
        model->objects.items[object].skin = 0;
    return object;
}

void trw_twin_add_character(trw_twin_build *build, const trw_twin_character *character)
{
    const trw_twin_item *item = character->ogi;
    trw_twin_ogi ogi;
    const trw_matrix *rests =
        read_ogi(build->task, item, &ogi) ? trw_twin_rest_matrices(build->task, &ogi) : NULL;
    if (!rests) {
        trw_prefix_failure(build->task, "%s", item->path);
        return;
    }
    add_skeleton(build, character->name, &ogi);
    for (size_t i = 0; i < ogi.rigid_models.count; i++) {
        uint32_t mesh = rigid_part(build, item, &ogi, i);
        unsigned joint = TRW_MIN(ogi.rigid_joints[i], ogi.joint_count);
        if (mesh != TRW_NONE)
            trw_twin_add_object(build, NULL, trw_twin_object_of_joint(&ogi, joint), mesh,
                                TRW_NO_TRANSFORM);
        trw_twin_note_box(build, (trw_twin_box){mesh, item, ogi.box_at, 0, rests[joint]});
    }
    uint32_t face = TRW_NONE;
    for (trw_twin_kind kind = TRW_TWIN_SKIN; kind <= TRW_TWIN_BLEND_SKIN; kind++) {
        uint32_t mesh = skin_of(build, item, &ogi, kind);
        face = add_skinned(build, &ogi, mesh);
        trw_twin_note_box(build, (trw_twin_box){mesh, item, ogi.box_at, 0, rests[ogi.joint_count]});
    }
    for (size_t i = 0; i < character->animations.count && trw_ok(build->task); i++) {
        const trw_twin_item *animation =
            trw_twin_find(build, item, TRW_TWIN_ANIMATION, character->animations.items[i]);
        if (animation)
            trw_twin_add_animation(build, animation, &ogi, trw_twin_object_of_joint(&ogi, 0), face);
    }
}

// ---- As a rest pose ----

static void add_baked(trw_twin_build *build, trw_mesh *whole, uint32_t number,
                      const trw_matrix *matrices)
{
    const trw_mesh *mesh = number == TRW_NONE ? NULL : &build->model->meshes.items[number];
    for (size_t i = 0; mesh && i < mesh->primitives.count; i++) {
        trw_primitive still = trw_twin_bake(build->task, &mesh->primitives.items[i], matrices);
        trw_append(build->task, &whole->primitives, still);
    }
}

uint32_t trw_twin_bake_rest_pose(trw_twin_build *build, const trw_twin_item *item)
{
    trw_twin_ogi ogi;
    read_ogi(build->task, item, &ogi);
    trw_matrix *matrices =
        trw_twin_skip_if_broken(build, item) ? trw_twin_rest_matrices(build->task, &ogi) : NULL;
    if (!matrices)
        return TRW_NONE;
    trw_mesh whole = {0};
    for (size_t i = 0; i < ogi.rigid_models.count; i++)
        add_baked(build, &whole, rigid_part(build, item, &ogi, i),
                  &matrices[TRW_MIN(ogi.rigid_joints[i], ogi.joint_count)]);
    for (size_t i = 0; i < ogi.joint_count; i++)
        matrices[i] = trw_matrix_multiply(&matrices[i], &ogi.inverse_binds[i]);
    add_baked(build, &whole, skin_of(build, item, &ogi, TRW_TWIN_SKIN), matrices);
    add_baked(build, &whole, skin_of(build, item, &ogi, TRW_TWIN_BLEND_SKIN), matrices);
    return whole.primitives.count ? trw_twin_add_mesh(build, whole, (trw_twin_origin){0})
                                  : TRW_NONE;
}
