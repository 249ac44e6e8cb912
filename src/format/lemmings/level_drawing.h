// Draws a level: its terrain, its objects and its thumbnail.

#ifndef TRW_FORMAT_LEMMINGS_LEVEL_DRAWING_H
#define TRW_FORMAT_LEMMINGS_LEVEL_DRAWING_H

#include "format/lemmings/level_layout.h"

TRW_MUST_USE bool trw_draw_terrain(trw_task *task, const trw_level *level, trw_picture *terrain);
// Its still frame in its place. The piece has no map yet, since each slot has colours of its own.
trw_terrain_piece trw_place_object(const trw_object_table *table, size_t index,
                                   const trw_level_object *object);
TRW_MUST_USE bool trw_draw_level(trw_task *task, const trw_file *file, trw_picture *picture);

// Thumbnails are stored as strips that are 8 pixels wide.
void trw_make_thumbnail(const trw_picture *terrain, uint8_t strips[TRW_THUMBNAIL_SIZE]);
TRW_MUST_USE bool trw_decode_thumbnail(trw_task *task, const trw_level *level,
                                       trw_picture *picture);

#endif
