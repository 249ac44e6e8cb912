#include "job/rerun.h"

#include "base/hasher.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/text.h"
#include "job/consulted.h"
#include "job/origin.h"
#include "job/record_file.h"
#include "job/record_json.h"
#include "job/stamp.h"
#include "tree/lookups.h"

// What the record has of a finished file. It is a copy, since the record changes during the walk.
typedef struct trw_earlier {
    trw_finished file;
    TRW_LIST(size_t) outputs;
    trw_remarks skipped;
} earlier;

typedef struct trw_file_in_hand {
    struct trw_file_in_hand *next;
    trw_task task; // holds it
    const trw_node *node;
    trw_finished file;
    bool is_whole;
} file_in_hand;

static uint64_t hash_text(const char *text)
{
    return trw_hash(text, strlen(text));
}

static uint64_t settings_for(const trw_rerun *rerun, const trw_visit *visit)
{
    return trw_hash_pair(rerun->settings,
                         hash_text(visit->named.output) + visit->named.node->is_input);
}

static uint64_t with_surroundings(const trw_rerun *rerun, uint64_t settings, bool looks_around)
{
    return looks_around ? trw_hash_pair(settings, rerun->surroundings) : settings;
}

// ---- Beginning ----

static uint64_t hash_settings(trw_task *task, const trw_work_folder *work)
{
    const trowel *session = work->folder.call->session;
    const trowel_limits *limits = &session->options.limits;
    const uint64_t parts[] = {
        hash_text(TROWEL_VERSION),
        hash_text(trw_options_as_text(task, &work->record.runs.items[work->run].options)),
        trw_hash_palette_file(task, session->tree->root), trw_hash(limits, sizeof *limits),
        session->options.no_links};
    return trw_hash(parts, sizeof parts);
}

static uint64_t hash_surroundings(trw_task *task, const trw_work_folder *work)
{
    const trw_tree *tree = work->folder.call->session->tree;
    uint64_t hash = 0;
    for (size_t i = 0; i < tree->inputs.count; i++) {
        const char *path = trw_node_full_path(task, tree->inputs.items[i]);
        hash = trw_hash_pair(hash, hash_text(trw_path_relative(task, work->real_path, path)));
    }
    return hash;
}

// The record is saved at once, or a kill could leave the old files beside the new surroundings.
static bool forget_what_looks_around(trw_task *task, trw_work_folder *work)
{
    trw_record *record = &work->record;
    const trw_finished *old = record->finished.items;
    size_t count = record->finished.count;
    record->finished.count = record->consulted.count = 0;
    record->finished_by_path = record->consulted_by_path = (trw_map){0};
    for (size_t i = 0; i < count; i++) {
        if (!old[i].looks_around)
            trw_record_finished(task, record, old[i]);
    }
    trw_record whole = *record;
    whole.skipped = work->earlier_skipped;
    return trw_ok(task) && trw_record_save(task, work->folder.path, &whole);
}

// The finished file that a path lies in, or NULL.
static earlier *find_around(trw_task *task, const trw_rerun *rerun, const char *path)
{
    trw_task scratch = trw_task_begin(task);
    char *rest = trw_copy(&scratch, path, strlen(path) + 1);
    size_t at = TRW_ABSENT;
    for (char *end = rest ? strchr(rest, '\0') : NULL; end && at == TRW_ABSENT;
         end = strrchr(rest, '/')) {
        *end = '\0';
        at = trw_map_get(&rerun->work->record.finished_by_path, trw_hash_ignoring_case(rest));
    }
    return trw_task_join(task, &scratch) && at != TRW_ABSENT ? &rerun->earlier[at] : NULL;
}

bool trw_rerun_begin(trw_task *task, trw_rerun *rerun, trw_work_folder *work)
{
    *rerun = (trw_rerun){work, hash_settings(task, work), hash_surroundings(task, work),
                         .lock = TRW_LOCK_INIT, .lookup_lock = TRW_LOCK_INIT};
    const trw_record *record = &work->record;
    if (!trw_is_consulted_unchanged(task, work) && !forget_what_looks_around(task, work))
        return false;
    size_t count = task->options->force ? 0 : record->finished.count;
    if (count == 0 || !(rerun->earlier = trw_new(task, earlier, count)))
        return trw_ok(task);
    rerun->earlier_count = count;
    for (size_t i = 0; i < count; i++)
        rerun->earlier[i].file = record->finished.items[i];
    for (size_t i = 0; i < record->outputs.count; i++) {
        const trw_recorded *output = &record->outputs.items[i];
        earlier *file = output->run == work->run && !trw_is_recorded_member(output)
                            ? find_around(task, rerun, output->source)
                            : NULL;
        if (file)
            trw_append(task, &file->outputs, i);
    }
    for (size_t i = 0; i < work->earlier_skipped.count; i++) {
        earlier *file = find_around(task, rerun, work->earlier_skipped.items[i].path);
        if (file)
            trw_append(task, &file->skipped, work->earlier_skipped.items[i]);
    }
    return trw_ok(task);
}

// ---- Passing over ----

static bool has_same_bytes(trw_task *task, const trw_node *node, const trw_origin *old,
                           uint64_t fingerprint)
{
    return (fingerprint && fingerprint == old->fingerprint) ||
           (old->hash && trw_hash_game_file(task, node) == old->hash);
}

static bool is_untouched(trw_task *task, trw_work_folder *work, const trw_recorded *output,
                         uint64_t origin_fingerprint)
{
    trw_task scratch = trw_task_begin(task);
    const char *path = trw_path_join(&scratch, work->folder.path, output->file);
    trw_disk_item there = trw_disk_look(&scratch, path);
    bool is_same = there.kind == TRW_DISK_FILE && there.size == output->size &&
                   (trw_disk_version(&there) == output->fingerprint ||
                    trw_hash_source(&scratch, trw_disk_open(&scratch, path)) == output->hash);
    if (is_same)
        trw_work_vouch(work, output->file, &there, origin_fingerprint);
    return trw_task_abandon(task, &scratch) && is_same;
}

// Copies of its outputs, if they are all there and untouched; or NULL.
static const trw_recorded *find_outputs(trw_task *task, trw_work_folder *work, const earlier *old,
                                        uint64_t fingerprint)
{
    trw_recorded *outputs = trw_new(task, trw_recorded, old->outputs.count + 1);
    uint64_t digest = 0;
    trw_lock_acquire(&work->lock);
    for (size_t i = 0; outputs && i < old->outputs.count; i++) {
        outputs[i] = work->record.outputs.items[old->outputs.items[i]];
        digest += trw_digest_of(&outputs[i]);
    }
    trw_lock_release(&work->lock);
    for (size_t i = 0; outputs && digest == old->file.outputs && i < old->outputs.count; i++) {
        if (!is_untouched(task, work, &outputs[i], fingerprint))
            return NULL;
    }
    return digest == old->file.outputs ? outputs : NULL;
}

static void tell_again(trw_task *task, trw_work_folder *work, const earlier *old,
                       const trw_recorded *outputs)
{
    trw_call *call = work->folder.call;
    for (size_t i = 0; i < old->file.warnings.count; i++)
        trw_tell_message(call, TROWEL_OK, old->file.warnings.items[i].path,
                         old->file.warnings.items[i].reason);
    for (size_t i = 0; i < old->skipped.count; i++)
        trw_work_skip(task, work, old->skipped.items[i].path, old->skipped.items[i].reason);
    for (const trw_recorded *each = outputs; each < outputs + old->outputs.count; each++) {
        trowel_kind kind = trw_has_extension(each->file, "png")   ? TROWEL_PICTURE
                           : trw_has_extension(each->file, "glb") ? TROWEL_MODEL
                                                                  : TROWEL_FILE;
        trowel_output told = {
            trw_printable(task, each->source),
            trw_printable(task, trw_path_join(task, work->folder.path, each->file)), kind,
            TROWEL_UNCHANGED, each->size};
        work->folder.count++;
        trw_tell(call, output, &told);
    }
}

static bool is_wanted_whole(const trw_visit *visit)
{
    const trw_node *node = visit->named.node;
    return node->kind == TROWEL_FILE && visit->is_selected && !(node->owner && visit->depth > 0);
}

bool trw_pass_over(trw_task *task, trw_rerun *rerun, const trw_visit *visit)
{
    if (rerun->earlier_count == 0 || !is_wanted_whole(visit))
        return false;
    trw_work_folder *work = rerun->work;
    trw_lock_acquire(&work->lock);
    size_t at =
        trw_map_get(&work->record.finished_by_path, trw_hash_ignoring_case(visit->named.path));
    trw_lock_release(&work->lock);
    const earlier *old = at < rerun->earlier_count ? &rerun->earlier[at] : NULL;
    if (!old || old->file.settings !=
                    with_surroundings(rerun, settings_for(rerun, visit), old->file.looks_around))
        return false;
    trw_task attempt = trw_task_begin(task);
    uint64_t fingerprint = trw_fingerprint(&attempt, visit->named.node, work->began);
    const trw_recorded *outputs =
        has_same_bytes(&attempt, visit->named.node, &old->file.origin, fingerprint)
            ? find_outputs(&attempt, work, old, fingerprint)
            : NULL;
    if (outputs) {
        trw_lock_acquire(&work->lock);
        work->record.finished.items[at].origin.fingerprint = fingerprint;
        trw_lock_release(&work->lock);
        tell_again(task, work, old, outputs);
    }
    return trw_task_abandon(task, &attempt) && outputs;
}

// ---- Files in hand ----

// The link that leads to the one that the node lies in, or to NULL. The caller has the lock.
static file_in_hand **find_in_hand(trw_rerun *rerun, const trw_node *node)
{
    file_in_hand **link = &rerun->in_hand;
    while (*link && !trw_node_lies_in(node, (*link)->node))
        link = &(*link)->next;
    return link;
}

void trw_take_in_hand(trw_task *task, trw_rerun *rerun, const trw_visit *visit,
                      const trw_file *file)
{
    const trw_node *node = visit->named.node;
    if (!rerun->work || !file || !is_wanted_whole(visit) ||
        (node->listing->asset_count == 0 && file->format->role != TRW_SCANNED))
        return;
    trw_lock_acquire(&rerun->lock);
    file_in_hand **link = find_in_hand(rerun, node);
    if (!*link) {
        trw_task own = trw_task_begin(task);
        file_in_hand made = {.node = node,
                             {{.path = trw_format_text(&own, "%s", visit->named.path)},
                              .settings = settings_for(rerun, visit)},
                             true};
        *link = trw_copy(&own, &made, sizeof made);
        if (*link)
            (*link)->task = own;
        else
            trw_task_join(task, &own);
    }
    trw_lock_release(&rerun->lock);
}

void trw_count_output(trw_rerun *rerun, const trw_node *node, uint64_t digest)
{
    if (!rerun->work)
        return;
    trw_lock_acquire(&rerun->lock);
    file_in_hand *hand = *find_in_hand(rerun, node);
    if (hand) {
        hand->file.outputs += digest;
        hand->is_whole &= digest != 0;
    }
    trw_lock_release(&rerun->lock);
}

void trw_count_remarks(trw_rerun *rerun, const trw_task *task, const trw_visit *visit)
{
    if (!rerun->work || (trw_ok(task) && task->note_count == 0))
        return;
    trw_lock_acquire(&rerun->lock);
    file_in_hand *hand = *find_in_hand(rerun, visit->named.node);
    if (hand)
        hand->is_whole &= trw_ok(task) && task->note_count <= TRW_MAX_NOTES;
    for (const trw_note *note = task->notes; hand && note; note = note->next) {
        trw_task *memory = &hand->task;
        hand->is_whole &= note->status == TROWEL_OK;
        trw_append(
            memory, &hand->file.warnings,
            (trowel_skipped){trw_format_text(memory, "%s", visit->named.path),
                             trw_format_text(memory, "%s", trw_printable(memory, note->text))});
    }
    trw_lock_release(&rerun->lock);
}

// A format may reach these with no lookup at all.
static void log_inputs(trw_task *task, const trw_tree *tree)
{
    for (size_t i = 0; i < tree->inputs.count; i++)
        trw_log_found(task, trw_node_on_disk(tree->inputs.items[i]));
    for (size_t i = 0; i < tree->with_paths.count; i++)
        trw_log_found(task, trw_node_on_disk(tree->with_paths.items[i]));
}

static int compare_remarks(const void *first, const void *second)
{
    return strcmp(((const trowel_skipped *)first)->path, ((const trowel_skipped *)second)->path);
}

static void keep_finished(trw_work_folder *work, trw_finished file)
{
    trw_lock_acquire(&work->lock);
    trw_task *memory = work->task;
    trw_remarks warnings = file.warnings;
    file.origin.path = trw_format_text(memory, "%s", file.origin.path);
    file.warnings = (trw_remarks){0};
    for (size_t i = 0; i < warnings.count; i++)
        trw_append(memory, &file.warnings,
                   (trowel_skipped){trw_format_text(memory, "%s", warnings.items[i].path),
                                    trw_format_text(memory, "%s", warnings.items[i].reason)});
    trw_record_finished(memory, &work->record, file);
    trw_lock_release(&work->lock);
}

static void finish(trw_task *task, trw_rerun *rerun, const trw_node *node, trw_finished file)
{
    trw_work_folder *work = rerun->work;
    file.origin.fingerprint = trw_fingerprint(task, node, work->began);
    file.origin.hash = file.origin.fingerprint ? node->hash : trw_hash_game_file(task, node);
    file.looks_around = node->looks_around;
    file.settings = with_surroundings(rerun, file.settings, file.looks_around);
    trw_sort(file.warnings.items, file.warnings.count, sizeof(trowel_skipped), compare_remarks);
    if (file.looks_around) {
        trw_lock_acquire(&rerun->lookup_lock);
        if (!rerun->has_looked_around)
            log_inputs(task, node->tree);
        rerun->has_looked_around = true;
        if (!node->disk_name)
            trw_log_found(task, trw_node_on_disk(node));
        trw_record_lookups(task, work, &rerun->lookups_done);
        trw_lock_release(&rerun->lookup_lock);
    }
    trw_buffer line = {.task = task};
    trw_put_journal_finished(&line, &file);
    trw_work_journal(task, work, &line);
    if (trw_ok(task))
        keep_finished(work, file);
}

// What fails here costs only time, in the next run.
void trw_leave_node(trw_rerun *rerun, const trw_node *node)
{
    if (!rerun->work || node->kind != TROWEL_FILE)
        return;
    trw_lock_acquire(&rerun->lock);
    file_in_hand **link = find_in_hand(rerun, node);
    file_in_hand *hand = *link && (*link)->node == node ? *link : NULL;
    if (hand)
        *link = hand->next;
    trw_lock_release(&rerun->lock);
    if (!hand)
        return;
    trw_task task = hand->task;
    if (hand->is_whole && trw_ok(&task) && !rerun->work->folder.call->is_cancelled)
        finish(&task, rerun, node, hand->file);
    trw_task_end(&task);
}

void trw_rerun_end(trw_task *task, trw_rerun *rerun)
{
    // So that the record does not depend on which file the threads finished last.
    trw_task scratch = trw_task_begin(task);
    if (rerun->has_looked_around)
        trw_record_lookups(&scratch, rerun->work, &rerun->lookups_done);
    trw_task_abandon(task, &scratch);
}
