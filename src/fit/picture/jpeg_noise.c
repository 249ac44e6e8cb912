// JPEG rounds each wave of a block's brightness to a step that the file states. So an untouched
// block is within half a step of the old one in every wave, however noisy it looks. Colour is
// stored more coarsely, and only its mean is compared.

#include "fit/picture/jpeg_noise.h"

#include <math.h>

enum {
    SIDE = TRW_JPEG_BLOCK_SIDE,
    SLACK = 4,             // for the rounding in encoder and decoder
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

// Encoders fill a block at the edge by repeating the last pixels.
static size_t pixel_in(const block *at, size_t x, size_t y)
{
    return TRW_MIN(at->top + y, at->old->height - 1) * at->old->width +
           TRW_MIN(at->left + x, at->old->width - 1);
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

static bool is_clipped(trw_color color)
{
    return TRW_MIN(color.red, TRW_MIN(color.green, color.blue)) == 0 ||
           TRW_MAX(color.red, TRW_MAX(color.green, color.blue)) == 255;
}

typedef struct difference {
    double brightness, blue, red;
} difference;

static difference difference_at(const block *at, size_t pixel)
{
    trw_color was = expected_at(at, pixel);
    trw_color now = at->jpeg->picture.colors[pixel];
    double red = now.red - was.red;
    double blue = now.blue - was.blue;
    double brightness = 0.299 * red + 0.587 * (now.green - was.green) + 0.114 * blue;
    return (difference){brightness, 0.564 * (blue - brightness), 0.713 * (red - brightness)};
}

// The sharpest change of colour in and around the block, which the JPEG has smeared.
static double color_contrast(const block *at)
{
    int least[2] = {255, 255};
    int most[2] = {-255, -255};
    size_t bottom = TRW_MIN(at->top + 2 * SIDE, at->old->height);
    size_t right = TRW_MIN(at->left + 2 * SIDE, at->old->width);
    for (size_t y = at->top - TRW_MIN(at->top, SIDE); y < bottom; y++) {
        for (size_t x = at->left - TRW_MIN(at->left, SIDE); x < right; x++) {
            trw_color color = expected_at(at, y * at->old->width + x);
            const int tints[] = {color.red - color.green, color.blue - color.green};
            for (size_t i = 0; i < 2; i++) {
                least[i] = TRW_MIN(least[i], tints[i]);
                most[i] = TRW_MAX(most[i], tints[i]);
            }
        }
    }
    return TRW_MAX(most[0] - least[0], most[1] - least[1]);
}

static bool is_untouched(const block *at)
{
    const trw_jpeg *jpeg = at->jpeg;
    double waves[SIDE][SIDE];
    difference sum = {0};
    double clipped = 0;
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        size_t pixel = pixel_in(at, i % SIDE, i / SIDE);
        difference here = difference_at(at, pixel);
        waves[i / SIDE][i % SIDE] = here.brightness;
        sum.blue += here.blue / (SIDE * SIDE);
        sum.red += here.red / (SIDE * SIDE);
        clipped += is_clipped(jpeg->picture.colors[pixel]);
    }
    // Noise that ran past 0 or 255 was cut off, which no step accounts for.
    double contrast = color_contrast(at);
    double slack = SLACK + clipped / SIDE * (contrast / 16 + jpeg->steps[SIDE - 1][SIDE - 1] / 8.0);
    transform_and_transpose(waves);
    transform_and_transpose(waves);
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        if (fabs(waves[i / SIDE][i % SIDE]) > jpeg->steps[i / SIDE][i % SIDE] / 2.0 + slack)
            return false;
    }
    return TRW_MAX(fabs(sum.blue), fabs(sum.red)) <= SLACK + jpeg->color_step / 4.0 + contrast / 16;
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
                at->old->colors[pixel].alpha == 0 &&
                trw_color_distance(expected, colors[pixel]) <= MAX_NOISE_IN_HOLE * MAX_NOISE_IN_HOLE;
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
