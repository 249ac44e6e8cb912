#include "scan/mesh/found/weld.h"

#include "scan/mesh/reading/triangles.h"

static float attribute_of(const trw_batch_view *view, const trw_field *field, unsigned cell,
                          unsigned entry)
{
    uint32_t number =
        trw_entry_number(view, field, cell, entry) & ~trw_flag_bits_of(view->reading, field, cell);
    bool is_number = !field->is_float || trw_is_plausible_float(number);
    return is_number ? trw_value_of(number, field->is_float) / field->unit + 0.0F : 0;
}

static trw_color color_of(const trw_batch_view *view, unsigned entry)
{
    const trw_field *field = &view->reading->color;
    uint8_t bytes[] = {0, 0, 0, UINT8_MAX};
    for (unsigned i = 0; i < field->cell_count; i++) {
        float share =
            !trw_is_byte_color(field)
                ? attribute_of(view, field, i, entry)
                : (float)(trw_entry_number(view, field, i, entry) & UINT8_MAX) / field->unit;
        bytes[i] = (uint8_t)(share >= 1 ? UINT8_MAX : share > 0 ? share * UINT8_MAX + 0.5F : 0);
    }
    return (trw_color){bytes[0], bytes[1], bytes[2], bytes[3]};
}

trw_vec2 trw_entry_uv(const trw_batch_view *view, unsigned entry)
{
    const trw_field *field = &view->reading->uv;
    return (trw_vec2){attribute_of(view, field, 0, entry), attribute_of(view, field, 1, entry)};
}

static trw_scanned_vertex vertex_of(const trw_batch_view *view, unsigned entry)
{
    const trw_reading *reading = view->reading;
    trw_scanned_vertex out = {.index = TRW_NONE};
    out.is_valid = view->vertices[entry] != TRW_NO_VERTEX &&
                   trw_vector_of(view, &reading->position, view->vertices[entry], &out.position);
    if (!out.is_valid)
        return out;
    out.position_key = trw_position_key(out.position, reading);
    if (reading->normal.cell_count)
        out.normal = (trw_vec3){attribute_of(view, &reading->normal, 0, entry),
                                attribute_of(view, &reading->normal, 1, entry),
                                attribute_of(view, &reading->normal, 2, entry)};
    if (reading->uv.cell_count)
        out.uv = trw_entry_uv(view, entry);
    if (reading->color.cell_count)
        out.color = color_of(view, entry);
    return out;
}

static uint64_t key_of(const trw_scanned_vertex *vertex)
{
    return trw_hash(vertex, offsetof(trw_scanned_vertex, position));
}

static uint32_t weld(trw_task *task, trw_welded_part *into, trw_scanned_vertex *own)
{
    if (own->index != TRW_NONE)
        return own->index;
    size_t index = trw_map_add(task, &into->by_value, key_of(own), into->vertices.count);
    own->index = (uint32_t)index;
    if (index == into->vertices.count)
        trw_append(task, &into->vertices, *own);
    return own->index;
}

static void add_triangle(trw_task *task, trw_welded_part *into, trw_scanned_vertex *a,
                         trw_scanned_vertex *b, trw_scanned_vertex *c)
{
    if (!a->is_valid || !b->is_valid || !c->is_valid || a->position_key == b->position_key ||
        b->position_key == c->position_key || a->position_key == c->position_key)
        return;
    trw_vec3 facing =
        trw_cross(trw_subtract(b->position, a->position), trw_subtract(c->position, a->position));
    bool is_turned = trw_dot(facing, trw_add(trw_add(a->normal, b->normal), c->normal)) < 0;
    trw_scanned_vertex *corners[] = {a, is_turned ? c : b, is_turned ? b : c};
    for (size_t i = 0; i < TRW_COUNT(corners); i++)
        trw_append(task, &into->indices, weld(task, into, corners[i]));
}

unsigned trw_vertex_kind(const trw_reading *reading)
{
    return (reading->normal.cell_count ? TRW_HAS_NORMAL : 0U) |
           (reading->uv.cell_count ? TRW_HAS_UV : 0U) |
           (reading->color.cell_count ? TRW_HAS_COLOR : 0U) |
           (reading->drawing == TRW_POINTS ? TRW_IS_POINT : 0U);
}

// `recent` has the last two entries of the batch before, and then room for this one's.
static void add_batch(trw_task *task, trw_welded_chain *chain, const trw_batch_view *view,
                      trw_scanned_vertex *recent)
{
    const trw_reading *reading = view->reading;
    trw_welded_part *into = &chain->parts[trw_vertex_kind(reading)];
    trw_scanned_vertex *entries = recent + 2;
    for (unsigned i = 0; i < view->entry_count; i++) {
        entries[i] = vertex_of(view, i);
        if (reading->drawing == TRW_POINTS && entries[i].is_valid)
            weld(task, into, &entries[i]);
    }
    trw_triangle triangles[TRW_MAX_ENTRIES];
    for (unsigned i = 0, count = trw_list_triangles(view, triangles); i < count; i++) {
        const int16_t *corners = triangles[i].corners;
        add_triangle(task, into, entries + corners[0], entries + corners[1], entries + corners[2]);
    }
    memmove(recent, recent + view->entry_count, 2 * sizeof(trw_scanned_vertex));
    recent[0].index = recent[1].index = TRW_NONE;
}

static bool weld_outside_faces(trw_task *task, trw_chain_reader *reader, trw_welded_chain *chain)
{
    TRW_LIST(trw_scanned_vertex) entries = {0};
    TRW_LIST(unsigned) kinds = {0};
    while (trw_ok(task) && trw_next_batch(reader)) {
        chain->rules = chain->rules ? chain->rules : reader->rules;
        for (unsigned i = 0; i < reader->view.entry_count; i++) {
            trw_append(task, &entries, vertex_of(&reader->view, i));
            trw_append(task, &kinds, trw_vertex_kind(reader->view.reading));
        }
    }
    for (size_t i = 0; i < reader->outside_faces.count && trw_ok(task); i++) {
        const uint16_t *corners = reader->outside_faces.items[i].corners;
        if (TRW_MAX(TRW_MAX(corners[0], corners[1]), corners[2]) >= entries.count)
            continue;
        unsigned kind = kinds.items[corners[0]];
        if (kinds.items[corners[1]] == kind && kinds.items[corners[2]] == kind)
            add_triangle(task, &chain->parts[kind], &entries.items[corners[0]],
                         &entries.items[corners[1]], &entries.items[corners[2]]);
    }
    return trw_ok(task);
}

bool trw_weld_chain(trw_task *task, trw_chain_reader *reader, trw_welded_chain *chain)
{
    *chain = (trw_welded_chain){0};
    if (reader->outside_faces.count > 0)
        return weld_outside_faces(task, reader, chain);
    trw_scanned_vertex *recent = trw_allocate_raw(task, (2 + TRW_MAX_ENTRIES) * sizeof *recent);
    if (!recent)
        return false;
    memset(recent, 0, 2 * sizeof *recent);
    while (trw_ok(task) && trw_next_batch(reader)) {
        chain->rules = chain->rules ? chain->rules : reader->rules;
        add_batch(task, chain, &reader->view, recent);
    }
    return trw_ok(task);
}

const trw_scanned_vertex *trw_welded_vertex(const trw_welded_chain *chain,
                                            const trw_batch_view *view, unsigned entry)
{
    const trw_welded_part *part = &chain->parts[trw_vertex_kind(view->reading)];
    trw_scanned_vertex own = vertex_of(view, entry);
    size_t index = own.is_valid ? trw_map_get(&part->by_value, key_of(&own)) : TRW_ABSENT;
    return index < part->vertices.count ? &part->vertices.items[index] : NULL;
}
