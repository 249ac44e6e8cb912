#include "base/endian.h"
#include "codec/bcn.h"

#define STB_DXT_STATIC
#define STB_DXT_IMPLEMENTATION
#include <stb/stb_dxt.h>

enum { HALF_BLOCK = 8, HOLE = 3 };

static bool is_hole(trw_color color)
{
    return color.alpha < 128;
}

static int distance(trw_color a, trw_color b)
{
    return (a.red - b.red) * (a.red - b.red) + (a.green - b.green) * (a.green - b.green) +
           (a.blue - b.blue) * (a.blue - b.blue);
}

static void decode(trw_bcn kind, const uint8_t *block, trw_color *colors)
{
    trw_bcn_decode(kind, block, &(trw_picture){TRW_BCN_SIDE, TRW_BCN_SIDE, .colors = colors});
}

// With the smaller end first, a BC1 block has three colours and a hole.
static void punch_holes(const trw_color *colors, uint8_t *block)
{
    uint16_t first = trw_le16(block);
    uint16_t second = trw_le16(block + 2);
    trw_set_le16(block, TRW_MIN(first, second));
    trw_set_le16(block + 2, TRW_MAX(first, second));
    trw_set_le32(block + 4, 0 | 1 << 2 | 2 << 4); // so that the first pixels show the three
    trw_color palette[TRW_BCN_PIXELS];
    decode(TRW_BC1, block, palette);
    uint32_t choices = 0;
    for (size_t i = 0; i < TRW_BCN_PIXELS; i++) {
        uint32_t best = 0;
        for (uint32_t k = 1; k < HOLE; k++)
            best = distance(colors[i], palette[k]) < distance(colors[i], palette[best]) ? k : best;
        choices |= (is_hole(colors[i]) ? HOLE : best) << 2 * i;
    }
    trw_set_le32(block + 4, choices);
}

static void encode_colors(const trw_color *colors, bool may_have_holes, uint8_t *block)
{
    trw_color solid[TRW_BCN_PIXELS];
    trw_color stand_in = {0};
    bool has_holes = false;
    for (size_t i = 0; i < TRW_BCN_PIXELS; i++)
        stand_in = is_hole(colors[i]) ? stand_in : colors[i];
    for (size_t i = 0; i < TRW_BCN_PIXELS; i++) {
        bool is_left_out = may_have_holes && is_hole(colors[i]);
        solid[i] = is_left_out ? stand_in : colors[i];
        solid[i].alpha = 255;
        has_holes |= is_left_out;
    }
    stb_compress_dxt_block(block, &solid->red, false, STB_DXT_HIGHQUAL);
    if (has_holes)
        punch_holes(colors, block);
}

static void encode_alphas(trw_bcn kind, const trw_color *colors, uint8_t *block)
{
    uint8_t alphas[TRW_BCN_PIXELS];
    for (size_t i = 0; i < TRW_BCN_PIXELS; i++)
        alphas[i] = (uint8_t)(kind == TRW_BC2 ? (colors[i].alpha + 8) / 17 : colors[i].alpha);
    if (kind == TRW_BC2)
        trw_pack_nibbles(block, alphas, TRW_BCN_PIXELS);
    else
        stb_compress_bc4_block(block, alphas);
}

void trw_bcn_update(trw_bcn kind, const trw_color *colors, uint8_t *block)
{
    trw_color old[TRW_BCN_PIXELS];
    decode(kind, block, old);
    bool colors_differ = false;
    bool alphas_differ = false;
    for (size_t i = 0; i < TRW_BCN_PIXELS; i++) {
        colors_differ |= distance(colors[i], old[i]) != 0;
        alphas_differ |= colors[i].alpha != old[i].alpha;
    }
    if (kind == TRW_BC1 && (colors_differ || alphas_differ))
        encode_colors(colors, true, block);
    if (kind != TRW_BC1 && colors_differ)
        encode_colors(colors, false, block + HALF_BLOCK);
    if (kind != TRW_BC1 && alphas_differ)
        encode_alphas(kind, colors, block);
}
