// The output folder. Each file appears whole or not at all, and never in place of a user's edit.

#ifndef TRW_JOB_OUTPUT_H
#define TRW_JOB_OUTPUT_H

#include "job/call.h"

typedef struct trw_output_folder {
    trw_call *call;
    const char *path; // NULL hands each file to the listener, as an `output` and then `bytes`
    uint64_t identity;
    bool is_single; // the user named the file, and not the folder
    atomic_size_t count;
} trw_output_folder;

// Lets each input file find the other halves of its pair, which are then inputs too.
bool trw_pair_inputs(trw_task *task, const trowel *session);
// Whether the file that is `there` at `path` is an input, accompanies one, or lies in one.
bool trw_is_an_input(trw_task *task, const trw_output_folder *folder, const char *path,
                     const trw_disk_item *there);

// Refuses a folder in which the output would land on an input. `makes_folder` says whether an input
// on disk gives a folder of its own name; if it is NULL, all do. Nothing is written yet.
TRW_MUST_USE bool trw_output_open(trw_task *task, trw_output_folder *folder, trw_call *call,
                                  const char *path,
                                  bool (*makes_folder)(trw_task *task, const trw_node *input));

// Makes the folder, so that a walk can leave it out and a folder that cannot be written fails once.
// Waits for any other run that writes there, and keeps others out until the task ends.
TRW_MUST_USE bool trw_output_prepare(trw_task *task, trw_output_folder *folder);

// Those on the way to the file `name`, from the inside out.
void trw_remove_empty_folders(trw_task *task, const trw_output_folder *folder, const char *name);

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

// For calls that make one file of `named`: writes it to `path`, or gives the listener its bytes if
// that is NULL.
bool trw_output_single(trw_task *task, trw_call *call, const trw_named_node *named,
                       const char *path, trowel_kind kind, trw_bytes bytes);

#endif
