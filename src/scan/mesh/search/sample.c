#include "scan/mesh/search/sample.h"

#include "scan/mesh/weights.h"

enum {
    STRETCHES = 4,
    STRETCH_ROWS = 448,
    RANDOM_TRIANGLES = 8,
};
_Static_assert(STRETCHES *(STRETCH_ROWS + TRW_VU_ROWS) <= TRW_MAX_POINTS, "room for every vertex");

trw_sample *trw_new_sample(trw_task *task, struct trw_score_tables *tables)
{
    trw_sample *sample = tables ? trw_allocate_raw(task, sizeof *sample) : NULL;
    if (sample)
        sample->tables = tables;
    return sample;
}

void trw_take_sample(trw_sample *sample, const trw_batch_list *batches)
{
    sample->count = sample->row_count = 0;
    size_t next = 0;
    for (size_t stretch = 0; stretch < STRETCHES; stretch++) {
        next = TRW_MAX(next, stretch * batches->count / STRETCHES);
        unsigned rows = 0;
        for (unsigned i = 0;
             i < TRW_MAX_SAMPLED / STRETCHES && rows < STRETCH_ROWS && next < batches->count; i++) {
            trw_sampled_batch *sampled = &sample->batches[sample->count];
            const trw_batch *batch = batches->items[next++];
            const trw_batch *before = sample->count++ ? sampled[-1].batch : NULL;
            sampled->batch = batch;
            sampled->follows =
                before && before->chain == batch->chain && before->number + 1 == batch->number;
            rows += batch->row_count;
        }
        sample->row_count += rows;
    }
}

bool trw_read_sample_vertices(trw_sample *sample, const trw_reading *reading)
{
    sample->reading = *reading;
    sample->vertex_count = 0;
    unsigned rows = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        sampled->fits = sampled->has_vertices =
            trw_read_vertices(&sampled->view, sampled->batch, &sample->reading) &&
            trw_has_plausible_positions(&sampled->view);
        sample->vertex_count += sampled->has_vertices ? sampled->view.vertex_count : 0;
        rows += sampled->has_vertices ? sampled->batch->row_count : 0;
    }
    sample->vertex_fit = (float)rows / (float)sample->row_count;
    return rows > 0;
}

const trw_sampled_batch *trw_longest_sampled(const trw_sample *sample)
{
    const trw_sampled_batch *longest = sample->batches;
    for (const trw_sampled_batch *other = longest; other < sample->batches + sample->count;
         other++) {
        if (other->has_vertices &&
            (!longest->has_vertices || other->view.vertex_count > longest->view.vertex_count))
            longest = other;
    }
    return longest;
}

bool trw_read_sample_entries(trw_sample *sample, const trw_reading *reading)
{
    sample->reading = *reading;
    bool any_fits = false;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        sampled->fits = sampled->has_vertices && trw_read_entries(&sampled->view);
        any_fits |= sampled->fits;
    }
    return any_fits;
}

// A true edge joins neighbours, so few points lie in the ball that it spans.
static float edge_size(trw_sample *sample, const trw_sampled_batch *sampled, unsigned from,
                       unsigned to)
{
    uint32_t edge = TRW_MIN(from, to) << 16 | TRW_MAX(from, to);
    uint32_t slot = (edge * 0x9E3779B1U >> 16) % TRW_CACHED_EDGES;
    if (sample->edge_sizes[slot].edge == edge)
        return sample->edge_sizes[slot].size;
    trw_vec3 middle = trw_scale(trw_add(sample->points[from], sample->points[to]), 0.5F);
    trw_vec3 radius = trw_subtract(sample->points[from], middle);
    float radius_squared = 0.9F * trw_dot(radius, radius);
    unsigned inside = 1;
    for (unsigned i = 0; i < TRW_MAX_PROBES; i++) {
        trw_vec3 way = trw_subtract(
            (trw_vec3){sampled->probes[0][i], sampled->probes[1][i], sampled->probes[2][i]},
            middle);
        inside += trw_dot(way, way) < radius_squared;
    }
    sample->edge_sizes[slot].edge = edge;
    return sample->edge_sizes[slot].size = POINTS_BESIDE_EDGE * trw_rough_log2((float)inside) +
                                           SQUARED_EDGE_LENGTH * trw_rough_log2(radius_squared);
}

float trw_triangle_size(trw_sample *sample, const trw_sampled_batch *sampled,
                        const uint16_t points[3])
{
    float size = edge_size(sample, sampled, points[2], points[0]);
    for (size_t i = 0; i < 2; i++) {
        float other = edge_size(sample, sampled, points[i], points[i + 1]);
        size = TRW_MAX(size, other);
    }
    return size;
}

static void measure_random_triangles(trw_sample *sample, trw_sampled_batch *sampled,
                                     const uint16_t *distinct, unsigned count)
{
    unsigned probe_count = TRW_MIN(count, TRW_MAX_PROBES);
    for (unsigned i = 0; i < TRW_MAX_PROBES; i++) {
        trw_vec3 probe = i < probe_count ? sample->points[distinct[i * count / probe_count]]
                                         : (trw_vec3){INFINITY, 0, 0};
        sampled->probes[0][i] = probe.x;
        sampled->probes[1][i] = probe.y;
        sampled->probes[2][i] = probe.z;
    }
    sampled->random_triangle_size = 0;
    uint32_t state = 1;
    for (unsigned i = 0; i < RANDOM_TRIANGLES && count >= 3; i++) {
        state = state * 1664525 + 1013904223;
        unsigned first = i * count / RANDOM_TRIANGLES;
        unsigned second = 1 + (state >> 8 & 0xFFF) % (count - 2);
        unsigned third = second + 1 + (state >> 20) % (count - 1 - second);
        const uint16_t points[] = {distinct[first], distinct[(first + second) % count],
                                   distinct[(first + third) % count]};
        sampled->random_triangle_size +=
            trw_triangle_size(sample, sampled, points) / RANDOM_TRIANGLES;
    }
}

// The lowest bit of a number may be a flag, and is left out.
static uint16_t weld_vertex(trw_sample *sample, const trw_batch_view *view, unsigned vertex,
                            uint16_t *table, uint32_t mask)
{
    const trw_field *field = &sample->reading.position;
    trw_vec3 point;
    if (!trw_vector_of(view, field, vertex, &point))
        return TRW_NO_VERTEX;
    float *values[] = {&point.x, &point.y, &point.z};
    uint32_t hash = 0;
    for (size_t i = 0; i < 3; i++) {
        uint32_t number = trw_number_of(view, field->cells[i], vertex) & ~1U;
        *values[i] = trw_value_of(number, field->is_float) + 0.0F;
        hash = (hash ^ hash >> 15 ^ trw_float_bits(*values[i])) * 0x9E3779B1U;
    }
    uint32_t slot = hash >> 16 & mask;
    while (table[slot] != TRW_NO_VERTEX && !trw_same_point(sample->points[table[slot]], point))
        slot = (slot + 1) & mask;
    if (table[slot] == TRW_NO_VERTEX) {
        table[slot] = (uint16_t)sample->point_count;
        sample->points[sample->point_count++] = point;
    }
    return table[slot];
}

void trw_weld_sample(trw_sample *sample, const trw_field *normal)
{
    uint16_t table[2 * TRW_MAX_POINTS];
    uint8_t last_seen_in[TRW_MAX_POINTS];
    uint32_t mask = 15;
    while (mask < 2 * sample->vertex_count - 1)
        mask = 2 * mask + 1;
    memset(table, 0xFF, (mask + 1) * sizeof *table);
    memset(last_seen_in, 0xFF, sample->vertex_count);
    memset(sample->edge_sizes, 0, sizeof sample->edge_sizes);
    sample->point_count = 0;
    size_t first = 0;
    TRW_EACH_SAMPLED(sampled, sample)
    {
        if (!sampled->has_vertices)
            continue;
        sampled->points = sample->vertex_points + first;
        sampled->normals = sample->vertex_normals + first;
        uint16_t distinct[TRW_VU_ROWS];
        unsigned count = 0;
        for (unsigned i = 0; i < sampled->view.vertex_count; i++, first++) {
            uint16_t point = sampled->points[i] =
                weld_vertex(sample, &sampled->view, i, table, mask);
            if (point != TRW_NO_VERTEX && last_seen_in[point] != sampled - sample->batches) {
                last_seen_in[point] = (uint8_t)(sampled - sample->batches);
                distinct[count++] = point;
            }
            trw_vec3 stored;
            bool has_normal =
                normal->cell_count && trw_vector_of(&sampled->view, normal, i, &stored);
            sampled->normals[i] = has_normal ? trw_normalize(stored, (trw_vec3){0}) : (trw_vec3){0};
        }
        measure_random_triangles(sample, sampled, distinct, count);
    }
}
