// What the steps of `pack` share. pack.c runs them in order.
//
// A job keeps only small records. Pixels and meshes live in the task of the step that needs them,
// one edit for each thread, and changed bytes wait in a scratch file.

#ifndef TRW_JOB_PACK_JOB_H
#define TRW_JOB_PACK_JOB_H

#include "base/scratch.h"
#include "base/temp_file.h"
#include "job/output.h"
#include "job/pack/picture.h"
#include "job/record.h"
#include "job/stamp.h"

// Of the progress bar; writing has the rest.
#define TRW_PACK_COMPARING_SHARE 0.3

// How a PNG with an old record compares with what the original converts to: see old_record.h.
typedef enum trw_reconversion {
    TRW_NOT_RECONVERTED,
    TRW_SAME_PNG, // as the one that was recorded
    TRW_ONLY_SAME_PIXELS,
    TRW_SOME_PIXELS_DIFFER,
    TRW_MOST_PIXELS_DIFFER,
    TRW_RECONVERSION_COUNT,
} trw_reconversion;

// A file among the edits.
typedef struct trw_user_file {
    const char *name;   // as `convert` or `extract` would call it, from the input's own name on
    const char *origin; // for messages: where it is on disk
    const trw_source *bytes;
    const char *problem; // in place of the bytes, if it cannot be read
    uint64_t identity;   // on disk, or 0
    uint64_t version;    // on disk: it changes with each save
    const trw_recorded *recorded;
    bool is_untouched;    // by the record
    bool is_foreign;      // it was made from other bytes than those of the original
    bool is_earlier_edit; // it comes along from an earlier mod
    bool has_failed;      // and has been reported
    atomic_bool is_used;  // by a model, as an image or a buffer
    trw_reconversion reconversion;

    // What it stands for
    const trw_node *node; // or NULL; for a new picture, the file that takes it
    trowel *session;      // that reads the original with the options that shaped this file
    trw_edit_kind kind;
    uint32_t palette;
    const char *new_name;
    bool is_near; // by its name it may also be an image that was saved with a model
    bool is_opaque;
    const trw_stamp *stamp; // or NULL
} trw_user_file;

// An asset or member that differs from the original.
typedef struct trw_found_edit {
    trw_edit_kind kind;
    trowel *session;
    const trw_node *node; // for a new picture, the file that takes it
    const char *origin;
    const trw_source *bytes; // of a member or a model
    const trw_user_file *file;
    TRW_LIST(trw_picture_file) pictures;

    // What its writer left, for reading it back
    const struct trw_kept_picture *fitted;
    const char *note;
} trw_found_edit;

typedef TRW_LIST(trw_found_edit *) trw_found_edits;

typedef struct trw_member_change {
    const trw_node *container;
    const char *path;          // below it
    const trw_user_file *file; // to add; with NULL the member is removed
    bool is_made; // by the writer of an asset, whose edit the mod's record lists in its place
} trw_member_change;

// A file that the mod may hold.
typedef struct trw_mod_file {
    const char *path;       // where the result is read back from
    const trw_node *node;   // the original; for a file of a plain image, the wrapped image
    const char *plain_name; // of such a file
    const trw_source *old;
    const trw_source *changed; // or NULL
    bool is_wanted;            // it changed, or is of no use without one that did

    const char *name; // below the output folder
    uint64_t size;
    trw_temp_file *temp;
    uint64_t hash;
    trowel_outcome outcome;
} trw_mod_file;

// A container that is not written back, and where its plain files lie in the result.
typedef struct trw_unwrapped {
    const trw_node *node;
    const char *path;
} trw_unwrapped;

typedef struct trw_pack_session {
    uint64_t options; // a hash of them
    trowel *session;
    trowel *result;       // or NULL
    trowel *first_result; // before the refresh
} trw_pack_session;

// For packing one folder again and again: a file is hashed only if it was saved since the last
// time.
typedef struct trw_known_files {
    trw_lock lock;
    trw_task task;
    trw_map is_untouched; // by a file's version and its recorded hash
} trw_known_files;

typedef struct trw_pack {
    trw_call *call;
    trw_task *task;
    trw_lock lock; // guards `task`, and with it every list below, while threads run
    unsigned flags;
    const char *edits_name;    // for messages
    const char *record_folder; // of the edits; NULL if they are in memory
    trw_output_folder folder;  // its path may be NULL in a dry run
    trw_scratch *scratch;

    trw_record record; // of the edits
    TRW_LIST(trw_user_file) user_files;
    trw_map user_file_by_name;
    trw_map left_out;             // names, beside those that --ignore matches
    trw_known_files *known_files; // or NULL
    trw_map used_images; // within edited models, by the hashes of their stems and of their bytes
    TRW_LIST(trw_pack_session) sessions;
    trw_found_edits edits;
    TRW_LIST(trw_member_change) member_changes;

    trw_map change_counts; // for the key of each file that changed, how many patches it got
    TRW_LIST(const trw_format *) stale_formats;
    TRW_LIST(trw_mod_file) mod_files;
    trw_map mod_file_by_path;
    uint64_t bytes_to_write; // by the sizes of the originals
    TRW_LIST(trw_unwrapped) unwrapped;
    trw_map unwrapped_by_key;

    trw_record earlier; // of the output folder
    trw_map own_files;  // those that it lists, by name and hash
    trw_map user_file_by_identity;
    TRW_LIST(const char *) leftovers; // those that this run does not write again
    trw_recorded_game mod;            // what that will say of this run
} trw_pack;

// Each step reports what fails and carries on, so that one run names every refusal. It gives
// whether the job may go on.
static inline bool trw_pack_is_well(const trw_pack *job)
{
    return trw_ok(job->task) && job->call->status == TROWEL_OK;
}

// Runs `step` on the pool for each user file, in a task that is then reported under its name.
bool trw_for_each_user_file(trw_pack *job,
                            void (*step)(trw_task *task, trw_pack *job, trw_user_file *file));
trw_user_file *trw_find_user_file(const trw_pack *job, const char *name); // or NULL
void trw_add_user_file(trw_pack *job, trw_user_file file);
bool trw_is_left_out(trw_task *task, const trw_pack *job, const trw_user_file *file);
void trw_offer_user_file(trw_pack *job, trw_user_file file); // adds it unless it is left out
// Into the order in which a folder is listed, so that the same files always give the same mod.
bool trw_sort_user_files(trw_pack *job);

// Tells the listener the task's notes and failure, under the node's path, and forgets the notes.
void trw_pack_report(trw_pack *job, trw_task *task, const trw_node *node);

// These last as long as the job, and may be called on any thread. A failure is the task's.
const char *trw_pack_keep_text(trw_task *task, trw_pack *job, const char *text);
TRW_MUST_USE void *trw_pack_keep(trw_task *task, trw_pack *job, const void *data, size_t size);
TRW_MUST_USE const trw_source *trw_pack_keep_bytes(trw_task *task, trw_pack *job,
                                                   const trw_source *content);

// The session, original or result, that a node belongs to.
trowel *trw_session_of(const trw_pack *job, const trw_node *node);

// Moves a task to the job, which ends it. Its notes must have been reported.
bool trw_pack_keep_task(trw_pack *job, trw_task *task);

// Around any other use of job->task from a thread. The second hands a failure on to `task`.
trw_task *trw_pack_lock(trw_pack *job);
bool trw_pack_unlock(trw_task *task, trw_pack *job);

#endif
