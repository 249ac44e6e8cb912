// Which numbers are the positions. Normals, UVs and colours all make a fair surface too, so each
// candidate is first weighed by how much it looks like one of those.

#include "scan/mesh/search.h"

enum { MAX_CANDIDATES = 7, BRIGHTEST = 255, THINNEST = 64 };

static const float HOPELESS_GAP = 1.2F; // in prior, below the best reading so far

static const float SPARSENESS = 15;

typedef struct candidates {
    trw_trial items[MAX_CANDIDATES]; // the likeliest first; `worth` holds the likelihood
    unsigned count;
    // Whether one is like nothing but positions, and one of those is of floats
    bool has_solid;
    bool has_solid_floats;
} candidates;

static void insert(trw_trial *trials, unsigned *count, unsigned most, const trw_trial *trial)
{
    unsigned place = 0;
    while (place < *count && trials[place].worth >= trial->worth)
        place++;
    if (place == most)
        return;
    *count = TRW_MIN(*count + 1, most);
    memmove(trials + place + 1, trials + place, (*count - place - 1) * sizeof *trials);
    trials[place] = *trial;
}

void trw_consider(trw_search *search, trw_trial *trial)
{
    trw_sample *sample = search->sample;
    trial->worth = -INFINITY;
    if (!trw_order_sample(sample, &trial->reading))
        return;
    trial->score = trw_score_sample(sample);
    if (trial->score.triangle_count == 0)
        return;
    // Whatever the surface, a reading that fits more batches is the better for it.
    float evidence =
        trial->evidence +
        trw_evidence_by_habit(search->habit, sample->specimens->batch, &trial->reading);
    float merit = trial->score.quality + trial->prior + evidence / (float)sample->row_count;
    // Even lone triangles are a third as many as their points.
    float density =
        (float)trial->score.triangle_count / ((float)sample->point_count * trial->score.fit);
    merit -= SPARSENESS * TRW_MAX(0.2F - density, 0);
    trial->worth = trial->score.fit * TRW_MAX(merit + 2, 0) + TRW_MIN(merit + 2, 0);
    insert(search->best, &search->count, TRW_MAX_TRIALS, trial);
}

static float range_of(const trw_profile *profile, unsigned lane)
{
    return profile->most[lane] - profile->least[lane];
}

static bool is_constant(const trw_profile *profile, unsigned lane)
{
    return profile->least[lane] == profile->most[lane];
}

// As a float, or in fixed point.
static bool is_like_one(float value)
{
    return value == 1 || (value >= 256 && value == trw_nearest_power_of_two(value));
}

// From about 0 to about 1.
static bool is_like_uv(const trw_profile *profile, unsigned lane)
{
    float most = profile->most[lane];
    float nearest = trw_nearest_power_of_two(most);
    return is_like_one(nearest) &&
           fabsf(most - nearest) + fabsf(profile->least[lane]) < nearest / 32;
}

// UVs come with a third number of 1 or 0, with a bone or a flag, or with a second pair.
static bool is_flat(const trw_profile *profile)
{
    return THINNEST * range_of(profile, 2) <= TRW_MIN(range_of(profile, 0), range_of(profile, 1));
}

static float prior_by_values(const trw_profile *profile, const trw_array *array)
{
    bool is_like_color = true;
    unsigned constant_lanes = 0;
    float change = 0;
    for (unsigned lane = 0; lane < 3; lane++) {
        is_like_color &= profile->least[lane] >= 0 && profile->most[lane] <= BRIGHTEST;
        constant_lanes += is_constant(profile, lane);
        change = TRW_MAX(change, profile->change[lane]);
    }
    float prior = 0;
    // A dome is as even as normals of an unusual length.
    prior -= profile->unit_share > 0.9F ? 3 : profile->even_share > 0.9F ? 0.9F : 0;
    prior -= profile->weight_share > 0.9F ? 3 : 0;
    prior -= constant_lanes > 1 ? 3 : 0;
    prior -= is_like_color ? 0.6F : 0;
    prior -= profile->mean[0] == profile->mean[1] && profile->mean[1] == profile->mean[2] &&
                     profile->mean[0] > 0
                 ? 1
                 : 0; // greys
    prior -= change < 0.5F ? 4 * (0.5F - change) : 0;
    prior -= array->bits < 16 && !array->has_row_added ? 1.2F : 0;
    prior -= is_flat(profile) ? 0.6F : 0;
    prior -= is_constant(profile, 2) && is_like_one(profile->most[2]) ? 0.6F : 0;
    prior -= is_like_uv(profile, 0) && is_like_uv(profile, 1) ? 0.5F : 0;
    prior -= array->lane_count == 4 && profile->change[3] > 0.8F ? 0.2F : 0;
    return prior;
}

static float prior_by_company(trw_sample *sample, trw_row own)
{
    trw_row rows[TRW_MAX_ROWS_OF_RECORDS];
    unsigned count = trw_list_rows(sample, rows);
    float prior = sample->reading.runs.are_counted ? 0.2F : 0;
    for (unsigned i = 0; i < count; i++) {
        if (rows[i].array != own.array && !sample->reading.shapes[rows[i].array].extra_rows)
            prior = 0.4F;
    }
    trw_shape shape = sample->reading.shapes[own.array];
    bool has_spare_rows = (shape.header || shape.footer) && !sample->reading.runs.are_counted;
    prior -= !has_spare_rows ? 0 : own.lane_count == TRW_LANES ? 0.1F : 0.5F;
    return prior - 0.08F * (float)shape.extra_rows - 0.01F * (float)(own.array + own.row);
}

static void add_candidate(trw_sample *sample, candidates *list, uint8_t index,
                          trw_division division, unsigned row, unsigned first_lane)
{
    const trw_array *array = trw_array_in(sample, index);
    trw_row own = {index, (uint8_t)row, array->lane_count, false};
    trw_trial trial = {
        .reading = {.runs = division.runs, .ends_at_runs = division.runs.are_counted}};
    trial.reading.shapes[index] = division.shape;
    trial.reading.position.cells[0].array = index;
    sample->reading = trial.reading;
    TRW_EACH_SPECIMEN (specimen, sample)
        specimen->fits = trw_view_vertices(&specimen->view, specimen->batch, &sample->reading);
    trial.reading.position = trw_field_in(sample, own, first_lane, 3);
    if (!trw_place_sample(sample, &trial.reading))
        return;
    trw_field whole = trial.reading.position;
    whole.cells[3] = (trw_cell){index, own.row, first_lane ? 0 : 3};
    whole.cell_count = array->lane_count;
    trw_profile profile = trw_profile_of(sample, &whole);
    if (first_lane > 0 && profile.change[3] >= profile.change[2])
        return;
    trw_shape_other_arrays(sample);
    trial.reading = sample->reading;
    float prior = prior_by_values(&profile, array) - (first_lane ? 0.5F : 0);
    // A ball or a box may look like normals, but then it has normals of its own.
    prior += profile.unit_share > 0.9F && trw_find_unit_vectors(sample).cell_count ? 1.5F : 0;
    float company = prior_by_company(sample, own);
    trial.prior = prior + company;
    trial.is_flat = is_flat(&profile);
    bool is_solid = prior > -0.3F && company > 0 && sample->placed_share > 0.9F;
    list->has_solid |= is_solid;
    list->has_solid_floats |= is_solid && whole.is_float;
    trial.worth = trial.prior + 2 * sample->placed_share;
    insert(list->items, &list->count, MAX_CANDIDATES, &trial);
}

static void list_candidates(trw_sample *sample, candidates *list)
{
    for (uint8_t index = 0; index < sample->specimens->batch->array_count; index++) {
        const trw_array *array = trw_array_in(sample, index);
        if (array->lane_count < 3 || array->bits < 8)
            continue;
        trw_division divisions[TRW_MAX_DIVISIONS];
        unsigned count = trw_list_divisions(sample, index, divisions);
        for (unsigned i = 0; i < count; i++) {
            for (unsigned row = 0; row <= divisions[i].shape.extra_rows; row++) {
                for (unsigned lane = 0; lane + 3 <= array->lane_count; lane++)
                    add_candidate(sample, list, index, divisions[i], row, lane);
            }
        }
    }
}

// Where headers count the records, their size is no guess.
static bool has_counted_records(const trw_sample *sample)
{
    const trw_reading *reading = &sample->reading;
    return reading->runs.are_counted && !reading->runs.counts_rows &&
           reading->shapes[reading->position.cells[0].array].extra_rows && sample->count >= 4 &&
           sample->placed_share > 0.9F;
}

// For each vertex.
static float evidence_among(const candidates *list, const trw_sample *sample,
                            const trw_trial *trial)
{
    float evidence = has_counted_records(sample) ? 0.8F : 0;
    // UVs make a better surface than positions that are each in their own bone's space.
    evidence -= trial->is_flat && list->has_solid ? 1 : 0;
    // A game that has room for floats spends them on positions first.
    evidence -= !trial->reading.position.is_float && list->has_solid_floats ? 0.5F : 0;
    return evidence;
}

void trw_search_readings(trw_search *search)
{
    trw_sample *sample = search->sample;
    candidates list;
    list.count = search->count = 0;
    list.has_solid = list.has_solid_floats = false;
    if (!trw_is_noise(sample))
        list_candidates(sample, &list);
    for (unsigned i = 0; i < list.count; i++) {
        trw_trial *trial = &list.items[i];
        const trw_trial *best = search->best;
        if (search->count > 0 && best->score.quality > 0.5F && best->score.fit > 0.9F &&
            trial->prior < best->prior - HOPELESS_GAP)
            continue;
        trw_place_sample(sample, &trial->reading);
        trial->evidence = (float)sample->row_count * evidence_among(&list, sample, trial);
        trial->reading.normal = trw_find_unit_vectors(sample);
        trw_weld_sample(sample, &trial->reading.normal);
        trw_try_orders(search, trial);
    }
}
