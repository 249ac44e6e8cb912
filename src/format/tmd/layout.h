// PlayStation TMD: a table of objects, each with its vertices, normals and packets.

#ifndef TRW_FORMAT_TMD_LAYOUT_H
#define TRW_FORMAT_TMD_LAYOUT_H

#include "format/tmd/packet.h"

enum {
    TRW_TMD_MAGIC = 0x41,
    TRW_TMD_HEADER_SIZE = 12,
    TRW_TMD_ENTRY_SIZE = 28,
    TRW_TMD_VECTOR_SIZE = 8,
    TRW_TMD_MOST_VECTORS = 0x10000,
    TRW_TMD_UNIT = 4096, // of a normal
    TRW_TMD_SINCE_SCANNER = 2,
};

// In the order of the table.
enum { TRW_TMD_VERTICES, TRW_TMD_NORMALS, TRW_TMD_PACKETS, TRW_TMD_ARRAYS };

typedef struct trw_tmd_array {
    uint64_t offset, size; // in the source
    uint32_t count;
} trw_tmd_array;

typedef struct trw_tmd_object {
    trw_tmd_array arrays[TRW_TMD_ARRAYS];
    int32_t scale; // which Sony's library ignores
} trw_tmd_object;

typedef struct trw_tmd {
    uint64_t offset, end;
    bool has_addresses;     // a game has loaded it
    uint32_t table_address; // what the table's places count from
    TRW_LIST(trw_tmd_object) objects;
    uint64_t packet_count, unknown_count;
    bool lacks_normals; // that a lit polygon names
    uint64_t bytes_read;
} trw_tmd;

// Checks every packet. With `is_guess`, it stops at the first that is not flawless. On failure
// `tmd` holds what was read up to there.
TRW_MUST_USE bool trw_tmd_read(trw_task *task, const trw_source *source, uint64_t offset,
                               bool is_guess, trw_tmd *tmd);

typedef struct trw_tmd_vector {
    int16_t x, y, z, padding;
} trw_tmd_vector;

typedef TRW_LIST(trw_tmd_vector) trw_tmd_vectors;

// What an object's arrays hold.
typedef struct trw_tmd_contents {
    trw_tmd_vectors vertices, normals;
    TRW_LIST(trw_tmd_packet) packets;
} trw_tmd_contents;

TRW_MUST_USE bool trw_tmd_load(trw_task *task, const trw_source *source,
                               const trw_tmd_object *object, trw_tmd_contents *contents);

#endif
