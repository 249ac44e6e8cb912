// The pieces of a level's Tiled map, as the level stores them.

#ifndef TRW_FORMAT_LEMMINGS_TMX_PIECES_H
#define TRW_FORMAT_LEMMINGS_TMX_PIECES_H

#include "exchange/tmx_in.h"

// Puts their records, in the game's order, and gives how many there are.
size_t trw_put_tmx_pieces(trw_buffer *records, const trw_tmx *map);

// The corners of an object's box, both inside it, as x1, y1, x2 and y2.
bool trw_tmx_corners(trw_task *task, const trw_tmx_object *object, int32_t corners[4]);

#endif
