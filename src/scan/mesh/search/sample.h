// Some batches of one layout, on which readings are tried and scored.

#ifndef TRW_SCAN_MESH_SEARCH_SAMPLE_H
#define TRW_SCAN_MESH_SEARCH_SAMPLE_H

#include "scan/mesh/reading/apply_reading.h"

enum {
    TRW_MAX_SAMPLED = 64,
    TRW_MAX_POINTS = 8192,
    TRW_MAX_PROBES = 48,
    TRW_CACHED_EDGES = 4096,
};

typedef TRW_LIST(const trw_batch *) trw_batch_list;

// One batch of the sample.
typedef struct trw_sampled_batch {
    const trw_batch *batch;
    bool follows;      // it comes right after the sampled batch before, in the same chain
    bool has_vertices; // its vertices fit the reading
    bool fits;         // and so do its entries

    uint16_t *points;  // for each vertex: which of the sample's, or TRW_NO_VERTEX
    trw_vec3 *normals; // for each vertex: of unit length, or zero
    // Some of its distinct points, which stand for all, by axis. Spare ones lie at infinity.
    float probes[3][TRW_MAX_PROBES];
    float random_triangle_size; // trw_triangle_size of three of its points, taken at random

    trw_batch_view view;
} trw_sampled_batch;

typedef struct trw_sample {
    unsigned version;    // of the scanner
    trw_reading reading; // the one being tried
    trw_sampled_batch batches[TRW_MAX_SAMPLED];
    unsigned count;
    unsigned row_count;    // in the batches' longest arrays
    float vertex_fit;      // the share of those rows whose batches have vertices
    unsigned vertex_count; // in those batches

    // Vertices with the same position are one point, whichever batch they are in.
    trw_vec3 points[TRW_MAX_POINTS];
    unsigned point_count;

    uint16_t vertex_points[TRW_MAX_POINTS];
    trw_vec3 vertex_normals[TRW_MAX_POINTS];
    struct {
        uint32_t edge;
        float size;
    } edge_sizes[TRW_CACHED_EDGES];
    struct trw_score_tables *tables;
} trw_sample;

#define TRW_EACH_SAMPLED(name, sample)                                                             \
    for (trw_sampled_batch * (name) = (sample)->batches;                                           \
         (name) < (sample)->batches + (sample)->count; (name)++)

TRW_MUST_USE trw_sample *trw_new_sample(trw_task *task, struct trw_score_tables *tables);
// Takes a few stretches of consecutive batches, since neighbours share edges.
void trw_take_sample(trw_sample *sample, const trw_batch_list *batches);

// Three steps, each of which builds on the one before. The first and last tell whether any batch
// fits the reading.
bool trw_read_sample_vertices(trw_sample *sample, const trw_reading *reading);
void trw_weld_sample(trw_sample *sample, const trw_field *normal);
bool trw_read_sample_entries(trw_sample *sample, const trw_reading *reading);

// The batch with the most vertices.
const trw_sampled_batch *trw_longest_sampled(const trw_sample *sample);

// How big a triangle is, on a logarithmic scale: by the length of its longest edge, and by how many
// of the batch's other points lie beside that edge.
float trw_triangle_size(trw_sample *sample, const trw_sampled_batch *sampled,
                        const uint16_t points[3]);

// An array of the first batch, for its type, which all share.
static inline const trw_vif_array *trw_array_in(const trw_sample *sample, unsigned array)
{
    return &sample->batches->batch->arrays[array];
}

// TRW_NO_VERTEX if the entry has none.
static inline uint16_t trw_point_of(const trw_sampled_batch *sampled, unsigned entry)
{
    unsigned vertex = sampled->view.vertices[entry];
    return vertex == TRW_NO_VERTEX ? TRW_NO_VERTEX : sampled->points[vertex];
}

// Within 0.09, and the same on every machine.
static inline float trw_rough_log2(float value)
{
    return (float)trw_float_bits(value) / (1 << 23) - 127;
}

static inline float trw_nearest_power_of_two(float value)
{
    return trw_float_from_bits(trw_float_bits(value * 1.4F) & 0x7F800000);
}

#endif
