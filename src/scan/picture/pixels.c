#include "scan/picture/pixels.h"

#include <math.h>
#include <stdlib.h>

#include "base/vector.h"

enum {
    MAX_ASPECT = 16,
    FINALISTS = 4, // shapes that get a second look
    SOME_SAMPLES = 170,
    MIP_SAMPLES = 256,
    SEAM_SAMPLES = 128,
    COLUMN_HEIGHT = 4, // rows that a swizzle mixes
};

static const float HOPELESS = 0.85F; // at a glance
static const float POOR_MEAN = 0.4F; // and, with such steps, not worth a close look
static const float POOR_STEPS = 0.7F;
static const float CLOSE_RACE = 1.5F; // times the least cost at a second look
static const float SWIZZLE_COST = 1.35F;
static const float ASPECT_COST = 0.004F; // for each time that one side holds the other

// With a constant format and swizzle, the compiler makes a few steps of this.
__attribute__((always_inline)) static inline trw_color color_as(const trw_pixel_view *view,
                                                                trw_gs_format format,
                                                                trw_gs_swizzle swizzle, uint32_t x,
                                                                uint32_t y)
{
    size_t place = trw_gs_stored_place(swizzle, view->width, view->height, x, y);
    if (format == TRW_GS_T8)
        return view->palette[view->pixels[place]];
    if (format == TRW_GS_T4)
        return view->palette[view->pixels[place / 2] >> place % 2 * 4 & 15];
    trw_color color;
    trw_gs_decode_colors(&color, view->pixels + place * (trw_gs_bits(format) / 8), 1, format);
    return color;
}

static trw_color color_at(const trw_pixel_view *view, uint32_t x, uint32_t y)
{
    return color_as(view, view->format, view->swizzle, x, y);
}

static inline uint32_t difference(trw_color a, trw_color b)
{
    return (uint32_t)(abs(a.red - b.red) + abs(a.green - b.green) + abs(a.blue - b.blue) +
                      abs(a.alpha - b.alpha));
}

typedef struct point {
    uint32_t x, y;
} point;

// Scattered, and at the same stored places for any width, so that widths compare fairly.
static inline point sample_point(uint32_t width, uint32_t height, uint32_t number)
{
    uint32_t share = (number + 1) * 0x9E3779B1U;
    share ^= (share * 0x85EBCA6BU) >> 8;
    uint64_t rows = (uint64_t)share * height;
    return (point){(uint32_t)((rows & UINT32_MAX) * width >> 32), (uint32_t)(rows >> 32)};
}

// Each sample is compared with four other pixels at once, one in each lane.
enum { ACROSS, DOWN, ASIDE, ANY };

typedef struct differences {
    trw_u32x4 sums[2][2]; // by whether the row, and then the column, is odd
    trw_u32x4 counts;     // of those that are not zero
    uint32_t sample_count;
} differences;

static inline trw_u32x4 lane_differences(trw_color own, trw_u32x4 others)
{
    trw_u8x16 a = (trw_u8x16)((trw_u32x4){0} + trw_color_bits(own)), b = (trw_u8x16)others;
    trw_u8x16 is_less = (trw_u8x16)(a < b);
    trw_u32x4 bytes = (trw_u32x4)(((a - b) ^ is_less) - is_less);
    trw_u32x4 halves = (bytes & 0x00FF00FF) + (bytes >> 8 & 0x00FF00FF);
    return (halves & 0xFFFF) + (halves >> 16);
}

__attribute__((always_inline)) static inline void take_samples(const trw_pixel_view *view,
                                                               trw_gs_format format,
                                                               trw_gs_swizzle swizzle,
                                                               unsigned count, differences *out)
{
    uint32_t width = view->width, i = 0;
    uint32_t last = trw_color_bits(color_at(view, width / 2, view->height / 2));
    trw_u32x4 counts = {0};
    // A picture that is mostly of one colour takes more samples.
    for (; i < count || (counts[ANY] < count / 4 && i < 4 * count); i++) {
        point at = sample_point(width, view->height, i);
        uint32_t x = TRW_MIN(at.x, width - 2), y = TRW_MIN(at.y, view->height - 2);
        uint32_t far = x + width * 3 / 8;
        trw_color own = color_as(view, format, swizzle, x, y);
        trw_u32x4 others = {
            trw_color_bits(color_as(view, format, swizzle, x + 1, y)),
            trw_color_bits(color_as(view, format, swizzle, x, y + 1)),
            trw_color_bits(color_as(view, format, swizzle, far < width ? far : far - width, y + 1)),
            last};
        trw_u32x4 found = lane_differences(own, others);
        out->sums[y % 2][x % 2] += found;
        counts -= (trw_u32x4)(found != 0);
        last = trw_color_bits(own);
    }
    out->counts = counts;
    out->sample_count = i;
}

static differences differences_of(const trw_pixel_view *view, unsigned count)
{
    differences out = {.sample_count = 0};
    if (view->swizzle == TRW_GS_T8_AS_CT32)
        take_samples(view, TRW_GS_T8, TRW_GS_T8_AS_CT32, count, &out);
    else if (view->swizzle == TRW_GS_T4_AS_CT16)
        take_samples(view, TRW_GS_T4, TRW_GS_T4_AS_CT16, count, &out);
    else if (view->swizzle == TRW_GS_T4_AS_CT32)
        take_samples(view, TRW_GS_T4, TRW_GS_T4_AS_CT32, count, &out);
    else if (view->format == TRW_GS_T8)
        take_samples(view, TRW_GS_T8, TRW_GS_PLAIN, count, &out);
    else if (view->format == TRW_GS_T4)
        take_samples(view, TRW_GS_T4, TRW_GS_PLAIN, count, &out);
    else
        take_samples(view, view->format, TRW_GS_PLAIN, count, &out);
    return out;
}

trw_roughness trw_roughness_of(const trw_pixel_view *view, unsigned sample_count)
{
    differences found = differences_of(view, sample_count);
    trw_u32x4 even_rows = found.sums[0][0] + found.sums[0][1];
    trw_u32x4 even_columns = found.sums[0][0] + found.sums[1][0];
    trw_u32x4 all = even_rows + found.sums[1][0] + found.sums[1][1];
    if (all[ANY] == 0)
        return (trw_roughness){1, 1, 1, 1, .is_flat = true};
    uint32_t across = TRW_MAX(even_columns[ACROSS], all[ACROSS] - even_columns[ACROSS]);
    uint32_t down = TRW_MAX(even_rows[DOWN], all[DOWN] - even_rows[DOWN]);
    uint32_t step_count = found.counts[ACROSS] + found.counts[DOWN];
    float mean = (float)(all[ACROSS] + all[DOWN]) / 2 / (float)all[ANY];
    return (trw_roughness){mean, 2 * (float)TRW_MAX(across, down) / (float)all[ANY],
                           (float)(all[DOWN] + 1) / (float)(all[ASIDE] + 1),
                           step_count ? mean * 2 * (float)found.counts[ANY] / (float)step_count : 1,
                           .variety = (float)found.counts[ANY] / (float)found.sample_count};
}

// ---- Choosing a shape ----

typedef struct finalist {
    trw_pixel_view view;
    float glance;
} finalist;

typedef struct contest {
    finalist best[FINALISTS + 1];
    size_t count;
} contest;

static void enter(contest *shapes, trw_pixel_view view)
{
    if (trw_gs_swizzle_needs(view.swizzle, view.width, view.height))
        return;
    trw_roughness glance = trw_roughness_of(&view, TRW_FEW_SAMPLES);
    finalist own = {view, glance.is_flat ? HOPELESS : TRW_MAX(glance.mean, glance.worst / 1.5F)};
    if (own.glance > HOPELESS)
        return;
    size_t place = shapes->count;
    for (; place > 0 && shapes->best[place - 1].glance > own.glance; place--)
        shapes->best[place] = shapes->best[place - 1];
    shapes->best[place] = own;
    shapes->count = TRW_MIN(shapes->count + 1, FINALISTS);
}

static void enter_swizzles(contest *shapes, trw_pixel_view view)
{
    static const struct {
        trw_gs_format format;
        trw_gs_swizzle swizzle;
    } swizzles[] = {{TRW_GS_T8, TRW_GS_T8_AS_CT32},
                    {TRW_GS_T4, TRW_GS_T4_AS_CT16},
                    {TRW_GS_T4, TRW_GS_T4_AS_CT32}};
    view.swizzle = TRW_GS_PLAIN;
    enter(shapes, view);
    for (size_t i = 0; i < TRW_COUNT(swizzles); i++) {
        view.swizzle = swizzles[i].swizzle;
        if (view.format == swizzles[i].format)
            enter(shapes, view);
    }
}

static float cost_of(const trw_pixel_view *view, trw_roughness roughness)
{
    float aspect =
        (float)TRW_MAX(view->width, view->height) / (float)TRW_MIN(view->width, view->height);
    // The worst direction counts too, or a swizzle's few seams would be lost in the mean.
    return (roughness.mean + roughness.worst / 4 + 1e-6F) * (1 + ASPECT_COST * aspect) *
           (view->swizzle == TRW_GS_PLAIN ? 1 : SWIZZLE_COST);
}

typedef struct leader {
    trw_pixel_view view;
    trw_roughness roughness;
    float cost;
} leader;

static leader look_again(trw_pixel_view view, unsigned sample_count)
{
    trw_roughness roughness = trw_roughness_of(&view, sample_count);
    return (leader){view, roughness, cost_of(&view, roughness)};
}

static leader better_of(leader first, leader second)
{
    return second.cost < first.cost ? second : first;
}

static bool is_hopeless(trw_roughness look)
{
    return !look.is_flat && (look.mean >= HOPELESS || look.worst >= 1.2F || look.steps >= 1.2F);
}

static bool is_poor(trw_roughness look)
{
    return !look.is_flat && look.mean > POOR_MEAN && look.steps > POOR_STEPS;
}

// Each round takes more samples of fewer shapes.
static trw_roughness choose_winner(const contest *shapes, trw_pixel_view *view)
{
    const leader nobody = {*view, TRW_NOISE, INFINITY};
    leader seconds[FINALISTS], second_best = nobody;
    size_t count = 0;
    for (; count < shapes->count &&
           shapes->best[count].glance <= 1.6F * shapes->best[0].glance + 0.12F;
         count++) {
        seconds[count] = look_again(shapes->best[count].view, SOME_SAMPLES);
        seconds[count].cost =
            is_hopeless(seconds[count].roughness) ? INFINITY : seconds[count].cost;
        second_best = better_of(second_best, seconds[count]);
    }
    leader best = is_poor(second_best.roughness) ? second_best : nobody;
    for (size_t i = 0; i < count && !is_poor(second_best.roughness); i++) {
        if (seconds[i].cost <= CLOSE_RACE * second_best.cost + 0.05F)
            best = better_of(best, look_again(seconds[i].view, TRW_MANY_SAMPLES));
    }
    // A glance misjudges thin lines on an empty ground.
    trw_pixel_view plain = best.view;
    plain.swizzle = TRW_GS_PLAIN;
    if (best.view.swizzle != TRW_GS_PLAIN)
        best = better_of(
            best, look_again(plain, is_poor(best.roughness) ? SOME_SAMPLES : TRW_MANY_SAMPLES));
    *view = best.view;
    return best.roughness;
}

trw_roughness trw_choose_swizzle(trw_pixel_view *view)
{
    contest shapes = {.count = 0};
    enter_swizzles(&shapes, *view);
    return choose_winner(&shapes, view);
}

trw_roughness trw_choose_shape(trw_pixel_view *view, size_t size)
{
    contest shapes = {.count = 0};
    trw_pixel_view own = *view;
    size_t count = size * 8 / trw_gs_bits(view->format);
    for (own.width = 2 * TRW_SHORTEST_SIDE; own.width <= TRW_LONGEST_SIDE; own.width *= 2) {
        own.height = (uint32_t)TRW_MIN(count / own.width, TRW_LONGEST_SIDE);
        if (own.height >= TRW_SHORTEST_SIDE && trw_view_size(&own) == size &&
            own.width <= MAX_ASPECT * own.height && own.height <= MAX_ASPECT * own.width)
            enter_swizzles(&shapes, own);
    }
    return choose_winner(&shapes, view);
}

// ---- What lies next to a picture ----

trw_pixel_view trw_next_level(const trw_pixel_view *view, const uint8_t *pixels)
{
    trw_pixel_view half = {pixels,        view->palette,   view->format,
                           view->swizzle, view->width / 2, view->height / 2};
    if (trw_gs_swizzle_needs(half.swizzle, half.width, half.height))
        half.swizzle = TRW_GS_PLAIN;
    return half;
}

bool trw_is_half_size_copy(const trw_pixel_view *view, const trw_pixel_view *half)
{
    uint32_t same_place = 0, any = 0;
    trw_color last = color_at(view, 0, 0);
    for (uint32_t i = 0; i < MIP_SAMPLES; i++) {
        point at = sample_point(half->width, half->height, i);
        trw_color small = color_at(half, at.x, at.y);
        trw_color large = color_at(view, 2 * at.x + i % 2, 2 * at.y + i / 2 % 2);
        same_place += difference(small, large);
        any += difference(small, last);
        last = large;
    }
    return 10 * same_place < 7 * any;
}

trw_seam trw_seam_at(const trw_pixel_view *view, bool is_after)
{
    if (view->swizzle == TRW_GS_T4_AS_CT32) // its rows do not lie in order
        return TRW_UNCLEAR;
    // Eight rows with the seam in the middle.
    trw_pixel_view band = *view;
    band.height = COLUMN_HEIGHT;
    size_t half_size = trw_view_size(&band);
    band.height = 2 * COLUMN_HEIGHT;
    band.pixels = view->pixels + (is_after ? trw_view_size(view) : 0) - half_size;
    uint32_t outer = is_after ? COLUMN_HEIGHT : COLUMN_HEIGHT - 1;
    uint32_t inner = is_after ? outer - 1 : outer + 1;
    uint32_t deeper = is_after ? outer - 2 : outer + 2;
    uint32_t over = 0, within = 0, any = 0;
    for (uint32_t i = 0; i < SEAM_SAMPLES; i++) {
        uint32_t x = sample_point(1, view->width, i).y;
        trw_color own = color_at(&band, x, inner);
        over += difference(own, color_at(&band, x, outer));
        within += difference(own, color_at(&band, x, deeper));
        any += difference(own, color_at(&band, (x + view->width * 3 / 8) % view->width, outer));
    }
    if (over > 3 * within + SEAM_SAMPLES)
        return TRW_BREAKS;
    return over < 2 * within && 10 * over < 7 * any ? TRW_RUNS_ON : TRW_UNCLEAR;
}
