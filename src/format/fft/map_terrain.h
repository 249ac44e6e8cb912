// The terrain of a battle map: the tiles that units stand on.

#ifndef TRW_FORMAT_FFT_MAP_TERRAIN_H
#define TRW_FORMAT_FFT_MAP_TERRAIN_H

#include "asset/model.h"
#include "base/reader.h"

// Adds an object that outlines each tile, so as to hide nothing, and lists them in its extras.
bool trw_add_map_terrain(trw_reader *reader, trw_model *model);

#endif
