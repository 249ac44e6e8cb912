#include "job/walk.h"
#include "job/names.h"

#include "base/pool.h"
#include "base/sort.h"
#include "base/text.h"
#include "job/only.h"
#include "tree/open.h"
#include "tree/registry.h"

// For the progress bar: what a node costs before its first byte.
enum { MIN_WEIGHT = 16384 };
#define ROUNDING 1e-8 // more than the offsets of its children can overshoot a node's end

// A node that waits for its visit.
typedef struct step {
    const trw_node *node;
    const trw_visit *above;      // NULL for a starting node
    const trw_named_node *start; // which has this
    unsigned wanted;
    double offset, share; // its stretch of the walk, which runs from 0 to 1
    uint64_t position;    // of its bytes, where steps are sorted by that
    bool is_visited;
} step;

// The children of a visit, or the starting nodes.
typedef struct level {
    const trw_walk *walk;
    TRW_LIST(step) steps;
} level;

static void take_step(void *context, size_t index);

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

static uint32_t shard_at(const trw_walk *walk, double offset)
{
    uint32_t count = TRW_MAX(walk->shard.count, 1);
    return (uint32_t)TRW_MIN(offset * count, count - 1);
}

// An asset belongs to the shard that it starts in, and anything else to all that it reaches.
static uint32_t last_shard_of(const trw_walk *walk, const step *own)
{
    return shard_at(walk,
                    trw_is_asset(own->node) ? own->offset : own->offset + own->share + ROUNDING);
}

static bool is_due(const trw_walk *walk, const step *own)
{
    return !walk->call->is_cancelled && shard_at(walk, own->offset) <= walk->shard.index &&
           last_shard_of(walk, own) >= walk->shard.index;
}

// The steps from `first` on take up `share` of the walk, from `offset` on.
static void share_out(level *nodes, size_t first, double offset, double share)
{
    double weight = 0;
    for (size_t i = first; i < nodes->steps.count; i++)
        weight += weight_of(nodes->steps.items[i].node);
    for (size_t i = first; i < nodes->steps.count; i++) {
        step *each = &nodes->steps.items[i];
        each->offset = offset;
        each->share = share / weight * weight_of(each->node);
        offset += each->share;
    }
}

static void run_level(level *nodes)
{
    const trw_walk *walk = nodes->walk;
    trw_parallel_for(walk->is_in_order ? NULL : walk->call->session->task.pool, nodes->steps.count,
                     take_step, nodes);
}

// Trouble in what the user did not ask for is no failure, but it may hide what they did ask for.
static void report(const trw_walk *walk, trw_task *task, const trw_visit *visit)
{
    if (!visit->is_selected) {
        trw_drop_notes(task);
        if (!trw_ok(task) && trw_clear_failure(task))
            trw_warn(task, "%s", task->message);
    }
    trw_call_report(walk->call, task, visit->named.path);
}

static void add_children(trw_task *task, level *below, const trw_visit *visit, unsigned wanted)
{
    const trw_node *node = visit->named.node;
    // A file stays open while its entries are walked.
    if (node->kind == TROWEL_FILE ? !trw_node_open(task, node)
                                  : node->disk_name && !trw_list_disk_folder(task, node))
        return;
    trw_nodes children = trw_listed_children(node);
    if (wanted & TRW_MEMBERS)
        trw_pair_companions(task, children);
    const trw_visit *above = trw_copy(task, visit, sizeof *visit);
    for (size_t i = 0; above && i < children.count; i++) {
        if (is_wanted(below->walk, children.items[i], wanted))
            trw_append(task, &below->steps, (step){children.items[i], above, .wanted = wanted});
    }
}

static bool is_selected(trw_task *task, const trw_walk *walk, const trw_visit *above,
                        const trw_named_node *named)
{
    if (!walk->obeys_only || (above && above->is_selected))
        return true;
    if (trw_only_selects(task, named->path))
        return true;
    return trw_is_asset(named->node) && trw_only_selects(task, trw_output_name(task, named, 0));
}

// Adds the steps that follow from it to `below`.
static void visit_node(trw_task *task, step own, level *below)
{
    const trw_walk *walk = below->walk;
    trw_visit visit = {
        .named = own.above ? trw_name_child(task, &own.above->named, own.node) : *own.start,
        .depth = own.above ? own.above->depth + 1 : 0,
        .wanted = own.wanted,
    };
    visit.is_selected = is_selected(task, walk, own.above, &visit.named);

    unsigned wanted = trw_ok(task) ? walk->visit(task, walk, &visit) : 0;
    size_t first = below->steps.count;
    if (wanted && trw_ok(task))
        add_children(task, below, &visit, wanted);
    report(walk, task, &visit);
    share_out(below, first, own.offset, own.share);
    if (below->steps.count == first)
        trw_tell_progress(walk->call, own.share);
}

// ---- A container within a compressed file is read from front to back, across its folders. ----

bool trw_lies_in_compressed_file(const trw_node *node)
{
    while ((node = node->container) != NULL) {
        if (node->format && node->format->unpack)
            return true;
    }
    return false;
}

// Members may lie in different views of one image. One that is joined from pieces comes last.
static uint64_t position_of(const trw_entry *member)
{
    if (!member->source || member->size == member->source->size)
        return UINT64_MAX - 1;
    uint64_t offset = member->offset;
    for (const trw_source *source = member->source; source && source->locate;)
        source = source->locate(source, &offset);
    return offset;
}

static int compare_positions(const void *a, const void *b)
{
    uint64_t first = ((const step *)a)->position;
    uint64_t second = ((const step *)b)->position;
    return (first > second) - (first < second);
}

static void put_in_stored_order(trw_task *task, const trw_node *container, level *below)
{
    trw_task lent = trw_task_begin(task); // without the file, the order is only slower
    const trw_file *file = trw_node_open(&lent, container);
    for (size_t i = 0; file && i < below->steps.count; i++) {
        step *each = &below->steps.items[i];
        bool is_folder = each->node->kind == TROWEL_FOLDER;
        each->position =
            is_folder ? UINT64_MAX : position_of(&file->entries.items[each->node->entry]);
        each->is_visited = is_folder && trw_ok(task) && is_due(below->walk, each);
        if (each->is_visited) {
            trw_drop_notes(task); // they have been reported
            visit_node(task, *each, below);
        }
    }
    trw_task_end(&lent);
    trw_sort(below->steps.items, below->steps.count, sizeof(step), compare_positions);
}

static void take_step(void *context, size_t index)
{
    const level *nodes = context;
    const trw_walk *walk = nodes->walk;
    const step *own = &nodes->steps.items[index];
    if (!is_due(walk, own))
        return;
    trw_task task = trw_call_task(walk->call);
    level below = {.walk = walk};
    if (!own->is_visited)
        visit_node(&task, *own, &below);
    if (below.steps.count > 0 && own->node->kind == TROWEL_FILE && !walk->is_in_order &&
        trw_ok(&task) && trw_lies_in_compressed_file(own->node))
        put_in_stored_order(&task, own->node, &below);
    run_level(&below);
    if (walk->leave)
        walk->leave(walk, own->node);

    trw_task_end(&task);
    if (own->above && last_shard_of(walk, own) == walk->shard.index)
        trw_node_forget(task.cache, own->node);
}

void trw_walk_from(const trw_walk *walk, trw_named_nodes starts)
{
    trw_task task = trw_call_task(walk->call);
    level top = {.walk = walk};
    for (size_t i = 0; i < starts.count; i++)
        trw_append(&task, &top.steps,
                   (step){starts.items[i].node, .start = &starts.items[i],
                          .wanted = TRW_MEMBERS | TRW_ASSETS});
    trw_call_report(walk->call, &task, "");
    share_out(&top, 0, 0, 1);
    run_level(&top);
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
    return !task->options->no_scan && visit->named.node->size > 0 &&
           (visit->is_selected || trw_only_may_select_finds(task, visit->named.path));
}

unsigned trw_seek_assets(trw_task *task, const trw_visit *visit, const trw_file **file)
{
    const trw_node *node = visit->named.node;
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
    bool takes_members = node->listing->asset_count == 0 || (*file)->format->role == TRW_SCANNED;
    // The pieces of a file that has assets of its own are taken only by name.
    takes_members |= !visit->is_selected && trw_only_leads_into(task, visit->named.path);
    return takes_members ? TRW_MEMBERS | TRW_ASSETS : TRW_ASSETS;
}
