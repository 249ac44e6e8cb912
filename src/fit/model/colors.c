#include "fit/model/colors.h"

#include "fit/model/points.h"

#define TOLERANCE 0.005F // of a root: a little more than half a step of an sRGB byte

// Roots are spaced about as evenly as the bytes in which Blender keeps a colour.
static trw_vec3 root_of(const trw_flat_vertex *vertex)
{
    trw_vec4 color = vertex->has_color ? vertex->color : (trw_vec4){1, 1, 1, 1};
    return (trw_vec3){sqrtf(color.x), sqrtf(color.y), sqrtf(color.z)};
}

static bool is_white(trw_vec3 root)
{
    return trw_gap(root, (trw_vec3){1, 1, 1}) <= TOLERANCE;
}

// Scrambling moves colours about, and makes no new ones. New corners are white, or a blend.
static bool has_new_colors(trw_task *task, const trw_flat_mesh *old, const trw_flat_mesh *edited)
{
    trw_point_set known = {task, .tolerance = TOLERANCE};
    trw_box all = TRW_EMPTY_BOX;
    for (size_t i = 0; i < old->vertices.count; i++) {
        trw_point_set_add(&known, root_of(&old->vertices.items[i]));
        trw_extend_box(&all, root_of(&old->vertices.items[i]));
    }
    bool has_new_corners = edited->faces.count != old->faces.count;
    for (size_t i = 0; i < edited->vertices.count; i++) {
        trw_vec3 root = root_of(&edited->vertices.items[i]);
        if (edited->vertices.items[i].has_scrambled_color &&
            trw_point_set_find(&known, root, 2) == TRW_NONE &&
            !(has_new_corners && (is_white(root) || trw_box_gap(all, root) <= TOLERANCE)))
            return true;
    }
    return false;
}

// The export shows the colours of the first corners, as many as there are vertices. If those
// varied and now do not, the mesh was filled with one of its own colours.
static bool is_filled(const trw_flat_mesh *old, const trw_flat_mesh *edited)
{
    trw_box before = TRW_EMPTY_BOX;
    trw_box after = TRW_EMPTY_BOX;
    for (size_t i = 0; i < edited->vertices.count; i++)
        trw_extend_box(&after, root_of(&edited->vertices.items[i]));
    size_t surely_shown = TRW_MIN(old->vertices.count, 3 * old->faces.count) / 2;
    for (size_t corner = 0; corner < surely_shown; corner++)
        trw_extend_box(
            &before,
            root_of(&old->vertices.items[old->faces.items[corner / 3].corners[corner % 3]]));
    return edited->faces.count == old->faces.count && surely_shown > 0 &&
           trw_gap(after.low, after.high) == 0 && trw_gap(before.low, before.high) > 4 * TOLERANCE;
}

// In a mesh that has colours only with some of its materials. Faces that were given one of the
// others bring their old colours along, which is no paint.
static bool has_paint_on_bare_faces(trw_task *task, const trw_flat_mesh *old,
                                    const trw_flat_mesh *edited)
{
    trw_map bare = {0};
    for (size_t f = 0; f < old->faces.count; f++) {
        if (!old->vertices.items[old->faces.items[f].corners[0]].has_color)
            trw_map_set(task, &bare, old->faces.items[f].material, 0);
    }
    trw_point_set known = {task, .tolerance = TOLERANCE};
    for (size_t i = 0; bare.count > 0 && i < old->vertices.count; i++)
        trw_point_set_add(&known, root_of(&old->vertices.items[i]));
    for (size_t corner = 0; bare.count > 0 && corner < 3 * edited->faces.count; corner++) {
        const trw_flat_face *face = &edited->faces.items[corner / 3];
        if (trw_map_get(&bare, face->material) != TRW_ABSENT &&
            trw_point_set_find(&known, root_of(&edited->vertices.items[face->corners[corner % 3]]),
                               2) == TRW_NONE)
            return true;
    }
    return false;
}

bool trw_check_colors(trw_task *task, const char *name, const trw_flat_mesh *old,
                      trw_flat_mesh *edited)
{
    bool had_colors = false;
    bool has_colors = false;
    bool is_scrambled = false;
    for (size_t i = 0; i < old->vertices.count; i++)
        had_colors |= old->vertices.items[i].has_color;
    for (size_t i = 0; i < edited->vertices.count; i++) {
        has_colors |= !is_white(root_of(&edited->vertices.items[i]));
        is_scrambled |= edited->vertices.items[i].has_scrambled_color;
    }
    name = name ? name : "";
    if (has_colors && !had_colors)
        return trw_fail(task, TROWEL_REFUSED,
                        "the mesh \"%s\" has vertex colours, and the game's has no room for any; "
                        "remove the colour attribute",
                        name);
    if (is_scrambled && (has_new_colors(task, old, edited) || is_filled(old, edited)))
        return trw_fail(task, TROWEL_REFUSED,
                        "the mesh \"%s\" has painted vertex colours, which Blender 3.4 scrambles "
                        "as it exports; use another version, or convert the colour attribute to "
                        "the domain Vertex and the type Color",
                        name);
    if (has_colors && !is_scrambled && has_paint_on_bare_faces(task, old, edited))
        return trw_fail(task, TROWEL_REFUSED,
                        "the mesh \"%s\" has vertex colours on faces whose material has no room "
                        "for any; paint those white",
                        name);
    for (size_t i = 0; i < edited->vertices.count; i++) {
        trw_flat_vertex *vertex = &edited->vertices.items[i];
        if (vertex->has_scrambled_color) {
            vertex->has_color = false;
            vertex->color = (trw_vec4){0};
        }
    }
    return trw_ok(task);
}
