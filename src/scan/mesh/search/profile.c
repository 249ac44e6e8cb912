#include "scan/mesh/search/profile.h"

#include "base/vector.h"

enum { PROFILED_RECORDS = 512 };

// As long as a normal is, in the fixed-point formats that games use.
static bool is_unit_length(float length, bool is_float)
{
    if (is_float)
        return fabsf(length - 1) < 0.03F;
    float nearest = trw_nearest_power_of_two(length);
    return nearest >= 32 && nearest <= 32768 && fabsf(length - nearest) < 0.03F * nearest + 1.5F;
}

// Each vector has a lane for each cell.
typedef struct profiler {
    trw_f32x4 least, most, sum, before;
    trw_u32x4 changes;
    float unit; // the length of the first normal
    float first_length;
    unsigned count, vector_count, implausible_count, unit_count, same_length_count, weight_count;
} profiler;

static inline trw_f32x4 pick(trw_i32x4 takes_first, trw_f32x4 first, trw_f32x4 second)
{
    return (trw_f32x4)((takes_first & (trw_i32x4)first) | (~takes_first & (trw_i32x4)second));
}

static inline trw_f32x4 values_of(profiler *work, const trw_field *field, trw_u32x4 numbers)
{
    if (!field->is_float)
        return __builtin_convertvector((trw_i32x4)numbers, trw_f32x4);
    trw_i32x4 size = (trw_i32x4)numbers & INT32_MAX;
    trw_i32x4 are_plausible = (size <= 1) | ((size >= TRW_LEAST_FLOAT) & (size <= TRW_MOST_FLOAT));
    work->implausible_count += !(are_plausible[0] & are_plausible[1] & are_plausible[2]);
    return (trw_f32x4)((trw_i32x4)numbers & are_plausible);
}

static inline void add_record(profiler *work, const trw_field *field, trw_u32x4 numbers)
{
    trw_f32x4 values = values_of(work, field, numbers);
    work->sum += values;
    work->changes -= (trw_u32x4)(values != work->before);
    work->before = values;
    float length = trw_length((trw_vec3){values[0], values[1], values[2]});
    // Zeros may be padding, which is not to widen the range.
    if (length > 0 || field->cell_count < 3) {
        work->least = pick(work->least < values, work->least, values);
        work->most = pick(work->most > values, work->most, values);
    }
    if (is_unit_length(length, field->is_float)) {
        work->unit = work->unit > 0 ? work->unit : length;
        work->unit_count += fabsf(length - work->unit) < work->unit / 4;
    }
    work->first_length = work->first_length > 0 ? work->first_length : length;
    work->same_length_count += fabsf(length - work->first_length) < 0.02F * length;
    work->weight_count += fabsf(values[0] + values[1] + values[2] + values[3] - 1) < 0.01F &&
                          values[0] >= 0 && values[1] >= 0 && values[2] >= 0;
    work->vector_count += length > 0;
    work->count++;
}

trw_profile trw_profile_of(trw_sample *sample, const trw_field *field)
{
    const trw_f32x4 zeros = {0};
    profiler work = {zeros + INFINITY, zeros - INFINITY, .before = zeros + NAN};
    TRW_EACH_SAMPLED(sampled, sample)
    {
        if (!sampled->fits)
            continue;
        const trw_batch_view *view = &sampled->view;
        trw_cell_reader cells[TRW_LANES];
        for (size_t i = 0; i < TRW_LANES; i++)
            cells[i] = i < field->cell_count ? trw_cell_reader_of(view, field->cells[i])
                                             : (trw_cell_reader){.count = 0};
        unsigned count = field->is_per_entry ? view->entry_count : view->vertex_count;
        count = sampled->batch->itop >= 3 ? TRW_MIN(count, sampled->batch->itop) : count;
        for (unsigned i = 0; i < count; i += 1 + count * sample->count / PROFILED_RECORDS)
            add_record(&work, field,
                       (trw_u32x4){trw_number_in(&cells[0], i), trw_number_in(&cells[1], i),
                                   trw_number_in(&cells[2], i), trw_number_in(&cells[3], i)});
    }
    float count = (float)TRW_MAX(work.count, 1), vectors = (float)TRW_MAX(work.vector_count, 1);
    trw_profile profile = {.plausible_share = (float)(work.count - work.implausible_count) / count,
                           (float)work.unit_count / vectors,
                           (float)work.same_length_count / vectors,
                           (float)work.weight_count / count};
    for (size_t i = 0; i < field->cell_count; i++) {
        bool has_range = work.least[i] <= work.most[i];
        profile.least[i] = has_range ? work.least[i] : 0;
        profile.most[i] = has_range ? work.most[i] : 0;
        profile.mean[i] = work.sum[i] / count;
        profile.change[i] = (float)work.changes[i] / count;
    }
    return profile;
}
