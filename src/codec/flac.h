// FLAC frames of 16-bit stereo, with no stream header before them, as CHD stores them.

#ifndef TRW_CODEC_FLAC_H
#define TRW_CODEC_FLAC_H

#include "base/task.h"

// Fills `size` bytes with samples, and gives how many bytes of `in` that took. Damage gives 0 and
// is no failure. The frames' own checksums are not tested.
size_t trw_flac_decode(trw_task *task, trw_bytes in, bool big_endian, uint8_t *out, size_t size);

#endif
