// The routes below api/, which docs/viewer.md describes. Each makes one call of the library.

#ifndef VIEWER_API_ROUTES_H
#define VIEWER_API_ROUTES_H

#include "api/reply.h"

// The game on show. What this points to must last as long as requests come.
typedef struct viewed_game {
    trowel *session;
    const char *input;      // what the session was opened on,
    trowel_options options; // and how: a recipe on trial gets a session of its own
    trowel_strings words;   // those options as they were typed, for commands to copy
} viewed_game;

typedef struct api_request {
    const char *route; // such as "list"
    const char *query;
    const char *body; // NULL if there is none
} api_request;

void api_serve(const viewed_game *game, const api_request *given, reply *out);

#endif
