// Turns the search's winners into a layout's rules. The same commands may carry several kinds of
// batch, so the search runs again on those that its winner does not fit, and looks for a number in
// their headers that tells strips from lists.

#include "scan/mesh/search.h"

enum {
    MAX_SEARCHES = 4,
    HEADER_ROWS = 2,
    MAX_KINDS = 4, // of batch, that one number tells apart
    MAX_CONDITIONS_TRIED = 4,
    MIN_POINTS = 16,
    FEW_VERTICES = 10,
    MIN_WITNESSES = 3, // batches whose structure may outweigh a poor surface
};

static const float MIN_QUALITY = 0.25F;
static const float SURE_QUALITY = 0.8F;
static const float MIN_PRIOR = -1.5F;
static const float CLEAR_GAIN = 0.3F;
static const float INTEGER_SCALE = 1.0F / 256; // brings 16 bits within reach of an editor's camera

typedef struct inference {
    trw_task *task;
    trw_task *scratch;
    trw_search search;
    trw_habit *habit;
    trw_rules *rules;
} inference;

static float confidence_of(const trw_trial *trial)
{
    float merit = TRW_MAX(trial->score.quality + TRW_MIN(trial->prior, 0), 0);
    float count = (float)trial->score.triangle_count;
    return merit / (merit + 0.25F) * count / (count + 4);
}

static bool is_strong(const trw_batch *batch)
{
    return batch->evidence >= TRW_STRONG_CHAIN;
}

// Whether anything beside the positions belongs to their vertices.
static bool has_company(const trw_reading *reading)
{
    return reading->normal.cell_count || reading->uv.cell_count || reading->color.cell_count ||
           reading->order != TRW_AS_STORED;
}

// Tables of rising integers pass for commands, and make a smooth surface too. But they hardly
// give two arrays of one length, nor several chains that are each beyond doubt.
static bool may_be_table(const trw_search *search)
{
    const trw_sample *sample = search->sample;
    const trw_reading *reading = &search->best->reading;
    int evidence = 0;
    unsigned accompanied = 0;
    for (unsigned i = 0; i < sample->count; i++) {
        const trw_batch *batch = sample->specimens[i].batch;
        if (is_strong(batch) && (i == 0 || batch->chain != sample->specimens[i - 1].batch->chain))
            evidence += batch->evidence;
        accompanied += trw_has_twin(batch, reading->position.cells[0].array);
    }
    if (reading->position.is_float || 2 * accompanied > sample->count)
        return false;
    float merit = search->best->score.quality + search->best->prior;
    if ((reading->normal.cell_count && merit >= SURE_QUALITY) ||
        trw_evidence_by_habit(search->habit, sample->specimens->batch, reading) > 0)
        return evidence == 0;
    return evidence < (merit < MIN_QUALITY ? 8 : 2) * TRW_STRONG_CHAIN ||
           sample->count < MIN_WITNESSES;
}

// Decides between the winner's triangles, its vertices alone, and nothing.
static trw_drawing judge(const trw_search *search)
{
    const trw_sample *sample = search->sample;
    const trw_trial *trial = search->best;
    const trw_reading *reading = &trial->reading;
    float quality = trial->score.quality;
    unsigned triangles = trial->score.triangle_count;
    if (trial->prior < MIN_PRIOR || may_be_table(search))
        return TRW_NOTHING;
    if (!is_strong(sample->specimens->batch))
        return quality >= SURE_QUALITY &&
                       quality * (float)triangles >=
                           (reading->position.is_float && has_company(reading) ? 10.0F : 100)
                   ? reading->drawing
                   : TRW_NOTHING;
    float support = sample->count >= MIN_WITNESSES ? trial->evidence / (float)sample->row_count : 0;
    support = TRW_MAX(support, 0) +
              trw_evidence_by_habit(search->habit, sample->specimens->batch, reading) /
                  (float)sample->row_count;
    // Two triangles cannot show much of a surface.
    float least = triangles <= 4 ? 0.02F : MIN_QUALITY;
    if (quality + support >= least && has_company(reading))
        return reading->drawing;
    if (quality >= 2 * MIN_QUALITY && triangles >= 8)
        return reading->drawing;
    // In batches of a few vertices any triangle is as near as the next, but they are no clouds.
    if (sample->vertex_count < FEW_VERTICES * sample->count && sample->count >= MIN_POINTS &&
        quality > -MIN_QUALITY && has_company(reading))
        return reading->drawing;
    bool is_vertices =
        reading->normal.cell_count || (reading->position.is_float && has_company(reading));
    return is_vertices && trial->prior > -0.5F && sample->vertex_count >= MIN_POINTS ? TRW_POINTS
                                                                                     : TRW_NOTHING;
}

static trw_rule rule_of(const trw_trial *trial, trw_drawing drawing)
{
    const trw_reading *reading = &trial->reading;
    trw_rule rule = {.reading = *reading, .confidence = confidence_of(trial)};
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
static bool try_condition(inference *work, const trw_batch_list *batches, const trw_trial *general,
                          trw_cell cell, uint32_t value)
{
    trw_batch_list chosen = {0};
    for (size_t i = 0; i < batches->count; i++) {
        uint32_t number;
        if (trw_header_number(batches->items[i], cell, &number) && number == value)
            trw_append(work->scratch, &chosen, batches->items[i]);
    }
    trw_search search = {work->search.sample, .habit = &(trw_habit){0}};
    trw_take_sample(search.sample, &chosen);
    trw_trial trial = *general;
    if (!trw_ok(work->scratch) || !trw_place_sample(search.sample, &trial.reading))
        return false;
    trw_weld_sample(search.sample, &trial.reading.normal);
    trial.evidence = 0;
    trw_consider(&search, &trial);
    float before = trial.worth;
    trial.reading.flag = (trw_flag){0};
    trial.reading.runs_on = false;
    trial.evidence = -8;
    for (trial.reading.drawing = TRW_STRIPS; trial.reading.drawing <= TRW_FANS;
         trial.reading.drawing++)
        trw_consider(&search, &trial);
    if (search.count == 0 || search.best->worth < before + CLEAR_GAIN ||
        search.best->score.fit < 0.95F)
        return false;
    trw_rule rule = rule_of(search.best, search.best->reading.drawing);
    rule.when = (trw_field){1, {cell}, .unit = 1};
    rule.is = value;
    return work->rules->list.count + 1 < TRW_MAX_RULES &&
           trw_append(work->task, &work->rules->list, rule);
}

static void add_conditions(inference *work, const trw_batch_list *batches, const trw_trial *general)
{
    const trw_batch *first = batches->items[0];
    uint64_t tried[MAX_CONDITIONS_TRIED];
    size_t tried_count = 0;
    for (uint8_t i = 0; i < first->array_count; i++) {
        const trw_array *array = &first->arrays[i];
        unsigned rows =
            array->row_count <= HEADER_ROWS ? array->row_count : general->reading.shapes[i].header;
        for (unsigned n = 0; n < rows * array->lane_count && tried_count < TRW_COUNT(tried); n++) {
            trw_cell cell = {i, (uint8_t)(n / array->lane_count), (uint8_t)(n % array->lane_count)};
            kinds found = kinds_by(batches, cell);
            size_t place = 0;
            while (place < tried_count && tried[place] != found.pattern)
                place++;
            if (found.count < 2 || found.count > MAX_KINDS || place < tried_count)
                continue;
            tried[tried_count++] = found.pattern;
            bool is_telling = false;
            for (unsigned kind = 0; kind < found.count; kind++)
                is_telling |= try_condition(work, batches, general, cell, found.values[kind]);
            if (is_telling)
                return;
        }
    }
}

static void keep_others(inference *work)
{
    trw_search *search = &work->search;
    for (unsigned i = 1; i < search->count; i++) {
        trw_trial *other = &search->best[i];
        const trw_reading *best = &search->best->reading;
        if (trw_same_cell(other->reading.position.cells[0], best->position.cells[0]) &&
            other->reading.order == best->order &&
            !memcmp(other->reading.shapes, best->shapes, sizeof best->shapes) &&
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
                          (1 + search->best->worth - other->worth);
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
    trw_trial *winner = search->best;
    trw_find_attributes(search->sample, &winner->reading);
    trw_drawing drawing = judge(search);
    if (drawing == TRW_NOTHING)
        return false;
    if (rules->list.count == 0) {
        float scale = winner->reading.position.is_float ? 1 : INTEGER_SCALE;
        rules->scale = (trw_vec3){scale, scale, scale};
        keep_others(work);
    }
    if (is_strong(batches->items[0]) && drawing != TRW_POINTS)
        trw_learn_habit(work->habit, search->sample, winner);
    rules->is_proven |= is_strong(batches->items[0]);
    add_conditions(work, batches, winner);
    return trw_append(work->task, &rules->list, rule_of(winner, drawing));
}

void trw_infer_rules(trw_task *task, trw_task *scratch, trw_sample *sample, trw_habit *habit,
                     const trw_batch_list *batches, trw_rules *rules)
{
    inference work = {task, scratch, {sample, .habit = habit}, habit, rules};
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
                !trw_view_by_rules(&sample->specimens->view, batch, rules))
                trw_append(scratch, &unread, batch);
        }
        if (unread.count == 0 || !trw_ok(scratch) || !add_rules_for(&work, &unread))
            return;
    }
}
