// The game on show. From the start page the user may put another in its place, even while requests
// for the old one are under way.

#ifndef VIEWER_API_GAME_H
#define VIEWER_API_GAME_H

#include <stdatomic.h>

#include "base/disk_table.h"
#include "base/threads.h"
#include "job/pack/draft.h"

// All but the session serves to open another like it, as a recipe on trial needs.
typedef struct viewed_game {
    trowel *session;        // NULL until one is opened
    const char *input;      // what the session was opened on,
    trowel_options options; // how,
    const trw_disk *disk;   // and on which disk; NULL is the system's
    trowel_strings words;   // the options as they are typed, for commands to copy
    const char *edits;      // a work folder, or NULL
} viewed_game;

// A game that the start page opened. It is closed when its last user releases it.
typedef struct opened_game {
    viewed_game game;
    trw_task task; // holds its strings
    atomic_uint users;
} opened_game;

enum { DRAFT_ID_SIZE = 64 };

// The edits that the page sent last, packed. It is closed when its last user releases it.
typedef struct kept_draft {
    trw_draft *draft;
    opened_game *game; // which it keeps open; NULL for the one that the viewer was started with
    char id[DRAFT_ID_SIZE];
    atomic_uint users;
} kept_draft;

typedef struct game_slot {
    // What the viewer was started with, which must last as long as requests come. If it has a
    // session, no other is ever opened. If not, it gives the options to begin from.
    viewed_game given;
    trw_lock lock; // guards `opened` and `draft`
    opened_game *opened;
    kept_draft *draft;
    trw_known_files known_files; // of work folders
} game_slot;

game_slot new_game_slot(viewed_game given);

static inline bool can_open_games(const game_slot *slot)
{
    return !slot->given.session;
}

// Has no session yet, and the caller as its one user. NULL if memory has run out.
opened_game *new_game(const game_slot *slot);
// Takes over the caller's use of `next`, which may be NULL.
void replace_game(game_slot *slot, opened_game *next);
opened_game *acquire_game(game_slot *slot); // NULL if the start page has opened none
void release_game(opened_game *opened);     // takes NULL too

// In place of the one before. False, with the draft closed, if memory has run out.
bool keep_draft(game_slot *slot, opened_game *game, trw_draft *draft, const char *id);
// NULL unless the one that is kept has this id, and is of this game.
kept_draft *acquire_draft(game_slot *slot, const opened_game *game, const char *id);
void release_draft(kept_draft *kept); // takes NULL too

#endif
