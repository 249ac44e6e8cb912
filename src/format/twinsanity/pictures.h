// Crash Twinsanity: lists and decodes the pictures of any file: textures, and screens made of them.

#ifndef TRW_FORMAT_TWINSANITY_PICTURES_H
#define TRW_FORMAT_TWINSANITY_PICTURES_H

#include "tree/format.h"

// A gallery or loading screen is cut into tiles, which run across and then down.
enum {
    TRW_TWIN_TILE_WIDTH = 128,
    TRW_TWIN_TILE_HEIGHT = 256,
    TRW_TWIN_TILES_ACROSS = 4,
    TRW_TWIN_TILE_COUNT = 8,
};

// A picture's entry has its texture's place in `offset` and `size`. The stitched screen, which
// follows its tiles, has none.
static inline bool trw_twin_is_screen(const trw_entry *entry)
{
    return entry->size == 0;
}

// Where a tile's top left pixel lies among the screen's.
static inline size_t trw_twin_tile_corner(size_t tile)
{
    size_t across = tile % TRW_TWIN_TILES_ACROSS;
    return ((tile - across) * TRW_TWIN_TILE_HEIGHT + across) * TRW_TWIN_TILE_WIDTH;
}

// Lists the texture that lies in these bytes of the file. Its header is read only for its size.
trw_entry *trw_twin_list_texture(trw_task *task, trw_file *file, const char *name,
                                 trw_reader header, uint64_t size);
TRW_MUST_USE bool trw_twin_decode_picture(trw_task *task, const trw_file *file,
                                          const trw_entry *entry, trw_asset *asset);

#endif
