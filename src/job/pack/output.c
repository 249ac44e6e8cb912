// The output: each changed file or its patch, under a temporary name until all have been read back.

#include "base/text.h"
#include "codec/vcdiff.h"
#include "job/pack/pack.h"
#include "tree/open.h"

// ---- Which files, under which names ----

static void add_companion(trw_pack *job, const trw_node *node)
{
    trw_task *task = job->task;
    size_t count = job->files.count;
    if (trw_map_add(task, &job->file_by_key, trw_node_key(task, node), count) == count)
        trw_append(task, &job->files, (trw_packed_file){node, .old = trw_node_bytes(task, node)});
}

static void add_parts(trw_pack *job, const trw_node *folder, const trw_node *owner)
{
    trw_nodes children = trw_listed_children(folder);
    for (size_t i = 0; i < children.count; i++) {
        if (children.items[i]->kind == TROWEL_FOLDER)
            add_parts(job, children.items[i], owner);
        else if (children.items[i]->owner == owner)
            add_companion(job, children.items[i]);
    }
}

// A file that the user named is of no use without the rest of its pair, or its audio tracks.
static void add_companions(trw_pack *job, const trw_node *top)
{
    trw_task attempt = trw_task_begin(job->task);
    trw_nodes siblings = trw_node_children(&attempt, top->parent);
    trw_clear_failure(&attempt);
    trw_node_list namesakes = {0};
    const char *stem = trw_stem(&attempt, top->name);
    trw_append(&attempt, &namesakes, top);
    for (size_t i = 0; i < siblings.count; i++) {
        if (trw_same_ignoring_case(stem, trw_stem(&attempt, siblings.items[i]->name)))
            trw_append(&attempt, &namesakes, siblings.items[i]);
    }
    trw_pair_companions(&attempt, (trw_nodes){namesakes.items, namesakes.count});
    if (!trw_task_join(job->task, &attempt))
        return;
    const trw_node *owner = top->owner ? top->owner : top;
    size_t changed = job->files.count;
    add_companion(job, owner);
    add_parts(job, top->parent, owner);
    // If none of them was on the list already, the edits went elsewhere.
    bool is_concerned = job->files.count == changed;
    for (size_t i = 0; i < changed; i++) {
        const trw_node *node =
            trw_pack_counterpart(job->task, job->call->session, job->files.items[i].node);
        is_concerned |= node && (node == owner || node->owner == owner);
    }
    job->files.count = is_concerned ? job->files.count : changed;
}

static const char *name_below(trw_task *task, const trw_node *folder, const trw_node *node)
{
    const char *above = trw_node_full_path(task, folder);
    const char *path = trw_node_full_path(task, node);
    size_t length = folder->parent ? strlen(above) : 0;
    return strncmp(path, above, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

// The output mirrors the path from the input's own name on. What lies elsewhere keeps just its
// name.
static const char *output_name(trw_pack *job, const trw_node *node)
{
    const trowel *session = job->call->session;
    const char *name = NULL;
    for (size_t i = 0; !name && i < session->disk_inputs.count; i++) {
        const trw_node *top = session->disk_inputs.items[i].node;
        name = name_below(job->task, top->parent ? top->parent : top, node);
    }
    return trw_format_text(job->task, "%s%s", name ? name : node->disk_name,
                           job->flags & TROWEL_PATCH ? ".xdelta" : "");
}

static const char *path_of(trw_pack *job, const trw_packed_file *file)
{
    return job->folder.path ? trw_format_text(job->task, "%s/%s", job->folder.path, file->name)
                            : file->name;
}

static bool name_outputs(trw_pack *job)
{
    trw_task *task = job->task;
    trw_map names = {0};
    trw_map originals = {0};
    for (size_t i = 0; i < job->files.count; i++)
        trw_map_set(task, &originals, job->files.items[i].node->identity, i);
    for (size_t i = 0; i < job->files.count; i++) {
        trw_packed_file *file = &job->files.items[i];
        file->name = output_name(job, file->node);
        if (trw_map_add(task, &names, trw_hash(file->name, strlen(file->name)), i) != i)
            return trw_fail(task, TROWEL_REFUSED,
                            "two files called %s would change; pack into a folder that holds both",
                            file->name);
        trw_disk_item there = trw_disk_look(task, path_of(job, file));
        if (job->folder.path && there.kind != TRW_DISK_MISSING &&
            trw_map_get(&originals, there.identity) != TRW_ABSENT)
            return trw_fail(task, TROWEL_BAD_REQUEST,
                            "%s is the original, which is never overwritten; choose another folder",
                            path_of(job, file));
    }
    return trw_ok(task);
}

// ---- Writing ----

// Moves the progress bar as it is read, and stops when the user does.
typedef struct watched_source {
    trw_source source;
    const trw_source *inner;
    trw_call *call;
    double share_per_byte;
} watched_source;

static bool read_watched(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                         size_t size)
{
    const watched_source *self = (const watched_source *)source;
    trw_tell_progress(self->call, self->share_per_byte * (double)size);
    if (self->call->is_cancelled)
        return trw_fail(task, TROWEL_CANCELLED, "interrupted, so nothing is written");
    return trw_source_read(task, self->inner, offset, out, size);
}

static bool judge(trw_pack *job, trw_task *task, trw_packed_file *file)
{
    const char *path = path_of(job, file);
    trw_disk_kind there = job->folder.path ? trw_disk_look(task, path).kind : TRW_DISK_MISSING;
    if (there == TRW_DISK_MISSING)
        return true;
    if (there != TRW_DISK_FILE)
        return trw_fail(task, TROWEL_SYSTEM, "cannot write %s: it is there, and is no file", path);
    if (job->task->options->force)
        return true;
    const trw_source *old = trw_disk_open(task, path);
    file->outcome = TROWEL_UNCHANGED;
    return (old && trw_same_bytes(task, old, file->output)) ||
           trw_fail(task, TROWEL_SYSTEM,
                    "%s has other content and is left alone, so nothing is written; "
                    "--force overwrites it",
                    path);
}

static bool prepare(trw_pack *job, trw_packed_file *file, double share_per_byte)
{
    const trw_source *content = file->changed ? file->changed : file->old;
    watched_source watched = {
        {content->size, .read = read_watched}, content, job->call, share_per_byte};
    file->output = trw_copy(job->task, &watched, sizeof watched);
    if (file->output && job->flags & TROWEL_PATCH)
        file->output = trw_vcdiff_make(job->task, file->old, file->output);
    trw_task scratch = trw_task_begin(job->task);
    if (file->output)
        judge(job, &scratch, file);
    return trw_task_join(job->task, &scratch);
}

static bool write_draft(trw_pack *job, trw_packed_file *file)
{
    trw_task *task = job->task;
    file->draft = trw_temp_file_begin(task, path_of(job, file));
    trw_task scratch = trw_task_begin(task);
    bool is_written = file->draft && trw_temp_file_copy(&scratch, file->draft, file->output);
    if (!trw_task_join(task, &scratch) || !is_written)
        return false;
    // It is the bytes on disk that are read back.
    if (file->changed && !(job->flags & TROWEL_PATCH))
        file->changed = trw_disk_open(task, trw_temp_file_path(file->draft));
    return trw_ok(task);
}

bool trw_pack_draft(trw_pack *job)
{
    const trw_named_nodes *tops = &job->call->session->disk_inputs;
    for (size_t i = 0; i < tops->count && !(job->flags & TROWEL_PATCH); i++) {
        if (tops->items[i].node->kind == TROWEL_FILE)
            add_companions(job, tops->items[i].node);
    }
    if (!trw_ok(job->task) || !name_outputs(job))
        return false;
    double total = 1;
    for (size_t i = 0; i < job->files.count; i++)
        total += (double)job->files.items[i].old->size;
    for (size_t i = 0; i < job->files.count; i++) {
        if (!prepare(job, &job->files.items[i], (1 - TRW_PACK_FINDING_SHARE) / total))
            return false;
    }
    for (size_t i = 0; i < job->files.count && !(job->flags & TROWEL_DRY_RUN); i++) {
        trw_packed_file *file = &job->files.items[i];
        if (file->outcome == TROWEL_WRITTEN && !write_draft(job, file))
            return false;
    }
    return trw_pack_is_well(job);
}

bool trw_pack_publish(trw_pack *job)
{
    trw_task *task = job->task;
    for (size_t i = 0; i < job->files.count; i++) {
        const trw_packed_file *file = &job->files.items[i];
        if (file->draft && !trw_temp_file_publish(task, file->draft))
            return false;
        trowel_output told = {trw_pack_path(task, job->call->session, file->node),
                              trw_printable(task, path_of(job, file)), TROWEL_FILE, file->outcome,
                              file->output->size};
        trw_tell(job->call, output, &told);
    }
    return trw_ok(task);
}
