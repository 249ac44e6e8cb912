// An edit goes back into a RenderWare texture for Direct3D, at any size.

#ifndef TRW_FORMAT_RENDERWARE_RASTER_D3D_WRITE_H
#define TRW_FORMAT_RENDERWARE_RASTER_D3D_WRITE_H

#include "format/renderware/raster.h"

bool trw_rw_write_d3d(trw_task *task, trw_edit *edit, const trw_rw_raster *raster, uint32_t face);

// Gives an indexed picture direct colours.
bool trw_rw_drop_palette(trw_task *task, trw_picture *picture);

#endif
