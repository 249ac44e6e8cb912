// Crash Twinsanity on the PlayStation 2: from triangles to the bytes of a part.

#ifndef TRW_FORMAT_TWINSANITY_STRIPS_H
#define TRW_FORMAT_TWINSANITY_STRIPS_H

#include "base/buffer.h"
#include "format/twinsanity/geometry.h"

// Puts the part's vertices in the order in which its corners are to be drawn: as strips, in batches
// that the game has room for. The corners are used up.
TRW_MUST_USE bool trw_twin_cut_strips(trw_task *task, const trw_twin_geometry *geometry,
                                      trw_twin_part *part);

// Keeps a skin's grid if all its vertices lie within it, and otherwise makes one that they do and
// forgets every part's stored bytes.
TRW_MUST_USE bool trw_twin_fit_grid(trw_task *task, trw_twin_geometry *geometry);

// Puts a part, from the vertex `first` on, as far as one packet reaches. Gives where it stopped.
size_t trw_twin_put_part(trw_buffer *out, const trw_twin_geometry *geometry,
                         const trw_twin_part *part, size_t first);

#endif
