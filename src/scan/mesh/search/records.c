#include "scan/mesh/search/records.h"

#include "scan/mesh/packets/step.h"
#include "scan/mesh/weights.h"

enum {
    MAX_HEADER_ROWS = 12,
    MAX_RUN_HEADER_ROWS = 6,
    MAX_FOOTER_ROWS = 2,
    JUDGED_BATCHES = 8,
    MAX_PADDING = 15,
    CALM_BITS = 4,  // random numbers differ in all but about three of their bits
    LUCKY_BITS = 8, // by which a few of them may fall short of that
};

static const uint32_t ZEROS[TRW_LANES];

static int bits_between(const trw_vif_array *array, unsigned row, const uint32_t *other)
{
    const uint32_t *own = array->values + (size_t)row * array->lane_count;
    int bits = 0;
    for (unsigned lane = 0; lane < array->lane_count; lane++) {
        uint32_t change = own[lane] - other[lane];
        // The exponent of a float is the length of the integer that it was made from.
        bits += (int)(trw_float_bits((float)(TRW_MIN(change, 0 - change) | 1)) >> 23) - 127;
    }
    return bits;
}

// Whether each row is as far from the one `distance` before it as random numbers are.
static bool is_rough(const trw_sample *sample, unsigned index, unsigned distance)
{
    int bits = 0;
    int count = 0;
    for (unsigned i = 0; i < TRW_MIN(sample->count, JUDGED_BATCHES); i++) {
        const trw_vif_array *array = &sample->batches[i].batch->arrays[index];
        for (unsigned row = distance; row < array->row_count && array->row_count >= 3 * distance;
             row++) {
            bits += bits_between(array, row,
                                 array->values + (size_t)(row - distance) * array->lane_count);
            count += array->lane_count;
        }
    }
    return bits + LUCKY_BITS >= count * (trw_array_in(sample, index)->bits - CALM_BITS);
}

bool trw_is_noise(const trw_sample *sample)
{
    for (unsigned index = 0; index < sample->batches->batch->array_count; index++) {
        for (unsigned distance = 1; distance <= TRW_MAX_RECORD_ROWS; distance++) {
            if (!is_rough(sample, index, distance))
                return false;
        }
    }
    return true;
}

// A header is like the one in the batch before, or it holds small numbers.
static int cost_of_spare_row(const trw_vif_array *array, const trw_vif_array *before, unsigned row)
{
    int bits = bits_between(array, row, ZEROS);
    if (before && row < before->row_count) {
        int change = bits_between(array, row, before->values + (size_t)row * array->lane_count);
        bits = TRW_MIN(bits, change);
    }
    return bits + bits / 2 + SPARE_ROW_BITS;
}

static int cost_of(const trw_batch_view *view, uint8_t index, const trw_vif_array *before)
{
    const trw_vif_array *array = &view->batch->arrays[index];
    unsigned record_rows = view->reading->records[index].extra_rows + 1U;
    bool is_covered[TRW_VU_ROWS];
    memset(is_covered, 0, array->row_count);
    int bits = 0;
    for (unsigned i = 0; i < view->vertex_count; i++) {
        unsigned next = i + 1 < view->vertex_count ? i + 1 : i - 1;
        for (unsigned part = 0; part < record_rows; part++) {
            unsigned row = view->rows[i] + part * view->row_steps[i];
            size_t other = view->rows[next] + (size_t)part * view->row_steps[next];
            bits += bits_between(array, row, array->values + other * array->lane_count);
            is_covered[row] = true;
        }
        bits -= view->reading->runs.are_counted && view->starts_run[i] ? COUNT_BITS : 0;
    }
    for (unsigned row = 0; row < array->row_count; row++)
        bits += is_covered[row] ? 0 : cost_of_spare_row(array, before, row);
    return bits;
}

enum { UNCOUNTED, COUNTED, PLANAR, KIND_COUNT };

typedef struct comparison {
    trw_sample *sample;
    uint8_t array;
    unsigned stride; // between the batches that are judged
    int plain_costs[TRW_MAX_SAMPLED];
    // The best guess of each kind, for each size of record
    trw_record_guess best[KIND_COUNT][TRW_MAX_RECORD_ROWS];
    int savings[KIND_COUNT][TRW_MAX_RECORD_ROWS];
} comparison;

static void try_guess(comparison *all, trw_record_guess guess)
{
    trw_sample *sample = all->sample;
    sample->reading.records[all->array] = guess.shape;
    sample->reading.runs = guess.runs;
    bool is_plain = !guess.shape.header && !guess.shape.extra_rows && !guess.shape.footer;
    int saving = 0;
    for (unsigned i = 0; i < sample->count; i += all->stride) {
        trw_sampled_batch *sampled = &sample->batches[i];
        if (!trw_read_vertices(&sampled->view, sampled->batch, &sample->reading))
            continue;
        const trw_sampled_batch *other = i > 0 ? sampled - 1 : sampled + 1;
        int cost = cost_of(&sampled->view, all->array,
                           sample->count > 1 ? &other->batch->arrays[all->array] : NULL);
        all->plain_costs[i] = is_plain ? cost : all->plain_costs[i];
        saving += all->plain_costs[i] - cost;
    }
    size_t kind = guess.runs.are_planar ? PLANAR : guess.runs.are_counted ? COUNTED : UNCOUNTED;
    int *best = &all->savings[kind][guess.shape.extra_rows];
    if (saving > *best) {
        *best = saving;
        all->best[kind][guess.shape.extra_rows] = guess;
    }
}

// Whether a number could count the records that follow it, in most batches.
static bool may_count(const trw_sample *sample, uint8_t index, trw_runs runs)
{
    unsigned count = 0;
    for (unsigned i = 0; i < sample->count; i++) {
        const trw_batch *batch = sample->batches[i].batch;
        uint32_t number;
        count += trw_header_number(batch, (trw_cell){index, runs.skip, runs.count_lane}, &number) &&
                 (number <= UINT16_MAX || batch->arrays[index].bits < 32) &&
                 (number & TRW_COUNT_MASK) >= TRW_MIN_VERTICES &&
                 (number & TRW_COUNT_MASK) < batch->arrays[index].row_count;
    }
    return 4 * count > 3 * sample->count;
}

static void try_counted_runs(comparison *all, trw_runs runs)
{
    for (unsigned extra_rows = 0; extra_rows < TRW_MAX_RECORD_ROWS; extra_rows++) {
        for (unsigned header = 1; header <= MAX_RUN_HEADER_ROWS; header++) {
            for (unsigned way = 0; way < (extra_rows ? 3U : 1U); way++) {
                runs.counts_rows = way == 1;
                runs.are_planar = way == 2;
                try_guess(all, (trw_record_guess){{(uint8_t)header, (uint8_t)extra_rows, 0}, runs});
            }
        }
    }
}

static bool always_has_parallel_array(const trw_sample *sample, uint8_t array)
{
    bool has_all = true;
    for (unsigned i = 0; i < sample->count; i++)
        has_all &= trw_has_parallel_array(sample->batches[i].batch, array);
    return has_all;
}

static void try_all_guesses(comparison *all)
{
    // Arrays of one length have the same shape, and that is hardly ever an intricate one.
    bool is_simple = always_has_parallel_array(all->sample, all->array);
    for (unsigned extra_rows = 0; extra_rows < (is_simple ? 2U : TRW_MAX_RECORD_ROWS);
         extra_rows++) {
        for (unsigned header = 0; header <= (is_simple ? 2U : MAX_HEADER_ROWS); header++) {
            for (unsigned footer = 0; footer <= (is_simple ? 0U : MAX_FOOTER_ROWS); footer++)
                try_guess(all, (trw_record_guess){.shape = {(uint8_t)header, (uint8_t)extra_rows,
                                                            (uint8_t)footer}});
        }
    }
    trw_runs runs = {.are_counted = true};
    for (; runs.skip <= MAX_HEADER_ROWS; runs.skip++) {
        for (runs.count_lane = 0;
             runs.count_lane < trw_array_in(all->sample, all->array)->lane_count;
             runs.count_lane++) {
            if (runs.skip == 0 || may_count(all->sample, all->array, runs))
                try_counted_runs(all, runs);
        }
    }
}

unsigned trw_guess_records(trw_sample *sample, uint8_t array,
                           trw_record_guess guesses[TRW_MAX_RECORD_GUESSES])
{
    unsigned count = 0;
    guesses[count++] = (trw_record_guess){0};
    if (trw_array_in(sample, array)->bits < 16)
        return count;
    comparison all = {sample, array,
                      .stride = (sample->count + JUDGED_BATCHES - 1) / JUDGED_BATCHES};
    sample->reading = (trw_reading){.position.cells[0].array = array};
    try_all_guesses(&all);

    // Along a strip every second vertex is the nearer, so twice the true size often does better.
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        const int *savings = all.savings[kind];
        unsigned best = 0;
        for (unsigned i = 1; i < TRW_MAX_RECORD_ROWS; i++)
            best = savings[i] > savings[best] ? i : best;
        for (unsigned i = 0; i <= best && count < TRW_MAX_RECORD_GUESSES; i++) {
            if (savings[i] > 0 && (i == best || (kind == UNCOUNTED && (best + 1) % (i + 1) == 0)))
                guesses[count++] = all.best[kind][i];
        }
    }
    return count;
}

static bool always_has_records(trw_sample *sample, unsigned array, trw_records shape)
{
    unsigned first_count = 0;
    bool counts_vary = false;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        unsigned count = sampled->view.vertex_count;
        if (!sampled->has_vertices)
            continue;
        if (sampled->batch->arrays[array].row_count !=
            shape.header + count * (shape.extra_rows + 1U))
            return false;
        counts_vary |= first_count && count != first_count;
        first_count = count;
    }
    return counts_vary || !shape.header; // or the spare rows may as well be padding
}

void trw_guess_other_records(trw_sample *sample)
{
    const trw_sampled_batch *first = sample->batches;
    while (!first->has_vertices)
        first++;
    for (unsigned i = 0; i < first->batch->array_count; i++) {
        unsigned rows = first->batch->arrays[i].row_count;
        unsigned record_rows = rows / first->view.vertex_count;
        unsigned header = rows % first->view.vertex_count;
        trw_records shape = {(uint8_t)header, (uint8_t)(record_rows - 1), 0};
        if (i != sample->reading.position.cells[0].array && record_rows - 1 < TRW_MAX_RECORD_ROWS &&
            header <= MAX_RUN_HEADER_ROWS && always_has_records(sample, i, shape))
            sample->reading.records[i] = shape;
    }
}

unsigned trw_length_match(trw_sample *sample, unsigned array, bool is_per_entry)
{
    unsigned points = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        unsigned wanted = is_per_entry ? sampled->view.entry_count : sampled->view.vertex_count;
        unsigned count =
            trw_record_count(&sampled->batch->arrays[array], sample->reading.records[array]);
        if (sampled->fits)
            points +=
                (unsigned)(count == wanted) + (count + TRW_MIN(wanted / 4, 3) >= wanted &&
                                               count <= wanted + TRW_MIN(wanted, MAX_PADDING));
    }
    return points;
}

unsigned trw_list_rows(trw_sample *sample, trw_row rows[TRW_MAX_ROWS_OF_RECORDS])
{
    const trw_reading *reading = &sample->reading;
    unsigned fitting = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    fitting += sampled->fits;
    unsigned count = 0;
    for (uint8_t i = 0; i < sample->batches->batch->array_count; i++) {
        bool has_positions = i == reading->position.cells[0].array;
        unsigned per_vertex = has_positions ? 2 * fitting : trw_length_match(sample, i, false);
        unsigned per_entry =
            reading->order != TRW_AS_STORED ? trw_length_match(sample, i, true) : 0;
        if (5 * TRW_MAX(per_vertex, per_entry) < 4 * fitting)
            continue;
        for (uint8_t row = 0;
             row <= reading->records[i].extra_rows && count < TRW_MAX_ROWS_OF_RECORDS; row++)
            rows[count++] =
                (trw_row){i, row, trw_array_in(sample, i)->lane_count, per_entry > per_vertex};
    }
    return count;
}

trw_field trw_field_in(trw_sample *sample, trw_row row, unsigned first_lane, unsigned lane_count)
{
    trw_field field = {(uint8_t)lane_count, .is_per_entry = row.is_per_entry, .unit = 1};
    for (unsigned i = 0; i < lane_count; i++)
        field.cells[i] = (trw_cell){row.array, row.row, (uint8_t)(first_lane + i)};
    // Adding ROW can make floats of narrow integers.
    const trw_vif_array *array = trw_array_in(sample, row.array);
    int votes = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        for (unsigned i = 0; sampled->fits && i < 3 * lane_count; i++) {
            uint32_t number = trw_number_of(&sampled->view, field.cells[i / 3], i % 3);
            votes += number <= 1 ? 0 : trw_is_plausible_float(number) ? 1 : -1;
        }
    }
    field.is_float = array->bits == 32 ? votes >= 0 : array->has_row_added && votes > 0;
    return field;
}
