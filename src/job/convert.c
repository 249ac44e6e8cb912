// trowel_convert: every picture as PNG and every model as GLB.

#include "job/convert.h"

#include <inttypes.h>

#include "job/encode.h"
#include "job/output.h"
#include "job/record.h"
#include "tree/open.h"

typedef struct conversion {
    trw_output_folder folder;
    atomic_bool has_met_a_part;
    trw_lock lock; // guards what follows
    trw_task *task;
    trw_record record;
    size_t run;
} conversion;

static bool write_output(trw_task *task, conversion *job, const trw_named_node *place,
                         const char *suffix, trw_bytes bytes)
{
    trowel_kind kind = place->node->kind;
    const char *name =
        trw_format_text(task, "%s%s%s", place->output, suffix, trw_extension_of_kind(kind));
    trw_lock_acquire(&job->lock);
    const trw_recorded *old = trw_record_find(&job->record, name);
    uint64_t old_hash = old ? old->hash : 0;
    trw_lock_release(&job->lock);

    trowel_outcome outcome;
    trw_output_file file = {name, place->path, kind, trw_memory_source(task, bytes),
                            old ? &old_hash : NULL};
    if (!file.content || !trw_output_write(task, &job->folder, &file, &outcome))
        return false;
    // An edit keeps the record of the run that it was made from.
    if (outcome == TROWEL_KEPT && old)
        return true;
    trw_recorded written = {name, place->path, trw_hash(bytes.data, bytes.size), job->run};
    trw_lock_acquire(&job->lock);
    trw_record_set(job->task, &job->record, written);
    trw_lock_release(&job->lock);
    return true;
}

static void write_every_palette(trw_task *task, conversion *job, const trw_named_node *place)
{
    trw_asset asset;
    if (!trw_node_decode(task, place->node, &asset))
        return;
    for (uint32_t i = 0; i < TRW_MAX(asset.picture.palette_count, 1) && trw_ok(task); i++) {
        trw_task scratch = trw_task_begin(task);
        const char *suffix = i ? trw_format_text(&scratch, ".palette%" PRIu32, i) : "";
        trw_bytes png;
        if (trw_encode_picture(&scratch, &asset.picture, i, &png))
            write_output(&scratch, job, place, suffix, png);
        trw_task_join(task, &scratch);
    }
}

static unsigned visit_node(trw_task *task, const trw_walk *walk, const trw_visit *visit)
{
    conversion *job = walk->context;
    const trw_node *node = visit->place.node;
    trw_bytes bytes;
    if (!trw_is_asset(node)) {
        const trw_file *file;
        unsigned wanted = trw_seek_assets(task, visit, &file);
        if (file && file->format->role == TRW_PART)
            job->has_met_a_part = true;
        return wanted;
    }
    if (!visit->is_selected)
        return 0;
    if (node->kind == TROWEL_PICTURE && task->options->all_palettes)
        write_every_palette(task, job, &visit->place);
    else if (trw_encode_asset(task, node, 0, &bytes))
        write_output(task, job, &visit->place, "", bytes);
    return 0;
}

static bool makes_folder(trw_task *task, const trw_node *top)
{
    bool is_single =
        top->kind == TROWEL_FILE && trw_node_children(task, top).count && trw_only_asset(top);
    trw_clear_failure(task);
    return !is_single;
}

// Paths are recorded whole, so that `pack` finds them from any folder.
static trowel_options options_to_record(trw_task *task, const trowel *session)
{
    trowel_options options = session->options;
    const trw_tree *tree = session->tree;
    const char **with = trw_new(task, const char *, tree->with_paths.count);
    for (size_t i = 0; with && i < tree->with_paths.count; i++)
        with[i] = trw_node_full_path(task, tree->with_paths.items[i]);
    options.with = (trowel_strings){with, with ? tree->with_paths.count : 0};
    options.palette = tree->palette ? trw_node_full_path(task, tree->palette) : NULL;
    return options;
}

static bool open_record(trw_task *task, conversion *job, const trowel *session)
{
    if (!trw_record_load(task, job->folder.path, &job->record)) {
        bool is_damaged = task->status == TROWEL_BROKEN;
        if (is_damaged && !task->options->force)
            trw_prefix_failure(task, "mend or delete the record, or replace it with --force");
        if (!is_damaged || !task->options->force || !trw_warn_and_continue(task))
            return false;
    }
    trowel_options options = options_to_record(task, session);
    job->run = trw_record_add_run(task, &job->record, &options);
    return trw_ok(task);
}

static void say_nothing_was_found(trw_task *task)
{
    const char *advice = "; if the game compresses its files, try a RAM dump or a PCSX2 save state";
    if (task->options->only.count)
        advice = " that --only selects; `trowel ls -R` lists the paths";
    else if (task->options->no_scan)
        advice = " in files of a known format";
    trw_set_failure(task, TROWEL_NOT_FOUND, "no picture or model was found%s", advice);
}

trowel_status trowel_convert(trowel *session, const char *folder, const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    conversion job = {.lock = TRW_STATIC_LOCK_INIT, .task = &task};
    if (trw_output_open(&task, &job.folder, &call, folder, makes_folder) &&
        open_record(&task, &job, session) && trw_output_prepare(&task, &job.folder)) {
        trw_walk walk = {&call, visit_node, &job, .obeys_only = true,
                         .left_out = job.folder.identity};
        trw_walk_from(&walk, session->inputs);
        if (job.folder.count > 0 && !trw_record_save(&task, job.folder.path, &job.record))
            trw_prefix_failure(&task, "the record");
        if (job.folder.count == 0 && call.status == TROWEL_OK && !job.has_met_a_part)
            say_nothing_was_found(&task);
    }
    return trw_call_end_task(&call, &task, "");
}

trowel_status trw_convert_to_listener(trowel *session, const char *path, trw_shard shard,
                                      const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    conversion job = {.folder.call = &call, .lock = TRW_STATIC_LOCK_INIT, .task = &task};
    trowel_options options = options_to_record(&task, session);
    job.run = trw_record_add_run(&task, &job.record, &options);
    trw_walk walk = {&call, visit_node, &job, .obeys_only = true, .shard = shard};
    trw_walk_from(&walk, trw_find_named_nodes(&task, session, path));
    if (job.folder.count > 0) {
        trw_bytes json = trw_record_as_json(&task, &job.record);
        trw_output_file file = {TRW_RECORD_NAME, "", TROWEL_FILE,
                                .content = trw_memory_source(&task, json)};
        if (!file.content || !trw_output_write(&task, &job.folder, &file, &(trowel_outcome){0}))
            trw_prefix_failure(&task, "the record");
    }
    return trw_call_end_task(&call, &task, path);
}
