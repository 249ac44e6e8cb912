// A pixel's texel is floor((origin + distance * scale) / 256) modulo the texture's size, on each
// axis. Only the first pixel needs that formula: the others follow by adding and wrapping.

#include "format/lemmings/sampler.h"

#include "base/vector.h"

enum { STRIP_WIDTH = 2048 };

// A walk along one axis of the texture. `position` and `step` are both less than `period`.
typedef struct axis {
    uint64_t position;
    uint64_t step;
    uint64_t period;
    size_t stride; // in texels
} axis;

static uint64_t wrap(int64_t value, int64_t period)
{
    int64_t rest = value % period;
    return (uint64_t)(rest < 0 ? rest + period : rest);
}

static axis axis_at(int32_t origin, int32_t scale, int64_t distance, uint32_t size, size_t stride)
{
    int64_t period = (int64_t)size * TRW_ONE_TEXEL;
    return (axis){wrap(origin + distance * scale, period), wrap(scale, period), (uint64_t)period,
                  stride};
}

static size_t take_step(axis *walk)
{
    size_t texel = (size_t)(walk->position / TRW_ONE_TEXEL) * walk->stride;
    walk->position += walk->step;
    if (walk->position >= walk->period)
        walk->position -= walk->period;
    return texel;
}

static void fetch_inks(uint8_t *restrict inks, const trw_terrain_piece *piece, size_t row,
                       const size_t *columns, size_t count)
{
    const uint8_t *texels = piece->texture.data;
    const uint8_t *map = piece->map;
    if (piece->texture.has_nibbles) {
        for (size_t i = 0; i < count; i++) {
            size_t texel = row + columns[i];
            inks[i] = map[texels[texel / 2] >> (texel % 2 * 4) & 15];
        }
    } else {
        for (size_t i = 0; i < count; i++)
            inks[i] = map[texels[row + columns[i]]];
    }
}

#ifdef TRW_VECTOR_CODE
// Gives how many pairs it did.
TRW_VECTOR_CODE static size_t map_many_pairs(uint8_t *inks, const uint8_t *map,
                                             const uint8_t *pairs, size_t count)
{
    const trw_u8x16 table = trw_load_16(map);
    const trw_u8x16 doubling = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7};
    size_t done = 0;
    for (uint64_t eight; done + sizeof eight <= count; done += sizeof eight) {
        memcpy(&eight, pairs + done, sizeof eight);
        trw_u16x8 twice = (trw_u16x8)trw_look_up((trw_u8x16)(trw_u64x2){eight}, doubling);
        trw_u8x16 own = trw_look_up(table, (trw_u8x16)((twice & 0x000F) | (twice >> 4 & 0x0F00)));
        memcpy(inks + 2 * done, &own, sizeof own);
    }
    return done;
}
#endif

// Nearly every real piece is a 16-colour texture at its own size, whose texels come in pairs.
static void fetch_ink_pairs(uint8_t *restrict inks, const trw_terrain_piece *piece, size_t first,
                            size_t count)
{
    const uint8_t *pairs = piece->texture.data + first / 2;
    const uint8_t *map = piece->map;
    size_t i = 0;
#ifdef TRW_VECTOR_CODE
    i = trw_can_run_vector_code() ? map_many_pairs(inks, map, pairs, count / 2) : 0;
#endif
    for (; i < count / 2; i++) {
        inks[2 * i] = map[pairs[i] & 15];
        inks[2 * i + 1] = map[pairs[i] >> 4];
    }
}

// Masks in place of branches, so that this becomes vector code.
static void apply_inks(uint8_t *restrict pixels, const uint8_t *restrict inks, size_t count,
                       uint32_t flags)
{
    bool is_masked = flags & TRW_PIECE_IS_MASKED;
    bool is_behind = flags & TRW_PIECE_IS_BEHIND;
    uint8_t on_empty = !is_masked || is_behind ? 255 : 0;
    uint8_t on_drawn = !is_masked || !is_behind ? 255 : 0;
    uint8_t kept = flags & TRW_PIECE_ERASES ? 0 : 255;
    for (size_t i = 0; i < count; i++) {
        uint8_t touched = (inks[i] ? 255 : 0) & (pixels[i] ? on_drawn : on_empty);
        pixels[i] = (uint8_t)((pixels[i] & ~touched) | (inks[i] & kept & touched));
    }
}

// Every row of a strip takes the same columns, so they are worked out once.
static void draw_strip(trw_picture *canvas, const trw_terrain_piece *piece, int64_t left,
                       size_t width, int64_t top, int64_t bottom)
{
    const trw_texels *texture = &piece->texture;
    bool swaps = piece->flags & TRW_PIECE_SWAPS_AXES;
    int64_t across = left - piece->left;
    int64_t down = top - piece->top;
    axis x = axis_at(piece->origin_x, piece->scale_x, swaps ? down : across, texture->width, 1);
    axis y = axis_at(piece->origin_y, piece->scale_y, swaps ? across : down, texture->height,
                     texture->width);
    axis rightwards = swaps ? y : x;
    axis downwards = swaps ? x : y;

    size_t columns[STRIP_WIDTH];
    bool has_pairs = texture->has_nibbles && width % 2 == 0;
    for (size_t i = 0; i < width; i++) {
        columns[i] = take_step(&rightwards);
        has_pairs &= columns[i] == columns[0] + i;
    }

    uint8_t inks[STRIP_WIDTH];
    size_t fetched = 0;
    for (int64_t line = top; line <= bottom; line++) {
        size_t row = take_step(&downwards);
        if (has_pairs && (row + columns[0]) % 2 == 0)
            fetch_ink_pairs(inks, piece, row + columns[0], width);
        else if (line == top || row != fetched)
            fetch_inks(inks, piece, row, columns, width);
        fetched = row;
        apply_inks(canvas->indices + line * canvas->width + left, inks, width, piece->flags);
    }
}

void trw_draw_piece(trw_picture *canvas, const trw_terrain_piece *piece)
{
    int64_t top = TRW_MAX(piece->top, 0);
    int64_t bottom = TRW_MIN(piece->bottom, (int64_t)canvas->height - 1);
    int64_t right = TRW_MIN(piece->right, (int64_t)canvas->width - 1);
    for (int64_t left = TRW_MAX(piece->left, 0); left <= right && top <= bottom;
         left += STRIP_WIDTH)
        draw_strip(canvas, piece, left, (size_t)TRW_MIN(right - left + 1, STRIP_WIDTH), top,
                   bottom);
}
