// RenderWare: one edited mesh, on its way back into its geometry.

#ifndef TRW_FORMAT_RENDERWARE_MESH_EDIT_H
#define TRW_FORMAT_RENDERWARE_MESH_EDIT_H

#include "format/renderware/material_write.h"
#include "format/renderware/mesh.h"

typedef struct trw_rw_mesh_edit {
    trw_task *task;
    const trw_rw_clump *clump;
    const trw_model *model; // the old one
    const trw_mesh *old, *fitted;
    const trw_rw_mesh_origin *origin;
    const trw_rw_geometry *geometry;
    trw_rw_replacements *replacements; // of the whole clump
    const trw_rw_material_edits *materials;
    trw_rw_added_materials *added; // to the geometry's
} trw_rw_mesh_edit;

static inline void trw_rw_replace_body(const trw_rw_mesh_edit *edit, const trw_rw_chunk *chunk,
                                       trw_bytes body)
{
    trw_append(edit->task, edit->replacements, (trw_rw_replacement){chunk->body.base, body});
}

// Gives `vertex` all that the primitive has for it.
void trw_rw_take_vertex(const trw_rw_clump *clump, const trw_primitive *primitive, size_t number,
                        trw_rw_vertex *vertex);

// Where a vertex lies in a morph target, of which 0 is the mesh itself. In the clump's space.
trw_vec3 trw_rw_target_position(const trw_rw_clump *clump, const trw_primitive *primitive,
                                size_t number, size_t target);

// The bounding sphere of the fitted mesh in one of its targets, as the file has it.
void trw_rw_set_sphere(const trw_rw_mesh_edit *edit, size_t target, uint8_t *at);

#endif
