// The pictures in WLDTEX.TM2. The file stores no depths and no links from pixels to palettes.

#ifndef TRW_FORMAT_FFT_VIEWS_H
#define TRW_FORMAT_FFT_VIEWS_H

#include "format/fft/uploads.h"
#include "tree/format.h"

enum { TRW_MAX_PIECES = 4 };

typedef struct trw_view_piece {
    trw_vram_area area;
    uint16_t x, y; // in the picture, in pixels
} trw_view_piece;

typedef struct trw_wldtex_view {
    const char *name;
    trw_ps1_depth depth;
    uint32_t width, height;
    trw_vram_area palettes; // one row; empty for direct colour
    size_t piece_count;
    trw_view_piece pieces[TRW_MAX_PIECES];

    // A guessed view shows its own uploads, which later ones may cover. With NULL it shows VRAM.
    const trw_vram_upload *pixel_upload;
    const trw_vram_upload *palette_upload;
} trw_wldtex_view;

// The state of an open WLDTEX.TM2. Each entry's `id` is the number of its view.
typedef struct trw_wldtex {
    trw_upload_stream stream;
    const uint8_t *vram;
    TRW_LIST(trw_wldtex_view) views;
} trw_wldtex;

// The game's pictures whose rectangles are there, a guess for each other upload, and all of VRAM.
TRW_MUST_USE bool trw_choose_views(trw_task *task, trw_wldtex *file);
// Where a copy of the game's own file ends too soon: the first picture that it lacks, or NULL.
const char *trw_find_missing_view(const trw_upload_stream *stream);
bool trw_is_map_palette(trw_vram_area area);

bool trw_wldtex_write(trw_task *task, const trw_file *file, trw_edit *edit);

#endif
