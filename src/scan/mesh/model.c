#include "scan/mesh/model.h"

#include <inttypes.h>

#include "asset/srgb.h"
#include "scan/mesh/binding/bindings.h"
#include "scan/mesh/found/weld.h"
#include "scan/mesh/proportions.h"
#include "scan/scanned_model.h"
#include "scan/shape/arrange.h"
#include "scan/up_axis.h"

static trw_primitive primitive_of(trw_task *task, trw_model *model, const trw_welded_part *from,
                                  unsigned kind, const trw_binding *binding)
{
    size_t count = from->vertices.count;
    bool is_unlit = (kind & (TRW_HAS_COLOR | TRW_HAS_NORMAL)) == TRW_HAS_COLOR;
    trw_primitive out = {kind & TRW_HAS_UV ? trw_bound_material(task, model, binding, is_unlit)
                                           : trw_scanned_material(task, model, is_unlit),
                         kind & TRW_IS_POINT, count, trw_new(task, trw_vec3, count),
                         .index_count = from->indices.count};
    out.normals = kind & TRW_HAS_NORMAL ? trw_new(task, trw_vec3, count) : NULL;
    out.uvs[0] = kind & TRW_HAS_UV ? trw_new(task, trw_vec2, count) : NULL;
    out.colors = kind & TRW_HAS_COLOR ? trw_new(task, trw_vec4, count) : NULL;
    out.indices = out.is_points
                      ? NULL
                      : trw_copy(task, from->indices.items, out.index_count * sizeof(uint32_t));
    for (size_t i = 0; i < count && trw_ok(task); i++) {
        const trw_scanned_vertex *own = &from->vertices.items[i];
        out.positions[i] = own->position;
        if (out.normals)
            out.normals[i] = trw_normalize(own->normal, (trw_vec3){0});
        if (out.uvs[0])
            out.uvs[0][i] =
                (trw_vec2){own->uv.x * binding->uv_scale.x, own->uv.y * binding->uv_scale.y};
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
static size_t add_chain(trw_task *task, const trw_bindings *bindings, const trw_find *find,
                        size_t index, trw_model *model, uint32_t parent)
{
    const trw_found_meshes *found = find->data;
    const trw_found_chain *chain = &found->chains.items[index];
    trw_task scratch = trw_task_begin(task);
    trw_chain_reader *reader = trw_read_chain(&scratch, find, index);
    trw_batches batches = reader ? reader->batches : (trw_batches){0};
    trw_mesh mesh = {.name = trw_format_text(task, "%08" PRIx64, chain->offset)};
    const trw_rules *rules = NULL;
    size_t vertex_count = 0;
    for (trw_part_reader parts = trw_parts_of(bindings, chain); reader && trw_next_part(&parts);) {
        trw_welded_chain welded;
        trw_narrow_to_part(&parts, batches, reader);
        if (!trw_weld_chain(&scratch, reader, &welded))
            break;
        rules = rules ? rules : welded.rules;
        for (unsigned kind = 0; kind < TRW_VERTEX_KINDS; kind++) {
            vertex_count += welded.parts[kind].vertices.count;
            if (welded.parts[kind].vertices.count > 0)
                trw_append(task, &mesh.primitives,
                           primitive_of(task, model, &welded.parts[kind], kind, &parts.binding));
        }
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

bool trw_add_found_meshes(trw_task *task, const trw_file *file, const trw_find *find,
                          trw_model *model, uint32_t parent)
{
    const trw_found_meshes *found = find->data;
    size_t vertex_count = 0;
    size_t first = model->meshes.count;
    const trw_bindings *bindings = trw_bindings_of(task, file);
    if (!bindings)
        return false;
    for (size_t i = 0;
         i < found->chains.count && trw_within_limit(task, TRW_LIMIT_VERTICES, vertex_count); i++)
        vertex_count += add_chain(task, bindings, find, i, model, parent);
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
    const trw_found_meshes *found = find->data;
    if (!trw_add_found_meshes(task, file, find, &asset->model, TRW_NONE))
        return false;
    bool has_up = false;
    for (size_t i = 0; i < found->layouts.count; i++)
        has_up |= found->layouts.items[i]->has_up;
    return (!arranges(found) || trw_arrange(task, find, &asset->model, !has_up)) &&
           trw_turn_by_recipe(task, file, &file->entries.items[find->entry], &asset->model);
}
