// Headerless pictures, out and back: for `trowel raw`, for recipes, and for what a scan finds.

#ifndef TRW_FORMAT_RAW_PICTURE_H
#define TRW_FORMAT_RAW_PICTURE_H

#include "scan/finder.h"
#include "scan/raw_picture.h"

// `palette_file` holds the bare colours, or is a picture that lends its palette. With NULL, indices
// get a palette that is all clear, for the caller to fill in.
TRW_MUST_USE bool trw_raw_decode(trw_task *task, const trw_source *source,
                                 const trw_raw_picture *raw, const trw_node *palette_file,
                                 trw_picture *picture);

// A find whose `data` is a copy of the description, and whose range is that of the pixels.
trw_find trw_raw_find(trw_task *task, const trw_raw_picture *raw, double confidence);

// The hooks of a trw_finder that gives such finds.
bool trw_raw_decode_find(trw_task *task, const trw_file *file, const trw_find *find,
                         trw_asset *asset);
bool trw_raw_write_find(trw_task *task, const trw_find *find, trw_edit *edit);

// The file that holds its colours. NULL if it names none, and on failure.
const trw_node *trw_raw_palette_file(trw_task *task, const trw_raw_picture *raw,
                                     const trw_node *own);

static inline bool trw_raw_is_shuffled(const trw_raw_picture *raw)
{
    return raw->pixels->is_ps2 && raw->pixels->told.bits == 8 && !raw->palette.is_plain;
}

#endif
