#include "scan/mesh/search/strip_ends.h"

#include "scan/mesh/packets/chain.h"
#include "scan/mesh/reading/gif_tags.h"
#include "scan/mesh/search/strip_flags.h"
#include "scan/mesh/weights.h"

enum {
    HEADER_ROWS = 4,
    MAX_ALIGNMENT = 16,
    MAX_SKIPPED = 8,
};

// Whether a number gives the count of entries before they were padded, in every batch.
static bool is_unpadded_count(trw_sample *sample, const trw_cell *cell)
{
    unsigned alignments = 2 * MAX_ALIGNMENT - 2; // a bit for each power of two that may be it
    uint32_t paddings = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        uint32_t count = sampled->batch->itop;
        unsigned entries = sampled->view.entry_count;
        if (!sampled->fits || (!cell && count == 0))
            continue;
        if (cell && !trw_header_number(sampled->batch, *cell, &count))
            return false;
        count &= TRW_COUNT_MASK;
        for (unsigned step = 2; step <= MAX_ALIGNMENT; step *= 2)
            alignments &= trw_align_up(count, step) == entries ? ~0U : ~step;
        if (count != entries && (!alignments || count < 3))
            return false;
        paddings |= 1U << (entries - count);
    }
    // A count of triangles is always two short.
    return paddings > 1 && alignments && (!cell || paddings & (paddings - 1)) &&
           (paddings != 1 << 2 || sample->count < 3);
}

static void find_count(trw_sample *sample, trw_reading *reading)
{
    reading->is_counted_by_itop = is_unpadded_count(sample, NULL);
    for (uint8_t i = 0; i < sample->batches->batch->array_count && !reading->is_counted_by_itop;
         i++) {
        const trw_vif_array *array = trw_array_in(sample, i);
        for (unsigned n = 0; n < TRW_MIN(array->row_count, HEADER_ROWS) * array->lane_count; n++) {
            trw_cell cell = {i, (uint8_t)(n / array->lane_count), (uint8_t)(n % array->lane_count)};
            if (is_unpadded_count(sample, &cell)) {
                reading->count = (trw_field){1, {cell}, .unit = 1};
                return;
            }
        }
    }
}

static bool has_mixed_tags(trw_sample *sample)
{
    unsigned drawings = 0; // a bit for each
    TRW_EACH_SAMPLED(sampled, sample)
    {
        const trw_batch *batch = sampled->batch;
        for (const trw_vif_array *array = batch->arrays; array < batch->arrays + batch->array_count;
             array++) {
            for (unsigned row = 0; row < array->row_count && array->bits == 32; row++)
                drawings |= 1U << trw_drawing_of_tag(array, row);
        }
    }
    drawings &= ~(1U << TRW_NOTHING);
    return sample->version >= 2 && drawings & (drawings - 1);
}

// A GIF tag counts for the primitive that it names, but never against another: the game's program
// may turn a list into strips.
static float evidence_for(trw_sample *sample, trw_drawing drawing)
{
    const float costs[] = {[TRW_STRIPS] = 0,
                           [TRW_TRIANGLES] = ASSUMED_TRIANGLES,
                           [TRW_FANS] = ASSUMED_FANS,
                           [TRW_QUADS] = ASSUMED_QUADS,
                           [TRW_AS_TAGGED] = 0};
    float evidence = -costs[drawing];
    TRW_EACH_SAMPLED(sampled, sample)
    {
        if (sampled->has_vertices &&
            (drawing == TRW_AS_TAGGED || drawing == trw_drawing_of_batch(sampled->batch)))
            evidence += GIF_TAG_EVIDENCE * (float)sampled->batch->row_count;
    }
    return evidence;
}

static float rank_as(trw_search *search, trw_scored_reading candidate, trw_drawing drawing)
{
    candidate.reading.drawing = drawing;
    candidate.evidence += evidence_for(search->sample, drawing);
    trw_rank_reading(search, &candidate);
    return candidate.total;
}

// How many strips the lengths start within batches; 0 unless they fit nearly all.
static unsigned count_splits(trw_sample *sample)
{
    unsigned splits = 0;
    unsigned misses = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        int own = sampled->fits ? trw_split_by_lengths(&sampled->view, NULL) : 0;
        splits += (unsigned)TRW_MAX(own, 0);
        if (own < 0 && ++misses > splits / 16)
            return 0;
    }
    return splits;
}

typedef struct lengths_search {
    trw_sample *sample;
    const trw_scored_reading *from;
    unsigned most_rows;         // of the array in hand
    trw_scored_reading best[2]; // as lengths, and as starts
} lengths_search;

static void try_scales(lengths_search *work)
{
    trw_reading *reading = &work->sample->reading;
    trw_numbers *lengths = &reading->lengths;
    static const uint8_t factors[] = {1, 2, 3, 4, 5, 6, 16}; // rows of a vertex, or bytes of a row
    for (size_t factor = 0; factor < TRW_COUNT(factors); factor++) {
        lengths->step = factors[factor];
        // They count vertices, triangles, or rows with that of a tag; or they are starts.
        const int32_t bases[] = {0, -2 * lengths->step, -lengths->step, 1, 0};
        for (size_t i = 0; i < TRW_COUNT(bases); i++) {
            bool are_starts = reading->lengths_are_starts = i + 1 == TRW_COUNT(bases);
            lengths->base = bases[i];
            float evidence =
                work->from->evidence - ASSUMED_LIST +
                (float)count_splits(work->sample) * (are_starts ? START_EVIDENCE : LENGTH_EVIDENCE);
            if (evidence > work->best[are_starts].evidence)
                work->best[are_starts] = (trw_scored_reading){*reading, work->from->prior, evidence,
                                                              .may_be_uvs = work->from->may_be_uvs};
        }
    }
}

static void try_lengths_in(lengths_search *work, uint8_t index, unsigned first_lane,
                           unsigned lane_count)
{
    const trw_vif_array *array = trw_array_in(work->sample, index);
    trw_reading *reading = &work->sample->reading;
    *reading = work->from->reading;
    trw_numbers *lengths = &reading->lengths;
    lengths->field = (trw_field){(uint8_t)lane_count, .unit = 1};
    for (unsigned i = 0; i < lane_count; i++)
        lengths->field.cells[i] = (trw_cell){index, 0, (uint8_t)(first_lane + i)};
    bool is_alone = lane_count == array->lane_count;
    for (unsigned skip = 0; skip <= (is_alone ? MAX_SKIPPED : HEADER_ROWS);
         skip += skip < 4 ? 1 : 4) {
        // A GIF tag may come with a second row.
        for (unsigned extra_rows = 0; extra_rows <= !is_alone; extra_rows++) {
            if ((is_alone ? work->most_rows * lane_count : work->most_rows) < skip + 2 + extra_rows)
                break;
            reading->records[index] =
                (trw_records){is_alone ? 0 : (uint8_t)skip, (uint8_t)extra_rows, 0};
            lengths->skip = is_alone ? (uint8_t)skip : 0;
            lengths->mask = array->bits == 8 ? 0xFF : TRW_COUNT_MASK;
            try_scales(work);
            lengths->mask = array->is_unsigned ? 0x7F : UINT32_MAX;
            try_scales(work);
        }
    }
}

// The most rows that an array has in any batch; 0 if it has too many to hold lengths.
static unsigned measure_short_array(trw_sample *sample, unsigned array)
{
    unsigned rows = 0;
    unsigned most = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        unsigned own = sampled->fits ? sampled->batch->arrays[array].row_count : 0;
        rows += own;
        most = TRW_MAX(most, own);
    }
    return 5 * rows < 4 * sample->vertex_count ? most : 0;
}

static void try_lengths(trw_search *search, const trw_scored_reading *from, bool is_mixed)
{
    trw_sample *sample = search->sample;
    trw_read_sample_entries(sample, &from->reading);
    lengths_search work = {sample, .from = from};
    work.best[0].evidence = work.best[1].evidence = from->evidence - ASSUMED_LIST;
    const trw_field *indices = &from->reading.ordering.field;
    for (uint8_t i = 0; i < sample->batches->batch->array_count; i++) {
        unsigned lanes = trw_array_in(sample, i)->lane_count;
        work.most_rows = measure_short_array(sample, i);
        if (i == from->reading.position.cells[0].array ||
            (indices->cell_count && i == indices->cells[0].array))
            continue;
        try_lengths_in(&work, i, 0, lanes);
        for (unsigned lane = 0; lanes > 1 && lane < lanes; lane++)
            try_lengths_in(&work, i, lane, 1);
    }
    // Any rising numbers will do for starts, so only the surface can speak for them.
    work.best[1].evidence = from->evidence - ASSUMED_STARTS;
    for (size_t i = 0; i < TRW_COUNT(work.best); i++) {
        if (work.best[i].reading.lengths.field.cell_count) {
            rank_as(search, work.best[i], TRW_STRIPS);
            rank_as(search, work.best[i], TRW_FANS);
            if (is_mixed)
                rank_as(search, work.best[i], TRW_AS_TAGGED);
        }
    }
}

static bool has_pieces(trw_sample *sample, unsigned array)
{
    bool is_found = false;
    TRW_EACH_SAMPLED(sampled, sample)
    is_found |= sampled->batch->arrays[array].piece_count > 1;
    return is_found;
}

void trw_try_strip_ends(trw_search *search, const trw_scored_reading *from)
{
    trw_sample *sample = search->sample;
    trw_scored_reading candidate = *from;
    if (!trw_read_sample_entries(sample, &candidate.reading))
        return;
    find_count(sample, &candidate.reading);
    float total = rank_as(search, candidate, TRW_STRIPS);
    rank_as(search, candidate, TRW_TRIANGLES);
    bool is_mixed = has_mixed_tags(sample);
    if (is_mixed)
        rank_as(search, candidate, TRW_AS_TAGGED);
    // A chain that may be chance is not worth a long search.
    bool is_doubtful = sample->batches->batch->evidence < TRW_STRONG_CHAIN;
    if (is_doubtful && search->count > 0 && search->best->score.quality < PROMISING_QUALITY)
        return;
    if (search->count > 0 && total < search->best->total - HOPELESS_SCORE_GAP)
        return;
    rank_as(search, candidate, TRW_FANS);
    rank_as(search, candidate, TRW_QUADS);
    if (candidate.reading.order == TRW_AS_STORED && !candidate.reading.ends_at_runs &&
        has_pieces(sample, candidate.reading.position.cells[0].array)) {
        trw_scored_reading in_pieces = candidate;
        in_pieces.reading.ends_at_runs = true;
        rank_as(search, in_pieces, TRW_STRIPS);
        rank_as(search, in_pieces, TRW_FANS);
    }
    try_lengths(search, &candidate, is_mixed);
    candidate.reading.drawing = is_mixed ? TRW_AS_TAGGED : TRW_STRIPS;
    candidate.evidence += evidence_for(sample, candidate.reading.drawing);
    trw_try_strip_flags(search, &candidate);
}
