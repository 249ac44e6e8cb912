// RenderWare: edited and new materials go into the lists of a clump's geometries.

#ifndef TRW_FORMAT_RENDERWARE_MATERIAL_WRITE_H
#define TRW_FORMAT_RENDERWARE_MATERIAL_WRITE_H

#include "format/renderware/geometry.h"

// One of the model's materials, as it is to be.
typedef struct trw_rw_new_material {
    const trw_rw_material *old; // or what it is a copy of
    const trw_rw_geometry *owner;
    trw_bytes body; // of its chunk
    bool is_copy, has_changed;
    bool has_tint; // which counts only with the geometry's flag
} trw_rw_new_material;

// Start with `task`, and zeros.
typedef struct trw_rw_material_edits {
    trw_task *task;
    trw_rw_new_material *materials; // for each of the model's
    trw_map changed;                // by the old one's bytes and flag
} trw_rw_material_edits;

// New images go into the model's dictionary.
TRW_MUST_USE bool trw_rw_edit_materials(trw_rw_material_edits *all, trw_edit *edit);

typedef TRW_LIST(uint32_t) trw_rw_added_materials; // of the model

// The geometry's flags, with the one for tints if it now needs that.
uint32_t trw_rw_flags_for(const trw_rw_material_edits *all, const trw_rw_geometry *geometry,
                          trw_rw_added_materials added);
// Replaces its list, if that changes. Parts that the model does not show change along.
void trw_rw_write_materials(const trw_rw_material_edits *all, const trw_rw_geometry *geometry,
                            trw_rw_added_materials added, trw_rw_replacements *replacements);

#endif
