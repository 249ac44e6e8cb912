#include "scan/mesh/binding/chains.h"

#include "scan/mesh/found/weld.h"

enum {
    MAX_PAIRS = 96,
    LONGEST_HEADER = 64, // within the array of positions
};

static const float INSET = 0.2F; // of the way from an edge to the opposite corner

static void note_uvs(trw_mapped_chain *chain, const trw_chain_reader *reader)
{
    const trw_batch_view *view = &reader->view;
    const trw_field *field = &view->reading->uv;
    if (!field->cell_count || view->reading->drawing == TRW_POINTS)
        return;
    chain->has_guessed_unit = !reader->rules->is_from_recipe;
    chain->has_uvs = true;
    chain->unit = field->unit;
    for (unsigned entry = 0; entry < view->entry_count; entry++) {
        if (view->vertices[entry] == TRW_NO_VERTEX)
            continue;
        trw_vec2 uv = trw_entry_uv(view, entry);
        chain->most_uv = (trw_vec2){TRW_MAX(chain->most_uv.x, fabsf(uv.x)),
                                    TRW_MAX(chain->most_uv.y, fabsf(uv.y))};
    }
}

static bool read_chain(trw_task *task, trw_mapped_chain *chain)
{
    trw_task scratch = trw_task_begin(task);
    trw_chain_reader *reader = trw_read_chain(&scratch, chain->find, chain->index);
    while (reader && trw_next_batch(reader)) {
        const trw_batch *batch = reader->view.batch;
        uint64_t positions =
            batch->arrays[reader->view.reading->position.cells->array].pieces->offset;
        bool is_inline = positions > batch->offset && positions < chain->end;
        trw_append(task, &chain->batches, batch->offset);
        trw_append(task, &chain->header_ends,
                   is_inline ? positions + LONGEST_HEADER : batch->offset);
        note_uvs(chain, reader);
    }
    return trw_task_join(task, &scratch) && chain->batches.count > 0;
}

trw_chain_span trw_list_chains(trw_task *task, const trw_scan *scan)
{
    TRW_LIST(trw_mapped_chain) chains = {0};
    for (size_t i = 0; i < scan->finds.count; i++) {
        const trw_find *find = &scan->finds.items[i];
        const trw_found_meshes *found = trw_meshes_of(find);
        for (size_t own = 0; found && own < found->chains.count && trw_ok(task); own++) {
            const trw_found_chain *from = &found->chains.items[own];
            trw_mapped_chain chain = {from->offset, from->end, find, .index = own};
            if (read_chain(task, &chain))
                trw_append(task, &chains, chain);
        }
    }
    return (trw_chain_span){chains.items, trw_ok(task) ? chains.count : 0};
}

// ---- Outlines and seams ----

static trw_vec2 between(trw_vec2 from, trw_vec2 to, float share)
{
    return (trw_vec2){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

typedef struct edge {
    const trw_scanned_vertex *from, *to, *opposite;
} edge;

static edge edge_at(const trw_welded_part *part, size_t corner)
{
    const uint32_t *corners = part->indices.items + corner / 3 * 3;
    const trw_scanned_vertex *vertices = part->vertices.items;
    return (edge){&vertices[corners[corner % 3]], &vertices[corners[(corner + 1) % 3]],
                  &vertices[corners[(corner + 2) % 3]]};
}

// Both are the same whichever way the edge runs.
static uint64_t place_key(edge own)
{
    return own.from->position_key + own.to->position_key;
}

static uint64_t map_key(edge own)
{
    return trw_hash(&own.from->uv, sizeof(trw_vec2)) + trw_hash(&own.to->uv, sizeof(trw_vec2));
}

static trw_vec2 point_within(edge own, float share)
{
    return between(between(own.from->uv, own.to->uv, 0.5F), own.opposite->uv, share);
}

static void sample_part(trw_task *scratch, const trw_welded_part *part, trw_uv_pairs *seams,
                        trw_uv_pairs *outline)
{
    trw_map by_place = {0};
    trw_map sides = {0}; // for each edge of the map, a bit for each side that has a triangle
    for (size_t i = 0; i < part->indices.count && trw_ok(scratch); i++) {
        edge own = edge_at(part, i);
        size_t first = trw_map_add(scratch, &by_place, place_key(own), i);
        edge other = first < i ? edge_at(part, first) : own;
        if (map_key(other) != map_key(own))
            trw_append(scratch, seams,
                       (trw_uv_pair){point_within(own, INSET), point_within(other, INSET)});
        trw_vec2 a = own.from->uv, b = own.to->uv, c = own.opposite->uv;
        bool is_left = ((b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x)) ==
                       (a.x != b.x ? a.x < b.x : a.y < b.y);
        size_t known = trw_map_add(scratch, &sides, map_key(own), 0);
        trw_map_set(scratch, &sides, map_key(own), known | (is_left ? 1U : 2U));
    }
    for (size_t i = 0; i < part->indices.count && trw_ok(scratch); i++) {
        edge own = edge_at(part, i);
        if (trw_map_get(&sides, map_key(own)) != 3)
            trw_append(scratch, outline,
                       (trw_uv_pair){point_within(own, 0), point_within(own, INSET)});
    }
}

static void thin_out(trw_task *task, const trw_uv_pairs *all, trw_uv_pairs *some)
{
    size_t count = TRW_MIN(all->count, MAX_PAIRS);
    for (size_t i = 0; i < count; i++)
        trw_append(task, some, all->items[(uint64_t)i * all->count / count]);
}

void trw_sample_map(trw_task *task, trw_mapped_chain *chain)
{
    if (chain->is_sampled)
        return;
    chain->is_sampled = true;
    trw_task scratch = trw_task_begin(task);
    trw_chain_reader *reader = trw_read_chain(&scratch, chain->find, chain->index);
    trw_welded_chain welded;
    trw_uv_pairs seams = {0}, outline = {0};
    if (reader && trw_weld_chain(&scratch, reader, &welded)) {
        for (unsigned kind = 0; kind < TRW_VERTEX_KINDS; kind++) {
            if (kind & TRW_HAS_UV)
                sample_part(&scratch, &welded.parts[kind], &seams, &outline);
        }
        thin_out(task, &seams, &chain->seams);
        thin_out(task, &outline, &chain->outline);
    }
    trw_task_join(task, &scratch);
}
