#include "scan/mesh/search/score.h"

#include "scan/mesh/reading/triangles.h"
#include "scan/mesh/weights.h"

enum { MAX_FACES = 8192, TABLE_SIZE = 8 * MAX_FACES, EMPTY = UINT16_MAX };

typedef struct face {
    uint16_t points[3];  // rising
    uint32_t entries[3]; // of those corners, counted through the sample
    trw_vec3 normal;
} face;

typedef struct edge {
    uint32_t points;
    uint16_t sides[2]; // 3 * the face + the corner opposite
    uint16_t side_count;
} edge;

struct trw_score_tables {
    face faces[MAX_FACES];
    edge edges[3 * MAX_FACES];
    uint16_t face_table[TABLE_SIZE];
    uint16_t edge_table[TABLE_SIZE];
};

typedef struct tally {
    trw_sample *sample;
    struct trw_score_tables *tables;
    uint32_t mask;
    unsigned face_count;
    unsigned edge_count;
    unsigned first_entry; // of the current batch
    float sum;
    float normal_sum;
    float agreement;
    unsigned normal_count;
} tally;

struct trw_score_tables *trw_new_score_tables(trw_task *task)
{
    return trw_allocate_raw(task, sizeof(struct trw_score_tables));
}

// A corner is its point, above its entry. This has no branch, which would be taken at random.
static void put_in_order(uint64_t *low, uint64_t *high)
{
    uint64_t least = TRW_MIN(*low, *high);
    *high ^= *low ^ least;
    *low = least;
}

static bool is_new_face(tally *count, const face *new)
{
    struct trw_score_tables *tables = count->tables;
    uint32_t hash = ((uint32_t) new->points[0] << 16 | new->points[1]) * 0x9E3779B1U;
    uint32_t slot = (hash + new->points[2]) * 0x85EBCA6BU >> 16 & count->mask;
    for (; tables->face_table[slot] != EMPTY; slot = (slot + 1) & count->mask) {
        if (memcmp(tables->faces[tables->face_table[slot]].points, new->points,
                   sizeof new->points) == 0)
            return false;
    }
    tables->face_table[slot] = (uint16_t)count->face_count;
    return true;
}

static void add_side(tally *count, const face *new, unsigned corner)
{
    struct trw_score_tables *tables = count->tables;
    uint32_t points = (uint32_t) new->points[corner == 0] << 16 | new->points[corner == 2 ? 1 : 2];
    uint32_t slot = points * 0x9E3779B1U >> 16 & count->mask;
    while (tables->edge_table[slot] != EMPTY &&
           tables->edges[tables->edge_table[slot]].points != points)
        slot = (slot + 1) & count->mask;
    if (tables->edge_table[slot] == EMPTY) {
        tables->edge_table[slot] = (uint16_t)count->edge_count;
        tables->edges[count->edge_count++] = (edge){.points = points};
    }
    edge *found = &tables->edges[tables->edge_table[slot]];
    found->sides[found->side_count++ > 0] = (uint16_t)(3 * count->face_count + corner);
}

static void weigh_normals(tally *count, const trw_sampled_batch *sampled, trw_triangle triangle,
                          trw_vec3 normal)
{
    float least = 1;
    float most = -1;
    float sum = 0;
    for (size_t i = 0; i < 3; i++) {
        int entry = TRW_MAX(triangle.corners[i], 0);
        unsigned vertex = sampled->view.vertices[entry];
        trw_vec3 stored = vertex == TRW_NO_VERTEX ? (trw_vec3){0} : sampled->normals[vertex];
        if (trw_same_point(stored, (trw_vec3){0}))
            return;
        float cosine = trw_dot(stored, normal);
        least = TRW_MIN(least, cosine);
        most = TRW_MAX(most, cosine);
        sum += cosine;
    }
    float worst = sum < 0 ? -most : least;
    count->normal_sum += NORMAL_WEIGHT * (TRW_MAX(worst, -CHANCE_NORMAL) - CHANCE_NORMAL);
    count->agreement += fabsf(sum) / 3;
    count->normal_count++;
}

static void add_triangle(tally *count, const trw_sampled_batch *sampled, trw_triangle triangle)
{
    uint64_t corners[3];
    for (size_t i = 0; i < 3; i++) {
        int entry = triangle.corners[i];
        const trw_sampled_batch *owner = entry < 0 ? sampled - 1 : sampled;
        if (entry < 0 && !(sampled->follows && owner->fits && owner->view.entry_count >= 2))
            return;
        uint64_t point =
            trw_point_of(owner, (unsigned)entry + (entry < 0 ? owner->view.entry_count : 0));
        corners[i] = point << 32 | (count->first_entry + (unsigned)entry);
    }
    put_in_order(&corners[0], &corners[1]);
    put_in_order(&corners[1], &corners[2]);
    put_in_order(&corners[0], &corners[1]);
    face new;
    for (size_t i = 0; i < 3; i++) {
        new.points[i] = (uint16_t)(corners[i] >> 32);
        new.entries[i] = (uint32_t)corners[i];
    }
    if (new.points[0] == new.points[1] || new.points[1] == new.points[2] ||
        new.points[2] == TRW_NO_VERTEX || count->face_count == MAX_FACES)
        return;
    if (!is_new_face(count, &new)) {
        count->sum += REPEATED_FACE;
        return;
    }
    const trw_vec3 *points = count->sample->points;
    trw_vec3 first = points[new.points[0]];
    new.normal = trw_normalize(trw_cross(trw_subtract(points[new.points[1]], first),
                                         trw_subtract(points[new.points[2]], first)),
                               (trw_vec3){0});
    for (unsigned corner = 0; corner < 3; corner++)
        add_side(count, &new, corner);
    count->tables->faces[count->face_count++] = new;
    count->sum +=
        sampled->random_triangle_size - trw_triangle_size(count->sample, sampled, new.points);
    weigh_normals(count, sampled, triangle, new.normal);
}

// A vertex that only repeats its neighbour is there to join strips, and need not be drawn. Those
// past the highest index may have another purpose, and count for little.
static unsigned count_unused(const trw_sampled_batch *sampled, const trw_triangle *triangles,
                             unsigned triangle_count)
{
    const trw_batch_view *view = &sampled->view;
    bool is_used[TRW_VU_ROWS];
    memset(is_used, 0, view->vertex_count);
    for (unsigned i = 0; i < triangle_count; i++) {
        for (size_t corner = 0; corner < 3; corner++) {
            int entry = triangles[i].corners[corner];
            if (entry >= 0 && view->vertices[entry] != TRW_NO_VERTEX)
                is_used[view->vertices[entry]] = true;
        }
    }
    unsigned count = view->reading->order == TRW_AS_STORED ? view->entry_count : view->vertex_count;
    unsigned reached = count;
    while (view->reading->order == TRW_BY_INDEX && reached > 0 && !is_used[reached - 1])
        reached--;
    unsigned unused = (count - reached) / 8;
    for (unsigned i = 0; i < reached; i++)
        unused += !is_used[i] && !(i > 0 && sampled->points[i - 1] == sampled->points[i]) &&
                  !(i + 1 < count && sampled->points[i + 1] == sampled->points[i]);
    return unused;
}

static float score_of_edge(const face *faces, const edge *shared)
{
    if (shared->side_count != 2)
        return shared->side_count == 1 ? 0 : CROWDED_EDGE * (float)shared->side_count;
    const face *a = &faces[shared->sides[0] / 3];
    const face *b = &faces[shared->sides[1] / 3];
    unsigned corner_a = shared->sides[0] % 3U;
    unsigned corner_b = shared->sides[1] % 3U;
    // With its points in rising order a face runs up two of its edges, and down the other. Faces
    // that are wound alike run along their common edge in opposite ways.
    float cosine = trw_dot(a->normal, b->normal) * ((corner_a == 1) == (corner_b == 1) ? -1.0F : 1);
    if (cosine < -0.7F)
        return 2 * FOLDED_EDGE;
    bool is_joined = a->entries[corner_a == 0] == b->entries[corner_b == 0] ||
                     a->entries[corner_a == 2 ? 1 : 2] == b->entries[corner_b == 2 ? 1 : 2];
    return 2 * ((cosine > 0.5F ? SMOOTH_EDGE : 0) + (is_joined ? 0 : SHARED_EDGE));
}

trw_score trw_score_sample(trw_sample *sample)
{
    tally count = {sample, sample->tables, .mask = 63, .first_entry = 2};
    unsigned entry_count = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    entry_count += sampled->fits ? sampled->view.entry_count : 0;
    while (count.mask < TRW_MIN(4 * entry_count, TABLE_SIZE - 1))
        count.mask = 2 * count.mask + 1;
    memset(count.tables->face_table, 0xFF, (count.mask + 1) * sizeof(uint16_t));
    memset(count.tables->edge_table, 0xFF, (count.mask + 1) * sizeof(uint16_t));

    unsigned unused = 0;
    unsigned vertices = 0;
    unsigned rows = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        if (!sampled->fits)
            continue;
        trw_triangle triangles[TRW_MAX_ENTRIES];
        unsigned triangle_count = trw_list_triangles(&sampled->view, triangles);
        for (unsigned i = 0; i < triangle_count; i++)
            add_triangle(&count, sampled, triangles[i]);
        unused += count_unused(sampled, triangles, triangle_count);
        vertices += sampled->view.vertex_count;
        rows += sampled->batch->row_count;
        count.first_entry += sampled->view.entry_count;
    }
    for (unsigned i = 0; i < count.edge_count; i++)
        count.sum += score_of_edge(count.tables->faces, &count.tables->edges[i]);
    // Vectors that do worse than chance are no normals of this surface, and say nothing against it.
    count.sum += TRW_MAX(count.normal_sum, WORST_NORMALS * (float)count.normal_count);
    return (trw_score){count.sum / ((float)count.face_count + PHANTOM_FACES) +
                           UNUSED_VERTEX * (float)unused / (float)TRW_MAX(vertices, 1),
                       (float)rows / (float)sample->row_count,
                       count.agreement / (float)TRW_MAX(count.normal_count, 1), count.face_count};
}
