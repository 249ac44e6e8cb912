#include "format/twinsanity/skeleton_write.h"

#include "fit/model/match_objects.h"
#include "format/twinsanity/fields.h"

enum { HEADER_SIZE = 48, RIGID_COUNT_AT = 5, BOX_AT = 16, MAX_JOINTS = 255, MAX_CHILDREN = 12 };
enum { EXIT_SIZE = 72, EXIT_MATRIX_AT = 8, EXIT_TRANSLATION_AT = 56 };

// Of a joint's first five words, only the low byte counts.
enum {
    JOINT_SIZE = 100,
    ID_AT = 0,
    INDEX_AT = 4,
    PARENT_AT = 8,
    CHILD_COUNT_AT = 12,
    TRANSLATION_AT = 20,
    POSITION_AT = 36,
    ROTATION_AT = 52,
    PRE_ROTATION_AT = 84,
};

static bool is_turned(const trw_model_edit *edit, size_t object)
{
    trw_vec4 was = edit->old.objects.items[object].transform.rotation;
    trw_vec4 now = edit->fitted.objects.items[object].transform.rotation;
    return was.x != now.x || was.y != now.y || was.z != now.z || was.w != now.w;
}

// ---- The plan ----

static bool descends_from(const trw_twin_ogi *ogi, unsigned joint, unsigned ancestor)
{
    while (joint != ancestor && joint != TRW_TWIN_NO_JOINT)
        joint = ogi->joints[joint].parent;
    return joint == ancestor;
}

// It follows the last of its parent's descendants.
static void insert_joint(trw_twin_skeleton *skeleton, unsigned joint)
{
    unsigned place = joint;
    while (!descends_from(&skeleton->new, skeleton->order[place - 1],
                          skeleton->new.joints[joint].parent))
        place--;
    memmove(skeleton->order + place + 1, skeleton->order + place, joint - place);
    skeleton->order[place] = (uint8_t)joint;
    skeleton->is_renumbered |= place < joint;
}

// The number of joints, if the object is none.
static size_t joint_of(const trw_twin_skeleton *skeleton, uint32_t object)
{
    size_t joint = 0;
    while (joint < skeleton->new.joint_count && skeleton->objects[joint] != object)
        joint++;
    return joint;
}

static bool shares_skin(trw_task *task, const trw_twin_item *item, const trw_twin_ogi *own)
{
    trw_task scratch = trw_task_begin(task);
    trw_reader bytes = trw_twin_load(&scratch, item);
    trw_twin_ogi other;
    bool shares = trw_twin_read_ogi(&bytes, &other) &&
                  ((own->skin && other.skin == own->skin) ||
                   (own->blend_skin && other.blend_skin == own->blend_skin));
    trw_task_abandon(task, &scratch);
    return shares;
}

static bool require_own_skins(const trw_twin_draft *draft, const trw_twin_skeleton *skeleton)
{
    for (size_t i = 0; i < draft->chunk->items.count; i++) {
        const trw_twin_item *item = &draft->chunk->items.items[i];
        if (item->kind == TRW_TWIN_OGI && item != skeleton->character->ogi &&
            shares_skin(draft->task, item, &skeleton->old))
            return trw_fail(draft->task, TROWEL_REFUSED,
                            "a new bone there gives the later ones other numbers, and %s has the "
                            "same skin; put it below joint_%u, or below a bone that leads to that",
                            item->path, skeleton->old.joint_count - 1U);
    }
    return trw_ok(draft->task);
}

bool trw_twin_plan_skeleton(const trw_twin_draft *draft, trw_twin_skeleton *skeleton)
{
    trw_task *task = draft->task;
    const trw_model *fitted = &draft->edit->model.fitted;
    *skeleton = (trw_twin_skeleton){.character = draft->edit->entry->data};
    trw_reader bytes = trw_twin_load(task, skeleton->character->ogi);
    if (!trw_twin_read_ogi(&bytes, &skeleton->old))
        return false;
    const trw_skin *skin = fitted->skins.count ? fitted->skins.items : NULL;
    size_t count = skin ? skin->joint_count : skeleton->old.joint_count;
    if (count > MAX_JOINTS)
        return trw_fail(task, TROWEL_REFUSED, "it has %zu bones, and the game takes %d", count,
                        MAX_JOINTS);
    skeleton->new = skeleton->old;
    skeleton->new.joint_count = (uint8_t)count;
    skeleton->new.joints = trw_new(task, trw_twin_joint, count);
    skeleton->objects = trw_new(task, uint32_t, count);
    skeleton->numbers = trw_new(task, uint8_t, MAX_JOINTS + 1); // a damaged skin may name any
    skeleton->order = trw_new(task, uint8_t, count);
    for (unsigned j = 0; j < count && trw_ok(task); j++) {
        skeleton->objects[j] = skin ? skin->joints[j] : trw_twin_object_of_joint(&skeleton->old, j);
        const trw_object *bone = &fitted->objects.items[skeleton->objects[j]];
        bool is_old = j < skeleton->old.joint_count;
        skeleton->new.joints[j] =
            is_old ? skeleton->old.joints[j]
                   : (trw_twin_joint){(uint8_t)joint_of(skeleton, bone->parent), TRW_NO_TRANSFORM,
                                      TRW_NO_TRANSFORM.rotation};
        skeleton->new.joints[j].rest.translation = bone->transform.translation;
        if (is_turned(&draft->edit->model, skeleton->objects[j]))
            return trw_fail(task, TROWEL_REFUSED,
                            "the bone \"%s\" is turned, and a joint can only move", bone->name);
        if (is_old)
            skeleton->order[j] = (uint8_t)j;
        else
            insert_joint(skeleton, j);
    }
    for (unsigned place = 0; place < count && trw_ok(task); place++)
        skeleton->numbers[skeleton->order[place]] = (uint8_t)place;
    return skeleton->is_renumbered ? require_own_skins(draft, skeleton) : trw_ok(task);
}

// ---- The new item ----

typedef struct writer {
    trw_task *task;
    const trw_model_edit *edit;
    const trw_twin_skeleton *skeleton;
    const trw_matrix *old_rests, *new_rests;
    const uint8_t *old; // the item's bytes
    trw_buffer out;
} writer;

// A new joint starts as a copy of this one.
static size_t nearest_old(const trw_twin_skeleton *skeleton, size_t joint)
{
    while (joint >= skeleton->old.joint_count)
        joint = skeleton->new.joints[joint].parent;
    return joint;
}

static void renumber(writer *work, size_t at)
{
    if (trw_ok(work->task) && work->out.data[at] < work->skeleton->old.joint_count)
        work->out.data[at] = work->skeleton->numbers[work->out.data[at]];
}

static void patch_if_moved(writer *work, size_t at, trw_vec3 old, trw_vec3 new)
{
    if (!trw_same_point(old, new))
        trw_twin_patch_point(&work->out, at, new);
}

static void patch_no_rotation(trw_buffer *out, size_t at)
{
    trw_twin_patch_point(out, at, (trw_vec3){0});
    trw_patch_u32(out, at + sizeof(trw_vec3), trw_float_bits(1));
}

static void put_joint(writer *work, size_t joint)
{
    const trw_twin_skeleton *skeleton = work->skeleton;
    size_t source = nearest_old(skeleton, joint);
    size_t at = work->out.size;
    trw_put(&work->out, work->old + HEADER_SIZE + source * JOINT_SIZE, JOINT_SIZE);
    if (!trw_ok(work->task))
        return;
    uint8_t *record = work->out.data + at;
    if (source == joint) {
        renumber(work, at + INDEX_AT);
        renumber(work, at + PARENT_AT);
    } else {
        record[ID_AT] = TRW_TWIN_NO_JOINT;
        record[INDEX_AT] = skeleton->numbers[joint];
        record[PARENT_AT] = skeleton->numbers[skeleton->new.joints[joint].parent];
        record[CHILD_COUNT_AT] = 0;
        patch_no_rotation(&work->out, at + ROTATION_AT);
        patch_no_rotation(&work->out, at + PRE_ROTATION_AT);
    }
    for (size_t child = skeleton->old.joint_count; child < skeleton->new.joint_count; child++) {
        if (skeleton->new.joints[child].parent == joint && record[CHILD_COUNT_AT]++ >= MAX_CHILDREN)
            trw_set_failure(work->task, TROWEL_REFUSED,
                            "the bone \"%s\" has more than the %d children that the game takes",
                            trw_object_name(&work->edit->fitted, skeleton->objects[joint]),
                            MAX_CHILDREN);
    }
    patch_if_moved(work, at + TRANSLATION_AT, skeleton->old.joints[source].rest.translation,
                   skeleton->new.joints[joint].rest.translation);
    patch_if_moved(work, at + POSITION_AT, trw_origin_of(&work->old_rests[source]),
                   trw_origin_of(&work->new_rests[joint]));
}

static void put_exit(writer *work, const uint8_t *old, unsigned number)
{
    size_t at = work->out.size;
    size_t object = trw_twin_object_of_exit(&work->skeleton->old, number);
    trw_put(&work->out, old, EXIT_SIZE);
    renumber(work, at);
    trw_matrix matrix = trw_matrix_from(work->edit->fitted.objects.items[object].transform);
    if (is_turned(work->edit, object))
        trw_twin_patch_matrix(&work->out, at + EXIT_MATRIX_AT, &matrix);
    patch_if_moved(work, at + EXIT_TRANSLATION_AT,
                   work->edit->old.objects.items[object].transform.translation,
                   work->edit->fitted.objects.items[object].transform.translation);
}

static void put_rigid_parts(writer *work, const trw_twin_own_meshes *own)
{
    const trw_twin_skeleton *skeleton = work->skeleton;
    trw_buffer ids = {.task = work->task};
    trw_put(&ids, skeleton->old.rigid_models.stored,
            skeleton->old.rigid_models.count * sizeof(uint32_t));
    for (size_t i = 0; i < skeleton->old.rigid_models.count; i++) {
        trw_put_u8(&work->out, skeleton->old.rigid_joints[i]);
        renumber(work, work->out.size - 1);
    }
    for (size_t i = 0; i < work->edit->changes.count && trw_ok(work->task); i++) {
        const trw_model_change *change = &work->edit->changes.items[i];
        const trw_placement *part = change->placement;
        if (!part)
            continue;
        size_t joint = joint_of(skeleton, part->bone);
        if (joint == skeleton->new.joint_count || ids.size / sizeof(uint32_t) == UINT8_MAX) {
            trw_set_failure(work->task, TROWEL_REFUSED,
                            "%s; the game takes %d rigid parts, and those only on joints",
                            change->text, UINT8_MAX);
            return;
        }
        trw_put_u8(&work->out, skeleton->numbers[joint]);
        trw_put_u32(&ids, trw_twin_find_own(own, part->own_mesh)->id);
        trw_twin_widen_box(&work->out, BOX_AT,
                           trw_twin_extent_of_mesh(part->own_mesh, &work->new_rests[joint]));
    }
    trw_put(&work->out, ids.data, ids.size);
    if (trw_ok(work->task))
        work->out.data[RIGID_COUNT_AT] = (uint8_t)(ids.size / sizeof(uint32_t));
}

// A joint keeps its axes, so only the translation changes. Without a skin, that of the rest pose.
static void put_inverse_bind(writer *work, const uint8_t *all, size_t joint)
{
    size_t source = nearest_old(work->skeleton, joint);
    size_t at = work->out.size + 3 * TRW_TWIN_VECTOR_SIZE;
    trw_put(&work->out, all + source * TRW_TWIN_MATRIX_SIZE, TRW_TWIN_MATRIX_SIZE);
    trw_matrix new;
    if (work->edit->fitted.skins.count)
        patch_if_moved(work, at, trw_origin_of(&work->edit->old.skins.items->inverse_binds[source]),
                       trw_origin_of(&work->edit->fitted.skins.items->inverse_binds[joint]));
    else if (!trw_same_point(trw_origin_of(&work->old_rests[joint]),
                             trw_origin_of(&work->new_rests[joint])) &&
             trw_matrix_invert(&work->new_rests[joint], &new))
        trw_twin_patch_point(&work->out, at, trw_origin_of(&new));
}

static void grow_box_for_rigid_parts(writer *work)
{
    const trw_model *fitted = &work->edit->fitted;
    for (size_t j = 0; j < work->skeleton->old.joint_count; j++) {
        if (trw_same_point(trw_origin_of(&work->old_rests[j]), trw_origin_of(&work->new_rests[j])))
            continue;
        for (size_t i = 0; i < fitted->objects.count; i++) {
            const trw_object *part = &fitted->objects.items[i];
            if (part->mesh != TRW_NONE && part->parent == work->skeleton->objects[j])
                trw_twin_widen_box(&work->out, BOX_AT,
                                   trw_twin_extent_of_mesh(&fitted->meshes.items[part->mesh],
                                                           &work->new_rests[j]));
        }
    }
}

bool trw_twin_write_skeleton(trw_twin_draft *draft, const trw_twin_skeleton *skeleton,
                             const trw_twin_own_meshes *own)
{
    trw_task *task = draft->task;
    const trw_twin_ogi *ogi = &skeleton->old;
    trw_buffer *bytes = trw_twin_bytes_of(draft, skeleton->character->ogi);
    writer work = {task,
                   &draft->edit->model,
                   skeleton,
                   trw_twin_rest_matrices(task, ogi),
                   trw_twin_rest_matrices(task, &skeleton->new),
                   .out.task = task};
    if (!bytes || !work.old_rests || !work.new_rests)
        return false;
    work.old = bytes->data;
    trw_put_u8(&work.out, skeleton->new.joint_count);
    trw_put(&work.out, work.old + 1, HEADER_SIZE - 1);
    for (size_t place = 0; place < skeleton->new.joint_count; place++)
        put_joint(&work, skeleton->order[place]);
    const uint8_t *next = work.old + HEADER_SIZE + (size_t)ogi->joint_count * JOINT_SIZE;
    for (unsigned i = 0; i < ogi->exit_count; i++, next += EXIT_SIZE)
        put_exit(&work, next, i);

    put_rigid_parts(&work, own);
    next += ogi->rigid_models.count * (1 + sizeof(uint32_t));
    for (size_t place = 0; place < skeleton->new.joint_count; place++)
        put_inverse_bind(&work, next, skeleton->order[place]);
    next += (size_t)ogi->joint_count * TRW_TWIN_MATRIX_SIZE;
    trw_put(&work.out, next, bytes->size - (size_t)(next - work.old));
    for (size_t i = 0; i < ogi->hull_count; i++)
        renumber(&work, ogi->hull_joints_at + work.out.size - bytes->size + i);
    grow_box_for_rigid_parts(&work);
    *bytes = work.out;
    return trw_ok(task);
}
