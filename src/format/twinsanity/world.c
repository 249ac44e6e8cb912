// Each chunk has an origin of its own. Its links say where its neighbours lie from there.

#include "base/cache.h"
#include "base/text.h"
#include "format/twinsanity/models.h"
#include "format/twinsanity/scenery.h"
#include "tree/node.h"

typedef struct known_links {
    trw_twin_links links;
    const char *path; // as the chunk gives it, for putting chunks in order
} known_links;

typedef struct place {
    const trw_node *node;
    const known_links *known;
    trw_matrix matrix;
} place;

typedef struct world {
    TRW_LIST(place) places;
    trw_map by_node;
} world;

static const trw_node *find_linked(trw_task *task, const trw_node *from, const char *stem)
{
    const char *path = trw_format_text(task, "%s.%s", stem, trw_extension(trw_node_name(from)));
    const trw_node *node = trw_find_nearby(task, from, path);
    node = node ? node : trw_find_below(task, trw_node_parent(from), trw_base_name(path));
    return node && trw_node_format(task, node) == trw_node_format(task, from) ? node : NULL;
}

// This works from the file's bytes, since it is asked while files are being opened.
static const void *read_links(trw_task *task, const void *node, uint64_t detail)
{
    (void)detail;
    known_links *known = trw_new(task, known_links, 1);
    trw_task scratch = trw_task_begin(task);
    trw_file file = {.source = trw_node_bytes(&scratch, node)};
    trw_twin_chunk chunk = {&file, .holds_scenery = true};
    if (known && file.source && trw_twin_read_sections(&scratch, &chunk)) {
        const trw_twin_item *item = trw_twin_item_in(&chunk, TRW_TWIN_LINKS, 0);
        if (item) {
            trw_reader bytes = trw_twin_load(task, item);
            trw_twin_read_links(&bytes, &known->links);
        }
    }
    trw_task_join(task, &scratch);
    if (task->status == TROWEL_SYSTEM || !trw_clear_failure(task) ||
        !known) // making the level reports what is broken
        return NULL;
    for (size_t i = 0; i < known->links.count; i++)
        known->links.items[i].node = find_linked(task, node, known->links.items[i].path);
    known->path = "";
    for (const trw_node *each = node; each; each = trw_node_parent(each))
        known->path = trw_format_text(task, "%s/%s", trw_node_name(each), known->path);
    return known;
}

static const trw_cached_kind cached_links = {.build = read_links, .is_kept = true};

static void add_place(trw_task *task, world *all, const trw_node *node, trw_matrix matrix)
{
    if (trw_map_add(task, &all->by_node, (uintptr_t)node, all->places.count) != all->places.count)
        return;
    place added = {node, trw_cached(task, &cached_links, node, 0), matrix};
    trw_append(task, &all->places, added);
}

// Breadth first, so that each chunk is reached by the fewest links.
static world explore(trw_task *task, const trw_node *start)
{
    world all = {0};
    add_place(task, &all, start, trw_matrix_from(TRW_NO_TRANSFORM));
    for (size_t i = 0; i < all.places.count && trw_ok(task); i++) {
        place from = all.places.items[i];
        for (size_t k = 0; k < from.known->links.count; k++) {
            const trw_twin_link *link = &from.known->links.items[k];
            if (link->node)
                add_place(task, &all, link->node, trw_matrix_multiply(&from.matrix, &link->matrix));
        }
    }
    return all;
}

typedef TRW_LIST(size_t) place_numbers;

// For each place, those that link to it.
static place_numbers *reverse_links(trw_task *task, const world *all)
{
    place_numbers *sources = trw_new(task, place_numbers, all->places.count);
    for (size_t i = 0; sources && i < all->places.count; i++) {
        const trw_twin_links *links = &all->places.items[i].known->links;
        for (size_t k = 0; k < links->count; k++) {
            if (links->items[k].node)
                trw_append(
                    task, &sources[trw_map_get(&all->by_node, (uintptr_t)links->items[k].node)], i);
        }
    }
    return sources;
}

// Its circle is the places that lead back to it.
static bool is_first_of_its_circle(trw_task *task, const world *all)
{
    const place *places = all->places.items;
    const place_numbers *sources = reverse_links(task, all);
    size_t *circle = trw_new(task, size_t, all->places.count);
    bool *is_in_circle = trw_new(task, bool, all->places.count);
    if (!sources || !circle || !is_in_circle)
        return false;
    is_in_circle[0] = true;
    for (size_t i = 0, count = 1; i < count; i++) {
        if (strcmp(places[circle[i]].known->path, places[0].known->path) < 0)
            return false;
        for (size_t k = 0; k < sources[circle[i]].count; k++) {
            size_t source = sources[circle[i]].items[k];
            if (!is_in_circle[source])
                circle[count++] = source;
            is_in_circle[source] = true;
        }
    }
    return true;
}

bool trw_twin_heads_a_world(trw_task *task, const trw_node *chunk)
{
    if (trw_node_is_input(chunk))
        return true;
    trw_task scratch = trw_task_begin(task);
    world all = explore(&scratch, chunk);
    bool heads = all.places.count > 1 && is_first_of_its_circle(&scratch, &all);
    return trw_task_join(task, &scratch) && heads;
}

static void report_links(trw_twin_build *build, const known_links *known)
{
    const trw_twin_item *item = trw_twin_item_in(build->chunk, TRW_TWIN_LINKS, 0);
    if (item) {
        trw_reader bytes = trw_twin_load(build->task, item);
        trw_twin_read_links(&bytes, &(trw_twin_links){0});
        trw_twin_skip_if_broken(build, item);
    }
    for (size_t i = 0; i < known->links.count; i++) {
        if (!known->links.items[i].node)
            trw_warn(build->task, "%s links to the chunk %.200s, which was not found",
                     build->chunk->file->name, known->links.items[i].path);
    }
}

void trw_twin_add_world(trw_twin_build *build)
{
    trw_task *task = build->task;
    world all = explore(task, build->chunk->file->node);
    for (size_t i = 0; i < all.places.count && trw_ok(task); i++) {
        const place *each = &all.places.items[i];
        const trw_file *file = trw_node_open(task, each->node);
        if (!file) {
            trw_prefix_failure(task, "%s is left out", trw_node_name(each->node));
            trw_report_and_continue(task);
            continue;
        }
        trw_transform transform;
        trw_matrix_split(&each->matrix, &transform);
        trw_twin_enter(build, file->state);
        report_links(build, each->known);
        trw_twin_add_level(build, trw_twin_add_object(build, trw_stem(task, file->name), TRW_NONE,
                                                      TRW_NONE, transform));
    }
}
