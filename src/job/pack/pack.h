// The steps of trowel_pack, which share one job: find.c, round.c, refresh.c, verify.c, deliver.c.

#ifndef TRW_JOB_PACK_PACK_H
#define TRW_JOB_PACK_PACK_H

#include "base/temp_file.h"
#include "job/output.h"
#include "tree/edit.h"

// Of the progress bar; writing has the rest.
#define TRW_PACK_FINDING_SHARE 0.3

// An edit, with the memory that it lives in.
typedef struct trw_pending {
    trw_task *task;
    trw_edit edit;
    trowel *session;      // with the options that the user's file was made with
    const trw_node *node; // the asset or member; for a new picture, the file that takes it
} trw_pending;

typedef TRW_LIST(trw_pending *) trw_pendings;

// A file on disk, and what becomes of it.
typedef struct trw_packed_file {
    const trw_node *node;
    const trw_source *old;
    const trw_source *changed; // NULL for a companion that is only copied
    const char *name;          // below the output folder
    const trw_source *output;
    trw_temp_file *draft;
    trowel_outcome outcome;
} trw_packed_file;

typedef struct trw_pack {
    trw_call *call;
    trw_task *task;
    unsigned flags;
    const char *edits_folder;
    trw_output_folder folder; // its path may be NULL in a dry run
    trw_pendings edits;
    TRW_LIST(trw_packed_file) files;
    trw_map file_by_key;
    TRW_LIST(const trw_format *) fed_formats;
    trw_map change_counts; // for the key of each file that changed, how many patches it got
} trw_pack;

// Each step reports what fails and carries on, so that one run names every refusal. It gives
// whether the job may go on.
static inline bool trw_pack_is_well(const trw_pack *job)
{
    return trw_ok(job->task) && job->call->status == TROWEL_OK;
}

// Fills in job->edits.
bool trw_pack_find_edits(trw_pack *job);
// Runs the writers, from the innermost file outwards, and adds to job->files.
bool trw_pack_round(trw_pack *job, const trw_pendings *edits);
bool trw_pack_refresh(trw_pack *job);
// Names the outputs, adds the companions, and writes all under temporary names.
bool trw_pack_draft(trw_pack *job);
// Reads each edit back, and tells the listener of it.
bool trw_pack_verify(trw_pack *job);
bool trw_pack_publish(trw_pack *job);

// ---- pack.c ----

// A task on `session` that ends with the job. NULL on failure.
TRW_MUST_USE trw_task *trw_pack_task(trw_pack *job, const trowel *session);
// Tells the listener the task's notes and failure, under the node's path, and forgets the notes.
void trw_pack_report(trw_pack *job, trw_task *task, const trw_node *node);
// As listings give it; absolute for what lies outside the inputs.
const char *trw_pack_path(trw_task *task, const trowel *session, const trw_node *node);
// A session like `session` in which the files are as the job has made them so far.
TRW_MUST_USE trowel *trw_pack_result(trw_pack *job, const trowel *session);
// The node at the same path in another session.
TRW_MUST_USE const trw_node *trw_pack_counterpart(trw_task *task, const trowel *session,
                                                  const trw_node *node);

#endif
