#include "fit/model/rough_normals.h"

#define SLIVER_WIDTH 0.05F // of its length
#define FOLD_COSINE 0.3F   // between a face and the normal at one of its corners

bool *trw_find_pinches(trw_task *task, const trw_flat_mesh *old, const trw_face_matches *pairs)
{
    bool *is_pinched = trw_new(task, bool, pairs->place_count);
    for (size_t f = 0; is_pinched && f < old->faces.count; f++) {
        const trw_flat_face *face = &old->faces.items[f];
        uint32_t at[3];
        for (size_t k = 0; k < 3; k++)
            at[k] = pairs->old_places[face->corners[k]];
        for (size_t k = 0; k < 3 && !face->is_point; k++)
            is_pinched[at[k]] |= at[k] == at[(k + 1) % 3];
    }
    return is_pinched;
}

void trw_mark_slivers_and_folds(const trw_flat_mesh *old, const trw_face_matches *pairs,
                                bool *marks)
{
    for (size_t f = 0; f < old->faces.count; f++) {
        const uint32_t *corners = old->faces.items[f].corners;
        const trw_flat_vertex *vertices = old->vertices.items;
        trw_vec3 sides[3];
        float longest = 0;
        for (size_t k = 0; k < 3; k++) {
            sides[k] = trw_subtract(vertices[corners[(k + 1) % 3]].position,
                                    vertices[corners[k]].position);
            longest = fmaxf(longest, trw_dot(sides[k], sides[k]));
        }
        trw_vec3 across = trw_cross(sides[0], sides[1]);
        float area = trw_length(across);
        for (size_t k = 0; k < 3; k++)
            marks[pairs->old_places[corners[k]]] |=
                !(area > SLIVER_WIDTH * longest &&
                  trw_dot(across, vertices[corners[k]].normal) > FOLD_COSINE * area);
    }
}
