// trowel.json: what Trowel wrote into a folder, from what, and with which options.
// docs/commands.md gives its layout, which every later release must still read.

#ifndef TRW_JOB_RECORD_H
#define TRW_JOB_RECORD_H

#include "base/map.h"

// The game's file that an output came from. Release 0.1 recorded none: `path` is NULL then.
typedef struct trw_origin {
    const char *path;
    uint64_t hash;
    uint64_t fingerprint; // of the size and time of the file on disk that holds it; or 0
} trw_origin;

// What the gallery says of a PNG or a GLB. Each may be 0.
typedef struct trw_figures {
    uint32_t width, height;
    uint32_t triangles, bones, animations;
    const char *texture; // the PNG of a model's first one
} trw_figures;

typedef struct trw_recorded {
    const char *file;   // below the folder, with forward slashes
    const char *source; // the path of the asset or member
    uint64_t hash;      // of the file's bytes
    size_t run;
    trw_origin origin;
    uint64_t size;
    uint64_t fingerprint; // its trw_disk_version, which spares the hashing; or 0
    trw_figures figures;
} trw_recorded;

typedef TRW_LIST(trowel_skipped) trw_remarks;

// A game's file that `convert` went through to its end, with no error. See rerun.h.
typedef struct trw_finished {
    trw_origin origin; // its hash may be 0, if it has a fingerprint
    uint64_t settings; // a hash of the options, the release and the like
    uint64_t outputs;  // the sum of trw_digest_of them
    bool looks_around; // they depend on other files too
    trw_remarks warnings;
} trw_finished;

typedef enum trw_consulted_kind {
    TRW_CONSULTED_FILE,
    TRW_CONSULTED_FOLDER, // its hash is that of the names in it
    TRW_CONSULTED_MISSING,
} trw_consulted_kind;

// Something on disk that the files which look around may depend on.
typedef struct trw_consulted {
    trw_consulted_kind kind;
    trw_origin origin; // its path is from the folder
} trw_consulted;

typedef struct trw_run {
    trowel_options options; // only those that shape the output
    const char *release;    // of Trowel; NULL is 0.1
} trw_run;

typedef struct trw_hashed_file {
    const char *file;
    uint64_t hash;
} trw_hashed_file;

// One edit in a mod.
typedef struct trw_recorded_edit {
    const char *file;   // that shows it, as `convert` or `extract` would call it
    const char *source; // the path of the game's file that it went into
    uint64_t before;    // that file's hashes
    uint64_t after;
} trw_recorded_edit;

// An input of `convert` or `extract`, or the original of a mod that `pack` wrote here.
typedef struct trw_recorded_game {
    const char *name;
    const char *path;                // of an input: from the folder
    TRW_LIST(trw_hashed_file) files; // of a mod
    // Those of a mod, or of an input that is one.
    TRW_LIST(trw_recorded_edit) edits;
    TRW_LIST(const char *) changed; // the path of each file that the edits changed, at any depth
} trw_recorded_game;

typedef TRW_LIST(trw_recorded_game) trw_recorded_games;

// All zeros is an empty one.
typedef struct trw_record {
    TRW_LIST(trw_run) runs;
    TRW_LIST(trw_recorded) outputs;
    trw_map by_file;
    trw_remarks skipped;
    TRW_LIST(trw_finished) finished;
    trw_map finished_by_path;
    TRW_LIST(trw_consulted) consulted;
    trw_map consulted_by_path;
    trw_recorded_games inputs;
    trw_recorded_games mods;
} trw_record;

// Adds an output, or replaces the one for the same file. Its strings are copied.
void trw_record_set(trw_task *task, trw_record *record, trw_recorded output);
const trw_recorded *trw_record_find(const trw_record *record, const char *file); // or NULL

uint64_t trw_digest_of(const trw_recorded *output);

// Each adds one, or replaces the one of its path. Strings and lists must last as long as the task.
void trw_record_finished(trw_task *task, trw_record *record, trw_finished file);
void trw_record_consulted(trw_task *task, trw_record *record, trw_consulted thing);

// `extract` wrote it, and not `convert`.
bool trw_is_recorded_member(const trw_recorded *output);

// In any letter case; NULL if there is none.
const trw_recorded_game *trw_find_game(const trw_recorded_games *games, const char *name);
// Adds the game, or replaces the one of its name.
void trw_set_game(trw_task *task, trw_recorded_games *games, trw_recorded_game game);
void trw_remove_game(trw_recorded_games *games, const char *name);

#endif
