// Finds room in a palette for colours that it lacks, with the least harm to those that it has.

#ifndef TRW_FIT_PICTURE_QUANTIZE_H
#define TRW_FIT_PICTURE_QUANTIZE_H

#include "asset/picture.h"

typedef struct trw_swatch {
    trw_color color;
    uint32_t weight; // how many pixels have it
    uint8_t index;   // the answer
} trw_swatch;

typedef TRW_LIST(trw_swatch) trw_swatches;

typedef struct trw_palette_plan {
    trw_color *colors; // changed in place
    uint32_t size;
    uint32_t first_free; // the entries before this one never change
    uint32_t uses[TRW_MAX_COLORS];
    bool may_evict; // a little-used entry may go to a colour that needs it far more
    trw_color (*nearest)(trw_color color);

    // The answer
    uint8_t moves[TRW_MAX_COLORS]; // where the pixels of each entry go
    bool is_exact;
} trw_palette_plan;

// A visible colour is never given a transparent entry.
TRW_MUST_USE bool trw_quantize(trw_task *task, trw_palette_plan *plan, trw_swatches *lacking);

#endif
