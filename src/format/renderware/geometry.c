#include "format/renderware/geometry.h"

#include <inttypes.h>

enum { TRIANGLE_SIZE = 8, VECTOR_SIZE = 12, PIPELINE_OWNER = 0x131, MOST_MATERIALS = 0x10000 };

// ---- Materials ----

static trw_wrap wrap_of(uint32_t mode)
{
    return mode == 2 ? TRW_WRAP_MIRROR : mode == 3 || mode == 4 ? TRW_WRAP_CLAMP : TRW_WRAP_REPEAT;
}

static void read_texture(trw_reader texture, trw_rw_material *material)
{
    trw_reader fields = trw_rw_struct(&texture);
    uint32_t modes = trw_read_u32(&fields, "filter and wrap");
    uint32_t across = modes >> 8 & 15;
    uint32_t down = modes >> 12 & 15;
    material->sampler =
        (trw_sampler){wrap_of(across), wrap_of(down ? down : across), (modes & 0xFF) == 1};
    const char *name = trw_rw_read_string(&texture, "texture name");
    material->texture = *name ? name : NULL;
}

static trw_rw_material read_material(trw_rw_chunk chunk)
{
    trw_rw_material material = {chunk, .hash = trw_hash(chunk.body.data, chunk.body.size)};
    trw_reader fields = trw_rw_struct(&chunk.body);
    trw_read_u32(&fields, "flags");
    const uint8_t *color = trw_read_array(&fields, 4, 1, "colour");
    if (color)
        memcpy(&material.color, color, sizeof material.color);
    trw_read_u32(&fields, "unused");
    if (trw_read_u32(&fields, "textured"))
        read_texture(trw_rw_expect(&chunk.body, TRW_RW_TEXTURE).body, &material);
    trw_read_array(&fields, trw_reader_left(&fields), 1, "lighting");
    for (trw_rw_chunk child, plugin; trw_rw_next(&chunk.body, &child);) {
        while (child.kind == TRW_RW_EXTENSION && trw_rw_next(&child.body, &plugin)) {
            if (plugin.kind == TRW_RW_PIPELINE &&
                trw_read_u32(&plugin.body, "pipeline's owner") == PIPELINE_OWNER)
                material.pipeline = trw_read_u32(&plugin.body, "pipeline");
        }
    }
    return material;
}

static void read_materials(trw_reader list, trw_rw_geometry *geometry)
{
    trw_reader table = trw_rw_struct(&list);
    uint32_t count = trw_read_count(&table, 4, "material count");
    trw_require(&table, count <= MOST_MATERIALS, "it is more than a triangle can name");
    for (uint32_t i = 0; i < count && trw_reader_ok(&list); i++) {
        int32_t earlier = trw_read_s32(&table, "material");
        if (!trw_require(&table, earlier < 0 || (uint32_t)earlier < i, "it repeats a later one"))
            return;
        trw_rw_material material = earlier < 0
                                       ? read_material(trw_rw_expect(&list, TRW_RW_MATERIAL))
                                       : geometry->materials.items[earlier];
        trw_append(list.task, &geometry->materials, material);
    }
}

// ---- Arrays ----

// Gives the list of triangles.
static trw_reader read_arrays(trw_rw_geometry *geometry)
{
    trw_reader fields = geometry->header.body;
    uint32_t flags = geometry->flags = trw_read_u32(&fields, "flags");
    uint32_t triangle_count = trw_read_u32(&fields, "triangles");
    uint32_t count = geometry->vertex_count = trw_read_u32(&fields, "vertices");
    uint32_t target_count = trw_read_count(&fields, TRW_RW_SPHERE_SIZE + 8, "morph targets");
    trw_require(&fields, target_count > 0, "there is none");
    geometry->uv_set_count = flags >> 16 & 0xFF;
    if (geometry->uv_set_count == 0)
        geometry->uv_set_count = flags & TRW_RW_TWO_UV_SETS ? 2 : (flags & TRW_RW_ONE_UV_SET) != 0;
    if (trw_rw_version(geometry->header.stamp) < 0x34000)
        geometry->lighting = trw_read_array(&fields, 3, 4, "lighting");

    bool is_plain = !trw_rw_is_native(geometry);
    if (is_plain && flags & TRW_RW_COLORS)
        geometry->colors = trw_read_array(&fields, count, 4, "colours");
    if (is_plain)
        geometry->uvs = trw_read_array(&fields, (uint64_t)count * geometry->uv_set_count, 8, "UVs");
    trw_reader triangles = trw_read_part(
        &fields, is_plain ? (uint64_t)triangle_count * TRIANGLE_SIZE : 0, "triangles");
    for (uint32_t i = 0; i < target_count && trw_reader_ok(&fields); i++) {
        trw_rw_target target = {.sphere = trw_read_array(&fields, 4, 4, "bounding sphere")};
        bool has_positions = trw_read_u32(&fields, "has positions");
        trw_require(&fields, has_positions || !is_plain || count == 0, "it has none");
        bool has_normals = trw_read_u32(&fields, "has normals");
        if (is_plain && has_positions)
            target.positions = trw_read_array(&fields, count, VECTOR_SIZE, "positions");
        if (is_plain && has_normals)
            target.normals = trw_read_array(&fields, count, VECTOR_SIZE, "normals");
        trw_append(fields.task, &geometry->targets, target);
    }
    return triangles;
}

// ---- Pieces ----

static bool require_material(const trw_reader *reader, const trw_rw_geometry *geometry,
                             uint32_t material)
{
    return trw_require(reader, material < geometry->materials.count,
                       "%" PRIu32 " is past the geometry's %zu materials", material,
                       geometry->materials.count);
}

static bool require_vertex(const trw_reader *reader, const trw_rw_geometry *geometry,
                           uint32_t vertex)
{
    return trw_require(reader, vertex < geometry->vertex_count,
                       "%" PRIu32 " is past the geometry's %" PRIu32 " vertices", vertex,
                       geometry->vertex_count);
}

static void read_bin_mesh(trw_rw_geometry *geometry)
{
    trw_reader mesh = geometry->bin_mesh.body;
    geometry->is_strips = trw_read_u32(&mesh, "BinMesh flags") & 1;
    uint32_t count = trw_read_count(&mesh, 8, "pieces");
    trw_read_u32(&mesh, "indices in all");
    for (uint32_t i = 0; i < count && trw_reader_ok(&mesh); i++) {
        trw_reader_label(&mesh, "piece", i);
        trw_rw_piece piece = {.index_count = trw_read_u32(&mesh, "index count")};
        piece.material = trw_read_u32(&mesh, "material");
        require_material(&mesh, geometry, piece.material);
        if (!trw_rw_is_native(geometry))
            piece.indices = trw_read_array(&mesh, piece.index_count, 4, "indices");
        uint32_t highest = 0;
        for (size_t k = 0; piece.indices && k < piece.index_count; k++)
            highest = TRW_MAX(highest, trw_le32(piece.indices + 4 * k));
        if (piece.indices && piece.index_count > 0)
            require_vertex(&mesh, geometry, highest);
        trw_append(mesh.task, &geometry->pieces, piece);
    }
}

// With no BinMesh, the library makes one from the triangles, as this does.
static void sort_triangles(trw_reader triangles, trw_rw_geometry *geometry)
{
    trw_task *task = triangles.task;
    trw_buffer *lists = trw_new(task, trw_buffer, geometry->materials.count);
    for (size_t i = 0; lists && trw_reader_left(&triangles) > 0; i++) {
        trw_reader_label(&triangles, "triangle", i);
        uint16_t second = trw_read_u16(&triangles, "second corner");
        uint16_t first = trw_read_u16(&triangles, "first corner");
        uint16_t material = trw_read_u16(&triangles, "material");
        require_material(&triangles, geometry, material);
        uint16_t third = trw_read_u16(&triangles, "third corner");
        if (!require_vertex(&triangles, geometry, TRW_MAX(TRW_MAX(first, second), third)))
            return;
        lists[material].task = task;
        trw_put_u32(&lists[material], first);
        trw_put_u32(&lists[material], second);
        trw_put_u32(&lists[material], third);
    }
    for (uint32_t i = 0; lists && i < geometry->materials.count; i++) {
        if (lists[i].size > 0)
            trw_append(task, &geometry->pieces,
                       (trw_rw_piece){i, (uint32_t)(lists[i].size / 4), .indices = lists[i].data});
    }
}

static void read_strip_flags(trw_rw_geometry *geometry)
{
    trw_reader plugin = geometry->strip_flags.body;
    trw_reader fields = trw_rw_expect(&plugin, TRW_RW_STRIP_FLAGS).body;
    uint32_t left = trw_read_count(&fields, 1, "strip flag count");
    for (trw_rw_piece *piece = geometry->pieces.items;
         piece < geometry->pieces.items + geometry->pieces.count && piece->index_count <= left;
         piece++) {
        piece->strip_flags = trw_read_array(&fields, piece->index_count, 1, "strip flags");
        left -= piece->index_count;
    }
}

// The size in this header may be wrong.
static bool read_platform(trw_reader *plugin)
{
    trw_read_array(plugin, TRW_RW_HEADER_SIZE, 1, "struct header");
    uint64_t offset = trw_reader_offset(plugin);
    uint32_t platform = trw_read_u32(plugin, "platform");
    return platform == TRW_RW_PS2_PLATFORM
               ? trw_reader_ok(plugin)
               : trw_fail(plugin->task, TROWEL_UNSUPPORTED,
                          "platform at 0x%" PRIx64 ": %" PRIu32 " is not the PlayStation 2, whose "
                          "native geometry alone is read",
                          offset, platform);
}

static void read_chains(trw_rw_geometry *geometry)
{
    trw_reader data = geometry->native_data.body;
    read_platform(&data);
    for (size_t i = 0; i < geometry->pieces.count && trw_reader_ok(&data); i++) {
        trw_rw_piece *piece = &geometry->pieces.items[i];
        trw_reader_label(&data, "piece", i);
        uint32_t size = trw_read_u32(&data, "chain size");
        trw_read_u32(&data, "has no ref tags");
        trw_reader chain = trw_read_part(&data, size, "DMA chain");
        if (piece->index_count > 0)
            trw_rw_read_chain(chain, geometry->is_strips, piece->index_count, &piece->chain);
    }
}

// ---- Skins ----

static void read_skin(trw_rw_geometry *geometry)
{
    trw_rw_skin *skin = &geometry->skin;
    trw_reader fields = skin->chunk.body;
    bool is_plain = !trw_rw_is_native(geometry);
    if (!is_plain)
        read_platform(&fields);
    skin->counts = fields.data + fields.position;
    skin->bone_count = trw_read_u8(&fields, "bones");
    uint8_t used_count = trw_read_u8(&fields, "bones in use");
    trw_read_u8(&fields, "most weights");
    trw_read_u8(&fields, "padding");
    trw_read_array(&fields, used_count, 1, "list of bones in use");
    skin->is_old_form = used_count == 0;
    if (is_plain) {
        skin->joints = trw_read_array(&fields, geometry->vertex_count, 4, "bone numbers");
        skin->weights = trw_read_array(&fields, geometry->vertex_count, 16, "weights");
    }
    // Each of the older form's follows a marker, which some tools leave out.
    size_t marker =
        is_plain && skin->is_old_form &&
                trw_reader_left(&fields) >= (size_t)skin->bone_count * (TRW_RW_MATRIX_SIZE + 4)
            ? 4
            : 0;
    skin->matrix_step = TRW_RW_MATRIX_SIZE + marker;
    skin->matrices =
        trw_read_array(&fields, skin->bone_count, skin->matrix_step, "inverse bind matrices");
    skin->matrices = skin->matrices ? skin->matrices + marker : NULL;
}

// ---- The whole ----

static void find_plugins(trw_reader extension, trw_rw_geometry *geometry)
{
    for (trw_rw_chunk plugin; trw_rw_next(&extension, &plugin);) {
        geometry->is_rockstars |= trw_rw_is_rockstars(plugin.kind);
        trw_rw_chunk *place = plugin.kind == TRW_RW_BIN_MESH       ? &geometry->bin_mesh
                              : plugin.kind == TRW_RW_NATIVE_DATA  ? &geometry->native_data
                              : plugin.kind == TRW_RW_SKIN         ? &geometry->skin.chunk
                              : plugin.kind == TRW_RW_NIGHT_COLORS ? &geometry->night_colors
                              : plugin.kind == TRW_RW_STRIP_FLAGS  ? &geometry->strip_flags
                                                                   : NULL;
        if (place && plugin.body.size > 0)
            *place = plugin;
    }
}

bool trw_rw_read_geometry(trw_rw_chunk chunk, trw_rw_geometry *geometry)
{
    trw_task *task = chunk.body.task;
    geometry->header = trw_rw_expect(&chunk.body, TRW_RW_STRUCT);
    trw_reader triangles = read_arrays(geometry);
    geometry->material_list = trw_rw_expect(&chunk.body, TRW_RW_MATERIALS);
    read_materials(geometry->material_list.body, geometry);
    for (trw_rw_chunk child; trw_rw_next(&chunk.body, &child);) {
        if (child.kind == TRW_RW_EXTENSION)
            find_plugins(child.body, geometry);
    }
    if (geometry->bin_mesh.kind)
        read_bin_mesh(geometry);
    if (!trw_ok(task))
        return false;

    if (trw_rw_is_native(geometry)) {
        if (!geometry->native_data.kind || !geometry->bin_mesh.kind)
            return trw_fail(task, TROWEL_BROKEN,
                            "flags at 0x%" PRIx64 ": it is native, and lacks the native data",
                            geometry->header.body.base);
        read_chains(geometry);
    } else if (geometry->pieces.count == 0) {
        geometry->is_strips = false;
        sort_triangles(triangles, geometry);
    } else {
        trw_read_array(&triangles, triangles.size, 1, "triangles");
        if (geometry->strip_flags.kind && geometry->is_strips)
            read_strip_flags(geometry);
    }
    if (geometry->skin.chunk.kind)
        read_skin(geometry);
    return trw_ok(task);
}
