// Rows of pixels and their palettes at known places in a file, with no header.

#ifndef TRW_FORMAT_PS1_BITMAP_H
#define TRW_FORMAT_PS1_BITMAP_H

#include "codec/vram.h"
#include "tree/edit.h"

typedef struct trw_ps1_bitmap {
    trw_ps1_depth depth;
    uint32_t width;
    uint32_t height;
    uint64_t offset;
    uint64_t palettes_at;
    uint32_t palette_count; // with none, indices get one palette to fill in
    uint32_t shown_first;   // this palette changes places with the first
    size_t stride;          // 0 if each row starts with the byte after the last
    const trw_node *file;
    const trw_node *palette_file;
    bool shares_palettes; // with other pictures, so they stay as they are
} trw_ps1_bitmap;

TRW_MUST_USE bool trw_ps1_decode_bitmap(trw_task *task, const trw_ps1_bitmap *bitmap,
                                        trw_picture *picture);
bool trw_ps1_write_bitmap(trw_task *task, trw_edit *edit, const trw_ps1_bitmap *bitmap);

// The two steps of that, for pixels that lie otherwise. The first stores the palettes, and gives
// the picture to store, or NULL.
TRW_MUST_USE const trw_picture *trw_ps1_fit_bitmap(trw_task *task, trw_edit *edit,
                                                   const trw_ps1_bitmap *bitmap);
bool trw_ps1_store_pixels(trw_task *task, trw_edit *edit, const trw_ps1_bitmap *bitmap,
                          const trw_picture *picture, size_t first_row);

#endif
