// Crash Twinsanity: the items of an SM2 that say where its meshes stand, and where its neighbours.

#ifndef TRW_FORMAT_TWINSANITY_SCENERY_H
#define TRW_FORMAT_TWINSANITY_SCENERY_H

#include "format/twinsanity/tracks.h"

typedef struct trw_twin_placement {
    uint32_t id;
    bool is_lod;
    trw_matrix matrix; // into the chunk's space
    uint64_t box_at;   // in the file
    uint64_t cell_at;
    uint64_t matrix_at;
} trw_twin_placement;

// A node of the tree.
typedef struct trw_twin_cell {
    uint64_t start, end; // in the file, of its list of placements; its bounds follow
    size_t first, count; // of the scenery's placements
} trw_twin_cell;

enum { TRW_TWIN_PLACEMENTS_TAG = 0x1613 };

typedef struct trw_twin_scenery {
    bool has_tree;
    uint32_t sky; // 0 for none
    TRW_LIST(trw_twin_placement) placements;
    TRW_LIST(trw_twin_cell) cells; // the root is the first
} trw_twin_scenery;

// Reads up to the lights.
bool trw_twin_read_scenery_header(trw_reader *reader, trw_twin_scenery *scenery);
// Reads all of it, and keeps the placements that came before a failure.
bool trw_twin_read_scenery(trw_reader *reader, trw_twin_scenery *scenery);

// Channels 0 to 2 are its position, 3 to 5 its angles, and it shows while 6 is above a half.
enum { TRW_TWIN_PIECE_POSITION = 0, TRW_TWIN_PIECE_ANGLES = 3, TRW_TWIN_PIECE_SHOWS = 6 };

typedef struct trw_twin_piece {
    uint32_t id;
    bool is_lod;
    uint32_t frame_count; // 0 if it has no track
    trw_twin_block block; // it follows a word with its length
    trw_twin_track track;
    uint64_t box_at;
} trw_twin_piece;

typedef TRW_LIST(trw_twin_piece) trw_twin_pieces;

// Keeps the pieces that came before a failure.
bool trw_twin_read_moving_scenery(trw_reader *reader, trw_twin_pieces *pieces);

typedef struct trw_twin_link {
    const char *path;            // without an extension
    trw_matrix matrix;           // from the neighbour's space into this chunk's
    const struct trw_node *node; // for whoever looks it up
} trw_twin_link;

typedef TRW_LIST(trw_twin_link) trw_twin_links;

bool trw_twin_read_links(trw_reader *reader, trw_twin_links *links);

#endif
