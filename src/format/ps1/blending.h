// Bit 15 of a palette's cells, which asks for blending and which no PNG shows.

#ifndef TRW_FORMAT_PS1_BLENDING_H
#define TRW_FORMAT_PS1_BLENDING_H

#include "codec/vram.h"

// For trw_picture_rules: a flag for each entry of `old`, of which `count` have cells.
TRW_MUST_USE bool *trw_ps1_read_blending(trw_task *task, const trw_picture *old,
                                         const uint8_t *cells, size_t count);

// Stores colours and their flags.
void trw_ps1_encode_palettes(uint8_t *cells, const trw_color *colors, const bool *blends,
                             size_t count);

// Prepares new cells for trw_ps1_encode_colors, so that they blend if most of the old ones do.
void trw_ps1_fill_like(uint8_t *cells, size_t count, const uint8_t *old, size_t old_count);

#endif
