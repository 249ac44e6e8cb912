#include "format/twinsanity/boxes.h"

#include "base/buffer.h"
#include "format/twinsanity/fields.h"

typedef struct stored_box {
    uint64_t offset;
    bool has_radius;
    trw_twin_extent old, new;
} stored_box;

static trw_twin_extent load_extent(trw_task *task, const trw_edit *edit, uint64_t offset)
{
    trw_reader bytes = trw_reader_load(task, edit->file->source, offset, TRW_TWIN_BOX_SIZE, "box");
    trw_vec3 corner = trw_twin_read_point(&bytes, "lowest corner");
    trw_twin_extent box = {corner, corner};
    trw_twin_extend(&box, trw_twin_read_point(&bytes, "highest corner"));
    return box;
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

// The game looks into a cell of the scenery as far as twice its size.
static bool leaves_its_cell(trw_task *task, const trw_edit *edit, const trw_twin_box *box,
                            const trw_twin_growth *growth)
{
    trw_twin_extent cell = load_extent(task, edit, box->cell + TRW_TWIN_VECTOR_SIZE);
    trw_vec3 half = trw_scale(trw_subtract(cell.high, cell.low), 0.5F);
    cell = (trw_twin_extent){trw_subtract(cell.low, half), trw_add(cell.high, half)};
    return overhang(cell, placed(growth->after, &box->placing)) >
           overhang(cell, placed(growth->before, &box->placing));
}

// The mirror makes the highest X the lowest.
static void store(trw_task *task, trw_edit *edit, const stored_box *box)
{
    float growth = overhang(box->old, box->new);
    if (!(growth > 0))
        return;
    trw_reader old =
        trw_reader_load(task, edit->file->source, box->offset + sizeof(trw_vec3), 4, "radius");
    float radius = trw_read_f32(&old, "radius");
    trw_vec3 low = box->new.low;
    trw_vec3 high = box->new.high;
    const float values[] = {0 - high.x, low.y,  low.z, box->has_radius ? radius + growth : radius,
                            0 - low.x,  high.y, high.z};
    trw_buffer bytes = {.task = task};
    for (size_t i = 0; i < TRW_COUNT(values); i++)
        trw_put_f32(&bytes, values[i]);
    trw_overwrite(task, edit, edit->file->node, box->offset, trw_buffer_bytes(&bytes), 32);
}

bool trw_twin_grow_boxes(trw_task *task, trw_edit *edit, const trw_twin_build *build,
                         const trw_twin_growth *const *growths)
{
    const trw_twin_chunk *chunk = edit->file->state;
    TRW_LIST(stored_box) boxes = {0};
    trw_map by_offset = {0};
    size_t strays = 0;
    for (size_t i = 0; i < build->boxes.count && trw_ok(task); i++) {
        const trw_twin_box *box = &build->boxes.items[i];
        const trw_twin_item *geometry = build->origins.items[box->mesh].geometry;
        const trw_twin_growth *growth = geometry->chunk == chunk && box->item->chunk == chunk
                                            ? growths[geometry - chunk->items.items]
                                            : NULL;
        if (!growth)
            continue;
        size_t at = trw_map_add(task, &by_offset, box->offset, boxes.count);
        if (at == boxes.count) {
            trw_twin_extent old = load_extent(task, edit, box->offset);
            trw_append(task, &boxes, (stored_box){box->offset, box->cell != 0, old, old});
        }
        if (at < boxes.count)
            grow(&boxes.items[at], growth, &box->placing);
        strays += box->cell && leaves_its_cell(task, edit, box, growth);
    }
    for (size_t i = 0; i < boxes.count; i++)
        store(task, edit, &boxes.items[i]);
    if (strays)
        trw_warn(task,
                 "%zu placements now reach far out of their cells of the scenery, so the game may "
                 "hide them while they are in view",
                 strays);
    return trw_ok(task);
}
