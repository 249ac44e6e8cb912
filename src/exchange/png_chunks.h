// The chunks of a PNG that libpng would drop, or would not interpret.

#ifndef TRW_EXCHANGE_PNG_CHUNKS_H
#define TRW_EXCHANGE_PNG_CHUNKS_H

#include "base/task.h"

// The content of the first such chunk before the pixels. Its data is NULL if there is none.
trw_bytes trw_png_find_chunk(trw_bytes file, const char *type);
// Whether a chunk that was found has the right CRC.
bool trw_png_chunk_is_sound(trw_bytes content);

// The power of light that the values are, by the colour profile or else by gAMA; 0 if neither says.
double trw_png_gamma(trw_task *task, trw_bytes file);

#endif
