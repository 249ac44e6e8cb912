// RenderWare's textures for the PlayStation 2.

#ifndef TRW_FORMAT_RENDERWARE_RASTER_PS2_H
#define TRW_FORMAT_RENDERWARE_RASTER_PS2_H

#include "format/renderware/raster.h"

// `start` is the first bytes of the raster's body, and stands after its first struct.
bool trw_rw_read_ps2_header(trw_reader *start, trw_rw_raster *raster);
bool trw_rw_decode_ps2(trw_task *task, const trw_source *file, const trw_rw_raster *raster,
                       trw_picture *picture);
// False if its format or its palette rules that out.
bool trw_rw_ps2_may_have_alpha(trw_task *task, const trw_source *file, const trw_rw_raster *raster);
bool trw_rw_write_ps2(trw_task *task, trw_edit *edit, const trw_rw_raster *raster);

#endif
