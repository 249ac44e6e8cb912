// The vertices and triangles of a chain, with equal vertices made one.

#ifndef TRW_SCAN_MESH_FOUND_WELD_H
#define TRW_SCAN_MESH_FOUND_WELD_H

#include "scan/mesh/found/found.h"

// What a vertex has. Vertices of one kind make one primitive, in the order of these numbers.
enum { TRW_HAS_NORMAL = 1, TRW_HAS_UV = 2, TRW_HAS_COLOR = 4, TRW_IS_POINT = 8 };
enum { TRW_VERTEX_KINDS = 16 };

typedef struct trw_scanned_vertex {
    uint64_t position_key;
    trw_vec3 normal; // of its stored length
    trw_vec2 uv;
    trw_color color;
    // The members above tell vertices apart.
    trw_vec3 position;
    uint32_t index; // in the primitive, or TRW_NONE
    bool is_valid;
} trw_scanned_vertex;

typedef struct trw_welded_part {
    TRW_LIST(trw_scanned_vertex) vertices;
    TRW_LIST(uint32_t) indices;
    trw_map by_value;
} trw_welded_part;

typedef struct trw_welded_chain {
    trw_welded_part parts[TRW_VERTEX_KINDS];
    const trw_rules *rules; // of its first batch, or NULL
} trw_welded_chain;

// Takes all the reader's batches.
TRW_MUST_USE bool trw_weld_chain(trw_task *task, trw_chain_reader *reader, trw_welded_chain *chain);

trw_vec2 trw_entry_uv(const trw_batch_view *view, unsigned entry);
unsigned trw_vertex_kind(const trw_reading *reading);
// An entry's vertex, in the part of its kind. NULL if nothing draws it.
const trw_scanned_vertex *trw_welded_vertex(const trw_welded_chain *chain,
                                            const trw_batch_view *view, unsigned entry);

// The hardware takes the low byte of such a colour, whatever its sign or width.
static inline bool trw_is_byte_color(const trw_field *color)
{
    return !color->is_float && color->unit <= UINT8_MAX + 1;
}

#endif
