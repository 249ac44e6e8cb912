// Runs the writer of one file on all its edits.

#ifndef TRW_JOB_PACK_WRITE_FILE_H
#define TRW_JOB_PACK_WRITE_FILE_H

#include "job/pack/job.h"

typedef TRW_LIST(trw_file_patch) trw_file_patches;

// It all lasts as long as the job.
typedef struct trw_written_file {
    bool is_well;
    trw_file_patches patches; // to the file and its companions
    trw_plain_files plain;    // in their place, for an image that is not written back
    trw_node_list altered;    // members that will not read back as they were given
} trw_written_file;

// Reports what fails. May run on any thread.
trw_written_file trw_write_file(trw_pack *job, trowel *session, const trw_node *node,
                                const trw_found_edits *edits);

// For a hook of the second round: copies its patches, whose bytes may lie in `task`, to the job.
void trw_keep_all_patches(trw_task *task, trw_pack *job, trw_edit *edit, trw_file_patches *kept);

#endif
