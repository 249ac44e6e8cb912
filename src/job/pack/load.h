// A found edit is small. This makes the whole of it again, for the step that needs it.

#ifndef TRW_JOB_PACK_LOAD_H
#define TRW_JOB_PACK_LOAD_H

#include "job/pack/job.h"
#include "job/pack/model.h"

// Decodes the original, and reads the user's files. Gives whether they change it, and false on
// failure. `textures` gets those within a model, and may be NULL.
bool trw_load_edit(trw_task *task, trw_pack *job, const trw_found_edit *found, trw_edit *edit,
                   trw_texture_copies *textures);

// The warnings of decoding are left out: `convert` gave them already.
TRW_MUST_USE bool trw_decode_quietly(trw_task *task, const trw_node *node, trw_asset *asset);

// What reading an edit back needs of its writer's work waits in the scratch file meanwhile.
void trw_keep_writers_work(trw_task *task, trw_pack *job, const trw_edit *edit,
                           trw_found_edit *found);
TRW_MUST_USE bool trw_restore_writers_work(trw_task *task, const trw_found_edit *found,
                                           trw_edit *edit);

#endif
