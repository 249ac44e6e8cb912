// `grit -gS` writes the tiles of several maps into a file of their own, and does not say which.

#ifndef TRW_FORMAT_ARRAYS_SHARED_TILES_H
#define TRW_FORMAT_ARRAYS_SHARED_TILES_H

#include "format/arrays/export_layout.h"

// Gives a map in `node` the only tile set of its depth in the --with paths, or else beside it.
void trw_find_shared_tiles(trw_task *task, const trw_node *node, trw_export *map);

#endif
