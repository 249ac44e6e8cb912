// The routes below api/, which docs/viewer.md describes.

#ifndef VIEWER_ROUTES_H
#define VIEWER_ROUTES_H

#include "reply.h"
#include "server.h"

// False if there is no route of that name.
bool serve_route(const viewer_setup *setup, reply *out, const char *name);

#endif
