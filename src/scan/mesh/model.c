#include "scan/mesh/model.h"

#include <inttypes.h>

#include "asset/srgb.h"
#include "scan/arrange.h"
#include "scan/mesh/found.h"
#include "scan/mesh/proportions.h"
#include "scan/mesh/reading/triangles.h"
#include "scan/scanned_model.h"

// What a vertex has. Vertices of one kind make one primitive.
enum { HAS_NORMAL = 1, HAS_UV = 2, HAS_COLOR = 4, IS_POINT = 8, KIND_COUNT = 16 };

typedef struct vertex {
    uint64_t position_key;
    trw_vec3 normal;
    trw_vec2 uv;
    trw_color color;
    // The members above tell vertices apart.
    trw_vec3 position;
    uint32_t index; // in the primitive, or TRW_NONE
    bool is_valid;
} vertex;

typedef struct part {
    TRW_LIST(vertex) vertices;
    TRW_LIST(uint32_t) indices;
    trw_map by_value;
} part;

typedef struct builder {
    trw_task *task;
    part parts[KIND_COUNT];
    vertex entries[2 + TRW_MAX_ENTRIES]; // the last two of the batch before, then this one's
} builder;

static float attribute_of(const trw_batch_view *view, const trw_field *field, unsigned cell,
                          unsigned entry)
{
    uint32_t number =
        trw_entry_number(view, field, cell, entry) & ~trw_flag_bits_of(view->reading, field, cell);
    bool is_number = !field->is_float || trw_is_plausible_float(number);
    return is_number ? trw_value_of(number, field->is_float) / field->unit + 0.0F : 0;
}

static trw_color color_of(const trw_batch_view *view, unsigned entry)
{
    const trw_field *field = &view->reading->color;
    uint8_t bytes[] = {0, 0, 0, UINT8_MAX};
    for (unsigned i = 0; i < field->cell_count; i++) {
        // The hardware takes the low byte of an integer, whatever its sign or width.
        float share =
            field->is_float || field->unit > UINT8_MAX + 1
                ? attribute_of(view, field, i, entry)
                : (float)(trw_entry_number(view, field, i, entry) & UINT8_MAX) / field->unit;
        bytes[i] = (uint8_t)(share >= 1 ? UINT8_MAX : share > 0 ? share * UINT8_MAX + 0.5F : 0);
    }
    return (trw_color){bytes[0], bytes[1], bytes[2], bytes[3]};
}

static vertex vertex_of(const trw_batch_view *view, unsigned entry)
{
    const trw_reading *reading = view->reading;
    vertex out = {.index = TRW_NONE};
    out.is_valid = view->vertices[entry] != TRW_NO_VERTEX &&
                   trw_vector_of(view, &reading->position, view->vertices[entry], &out.position);
    if (!out.is_valid)
        return out;
    out.position_key = trw_position_key(out.position, reading);
    if (reading->normal.cell_count)
        out.normal = (trw_vec3){attribute_of(view, &reading->normal, 0, entry),
                                attribute_of(view, &reading->normal, 1, entry),
                                attribute_of(view, &reading->normal, 2, entry)};
    if (reading->uv.cell_count)
        out.uv = (trw_vec2){attribute_of(view, &reading->uv, 0, entry),
                            attribute_of(view, &reading->uv, 1, entry)};
    if (reading->color.cell_count)
        out.color = color_of(view, entry);
    return out;
}

static uint32_t weld(trw_task *task, part *into, vertex *own)
{
    if (own->index != TRW_NONE)
        return own->index;
    size_t index = trw_map_add(task, &into->by_value, trw_hash(own, offsetof(vertex, position)),
                               into->vertices.count);
    if (index == into->vertices.count)
        trw_append(task, &into->vertices, *own);
    return own->index = (uint32_t)index;
}

static void add_triangle(trw_task *task, part *into, vertex *a, vertex *b, vertex *c)
{
    if (!a->is_valid || !b->is_valid || !c->is_valid || a->position_key == b->position_key ||
        b->position_key == c->position_key || a->position_key == c->position_key)
        return;
    trw_vec3 facing =
        trw_cross(trw_subtract(b->position, a->position), trw_subtract(c->position, a->position));
    bool is_turned = trw_dot(facing, trw_add(trw_add(a->normal, b->normal), c->normal)) < 0;
    vertex *corners[] = {a, is_turned ? c : b, is_turned ? b : c};
    for (size_t i = 0; i < TRW_COUNT(corners); i++)
        trw_append(task, &into->indices, weld(task, into, corners[i]));
}

static void add_batch(builder *work, const trw_batch_view *view)
{
    const trw_reading *reading = view->reading;
    part *into = &work->parts[(reading->normal.cell_count ? HAS_NORMAL : 0) |
                              (reading->uv.cell_count ? HAS_UV : 0) |
                              (reading->color.cell_count ? HAS_COLOR : 0) |
                              (reading->drawing == TRW_POINTS ? IS_POINT : 0)];
    vertex *entries = work->entries + 2;
    for (unsigned i = 0; i < view->entry_count; i++) {
        entries[i] = vertex_of(view, i);
        if (reading->drawing == TRW_POINTS && entries[i].is_valid)
            weld(work->task, into, &entries[i]);
    }
    trw_triangle triangles[TRW_MAX_ENTRIES];
    for (unsigned i = 0, count = trw_list_triangles(view, triangles); i < count; i++) {
        const int16_t *corners = triangles[i].corners;
        add_triangle(work->task, into, entries + corners[0], entries + corners[1],
                     entries + corners[2]);
    }
    memmove(work->entries, work->entries + view->entry_count, 2 * sizeof(vertex));
    work->entries[0].index = work->entries[1].index = TRW_NONE;
}

static trw_primitive primitive_of(trw_task *task, trw_model *model, const part *from, unsigned kind)
{
    size_t count = from->vertices.count;
    trw_primitive out = {
        trw_scanned_material(task, model, (kind & (HAS_COLOR | HAS_NORMAL)) == HAS_COLOR),
        kind & IS_POINT, count, trw_new(task, trw_vec3, count), .index_count = from->indices.count};
    out.normals = kind & HAS_NORMAL ? trw_new(task, trw_vec3, count) : NULL;
    out.uvs[0] = kind & HAS_UV ? trw_new(task, trw_vec2, count) : NULL;
    out.colors = kind & HAS_COLOR ? trw_new(task, trw_vec4, count) : NULL;
    out.indices = out.is_points
                      ? NULL
                      : trw_copy(task, from->indices.items, out.index_count * sizeof(uint32_t));
    for (size_t i = 0; i < count && trw_ok(task); i++) {
        const vertex *own = &from->vertices.items[i];
        out.positions[i] = own->position;
        if (out.normals)
            out.normals[i] = trw_normalize(own->normal, (trw_vec3){0});
        if (out.uvs[0])
            out.uvs[0][i] = own->uv;
        if (out.colors)
            out.colors[i] = trw_linear_color(own->color);
    }
    return out;
}

static void place_mesh(trw_task *task, trw_model *model, uint32_t parent, trw_mesh mesh,
                       const trw_rules *rules)
{
    trw_object *object = trw_model_add_object(task, model, mesh.name, parent);
    if (!object || !trw_append(task, &model->meshes, mesh))
        return;
    object->mesh = trw_last(model->meshes);
    object->transform.scale = rules->scale;
    if (rules->is_z_up)
        object->transform.rotation = TRW_Z_UP;
}

// Gives the count of vertices that it added.
static size_t add_chain(trw_task *task, const trw_find *find, size_t index, trw_model *model,
                        uint32_t parent)
{
    const trw_found_meshes *found = find->data;
    trw_task scratch = trw_task_begin(task);
    trw_chain_reader *reader = trw_read_chain(&scratch, find, index);
    builder *work = trw_allocate_raw(&scratch, sizeof *work);
    const trw_rules *rules = NULL;
    if (!reader || !work) {
        trw_task_join(task, &scratch);
        return 0;
    }
    memset(work, 0, offsetof(builder, entries) + 2 * sizeof(vertex));
    work->task = &scratch;
    while (trw_ok(&scratch) && trw_next_batch(reader)) {
        rules = rules ? rules : reader->rules;
        add_batch(work, &reader->view);
    }
    trw_mesh mesh = {.name =
                         trw_format_text(task, "%08" PRIx64, found->chains.items[index].offset)};
    size_t vertex_count = 0;
    for (unsigned kind = 0; kind < KIND_COUNT && trw_ok(&scratch); kind++) {
        vertex_count += work->parts[kind].vertices.count;
        if (work->parts[kind].vertices.count > 0)
            trw_append(task, &mesh.primitives, primitive_of(task, model, &work->parts[kind], kind));
    }
    if (trw_task_join(task, &scratch) && rules)
        place_mesh(task, model, parent, mesh, rules);
    return vertex_count;
}

static bool arranges(const trw_found_meshes *found)
{
    bool all_do = true;
    for (size_t i = 0; i < found->layouts.count; i++)
        all_do &= found->layouts.items[i]->arranges;
    return all_do;
}

// Chains share one range of numbers if no header lies between them, or if it takes all of them to
// fill the range. The model's last meshes and objects are those of the chains.
static void restore_proportions(const trw_found_meshes *found, trw_model *model)
{
    const trw_found_chain *chains = found->chains.items;
    size_t count = found->chains.count;
    trw_mesh *meshes = model->meshes.items + model->meshes.count - count;
    trw_object *objects = model->objects.items + model->objects.count - count;
    bool joins_chains = arranges(found);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        unsigned reached = trw_ends_reached(&meshes[first]);
        for (; joins_chains && end < count; end++) {
            bool is_unfinished = reached > 0 && reached < TRW_ALL_ENDS;
            if (!is_unfinished && chains[end].offset > chains[end - 1].end + TRW_QUADWORD)
                break;
            reached |= trw_ends_reached(&meshes[end]);
        }
        trw_vec3 stretch = trw_restore_proportions(meshes + first, end - first);
        for (size_t i = first; i < end; i++) {
            trw_vec3 *scale = &objects[i].transform.scale;
            *scale = (trw_vec3){scale->x * stretch.x, scale->y * stretch.y, scale->z * stretch.z};
        }
    }
}

bool trw_add_found_meshes(trw_task *task, const trw_find *find, trw_model *model, uint32_t parent)
{
    const trw_found_meshes *found = find->data;
    size_t vertex_count = 0;
    size_t first = model->meshes.count;
    for (size_t i = 0;
         i < found->chains.count && trw_within_limit(task, TRW_LIMIT_VERTICES, vertex_count); i++)
        vertex_count += add_chain(task, find, i, model, parent);
    for (size_t i = first; i < model->meshes.count; i++)
        model->meshes.items[i].origin = find;
    if (!trw_ok(task) || !trw_within_limit(task, TRW_LIMIT_VERTICES, vertex_count))
        return false;
    if (model->meshes.count - first == found->chains.count) // unless the file has changed
        restore_proportions(found, model);
    return true;
}

bool trw_decode_meshes(trw_task *task, const trw_file *file, const trw_find *find, trw_asset *asset)
{
    (void)file;
    const trw_found_meshes *found = find->data;
    if (!trw_add_found_meshes(task, find, &asset->model, TRW_NONE))
        return false;
    bool has_up = false;
    for (size_t i = 0; i < found->layouts.count; i++)
        has_up |= found->layouts.items[i]->has_up;
    return !arranges(found) || trw_arrange(task, &asset->model, !has_up);
}
