#include "codec/bcn.h"

#include "base/endian.h"

static trw_color color_from_565(unsigned word)
{
    unsigned red = word >> 11;
    unsigned green = word >> 5 & 63;
    unsigned blue = word & 31;
    return (trw_color){(uint8_t)(red << 3 | red >> 2), (uint8_t)(green << 2 | green >> 4),
                       (uint8_t)(blue << 3 | blue >> 2), 255};
}

// `parts` of a to one of b.
static inline trw_color mix(trw_color a, trw_color b, unsigned parts)
{
    return (trw_color){(uint8_t)((parts * a.red + b.red) / (parts + 1)),
                       (uint8_t)((parts * a.green + b.green) / (parts + 1)),
                       (uint8_t)((parts * a.blue + b.blue) / (parts + 1)), 255};
}

static inline void decode_colors(const uint8_t *block, bool may_have_holes, trw_color *out,
                                 size_t stride)
{
    unsigned first = trw_le16(block);
    unsigned second = trw_le16(block + 2);
    trw_color palette[4] = {color_from_565(first), color_from_565(second)};
    if (may_have_holes && first <= second) {
        palette[2] = mix(palette[0], palette[1], 1);
    } else {
        palette[2] = mix(palette[0], palette[1], 2);
        palette[3] = mix(palette[1], palette[0], 2);
    }
    uint32_t choices = trw_le32(block + 4);
    for (size_t y = 0; y < TRW_BCN_SIDE; y++) {
        for (size_t x = 0; x < TRW_BCN_SIDE; x++, choices >>= 2)
            out[y * stride + x] = palette[choices & 3];
    }
}

static inline void decode_plain_alphas(const uint8_t *block, trw_color *out, size_t stride)
{
    uint64_t alphas = trw_le64(block);
    for (size_t y = 0; y < TRW_BCN_SIDE; y++) {
        for (size_t x = 0; x < TRW_BCN_SIDE; x++, alphas >>= 4)
            out[y * stride + x].alpha = (uint8_t)((alphas & 15) * 17);
    }
}

static inline void decode_mixed_alphas(const uint8_t *block, trw_color *out, size_t stride)
{
    unsigned first = block[0];
    unsigned second = block[1];
    uint8_t palette[8] = {block[0], block[1], [7] = 255};
    if (first > second) {
        for (unsigned k = 2; k < 8; k++)
            palette[k] = (uint8_t)(((8 - k) * first + (k - 1) * second) / 7);
    } else {
        for (unsigned k = 2; k < 6; k++)
            palette[k] = (uint8_t)(((6 - k) * first + (k - 1) * second) / 5);
    }
    uint64_t choices = trw_le64(block) >> 16;
    for (size_t y = 0; y < TRW_BCN_SIDE; y++) {
        for (size_t x = 0; x < TRW_BCN_SIDE; x++, choices >>= 3)
            out[y * stride + x].alpha = palette[choices & 7];
    }
}

void trw_bcn_decode_row(trw_bcn kind, const uint8_t *blocks, size_t count, trw_color *out,
                        size_t stride)
{
    for (size_t i = 0; i < count; i++, blocks += trw_bcn_block_size(kind), out += TRW_BCN_SIDE) {
        decode_colors(kind == TRW_BC1 ? blocks : blocks + 8, kind == TRW_BC1, out, stride);
        if (kind == TRW_BC2)
            decode_plain_alphas(blocks, out, stride);
        if (kind == TRW_BC3)
            decode_mixed_alphas(blocks, out, stride);
    }
}

void trw_bcn_decode(trw_bcn kind, const uint8_t *blocks, trw_picture *picture)
{
    trw_bcn_row_decoder *decode_row = trw_bcn_vector_decoder(kind);
    if (!decode_row)
        decode_row = trw_bcn_decode_row;
    size_t width = picture->width;
    size_t block_size = trw_bcn_block_size(kind);
    for (size_t y = 0; y < picture->height; y += TRW_BCN_SIDE) {
        trw_color *out = picture->colors + y * width;
        size_t rows = TRW_MIN(picture->height - y, TRW_BCN_SIDE);
        size_t whole = rows == TRW_BCN_SIDE ? width / TRW_BCN_SIDE : 0;
        decode_row(kind, blocks, whole, out, width);
        blocks += whole * block_size;
        // Blocks that reach past the edge
        for (size_t x = whole * TRW_BCN_SIDE; x < width; x += TRW_BCN_SIDE, blocks += block_size) {
            trw_color edge[TRW_BCN_PIXELS];
            decode_row(kind, blocks, 1, edge, TRW_BCN_SIDE);
            for (size_t row = 0; row < rows; row++)
                memcpy(out + row * width + x, edge + row * TRW_BCN_SIDE,
                       TRW_MIN(width - x, TRW_BCN_SIDE) * sizeof *out);
        }
    }
}
