// Models go back into scenery: as members, or as the edited meshes and placements of its scene.

#ifndef TRW_FORMAT_PLATINUM_SCR_WRITE_H
#define TRW_FORMAT_PLATINUM_SCR_WRITE_H

#include "tree/edit.h"

extern const trw_writer trw_scr_writer;

#endif
