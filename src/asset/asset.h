// What a format decodes: one picture or one model.

#ifndef TRW_ASSET_ASSET_H
#define TRW_ASSET_ASSET_H

#include "asset/model.h"
#include "asset/picture.h"

// One step of an animated picture.
typedef struct trw_picture_frame {
    const uint8_t *indices; // of the picture's size, and in its palettes
    uint16_t duration;      // in sixtieths of a second
} trw_picture_frame;

typedef struct trw_asset {
    trowel_kind kind; // says which of the two is filled in
    trw_picture picture;
    trw_model model;
    TRW_LIST(trw_picture_frame) frames; // if the picture moves; it is then the first of them
} trw_asset;

// The one gate between formats and writers. It refuses an index that leads nowhere, and mends, in
// place, the numbers that glTF forbids: NaN, normals and rotations not of unit length, colours
// outside 0 to 1, and weights that do not sum to 1. So a model's arrays must be the task's own.
TRW_MUST_USE bool trw_asset_validate(trw_task *task, trw_asset *asset);

#endif
