#include "scan/mesh/packets/unpack.h"

#include "asset/math.h"
#include "scan/mesh/packets/step.h"

enum {
    MASKED = 0x10,
    FOUR_WORDS = 0x6C,
    MAX_UPLOADS = 256,
    MATRIX_ROWS = 4,
    MAX_HEADER_ROWS = 6,
    NO_ARRAY = 0xFF,
    NEARLY_FULL = TRW_VIF_MAX_ROWS - 16, // an UNPACK whose array may go on in the next
};

typedef struct unpacker {
    trw_task *task;
    trw_window *window;
    const trw_chain *chain;
    trw_batches *batches;
    uint32_t batch_count;
    // The walk does not unpack, so it cannot know what accumulating has made of ROW.
    trw_quadword row_as_set;
    trw_quadword row_now;
} unpacker;

static unsigned stride_of(const trw_vif_upload *upload)
{
    const trw_vif *vif = &upload->vif;
    return vif->write_length == 1   ? vif->cycle_length
           : vif->cycle_length == 1 ? vif->write_length
                                    : 1;
}

static bool are_alike(const trw_vif_upload *a, const trw_vif_upload *b)
{
    return a->command.type == b->command.type && a->command.is_masked == b->command.is_masked &&
           (a->command.row_count == 1) == (b->command.row_count == 1);
}

static unsigned address_after(const trw_vif_upload *upload)
{
    return upload->command.address + upload->command.data_count * stride_of(upload);
}

// Whether `next` is more of the array whose last piece is `last`.
static bool continues_array(const trw_vif_upload *last, const trw_vif_upload *next,
                            unsigned most_rows)
{
    if (last->command.type != next->command.type ||
        last->command.is_masked != next->command.is_masked)
        return false;
    unsigned stride = stride_of(next);
    unsigned rows = next->command.data_count;
    if (stride > 1 && stride == stride_of(last) && next->command.address >= address_after(last) &&
        (next->command.address - address_after(last)) % stride == 0 &&
        (last->command.data_count > 1 || next->command.address == address_after(last)))
        return true;
    if (last + 1 == next && last->command.data_count > NEARLY_FULL &&
        rows < last->command.data_count && next->command.address == address_after(last))
        return true;
    // Matrices and GIF tags come in any number. They are joined, or each number would be a new
    // layout.
    return rows == last->command.data_count && stride == 1 && stride_of(last) == 1 &&
           rows <= (next->command.type == FOUR_WORDS ? MATRIX_ROWS : 2) &&
           (rows <= 2 || (last + 1 == next && most_rows > 2 * rows));
}

static void unpack_piece(unpacker *work, const trw_vif_upload *upload, trw_vif_array *array)
{
    trw_vif vif = upload->vif;
    trw_vif_command command = upload->command;
    command.data = trw_peek(work->window, upload->offset, command.size);
    if (!command.data)
        return;
    if (memcmp(&vif.row, &work->row_as_set, sizeof vif.row) == 0 && vif.mode == TRW_VIF_ACCUMULATE)
        vif.row = work->row_now;
    trw_quadword rows[TRW_VIF_MAX_ROWS];
    trw_vif_unpack(&vif, &command, rows);
    work->row_as_set = upload->vif.row;
    work->row_now = vif.row;

    unsigned first_lane = 0; // of a single value, which a mask may send to any lane
    while (command.lane_count == 1 && first_lane + 1 < TRW_LANES &&
           trw_vif_origin_of(&vif, &command, 0, first_lane) != TRW_VIF_FROM_DATA)
        first_lane++;
    array->pieces[array->piece_count++] =
        (trw_vif_piece){upload->offset, array->row_count, vif.mode == TRW_VIF_ACCUMULATE};
    uint32_t *out = array->values + (size_t)array->row_count * array->lane_count;
    bool is_filling = command.data_count < command.row_count;
    for (unsigned i = 0; i < command.row_count; i++) {
        if (is_filling && i % vif.write_length >= vif.cycle_length)
            continue;
        for (unsigned lane = 0; lane < array->lane_count; lane++)
            *out++ = rows[i].lanes[first_lane + lane];
    }
    array->row_count += command.data_count;
}

static trw_vif_array array_for(const trw_vif_upload *upload)
{
    const trw_vif_command *command = &upload->command;
    return (trw_vif_array){.code = command->type | (command->is_masked ? MASKED : 0),
                           .lane_count = command->lane_count,
                           .bits = command->bits,
                           .is_unsigned = command->is_unsigned && command->bits < 32,
                           .has_row_added = upload->vif.mode != TRW_VIF_PLAIN,
                           .address = command->address,
                           .stride = (uint16_t)stride_of(upload)};
}

static unsigned most_rows_of(const trw_vif_upload *uploads, size_t count)
{
    unsigned most = 0;
    for (size_t i = 0; i < count; i++)
        most = TRW_MAX(most, uploads[i].command.data_count);
    return most;
}

// Gives each upload its array, and each array its counts of rows and pieces.
static uint8_t plan_arrays(const trw_vif_upload *uploads, size_t count, trw_vif_array *arrays,
                           uint8_t *owners)
{
    const trw_vif_upload *lasts[TRW_MAX_ARRAYS];
    unsigned most_rows = most_rows_of(uploads, count);
    uint8_t array_count = 0;
    for (size_t i = 0; i < count; i++) {
        const trw_vif_upload *upload = &uploads[i];
        uint8_t owner = 0;
        while (owner < array_count && !continues_array(lasts[owner], upload, most_rows))
            owner++;
        owners[i] = NO_ARRAY;
        if (upload->is_unresolved || upload->command.data_count == 0 || owner == TRW_MAX_ARRAYS)
            continue;
        if (owner == array_count)
            arrays[array_count++] = array_for(upload);
        if (arrays[owner].row_count + upload->command.data_count > TRW_VU_ROWS)
            continue;
        owners[i] = owner;
        lasts[owner] = upload;
        arrays[owner].row_count += upload->command.data_count;
        arrays[owner].piece_count++;
    }
    return array_count;
}

static int column_of(const trw_vif_array *array, const trw_vif_array *first)
{
    return (array->address + TRW_VU_ROWS * array->stride - first->address) % array->stride;
}

// Pieces that interleave in VU memory come in any order. Sorting the arrays by their column there
// gives all such batches one layout.
static void sort_columns(trw_vif_array *arrays, size_t count)
{
    size_t first = 0;
    while (first < count && arrays[first].stride == 1)
        first++;
    bool is_in_pieces = false;
    for (size_t i = first + 1; i < count && arrays[i].stride == arrays[first].stride; i++) {
        trw_vif_array moved = arrays[i];

        size_t place = i;
        is_in_pieces |= arrays[i - 1].piece_count > 1;
        for (; is_in_pieces &&
               column_of(&arrays[place - 1], &arrays[first]) > column_of(&moved, &arrays[first]);
             place--)
            arrays[place] = arrays[place - 1];
        arrays[place] = moved;
    }
}

static bool may_hold_vertices(const trw_vif_array *arrays, size_t count)
{
    size_t matrices = 0;
    bool is_long_enough = false;
    for (size_t i = 0; i < count; i++) {
        matrices += arrays[i].code == FOUR_WORDS && arrays[i].row_count == MATRIX_ROWS;
        is_long_enough |= arrays[i].row_count >= TRW_MIN_VERTICES && arrays[i].lane_count > 1;
    }
    return is_long_enough && (matrices < count || count <= TRW_LANES);
}

static void add_batch(unpacker *work, const trw_vif_upload *uploads, size_t count)
{
    trw_vif_array arrays[TRW_MAX_ARRAYS];
    uint8_t owners[MAX_UPLOADS];
    trw_batch batch = {.array_count = plan_arrays(uploads, count, arrays, owners),
                       .itop = uploads->itop,
                       .offset = uploads->is_reference ? uploads->tag_offset : uploads->offset - 4,
                       .chain = work->chain->offset,
                       .evidence = work->chain->evidence};
    if (!may_hold_vertices(arrays, batch.array_count))
        return;
    for (size_t i = 0; i < batch.array_count; i++) {
        trw_vif_array *array = &arrays[i];
        array->pieces = trw_new(work->task, trw_vif_piece, array->piece_count);
        array->values =
            trw_allocate_raw(work->task, sizeof(uint32_t) * array->row_count * array->lane_count);
        batch.row_count = TRW_MAX(batch.row_count, array->row_count);
        array->row_count = array->piece_count = 0;
    }
    for (size_t i = 0; i < count && trw_ok(work->task); i++) {
        if (owners[i] != NO_ARRAY)
            unpack_piece(work, &uploads[i], &arrays[owners[i]]);
    }
    sort_columns(arrays, batch.array_count);
    batch.arrays = trw_copy(work->task, arrays, batch.array_count * sizeof *arrays);
    batch.number = work->batch_count++;
    if (batch.arrays && trw_ok(work->window->task))
        trw_append(work->task, work->batches, batch);
}

// Whether the uploads are one group of arrays over and over, each group with vertices of its own.
static bool repeats(const trw_vif_upload *uploads, size_t count, size_t period)
{
    bool is_varied = false;
    bool has_same_counts = true;
    bool has_new_sizes = false;
    bool has_vertices = false;
    for (size_t i = 0; i < count; i++) {
        is_varied |= !are_alike(&uploads[i], uploads);
        has_vertices |= uploads[i].command.lane_count >= 3 && uploads[i].command.bits >= 16 &&
                        uploads[i].command.row_count > 1;
        if (i < period)
            continue;
        const trw_vif_upload *before = &uploads[i - period];
        if (!are_alike(&uploads[i], before) ||
            (stride_of(before) > 1 && uploads[i].command.address == address_after(before)))
            return false;
        has_same_counts &= uploads[i].command.row_count == before->command.row_count;
    }
    for (size_t i = period; i < count; i += period)
        has_new_sizes |= most_rows_of(&uploads[i], period) != most_rows_of(uploads, period);
    // Twice the same counts are more likely positions and normals, or two sets of UVs.
    return has_vertices && (has_new_sizes || uploads->command.row_count == 1 ||
                            (is_varied && has_same_counts && count > 2 * period));
}

// How many uploads in a row, from the first, have one count and could be a strip's arrays.
static size_t group_size(const trw_vif_upload *uploads, size_t count)
{
    size_t size = 0;
    while (size < count && uploads[size].command.row_count == uploads->command.row_count)
        size++;
    return size >= 2 && uploads->command.row_count >= TRW_MIN_VERTICES ? size : 0;
}

// For groups of arrays with further uploads between only some of them, which are left out.
static bool add_uneven_batches(unpacker *work, const trw_vif_upload *uploads, size_t count)
{
    size_t starts[MAX_UPLOADS];
    size_t group_count = 0;
    size_t size = 0;
    bool has_new_counts = false;
    for (size_t i = 0; i < count; i++) {
        size_t own = group_size(uploads + i, count - i);
        if (own == 0)
            continue;
        const trw_vif_upload *before = uploads + (group_count ? starts[group_count - 1] : i);
        size = group_count ? size : own;
        for (size_t part = 0; part < size; part++) {
            if (own < size || !are_alike(&uploads[i + part], &before[part]))
                return false;
        }
        if (group_count && stride_of(before) > 1 && uploads[i - 1].command.row_count > 1)
            return false;
        has_new_counts |= uploads[i].command.row_count != before->command.row_count;
        starts[group_count++] = i;
        i += size - 1;
    }
    for (size_t i = 0; has_new_counts && i < group_count; i++) {
        size_t tags = starts[i] > 0 && uploads[starts[i] - 1].command.row_count == 1;
        add_batch(work, uploads + starts[i] - tags, size + tags);
    }
    return has_new_counts;
}

// The count that a lane of an upload's first row would give, or 0.
static int count_in(unpacker *work, const trw_vif_upload *upload, unsigned lane)
{
    size_t size = upload->command.bits / 8U;
    const uint8_t *at = upload->is_unresolved || upload->command.lane_count < TRW_LANES || size < 2
                            ? NULL
                            : trw_peek(work->window, upload->offset + lane * size, size);
    uint64_t number = at ? trw_number_at(at, size, false) : 0;
    return number <= UINT16_MAX ? (int)(number & INT16_MAX) : 0;
}

// Whether each upload is a whole strip: a header, and as many records as that counts.
static bool have_own_counts(unpacker *work, const trw_vif_upload *uploads, size_t count)
{
    for (unsigned lane = 0; lane < TRW_LANES && count > 1; lane++) {
        int first = count_in(work, uploads, lane);
        for (int rows = 1; first >= TRW_MIN_VERTICES && rows * first < uploads->command.row_count;
             rows++) {
            int header = uploads->command.row_count - rows * first;
            size_t same = 1;
            while (header <= MAX_HEADER_ROWS && same < count &&
                   are_alike(uploads, &uploads[same]) &&
                   uploads[same].command.row_count ==
                       header + rows * count_in(work, &uploads[same], lane) &&
                   uploads[same].command.row_count > header)
                same++;
            if (same == count)
                return true;
        }
    }
    return false;
}

// Some games send several strips for one run, each with all its arrays. Each is a batch here.
static void add_batches(unpacker *work, const trw_vif_upload *uploads, size_t count)
{
    for (size_t lead = 0; lead < TRW_MIN(count, 3); lead++) {
        size_t rest = count - lead;
        for (size_t period = 1; period <= TRW_MIN(rest / 2, TRW_MAX_ARRAYS / 2); period++) {
            if (period == 1 ? !have_own_counts(work, uploads + lead, rest)
                            : rest % period != 0 || !repeats(uploads + lead, rest, period))
                continue;
            for (size_t start = lead; start < count; start += period)
                add_batch(work, uploads + start, period);
            return;
        }
        if (uploads[lead].command.row_count > MATRIX_ROWS)
            break;
    }
    if (count > 0 && !add_uneven_batches(work, uploads, count))
        add_batch(work, uploads, count);
}

// Each ends in a column of 0, 0, 0 and 1, and has its first two axes at right angles.
static bool holds_matrices(unpacker *work, const trw_vif_upload *upload)
{
    const trw_vif_command *command = &upload->command;
    if (command->type != FOUR_WORDS || command->data_count % MATRIX_ROWS || upload->is_unresolved)
        return false;
    const uint8_t *data = trw_peek(work->window, upload->offset, command->size);
    for (size_t at = 0; data && at < command->size; at += sizeof(float[MATRIX_ROWS][TRW_LANES])) {
        float m[MATRIX_ROWS * TRW_LANES];
        for (size_t i = 0; i < TRW_COUNT(m); i++)
            m[i] = trw_float_from_bits(trw_le32(data + at + 4 * i));
        trw_vec3 x = {m[0], m[1], m[2]};
        trw_vec3 y = {m[4], m[5], m[6]};
        if (!(m[3] == 0 && m[7] == 0 && m[11] == 0 && m[15] == 1 &&
              fabsf(trw_dot(x, y)) < 0.01F * trw_length(x) * trw_length(y)))
            return false;
    }
    return data != NULL;
}

static bool may_be_positions(const trw_vif_upload *upload)
{
    const trw_vif_command *command = &upload->command;
    return command->lane_count >= 3 && command->bits >= 16 &&
           command->row_count >= TRW_MIN_VERTICES;
}

// Whether the run at `next` brings no positions, but only indices or UVs for the batch in hand.
static bool continues_in_next_run(const trw_chain *chain, size_t next, const trw_vif_upload *batch,
                                  size_t count)
{
    bool has_positions = false;
    for (size_t i = 0; i < count; i++) {
        has_positions |= may_be_positions(&batch[i]);
        if (batch[i].ends_batch && i + 1 < count)
            return false; // it has one already
    }
    for (size_t i = next; has_positions && i < chain->uploads.count; i++) {
        const trw_vif_upload *upload = &chain->uploads.items[i];
        if (may_be_positions(upload))
            return false;
        if (upload->ends_batch)
            return upload->command.row_count > 1 || (i > next && upload[-1].command.row_count > 1);
    }
    return false;
}

void trw_unpack_chain(trw_task *task, trw_window *window, const trw_chain *chain,
                      trw_batches *batches)
{
    unpacker work = {task, window, chain, .batches = batches};
    const trw_vif_upload *uploads = chain->uploads.items;
    trw_vif_upload kept[MAX_UPLOADS];
    size_t count = 0;
    for (size_t i = 0; i < chain->uploads.count && trw_ok(task); i++) {
        if (count < MAX_UPLOADS && !holds_matrices(&work, &uploads[i]))
            kept[count++] = uploads[i];
        if (uploads[i].ends_batch && !continues_in_next_run(chain, i + 1, kept, count)) {
            add_batches(&work, kept, count);
            count = 0;
        }
    }
}
