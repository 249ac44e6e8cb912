// Crash Twinsanity: the kinds of field that many items share.
//
// The game's space is left-handed. Points, rotations and matrices are mirrored in X as they are
// read, so all the code above this works in glTF's space.

#ifndef TRW_FORMAT_TWINSANITY_FIELDS_H
#define TRW_FORMAT_TWINSANITY_FIELDS_H

#include "asset/math.h"
#include "base/buffer.h"
#include "base/reader.h"

#define TRW_TWIN_GAME "Crash Twinsanity"
#define TRW_TWIN_CAVEAT "no such file from the retail game has been read yet"

enum { TRW_TWIN_VECTOR_SIZE = 16, TRW_TWIN_BOX_SIZE = 32, TRW_TWIN_MATRIX_SIZE = 64 };

// Its own inverse. Subtracting keeps a zero positive.
static inline trw_vec3 trw_twin_mirror(trw_vec3 point)
{
    return (trw_vec3){0 - point.x, point.y, point.z};
}

static inline float trw_twin_float_at(const uint8_t *at)
{
    return trw_float_from_bits(trw_le32(at));
}

static inline trw_vec3 trw_twin_point_at(const uint8_t *at)
{
    return trw_twin_mirror(
        (trw_vec3){trw_twin_float_at(at), trw_twin_float_at(at + 4), trw_twin_float_at(at + 8)});
}

// Texels and vertex alpha run from 0 to 127.
static inline uint8_t trw_twin_brighten(uint8_t half)
{
    return half >= 127 ? 255 : (uint8_t)(2 * half);
}

// From the game's angles, in radians: X acts first.
trw_vec4 trw_twin_rotation(trw_vec3 angles);
// The reverse, for a matrix that only turns. Of the two answers, the one that is nearer upright.
trw_vec3 trw_twin_angles_of(const trw_matrix *matrix);
trw_matrix trw_twin_matrix_at(const uint8_t *at);

// These overwrite X, Y and Z, and leave each fourth number.
void trw_twin_patch_point(trw_buffer *out, size_t offset, trw_vec3 point);
void trw_twin_patch_box(trw_buffer *out, size_t offset, trw_vec3 low, trw_vec3 high);
void trw_twin_patch_matrix(trw_buffer *out, size_t offset, const trw_matrix *matrix);

// A length and that many bytes of Latin-1, as UTF-8.
const char *trw_twin_read_text(trw_reader *reader, const char *name);
trw_vec3 trw_twin_read_point(trw_reader *reader, const char *name); // a vector of four floats
trw_vec4 trw_twin_read_rotation(trw_reader *reader, const char *name);
trw_matrix trw_twin_read_matrix(trw_reader *reader, const char *name);
// Steps over a convex hull, which only the game's physics needs.
void trw_twin_read_hull(trw_reader *reader);

// The word `ahead` bytes past the position, or 0: for telling variants apart before reading them.
uint32_t trw_twin_peek(const trw_reader *reader, uint64_t ahead);

#endif
