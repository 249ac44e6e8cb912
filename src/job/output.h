// The output folder. Each file appears whole or not at all, and never in place of a user's edit.

#ifndef TRW_JOB_OUTPUT_H
#define TRW_JOB_OUTPUT_H

#include "job/call.h"

typedef struct trw_output_folder {
    trw_call *call;
    const char *path; // NULL hands each file to the listener, as an `output` and then `bytes`
    uint64_t identity;
    atomic_size_t count;
} trw_output_folder;

// Refuses a folder in which the output would land on an input. `makes_folder` says whether an input
// on disk gives a folder of its own name; if it is NULL, all do. Nothing is written yet.
TRW_MUST_USE bool trw_output_open(trw_task *task, trw_output_folder *folder, trw_call *call,
                                  const char *path,
                                  bool (*makes_folder)(trw_task *task, const trw_node *top));

// Makes the folder, so that a walk can leave it out and a folder that cannot be written fails once.
TRW_MUST_USE bool trw_output_prepare(trw_task *task, trw_output_folder *folder);

typedef struct trw_output_file {
    const char *name;   // below the folder
    const char *source; // the path that it came from
    trowel_kind kind;
    const trw_source *content;
    const uint64_t *own_hash; // if not NULL, a file there with this hash is Trowel's own
} trw_output_file;

// Writes the file, unless other content is in its place, and tells the listener.
TRW_MUST_USE bool trw_output_write(trw_task *task, trw_output_folder *folder,
                                   const trw_output_file *file, trowel_outcome *outcome);

// For calls that make one file of `place`: writes it to `path`, or gives the listener its bytes if
// that is NULL.
bool trw_output_single(trw_task *task, trw_call *call, const trw_named_node *place,
                       const char *path, trowel_kind kind, trw_bytes bytes);

#endif
