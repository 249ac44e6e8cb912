#include "art.h"

#include <math.h>

uint32_t random_next(uint64_t *state)
{
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return (uint32_t)(bits >> 32);
}

uint32_t random_below(uint64_t *state, uint32_t bound)
{
    return (uint32_t)((uint64_t)random_next(state) * bound >> 32);
}

float random_between(uint64_t *state, float low, float high)
{
    return low + (high - low) * (float)(random_next(state) >> 8) / (1 << 24);
}

void random_fill(uint64_t *state, uint8_t *out, size_t size)
{
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)random_next(state);
}

static float clamp_share(float value)
{
    return fminf(fmaxf(value, 0), 1);
}

static float blend(float from, float to, float share)
{
    return from + (to - from) * share;
}

static float lattice(float x, float y, unsigned period, uint32_t seed)
{
    uint64_t state = (uint32_t)(int32_t)x % period << 16 ^ (uint32_t)(int32_t)y % period;
    state ^= (uint64_t)seed << 32;
    return random_between(&state, 0, 1);
}

static float smooth_noise(float x, float y, unsigned period, uint32_t seed)
{
    float left = floorf(x);
    float top = floorf(y);
    float across = (x - left) * (x - left) * (3 - 2 * (x - left));
    float down = (y - top) * (y - top) * (3 - 2 * (y - top));
    float rows[2];
    for (int i = 0; i < 2; i++)
        rows[i] = blend(lattice(left, top + (float)i, period, seed),
                        lattice(left + 1, top + (float)i, period, seed), across);
    return blend(rows[0], rows[1], down);
}

float art_noise(float x, float y, unsigned period, uint32_t seed)
{
    float sum = 0;
    for (unsigned octave = 0; octave < 5; octave++) {
        float scale = (float)(1U << octave);
        sum += smooth_noise(x * scale, y * scale, period << octave, seed + octave) / scale;
    }
    return sum * 16 / 31;
}

trw_color art_mix(trw_color from, trw_color to, float share)
{
    share = clamp_share(share);
    return (trw_color){(uint8_t)lroundf(blend(from.red, to.red, share)),
                       (uint8_t)lroundf(blend(from.green, to.green, share)),
                       (uint8_t)lroundf(blend(from.blue, to.blue, share)),
                       (uint8_t)lroundf(blend(from.alpha, to.alpha, share))};
}

void art_gradient(trw_color *out, size_t size, const trw_color *stops, size_t stop_count)
{
    for (size_t i = 0; i < size; i++) {
        float place = (float)(i * (stop_count - 1)) / (float)(size - 1);
        size_t stop = TRW_MIN((size_t)place, stop_count - 2);
        out[i] = art_mix(stops[stop], stops[stop + 1], place - (float)stop);
    }
}

// A picture whose pixels are places along one gradient. x and y run from 0 to 1.
static trw_picture paint(trw_task *task, trw_picture shape, const trw_color *stops,
                         size_t stop_count, float (*place)(float x, float y, uint32_t seed),
                         uint32_t seed)
{
    trw_picture picture = {0};
    if (!trw_picture_make_indexed(task, &picture, shape.width, shape.height, shape.palette_size, 1))
        return (trw_picture){0};
    art_gradient(picture.palettes, picture.palette_size, stops, stop_count);
    uint8_t *index = picture.indices;
    for (uint32_t y = 0; y < picture.height; y++) {
        for (uint32_t x = 0; x < picture.width; x++) {
            float share =
                place((float)x / (float)shape.width, (float)y / (float)shape.height, seed);
            *index++ = (uint8_t)lroundf(clamp_share(share) * (float)(picture.palette_size - 1));
        }
    }
    return picture;
}

static float island_height(float x, float y, uint32_t seed)
{
    float from_middle = hypotf(x - 0.5F, y - 0.5F);
    return 1.25F * art_noise(6 * x, 5 * y, 64, seed) + 0.1F - 1.9F * from_middle * from_middle;
}

trw_picture art_island(trw_task *task, uint32_t width, uint32_t height, uint32_t colors,
                       uint32_t seed)
{
    static const trw_color stops[] = {
        {16, 40, 88, 255},   {20, 56, 112, 255},   {28, 80, 136, 255},   {40, 112, 160, 255},
        {88, 168, 192, 255}, {232, 216, 160, 255}, {120, 168, 80, 255},  {64, 128, 64, 255},
        {48, 96, 56, 255},   {128, 112, 96, 255},  {248, 248, 248, 255},
    };
    trw_picture shape = {.width = width, .height = height, .palette_size = colors};
    return paint(task, shape, stops, TRW_COUNT(stops), island_height, seed);
}

static float sunset_light(float x, float y, uint32_t seed)
{
    for (uint32_t ridge = 0; ridge < 4; ridge++) {
        float depth = (float)ridge;
        if (y > 0.98F - 0.11F * depth - 0.26F * art_noise(x * (3 + depth), 0, 64, seed + ridge))
            return 0.02F + 0.09F * depth;
    }
    float from_sun = hypotf((x - 0.62F) * 4 / 3, y - 0.42F);
    float cloud = art_noise(3 * x, 14 * y, 64, seed + 9) - 0.5F;
    return from_sun < 0.11F ? 1 : 0.62F + 0.5F * y - 0.38F * from_sun + 0.14F * cloud;
}

trw_picture art_sunset(trw_task *task, uint32_t width, uint32_t height, uint32_t colors)
{
    static const trw_color stops[] = {{16, 16, 40, 255},   {56, 40, 88, 255},
                                      {128, 64, 120, 255}, {224, 96, 96, 255},
                                      {248, 168, 88, 255}, {255, 244, 200, 255}};
    trw_picture shape = {.width = width, .height = height, .palette_size = colors};
    return paint(task, shape, stops, TRW_COUNT(stops), sunset_light, 7);
}

static float brick_light(float x, float y, uint32_t seed)
{
    float row = floorf(4 * y);
    float along = 2 * x + fmodf(row, 2) / 2;
    float across = along - floorf(along);
    float down = 4 * y - row;
    if (across < 0.06F || down < 0.12F)
        return 0.05F;
    float bevel = across < 0.13F || down < 0.26F ? 0.2F : -0.16F * (float)(down > 0.85F);
    float tone = lattice(fmodf(floorf(along), 2), row, 4, seed);
    return 0.25F + 0.25F * tone + 0.35F * art_noise(8 * x, 8 * y, 8, seed) + bevel;
}

trw_picture art_bricks(trw_task *task, uint32_t width, uint32_t height, uint32_t colors)
{
    static const trw_color stops[] = {
        {48, 36, 36, 255}, {128, 56, 40, 255}, {184, 96, 64, 255}, {240, 184, 136, 255}};
    trw_picture shape = {.width = width, .height = height, .palette_size = colors};
    return paint(task, shape, stops, TRW_COUNT(stops), brick_light, 3);
}
