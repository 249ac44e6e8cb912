// Packets, in the very pattern of words that the game's own tools wrote.

#include "codec/vif.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/packet.h"
#include "format/twinsanity/strips.h"

// UNPACK's types: lanes, and the bits of each.
enum { V2_32 = 0x64, V3_32 = 0x68, V4_32 = 0x6C, V4_16 = 0x6D, V4_8 = 0x6E };

enum {
    RELATIVE = 0x8000,
    UNSIGNED = 0x4000,
    END_OF_PACKET = 0x8000,
    TIGHT_CYCLE = 0x0101,
    SPACED_CYCLE = 0x0104, // a vertex takes four rows
    MARK = 0xFA,
    LONGEST_PACKET = (UINT16_MAX + 1) * TRW_QUADWORD,
    FINEST_STEPS = 16384, // in a unit
    UV_STEPS = 2048,
    GRID_REACH = 32000,
};

// The vertices from `first` up to `end`.
typedef struct batch {
    const trw_twin_vertex *first, *end;
} batch;

static void put_command(trw_buffer *out, trw_vif_code code, uint32_t immediate)
{
    trw_put_u32(out, (uint32_t)code << 24 | immediate);
}

static void put_unpack(trw_buffer *out, uint32_t type, ptrdiff_t count, uint32_t address)
{
    trw_put_u32(out, type << 24 | (uint32_t)(uint8_t)count << 16 | RELATIVE | address);
}

static void put_point(trw_buffer *out, trw_vec3 point)
{
    point = trw_twin_mirror(point);
    trw_put_f32(out, point.x);
    trw_put_f32(out, point.y);
    trw_put_f32(out, point.z);
}

// The nearest float whose lowest bits, those of `mask`, are free for something else.
static uint32_t make_room_in(float value, uint32_t mask)
{
    return (trw_float_bits(value) + (mask + 1) / 2) & ~mask;
}

static uint32_t flag_of(const trw_twin_vertex *vertex)
{
    return vertex->is_silent ? TRW_TWIN_NO_TRIANGLE : 0;
}

static void put_batch_header(trw_buffer *out, batch strips)
{
    uint32_t count = (uint32_t)(strips.end - strips.first);
    put_unpack(out, V4_32, 1, TRW_TWIN_GIF_TAG);
    trw_put_u32(out, END_OF_PACKET | count);
    trw_put_u32(out, 0x30024000); // a triangle strip, with three registers a vertex:
    trw_put_u64(out, 0x512);      // its texture coordinates, its colour and its position
    put_command(out, TRW_VIF_STCYCL, TIGHT_CYCLE);
    put_unpack(out, V2_32, 1, TRW_TWIN_SIZES);
    trw_put_u32(out, 4 * count);
    trw_put_u32(out, END_OF_PACKET | count);
}

static void put_model_batch(trw_buffer *out, const trw_twin_part *part, batch strips)
{
    ptrdiff_t count = strips.end - strips.first;
    put_command(out, TRW_VIF_STCYCL, SPACED_CYCLE);
    put_unpack(out, V3_32, count, TRW_TWIN_POSITIONS);
    for (const trw_twin_vertex *each = strips.first; each < strips.end; each++)
        put_point(out, each->position);
    put_unpack(out, V4_32, count, TRW_TWIN_UVS);
    for (const trw_twin_vertex *each = strips.first; each < strips.end; each++) {
        trw_put_u32(out, make_room_in(each->uv.x, UINT8_MAX) | each->base.red);
        trw_put_u32(out, make_room_in(1 - each->uv.y, UINT8_MAX) | each->base.green);
        trw_put_u32(out, make_room_in(each->q, UINT8_MAX) | each->base.blue);
        trw_put_u32(out, flag_of(each) | each->base.alpha);
    }
    if (part->has_normals) {
        put_unpack(out, V3_32, count, TRW_TWIN_NORMALS);
        for (const trw_twin_vertex *each = strips.first; each < strips.end; each++)
            put_point(out, each->normal);
    }
    if (part->has_light) {
        put_unpack(out, V4_8, count, UNSIGNED | TRW_TWIN_LIGHT);
        for (const trw_twin_vertex *each = strips.first; each < strips.end; each++)
            trw_put(out, &each->light, sizeof each->light);
    }
}

// ---- Skins ----

// A skin's vertex as two rows of steps on its grid. False if one needs more than 16 bits.
static bool snap(const trw_twin_grid *grid, const trw_twin_vertex *vertex,
                 int16_t steps[2][TRW_LANES])
{
    trw_vec3 point = trw_twin_mirror(vertex->position);
    trw_vec3 normal = trw_twin_mirror(vertex->normal);
    const float lanes[2][TRW_LANES] = {{point.x, point.y, point.z, normal.x},
                                       {vertex->uv.x, 1 - vertex->uv.y, normal.y, normal.z}};
    bool fits = true;
    for (size_t row = 0; row < 2; row++) {
        for (size_t lane = 0; lane < TRW_LANES; lane++) {
            double step =
                round((double)lanes[row][lane] / grid->scales[row]) - grid->rows[row][lane];
            fits &= step >= INT16_MIN && step <= INT16_MAX;
            steps[row][lane] = (int16_t)(fits ? step : 0);
        }
    }
    return fits;
}

static const trw_twin_vertex *find_stray(const trw_twin_geometry *geometry)
{
    int16_t steps[2][TRW_LANES];
    for (size_t p = 0; p < geometry->parts.count; p++) {
        const trw_twin_part *part = &geometry->parts.items[p];
        for (size_t i = 0; i < part->vertices.count; i++) {
            if (!snap(&geometry->grid, &part->vertices.items[i], steps))
                return &part->vertices.items[i];
        }
    }
    return NULL;
}

bool trw_twin_fit_grid(trw_task *task, trw_twin_geometry *geometry)
{
    if (geometry->kind == TRW_TWIN_MODEL || !find_stray(geometry))
        return trw_ok(task);
    trw_twin_extent box = trw_twin_extent_of(geometry);
    trw_vec3 half = trw_scale(trw_subtract(box.high, box.low), 0.5F);
    trw_vec3 middle = trw_twin_mirror(trw_add(box.low, half));
    float scale = fmaxf(1.0F / FINEST_STEPS, fmaxf(half.x, fmaxf(half.y, half.z)) / GRID_REACH);
    geometry->grid = (trw_twin_grid){.scales = {scale, 1.0F / UV_STEPS}};
    const float centre[] = {middle.x / scale, middle.y / scale, middle.z / scale};
    for (size_t lane = 0; lane < TRW_COUNT(centre); lane++)
        geometry->grid.rows[0][lane] =
            fabsf(centre[lane]) < 0x1p30F ? (int32_t)lroundf(centre[lane]) : 0;
    for (size_t p = 0; p < geometry->parts.count; p++)
        geometry->parts.items[p].stored = (trw_bytes){0};
    const trw_twin_vertex *stray = find_stray(geometry);
    if (!stray)
        return trw_ok(task);
    return trw_fail(
        task, TROWEL_REFUSED,
        "the vertex at (%g, %g, %g) with the UV (%g, %g) cannot be stored: a skin's UVs "
        "must lie within 15 of the origin, and its vertices within 65000",
        (double)stray->position.x, (double)stray->position.y, (double)stray->position.z,
        (double)stray->uv.x, (double)stray->uv.y);
}

static void put_steps(trw_buffer *out, const trw_twin_grid *grid, batch strips, size_t row)
{
    put_command(out, TRW_VIF_STROW, 0);
    for (size_t lane = 0; lane < TRW_LANES; lane++)
        trw_put_u32(out, (uint32_t)grid->rows[row][lane]);
    if (row == 0)
        put_command(out, TRW_VIF_STCYCL, SPACED_CYCLE);
    put_unpack(out, V4_16, strips.end - strips.first, row ? TRW_TWIN_UVS : TRW_TWIN_POSITIONS);
    for (const trw_twin_vertex *each = strips.first; each < strips.end; each++) {
        int16_t steps[2][TRW_LANES];
        snap(grid, each, steps);
        for (size_t lane = 0; lane < TRW_LANES; lane++)
            trw_put_u16(out, (uint16_t)steps[row][lane]);
    }
}

static void put_influences(trw_buffer *out, const trw_twin_vertex *vertex)
{
    uint32_t count = 1;
    for (uint32_t k = 0; k < TRW_TWIN_INFLUENCES; k++) {
        trw_put_u32(out, make_room_in(vertex->weights[k], TRW_TWIN_JOINT_BITS) |
                             (uint32_t)vertex->joints[k] * TRW_TWIN_JOINT_STEP);
        count = vertex->weights[k] > 0 ? k + 1 : count;
    }
    trw_put_u32(out, flag_of(vertex) | count);
}

static void put_skin_batch(trw_buffer *out, const trw_twin_grid *grid, batch strips)
{
    put_unpack(out, V2_32, 1, TRW_TWIN_SCALES);
    trw_put_f32(out, grid->scales[0]);
    trw_put_f32(out, grid->scales[1]);
    put_command(out, TRW_VIF_STMOD, TRW_VIF_ADD_ROW);
    put_steps(out, grid, strips, 0);
    put_steps(out, grid, strips, 1);
    put_command(out, TRW_VIF_STMOD, TRW_VIF_PLAIN);
    put_unpack(out, V4_8, strips.end - strips.first, TRW_TWIN_COLORS);
    for (const trw_twin_vertex *each = strips.first; each < strips.end; each++)
        trw_put(out, &each->base, sizeof each->base);
    put_unpack(out, V4_32, strips.end - strips.first, TRW_TWIN_JOINTS);
    for (const trw_twin_vertex *each = strips.first; each < strips.end; each++)
        put_influences(out, each);
}

// ---- Packets ----

static batch batch_at(const trw_twin_part *part, size_t first)
{
    size_t end = first + 1;
    while (end < part->vertices.count && !part->vertices.items[end].starts_batch)
        end++;
    return (batch){part->vertices.items + first, part->vertices.items + end};
}

// With its size and vertex count. A blend skin's holds one batch, which the game itself starts.
static size_t put_packet(trw_buffer *out, const trw_twin_geometry *geometry,
                         const trw_twin_part *part, size_t first)
{
    bool is_model = geometry->kind == TRW_TWIN_MODEL;
    size_t counts_at = out->size;
    trw_put_u64(out, 0);
    size_t start = out->size;
    trw_put_u64(out, (uint32_t)TRW_TWIN_PACKET_KIND << 16);
    put_command(out, TRW_VIF_MARK, MARK);
    put_command(out, TRW_VIF_NOP, 0);
    size_t next = first;
    while (next < part->vertices.count &&
           (next == first || geometry->kind != TRW_TWIN_BLEND_SKIN)) {
        size_t before = out->size;
        batch strips = batch_at(part, next);
        put_batch_header(out, strips);
        if (is_model)
            put_model_batch(out, part, strips);
        else
            put_skin_batch(out, &geometry->grid, strips);
        if (geometry->kind != TRW_TWIN_BLEND_SKIN) {
            put_command(out, TRW_VIF_MSCAL, 0);
            put_command(out, TRW_VIF_STCYCL, TIGHT_CYCLE);
        }
        if (out->size - start > LONGEST_PACKET) {
            out->size = before;
            break;
        }
        next += (size_t)(strips.end - strips.first);
    }
    size_t size = (size_t)trw_align_up(out->size - start, TRW_QUADWORD);
    trw_put_fill(out, 0, (start + size - out->size) * (geometry->pads_with_words ? 4 : 1));
    trw_patch_u16(out, start, (uint16_t)(size / TRW_QUADWORD - 1));
    trw_patch_u32(out, counts_at + (is_model ? 0 : 4), (uint32_t)(next - first));
    trw_patch_u32(out, counts_at + (is_model ? 4 : 0), (uint32_t)(out->size - start));
    return next;
}

// ---- Blend skins ----

static float fit_step(float old, float lowest, float highest)
{
    bool fits = old > 0 && lowest / old > INT8_MIN - 0.5F && highest / old < INT8_MAX + 0.5F;
    return fits || lowest == highest ? old : fmaxf(highest, -lowest) / INT8_MAX;
}

// The game takes one factor for a whole part. This is in the game's space, like the steps.
static trw_vec3 fit_factor(const trw_twin_part *part)
{
    trw_twin_extent reach = {{0, 0, 0}, {0, 0, 0}};
    for (size_t i = 0; i < part->offsets.count; i++)
        trw_twin_extend(&reach, trw_twin_mirror(part->offsets.items[i]));
    trw_vec3 old = trw_twin_mirror(part->factor);
    return (trw_vec3){fit_step(old.x, reach.low.x, reach.high.x),
                      fit_step(old.y, reach.low.y, reach.high.y),
                      fit_step(old.z, reach.low.z, reach.high.z)};
}

static uint8_t step_of(float offset, float factor)
{
    return factor > 0 && offset != 0 ? (uint8_t)lroundf(offset / factor) : 0;
}

static void put_shape(trw_buffer *out, const trw_vec3 *offsets, size_t count, size_t stride,
                      trw_vec3 factor)
{
    size_t room = (size_t)trw_align_up(count, TRW_LANES);
    trw_put_u32(out, (uint32_t)(room / TRW_LANES));
    trw_put_u32(out, (uint32_t)count);
    for (size_t i = 0; i < room; i++) {
        trw_vec3 offset = i < count ? trw_twin_mirror(offsets[i * stride]) : (trw_vec3){0};
        const uint8_t steps[TRW_LANES] = {step_of(offset.x, factor.x), step_of(offset.y, factor.y),
                                          step_of(offset.z, factor.z)};
        trw_put(out, steps, sizeof steps);
    }
}

static void put_blend_part(trw_buffer *out, const trw_twin_geometry *geometry,
                           const trw_twin_part *part)
{
    size_t shape_count = geometry->shape_count;
    trw_vec3 factor = fit_factor(part);
    size_t count_at = out->size;
    uint32_t piece_count = 0;
    trw_put_u32(out, 0);
    trw_put_u32(out, part->material);
    for (size_t first = 0, end; first < part->vertices.count; first = end, piece_count++) {
        end = put_packet(out, geometry, part, first);
        put_point(out, trw_twin_mirror(factor));
        for (size_t shape = 0; shape < shape_count; shape++)
            put_shape(out, part->offsets.items + first * shape_count + shape, end - first,
                      shape_count, factor);
    }
    trw_patch_u32(out, count_at, piece_count);
}

size_t trw_twin_put_part(trw_buffer *out, const trw_twin_geometry *geometry,
                         const trw_twin_part *part, size_t first)
{
    if (geometry->kind == TRW_TWIN_BLEND_SKIN) {
        put_blend_part(out, geometry, part);
        return part->vertices.count;
    }
    if (geometry->kind == TRW_TWIN_SKIN)
        trw_put_u32(out, part->material);
    size_t end = put_packet(out, geometry, part, first);
    if (geometry->kind == TRW_TWIN_MODEL) {
        trw_put_u32(out, (uint32_t)part->extra.size);
        trw_put(out, part->extra.data, part->extra.size);
    }
    return end;
}
