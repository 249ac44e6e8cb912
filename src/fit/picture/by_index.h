// An indexed PNG that still has the indices of the indexed picture that it came from.

#ifndef TRW_FIT_PICTURE_BY_INDEX_H
#define TRW_FIT_PICTURE_BY_INDEX_H

#include "fit/picture/edited_png.h"

// How a PNG's palette compares with the old one.
typedef struct trw_palette_survey {
    bool has_old_indices; // both are indexed, and the editor did not renumber the colours
    bool is_used[TRW_MAX_COLORS];
    bool is_changed[TRW_MAX_COLORS]; // by the user, and not by an editor that tidied it
    unsigned changed_count;
    unsigned unused_changed_count;
} trw_palette_survey;

trw_palette_survey trw_survey_palette(const trw_picture *old, const trw_edited_png *png);

// Whether pixels move between entries of one colour on purpose.
bool trw_swaps_twin_indices(const trw_picture *old, const trw_edited_png *png,
                            const trw_palette_survey *survey);

// `fitted` has the PNG's size and the old palettes. The changed entries must be ones to store.
void trw_fit_by_index(const trw_picture *old, const trw_edited_png *png,
                      const trw_palette_survey *survey, const trw_picture_rules *rules,
                      trw_picture *fitted);

#endif
