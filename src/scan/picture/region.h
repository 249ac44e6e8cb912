// A stretch of a file that is searched for pictures, and the guesses that are made in it. Offsets
// count from its start.

#ifndef TRW_SCAN_PICTURE_REGION_H
#define TRW_SCAN_PICTURE_REGION_H

#include "base/sort.h"
#include "scan/picture/palettes.h"
#include "scan/picture/pixels.h"
#include "scan/picture/size_fields.h"

enum { TRW_FEWEST_PIXELS = 32 * 32 }; // of a picture that is believed by itself
enum { TRW_MOST_PIXELS = TRW_LONGEST_SIDE * TRW_LONGEST_SIDE };
enum { TRW_HEADER_REACH = 256 }; // from a picture's header to its pixels or its palette

typedef struct trw_guess {
    size_t start;        // of the pixels
    size_t end;          // of their last mip level
    trw_pixel_view view; // its palette is not kept
    uint32_t level_count;
    uint32_t proven_level_count; // only these may be written to
    trw_palette_block palette;
    bool is_flat;
    bool is_pointed_to; // by a header, so its palette may serve other pictures too
    size_t explained;   // bytes, with the others of its list
    float evidence;
} trw_guess;

typedef TRW_LIST(trw_guess) trw_guesses;

typedef struct trw_region {
    trw_task *task;
    trw_bytes bytes;
    uint64_t offset;     // in the file
    bool has_true_start; // the file or another find ends there
    bool has_true_end;
    trw_palette_blocks palettes;
    trw_palette_blocks sure_palettes;
    trw_size_fields fields;
    trw_guesses guesses;
    int64_t budget; // of looks at pixels, which keeps the time linear whatever the bytes are
} trw_region;

// Among the guesses from `first` on that are big enough to be no accident.
static inline float trw_best_evidence_from(const trw_region *region, size_t first)
{
    float best = 0;
    for (size_t i = first; i < region->guesses.count; i++) {
        const trw_guess *guess = &region->guesses.items[i];
        if (!guess->is_flat && guess->view.width * guess->view.height >= TRW_FEWEST_PIXELS)
            best = TRW_MAX(best, guess->evidence);
    }
    return best;
}

#endif
