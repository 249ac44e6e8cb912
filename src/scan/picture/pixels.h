// Stored bytes seen as a picture, and how well they pass for one. Only samples are looked at, so
// trying a shape costs the same however many pixels it has.

#ifndef TRW_SCAN_PICTURE_PIXELS_H
#define TRW_SCAN_PICTURE_PIXELS_H

#include "codec/gs.h"

enum { TRW_SHORTEST_SIDE = 8, TRW_LONGEST_SIDE = 1024 };
enum { TRW_FEW_SAMPLES = 64, TRW_MANY_SAMPLES = 1024 };

// All of its pixels can be read, and its size suits its swizzle.
typedef struct trw_pixel_view {
    const uint8_t *pixels;
    const trw_color *palette; // in the order of the indices
    trw_gs_format format;
    trw_gs_swizzle swizzle;
    uint32_t width;
    uint32_t height;
} trw_pixel_view;

static inline size_t trw_view_size(const trw_pixel_view *view)
{
    return (size_t)view->width * view->height * trw_gs_bits(view->format) / 8;
}

// How much neighbouring pixels differ, as a share of what any two do. Noise gives 1, and most
// pictures give under 0.3.
typedef struct trw_roughness {
    float mean;
    float worst; // of even and odd columns and rows: records of a few bytes fail in one of these
    float skew;  // near 1 if the pixel below is no more alike than the rest of its row
    // The mean among pixels that differ at all. Runs of equal bytes are smooth in any colours, but
    // only its own palette makes a picture's steps small.
    float steps;
    float variety; // the chance that two pixels differ
    bool is_flat;
} trw_roughness;

#define TRW_NOISE ((trw_roughness){1, 1, 1, 1, 1, false})

trw_roughness trw_roughness_of(const trw_pixel_view *view, unsigned sample_count);

// Each sets what it chooses, and gives the roughness that results. It is 1 if nothing is smooth.
trw_roughness trw_choose_swizzle(trw_pixel_view *view);
// The swizzle, and sides that are powers of two, for `size` bytes.
trw_roughness trw_choose_shape(trw_pixel_view *view, size_t size);

// The next mip level, if those were its pixels; and whether it is.
trw_pixel_view trw_next_level(const trw_pixel_view *view, const uint8_t *pixels);
bool trw_is_half_size_copy(const trw_pixel_view *view, const trw_pixel_view *half);

// Whether the picture runs on into the rows before or after it, of which four can be read.
typedef enum trw_seam { TRW_RUNS_ON, TRW_UNCLEAR, TRW_BREAKS } trw_seam;
trw_seam trw_seam_at(const trw_pixel_view *view, bool is_after);

#endif
