// JPEG rounds each wave of a block to a step that the file states. So an untouched block is within
// half a step of the old one in every wave, however noisy it looks.

#include "fit/picture/jpeg_noise.h"

#include <math.h>

enum {
    SIDE = TRW_JPEG_BLOCK_SIDE,
    MAX_NOISE_IN_HOLE = 64, // beside paint, in a block that was edited
};

// How far past half a step a wave may be: by the arithmetic of the usual encoders, and of any.
#define USUAL_SLACK 0.5
#define WIDEST_SLACK 9.0

typedef enum verdict { UNTOUCHED, FAINT, PAINTED, VERDICT_COUNT } verdict;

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
// libjpeg rounds each pixel and then their mean, up and down by turns; others round neither.
static double expected_sample(const block *at, size_t number, size_t x, size_t y, bool rounds)
{
    enum { ONE = 1 << 16 };
    static const int weights[TRW_JPEG_PLANES][4] = {{19595, 38470, 7471, 0},
                                                    {-11059, -21709, 32768, 128 * ONE - 1},
                                                    {32768, -27439, -5329, 128 * ONE - 1}};
    const trw_jpeg_plane *plane = &at->jpeg->planes[number];
    const trw_picture *old = at->old;
    const int *weight = weights[number];
    size_t top = TRW_MIN(y, (old->height - 1) / plane->down) * plane->down;
    double sum = 0;
    for (size_t row = top; row < top + plane->down; row++) {
        for (size_t column = x * plane->across; column < (x + 1) * plane->across; column++) {
            trw_color color = expected_at(at, TRW_MIN(row, old->height - 1) * old->width +
                                                  TRW_MIN(column, old->width - 1));
            double value = (double)(weight[0] * color.red + weight[1] * color.green +
                                    weight[2] * color.blue + weight[3]) /
                           ONE;
            sum += rounds ? floor(value + 0.5) : value;
        }
    }
    unsigned count = plane->across * plane->down;
    unsigned bias = count / 2 - (plane->across == 2 && plane->down <= 2 && x % 2 == 0);
    return rounds ? floor((sum + bias) / count) : sum / count;
}

// The most by which a wave is further from the old pixels' than rounding to its step explains.
static double excess_in(const block *at, size_t number, bool rounds)
{
    const trw_jpeg_plane *plane = &at->jpeg->planes[number];
    size_t left = at->left / plane->across / SIDE * SIDE;
    size_t top = at->top / plane->down / SIDE * SIDE;
    double waves[SIDE][SIDE];
    for (size_t y = 0; y < SIDE; y++) {
        for (size_t x = 0; x < SIDE; x++)
            waves[y][x] = expected_sample(at, number, left + x, top + y, rounds) - 128;
    }
    transform_and_transpose(waves);
    transform_and_transpose(waves);
    double excess = 0;
    for (size_t y = 0; y < SIDE; y++) {
        for (size_t x = 0; x < SIDE; x++) {
            int stored = plane->waves ? plane->waves[(top + y) * plane->stride + left + x] : 0;
            excess = fmax(excess, fabs(stored - waves[y][x]) - plane->steps[y][x] / 2.0);
        }
    }
    return excess;
}

static double excess_of(const block *at, bool rounds)
{
    return fmax(excess_in(at, 0, rounds), fmax(excess_in(at, 1, rounds), excess_in(at, 2, rounds)));
}

static verdict judge(const block *at)
{
    double excess = excess_of(at, true);
    if (excess > USUAL_SLACK)
        excess = fmin(excess, excess_of(at, false));
    return excess <= USUAL_SLACK ? UNTOUCHED : excess <= WIDEST_SLACK ? FAINT : PAINTED;
}

typedef struct tally {
    size_t of[VERDICT_COUNT];
} tally;

static tally judge_all(block at)
{
    tally counts = {0};
    for (at.top = 0; at.top < at.old->height; at.top += SIDE) {
        for (at.left = 0; at.left < at.old->width; at.left += SIDE)
            counts.of[judge(&at)]++;
    }
    return counts;
}

static background find_background(const trw_picture *old, const trw_jpeg *jpeg)
{
    background best = NO_BACKGROUND;
    if (trw_are_opaque(old->colors, trw_pixel_count(old)))
        return best;
    size_t most = 0;
    for (background under = NO_BACKGROUND; under < BACKGROUND_COUNT; under++) {
        tally counts = judge_all((block){old, jpeg, .under = under});
        size_t count = 2 * counts.of[UNTOUCHED] + counts.of[FAINT];
        best = count > most ? under : best;
        most = TRW_MAX(most, count);
    }
    return best;
}

static void restore_block(const block *at, bool restores_all, trw_color *colors)
{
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

bool trw_remove_jpeg_noise(trw_task *task, const trw_picture *old, trw_jpeg *jpeg,
                           bool may_drop_faint)
{
    block at = {old, jpeg, .under = find_background(old, jpeg)};
    tally counts = judge_all(at);
    // A few faint blocks in a painted picture are the soft edges of that paint.
    bool is_paint = counts.of[PAINTED] > 0 &&
                    counts.of[FAINT] <= TRW_MAX(counts.of[UNTOUCHED], counts.of[PAINTED]);
    if (counts.of[FAINT] > 0 && !is_paint && !may_drop_faint)
        return trw_fail(task, TROWEL_REFUSED,
                        "this JPEG differs from the game's picture so faintly that paint cannot be "
                        "told from JPEG's own noise; export it as PNG, or do without such "
                        "differences by --ignore faint-paint");
    for (at.top = 0; at.top < old->height; at.top += SIDE) {
        for (at.left = 0; at.left < old->width; at.left += SIDE)
            restore_block(&at, judge(&at) <= (may_drop_faint ? FAINT : UNTOUCHED),
                          jpeg->picture.colors);
    }
    return true;
}
