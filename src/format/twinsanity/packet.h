// Crash Twinsanity on the PlayStation 2: what the game's vector program expects of a packet.

#ifndef TRW_FORMAT_TWINSANITY_PACKET_H
#define TRW_FORMAT_TWINSANITY_PACKET_H

#include "base/basics.h"

// An array's address in VU memory says what it is.
typedef enum trw_twin_address {
    TRW_TWIN_GIF_TAG, // starts a batch
    TRW_TWIN_SIZES,
    TRW_TWIN_SCALES, // skins only
    TRW_TWIN_POSITIONS,
    TRW_TWIN_UVS,
    TRW_TWIN_NORMALS,
    TRW_TWIN_LIGHT,
    TRW_TWIN_ADDRESS_COUNT,

    // In a skin
    TRW_TWIN_JOINTS = TRW_TWIN_NORMALS,
    TRW_TWIN_COLORS = TRW_TWIN_LIGHT,
} trw_twin_address;

enum {
    TRW_TWIN_NO_TRIANGLE = 0x8000,
    TRW_TWIN_JOINT_BITS = 0x1FF, // below a weight
    TRW_TWIN_JOINT_STEP = 4,
};

// Whether vertex k makes the triangle (k - 1, k - 2, k) in glTF's space, and not (k - 2, k - 1, k).
// A model's triangles turn over by their place in the batch, and a skin's by that in their strip.
static inline bool trw_twin_is_turned(bool is_skin, size_t k, size_t strip_start)
{
    return is_skin ? (k - strip_start) % 2 == 0 : k % 2 == 1;
}

#endif
