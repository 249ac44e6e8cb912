#include "scan/mesh/gathering.h"

#include <inttypes.h>

#include "scan/mesh/reading/recipe_out.h"
#include "scan/mesh/reading/triangles.h"

enum {
    WIDEST_GAP = 16 << 10, // between the chains of one find
    MAX_ENTRIES = 1 << 19, // then a find is ended
};

void trw_end_find(trw_gathering *all, trw_task *scratch)
{
    trw_task *task = all->task;
    const trw_mesh_contents *total = &all->total;
    if (!all->found || !trw_ok(task))
        return;
    uint64_t offset = all->found->chains.items[0].offset;
    uint64_t count = total->triangles ? total->triangles : total->points;
    const char *reading =
        trw_format_text(task, "%" PRIu64 " %s%s: %s%s", count,
                        total->triangles ? "triangle" : "point", count == 1 ? "" : "s",
                        total->has_outside_faces ? "indices outside the packets, in place of " : "",
                        trw_reading_in_words(scratch, &total->main_rule));
    trw_append(task, &all->finds,
               (trw_find){TROWEL_MODEL, offset, all->found_end - offset, reading,
                          total->confidence / (double)total->entries, .data = all->found});
    all->found = NULL;
    all->total = (trw_mesh_contents){0};
}

static bool belongs_to_find(const trw_gathering *all, trw_found_chain chain)
{
    const trw_scan_request *request = &all->shared->request;
    return all->found && chain.offset <= all->found_end + WIDEST_GAP &&
           all->total.entries < MAX_ENTRIES &&
           trw_section_at(request, chain.offset).start <= all->found->chains.items[0].offset;
}

// Does not count the few that a strip gains by running on from the batch before.
static uint64_t count_triangles(const trw_batch_view *view)
{
    uint64_t places[TRW_VU_ROWS];
    for (unsigned i = 0; i < view->vertex_count; i++) {
        trw_vec3 position;
        places[i] = trw_vector_of(view, &view->reading->position, i, &position)
                        ? trw_position_key(position, view->reading)
                        : 0;
    }
    trw_triangle triangles[TRW_MAX_ENTRIES];
    uint64_t count = 0;
    for (unsigned i = 0, listed = trw_list_triangles(view, triangles); i < listed; i++) {
        uint64_t corners[3];
        for (size_t c = 0; c < 3; c++) {
            int entry = triangles[i].corners[c];
            unsigned vertex = entry < 0 ? TRW_NO_VERTEX : view->vertices[entry];
            corners[c] = vertex == TRW_NO_VERTEX ? 0 : places[vertex];
        }
        count += corners[0] && corners[1] && corners[2] && corners[0] != corners[1] &&
                 corners[1] != corners[2] && corners[0] != corners[2];
    }
    return count;
}

static void add_contents(trw_mesh_contents *sum, const trw_mesh_contents *more)
{
    sum->triangles += more->triangles;
    sum->points += more->points;
    sum->entries += more->entries;
    sum->confidence += more->confidence;
    if (more->main_entries > sum->main_entries) {
        sum->main_rule = more->main_rule;
        sum->has_outside_faces = more->has_outside_faces;
        sum->main_entries = more->main_entries;
    }
}

static void add_once(trw_task *task, trw_found_meshes *found, const trw_rules *rules)
{
    for (size_t i = found->layouts.count; i-- > 0;) {
        if (found->layouts.items[i] == rules)
            return;
    }
    trw_append(task, &found->layouts, rules);
}

void trw_gather_chain(trw_gathering *all, trw_task *scratch, trw_found_chain chain,
                      trw_chain_reader *reader)
{
    bool has_outside_faces = reader->outside_faces.count > 0;
    trw_mesh_contents own = {.triangles = reader->outside_faces.count};
    trw_found_meshes used = {0};
    const trw_rule *last = NULL;
    uint64_t run = 0;
    while (trw_next_batch(reader)) {
        const trw_rule *rule = reader->rule;
        unsigned entries = reader->view.entry_count;
        run = (run > 0 && rule == last ? run : 0) + entries;
        last = rule;
        add_contents(&own, &(trw_mesh_contents){
                               count_triangles(&reader->view),
                               reader->view.reading->drawing == TRW_POINTS ? entries : 0, entries,
                               (double)rule->confidence * entries, *rule, run, has_outside_faces});
        add_once(scratch, &used, reader->rules);
    }
    if (own.triangles + own.points == 0)
        return;
    if (!belongs_to_find(all, chain)) {
        trw_end_find(all, scratch);
        if (!(all->found = trw_new(all->task, trw_found_meshes, 1)))
            return;
        all->found->scan = all->shared;
    }
    trw_append(all->task, &all->found->chains, chain);
    for (size_t i = 0; i < used.layouts.count; i++)
        add_once(all->task, all->found, used.layouts.items[i]);
    all->found_end = chain.end;
    add_contents(&all->total, &own);
}
