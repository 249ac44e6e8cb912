// The pictures that may be in video memory when a TMD is drawn.

#ifndef TRW_FORMAT_TMD_PICTURES_H
#define TRW_FORMAT_TMD_PICTURES_H

#include "format/ps1/tim_layout.h"
#include "tree/node.h"

// A TIM, a PXL or a CLT.
typedef struct trw_tmd_picture {
    const trw_node *file, *picture;
    trw_tim tim;
} trw_tmd_picture;

typedef struct trw_tmd_pictures {
    TRW_LIST(trw_tmd_picture) list; // those of a folder in the order of their names
    const uint8_t *vram;            // all of it, from a dump; or NULL
    const trw_task *listing;        // has heard of what could not be read
} trw_tmd_pictures;

// Those within the model's own file, those beside it, and those of --with: the nearest first.
enum { TRW_TMD_PLACES = 3 };

TRW_MUST_USE bool trw_tmd_find_pictures(trw_task *task, const trw_node *model,
                                        const trw_tmd_pictures *places[TRW_TMD_PLACES]);

#endif
