// Makes MOT tracks.

#ifndef TRW_FORMAT_PLATINUM_MOT_ENCODE_H
#define TRW_FORMAT_PLATINUM_MOT_ENCODE_H

#include "base/buffer.h"
#include "format/platinum/mot.h"

#define TRW_MOT_TOLERANCE 2e-4F // a fifth of a millimetre, or about a hundredth of a degree

bool trw_is_same_track_value(float a, float b);

// Gives a track, which says already what it drives, a finite value for each of 1 to 65,535 frames.
TRW_MUST_USE bool trw_encode_track(trw_task *task, const float *values, size_t count,
                                   bool big_endian, trw_mot_track *track);

#endif
