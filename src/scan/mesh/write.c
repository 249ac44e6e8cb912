#include "scan/mesh/write.h"

#include <inttypes.h>

#include "asset/srgb.h"
#include "scan/mesh/binding/bindings.h"
#include "scan/mesh/found/weld.h"
#include "scan/scanned_model.h"

static const float ROUNDING = 1e-5F; // of its distance from the origin, as editors round

typedef struct move {
    trw_vec3 from;
    trw_vec3 to;
} move;

typedef struct chain_writer {
    trw_task *task; // the hook's, which takes the patches and the failure
    trw_edit *edit;
    const trw_source *source;
    trw_vec2 uv_scale;
    TRW_LIST(move) moves;
    trw_map by_position;
    trw_welded_chain welded;
    const trw_primitive *old[TRW_VERTEX_KINDS];
    const trw_primitive *new[TRW_VERTEX_KINDS];
    trw_vec3 stretch; // by which the model's normals differ from the stored ones

    // The batch in hand, and the new values of those of its arrays that change
    trw_task *batch_task;
    const trw_batch_view *view;
    uint32_t *values[TRW_MAX_ARRAYS];
    const char *changed[TRW_MAX_ARRAYS]; // what changes there, for a refusal
} chain_writer;

// ---- Numbers ----

// A flag that shares the cell stays.
static bool set_number(chain_writer *work, const trw_field *field, size_t lane, unsigned record,
                       uint32_t number, const char *what)
{
    const trw_reading *reading = work->view->reading;
    trw_cell cell = field->cells[lane];
    int place = trw_value_index(work->view, cell, record);
    bool is_an_index =
        reading->order != TRW_AS_STORED && trw_field_has(&reading->ordering.field, cell);
    if (place < 0 || is_an_index)
        return trw_fail(work->task, TROWEL_REFUSED, "the file has no place for new %s there", what);
    const trw_vif_array *array = &work->view->batch->arrays[cell.array];
    uint32_t **values = &work->values[cell.array];
    if (!*values)
        *values = trw_copy(work->batch_task, array->values,
                           sizeof **values * array->row_count * array->lane_count);
    uint32_t kept = trw_field_has(&reading->flag.field, cell) ? reading->flag.mask : 0;
    if (*values)
        (*values)[place] = (number & ~kept) | (array->values[place] & kept);
    work->changed[cell.array] = what;
    return *values != NULL;
}

static uint32_t number_for(const trw_field *field, float value)
{
    const float farthest = 0x1p30F;
    return field->is_float ? trw_float_bits(value)
                           : (uint32_t)(int32_t)roundf(fmaxf(fminf(value, farthest), -farthest));
}

// Three colours of 5 bits and one bit of alpha, which the VIF shifts up to bytes.
static void pack_5551(uint8_t *bytes, const uint32_t *values, size_t row_count)
{
    for (size_t row = 0; row < row_count; row++, values += TRW_LANES) {
        uint32_t word = values[3] >= 64 ? 0x8000 : 0;
        for (unsigned lane = 0; lane < 3; lane++)
            word |= TRW_MIN((values[lane] + 4) >> 3, 31U) << 5 * lane;
        trw_set_le16(bytes + 2 * row, (uint16_t)word);
    }
}

static bool store_piece(chain_writer *work, uint8_t array_index, size_t index)
{
    const trw_vif_array *array = &work->view->batch->arrays[array_index];
    const uint32_t *values = work->values[array_index];
    const char *what = work->changed[array_index];
    const trw_vif_piece *piece = &array->pieces[index];
    size_t first = (size_t)piece->first_row * array->lane_count;
    size_t end = (size_t)(index + 1 < array->piece_count ? piece[1].first_row : array->row_count) *
                 array->lane_count;
    if (memcmp(values + first, array->values + first, (end - first) * sizeof *values) == 0)
        return true;
    const trw_node *node = work->edit->file->node;
    uint8_t bytes[TRW_VIF_MAX_ROWS * TRW_QUADWORD];
    const trw_field *color = &work->view->reading->color;
    if (array->bits < 8 && !array->has_row_added && color->cell_count &&
        color->cells[0].array == array_index) {
        size_t row_count = (end - first) / TRW_LANES;
        pack_5551(bytes, values + first, row_count);
        return trw_overwrite(work->task, work->edit, node, piece->offset,
                             (trw_bytes){bytes, 2 * row_count}, 16);
    }
    if (piece->is_accumulated || array->bits < 8)
        return trw_fail(work->task, TROWEL_REFUSED,
                        "its %s are stored as %s, and cannot be changed in place", what,
                        piece->is_accumulated ? "steps from one to the next" : "fields of 5 bits");
    size_t size = array->bits / 8U;
    int64_t range = (int64_t)1 << array->bits;
    int64_t least = array->is_unsigned ? 0 : -range / 2;
    if (!trw_source_read(work->task, work->source, piece->offset, bytes, (end - first) * size))
        return false;
    for (size_t i = first; i < end; i++) {
        uint8_t *at = bytes + (i - first) * size;
        int64_t stored = (int64_t)trw_number_at(at, size, false);
        stored += (stored >= least + range ? -range : 0) + (int32_t)(values[i] - array->values[i]);
        if (array->bits < 32 && (stored < least || stored >= least + range))
            return trw_fail(work->task, TROWEL_REFUSED,
                            "one of its %s is out of range: it needs the number %" PRId64
                            ", but %u bits hold %" PRId64 " to %" PRId64,
                            what, stored, array->bits, least, (least + range - 1));
        for (size_t byte = 0; byte < size; byte++)
            at[byte] = (uint8_t)((uint64_t)stored >> 8 * byte);
    }
    return trw_overwrite(work->task, work->edit, node, piece->offset,
                         (trw_bytes){bytes, (end - first) * size}, array->bits);
}

// ---- Positions. All vertices at one place move together, even those that nothing draws. ----

// Copies of a vertex may differ in a flag, in the lowest bit of a float.
static uint64_t key_of(trw_vec3 position)
{
    float values[] = {position.x, position.y, position.z};
    for (size_t i = 0; i < TRW_COUNT(values); i++)
        values[i] = trw_float_from_bits(trw_float_bits(values[i]) & ~1U) + 0.0F;
    return trw_hash(values, sizeof values);
}

static bool add_move(chain_writer *work, trw_task *scratch, move own)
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

static void set_position(chain_writer *work, unsigned vertex)
{
    const trw_field *field = &work->view->reading->position;
    trw_vec3 position;
    size_t found = trw_vector_of(work->view, field, vertex, &position)
                       ? trw_map_get(&work->by_position, key_of(position))
                       : TRW_ABSENT;
    if (found >= work->moves.count)
        return;
    move own = work->moves.items[found];
    const float from[] = {own.from.x, own.from.y, own.from.z};
    const float to[] = {own.to.x, own.to.y, own.to.z};
    for (size_t axis = 0; axis < TRW_COUNT(to); axis++) {
        if (from[axis] != to[axis])
            set_number(work, field, axis, vertex, number_for(field, to[axis]), "positions");
    }
}

// ---- Normals, UVs and colours ----

static unsigned record_of(const chain_writer *work, const trw_field *field, unsigned entry)
{
    return field->is_per_entry ? entry : work->view->vertices[entry];
}

// It keeps its length, since a scan cannot know what length the game takes for 1.
static void set_normal(chain_writer *work, unsigned entry, trw_vec3 stored, trw_vec3 normal)
{
    const trw_field *field = &work->view->reading->normal;
    unsigned bits = work->view->batch->arrays[field->cells[0].array].bits;
    float most = field->is_float || bits == 32 ? INFINITY : (float)((1U << (bits - 1)) - 1);
    trw_vec3 stretch = work->stretch;
    normal = (trw_vec3){normal.x / stretch.x, normal.y / stretch.y, normal.z / stretch.z};
    normal = trw_scale(trw_normalize(normal, normal), trw_length(stored) * field->unit);
    const float values[] = {normal.x, normal.y, normal.z};
    for (size_t lane = 0; lane < TRW_COUNT(values); lane++)
        set_number(work, field, lane, record_of(work, field, entry),
                   number_for(field, fmaxf(fminf(values[lane], most), -most)), "normals");
}

// One that was stored as zeros takes the length of another.
static trw_vec3 any_normal(const trw_welded_part *part)
{
    for (size_t i = 0; i < TRW_MIN(part->vertices.count, (size_t)TRW_MAX_ENTRIES); i++) {
        if (trw_length(part->vertices.items[i].normal) > 0)
            return part->vertices.items[i].normal;
    }
    return (trw_vec3){0};
}

static void set_uv(chain_writer *work, unsigned entry, trw_vec2 old, trw_vec2 new)
{
    const trw_field *field = &work->view->reading->uv;
    unsigned record = record_of(work, field, entry);
    if (new.x != old.x)
        set_number(work, field, 0, record,
                   number_for(field, new.x / work->uv_scale.x * field->unit), "UVs");
    if (new.y != old.y)
        set_number(work, field, 1, record,
                   number_for(field, new.y / work->uv_scale.y * field->unit), "UVs");
}

// A channel that is left alone may be brighter than glTF can show, and stays so.
static void set_color(chain_writer *work, unsigned entry, trw_color old, trw_color new)
{
    const trw_field *field = &work->view->reading->color;
    const uint8_t from[] = {old.red, old.green, old.blue, old.alpha};
    const uint8_t to[] = {new.red, new.green, new.blue, new.alpha};
    for (unsigned lane = 0; lane < TRW_COUNT(to); lane++) {
        if (from[lane] == to[lane])
            continue;
        if (lane >= field->cell_count) {
            trw_set_failure(work->task, TROWEL_REFUSED, "its colours have no alpha to change");
            return;
        }
        uint32_t number = number_for(field, (float)to[lane] / UINT8_MAX * field->unit);
        if (trw_is_byte_color(field)) {
            const trw_vif_array *array = &work->view->batch->arrays[field->cells[lane].array];
            uint32_t above =
                trw_entry_number(work->view, field, lane, entry) & ~(uint32_t)UINT8_MAX;
            number = TRW_MIN(number, UINT8_MAX);
            if (array->bits == 8 && !array->is_unsigned)
                above = number > INT8_MAX ? ~(uint32_t)UINT8_MAX : 0;
            number |= above;
        }
        set_number(work, field, lane, record_of(work, field, entry), number, "colours");
    }
}

static void set_attributes(chain_writer *work, unsigned entry)
{
    const trw_scanned_vertex *stored = trw_welded_vertex(&work->welded, work->view, entry);
    unsigned kind = trw_vertex_kind(work->view->reading);
    const trw_primitive *old = work->old[kind];
    const trw_primitive *new = work->new[kind];
    if (!stored || !old || stored->index >= old->vertex_count)
        return;
    size_t i = stored->index;
    if (old->normals && new->normals && !trw_same_point(old->normals[i], new->normals[i]))
        set_normal(work, entry,
                   trw_length(stored->normal) > 0 ? stored->normal
                                                  : any_normal(&work->welded.parts[kind]),
                   new->normals[i]);
    if (old->uvs[0] && new->uvs[0])
        set_uv(work, entry, old->uvs[0][i], new->uvs[0][i]);
    if (old->colors && new->colors)
        set_color(work, entry, stored->color, trw_srgb_color(new->colors[i]));
}

// ---- Chains ----

static void write_batch(chain_writer *work, const trw_batch_view *view)
{
    trw_task scratch = trw_task_begin(work->task);
    work->batch_task = &scratch;
    work->view = view;
    memset(work->values, 0, sizeof work->values);
    for (unsigned vertex = 0; vertex < view->vertex_count; vertex++)
        set_position(work, vertex);
    for (unsigned entry = 0; entry < view->entry_count; entry++)
        set_attributes(work, entry);
    for (uint8_t i = 0; i < view->batch->array_count; i++) {
        for (size_t piece = 0;
             work->values[i] && piece < view->batch->arrays[i].piece_count && trw_ok(work->task);
             piece++)
            store_piece(work, i, piece);
    }
    work->batch_task = NULL;
    trw_task_join(work->task, &scratch);
}

// What the mesh's object is scaled by, beyond what its rules say.
static trw_vec3 stretch_of(const trw_model *model, uint32_t mesh, const trw_rules *rules)
{
    for (size_t i = mesh; rules && i < model->objects.count; i++) {
        trw_vec3 scale = model->objects.items[i].transform.scale;
        if (model->objects.items[i].mesh == mesh)
            return (trw_vec3){scale.x / rules->scale.x, scale.y / rules->scale.y,
                              scale.z / rules->scale.z};
    }
    return (trw_vec3){1, 1, 1};
}

// Takes a primitive, from `next` on, for each kind of vertex that the part has.
static void write_part(chain_writer *work, trw_task *scratch, trw_chain_reader *reader,
                       uint32_t mesh, size_t *next)
{
    const trw_model_edit *edit = &work->edit->model;
    const trw_mesh *old = &edit->old.meshes.items[mesh];
    const trw_mesh *new = &edit->fitted.meshes.items[mesh];
    if (!trw_weld_chain(scratch, reader, &work->welded))
        return;
    work->stretch = stretch_of(&edit->old, mesh, work->welded.rules);
    for (size_t kind = 0; kind < TRW_VERTEX_KINDS && *next < old->primitives.count; kind++) {
        if (work->welded.parts[kind].vertices.count == 0)
            continue;
        const trw_primitive *from = work->old[kind] = &old->primitives.items[*next];
        const trw_primitive *to = work->new[kind] = &new->primitives.items[(*next)++];
        for (size_t i = 0; i < from->vertex_count && trw_ok(work->task) && trw_ok(scratch); i++)
            add_move(work, scratch, (move){from->positions[i], to->positions[i]});
    }
    for (reader->next = 0; trw_ok(work->task) && trw_ok(scratch) && trw_next_batch(reader);)
        write_batch(work, &reader->view);
}

static bool write_chain(trw_task *task, const trw_find *find, trw_edit *edit,
                        const trw_model_change *change, size_t chain)
{
    const trw_found_meshes *found = find->data;
    const trw_bindings *bindings = trw_bindings_of(task, edit->file);
    if (!bindings || !trw_fits_in_place(task, change))
        return false;
    trw_task scratch = trw_task_begin(task);
    trw_chain_reader *reader = trw_read_chain(&scratch, find, chain);
    trw_batches batches = reader ? reader->batches : (trw_batches){0};
    trw_part_reader parts = trw_parts_of(bindings, &found->chains.items[chain]);
    for (size_t next = 0; reader && trw_ok(task) && trw_next_part(&parts);) {
        chain_writer work = {task, edit, find->source, .uv_scale = parts.binding.uv_scale};
        trw_narrow_to_part(&parts, batches, reader);
        write_part(&work, &scratch, reader, change->index, &next);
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
