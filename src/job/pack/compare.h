// Only for find.c: what one file of the user's is, and whether it was edited.

#ifndef TRW_JOB_PACK_COMPARE_H
#define TRW_JOB_PACK_COMPARE_H

#include "job/pack/pack.h"

typedef struct trw_suspect {
    const char *file; // on disk
    const char *name; // as `convert` or `extract` would call it, from the input's own name on
    trowel *session;
    bool is_opaque;
    bool is_recorded;

    // The answer. A model may hold edited textures too.
    trw_task *task;
    bool is_matched;
    TRW_LIST(trw_pending) edits;
} trw_suspect;

void trw_examine_suspect(trw_suspect *suspect);

#endif
