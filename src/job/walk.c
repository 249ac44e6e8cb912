#include "job/walk.h"

#include "base/pool.h"
#include "base/text.h"
#include "job/only.h"
#include "tree/open.h"
#include "tree/registry.h"

// For the progress bar: what a node costs before its first byte.
enum { MIN_WEIGHT = 16384 };

// The nodes of one level: the children of a visit, or the starting places.
typedef struct level {
    const trw_walk *walk;
    const trw_visit *above;
    const trw_named_node *starts;
    const trw_node *const *children;
    unsigned wanted;
    double share_per_weight;
} level;

static void take_step(void *context, size_t index);

const char *trw_extension_of_kind(trowel_kind kind)
{
    return kind == TROWEL_PICTURE ? ".png" : ".glb";
}

static double weight_of(const trw_node *node)
{
    return (double)node->size + MIN_WEIGHT;
}

static bool is_wanted(const trw_walk *walk, const trw_node *node, unsigned wanted)
{
    if (node->kind == TROWEL_FOLDER)
        return !walk->left_out || node->identity != walk->left_out;
    return wanted & (trw_is_asset(node) ? TRW_ASSETS : TRW_MEMBERS);
}

static void run_level(level *nodes, size_t count, double share, double weight)
{
    const trw_walk *walk = nodes->walk;
    nodes->share_per_weight = share / weight;
    trw_parallel_for(walk->is_in_order ? NULL : walk->call->session->task.pool, count, take_step,
                     nodes);
}

// Trouble in what the user did not ask for is no failure, but it may hide what they did ask for.
static void report(const trw_walk *walk, trw_task *task, const trw_visit *visit)
{
    if (!visit->is_selected) {
        task->notes = NULL;
        task->note_count = 0;
        if (!trw_ok(task) && trw_clear_failure(task))
            trw_warn(task, "%s", task->message);
    }
    trw_call_report(walk->call, task, visit->place.path);
}

static trw_node_list wanted_children(trw_task *task, const trw_walk *walk, const trw_node *node,
                                     unsigned wanted)
{
    trw_node_list chosen = {0};
    // A file stays open while its entries are walked.
    if (node->kind == TROWEL_FILE ? !trw_node_open(task, node)
                                  : node->disk_name && !trw_list_disk_folder(task, node))
        return chosen;
    trw_nodes children = trw_listed_children(node);
    if (wanted & TRW_MEMBERS)
        trw_pair_companions(task, children);
    for (size_t i = 0; i < children.count; i++) {
        if (is_wanted(walk, children.items[i], wanted))
            trw_append(task, &chosen, children.items[i]);
    }
    return chosen;
}

static bool is_selected(trw_task *task, const level *nodes, const trw_named_node *place)
{
    if (!nodes->walk->obeys_only || (nodes->above && nodes->above->is_selected))
        return true;
    if (trw_only_selects(task, place->path))
        return true;
    const char *extension = trw_extension_of_kind(place->node->kind);
    return trw_is_asset(place->node) &&
           trw_only_selects(task, trw_format_text(task, "%s%s", place->output, extension));
}

static void take_step(void *context, size_t index)
{
    const level *nodes = context;
    const trw_walk *walk = nodes->walk;
    if (walk->call->is_cancelled)
        return;
    trw_task task = trw_call_task(walk->call);
    trw_visit visit = {.wanted = nodes->wanted};
    if (nodes->above) {
        visit.place = trw_name_child(&task, &nodes->above->place, nodes->children[index]);
        visit.depth = nodes->above->depth + 1;
    } else {
        visit.place = nodes->starts[index];
    }
    const trw_node *node = visit.place.node;
    visit.is_selected = is_selected(&task, nodes, &visit.place);

    unsigned wanted = trw_ok(&task) ? walk->visit(&task, walk, &visit) : 0;
    trw_node_list children = {0};
    if (wanted && trw_ok(&task))
        children = wanted_children(&task, walk, node, wanted);
    report(walk, &task, &visit);

    double share = nodes->share_per_weight * weight_of(node);
    double weight = 0;
    for (size_t i = 0; i < children.count; i++)
        weight += weight_of(children.items[i]);
    level below = {walk, &visit, .children = children.items, .wanted = wanted};
    if (children.count)
        run_level(&below, children.count, share, weight);
    else
        trw_tell_progress(walk->call, share);

    trw_task_end(&task);
    if (nodes->above)
        trw_node_forget(task.cache, node);
}

void trw_walk_from(const trw_walk *walk, trw_named_nodes places)
{
    double weight = 0;
    for (size_t i = 0; i < places.count; i++)
        weight += weight_of(places.items[i].node);
    level top = {walk, .starts = places.items, .wanted = TRW_MEMBERS | TRW_ASSETS};
    if (places.count)
        run_level(&top, places.count, 1, weight);
}

const trw_file *trw_open_with_notes(trw_task *task, const trw_node *node)
{
    const trw_file *file = trw_node_open(task, node);
    if (file)
        trw_copy_notes(task, file->opening);
    return file;
}

static bool is_worth_scanning(trw_task *task, const trw_visit *visit)
{
    return !task->options->no_scan && visit->place.node->size > 0 &&
           (visit->is_selected || trw_only_may_select_finds(task));
}

unsigned trw_seek_assets(trw_task *task, const trw_visit *visit, const trw_file **file)
{
    const trw_node *node = visit->place.node;
    *file = NULL;
    if (node->kind != TROWEL_FILE)
        return node->kind == TROWEL_FOLDER ? visit->wanted : 0;
    if (node->owner && visit->depth > 0)
        return 0;
    if (!trw_node_recognise(task, node) && !is_worth_scanning(task, visit))
        return 0;
    *file = trw_open_with_notes(task, node);
    if (!*file)
        return 0;
    bool takes_members = node->listing->asset_count == 0;
    return takes_members ? TRW_MEMBERS | TRW_ASSETS : TRW_ASSETS;
}
