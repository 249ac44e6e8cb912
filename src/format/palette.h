// Colours for indexed pictures that come with none.

#ifndef TRW_FORMAT_PALETTE_H
#define TRW_FORMAT_PALETTE_H

#include "format/format.h"

// Fills the picture's one palette from --palette. Without that option it uses greys, and warns:
// `lack` says what is missing, as in "it has no palette".
TRW_MUST_USE bool trw_supply_palette(trw_task *task, const trw_file *file, trw_picture *picture,
                                     const char *lack);

#endif
