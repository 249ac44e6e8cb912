#include "job/pack/draft.h"

#include <stdlib.h>

#include "base/path.h"
#include "job/encode.h"
#include "job/names.h"
#include "job/open_session.h"
#include "job/pack/steps.h"
#include "job/pack/trees.h"
#include "tree/open.h"

enum { PIECE_SIZE = 1 << 20 };

struct trw_draft {
    trowel *original;
    const trowel *result;  // NULL if nothing changes
    trw_task session_task; // holds a session with other options, which must outlast the job
    trw_task task;
    trw_call call;
    trw_pack job;
};

static trowel *session_that_ignores(trw_task *task, trowel *session, trowel_strings ignore)
{
    if (ignore.count == 0)
        return session;
    const char **copies = trw_new(task, const char *, ignore.count);
    for (size_t i = 0; copies && i < ignore.count; i++)
        copies[i] = trw_format_text(task, "%s", ignore.items[i]);
    trowel_options options = session->options;
    options.recipe = NULL; // its text is there
    options.ignore = (trowel_strings){copies, ignore.count};
    return trw_session_again(task, session, &options, task->disk);
}

static void add_file(trw_pack *job, const trowel_edit *edit)
{
    trw_task *task = job->task;
    const char *name = trw_path_tidy(task, trw_format_text(task, "%s", edit->name));
    if (edit->data) {
        trw_bytes copy = {trw_copy(task, edit->data, edit->size), edit->size};
        trw_offer_user_file(job,
                            (trw_user_file){name, name, .bytes = trw_memory_source(task, copy)});
    }
    trw_map_set(task, &job->left_out, trw_hash_ignoring_case(name), 0);
}

static bool collect(trw_pack *job, const trw_draft_edits *edits)
{
    for (size_t i = 0; i < edits->file_count; i++)
        add_file(job, &edits->files[i]);
    if (edits->folder) {
        job->edits_name = trw_format_text(job->task, "%s", edits->folder);
        if (!trw_pack_collect_folder(job, job->edits_name))
            return false;
    }
    return trw_sort_user_files(job);
}

// The session that the draft is seen through gets a result, even if no edit has its options.
static bool pack(trw_draft *draft, const trw_draft_edits *edits)
{
    trw_pack *job = &draft->job;
    trowel *session = draft->call.session;
    if (!trw_pack_begin(job, NULL) || !trw_pack_session_for(job->task, job, &session->options) ||
        !collect(job, edits))
        return false;
    if (job->user_files.count > 0 && !(trw_pack_prepare(job) && trw_pack_verify(job)))
        return false;
    draft->result = trw_pack_result_of(job, session);
    return true;
}

trw_draft *trw_draft_open(trowel *session, const trw_draft_edits *edits,
                          const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_draft *draft = calloc(1, sizeof *draft);
    if (!draft) {
        trw_tell_message(&call, TROWEL_NO_MEMORY, "", "out of memory");
        return NULL;
    }
    draft->original = session;
    draft->session_task = trw_call_task(&call);
    trowel *packed = session_that_ignores(&draft->session_task, session, edits->ignore);
    trw_call_report(&call, &draft->session_task, "");
    draft->call = trw_call_begin(packed ? packed : session, listener);
    draft->task = trw_call_task(&draft->call);
    draft->job = (trw_pack){&draft->call,  &draft->task,
                            TRW_LOCK_INIT, edits->flags | TROWEL_DRY_RUN,
                            "the edits",   .known_files = edits->known};
    bool is_packed = packed && pack(draft, edits);
    trw_call_report(&draft->call, &draft->task, "");
    trw_drop_notes(&draft->task);
    if (is_packed && trw_pack_is_well(&draft->job))
        return draft;
    trw_draft_close(draft);
    return NULL;
}

void trw_draft_close(trw_draft *draft)
{
    if (draft) {
        trw_task_end(&draft->task);
        trw_task_end(&draft->session_task);
    }
    free(draft);
}

// ---- Looking at it ----

static void export_result(trw_task *task, trw_call *call, const trw_draft *draft,
                          const trw_node *original, unsigned palette)
{
    trw_task reading = trw_task_begin(&draft->result->task);
    const trw_node *node = trw_same_node_in(&reading, &draft->job, draft->result, original);
    const trw_node *asset = node ? trw_node_asset(&reading, node) : NULL;
    const trw_source *encoded = asset ? trw_encode_asset(&reading, asset, palette) : NULL;
    const uint8_t *bytes = encoded ? trw_source_load(&reading, encoded, 0, encoded->size) : NULL;
    if (bytes)
        trw_tell(call, bytes, bytes, (size_t)encoded->size);
    trw_task_join(task, &reading);
}

trowel_status trw_draft_export(const trw_draft *draft, const char *path, unsigned palette,
                               const trowel_listener *listener)
{
    if (!draft->result)
        return trowel_export(draft->original, path, palette, listener);
    trw_call call = trw_call_begin(draft->original, listener);
    trw_task task = trw_call_task(&call);
    const trw_named_node *named = trw_find_named_node(&task, draft->original, path);
    if (named)
        export_result(&task, &call, draft, named->node, palette);
    return trw_call_end_task(&call, &task, named ? named->path : path);
}

// ---- Handing it out ----

static void write_file(trw_task *task, trw_pack *job, const trw_mod_file *file)
{
    const trw_source *content = trw_pack_content_of(task, job, file);
    uint8_t *piece = trw_allocate_raw(task, PIECE_SIZE);
    if (!content || !piece)
        return;
    trw_tell(job->call, output,
             &(trowel_output){trw_name_node(task, job->call->session, file->node).path, file->name,
                              TROWEL_FILE, TROWEL_WRITTEN, content->size});
    for (uint64_t at = 0; at < content->size; at += PIECE_SIZE) {
        size_t size = (size_t)TRW_MIN(content->size - at, PIECE_SIZE);
        if (!trw_source_read(task, content, at, piece, size))
            return;
        trw_tell(job->call, bytes, piece, size);
    }
}

trowel_status trw_draft_write(trw_draft *draft, const trowel_listener *listener)
{
    trw_pack *job = &draft->job;
    draft->call.listener = *listener;
    trw_pack_name_files(job);
    for (size_t i = 0; i < job->mod_files.count && trw_ok(job->task); i++) {
        const trw_mod_file *file = &job->mod_files.items[i];
        trw_task task = trw_task_begin(job->task);
        if (file->is_wanted)
            write_file(&task, job, file);
        trw_task_join(job->task, &task);
    }
    trw_pack_tell_of_plain_form(job);
    trw_call_report(job->call, job->task, "");
    return job->call->status;
}
