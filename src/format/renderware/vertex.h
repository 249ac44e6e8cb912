// RenderWare: one vertex, out of a geometry's bytes and back into them.

#ifndef TRW_FORMAT_RENDERWARE_VERTEX_H
#define TRW_FORMAT_RENDERWARE_VERTEX_H

#include "format/renderware/geometry.h"

// In the clump's space. It has no padding, so equal vertices have equal bytes.
typedef struct trw_rw_vertex {
    trw_vec3 position, normal;
    trw_vec2 uvs[TRW_UV_SETS];
    trw_color color, night_color;
    trw_influences influences;
} trw_rw_vertex;

static inline trw_vec3 trw_rw_vector_at(const uint8_t *at)
{
    return (trw_vec3){trw_float_from_bits(trw_le32(at)), trw_float_from_bits(trw_le32(at + 4)),
                      trw_float_from_bits(trw_le32(at + 8))};
}

void trw_rw_set_vector(uint8_t *at, trw_vec3 vector);

trw_rw_vertex trw_rw_plain_vertex(const trw_rw_geometry *geometry, uint32_t number);

// ---- Native ----

enum { TRW_RW_VEHICLE_STEPS = 1024, TRW_RW_BUILDING_STEPS = 128 };

// How many steps of a 16-bit position make one unit.
float trw_rw_steps_of(const trw_rw_geometry *geometry, const trw_rw_piece *piece);
unsigned trw_rw_native_uv_sets(const trw_rw_chain *chain);

// Gives whether the triangle that ends at it is drawn.
bool trw_rw_native_vertex(const trw_rw_chain *chain, const trw_rw_batch *batch, size_t number,
                          float steps, trw_rw_vertex *vertex);
// Puts one attribute over the element at `at`, whose flag stays. Refuses what it cannot hold.
bool trw_rw_store_native(trw_task *task, trw_rw_attribute attribute, uint8_t type, float steps,
                         const trw_rw_vertex *vertex, uint8_t *at);

#endif
