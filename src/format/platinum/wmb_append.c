#include "format/platinum/wmb_append.h"

#include "base/map.h"

// Where the header and a mesh's record keep things.
enum { BOX = 0x10, GROUPS = 0x28, BATCHES = 0x30, LISTS = 0x38, BONE_SETS = 0x4C };
enum { MESH_BOX = 4, MESH_LISTS = 28 };
enum { PAIR_SIZE = 8, ALIGNMENT = 16 };

typedef TRW_LIST(uint16_t) numbers;

static uint32_t begin_block(trw_buffer *file)
{
    trw_put_padding(file, ALIGNMENT);
    return (uint32_t)file->size;
}

static uint32_t put_block(trw_buffer *file, trw_bytes bytes)
{
    uint32_t offset = begin_block(file);
    trw_put(file, bytes.data, bytes.size);
    return bytes.size ? offset : 0;
}

// Has the offset and the count at `pointer` lead to what is put next.
static void begin_table(trw_buffer *file, size_t pointer, size_t count)
{
    trw_patch_u32(file, pointer, count ? begin_block(file) : 0);
    trw_patch_u32(file, pointer + 4, (uint32_t)count);
}

static size_t word_at(const trw_wmb *wmb, size_t offset)
{
    return (size_t)trw_number_at(wmb->file.data + offset, 4, wmb->file.big_endian);
}

// Starts a longer copy of a table.
static void extend_table(const trw_wmb *wmb, trw_buffer *file, size_t pointer, size_t count,
                         size_t item_size, size_t added)
{
    begin_table(file, pointer, count + added);
    if (count)
        trw_put(file, wmb->file.data + word_at(wmb, pointer), count * item_size);
}

static void put_words(trw_buffer *file, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        trw_put_u32(file, words[i]);
}

static void put_geometry(const trw_wmb *wmb, const trw_wmb_appended *appended, trw_buffer *file)
{
    size_t count = appended->streams[TRW_WMB_MAIN].size / appended->format.strides[TRW_WMB_MAIN];
    uint32_t main_at = put_block(file, trw_buffer_bytes(&appended->streams[TRW_WMB_MAIN]));
    uint32_t extra_at = put_block(file, trw_buffer_bytes(&appended->streams[TRW_WMB_EXTRA]));
    // Only the room before the indices shows a colour that the flags leave out.
    if (appended->format.color.exists && !(wmb->vertex_flags & TRW_WMB_COLORED))
        trw_put_fill(file, 0, ALIGNMENT);
    uint32_t indices_at = put_block(file, trw_buffer_bytes(&appended->indices));
    extend_table(wmb, file, GROUPS, wmb->groups.count, TRW_WMB_GROUP_SIZE, 1);
    const uint32_t group[] = {main_at,
                              extra_at,
                              0,
                              0,
                              (uint32_t)count,
                              indices_at,
                              (uint32_t)(appended->indices.size / 2)};
    put_words(file, group, TRW_COUNT(group));

    extend_table(wmb, file, BATCHES, wmb->batches.count, TRW_WMB_BATCH_SIZE,
                 appended->batches.count);
    for (size_t i = 0; i < appended->batches.count; i++) {
        const trw_wmb_batch *each = &appended->batches.items[i];
        const uint32_t batch[] = {each->group, each->first_vertex, each->first_index,
                                  each->vertex_count, each->index_count};
        put_words(file, batch, TRW_COUNT(batch));
    }
}

static void put_bone_sets(const trw_wmb *wmb, const trw_wmb_appended *appended, trw_buffer *file)
{
    size_t count = appended->bone_sets.count;
    extend_table(wmb, file, BONE_SETS, wmb->bone_sets.count, TRW_WMB_BONE_SET_SIZE, count);
    size_t records = file->size;
    for (size_t i = 0; i < count; i++) {
        trw_put_u32(file, 0);
        trw_put(file, (uint8_t[]){(uint8_t)appended->bone_sets.items[i].size, 0, 0, 0}, 4);
    }
    for (size_t i = 0; i < count; i++)
        trw_patch_u32(file, records + i * TRW_WMB_BONE_SET_SIZE,
                      put_block(file, appended->bone_sets.items[i]));
}

// ---- Draws ----

static size_t mesh_record(const trw_wmb *wmb, size_t mesh)
{
    return (size_t)(wmb->mesh_table.data - wmb->file.data) + mesh * TRW_WMB_MESH_SIZE;
}

static void put_mesh_list(const trw_wmb *wmb, trw_buffer *file, size_t mesh, size_t list,
                          const numbers *values)
{
    begin_table(file, mesh_record(wmb, mesh) + MESH_LISTS + list * PAIR_SIZE, values->count);
    for (size_t i = 0; i < values->count; i++)
        trw_put_u16(file, values->items[i]);
}

// A mesh's new draws stand where its first old one stood, since their order may matter.
static trw_wmb_draws merge_draws(trw_task *task, const trw_wmb *wmb,
                                 const trw_wmb_appended *appended, size_t list)
{
    trw_wmb_draws merged = {0};
    bool *is_done = trw_new(task, bool, wmb->mesh_names.count);
    for (size_t i = 0; is_done && i < wmb->lists[list].count; i++) {
        trw_wmb_draw old = wmb->lists[list].items[i];
        const trw_wmb_draws *fresh = appended->draws[list] ? appended->draws[list][old.mesh] : NULL;
        if (!fresh)
            trw_append(task, &merged, old);
        for (size_t k = 0; fresh && !is_done[old.mesh] && k < fresh->count; k++)
            trw_append(task, &merged, fresh->items[k]);
        is_done[old.mesh] = true;
    }
    return merged;
}

static void put_list(const trw_wmb *wmb, trw_buffer *file, size_t list, const trw_wmb_draws *draws)
{
    trw_task *task = file->task;
    if (draws->count > UINT16_MAX)
        trw_set_failure(task, TROWEL_REFUSED, "it needs %zu draws, and a model can have %u",
                        draws->count, UINT16_MAX);
    numbers *positions = trw_new(task, numbers, wmb->mesh_names.count);
    begin_table(file, word_at(wmb, LISTS) + list * PAIR_SIZE, draws->count);
    for (size_t i = 0; positions && i < draws->count; i++) {
        const trw_wmb_draw *draw = &draws->items[i];
        put_words(file, (uint32_t[]){draw->batch, draw->mesh}, 2);
        trw_put_u16(file, draw->material);
        trw_put_u16(file, draw->bone_set);
        trw_put(file, draw->unknown, sizeof draw->unknown);
        trw_append(task, &positions[draw->mesh], (uint16_t)i);
    }
    for (size_t mesh = 0; positions && mesh < wmb->mesh_names.count; mesh++)
        put_mesh_list(wmb, file, mesh, list, &positions[mesh]);
}

static void put_draws(const trw_wmb *wmb, const trw_wmb_appended *appended, trw_buffer *file)
{
    trw_task *task = file->task;
    numbers *materials = trw_new(task, numbers, wmb->mesh_names.count);
    trw_map listed = {0};
    for (size_t list = 0; materials && list < TRW_WMB_LISTS; list++) {
        trw_wmb_draws draws = merge_draws(task, wmb, appended, list);
        if (appended->draws[list])
            put_list(wmb, file, list, &draws);
        for (size_t i = 0; i < draws.count; i++) {
            const trw_wmb_draw *draw = &draws.items[i];
            size_t count = listed.count;
            if (trw_map_add(task, &listed, (uint64_t)draw->mesh << 16 | draw->material, count) ==
                count)
                trw_append(task, &materials[draw->mesh], draw->material);
        }
    }
    for (size_t mesh = 0; materials && mesh < wmb->mesh_names.count; mesh++) {
        bool is_new = false;
        for (size_t list = 0; list < TRW_WMB_LISTS; list++)
            is_new |= appended->draws[list] && appended->draws[list][mesh];
        if (is_new)
            put_mesh_list(wmb, file, mesh, TRW_WMB_LISTS, &materials[mesh]);
    }
}

bool trw_wmb_append(const trw_wmb *wmb, const trw_wmb_appended *appended, trw_buffer *file)
{
    if (appended->batches.count)
        put_geometry(wmb, appended, file);
    if (appended->bone_sets.count)
        put_bone_sets(wmb, appended, file);
    put_draws(wmb, appended, file);
    return file->size <= UINT32_MAX ? trw_ok(file->task)
                                    : trw_fail(file->task, TROWEL_REFUSED,
                                               "it outgrows the 4 GiB that a model can have");
}

// ---- Boxes ----

enum { AXES = 3 };

typedef struct box {
    bool has_points;
    float low[AXES], high[AXES];
} box;

static void widen(box *bounds, const float *point)
{
    for (size_t k = 0; k < AXES; k++) {
        bounds->low[k] = bounds->has_points ? fminf(bounds->low[k], point[k]) : point[k];
        bounds->high[k] = bounds->has_points ? fmaxf(bounds->high[k], point[k]) : point[k];
    }
    bounds->has_points = true;
}

static void join_boxes(box *bounds, const box *other)
{
    if (other->has_points) {
        widen(bounds, other->low);
        widen(bounds, other->high);
    }
}

static void measure_batch(const trw_wmb *wmb, const trw_wmb_batch *batch, box *bounds)
{
    const trw_wmb_group *group = &wmb->groups.items[batch->group];
    for (size_t i = batch->first_vertex; i < (size_t)batch->first_vertex + batch->vertex_count;
         i++) {
        const uint8_t *at = group->streams[TRW_WMB_MAIN] + i * group->format.strides[TRW_WMB_MAIN];
        float point[AXES];
        for (size_t k = 0; k < AXES; k++)
            point[k] =
                trw_float_from_bits((uint32_t)trw_number_at(at + 4 * k, 4, wmb->file.big_endian));
        widen(bounds, point);
    }
}

static void patch_box(trw_buffer *file, size_t offset, const box *bounds)
{
    for (size_t k = 0; bounds->has_points && k < AXES; k++) {
        trw_patch_u32(file, offset + 4 * k, trw_float_bits((bounds->high[k] + bounds->low[k]) / 2));
        trw_patch_u32(file, offset + 4 * (AXES + k),
                      trw_float_bits((bounds->high[k] - bounds->low[k]) / 2));
    }
}

bool trw_wmb_renew_boxes(trw_buffer *file, const bool *has_moved)
{
    trw_task *task = file->task;
    const trw_source *source = trw_memory_source(task, trw_buffer_bytes(file));
    trw_wmb wmb;
    if (!source || !trw_wmb_read(task, source, &wmb))
        return false;
    box *meshes = trw_new(task, box, wmb.mesh_names.count);
    box *batches = trw_new(task, box, wmb.batches.count);
    for (size_t list = 0; meshes && batches && list < TRW_WMB_LISTS; list++) {
        for (size_t i = 0; i < wmb.lists[list].count; i++) {
            const trw_wmb_draw *draw = &wmb.lists[list].items[i];
            if (!batches[draw->batch].has_points)
                measure_batch(&wmb, &wmb.batches.items[draw->batch], &batches[draw->batch]);
            join_boxes(&meshes[draw->mesh], &batches[draw->batch]);
        }
    }
    box whole = {0};
    for (size_t mesh = 0; meshes && mesh < wmb.mesh_names.count; mesh++) {
        join_boxes(&whole, &meshes[mesh]);
        if (has_moved[mesh])
            patch_box(file, mesh_record(&wmb, mesh) + MESH_BOX, &meshes[mesh]);
    }
    patch_box(file, BOX, &whole);
    return trw_ok(task);
}
