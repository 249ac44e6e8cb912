// MOT animations: tracks that each drive one number of one bone.

#ifndef TRW_FORMAT_PLATINUM_MOT_H
#define TRW_FORMAT_PLATINUM_MOT_H

#include "format/platinum/platinum.h"

enum { TRW_MOT_VERSION = 0x20120405, TRW_MOT_NAME_SIZE = 20 };
enum { TRW_MOT_RATE = 60, TRW_MOT_ROOT = -1, TRW_MOT_TRACK_SIZE = 12 };
enum { TRW_MOT_CONSTANT = 0, TRW_MOT_RELATIVE_FRAMES = 7, TRW_MOT_KINDS = 9 };
enum { TRW_MOT_VALUE, TRW_MOT_SLOPE_IN, TRW_MOT_SLOPE_OUT, TRW_MOT_KEY_NUMBERS };

// The data is a base and a step for each of an item's numbers, unless those are floats; and then
// the items. Kinds 1 to 3 have an item for each frame, and the others have keys.
typedef struct trw_mot_layout {
    uint8_t range_size; // of a base or a step
    uint8_t frame_size;
    uint8_t number_size;
} trw_mot_layout;

extern const trw_mot_layout trw_mot_layouts[TRW_MOT_KINDS];

typedef struct trw_mot_track {
    int16_t bone_id;
    trw_property property;
    uint8_t axis;
    uint8_t kind;
    uint16_t count; // of values or keys
    float constant;
    trw_reader data;
    const uint8_t *record; // in the file; NULL for a new track
} trw_mot_track;

typedef TRW_LIST(trw_mot_track) trw_mot_tracks;

typedef struct trw_motion {
    trw_reader file;
    uint32_t frame_count; // at least 1
    trw_mot_tracks tracks;
    trw_mot_tracks other_tracks; // those that are empty, or drive something other than a transform
} trw_motion;

TRW_MUST_USE bool trw_motion_read(trw_task *task, const trw_source *source, trw_motion *motion);

uint8_t trw_track_channel(const trw_mot_track *track); // as the file numbers them
size_t trw_track_size(const trw_mot_track *track);     // of its data

// Not an IEEE half: a sign, 6 bits of exponent biased by 47, and 9 of fraction.
float trw_short_float(uint32_t word);

// After this frame the value holds.
uint32_t trw_track_last_frame(const trw_mot_track *track);

// The value at each frame, into every `stride`th float.
void trw_track_sample(const trw_mot_track *track, size_t frame_count, float *out, size_t stride);

#endif
