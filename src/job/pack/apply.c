// Runs the writers, from the innermost file outwards. A file's new bytes are an edit to its
// container, and so on up to the files on disk.

#include <stdlib.h>

#include "base/pool.h"
#include "job/pack/pack.h"
#include "tree/open.h"

// A file that changes, or whose writer has work to do.
typedef struct station {
    trw_task *task;
    trowel *session;
    const trw_node *node;
    unsigned level; // how many containers it lies in
    trw_pendings edits;
    trw_patches patches;
    bool is_written;
    bool is_finished;
} station;

typedef TRW_LIST(station *) stations;

typedef struct route {
    trw_pack *job;
    stations all;
    trw_map by_key;
    stations batch;
} route;

static station *station_of(route *way, trowel *session, const trw_node *node)
{
    trw_task *task = way->job->task;
    size_t at = trw_map_add(task, &way->by_key, trw_node_key(task, node), way->all.count);
    if (at != way->all.count)
        return at == TRW_ABSENT ? NULL : way->all.items[at];
    station added = {trw_pack_task(way->job, session), session, .node = node};
    for (const trw_node *above = node->parent; above; above = above->parent)
        added.level += above->kind == TROWEL_FILE;
    station *kept = trw_copy(task, &added, sizeof added);
    return kept && trw_append(task, &way->all, kept) ? kept : NULL;
}

static bool refuse_late_edit(route *way, const station *file, const char *origin)
{
    return trw_fail(way->job->task, TROWEL_REFUSED,
                    "%s changes %s, which other edits have rebuilt already; pack it on its own",
                    origin, file->node->name);
}

static bool hand_over_patches(route *way, const trw_pending *pending)
{
    station *file = NULL;
    for (size_t i = 0; i < pending->edit.patches.count; i++) {
        const trw_file_patch *each = &pending->edit.patches.items[i];
        if (!file || file->node != each->node)
            file = station_of(way, pending->session, each->node);
        if (!file || !trw_append(way->job->task, &file->patches, each->patch))
            return false;
        if (file->is_finished)
            return refuse_late_edit(way, file, each->patch.origin);
    }
    return true;
}

static void count_changes(trw_pack *job, const trw_node *node, size_t count)
{
    uint64_t key = trw_node_key(job->task, node);
    size_t earlier = trw_map_add(job->task, &job->change_counts, key, 0);
    trw_map_set(job->task, &job->change_counts, key, earlier + count);
}

// ---- The hooks ----

static bool can_take(trw_task *task, const trw_edit *edit)
{
    const trw_format *format = edit->file->format;
    bool is_member = edit->kind == TRW_EDIT_MEMBER;
    if (is_member ? format->writer && format->writer->rebuild : trw_hook_for(edit) != NULL)
        return true;
    return trw_fail(task, TROWEL_REFUSED, "%s cannot go back, because %s (%s) has no writer%s",
                    edit->origin, edit->file->name, format->name,
                    is_member ? "; extract it, and pack into the extracted folder" : "");
}

static void write_asset(trw_pending *pending)
{
    trw_task *task = pending->task;
    trw_edit *edit = &pending->edit;
    if (can_take(task, edit) && edit->kind != TRW_EDIT_MEMBER &&
        !trw_hook_for(edit)(task, edit->file, edit))
        trw_set_failure(task, TROWEL_REFUSED, "its writer cannot store it");
    if (!trw_ok(task) && !strstr(task->message, edit->origin))
        trw_prefix_failure(task, "%s", edit->origin);
}

static int compare_edits(const void *first, const void *second)
{
    const trw_edit *a = *(trw_edit *const *)first;
    const trw_edit *b = *(trw_edit *const *)second;
    if (!a->entry || !b->entry)
        return a->entry ? -1 : b->entry ? 1 : strcmp(a->picture.new_name, b->picture.new_name);
    return (a->entry > b->entry) - (a->entry < b->entry);
}

// Edits that were made with other options see the file through another session, and go separately.
static void rebuild(const station *file)
{
    size_t count = file->edits.count;
    trw_edit **edits = trw_new(file->task, trw_edit *, count);
    for (size_t i = 0; edits && i < count; i++) {
        trw_edit *edit = edits[i] = &file->edits.items[i]->edit;
        // `rebuild` adds to these lists, and a list can grow only in the task that holds it.
        edit->patches.capacity = edit->patches.count;
        edit->patches.items =
            trw_copy(file->task, edit->patches.items, edit->patches.count * sizeof(trw_file_patch));
        if (!edit->patches.items)
            edit->patches.count = 0;
    }
    if (edits)
        qsort(edits, count, sizeof *edits, compare_edits);
    for (size_t first = 0, end = 0; edits && first < count && trw_ok(file->task); first = end) {
        const trw_file *open = edits[first]->file;
        while (end < count && edits[end]->file == open)
            end++;
        if (open->format->writer->rebuild &&
            !open->format->writer->rebuild(file->task, open,
                                           &(trw_edits){edits + first, end - first}))
            trw_set_failure(file->task, TROWEL_REFUSED, "it cannot be rebuilt");
    }
}

static void run_hooks(void *context, size_t index)
{
    const station *file = ((const route *)context)->batch.items[index];
    bool all_are_written = true;
    for (size_t i = 0; i < file->edits.count; i++) {
        trw_pending *pending = file->edits.items[i];
        write_asset(pending);
        all_are_written &= trw_ok(pending->task);
    }
    if (all_are_written)
        rebuild(file);
}

static void write_batch(route *way)
{
    trw_pack *job = way->job;
    trw_parallel_for(job->task->pool, way->batch.count, run_hooks, way);
    for (size_t b = 0; b < way->batch.count; b++) {
        station *file = way->batch.items[b];
        bool is_well = trw_ok(file->task);
        bool changes = false;
        file->is_written = true;
        for (size_t i = 0; i < file->edits.count; i++) {
            const trw_pending *pending = file->edits.items[i];
            trw_pack_report(job, pending->task, pending->node);
            is_well &= trw_ok(pending->task);
            changes |= pending->edit.patches.count > 0;
            if (pending->edit.kind == TRW_EDIT_MEMBER && pending->edit.member.is_altered)
                count_changes(job, pending->node, 1);
        }
        if (is_well && !changes)
            trw_warn(file->task, "%s differs, but in nothing that the file can store",
                     file->edits.items[0]->edit.origin);
        trw_pack_report(job, file->task, file->node);
        file->is_finished = !is_well;
        for (size_t i = 0; is_well && i < file->edits.count; i++)
            hand_over_patches(way, file->edits.items[i]);
    }
}

// ---- Passing a file's new bytes upwards ----

static bool add_file_on_disk(trw_pack *job, const station *file, const trw_source *old,
                             const trw_source *changed)
{
    trw_task *task = job->task;
    size_t at =
        trw_map_add(task, &job->file_by_key, trw_node_key(task, file->node), job->files.count);
    if (at == job->files.count)
        return trw_append(task, &job->files,
                          (trw_packed_file){file->node, old, .changed = changed});
    if (at != TRW_ABSENT)
        job->files.items[at].changed = changed;
    return trw_ok(task);
}

static bool add_to_container(route *way, const station *member, const trw_source *changed)
{
    trw_pack *job = way->job;
    const char *origin = member->patches.items->origin;
    station *container = station_of(way, member->session, member->node->container);
    if (!container || container->is_finished)
        return false;
    if (container->is_written)
        return refuse_late_edit(way, container, origin);
    trw_task *task = trw_pack_task(job, container->session);
    const trw_node *node =
        task ? trw_pack_counterpart(task, container->session, member->node) : NULL;
    const trw_file *file = node ? trw_node_open(task, node->container) : NULL;
    if (!file) {
        if (task)
            trw_pack_report(job, task, member->node);
        return false;
    }
    trw_edit edit = {TRW_EDIT_MEMBER, file,       &file->entries.items[node->entry],
                     origin,          job->flags, .member = {.bytes = changed}};
    trw_pending *pending =
        trw_copy(job->task, &(trw_pending){task, edit, container->session, node}, sizeof *pending);
    return pending && trw_append(job->task, &container->edits, pending);
}

static void note_fed_format(trw_pack *job, const trw_format *format)
{
    for (size_t i = 0; i < job->fed_formats.count; i++) {
        if (job->fed_formats.items[i] == format)
            return;
    }
    trw_append(job->task, &job->fed_formats, format);
}

static void finish(route *way, station *file)
{
    file->is_finished = true;
    if (file->patches.count == 0)
        return;
    count_changes(way->job, file->node, file->patches.count);
    const trw_format *format = trw_node_format(file->task, file->node);
    const trw_source *old = trw_node_bytes(file->task, file->node);
    const trw_source *changed = old ? trw_apply_patches(file->task, old, &file->patches) : NULL;
    trw_pack_report(way->job, file->task, file->node);
    if (changed && format && format->writer && format->writer->refreshes)
        note_fed_format(way->job, format->writer->refreshes);
    if (changed && file->node->disk_name)
        add_file_on_disk(way->job, file, old, changed);
    else if (changed)
        add_to_container(way, file, changed);
}

// A writer may change a companion, so a level's files are finished only when all are written.
static bool take_deepest_level(route *way)
{
    bool any_is_left = false;
    unsigned level = 0;
    for (size_t i = 0; i < way->all.count; i++) {
        const station *file = way->all.items[i];
        any_is_left |= !file->is_finished;
        level = file->is_finished ? level : TRW_MAX(level, file->level);
    }
    way->batch.count = 0;
    for (size_t i = 0; i < way->all.count; i++) {
        station *file = way->all.items[i];
        if (file->level == level && file->edits.count && !file->is_written)
            trw_append(way->job->task, &way->batch, file);
    }
    write_batch(way);
    for (size_t i = 0; way->batch.count == 0 && i < way->all.count; i++) {
        if (way->all.items[i]->level == level && !way->all.items[i]->is_finished)
            finish(way, way->all.items[i]);
    }
    return any_is_left && trw_ok(way->job->task);
}

// An edit with no file is a whole new one, and one with patches has been written already.
static void enter(route *way, trw_pending *pending)
{
    trw_edit *edit = &pending->edit;
    edit->flags = way->job->flags;
    if (!edit->file &&
        !trw_splice(pending->task, edit, pending->node, 0, pending->node->size, edit->member.bytes))
        trw_pack_report(way->job, pending->task, pending->node);
    if (!edit->file || edit->patches.count) {
        hand_over_patches(way, pending);
        return;
    }
    station *file = station_of(way, pending->session, edit->file->node);
    if (file)
        trw_append(way->job->task, &file->edits, pending);
}

bool trw_pack_round(trw_pack *job, const trw_pendings *edits)
{
    route way = {.job = job};
    for (size_t i = 0; i < edits->count; i++)
        enter(&way, edits->items[i]);
    while (take_deepest_level(&way))
        continue;
    return trw_pack_is_well(job);
}
