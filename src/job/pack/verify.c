// Reads each edit back from the result, as `convert` or `extract` would, and says what changed.

#include <inttypes.h>

#include "base/pool.h"
#include "base/text.h"
#include "job/names.h"
#include "job/origin.h"
#include "job/pack/load.h"
#include "job/pack/members.h"
#include "job/pack/readable.h"
#include "job/pack/steps.h"
#include "job/pack/trees.h"
#include "scan/scan.h"
#include "tree/open.h"
#include "tree/path.h"

// What is kept of one edit.
typedef struct read_back {
    const trowel_change *lines;
    size_t line_count;
    trw_recorded_edit recorded;
} read_back;

typedef struct verification {
    trw_pack *job;
    read_back *results;
} verification;

// ---- Members ----

// A container may pad a member, and other edits may have gone into it.
static bool holds_member(trw_task *task, const trw_pack *job, const trw_found_edit *found,
                         const trw_node *node)
{
    const trw_source *stored = trw_node_bytes(task, node);
    if (stored && stored->size > found->bytes->size)
        stored = trw_slice(task, stored, 0, found->bytes->size);
    bool is_merged = trw_map_get(&job->change_counts, trw_node_key(found->node)) > 1;
    return (stored && (is_merged || trw_same_bytes(task, stored, found->bytes))) ||
           trw_fail(task, TROWEL_REFUSED, "its bytes are not those of the edit");
}

static bool verify_member(trw_task *task, trw_pack *job, const trw_found_edit *found,
                          const trw_node *node, trw_change_lines *lines)
{
    if (!holds_member(task, job, found, node))
        return false;
    if (!trw_is_ignored(task, "unreadable") &&
        !trw_require_still_readable(task, found->session, found->node, node)) {
        if (task->status == TROWEL_NO_MEMORY || task->status == TROWEL_SYSTEM)
            return false;
        const trw_task failed = *task;
        trw_clear_failure(task);
        return trw_fail(task, TROWEL_REFUSED,
                        "Trowel could read the original, and cannot read this (%.200s); save it in "
                        "the game's format, or store it all the same with --ignore unreadable",
                        failed.message);
    }
    const char *text = trw_format_text(task, "%" PRIu64 " bytes", found->bytes->size);
    if (found->bytes->size != found->node->size)
        text = trw_format_text(task, "%s, from %" PRIu64, text, found->node->size);
    return trw_append(task, lines,
                      (trowel_change){found->origin, .kind = TROWEL_FILE, .text = text});
}

// ---- Assets ----

// A scan of the result may miss a headerless picture that has been repainted, or take it for
// another shape. So it is read where the original had it, and `node` is then its file.
static bool is_read_as_found(const trw_found_edit *found)
{
    if (found->kind != TRW_EDIT_PICTURE)
        return false;
    trw_task task = trw_task_begin(&found->session->task);
    const trw_file *file = trw_node_open(&task, found->node->container);
    bool is_judged = file && trw_find_judged_by_pixels(file, found->node);
    trw_task_end(&task);
    return is_judged;
}

static bool decode_result(trw_task *task, const trw_edit *edit, const trw_node *node,
                          trw_asset *stored)
{
    const trw_find *find = edit->entry && !trw_is_asset(node)
                               ? trw_find_judged_by_pixels(edit->file, edit->entry->node)
                               : NULL;
    return find ? trw_decode_find_in(task, edit->file, find, node, stored)
                : trw_node_decode(task, node, stored);
}

static bool verify_asset(trw_task *task, trw_pack *job, const trw_found_edit *found,
                         const trw_node *node, trw_change_lines *lines)
{
    trw_task original = trw_task_begin(&found->session->task);
    trw_edit edit;
    trw_asset stored;
    if (!trw_load_edit(&original, job, found, &edit, NULL))
        trw_set_failure(&original, TROWEL_SYSTEM, "it was saved again while it was being packed");
    if (trw_ok(&original) && trw_restore_writers_work(task, found, &edit) &&
        decode_result(task, &edit, node, &stored)) {
        if (stored.kind != (found->kind == TRW_EDIT_MODEL ? TROWEL_MODEL : TROWEL_PICTURE))
            trw_set_failure(task, TROWEL_REFUSED, "it is no longer there");
        else if (stored.kind == TROWEL_MODEL
                     ? trw_verify_model(task, &edit, &stored.model, lines)
                     : trw_verify_picture(task, &edit, &stored.picture, lines))
            for (size_t i = 0; i < lines->count; i++)
                lines->items[i].kind = stored.kind;
    }
    trw_drop_notes(&original);
    return trw_task_join(task, &original);
}

static bool verify_tmx(trw_task *task, trw_pack *job, const trw_found_edit *found,
                       const trw_node *node, trw_change_lines *lines)
{
    trw_found_edit again = *found;
    again.node = node;
    if (trw_load_edit(task, job, &again, &(trw_edit){0}, NULL))
        return trw_fail(task, TROWEL_REFUSED, "the level that results is not that of the map");
    return trw_append(task, lines,
                      (trowel_change){found->origin, .kind = TROWEL_FILE, .text = "the level"});
}

// ---- Each edit ----

static const char *keep_printable(trw_task *task, trw_pack *job, const char *text)
{
    return trw_pack_keep_text(task, job, trw_printable(task, text));
}

static void keep_lines(trw_task *task, trw_pack *job, const trw_found_edit *found, const char *path,
                       trw_change_lines lines, read_back *back)
{
    for (size_t i = 0; i < lines.count; i++) {
        trowel_change *line = &lines.items[i];
        bool takes_note = found->note && i == lines.count - 1;
        line->file = keep_printable(task, job, line->file);
        line->path = path;
        line->text = keep_printable(
            task, job,
            takes_note ? trw_format_text(task, "%s; %s", line->text, found->note) : line->text);
    }
    back->lines = trw_pack_keep(task, job, lines.items, lines.count * sizeof *lines.items);
    back->line_count = back->lines ? lines.count : 0;
}

static uint64_t hash_in(trw_task *task, const trowel *session, const trw_node *node)
{
    trw_task own = trw_task_begin(&session->task);
    uint64_t hash = trw_hash_game_file(&own, trw_game_file_of(node));
    trw_task_join(task, &own);
    trw_pack_forget(&session->task, node);
    return hash;
}

static void verify_edit(trw_task *task, trw_pack *job, const trw_found_edit *found,
                        const trw_node *node, read_back *back)
{
    const char *new_name = found->kind == TRW_EDIT_NEW_PICTURE ? found->file->new_name : NULL;
    if (node && new_name)
        node = trw_follow_path(task, node, new_name);
    trw_change_lines lines = {0};
    if (!node || !(found->kind == TRW_EDIT_MEMBER ? verify_member
                   : found->kind == TRW_EDIT_TMX  ? verify_tmx
                                                  : verify_asset)(task, job, found, node, &lines))
        return;
    trw_named_node named = trw_name_node(task, job->call->session, found->node);
    const char *path = keep_printable(
        task, job, new_name ? trw_format_text(task, "%s/%s", named.path, new_name) : named.path);
    keep_lines(task, job, found, path, lines, back);

    trw_recorded_edit *recorded = &back->recorded;
    *recorded = (trw_recorded_edit){path, path, hash_in(task, found->session, found->node),
                                    trw_hash_game_file(task, trw_game_file_of(node))};
    if (found->kind == TRW_EDIT_MEMBER)
        return;
    uint32_t palette = found->pictures.count ? found->pictures.items->palette : 0;
    recorded->file = new_name || found->kind == TRW_EDIT_TMX
                         ? found->file->name
                         : trw_pack_keep_text(task, job, trw_output_name(task, &named, palette));
    const trw_node *source = trw_game_file_of(found->node);
    // The edit may lie wholly in the files beside it, as a model's motions do.
    if (recorded->before == recorded->after && source->container &&
        trw_game_file_of(node)->container) {
        source = source->container;
        recorded->before = hash_in(task, found->session, source);
        recorded->after = trw_hash_game_file(task, trw_game_file_of(node)->container);
    }
    recorded->source =
        trw_pack_keep_text(task, job, trw_name_node(task, job->call->session, source).path);
}

static void verify(void *context, size_t index)
{
    const verification *all = context;
    trw_pack *job = all->job;
    const trw_found_edit *found = job->edits.items[index];
    if (job->call->is_cancelled)
        return;
    const trowel *result = trw_pack_result_of(job, found->session);
    trw_task reading = trw_task_begin(&result->task);
    const trw_node *node = trw_same_node_in(
        &reading, job, result, is_read_as_found(found) ? found->node->container : found->node);
    verify_edit(&reading, job, found, node, &all->results[index]);
    trw_task task = trw_task_begin(&result->task);
    if (!trw_ok(&reading) && !strstr(reading.message, found->origin))
        trw_prefix_failure(&reading, "%s %s", found->origin,
                           reading.status == TROWEL_REFUSED
                               ? "cannot go back"
                               : "cannot be read back from the result");
    if (!trw_ok(&reading))
        trw_set_failure(&task, reading.status, "%s", reading.message);
    trw_copy_system_notes(&task, &reading);
    trw_task_end(&reading);
    if (node && found->kind != TRW_EDIT_NEW_PICTURE)
        trw_pack_forget(&task, node);
    trw_pack_report(job, &task, found->node);
    trw_task_end(&task);
}

// ---- What the mod's record says ----

// If the original is itself a mod, then so is the result, of the original before that.
static void inherit_edits(trw_pack *job, const trw_named_node *input)
{
    trw_task *task = job->task;
    trowel *session = job->call->session;
    trw_recorded_game earlier = {.name = input->path};
    trw_find_earlier_edits(task, session, input, &earlier);
    for (size_t i = 0; i < earlier.edits.count; i++) {
        trw_recorded_edit edit = earlier.edits.items[i];
        edit.after = trw_hash_at_path(task, trw_pack_result_of(job, session), edit.source);
        trw_append(task, &job->mod.edits, edit);
    }
    for (size_t i = 0; i < earlier.changed.count; i++)
        trw_append(task, &job->mod.changed, earlier.changed.items[i]);
}

bool trw_pack_verify(trw_pack *job)
{
    size_t count = job->edits.count;
    verification all = {job, trw_new(job->task, read_back, count)};
    if (count + job->member_changes.count == 0 || !all.results || !trw_pack_open_results(job))
        return trw_pack_is_well(job);
    trw_parallel_for(job->task->pool, count, verify, &all);
    trw_change_lines members = trw_verify_member_changes(job);
    if (!trw_pack_is_well(job) ||
        !trw_reserve(job->task, &job->mod.edits, job->mod.edits.count + count))
        return false;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < all.results[i].line_count; k++)
            trw_tell(job->call, change, &all.results[i].lines[k]);
        job->mod.edits.items[job->mod.edits.count++] = all.results[i].recorded;
    }
    for (size_t i = 0; i < members.count; i++)
        trw_tell(job->call, change, &members.items[i]);
    const trw_named_nodes *inputs = &job->call->session->disk_inputs;
    for (size_t i = 0; i < inputs->count; i++)
        inherit_edits(job, &inputs->items[i]);
    return trw_pack_is_well(job);
}
