// A draft is a mod that has been packed and read back, but is written nowhere. It stays open, so
// that the viewer can show the game as it will be, and hand out the files that `pack` would write.

#ifndef TRW_JOB_PACK_DRAFT_H
#define TRW_JOB_PACK_DRAFT_H

#include "job/pack/job.h"

typedef struct trw_draft trw_draft;

// The draft keeps copies of what it needs.
typedef struct trw_draft_edits {
    const char *folder;       // as for trowel_pack, or NULL
    trw_known_files *known;   // of that folder, or NULL
    const trowel_edit *files; // in place of the folder's; one with no data only leaves that out
    size_t file_count;
    trowel_strings ignore; // in place of the session's, if there are any
    unsigned flags;        // as for trowel_pack
} trw_draft_edits;

// Tells the listener the changes. NULL if any edit is refused. The session must outlast the draft.
trw_draft *trw_draft_open(trowel *session, const trw_draft_edits *edits,
                          const trowel_listener *listener);
void trw_draft_close(trw_draft *draft); // takes NULL too

// As trowel_export, from the game as it will be. It may run on several threads at once.
trowel_status trw_draft_export(const trw_draft *draft, const char *path, unsigned palette,
                               const trowel_listener *listener);

// Tells each file of the mod as an `output`, and then its `bytes`, in pieces.
trowel_status trw_draft_write(trw_draft *draft, const trowel_listener *listener);

#endif
