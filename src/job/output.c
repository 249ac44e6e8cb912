#include "job/output.h"

#include "base/temp_file.h"
#include "base/text.h"

bool trw_output_open(trw_task *task, trw_output_folder *folder, trw_call *call, const char *path,
                     bool (*makes_folder)(trw_task *task, const trw_node *top))
{
    if (!path || !*path)
        return trw_fail(task, TROWEL_BAD_REQUEST, "no output folder was given");
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    path = trw_format_text(task, "%.*s", length, path);
    trw_disk_item found = trw_disk_look(task, path);
    *folder = (trw_output_folder){.call = call, .path = path};
    if (found.kind != TRW_DISK_MISSING && found.kind != TRW_DISK_FOLDER)
        return trw_fail(task, TROWEL_BAD_REQUEST, "%s is a file; the output needs a folder", path);

    const trowel *session = call->session;
    for (size_t i = 0; found.kind == TRW_DISK_FOLDER && i < session->disk_inputs.count; i++) {
        const trw_named_node *top = &session->disk_inputs.items[i];
        trw_disk_item target = trw_disk_look(task, trw_format_text(task, "%s/%s", path, top->path));
        bool lands_on_input =
            target.kind != TRW_DISK_MISSING &&
            trw_map_get(&session->disk_input_by_identity, target.identity) != TRW_ABSENT &&
            (!makes_folder || makes_folder(task, top->node));
        if (lands_on_input || found.identity == top->node->identity)
            return trw_fail(
                task, TROWEL_BAD_REQUEST,
                "the output in %s would collide with the input %s; choose another folder", path,
                top->path);
    }
    return trw_ok(task);
}

bool trw_output_prepare(trw_task *task, trw_output_folder *folder)
{
    if (!trw_disk_make_folder(task, folder->path) || !trw_disk_require_writable(task, folder->path))
        return false;
    folder->identity = trw_disk_look(task, folder->path).identity;
    return true;
}

static bool has_hash(trw_task *task, const trw_source *source, uint64_t hash)
{
    const uint8_t *bytes = trw_source_load(task, source, 0, source->size);
    return bytes && trw_hash(bytes, (size_t)source->size) == hash;
}

static trowel_outcome judge(trw_task *task, const trowel *session, const char *path,
                            const trw_output_file *file)
{
    trw_disk_item there = trw_disk_look(task, path);
    if (there.kind != TRW_DISK_FILE)
        return TROWEL_WRITTEN;
    const trw_source *old = trw_disk_open(task, path);
    if (!old || trw_same_bytes(task, old, file->content))
        return TROWEL_UNCHANGED;
    if (trw_map_get(&session->disk_input_by_identity, there.identity) != TRW_ABSENT)
        trw_set_failure(task, TROWEL_SYSTEM, "%s is an input, and is never overwritten", path);
    bool may_go = task->options->force || (file->own_hash && has_hash(task, old, *file->own_hash));
    return may_go ? TROWEL_WRITTEN : TROWEL_KEPT;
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
    const char *path = trw_format_text(&scratch, "%s/%s", folder->path, file->name);
    *outcome = judge(&scratch, folder->call->session, path, file);
    if (*outcome == TROWEL_KEPT)
        trw_warn(&scratch,
                 "%s has other content, perhaps your edit, and is left alone; "
                 "--force overwrites it",
                 path);
    trw_temp_file *draft = *outcome == TROWEL_WRITTEN ? trw_temp_file_begin(&scratch, path) : NULL;
    bool is_done = *outcome != TROWEL_WRITTEN ||
                   (draft && trw_temp_file_copy(&scratch, draft, file->content) &&
                    trw_temp_file_publish(&scratch, draft));
    trowel_output told = {file->source, trw_printable(&scratch, path), file->kind, *outcome,
                          file->content->size};
    if (is_done && trw_ok(&scratch)) {
        folder->count++;
        trw_tell(folder->call, output, &told);
    }
    return trw_task_join(task, &scratch);
}

bool trw_output_single(trw_task *task, trw_call *call, const trw_named_node *place,
                       const char *path, trowel_kind kind, trw_bytes bytes)
{
    if (!path) {
        trw_tell(call, bytes, bytes.data, bytes.size);
        return true;
    }
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (!*name || trw_disk_look(task, path).kind == TRW_DISK_FOLDER)
        return trw_fail(task, TROWEL_BAD_REQUEST, "the output needs a file's name, not \"%s\"",
                        path);
    trw_output_folder folder = {
        call, .path = slash ? trw_format_text(task, "%.*s", (int)(slash - path), path) : "."};
    trw_output_file file = {name, place->path, kind, .content = trw_memory_source(task, bytes)};
    trowel_outcome outcome;
    return file.content && trw_output_write(task, &folder, &file, &outcome);
}
