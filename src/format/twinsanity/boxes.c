#include "format/twinsanity/boxes.h"

#include "base/buffer.h"
#include "format/twinsanity/fields.h"

typedef struct stored_box {
    const trw_twin_item *item;
    uint64_t offset;
    bool has_radius;
    trw_twin_extent old, new;
} stored_box;

static trw_twin_extent extent_at(const uint8_t *at)
{
    trw_vec3 corner = trw_twin_point_at(at);
    trw_twin_extent box = {corner, corner};
    trw_twin_extend(&box, trw_twin_point_at(at + TRW_TWIN_VECTOR_SIZE));
    return box;
}

static trw_twin_extent load_extent(trw_task *task, const trw_edit *edit, uint64_t offset)
{
    trw_reader bytes = trw_reader_load(task, edit->file->source, offset, TRW_TWIN_BOX_SIZE, "box");
    const uint8_t *at = trw_read_array(&bytes, 1, TRW_TWIN_BOX_SIZE, "box");
    return at ? extent_at(at) : (trw_twin_extent){0};
}

static trw_twin_extent placed(trw_twin_extent box, const trw_matrix *placing)
{
    trw_twin_extent out = TRW_TWIN_NO_EXTENT;
    for (unsigned i = 0; i < 8; i++)
        trw_twin_extend(&out,
                        trw_matrix_apply(placing, (trw_vec3){(i & 1 ? box.high : box.low).x,
                                                             (i & 2 ? box.high : box.low).y,
                                                             (i & 4 ? box.high : box.low).z}));
    return out;
}

static trw_twin_extent joined(trw_twin_extent a, trw_twin_extent b)
{
    trw_twin_extend(&a, b.low);
    trw_twin_extend(&a, b.high);
    return a;
}

// How far the corners of `a` must move for it to hold `b`.
static float overhang(trw_twin_extent a, trw_twin_extent b)
{
    trw_twin_extent both = joined(a, b);
    return trw_length(trw_subtract(a.low, both.low)) + trw_length(trw_subtract(both.high, a.high));
}

// It is not established whether a box is in its mesh's space or where that is placed, so it grows
// in the one that suited the old mesh better, or in both.
static void grow(stored_box *box, const trw_twin_growth *growth, const trw_matrix *placing)
{
    float own = overhang(box->old, growth->before);
    float moved = overhang(box->old, placed(growth->before, placing));
    if (own <= moved)
        box->new = joined(box->new, growth->after);
    if (moved <= own)
        box->new = joined(box->new, placed(growth->after, placing));
}

bool trw_twin_leaves_cell(trw_task *task, const trw_edit *edit, uint64_t cell_at,
                          const trw_twin_growth *growth, const trw_matrix *from,
                          const trw_matrix *to)
{
    trw_twin_extent cell = load_extent(task, edit, cell_at + TRW_TWIN_VECTOR_SIZE);
    trw_vec3 half = trw_scale(trw_subtract(cell.high, cell.low), 0.5F);
    cell = (trw_twin_extent){trw_subtract(cell.low, half), trw_add(cell.high, half)};
    return overhang(cell, placed(growth->after, to)) > overhang(cell, placed(growth->before, from));
}

void trw_twin_warn_of_strays(trw_task *task, size_t count)
{
    if (count)
        trw_warn(task,
                 "%zu placements now reach far out of their cells of the scenery, so the game may "
                 "hide them while they are in view",
                 count);
}

static void patch_box(trw_buffer *out, size_t at, trw_twin_extent box, float radius)
{
    uint32_t bits;
    memcpy(&bits, &radius, sizeof bits);
    trw_twin_patch_box(out, at, box.low, box.high);
    trw_patch_u32(out, at + sizeof(trw_vec3), bits);
}

static void store(trw_buffer *bytes, size_t at, const stored_box *box)
{
    float growth = overhang(box->old, box->new);
    float radius = trw_twin_float_at(bytes->data + at + sizeof(trw_vec3));
    if (growth > 0)
        patch_box(bytes, at, box->new, box->has_radius ? radius + growth : radius);
}

void trw_twin_grow_box(trw_buffer *bytes, size_t at, const trw_twin_growth *growth,
                       const trw_matrix *placing)
{
    if (!trw_ok(bytes->task))
        return;
    stored_box box = {.has_radius = true, .old = extent_at(bytes->data + at)};
    box.new = box.old;
    grow(&box, growth, placing);
    store(bytes, at, &box);
}

void trw_twin_widen_box(trw_buffer *bytes, size_t at, trw_twin_extent extent)
{
    if (!trw_ok(bytes->task) || !(extent.low.x <= extent.high.x))
        return;
    trw_twin_extent old = extent_at(bytes->data + at);
    store(bytes, at, &(stored_box){.old = old, .new = joined(old, extent)});
}

trw_twin_extent trw_twin_extent_of_mesh(const trw_mesh *mesh, const trw_matrix *placing)
{
    trw_twin_extent extent = TRW_TWIN_NO_EXTENT;
    for (size_t p = 0; p < mesh->primitives.count; p++) {
        const trw_primitive *primitive = &mesh->primitives.items[p];
        for (size_t i = 0; i < primitive->vertex_count; i++)
            trw_twin_extend(&extent, trw_matrix_apply(placing, primitive->positions[i]));
    }
    return extent;
}

static float longest_axis(const trw_matrix *matrix)
{
    float longest = 0;
    for (const float *axis = matrix->m; axis < matrix->m + 12; axis += 4)
        longest = fmaxf(longest, trw_length((trw_vec3){axis[0], axis[1], axis[2]}));
    return longest;
}

// As in `grow`, the box is taken to be in the space that suits it better, or in both.
void trw_twin_move_box(trw_buffer *bytes, size_t at, trw_twin_extent mesh, const trw_matrix *from,
                       const trw_matrix *to)
{
    if (!trw_ok(bytes->task))
        return;
    trw_twin_extent box = extent_at(bytes->data + at);
    float radius = trw_twin_float_at(bytes->data + at + sizeof(trw_vec3)) *
                   fmaxf(1, longest_axis(to) / longest_axis(from));
    float own = overhang(box, mesh);
    float moved = overhang(box, placed(mesh, from));
    if (moved <= own) {
        box = moved < own ? placed(mesh, to) : joined(box, placed(mesh, to));
        radius = fmaxf(radius, trw_length(trw_subtract(box.high, box.low)) / 2);
    }
    patch_box(bytes, at, box, radius);
}

void trw_twin_note_growth(trw_task *task, trw_twin_growths *growths, const trw_twin_item *item,
                          trw_twin_growth growth)
{
    if (trw_append(task, &growths->all, growth))
        trw_map_set(task, &growths->by_item, (uintptr_t)item, trw_last(growths->all));
}

const trw_twin_growth *trw_twin_growth_of(const trw_twin_growths *growths,
                                          const trw_twin_origin *origin)
{
    size_t at = trw_map_get(&growths->by_item, (uintptr_t)origin->user);
    at = at == TRW_ABSENT ? trw_map_get(&growths->by_item, (uintptr_t)origin->geometry) : at;
    return at == TRW_ABSENT ? NULL : &growths->all.items[at];
}

bool trw_twin_grow_boxes(trw_twin_draft *draft, const trw_twin_growths *growths)
{
    trw_task *task = draft->task;
    const trw_edit *edit = draft->edit;
    const trw_twin_build *build = draft->build;
    const trw_twin_chunk *chunk = draft->chunk;
    TRW_LIST(stored_box) boxes = {0};
    trw_map by_offset = {0};
    size_t strays = 0;
    for (size_t i = 0; i < build->boxes.count && trw_ok(task); i++) {
        const trw_twin_box *box = &build->boxes.items[i];
        const trw_twin_growth *growth =
            box->item->chunk == chunk
                ? trw_twin_growth_of(growths, &build->origins.items[box->mesh])
                : NULL;
        if (!growth)
            continue;
        size_t at = trw_map_add(task, &by_offset, box->offset, boxes.count);
        if (at == boxes.count) {
            trw_twin_extent old = load_extent(task, edit, box->offset);
            trw_append(task, &boxes,
                       (stored_box){box->item, box->offset, box->cell != 0, old, old});
        }
        if (at < boxes.count)
            grow(&boxes.items[at], growth, &box->placing);
        strays += box->cell &&
                  trw_twin_leaves_cell(task, edit, box->cell, growth, &box->placing, &box->placing);
    }
    for (size_t i = 0; i < boxes.count; i++) {
        const stored_box *box = &boxes.items[i];
        trw_buffer *bytes = trw_twin_bytes_of(draft, box->item);
        if (bytes)
            store(bytes, (size_t)(box->offset - box->item->offset), box);
    }
    trw_twin_warn_of_strays(task, strays);
    return trw_ok(task);
}
