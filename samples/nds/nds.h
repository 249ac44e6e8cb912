// What the Nintendo DS samples share.

#ifndef SAMPLES_NDS_NDS_H
#define SAMPLES_NDS_NDS_H

#include "art.h"
#include "samples.h"

// ---- Pictures. Those of the terrain share one palette of 16 colours, of which 0 is clear. ----

trw_picture nds_hills(trw_task *task, uint32_t width, uint32_t height); // repeats sideways
trw_picture nds_brick(trw_task *task);                                  // lit from the top left
trw_picture nds_boulder(trw_task *task, uint32_t side);
trw_picture nds_sun(trw_task *task, uint32_t side); // 256 colours, above the terrain's

// Frames of objects, with a palette of their own.
trw_picture nds_door(trw_task *task, unsigned frame);
trw_picture nds_hatch(trw_task *task, unsigned frame);
trw_picture nds_waves(trw_task *task, unsigned frame);

// ---- Bytes ----

// Indices of `bits` bits, from each byte's low bits up, padded to a whole word.
trw_bytes nds_pack(trw_task *task, const uint8_t *values, size_t count, unsigned bits);
trw_bytes nds_pixels(trw_task *task, const trw_picture *picture); // of 4 or 8 bits, by its palette
// `count` colour words, with zeros past the picture's own.
trw_bytes nds_palette(trw_task *task, const trw_picture *picture, size_t count);

void put_c_array(trw_buffer *out, const char *name, unsigned element_size, trw_bytes bytes);

#endif
