// RenderWare: one texture of a dictionary, as the PlayStation 2 or Direct3D stores it.

#ifndef TRW_FORMAT_RENDERWARE_RASTER_H
#define TRW_FORMAT_RENDERWARE_RASTER_H

#include "format/renderware/chunk.h"

// The raster format: one of these, which describes the palette if there is one, and flags.
enum {
    TRW_RW_1555 = 0x100,
    TRW_RW_565 = 0x200,
    TRW_RW_4444 = 0x300,
    TRW_RW_GREY = 0x400,
    TRW_RW_8888 = 0x500,
    TRW_RW_888 = 0x600,
    TRW_RW_555 = 0xA00,
    TRW_RW_COLOR_BITS = 0xF00,

    TRW_RW_AUTOMATIC_MIPS = 0x1000,
    TRW_RW_PALETTE_256 = 0x2000,
    TRW_RW_PALETTE_16 = 0x4000,
    TRW_RW_HAS_MIPS = 0x8000,
};

enum { TRW_RW_D3D8 = 8, TRW_RW_D3D9 = 9, TRW_RW_PS2 = 0x325350 };

typedef struct trw_rw_raster {
    uint32_t platform;
    const char *name;
    uint64_t offset, size; // of its chunk's body
    uint32_t format;
    uint32_t width, height, depth;
    uint32_t level_count; // as far as the header tells
    uint32_t face_count;

    // Direct3D
    uint32_t d3d_format; // a Direct3D 8 raster's is worked out
    bool has_alpha;

    // PlayStation 2
    uint32_t style;
    uint32_t pixels_size, palette_size;

    uint64_t data_at; // in the file: all that follows the header
    uint64_t data_size;
} trw_rw_raster;

#endif
