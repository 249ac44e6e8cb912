// Cuts an edited picture into tiles again. Only the cells that differ change.

#ifndef TRW_FORMAT_ARRAYS_RETILE_H
#define TRW_FORMAT_ARRAYS_RETILE_H

#include "base/buffer.h"
#include "format/arrays/export_layout.h"

// The array's value for a pixel of the picture, which had `old_value` before.
unsigned trw_stored_value(const trw_heading *heading, const trw_picture *picture, size_t pixel,
                          unsigned old_value);
bool trw_pixel_differs(const trw_picture *old, const trw_picture *new, size_t pixel);

typedef struct trw_retiling {
    const trw_export_layout *layout;
    const trw_picture *old, *new;
    trw_buffer *tiles, *map, *metatiles; // unpacked; the last may be NULL
    bool shares_tiles;                   // so none may be overwritten
} trw_retiling;

TRW_MUST_USE bool trw_retile(trw_task *task, const trw_retiling *job);

// A 4-bit tile takes its colours from one row of the palette. This gives a copy of `new` in which
// each cell does. Colours that a row lacks take its unused entries, among the first `color_count`,
// or else the nearest that it has, with a warning.
TRW_MUST_USE const trw_picture *trw_confine_to_rows(trw_task *task, const trw_picture *old,
                                                    const trw_picture *new, size_t color_count);

#endif
