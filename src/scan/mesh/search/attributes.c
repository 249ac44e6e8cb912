#include "scan/mesh/search/attributes.h"

#include "scan/mesh/search/profile.h"
#include "scan/mesh/search/records.h"
#include "scan/mesh/search/score.h"
#include "scan/mesh/weights.h"

enum {
    GLANCED_RECORDS = 8,
    MAX_SPARE_CELLS = 10,
    FULL_COLOR = 0x80,
    BRIGHTEST = 0xFF,
    USUAL_UV_UNIT = 4096,
};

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
    const trw_vif_array *array = trw_array_in(sample, row.array);
    if (row.lane_count < 3 || array->bits < 8 || (array->is_unsigned && !array->has_row_added))
        return (trw_field){0};
    trw_field field = trw_field_in(sample, row, 0, 3);
    return is_free(&sample->reading, &field) ? field : (trw_field){0};
}

static bool is_like_normals(trw_sample *sample, const trw_field *field)
{
    trw_profile profile = trw_profile_of(sample, field);
    // Skin weights of 1, 0 and 0 have the length of a normal too, and a flat colour has one length.
    bool has_signs = profile.least[0] < 0 && profile.least[1] < 0 && profile.least[2] < 0;
    return (profile.unit_share > 0.85F &&
            (profile.weight_share < 0.9F || profile.mean[0] < 0.5F)) ||
           (profile.same_length_share > 0.9F && has_signs && !field->is_float);
}

// How far the vectors lie along the way from each vertex to the next, as tangents do.
static float tangency_of(trw_sample *sample, const trw_field *field)
{
    float sum = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        const trw_batch_view *view = &sampled->view;
        for (unsigned i = 1; sampled->fits && i < view->vertex_count; i++) {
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
            (!best.cell_count || tangency_of(sample, &field) < 0.9F * tangency_of(sample, &best)))
            best = field;
    }
    return best;
}

// Of the six orders of its cells, the one that stands most upright on the surface.
static trw_field most_upright_order(trw_sample *sample, trw_field field)
{
    trw_field best = field;
    float least = INFINITY;
    for (size_t turn = 0; turn < 6; turn++) {
        float tangency = tangency_of(sample, &field);
        best = tangency < least ? field : best;
        least = TRW_MIN(least, tangency);
        trw_cell moved = field.cells[turn % 2];
        field.cells[turn % 2] = field.cells[turn % 2 + 1];
        field.cells[turn % 2 + 1] = moved;
    }
    return best;
}

// A quick test on a few vectors, which rules out most triples of cells.
static bool seem_equally_long(const trw_batch_view *view, const trw_field *field)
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
    const trw_batch_view *view = &trw_longest_sampled(sample)->view;
    const trw_field *end = cells + list_spare_cells(sample, rows, row_count, cells);
    for (const trw_field *a = cells; a < end; a++) {
        for (const trw_field *b = a + 1; b < end; b++) {
            for (const trw_field *c = b + 1; c < end && a->is_float == b->is_float; c++) {
                trw_field field = {
                    3, {a->cells[0], b->cells[0], c->cells[0]}, a->is_float, .unit = 1};
                bool is_split = a->cells->array != c->cells->array ||
                                a->cells->row != c->cells->row || a->cells->lane > 0;
                if (is_split && a->is_float == c->is_float && seem_equally_long(view, &field) &&
                    is_like_normals(sample, &field))
                    return most_upright_order(sample, field);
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
    normal_search work = {sample, .agreement = MIN_AGREEMENT};
    for (unsigned i = 0; i < row_count; i++) {
        trw_field field = vector_in(sample, rows[i]);
        if (field.cell_count && !field.is_per_entry &&
            trw_profile_of(sample, &field).change[2] > 0.1F)
            try_normal(&work, &field);
    }
    trw_field split =
        work.best.cell_count ? (trw_field){0} : find_split_unit_vectors(sample, rows, row_count);
    work.agreement = MIN_SPLIT_AGREEMENT;
    if (split.cell_count)
        try_normal(&work, &split);
    return work.best;
}

// How much a row looks like colours, and their unit. Zero if not at all.
static float weigh_color(trw_sample *sample, trw_field *field)
{
    const trw_vif_array *array = trw_array_in(sample, field->cells[0].array);
    trw_profile profile = trw_profile_of(sample, field);
    float least = TRW_MIN(TRW_MIN(profile.least[0], profile.least[1]), profile.least[2]);
    float most = TRW_MAX(TRW_MAX(profile.most[0], profile.most[1]), profile.most[2]);
    field->unit = field->is_float && most <= 2 && profile.most[3] <= 2 ? 1 : FULL_COLOR;
    bool has_alpha = field->cell_count == 4 && !trw_reading_uses(&sample->reading, field->cells[3]);
    bool is_opaque = has_alpha && fabsf(profile.mean[3]) >= field->unit / 2;
    bool is_uv =
        profile.least[2] == profile.most[2] && profile.change[0] > 0.3F && profile.most[2] <= 1;
    if (array->bits <= 8)
        return is_opaque                                 ? OPAQUE_BYTE_COLOR
               : 2 * TRW_MAX(most, -least) >= FULL_COLOR ? BYTE_COLOR
                                                         : 0;
    // Two sets of colours may share 16 bits.
    bool is_doubled =
        array->is_unsigned && has_alpha && profile.least[3] > BRIGHTEST && profile.change[3] < 0.2F;
    bool is_in_range = least >= 0 && most <= BRIGHTEST && most >= field->unit / 8;
    return is_doubled || (is_in_range && !is_uv && profile.weight_share < 0.9F &&
                          profile.plausible_share > 0.9F)
               ? (is_opaque ? OPAQUE_WIDE_COLOR : WIDE_COLOR)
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
static float unit_of_uvs(const trw_vif_array *array, const trw_profile *profile)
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
    const trw_vif_array *array = trw_array_in(sample, field->cells[0].array);
    trw_profile profile = trw_profile_of(sample, field);
    field->unit = field->is_float ? 1 : unit_of_uvs(array, &profile);
    float change = TRW_MIN(profile.change[0], profile.change[1]);
    if (!is_free(&sample->reading, field) || profile.plausible_share < 0.9F || array->bits < 8 ||
        profile.weight_share > 0.9F)
        return 0;
    if (array->lane_count == 2)
        return UV_IN_OWN_ARRAY + change;
    bool is_big_enough = profile.most[0] - profile.least[0] > field->unit / 64;
    return change > 0.15F && is_big_enough
               ? change + (field->cells[0].lane == 0 ? UV_IN_FIRST_LANES : 0)
               : 0;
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
        best = weigh_uv(sample, &field) > MIN_SPLIT_UV ? field : best;
    }
    return best;
}

void trw_find_attributes(trw_sample *sample, trw_reading *reading)
{
    reading->normal = (trw_field){0};
    trw_read_sample_vertices(sample, reading);
    trw_read_sample_entries(sample, reading);
    trw_row rows[TRW_MAX_ROWS_OF_RECORDS];
    unsigned count = trw_list_rows(sample, rows);
    sample->reading.normal = find_normal(sample, rows, count);
    sample->reading.color = find_color(sample, rows, count);
    sample->reading.uv = find_uv(sample, rows, count);
    *reading = sample->reading;
}
