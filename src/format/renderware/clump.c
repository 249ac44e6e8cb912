#include "format/renderware/clump.h"

#include <inttypes.h>

enum { GEOMETRY_LIST_SINCE = 0x30400 };

static void read_bone(trw_reader plugin, trw_rw_frame *frame)
{
    trw_read_u32(&plugin, "bone version");
    frame->is_bone = true;
    frame->bone_id = trw_read_s32(&plugin, "bone id");
    frame->skeleton_size = trw_read_count(&plugin, TRW_RW_BONE_SIZE, "bones");
    if (frame->skeleton_size == 0)
        return;
    trw_read_u32(&plugin, "skeleton flags");
    trw_read_u32(&plugin, "key size");
    frame->skeleton =
        trw_read_array(&plugin, frame->skeleton_size, TRW_RW_BONE_SIZE, "list of bones");
}

static void read_frames(trw_reader list, trw_rw_clump *clump)
{
    static const char *const columns[] = {"right", "up", "at", "position"};
    clump->frame_table = trw_rw_expect(&list, TRW_RW_STRUCT);
    trw_reader table = clump->frame_table.body;
    uint32_t count = trw_read_count(&table, TRW_RW_FRAME_SIZE, "frame count");
    for (uint32_t i = 0; i < count && trw_reader_ok(&list); i++) {
        trw_reader_label(&table, "frame", i);
        trw_rw_frame frame = {"", .matrix.m[15] = 1};
        for (size_t k = 0; k < 12; k++)
            frame.matrix.m[k / 3 * 4 + k % 3] = trw_read_f32(&table, columns[k / 3]);
        int32_t parent = trw_read_s32(&table, "parent");
        trw_require(&table, parent < (int64_t)i, "%" PRId32 " is no earlier frame", parent);
        frame.parent = parent < 0 ? TRW_NONE : (uint32_t)parent;
        trw_read_u32(&table, "flags");

        trw_rw_chunk extension;
        bool has_plugins = trw_rw_next(&list, &extension) && extension.kind == TRW_RW_EXTENSION;
        for (trw_rw_chunk plugin; has_plugins && trw_rw_next(&extension.body, &plugin);) {
            clump->is_rockstars |= trw_rw_is_rockstars(plugin.kind);
            if (plugin.kind == TRW_RW_FRAME_NAME)
                frame.name = trw_read_text(&plugin.body, plugin.body.size, "frame name");
            else if (plugin.kind == TRW_RW_BONE)
                read_bone(plugin.body, &frame);
        }
        trw_append(list.task, &clump->frames, frame);
    }
}

static void add_geometry(trw_rw_chunk chunk, trw_rw_clump *clump)
{
    trw_task *task = chunk.body.task;
    trw_rw_geometry *geometry = trw_push(task, &clump->geometries);
    if (geometry && trw_rw_read_geometry(chunk, geometry))
        clump->is_rockstars |= geometry->is_rockstars;
    else if (geometry)
        trw_prefix_failure(task, "geometry %" PRIu32, trw_last(clump->geometries));
}

static void read_geometries(trw_reader list, trw_rw_clump *clump)
{
    trw_reader fields = trw_rw_struct(&list);
    uint32_t count = trw_read_u32(&fields, "geometry count");
    for (uint32_t i = 0; i < count && trw_reader_ok(&list); i++)
        add_geometry(trw_rw_expect(&list, TRW_RW_GEOMETRY), clump);
}

// With no list of geometries, as in the oldest files, each atomic holds its own.
static void read_atomic(trw_rw_chunk chunk, bool holds_geometry, trw_rw_clump *clump)
{
    trw_reader fields = trw_rw_struct(&chunk.body);
    trw_reader_label(&fields, "atomic", clump->atomics.count);
    trw_rw_atomic atomic = {trw_read_u32(&fields, "frame"), (uint32_t)clump->geometries.count};
    trw_require(&fields, atomic.frame < clump->frames.count, "there is no frame %" PRIu32,
                atomic.frame);
    if (holds_geometry) {
        add_geometry(trw_rw_expect(&chunk.body, TRW_RW_GEOMETRY), clump);
    } else {
        atomic.geometry = trw_read_u32(&fields, "geometry");
        trw_require(&fields, atomic.geometry < clump->geometries.count,
                    "there is no geometry %" PRIu32, atomic.geometry);
    }
    trw_read_u32(&fields, "flags");
    trw_append(fields.task, &clump->atomics, atomic);
}

static void find_dummies(trw_rw_clump *clump)
{
    trw_rw_frame *frames = clump->frames.items;
    for (size_t i = 0; i < clump->frames.count; i++) {
        frames[i].is_dummy = !frames[i].is_bone && frames[i].parent != TRW_NONE;
        if (frames[i].parent != TRW_NONE)
            frames[frames[i].parent].is_dummy = false;
    }
    for (size_t i = 0; i < clump->atomics.count; i++)
        frames[clump->atomics.items[i].frame].is_dummy = false;
}

bool trw_rw_read_clump(trw_rw_chunk chunk, trw_rw_clump *clump)
{
    *clump = (trw_rw_clump){.chunk = chunk};
    trw_reader fields = trw_rw_struct(&chunk.body);
    uint32_t atomic_count = trw_read_u32(&fields, "atomic count");
    trw_read_array(&fields, trw_reader_left(&fields), 1, "counts of lights and cameras");
    read_frames(trw_rw_expect(&chunk.body, TRW_RW_FRAMES).body, clump);
    if (trw_rw_version(chunk.stamp) >= GEOMETRY_LIST_SINCE && atomic_count > 0)
        read_geometries(trw_rw_expect(&chunk.body, TRW_RW_GEOMETRIES).body, clump);
    bool has_list = clump->geometries.count > 0;
    for (uint32_t i = 0; i < atomic_count && trw_reader_ok(&fields); i++)
        read_atomic(trw_rw_expect(&chunk.body, TRW_RW_ATOMIC), !has_list, clump);
    if (trw_reader_ok(&fields))
        find_dummies(clump);
    return trw_reader_ok(&fields);
}
