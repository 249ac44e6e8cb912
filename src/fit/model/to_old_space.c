#include "fit/model/to_old_space.h"

#include <inttypes.h>
#include <string.h>

#include "fit/model/names.h"
#include "fit/model/points.h"

typedef struct converter {
    trw_task *task;
    const trw_object_matches *matches;
    const trw_object *object;
    const trw_object *match;
    trw_flat_mesh *flat;
    size_t first_vertex;
    size_t first_face;
} converter;

// ---- Space ----

bool trw_find_movement(const trw_object_matches *matches, size_t object, trw_matrix *movement)
{
    uint32_t match = matches->of_object[object].object;
    trw_matrix back;
    if (!trw_matrix_invert(&matches->old_rest.placements[match], &back))
        return false;
    *movement = trw_matrix_multiply(&back, &matches->new_rest.placements[object]);
    // An editor's rounding grows with the mesh, and with its distance from the world's origin.
    float reach;
    trw_mesh_extent(&matches->old->meshes.items[matches->old->objects.items[match].mesh], &reach);
    float tolerance = 1e-4F * reach + 1e-5F * trw_largest_part(trw_origin_of(&back));
    bool has_moved = trw_largest_part(trw_origin_of(movement)) > tolerance;
    for (size_t i = 0; i < 12; i++)
        has_moved |= fabsf(movement->m[i] - (i % 5 ? 0.0F : 1.0F)) > 5e-4F;
    return has_moved;
}

static float largest_stretch(const trw_matrix *matrix)
{
    float most = 0;
    for (const float *row = matrix->m; row < matrix->m + 3; row++)
        most = fmaxf(most, fabsf(row[0]) + fabsf(row[4]) + fabsf(row[8]));
    return most;
}

static bool move_vertices(const converter *job, const trw_matrix *movement)
{
    trw_matrix linear = *movement;
    linear.m[12] = linear.m[13] = linear.m[14] = 0;
    for (size_t i = job->first_vertex; i < job->flat->vertices.count; i++) {
        trw_flat_vertex *vertex = &job->flat->vertices.items[i];
        vertex->position = trw_matrix_apply(movement, vertex->position);
        vertex->normal =
            trw_normalize(trw_matrix_turn_normal(movement, vertex->normal), vertex->normal);
        vertex->has_tangent = false;
        float sum = trw_length(vertex->position);
        for (size_t k = 0; vertex->morphs && k < job->flat->morph_count; k++) {
            vertex->morphs[k] = trw_matrix_apply(&linear, vertex->morphs[k]);
            sum += trw_length(vertex->morphs[k]);
        }
        if (!isfinite(sum))
            return trw_fail(job->task, TROWEL_REFUSED, "it is too large for any format");
    }
    bool mirrors = trw_matrix_determinant(movement) < 0;
    for (size_t i = job->first_face; mirrors && i < job->flat->faces.count; i++) {
        uint32_t *corners = job->flat->faces.items[i].corners;
        memcpy(corners, (uint32_t[]){corners[0], corners[2], corners[1]}, 3 * sizeof *corners);
    }
    return true;
}

// ---- Materials ----

static bool have_one_name(const trw_model *model, uint32_t a, uint32_t b)
{
    const char *first = a == TRW_NONE ? NULL : model->materials.items[a].name;
    const char *second = b == TRW_NONE ? NULL : model->materials.items[b].name;
    return first && second && strcmp(first, second) == 0;
}

// Where the old mesh has a single material, faces with none, or with a new one, get that.
static bool choose_material(const converter *job, uint32_t *material)
{
    const trw_model *old = job->matches->old;
    const trw_mesh *mesh = &old->meshes.items[job->match->mesh];
    uint32_t named = *material == TRW_NONE ? TRW_NONE : job->matches->materials[*material];
    uint32_t namesake = named;
    bool has_one = true;
    for (size_t i = 0; i < mesh->primitives.count; i++) {
        uint32_t own = mesh->primitives.items[i].material;
        if (own == named) {
            *material = own;
            return true;
        }
        namesake = namesake == named && have_one_name(old, own, named) ? own : namesake;
        has_one &= own == mesh->primitives.items->material;
    }
    const char *name =
        *material == TRW_NONE ? NULL : job->matches->edited->materials.items[*material].name;
    *material = named != TRW_NONE ? namesake : mesh->primitives.items->material;
    if (named == TRW_NONE && !has_one)
        return trw_fail(job->task, TROWEL_REFUSED,
                        "%s; only the model's %zu materials can be used, by their names",
                        name ? trw_format_text(job->task, "its material \"%s\" is new", name)
                             : "some faces have no material",
                        old->materials.count);
    return true;
}

// ---- Joints ----

static bool refuse_joint(const converter *job, const trw_skin *skin, size_t joint)
{
    if (joint >= skin->joint_count)
        return trw_fail(job->task, TROWEL_BROKEN,
                        "a vertex follows joint %zu, and its skin has %zu", joint,
                        skin->joint_count);
    const char *name = job->matches->edited->objects.items[skin->joints[joint]].name;
    if (strcmp(name, "neutral_bone") == 0)
        return trw_fail(job->task, TROWEL_REFUSED,
                        "some vertices follow no bone; give each of them a weight");
    return trw_fail(job->task, TROWEL_REFUSED,
                    "vertices follow the bone \"%s\", which is new; the skeleton must keep to its "
                    "%zu bones, and their names",
                    name, job->matches->old->skins.items[job->match->skin].joint_count);
}

// For each joint of the edited skin, the old one, or TRW_NONE. NULL on failure.
static uint32_t *match_joints(const converter *job, const trw_skin *skin)
{
    const trw_object_matches *matches = job->matches;
    const trw_skin *old = &matches->old->skins.items[job->match->skin];
    trw_name_index names = {0};
    for (uint32_t j = 0; j < old->joint_count; j++)
        trw_index_name(job->task, &names, matches->old->objects.items[old->joints[j]].name, j);
    uint32_t *joints = trw_new(job->task, uint32_t, skin->joint_count);
    for (size_t j = 0; joints && j < skin->joint_count; j++)
        joints[j] = trw_look_up_name(&names, matches->edited->objects.items[skin->joints[j]].name);
    return joints;
}

// For an object that is parented to a bone: that joint of the old skin. Otherwise TRW_NONE.
static uint32_t find_parent_joint(const converter *job)
{
    const trw_object_matches *matches = job->matches;
    const trw_skin *skin = &matches->old->skins.items[job->match->skin];
    uint32_t bone = job->object->parent;
    while (bone != TRW_NONE && !matches->new_rest.inverse_binds[bone])
        bone = matches->edited->objects.items[bone].parent;
    for (uint32_t j = 0; bone != TRW_NONE && j < skin->joint_count; j++) {
        if (skin->joints[j] == matches->counterparts[bone])
            return j;
    }
    return TRW_NONE;
}

static bool rebind_vertices(const converter *job)
{
    const trw_skin *skin = job->object->skin == TRW_NONE
                               ? NULL
                               : &job->matches->edited->skins.items[job->object->skin];
    bool is_skinned = job->match->skin != TRW_NONE;
    const uint32_t *joints = skin && is_skinned ? match_joints(job, skin) : NULL;
    uint32_t parent = !skin && is_skinned ? find_parent_joint(job) : TRW_NONE;
    for (size_t i = job->first_vertex; i < job->flat->vertices.count; i++) {
        trw_flat_vertex *vertex = &job->flat->vertices.items[i];
        vertex->has_influences &= is_skinned;
        if (parent != TRW_NONE) {
            vertex->influences = (trw_influences){{(uint16_t)parent}, {1}};
            vertex->has_influences = true;
            continue;
        }
        if (is_skinned && (!joints || !vertex->has_influences))
            return trw_fail(job->task, TROWEL_REFUSED,
                            "it has no skin, and must follow the model's %zu bones; give it "
                            "weights or parent it to a bone, and export it with its armature and "
                            "with skinning on",
                            job->matches->old->skins.items[job->match->skin].joint_count);
        for (size_t k = 0; is_skinned && k < TRW_INFLUENCES && vertex->influences.weights[k] > 0;
             k++) {
            uint16_t *joint = &vertex->influences.joints[k];
            if (*joint >= skin->joint_count || joints[*joint] == TRW_NONE)
                return refuse_joint(job, skin, *joint);
            *joint = (uint16_t)joints[*joint];
        }
    }
    return trw_ok(job->task);
}

bool trw_to_old_space(trw_task *task, const trw_object_matches *matches, size_t object,
                      const trw_matrix *movement, trw_flat_mesh *flat)
{
    converter job = {task,
                     matches,
                     &matches->edited->objects.items[object],
                     &matches->old->objects.items[matches->of_object[object].object],
                     flat,
                     flat->vertices.count,
                     flat->faces.count};
    const trw_mesh *mesh = &matches->edited->meshes.items[job.object->mesh];
    if (mesh->morph_count && mesh->morph_count != flat->morph_count)
        trw_set_failure(task, TROWEL_REFUSED,
                        "it has %" PRIu32 " shape keys besides the basis, and must have %" PRIu32,
                        mesh->morph_count, flat->morph_count);
    for (size_t i = 0; i < mesh->primitives.count && trw_ok(task); i++) {
        trw_primitive primitive = mesh->primitives.items[i];
        primitive.steps.position *= movement ? largest_stretch(movement) : 1;
        if (choose_material(&job, &primitive.material))
            trw_flat_mesh_add(task, flat, &primitive);
    }
    if (trw_ok(task) && rebind_vertices(&job) && movement)
        move_vertices(&job, movement);
    return trw_prefix_failure(task, "the object \"%s\"", job.object->name);
}
