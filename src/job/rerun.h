// A second `convert` does only what is new.
//
// The record lists each game file whose assets were all converted. Such a file is passed over while
// its bytes, the settings and its outputs are as they were. If its format looked at other files,
// then so must all be that any format consulted.

#ifndef TRW_JOB_RERUN_H
#define TRW_JOB_RERUN_H

#include "job/walk.h"
#include "job/work_folder.h"

typedef struct trw_rerun {
    trw_work_folder *work;
    uint64_t settings;
    uint64_t surroundings;       // a hash of where the inputs are
    struct trw_earlier *earlier; // for each file that the record had as finished
    size_t earlier_count;

    trw_lock lock;
    struct trw_file_in_hand *in_hand; // under that lock

    trw_lock lookup_lock; // guards what follows
    bool has_looked_around;
    size_t lookups_done;
} trw_rerun;

// All zeros is one that passes over nothing, and records nothing.
TRW_MUST_USE bool trw_rerun_begin(trw_task *task, trw_rerun *rerun, trw_work_folder *work);

// Gives whether it did so. The listener then hears what it heard the first time.
bool trw_pass_over(trw_task *task, trw_rerun *rerun, const trw_visit *visit);

// For a file that is now opened. Does nothing for a container, or within a file in hand.
void trw_take_in_hand(trw_task *task, trw_rerun *rerun, const trw_visit *visit,
                      const trw_file *file);
// `digest` is what trw_work_write gave for an output of the node.
void trw_count_output(trw_rerun *rerun, const trw_node *node, uint64_t digest);
// The notes and the failure of a visit.
void trw_count_remarks(trw_rerun *rerun, const trw_task *task, const trw_visit *visit);
// Once all below a node has been visited.
void trw_leave_node(trw_rerun *rerun, const trw_node *node);
// Before the record is saved.
void trw_rerun_end(trw_task *task, trw_rerun *rerun);

#endif
