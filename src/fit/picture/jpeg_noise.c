// JPEG rounds each wave of a block to a step that the file states. So an untouched block is within
// half a step of the old one in every wave, however noisy it looks.

#include "fit/picture/jpeg_noise.h"

#include <math.h>

enum {
    SIDE = TRW_JPEG_BLOCK_SIDE,
    CLIPPING_DIVISOR = 4,
    SLACK = 9,              // for the rounding in encoder and decoder
    MAX_NOISE_IN_HOLE = 64, // beside paint, in a block that was edited
};

// What an exporter made of the transparent pixels: it dropped alpha, or used a background.
typedef enum background { NO_BACKGROUND, ON_BLACK, ON_WHITE, BACKGROUND_COUNT } background;

typedef struct block {
    const trw_picture *old;
    const trw_jpeg *jpeg;
    background under;
    size_t left, top;
} block;

static trw_color expected_at(const block *at, size_t pixel)
{
    trw_color color = at->old->colors[pixel];
    if (at->under == NO_BACKGROUND)
        return color;
    int back = at->under == ON_WHITE ? 255 - color.alpha : 0;
    return (trw_color){(uint8_t)(color.red * color.alpha / 255 + back),
                       (uint8_t)(color.green * color.alpha / 255 + back),
                       (uint8_t)(color.blue * color.alpha / 255 + back), 255};
}

// The basis of the discrete cosine transform.
static double wave(size_t frequency, size_t x)
{
    static const double halved_cosines[] = {0.5,      0.490393, 0.461940, 0.415735, 0.353553,
                                            0.277785, 0.191342, 0.097545, 0};
    size_t angle = frequency ? (2 * x + 1) * frequency % 32 : 4; // in sixteenths of pi
    angle = angle > 16 ? 32 - angle : angle;
    return angle > 8 ? -halved_cosines[16 - angle] : halved_cosines[angle];
}

static void transform_and_transpose(double values[SIDE][SIDE])
{
    double waves[SIDE][SIDE] = {0};
    for (size_t row = 0; row < SIDE; row++) {
        for (size_t frequency = 0; frequency < SIDE; frequency++) {
            for (size_t x = 0; x < SIDE; x++)
                waves[frequency][row] += values[row][x] * wave(frequency, x);
        }
    }
    memcpy(values, waves, sizeof waves);
}

// A sample as an encoder makes it of the old pixels. Past the edge it repeats the last ones.
static double expected_sample(const block *at, size_t number, size_t x, size_t y)
{
    static const double weights[TRW_JPEG_PLANES][4] = {{0.299, 0.587, 0.114, 0},
                                                       {-0.168736, -0.331264, 0.5, 128},
                                                       {0.5, -0.418688, -0.081312, 128}};
    const trw_jpeg_plane *plane = &at->jpeg->planes[number];
    const trw_picture *old = at->old;
    const double *weight = weights[number];
    size_t top = TRW_MIN(y, (old->height - 1) / plane->down) * plane->down;
    double sum = 0;
    for (size_t row = top; row < top + plane->down; row++) {
        for (size_t column = x * plane->across; column < (x + 1) * plane->across; column++) {
            trw_color color = expected_at(at, TRW_MIN(row, old->height - 1) * old->width +
                                                  TRW_MIN(column, old->width - 1));
            sum += weight[0] * color.red + weight[1] * color.green + weight[2] * color.blue;
        }
    }
    return sum / (plane->across * plane->down) + weight[3];
}

static bool is_untouched_in(const block *at, size_t number)
{
    const trw_jpeg_plane *plane = &at->jpeg->planes[number];
    size_t left = at->left / plane->across / SIDE * SIDE;
    size_t top = at->top / plane->down / SIDE * SIDE;
    double waves[SIDE][SIDE];
    double clipped = 0;
    double mean_step = 0;
    for (size_t y = 0; y < SIDE; y++) {
        for (size_t x = 0; x < SIDE; x++) {
            int sample =
                plane->samples ? plane->samples[(top + y) * plane->stride + left + x] : 128;
            waves[y][x] = sample - expected_sample(at, number, left + x, top + y);
            clipped += sample == 0 || sample == 255;
            mean_step += plane->steps[y][x] / (double)(SIDE * SIDE);
        }
    }
    // Noise that ran past 0 or 255 was cut off, which no step accounts for.
    double slack = SLACK + sqrt(clipped) * mean_step / CLIPPING_DIVISOR;
    transform_and_transpose(waves);
    transform_and_transpose(waves);
    for (size_t y = 0; y < SIDE; y++) {
        for (size_t x = 0; x < SIDE; x++) {
            if (fabs(waves[y][x]) > plane->steps[y][x] / 2.0 + slack)
                return false;
        }
    }
    return true;
}

static bool is_untouched(const block *at)
{
    return is_untouched_in(at, 0) && is_untouched_in(at, 1) && is_untouched_in(at, 2);
}

static size_t count_untouched(block at)
{
    size_t count = 0;
    for (at.top = 0; at.top < at.old->height; at.top += SIDE) {
        for (at.left = 0; at.left < at.old->width; at.left += SIDE)
            count += is_untouched(&at);
    }
    return count;
}

static background find_background(const trw_picture *old, const trw_jpeg *jpeg)
{
    background best = NO_BACKGROUND;
    if (trw_are_opaque(old->colors, trw_pixel_count(old)))
        return best;
    size_t most = 0;
    for (background under = NO_BACKGROUND; under < BACKGROUND_COUNT; under++) {
        size_t count = count_untouched((block){old, jpeg, .under = under});
        best = count > most ? under : best;
        most = TRW_MAX(most, count);
    }
    return best;
}

static void restore_block(const block *at, trw_color *colors)
{
    bool restores_all = is_untouched(at);
    for (size_t y = at->top; y < TRW_MIN(at->top + SIDE, at->old->height); y++) {
        for (size_t x = at->left; x < TRW_MIN(at->left + SIDE, at->old->width); x++) {
            size_t pixel = y * at->old->width + x;
            trw_color expected = expected_at(at, pixel);
            expected.alpha = 255;
            bool is_noise_in_hole =
                at->old->colors[pixel].alpha == 0 && trw_color_distance(expected, colors[pixel]) <=
                                                         MAX_NOISE_IN_HOLE * MAX_NOISE_IN_HOLE;
            if (restores_all || is_noise_in_hole)
                colors[pixel] = at->old->colors[pixel];
        }
    }
}

void trw_remove_jpeg_noise(const trw_picture *old, trw_jpeg *jpeg)
{
    block at = {old, jpeg, .under = find_background(old, jpeg)};
    for (at.top = 0; at.top < old->height; at.top += SIDE) {
        for (at.left = 0; at.left < old->width; at.left += SIDE)
            restore_block(&at, jpeg->picture.colors);
    }
}
