// Finds tables of bones among unknown bytes: matrices, or quaternions with translations.

#ifndef TRW_SCAN_SHAPE_BONE_TABLES_H
#define TRW_SCAN_SHAPE_BONE_TABLES_H

#include "asset/model.h"

enum { TRW_MOST_BONES = 128 };

// One way to understand a table. Translations are in the game's units.
typedef struct trw_pose {
    size_t count;
    trw_matrix *matrices; // from each bone's space to the model's
    uint32_t *parents;    // an earlier bone or TRW_NONE; NULL if the table does not tell
} trw_pose;

typedef TRW_LIST(trw_pose) trw_poses;

static inline trw_matrix trw_scale_translation(trw_matrix matrix, float factor)
{
    for (size_t i = 12; i < 15; i++)
        matrix.m[i] *= factor;
    return matrix;
}

// `bytes` start with a whole word.
void trw_find_poses(trw_task *task, trw_bytes bytes, trw_poses *poses);

#endif
