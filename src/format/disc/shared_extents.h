// Which of a disc's files lie in the same sectors as others, as hard links and merged copies do.

#ifndef TRW_FORMAT_DISC_SHARED_EXTENTS_H
#define TRW_FORMAT_DISC_SHARED_EXTENTS_H

#include "tree/edit.h"

typedef struct trw_sharing {
    const trw_entry *twin;       // another with the very same extent, or NULL
    const trw_entry *overlapped; // one with another extent that has some of its sectors, or NULL
    bool twins_agree;            // all with this extent get the same edit
    const trw_edit *first;       // if so, the first of those edits
} trw_sharing;

// One for each entry of the file. NULL on failure.
TRW_MUST_USE const trw_sharing *trw_find_sharing(trw_task *task, const trw_file *file,
                                                 const trw_edits *edits);

#endif
