#include "scan/mesh/search/profile.h"

enum { PROFILED_RECORDS = 512 };

// As long as a normal is, in the fixed-point formats that games use.
static bool is_unit_length(float length, bool is_float)
{
    if (is_float)
        return fabsf(length - 1) < 0.03F;
    float nearest = trw_nearest_power_of_two(length);
    return nearest >= 32 && nearest <= 32768 && fabsf(length - nearest) < 0.03F * nearest + 1.5F;
}

typedef struct profiler {
    trw_profile sums;
    float before[TRW_LANES];
    float unit; // the length of the first normal
    float first_length;
    bool has_range;
    unsigned count;
    unsigned vector_count;
} profiler;

static void add_record(profiler *work, const trw_batch_view *view, const trw_field *field,
                       unsigned record)
{
    trw_profile *sums = &work->sums;
    float values[TRW_LANES] = {0};
    bool is_valid = true;
    for (unsigned i = 0; i < field->cell_count; i++) {
        uint32_t number = trw_number_of(view, field->cells[i], record);
        bool is_number = !field->is_float || trw_is_plausible_float(number);
        is_valid &= is_number || i == 3;
        values[i] = is_number ? trw_value_of(number, field->is_float) : 0;
        sums->mean[i] += values[i];
        sums->change[i] += values[i] != work->before[i] || !work->count ? 1 : 0;
        work->before[i] = values[i];
    }
    float length = trw_length((trw_vec3){values[0], values[1], values[2]});
    // Zeros may be padding, which is not to widen the range.
    for (unsigned i = 0; i < field->cell_count && (length > 0 || field->cell_count < 3); i++) {
        sums->least[i] = work->has_range ? TRW_MIN(sums->least[i], values[i]) : values[i];
        sums->most[i] = work->has_range ? TRW_MAX(sums->most[i], values[i]) : values[i];
    }
    work->has_range |= length > 0 || field->cell_count < 3;
    if (is_unit_length(length, field->is_float)) {
        work->unit = work->unit > 0 ? work->unit : length;
        sums->unit_share += fabsf(length - work->unit) < work->unit / 4 ? 1 : 0;
    }
    work->first_length = work->first_length > 0 ? work->first_length : length;
    sums->same_length_share += fabsf(length - work->first_length) < 0.02F * length ? 1 : 0;
    sums->weight_share += fabsf(values[0] + values[1] + values[2] + values[3] - 1) < 0.01F &&
                                  values[0] >= 0 && values[1] >= 0 && values[2] >= 0
                              ? 1
                              : 0;
    sums->plausible_share += is_valid ? 1 : 0;
    work->vector_count += length > 0;
    work->count++;
}

trw_profile trw_profile_of(trw_sample *sample, const trw_field *field)
{
    profiler work = {.count = 0};
    TRW_EACH_SAMPLED(sampled, sample)
    {
        const trw_batch_view *view = &sampled->view;
        unsigned count = field->is_per_entry ? view->entry_count : view->vertex_count;
        count = sampled->batch->itop >= 3 ? TRW_MIN(count, sampled->batch->itop) : count;
        for (unsigned i = 0; sampled->fits && i < count;
             i += 1 + count * sample->count / PROFILED_RECORDS)
            add_record(&work, view, field, i);
    }
    trw_profile profile = work.sums;
    float count = (float)TRW_MAX(work.count, 1);
    for (size_t i = 0; i < TRW_LANES; i++) {
        profile.mean[i] /= count;
        profile.change[i] /= count;
    }
    profile.plausible_share /= count;
    profile.weight_share /= count;
    profile.unit_share /= (float)TRW_MAX(work.vector_count, 1);
    profile.same_length_share /= (float)TRW_MAX(work.vector_count, 1);
    return profile;
}
