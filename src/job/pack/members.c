#include "job/pack/members.h"

#include <inttypes.h>

#include "base/patch.h"
#include "base/sort.h"
#include "base/text.h"
#include "job/names.h"
#include "job/only.h"
#include "job/origin.h"
#include "job/pack/trees.h"
#include "tree/open.h"
#include "tree/path.h"
#include "tree/relist.h"

// ---- Finding them ----

// From a folder within a container up to the container, or to a folder on disk.
static const trw_node *container_of(trw_task *task, const trw_node *folder, const char **path)
{
    for (; folder && !folder->disk_name && folder->kind == TROWEL_FOLDER; folder = folder->parent)
        *path = trw_format_text(task, "%s/%s", folder->name, *path);
    return folder;
}

// Its mod is a plain image, and that is what gets the members.
static bool is_unwrapped(const trw_pack *job, const trw_writer *writer)
{
    return writer->plain_files && (!writer->rebuild || job->flags & TROWEL_PATCH);
}

static bool can_relist(trw_task *task, const trw_pack *job, const trw_node *container)
{
    const trw_format *format = container ? trw_node_format(task, container) : NULL;
    return format && format->writer &&
           (format->writer->relist || is_unwrapped(job, format->writer));
}

static bool holds_its_format(trw_task *task, const trw_node *container, const trw_user_file *file)
{
    const trw_format *format =
        trw_recognise(task, trw_node_registry(container),
                      (trw_candidate){container, trw_base_name(file->name), .source = file->bytes});
    if (!format || format->role == TRW_SCANNED || !trw_node_open(task, container))
        return false;
    const trw_listing *listing = container->listing;
    for (size_t i = 0; i < listing->entry_count; i++) {
        if (trw_node_format(task, listing->entries[i]) == format)
            return true;
    }
    return false;
}

static void add_change(trw_task *task, trw_pack *job, trw_member_change change)
{
    trowel *session = job->call->session;
    change.path = trw_format_text(job->task, "%s", change.path);
    if (trw_pack_session_for(task, job, &session->options))
        trw_append(job->task, &job->member_changes, change);
}

bool trw_try_new_member(trw_task *task, trw_pack *job, const trw_user_file *file)
{
    bool is_asked_for =
        file->is_earlier_edit || trw_globs_match(task, task->options->add, file->name);
    const char *path = file->name;
    const trw_node *folder = trw_follow_output_folders(task, job->call->session, &path);
    const trw_node *container = container_of(task, folder, &path);
    if (!can_relist(task, job, container))
        return is_asked_for && trw_fail(task, TROWEL_REFUSED, "no member can be added to %s",
                                        container ? container->name : "the original");
    if (!is_asked_for && !holds_its_format(task, container, file))
        return false;
    add_change(task, job, (trw_member_change){container, path, .file = file});
    return trw_ok(task);
}

bool trw_may_take_new_member(trw_task *task, const trw_pack *job, const char *name)
{
    const trw_node *folder = trw_follow_output_folders(task, job->call->session, &name);
    return can_relist(task, job, container_of(task, folder, &name));
}

void trw_remove_member(trw_pack *job, const char *path)
{
    trw_task task = trw_call_task(job->call);
    const trw_node *member = trw_node_at_path(&task, job->call->session, path);
    const char *below = member ? member->name : "";
    const trw_node *container = member ? container_of(&task, member->parent, &below) : NULL;
    if (member && (member->kind != TROWEL_FILE || !member->container))
        trw_set_failure(&task, TROWEL_REFUSED, "only a member of a container can be removed");
    else if (member && !can_relist(&task, job, container))
        trw_set_failure(&task, TROWEL_REFUSED, "no member can be removed from %s", container->name);
    else if (member)
        add_change(&task, job, (trw_member_change){container, .path = below});
    trw_call_end_task(job->call, &task, path);
}

// ---- The writers ----

// An image is unwrapped when its writer runs, so that gets an edit which changes nothing.
static void edit_in_name_only(trw_pack *job, const trw_member_change *change,
                              trw_found_edits *edits)
{
    trw_task *task = job->task;
    const trw_listing *listing = change->container->listing;
    const trw_node *smallest = NULL;
    for (size_t i = 0; listing && i < listing->entry_count; i++) {
        const trw_node *each = listing->entries[i];
        if (each->size > 0 && (!smallest || each->size < smallest->size))
            smallest = each;
    }
    trw_found_edit edit = {TRW_EDIT_MEMBER, job->call->session, smallest,
                           change->file ? change->file->origin : "--remove",
                           .bytes = smallest ? trw_borrowed_bytes(task, smallest) : NULL};
    if (edit.bytes)
        trw_append(task, edits, trw_copy(task, &edit, sizeof edit));
}

trw_found_edits trw_edits_of_first_round(trw_pack *job)
{
    trw_found_edits edits = {0};
    trw_map edited = {0};
    for (size_t i = 0; i < job->edits.count; i++) {
        trw_append(job->task, &edits, job->edits.items[i]);
        for (const trw_node *above = job->edits.items[i]->node->parent;
             job->member_changes.count > 0 && above; above = above->parent)
            trw_map_set(job->task, &edited, trw_node_key(above), job->member_changes.count);
    }
    for (size_t i = 0; i < job->member_changes.count; i++) {
        const trw_member_change *each = &job->member_changes.items[i];
        if (is_unwrapped(job, each->container->format->writer) &&
            trw_map_add(job->task, &edited, trw_node_key(each->container), i) == i)
            edit_in_name_only(job, each, &edits);
    }
    return edits;
}

static const trw_entry *find_sibling(trw_task *task, const trw_file *file, const char *path)
{
    const char *name = trw_base_name(path);
    const trw_node *folder =
        trw_find_below(task, file->node, trw_copy_text(task, path, (size_t)(name - path)));
    trw_nodes nodes = folder ? trw_listed_children(folder) : (trw_nodes){0};
    const trw_node *best = NULL;
    for (int is_strict = 0; is_strict < 2; is_strict++) {
        for (size_t i = 0; i < nodes.count; i++) {
            const trw_node *each = nodes.items[i];
            if (each->kind == TROWEL_FILE && each->container == file->node &&
                (!is_strict ||
                 trw_same_ignoring_case(trw_extension(each->name), trw_extension(name))))
                best = each;
        }
    }
    return best ? &file->entries.items[best->entry] : NULL;
}

static bool gather(trw_task *task, const trw_pack *job, const trw_node *container,
                   const trw_file *file, trw_relisting *change)
{
    bool *is_removed = trw_new(task, bool, file->entries.count);
    change->is_removed = is_removed;
    for (size_t i = 0; is_removed && i < job->member_changes.count && trw_ok(task); i++) {
        const trw_member_change *each = &job->member_changes.items[i];
        if (trw_node_key(each->container) != trw_node_key(container))
            continue;
        const trw_node *old = each->file ? NULL : trw_follow_path(task, file->node, each->path);
        if (old)
            is_removed[old->entry] = true;
        else if (each->file)
            trw_append(task, &change->added,
                       (trw_new_member){each->file->origin, each->path, each->file->bytes,
                                        find_sibling(task, file, each->path)});
    }
    return trw_ok(task);
}

static void relist(trw_pack *job, const trw_member_change *first, trw_file_patches *patches)
{
    const trowel *result = trw_pack_result_of(job, trw_session_of(job, first->container));
    trw_task task = trw_task_begin(&result->task);
    const trw_node *node = trw_same_node_in(&task, job, result, first->container);
    if (node && node->kind != TROWEL_FILE)
        trw_set_failure(&task, TROWEL_REFUSED,
                        "a patch of its members cannot add or remove one; pack without --patch");
    trw_edit edit = {TRW_EDIT_REFRESH, node ? trw_node_open(&task, node) : NULL,
                     .origin = first->file ? first->file->origin : "--remove", job->flags,
                     .scratch = job->scratch};
    trw_relisting change = {0};
    const trw_writer *writer = edit.file ? edit.file->format->writer : NULL;
    if (!writer || !writer->relist)
        trw_set_failure(&task, TROWEL_REFUSED, "no member can be added to it, or removed");
    else if (gather(&task, job, first->container, edit.file, &change) &&
             writer->relist(&task, edit.file, &edit, &change))
        trw_keep_all_patches(&task, job, &edit, patches);
    trw_pack_report(job, &task, first->container);
    trw_task_end(&task);
}

// Writers run in any order, so theirs come last, by name.
static int compare_changes(const void *first, const void *second)
{
    const trw_member_change *a = first;
    const trw_member_change *b = second;
    return a->is_made && b->is_made ? strcmp(a->path, b->path) : a->is_made - b->is_made;
}

// Two models may make the same file, and one may make again what an earlier mod brings along.
static void drop_repeats(trw_pack *job)
{
    trw_member_change *all = job->member_changes.items;
    trw_sort(all, job->member_changes.count, sizeof *all, compare_changes);
    trw_map by_path = {0};
    size_t kept = 0;
    for (size_t i = 0; i < job->member_changes.count && trw_ok(job->task); i++) {
        uint64_t key =
            trw_hash_pair(trw_node_key(all[i].container), trw_hash_ignoring_case(all[i].path));
        size_t at = all[i].file ? trw_map_add(job->task, &by_path, key, kept) : kept;
        const trw_user_file *first = at < kept ? all[at].file : NULL;
        if (!first)
            all[kept++] = all[i];
        else if (first->is_earlier_edit)
            all[at] = all[i];
        else if (!trw_same_bytes(job->task, first->bytes, all[i].file->bytes))
            trw_refuse_conflict(job->task, first->origin, all[i].file->origin, all[i].path);
    }
    job->member_changes.count = kept;
}

void trw_relist_containers(trw_pack *job, trw_file_patches *patches)
{
    drop_repeats(job);
    trw_map done = {0};
    for (size_t i = 0; i < job->member_changes.count; i++) {
        const trw_member_change *each = &job->member_changes.items[i];
        if (trw_map_add(job->task, &done, trw_node_key(each->container), i) == i)
            relist(job, each, patches);
    }
}

// ---- Reading back ----

static bool holds_change(trw_task *task, const trw_node *member, const trw_member_change *change)
{
    if (!change->file || !member)
        return !change->file && !member;
    const trw_source *stored = trw_node_bytes(task, member);
    return stored && trw_same_bytes(task, stored, change->file->bytes);
}

static void verify(trw_pack *job, const trw_member_change *change, trw_change_lines *lines)
{
    const trowel *session = job->call->session;
    const trowel *result = trw_pack_result_of(job, trw_session_of(job, change->container));
    trw_task *memory = job->task;
    trw_task task = trw_task_begin(&result->task);
    const char *path =
        trw_printable(memory, trw_format_text(memory, "%s/%s",
                                              trw_name_node(&task, session, change->container).path,
                                              change->path));
    const trw_node *container = trw_same_node_in(&task, job, result, change->container);
    const trw_node *member = container && trw_node_open(&task, container)
                                 ? trw_find_below(&task, container, change->path)
                                 : NULL;
    if (!holds_change(&task, member, change))
        trw_set_failure(&task, TROWEL_REFUSED, "%s",
                        change->file
                            ? "it cannot be added under this name"
                            : "another member would take its name, so it cannot be removed");
    if (!change->is_made)
        trw_append(memory, &job->mod.edits,
                   (trw_recorded_edit){path, path, trw_hash_at_path(&task, session, path),
                                       member ? trw_hash_game_file(&task, member) : 0});
    trw_append(
        memory, lines,
        (trowel_change){change->file ? trw_printable(memory, change->file->origin) : "--remove",
                        path, TROWEL_FILE,
                        .text = change->file ? trw_format_text(memory, "new, %" PRIu64 " bytes",
                                                               change->file->bytes->size)
                                             : "removed"});
    trw_call_end_task(job->call, &task, path);
}

trw_change_lines trw_verify_member_changes(trw_pack *job)
{
    trw_change_lines lines = {0};
    for (size_t i = 0; i < job->member_changes.count && trw_ok(job->task); i++)
        verify(job, &job->member_changes.items[i], &lines);
    return lines;
}
