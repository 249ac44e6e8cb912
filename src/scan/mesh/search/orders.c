#include "scan/mesh/search/orders.h"

#include "scan/mesh/search/slots.h"
#include "scan/mesh/search/strip_ends.h"
#include "scan/mesh/weights.h"

enum {
    MAX_ORDERS = 5,
    MAX_STEP = 16,
    MAX_SKIPPED = 4,
    MAX_USES = 12, // of the average vertex: six in a list of triangles, and each may have two sides
    MAX_SPARE_VALUES = 8,
};

typedef struct span {
    int32_t least;
    int32_t most;
} span;

// The bits above an index are often flags.
static const uint32_t masks[] = {0x7FFF, 0x3FF, 0xFF, 0x7F, 0x3F};

typedef struct order_search {
    trw_search *search;
    const trw_scored_reading *from;
    unsigned count; // of the orders that have been tried
    // Of each lane of the array in hand, past the rows that may be skipped. Zero while unknown.
    span tails[TRW_COUNT(masks)][TRW_MAX_SAMPLED][TRW_LANES];
} order_search;

static span join(span first, span second)
{
    return (span){TRW_MIN(first.least, second.least), TRW_MAX(first.most, second.most)};
}

// Of the numbers other than zero and all ones, which may be padding and strip ends.
static span span_of_rows(const trw_vif_array *array, unsigned lane, uint32_t mask, unsigned first,
                         unsigned end)
{
    span found = {INT32_MAX, 0};
    for (unsigned row = first; row < TRW_MIN(end, array->row_count); row++) {
        uint32_t number = array->values[row * array->lane_count + lane];
        int32_t value = (int32_t)(number & mask);
        bool counts = (value != 0) & (((~number & mask & 0xFF) != 0) | (value < 0x7F));
        found = join(found, (span){counts ? value : INT32_MAX, counts ? value : 0});
    }
    return found;
}

static span span_of(order_search *work, const trw_sampled_batch *sampled,
                    const trw_numbers *numbers)
{
    const trw_field *field = &numbers->field;
    const trw_vif_array *array = &sampled->batch->arrays[field->cells[0].array];
    size_t mask = 0;
    while (masks[mask] != numbers->mask)
        mask++;
    span found = {INT32_MAX, 0};
    for (unsigned i = 0; i < field->cell_count; i++) {
        unsigned lane = field->cells[i].lane;
        span *tail = &work->tails[mask][sampled - work->search->sample->batches][lane];
        if (tail->least == 0)
            *tail = span_of_rows(array, lane, numbers->mask, MAX_SKIPPED, TRW_VU_ROWS);
        found =
            join(join(found, *tail), span_of_rows(array, lane, numbers->mask,
                                                  numbers->skip / field->cell_count, MAX_SKIPPED));
    }
    return found;
}

typedef struct coverage {
    unsigned named;   // vertices
    unsigned reached; // up to the last of those
    unsigned entries;
    unsigned batches;
} coverage;

static coverage coverage_of(trw_sample *sample)
{
    coverage sums = {0};
    TRW_EACH_SAMPLED(sampled, sample)
    {
        const trw_batch_view *view = &sampled->view;
        bool is_named[TRW_VU_ROWS] = {false};
        unsigned reached = sampled->fits || !sampled->has_vertices ? 0 : view->vertex_count;
        for (unsigned i = 0; sampled->fits && i < view->entry_count; i++) {
            unsigned vertex = view->vertices[i];
            sums.entries++;
            if (vertex != TRW_NO_VERTEX && !is_named[vertex]) {
                is_named[vertex] = true;
                sums.named++;
                reached = TRW_MAX(reached, vertex + 1);
            }
        }
        sums.reached += reached;
        sums.batches += sampled->fits;
    }
    return sums;
}

// The entries that have a record in some other array, which is too long or short for the vertices.
static unsigned count_entries_with_records(trw_sample *sample)
{
    unsigned entries = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        const trw_batch_view *view = &sampled->view;
        bool has_records = false;
        for (size_t i = 0; sampled->fits && i < sampled->batch->array_count; i++)
            has_records |= i != sample->reading.ordering.field.cells[0].array &&
                           sampled->batch->arrays[i].row_count == view->entry_count;
        entries += has_records && view->entry_count != view->vertex_count ? view->entry_count : 0;
    }
    return entries;
}

// The bits of an index that lie above its mask or below its step are at most a few flags. In other
// data they take any value.
typedef struct spare_bits {
    uint32_t values[MAX_SPARE_VALUES + 1];
    unsigned count;
} spare_bits;

// False if that makes too many.
static bool add_spare_bits(spare_bits *seen, uint32_t bits)
{
    seen->values[seen->count] = bits;
    unsigned place = 0;
    while (seen->values[place] != bits)
        place++;
    seen->count += place == seen->count;
    return seen->count <= MAX_SPARE_VALUES;
}

static bool has_few_spare_bits(trw_sample *sample)
{
    const trw_numbers *indices = &sample->reading.ordering;
    spare_bits above = {.count = 0};
    spare_bits below = {.count = 0};
    TRW_EACH_SAMPLED(sampled, sample)
    {
        const trw_batch_view *view = &sampled->view;
        for (unsigned i = 0; sampled->fits && i < view->entry_count; i++) {
            uint32_t number = view->numbers[i];
            if (view->vertices[i] == TRW_NO_VERTEX)
                continue;
            if (number > UINT16_MAX && indices->field.cell_count > 1 &&
                trw_is_plausible_float(number))
                return false;
            uint32_t rest = indices->is_address ? 0 : (number & indices->mask) % indices->step;
            if (!add_spare_bits(&above, number & ~indices->mask) || !add_spare_bits(&below, rest))
                return false;
        }
    }
    // Spare bits that take every possible value are data, not flags.
    return above.count <= 4 + sample->vertex_count / 16 && below.count <= (indices->step + 1U) / 2;
}

static bool try_order(order_search *work, const trw_numbers *numbers)
{
    trw_sample *sample = work->search->sample;
    trw_scored_reading candidate = *work->from;
    candidate.reading.order = TRW_BY_INDEX;
    candidate.reading.ordering = *numbers;
    candidate.reading.ends_at_runs = false;
    candidate.reading.records[numbers->field.cells[0].array] = (trw_records){0};
    if (work->count == MAX_ORDERS || !trw_read_sample_entries(sample, &candidate.reading) ||
        !has_few_spare_bits(sample))
        return false;
    coverage sums = coverage_of(sample);
    float named = (float)sums.named / (float)TRW_MAX(sums.reached, 1);
    if (named < 0.7F || sums.entries <= TRW_LANES * sums.batches ||
        sums.entries > MAX_USES * sums.named + MAX_SKIPPED * sums.batches)
        return false;
    candidate.evidence += INDEX_EVIDENCE * named * (float)sums.named - (float)numbers->skip -
                          ASSUMED_LIST +
                          ENTRY_RECORD_EVIDENCE * (float)count_entries_with_records(sample);
    // One lane of a list of triangles names most vertices too.
    work->count += named > 0.95F;
    trw_try_strip_ends(work->search, &candidate);
    return true;
}

// The highest index is that of the last vertex, or nearly so, in most batches.
static unsigned last_index_match(trw_sample *sample, const span *spans, const trw_numbers *numbers)
{
    unsigned points = 0;
    unsigned misses = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        const trw_vif_array *positions =
            &sampled->batch->arrays[sample->reading.position.cells[0].array];
        int64_t last = (int64_t)spans[sampled - sample->batches].most - numbers->base -
                       (numbers->is_address ? positions->address : 0);
        int64_t spare = (int64_t)sampled->view.vertex_count * numbers->step - last;
        if (sampled->has_vertices && last > 0 && spare > 0 && spare <= 4 * numbers->step)
            points += spare <= numbers->step ? 2 : 1;
        if (points == 0 && sampled->has_vertices && ++misses > 3)
            break;
    }
    return points;
}

static bool stays_below(trw_sample *sample, const span *spans)
{
    int64_t sum = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        int64_t most = sampled->has_vertices ? spans[sampled - sample->batches].most : 0;
        if (most > 0 && most >= sampled->view.vertex_count)
            return false;
        sum += most;
    }
    return 4 * sum > sample->vertex_count;
}

// A quick test that rules out nearly all data that is no list of indices.
static bool may_be_indices(order_search *work, const trw_sampled_batch *sampled,
                           const trw_numbers *numbers)
{
    const trw_vif_array *array = &sampled->batch->arrays[numbers->field.cells[0].array];
    spare_bits seen = {.count = 0};
    for (unsigned row = numbers->skip; row < array->row_count; row++) {
        if (!add_spare_bits(&seen,
                            array->values[row * array->lane_count + numbers->field.cells[0].lane] &
                                ~numbers->mask))
            return false;
    }
    span own = span_of(work, sampled, numbers);
    return own.most - own.least < MAX_STEP * (int32_t)sampled->view.vertex_count;
}

// Works out the base and the step that make these numbers indices, if any do.
static bool try_indices(order_search *work, trw_numbers numbers)
{
    trw_sample *sample = work->search->sample;
    span spans[TRW_MAX_SAMPLED];
    int64_t least = INT32_MAX;
    int64_t least_from_address = INT32_MAX;
    unsigned placed = 0;
    const trw_sampled_batch *longest = trw_longest_sampled(sample);
    if (!may_be_indices(work, longest, &numbers))
        return false;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        const trw_vif_array *arrays = sampled->batch->arrays;
        span own = spans[sampled - sample->batches] = span_of(work, sampled, &numbers);
        placed += sampled->has_vertices;
        if (!sampled->has_vertices || own.most == 0)
            continue;
        least = TRW_MIN(least, own.least);
        least_from_address =
            TRW_MIN(least_from_address,
                    own.least - arrays[sample->reading.position.cells[0].array].address);
    }
    const int32_t bases[] = {0, 0, (int32_t)least_from_address, (int32_t)least};
    trw_numbers best = {0};
    unsigned most_points = placed - 1;
    for (size_t i = 0; i < TRW_COUNT(bases); i++) {
        numbers.base = bases[i];
        numbers.is_address = i % 2 == 0;
        // The batch with the most vertices tells the step best.
        int64_t last =
            (int64_t)spans[longest - sample->batches].most - numbers.base -
            (numbers.is_address
                 ? longest->batch->arrays[sample->reading.position.cells[0].array].address
                 : 0);
        int64_t guess = last / longest->view.vertex_count;
        for (int64_t step = TRW_MAX(guess, 1); step <= TRW_MIN(2 * guess + 2, MAX_STEP); step++) {
            numbers.step = (uint8_t)step;
            unsigned points = last_index_match(sample, spans, &numbers);
            points -= points > 0 && i == 0 && least_from_address < 0;
            best = points > most_points ? numbers : best;
            most_points = TRW_MAX(most_points, points);
        }
    }
    // Or the vertices past the highest index are there for something else, such as blending.
    if (!best.step && numbers.field.cell_count == 1 && stays_below(sample, spans))
        best = (trw_numbers){numbers.field, numbers.skip, numbers.mask, .step = 1};
    return best.step && try_order(work, &best);
}

static bool is_long_enough(trw_sample *sample, uint8_t index, unsigned lane_count)
{
    unsigned count = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    count += sampled->has_vertices ? sampled->batch->arrays[index].row_count * lane_count : 0;
    return 4 * count > sample->vertex_count;
}

static void try_indices_in(order_search *work, uint8_t index, unsigned first_lane,
                           unsigned lane_count)
{
    if (!is_long_enough(work->search->sample, index, lane_count))
        return;
    const trw_vif_array *array = trw_array_in(work->search->sample, index);
    trw_numbers numbers = {.field = {(uint8_t)lane_count, .is_per_entry = true, .unit = 1}};
    for (unsigned i = 0; i < lane_count; i++)
        numbers.field.cells[i] = (trw_cell){index, 0, (uint8_t)(first_lane + i)};
    // The list may open with a header.
    for (unsigned skip = 0; skip <= MAX_SKIPPED;
         skip += lane_count == 1 ? MAX_SKIPPED : lane_count) {
        numbers.skip = (uint8_t)skip;
        for (size_t i = array->bits == 8 && !array->has_row_added ? 2 : 0; i < TRW_COUNT(masks);
             i++) {
            numbers.mask = masks[i];
            if (try_indices(work, numbers))
                return;
        }
    }
}

void trw_try_orders(trw_search *search, const trw_scored_reading *from)
{
    trw_sample *sample = search->sample;
    const trw_reading *reading = &from->reading;
    order_search work = {search, from, .count = 0};
    trw_try_strip_ends(search, from);

    trw_cell position = reading->position.cells[0];
    for (uint8_t i = 0; i < sample->batches->batch->array_count; i++) {
        unsigned lanes = trw_array_in(sample, i)->lane_count;
        if (i == position.array ||
            (reading->normal.cell_count && i == reading->normal.cells[0].array))
            continue;
        memset(work.tails, 0, sizeof work.tails);
        for (unsigned count = lanes; count >= 3 || (count == 2 && lanes == 2); count--)
            try_indices_in(&work, i, 0, count);
        for (unsigned lane = 0; lane < lanes; lane++)
            try_indices_in(&work, i, lane, 1);
    }
    trw_try_slots(search, from);
}
