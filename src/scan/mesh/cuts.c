// How entries in a given order make triangles: as strips, fans, a list or quads; how many of them
// are padding; and where lengths of their own end the strips.

#include "scan/mesh/search.h"

enum {
    HEADER_ROWS = 4,
    MAX_ALIGNMENT = 16,
    MAX_SKIPPED = 8,
    GIF_PRE = 1 << 14, // in a tag's second word
    GIF_PRIM_AT = 15,
    GIF_TRIANGLES = 3,
    GIF_STRIP = 4,
    GIF_FAN = 5,
};

static const float TAG_EVIDENCE = 0.25F; // for each row, where a GIF tag names the primitive
static const float LENGTH_EVIDENCE = 2;  // for each strip of lengths that add up
static const float START_EVIDENCE = 0.5F;
static const float PROMISING_QUALITY = 0.4F;
static const float HOPELESS_GAP = 3.5F; // more than ending strips in the right places can gain

// Whether a number gives the count of entries before they were padded, in every batch.
static bool is_unpadded_count(trw_sample *sample, const trw_cell *cell)
{
    unsigned alignments = 2 * MAX_ALIGNMENT - 2; // a bit for each power of two that may be it
    uint32_t paddings = 0;
    TRW_EACH_SPECIMEN (specimen, sample) {
        uint32_t count = specimen->batch->itop;
        unsigned entries = specimen->view.entry_count;
        if (!specimen->fits || (!cell && count == 0))
            continue;
        if (cell && !trw_header_number(specimen->batch, *cell, &count))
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
    for (uint8_t i = 0; i < sample->specimens->batch->array_count && !reading->is_counted_by_itop;
         i++) {
        const trw_array *array = trw_array_in(sample, i);
        for (unsigned n = 0; n < TRW_MIN(array->row_count, HEADER_ROWS) * array->lane_count; n++) {
            trw_cell cell = {i, (uint8_t)(n / array->lane_count), (uint8_t)(n % array->lane_count)};
            if (is_unpadded_count(sample, &cell)) {
                reading->count = (trw_field){1, {cell}, .unit = 1};
                return;
            }
        }
    }
}

// The primitive that a GIF tag at the head of an array names, or 0.
static unsigned primitive_of(const trw_batch *batch)
{
    for (size_t i = 0; i < batch->array_count; i++) {
        const trw_array *array = &batch->arrays[i];
        for (size_t row = 0; array->code == 0x6C && row < TRW_MIN(array->row_count, HEADER_ROWS);
             row++) {
            const uint32_t *tag = array->values + row * TRW_LANES;
            unsigned registers = tag[1] >> 28;
            if (tag[0] <= UINT16_MAX && (tag[1] & 0x7FFF) == GIF_PRE && registers - 1 < 8)
                return tag[1] >> GIF_PRIM_AT & 7;
        }
    }
    return 0;
}

// A program may well send strips for a list that it was given, but hardly the other way round.
static float evidence_for(trw_sample *sample, trw_drawing drawing)
{
    static const float costs[] = {
        [TRW_STRIPS] = 0, [TRW_TRIANGLES] = 1, [TRW_FANS] = 3, [TRW_QUADS] = 4};
    float evidence = -costs[drawing];
    TRW_EACH_SPECIMEN (specimen, sample) {
        unsigned primitive = specimen->is_placed ? primitive_of(specimen->batch) : 0;
        if ((primitive == GIF_TRIANGLES && drawing == TRW_TRIANGLES) ||
            (primitive == GIF_FAN && drawing == TRW_FANS) ||
            (primitive == GIF_STRIP && drawing == TRW_STRIPS))
            evidence += TAG_EVIDENCE * (float)specimen->batch->row_count;
    }
    return evidence;
}

static float consider_as(trw_search *search, trw_trial trial, trw_drawing drawing)
{
    trial.reading.drawing = drawing;
    trial.evidence += evidence_for(search->sample, drawing);
    trw_consider(search, &trial);
    return trial.worth;
}

// How many strips the lengths start within batches; 0 unless they fit nearly all.
static unsigned count_cuts(trw_sample *sample)
{
    unsigned cuts = 0;
    unsigned misses = 0;
    TRW_EACH_SPECIMEN (specimen, sample) {
        int own = specimen->fits ? trw_cut_by_lengths(&specimen->view, NULL) : 0;
        cuts += (unsigned)TRW_MAX(own, 0);
        if (own < 0 && ++misses > cuts / 16)
            return 0;
    }
    return cuts;
}

typedef struct lengths_search {
    trw_sample *sample;
    const trw_trial *from;
    unsigned most_rows; // of the array in hand
    trw_trial best[2];  // as lengths, and as starts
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
                work->from->evidence - 3 +
                (float)count_cuts(work->sample) * (are_starts ? START_EVIDENCE : LENGTH_EVIDENCE);
            if (evidence > work->best[are_starts].evidence)
                work->best[are_starts] =
                    (trw_trial){*reading, work->from->prior, .evidence = evidence};
        }
    }
}

static void try_lengths_in(lengths_search *work, uint8_t index, unsigned first_lane,
                           unsigned lane_count)
{
    const trw_array *array = trw_array_in(work->sample, index);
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
            reading->shapes[index] =
                (trw_shape){is_alone ? 0 : (uint8_t)skip, (uint8_t)extra_rows, 0};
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
    TRW_EACH_SPECIMEN (specimen, sample) {
        unsigned own = specimen->fits ? specimen->batch->arrays[array].row_count : 0;
        rows += own;
        most = TRW_MAX(most, own);
    }
    return 5 * rows < 4 * sample->vertex_count ? most : 0;
}

static void try_lengths(trw_search *search, const trw_trial *from)
{
    trw_sample *sample = search->sample;
    trw_order_sample(sample, &from->reading);
    lengths_search work = {sample, .from = from};
    work.best[0].evidence = work.best[1].evidence = from->evidence - 3;
    const trw_field *indices = &from->reading.ordering.field;
    for (uint8_t i = 0; i < sample->specimens->batch->array_count; i++) {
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
    work.best[1].evidence = from->evidence - 6;
    for (size_t i = 0; i < TRW_COUNT(work.best); i++) {
        if (work.best[i].reading.lengths.field.cell_count) {
            consider_as(search, work.best[i], TRW_STRIPS);
            consider_as(search, work.best[i], TRW_FANS);
        }
    }
}

static bool has_pieces(trw_sample *sample, unsigned array)
{
    bool is_found = false;
    TRW_EACH_SPECIMEN (specimen, sample)
        is_found |= specimen->batch->arrays[array].piece_count > 1;
    return is_found;
}

void trw_try_cuts(trw_search *search, const trw_trial *from)
{
    trw_sample *sample = search->sample;
    trw_trial trial = *from;
    if (!trw_order_sample(sample, &trial.reading))
        return;
    find_count(sample, &trial.reading);
    float worth = consider_as(search, trial, TRW_STRIPS);
    consider_as(search, trial, TRW_TRIANGLES);
    // What may be an accident is not worth a long search.
    bool is_doubtful = sample->specimens->batch->evidence < TRW_STRONG_CHAIN;
    if (is_doubtful && search->count > 0 && search->best->score.quality < PROMISING_QUALITY)
        return;
    if (search->count > 0 && worth < search->best->worth - HOPELESS_GAP)
        return;
    consider_as(search, trial, TRW_FANS);
    consider_as(search, trial, TRW_QUADS);
    if (trial.reading.order == TRW_AS_STORED && !trial.reading.ends_at_runs &&
        has_pieces(sample, trial.reading.position.cells[0].array)) {
        trw_trial in_pieces = trial;
        in_pieces.reading.ends_at_runs = true;
        consider_as(search, in_pieces, TRW_STRIPS);
        consider_as(search, in_pieces, TRW_FANS);
    }
    try_lengths(search, &trial);
    trial.evidence += evidence_for(sample, TRW_STRIPS);
    trw_try_flags(search, &trial);
}
