// BC1, BC2 and BC3, better known as DXT1, DXT3 and DXT5: blocks of 4x4 pixels.

#ifndef TRW_CODEC_BCN_H
#define TRW_CODEC_BCN_H

#include "asset/picture.h"

typedef enum trw_bcn { TRW_BC1, TRW_BC2, TRW_BC3 } trw_bcn;

enum { TRW_BCN_SIDE = 4, TRW_BCN_PIXELS = 16 };

static inline size_t trw_bcn_block_size(trw_bcn kind)
{
    return kind == TRW_BC1 ? 8 : 16;
}

// How many blocks cover a width or a height.
static inline uint32_t trw_bcn_blocks(uint32_t pixels)
{
    return pixels / TRW_BCN_SIDE + (pixels % TRW_BCN_SIDE != 0);
}

// Fills a picture of direct colours from all its blocks, in rows.
void trw_bcn_decode(trw_bcn kind, const uint8_t *blocks, trw_picture *picture);

// Makes one block show these 16 colours, as nearly as it can. Its alphas keep their bytes if only
// colours change, and the other way round. In BC1, an alpha below 128 is a hole.
void trw_bcn_update(trw_bcn kind, const trw_color *colors, uint8_t *block);

// Decodes blocks that lie side by side into four rows of pixels, `stride` pixels apart.
typedef void trw_bcn_row_decoder(trw_bcn kind, const uint8_t *blocks, size_t count, trw_color *out,
                                 size_t stride);

trw_bcn_row_decoder trw_bcn_decode_row;                    // in plain C
trw_bcn_row_decoder *trw_bcn_vector_decoder(trw_bcn kind); // or NULL, on this processor

#endif
