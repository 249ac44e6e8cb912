// The routes below api/, which docs/viewer.md describes. Each makes one call of the library.

#ifndef VIEWER_API_ROUTES_H
#define VIEWER_API_ROUTES_H

#include "api/game.h"
#include "api/reply.h"

typedef struct api_request {
    const char *route; // such as "list"
    const char *query;
    trw_bytes body; // of a POST, with a NUL after it. Otherwise its data is NULL
} api_request;

size_t api_max_body(const char *name); // of a route; in bytes
void api_serve(game_slot *slot, const api_request *given, reply *out);

#endif
