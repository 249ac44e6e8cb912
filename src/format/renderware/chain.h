// RenderWare on the PlayStation 2: the DMA chain that draws one piece of a native geometry.

#ifndef TRW_FORMAT_RENDERWARE_CHAIN_H
#define TRW_FORMAT_RENDERWARE_CHAIN_H

#include "codec/vif.h"

// In the order of their addresses in the vector unit.
typedef enum trw_rw_attribute {
    TRW_RW_POSITION,
    TRW_RW_UV,
    TRW_RW_COLOR,
    TRW_RW_NORMAL,
    TRW_RW_WEIGHTS,
    TRW_RW_ATTRIBUTES,
} trw_rw_attribute;

// UNPACK's types
enum {
    TRW_RW_2_FLOATS = 0x64,
    TRW_RW_2_SHORTS = 0x65,
    TRW_RW_3_FLOATS = 0x68,
    TRW_RW_3_BYTES = 0x6A,
    TRW_RW_4_FLOATS = 0x6C,
    TRW_RW_4_SHORTS = 0x6D,
    TRW_RW_4_BYTES = 0x6E,
};

enum { TRW_RW_STRIP_OVERLAP = 2 };

// How every batch of a chain holds an attribute.
typedef struct trw_rw_array {
    uint8_t type;       // or 0, if it does not
    uint8_t size;       // of a vertex's
    uint16_t immediate; // of the UNPACK: the address and flags
    bool is_behind_ref; // and not inline
} trw_rw_array;

typedef struct trw_rw_batch {
    uint32_t first; // the place of its first vertex in the piece
    uint32_t count;
    const uint8_t *data[TRW_RW_ATTRIBUTES];
} trw_rw_batch;

typedef struct trw_rw_chain {
    trw_rw_array arrays[TRW_RW_ATTRIBUTES];
    uint16_t cycle;        // STCYCL's value
    bool has_other_arrays; // whose meaning is not known
    TRW_LIST(trw_rw_batch) batches;
} trw_rw_chain;

// Its batches give exactly `vertex_count` vertices, once their overlap is taken off.
bool trw_rw_read_chain(trw_reader bytes, bool is_strip, uint32_t vertex_count, trw_rw_chain *chain);

#endif
