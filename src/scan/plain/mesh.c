#include "scan/plain/mesh.h"

#include <math.h>

#include "base/map.h"
#include "base/sort.h"
#include "scan/plain/pairing.h"

enum {
    MIN_HINGES = 6,       // of a piece that is to find its own vertices
    NEARBY_STRETCHES = 3, // on each side, that are long enough
    MAX_STRETCHES_PASSED = 512,
    TRIES_PER_WORD = 48,
    WIDEST_HEADER = 64, // in bytes, between the pieces of one mesh or between two of its arrays
};

static const float NEXT_PIECE_SMOOTHNESS = 0.25F; // for a piece right after one of the same mesh
static const float CLEAR_GAIN = 0.1F;             // of another array over the one that is expected
static const float SURE_SMOOTHNESS = 0.8F;        // of the expected array, which spares the search
static const float MIN_UV_SMOOTHNESS = 0.7F;

static const float SURE_AGREEMENT = 0.93F;

typedef struct draft {
    trw_column positions;
    trw_index_pieces pieces;
    trw_faces faces;
    size_t list_faces; // of those
    uint32_t lowest;   // index
    uint32_t vertex_count;
    float smoothness;
} draft;

typedef struct region {
    trw_task *task;
    trw_bytes bytes;
    uint64_t offset;
    trw_floats floats;
    trw_pairing pairing;
    size_t next_stretch; // the first that starts after the current piece
    TRW_LIST(draft) drafts;
    trw_map by_start;
    size_t last; // the draft that got the last piece, or TRW_ABSENT
} region;

// Tries the stretches on both sides of the one at `index`, the nearest first.
static void match_nearby(region *all, const trw_hinges *hinges, size_t index, unsigned lane_count,
                         trw_column_match *best)
{
    unsigned tried[2] = {0};
    for (size_t turn = 0; turn < MAX_STRETCHES_PASSED; turn++) {
        size_t side = turn % 2;
        size_t own = side ? index + turn / 2 : index - 1 - turn / 2;
        if (own >= all->floats.stretches.count || tried[side] == NEARBY_STRETCHES)
            continue;
        trw_float_stretch stretch = all->floats.stretches.items[own];
        if (lane_count == 2 ? stretch.stride == 2 : stretch.stride >= 3)
            tried[side] += trw_match_stretch(&all->pairing, hinges, stretch, lane_count, best);
    }
}

// Normals lie in the positions' records, or in an array of their own just after or before them.
static trw_column find_normals(const region *all, const trw_hinges *hinges, trw_column positions,
                               float *agreement)
{
    size_t stride = positions.stride;
    size_t length = (hinges->highest + 1U) * stride;
    const size_t starts[] = {positions.start + 3, positions.start + length,
                             positions.start - length - WIDEST_HEADER / 4};
    const size_t counts[] = {2 * stride > 8 ? stride - 3 : 0, WIDEST_HEADER / 4 + 1,
                             WIDEST_HEADER / 4 + 1};
    trw_column best = {0};
    *agreement = TRW_MIN_AGREEMENT;
    for (size_t place = 0; place < TRW_COUNT(starts); place++) {
        for (size_t i = 0; i < counts[place]; i++) {
            trw_column normals = {starts[place] + i, positions.stride, 3};
            float own = trw_has_unit_vectors(&all->floats, hinges, normals)
                            ? trw_normal_agreement(&all->floats, hinges, positions, normals)
                            : 0;
            best = own > *agreement ? normals : best;
            *agreement = TRW_MAX(*agreement, own);
        }
    }
    return best;
}

// A grid of nothing but positions is as smooth from its second or third number on, but then does
// not agree with its normals.
static trw_column settle_lanes(const region *all, const trw_hinges *hinges, trw_column positions)
{
    trw_column best = positions;
    float most = 0;
    for (size_t i = 0; i < 5 && positions.stride == 3 && most < SURE_AGREEMENT; i++) {
        trw_column own = {i % 2 ? positions.start - (i + 1) / 2 : positions.start + i / 2, 3, 3};
        float agreement;
        if (trw_smoothness_of(&all->floats, hinges, own) > TRW_MIN_SMOOTHNESS &&
            find_normals(all, hinges, own, &agreement).stride && agreement > most) {
            best = own;
            most = agreement;
        }
    }
    return best;
}

// A piece that starts from 0 again, with the same kind of indices, is mostly a new mesh.
static bool starts_again(const draft *other, const trw_index_piece *piece, const trw_hinges *hinges)
{
    return hinges->lowest == 0 && other->pieces.items->kind == piece->kind && other->lowest == 0;
}

// The array of the piece before, or the one that follows it.
static trw_column_match expected_positions(const region *all, const trw_index_piece *piece,
                                           const trw_hinges *hinges)
{
    if (all->last == TRW_ABSENT)
        return (trw_column_match){0};
    const draft *last = &all->drafts.items[all->last];
    trw_column_match same = {last->positions,
                             trw_smoothness_of(&all->floats, hinges, last->positions)};
    trw_column_match next = same;
    next.column.start += (size_t)last->vertex_count * next.column.stride;
    next.smoothness = trw_has_unit_vectors(&all->floats, hinges, next.column)
                          ? 0
                          : trw_smoothness_of(&all->floats, hinges, next.column);
    uint64_t end = trw_piece_end(&last->pieces.items[last->pieces.count - 1]);
    float least =
        piece->offset - end <= WIDEST_HEADER ? NEXT_PIECE_SMOOTHNESS : trw_least_smoothness(hinges);
    float lead = starts_again(last, piece, hinges) ? 0.01F : -0.01F;
    trw_column_match best = next.smoothness + lead > same.smoothness ? next : same;
    return best.smoothness >= least ? best : (trw_column_match){0};
}

static void list_taken_arrays(region *all, const trw_index_piece *piece, const trw_hinges *hinges)
{
    trw_pairing *work = &all->pairing;
    work->taken_count = 0;
    for (size_t i = all->drafts.count - TRW_MIN(all->drafts.count, TRW_MAX_TAKEN);
         i < all->drafts.count; i++) {
        const draft *other = &all->drafts.items[i];
        trw_column column = other->positions;
        if (starts_again(other, piece, hinges))
            work->taken[work->taken_count++] = (trw_float_stretch){
                column.start, column.start + (size_t)other->vertex_count * column.stride,
                column.stride};
    }
}

static trw_column_match find_positions(region *all, const trw_index_piece *piece,
                                       const trw_hinges *hinges)
{
    trw_column_match expected = expected_positions(all, piece, hinges);
    float least = trw_least_smoothness(hinges);
    // One grid is nearly as smooth in the array of another.
    const draft *last = expected.column.stride ? &all->drafts.items[all->last] : NULL;
    bool is_doubtful =
        last && last->positions.start == expected.column.start && starts_again(last, piece, hinges);
    if (hinges->count < MIN_HINGES ||
        (!is_doubtful && expected.smoothness >= TRW_MAX(least, SURE_SMOOTHNESS)))
        return expected;
    trw_column_match best = {.smoothness =
                                 TRW_MAX(expected.smoothness + CLEAR_GAIN, TRW_MIN_SMOOTHNESS)};
    best = is_doubtful && expected.smoothness >= least ? expected : best;
    list_taken_arrays(all, piece, hinges);
    match_nearby(all, hinges, all->next_stretch, 3, &best);
    best.column = settle_lanes(all, hinges, best.column);
    float agreement = 0;
    if (best.column.stride && best.smoothness < least && piece->kind != TRW_INDEX_STRIPS)
        find_normals(all, hinges, best.column, &agreement);
    bool is_found = best.column.stride && (best.smoothness >= least || agreement >= SURE_AGREEMENT);
    return is_found ? best : expected;
}

// A header that passed for indices names vertices far past the last.
static uint32_t count_vertices(const region *all, const trw_faces *faces, const trw_hinges *hinges,
                               trw_column positions)
{
    size_t room = (all->floats.count - positions.start - 3) / positions.stride;
    uint32_t highest = hinges->highest;
    for (size_t i = 0; i < 3 * faces->count; i++) {
        uint32_t index = faces->items[i / 3].corners[i % 3];
        highest = index > highest && index <= TRW_MIN(highest + 3, room) ? index : highest;
    }
    return highest + 1;
}

static void add_piece(region *all, const trw_index_piece *piece, trw_faces *faces)
{
    trw_task *task = all->task;
    faces->count = 0;
    trw_append_faces(task, piece, all->bytes.data + (piece->offset - all->offset), faces);
    trw_hinges hinges;
    if (!trw_find_hinges(task, faces, &hinges))
        return;
    while (all->next_stretch < all->floats.stretches.count &&
           4 * all->floats.stretches.items[all->next_stretch].start < piece->offset - all->offset)
        all->next_stretch++;

    trw_column_match match = find_positions(all, piece, &hinges);
    if (!match.column.stride)
        return;
    size_t index = trw_map_add(task, &all->by_start,
                               match.column.start * (TRW_MAX_STRIDE + 1) + match.column.stride,
                               all->drafts.count);
    if (index == all->drafts.count)
        trw_append(task, &all->drafts, (draft){.positions = match.column, .lowest = hinges.lowest});
    if (!trw_ok(task))
        return;
    draft *own = &all->drafts.items[all->last = index];
    own->vertex_count =
        TRW_MAX(own->vertex_count, count_vertices(all, faces, &hinges, match.column));
    own->lowest = TRW_MIN(own->lowest, hinges.lowest);
    own->smoothness = TRW_MAX(own->smoothness, match.smoothness);
    own->list_faces += piece->kind == TRW_INDEX_STRIPS ? 0 : faces->count;
    trw_append(task, &own->pieces, *piece);
    for (size_t i = 0; i < faces->count; i++)
        trw_append(task, &own->faces, faces->items[i]);
}

static bool overlaps(trw_column a, size_t start, size_t lane_count)
{
    return a.stride && start + lane_count > a.start && start < a.start + 3;
}

static trw_column find_uvs(region *all, const trw_hinges *hinges, trw_column positions,
                           trw_column normals)
{
    for (size_t lane = 3; lane + 2 <= positions.stride; lane++) {
        trw_column uvs = {positions.start + lane, positions.stride, 2};
        if (!overlaps(normals, uvs.start, 2) &&
            trw_smoothness_of(&all->floats, hinges, uvs) > MIN_UV_SMOOTHNESS)
            return uvs;
    }
    size_t low = trw_first_from(&all->floats.stretches, start, positions.start);
    trw_column_match best = {.smoothness =
                                 TRW_MAX(trw_least_smoothness(hinges), MIN_UV_SMOOTHNESS)};
    match_nearby(all, hinges, low, 2, &best);
    return best.column;
}

static trw_plain_array array_of(const region *all, trw_column column, uint32_t vertex_count)
{
    // The last few vertices are in no hinge, so nothing has yet shown that the column holds them.
    if (!trw_fits(column.start, (size_t)(vertex_count - 1) * column.stride + column.lane_count,
                  all->floats.count))
        return (trw_plain_array){0};
    return (trw_plain_array){all->offset + 4 * (uint64_t)column.start, 4 * column.stride};
}

// A true mesh uses most of the vertices in its range, and all those are floats.
static bool uses_its_vertices(const region *all, const draft *own)
{
    trw_task scratch = trw_task_begin(all->task);
    bool *is_used = trw_new(&scratch, bool, own->vertex_count);
    size_t used = 0;
    size_t invalid = 0;
    for (size_t i = 0; is_used && i < 3 * own->faces.count; i++) {
        size_t vertex = own->faces.items[i / 3].corners[i % 3];
        if (vertex >= own->vertex_count || is_used[vertex])
            continue;
        const float *at =
            all->floats.values + own->positions.start + vertex * own->positions.stride;
        is_used[vertex] = true;
        used++;
        invalid += trw_is_no_float(at[0]) || trw_is_no_float(at[1]) || trw_is_no_float(at[2]);
    }
    trw_task_join(all->task, &scratch);
    return 2 * used > own->vertex_count - own->lowest && 32 * invalid < used;
}

static trw_plain_mesh finish_mesh(trw_task *task, region *all, const draft *own)
{
    trw_hinges hinges;
    if (!trw_find_hinges(all->task, &own->faces, &hinges))
        return (trw_plain_mesh){0};
    float agreement;
    trw_column normals = find_normals(all, &hinges, own->positions, &agreement);
    trw_plain_mesh mesh = {
        array_of(all, own->positions, own->vertex_count),
        array_of(all, normals, own->vertex_count),
        array_of(all, find_uvs(all, &hinges, own->positions, normals), own->vertex_count),
        own->vertex_count,
        .face_count = own->faces.count,
        .smoothness = own->smoothness};
    // Some files hold a mesh both as a list and as strips, whose ends are less certain.
    bool has_whole_list = 5 * own->list_faces >= 2 * own->faces.count;
    mesh.face_count = has_whole_list ? own->list_faces : mesh.face_count;
    for (size_t i = 0; i < own->pieces.count; i++) {
        if (!has_whole_list || own->pieces.items[i].kind != TRW_INDEX_STRIPS)
            trw_append(task, &mesh.pieces, own->pieces.items[i]);
    }
    return mesh;
}

void trw_find_plain_meshes(trw_task *task, trw_task *scratch, trw_bytes bytes, uint64_t offset,
                           bool is_big_endian, trw_plain_meshes *meshes)
{
    trw_index_pieces pieces = {0};
    uint32_t limit = (uint32_t)TRW_MIN(bytes.size / 12, TRW_MAX_PLAIN_VERTICES - 1);
    trw_find_index_pieces(scratch, bytes, offset, is_big_endian, limit, &pieces);
    region all = {scratch, bytes, offset, .last = TRW_ABSENT};
    if (pieces.count == 0 || !trw_read_floats(scratch, bytes, is_big_endian, &all.floats))
        return;
    all.pairing =
        (trw_pairing){&all.floats, trw_allocate_raw(scratch, all.floats.count * sizeof(int32_t)),
                      .budget = TRIES_PER_WORD * all.floats.count};
    trw_faces faces = {0};
    for (size_t i = 0; i < pieces.count && trw_ok(scratch); i++)
        add_piece(&all, &pieces.items[i], &faces);
    for (size_t i = 0; i < all.drafts.count && trw_ok(scratch); i++) {
        if (!uses_its_vertices(&all, &all.drafts.items[i]))
            continue;
        trw_plain_mesh mesh = finish_mesh(task, &all, &all.drafts.items[i]);
        if (mesh.pieces.count > 0)
            trw_append(task, meshes, mesh);
    }
}
