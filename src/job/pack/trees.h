// The trees that `pack` looks through. Options change what a file lists, so the original is read in
// one session for each set of options, and so is the result.

#ifndef TRW_JOB_PACK_TREES_H
#define TRW_JOB_PACK_TREES_H

#include "job/pack/job.h"

// The options of a recorded run, or of none, under those that `pack` itself was given.
trowel_options trw_pack_options(const trw_pack *job, const trw_recorded *recorded);
// The original, as read with these options. Any thread may ask. NULL on failure.
TRW_MUST_USE trowel *trw_pack_session_for(trw_task *task, trw_pack *job,
                                          const trowel_options *options);

// Opens a result for each session: the same, but with the files as the job has made them so far.
TRW_MUST_USE bool trw_pack_open_results(trw_pack *job);
trowel *trw_pack_result_of(const trw_pack *job, const trowel *session);

// The node at the same path in another session, which may be a result. NULL on failure.
TRW_MUST_USE const trw_node *trw_same_node_in(trw_task *task, const trw_pack *job,
                                              const trowel *session, const trw_node *node);

// Lets go of what was read for an asset or member, unless its neighbours are likely to need it.
void trw_pack_forget(const trw_task *task, const trw_node *node);

#endif
