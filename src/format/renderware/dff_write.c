// A mesh that keeps its triangles and weights is changed where it lies, and all else keeps its
// bits. Any other is made anew.

#include "format/renderware/dff_write.h"

#include "fit/model/refusal.h"
#include "format/renderware/materials.h"
#include "format/renderware/remake.h"

enum { MORPHS = 1 << TRW_RW_ATTRIBUTES };

// A copy of a chunk's body, which is changed through pointers into the original.
typedef struct draft {
    const trw_rw_chunk *chunk;
    uint8_t *bytes;
} draft;

static draft copy_body(trw_task *task, const trw_rw_chunk *chunk)
{
    return (draft){chunk, trw_copy(task, chunk->body.data, chunk->body.size)};
}

static uint8_t *place_in(draft copy, const uint8_t *original)
{
    return copy.bytes + (original - copy.chunk->body.data);
}

static void keep_draft(const trw_rw_mesh_edit *edit, draft copy)
{
    if (memcmp(copy.bytes, copy.chunk->body.data, copy.chunk->body.size) != 0)
        trw_rw_replace_body(edit, copy.chunk, (trw_bytes){copy.bytes, copy.chunk->body.size});
}

static bool differ(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) != 0;
}

// Gives the vertex as it is to be, and a bit for each attribute that has changed.
static unsigned compare_vertex(const trw_rw_mesh_edit *edit, size_t piece, size_t number,
                               trw_rw_vertex *now)
{
    const trw_primitive *old = &edit->old->primitives.items[piece];
    const trw_primitive *fitted = &edit->fitted->primitives.items[piece];
    trw_rw_vertex was = *now = edit->origin->maps[piece].vertices.items[number];
    trw_rw_take_vertex(edit->clump, old, number, &was);
    trw_rw_take_vertex(edit->clump, fitted, number, now);
    unsigned changes = (unsigned)!trw_same_point(was.position, now->position) << TRW_RW_POSITION |
                       (unsigned)differ(was.uvs, now->uvs, sizeof was.uvs) << TRW_RW_UV |
                       (unsigned)!trw_same_color(was.color, now->color) << TRW_RW_COLOR |
                       (unsigned)!trw_same_point(was.normal, now->normal) << TRW_RW_NORMAL;
    for (size_t target = 1; target <= edit->old->morph_count; target++) {
        if (!trw_same_point(trw_rw_target_position(edit->clump, old, number, target),
                            trw_rw_target_position(edit->clump, fitted, number, target)))
            changes |= MORPHS;
    }
    return changes;
}

// ---- Plain ----

static void store_plain(const trw_rw_geometry *geometry, draft header, size_t number,
                        const trw_rw_vertex *vertex, unsigned changes)
{
    const trw_rw_target *target = geometry->targets.items;
    if (changes & 1 << TRW_RW_POSITION)
        trw_rw_set_vector(place_in(header, target->positions) + 12 * number, vertex->position);
    if (changes & 1 << TRW_RW_NORMAL && target->normals)
        trw_rw_set_vector(place_in(header, target->normals) + 12 * number, vertex->normal);
    if (changes & 1 << TRW_RW_COLOR && geometry->colors)
        memcpy(place_in(header, geometry->colors) + 4 * number, &vertex->color, 4);
    for (size_t set = 0;
         changes & 1 << TRW_RW_UV && set < TRW_MIN(geometry->uv_set_count, TRW_UV_SETS); set++) {
        uint8_t *at = place_in(header, geometry->uvs) + 8 * (set * geometry->vertex_count + number);
        trw_set_le32(at, trw_float_bits(vertex->uvs[set].x));
        trw_set_le32(at + 4, trw_float_bits(vertex->uvs[set].y));
    }
}

// Pieces share vertices, which the model shows apart. Whether they are still the same.
static bool pieces_agree(const trw_rw_mesh_edit *edit)
{
    uint64_t *hashes = trw_new(edit->task, uint64_t, edit->geometry->vertex_count);
    for (size_t p = 0; hashes && p < edit->geometry->pieces.count; p++) {
        const trw_rw_piece_map *map = &edit->origin->maps[p];
        for (size_t i = 0;
             !trw_primitive_is_empty(&edit->old->primitives.items[p]) && i < map->numbers.count;
             i++) {
            trw_rw_vertex vertex;
            uint64_t hash =
                compare_vertex(edit, p, i, &vertex) ? trw_hash(&vertex, sizeof vertex) : 0;
            for (size_t target = 1; hash && target <= edit->old->morph_count; target++) {
                trw_vec3 place = trw_rw_target_position(
                    edit->clump, &edit->fitted->primitives.items[p], i, target);
                hash = trw_hash_pair(hash, trw_hash(&place, sizeof place));
            }
            uint64_t *first = &hashes[map->numbers.items[i]];
            if (*first && *first != (hash | 1))
                return false;
            *first = hash | 1;
        }
    }
    return true;
}

static unsigned change_plain(const trw_rw_mesh_edit *edit, draft header)
{
    const trw_rw_geometry *geometry = edit->geometry;
    unsigned all = 0;
    for (size_t p = 0; p < geometry->pieces.count; p++) {
        const trw_rw_piece_map *map = &edit->origin->maps[p];
        for (size_t i = 0; i < map->numbers.count; i++) {
            trw_rw_vertex vertex;
            size_t number = map->numbers.items[i];
            unsigned changes = compare_vertex(edit, p, i, &vertex);
            store_plain(geometry, header, number, &vertex, changes);
            for (size_t target = 1; changes & MORPHS && target < geometry->targets.count; target++)
                trw_rw_set_vector(
                    place_in(header, geometry->targets.items[target].positions) + 12 * number,
                    trw_rw_target_position(edit->clump, &edit->fitted->primitives.items[p], i,
                                           target));
            all |= changes;
        }
    }
    return all;
}

// ---- Native ----

static unsigned change_batch(const trw_rw_mesh_edit *edit, size_t piece, const trw_rw_batch *batch,
                             float steps, draft data)
{
    const trw_rw_array *arrays = edit->geometry->pieces.items[piece].chain.arrays;
    unsigned all = 0;
    for (size_t i = 0; i < batch->count; i++) {
        trw_rw_vertex vertex;
        unsigned changes =
            compare_vertex(edit, piece, edit->origin->maps[piece].order[batch->first + i], &vertex);
        for (trw_rw_attribute a = 0; a < TRW_RW_ATTRIBUTES; a++) {
            if (changes >> a & 1 && arrays[a].type)
                trw_rw_store_native(edit->task, a, arrays[a].type, steps, &vertex,
                                    place_in(data, batch->data[a]) + i * arrays[a].size);
        }
        all |= changes;
    }
    return all;
}

static unsigned change_native(const trw_rw_mesh_edit *edit)
{
    const trw_rw_geometry *geometry = edit->geometry;
    draft data = copy_body(edit->task, &geometry->native_data);
    if (!data.bytes)
        return 0;
    unsigned all = 0;
    for (size_t p = 0; p < geometry->pieces.count; p++) {
        const trw_rw_piece *piece = &geometry->pieces.items[p];
        float steps = trw_rw_steps_of(geometry, piece);
        for (size_t b = 0; b < piece->chain.batches.count; b++)
            all |= change_batch(edit, p, &piece->chain.batches.items[b], steps, data);
    }
    keep_draft(edit, data);
    return all;
}

// ---- Either ----

// A triangle with two corners in one place is not in the model, and must not open up.
static bool draws_the_same(const trw_rw_mesh_edit *edit)
{
    const trw_rw_geometry *geometry = edit->geometry;
    for (size_t p = 0; p < geometry->pieces.count; p++) {
        if (trw_rw_list_triangles(geometry, &geometry->pieces.items[p], &edit->origin->maps[p],
                                  edit->fitted->primitives.items[p].positions,
                                  NULL) != edit->old->primitives.items[p].index_count)
            return false;
    }
    return true;
}

static bool must_be_remade(const trw_rw_mesh_edit *edit, const trw_model_change *change)
{
    return change->new_topology || change->details & TRW_NEW_WEIGHTS || !draws_the_same(edit) ||
           (!trw_rw_is_native(edit->geometry) && !pieces_agree(edit));
}

// `change` is that of its mesh, or NULL.
static void write_geometry(const trw_rw_mesh_edit *edit, const trw_model_change *change)
{
    const trw_rw_geometry *geometry = edit->geometry;
    if (change && must_be_remade(edit, change)) {
        trw_rw_remake_geometry(edit);
        return;
    }
    draft header = copy_body(edit->task, &geometry->header);
    if (!header.bytes)
        return;
    trw_set_le32(header.bytes, trw_rw_flags_for(edit->materials, geometry, *edit->added));
    unsigned changes = !change                      ? 0
                       : trw_rw_is_native(geometry) ? change_native(edit)
                                                    : change_plain(edit, header);
    for (size_t i = 0; changes & (1 << TRW_RW_POSITION | MORPHS) && i < geometry->targets.count;
         i++)
        trw_rw_set_sphere(edit, i, place_in(header, geometry->targets.items[i].sphere));
    keep_draft(edit, header);
}

// Dummies may move. Bones may not, since the game's animations would put them back.
static bool move_dummies(trw_task *task, const trw_model_edit *model, const trw_rw_clump *clump,
                         trw_rw_replacements *replacements)
{
    enum { POSITION_AT = 4 + 36 };
    const trw_rw_model_origin *origin = model->old.origin;
    draft table = {0};
    for (size_t i = 0; i < model->changes.count && trw_ok(task); i++) {
        const trw_model_change *change = &model->changes.items[i];
        size_t frame = change->index - origin->first_frame;
        if (change->what != TRW_BONE_CHANGE)
            continue;
        if (!change->details || frame >= clump->frames.count ||
            !clump->frames.items[frame].is_dummy)
            return trw_refuse_change(task, change);
        table = table.bytes ? table : copy_body(task, &clump->frame_table);
        if (table.bytes)
            trw_rw_set_vector(
                table.bytes + frame * TRW_RW_FRAME_SIZE + POSITION_AT,
                trw_rw_from_y_up(clump,
                                 model->fitted.objects.items[change->index].transform.translation));
    }
    if (table.bytes)
        trw_append(
            task, replacements,
            (trw_rw_replacement){table.chunk->body.base, {table.bytes, table.chunk->body.size}});
    return trw_ok(task);
}

bool trw_rw_write_clump(trw_task *task, trw_edit *edit, const trw_rw_clump *clump)
{
    const trw_model_edit *model = &edit->model;
    trw_rw_material_edits materials = {.task = task};
    trw_rw_replacements replacements = {0};
    if (!move_dummies(task, model, clump, &replacements) ||
        !trw_rw_edit_materials(&materials, edit))
        return false;
    trw_map meshes = {0}; // by the offset of their geometry
    for (size_t m = 0; m < model->old.meshes.count; m++) {
        const trw_rw_mesh_origin *origin = model->old.meshes.items[m].origin;
        trw_map_set(task, &meshes, origin->geometry->header.body.base, m);
    }
    for (size_t i = 0; i < clump->geometries.count && trw_ok(task); i++) {
        trw_rw_added_materials added = {0};
        trw_rw_mesh_edit own = {task,
                                clump,
                                &model->old,
                                .geometry = &clump->geometries.items[i],
                                .replacements = &replacements,
                                .materials = &materials,
                                .added = &added};
        size_t m = trw_map_get(&meshes, own.geometry->header.body.base);
        const trw_model_change *change = m == TRW_ABSENT ? NULL : trw_change_of_mesh(model, m);
        if (change) {
            own.old = &model->old.meshes.items[m];
            own.fitted = &model->fitted.meshes.items[m];
            own.origin = own.old->origin;
        }
        write_geometry(&own, change);
        if (change)
            trw_prefix_failure(task, "the mesh \"%s\"", own.old->name);
        trw_rw_write_materials(&materials, own.geometry, added, &replacements);
    }
    return trw_rw_replace(task, edit, &clump->chunk, &replacements);
}
