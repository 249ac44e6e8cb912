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

typedef struct trw_recorded {
    const char *file;   // below the folder, with forward slashes
    const char *source; // the path of the asset or member
    uint64_t hash;      // of the file's bytes
    size_t run;
    trw_origin origin;
} trw_recorded;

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
    TRW_LIST(trowel_skipped) skipped;
    trw_recorded_games inputs;
    trw_recorded_games mods;
} trw_record;

// Adds an output, or replaces the one for the same file. Its strings are copied.
void trw_record_set(trw_task *task, trw_record *record, trw_recorded output);
const trw_recorded *trw_record_find(const trw_record *record, const char *file); // or NULL

// `extract` wrote it, and not `convert`.
bool trw_is_recorded_member(const trw_recorded *output);

// In any letter case; NULL if there is none.
const trw_recorded_game *trw_find_game(const trw_recorded_games *games, const char *name);
// Adds the game, or replaces the one of its name.
void trw_set_game(trw_task *task, trw_recorded_games *games, trw_recorded_game game);
void trw_remove_game(trw_recorded_games *games, const char *name);

#endif
