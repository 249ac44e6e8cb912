// The routes of the start page. They reach the whole disk, so a viewer with an INPUT has none.

#ifndef VIEWER_API_START_H
#define VIEWER_API_START_H

#include "api/game.h"
#include "api/query.h"

void serve_folder(game_slot *slot, const query *given);
void serve_open(game_slot *slot, const query *given);
void serve_close(game_slot *slot, const query *given);

#endif
