// The folder that `convert` and `extract` write into, with its record. One run at a time has it.

#ifndef TRW_JOB_WORK_FOLDER_H
#define TRW_JOB_WORK_FOLDER_H

#include "base/buffer.h"
#include "job/output.h"
#include "job/record.h"

typedef struct trw_work_folder {
    trw_output_folder folder;
    trw_named_nodes inputs; // the session's, less those whose name another file has taken here
    const char *real_path;
    int64_t began;               // on the disk's own clock
    trw_remarks earlier_skipped; // the record forgets those that this run will visit

    trw_lock lock;  // guards what follows
    trw_task *task; // the call's
    trw_record record;
    size_t run;
    trw_map skipped;       // by path, to its place in the record
    trw_task journal_task; // ends before the journal is removed
    const trw_handle *journal;
    int64_t newest;                  // the last time that an output got, since `began`
    TRW_LIST(size_t) newest_outputs; // those that have it
} trw_work_folder;

// Waits for any other run in the folder. `makes_folder` is as for trw_output_open.
TRW_MUST_USE bool trw_work_open(trw_task *task, trw_work_folder *work, trw_call *call,
                                const char *path,
                                bool (*makes_folder)(trw_task *task, const trw_node *input));

// No folder at all: each file goes to the listener, as an `output` and then `bytes`.
TRW_MUST_USE bool trw_work_open_for_listener(trw_task *task, trw_work_folder *work, trw_call *call,
                                             const char *path);

// Writes an asset's PNG or GLB, or a member, unless that would lose an edit. `content` may be NULL,
// to pass on a failure, and `figures` is NULL for a member. Gives the output's trw_digest_of, or 0
// if that file is not there now.
uint64_t trw_work_write(trw_task *task, trw_work_folder *work, const trw_named_node *from,
                        const char *name, const trw_source *content, const trw_figures *figures);
// Notes that the record's output has the content that it was written with, as `file` shows it.
void trw_work_vouch(trw_work_folder *work, const char *name, const trw_disk_item *file,
                    uint64_t origin_fingerprint);
// Whole lines. Does nothing where there is no folder.
void trw_work_journal(trw_task *task, trw_work_folder *work, trw_buffer *lines);
// Tells the listener and the record that a file or asset gave nothing.
void trw_work_skip(trw_task *task, trw_work_folder *work, const char *path, const char *reason);

// Saves the record, if it has any output.
void trw_work_close(trw_work_folder *work);

#endif
