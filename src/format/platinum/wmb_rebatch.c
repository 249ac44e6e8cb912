// A mesh with new triangles gets new batches, bone sets and draws.

#include "format/platinum/wmb_writer.h"

// Where a new vertex is an old one, it starts from that one's bytes, which hold more than a GLB.
typedef struct old_vertices {
    TRW_LIST(trw_vertex) vertices;
    trw_map by_place;
    bool has_weightless;
} old_vertices;

static uint64_t place_of(const trw_primitive *primitive, size_t vertex)
{
    return trw_hash(&primitive->positions[vertex], sizeof(trw_vec3)) +
           (primitive->uvs[0] ? 3 * trw_hash(&primitive->uvs[0][vertex], sizeof(trw_vec2)) : 0) +
           (primitive->normals ? trw_hash(&primitive->normals[vertex], sizeof(trw_vec3)) / 2 : 0);
}

static old_vertices index_old_vertices(const trw_wmb_writer *work, const trw_edited_part *edited)
{
    old_vertices found = {0};
    const size_t *strides = work->appended.format.strides;
    for (size_t p = 0; p < edited->old->primitives.count; p++) {
        const trw_primitive *old = &edited->old->primitives.items[p];
        const size_t *old_strides = trw_old_format(work, trw_old_draw(work, edited, p))->strides;
        bool is_alike = memcmp(strides, old_strides, TRW_WMB_STREAMS * sizeof *strides) == 0;
        for (size_t i = 0; i < old->vertex_count; i++) {
            size_t count = found.vertices.count;
            if (is_alike &&
                trw_map_add(work->task, &found.by_place, place_of(old, i), count) == count)
                trw_append(work->task, &found.vertices, (trw_vertex){old, i});
            found.has_weightless |=
                old->influences &&
                !trw_wmb_round_weights(&work->wmb, &old->influences[i]).shares[0];
        }
    }
    return found;
}

static const char *name_of_bone(const trw_wmb_writer *work, size_t bone)
{
    const trw_model *model = &work->edit->model.old;
    size_t joint = bone + (bone >= work->wmb.bones.count);
    return model->objects.items[model->skins.items->joints[joint]].name;
}

static trw_wmb_weights *round_all_weights(const trw_wmb_writer *work,
                                          const trw_primitive *primitive, const old_vertices *old)
{
    trw_task *task = work->task;
    trw_wmb_weights *all = trw_new(task, trw_wmb_weights, primitive->vertex_count);
    for (size_t i = 0; all && i < primitive->vertex_count && trw_ok(task); i++) {
        if (primitive->influences)
            all[i] = trw_wmb_round_weights(&work->wmb, &primitive->influences[i]);
        if (!all[i].shares[0] && !old->has_weightless)
            trw_set_failure(
                task, TROWEL_REFUSED,
                "a vertex has no weight on any bone but `root`, which the game does not have");
        for (size_t k = 0; k < TRW_INFLUENCES; k++) {
            if (all[i].bones[k] >= TRW_WMB_WEIGHTED_BONES)
                trw_set_failure(
                    task, TROWEL_REFUSED,
                    "%s is number %u, and only a model's first %d bones can carry weight",
                    name_of_bone(work, all[i].bones[k]), all[i].bones[k] + 1,
                    TRW_WMB_WEIGHTED_BONES);
        }
    }
    return all;
}

// Gives its place in the main stream, or NULL.
static uint8_t *add_vertex(trw_wmb_writer *work, const trw_edited_part *edited,
                           const old_vertices *old, trw_vertex vertex)
{
    size_t known = trw_map_get(&old->by_place, place_of(vertex.primitive, vertex.index));
    trw_vertex before = known < old->vertices.count ? old->vertices.items[known] : (trw_vertex){0};
    uint8_t *streams[TRW_WMB_STREAMS] = {0};
    for (trw_wmb_stream stream = TRW_WMB_MAIN; stream < TRW_WMB_STREAMS; stream++) {
        trw_buffer *buffer = &work->appended.streams[stream];
        size_t stride = work->appended.format.strides[stream];
        if (before.primitive) {
            size_t number = (size_t)(before.primitive - edited->old->primitives.items);
            trw_put(buffer,
                    trw_old_vertex(work, trw_old_draw(work, edited, number)->batch, before.index,
                                   stream),
                    stride);
        } else {
            trw_put_fill(buffer, 0, stride);
        }
        if (!trw_ok(work->task))
            return NULL;
        streams[stream] = stride ? buffer->data + buffer->size - stride : NULL;
    }
    trw_wmb_encode_vertex(&work->appended.format, vertex, before, streams);
    return streams[TRW_WMB_MAIN];
}

// A model is all lists or all strips. In the second kind, each triangle is a strip.
static uint32_t add_batch(trw_wmb_writer *work, const trw_wmb_piece *piece)
{
    trw_wmb_appended *appended = &work->appended;
    size_t first_index = appended->indices.size / 2;
    for (size_t i = 0; i < piece->indices.count; i++) {
        if (work->wmb.has_strips && i > 0 && i % 3 == 0)
            trw_put_u16(&appended->indices, TRW_WMB_END_OF_STRIP);
        trw_put_u16(&appended->indices, piece->indices.items[i]);
    }
    size_t first_vertex =
        appended->streams[TRW_WMB_MAIN].size / appended->format.strides[TRW_WMB_MAIN];
    trw_append(work->task, &appended->batches,
               (trw_wmb_batch){(uint32_t)work->wmb.groups.count, (uint32_t)first_vertex,
                               (uint32_t)first_index, (uint32_t)piece->vertices.count,
                               (uint32_t)(appended->indices.size / 2 - first_index)});
    return (uint32_t)(work->wmb.batches.count + appended->batches.count - 1);
}

static uint16_t add_bone_set(trw_wmb_writer *work, trw_bytes set)
{
    size_t number = work->wmb.bone_sets.count + work->appended.bone_sets.count;
    if (set.size == 0)
        return TRW_WMB_NO_SET;
    if (number >= TRW_WMB_NO_SET)
        trw_set_failure(work->task, TROWEL_REFUSED,
                        "it needs more than the %d bone sets that a model can have",
                        TRW_WMB_NO_SET);
    trw_append(work->task, &work->appended.bone_sets, set);
    return (uint16_t)number;
}

// The old draw with this material, or else the first one, with this material put in.
static trw_wmb_draw pattern_for(const trw_wmb_writer *work, const trw_edited_part *edited,
                                uint32_t material)
{
    for (size_t p = 0; p < edited->old->primitives.count; p++) {
        if (edited->old->primitives.items[p].material == material)
            return *trw_old_draw(work, edited, p);
    }
    trw_wmb_draw draw = *trw_old_draw(work, edited, 0);
    size_t stored = trw_map_get(&work->stored_materials, material);
    if (stored == TRW_ABSENT && material != TRW_NONE)
        trw_set_failure(work->task, TROWEL_REFUSED,
                        "it can have only its own model's materials, and not %s",
                        work->edit->model.fitted.materials.items[material].name);
    draw.material = stored == TRW_ABSENT ? draw.material : (uint16_t)stored;
    return draw;
}

static void add_primitive(trw_wmb_writer *work, const trw_edited_part *edited,
                          const old_vertices *old, const trw_primitive *primitive,
                          trw_wmb_draws *draws)
{
    if (primitive->is_points)
        trw_set_failure(work->task, TROWEL_REFUSED,
                        "it has loose points, and a model has only triangles");
    trw_wmb_draw draw = pattern_for(work, edited, primitive->material);
    const trw_wmb_weights *weights =
        edited->old->primitives.items->influences ? round_all_weights(work, primitive, old) : NULL;
    if (!trw_ok(work->task))
        return;
    trw_wmb_pieces pieces = trw_wmb_split(work->task, primitive, weights);
    for (size_t p = 0; p < pieces.count && trw_ok(work->task); p++) {
        const trw_wmb_piece *piece = &pieces.items[p];
        trw_bytes set = {piece->bones, piece->bone_count};
        draw.batch = add_batch(work, piece);
        draw.bone_set = weights ? add_bone_set(work, set) : draw.bone_set;
        trw_append(work->task, draws, draw);
        for (size_t i = 0; i < piece->vertices.count; i++) {
            uint32_t vertex = piece->vertices.items[i];
            uint8_t *stored = add_vertex(work, edited, old, (trw_vertex){primitive, vertex});
            if (stored && weights && work->appended.format.skin.exists)
                trw_wmb_encode_weights(&weights[vertex], set,
                                       stored + work->appended.format.skin.offset);
        }
    }
}

// Gives the empty list that takes the place of a mesh's draws, or NULL.
static trw_wmb_draws *replace_draws(trw_wmb_writer *work, size_t list, size_t mesh)
{
    if (!work->appended.draws[list])
        work->appended.draws[list] =
            trw_new(work->task, const trw_wmb_draws *, work->wmb.mesh_names.count);
    trw_wmb_draws *draws = trw_new(work->task, trw_wmb_draws, 1);
    if (draws && work->appended.draws[list])
        work->appended.draws[list][mesh] = draws;
    work->has_moved[mesh] = true;
    return draws;
}

void trw_rebatch_part(trw_wmb_writer *work, const trw_edited_part *edited)
{
    if (work->appended.batches.count == 0)
        work->appended.format = *trw_old_format(work, trw_old_draw(work, edited, 0));
    old_vertices old = index_old_vertices(work, edited);
    trw_wmb_draws *draws = replace_draws(work, edited->part->list, edited->part->mesh);
    for (size_t p = 0; draws && p < edited->mesh->primitives.count && trw_ok(work->task); p++)
        add_primitive(work, edited, &old, &edited->mesh->primitives.items[p], draws);
}

// ---- The lower levels of detail and the shadow, where the user has not edited them ----

static uint64_t key_of(const trw_wmb_draw *draw)
{
    return (uint64_t)draw->mesh << 16 | draw->material;
}

// A material that only they have shows something else, such as the shadow of a head that is another
// model, and stays.
void trw_reuse_visible_draws(trw_wmb_writer *work)
{
    const trw_wmb_draws **visible = work->appended.draws[0];
    trw_map was_visible = {0};
    for (size_t i = 0; i < work->wmb.lists[0].count; i++)
        trw_map_set(work->task, &was_visible, key_of(&work->wmb.lists[0].items[i]), i);
    for (size_t list = 1; list < TRW_WMB_LISTS; list++) {
        trw_wmb_draws **fresh = trw_new(work->task, trw_wmb_draws *, work->wmb.mesh_names.count);
        for (size_t i = 0; fresh && i < work->wmb.lists[list].count; i++) {
            const trw_wmb_draw *draw = &work->wmb.lists[list].items[i];
            const trw_wmb_draws *model = visible[draw->mesh];
            if (model && !fresh[draw->mesh] && !work->is_edited[list][draw->mesh] &&
                !(work->appended.draws[list] && work->appended.draws[list][draw->mesh])) {
                fresh[draw->mesh] = replace_draws(work, list, draw->mesh);
                for (size_t k = 0; fresh[draw->mesh] && k < model->count; k++)
                    trw_append(work->task, fresh[draw->mesh], model->items[k]);
            }
            if (fresh[draw->mesh] && trw_map_get(&was_visible, key_of(draw)) == TRW_ABSENT)
                trw_append(work->task, fresh[draw->mesh], *draw);
        }
    }
}
