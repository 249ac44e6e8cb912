// Carries what one layout has shown over to the other layouts of its file.

#include "scan/mesh/search.h"
#include "scan/mesh/step.h"

static const float MIN_WEIGHT = 40; // triangles times their quality

// Evidence, which is shared among a sample's vertices, and so counts for little in a big one.
static const float SAME_TYPE = 6;
static const float SAME_ADDRESS = 6;
static const float SAME_DRAWING = 10;

void trw_learn_habit(trw_habit *habit, const trw_sample *sample, const trw_trial *trial)
{
    const trw_reading *reading = &trial->reading;
    float weight = trial->score.quality * (float)trial->score.triangle_count;
    if (weight < TRW_MAX(habit->weight, MIN_WEIGHT))
        return;
    const trw_array *positions = trw_array_in(sample, reading->position.cells[0].array);
    *habit = (trw_habit){weight,
                         *reading,
                         {positions->code, .address = positions->address},
                         trw_array_in(sample, reading->flag.field.cells[0].array)->code};
}

static bool has_flag_in_positions(const trw_reading *reading)
{
    return reading->flag.field.cells[0].array == reading->position.cells[0].array;
}

trw_flag trw_flag_by_habit(const trw_habit *habit, const trw_batch *batch,
                           const trw_reading *reading)
{
    trw_flag flag = habit->reading.flag;
    trw_cell *cell = flag.field.cells;
    for (uint8_t i = 0; flag.field.cell_count && i < batch->array_count; i++) {
        bool has_positions = i == reading->position.cells[0].array;
        if (batch->arrays[i].code == habit->flag_code && reading->order == habit->reading.order &&
            has_positions == has_flag_in_positions(&habit->reading) &&
            batch->arrays[i].row_count >= TRW_MIN_VERTICES &&
            cell->row <= reading->shapes[i].extra_rows) {
            cell->array = i;
            return flag;
        }
    }
    return (trw_flag){0};
}

static bool is_same_flag(const trw_flag *a, const trw_flag *b)
{
    return a->mask == b->mask && a->value == b->value && a->is_inverted == b->is_inverted &&
           a->meaning == b->meaning && a->field.cells[0].lane == b->field.cells[0].lane;
}

float trw_evidence_by_habit(const trw_habit *habit, const trw_batch *batch,
                            const trw_reading *reading)
{
    const trw_reading *usual = &habit->reading;
    trw_cell cell = reading->position.cells[0];
    const trw_array *positions = &batch->arrays[cell.array];
    if (habit->weight == 0 || positions->code != habit->positions.code ||
        cell.row != usual->position.cells[0].row || cell.lane != usual->position.cells[0].lane)
        return 0;
    bool draws_alike = reading->drawing == usual->drawing && reading->order == usual->order &&
                       reading->ordering.field.cell_count == usual->ordering.field.cell_count &&
                       reading->lengths.field.cell_count == usual->lengths.field.cell_count &&
                       reading->lengths_are_starts == usual->lengths_are_starts &&
                       reading->runs.are_counted == usual->runs.are_counted &&
                       reading->runs_on == usual->runs_on &&
                       is_same_flag(&reading->flag, &usual->flag);
    return SAME_TYPE + (positions->address == habit->positions.address ? SAME_ADDRESS : 0) +
           (draws_alike ? SAME_DRAWING : 0);
}
