// Weighs one guess at a picture: its pixels, what lies at its ends, and what a header says.

#ifndef TRW_SCAN_PICTURE_EVIDENCE_H
#define TRW_SCAN_PICTURE_EVIDENCE_H

#include "scan/picture/region.h"

// Looks at `size` bytes from `start`, with the first palette of a block, which `colors` holds. A
// field fixes the shape, and may be NULL. Gives false if they are no picture. Otherwise the guess
// has its shape, its mip levels, and the evidence of its pixels and palette.
bool trw_look_at(trw_region *region, const trw_palette_block *palette, const trw_color *colors,
                 int64_t start, size_t size, const trw_size_field *field, trw_guess *guess);

float trw_weigh_start(const trw_region *region, const trw_guess *guess);
float trw_weigh_end(const trw_region *region, const trw_guess *guess);
float trw_weigh_header(const trw_region *region, const trw_guess *guess);

// With so many mip levels, each a quarter of the one before.
static inline size_t trw_size_with_levels(size_t size, uint32_t level_count)
{
    size_t sum = 0;
    for (uint32_t level = 0; level < level_count; level++)
        sum += size >> 2 * level;
    return sum;
}

// Whether a word is like a header's field, or like padding.
static inline bool trw_is_sparse_word(const uint8_t *word)
{
    return !word[0] + !word[1] + !word[2] + !word[3] >= 2;
}

#endif
