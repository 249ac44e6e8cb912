// MOT motions, in which every track is a sine wave.

#ifndef SAMPLES_PLATINUM_MOTION_H
#define SAMPLES_PLATINUM_MOTION_H

#include "samples.h"

enum { MOVE_X, MOVE_Y, MOVE_Z, TURN_X, TURN_Y, TURN_Z, SCALE_X = 7, SCALE_Y, SCALE_Z };

typedef struct mot_wave {
    int16_t bone_id; // -1 is the whole model
    uint8_t channel;
    uint8_t kind; // of the track, from 0 to 8
    float middle, swing;
    float cycles, phase; // in turns
} mot_wave;

// `last_frame` is a multiple of 5, and at most 255.
trw_bytes make_mot(trw_task *task, const mot_wave *waves, size_t count, uint16_t last_frame,
                   bool big_endian);

#endif
