// Some batches of one layout, on which readings are tried and scored.

#ifndef TRW_SCAN_MESH_SAMPLE_H
#define TRW_SCAN_MESH_SAMPLE_H

#include "scan/mesh/reading.h"

enum {
    TRW_MAX_SPECIMENS = 64,
    TRW_MAX_POINTS = 8192,
    TRW_CROWD_MEMORY = 4096,
};

typedef TRW_LIST(const trw_batch *) trw_batch_list;

// One batch of the sample.
typedef struct trw_sampled_batch {
    const trw_batch *batch;
    bool follows;   // the specimen before, in the same chain
    bool is_placed; // its vertices fit the reading
    bool fits;      // and so do its entries

    uint16_t *points;    // for each vertex: which of the sample's, or TRW_NO_VERTEX
    trw_vec3 *normals;   // for each vertex: of unit length, or zero
    trw_vec3 *landmarks; // some of its distinct points, spread evenly
    unsigned landmark_count;
    float chance_size; // what trw_size_of gives for three of its points taken at random

    trw_view view;
} trw_sampled_batch;

typedef struct trw_sample {
    trw_reading reading; // the one being tried
    trw_sampled_batch specimens[TRW_MAX_SPECIMENS];
    unsigned count;
    unsigned row_count;    // in the batches' longest arrays
    float placed_share;    // of those rows, in the specimens that are placed
    unsigned vertex_count; // in those specimens

    // Vertices with the same position are one point, whichever batch they are in.
    trw_vec3 points[TRW_MAX_POINTS];
    unsigned point_count;

    uint16_t vertex_points[TRW_MAX_POINTS];
    trw_vec3 vertex_normals[TRW_MAX_POINTS];
    trw_vec3 landmarks[TRW_MAX_POINTS];
    struct {
        uint32_t edge;
        float size;
    } edge_sizes[TRW_CROWD_MEMORY];
    struct trw_score_space *space;
} trw_sample;

#define TRW_EACH_SPECIMEN(name, sample)                                                            \
    for (trw_sampled_batch * (name) = (sample)->specimens;                                         \
         (name) < (sample)->specimens + (sample)->count; (name)++)

// ---- sample.c ----

TRW_MUST_USE trw_sample *trw_new_sample(trw_task *task);
// Takes a few stretches of consecutive batches, since neighbours share edges.
void trw_take_sample(trw_sample *sample, const trw_batch_list *batches);

// Three steps, each of which builds on the one before. The first and last tell whether any batch
// fits the reading.
bool trw_place_sample(trw_sample *sample, const trw_reading *reading);
void trw_weld_sample(trw_sample *sample, const trw_field *normal);
bool trw_order_sample(trw_sample *sample, const trw_reading *reading);

// The placed one with the most vertices.
const trw_sampled_batch *trw_longest_specimen(const trw_sample *sample);

// How big a triangle is, on a logarithmic scale: by its longest edge, and by how many of the
// batch's other points that edge passes.
float trw_size_of(trw_sample *sample, const trw_sampled_batch *specimen, const uint16_t points[3]);

// TRW_NO_VERTEX if the entry has none.
static inline uint16_t trw_point_of(const trw_sampled_batch *specimen, unsigned entry)
{
    unsigned vertex = specimen->view.vertices[entry];
    return vertex == TRW_NO_VERTEX ? TRW_NO_VERTEX : specimen->points[vertex];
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

// ---- score.c ----

typedef struct trw_score {
    // Of the average triangle: about 0 for points in random order, and 1 to 4 for a real surface.
    float quality;
    float fit;       // the share of the sample that the reading fits
    float agreement; // of faces with the stored normals: 0.5 by chance, and at most 1
    unsigned triangle_count;
} trw_score;

TRW_MUST_USE struct trw_score_space *trw_new_score_space(trw_task *task);
// Scores the surface that the sample's reading gives.
trw_score trw_score_sample(trw_sample *sample);

#endif
