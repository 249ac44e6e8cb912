// A level as a Tiled map, and back. docs/games/lemmings-ds.md describes the map.

#ifndef TRW_FORMAT_LEMMINGS_TMX_H
#define TRW_FORMAT_LEMMINGS_TMX_H

#include "tree/format.h"

TRW_MUST_USE bool trw_level_to_tmx(trw_task *task, const trw_file *file, trw_bytes *tmx);
bool trw_level_from_tmx(trw_task *task, const trw_file *file, trw_edit *edit);

#endif
