// The files of a folder or zip of edits that `pack` would look into: all that are not as `convert`
// or `extract` wrote them, but for those of editors and systems. A zip that was made from another
// game is refused.

#ifndef TRW_JOB_PACK_TOUCHED_H
#define TRW_JOB_PACK_TOUCHED_H

#include "job/pack/job.h"

typedef struct trw_touched_search {
    const char *name;       // the folder's path, or what to call the zip
    const trw_source *zip;  // NULL for a folder
    trw_known_files *known; // or NULL
    void (*take)(trw_task *task, void *context, const trw_user_file *file);
    void *context;
} trw_touched_search;

trowel_status trw_find_touched_files(trowel *session, const trw_touched_search *search,
                                     const trowel_listener *listener);

#endif
