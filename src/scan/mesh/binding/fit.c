#include "scan/mesh/binding/fit.h"

enum {
    MAX_PIXELS = 16 << 20, // that are decoded for one model
    SHIFTS = 12,
    FEWEST_PAIRS = 6,
    EDGE_REACH = 2, // in texels
};

static const float MOST_DEVIATIONS = 3;

static const trw_picture *picture_of(trw_fit_judge *judge, const trw_slot *slot)
{
    size_t count = judge->pictures.count;
    size_t index = trw_map_add(judge->task, &judge->by_node, (uintptr_t)slot->picture, count);
    if (index == count) {
        trw_asset asset = {0};
        if (judge->pixel_count > MAX_PIXELS || !trw_node_decode(judge->task, slot->picture, &asset))
            asset.picture = (trw_picture){0};
        trw_clear_damage(judge->task);
        judge->pixel_count += trw_pixel_count(&asset.picture);
        trw_append(judge->task, &judge->pictures, asset.picture);
    }
    return index < judge->pictures.count && judge->pictures.items[index].width > 0
               ? &judge->pictures.items[index]
               : NULL;
}

static uint32_t wrapped(float share, uint32_t side, int more)
{
    uint32_t place = (uint32_t)((share - floorf(share)) * (float)side);
    return (uint32_t)(((int64_t)place + side * 4LL + more) % side);
}

static trw_color texel(const trw_picture *picture, trw_vec2 uv, trw_vec2 shift, int right, int down)
{
    size_t x = wrapped(uv.x + shift.x, picture->width, right);
    size_t y = wrapped(uv.y + shift.y, picture->height, down);
    return trw_color_at(picture, 0, y * picture->width + x);
}

// The root keeps a few stark contrasts from drowning the rest.
static float contrast(trw_color a, trw_color b)
{
    return sqrtf(sqrtf((float)trw_color_distance(a, b)));
}

static float gradient_at(const trw_picture *picture, trw_vec2 uv, trw_vec2 shift)
{
    return contrast(texel(picture, uv, shift, -EDGE_REACH, 0),
                    texel(picture, uv, shift, EDGE_REACH, 0)) +
           contrast(texel(picture, uv, shift, 0, -EDGE_REACH),
                    texel(picture, uv, shift, 0, EDGE_REACH));
}

static float outline_fit(const trw_picture *picture, const trw_uv_pairs *outline, trw_vec2 shift)
{
    float sum = 0;
    for (size_t i = 0; i < outline->count; i++)
        sum += gradient_at(picture, outline->items[i].first, shift);
    return sum / (float)outline->count;
}

static float seam_fit(const trw_picture *picture, const trw_uv_pairs *seams, trw_vec2 shift)
{
    float sum = 0;
    for (size_t i = 0; i < seams->count; i++)
        sum -= contrast(texel(picture, seams->items[i].first, shift, 0, 0),
                        texel(picture, seams->items[i].second, shift, 0, 0));
    return sum / (float)seams->count;
}

typedef float fit_measure(const trw_picture *picture, const trw_uv_pairs *pairs, trw_vec2 shift);

static float deviations(const trw_picture *picture, const trw_uv_pairs *pairs, fit_measure *measure)
{
    if (pairs->count < FEWEST_PAIRS)
        return 0;
    float sum = 0, squares = 0;
    for (int i = 1; i <= SHIFTS; i++) {
        // These two steps spread the shifts evenly over the picture.
        float value = measure(picture, pairs, (trw_vec2){0.7549F * (float)i, 0.5698F * (float)i});
        sum += value;
        squares += value * value;
    }
    float mean = sum / SHIFTS;
    float spread = sqrtf(TRW_MAX(squares / SHIFTS - mean * mean, 0) + 0.05F);
    float found = (measure(picture, pairs, (trw_vec2){0, 0}) - mean) / spread;
    return TRW_MAX(-MOST_DEVIATIONS, TRW_MIN(found, MOST_DEVIATIONS));
}

float trw_fit_of(trw_fit_judge *judge, trw_mapped_chain *chain, const trw_slot *slot)
{
    size_t count = judge->fits.count;
    size_t index = trw_map_add(judge->task, &judge->by_pair,
                               trw_hash_pair(chain->offset, (uintptr_t)slot->picture), count);
    if (index == count) {
        trw_sample_map(judge->task, chain);
        const trw_picture *picture = picture_of(judge, slot);
        float fit = picture ? deviations(picture, &chain->outline, outline_fit) +
                                  deviations(picture, &chain->seams, seam_fit)
                            : 0;
        trw_append(judge->task, &judge->fits, fit / sqrtf(2));
    }
    return index < judge->fits.count ? judge->fits.items[index] : 0;
}
