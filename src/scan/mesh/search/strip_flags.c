#include "scan/mesh/search/strip_flags.h"

#include "scan/mesh/reading/triangles.h"
#include "scan/mesh/search/records.h"
#include "scan/mesh/weights.h"

enum {
    MAX_ENTRIES = 2048, // that are weighed
    MAX_VALUES = 6,     // in a lane that holds nothing but flags
    WEIGHED_PAIRS = 128,
    MAX_FLAGS = 5,
    MAX_IN_CELL = 2,
    MIN_BATCH_STARTS = 8,
    ADC_BIT = 0x8000,
    UNDRAWN_RATIO = 12, // one in so many entries may be left undrawn
};

static const uint32_t FLOAT_MAGNITUDE = 0x7FFF0000;

typedef struct entry_column {
    uint32_t numbers[MAX_ENTRIES];
    bool is_repeat[MAX_ENTRIES]; // its triangle has two equal corners, so its flag tells nothing
    uint16_t same_points[MAX_ENTRIES][2]; // pairs of entries with the same point
    unsigned same_point_count;
    const trw_batch_view *views[TRW_MAX_SAMPLED];
    uint16_t ends[TRW_MAX_SAMPLED];
    unsigned batch_count;
    unsigned count;
} entry_column;

typedef struct weighed_flag {
    trw_flag flag;
    float evidence;
} weighed_flag;

typedef struct shortlist {
    weighed_flag items[MAX_FLAGS]; // the best first
    unsigned count;
    unsigned most;
} shortlist;

static void list_entries(trw_sample *sample, entry_column *out)
{
    uint16_t last_entries[TRW_MAX_POINTS];
    memset(last_entries, 0xFF, sample->point_count * sizeof *last_entries);
    out->count = out->batch_count = out->same_point_count = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        const trw_batch_view *view = &sampled->view;
        if (!sampled->fits || out->count + view->entry_count > MAX_ENTRIES)
            continue;
        out->views[out->batch_count] = view;
        for (unsigned i = 0; i < view->entry_count; i++, out->count++) {
            uint16_t point = trw_point_of(sampled, i);
            out->is_repeat[out->count] =
                i >= 2 &&
                (point == trw_point_of(sampled, i - 1) || point == trw_point_of(sampled, i - 2) ||
                 trw_point_of(sampled, i - 1) == trw_point_of(sampled, i - 2));
            if (point == TRW_NO_VERTEX)
                continue;
            if (last_entries[point] != TRW_NO_VERTEX) {
                out->same_points[out->same_point_count][0] = last_entries[point];
                out->same_points[out->same_point_count++][1] = (uint16_t)out->count;
            }
            last_entries[point] = (uint16_t)out->count;
        }
        out->ends[out->batch_count++] = (uint16_t)out->count;
    }
}

static bool is_flagged(const entry_column *entries, const trw_flag *flag, int entry)
{
    return ((entries->numbers[entry] & flag->mask) == flag->value) != flag->is_inverted;
}

// A bit of a vertex's own data may follow a regular pattern too, but it is the same wherever that
// vertex comes again. This is 0 for such a bit, and 1 for one that belongs to the entry.
static float independence_of(const entry_column *entries, const trw_flag *flag)
{
    unsigned counts[3] = {0}; // of pairs with the same point, by how many of the two are flagged
    for (unsigned i = 0; i < entries->same_point_count;
         i += 1 + entries->same_point_count / WEIGHED_PAIRS)
        counts[is_flagged(entries, flag, entries->same_points[i][0]) +
               is_flagged(entries, flag, entries->same_points[i][1])]++;
    float share =
        4 * ((float)counts[1] + 1) / ((float)(counts[1] + 2 * TRW_MIN(counts[0], counts[2])) + 4);
    return TRW_MIN(share * share, 1);
}

typedef struct pattern {
    float evidence;
    float batch_starts;
    unsigned undrawn;
    unsigned most_undrawn; // then it is no flag
    unsigned flagged_count;
} pattern;

// Goes through a batch from `first`, forwards or backwards. Read backwards, a flag that leads is
// one that skips, and a flag that ends a strip is one that starts it.
static void weigh_batch(const entry_column *entries, const trw_flag *flag, int first, int step,
                        int count, pattern *sums)
{
    bool comes_in_pairs = flag->meaning == TRW_FLAG_SKIPS || flag->meaning == TRW_FLAG_LEADS;
    int run = 0;  // of flagged entries
    int gap = -1; // since the last of them
    bool starts_as_strip = false;
    for (int i = 0, at = first; i <= count && sums->undrawn <= sums->most_undrawn;
         i++, at += step) {
        if (i < count && is_flagged(entries, flag, at)) {
            // A flag on a degenerate triangle changes nothing, and counts only in the ADC bit.
            sums->flagged_count +=
                i >= 2 && (!entries->is_repeat[step < 0 ? at + 2 : at] || flag->mask == ADC_BIT);
            if (comes_in_pairs) {
                sums->undrawn +=
                    ++run > 2 && !entries->is_repeat[at] && !entries->is_repeat[at - step];
                continue;
            }
            bool is_short = (i > 0 && i - TRW_MAX(gap, 0) < 3) || count - i < 3;
            sums->undrawn += 2 * is_short;
            sums->evidence += i > 0 && !is_short ? FLAGGED_STRIP / 2 : 0;
            starts_as_strip |= i == 0;
            gap = i;
        } else if (run > 0) {
            starts_as_strip |= run == i && run == 2;
            sums->evidence += run == 1 ? LONE_SKIP : run == 2 && run < i ? FLAGGED_STRIP : 0;
            run = 0;
        }
    }
    sums->batch_starts += starts_as_strip ? FLAGGED_BATCH_START : UNFLAGGED_BATCH_START;
}

static void shortlist_add(shortlist *list, weighed_flag own)
{
    unsigned place = 0;
    while (place < list->count && list->items[place].evidence >= own.evidence)
        place++;
    // Other bits of the same lane often give exactly the same pattern.
    if (place == list->most || (place > 0 && list->items[place - 1].evidence == own.evidence))
        return;
    list->count = TRW_MIN(list->count + 1, list->most);
    memmove(list->items + place + 1, list->items + place, (list->count - place - 1) * sizeof own);
    list->items[place] = own;
}

static bool is_listed(const shortlist *list, const trw_flag *flag)
{
    for (unsigned i = 0; i < list->count; i++) {
        const trw_flag *other = &list->items[i].flag;
        if (list->items[i].evidence > 0 &&
            trw_same_cell(other->field.cells[0], flag->field.cells[0]) && other->mask == flag->mask)
            return true;
    }
    return false;
}

static void weigh(const entry_column *entries, trw_flag flag, float cost, float independence,
                  shortlist *list)
{
    for (flag.meaning = TRW_FLAG_SKIPS; flag.meaning <= TRW_FLAG_LEADS; flag.meaning++) {
        bool is_backwards = flag.meaning >= TRW_FLAG_ENDS;
        pattern sums = {0};
        bool has_many_undrawn = false;
        for (int i = 0, start = 0; i < (int)entries->batch_count && !has_many_undrawn;
             start = entries->ends[i++]) {
            int end = entries->ends[i];
            sums.most_undrawn = (unsigned)end / UNDRAWN_RATIO + 4;
            weigh_batch(entries, &flag, is_backwards ? end - 1 : start, is_backwards ? -1 : 1,
                        end - start, &sums);
            has_many_undrawn = sums.undrawn > sums.most_undrawn;
        }
        // Where strips are long, the sample may hold no flag but those that open its batches.
        bool starts_all_batches =
            flag.meaning == TRW_FLAG_SKIPS && entries->batch_count >= MIN_BATCH_STARTS &&
            sums.batch_starts == FLAGGED_BATCH_START * (float)entries->batch_count;
        if (has_many_undrawn || (sums.flagged_count == 0 && !starts_all_batches))
            continue;

        // Small batches start with two flagged entries under many wrong flags. So batch starts
        // count only in proportion to the strips found within batches, unless every batch starts so
        // and no entry is left undrawn.
        bool is_flawless = starts_all_batches && sums.undrawn == 0;
        float limit = BATCH_STARTS_PER_STRIP * TRW_MAX(sums.evidence, 0) + FLAGGED_BATCH_START;
        sums.evidence += is_flawless ? sums.batch_starts : TRW_MIN(sums.batch_starts, limit);
        weighed_flag own = {flag,
                            sums.evidence * (sums.evidence > 0 ? independence : 1) +
                                UNDRAWN_ENTRY * (float)sums.undrawn -
                                (flag.meaning == TRW_FLAG_SKIPS ? cost : cost + ODD_MEANING_COST)};
        shortlist_add(list, own);
    }
}

// Gives more than MAX_VALUES if there are more.
static unsigned list_values(const entry_column *entries, uint32_t mask, uint32_t *values)
{
    unsigned count = 0;
    for (unsigned i = 0; i < entries->count && count <= MAX_VALUES; i++) {
        values[count] = entries->numbers[i] & mask;
        unsigned place = 0;
        while (values[place] != values[count])
            place++;
        count += place == count;
    }
    return count;
}

static void weigh_both_ways(const entry_column *entries, trw_flag flag, float cost, shortlist *list)
{
    bool is_alone = entries->views[0]->batch->arrays[flag.field.cells[0].array].lane_count == 1;
    float independence = independence_of(entries, &flag);
    if (cost < USUAL_BIT_COST)
        independence = TRW_MAX(independence, is_alone ? 1 : 0.4F);
    else if (independence < (cost < ODD_BIT_COST ? 0.02F : 0.3F))
        return;
    weigh(entries, flag, cost, independence, list);
    flag.is_inverted = true;
    weigh(entries, flag, cost + INVERTED_COST, independence, list);
}

// Several bits may make one code, in the whole lane or in one of its bytes.
static void weigh_codes(const entry_column *entries, const trw_field *field, unsigned bits,
                        shortlist *list)
{
    uint32_t all = (uint32_t)((1ULL << bits) - 1);
    uint32_t values[MAX_VALUES + 1];
    bool is_own_lane = list_values(entries, all, values) <= MAX_VALUES;
    for (unsigned part = 0; part < (is_own_lane ? 1 : TRW_MIN(bits / 8, 2)); part++) {
        uint32_t mask = is_own_lane ? all : 0xFFU << 8 * part;
        unsigned count = list_values(entries, mask, values);
        for (unsigned i = 0; count > 2 && count <= MAX_VALUES && i < count; i++)
            weigh_both_ways(entries, (trw_flag){*field, mask, .value = values[i]},
                            1 + (is_own_lane ? OWN_LANE_COST : USUAL_BIT_COST), list);
    }
    // Or any number but zero is a mark, such as a strip's length in its first vertex.
    if (!is_own_lane)
        weigh_both_ways(entries, (trw_flag){*field, all, .value = 0}, USUAL_BIT_COST, list);
}

static void weigh_cell(trw_sample *sample, entry_column *entries, const trw_field *field,
                       shortlist *all_cells)
{
    shortlist *list = &(shortlist){.most = MAX_IN_CELL};
    for (unsigned batch = 0, at = 0; batch < entries->batch_count; at = entries->ends[batch++])
        trw_read_entry_numbers(entries->views[batch], field, entries->numbers + at);
    const trw_vif_array *array = trw_array_in(sample, field->cells[0].array);
    unsigned bits = array->bits == 5 ? 8 : array->bits;
    uint32_t all = (uint32_t)((1ULL << bits) - 1);
    uint32_t varying = 0;
    for (unsigned i = 1; i < entries->count; i++)
        varying |= entries->numbers[i] ^ entries->numbers[0];

    // An index has room for flags only above it, and below its step.
    const trw_numbers *ordering = &sample->reading.ordering;
    bool is_index =
        ordering->field.cell_count && trw_same_cell(field->cells[0], ordering->field.cells[0]);
    if (is_index)
        varying &= ~ordering->mask | ((ordering->step & (0U - ordering->step)) - 1U);

    // The first two lanes of a row may have few values because they are UVs.
    bool is_vector = trw_field_has(&sample->reading.position, field->cells[0]) ||
                     trw_field_has(&sample->reading.normal, field->cells[0]);
    bool is_spare = !is_vector && (array->lane_count == 1 || field->cells[0].lane >= 2);
    uint32_t values[MAX_VALUES + 1];
    bool is_own_lane = is_index || (is_spare && list_values(entries, all, values) <= MAX_VALUES);
    // A flag anywhere else in a float or a vector would spoil its value.
    varying &= is_vector ? 1 : !is_own_lane && bits == 32 ? ~FLOAT_MAGNITUDE : all;
    for (unsigned bit = bits; bit-- > 0;) {
        bool is_usual = bit == 0 || bit == 15 || bit == bits - 1;
        float cost = is_own_lane ? OWN_LANE_COST : is_usual ? USUAL_BIT_COST : ODD_BIT_COST;
        if (varying >> bit & 1)
            weigh_both_ways(entries, (trw_flag){*field, 1U << bit, .value = 1U << bit}, cost, list);
    }
    if (is_spare && !is_index)
        weigh_codes(entries, field, bits, list);
    // Or one value among many is the flag, and then the first entry has it.
    if (is_spare && !is_own_lane && entries->count > 0 && entries->numbers[0] & all &&
        sample->version >= 2)
        weigh_both_ways(entries, (trw_flag){*field, all, .value = entries->numbers[0] & all},
                        USUAL_BIT_COST, list);
    for (unsigned i = 0; i < list->count; i++)
        shortlist_add(all_cells, list->items[i]);
}

// Where no vertex is drawn twice, an array is as long as the vertices and the entries alike.
static bool may_be_per_entry(trw_sample *sample, trw_row row)
{
    return row.array != sample->reading.position.cells[0].array &&
           trw_length_match(sample, row.array, true) >= trw_length_match(sample, row.array, false);
}

// Where a game flags the opening of some batches, the others must go on from the batch before.
static unsigned count_unflagged_starts(trw_sample *sample, const trw_reading *reading)
{
    unsigned counts[2] = {0};
    trw_read_sample_entries(sample, reading);
    TRW_EACH_SAMPLED(sampled, sample)
    {
        if (sampled->fits && sampled->view.entry_count > 1)
            counts[trw_is_flagged(&sampled->view, 0) && trw_is_flagged(&sampled->view, 1)]++;
    }
    return TRW_MIN(counts[false], 2 * counts[true]);
}

void trw_try_strip_flags(trw_search *search, const trw_scored_reading *from)
{
    trw_sample *sample = search->sample;
    shortlist list = {.most = MAX_FLAGS};
    trw_row rows[TRW_MAX_ROWS_OF_RECORDS];
    if (!trw_read_sample_entries(sample, &from->reading))
        return;
    entry_column entries;
    list_entries(sample, &entries);
    bool is_indexed = from->reading.order == TRW_BY_INDEX;
    const trw_field *ordering = &from->reading.ordering.field;
    if (ordering->cell_count)
        weigh_cell(sample, &entries, &(trw_field){1, {ordering->cells[0]}, .unit = 1}, &list);
    for (unsigned i = 0, count = trw_list_rows(sample, rows); i < count; i++) {
        for (uint8_t lane = 0;
             lane < rows[i].lane_count && (!is_indexed || may_be_per_entry(sample, rows[i]));
             lane++) {
            trw_cell cell = {rows[i].array, rows[i].row, lane};
            if (!ordering->cell_count || !trw_same_cell(cell, ordering->cells[0]))
                weigh_cell(
                    sample, &entries,
                    &(trw_field){
                        1, {cell}, .is_per_entry = is_indexed || rows[i].is_per_entry, .unit = 1},
                    &list);
        }
    }

    trw_scored_reading best = *from;
    best.total = -INFINITY;
    best.reading.flag = trw_usual_flag(search->usual, sample->batches->batch, &from->reading);
    if (best.reading.flag.field.cell_count && !is_listed(&list, &best.reading.flag))
        trw_rank_reading(search, &best);
    // Once one pattern is too regular for chance, poor patterns are not tried.
    for (unsigned i = 0; i < list.count &&
                         (list.items[0].evidence < SURE_FLAG || list.items[i].evidence > POOR_FLAG);
         i++) {
        trw_scored_reading candidate = *from;
        candidate.reading.flag = list.items[i].flag;
        candidate.evidence +=
            list.items[i].evidence * (list.items[i].evidence < 0 ? AGAINST_FLAG_FACTOR : 1);
        trw_rank_reading(search, &candidate);
        best = candidate.total > best.total ? candidate : best;
    }
    if (from->reading.drawing == TRW_AS_TAGGED)
        return;
    trw_flag_meaning meaning = best.reading.flag.meaning;
    best.reading.runs_on = meaning == TRW_FLAG_SKIPS;
    best.reading.drawing = meaning == TRW_FLAG_SKIPS ? TRW_STRIPS : TRW_FANS;
    best.evidence +=
        (best.reading.runs_on
             ? FLAGGED_BATCH_START * (float)count_unflagged_starts(sample, &best.reading)
             : 0) -
        RUNNING_ON_COST;
    trw_rank_reading(search, &best);
}
