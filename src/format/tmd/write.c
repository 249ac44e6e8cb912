#include "format/tmd/write.h"

#include <inttypes.h>

#include "base/sort.h"
#include "format/tmd/fit.h"

typedef struct new_object {
    trw_bytes arrays[TRW_TMD_ARRAYS];
    size_t counts[TRW_TMD_ARRAYS];
} new_object;

static trw_bytes encode_vectors(trw_task *task, const trw_tmd_vectors *vectors)
{
    trw_buffer out = {.task = task};
    for (size_t i = 0; i < vectors->count; i++) {
        trw_put_u16(&out, (uint16_t)vectors->items[i].x);
        trw_put_u16(&out, (uint16_t)vectors->items[i].y);
        trw_put_u16(&out, (uint16_t)vectors->items[i].z);
        trw_put_u16(&out, (uint16_t)vectors->items[i].padding);
    }
    return trw_buffer_bytes(&out);
}

static new_object encode_object(trw_task *task, const trw_tmd_contents *contents)
{
    trw_buffer packets = {.task = task};
    for (size_t i = 0; i < contents->packets.count; i++)
        trw_tmd_put_packet(&packets, &contents->packets.items[i]);
    return (new_object){
        {encode_vectors(task, &contents->vertices), encode_vectors(task, &contents->normals),
         trw_buffer_bytes(&packets)},
        {contents->vertices.count, contents->normals.count, contents->packets.count}};
}

// ---- How the old arrays lie ----

typedef struct old_layout {
    bool has_overlap; // as where objects share their vertices
    bool has_gap;     // which may hold anything
} old_layout;

static int by_offset(const void *left, const void *right)
{
    const trw_tmd_array *a = left;
    const trw_tmd_array *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static uint64_t header_size(const trw_tmd *tmd)
{
    return TRW_TMD_HEADER_SIZE + (uint64_t)tmd->objects.count * TRW_TMD_ENTRY_SIZE;
}

static old_layout look_at_layout(trw_task *task, const trw_tmd *tmd)
{
    TRW_LIST(trw_tmd_array) arrays = {0};
    for (size_t i = 0; i < TRW_TMD_ARRAYS * tmd->objects.count; i++) {
        trw_tmd_array each = tmd->objects.items[i / TRW_TMD_ARRAYS].arrays[i % TRW_TMD_ARRAYS];
        if (each.size > 0)
            trw_append(task, &arrays, each);
    }
    trw_sort(arrays.items, arrays.count, sizeof *arrays.items, by_offset);
    old_layout found = {0};
    uint64_t reach = tmd->offset + header_size(tmd);
    for (size_t i = 0; i < arrays.count; i++) {
        found.has_overlap |= arrays.items[i].offset < reach;
        found.has_gap |= arrays.items[i].offset > reach;
        reach = TRW_MAX(reach, arrays.items[i].offset + arrays.items[i].size);
    }
    return found;
}

// ---- Storing ----

static bool overwrite(trw_task *task, trw_edit *edit, const trw_tmd *tmd, const new_object *objects)
{
    for (size_t i = 0; i < TRW_TMD_ARRAYS * tmd->objects.count; i++) {
        trw_bytes bytes = objects[i / TRW_TMD_ARRAYS].arrays[i % TRW_TMD_ARRAYS];
        if (bytes.size > 0)
            trw_overwrite(task, edit, edit->file->node,
                          tmd->objects.items[i / TRW_TMD_ARRAYS].arrays[i % TRW_TMD_ARRAYS].offset,
                          bytes, 16);
    }
    return trw_ok(task);
}

static bool is_unchanged(trw_task *task, const trw_edit *edit, const trw_tmd *tmd,
                         const new_object *objects)
{
    for (size_t i = 0; i < TRW_TMD_ARRAYS * tmd->objects.count; i++) {
        trw_bytes bytes = objects[i / TRW_TMD_ARRAYS].arrays[i % TRW_TMD_ARRAYS];
        const uint8_t *old = trw_source_load(
            task, edit->file->source,
            tmd->objects.items[i / TRW_TMD_ARRAYS].arrays[i % TRW_TMD_ARRAYS].offset, bytes.size);
        if (!old || (bytes.size > 0 && memcmp(old, bytes.data, bytes.size) != 0))
            return false;
    }
    return true;
}

// All the packets, then all the vertices, then all the normals, as Sony's tools have them.
static trw_buffer lay_out(trw_task *task, const trw_tmd *tmd, const new_object *objects,
                          bool has_addresses)
{
    static const size_t order[] = {TRW_TMD_PACKETS, TRW_TMD_VERTICES, TRW_TMD_NORMALS};
    trw_buffer out = {.task = task};
    trw_put_u32(&out, TRW_TMD_MAGIC);
    trw_put_u32(&out, has_addresses);
    trw_put_u32(&out, (uint32_t)tmd->objects.count);
    for (size_t i = 0; i < tmd->objects.count; i++) {
        for (size_t k = 0; k < TRW_TMD_ARRAYS; k++)
            trw_put_u64(&out, (uint64_t)objects[i].counts[k] << 32);
        trw_put_u32(&out, (uint32_t)tmd->objects.items[i].scale);
    }
    for (const size_t *k = order; k < order + TRW_COUNT(order); k++) {
        for (size_t i = 0; i < tmd->objects.count; i++) {
            uint32_t place = (uint32_t)(out.size - TRW_TMD_HEADER_SIZE) +
                             (has_addresses ? tmd->table_address : 0);
            trw_patch_u32(&out, TRW_TMD_HEADER_SIZE + i * TRW_TMD_ENTRY_SIZE + 8 * *k, place);
            trw_put(&out, objects[i].arrays[*k].data, objects[i].arrays[*k].size);
        }
    }
    return out;
}

static bool replace(trw_task *task, trw_edit *edit, const trw_tmd *tmd, const new_object *objects,
                    bool is_whole_file)
{
    trw_buffer out = lay_out(task, tmd, objects, tmd->has_addresses && !is_whole_file);
    uint64_t room = tmd->end - tmd->offset;
    if (!is_whole_file && look_at_layout(task, tmd).has_gap)
        return trw_fail(task, TROWEL_REFUSED,
                        "other data lies between its parts, so its vertices can only be moved");
    if (!is_whole_file && out.size > room)
        return trw_fail(task, TROWEL_REFUSED,
                        "it needs %zu bytes, and within this file it has %" PRIu64
                        "; use fewer faces, or only move its vertices",
                        out.size, room);
    if (!is_whole_file)
        trw_put_fill(&out, 0, room - out.size);
    return trw_splice(task, edit, edit->file->node, tmd->offset, room,
                      trw_memory_source(task, trw_buffer_bytes(&out)));
}

bool trw_tmd_write(trw_task *task, trw_edit *edit, const trw_tmd *tmd, bool is_whole_file)
{
    const trw_tmd_origin *origin = edit->model.old.origin;
    new_object *objects = trw_new(task, new_object, tmd->objects.count);
    bool has_old_sizes = true;
    for (size_t i = 0; objects && i < tmd->objects.count; i++) {
        trw_tmd_contents fitted;
        if (!trw_tmd_fit_object(task, &edit->model, &origin->parts[i], &fitted))
            return trw_prefix_failure(task, "the mesh \"object%zu\"", i);
        objects[i] = encode_object(task, &fitted);
        for (size_t k = 0; k < TRW_TMD_ARRAYS; k++) {
            const trw_tmd_array *old = &tmd->objects.items[i].arrays[k];
            has_old_sizes &=
                old->size == objects[i].arrays[k].size && old->count == objects[i].counts[k];
        }
    }
    if (!objects || !trw_ok(task))
        return false;
    if (!has_old_sizes)
        return replace(task, edit, tmd, objects, is_whole_file);
    if (!look_at_layout(task, tmd).has_overlap)
        return overwrite(task, edit, tmd, objects);
    // Objects that share arrays keep doing so only while none changes.
    return is_unchanged(task, edit, tmd, objects) ||
           replace(task, edit, tmd, objects, is_whole_file);
}
