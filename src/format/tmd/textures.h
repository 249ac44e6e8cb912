// A TMD names no picture. Its polygons point into video memory, and each TIM says where it is
// loaded.
//
// A folder also holds the pictures of other scenes, which overlap. So each polygon takes the one
// that has its depth, its middle and its palette.

#ifndef TRW_FORMAT_TMD_TEXTURES_H
#define TRW_FORMAT_TMD_TEXTURES_H

#include "base/map.h"
#include "format/tmd/packet.h"
#include "format/tmd/pictures.h"

enum { TRW_TMD_PAGE_SIDE = 256, TRW_TMD_PAGE_CELLS = 64, TRW_TMD_PAGE_BITS = 0x1F };

// A place in video memory, in pixels of some depth.
typedef struct trw_tmd_point {
    int x, y;
} trw_tmd_point;

static inline trw_ps1_depth trw_tmd_depth(uint16_t page)
{
    return (trw_ps1_depth)TRW_MIN(page >> 7 & 3, TRW_PS1_16_BIT);
}

static inline trw_tmd_point trw_tmd_page_corner(uint16_t page)
{
    return (trw_tmd_point){
        (int)trw_ps1_pixels_in(trw_tmd_depth(page), TRW_TMD_PAGE_CELLS * (page & 15U)),
        TRW_TMD_PAGE_SIDE * (page >> 4 & 1)};
}

// The part of video memory that UVs from 0 to 1 cover. With no picture, that is the page.
typedef struct trw_tmd_binding {
    uint32_t texture; // of the model, or TRW_NONE
    trw_tmd_point corner, size;
} trw_tmd_binding;

// Start with the first three, and zeros.
typedef struct trw_tmd_binder {
    trw_task *task;
    const trw_file *file;
    trw_model *model;
    const trw_tmd_pictures *places[TRW_TMD_PLACES];
    TRW_LIST(struct trw_tmd_page) pages;
    trw_map by_ids, by_picture;
    uint64_t pixel_count; // of all the textures
} trw_tmd_binder;

// For a textured packet. It adds the texture to the model, and warns once of each doubt.
trw_tmd_binding trw_tmd_bind(trw_tmd_binder *binder, const trw_tmd_packet *packet);

#endif
