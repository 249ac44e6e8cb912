#include "format/kri/bls.h"

#include <inttypes.h>
#include <math.h>

#include "scan/scanned_model.h"

enum {
    VERTEX_SIZE = 32,
    ZERO_AT = 12,
    NORMAL_AT = 16,
    MIN_RUN = 4,
    LONGEST_GAP = 64 << 10, // without a table, nothing else says where a BLS ends
};

static trw_vec3 vector_at(const uint8_t *at)
{
    return (trw_vec3){trw_float_from_bits(trw_le32(at)), trw_float_from_bits(trw_le32(at + 4)),
                      trw_float_from_bits(trw_le32(at + 8))};
}

static bool is_vertex(const uint8_t *at)
{
    if (!at || trw_le32(at + ZERO_AT) != 0)
        return false;
    trw_vec3 position = vector_at(at);
    trw_vec3 normal = vector_at(at + NORMAL_AT);
    return fabsf(trw_dot(normal, normal) - 1) < 0.02F && trw_dot(position, position) < 1e16F;
}

static uint64_t run_at(trw_window *window, uint64_t start, uint64_t end)
{
    uint64_t at = start;
    while (trw_fits(at, VERTEX_SIZE, end) && is_vertex(trw_peek(window, at, VERTEX_SIZE)))
        at += VERTEX_SIZE;
    return (at - start) / VERTEX_SIZE;
}

void trw_bls_find_runs(trw_task *task, trw_window *window, uint64_t start, uint64_t end,
                       trw_finds *finds)
{
    for (uint64_t at = start; at < end && at - start < LONGEST_GAP && trw_ok(task);) {
        uint64_t count = run_at(window, at, end);
        if (count < MIN_RUN) {
            at += 4;
            continue;
        }
        trw_find find = {
            .kind = TROWEL_MODEL,
            .offset = at,
            .size = count * VERTEX_SIZE,
            .reading = trw_format_text(task, "BLS, %" PRIu64 " points with normals", count),
            .confidence = 0.9,
            .finder = &trw_finder_bls,
            .source = window->whole,
            .entry = TRW_ABSENT,
        };
        trw_append(task, finds, find);
        start = at += find.size;
    }
}

bool trw_bls_add_points(trw_task *task, const trw_find *find, trw_model *model, uint32_t parent)
{
    trw_primitive points = {TRW_NONE, .is_points = true, (size_t)(find->size / VERTEX_SIZE)};
    if (!trw_within_limit(task, TRW_LIMIT_VERTICES, points.vertex_count))
        return false;
    trw_reader run = trw_reader_load(task, find->source, find->offset, find->size, "vertices");
    const uint8_t *vertices = trw_read_array(&run, points.vertex_count, VERTEX_SIZE, "vertices");
    points.positions = trw_new(task, trw_vec3, points.vertex_count);
    points.normals = trw_new(task, trw_vec3, points.vertex_count);
    if (!vertices || !points.positions || !points.normals)
        return false;
    for (size_t i = 0; i < points.vertex_count; i++) {
        points.positions[i] = vector_at(vertices + i * VERTEX_SIZE);
        points.normals[i] = vector_at(vertices + i * VERTEX_SIZE + NORMAL_AT);
    }
    trw_mesh mesh = {.name = trw_format_text(task, "%08" PRIx64, find->offset)};
    trw_object *object = trw_model_add_object(task, model, mesh.name, parent);
    mesh.origin = find;
    if (!object || !trw_append(task, &mesh.primitives, points) ||
        !trw_append(task, &model->meshes, mesh))
        return false;
    object->mesh = trw_last(model->meshes);
    return true;
}

static void set_vector(uint8_t *at, trw_vec3 vector)
{
    trw_set_le32(at, trw_float_bits(vector.x));
    trw_set_le32(at + 4, trw_float_bits(vector.y));
    trw_set_le32(at + 8, trw_float_bits(vector.z));
}

// Editors keep no normals for loose points. Moved ones then come with "up", and keep their old.
static bool write_points(trw_task *task, const trw_find *find, trw_edit *edit)
{
    size_t index = 0;
    while (edit->model.old.meshes.items[index].origin != find)
        index++;
    const trw_model_change *change = trw_change_of_mesh(&edit->model, index);
    const trw_mesh *edited = &edit->model.fitted.meshes.items[index];
    if (!change)
        return true;
    if (change->details & TRW_NEW_FACES)
        return trw_fail(task, TROWEL_REFUSED, "the points of %s can only be moved, but %s",
                        edited->name, change->new_topology);
    if (!trw_fits_in_place(task, change))
        return trw_prefix_failure(task, "mesh %s", edited->name);
    const trw_vec3 *old_normals = edit->model.old.meshes.items[index].primitives.items->normals;
    const trw_vec3 up = {0, 1, 0};
    const trw_primitive *points = edited->primitives.items;
    uint8_t *vertices = trw_allocate_raw(task, find->size);
    if (!vertices ||
        !trw_source_read(task, find->source, find->offset, vertices, (size_t)find->size))
        return false;
    for (size_t i = 0; i < points->vertex_count; i++) {
        uint8_t *at = vertices + i * VERTEX_SIZE;
        set_vector(at, points->positions[i]);
        trw_vec3 normal = points->normals[i];
        bool is_made_up = !(change->details & TRW_NEW_NORMALS) && trw_same_point(normal, up);
        if (!is_made_up && !trw_same_point(normal, old_normals[i]))
            set_vector(at + NORMAL_AT, normal);
    }
    return trw_overwrite(task, edit, edit->file->node, find->offset,
                         (trw_bytes){vertices, (size_t)find->size}, 32);
}

const trw_finder trw_finder_bls = {.write = write_points};
