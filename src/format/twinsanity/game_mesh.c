#include "format/twinsanity/game_mesh.h"

#include "format/twinsanity/build.h"

trw_mesh trw_twin_unbaked(trw_task *task, const trw_mesh *mesh, const trw_matrix *baked)
{
    trw_matrix inverse;
    if (!baked)
        return *mesh;
    trw_mesh copy = {.name = mesh->name};
    if (!trw_matrix_invert(baked, &inverse))
        trw_set_failure(task, TROWEL_REFUSED, "its placement flattens it; edit another copy");
    for (size_t i = 0; i < mesh->primitives.count && trw_ok(task); i++) {
        trw_primitive primitive = trw_twin_bake(task, &mesh->primitives.items[i], &inverse);
        trw_append(task, &copy.primitives, primitive);
    }
    return copy;
}

static bool has_tint(const trw_primitive *primitive, const trw_vec4 *tints)
{
    trw_vec4 tint = primitive->material == TRW_NONE || trw_primitive_is_empty(primitive)
                        ? (trw_vec4){1, 1, 1, 1}
                        : tints[primitive->material];
    return tint.x != 1 || tint.y != 1 || tint.z != 1 || tint.w != 1;
}

bool trw_twin_is_tinted(const trw_mesh *mesh, const trw_vec4 *tints)
{
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        if (has_tint(&mesh->primitives.items[p], tints))
            return true;
    }
    return false;
}

trw_mesh trw_twin_tinted(trw_task *task, const trw_mesh *mesh, const trw_vec4 *tints)
{
    trw_mesh copy = {mesh->name, .morph_count = mesh->morph_count};
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        trw_primitive primitive = mesh->primitives.items[p];
        const trw_vec4 *old = primitive.colors;
        bool is_tinted = has_tint(&primitive, tints);
        if (is_tinted && !old)
            trw_set_failure(task, TROWEL_REFUSED,
                            "a tint is stored in the vertex colours; convert it without "
                            "--plain-skins");
        if (is_tinted)
            primitive.colors = trw_new(task, trw_vec4, primitive.vertex_count);
        for (size_t i = 0; is_tinted && old && primitive.colors && i < primitive.vertex_count;
             i++) {
            trw_vec4 tint = tints[primitive.material];
            primitive.colors[i] = (trw_vec4){old[i].x * tint.x, old[i].y * tint.y,
                                             old[i].z * tint.z, old[i].w * tint.w};
        }
        trw_append(task, &copy.primitives, primitive);
    }
    return copy;
}
