#include "scan/mesh/write.h"

#include <inttypes.h>

#include "scan/mesh/found.h"
#include "scan/scanned_model.h"

static const float ROUNDING = 1e-5F; // of its distance from the origin, as editors round

typedef struct move {
    trw_vec3 from;
    trw_vec3 to;
} move;

typedef struct mover {
    trw_task *task; // the hook's, which takes the patches and the failure
    trw_edit *edit;
    const trw_source *source;
    TRW_LIST(move) moves;
    trw_map by_position;
} mover;

// Copies of a vertex may differ in a flag, in the lowest bit of a float.
static uint64_t key_of(trw_vec3 position)
{
    float values[] = {position.x, position.y, position.z};
    for (size_t i = 0; i < TRW_COUNT(values); i++)
        values[i] = trw_float_from_bits(trw_float_bits(values[i]) & ~1U) + 0.0F;
    return trw_hash(values, sizeof values);
}

static bool add_move(mover *work, trw_task *scratch, move own)
{
    size_t index = trw_map_add(scratch, &work->by_position, key_of(own.from), work->moves.count);
    if (index == TRW_ABSENT || index == work->moves.count)
        return trw_append(scratch, &work->moves, own);
    float gap = trw_length(trw_subtract(own.to, work->moves.items[index].to));
    return gap <= ROUNDING * (trw_length(own.from) + trw_length(own.to)) ||
           trw_fail(work->task, TROWEL_REFUSED,
                    "the vertices at (%g, %g, %g) were moved apart, but strips are joined by such "
                    "copies; move them together, or import with Merge Vertices",
                    (double)own.from.x, (double)own.from.y, (double)own.from.z);
}

static bool store_piece(mover *work, const trw_vif_array *array, const uint32_t *values,
                        size_t index)
{
    const trw_vif_piece *piece = &array->pieces[index];
    size_t first = (size_t)piece->first_row * array->lane_count;
    size_t end = (size_t)(index + 1 < array->piece_count ? piece[1].first_row : array->row_count) *
                 array->lane_count;
    if (memcmp(values + first, array->values + first, (end - first) * sizeof *values) == 0)
        return true;
    if (piece->is_accumulated || array->bits < 8)
        return trw_fail(work->task, TROWEL_REFUSED,
                        "its positions are stored as %s, and cannot be moved in place",
                        piece->is_accumulated ? "steps from one to the next" : "fields of 5 bits");
    size_t size = array->bits / 8U;
    int64_t range = (int64_t)1 << array->bits;
    int64_t least = array->is_unsigned ? 0 : -range / 2;
    uint8_t bytes[TRW_VIF_MAX_ROWS * TRW_QUADWORD];
    if (!trw_source_read(work->task, work->source, piece->offset, bytes, (end - first) * size))
        return false;
    for (size_t i = first; i < end; i++) {
        uint8_t *at = bytes + (i - first) * size;
        int64_t stored = (int64_t)trw_number_at(at, size, false);
        stored += (stored >= least + range ? -range : 0) + (int32_t)(values[i] - array->values[i]);
        if (array->bits < 32 && (stored < least || stored >= least + range))
            return trw_fail(work->task, TROWEL_REFUSED,
                            "a vertex was moved out of range: it needs the number %" PRId64
                            ", but %u bits hold %" PRId64 " to %" PRId64,
                            stored, array->bits, least, (least + range - 1));
        for (size_t byte = 0; byte < size; byte++)
            at[byte] = (uint8_t)((uint64_t)stored >> 8 * byte);
    }
    return trw_overwrite(work->task, work->edit, work->edit->file->node, piece->offset,
                         (trw_bytes){bytes, (end - first) * size}, array->bits);
}

static uint32_t number_for(const trw_reading *reading, size_t axis, float value, uint32_t old)
{
    const float farthest = 0x1p30F;
    const trw_flag *flag = &reading->flag;
    bool has_flag = flag->field.cell_count &&
                    trw_same_cell(flag->field.cells[0], reading->position.cells[axis]);
    uint32_t kept = has_flag ? flag->mask : 0;
    uint32_t number = reading->position.is_float
                          ? trw_float_bits(value)
                          : (uint32_t)(int32_t)roundf(fmaxf(fminf(value, farthest), -farthest));
    return (number & ~kept) | (old & kept);
}

static bool move_in_array(mover *work, const trw_batch_view *view, uint8_t index)
{
    const trw_field *field = &view->reading->position;
    const trw_vif_array *array = &view->batch->arrays[index];
    uint32_t values[TRW_VU_ROWS * TRW_LANES];
    memcpy(values, array->values, sizeof *values * array->row_count * array->lane_count);
    for (unsigned vertex = 0; vertex < view->vertex_count; vertex++) {
        trw_vec3 position;
        size_t found = trw_vector_of(view, field, vertex, &position)
                           ? trw_map_get(&work->by_position, key_of(position))
                           : TRW_ABSENT;
        if (found == TRW_ABSENT || !work->moves.items)
            continue;
        move own = work->moves.items[found];
        const float from[] = {own.from.x, own.from.y, own.from.z};
        const float to[] = {own.to.x, own.to.y, own.to.z};
        for (size_t axis = 0; axis < TRW_COUNT(to); axis++) {
            int place = field->cells[axis].array == index
                            ? trw_value_index(view, field->cells[axis], vertex)
                            : -1;
            if (place >= 0 && from[axis] != to[axis])
                values[place] = number_for(view->reading, axis, to[axis], values[place]);
        }
    }
    for (size_t i = 0; i < array->piece_count && trw_ok(work->task); i++)
        store_piece(work, array, values, i);
    return trw_ok(work->task);
}

static bool write_chain(trw_task *task, const trw_find *find, trw_edit *edit,
                        const trw_model_change *change, size_t chain)
{
    const trw_mesh *old = &edit->model.old.meshes.items[change->index];
    const trw_mesh *new = &edit->model.fitted.meshes.items[change->index];
    if (!trw_is_only_moved(task, change))
        return false;
    trw_task scratch = trw_task_begin(task);
    mover work = {task, edit, .source = find->source};
    for (size_t p = 0; p < old->primitives.count; p++) {
        const trw_primitive *from = &old->primitives.items[p];
        for (size_t i = 0; i < from->vertex_count && trw_ok(task) && trw_ok(&scratch); i++)
            add_move(&work, &scratch,
                     (move){from->positions[i], new->primitives.items[p].positions[i]});
    }
    trw_chain_reader *reader = trw_read_chain(&scratch, find, chain);
    while (reader && trw_ok(task) && trw_next_batch(reader)) {
        const trw_cell *cells = reader->rule->reading.position.cells;
        for (uint8_t i = 0; i < reader->view.batch->array_count; i++) {
            if (i == cells[0].array || i == cells[1].array || i == cells[2].array)
                move_in_array(&work, &reader->view, i);
        }
    }
    return trw_task_join(task, &scratch);
}

bool trw_write_meshes(trw_task *task, const trw_find *find, trw_edit *edit)
{
    for (size_t i = 0, chain = 0; i < edit->model.old.meshes.count; i++) {
        const trw_mesh *mesh = &edit->model.old.meshes.items[i];
        if (mesh->origin != find)
            continue;
        const trw_model_change *change = trw_change_of_mesh(&edit->model, i);
        if (change && !write_chain(task, find, edit, change, chain))
            return trw_prefix_failure(task, "mesh %s", mesh->name);
        chain++;
    }
    return true;
}
