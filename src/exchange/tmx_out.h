// Writes a map for Tiled that has only objects. Their pictures are embedded, so it is one file.

#ifndef TRW_EXCHANGE_TMX_OUT_H
#define TRW_EXCHANGE_TMX_OUT_H

#include "asset/picture.h"
#include "base/buffer.h"

// All that follows the task is zeros at first.
typedef struct trw_tmx_writer {
    trw_buffer properties; // they wait here for the next tile, object, layer or map
    trw_buffer tiles;
    trw_buffer layers;
    uint32_t tile_count;
    uint32_t tile_width; // of the largest
    uint32_t tile_height;
    uint64_t checksum;
    uint32_t layer_count;
    uint64_t last_id;
} trw_tmx_writer;

typedef struct trw_tmx_box {
    int64_t x, y, width, height;
} trw_tmx_box;

trw_tmx_writer trw_tmx_begin(trw_task *task);

void trw_tmx_put_text(trw_tmx_writer *map, const char *name, const char *printable);
void trw_tmx_put_integer(trw_tmx_writer *map, const char *name, int32_t value);
void trw_tmx_put_bool(trw_tmx_writer *map, const char *name, bool value);

// Gives its gid, which is never 0. An object inherits its tile's type and properties.
uint32_t trw_tmx_add_tile(trw_tmx_writer *map, const char *type, const trw_picture *picture);
// Objects go into the last layer. `color`, such as "#ff0000", is for those with a gid of 0.
void trw_tmx_add_layer(trw_tmx_writer *map, const char *name, const char *color);
// An id of 0 takes the one after map->last_id.
void trw_tmx_add_object(trw_tmx_writer *map, uint64_t id, const char *name, const char *type,
                        uint32_t gid, trw_tmx_box box);

// The size is in pixels, and a multiple of 8. Maps whose tiles mean the same share a
// `tileset_name`.
TRW_MUST_USE bool trw_tmx_finish(trw_tmx_writer *map, uint32_t width, uint32_t height,
                                 const char *tileset_name, trw_bytes *tmx);

// A tileset's "checksum" is the sum of these, by which a change to its pictures is noticed.
uint64_t trw_tmx_hash_tile(uint32_t id, const trw_picture *picture);

#endif
