#include "format/twinsanity/geometry.h"

#include <inttypes.h>

#include "format/twinsanity/fields.h"

enum { MIN_PART_SIZE = 8, MIN_PIECE_SIZE = 20, MAX_SHAPES = 255, OFFSET_SIZE = 4 };

void trw_twin_extend(trw_twin_extent *extent, trw_vec3 point)
{
    trw_vec3 low = extent->low;
    trw_vec3 high = extent->high;
    *extent =
        (trw_twin_extent){{fminf(low.x, point.x), fminf(low.y, point.y), fminf(low.z, point.z)},
                          {fmaxf(high.x, point.x), fmaxf(high.y, point.y), fmaxf(high.z, point.z)}};
}

trw_twin_extent trw_twin_extent_of(const trw_twin_geometry *geometry)
{
    trw_twin_extent extent = TRW_TWIN_NO_EXTENT;
    for (size_t p = 0; p < geometry->parts.count; p++) {
        const trw_twin_part *part = &geometry->parts.items[p];
        for (size_t i = 0; i < part->vertices.count; i++)
            trw_twin_extend(&extent, part->vertices.items[i].position);
    }
    return extent.low.x <= extent.high.x ? extent : (trw_twin_extent){{0, 0, 0}, {0, 0, 0}};
}

static void read_model_part(trw_reader *reader, trw_twin_geometry *geometry, trw_twin_part *part)
{
    trw_read_u32(reader, "vertex count");
    trw_reader packet = trw_read_part(reader, trw_read_u32(reader, "packet size"), "packet");
    trw_twin_read_packet(&packet, geometry, part);
    part->extra.size = trw_read_u32(reader, "extra size");
    part->extra.data = trw_read_array(reader, part->extra.size, 1, "extra");
}

static void read_skin_packet(trw_reader *reader, trw_twin_geometry *geometry, trw_twin_part *part)
{
    uint32_t size = trw_read_u32(reader, "packet size");
    trw_read_u32(reader, "vertex count");
    trw_reader packet = trw_read_part(reader, size, "packet");
    trw_twin_read_packet(&packet, geometry, part);
}

// The shapes of the vertices from `first` on.
static void read_shapes(trw_reader *reader, uint32_t shape_count, trw_twin_part *part, size_t first)
{
    trw_vec3 factor = part->factor;
    for (uint32_t shape = 0; shape < shape_count && trw_reader_ok(reader); shape++) {
        uint64_t size = (uint64_t)trw_read_u32(reader, "shape size") * TRW_TWIN_VECTOR_SIZE;
        uint32_t count = trw_read_u32(reader, "shape vertex count");
        trw_require(reader, count <= size / OFFSET_SIZE,
                    "%" PRIu32 " cannot fit in the shape's %" PRIu64 " bytes", count, size);
        const int8_t *at = (const int8_t *)trw_read_array(reader, size, 1, "shape");
        size_t end = TRW_MIN(first + count, part->vertices.count);
        for (size_t i = first; at && i < end; i++, at += OFFSET_SIZE) {
            part->offsets.items[i * shape_count + shape] = (trw_vec3){
                factor.x * (float)at[0], factor.y * (float)at[1], factor.z * (float)at[2]};
        }
    }
}

static void read_blend_part(trw_reader *reader, trw_twin_geometry *geometry, trw_twin_part *part)
{
    uint32_t count = trw_read_count(reader, MIN_PIECE_SIZE, "piece count");
    part->material = trw_read_u32(reader, "material id");
    for (uint32_t piece = 0; piece < count && trw_reader_ok(reader); piece++) {
        size_t first = part->vertices.count;
        read_skin_packet(reader, geometry, part);
        const uint8_t *own_factor = trw_read_array(reader, 3, sizeof(float), "shape factor");
        if (own_factor && piece == 0) // the game looks at no other
            part->factor = trw_twin_point_at(own_factor);
        read_shapes(reader, geometry->shape_count, part, first);
    }
}

bool trw_twin_read_part(trw_reader *reader, trw_twin_geometry *geometry, uint32_t index,
                        trw_twin_part *part)
{
    trw_reader_label(reader, "part", index);
    size_t start = reader->position;
    part->vertices.count = part->corners.count = part->offsets.count = 0;
    part->has_normals = part->has_light = false;
    geometry->is_xbox = trw_twin_is_xbox_part(reader, geometry);
    if (geometry->is_xbox) {
        trw_twin_read_xbox_part(reader, geometry, part);
    } else if (geometry->kind == TRW_TWIN_MODEL) {
        read_model_part(reader, geometry, part);
    } else if (geometry->kind == TRW_TWIN_SKIN) {
        part->material = trw_read_u32(reader, "material id");
        read_skin_packet(reader, geometry, part);
    } else {
        read_blend_part(reader, geometry, part);
    }
    part->stored = (trw_bytes){reader->data + start, reader->position - start};
    return trw_reader_ok(reader);
}

uint32_t trw_twin_read_geometry_header(trw_reader *reader, trw_twin_geometry *geometry)
{
    uint32_t count = trw_read_count(reader, MIN_PART_SIZE, "part count");
    if (geometry->kind == TRW_TWIN_BLEND_SKIN) {
        geometry->shape_count = trw_read_u32(reader, "shape count");
        trw_require(reader, geometry->shape_count <= MAX_SHAPES, "%" PRIu32 " is too many",
                    geometry->shape_count);
    }
    return trw_reader_ok(reader) ? count : 0;
}

bool trw_twin_read_geometry(trw_reader *reader, trw_twin_geometry *geometry)
{
    uint32_t count = trw_twin_read_geometry_header(reader, geometry);
    for (uint32_t i = 0; i < count && trw_reader_ok(reader); i++) {
        trw_twin_part part = {0};
        if (trw_twin_read_part(reader, geometry, i, &part))
            trw_append(reader->task, &geometry->parts, part);
    }
    return trw_reader_ok(reader);
}
