#include "format/platinum/wmb_layout.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    FLAGS_AT = 8,
    COMMON_VERTEX_SIZE = 24,
    BONE_SIZE = 32,
    MATERIAL_SIZE = 24,
    PAIR_SIZE = 8,
    BLOCK_ALIGNMENT = 16,
    LONGEST_NAME = 255,
    // Far above the game's 7 and 40. Materials may share these arrays, so they need a bound.
    ID_BLOCK_ABSENT = 0xFFFF,
};

// An offset and a count, and the table that they lead to. An absent one has offset 0.
static trw_reader read_table(const trw_wmb *wmb, trw_reader *from, size_t item_size,
                             const char *name)
{
    trw_task *task = from->task;
    uint32_t offset =
        trw_read_u32(from, task->trace ? trw_format_text(task, "offset of the %s", name) : name);
    uint32_t count =
        trw_read_u32(from, task->trace ? trw_format_text(task, "count of the %s", name) : name);
    return trw_reader_table(&wmb->file, offset, offset ? count : 0, item_size, name);
}

// Moves on to a table's next record, if there is one.
static bool next_record(trw_reader *table, const char *name, size_t number)
{
    trw_reader_label(table, name, number);
    return trw_reader_left(table) > 0 && trw_reader_ok(table);
}

static trw_reader reader_at(const trw_wmb *wmb, const trw_reader *record, uint32_t offset,
                            const char *name)
{
    trw_reader file = wmb->file;
    trw_reader_label(&file, record->record, record->record_number);
    return trw_reader_from(&file, offset, name);
}

static const uint8_t *array_at(const trw_wmb *wmb, const trw_reader *record, uint32_t offset,
                               uint32_t count, size_t item_size, const char *name)
{
    trw_reader array = reader_at(wmb, record, count ? offset : 0, name);
    return trw_read_array(&array, count, item_size, name);
}

static const char *text_at(const trw_wmb *wmb, const trw_reader *record, uint32_t offset,
                           const char *name)
{
    trw_reader text = reader_at(wmb, record, offset, name);
    text.size = TRW_MIN(text.size, LONGEST_NAME + 1);
    return offset ? trw_printable(text.task, trw_read_c_string(&text, name)) : "";
}

static uint32_t checked(trw_reader *record, uint32_t index, size_t count)
{
    trw_require(record, index < count, "%" PRIu32 " is past the %zu that there are", index, count);
    return index;
}

// ---- Geometry ----

static trw_wmb_place add_attribute(trw_wmb_vertex_format *format, trw_wmb_stream stream,
                                   size_t size)
{
    format->strides[stream] += size;
    return (trw_wmb_place){true, stream, format->strides[stream] - size};
}

// The strides follow from the flags, and never from the gaps between blocks, which tools pad.
static trw_wmb_vertex_format vertex_format(const trw_wmb *wmb, uint64_t extra_at, uint64_t count,
                                           uint64_t indices_at)
{
    trw_wmb_vertex_format format = {wmb->file.big_endian, .strides = {COMMON_VERTEX_SIZE}};
    bool is_skinned = wmb->vertex_flags & TRW_WMB_SKINNED;
    bool has_color = wmb->vertex_flags & TRW_WMB_COLORED;
    bool has_second_uv = wmb->vertex_flags & TRW_WMB_SECOND_UV;
    if (is_skinned)
        format.skin = add_attribute(&format, TRW_WMB_MAIN, 8);
    if (is_skinned && !extra_at)
        return format;

    // Some tools store a colour before the second UV although the flags have none.
    if (is_skinned && has_second_uv && !has_color)
        has_color = indices_at < extra_at || indices_at >= extra_at + 4 * count + BLOCK_ALIGNMENT;
    bool uses_extra = is_skinned || (format.big_endian && extra_at);
    trw_wmb_stream stream = uses_extra ? TRW_WMB_EXTRA : TRW_WMB_MAIN;
    if (has_color)
        format.color = add_attribute(&format, stream, 4);
    if (has_second_uv)
        format.second_uv = add_attribute(&format, stream, 4);
    return format;
}

static void read_groups(trw_wmb *wmb, trw_reader table)
{
    while (next_record(&table, "vertex group", wmb->groups.count)) {
        trw_wmb_group group;
        uint32_t main_at = trw_read_u32(&table, "offset of the main stream");
        uint32_t extra_at = trw_read_u32(&table, "offset of the extra stream");
        trw_read_array(&table, 2, 4, "unused streams");
        uint32_t count = group.vertex_count = trw_read_u32(&table, "vertex count");
        uint32_t indices_at = trw_read_u32(&table, "offset of the indices");
        group.index_count = trw_read_u32(&table, "index count");
        group.format = vertex_format(wmb, extra_at, count, indices_at);
        const size_t *strides = group.format.strides;
        group.streams[TRW_WMB_MAIN] =
            array_at(wmb, &table, main_at, count, strides[TRW_WMB_MAIN], "main stream");
        group.streams[TRW_WMB_EXTRA] =
            array_at(wmb, &table, extra_at, strides[TRW_WMB_EXTRA] ? count : 0,
                     strides[TRW_WMB_EXTRA], "extra stream");
        group.indices = array_at(wmb, &table, indices_at, group.index_count, 2, "indices");
        trw_append(table.task, &wmb->groups, group);
    }
}

static uint32_t read_run_length(trw_reader *table, uint32_t first, uint32_t total, const char *name)
{
    uint32_t count = trw_read_u32(table, name);
    trw_require(table, trw_fits(first, count, total),
                "%" PRIu32 " from number %" PRIu32 " on are past the group's %" PRIu32, count,
                first, total);
    return count;
}

static void read_batches(trw_wmb *wmb, trw_reader table)
{
    while (next_record(&table, "batch", wmb->batches.count)) {
        trw_wmb_batch batch;
        batch.group = checked(&table, trw_read_u32(&table, "vertex group"), wmb->groups.count);
        if (!trw_reader_ok(&table))
            return;
        const trw_wmb_group *group = &wmb->groups.items[batch.group];
        batch.first_vertex = trw_read_u32(&table, "first vertex");
        batch.first_index = trw_read_u32(&table, "first index");
        batch.vertex_count =
            read_run_length(&table, batch.first_vertex, group->vertex_count, "vertex count");
        batch.index_count =
            read_run_length(&table, batch.first_index, group->index_count, "index count");
        trw_append(table.task, &wmb->batches, batch);
    }
}

static void read_draws(trw_wmb *wmb, trw_reader table, trw_wmb_draws *list)
{
    while (next_record(&table, "draw", list->count)) {
        trw_wmb_draw draw;
        draw.batch = checked(&table, trw_read_u32(&table, "batch"), wmb->batches.count);
        draw.mesh = checked(&table, trw_read_u32(&table, "mesh"), wmb->mesh_names.count);
        draw.material = trw_read_u16(&table, "material");
        if (wmb->materials.count)
            checked(&table, draw.material, wmb->materials.count);
        draw.bone_set = trw_read_u16(&table, "bone set");
        if (trw_wmb_is_skinned(wmb) && draw.bone_set != TRW_WMB_NO_SET)
            checked(&table, draw.bone_set, wmb->bone_sets.count);
        const uint8_t *flags = trw_read_array(&table, sizeof draw.unknown, 1, "flags");
        if (flags) {
            memcpy(draw.unknown, flags, sizeof draw.unknown);
            trw_append(table.task, list, draw);
        }
    }
}

static void read_lists(trw_wmb *wmb, uint32_t offset)
{
    trw_reader directory =
        trw_reader_table(&wmb->file, offset, offset ? TRW_WMB_LISTS : 0, PAIR_SIZE, "draw lists");
    for (size_t i = 0; next_record(&directory, "draw list", i); i++)
        read_draws(wmb, read_table(wmb, &directory, TRW_WMB_DRAW_SIZE, "draws"), &wmb->lists[i]);
}

static void read_meshes(trw_wmb *wmb, trw_reader table)
{
    while (next_record(&table, "mesh", wmb->mesh_names.count)) {
        const char *name = text_at(wmb, &table, trw_read_u32(&table, "offset of the name"), "name");
        trw_read_vec3(&table, "box centre");
        trw_read_vec3(&table, "box half size");
        trw_read_array(&table, TRW_WMB_LISTS + 1, PAIR_SIZE, "lists of draws and of materials");
        trw_append(table.task, &wmb->mesh_names, name);
    }
}

// ---- Bones ----

static void read_bones(trw_wmb *wmb, trw_reader table)
{
    while (next_record(&table, "bone", wmb->bones.count)) {
        trw_wmb_bone bone;
        bone.id = trw_read_u16(&table, "id");
        trw_read_u16(&table, "rank of the id");
        int16_t parent = trw_read_s16(&table, "parent");
        bone.parent =
            parent < 0 ? TRW_NONE : checked(&table, (uint32_t)parent, table.size / BONE_SIZE);
        trw_read_u16(&table, "reserved");
        // Modders' tools leave this one out of date.
        trw_read_vec3(&table, "position from the parent");
        bone.position = trw_read_vec3(&table, "position");
        trw_append(table.task, &wmb->bones, bone);
    }
}

static void read_bone_sets(trw_wmb *wmb, trw_reader table)
{
    while (next_record(&table, "bone set", wmb->bone_sets.count)) {
        uint32_t offset = trw_read_u32(&table, "offset");
        uint8_t count = trw_read_u8(&table, "count");
        trw_read_array(&table, 3, 1, "padding");
        trw_bytes set = {array_at(wmb, &table, offset, count, 1, "bones"), count};
        trw_append(table.task, &wmb->bone_sets, set);
    }
}

// ---- Materials ----

static uint16_t read_count_up_to(trw_reader *table, unsigned most, const char *name)
{
    uint16_t count = trw_read_u16(table, name);
    return trw_require(table, count <= most, "%u is more than a shader takes", count) ? count : 0;
}

static void read_material(const trw_wmb *wmb, trw_reader *table, const uint32_t *texture_ids,
                          size_t texture_count, trw_wmb_material *material)
{
    trw_task *task = table->task;
    material->shader = text_at(wmb, table, trw_read_u32(table, "offset of the shader"), "shader");
    uint32_t bindings_at = trw_read_u32(table, "offset of the bindings");
    trw_read_u32(table, "reserved");
    uint32_t parameters_at = trw_read_u32(table, "offset of the parameters");
    trw_read_unknown(table, 2);
    uint16_t binding_count = read_count_up_to(table, TRW_WMB_MAX_BINDINGS, "binding count");
    trw_read_u16(table, "reserved");
    uint16_t parameter_count = read_count_up_to(table, TRW_WMB_MAX_PARAMETERS, "parameter count");

    trw_reader bindings = reader_at(wmb, table, binding_count ? bindings_at : 0, "bindings");
    for (size_t i = 0; i < binding_count; i++) {
        uint32_t slot = trw_read_u32(&bindings, "slot");
        uint32_t texture = trw_read_u32(&bindings, "texture");
        if (texture < texture_count)
            trw_append(task, &material->bindings, (trw_wmb_binding){slot, texture_ids[texture]});
    }
    trw_reader parameters =
        reader_at(wmb, table, parameter_count ? parameters_at : 0, "parameters");
    for (size_t i = 0; i < parameter_count; i++)
        trw_append(task, &material->parameters, trw_read_f32(&parameters, "parameter"));
}

static void read_materials(trw_wmb *wmb, trw_reader table, trw_reader textures)
{
    size_t texture_count = textures.size / PAIR_SIZE;
    uint32_t *texture_ids = trw_new(table.task, uint32_t, texture_count);
    for (size_t i = 0; texture_ids && next_record(&textures, "texture", i); i++) {
        trw_read_u32(&textures, "flags");
        texture_ids[i] = trw_read_u32(&textures, "id");
    }
    while (texture_ids && next_record(&table, "material", wmb->materials.count)) {
        trw_wmb_material *material = trw_push(table.task, &wmb->materials);
        if (material)
            read_material(wmb, &table, texture_ids, texture_count, material);
    }
}

bool trw_wmb_read(trw_task *task, const trw_source *source, trw_wmb *wmb)
{
    *wmb = (trw_wmb){.file = trw_reader_load_all(task, source)};
    // The low bits of the flags are always set, and their top byte never is.
    wmb->file.big_endian = wmb->file.size > FLAGS_AT && wmb->file.data[FLAGS_AT] == 0;
    trw_reader header = wmb->file;
    trw_read_magic(&header, "WMB4", 4);
    trw_read_s32(&header, "platform");
    wmb->vertex_flags = trw_read_u32(&header, "vertex flags");
    trw_require(&header, (wmb->vertex_flags & TRW_WMB_ALWAYS) == TRW_WMB_ALWAYS,
                "0x%" PRIx32 " is no known vertex format", wmb->vertex_flags);
    uint16_t primitive = trw_read_u16(&header, "primitive type");
    trw_require(&header, primitive <= 1, "%u is neither lists (0) nor strips (1)", primitive);
    wmb->has_strips = primitive == 1;
    uint16_t rigid_bone = trw_read_u16(&header, "bone of a rigid model");
    trw_read_vec3(&header, "box centre");
    trw_read_vec3(&header, "box half size");
    trw_reader groups = read_table(wmb, &header, TRW_WMB_GROUP_SIZE, "vertex groups");
    trw_reader batches = read_table(wmb, &header, TRW_WMB_BATCH_SIZE, "batches");
    uint32_t lists_at = trw_read_u32(&header, "offset of the draw lists");
    trw_reader bones = read_table(wmb, &header, BONE_SIZE, "bones");
    wmb->bone_id_table = trw_read_part(&header, PAIR_SIZE, "bone id table");
    trw_reader bone_sets = read_table(wmb, &header, TRW_WMB_BONE_SET_SIZE, "bone sets");
    trw_reader materials = read_table(wmb, &header, MATERIAL_SIZE, "materials");
    trw_reader textures = read_table(wmb, &header, PAIR_SIZE, "textures");
    wmb->mesh_table = read_table(wmb, &header, TRW_WMB_MESH_SIZE, "meshes");
    wmb->cutting_at = trw_read_u32(&header, "offset of the cutting data");
    trw_require(&header, bones.size / BONE_SIZE <= INT16_MAX, "there are too many bones");

    read_groups(wmb, groups);
    read_batches(wmb, batches);
    read_bones(wmb, bones);
    read_bone_sets(wmb, bone_sets);
    read_materials(wmb, materials, textures);
    read_meshes(wmb, wmb->mesh_table);
    read_lists(wmb, lists_at);
    wmb->rigid_bone = rigid_bone < wmb->bones.count ? rigid_bone : TRW_NONE;
    return trw_ok(task);
}

// ---- What only the game needs ----

// Three levels of 16 words, one for each hexadecimal digit of an id.
static void check_bone_ids(const trw_wmb *wmb)
{
    trw_reader field = wmb->bone_id_table;
    trw_reader table = read_table(wmb, &field, 1, "bytes of the bone id table");
    const uint8_t *words = trw_read_array(&table, table.size, 1, "bone id table");
    for (size_t i = 0; words && i < wmb->bones.count; i++) {
        unsigned id = wmb->bones.items[i].id;
        uint64_t next = 0;
        for (int shift = 8; shift >= 0; shift -= 4) {
            uint64_t at = next + (id >> shift & 15);
            next = at < table.size / 2 ? trw_number_at(words + 2 * at, 2, table.big_endian)
                                       : ID_BLOCK_ABSENT;
        }
        if (next >= wmb->bones.count || wmb->bones.items[next].id != id) {
            trw_warn(table.task, "the id table does not lead to bone%u, so the game cannot move it",
                     id);
            return;
        }
    }
}

static void read_mesh_lists(const trw_wmb *wmb)
{
    trw_reader table = wmb->mesh_table;
    for (size_t i = 0; next_record(&table, "mesh", i); i++) {
        trw_read_unknown(&table, TRW_WMB_MESH_SIZE - (TRW_WMB_LISTS + 1) * PAIR_SIZE);
        for (size_t k = 0; k <= TRW_WMB_LISTS; k++) {
            const char *name = k < TRW_WMB_LISTS ? "draws of a mesh" : "materials of a mesh";
            trw_reader list = read_table(wmb, &table, 2, name);
            trw_read_array(&list, list.size, 1, name);
        }
    }
}

static void read_cutting_data(const trw_wmb *wmb)
{
    static const size_t record_sizes[] = {8, 60, 8, 60, 20, 16, 48, 84, 12};
    trw_reader directory = trw_reader_from(&wmb->file, wmb->cutting_at, "cutting data");
    for (size_t i = 0; i < TRW_COUNT(record_sizes); i++) {
        trw_reader_label(&directory, "cutting table", i);
        trw_reader table = read_table(wmb, &directory, record_sizes[i], "cutting records");
        trw_read_array(&table, table.size, 1, "cutting records");
    }
}

void trw_wmb_check(const trw_wmb *wmb)
{
    check_bone_ids(wmb);
    read_mesh_lists(wmb);
    if (wmb->cutting_at)
        read_cutting_data(wmb);
}
