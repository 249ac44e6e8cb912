#include "job/output.h"

#include "base/hasher.h"
#include "base/path.h"
#include "base/temp_file.h"
#include "base/text.h"
#include "tree/open.h"

// ---- What is never written over ----

static void note_pair(trw_task *task, const trw_node *input)
{
    trw_nodes siblings = trw_list_children(task, input->parent);
    trw_clear_failure(task); // a folder may be closed although the file in it is not
    trw_node_list namesakes = {0};
    const char *stem = trw_stem(task, input->name);
    trw_append(task, &namesakes, input);
    for (size_t i = 0; i < siblings.count; i++) {
        if (trw_has_stem(siblings.items[i]->name, stem))
            trw_append(task, &namesakes, siblings.items[i]);
    }
    trw_pair_companions(task, (trw_nodes){namesakes.items, namesakes.count});
    const trw_node *owner = input->owner ? input->owner : input;
    trw_note_read_file(task, owner);
    for (const trw_node *part = owner->first_part; part; part = part->next_part)
        trw_note_read_file(task, part);
}

bool trw_pair_inputs(trw_task *task, const trowel *session)
{
    for (size_t i = 0; i < session->disk_inputs.count; i++) {
        trw_task scratch = trw_task_begin(task);
        if (session->disk_inputs.items[i].node->kind == TROWEL_FILE)
            note_pair(&scratch, session->disk_inputs.items[i].node);
        trw_task_join(task, &scratch);
    }
    return trw_ok(task);
}

static bool is_a_with_path(const trw_tree *tree, uint64_t identity)
{
    for (size_t i = 0; i < tree->with_paths.count; i++) {
        if (trw_node_on_disk(tree->with_paths.items[i])->identity == identity)
            return true;
    }
    return false;
}

bool trw_is_an_input(trw_task *task, const trw_output_folder *folder, const char *path,
                     const trw_disk_item *there)
{
    trw_tree *tree = folder->call->session->tree;
    if (trw_is_read_file(tree, there->identity) || is_a_with_path(tree, there->identity))
        return true;
    // An output folder within an input is no part of it.
    const char *above = trw_disk_real_path(task, trw_path_folder(task, path));
    for (const char *last = ""; above && strcmp(above, last) != 0;
         last = above, above = trw_path_folder(task, above)) {
        uint64_t identity = trw_disk_look(task, above).identity;
        if (trw_is_read_file(tree, identity))
            return true;
        if (identity == folder->identity)
            break;
    }
    return false;
}

// ---- A folder ----

bool trw_output_open(trw_task *task, trw_output_folder *folder, trw_call *call, const char *path,
                     bool (*makes_folder)(trw_task *task, const trw_node *input))
{
    if (!path || !*path)
        return trw_fail(task, TROWEL_BAD_REQUEST, "no output folder was given");
    path = trw_path_tidy(task, path);
    trw_disk_item found = trw_disk_look(task, path);
    *folder = (trw_output_folder){.call = call, .path = path, .identity = found.identity};
    if (found.kind != TRW_DISK_MISSING && found.kind != TRW_DISK_FOLDER)
        return trw_fail(task, TROWEL_BAD_REQUEST, "%s is a file; the output needs a folder", path);

    const trowel *session = call->session;
    for (size_t i = 0; found.kind == TRW_DISK_FOLDER && i < session->disk_inputs.count; i++) {
        const trw_named_node *input = &session->disk_inputs.items[i];
        trw_disk_item target =
            trw_disk_look(task, trw_format_text(task, "%s/%s", path, input->path));
        bool lands_on_input = target.kind != TRW_DISK_MISSING &&
                              trw_is_read_file(session->tree, target.identity) &&
                              (!makes_folder || makes_folder(task, input->node));
        if (lands_on_input || found.identity == input->node->identity)
            return trw_fail(
                task, TROWEL_BAD_REQUEST,
                "the output in %s would collide with the input %s; choose another folder", path,
                input->path);
    }
    return trw_ok(task);
}

bool trw_output_prepare(trw_task *task, trw_output_folder *folder)
{
    if (!trw_disk_make_folder(task, folder->path) ||
        !trw_disk_require_writable(task, folder->path) || !trw_disk_lock_folder(task, folder->path))
        return false;
    folder->identity = trw_disk_look(task, folder->path).identity;
    return true;
}

void trw_remove_empty_folders(trw_task *task, const trw_output_folder *folder, const char *name)
{
    for (const char *end; (end = strrchr(name, '/')) != NULL;) {
        name = trw_copy_text(task, name, (size_t)(end - name));
        if (!trw_disk_remove_empty_folder(task, trw_path_join(task, folder->path, name)))
            break;
    }
}

// ---- A file ----

static trowel_outcome judge(trw_task *task, const trw_output_folder *folder, const char *path,
                            const trw_output_file *file, trw_disk_item there)
{
    if (there.kind != TRW_DISK_FILE)
        return TROWEL_WRITTEN;
    trw_task reading = trw_task_begin(task); // Windows cannot replace a file that is open
    const trw_source *old = trw_disk_open(&reading, path);
    bool is_same = old && trw_same_bytes(&reading, old, file->content);
    bool is_own = !is_same && file->own_hash && trw_hash_source(&reading, old) == *file->own_hash;
    if (!trw_task_join(task, &reading) || is_same)
        return TROWEL_UNCHANGED;
    if (!is_own && trw_pair_inputs(task, folder->call->session) &&
        trw_is_an_input(task, folder, path, &there))
        trw_set_failure(task, TROWEL_SYSTEM, "%s is an input, and is never overwritten", path);
    return task->options->force || is_own ? TROWEL_WRITTEN : TROWEL_KEPT;
}

static bool hand_to_listener(trw_task *task, trw_output_folder *folder, const trw_output_file *file)
{
    uint64_t size = file->content->size;
    const uint8_t *bytes = trw_source_load(task, file->content, 0, size);
    if (!bytes)
        return false;
    folder->count++;
    trw_call *call = folder->call;
    // Both under one lock, so that no other file comes between them.
    trw_lock_acquire(&call->lock);
    call->listener.output(call->listener.user, &(trowel_output){file->source, file->name,
                                                                file->kind, TROWEL_WRITTEN, size});
    call->listener.bytes(call->listener.user, bytes, (size_t)size);
    trw_lock_release(&call->lock);
    return true;
}

bool trw_output_write(trw_task *task, trw_output_folder *folder, const trw_output_file *file,
                      trowel_outcome *outcome)
{
    *outcome = TROWEL_WRITTEN;
    if (!folder->path)
        return hand_to_listener(task, folder, file);
    trw_task scratch = trw_task_begin(task);
    const char *path = trw_path_join(&scratch, folder->path, file->name);
    trw_disk_item there = trw_disk_look(&scratch, path);
    *outcome = judge(&scratch, folder, path, file, there);
    if (*outcome == TROWEL_KEPT && trw_ok(&scratch))
        trw_warn(&scratch, "%s has other content, perhaps your edit, and is left alone%s", path,
                 folder->is_single ? "; --force overwrites it" : "");
    trw_temp_file *temp =
        *outcome == TROWEL_WRITTEN ? trw_temp_file_begin_over(&scratch, path, there.kind) : NULL;
    bool is_done =
        *outcome != TROWEL_WRITTEN || (temp && trw_temp_file_copy(&scratch, temp, file->content) &&
                                       trw_temp_file_publish(&scratch, temp));
    trowel_output told = {file->source, trw_printable(&scratch, path), file->kind, *outcome,
                          file->content->size};
    if (is_done && trw_ok(&scratch)) {
        folder->count++;
        trw_tell(folder->call, output, &told);
    }
    return trw_task_join(task, &scratch);
}

bool trw_output_single(trw_task *task, trw_call *call, const trw_named_node *named,
                       const char *path, trowel_kind kind, trw_bytes bytes)
{
    if (!path) {
        trw_tell(call, bytes, bytes.data, bytes.size);
        return true;
    }
    const char *name = trw_path_name(path);
    if (!*name || trw_disk_look(task, path).kind == TRW_DISK_FOLDER)
        return trw_fail(task, TROWEL_BAD_REQUEST, "the output needs a file's name, not \"%s\"",
                        path);
    trw_output_folder folder = {call, trw_path_folder(task, path), .is_single = true};
    trw_output_file file = {name, named->path, kind, .content = trw_memory_source(task, bytes)};
    trowel_outcome outcome;
    return file.content && trw_output_write(task, &folder, &file, &outcome);
}
