#include "scan/picture/evidence.h"

#include <math.h>

#include "codec/dma.h"
#include "scan/picture/weights.h"
#include "scan/raw_picture.h"

enum {
    EDGE_QUADWORDS = 4, // that are looked at on each side of an end
    SEAM_ROWS = 4,
    SURE_MIP_SIDE = 16, // a smaller level says too little, and is taken where the bytes end well
};

static size_t row_size(const trw_pixel_view *view)
{
    return (size_t)view->width * trw_gs_bits(view->format) / 8;
}

static bool takes_in_palette(const trw_region *region, size_t start, size_t end)
{
    const trw_palette_blocks *sure = &region->sure_palettes;
    size_t next = trw_first_from(sure, start, start);
    return (next < sure->count && sure->items[next].start < end) ||
           (next > 0 && sure->items[next - 1].end > start);
}

static bool is_free(const trw_region *region, const trw_palette_block *own, size_t start,
                    size_t size)
{
    return trw_fits(start, size, region->bytes.size) &&
           (start + size <= own->start || start >= own->end) &&
           !takes_in_palette(region, start, start + size);
}

// ---- The ends ----

static unsigned zeros_in(const uint8_t *quadword)
{
    unsigned count = 0;
    for (size_t i = 0; i < TRW_QUADWORD; i++)
        count += quadword[i] == 0;
    return count;
}

typedef enum filling { PIXELS, ZEROS, FIELDS } filling;

// What a quadword holds, judged by those that lie some rows further into the picture.
static filling filling_of(const uint8_t *quadword, ptrdiff_t row_step)
{
    unsigned own = zeros_in(quadword);
    bool stands_alone = own >= TRW_QUADWORD * 3 / 4 && own < TRW_QUADWORD &&
                        zeros_in(quadword + row_step) == TRW_QUADWORD;
    if (stands_alone)
        return FIELDS;
    for (ptrdiff_t rows = 1; rows <= SEAM_ROWS && own >= TRW_QUADWORD / 2 - 1; rows *= 2) {
        if (own < zeros_in(quadword + rows * row_step) + 5)
            break;
        if (rows == SEAM_ROWS)
            return own == TRW_QUADWORD ? ZEROS : FIELDS;
    }
    return PIXELS;
}

static bool is_sure_border(const trw_region *region, const trw_guess *guess, size_t at, bool is_end)
{
    const trw_palette_blocks *sure = &region->sure_palettes;
    size_t next = trw_first_from(sure, start, at);
    if (is_end)
        return at == guess->palette.start || (at == region->bytes.size && region->has_true_end) ||
               (next < sure->count && sure->items[next].start == at);
    return at == guess->palette.end || (at == 0 && region->has_true_start) ||
           (next > 0 && sure->items[next - 1].end == at);
}

// The quadword so many steps inwards from an end, or outwards if negative. NULL if there is none.
static const uint8_t *quadword_at(const trw_region *region, size_t at, bool is_end, int64_t step)
{
    int64_t start = (int64_t)at + TRW_QUADWORD * (is_end ? -step - 1 : step);
    return start >= 0 && trw_fits((uint64_t)start, TRW_QUADWORD, region->bytes.size)
               ? region->bytes.data + start
               : NULL;
}

static float weigh_inside(const trw_region *region, const trw_guess *guess, size_t at, bool is_end,
                          ptrdiff_t row_step)
{
    filling worst = PIXELS;
    size_t count = TRW_MIN(EDGE_QUADWORDS, (guess->end - guess->start) / (4 * TRW_QUADWORD));
    for (size_t i = 0; i < count; i++) {
        filling own = filling_of(quadword_at(region, at, is_end, (int64_t)i), row_step);
        worst = TRW_MAX(worst, own);
    }
    return worst == FIELDS ? TAKES_IN_FIELDS : worst == ZEROS ? TAKES_IN_ZEROS : 0;
}

static float weigh_outside(const trw_region *region, const trw_guess *guess, size_t at, bool is_end,
                           ptrdiff_t row_step)
{
    if (is_sure_border(region, guess, at, is_end))
        return MEETS_SOMETHING;
    const uint8_t *next = quadword_at(region, at, is_end, -1);
    filling outside = next ? filling_of(next, row_step) : PIXELS;
    if (outside != PIXELS)
        return outside == FIELDS ? MEETS_SOMETHING : MEETS_ZEROS;
    size_t band = SEAM_ROWS * row_size(&guess->view);
    if ((is_end && guess->level_count > 1) || (is_end ? region->bytes.size - at : at) < band)
        return 0;
    trw_seam seam = trw_seam_at(&guess->view, is_end);
    return seam == TRW_RUNS_ON ? RUNS_ON : seam == TRW_BREAKS ? MEETS_OTHER_BYTES : 0;
}

static float weigh_edge(const trw_region *region, const trw_guess *guess, bool is_end)
{
    size_t at = is_end ? guess->end : guess->start;
    size_t row = row_size(&guess->view) >> (is_end ? guess->level_count - 1 : 0);
    size_t longest = (guess->end - guess->start) / (2 * SEAM_ROWS);
    ptrdiff_t step = (ptrdiff_t)TRW_MIN(TRW_MAX(row, TRW_QUADWORD), longest) * (is_end ? -1 : 1);
    return weigh_inside(region, guess, at, is_end, step) +
           weigh_outside(region, guess, at, is_end, step);
}

float trw_weigh_start(const trw_region *region, const trw_guess *guess)
{
    return weigh_edge(region, guess, false);
}

float trw_weigh_end(const trw_region *region, const trw_guess *guess)
{
    return weigh_edge(region, guess, true);
}

// ---- Headers ----

static float weigh_fields(const trw_region *region, const trw_guess *guess, size_t start,
                          size_t end)
{
    float best = 0;
    const trw_size_fields *fields = &region->fields;
    for (size_t i = trw_first_from(fields, at, start);
         i < fields->count && fields->items[i].at < end; i++) {
        const trw_size_field *field = &fields->items[i];
        if ((field->at >= guess->start && field->at < guess->end) ||
            (field->at >= guess->palette.start && field->at < guess->palette.end))
            continue;
        if (field->width == guess->view.width && field->height == guess->view.height)
            return SIZE_IN_HEADER;
        if (field->width == guess->view.height && field->height == guess->view.width)
            best = SIZE_IN_HEADER_TURNED;
    }
    return best;
}

float trw_weigh_header(const trw_region *region, const trw_guess *guess)
{
    size_t starts[] = {guess->start, guess->palette.start};
    float best = 0;
    for (size_t i = 0; i < TRW_COUNT(starts); i++) {
        float own = weigh_fields(region, guess, starts[i] - TRW_MIN(starts[i], TRW_HEADER_REACH),
                                 starts[i]);
        best = TRW_MAX(best, own);
    }
    return best;
}

void trw_add_guess(trw_region *region, trw_guess guess, float more)
{
    guess.evidence += trw_weigh_start(region, &guess) + trw_weigh_end(region, &guess) +
                      trw_weigh_header(region, &guess) + more;
    if (guess.evidence + USUAL_ARRANGEMENT >= MIN_EVIDENCE || guess.is_flat)
        trw_append(region->task, &region->guesses, guess);
}

// ---- The pixels ----

void trw_load_first_palette(const trw_region *region, trw_palette_block block,
                            trw_loaded_palette *out)
{
    out->block = block;
    for (size_t i = 0; i < block.color_count; i++) {
        size_t slot = block.color_count > 16 ? trw_gs_palette_slot(i) : i;
        memcpy(&out->colors[i], region->bytes.data + block.start + slot * sizeof(trw_color),
               sizeof(trw_color));
    }
}

static void add_mip_levels(const trw_region *region, trw_guess *guess)
{
    trw_pixel_view level = guess->view;
    trw_guess longer = *guess;
    bool is_proven = true;
    float best_end = 0;
    while (longer.level_count < TRW_RAW_MAX_LEVELS && TRW_MIN(level.width, level.height) >= 8) {
        size_t size = trw_view_size(&level) / 4;
        trw_pixel_view next = trw_next_level(&level, region->bytes.data + longer.end);
        if (!is_free(region, &guess->palette, longer.end, size))
            break;
        is_proven = is_proven && TRW_MIN(level.width, level.height) >= 16 &&
                    trw_is_half_size_copy(&level, &next);
        if (!is_proven && (guess->level_count == 1 || level.width > 2 * SURE_MIP_SIDE))
            break;
        longer.end += size;
        longer.level_count++;
        longer.proven_level_count += is_proven;
        float end = trw_weigh_end(region, &longer);
        if (is_proven || end > best_end) {
            *guess = longer;
            best_end = end;
        }
        level = next;
    }
}

// Nothing at `none`, and all of the weight from `all` on.
static float ramp(float value, float none, float all, float weight)
{
    float share = (value - none) / (all - none);
    return weight * TRW_MAX(0, TRW_MIN(share, 1));
}

static float weigh_pixels(const trw_pixel_view *view, trw_roughness roughness)
{
    uint32_t shorter = TRW_MIN(view->width, view->height),
             longer = TRW_MAX(view->width, view->height);
    bool is_odd = shorter < 16 || longer >= 8 * shorter || (shorter & (shorter - 1)) ||
                  (longer & (longer - 1));
    return -SMOOTHNESS * logf(roughness.mean + MIN_ROUGHNESS) +
           ramp(roughness.skew, 0.85F, 0.55F, ROWS_LINE_UP) +
           ramp(roughness.skew, 0.8F, 1, ROWS_DO_NOT_LINE_UP) +
           ramp(roughness.steps, 0.7F, 0.3F, SMALL_STEPS) +
           ramp(roughness.steps, 0.75F, 1, LARGE_STEPS) +
           ramp(roughness.variety, 0.15F, 0, NEARLY_FLAT) + (is_odd ? ODD_SHAPE : 0);
}

// A few headers have the height first.
static trw_roughness choose_order_of_sides(trw_pixel_view *view)
{
    trw_pixel_view turned = *view;
    turned.width = view->height;
    turned.height = view->width;
    trw_roughness usual = trw_choose_swizzle(view);
    trw_roughness other = view->width == view->height ? usual : trw_choose_swizzle(&turned);
    if (other.mean >= FAR_SMOOTHER * usual.mean)
        return usual;
    *view = turned;
    return other;
}

bool trw_look_at(trw_region *region, const trw_loaded_palette *loaded, int64_t start, size_t size,
                 const trw_size_field *field, trw_guess *guess)
{
    const trw_palette_block *palette = &loaded->block;
    if (start < 0 || !is_free(region, palette, (size_t)start, size) || region->budget <= 0)
        return false;
    region->budget--;
    trw_pixel_view view = {region->bytes.data + start,
                           loaded->colors,
                           palette->color_count == 16 ? TRW_GS_T4 : TRW_GS_T8,
                           TRW_GS_PLAIN,
                           field ? field->width : 0,
                           field ? field->height : 0};
    trw_roughness roughness = field ? choose_order_of_sides(&view) : trw_choose_shape(&view, size);
    *guess = (trw_guess){
        (size_t)start,     (size_t)start + size,         view, 1, 1, *palette, roughness.is_flat,
        .explained = size, .evidence = palette->evidence};
    if (roughness.is_flat)
        return true;
    if (roughness.mean > MAX_ROUGHNESS || roughness.worst > MAX_WORST_ROUGHNESS)
        return false;
    add_mip_levels(region, guess);
    guess->evidence +=
        weigh_pixels(&view, roughness) + (guess->level_count > 1 ? HAS_MIP_LEVEL : 0);
    return true;
}
