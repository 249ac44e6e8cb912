#include "job/walk.h"

#include "base/pool.h"
#include "base/text.h"
#include "job/only.h"
#include "tree/open.h"
#include "tree/registry.h"

// For the progress bar: what a node costs before its first byte.
enum { MIN_WEIGHT = 16384 };
#define ROUNDING 1e-8 // more than the offsets of its children can overshoot a node's end

// The nodes of one level: the children of a visit, or the starting places.
typedef struct level {
    const trw_walk *walk;
    const trw_visit *above;
    const trw_named_node *starts;
    const trw_node *const *children;
    unsigned wanted;
    double share_per_weight;
    const double *offsets; // for a shard: where each node starts in the walk, from 0 to 1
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

static const trw_node *node_at(const level *nodes, size_t index)
{
    return nodes->above ? nodes->children[index] : nodes->starts[index].node;
}

static uint32_t shard_at(const trw_walk *walk, double offset)
{
    uint32_t count = TRW_MAX(walk->shard.count, 1);
    return (uint32_t)TRW_MIN(offset * count, count - 1);
}

// The nodes take up `share` of the walk, from `offset` on.
static void run_level(trw_task *task, level *nodes, size_t count, double offset, double share)
{
    const trw_walk *walk = nodes->walk;
    double weight = 0;
    for (size_t i = 0; i < count; i++)
        weight += weight_of(node_at(nodes, i));
    nodes->share_per_weight = share / weight;
    if (walk->shard.count > 1) {
        double *offsets = trw_new(task, double, count + 1);
        if (!offsets) {
            trw_call_report(walk->call, task, "");
            return;
        }
        offsets[0] = offset;
        for (size_t i = 0; i < count; i++)
            offsets[i + 1] = offsets[i] + nodes->share_per_weight * weight_of(node_at(nodes, i));
        nodes->offsets = offsets;
    }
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
    // An asset belongs to the shard that it starts in, and anything else to all that it reaches.
    double offset = nodes->offsets ? nodes->offsets[index] : 0;
    bool has_length = nodes->offsets && !trw_is_asset(node_at(nodes, index));
    uint32_t last_shard =
        shard_at(walk, has_length ? nodes->offsets[index + 1] + ROUNDING : offset);
    if (walk->call->is_cancelled || shard_at(walk, offset) > walk->shard.index ||
        last_shard < walk->shard.index)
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
    level below = {walk, &visit, .children = children.items, .wanted = wanted};
    if (children.count)
        run_level(&task, &below, children.count, offset, share);
    else
        trw_tell_progress(walk->call, share);

    trw_task_end(&task);
    if (nodes->above && last_shard == walk->shard.index)
        trw_node_forget(task.cache, node);
}

void trw_walk_from(const trw_walk *walk, trw_named_nodes places)
{
    trw_task task = trw_call_task(walk->call);
    level top = {walk, .starts = places.items, .wanted = TRW_MEMBERS | TRW_ASSETS};
    if (places.count)
        run_level(&task, &top, places.count, 0, 1);
    trw_task_end(&task);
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
