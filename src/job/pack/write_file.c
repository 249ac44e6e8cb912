#include "job/pack/write_file.h"

#include "base/pool.h"
#include "base/sort.h"
#include "job/pack/load.h"
#include "job/pack/trees.h"
#include "tree/open.h"

// A file's task is kept only where that costs less than copying its patches: where they are large,
// and the task holds few edits. There can be only a few such files.
#define MAX_COPIED_BYTES (32 * TRW_MIB)
enum { COPIED_BYTES_PER_EDIT = 64 << 10 };

typedef struct file_writer {
    trw_pack *job;
    trw_task *task;
    const trw_found_edits *found;
    trw_edit *edits;
    size_t *kept_counts; // of each edit's first patches, which are the job's already
    trw_lock lock;       // guards `task` while the assets are written
    atomic_bool has_failed;
} file_writer;

// One write to the scratch file serves them all: a model may have a patch for each vertex.
static bool keep_patches(trw_task *task, trw_pack *job, trw_file_patch *patches, size_t count)
{
    if (count == 0)
        return trw_ok(task);
    trw_task scratch = trw_task_begin(task);
    TRW_LIST(trw_range) parts = {0};
    for (size_t i = 0; i < count; i++) {
        const trw_patch *patch = &patches[i].patch;
        trw_append(&scratch, &parts, (trw_range){patch->content, 0, patch->content->size});
        if (trw_has_own_mask(patch))
            trw_append(&scratch, &parts, (trw_range){patch->mask, 0, patch->size});
    }
    const trw_source *all =
        trw_pack_keep_bytes(&scratch, job, trw_join(&scratch, parts.items, parts.count));
    trw_task *memory = trw_pack_lock(job);
    uint64_t at = 0;
    for (size_t i = 0; all && i < count; i++) {
        trw_patch *patch = &patches[i].patch;
        uint64_t size = patch->content->size;
        patch->content = trw_slice(memory, all, at, size);
        at += size;
        if (trw_has_own_mask(patch)) {
            patch->mask = trw_slice(memory, all, at, size);
            at += size;
        }
    }
    trw_pack_unlock(&scratch, job);
    return trw_task_join(task, &scratch);
}

void trw_keep_all_patches(trw_task *task, trw_pack *job, trw_edit *edit, trw_file_patches *kept)
{
    bool are_kept = keep_patches(task, job, edit->patches.items, edit->patches.count);
    for (size_t i = 0; are_kept && i < edit->patches.count; i++)
        trw_append(job->task, kept, edit->patches.items[i]);
}

static void end_task(void *task)
{
    trw_task_end(task);
}

// ---- Each asset ----

static bool require_writer(trw_task *task, const trw_edit *edit)
{
    const trw_format *format = edit->file->format;
    bool is_member = edit->kind == TRW_EDIT_MEMBER;
    if (is_member ? format->writer && (format->writer->rebuild || format->writer->plain_files)
                  : trw_hook_for(edit) != NULL)
        return true;
    return trw_fail(task, TROWEL_REFUSED, "%s cannot go back, because %s (%s) has no writer%s",
                    edit->origin, edit->file->name, format->name,
                    is_member ? "; extract it, and pack into the extracted folder" : "");
}

static void keep_made_members(trw_task *task, trw_pack *job, const trw_edit *edit)
{
    for (size_t i = 0; i < edit->made_members.count; i++) {
        const trw_made_member *made = &edit->made_members.items[i];
        trw_user_file file = {trw_pack_keep_text(task, job, made->name), edit->origin,
                              .bytes = trw_pack_keep_bytes(task, job, made->bytes)};
        const trw_user_file *kept = trw_pack_keep(task, job, &file, sizeof file);
        if (!kept)
            return;
        trw_task *memory = trw_pack_lock(job);
        trw_append(memory, &job->member_changes,
                   (trw_member_change){made->container, file.name, kept, true});
        trw_pack_unlock(task, job);
    }
}

static void run_hook(trw_task *task, trw_pack *job, trw_found_edit *found, trw_edit *edit)
{
    if (!trw_load_edit(task, job, found, edit, NULL))
        trw_set_failure(task, TROWEL_SYSTEM, "it was saved again while it was being packed");
    if (!trw_ok(task))
        return;
    trw_drop_notes(task); // comparing gave them already
    if (require_writer(task, edit) && !trw_hook_for(edit)(task, edit->file, edit))
        trw_set_failure(task, TROWEL_REFUSED, "its writer cannot store it");
    if (trw_ok(task) && keep_patches(task, job, edit->patches.items, edit->patches.count))
        trw_keep_writers_work(task, job, edit, found);
    keep_made_members(task, job, edit);
}

// `rebuild` adds to an edit's patches, and a list can grow only in the task that holds it.
static void hand_over(file_writer *writer, size_t index, trw_task *task)
{
    trw_edit *edit = &writer->edits[index];
    size_t count = writer->kept_counts[index] = edit->patches.capacity = edit->patches.count;
    trw_lock_acquire(&writer->lock);
    edit->patches.items =
        trw_copy(writer->task, edit->patches.items, count * sizeof(trw_file_patch));
    if (edit->note)
        edit->note = trw_format_text(writer->task, "%s", edit->note);
    trw_task *kept = edit->data ? trw_copy(writer->task, task, sizeof *task) : NULL;
    if (kept && !trw_defer(writer->task, end_task, kept))
        writer->has_failed = true;
    trw_lock_release(&writer->lock);
    if (!kept)
        trw_task_end(task);
}

static void write_asset(void *context, size_t index)
{
    file_writer *writer = context;
    trw_found_edit *found = writer->found->items[index];
    if (found->kind == TRW_EDIT_MEMBER)
        return;
    trw_task task = trw_task_begin(&found->session->task);
    run_hook(&task, writer->job, found, &writer->edits[index]);
    if (!trw_ok(&task) && !strstr(task.message, found->origin))
        trw_prefix_failure(&task, "%s", found->origin);
    trw_pack_report(writer->job, &task, found->node);
    if (trw_ok(&task)) {
        hand_over(writer, index, &task);
    } else {
        writer->has_failed = true;
        trw_task_end(&task);
    }
}

// ---- The whole file ----

// Edits that were made with other options see the file through another session. Each such view
// stays open in the writer's task.
static bool open_views(file_writer *writer, const trw_node *node)
{
    const trowel *session = NULL;
    const trw_file *file = NULL;
    for (size_t i = 0; i < writer->found->count && trw_ok(writer->task); i++) {
        const trw_found_edit *found = writer->found->items[i];
        if (!file || found->session != session) {
            session = found->session;
            trw_task *view = trw_new(writer->task, trw_task, 1);
            if (!view)
                return false;
            *view = trw_task_begin(&session->task);
            const trw_node *same = trw_defer(writer->task, end_task, view)
                                       ? trw_same_node_in(view, writer->job, session, node)
                                       : NULL;
            if (!same || !(file = trw_node_open(view, same)))
                return trw_fail(writer->task, view->status, "%s", view->message);
        }
        if (found->kind == TRW_EDIT_MEMBER) {
            writer->edits[i] = (trw_edit){TRW_EDIT_MEMBER,
                                          file,
                                          &file->entries.items[found->node->entry],
                                          found->origin,
                                          writer->job->flags,
                                          .member.bytes = found->bytes,
                                          .scratch = writer->job->scratch};
            require_writer(writer->task, &writer->edits[i]);
        }
    }
    return trw_ok(writer->task);
}

static int compare_edits(const void *first, const void *second)
{
    const trw_edit *a = *(trw_edit *const *)first;
    const trw_edit *b = *(trw_edit *const *)second;
    if (a->file != b->file)
        return (uintptr_t)a->file < (uintptr_t)b->file ? -1 : 1;
    if (!a->entry || !b->entry)
        return a->entry ? -1 : b->entry ? 1 : strcmp(a->picture.new_name, b->picture.new_name);
    return (a->entry > b->entry) - (a->entry < b->entry);
}

static void rebuild(file_writer *writer, trw_written_file *written)
{
    trw_task *task = writer->task;
    size_t count = writer->found->count;
    trw_edit **sorted = trw_new(task, trw_edit *, count);
    if (!sorted)
        return;
    for (size_t i = 0; i < count; i++)
        sorted[i] = &writer->edits[i];
    trw_sort(sorted, count, sizeof *sorted, compare_edits);
    for (size_t first = 0, end = 0; first < count && trw_ok(task); first = end) {
        const trw_file *file = sorted[first]->file;
        const trw_writer *hooks = file->format->writer;
        while (end < count && sorted[end]->file == file)
            end++;
        trw_edits edits = {sorted + first, end - first};
        bool is_done = true;
        if (hooks && hooks->plain_files && (!hooks->rebuild || writer->job->flags & TROWEL_PATCH))
            is_done = hooks->plain_files(task, file, &edits, &written->plain);
        else if (hooks && hooks->rebuild)
            is_done = hooks->rebuild(task, file, &edits);
        if (!is_done)
            trw_set_failure(task, TROWEL_REFUSED, "it cannot be rebuilt");
    }
}

static bool is_worth_copying(const file_writer *writer)
{
    uint64_t size = 0;
    for (size_t e = 0; e < writer->found->count; e++) {
        for (size_t i = writer->kept_counts[e]; i < writer->edits[e].patches.count; i++)
            size += writer->edits[e].patches.items[i].patch.content->size;
    }
    return size <= MAX_COPIED_BYTES + (uint64_t)COPIED_BYTES_PER_EDIT * writer->found->count;
}

// Gives whether the writer's task is still needed.
static bool keep_results(file_writer *writer, trw_written_file *written)
{
    trw_pack *job = writer->job;
    bool is_copied = written->plain.count == 0 && is_worth_copying(writer);
    size_t total = 0;
    for (size_t e = 0; e < writer->found->count; e++) {
        trw_edit *edit = &writer->edits[e];
        size_t kept = writer->kept_counts[e];
        total += edit->patches.count;
        if (is_copied && edit->patches.count > kept)
            keep_patches(writer->task, job, edit->patches.items + kept, edit->patches.count - kept);
    }
    trw_task *memory = trw_pack_lock(job);
    for (size_t e = 0; e < writer->found->count && trw_reserve(memory, &written->patches, total);
         e++) {
        const trw_edit *edit = &writer->edits[e];
        trw_found_edit *found = writer->found->items[e];
        for (size_t i = 0; i < edit->patches.count; i++)
            written->patches.items[written->patches.count++] = edit->patches.items[i];
        found->note = edit->note ? trw_format_text(memory, "%s", edit->note) : NULL;
        if (edit->kind == TRW_EDIT_MEMBER && edit->member.is_altered)
            trw_append(memory, &written->altered, found->node);
    }
    written->is_well = trw_pack_unlock(writer->task, job);
    return !is_copied;
}

trw_written_file trw_write_file(trw_pack *job, trowel *session, const trw_node *node,
                                const trw_found_edits *edits)
{
    trw_written_file written = {0};
    trw_task task = trw_task_begin(&session->task);
    file_writer writer = {job,
                          &task,
                          edits,
                          trw_new(&task, trw_edit, edits->count),
                          .kept_counts = trw_new(&task, size_t, edits->count),
                          TRW_LOCK_INIT};
    bool is_needed = false;
    if (writer.edits && writer.kept_counts && open_views(&writer, node)) {
        trw_parallel_for(task.pool, edits->count, write_asset, &writer);
        if (trw_ok(&task) && !writer.has_failed)
            rebuild(&writer, &written);
        if (trw_ok(&task) && !writer.has_failed)
            is_needed = keep_results(&writer, &written);
    }
    size_t count = written.patches.count + written.plain.count;
    for (size_t i = 0; written.is_well && i < edits->count; i++)
        count += writer.edits[i].made_members.count;
    if (written.is_well && count == 0)
        trw_warn(&task, "%s differs, but by less than the file can store", edits->items[0]->origin);
    trw_pack_report(job, &task, node);
    if (is_needed) {
        written.is_well &= trw_pack_keep_task(job, &task);
    } else {
        trw_task_end(&task);
        trw_node_forget(task.cache, node);
    }
    return written;
}
