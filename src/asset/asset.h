// What a format decodes: one picture or one model.

#ifndef TRW_ASSET_ASSET_H
#define TRW_ASSET_ASSET_H

#include "asset/model.h"
#include "asset/picture.h"

typedef struct trw_asset {
    trowel_kind kind; // says which of the two is filled in
    trw_picture picture;
    trw_model model;
} trw_asset;

// The one gate between formats and writers. It refuses an index that leads nowhere, and mends, in
// place, the numbers that glTF forbids: NaN, normals and rotations not of unit length, colours
// outside 0 to 1, and weights that do not sum to 1. So a model's arrays must be the task's own.
TRW_MUST_USE bool trw_asset_validate(trw_task *task, trw_asset *asset);

#endif
