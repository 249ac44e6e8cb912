#include "asset/math.h"

trw_vec4 trw_quaternion_multiply(trw_vec4 a, trw_vec4 b)
{
    return (trw_vec4){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    };
}

trw_vec4 trw_quaternion_normalize(trw_vec4 q)
{
    float length = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    if (!(length > 1e-15F && isfinite(length)))
        return TRW_NO_TRANSFORM.rotation;
    return (trw_vec4){q.x / length, q.y / length, q.z / length, q.w / length};
}

trw_vec4 trw_quaternion_from_angles(trw_vec3 angles)
{
    trw_vec4 about_x = {(float)sin((double)angles.x / 2), 0, 0, (float)cos((double)angles.x / 2)};
    trw_vec4 about_y = {0, (float)sin((double)angles.y / 2), 0, (float)cos((double)angles.y / 2)};
    trw_vec4 about_z = {0, 0, (float)sin((double)angles.z / 2), (float)cos((double)angles.z / 2)};
    return trw_quaternion_multiply(about_z, trw_quaternion_multiply(about_y, about_x));
}

trw_matrix trw_matrix_from(trw_transform transform)
{
    trw_vec4 q = transform.rotation;
    trw_vec3 x = {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.z * q.w),
                  2 * (q.x * q.z - q.y * q.w)};
    trw_vec3 y = {2 * (q.x * q.y - q.z * q.w), 1 - 2 * (q.x * q.x + q.z * q.z),
                  2 * (q.y * q.z + q.x * q.w)};
    trw_vec3 z = {2 * (q.x * q.z + q.y * q.w), 2 * (q.y * q.z - q.x * q.w),
                  1 - 2 * (q.x * q.x + q.y * q.y)};
    x = trw_scale(x, transform.scale.x);
    y = trw_scale(y, transform.scale.y);
    z = trw_scale(z, transform.scale.z);
    trw_vec3 t = transform.translation;
    return (trw_matrix){{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, t.x, t.y, t.z, 1}};
}

trw_matrix trw_matrix_multiply(const trw_matrix *a, const trw_matrix *b)
{
    trw_matrix product = {{0}};
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 4; row++) {
            for (int k = 0; k < 4; k++)
                product.m[4 * column + row] += a->m[4 * k + row] * b->m[4 * column + k];
        }
    }
    return product;
}

trw_vec3 trw_matrix_apply(const trw_matrix *matrix, trw_vec3 point)
{
    const float *m = matrix->m;
    return (trw_vec3){
        m[0] * point.x + m[4] * point.y + m[8] * point.z + m[12],
        m[1] * point.x + m[5] * point.y + m[9] * point.z + m[13],
        m[2] * point.x + m[6] * point.y + m[10] * point.z + m[14],
    };
}

static trw_vec3 column_of(const trw_matrix *matrix, int column)
{
    const float *m = &matrix->m[4 * column];
    return (trw_vec3){m[0], m[1], m[2]};
}

// A row of the inverse, times the determinant.
static trw_vec3 cofactors(const trw_matrix *matrix, int row)
{
    return trw_cross(column_of(matrix, (row + 1) % 3), column_of(matrix, (row + 2) % 3));
}

float trw_matrix_determinant(const trw_matrix *matrix)
{
    return trw_dot(column_of(matrix, 0), cofactors(matrix, 0));
}

bool trw_matrix_invert(const trw_matrix *matrix, trw_matrix *inverse)
{
    float determinant = trw_matrix_determinant(matrix);
    if (!isnormal(determinant))
        return false;
    trw_matrix result = {.m[15] = 1};
    for (int row = 0; row < 3; row++) {
        trw_vec3 across = trw_scale(cofactors(matrix, row), 1 / determinant);
        result.m[row] = across.x;
        result.m[4 + row] = across.y;
        result.m[8 + row] = across.z;
        result.m[12 + row] = -trw_dot(across, column_of(matrix, 3));
    }
    *inverse = result;
    return true;
}

trw_vec3 trw_matrix_turn_normal(const trw_matrix *matrix, trw_vec3 normal)
{
    trw_vec3 turned = trw_add(trw_add(trw_scale(cofactors(matrix, 0), normal.x),
                                      trw_scale(cofactors(matrix, 1), normal.y)),
                              trw_scale(cofactors(matrix, 2), normal.z));
    return trw_matrix_determinant(matrix) < 0 ? trw_scale(turned, -1) : turned;
}

// Each candidate is the rotation times one of its own components; the largest loses least.
static trw_vec4 quaternion_from_axes(trw_vec3 x, trw_vec3 y, trw_vec3 z)
{
    trw_vec4 q;
    if (x.x + y.y + z.z > 0)
        q = (trw_vec4){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
    else if (x.x > y.y && x.x > z.z)
        q = (trw_vec4){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
    else if (y.y > z.z)
        q = (trw_vec4){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
    else
        q = (trw_vec4){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
    return trw_quaternion_normalize(q);
}

bool trw_matrix_split(const trw_matrix *matrix, trw_transform *transform)
{
    static const float most_shear = 1e-4F;
    float determinant = trw_matrix_determinant(matrix);
    float sign = determinant < 0 ? -1 : 1;
    trw_vec3 x = trw_scale(column_of(matrix, 0), sign);
    trw_vec3 y = column_of(matrix, 1);
    trw_vec3 z = column_of(matrix, 2);
    transform->translation = column_of(matrix, 3);
    transform->scale = (trw_vec3){sign * trw_length(x), trw_length(y), trw_length(z)};
    x = trw_normalize(x, (trw_vec3){1, 0, 0});
    y = trw_normalize(y, (trw_vec3){0, 1, 0});
    z = trw_normalize(z, (trw_vec3){0, 0, 1});
    transform->rotation = quaternion_from_axes(x, y, z);
    return isnormal(determinant) && fabsf(trw_dot(x, y)) < most_shear &&
           fabsf(trw_dot(y, z)) < most_shear && fabsf(trw_dot(z, x)) < most_shear;
}
