#include "scan/shape/bone_tables.h"

#include "base/endian.h"

enum {
    FEWEST_BONES = 3,
    WIDEST_RECORD = 512, // in bytes
    LONGEST_FORM = 64,
    NEAREST_FORM = 16, // before where it is recognised
    MOST_POSES = 24,
};

static const float UNIT_ERROR = 0.002F;
static const float FARTHEST = 1e6F;

// Where the numbers of a bone lie, in words from the start of its rotation.
typedef struct form {
    int row_step; // 0 for a quaternion
    int column_step;
    int translation;
    int translation_step;
} form;

static const form FORMS[] = {
    {4, 1, 12, 1}, // four rows of four
    {3, 1, 9, 1},  // four rows of three
    {1, 4, 3, 4},  // three rows of four, each ending in a translation
    {0, 0, 4, 1},  {0, 0, -4, 1}, {0, 0, -3, 1},
};

typedef TRW_LIST(size_t) places;

static float float_at(const uint8_t *at, int word)
{
    return trw_float_from_bits(trw_le32(at + 4 * (ptrdiff_t)word));
}

static trw_vec3 vector_at(const uint8_t *at, int word, int step)
{
    return (trw_vec3){float_at(at, word), float_at(at, word + step), float_at(at, word + 2 * step)};
}

// Small integers and pointers are floats so small that sums of them are slow.
static bool is_part_of_a_rotation(const uint8_t *at)
{
    uint32_t size = trw_le32(at) & INT32_MAX;
    return size == 0 || (size >= 0x20000000 && size <= 0x3F801000);
}

static bool is_one(float square)
{
    return fabsf(square - 1) < UNIT_ERROR;
}

static bool read_bone(const uint8_t *at, form how, trw_matrix *matrix)
{
    for (int i = 0; i < (how.row_step ? 9 : 4); i++) {
        int word = how.row_step ? i / 3 * how.row_step + i % 3 * how.column_step : i;
        if (!is_part_of_a_rotation(at + 4 * (ptrdiff_t)word))
            return false;
    }
    trw_vec3 shift = vector_at(at, how.translation, how.translation_step);
    if (how.row_step == 0) {
        trw_vec3 axis = vector_at(at, 0, 1);
        trw_vec4 turn = {axis.x, axis.y, axis.z, float_at(at, 3)};
        if (!is_one(trw_dot(axis, axis) + turn.w * turn.w))
            return false;
        *matrix = trw_matrix_from((trw_transform){shift, turn, {1, 1, 1}});
    } else {
        trw_vec3 x = vector_at(at, 0, how.column_step);
        trw_vec3 y = vector_at(at, how.row_step, how.column_step);
        trw_vec3 z = vector_at(at, 2 * how.row_step, how.column_step);
        if (!is_one(trw_dot(x, x)) || !is_one(trw_dot(y, y)) || !is_one(trw_dot(z, z)) ||
            !is_one(fabsf(trw_dot(trw_cross(x, y), z))))
            return false;
        *matrix = (trw_matrix){
            {x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, shift.x, shift.y, shift.z, 1}};
    }
    return trw_length(shift) < FARTHEST;
}

// A column of parents holds their numbers or their addresses, and the second bone's is the first.
static bool read_parents(trw_bytes bytes, size_t first, size_t stride, size_t width, trw_pose *pose)
{
    if (!trw_fits(first, (pose->count - 1) * stride + width, bytes.size))
        return false;
    uint32_t values[TRW_MOST_BONES] = {0};
    for (size_t i = 0; i < pose->count; i++) {
        const uint8_t *at = bytes.data + first + i * stride;
        values[i] = width == 4 ? trw_le32(at) : trw_le16(at);
    }
    size_t step = values[1] > 1 ? stride : 1;
    bool goes_deeper = false;
    pose->parents[0] = TRW_NONE;
    for (size_t i = 1; i < pose->count; i++) {
        uint32_t distance = values[i] - values[1];
        bool is_root = values[i] == values[0] && values[0] != values[1];
        if (!is_root && (distance % step != 0 || distance / step >= i))
            return false;
        pose->parents[i] = is_root ? TRW_NONE : (uint32_t)(distance / step);
        goes_deeper |= !is_root && distance > 0;
    }
    return goes_deeper && values[0] != values[1];
}

static bool find_parents(trw_bytes bytes, size_t start, size_t stride, trw_pose *pose)
{
    for (size_t width = 4; width >= 2; width /= 2) {
        for (size_t first = start - TRW_MIN(start, stride - width); first < start + stride;
             first += width) {
            if (read_parents(bytes, first, stride, width, pose))
                return true;
        }
    }
    return false;
}

// A table's matrices place the bones in the model, or undo that, or place each in its parent.
static void add_poses(trw_task *task, trw_bytes bytes, form how, const size_t *starts, size_t count,
                      size_t stride, trw_poses *poses)
{
    trw_matrix *matrices = trw_new(task, trw_matrix, 3 * count);
    trw_pose stored = {count, matrices, trw_new(task, uint32_t, count)};
    if (!trw_ok(task))
        return;
    bool moves = false;
    for (size_t i = 0; i < count; i++) {
        (void)read_bone(bytes.data + starts[i], how, &matrices[i]);
        moves |= !trw_same_point(trw_matrix_apply(&matrices[i], (trw_vec3){0}),
                                 trw_matrix_apply(matrices, (trw_vec3){0}));
    }
    if (!moves)
        return;
    if (!stride || !find_parents(bytes, starts[0], stride, &stored))
        stored.parents = NULL;
    trw_pose undone = {count, matrices + count, stored.parents};
    trw_pose nested = {count, matrices + 2 * count, stored.parents};
    for (size_t i = 0; i < count; i++) {
        (void)trw_matrix_invert(&matrices[i], &undone.matrices[i]);
        uint32_t parent = stored.parents ? stored.parents[i] : TRW_NONE;
        nested.matrices[i] = parent == TRW_NONE
                                 ? matrices[i]
                                 : trw_matrix_multiply(&nested.matrices[parent], &matrices[i]);
    }
    if (stored.parents)
        trw_append(task, poses, nested);
    trw_append(task, poses, stored);
    if (how.row_step)
        trw_append(task, poses, undone);
}

// Gives the bones from `first` on that lie `stride` apart, whatever lies between them.
static size_t follow_table(const places *found, size_t first, size_t stride, size_t *starts)
{
    size_t count = 0;
    for (size_t i = first; i < found->count && count < TRW_MOST_BONES; i++) {
        size_t wanted = found->items[first] + count * stride;
        if (found->items[i] > wanted)
            break;
        if (found->items[i] == wanted)
            starts[count++] = wanted;
    }
    return count;
}

static void add_tables(trw_task *task, trw_bytes bytes, form how, const places *found,
                       trw_poses *poses)
{
    size_t starts[TRW_MOST_BONES];
    size_t covered = 0; // a record may hold several rotations, but only at its table's start
    size_t first_record_end = 0;
    for (size_t first = 0; first < found->count && poses->count < MOST_POSES; first++) {
        size_t start = found->items[first];
        if (start >= first_record_end && start < covered)
            continue;
        size_t best_count = FEWEST_BONES - 1;
        size_t best_stride = 0;
        for (size_t next = first + 1;
             next < found->count && found->items[next] - start <= WIDEST_RECORD; next++) {
            size_t stride = found->items[next] - start;
            size_t count = stride < 28 ? 0 : follow_table(found, first, stride, starts);
            best_stride = count > best_count ? stride : best_stride;
            best_count = TRW_MAX(best_count, count);
        }
        if (!best_stride)
            continue;
        first_record_end = start < covered ? first_record_end : start + best_stride;
        covered = TRW_MAX(covered, start + best_count * best_stride);
        add_poses(task, bytes, how, starts, follow_table(found, first, best_stride, starts),
                  best_stride, poses);
    }
    // Each part may have its matrix in its own header.
    if (how.row_step && covered == 0 && found->count >= FEWEST_BONES &&
        found->count <= TRW_MOST_BONES)
        add_poses(task, bytes, how, found->items, found->count, 0, poses);
}

void trw_find_poses(trw_task *task, trw_bytes bytes, trw_poses *poses)
{
    places found = {0};
    for (size_t i = 0; i < TRW_COUNT(FORMS) && trw_ok(task); i++) {
        found.count = 0;
        trw_matrix matrix;
        for (size_t at = NEAREST_FORM; at + LONGEST_FORM <= bytes.size; at += 4) {
            if (read_bone(bytes.data + at, FORMS[i], &matrix))
                trw_append(task, &found, at);
        }
        add_tables(task, bytes, FORMS[i], &found, poses);
    }
}
