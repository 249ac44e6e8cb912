// Vectors, quaternions and matrices, with glTF's conventions.

#ifndef TRW_ASSET_MATH_H
#define TRW_ASSET_MATH_H

#include <math.h>
#include <stdbool.h>

#define TRW_PI 3.14159265358979323846F

typedef struct trw_vec2 {
    float x, y;
} trw_vec2;

typedef struct trw_vec3 {
    float x, y, z;
} trw_vec3;

// Also a quaternion, and a colour.
typedef struct trw_vec4 {
    float x, y, z, w;
} trw_vec4;

// Column by column: the X, Y and Z axes, then the translation.
typedef struct trw_matrix {
    float m[16];
} trw_matrix;

// Scale acts first, then rotation, then translation.
typedef struct trw_transform {
    trw_vec3 translation;
    trw_vec4 rotation;
    trw_vec3 scale;
} trw_transform;

#define TRW_NO_TRANSFORM ((trw_transform){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}})

static inline trw_vec3 trw_add(trw_vec3 a, trw_vec3 b)
{
    return (trw_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline trw_vec3 trw_subtract(trw_vec3 a, trw_vec3 b)
{
    return (trw_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline trw_vec3 trw_scale(trw_vec3 v, float factor)
{
    return (trw_vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline float trw_dot(trw_vec3 a, trw_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline trw_vec3 trw_cross(trw_vec3 a, trw_vec3 b)
{
    return (trw_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float trw_length(trw_vec3 v)
{
    return sqrtf(trw_dot(v, v));
}

static inline bool trw_same_point(trw_vec3 a, trw_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// Of unit length, or `otherwise` if `v` has no direction.
static inline trw_vec3 trw_normalize(trw_vec3 v, trw_vec3 otherwise)
{
    float length = trw_length(v);
    return length > 1e-15F && isfinite(length) ? trw_scale(v, 1 / length) : otherwise;
}

// The rotation b, then a.
trw_vec4 trw_quaternion_multiply(trw_vec4 a, trw_vec4 b);
trw_vec4 trw_quaternion_normalize(trw_vec4 q);
// Rz * Ry * Rx, in radians: X acts first.
trw_vec4 trw_quaternion_from_angles(trw_vec3 angles);

trw_matrix trw_matrix_from(trw_transform transform);
// The transform b, then a.
trw_matrix trw_matrix_multiply(const trw_matrix *a, const trw_matrix *b);
trw_vec3 trw_matrix_apply(const trw_matrix *matrix, trw_vec3 point);
// False if the matrix flattens space or is not finite.
bool trw_matrix_invert(const trw_matrix *matrix, trw_matrix *inverse);
// A normal, of any length, as it lies after the matrix has moved its surface.
trw_vec3 trw_matrix_turn_normal(const trw_matrix *matrix, trw_vec3 normal);
float trw_matrix_determinant(const trw_matrix *matrix); // negative if it mirrors
// Gives false, and only an approximation, if the matrix shears or flattens space.
bool trw_matrix_split(const trw_matrix *matrix, trw_transform *transform);

#endif
