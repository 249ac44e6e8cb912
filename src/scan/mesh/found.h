// What a find of meshes holds, and the way from there back to its batches.

#ifndef TRW_SCAN_MESH_FOUND_H
#define TRW_SCAN_MESH_FOUND_H

#include "scan/mesh/recipe.h"

// What the finds of one file share.
typedef struct trw_mesh_scan {
    trw_scan_request request;
    trw_recipe recipe; // the user's, and the rules that were inferred
} trw_mesh_scan;

// The `data` of a find.
typedef struct trw_found_meshes {
    const trw_mesh_scan *scan;
    TRW_LIST(uint64_t) chains;
    TRW_LIST(const trw_rules *) layouts;
} trw_found_meshes;

// ---- model.c ----

// Goes through the batches of one chain that some rule reads.
typedef struct trw_chain_reader {
    const trw_recipe *recipe;
    trw_batches batches;
    size_t next;

    const trw_rules *rules; // of the batch in view
    const trw_rule *rule;
    trw_view view;
} trw_chain_reader;

// Unpacks the chain into `task`. NULL on failure.
TRW_MUST_USE trw_chain_reader *trw_read_chain(trw_task *task, const trw_find *find, size_t index);
bool trw_next_batch(trw_chain_reader *reader);

// Whether two vertices at these places are one, a flag in a float's lowest bit aside.
uint64_t trw_place_key(trw_vec3 position, const trw_reading *reading);

bool trw_decode_meshes(trw_task *task, const trw_file *file, const trw_find *find,
                       trw_asset *asset);

// ---- write.c ----

bool trw_write_meshes(trw_task *task, const trw_find *find, trw_edit *edit);

// ---- proportions.c ----

// Some games stretch each axis of a mesh over the whole 16-bit range. This gives the scale that
// undoes it, as far as the normals tell, and makes them suit the stored positions.
trw_vec3 trw_restore_proportions(trw_mesh *mesh);

#endif
