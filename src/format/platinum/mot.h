// MOT animations: tracks that each drive one number of one bone.

#ifndef TRW_FORMAT_PLATINUM_MOT_H
#define TRW_FORMAT_PLATINUM_MOT_H

#include "format/platinum/platinum.h"

enum { TRW_MOT_RATE = 60, TRW_MOT_ROOT = -1 };

typedef struct trw_mot_track {
    int16_t bone_id;
    trw_property property;
    uint8_t axis;
    uint8_t kind;
    uint16_t count; // of values or keys
    float constant;
    trw_reader data;
} trw_mot_track;

typedef struct trw_motion {
    trw_reader file;
    uint32_t frame_count; // at least 1
    TRW_LIST(trw_mot_track) tracks;
} trw_motion;

// Tracks that drive something other than a transform are left out.
TRW_MUST_USE bool trw_motion_read(trw_task *task, const trw_source *source, trw_motion *motion);

// After this frame the value holds.
uint32_t trw_track_last_frame(const trw_mot_track *track);

// The value at each frame, into every `stride`th float.
void trw_track_sample(const trw_mot_track *track, size_t frame_count, float *out, size_t stride);

#endif
