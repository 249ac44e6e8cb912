// The routes that tell how assets are named, and how they hang together.

#ifndef VIEWER_API_ASSETS_H
#define VIEWER_API_ASSETS_H

#include "api/request.h"

void serve_name(const request *asked);
void serve_textures(const request *asked);

#endif
