#include "scan/mesh/search/slots.h"

#include "scan/mesh/search/records.h"
#include "scan/mesh/search/strip_ends.h"
#include "scan/mesh/weights.h"

enum { MAX_ORDERS = 3, MAX_STEP = 16, SLOT_BITS = 10 };

typedef struct slot_use {
    int vertices;
    int named; // of those
    int entries;
    int strips;
    int too_close; // entries that lie less than a step after the one before
} slot_use;

static slot_use slot_use_of(trw_sample *sample, const trw_reading *reading)
{
    slot_use sums = {0};
    const trw_numbers *slots = &reading->ordering;
    trw_read_sample_entries(sample, reading);
    TRW_EACH_SAMPLED(sampled, sample)
    {
        const trw_batch_view *view = &sampled->view;
        bool is_named[TRW_VU_ROWS] = {false};
        sums.vertices += sampled->has_vertices ? (int)view->vertex_count : 0;
        for (unsigned i = 0; sampled->fits && i < view->entry_count; i++) {
            sums.named += !is_named[view->vertices[i]];
            is_named[view->vertices[i]] = true;
            sums.entries++;
            sums.strips += view->starts_strip[i];
            sums.too_close +=
                i > 0 && ((view->numbers[i] - view->numbers[i - 1]) & slots->mask) < slots->step;
        }
    }
    return sums;
}

// The right numbers close gaps, and wrong ones open more.
static int score_of(slot_use sums)
{
    return sums.entries - 2 * sums.strips - 8 * sums.too_close;
}

typedef struct extension {
    trw_sample *sample;
    trw_reading best;
    int total;
} extension;

static void try_extension(extension *work, const trw_reading *reading)
{
    int total = score_of(slot_use_of(work->sample, reading));
    if (total > work->total) {
        work->total = total;
        work->best = *reading;
    }
}

static void try_further_slots(extension *work, const trw_reading *from, const trw_row *rows,
                              unsigned row_count)
{
    for (unsigned i = 0; i < row_count && from->ordering.field.cell_count < TRW_LANES; i++) {
        for (uint8_t lane = 0; lane < rows[i].lane_count; lane++) {
            trw_cell cell = {rows[i].array, rows[i].row, lane};
            trw_reading reading = *from;
            reading.ordering.field.cells[reading.ordering.field.cell_count++] = cell;
            if (!trw_reading_uses(from, cell))
                try_extension(work, &reading);
        }
    }
}

static void try_copies(extension *work, const trw_reading *from)
{
    // Two neighbouring lanes, or all four.
    static const struct {
        uint8_t first;
        uint8_t count;
    } spans[] = {{0, 2}, {1, 2}, {2, 2}, {0, 4}};
    size_t list = from->copies[0].cell_count > 0;
    for (uint8_t i = 0; i < work->sample->batches->batch->array_count; i++) {
        const trw_vif_array *array = trw_array_in(work->sample, i);
        for (size_t s = 0;
             s < TRW_COUNT(spans) && array->bits < 32 && !from->copies[list].cell_count; s++) {
            trw_reading reading = *from;
            trw_field *field = &reading.copies[list];
            bool is_free = spans[s].first + spans[s].count <= array->lane_count;
            for (; field->cell_count < spans[s].count; field->cell_count++) {
                trw_cell cell = {i, 0, (uint8_t)(spans[s].first + field->cell_count)};
                field->cells[field->cell_count] = cell;
                is_free &= !trw_reading_uses(from, cell);
            }
            if (is_free)
                try_extension(work, &reading);
        }
    }
}

// Adds the numbers that fill most gaps between the slots. False if none do.
static bool extend(trw_sample *sample, trw_reading *reading, const trw_row *rows,
                   unsigned row_count)
{
    int before = score_of(slot_use_of(sample, reading)) + (int)sample->vertex_count / 128;
    extension work = {sample, *reading, before};
    try_copies(&work, reading);
    if (work.total == before)
        try_further_slots(&work, reading, rows, row_count);
    *reading = work.best;
    return work.total > before;
}

// The least gap between two slots of the longest batch, if each vertex has one of its own.
static unsigned step_of_slots(const trw_sample *sample, const trw_numbers *slots)
{
    const trw_sampled_batch *sampled = trw_longest_sampled(sample);
    bool is_taken[1 << SLOT_BITS] = {false};
    for (unsigned i = 0; i < sampled->view.vertex_count; i++)
        is_taken[trw_number_of(&sampled->view, slots->field.cells[0], i) & slots->mask] = true;
    unsigned step = UINT8_MAX;
    unsigned taken = is_taken[0];
    for (unsigned slot = 1, last = 0; slot <= slots->mask; slot++) {
        step = is_taken[slot] && last ? TRW_MIN(step, slot - last) : step;
        last = is_taken[slot] ? slot : last;
        taken += is_taken[slot];
    }
    // Padding repeats a slot.
    return taken + TRW_MIN(taken / 4, 3) >= sampled->view.vertex_count ? step : UINT8_MAX;
}

static bool try_slots(trw_search *search, trw_scored_reading candidate, const trw_row *rows,
                      unsigned row_count)
{
    trw_sample *sample = search->sample;
    trw_reading *reading = &candidate.reading;
    reading->ordering.step = (uint8_t)step_of_slots(sample, &reading->ordering);
    if (reading->ordering.step > MAX_STEP)
        return false;
    slot_use own = slot_use_of(sample, reading);
    if (10 * own.named < 9 * own.vertices || 3 * own.strips > 2 * own.entries)
        return false;
    candidate.evidence += SLOT_EVIDENCE * (float)own.named - ASSUMED_LIST;
    bool are_strips = 3 * own.strips <= own.entries;
    if (are_strips)
        trw_try_strip_ends(search, &candidate);
    unsigned extensions = 0;
    while (extend(sample, reading, rows, row_count))
        extensions++;
    slot_use all = slot_use_of(sample, reading);
    if (extensions == 0 || 3 * all.strips > all.entries)
        return are_strips;
    int closed_gaps = TRW_MIN(all.entries - own.entries, own.strips - all.strips);
    candidate.evidence += CLOSED_GAP_EVIDENCE * (float)TRW_MAX(closed_gaps, 0);
    trw_try_strip_ends(search, &candidate);
    return true;
}

void trw_try_slots(trw_search *search, const trw_scored_reading *from)
{
    trw_row rows[TRW_MAX_ROWS_OF_RECORDS];
    trw_read_sample_entries(search->sample, &from->reading);
    unsigned row_count = trw_list_rows(search->sample, rows);
    trw_scored_reading candidate = *from;
    candidate.reading.order = TRW_BY_SLOT;
    candidate.reading.ends_at_runs = false;
    unsigned tried = 0;
    for (unsigned i = 0; i < row_count; i++) {
        unsigned most_bits = trw_array_in(search->sample, rows[i].array)->bits == 8 ? 8 : SLOT_BITS;
        for (uint8_t lane = 0; lane < rows[i].lane_count && tried < MAX_ORDERS; lane++) {
            trw_cell cell = {rows[i].array, rows[i].row, lane};
            bool is_done = trw_reading_uses(&from->reading, cell);
            // The highest bit may be a flag.
            for (unsigned bits = most_bits; bits >= most_bits - 1 && !is_done; bits--) {
                candidate.reading.ordering =
                    (trw_numbers){{1, {cell}, .unit = 1}, .mask = (1U << bits) - 1};
                is_done = try_slots(search, candidate, rows, row_count);
                tried += is_done;
            }
        }
    }
}
