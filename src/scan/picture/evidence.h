// Weighs one guess at a picture: its pixels, what lies at its ends, and what a header says.

#ifndef TRW_SCAN_PICTURE_EVIDENCE_H
#define TRW_SCAN_PICTURE_EVIDENCE_H

#include "scan/picture/region.h"

// A block, with the colours of its first palette in the order of the indices.
typedef struct trw_loaded_palette {
    trw_palette_block block;
    trw_color colors[TRW_MAX_COLORS];
} trw_loaded_palette;

void trw_load_first_palette(const trw_region *region, trw_palette_block block,
                            trw_loaded_palette *out);

static inline size_t trw_bytes_for(const trw_palette_block *block, size_t pixel_count)
{
    return block->color_count == 16 ? pixel_count / 2 : pixel_count;
}

static inline size_t trw_size_for(const trw_palette_block *block, const trw_size_field *field)
{
    return trw_bytes_for(block, (size_t)field->width * field->height);
}

// Looks at `size` bytes from `start`. A field fixes the shape, and may be NULL. Gives false if they
// are no picture. Otherwise the guess has its shape, its mip levels, and the evidence of its pixels
// and palette.
bool trw_look_at(trw_region *region, const trw_loaded_palette *loaded, int64_t start, size_t size,
                 const trw_size_field *field, trw_guess *guess);

float trw_weigh_start(const trw_region *region, const trw_guess *guess);
float trw_weigh_end(const trw_region *region, const trw_guess *guess);
float trw_weigh_header(const trw_region *region, const trw_guess *guess);

// Adds those three and `more` to its evidence, and keeps it if it may yet be chosen.
void trw_add_guess(trw_region *region, trw_guess guess, float more);

// With so many mip levels, each a quarter of the one before.
static inline size_t trw_size_with_levels(size_t size, uint32_t level_count)
{
    size_t sum = 0;
    for (uint32_t level = 0; level < level_count; level++)
        sum += size >> 2 * level;
    return sum;
}

#endif
