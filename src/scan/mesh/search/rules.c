#include "scan/mesh/search/rules.h"

#include "scan/mesh/packets/chain.h"
#include "scan/mesh/search/attributes.h"
#include "scan/mesh/search/positions.h"
#include "scan/mesh/weights.h"

enum {
    MAX_SEARCHES = 4,
    HEADER_ROWS = 2,
    MAX_KINDS = 4, // of batch, that one number tells apart
    MAX_CONDITIONS_TRIED = 4,
    MIN_POINTS = 16,
    FEW_VERTICES = 10,
    MIN_BATCHES = 3, // from which structure may outweigh a poor surface
};

static const float INTEGER_SCALE = 1.0F / 256; // brings 16 bits within reach of an editor's camera

typedef struct inference {
    trw_task *task;
    trw_task *scratch;
    trw_search search;
    trw_usual_reading *usual;
    trw_rules *rules;
} inference;

static float confidence_of(const trw_scored_reading *candidate)
{
    float surface_score = TRW_MAX(candidate->score.quality + TRW_MIN(candidate->prior, 0), 0);
    float count = (float)candidate->score.triangle_count;
    return surface_score / (surface_score + 0.25F) * count / (count + 4);
}

static bool is_strong(const trw_batch *batch)
{
    return batch->evidence >= TRW_STRONG_CHAIN;
}

// Whether anything beside the positions belongs to their vertices.
static bool has_attributes(const trw_reading *reading)
{
    return reading->normal.cell_count || reading->uv.cell_count || reading->color.cell_count ||
           reading->order != TRW_AS_STORED;
}

// One word that recurs in a table makes arrays of one length, which counted runs seldom have.
static bool may_be_recurring_word(const trw_search *search)
{
    const trw_sample *sample = search->sample;
    unsigned as_long_as_last = 1;
    for (unsigned i = 1; i < sample->count; i++)
        as_long_as_last +=
            sample->batches[i].batch->row_count == sample->batches[i - 1].batch->row_count;
    float quality = search->best->score.quality;
    bool are_all_alike = as_long_as_last == sample->count && sample->count > MIN_BATCHES;
    bool is_bare = sample->batches->batch->array_count == 1 && 2 * as_long_as_last > sample->count;
    return search->best->reading.runs.are_counted &&
           ((are_all_alike && quality < SETTLED_QUALITY) || (is_bare && quality < SURE_QUALITY));
}

// Tables of rising integers pass for commands, and make a smooth surface too. But they rarely give
// two arrays of one length, or several strong chains.
static bool may_be_table(const trw_search *search)
{
    const trw_sample *sample = search->sample;
    const trw_reading *reading = &search->best->reading;
    int evidence = 0;
    unsigned with_parallel_array = 0;
    for (unsigned i = 0; i < sample->count; i++) {
        const trw_batch *batch = sample->batches[i].batch;
        if (is_strong(batch) && (i == 0 || batch->chain != sample->batches[i - 1].batch->chain))
            evidence += batch->evidence;
        with_parallel_array += trw_has_parallel_array(batch, reading->position.cells[0].array);
    }
    if (reading->position.is_float)
        return false;
    if (sample->version >= 2 && may_be_recurring_word(search))
        return true;
    if (2 * with_parallel_array > sample->count)
        return false;
    float surface_score = search->best->score.quality + search->best->prior;
    if ((reading->normal.cell_count && surface_score >= SURE_QUALITY) ||
        trw_evidence_of_being_usual(search->usual, sample->batches->batch, reading) > 0)
        return evidence == 0;
    return evidence < (surface_score < MIN_QUALITY ? 8 : 2) * TRW_STRONG_CHAIN ||
           sample->count < MIN_BATCHES;
}

// Decides between the winner's triangles, its vertices alone, and nothing.
static trw_drawing choose_drawing(const trw_search *search)
{
    const trw_sample *sample = search->sample;
    const trw_scored_reading *candidate = search->best;
    const trw_reading *reading = &candidate->reading;
    float quality = candidate->score.quality;
    unsigned triangles = candidate->score.triangle_count;
    if (candidate->prior < MIN_PRIOR || may_be_table(search))
        return TRW_NOTHING;
    // Chance puts a chain at any byte, and a game at a whole word.
    if (!is_strong(sample->batches->batch) && sample->version >= 2 &&
        sample->batches->batch->chain % sizeof(uint32_t) != 0)
        return TRW_NOTHING;
    if (!is_strong(sample->batches->batch))
        return quality >= SURE_QUALITY && quality * (float)triangles >=
                                              (reading->position.is_float && has_attributes(reading)
                                                   ? MIN_WEAK_FLOAT_SURFACE
                                                   : MIN_WEAK_SURFACE)
                   ? reading->drawing
                   : TRW_NOTHING;
    float support =
        sample->count >= MIN_BATCHES ? candidate->evidence / (float)sample->row_count : 0;
    support = TRW_MAX(support, 0) +
              trw_evidence_of_being_usual(search->usual, sample->batches->batch, reading) /
                  (float)sample->row_count;
    // Two triangles cannot show much of a surface.
    float least = triangles <= 4 ? MIN_TINY_QUALITY : MIN_QUALITY;
    if (quality + support >= least && has_attributes(reading))
        return reading->drawing;
    if (quality >= 2 * MIN_QUALITY && triangles >= 8)
        return reading->drawing;
    // In batches of a few vertices a right triangle is no smaller than a random one, so a low
    // quality says little.
    if (sample->vertex_count < FEW_VERTICES * sample->count && sample->count >= MIN_POINTS &&
        quality > -MIN_QUALITY && has_attributes(reading))
        return reading->drawing;
    bool is_vertices =
        reading->normal.cell_count || (reading->position.is_float && has_attributes(reading));
    return is_vertices && candidate->prior > MIN_POINTS_PRIOR && sample->vertex_count >= MIN_POINTS
               ? TRW_POINTS
               : TRW_NOTHING;
}

static trw_rule rule_of(const trw_scored_reading *candidate, trw_drawing drawing)
{
    const trw_reading *reading = &candidate->reading;
    trw_rule rule = {.reading = *reading, .confidence = confidence_of(candidate)};
    if (drawing != TRW_POINTS)
        return rule;
    rule.reading.drawing = TRW_POINTS;
    rule.reading.flag = (trw_flag){0};
    rule.reading.lengths = (trw_numbers){0};
    rule.reading.lengths_are_starts = rule.reading.runs_on = false;
    rule.confidence = reading->normal.cell_count ? 0.5F : 0.3F;
    return rule;
}

typedef struct kinds {
    uint32_t values[MAX_KINDS + 1];
    unsigned count;
    uint64_t pattern; // the same for cells that sort the batches alike
} kinds;

static kinds kinds_by(const trw_batch_list *batches, trw_cell cell)
{
    kinds found = {.count = 0};
    for (size_t i = 0; i < batches->count && found.count <= MAX_KINDS; i++) {
        if (!trw_header_number(batches->items[i], cell, &found.values[found.count]))
            return (kinds){.count = 0};
        unsigned kind = 0;
        while (found.values[kind] != found.values[found.count])
            kind++;
        found.count += kind == found.count;
        found.pattern = found.pattern * 0x100000001B3 + kind + 1;
    }
    return found;
}

// Adds a rule if the batches in which the cell has this value are better drawn in another way.
static bool try_condition(inference *work, const trw_batch_list *batches,
                          const trw_scored_reading *general, trw_cell cell, uint32_t value)
{
    trw_batch_list chosen = {0};
    for (size_t i = 0; i < batches->count; i++) {
        uint32_t number;
        if (trw_header_number(batches->items[i], cell, &number) && number == value)
            trw_append(work->scratch, &chosen, batches->items[i]);
    }
    trw_search search = {work->search.sample, .usual = &(trw_usual_reading){0}};
    trw_take_sample(search.sample, &chosen);
    trw_scored_reading candidate = *general;
    if (!trw_ok(work->scratch) || !trw_read_sample_vertices(search.sample, &candidate.reading))
        return false;
    trw_weld_sample(search.sample, &candidate.reading.normal);
    candidate.evidence = 0;
    trw_rank_reading(&search, &candidate);
    float before = candidate.total;
    candidate.reading.flag = (trw_flag){0};
    candidate.reading.runs_on = false;
    candidate.evidence = -ASSUMED_CONDITION;
    for (candidate.reading.drawing = TRW_STRIPS; candidate.reading.drawing <= TRW_FANS;
         candidate.reading.drawing++)
        trw_rank_reading(&search, &candidate);
    if (search.count == 0 || search.best->total < before + CONDITION_GAIN ||
        search.best->score.fit < 0.95F)
        return false;
    trw_rule rule = rule_of(search.best, search.best->reading.drawing);
    rule.when = (trw_field){1, {cell}, .unit = 1};
    rule.is = value;
    return work->rules->list.count + 1 < TRW_MAX_RULES &&
           trw_append(work->task, &work->rules->list, rule);
}

static void add_conditions(inference *work, const trw_batch_list *batches,
                           const trw_scored_reading *general)
{
    const trw_batch *first = batches->items[0];
    uint64_t tried[MAX_CONDITIONS_TRIED];
    size_t tried_count = 0;
    for (uint8_t i = 0; i < first->array_count; i++) {
        const trw_vif_array *array = &first->arrays[i];
        unsigned rows =
            array->row_count <= HEADER_ROWS ? array->row_count : general->reading.records[i].header;
        for (unsigned n = 0; n < rows * array->lane_count && tried_count < TRW_COUNT(tried); n++) {
            trw_cell cell = {i, (uint8_t)(n / array->lane_count), (uint8_t)(n % array->lane_count)};
            kinds found = kinds_by(batches, cell);
            size_t place = 0;
            while (place < tried_count && tried[place] != found.pattern)
                place++;
            if (found.count < 2 || found.count > MAX_KINDS || place < tried_count)
                continue;
            tried[tried_count++] = found.pattern;
            bool is_condition = false;
            for (unsigned kind = 0; kind < found.count; kind++)
                is_condition |= try_condition(work, batches, general, cell, found.values[kind]);
            if (is_condition)
                return;
        }
    }
}

static void keep_runners_up(inference *work)
{
    trw_search *search = &work->search;
    for (unsigned i = 1; i < search->count; i++) {
        trw_scored_reading *other = &search->best[i];
        const trw_reading *best = &search->best->reading;
        if (trw_same_cell(other->reading.position.cells[0], best->position.cells[0]) &&
            other->reading.order == best->order &&
            !memcmp(other->reading.records, best->records, sizeof best->records) &&
            !memcmp(&other->reading.ordering.field.cells, &best->ordering.field.cells,
                    sizeof best->ordering.field.cells)) {
            other->reading.normal = best->normal;
            other->reading.color = best->color;
            other->reading.uv = best->uv;
        } else {
            trw_find_attributes(search->sample, &other->reading);
        }
        trw_rule rule = rule_of(other, other->reading.drawing);
        rule.confidence = TRW_MIN(rule.confidence, confidence_of(search->best)) * other->score.fit /
                          (1 + search->best->total - other->total);
        trw_append(work->task, &work->rules->others, rule);
    }
}

static bool add_rules_for(inference *work, const trw_batch_list *batches)
{
    trw_search *search = &work->search;
    trw_rules *rules = work->rules;
    trw_take_sample(search->sample, batches);
    trw_search_readings(search);
    if (search->count == 0)
        return false;
    trw_scored_reading *winner = search->best;
    trw_find_attributes(search->sample, &winner->reading);
    trw_drawing drawing = choose_drawing(search);
    if (drawing == TRW_NOTHING)
        return false;
    if (rules->list.count == 0) {
        float scale = winner->reading.position.is_float ? 1 : INTEGER_SCALE;
        rules->scale = (trw_vec3){scale, scale, scale};
        keep_runners_up(work);
    }
    if (is_strong(batches->items[0]) && drawing != TRW_POINTS)
        trw_update_usual_reading(work->usual, search->sample, &winner->reading, winner->score);
    rules->is_proven |= is_strong(batches->items[0]);
    add_conditions(work, batches, winner);
    return trw_append(work->task, &rules->list, rule_of(winner, drawing));
}

void trw_infer_rules(trw_task *task, trw_task *scratch, trw_sample *sample,
                     trw_usual_reading *usual, const trw_batch_list *batches, trw_rules *rules)
{
    inference work = {task, scratch, {sample, .usual = usual}, usual, rules};
    trw_batch_list unread = {0};
    for (unsigned i = 0; i < MAX_SEARCHES && rules->list.count < TRW_MAX_RULES; i++) {
        // Batches from chains that could be accidents are searched only where there are no others.
        bool any_is_strong = rules->is_proven;
        for (size_t b = 0; b < batches->count; b++)
            any_is_strong |= is_strong(batches->items[b]);
        unread.count = 0;
        for (size_t b = 0; b < batches->count; b++) {
            const trw_batch *batch = batches->items[b];
            if (is_strong(batch) == any_is_strong &&
                !trw_apply_rules(&sample->batches->view, batch, rules))
                trw_append(scratch, &unread, batch);
        }
        if (unread.count == 0 || !trw_ok(scratch) || !add_rules_for(&work, &unread))
            return;
    }
}
