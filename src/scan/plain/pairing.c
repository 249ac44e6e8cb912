#include "scan/plain/pairing.h"

#include "asset/math.h"
#include "base/map.h"

enum {
    VOTING_HINGES = 96, // that every start is tried with
    QUICK_HINGES = 48,  // and each one of the shortlist
    SHORTLIST = 24,
    SLACK_WORDS = 96, // by which a stretch's ends may be wrong
    JUDGED_VECTORS = 12,
    STRAY_FACES = 4, // at each end of a piece
    MAX_SHIFT = 8,   // in vertices
};

static const float FEW_HINGES_PENALTY = 2.2F; // divided by the root of their count
static const float LENGTH_WEIGHT = 0.5F;      // of the length of edges, against their smoothness
static const float CLEAN_END = 0.12F;         // added to the smoothness, in choosing between arrays
static const float TAKEN = -0.25F;            // likewise
static const float LEAST_AGREEMENT = 0.7F;    // with the normals in the same record
static const float NO_AREA = -0.3F;           // counts for the cosine where a face has none
static const float QUICK_ERROR = 0.15F;       // of the smoothness, when judged by QUICK_HINGES

static uint32_t highest_corner(const trw_face *face)
{
    return TRW_MAX(TRW_MAX(face->corners[0], face->corners[1]), face->corners[2]);
}

// The bytes beside a strip may pass for a few more faces, which then reach far past all the others.
static uint32_t index_limit_of(const trw_faces *faces)
{
    if (faces->count < 8 * STRAY_FACES)
        return UINT16_MAX;
    uint32_t highest = 0;
    for (size_t i = STRAY_FACES; i < faces->count - STRAY_FACES; i++)
        highest = TRW_MAX(highest, highest_corner(&faces->items[i]));
    return highest + highest / 4 + 3 * STRAY_FACES;
}

bool trw_find_hinges(trw_task *task, const trw_faces *faces, trw_hinges *hinges)
{
    trw_task scratch = trw_task_begin(task);
    TRW_LIST(trw_hinge) all = {0};
    trw_map opposites = {0}; // for each edge, the third corner of its first face
    hinges->lowest = UINT16_MAX;
    hinges->highest = 0;
    uint32_t limit = index_limit_of(faces);
    for (size_t i = 0; i < 3 * faces->count && trw_ok(&scratch); i++) {
        const uint16_t *corners = faces->items[i / 3].corners;
        if (highest_corner(&faces->items[i / 3]) > limit)
            continue;
        uint16_t from = TRW_MIN(corners[i % 3], corners[(i + 1) % 3]);
        uint16_t to = TRW_MAX(corners[i % 3], corners[(i + 1) % 3]);
        uint16_t own = corners[(i + 2) % 3];
        uint16_t other =
            (uint16_t)trw_map_add(&scratch, &opposites, (uint32_t)from << 16 | to, own);
        if (other == own)
            continue;
        trw_append(&scratch, &all, (trw_hinge){{from, to, own, other}});
        hinges->lowest = TRW_MIN(hinges->lowest, TRW_MIN(from, TRW_MIN(own, other)));
        hinges->highest = TRW_MAX(hinges->highest, TRW_MAX(to, TRW_MAX(own, other)));
    }
    hinges->count = (unsigned)TRW_MIN(all.count, TRW_MAX_HINGES);
    for (size_t i = 0; i < hinges->count; i++)
        hinges->items[i] = all.items[i * all.count / hinges->count];
    return trw_task_join(task, &scratch) && hinges->count > 0;
}

// One of `count` that are spread evenly.
static const uint16_t *spread_hinge(const trw_hinges *hinges, size_t index, size_t count)
{
    return hinges->items[index * hinges->count / count].corners;
}

static bool holds(const trw_floats *floats, const trw_hinges *hinges, trw_column column)
{
    return trw_fits(column.start, (size_t)hinges->highest * column.stride + column.lane_count,
                    floats->count);
}

static trw_vec3 vector_at(const trw_floats *floats, trw_column column, size_t vertex)
{
    const float *lanes = floats->values + column.start + vertex * column.stride;
    return (trw_vec3){lanes[0], lanes[1], column.lane_count > 2 ? lanes[2] : 0};
}

static bool is_vector(trw_vec3 vector)
{
    return !trw_is_no_float(vector.x) && !trw_is_no_float(vector.y) && !trw_is_no_float(vector.z);
}

static float smoothness_by(const trw_floats *floats, const trw_hinges *hinges, trw_column column,
                           size_t count)
{
    if (!holds(floats, hinges, column) || !is_vector(vector_at(floats, column, hinges->lowest)) ||
        !is_vector(vector_at(floats, column, hinges->highest)))
        return -1;
    count = TRW_MIN(count, hinges->count);
    float sum = 0;
    for (size_t i = 0; i < count; i++) {
        const uint16_t *corners = spread_hinge(hinges, i, count);
        trw_vec3 from = vector_at(floats, column, corners[0]);
        trw_vec3 edge = trw_subtract(vector_at(floats, column, corners[1]), from);
        trw_vec3 own = trw_cross(edge, trw_subtract(vector_at(floats, column, corners[2]), from));
        trw_vec3 other = trw_cross(trw_subtract(vector_at(floats, column, corners[3]), from), edge);
        float size = trw_length(own) * trw_length(other);
        sum += size > 0 ? trw_dot(own, other) / size : NO_AREA;
    }
    return sum / (float)count;
}

float trw_smoothness_of(const trw_floats *floats, const trw_hinges *hinges, trw_column column)
{
    return smoothness_by(floats, hinges, column, TRW_MAX_HINGES);
}

float trw_least_smoothness(const trw_hinges *hinges)
{
    return TRW_MIN(TRW_MIN_SMOOTHNESS + FEW_HINGES_PENALTY / sqrtf((float)hinges->count), 0.98F);
}

bool trw_has_unit_vectors(const trw_floats *floats, const trw_hinges *hinges, trw_column column)
{
    if (!holds(floats, hinges, column))
        return false;
    unsigned misses = 0;
    for (size_t i = 0; i < JUDGED_VECTORS && misses <= 2; i++) {
        trw_vec3 vector = vector_at(floats, column, spread_hinge(hinges, i, JUDGED_VECTORS)[i % 4]);
        misses += fabsf(trw_dot(vector, vector) - 1) > 0.03F;
    }
    return misses <= 2;
}

float trw_normal_agreement(const trw_floats *floats, const trw_hinges *hinges, trw_column positions,
                           trw_column normals)
{
    size_t count = TRW_MIN(hinges->count, VOTING_HINGES);
    float sum = 0;
    for (size_t i = 0; i < count; i++) {
        const uint16_t *corners = spread_hinge(hinges, i, count);
        trw_vec3 first = vector_at(floats, positions, corners[0]);
        trw_vec3 facing = trw_cross(trw_subtract(vector_at(floats, positions, corners[1]), first),
                                    trw_subtract(vector_at(floats, positions, corners[2]), first));
        facing = trw_normalize(facing, (trw_vec3){0});
        for (size_t corner = 0; corner < 3; corner++)
            sum += fabsf(trw_dot(facing, vector_at(floats, normals, corners[corner])));
    }
    return sum / (float)(3 * count);
}

// Whether any of the lanes belongs to a normal.
static bool touches_normals(const trw_floats *floats, const trw_hinges *hinges, trw_column column)
{
    size_t start = column.start - TRW_MIN(column.start, 2);
    for (; start < column.start + column.lane_count && column.lane_count == 3; start++) {
        if (trw_has_unit_vectors(floats, hinges, (trw_column){start, column.stride, 3}))
            return true;
    }
    return false;
}

// Adds, for each of `count` lanes from `first`, a vote from each of some hinges: whether the ends
// of an edge are nearer than one end is to a vertex that is stored near the other. Each vote is a
// comparison, so no scale or stray value counts, and compilers turn the loop into vector code.
static void vote(const trw_floats *floats, const trw_hinges *hinges, trw_column first, size_t count,
                 int32_t *restrict votes)
{
    memset(votes, 0, count * sizeof *votes);
    size_t voters = TRW_MIN(hinges->count, VOTING_HINGES);
    size_t span = hinges->highest - hinges->lowest + 1;
    for (size_t i = 0; i < voters; i++) {
        const uint16_t *corners = spread_hinge(hinges, i, voters);
        size_t low = TRW_MIN(corners[0], corners[2]);
        size_t high = TRW_MAX(corners[1], corners[2]);
        size_t stranger =
            hinges->lowest +
            ((i % 2 ? high : low + 8 * span - 13) - hinges->lowest + 4 + i % 6) % span;
        const float *values = floats->values + first.start;
        const float *from = values + (i % 2 ? low : high) * first.stride;
        const float *to = values + (i % 2 ? high : low) * first.stride;
        const float *other = values + stranger * first.stride;
        for (size_t at = 0; at < count; at++) {
            float edge = fabsf(from[at] - to[at]);
            float chance = fabsf(from[at] - other[at]);
            votes[at] += (edge < chance) - (edge > chance);
        }
    }
}

// Of a record that holds a normal: the lanes whose faces agree with it best, if any do.
static trw_column column_by_normals(const trw_floats *floats, const trw_hinges *hinges,
                                    trw_column column)
{
    size_t first = column.start - TRW_MIN(column.start, column.stride - 1);
    trw_column best = {0};
    float most = LEAST_AGREEMENT;
    for (trw_column normals = {first, column.stride, 3};
         normals.start < column.start + column.stride; normals.start++) {
        if (!trw_has_unit_vectors(floats, hinges, normals))
            continue;
        trw_column own = {normals.start - TRW_MIN(normals.start, column.stride - 3), column.stride,
                          3};
        for (; own.start + 3 <= normals.start + column.stride; own.start++) {
            float agreement = smoothness_by(floats, hinges, own, QUICK_HINGES) > 0 &&
                                      !touches_normals(floats, hinges, own)
                                  ? trw_normal_agreement(floats, hinges, own, normals)
                                  : 0;
            best = agreement > most ? own : best;
            most = TRW_MAX(most, agreement);
        }
    }
    return best;
}

// Any three of a record's smooth lanes make a smooth surface. The positions are the first of them.
static trw_column first_in_record(const trw_floats *floats, const trw_hinges *hinges,
                                  trw_column_match match)
{
    size_t stride = match.column.stride;
    trw_column by_normals =
        stride >= 6 ? column_by_normals(floats, hinges, match.column) : (trw_column){0};
    if (by_normals.stride)
        return by_normals;
    trw_column own = {match.column.start - TRW_MIN(match.column.start, stride - 3),
                      match.column.stride, 3};
    int32_t votes[2 * TRW_MAX_STRIDE + 1];
    if (!holds(floats, hinges, (trw_column){own.start + stride + 1, own.stride, own.stride}))
        return match.column;
    vote(floats, hinges, own, 2 * stride + 1, votes);
    int32_t least = (int32_t)TRW_MIN(hinges->count, VOTING_HINGES) / 6;
    for (size_t lane = 0; own.start <= match.column.start + 2; lane++, own.start++) {
        // A lane of the record before is nearly as smooth, but smoother still in the next record.
        bool is_smooth = votes[lane] > least && votes[lane] >= votes[lane + stride];
        if (is_smooth && !touches_normals(floats, hinges, own) &&
            trw_smoothness_of(floats, hinges, own) >
                (stride == 3 ? 0.99F : 0.7F) * match.smoothness)
            return own;
    }
    return match.column;
}

typedef struct shortlist {
    size_t starts[SHORTLIST];
    int32_t votes[SHORTLIST]; // falling
} shortlist;

static void add_to_shortlist(shortlist *list, size_t start, int32_t votes)
{
    size_t place = SHORTLIST - 1;
    for (; place > 0 && list->votes[place - 1] < votes; place--) {
        list->starts[place] = list->starts[place - 1];
        list->votes[place] = list->votes[place - 1];
    }
    list->starts[place] = start;
    list->votes[place] = votes;
}

static void try_column(const trw_floats *floats, const trw_hinges *hinges, trw_column column,
                       trw_column_match *best)
{
    if (smoothness_by(floats, hinges, column, QUICK_HINGES) < best->smoothness - QUICK_ERROR ||
        touches_normals(floats, hinges, column))
        return;
    float smoothness = trw_smoothness_of(floats, hinges, column);
    if (smoothness > best->smoothness + 1e-4F)
        *best = (trw_column_match){column, smoothness};
}

static void try_briefly(const trw_floats *floats, const trw_hinges *hinges, trw_column column,
                        trw_column_match *best)
{
    if (smoothness_by(floats, hinges, column, JUDGED_VECTORS) >
        TRW_MAX(best->smoothness - 3 * QUICK_ERROR, 0))
        try_column(floats, hinges, column, best);
}

// Where a grid is stored row by row, every start gets the same votes. So the first few records of
// the stretch are tried in any case.
static void try_first_records(const trw_floats *floats, const trw_hinges *hinges,
                              trw_float_stretch stretch, unsigned lane_count,
                              trw_column_match *best)
{
    size_t start = stretch.start - TRW_MIN(stretch.start, SLACK_WORDS / 2);
    for (; start < stretch.start + SLACK_WORDS; start++)
        try_briefly(floats, hinges, (trw_column){start, stretch.stride, lane_count}, best);
}

static bool follows_other_bytes(const trw_floats *floats, trw_column column)
{
    column.start -= TRW_MIN(column.start, column.stride);
    return !is_vector(vector_at(floats, column, 0));
}

// And so are those that follow a header or indices within it.
static void try_clean_starts(const trw_floats *floats, const trw_hinges *hinges, trw_column first,
                             size_t count, trw_column_match *best)
{
    for (trw_column column = first; column.start + first.lane_count < first.start + count;
         column.start++) {
        if (follows_other_bytes(floats, column) && is_vector(vector_at(floats, column, 0)))
            try_briefly(floats, hinges, column, best);
    }
}

static float edge_length(const trw_floats *floats, const trw_hinges *hinges, trw_column column)
{
    float sum = 0;
    for (size_t i = 0; i < hinges->count; i++) {
        const uint16_t *corners = hinges->items[i].corners;
        for (size_t end = 0; end < 4; end += 2)
            sum += trw_length(trw_subtract(vector_at(floats, column, corners[end]),
                                           vector_at(floats, column, corners[end + 1])));
    }
    return sum;
}

// A grid that is shifted by a few vertices is as smooth, but has long edges where its rows end.
static trw_column_match best_shift(const trw_floats *floats, const trw_hinges *hinges,
                                   trw_column column)
{
    trw_column_match best = {column, trw_smoothness_of(floats, hinges, column)};
    float length = edge_length(floats, hinges, column);
    float most = best.smoothness - LENGTH_WEIGHT;
    size_t step = column.stride == column.lane_count ? 1 : column.stride;
    size_t reach = (size_t)MAX_SHIFT * column.stride;
    for (size_t start = column.start - reach; start != column.start + reach + step; start += step) {
        trw_column own = {start, column.stride, column.lane_count};
        if (smoothness_by(floats, hinges, own, QUICK_HINGES) <
            TRW_MAX(best.smoothness - 2 * QUICK_ERROR, 0))
            continue;
        float smoothness = trw_smoothness_of(floats, hinges, own);
        float score = smoothness - LENGTH_WEIGHT * edge_length(floats, hinges, own) / length;
        best = score > most ? (trw_column_match){own, smoothness} : best;
        most = TRW_MAX(most, score);
    }
    return best;
}

static bool is_taken(const trw_pairing *work, trw_column column)
{
    for (size_t i = 0; column.stride && i < work->taken_count; i++) {
        if (column.start >= work->taken[i].start && column.start < work->taken[i].end)
            return true;
    }
    return false;
}

// Another mesh's grid may be as smooth, but does not start and end just where these indices do.
static float rank_of(const trw_pairing *work, const trw_hinges *hinges, trw_column_match match)
{
    const trw_floats *floats = work->floats;
    trw_column after = match.column;
    if (match.column.lane_count < 3)
        return match.smoothness;
    after.start += (hinges->highest + 1U) * (size_t)after.stride;
    bool starts = follows_other_bytes(floats, match.column);
    bool ends = !trw_fits(after.start, 3, floats->count) ||
                !is_vector(vector_at(floats, after, 0)) ||
                trw_has_unit_vectors(floats, hinges, after);
    return match.smoothness + CLEAN_END * (float)(starts + ends) +
           (is_taken(work, match.column) ? TAKEN : 0);
}

bool trw_match_stretch(trw_pairing *work, const trw_hinges *hinges, trw_float_stretch stretch,
                       unsigned lane_count, trw_column_match *best)
{
    const trw_floats *floats = work->floats;
    size_t unused = (size_t)hinges->lowest * stretch.stride;
    size_t length = (size_t)hinges->highest * stretch.stride;
    // The stretch must cover at least half of the vertices that are used.
    size_t half = (length - unused) / 2;
    if (length >= floats->count || stretch.end - stretch.start + SLACK_WORDS / 2 < half ||
        stretch.end + SLACK_WORDS <= unused + half)
        return false;
    size_t first = stretch.start - TRW_MIN(stretch.start, unused + half + SLACK_WORDS);
    size_t end = TRW_MIN(stretch.end + SLACK_WORDS - unused - half, floats->count - length);
    size_t count = end - TRW_MIN(end, first);
    if (count > work->budget)
        return false;
    work->budget -= count;
    vote(floats, hinges, (trw_column){first, stretch.stride, 1}, count, work->votes);

    shortlist list = {.votes = {0}};
    for (size_t at = 0; at + lane_count <= count; at++) {
        const int32_t *lanes = work->votes + at;
        int32_t votes = lanes[0] + lanes[1] + (lane_count > 2 ? lanes[2] : 0);
        if (votes > list.votes[SHORTLIST - 1] &&
            !touches_normals(floats, hinges, (trw_column){first + at, stretch.stride, lane_count}))
            add_to_shortlist(&list, first + at, votes);
    }
    trw_column_match own = {.smoothness = 0};
    for (size_t i = 0; i < SHORTLIST && 2 * list.votes[i] > list.votes[0]; i++)
        try_column(floats, hinges, (trw_column){list.starts[i], stretch.stride, lane_count}, &own);
    try_first_records(floats, hinges, stretch, lane_count, &own);
    try_clean_starts(floats, hinges, (trw_column){first, stretch.stride, lane_count}, count, &own);
    if (own.column.stride &&
        own.smoothness + 2 * CLEAN_END > TRW_MIN(best->smoothness, rank_of(work, hinges, *best))) {
        own = best_shift(floats, hinges,
                         lane_count == 3 ? first_in_record(floats, hinges, own) : own.column);
        *best = rank_of(work, hinges, own) > rank_of(work, hinges, *best) + 1e-4F ? own : *best;
    }
    return stretch.end - stretch.start >= half;
}
