// Runs the writers, from the innermost file outwards. A file's new bytes are an edit to its
// container, and so on up to the files on disk.

#include "job/pack/apply.h"

#include "base/pool.h"
#include "job/names.h"
#include "job/pack/mod_files.h"
#include "job/pack/trees.h"
#include "tree/open.h"

// A file that changes, or whose writer has work to do.
typedef struct changed_file {
    trowel *session;
    const trw_node *node;
    unsigned level; // how many containers it lies in
    bool is_written;
    bool is_finished;
    trw_found_edits edits;
    trw_patches patches;
} changed_file;

typedef struct changed_files {
    trw_pack *job;
    trw_task *task; // holds what is needed only until all are finished
    TRW_LIST(changed_file *) all;
    trw_map by_key;
    TRW_LIST(changed_file *) batch;
    trw_written_file *results; // of the batch
} changed_files;

static changed_file *changed_file_of(changed_files *files, trowel *session, const trw_node *node)
{
    trw_task *task = files->task;
    size_t at = trw_map_add(task, &files->by_key, trw_node_key(node), files->all.count);
    if (at != files->all.count)
        return at == TRW_ABSENT ? NULL : files->all.items[at];
    changed_file added = {session, .node = node};
    for (const trw_node *above = node->parent; above; above = above->parent)
        added.level += above->kind == TROWEL_FILE;
    changed_file *kept = trw_copy(task, &added, sizeof added);
    return kept && trw_append(task, &files->all, kept) ? kept : NULL;
}

static bool refuse_late_edit(changed_files *files, const changed_file *file, const char *origin)
{
    return trw_fail(files->task, TROWEL_REFUSED,
                    "%s changes %s, which other edits have rebuilt already; pack it on its own",
                    origin, file->node->name);
}

static void add_patches(changed_files *files, const trw_file_patch *patches, size_t count)
{
    for (size_t first = 0, end = 0; first < count && trw_ok(files->task); first = end) {
        const trw_node *node = patches[first].node;
        while (end < count && patches[end].node == node)
            end++;
        changed_file *file = changed_file_of(files, trw_session_of(files->job, node), node);
        if (!file || !trw_reserve(files->task, &file->patches, file->patches.count + end - first))
            return;
        if (file->is_finished)
            refuse_late_edit(files, file, patches[first].patch.origin);
        for (size_t i = first; i < end; i++)
            file->patches.items[file->patches.count++] = patches[i].patch;
    }
}

static void count_changes(trw_pack *job, const trw_node *node, size_t count)
{
    uint64_t key = trw_node_key(node);
    size_t earlier = trw_map_add(job->task, &job->change_counts, key, 0);
    trw_map_set(job->task, &job->change_counts, key, earlier + count);
    const char *path = earlier == 0 ? trw_name_node(job->task, job->call->session, node).path : "";
    // A file outside the input, such as a cue sheet's track, has only this computer's path.
    if (*path && *path != '/')
        trw_append(job->task, &job->mod.changed, path);
}

// ---- The writers ----

static void write_one(void *context, size_t index)
{
    const changed_files *files = context;
    const changed_file *file = files->batch.items[index];
    if (!files->job->call->is_cancelled)
        files->results[index] = trw_write_file(files->job, file->session, file->node, &file->edits);
}

static void write_batch(changed_files *files)
{
    files->results = trw_new(files->task, trw_written_file, files->batch.count);
    if (!files->results)
        return;
    trw_parallel_for(files->task->pool, files->batch.count, write_one, files);
    for (size_t b = 0; b < files->batch.count; b++) {
        changed_file *file = files->batch.items[b];
        const trw_written_file *result = &files->results[b];
        file->is_written = true;
        file->is_finished = !result->is_well;
        if (!result->is_well)
            continue;
        for (size_t i = 0; i < result->altered.count; i++)
            count_changes(files->job, result->altered.items[i], 1);
        if (result->plain.count)
            trw_add_plain_files(files->job, file->node, &result->plain);
        else
            add_patches(files, result->patches.items, result->patches.count);
    }
}

// ---- Passing a file's new bytes upwards ----

static void add_to_container(changed_files *files, const changed_file *member,
                             const trw_source *changed)
{
    trw_pack *job = files->job;
    const char *origin = member->patches.items->origin;
    changed_file *container = changed_file_of(files, member->session, member->node->container);
    if (!container || container->is_finished)
        return;
    if (container->is_written) {
        refuse_late_edit(files, container, origin);
        return;
    }
    trw_task task = trw_task_begin(&container->session->task);
    trw_found_edit edit = {TRW_EDIT_MEMBER, container->session,
                           trw_same_node_in(&task, job, container->session, member->node), origin,
                           .bytes = changed};
    if (trw_task_join(files->task, &task))
        trw_append(files->task, &container->edits, trw_copy(files->task, &edit, sizeof edit));
}

static void note_stale_format(trw_pack *job, const trw_format *changed)
{
    const trw_format *stale = changed && changed->writer ? changed->writer->refreshes : NULL;
    for (size_t i = 0; i < job->stale_formats.count; i++)
        stale = job->stale_formats.items[i] == stale ? NULL : stale;
    if (stale)
        trw_append(job->task, &job->stale_formats, stale);
}

static bool is_only_in_storage(const trw_pack *job, const trw_node *member)
{
    const trw_writer *writer = member->container->format ? member->container->format->writer : NULL;
    return writer && writer->is_only_storage && (!writer->rebuild || job->flags & TROWEL_PATCH);
}

static bool resizes_a_part(const changed_file *file)
{
    for (size_t i = 0; i < file->patches.count; i++) {
        const trw_patch *patch = &file->patches.items[i];
        if (patch->content->size != patch->size && patch->size != file->node->size)
            return true;
    }
    return false;
}

// Gives whether there are new patches, which then live in `task`.
static bool update_tables(trw_task *task, changed_file *file)
{
    const trw_format *format = trw_node_format(task, file->node);
    if (!format || !format->writer || !format->writer->update_tables || !resizes_a_part(file))
        return false;
    const trw_file *open = trw_node_open(task, file->node);
    trw_patches applied = {0};
    if (!open || !format->writer->update_tables(task, open, &file->patches, &applied))
        return false;
    file->patches = applied;
    return true;
}

static void finish(changed_files *files, changed_file *file)
{
    trw_pack *job = files->job;
    file->is_finished = true;
    if (file->patches.count == 0)
        return;
    count_changes(job, file->node, file->patches.count);
    trw_task task = trw_task_begin(&file->session->task);
    note_stale_format(job, trw_node_format(&task, file->node));
    const trw_source *old = trw_borrowed_bytes(job->task, file->node);
    size_t count = file->patches.count;
    bool is_merged = old && trw_merge_patches(&task, old, &file->patches);
    bool is_updated = is_merged && update_tables(&task, file);
    is_merged &= trw_ok(&task);
    trw_pack_report(job, &task, file->node);
    // Only new tables, and patches that overlap, leave bytes of their own in the task.
    if (is_merged && (is_updated || file->patches.count < count))
        is_merged = trw_pack_keep_task(job, &task);
    else
        trw_task_end(&task);
    trw_node_forget(task.cache, file->node);
    const trw_source *changed =
        is_merged ? trw_apply_patches(job->task, old, &file->patches) : NULL;
    if (changed && (file->node->disk_name || is_only_in_storage(job, file->node)))
        trw_add_mod_file(job, file->node, old, changed);
    else if (changed)
        add_to_container(files, file, changed);
}

// A writer may change a companion, so a level's files are finished only when all are written.
static bool take_deepest_level(changed_files *files)
{
    bool any_is_left = false;
    unsigned level = 0;
    for (size_t i = 0; i < files->all.count; i++) {
        const changed_file *file = files->all.items[i];
        any_is_left |= !file->is_finished;
        level = file->is_finished ? level : TRW_MAX(level, file->level);
    }
    files->batch.count = 0;
    for (size_t i = 0; i < files->all.count; i++) {
        changed_file *file = files->all.items[i];
        if (file->level == level && file->edits.count && !file->is_written)
            trw_append(files->task, &files->batch, file);
    }
    write_batch(files);
    for (size_t i = 0; files->batch.count == 0 && i < files->all.count; i++) {
        if (files->all.items[i]->level == level && !files->all.items[i]->is_finished)
            finish(files, files->all.items[i]);
    }
    return any_is_left && trw_ok(files->task) && trw_ok(files->job->task);
}

// A member that the user gave is one patch over all of the old one.
static void enter(changed_files *files, trw_found_edit *edit)
{
    const trw_node *node = edit->node;
    if (edit->kind == TRW_EDIT_MEMBER) {
        add_patches(files,
                    &(trw_file_patch){node, {edit->origin, 0, node->size, .content = edit->bytes}},
                    1);
        return;
    }
    changed_file *file =
        changed_file_of(files, edit->session, trw_is_asset(node) ? node->container : node);
    if (file)
        trw_append(files->task, &file->edits, edit);
}

bool trw_pack_apply(trw_pack *job, const trw_found_edits *edits, const trw_file_patches *patches)
{
    trw_task task = trw_task_begin(job->task);
    changed_files files = {job, .task = &task};
    for (size_t i = 0; i < edits->count; i++)
        enter(&files, edits->items[i]);
    add_patches(&files, patches->items, patches->count);
    while (take_deepest_level(&files))
        continue;
    trw_task_join(job->task, &task);
    return trw_pack_is_well(job) && trw_complete_mod_files(job);
}
