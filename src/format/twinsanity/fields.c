#include "format/twinsanity/fields.h"

enum { HULL_COUNTS = 11 };

static trw_vec4 mirror_rotation(trw_vec4 rotation)
{
    return (trw_vec4){rotation.x, 0 - rotation.y, 0 - rotation.z, rotation.w};
}

trw_vec4 trw_twin_rotation(trw_vec3 angles)
{
    return mirror_rotation(trw_quaternion_from_angles(angles));
}

trw_vec3 trw_twin_angles_of(const trw_matrix *matrix)
{
    double m[12];
    for (size_t i = 0; i < TRW_COUNT(m); i++)
        m[i] = (i < 4) != (i % 4 == 0) ? -matrix->m[i] : matrix->m[i];
    // Where the X axis stands along Z, the turns about X and Z are one, so X takes all of it.
    double level = sqrt(m[0] * m[0] + m[1] * m[1]);
    double z = level > 1e-5 ? atan2(m[1], m[0]) : 0;
    double y = atan2(-m[2], level);
    double x = atan2(sin(z) * m[8] - cos(z) * m[9], cos(z) * m[5] - sin(z) * m[4]);
    if (fabs(x) + fabs(z) > TRW_PI)
        return (trw_vec3){(float)(x - TRW_PI), (float)(TRW_PI - y), (float)(z - TRW_PI)};
    return (trw_vec3){(float)x, (float)y, (float)z};
}

void trw_twin_patch_point(trw_buffer *out, size_t offset, trw_vec3 point)
{
    uint32_t words[3];
    point = trw_twin_mirror(point);
    memcpy(words, &point, sizeof words);
    for (size_t i = 0; i < TRW_COUNT(words); i++)
        trw_patch_u32(out, offset + i * sizeof *words, words[i]);
}

// The mirror makes the highest X the lowest.
void trw_twin_patch_box(trw_buffer *out, size_t offset, trw_vec3 low, trw_vec3 high)
{
    trw_twin_patch_point(out, offset, (trw_vec3){high.x, low.y, low.z});
    trw_twin_patch_point(out, offset + TRW_TWIN_VECTOR_SIZE, (trw_vec3){low.x, high.y, high.z});
}

void trw_twin_patch_matrix(trw_buffer *out, size_t offset, const trw_matrix *matrix)
{
    for (size_t i = 0; i < 4; i++) {
        trw_vec3 column = {matrix->m[4 * i], matrix->m[4 * i + 1], matrix->m[4 * i + 2]};
        trw_twin_patch_point(out, offset + i * TRW_TWIN_VECTOR_SIZE,
                             i == 0 ? trw_subtract((trw_vec3){0}, column) : column);
    }
}

trw_matrix trw_twin_matrix_at(const uint8_t *at)
{
    trw_vec3 x = trw_scale(trw_twin_point_at(at), -1);
    trw_vec3 y = trw_twin_point_at(at + TRW_TWIN_VECTOR_SIZE);
    trw_vec3 z = trw_twin_point_at(at + 2 * TRW_TWIN_VECTOR_SIZE);
    trw_vec3 t = trw_twin_point_at(at + 3 * TRW_TWIN_VECTOR_SIZE);
    return (trw_matrix){{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, t.x, t.y, t.z, 1}};
}

const char *trw_twin_read_text(trw_reader *reader, const char *name)
{
    uint32_t length = trw_read_count(reader, 1, "text length");
    const char *latin = trw_read_text(reader, length, name);
    char *text = trw_allocate(reader->task, 2 * strlen(latin) + 1, 1);
    for (char *out = text; text && *latin; latin++) {
        uint8_t letter = (uint8_t)*latin;
        if (letter >= 0x80)
            *out++ = (char)(0xC0 | letter >> 6);
        *out++ = (char)(letter >= 0x80 ? letter & 0xBF : letter);
    }
    return text ? text : "";
}

trw_vec3 trw_twin_read_point(trw_reader *reader, const char *name)
{
    const uint8_t *at = trw_read_array(reader, 1, TRW_TWIN_VECTOR_SIZE, name);
    return at ? trw_twin_point_at(at) : (trw_vec3){0};
}

trw_vec4 trw_twin_read_rotation(trw_reader *reader, const char *name)
{
    const uint8_t *at = trw_read_array(reader, 1, TRW_TWIN_VECTOR_SIZE, name);
    if (!at)
        return TRW_NO_TRANSFORM.rotation;
    trw_vec4 stored = {trw_twin_float_at(at), trw_twin_float_at(at + 4), trw_twin_float_at(at + 8),
                       trw_twin_float_at(at + 12)};
    return trw_quaternion_normalize(mirror_rotation(stored));
}

trw_matrix trw_twin_read_matrix(trw_reader *reader, const char *name)
{
    const uint8_t *at = trw_read_array(reader, 1, TRW_TWIN_MATRIX_SIZE, name);
    return at ? trw_twin_matrix_at(at) : (trw_matrix){{0}};
}

void trw_twin_read_hull(trw_reader *reader)
{
    trw_read_array(reader, HULL_COUNTS, sizeof(uint16_t), "hull counts and offsets");
    trw_read_array(reader, trw_read_u32(reader, "hull size"), 1, "hull");
}

uint32_t trw_twin_peek(const trw_reader *reader, uint64_t ahead)
{
    return trw_fits(ahead, sizeof(uint32_t), trw_reader_left(reader))
               ? trw_le32(reader->data + reader->position + ahead)
               : 0;
}
