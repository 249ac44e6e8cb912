#include "format/platinum/angles.h"

static float turn_near(double angle, float near)
{
    return (float)((double)near + remainder(angle - (double)near, 2 * (double)TRW_PI));
}

// Y and Z follow from X, which keeps them right even where X and Z turn about one line.
static trw_vec3 angles_with(const double *m, double x, trw_vec3 near)
{
    double y = atan2(-m[2], sin(x) * m[6] + cos(x) * m[10]);
    double z = atan2(sin(x) * m[8] - cos(x) * m[4], cos(x) * m[5] - sin(x) * m[9]);
    return (trw_vec3){turn_near(x, near.x), turn_near(y, near.y), turn_near(z, near.z)};
}

trw_vec3 trw_angles_near(trw_vec4 rotation, trw_vec3 near)
{
    trw_matrix matrix = trw_matrix_from((trw_transform){.rotation = rotation, {1, 1, 1}});
    double m[12];
    for (int i = 0; i < 12; i++)
        m[i] = (double)matrix.m[i];
    if (!(trw_length(near) < 1e3F))
        near = (trw_vec3){0};
    double x = fabs(m[6]) + fabs(m[10]) < 1e-5 ? (double)near.x : atan2(m[6], m[10]);
    trw_vec3 one = angles_with(m, x, near);
    trw_vec3 other = angles_with(m, x + (double)TRW_PI, near);
    return trw_length(trw_subtract(one, near)) <= trw_length(trw_subtract(other, near)) ? one
                                                                                        : other;
}
