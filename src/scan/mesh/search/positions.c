#include "scan/mesh/search/positions.h"

#include "scan/mesh/search/attributes.h"
#include "scan/mesh/search/orders.h"
#include "scan/mesh/search/profile.h"
#include "scan/mesh/search/records.h"
#include "scan/mesh/weights.h"

enum { MAX_CANDIDATES = 7, BRIGHTEST = 255, THINNEST = 64, USUAL_UV_UNIT = 4096 };

typedef struct candidates {
    trw_scored_reading items[MAX_CANDIDATES]; // the likeliest first; `total` holds the likelihood
    unsigned count;
    // Whether some candidate looks like nothing but positions, and whether such a one is of floats
    bool has_clear_positions;
    bool has_clear_floats;
    bool has_other_than_uvs; // that may well be positions
} candidates;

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

static bool may_be_uvs(const trw_profile *profile, bool is_float)
{
    float unit = is_float ? 1 : USUAL_UV_UNIT;
    bool is_in_texture = true;
    for (unsigned lane = 0; lane < 2; lane++)
        is_in_texture &= profile->least[lane] > -unit / 16 &&
                         profile->most[lane] < unit + unit / 16 &&
                         range_of(profile, lane) > unit / 8;
    return is_in_texture || is_flat(profile) ||
           2 * profile->change[2] < TRW_MIN(profile->change[0], profile->change[1]);
}

static float prior_by_values(const trw_profile *profile, const trw_vif_array *array)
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
    // A dome's positions all have one length, as normals in an unusual unit do.
    prior -= profile->unit_share > 0.9F          ? LIKE_NORMALS
             : profile->same_length_share > 0.9F ? ALL_ONE_LENGTH
                                                 : 0;
    prior -= profile->weight_share > 0.9F ? LIKE_SKIN_WEIGHTS : 0;
    prior -= constant_lanes > 1 ? ON_A_LINE : 0;
    prior -= is_like_color ? LIKE_COLORS : 0;
    prior -= profile->mean[0] == profile->mean[1] && profile->mean[1] == profile->mean[2] &&
                     profile->mean[0] > 0
                 ? LIKE_GREYS
                 : 0;
    prior -= change < 0.5F ? RARELY_CHANGING * (0.5F - change) : 0;
    prior -= array->bits < 16 && !array->has_row_added ? ONLY_8_BITS : 0;
    prior -= is_flat(profile) ? IN_A_PLANE : 0;
    prior -= is_constant(profile, 2) && is_like_one(profile->most[2]) ? THIRD_IS_ONE : 0;
    prior -= is_like_uv(profile, 0) && is_like_uv(profile, 1) ? LIKE_UVS : 0;
    prior -= array->lane_count == 4 && profile->change[3] > 0.8F ? BUSY_FOURTH_LANE : 0;
    return prior;
}

static float prior_by_structure(trw_sample *sample, trw_row own)
{
    trw_row rows[TRW_MAX_ROWS_OF_RECORDS];
    unsigned count = trw_list_rows(sample, rows);
    float prior = sample->reading.runs.are_counted ? IN_COUNTED_RUNS : 0;
    for (unsigned i = 0; i < count; i++) {
        if (rows[i].array != own.array && !sample->reading.records[rows[i].array].extra_rows)
            prior = BESIDE_OTHER_ARRAYS;
    }
    trw_records shape = sample->reading.records[own.array];
    bool has_spare_rows = (shape.header || shape.footer) && !sample->reading.runs.are_counted;
    prior -= !has_spare_rows               ? 0
             : own.lane_count == TRW_LANES ? SPARE_ROWS_OF_FOUR
                                           : SPARE_ROWS_OF_THREE;
    return prior - EACH_RECORD_ROW * (float)shape.extra_rows -
           EACH_PLACE_LATER * (float)(own.array + own.row);
}

static void add_candidate(trw_sample *sample, candidates *list, uint8_t index,
                          trw_record_guess guess, unsigned row, unsigned first_lane)
{
    const trw_vif_array *array = trw_array_in(sample, index);
    trw_row own = {index, (uint8_t)row, array->lane_count, false};
    trw_scored_reading candidate = {
        .reading = {.runs = guess.runs, .ends_at_runs = guess.runs.are_counted}};
    candidate.reading.records[index] = guess.shape;
    candidate.reading.position.cells[0].array = index;
    sample->reading = candidate.reading;
    TRW_EACH_SAMPLED(sampled, sample)
    sampled->fits = trw_read_vertices(&sampled->view, sampled->batch, &sample->reading);
    candidate.reading.position = trw_field_in(sample, own, first_lane, 3);
    if (!trw_read_sample_vertices(sample, &candidate.reading))
        return;
    trw_field whole = candidate.reading.position;
    whole.cells[3] = (trw_cell){index, own.row, first_lane ? 0 : 3};
    whole.cell_count = array->lane_count;
    trw_profile profile = trw_profile_of(sample, &whole);
    if (first_lane > 0 && profile.change[3] >= profile.change[2])
        return;
    trw_guess_other_records(sample);
    candidate.reading = sample->reading;
    float prior = prior_by_values(&profile, array) - (first_lane ? STARTS_AT_Y : 0);
    // A ball or a box may look like normals, but then it has normals of its own.
    prior +=
        profile.unit_share > 0.9F && trw_find_unit_vectors(sample).cell_count ? HAS_OWN_NORMALS : 0;
    float by_structure = prior_by_structure(sample, own);
    candidate.prior = prior + by_structure;
    candidate.is_flat = is_flat(&profile);
    bool is_clear = prior > CLEAR_PRIOR && by_structure > 0 && sample->vertex_fit > 0.9F;
    candidate.may_be_uvs = may_be_uvs(&profile, whole.is_float);
    list->has_other_than_uvs |=
        is_clear && !candidate.may_be_uvs && first_lane == 0 && !array->is_unsigned;
    list->has_clear_positions |= is_clear;
    list->has_clear_floats |= is_clear && whole.is_float;
    candidate.total = candidate.prior + 2 * sample->vertex_fit;
    trw_insert_ranked(list->items, &list->count, MAX_CANDIDATES, &candidate);
}

static void list_candidates(trw_sample *sample, candidates *list)
{
    for (uint8_t index = 0; index < sample->batches->batch->array_count; index++) {
        const trw_vif_array *array = trw_array_in(sample, index);
        if (array->lane_count < 3 || array->bits < 8)
            continue;
        trw_record_guess guesses[TRW_MAX_RECORD_GUESSES];
        unsigned count = trw_guess_records(sample, index, guesses);
        for (unsigned i = 0; i < count; i++) {
            for (unsigned row = 0; row <= guesses[i].shape.extra_rows; row++) {
                for (unsigned lane = 0; lane + 3 <= array->lane_count; lane++)
                    add_candidate(sample, list, index, guesses[i], row, lane);
            }
        }
    }
}

// Where headers count the records, their size is no guess.
static bool has_counted_records(const trw_sample *sample)
{
    const trw_reading *reading = &sample->reading;
    return reading->runs.are_counted && !reading->runs.counts_rows &&
           reading->records[reading->position.cells[0].array].extra_rows && sample->count >= 4 &&
           sample->vertex_fit > 0.9F;
}

// The evidence, for each vertex, that comes from comparing a candidate with the others.
static float evidence_among(const candidates *list, const trw_sample *sample,
                            const trw_scored_reading *candidate)
{
    float evidence = has_counted_records(sample) ? COUNTED_RECORDS : 0;
    // UVs make a better surface than positions that are each in their own bone's space.
    bool is_outranked = (candidate->is_flat && list->has_clear_positions) ||
                        (sample->version >= 2 && candidate->may_be_uvs && list->has_other_than_uvs);
    evidence -= is_outranked ? FLAT_BESIDE_CLEAR : 0;
    // A game that has room for floats spends them on positions first.
    evidence -= !candidate->reading.position.is_float && list->has_clear_floats
                    ? INTEGERS_BESIDE_FLOATS
                    : 0;
    return evidence;
}

void trw_search_readings(trw_search *search)
{
    trw_sample *sample = search->sample;
    candidates list;
    list.count = search->count = 0;
    list.has_clear_positions = list.has_clear_floats = list.has_other_than_uvs = false;
    if (!trw_is_noise(sample))
        list_candidates(sample, &list);
    for (unsigned i = 0; i < list.count; i++) {
        trw_scored_reading *candidate = &list.items[i];
        const trw_scored_reading *best = search->best;
        if (search->count > 0 && best->score.quality > 0.5F && best->score.fit > 0.9F &&
            candidate->prior < best->prior - HOPELESS_PRIOR_GAP)
            continue;
        if (trw_is_settled(search) && !best->may_be_uvs &&
            candidate->prior < best->prior + CLEAR_PRIOR)
            continue;
        trw_read_sample_vertices(sample, &candidate->reading);
        candidate->evidence = (float)sample->row_count * evidence_among(&list, sample, candidate);
        candidate->reading.normal = trw_find_unit_vectors(sample);
        trw_weld_sample(sample, &candidate->reading.normal);
        trw_try_orders(search, candidate);
    }
}
