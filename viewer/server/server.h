// The viewer's server: the page and the routes, over HTTP.

#ifndef VIEWER_SERVER_H
#define VIEWER_SERVER_H

#include "api/routes.h"

typedef struct viewer viewer;

// Serves on threads of its own, until the program ends: nothing is written, so there is nothing to
// finish. Gives NULL, with errno set, if it cannot listen. Port 0 picks a free one.
// A game with no session gives the start page.
viewer *viewer_start(const viewed_game *game, uint16_t port);
const char *viewer_address(const viewer *server);

#endif
