// A request to a route that reads the game.

#ifndef VIEWER_API_REQUEST_H
#define VIEWER_API_REQUEST_H

#include "api/game.h"
#include "api/query.h"

typedef struct request {
    game_slot *slot;
    opened_game *opened; // NULL for the game that the viewer was started with
    const viewed_game *game;
    query query;
    reply *out;
    trw_bytes body; // of a route that takes files
    trowel *session;
    const char *path; // NULL for the input itself
} request;

static inline uint32_t count_parameter(const request *asked, const char *name)
{
    return (uint32_t)query_number(&asked->query, name, 0, 0, INT32_MAX);
}

#endif
