#include "format/platinum/ly2_write.h"

#include "base/buffer.h"
#include "fit/model/match_objects.h"
#include "format/platinum/ly2_layout.h"
#include "format/platinum/placed_models.h"

enum { KINDS_AT = 20, INSTANCES_FIELD = 12, TURN_FIELD = 28 };

typedef struct layout_writer {
    trw_task *task;
    trw_edit *edit;
    trw_placed_models instances;
    trw_buffer added; // goes to the end of the file
} layout_writer;

static void put_vector(trw_buffer *out, trw_vec3 old, trw_vec3 now)
{
    trw_vec3 kept = trw_unrounded(old, now);
    trw_put_f32(out, kept.x);
    trw_put_f32(out, kept.y);
    trw_put_f32(out, kept.z);
}

static void put_instance(const layout_writer *work, trw_buffer *out, const uint8_t *record,
                         const trw_placed_model *source, const trw_model_change *change)
{
    trw_transform old = work->edit->model.old.objects.items[source->object].transform;
    const float *m = change->placement->world.m;
    double sign = old.scale.z < 0 ? -1 : 1;
    double angle = atan2(sign * (double)m[8], sign * (double)m[10]);
    trw_transform now = {trw_origin_of(&change->placement->world),
                         trw_quaternion_from_angles((trw_vec3){0, (float)angle, 0}),
                         {(float)((double)m[0] * cos(angle) - (double)m[2] * sin(angle)), m[5],
                          (float)((double)m[8] * sin(angle) + (double)m[10] * cos(angle))}};
    trw_matrix upright = trw_matrix_from(now);
    if (!(trw_axes_gap(&upright, &change->placement->world) < 1e-3F) || !isfinite(angle)) {
        trw_set_failure(work->task, TROWEL_REFUSED,
                        "%s, and leans; a prop can turn only about the upright axis", change->text);
        return;
    }
    size_t start = out->size;
    put_vector(out, old.translation, now.translation);
    put_vector(out, old.scale, now.scale);
    size_t done = out->size - start;
    trw_put(out, record + done, TRW_LY2_INSTANCE_SIZE - done);
    if (trw_ok(work->task))
        out->data[start + TURN_FIELD] =
            (uint8_t)llround(angle / (2 * (double)TRW_PI) * TRW_LY2_TURN_STEPS);
}

// Copies come last, and take their unknown bytes from their source. A list that grows moves.
static void write_kind(layout_writer *work, const trw_file *file, size_t number, size_t first)
{
    const trw_reader *old = &((const trw_ly2 *)file->state)->kinds.items[number].instances;
    const trw_placed_model *instances = work->instances.items + first;
    size_t count = old->size / TRW_LY2_INSTANCE_SIZE;
    trw_buffer out = {work->task, .big_endian = old->big_endian};
    for (size_t i = 0; i < count; i++) {
        const uint8_t *record = old->data + i * TRW_LY2_INSTANCE_SIZE;
        if (!instances[i].change)
            trw_put(&out, record, TRW_LY2_INSTANCE_SIZE);
        else if (!trw_is_deleted(&instances[i]))
            put_instance(work, &out, record, &instances[i], instances[i].change);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < instances[i].copies.count; k++)
            put_instance(work, &out, old->data + i * TRW_LY2_INSTANCE_SIZE, &instances[i],
                         instances[i].copies.items[k]);
    }
    uint64_t field = KINDS_AT + number * TRW_LY2_KIND_SIZE + INSTANCES_FIELD;
    if (out.size > old->size) {
        trw_overwrite_number(work->task, work->edit, file->node, field, 4, old->big_endian,
                             file->source->size + work->added.size);
        trw_put(&work->added, out.data, out.size);
    } else if (out.size) {
        trw_overwrite(work->task, work->edit, file->node, old->base, trw_buffer_bytes(&out), 8);
    }
    trw_overwrite_number(work->task, work->edit, file->node, field + 4, 4, old->big_endian,
                         out.size / TRW_LY2_INSTANCE_SIZE);
}

static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_ly2 *layout = file->state;
    layout_writer work = {task, edit, trw_list_placed_models(task, &edit->model), {.task = task}};
    if (!trw_ok(task) || !work.instances.items || work.instances.count != layout->instance_count)
        return false;
    trw_put_fill(&work.added, 0, -file->source->size % 4);
    size_t padding = work.added.size;
    for (size_t k = 0, first = 0; k < layout->kinds.count && trw_ok(task); k++) {
        write_kind(&work, file, k, first);
        first += layout->kinds.items[k].instances.size / TRW_LY2_INSTANCE_SIZE;
    }
    return work.added.size == padding
               ? trw_ok(task)
               : trw_splice(task, edit, file->node, file->source->size, 0,
                            trw_memory_source(task, trw_buffer_bytes(&work.added)));
}

const trw_writer trw_ly2_writer = {
    .model = write, .stores = TRW_PLACEMENT_CHANGE, .is_placed = trw_is_always_placed};
