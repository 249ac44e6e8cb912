// The folder that `convert` and `extract` write into, with its record. One run at a time has it.

#ifndef TRW_JOB_WORK_FOLDER_H
#define TRW_JOB_WORK_FOLDER_H

#include "job/output.h"
#include "job/record.h"

typedef struct trw_work_folder {
    trw_output_folder folder;
    trw_named_nodes inputs; // the session's, less those whose name another file has taken here

    trw_lock lock;  // guards what follows
    trw_task *task; // the call's
    trw_record record;
    size_t run;
    trw_map skipped;       // by path, to its place in the record
    trw_task journal_task; // ends before the journal is removed
    const trw_handle *journal;
} trw_work_folder;

// Waits for any other run in the folder. `makes_folder` is as for trw_output_open.
TRW_MUST_USE bool trw_work_open(trw_task *task, trw_work_folder *work, trw_call *call,
                                const char *path,
                                bool (*makes_folder)(trw_task *task, const trw_node *input));

// No folder at all: each file goes to the listener, as an `output` and then `bytes`.
TRW_MUST_USE bool trw_work_open_for_listener(trw_task *task, trw_work_folder *work, trw_call *call,
                                             const char *path);

// Writes an asset's PNG or GLB, or a member, unless that would lose an edit. `content` may be NULL,
// to pass on a failure.
void trw_work_write(trw_task *task, trw_work_folder *work, const trw_named_node *from,
                    const char *name, const trw_source *content);
// Tells the listener and the record that a file or asset gave nothing.
void trw_work_skip(trw_task *task, trw_work_folder *work, const char *path, const char *reason);

// Saves the record, if anything was written.
void trw_work_close(trw_work_folder *work);

#endif
