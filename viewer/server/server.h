// The viewer's server: the page, and routes that each make one call of the public library.

#ifndef VIEWER_SERVER_H
#define VIEWER_SERVER_H

#include <trowel.h>

typedef struct viewer viewer;

// What this points to must last as long as the program.
typedef struct viewer_setup {
    trowel *session;
    const char *input;      // what the session was opened on,
    trowel_options options; // and how: a recipe on trial gets a session of its own
    trowel_strings words;   // those options as they were typed, for commands to copy
    uint16_t port;          // 0 picks one
} viewer_setup;

// Serves on threads of its own, until the program ends: nothing is written, so there is nothing to
// finish. Gives NULL, with errno set, if it cannot listen.
viewer *viewer_start(const viewer_setup *setup);
const char *viewer_address(const viewer *server);

#endif
