// Which picture each part of a file's scanned models shows: as the recipe says, or else as
// inferred.

#ifndef TRW_SCAN_MESH_BINDING_BINDINGS_H
#define TRW_SCAN_MESH_BINDING_BINDINGS_H

#include "scan/mesh/found/found.h"

// In file order, and lent until `task` ends. NULL on failure.
TRW_MUST_USE const trw_bindings *trw_bindings_of(trw_task *task, const trw_file *file);

// Goes through the parts of one chain. The first starts with it, whether or not it has a picture.
typedef struct trw_part_reader {
    const trw_bindings *bindings;
    const trw_found_chain *chain;
    size_t next;
    bool has_begun;

    trw_binding binding; // of the part in view
    uint64_t end;
} trw_part_reader;

trw_part_reader trw_parts_of(const trw_bindings *bindings, const trw_found_chain *chain);
bool trw_next_part(trw_part_reader *parts);
// Leaves the reader with those of `all` that are in the part in view.
void trw_narrow_to_part(const trw_part_reader *parts, trw_batches all, trw_chain_reader *reader);

// The material that shows a binding's picture, which is added the first time.
uint32_t trw_bound_material(trw_task *task, trw_model *model, const trw_binding *binding,
                            bool is_unlit);

#endif
