#include "scan/plain/model.h"

#include <inttypes.h>

#include "scan/plain/floats.h"
#include "scan/scanned_model.h"
#include "scan/shape/arrange.h"
#include "scan/up_axis.h"

// A primitive's vertices are those that its faces use, in the order of their first use.
typedef struct topology {
    TRW_LIST(uint32_t) indices;
    TRW_LIST(uint16_t) stored; // for each vertex, its place in the file's arrays
} topology;

static uint64_t key_of(trw_face face)
{
    const uint16_t *corners = face.corners;
    uint64_t least = TRW_MIN(TRW_MIN(corners[0], corners[1]), corners[2]);
    uint64_t most = TRW_MAX(TRW_MAX(corners[0], corners[1]), corners[2]);
    return (uint64_t)(corners[0] + corners[1] + corners[2]) << 32 | least << 16 | most;
}

static topology topology_of(trw_task *task, const trw_source *source, const trw_plain_mesh *mesh)
{
    topology out = {0};
    trw_faces faces = {0};
    for (size_t i = 0; i < mesh->pieces.count; i++) {
        const trw_index_piece *piece = &mesh->pieces.items[i];
        const uint8_t *data =
            trw_source_load(task, source, piece->offset, trw_piece_end(piece) - piece->offset);
        if (data)
            trw_append_faces(task, piece, data, &faces);
    }
    trw_map seen = {0};
    uint32_t *numbers = trw_new(task, uint32_t, mesh->vertex_count); // from 1
    for (size_t i = 0; i < faces.count && trw_ok(task); i++) {
        const uint16_t *corners = faces.items[i].corners;
        if (TRW_MAX(TRW_MAX(corners[0], corners[1]), corners[2]) >= mesh->vertex_count ||
            trw_map_add(task, &seen, key_of(faces.items[i]), i) != i)
            continue;
        for (size_t corner = 0; corner < 3; corner++) {
            uint16_t stored = corners[corner];
            if (!numbers[stored] && trw_append(task, &out.stored, stored))
                numbers[stored] = (uint32_t)out.stored.count;
            trw_append(task, &out.indices, numbers[stored] - 1);
        }
    }
    return out;
}

static size_t size_of(trw_plain_array array, const trw_plain_mesh *mesh, size_t lane_count)
{
    return (size_t)(mesh->vertex_count - 1) * array.stride + 4 * lane_count;
}

// Gives `lane_count` floats for each vertex, or NULL if the mesh has no such array.
static void *read_array(trw_task *task, const trw_source *source, const trw_plain_mesh *mesh,
                        const topology *shape, trw_plain_array array, size_t lane_count)
{
    if (!array.stride)
        return NULL;
    trw_task scratch = trw_task_begin(task);
    const uint8_t *data =
        trw_source_load(&scratch, source, array.offset, size_of(array, mesh, lane_count));
    float *values = trw_new(task, float, shape->stored.count *lane_count);
    for (size_t i = 0; data && values && i < shape->stored.count * lane_count; i++) {
        size_t vertex = shape->stored.items[i / lane_count];
        const uint8_t *at = data + vertex * array.stride + 4 * (i % lane_count);
        uint32_t bits = mesh->pieces.items->is_big_endian ? trw_be32(at) : trw_le32(at);
        float value = trw_float_from_bits(bits);
        values[i] = fabsf(value) < 1 ? value : trw_plausible_float(bits);
    }
    trw_task_join(task, &scratch);
    return values;
}

static void turn_faces_to_normals(trw_primitive *primitive)
{
    for (size_t i = 0; primitive->normals && i < primitive->index_count; i += 3) {
        uint32_t *corners = primitive->indices + i;
        const trw_vec3 *at = primitive->positions;
        trw_vec3 facing = trw_cross(trw_subtract(at[corners[1]], at[corners[0]]),
                                    trw_subtract(at[corners[2]], at[corners[0]]));
        if (trw_dot(facing, primitive->normals[corners[0]]) < 0) {
            uint32_t second = corners[1];
            corners[1] = corners[2];
            corners[2] = second;
        }
    }
}

static void add_mesh(trw_task *task, const trw_source *source, const trw_plain_mesh *from,
                     trw_model *model)
{
    trw_task scratch = trw_task_begin(task);
    topology shape = topology_of(&scratch, source, from);
    trw_primitive primitive = {
        .material = trw_scanned_material(task, model, false),
        .vertex_count = shape.stored.count,
        .positions = read_array(task, source, from, &shape, from->positions, 3),
        .normals = read_array(task, source, from, &shape, from->normals, 3),
        .uvs[0] = read_array(task, source, from, &shape, from->uvs, 2),
        .index_count = shape.indices.count,
        .indices = trw_copy(task, shape.indices.items, shape.indices.count * sizeof(uint32_t)),
    };
    if (!trw_task_join(task, &scratch))
        return;
    turn_faces_to_normals(&primitive);
    trw_mesh mesh = {.name = trw_format_text(task, "%08" PRIx64, from->positions.offset)};
    trw_object *object = trw_model_add_object(task, model, mesh.name, TRW_NONE);
    if (object && trw_append(task, &mesh.primitives, primitive) &&
        trw_append(task, &model->meshes, mesh))
        object->mesh = trw_last(model->meshes);
}

bool trw_decode_plain_meshes(trw_task *task, const trw_file *file, const trw_find *find,
                             trw_asset *asset)
{
    const trw_plain_meshes *meshes = find->data;
    size_t vertex_count = 0;
    for (size_t i = 0; i < meshes->count; i++) {
        vertex_count += meshes->items[i].vertex_count;
        if (!trw_ok(task) || !trw_within_limit(task, TRW_LIMIT_VERTICES, vertex_count))
            return false;
        add_mesh(task, find->source, &meshes->items[i], &asset->model);
    }
    return trw_ok(task) && trw_arrange(task, find, &asset->model, true) &&
           trw_turn_by_recipe(task, file, &file->entries.items[find->entry], &asset->model);
}

typedef struct mesh_writer {
    trw_task *task;
    trw_edit *edit;
    const trw_source *source;
    const trw_plain_mesh *mesh;
    topology shape;
} mesh_writer;

// `old` and `new` are as read_array gives them. Only the floats that differ are stored.
static void write_array(const mesh_writer *work, trw_plain_array array, size_t lane_count,
                        const void *old, const void *new)
{
    if (!array.stride || !old || !new)
        return;
    trw_task scratch = trw_task_begin(work->task);
    size_t size = size_of(array, work->mesh, lane_count);
    uint8_t *data = trw_allocate_raw(&scratch, size);
    if (data && trw_source_read(&scratch, work->source, array.offset, data, size)) {
        for (size_t i = 0; i < work->shape.stored.count * lane_count; i++) {
            size_t vertex = work->shape.stored.items[i / lane_count];
            float value = ((const float *)new)[i];
            if (value != ((const float *)old)[i])
                (work->mesh->pieces.items->is_big_endian ? trw_set_be32 : trw_set_le32)(
                    data + vertex * array.stride + 4 * (i % lane_count), trw_float_bits(value));
        }
        trw_overwrite(work->task, work->edit, work->edit->file->node, array.offset,
                      (trw_bytes){data, size}, 32);
    }
    trw_task_join(work->task, &scratch);
}

static bool write_mesh(trw_task *task, const trw_find *find, trw_edit *edit, size_t index)
{
    const trw_plain_mesh *mesh = &((const trw_plain_meshes *)find->data)->items[index];
    const trw_primitive *old = edit->model.old.meshes.items[index].primitives.items;
    const trw_primitive *new = edit->model.fitted.meshes.items[index].primitives.items;
    trw_task scratch = trw_task_begin(task);
    mesh_writer work = {task, edit, find->source, mesh, topology_of(&scratch, find->source, mesh)};
    write_array(&work, mesh->positions, 3, old->positions, new->positions);
    write_array(&work, mesh->normals, 3, old->normals, new->normals);
    write_array(&work, mesh->uvs, 2, old->uvs[0], new->uvs[0]);
    return trw_task_join(task, &scratch);
}

bool trw_write_plain_meshes(trw_task *task, const trw_find *find, trw_edit *edit)
{
    for (size_t i = 0; i < edit->model.old.meshes.count; i++) {
        const trw_model_change *change = trw_change_of_mesh(&edit->model, i);
        if (change && !(trw_fits_in_place(task, change) && write_mesh(task, find, edit, i)))
            return trw_prefix_failure(task, "mesh %s", edit->model.old.meshes.items[i].name);
    }
    return true;
}
