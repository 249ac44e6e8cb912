// RenderWare's textures for Direct3D 8 and 9.

#ifndef TRW_FORMAT_RENDERWARE_RASTER_D3D_H
#define TRW_FORMAT_RENDERWARE_RASTER_D3D_H

#include "format/dds/image.h"
#include "format/renderware/raster.h"

enum {
    TRW_RW_D3D_HEADER_SIZE = 88,
    TRW_RW_MAX_LEVELS = 17,

    // Direct3D's own numbers for formats
    TRW_D3D_R8G8B8 = 20,
    TRW_D3D_A8R8G8B8 = 21,
    TRW_D3D_X8R8G8B8 = 22,
    TRW_D3D_DXT0 = 0x30545844, // "DXT0": TRW_D3D_DXT(n) is the real ones

    // The last byte of a Direct3D 9 header
    TRW_RW_D3D9_ALPHA = 1,
    TRW_RW_D3D9_CUBE = 2,
    TRW_RW_D3D9_COMPRESSED = 8,
};

#define TRW_D3D_DXT(n) ((uint32_t)TRW_D3D_DXT0 + ((uint32_t)(n) << 24))

// One face of a raster.
typedef struct trw_rw_levels {
    trw_image image; // it has no source, since sizes lie between the levels
    trw_range levels[TRW_RW_MAX_LEVELS];
    uint32_t palette_size; // in colours, at the start of the raster's data
} trw_rw_levels;

// `header` stands after the platform and the filter.
bool trw_rw_read_d3d_header(trw_reader *header, trw_rw_raster *raster);
// All of `image` but its size. False, with no failure, for a format that is not known.
bool trw_rw_set_d3d_format(trw_image *image, uint32_t d3d_format);
bool trw_rw_find_d3d_levels(trw_task *task, const trw_source *file, const trw_rw_raster *raster,
                            uint32_t face, trw_rw_levels *found);
// Whether all its pixels show as opaque, whatever bits they have.
bool trw_rw_d3d_is_opaque(const trw_rw_raster *raster);
bool trw_rw_decode_d3d(trw_task *task, const trw_source *file, const trw_rw_raster *raster,
                       uint32_t face, trw_picture *picture);

#endif
