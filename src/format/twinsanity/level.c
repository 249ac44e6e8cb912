// A level: an SM2's scenery, and the objects that its RM2 places.

#include <inttypes.h>

#include "base/text.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/models.h"
#include "format/twinsanity/scenery.h"

static uint32_t add_group(trw_twin_build *build, const char *name, uint32_t parent)
{
    return trw_twin_add_object(build, name, parent, TRW_NONE, TRW_NO_TRANSFORM);
}

static trw_twin_ids meshes_of_lod(trw_twin_build *build, const trw_twin_item *lod)
{
    trw_reader bytes = trw_twin_load(build->task, lod);
    trw_twin_ids meshes = trw_twin_read_lod(&bytes);
    return trw_twin_skip_if_broken(build, lod) ? meshes : (trw_twin_ids){0};
}

static uint32_t mesh_by_id(trw_twin_build *build, const trw_twin_item *from, uint32_t id)
{
    return trw_twin_mesh_of(build, trw_twin_find(build, from, TRW_TWIN_MESH, id));
}

static uint32_t make_most_detailed(trw_twin_build *build, const trw_twin_item *lod)
{
    trw_twin_ids meshes = meshes_of_lod(build, lod);
    return meshes.count ? mesh_by_id(build, lod, trw_twin_id_at(meshes, 0)) : TRW_NONE;
}

static uint32_t mesh_to_place(trw_twin_build *build, const trw_twin_item *from, uint32_t id,
                              bool is_lod)
{
    return is_lod ? trw_twin_make_once(build, trw_twin_find(build, from, TRW_TWIN_LOD, id),
                                       make_most_detailed)
                  : mesh_by_id(build, from, id);
}

// ---- Scenery ----

static uint32_t bake(trw_twin_build *build, uint32_t number, const trw_matrix *matrix)
{
    trw_task *task = build->task;
    const trw_mesh *mesh = &build->model->meshes.items[number];
    trw_mesh copy = {
        .name = trw_format_text(task, "%s_sheared%zu", mesh->name, build->model->meshes.count)};
    for (size_t i = 0; i < mesh->primitives.count; i++) {
        trw_primitive primitive = trw_twin_bake(task, &mesh->primitives.items[i], matrix);
        trw_append(task, &copy.primitives, primitive);
    }
    trw_twin_origin origin = build->origins.items[number];
    origin.baked = trw_copy(task, matrix, sizeof *matrix);
    return trw_twin_add_mesh(build, copy, origin);
}

// glTF lets no node shear its mesh, so such a placement gets a mesh of its own.
static void place(trw_twin_build *build, uint32_t group, uint32_t mesh, const trw_matrix *matrix,
                  trw_twin_place source)
{
    trw_transform transform;
    if (mesh == TRW_NONE)
        return;
    if (!trw_matrix_split(matrix, &transform)) {
        trw_matrix shear = *matrix;
        transform = TRW_NO_TRANSFORM;
        transform.translation = trw_matrix_apply(matrix, (trw_vec3){0});
        shear.m[12] = shear.m[13] = shear.m[14] = 0;
        mesh = bake(build, mesh, &shear);
    }
    trw_twin_note_place(build, trw_twin_add_object(build, NULL, group, mesh, transform), source);
}

static void add_lower_lods(trw_twin_build *build, const trw_twin_item *item,
                           const trw_twin_scenery *scenery, uint32_t parent)
{
    enum { MAX_LODS = 8 };
    trw_task *task = build->task;
    uint32_t groups[MAX_LODS] = {0};
    TRW_LIST(trw_twin_ids) known = {0};
    trw_map by_id = {0};
    for (size_t i = 0; i < scenery->placements.count && trw_ok(task); i++) {
        const trw_twin_placement *each = &scenery->placements.items[i];
        if (!each->is_lod || mesh_to_place(build, item, each->id, true) == TRW_NONE)
            continue;
        const trw_twin_item *lod = trw_twin_seek(build, item, TRW_TWIN_LOD, each->id);
        size_t at = trw_map_add(task, &by_id, each->id, known.count);
        if (at == known.count)
            trw_append(task, &known, meshes_of_lod(build, lod));
        trw_twin_ids meshes = at < known.count ? known.items[at] : (trw_twin_ids){0};
        for (size_t k = 1; k < TRW_MIN(meshes.count, MAX_LODS); k++) {
            if (!groups[k])
                groups[k] = add_group(build, trw_format_text(task, "lod%zu", k), parent);
            place(build, groups[k], mesh_by_id(build, lod, trw_twin_id_at(meshes, k)),
                  &each->matrix, (trw_twin_place){item, i});
        }
    }
}

static void add_scenery(trw_twin_build *build, const trw_twin_item *item, uint32_t parent)
{
    trw_reader bytes = trw_twin_load(build->task, item);
    trw_twin_scenery scenery;
    trw_twin_read_scenery(&bytes, &scenery);
    trw_twin_skip_if_broken(build, item);
    uint32_t group = add_group(build, "scenery", parent);
    for (size_t i = 0; i < scenery.placements.count && trw_ok(build->task); i++) {
        const trw_twin_placement *each = &scenery.placements.items[i];
        uint32_t mesh = mesh_to_place(build, item, each->id, each->is_lod);
        place(build, group, mesh, &each->matrix, (trw_twin_place){item, i});
        trw_twin_note_box(build,
                          (trw_twin_box){mesh, item, each->box_at, each->cell_at, each->matrix});
    }
    size_t first = build->model->objects.count;
    if (build->task->options->all_lods)
        add_lower_lods(build, item, &scenery, parent);
    for (size_t i = first; i < build->model->objects.count; i++)
        build->model->objects.items[i].is_lower_detail = true;
}

// ---- Moving scenery ----

static trw_transform pose_of(const trw_twin_piece *piece, size_t frame)
{
    trw_transform pose = TRW_NO_TRANSFORM;
    const trw_twin_track *track = &piece->track;
    pose.translation = trw_twin_mirror(trw_twin_triple(track, TRW_TWIN_PIECE_POSITION, frame));
    pose.rotation = trw_twin_rotation(trw_twin_triple(track, TRW_TWIN_PIECE_ANGLES, frame));
    return pose;
}

// glTF cannot hide a node, so a piece that is hidden shrinks to nothing.
static void animate(trw_task *task, trw_animation *animation, const trw_twin_piece *piece,
                    uint32_t object)
{
    size_t count = piece->frame_count;
    trw_channel channel = {object, TRW_TRANSLATION, .key_count = count,
                           .times = trw_twin_key_times(task, count, TRW_TWIN_FRAME_RATE)};
    trw_vec3 *places = trw_twin_add_channel(task, animation, channel, 3);
    channel.property = TRW_ROTATION;
    trw_vec4 *turns = trw_twin_add_channel(task, animation, channel, 4);
    if (!places || !turns)
        return;
    bool ever_hides = false;
    for (size_t i = 0; i < count; i++) {
        trw_transform pose = pose_of(piece, i);
        places[i] = pose.translation;
        turns[i] = pose.rotation;
        ever_hides |= trw_twin_value(&piece->track, TRW_TWIN_PIECE_SHOWS, i) <= 0.5F;
    }
    trw_twin_join_rotations(turns, count);
    channel.property = TRW_SCALE;
    channel.is_stepped = true;
    trw_vec3 *scales = ever_hides ? trw_twin_add_channel(task, animation, channel, 3) : NULL;
    for (size_t i = 0; scales && i < count; i++) {
        if (trw_twin_value(&piece->track, TRW_TWIN_PIECE_SHOWS, i) > 0.5F)
            scales[i] = TRW_NO_TRANSFORM.scale;
    }
}

static void add_moving_scenery(trw_twin_build *build, const trw_twin_item *item, uint32_t parent)
{
    trw_task *task = build->task;
    trw_model *model = build->model;
    trw_reader bytes = trw_twin_load(task, item);
    trw_twin_pieces pieces = {0};
    trw_twin_read_moving_scenery(&bytes, &pieces);
    trw_twin_skip_if_broken(build, item);
    if (pieces.count == 0)
        return;
    uint32_t group = add_group(build, "moving_scenery", parent);
    if (model->animations.count == 0) // the levels of a world share one
        trw_append(task, &model->animations, (trw_animation){.name = "moving_scenery"});
    for (size_t i = 0; i < pieces.count && trw_ok(task); i++) {
        const trw_twin_piece *piece = &pieces.items[i];
        uint32_t mesh = mesh_to_place(build, item, piece->id, piece->is_lod);
        if (mesh == TRW_NONE)
            continue;
        trw_transform pose = pose_of(piece, 0);
        uint32_t object =
            trw_twin_add_object(build, trw_format_text(task, "piece_%zu", i), group, mesh, pose);
        trw_map_set(task, &build->piece_of_object, object, i);
        if (piece->frame_count > 1)
            animate(task, model->animations.items, piece, object);
        trw_twin_note_box(build,
                          (trw_twin_box){mesh, item, piece->box_at, 0, trw_matrix_from(pose)});
    }
}

// ---- Objects ----

// Scripts choose among an object's OGIs. Before they run, the first is the best guess.
static uint32_t make_object(trw_twin_build *build, const trw_twin_item *item)
{
    trw_reader bytes = trw_twin_load(build->task, item);
    trw_twin_object object;
    trw_twin_read_object(&bytes, &object);
    trw_twin_skip_if_broken(build, item);
    const trw_twin_item *ogi = NULL;
    for (size_t slot = 0; slot < object.slot_count && !ogi; slot++) {
        uint16_t id = trw_le16(object.ogis + slot * sizeof id);
        ogi = id == TRW_TWIN_NO_ID ? NULL : trw_twin_find(build, item, TRW_TWIN_OGI, id);
    }
    uint32_t mesh = trw_twin_make_once(build, ogi, trw_twin_bake_rest_pose);
    if (mesh == TRW_NONE)
        return TRW_NONE;
    // Objects that look alike share the rest pose's arrays, each under its own name.
    trw_mesh named = build->model->meshes.items[mesh];
    named.name = *object.name ? trw_printable(build->task, object.name)
                              : trw_format_text(build->task, "object_%04" PRIx32, item->id);
    if (build->model->meshes.items[mesh].name)
        return trw_twin_add_mesh(build, named, (trw_twin_origin){0});
    build->model->meshes.items[mesh] = named;
    return mesh;
}

static void add_objects(trw_twin_build *build, const trw_twin_chunk *layout, uint32_t parent)
{
    uint32_t group = TRW_NONE;
    for (size_t i = 0; i < layout->items.count && trw_ok(build->task); i++) {
        const trw_twin_item *item = &layout->items.items[i];
        if (item->kind != TRW_TWIN_INSTANCE || item->size == 0)
            continue;
        trw_reader bytes = trw_twin_load(build->task, item);
        trw_twin_instance instance;
        trw_twin_read_instance(&bytes, &instance);
        if (!trw_twin_skip_if_broken(build, item) || instance.object == TRW_TWIN_NO_ID)
            continue;
        uint32_t mesh = trw_twin_make_once(
            build, trw_twin_find(build, item, TRW_TWIN_OBJECT, instance.object), make_object);
        if (mesh == TRW_NONE)
            continue;
        if (group == TRW_NONE)
            group = add_group(build, "objects", parent);
        // Scripts tell an object's instances apart, so each needs a name to be known by.
        const trw_twin_item *list = &layout->items.items[item->parent];
        const char *name = trw_format_text(build->task, "%s_%" PRIu32 "_%" PRIu32,
                                           build->model->meshes.items[mesh].name,
                                           layout->items.items[list->parent].id, item->id);
        uint32_t object = trw_twin_add_object(build, name, group, mesh, instance.transform);
        trw_twin_note_place(build, object, (trw_twin_place){.item = item});
    }
}

void trw_twin_add_level(trw_twin_build *build, uint32_t parent)
{
    const trw_twin_chunk *chunk = build->chunk;
    const trw_twin_item *scenery = trw_twin_item_in(chunk, TRW_TWIN_SCENERY, 0);
    const trw_twin_item *moving = trw_twin_item_in(chunk, TRW_TWIN_MOVING_SCENERY, 0);
    if (scenery)
        add_scenery(build, scenery, parent);
    if (moving)
        add_moving_scenery(build, moving, parent);
    const trw_twin_chunk *layout = trw_twin_sibling(build);
    if (layout)
        add_objects(build, layout, parent);
    else if (trw_ok(build->task))
        trw_warn(build->task, "the level has no objects, because %s.%s is not beside it",
                 trw_stem(build->task, chunk->file->name), trw_twin_extension(chunk, false));
}

void trw_twin_add_sky(trw_twin_build *build, const trw_twin_item *from, uint32_t id)
{
    const trw_twin_item *sky = trw_twin_find(build, from, TRW_TWIN_SKY, id);
    uint32_t group = add_group(build, "sky", TRW_NONE);
    if (!sky)
        return;
    trw_reader bytes = trw_twin_load(build->task, sky);
    trw_twin_ids meshes = trw_twin_read_sky(&bytes);
    for (size_t i = 0; trw_ok(build->task) && i < meshes.count; i++) {
        uint32_t mesh = mesh_by_id(build, sky, trw_twin_id_at(meshes, i));
        if (mesh != TRW_NONE)
            trw_twin_add_object(build, NULL, group, mesh, TRW_NO_TRANSFORM);
    }
    trw_prefix_failure(build->task, "%s", sky->path);
}
