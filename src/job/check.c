// trowel_check: decodes everything, writes nothing, and sums up by format.

#include "format/list.h"
#include "job/fields.h"
#include "job/problems.h"
#include "job/round_trip.h"
#include "job/walk.h"
#include "tree/open.h"

typedef struct inspection {
    trw_lock lock; // guards all that follows
    trw_task *task;
    trowel_tally *tallies; // in the order of the formats, whose NULL stands for unknown files
    trw_problems problems;
} inspection;

static size_t index_of(const trw_format *format)
{
    size_t index = 0;
    while (trw_all_formats.formats[index] != format)
        index++;
    return index;
}

static void add_tally(trowel_tally *sum, const trowel_tally *more)
{
    sum->files += more->files;
    sum->pictures += more->pictures;
    sum->models += more->models;
    sum->failures += more->failures;
    sum->bytes += more->bytes;
    sum->measured += more->measured;
    sum->unexplained += more->unexplained;
    sum->rewritten += more->rewritten;
}

// Takes the task's notes and failure, so that the walk does not report each one.
static void sum_up(inspection *job, trw_task *task, const trw_named_node *named, trowel_tally tally)
{
    const trw_node *file = trw_is_asset(named->node) ? named->node->container : named->node;
    const trw_format *format = file->format;
    trowel_problem problem = {
        .format = format ? format->name : NULL, .path = named->path, .count = 1};
    trw_report_and_continue(task);
    trw_lock_acquire(&job->lock);
    for (const trw_note *note = task->notes; note; note = note->next) {
        problem.status = note->status;
        problem.text = note->text;
        trw_problems_add(job->task, &job->problems, problem);
        tally.failures += note->status != TROWEL_OK;
    }
    if (task->note_count > TRW_MAX_NOTES) {
        problem.status = task->unlisted_status;
        problem.text = "further messages, past those that are kept for one file";
        problem.count = task->note_count - TRW_MAX_NOTES;
        trw_problems_add(job->task, &job->problems, problem);
    }
    add_tally(&job->tallies[index_of(format)], &tally);
    trw_lock_release(&job->lock);
    trw_drop_notes(task);
}

// A model may be cut into other strips and batches than the game's tools chose.
static void try_writer(trw_task *task, const trw_node *node, trowel_tally *tally)
{
    trw_round_trip outcome = trw_round_trip_unedited(task, node);
    tally->rewritten += outcome == TRW_ROUND_TRIP_SAME;
    if (outcome == TRW_ROUND_TRIP_DIFFERS && node->kind != TROWEL_MODEL)
        trw_warn(task, "writing it back unedited gives other bytes");
}

static void inspect_asset(trw_task *task, const trw_node *node, trowel_tally *tally)
{
    trw_asset asset;
    if (trw_node_decode(task, node, &asset))
        ++*(node->kind == TROWEL_PICTURE ? &tally->pictures : &tally->models);
}

// A search explains only its finds, and a disc's members lie in another source than its own.
static bool is_worth_measuring(const trw_file *file)
{
    bool holds_its_entries = file->entries.count > 0;
    for (size_t i = 0; i < file->entries.count; i++) {
        const trw_entry *entry = &file->entries.items[i];
        holds_its_entries &= entry->kind != TROWEL_FILE || entry->source == file->source;
    }
    return holds_its_entries && file->format->role != TRW_SCANNED;
}

static void inspect_file(trw_task *task, const trw_file *file, trowel_tally *tally)
{
    if (is_worth_measuring(file)) {
        tally->measured = file->source->size;
        tally->unexplained = trw_count_unexplained(task, file);
    }
    if (file->format->check)
        file->format->check(task, file);
}

static unsigned visit_node(trw_task *task, const trw_walk *walk, const trw_visit *visit)
{
    const trw_node *node = visit->named.node;
    trowel_tally tally = {0};
    const trw_file *file = NULL;
    unsigned wanted = trw_seek_assets(task, visit, &file);
    bool is_a_part = node->owner && visit->depth > 0;
    if (!visit->is_selected || node->kind == TROWEL_FOLDER || is_a_part)
        return wanted;
    if (trw_is_asset(node))
        inspect_asset(task, node, &tally);
    else
        tally = (trowel_tally){.files = 1, .bytes = node->size};
    if (file)
        inspect_file(task, file, &tally);
    if (file || trw_is_asset(node))
        try_writer(task, node, &tally);
    sum_up(walk->context, task, &visit->named, tally);
    return wanted;
}

static void tell_report(trw_call *call, inspection *job, size_t tally_count)
{
    bool any_is_known = false;
    for (size_t i = 0; i < tally_count; i++) {
        trowel_tally *tally = &job->tallies[i];
        tally->format = trw_all_formats.formats[i] ? trw_all_formats.formats[i]->name : NULL;
        if (tally->files + tally->pictures + tally->models + tally->failures == 0)
            continue;
        any_is_known |= tally->format || tally->pictures || tally->models;
        trw_tell(call, tally, tally);
    }
    trw_problems_sort(&job->problems);
    for (size_t i = 0; i < job->problems.kinds.count; i++) {
        const trowel_problem *problem = &job->problems.kinds.items[i];
        if (call->status == TROWEL_OK)
            call->status = problem->status;
        trw_tell(call, problem, problem);
    }
    if (!any_is_known && call->status == TROWEL_OK)
        trw_set_failure(job->task, TROWEL_NOT_FOUND, "nothing of a known format was found");
}

trowel_status trowel_check(trowel *session, const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    size_t tally_count = index_of(NULL) + 1;
    inspection job = {TRW_STATIC_LOCK_INIT, &task,
                      .tallies = trw_new(&task, trowel_tally, tally_count)};
    if (job.tallies) {
        trw_walk_from(&(trw_walk){&call, visit_node, &job, .obeys_only = true}, session->inputs);
        if (trw_ok(&task)) // without memory, the report has gaps
            tell_report(&call, &job, tally_count);
    }
    return trw_call_end_task(&call, &task, "");
}
