// Finds the normals, colours and UVs among the numbers that a reading has left over.

#include "scan/mesh/search.h"

enum {
    PROFILED_RECORDS = 512,
    GLANCED_RECORDS = 8,
    MAX_SPARE_CELLS = 10,
    FULL_COLOR = 0x80,
    BRIGHTEST = 0xFF,
    USUAL_UV_UNIT = 4096,
};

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

static void add_record(profiler *work, const trw_view *view, const trw_field *field,
                       unsigned record)
{
    trw_profile *sums = &work->sums;
    float values[TRW_LANES] = {0};
    bool is_sane = true;
    for (unsigned i = 0; i < field->cell_count; i++) {
        uint32_t number = trw_number_of(view, field->cells[i], record);
        bool is_number = !field->is_float || trw_is_sane_float(number);
        is_sane &= is_number || i == 3;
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
    sums->even_share += fabsf(length - work->first_length) < 0.02F * length ? 1 : 0;
    sums->weight_share += fabsf(values[0] + values[1] + values[2] + values[3] - 1) < 0.01F &&
                                  values[0] >= 0 && values[1] >= 0 && values[2] >= 0
                              ? 1
                              : 0;
    sums->sane_share += is_sane ? 1 : 0;
    work->vector_count += length > 0;
    work->count++;
}

trw_profile trw_profile_of(trw_sample *sample, const trw_field *field)
{
    profiler work = {.count = 0};
    TRW_EACH_SPECIMEN (specimen, sample) {
        const trw_view *view = &specimen->view;
        unsigned count = field->is_per_entry ? view->entry_count : view->vertex_count;
        count = specimen->batch->itop >= 3 ? TRW_MIN(count, specimen->batch->itop) : count;
        for (unsigned i = 0; specimen->fits && i < count;
             i += 1 + count * sample->count / PROFILED_RECORDS)
            add_record(&work, view, field, i);
    }
    trw_profile profile = work.sums;
    float count = (float)TRW_MAX(work.count, 1);
    for (size_t i = 0; i < TRW_LANES; i++) {
        profile.mean[i] /= count;
        profile.change[i] /= count;
    }
    profile.sane_share /= count;
    profile.weight_share /= count;
    profile.unit_share /= (float)TRW_MAX(work.vector_count, 1);
    profile.even_share /= (float)TRW_MAX(work.vector_count, 1);
    return profile;
}

static bool is_free(const trw_reading *reading, const trw_field *field)
{
    for (size_t i = 0; i < field->cell_count; i++) {
        if (trw_reading_uses(reading, field->cells[i]))
            return false;
    }
    return true;
}

// Three free lanes that could hold a vector with a sign, or no field.
static trw_field vector_in(trw_sample *sample, trw_row row)
{
    const trw_array *array = trw_array_in(sample, row.array);
    if (row.lane_count < 3 || array->bits < 8 || (array->is_unsigned && !array->has_row_added))
        return (trw_field){0};
    trw_field field = trw_field_in(sample, row, 0, 3);
    return is_free(&sample->reading, &field) ? field : (trw_field){0};
}

static bool is_like_normals(trw_sample *sample, const trw_field *field)
{
    trw_profile profile = trw_profile_of(sample, field);
    // One weight of 1 and two of 0 are as long as a normal too, and one colour is even.
    bool has_signs = profile.least[0] < 0 && profile.least[1] < 0 && profile.least[2] < 0;
    return (profile.unit_share > 0.85F &&
            (profile.weight_share < 0.9F || profile.mean[0] < 0.5F)) ||
           (profile.even_share > 0.9F && has_signs && !field->is_float);
}

// How far the vectors lie along the way from each vertex to the next, as tangents do.
static float slant_of(trw_sample *sample, const trw_field *field)
{
    float sum = 0;
    TRW_EACH_SPECIMEN (specimen, sample) {
        const trw_view *view = &specimen->view;
        for (unsigned i = 1; specimen->fits && i < view->vertex_count; i++) {
            trw_vec3 from;
            trw_vec3 to;
            trw_vec3 vector;
            if (trw_vector_of(view, &sample->reading.position, i - 1, &from) &&
                trw_vector_of(view, &sample->reading.position, i, &to) &&
                trw_vector_of(view, field, i, &vector))
                sum += fabsf(trw_dot(trw_normalize(trw_subtract(to, from), (trw_vec3){0}),
                                     trw_normalize(vector, (trw_vec3){0})));
        }
    }
    return sum;
}

// The free lanes that vary, each as a field.
static unsigned list_spare_cells(trw_sample *sample, const trw_row *rows, unsigned row_count,
                                 trw_field cells[MAX_SPARE_CELLS])
{
    unsigned count = 0;
    for (unsigned i = 0; i < row_count; i++) {
        for (unsigned lane = 0; lane < rows[i].lane_count && count < MAX_SPARE_CELLS; lane++) {
            cells[count] = trw_field_in(sample, rows[i], lane, 1);
            count += is_free(&sample->reading, &cells[count]) && !rows[i].is_per_entry &&
                     trw_profile_of(sample, &cells[count]).change[0] > 0.1F;
        }
    }
    return count;
}

static trw_field find_whole_unit_vectors(trw_sample *sample, const trw_row *rows,
                                         unsigned row_count)
{
    trw_field best = {0};
    for (unsigned i = 0; i < row_count; i++) {
        trw_field field = vector_in(sample, rows[i]);
        if (field.cell_count && is_like_normals(sample, &field) &&
            (!best.cell_count || slant_of(sample, &field) < 0.9F * slant_of(sample, &best)))
            best = field;
    }
    return best;
}

// Of the six orders of its cells, the one that stands most upright on the surface.
static trw_field least_slanted(trw_sample *sample, trw_field field)
{
    trw_field best = field;
    float least = INFINITY;
    for (size_t turn = 0; turn < 6; turn++) {
        float slant = slant_of(sample, &field);
        best = slant < least ? field : best;
        least = TRW_MIN(least, slant);
        trw_cell moved = field.cells[turn % 2];
        field.cells[turn % 2] = field.cells[turn % 2 + 1];
        field.cells[turn % 2 + 1] = moved;
    }
    return best;
}

// A glance at a few vectors, which rules out most triples of cells.
static bool seems_even(const trw_view *view, const trw_field *field)
{
    float first = 0;
    unsigned misses = 0;
    for (unsigned i = 0; i < GLANCED_RECORDS; i++) {
        trw_vec3 vector;
        float length = trw_vector_of(view, field, i * view->vertex_count / GLANCED_RECORDS, &vector)
                           ? trw_length(vector)
                           : 0;
        first = first > 0 ? first : length;
        misses += length > 0 && fabsf(length - first) > 0.06F * first;
    }
    return misses <= 1;
}

static trw_field find_split_unit_vectors(trw_sample *sample, const trw_row *rows,
                                         unsigned row_count)
{
    trw_field cells[MAX_SPARE_CELLS];
    const trw_view *view = &trw_longest_specimen(sample)->view;
    const trw_field *end = cells + list_spare_cells(sample, rows, row_count, cells);
    for (const trw_field *a = cells; a < end; a++) {
        for (const trw_field *b = a + 1; b < end; b++) {
            for (const trw_field *c = b + 1; c < end && a->is_float == b->is_float; c++) {
                trw_field field = {
                    3, {a->cells[0], b->cells[0], c->cells[0]}, a->is_float, .unit = 1};
                bool is_split = a->cells->array != c->cells->array ||
                                a->cells->row != c->cells->row || a->cells->lane > 0;
                if (is_split && a->is_float == c->is_float && seems_even(view, &field) &&
                    is_like_normals(sample, &field))
                    return least_slanted(sample, field);
            }
        }
    }
    return (trw_field){0};
}

trw_field trw_find_unit_vectors(trw_sample *sample)
{
    trw_row rows[TRW_MAX_ROWS_OF_RECORDS];
    unsigned count = trw_list_rows(sample, rows);
    trw_field whole = find_whole_unit_vectors(sample, rows, count);
    return whole.cell_count ? whole : find_split_unit_vectors(sample, rows, count);
}

typedef struct normal_search {
    trw_sample *sample;
    trw_field best;
    float agreement;
} normal_search;

static void try_normal(normal_search *work, const trw_field *field)
{
    trw_weld_sample(work->sample, field);
    float agreement = trw_score_sample(work->sample).agreement;
    if (agreement > work->agreement) {
        work->agreement = agreement;
        work->best = *field;
    }
}

// Normals that are not of unit length, or are split over spare lanes, must agree with the faces.
static trw_field find_normal(trw_sample *sample, const trw_row *rows, unsigned row_count)
{
    trw_field unit_vectors = find_whole_unit_vectors(sample, rows, row_count);
    if (unit_vectors.cell_count)
        return unit_vectors;
    normal_search work = {sample, .agreement = 0.85F};
    for (unsigned i = 0; i < row_count; i++) {
        trw_field field = vector_in(sample, rows[i]);
        if (field.cell_count && !field.is_per_entry &&
            trw_profile_of(sample, &field).change[2] > 0.1F)
            try_normal(&work, &field);
    }
    trw_field split =
        work.best.cell_count ? (trw_field){0} : find_split_unit_vectors(sample, rows, row_count);
    work.agreement = 0.7F;
    if (split.cell_count)
        try_normal(&work, &split);
    return work.best;
}

// How much a row looks like colours, and their unit. Zero if not at all.
static float weigh_color(trw_sample *sample, trw_field *field)
{
    const trw_array *array = trw_array_in(sample, field->cells[0].array);
    trw_profile profile = trw_profile_of(sample, field);
    float least = TRW_MIN(TRW_MIN(profile.least[0], profile.least[1]), profile.least[2]);
    float most = TRW_MAX(TRW_MAX(profile.most[0], profile.most[1]), profile.most[2]);
    field->unit = field->is_float && most <= 2 && profile.most[3] <= 2 ? 1 : FULL_COLOR;
    bool has_alpha = field->cell_count == 4 && !trw_reading_uses(&sample->reading, field->cells[3]);
    bool is_opaque = has_alpha && fabsf(profile.mean[3]) >= field->unit / 2;
    bool is_uv =
        profile.least[2] == profile.most[2] && profile.change[0] > 0.3F && profile.most[2] <= 1;
    if (array->bits <= 8)
        return is_opaque ? 3 : 2 * TRW_MAX(most, -least) >= FULL_COLOR ? 2.0F : 0;
    // Two sets of colours may share 16 bits.
    bool is_doubled =
        array->is_unsigned && has_alpha && profile.least[3] > BRIGHTEST && profile.change[3] < 0.2F;
    bool is_in_range = least >= 0 && most <= BRIGHTEST && most >= field->unit / 8;
    return is_doubled || (is_in_range && !is_uv && profile.weight_share < 0.9F &&
                          profile.sane_share > 0.9F)
               ? 1 + (is_opaque ? 0.5F : 0)
               : 0;
}

static trw_field find_color(trw_sample *sample, const trw_row *rows, unsigned row_count)
{
    trw_field best = {0};
    float most = 0;
    for (unsigned i = 0; i < row_count; i++) {
        if (rows[i].lane_count < 3)
            continue;
        trw_field field = trw_field_in(sample, rows[i], 0, 3);
        if (!is_free(&sample->reading, &field))
            continue;
        field.cells[3] = (trw_cell){rows[i].array, rows[i].row, 3};
        field.cell_count = rows[i].lane_count;
        float weight = weigh_color(sample, &field);
        const trw_flag *flag = &sample->reading.flag;
        if (trw_reading_uses(&sample->reading, field.cells[3]) ||
            (flag->field.cell_count && trw_same_cell(flag->field.cells[0], field.cells[3])))
            field.cell_count = 3;
        best = weight > most ? field : best;
        most = TRW_MAX(most, weight);
    }
    return best;
}

// Textures are mostly drawn from edge to edge, so a limit at a power of two gives the unit away.
static float unit_of_uvs(const trw_array *array, const trw_profile *profile)
{
    float most = TRW_MAX(profile->most[0], profile->most[1]);
    float least = TRW_MIN(profile->least[0], profile->least[1]);
    for (unsigned unit = 128; unit <= 32768; unit *= 2) {
        bool is_rare = unit > USUAL_UV_UNIT && (unit < 32768 || least < 0);
        if (!is_rare && fabsf(most / (float)unit - 0.99F) < 0.03F)
            return (float)unit;
    }
    return array->bits == 8 ? (array->is_unsigned ? 256.0F : 128) : USUAL_UV_UNIT;
}

static float weigh_uv(trw_sample *sample, trw_field *field)
{
    const trw_array *array = trw_array_in(sample, field->cells[0].array);
    trw_profile profile = trw_profile_of(sample, field);
    field->unit = field->is_float ? 1 : unit_of_uvs(array, &profile);
    float change = TRW_MIN(profile.change[0], profile.change[1]);
    if (!is_free(&sample->reading, field) || profile.sane_share < 0.9F || array->bits < 8 ||
        profile.weight_share > 0.9F)
        return 0;
    if (array->lane_count == 2)
        return 2 + change;
    bool is_big_enough = profile.most[0] - profile.least[0] > field->unit / 64;
    return change > 0.15F && is_big_enough ? change + (field->cells[0].lane == 0 ? 0.5F : 0) : 0;
}

static trw_field find_uv(trw_sample *sample, const trw_row *rows, unsigned row_count)
{
    trw_field best = {0};
    float most = 0;
    for (unsigned i = 0; i < row_count; i++) {
        for (unsigned lane = 0; lane + 2 <= rows[i].lane_count; lane += 2) {
            trw_field field = trw_field_in(sample, rows[i], lane, 2);
            float weight = weigh_uv(sample, &field) - (float)i / 16;
            best = weight > most ? field : best;
            most = TRW_MAX(most, weight);
        }
    }
    // Or they fill the fourth lanes of two other rows.
    trw_field cells[MAX_SPARE_CELLS];
    if (!best.cell_count && list_spare_cells(sample, rows, row_count, cells) == 2 &&
        cells[0].is_float == cells[1].is_float) {
        trw_field field = {2, {cells[0].cells[0], cells[1].cells[0]}, cells[0].is_float, .unit = 1};
        best = weigh_uv(sample, &field) > 0.6F ? field : best;
    }
    return best;
}

void trw_find_attributes(trw_sample *sample, trw_reading *reading)
{
    reading->normal = (trw_field){0};
    trw_place_sample(sample, reading);
    trw_order_sample(sample, reading);
    trw_row rows[TRW_MAX_ROWS_OF_RECORDS];
    unsigned count = trw_list_rows(sample, rows);
    sample->reading.normal = find_normal(sample, rows, count);
    sample->reading.color = find_color(sample, rows, count);
    sample->reading.uv = find_uv(sample, rows, count);
    *reading = sample->reading;
}
