#include "scan/mesh/search/usual_reading.h"

#include "scan/mesh/packets/step.h"
#include "scan/mesh/weights.h"

void trw_update_usual_reading(trw_usual_reading *usual, const trw_sample *sample,
                              const trw_reading *reading, trw_score score)
{
    float weight = score.quality * (float)score.triangle_count;
    if (weight < TRW_MAX(usual->weight, MIN_USUAL_SURFACE))
        return;
    const trw_vif_array *positions = trw_array_in(sample, reading->position.cells[0].array);
    *usual = (trw_usual_reading){weight,
                                 *reading,
                                 {positions->code, .address = positions->address},
                                 trw_array_in(sample, reading->flag.field.cells[0].array)->code};
}

static bool has_flag_in_positions(const trw_reading *reading)
{
    return reading->flag.field.cells[0].array == reading->position.cells[0].array;
}

trw_flag trw_usual_flag(const trw_usual_reading *usual, const trw_batch *batch,
                        const trw_reading *reading)
{
    trw_flag flag = usual->reading.flag;
    trw_cell *cell = flag.field.cells;
    for (uint8_t i = 0; flag.field.cell_count && i < batch->array_count; i++) {
        bool has_positions = i == reading->position.cells[0].array;
        if (batch->arrays[i].code == usual->flag_code && reading->order == usual->reading.order &&
            has_positions == has_flag_in_positions(&usual->reading) &&
            batch->arrays[i].row_count >= TRW_MIN_VERTICES &&
            cell->row <= reading->records[i].extra_rows) {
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

static bool draws_alike(const trw_reading *reading, const trw_reading *known)
{
    return reading->drawing == known->drawing && reading->order == known->order &&
           reading->ordering.field.cell_count == known->ordering.field.cell_count &&
           reading->lengths.field.cell_count == known->lengths.field.cell_count &&
           reading->lengths_are_starts == known->lengths_are_starts &&
           reading->runs.are_counted == known->runs.are_counted &&
           reading->runs_on == known->runs_on && is_same_flag(&reading->flag, &known->flag);
}

bool trw_are_readings_alike(const trw_usual_reading *a, const trw_usual_reading *b)
{
    return a->weight > 0 && b->weight > 0 && a->positions.code == b->positions.code &&
           draws_alike(&a->reading, &b->reading);
}

float trw_evidence_of_being_usual(const trw_usual_reading *usual, const trw_batch *batch,
                                  const trw_reading *reading)
{
    const trw_reading *known = &usual->reading;
    trw_cell cell = reading->position.cells[0];
    const trw_vif_array *positions = &batch->arrays[cell.array];
    if (usual->weight == 0 || positions->code != usual->positions.code ||
        cell.row != known->position.cells[0].row || cell.lane != known->position.cells[0].lane)
        return 0;
    return USUAL_TYPE + (positions->address == usual->positions.address ? USUAL_ADDRESS : 0) +
           (draws_alike(reading, known) ? USUAL_DRAWING : 0);
}
