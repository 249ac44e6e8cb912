#include "job/work_folder.h"

#include "base/hasher.h"
#include "base/path.h"
#include "base/temp_file.h"
#include "base/text.h"
#include "job/names.h"
#include "job/origin.h"
#include "job/record_file.h"
#include "job/record_json.h"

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

static bool add_run(trw_task *task, trw_work_folder *work)
{
    trw_run run = {options_to_record(task, work->folder.call->session), TROWEL_VERSION};
    work->run = trw_record_add_run(task, &work->record, run);
    return trw_ok(task);
}

// ---- Inputs ----

static bool gave_all_its_outputs(trw_task *task, const trw_work_folder *work, const char *input)
{
    const trowel *session = work->folder.call->session;
    for (size_t i = 0; i < work->record.outputs.count && trw_ok(task); i++) {
        const trw_recorded *output = &work->record.outputs.items[i];
        if (!trw_path_lies_in(output->source, input))
            continue;
        trw_task scratch = trw_task_begin(task);
        const char *path = trw_format_text(&scratch, "%s/%s", work->folder.path, output->file);
        bool is_foreign = !trw_holds_origin(&scratch, session, output, true) &&
                          trw_clear_damage(&scratch) &&
                          trw_disk_look(&scratch, path).kind != TRW_DISK_MISSING;
        if (trw_task_join(task, &scratch) && is_foreign)
            return false;
    }
    return true;
}

// An input that has changed takes the place of its own earlier output, but never of another's.
static bool admit(trw_task *task, trw_work_folder *work, const trw_named_node *input)
{
    trw_call *call = work->folder.call;
    trw_recorded_game game = {
        input->path,
        .path = trw_printable(
            task, trw_path_relative(task, work->real_path, trw_node_full_path(task, input->node)))};
    const trw_recorded_game *earlier = trw_find_game(&work->record.inputs, game.name);
    if (earlier && earlier->path && strcmp(earlier->path, game.path) != 0 &&
        !task->options->force && !gave_all_its_outputs(task, work, game.name)) {
        trw_tell_message(call, TROWEL_REFUSED, game.name,
                         trw_format_text(task,
                                         "%s holds the output of another file of this name, "
                                         "which is left alone; choose another folder",
                                         work->folder.path));
        return false;
    }
    trw_find_earlier_edits(task, call->session, input, &game);
    trw_set_game(task, &work->record.inputs, game);
    return trw_ok(task);
}

static bool admit_inputs(trw_task *task, trw_work_folder *work)
{
    const trowel *session = work->folder.call->session;
    trw_map admitted = {0};
    for (size_t i = 0; i < session->disk_inputs.count; i++) {
        const trw_named_node *input = &session->disk_inputs.items[i];
        if (admit(task, work, input))
            trw_map_set(task, &admitted, (uintptr_t)input->node, i);
    }
    for (size_t i = 0; i < session->inputs.count; i++) {
        const trw_named_node *input = &session->inputs.items[i];
        if (trw_map_get(&admitted, (uintptr_t)trw_node_on_disk(input->node)) != TRW_ABSENT)
            trw_append(task, &work->inputs, *input);
    }
    return trw_ok(task);
}

// What gave nothing is noted afresh for all that this run will visit.
static void forget_skipped(trw_task *task, trw_work_folder *work)
{
    trw_map visited = {0};
    for (size_t i = 0; task->options->only.count == 0 && i < work->inputs.count; i++)
        trw_map_set(task, &visited, trw_hash_ignoring_case(work->inputs.items[i].path), i);
    work->earlier_skipped = work->record.skipped;
    work->record.skipped = (trw_remarks){0};
    for (size_t i = 0; i < work->earlier_skipped.count; i++) {
        trowel_skipped each = work->earlier_skipped.items[i];
        if (trw_map_get(&visited, trw_hash_ignoring_case(trw_copy_text(
                                      task, each.path, strcspn(each.path, "/")))) != TRW_ABSENT)
            continue;
        trw_map_set(task, &work->skipped, trw_hash_ignoring_case(each.path),
                    work->record.skipped.count);
        trw_append(task, &work->record.skipped, each);
    }
}

// A folder gets the time at which a file in it comes or goes.
static bool read_disks_clock(trw_task *task, trw_work_folder *work)
{
    trw_task scratch = trw_task_begin(task);
    bool has_begun = trw_temp_file_begin_over(
        &scratch, trw_path_join(&scratch, work->folder.path, TRW_RECORD_NAME), TRW_DISK_MISSING);
    trw_task_abandon(task, &scratch);
    work->began = has_begun ? trw_disk_look(task, work->folder.path).modified : 0;
    return trw_ok(task);
}

bool trw_work_open(trw_task *task, trw_work_folder *work, trw_call *call, const char *path,
                   bool (*makes_folder)(trw_task *task, const trw_node *input))
{
    *work = (trw_work_folder){.lock = TRW_LOCK_INIT, .task = task};
    if (!trw_output_open(task, &work->folder, call, path, makes_folder) ||
        !trw_output_prepare(task, &work->folder) || !read_disks_clock(task, work) ||
        !(work->real_path = trw_disk_real_path(task, work->folder.path)) ||
        !trw_record_load_to_write(task, work->folder.path, &work->record) || !add_run(task, work) ||
        !admit_inputs(task, work))
        return false;
    forget_skipped(task, work);
    return trw_ok(task);
}

bool trw_work_open_for_listener(trw_task *task, trw_work_folder *work, trw_call *call,
                                const char *path)
{
    *work = (trw_work_folder){{.call = call},
                              trw_find_named_nodes(task, call->session, path),
                              .lock = TRW_LOCK_INIT,
                              .task = task};
    return add_run(task, work);
}

// ---- Outputs ----

static void start_journal(trw_task *task, trw_work_folder *work)
{
    work->journal_task = trw_task_begin(task);
    trw_task *own = &work->journal_task;
    trw_buffer line = {.task = own};
    trw_put_journal_start(&line, &work->record, work->run);
    work->journal = trw_journal_open(own, trw_path_join(own, work->folder.path, TRW_JOURNAL_NAME));
    // A killed run may have left half a line.
    if (!work->journal || !trw_journal_add(own, work->journal,
                                           trw_format_text(own, "\n%s", trw_buffer_text(&line)))) {
        work->journal = NULL;
        trw_task_join(task, own);
    }
}

void trw_work_journal(trw_task *task, trw_work_folder *work, trw_buffer *lines)
{
    if (!work->folder.path || !trw_ok(task))
        return;
    trw_lock_acquire(&work->lock);
    if (!work->journal)
        start_journal(task, work);
    const trw_handle *journal = work->journal;
    trw_lock_release(&work->lock);
    if (journal && !trw_journal_add(task, journal, trw_buffer_text(lines)))
        trw_prefix_failure(task, TRW_JOURNAL_NAME);
}

// Only the outputs of a large input get a fingerprint, so any other record is the same on every
// run.
void trw_work_vouch(trw_work_folder *work, const char *name, const trw_disk_item *file,
                    uint64_t origin_fingerprint)
{
    trw_lock_acquire(&work->lock);
    const trw_recorded *found = trw_record_find(&work->record, name);
    if (found) {
        size_t number = (size_t)(found - work->record.outputs.items);
        trw_recorded *output = &work->record.outputs.items[number];
        output->origin.fingerprint = origin_fingerprint;
        output->fingerprint =
            origin_fingerprint && file->kind == TRW_DISK_FILE ? trw_disk_version(file) : 0;
        if (output->fingerprint && file->modified >= TRW_MAX(work->began, work->newest)) {
            work->newest_outputs.count =
                file->modified > work->newest ? 0 : work->newest_outputs.count;
            work->newest = file->modified;
            trw_append(work->task, &work->newest_outputs, number);
        }
    }
    trw_lock_release(&work->lock);
}

static trw_recorded describe_output(trw_task *task, const trw_work_folder *work,
                                    const trw_named_node *from, const trw_output_file *file)
{
    const trw_node *node = from->node;
    uint64_t hash = trw_finish_hash(task, file->content);
    trw_recorded output = {file->name,
                           from->path,
                           hash,
                           work->run,
                           {from->path, hash, trw_fingerprint(task, node, work->began)},
                           .size = file->content->size};
    if (trw_is_asset(node)) {
        output.origin.path = trw_name_node(task, work->folder.call->session, node->container).path;
        output.origin.hash = trw_hash_game_file(task, node->container);
    }
    return output;
}

uint64_t trw_work_write(trw_task *task, trw_work_folder *work, const trw_named_node *from,
                        const char *name, const trw_source *content, const trw_figures *figures)
{
    trw_lock_acquire(&work->lock);
    const trw_recorded *old = trw_record_find(&work->record, name);
    uint64_t old_hash = old ? old->hash : 0;
    trw_lock_release(&work->lock);

    trowel_outcome outcome;
    trowel_kind kind = trw_has_extension(name, "tmx") ? TROWEL_FILE : from->node->kind;
    trw_output_file file = {name, from->path, kind, trw_hashing_source(task, content),
                            old ? &old_hash : NULL};
    // An edit keeps the record of the run that it was made from, or has none.
    if (!file.content || !trw_output_write(task, &work->folder, &file, &outcome) ||
        outcome == TROWEL_KEPT)
        return 0;
    trw_recorded output = describe_output(task, work, from, &file);
    output.figures = figures ? *figures : (trw_figures){0};
    if (!trw_ok(task))
        return 0;
    trw_lock_acquire(&work->lock);
    trw_record_set(work->task, &work->record, output);
    trw_lock_release(&work->lock);
    if (output.origin.fingerprint) {
        trw_disk_item written = trw_disk_look(task, trw_path_join(task, work->folder.path, name));
        trw_work_vouch(work, name, &written, output.origin.fingerprint);
    }
    if (work->folder.path && (outcome == TROWEL_WRITTEN || old_hash != output.hash)) {
        trw_buffer line = {.task = task};
        trw_put_journal_output(&line, &output);
        trw_work_journal(task, work, &line);
    }
    return trw_digest_of(&output);
}

void trw_work_skip(trw_task *task, trw_work_folder *work, const char *path, const char *reason)
{
    trw_task scratch = trw_task_begin(task); // `task` may be the one that failed
    trowel_skipped told = {path, trw_printable(&scratch, reason)};
    trw_tell(work->folder.call, skipped, &told);
    trw_lock_acquire(&work->lock);
    trw_task *memory = work->task;
    size_t count = work->record.skipped.count;
    size_t at = trw_map_add(memory, &work->skipped, trw_hash_ignoring_case(path), count);
    if (at < count || trw_append(memory, &work->record.skipped, told))
        work->record.skipped.items[at] = (trowel_skipped){
            trw_format_text(memory, "%s", path), trw_format_text(memory, "%s", told.reason)};
    trw_lock_release(&work->lock);
    trw_task_join(task, &scratch);
}

static bool hand_record_to_listener(trw_work_folder *work)
{
    trw_buffer json = {.task = work->task};
    trw_put_record(&json, &work->record, NULL);
    trw_output_file file = {TRW_RECORD_NAME, "", TROWEL_FILE,
                            .content = trw_memory_source(work->task, trw_buffer_bytes(&json))};
    return file.content && trw_output_write(work->task, &work->folder, &file, &(trowel_outcome){0});
}

void trw_work_close(trw_work_folder *work)
{
    trw_task_end(&work->journal_task);
    // These could be edited within the tick that they were written in, and keep their time.
    for (size_t i = 0; i < work->newest_outputs.count; i++)
        work->record.outputs.items[work->newest_outputs.items[i]].fingerprint = 0;
    if (work->record.outputs.count > 0 && trw_ok(work->task) &&
        !(work->folder.path ? trw_record_save(work->task, work->folder.path, &work->record)
                            : hand_record_to_listener(work)))
        trw_prefix_failure(work->task, "the record");
}
