#include "format/renderware/model.h"

#include <inttypes.h>

#include "format/renderware/materials.h"
#include "format/renderware/mesh.h"
#include "format/renderware/names.h"

typedef struct builder {
    trw_task *task;
    const trw_rw_clump *clump;
    trw_model *model;
    const char *name; // the file's stem
    trw_map names;
    trw_rw_materials materials;
    uint32_t first_frame; // its object: the others follow it
    trw_matrix *worlds;   // of each frame
    uint32_t *meshes;     // of each geometry, plus one
    uint32_t *skins;      // likewise
    size_t *takers;       // of each frame: the last skin that has it as a bone, plus one
    uint64_t vertex_total;
} builder;

// The same movement in glTF's space.
static trw_matrix to_y_up(const trw_rw_clump *clump, trw_matrix matrix)
{
    static const trw_matrix turn = {{1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1}};
    static const trw_matrix back = {{1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1}};
    if (!clump->has_z_up)
        return matrix;
    matrix = trw_matrix_multiply(&turn, &matrix);
    return trw_matrix_multiply(&matrix, &back);
}

// By more than an exporter's rounding.
static bool is_skewed(const trw_matrix *matrix)
{
    trw_vec3 axes[3];
    for (size_t i = 0; i < 3; i++)
        axes[i] =
            trw_normalize((trw_vec3){matrix->m[4 * i], matrix->m[4 * i + 1], matrix->m[4 * i + 2]},
                          (trw_vec3){0});
    return fabsf(trw_dot(axes[0], axes[1])) + fabsf(trw_dot(axes[1], axes[2])) +
               fabsf(trw_dot(axes[2], axes[0])) >
           0.01F;
}

static trw_object *add_object(builder *job, const char *name, uint32_t parent,
                              const trw_matrix *place)
{
    trw_object *object = trw_model_add_object(
        job->task, job->model, trw_rw_unique_name(job->task, &job->names, name), parent);
    if (object && place && !trw_matrix_split(place, &object->transform) && is_skewed(place))
        trw_warn(job->task, "the frame \"%s\" is skewed, which glTF cannot show", object->name);
    return object;
}

static trw_object *object_of(const builder *job, uint32_t frame)
{
    return &job->model->objects.items[job->first_frame + frame];
}

// ---- Frames ----

static const char *frame_name(const builder *job, uint32_t number)
{
    const trw_rw_frame *frame = &job->clump->frames.items[number];
    if (*frame->name)
        return frame->name;
    return number == 0      ? job->name
           : frame->is_bone ? trw_format_text(job->task, "bone_%" PRId32, frame->bone_id)
                            : trw_format_text(job->task, "frame_%" PRIu32, number);
}

// Several roots get one above them, since a skin's joints need that.
static void add_frames(builder *job)
{
    const trw_rw_clump *clump = job->clump;
    uint32_t top = TRW_NONE;
    for (size_t i = 1; i < clump->frames.count && top == TRW_NONE; i++) {
        if (clump->frames.items[i].parent == TRW_NONE && add_object(job, "clump", TRW_NONE, NULL))
            top = 0;
    }
    job->first_frame = (uint32_t)job->model->objects.count;
    for (uint32_t i = 0; i < clump->frames.count && trw_ok(job->task); i++) {
        const trw_rw_frame *frame = &clump->frames.items[i];
        trw_matrix local = to_y_up(clump, frame->matrix);
        bool is_root = frame->parent == TRW_NONE;
        job->worlds[i] = is_root ? local : trw_matrix_multiply(&job->worlds[frame->parent], &local);
        trw_object *object = add_object(job, frame_name(job, i),
                                        is_root ? top : job->first_frame + frame->parent, &local);
        if (object) // `pack` then hands over its new place
            object->is_bone = frame->is_dummy;
    }
}

// ---- Skins ----

static trw_matrix inverse_bind(const trw_rw_clump *clump, const trw_rw_skin *skin, size_t bone)
{
    trw_matrix matrix = {.m[15] = 1};
    for (size_t column = 0; column < 4; column++) {
        trw_vec3 vector = trw_rw_vector_at(skin->matrices + bone * skin->matrix_step + 16 * column);
        memcpy(matrix.m + 4 * column, &vector, sizeof vector);
    }
    return to_y_up(clump, matrix);
}

// The frame that lists the bones: one with as many as the skin, if there is a choice.
static const trw_rw_frame *find_skeleton(const trw_rw_clump *clump, const trw_rw_skin *skin)
{
    const trw_rw_frame *found = NULL;
    for (const trw_rw_frame *each = clump->frames.items;
         each < clump->frames.items + clump->frames.count; each++) {
        if (each->skeleton && (!found || (found->skeleton_size != skin->bone_count &&
                                          each->skeleton_size == skin->bone_count)))
            found = each;
    }
    return found;
}

// Ids may repeat, so each frame is taken once.
static uint32_t take_frame(const builder *job, int32_t id)
{
    size_t taker = job->model->skins.count + 1;
    for (uint32_t i = 0; i < job->clump->frames.count; i++) {
        const trw_rw_frame *frame = &job->clump->frames.items[i];
        if (frame->is_bone && frame->bone_id == id && job->takers[i] != taker) {
            job->takers[i] = taker;
            return i;
        }
    }
    return TRW_NONE;
}

// A bone that has no frame stands where it was bound.
static uint32_t add_bone(builder *job, size_t number, const trw_matrix *inverse)
{
    trw_matrix bind;
    bool has_place = trw_matrix_invert(inverse, &bind);
    add_object(job, trw_format_text(job->task, "bone_%zu", number), 0, has_place ? &bind : NULL);
    return trw_last(job->model->objects);
}

static void add_skin(builder *job, const trw_rw_skin *own)
{
    trw_task *task = job->task;
    const trw_rw_frame *root = find_skeleton(job->clump, own);
    trw_skin skin = {own->bone_count, trw_new(task, uint32_t, own->bone_count),
                     trw_new(task, trw_matrix, own->bone_count)};
    for (size_t i = 0; i < own->bone_count && trw_ok(task); i++) {
        uint32_t frame =
            root && i < root->skeleton_size
                ? take_frame(job, (int32_t)trw_le32(root->skeleton + TRW_RW_BONE_SIZE * i))
                : TRW_NONE;
        skin.inverse_binds[i] = inverse_bind(job->clump, own, i);
        skin.joints[i] =
            frame == TRW_NONE ? add_bone(job, i, &skin.inverse_binds[i]) : job->first_frame + frame;
        job->model->objects.items[skin.joints[i]].is_bone = true;
    }
    trw_append(task, &job->model->skins, skin);
}

// ---- Atomics ----

// GTA's damaged parts and its distant model lie within the whole one.
static bool is_lower_detail(const trw_rw_clump *clump, const trw_rw_atomic *atomic)
{
    const char *name = clump->frames.items[atomic->frame].name;
    return trw_glob_matches("*_dam", name) || trw_glob_matches("*_vlo", name);
}

static void add_mesh(builder *job, const trw_rw_atomic *atomic)
{
    const trw_rw_geometry *geometry = &job->clump->geometries.items[atomic->geometry];
    trw_mesh mesh = {.name = object_of(job, atomic->frame)->name};
    if (!trw_rw_make_mesh(job->task, job->clump, geometry, &job->vertex_total, &mesh))
        return;
    for (size_t i = 0; i < mesh.primitives.count; i++) {
        trw_primitive *primitive = &mesh.primitives.items[i];
        primitive->material =
            trw_primitive_is_empty(primitive)
                ? TRW_NONE
                : trw_rw_use_material(&job->materials, geometry, primitive->material);
    }
    trw_append(job->task, &job->model->meshes, mesh);
    job->meshes[atomic->geometry] = (uint32_t)job->model->meshes.count;
    if (geometry->skin.bone_count > 0) {
        add_skin(job, &geometry->skin);
        job->skins[atomic->geometry] = (uint32_t)job->model->skins.count;
    }
}

// A skinned mesh follows its bones alone, and a bone or a frame that is taken cannot show a mesh.
static void show_mesh(builder *job, const trw_rw_atomic *atomic, bool is_lower)
{
    trw_object *object = object_of(job, atomic->frame);
    uint32_t skin = job->skins[atomic->geometry] - 1;
    if (skin != TRW_NONE || object->is_bone || object->mesh != TRW_NONE)
        object = add_object(job, trw_format_text(job->task, "%s_mesh", object->name),
                            skin == TRW_NONE ? job->first_frame + atomic->frame : TRW_NONE, NULL);
    if (!object)
        return;
    object->mesh = job->meshes[atomic->geometry] - 1;
    object->skin = skin;
    object->is_lower_detail = is_lower;
}

static void add_atomics(builder *job)
{
    const trw_rw_atomic *atomics = job->clump->atomics.items;
    size_t count = job->clump->atomics.count;
    bool has_whole = false;
    for (size_t i = 0; i < count; i++)
        has_whole |= !is_lower_detail(job->clump, &atomics[i]);
    // The meshes come first, since their skins say which frames are bones.
    for (size_t turn = 0; turn < 2 * count && trw_ok(job->task); turn++) {
        const trw_rw_atomic *atomic = &atomics[turn % count];
        bool is_lower = has_whole && is_lower_detail(job->clump, atomic);
        if (is_lower && !job->task->options->all_lods)
            continue;
        if (turn >= count)
            show_mesh(job, atomic, is_lower);
        else if (!job->meshes[atomic->geometry])
            add_mesh(job, atomic);
    }
}

// ---- Wheels. A car has one, which the game copies. ----

static bool is_wheel_place(const trw_rw_frame *frame)
{
    return trw_glob_matches("wheel_[lr]*_dummy", frame->name);
}

static bool is_on_the_left(const trw_rw_frame *frame)
{
    return is_wheel_place(frame) && trw_lower(frame->name[strlen("wheel_")]) == 'l';
}

static void add_wheels(builder *job)
{
    static const trw_matrix half_turn = {{-1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
    const trw_rw_frame *frames = job->clump->frames.items;
    uint32_t count = (uint32_t)job->clump->frames.count;
    bool *shows_mesh = trw_new(job->task, bool, count); // itself, or below it
    uint32_t wheel = TRW_NONE;
    for (uint32_t i = count; shows_mesh && i-- > 0;) {
        bool has_mesh = object_of(job, i)->mesh != TRW_NONE;
        wheel = has_mesh && trw_same_ignoring_case(frames[i].name, "wheel") ? i : wheel;
        shows_mesh[i] |= has_mesh;
        if (frames[i].parent != TRW_NONE)
            shows_mesh[frames[i].parent] |= shows_mesh[i];
    }
    if (wheel == TRW_NONE)
        return;
    uint32_t holder = frames[wheel].parent;
    bool is_held = holder != TRW_NONE && is_wheel_place(&frames[holder]);
    uint32_t root = TRW_NONE;
    for (uint32_t i = 0; i < count && trw_ok(job->task); i++) {
        if (shows_mesh[i] || !is_wheel_place(&frames[i]))
            continue;
        if (root == TRW_NONE && add_object(job, "wheel_copies", TRW_NONE, NULL))
            root = trw_last(job->model->objects);
        trw_matrix place = is_held ? frames[wheel].matrix : trw_matrix_from(TRW_NO_TRANSFORM);
        if (is_on_the_left(&frames[i]) != (is_held && is_on_the_left(&frames[holder])))
            place = trw_matrix_multiply(&half_turn, &place);
        place = to_y_up(job->clump, place);
        place = trw_matrix_multiply(&job->worlds[i], &place);
        const char *name =
            trw_copy_text(job->task, frames[i].name, strlen(frames[i].name) - strlen("_dummy"));
        trw_object *copy = add_object(job, name, root, &place);
        if (copy)
            copy->mesh = object_of(job, wheel)->mesh;
    }
}

bool trw_rw_make_model(trw_task *task, const trw_node *node, const trw_rw_clump *clump,
                       trw_model *model)
{
    builder job = {
        .task = task,
        .clump = clump,
        .model = model,
        .name = trw_stem(task, trw_node_name(node)),
        .materials = {task, .model = model},
        .worlds = trw_new(task, trw_matrix, clump->frames.count),
        .takers = trw_new(task, size_t, clump->frames.count),
        .meshes = trw_new(task, uint32_t, clump->geometries.count),
        .skins = trw_new(task, uint32_t, clump->geometries.count),
    };
    add_frames(&job);
    add_atomics(&job);
    add_wheels(&job);
    job.materials.origin.first_frame = job.first_frame;
    trw_rw_bind_textures(&job.materials, node);
    return trw_ok(task);
}
