// Each PNG and GLB says which options shaped it, so that `pack` can do without trowel.json. The
// stamp is one line, in a PNG's text or a GLB's asset.extras, and holds no path:
//
//     trowel-stamp opaque as=scan palette=9fefc70bdd37d0c0 hash=a392cb58462144f9

#ifndef TRW_JOB_STAMP_H
#define TRW_JOB_STAMP_H

#include "tree/node.h"

typedef struct trw_stamp {
    bool is_there;     // most editors drop it
    bool is_untouched; // the file is still as Trowel wrote it, though perhaps for another asset
    bool opaque;
    bool all_lods;
    bool join_chunks;
    bool frames;
    bool plain_skins;
    char as[32];      // or ""
    uint64_t palette; // as trw_hash_palette_file gives it
    uint64_t hash;    // of all that follows the stamp
} trw_stamp;

// The asset's PNG or GLB, with a stamp of the task's options. NULL on failure, and for NULL.
TRW_MUST_USE const trw_source *trw_add_stamp(trw_task *task, const trw_node *asset,
                                             const trw_source *file);

// Of a PNG, a GLB or a .gltf.
trw_stamp trw_read_stamp(trw_task *task, const trw_source *file);

// Of what --palette names in the session that `any` belongs to, or 0.
uint64_t trw_hash_palette_file(trw_task *task, const trw_node *any);

#endif
