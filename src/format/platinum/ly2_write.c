#include "format/platinum/ly2_write.h"

#include "base/buffer.h"
#include "fit/model/match_objects.h"
#include "fit/model/points.h"
#include "format/platinum/ly2_layout.h"

enum { KINDS_AT = 20, INSTANCES_FIELD = 12, TURN_FIELD = 28 };

// What was done to one instance. Each of its meshes is an object, and must say the same.
typedef struct instance {
    uint32_t object;
    uint32_t lead; // its first mesh that is seen, or TRW_NONE
    size_t part_count;
    const trw_model_change *change; // to its lead
} instance;

typedef struct layout_writer {
    trw_task *task;
    trw_edit *edit;
    TRW_LIST(instance) instances;
    size_t *instance_of; // for each old object
    trw_buffer added;    // goes to the end of the file
} layout_writer;

static bool is_placed(const trw_model *model, uint32_t object)
{
    (void)model, (void)object;
    return true;
}

static void list_instances(layout_writer *work)
{
    const trw_model *old = &work->edit->model.old;
    for (uint32_t i = 0; i < old->objects.count; i++) {
        const trw_object *object = &old->objects.items[i];
        if ((i == 0 || object->parent == TRW_NONE) &&
            !trw_append(work->task, &work->instances, (instance){i, .lead = TRW_NONE}))
            return;
        work->instance_of[i] = work->instances.count - 1;
        instance *own = &work->instances.items[work->instance_of[i]];
        if (trw_shows_mesh(old, i) && !object->is_lower_detail && own->part_count++ == 0)
            own->lead = i;
    }
}

static bool is_same_change(const trw_model_change *a, const trw_model_change *b)
{
    trw_vec3 origin = trw_origin_of(&a->placement->world);
    return (a->index == TRW_NONE) == (b->index == TRW_NONE) &&
           (a->edited_index == TRW_NONE) == (b->edited_index == TRW_NONE) &&
           trw_axes_gap(&a->placement->world, &b->placement->world) < 1e-3F &&
           trw_gap(origin, trw_origin_of(&b->placement->world)) <
               1e-4F * (1 + trw_largest_part(origin));
}

// Each change to a mesh needs its like for all the prop's other meshes.
static bool require_whole_props(const layout_writer *work)
{
    const trw_model_edit *model = &work->edit->model;
    const trw_object *objects = model->old.objects.items;
    for (size_t i = 0; i < model->changes.count; i++) {
        const trw_model_change *change = &model->changes.items[i];
        const instance *own = &work->instances.items[work->instance_of[change->placement->source]];
        size_t alike = 0;
        for (size_t k = 0; k < model->changes.count; k++) {
            const trw_model_change *other = &model->changes.items[k];
            uint32_t source = other->placement->source;
            alike += is_same_change(change, other) && !objects[source].is_lower_detail &&
                     strcmp(objects[work->instances.items[work->instance_of[source]].object].name,
                            objects[own->object].name) == 0;
        }
        if (alike == 0 || own->part_count == 0 || alike % own->part_count)
            return trw_fail(work->task, TROWEL_REFUSED,
                            "%s, but the rest of the prop %s is not changed alike; select its "
                            "parent and all its meshes",
                            change->text, objects[own->object].name);
    }
    return true;
}

// A number that has only been rounded keeps its bits.
static void put_vector(trw_buffer *out, trw_vec3 old, trw_vec3 now)
{
    trw_vec3 kept = trw_gap(old, now) <= 1e-5F * (1 + trw_largest_part(old)) ? old : now;
    trw_put_f32(out, kept.x);
    trw_put_f32(out, kept.y);
    trw_put_f32(out, kept.z);
}

static void put_instance(const layout_writer *work, trw_buffer *out, const uint8_t *record,
                         const instance *source, const trw_model_change *change)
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
    const trw_model_edit *model = &work->edit->model;
    const instance *instances = work->instances.items + first;
    size_t count = old->size / TRW_LY2_INSTANCE_SIZE;
    trw_buffer out = {work->task, .big_endian = old->big_endian};
    for (size_t i = 0; i < count; i++) {
        const uint8_t *record = old->data + i * TRW_LY2_INSTANCE_SIZE;
        if (!instances[i].change)
            trw_put(&out, record, TRW_LY2_INSTANCE_SIZE);
        else if (instances[i].change->edited_index != TRW_NONE)
            put_instance(work, &out, record, &instances[i], instances[i].change);
    }
    for (size_t c = 0; c < model->changes.count; c++) {
        const trw_model_change *change = &model->changes.items[c];
        size_t i = work->instance_of[change->placement->source] - first;
        if (change->index == TRW_NONE && i < count &&
            instances[i].lead == change->placement->source)
            put_instance(work, &out, old->data + i * TRW_LY2_INSTANCE_SIZE, &instances[i], change);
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
    const trw_model_edit *model = &edit->model;
    layout_writer work = {
        task, edit, .instance_of = trw_new(task, size_t, model->old.objects.count), {.task = task}};
    if (work.instance_of)
        list_instances(&work);
    if (!trw_ok(task) || !work.instances.items || work.instances.count != layout->instance_count ||
        !require_whole_props(&work))
        return false;
    for (size_t i = 0; i < model->changes.count; i++) {
        const trw_model_change *change = &model->changes.items[i];
        instance *own = &work.instances.items[work.instance_of[change->placement->source]];
        if (change->index != TRW_NONE && change->index == own->lead)
            own->change = change;
    }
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
    .model = write, .stores = TRW_PLACEMENT_CHANGE, .is_placed = is_placed};
