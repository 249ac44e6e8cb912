#include "format/renderware/mesh_edit.h"

#include "asset/srgb.h"
#include "fit/model/points.h"

void trw_rw_take_vertex(const trw_rw_clump *clump, const trw_primitive *primitive, size_t number,
                        trw_rw_vertex *vertex)
{
    vertex->position = trw_rw_from_y_up(clump, primitive->positions[number]);
    if (primitive->normals)
        vertex->normal = trw_rw_from_y_up(clump, primitive->normals[number]);
    for (size_t set = 0; set < TRW_UV_SETS && primitive->uvs[set]; set++)
        vertex->uvs[set] = primitive->uvs[set][number];
    if (primitive->colors)
        vertex->color = trw_srgb_color(primitive->colors[number]);
    if (primitive->influences)
        vertex->influences = primitive->influences[number];
}

trw_vec3 trw_rw_target_position(const trw_rw_clump *clump, const trw_primitive *primitive,
                                size_t number, size_t target)
{
    trw_vec3 position = primitive->positions[number];
    if (target > 0 && primitive->morphs)
        position =
            trw_add(position, primitive->morphs[(target - 1) * primitive->vertex_count + number]);
    return trw_rw_from_y_up(clump, position);
}

void trw_rw_set_sphere(const trw_rw_mesh_edit *edit, size_t target, uint8_t *at)
{
    const trw_primitive *primitives = edit->fitted->primitives.items;
    size_t count = edit->fitted->primitives.count;
    trw_box box = TRW_EMPTY_BOX;
    for (size_t p = 0; p < count; p++) {
        for (size_t i = 0; i < primitives[p].vertex_count; i++)
            trw_extend_box(&box, trw_rw_target_position(edit->clump, &primitives[p], i, target));
    }
    trw_vec3 middle =
        box.low.x <= box.high.x ? trw_scale(trw_add(box.low, box.high), 0.5F) : (trw_vec3){0};
    float radius = 0;
    for (size_t p = 0; p < count; p++) {
        for (size_t i = 0; i < primitives[p].vertex_count; i++)
            radius =
                fmaxf(radius,
                      trw_length(trw_subtract(
                          trw_rw_target_position(edit->clump, &primitives[p], i, target), middle)));
    }
    trw_rw_set_vector(at, middle);
    trw_set_le32(at + 12, trw_float_bits(radius));
}
