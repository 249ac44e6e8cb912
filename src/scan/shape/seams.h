// Puts each part of a model at the bone where its open edges meet those of the others.

#ifndef TRW_SCAN_SHAPE_SEAMS_H
#define TRW_SCAN_SHAPE_SEAMS_H

#include "scan/shape/bone_tables.h"

enum { TRW_MOST_PLACED_PARTS = 96 };

typedef struct trw_placing {
    const trw_pose *pose;
    float unit; // of the pose's translations, in the model
    // For each of the model's objects. Either may be TRW_NONE.
    uint32_t bones[TRW_MOST_PLACED_PARTS];
    uint32_t joined_to[TRW_MOST_PLACED_PARTS]; // the object at whose seam it was placed
    unsigned score;
    unsigned seam_count;
} trw_placing;

// False unless seams hold most of the parts together. Each object is a part, and has a mesh.
bool trw_place_by_seams(trw_task *task, const trw_model *model, const trw_poses *poses,
                        trw_placing *placing);

#endif
