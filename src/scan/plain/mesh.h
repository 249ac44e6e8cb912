// A mesh of plain arrays: how it is found in a region of floats, and where its parts lie.

#ifndef TRW_SCAN_PLAIN_MESH_H
#define TRW_SCAN_PLAIN_MESH_H

#include "scan/plain/indices.h"

// Where an attribute's floats lie in the file.
typedef struct trw_plain_array {
    uint64_t offset;
    unsigned stride; // in bytes; 0 if there is no such attribute
} trw_plain_array;

typedef struct trw_plain_mesh {
    trw_plain_array positions;
    trw_plain_array normals;
    trw_plain_array uvs;
    uint32_t vertex_count;
    trw_index_pieces pieces;
    size_t face_count;
    float smoothness; // as trw_smoothness_of gives it
} trw_plain_mesh;

typedef TRW_LIST(trw_plain_mesh) trw_plain_meshes;

// Appends the meshes in `bytes`, which lie at `offset` and start with a whole float. Their pieces
// go in `task`, and all else in `scratch`.
void trw_find_plain_meshes(trw_task *task, trw_task *scratch, trw_bytes bytes, uint64_t offset,
                           bool is_big_endian, trw_plain_meshes *meshes);

#endif
