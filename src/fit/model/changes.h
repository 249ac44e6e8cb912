// What the user did to a model, as a list of changes.

#ifndef TRW_FIT_MODEL_CHANGES_H
#define TRW_FIT_MODEL_CHANGES_H

#include "asset/model.h"
#include "base/map.h"

// As bits, for a writer's `stores`. Each says what a change's indices count.
typedef enum trw_change_kind {
    TRW_MESH_CHANGE = 1,       // meshes
    TRW_PLACEMENT_CHANGE = 2,  // objects that are placed, or whose mesh others show too
    TRW_BONE_CHANGE = 4,       // objects
    TRW_MATERIAL_CHANGE = 8,   // materials
    TRW_ANIMATION_CHANGE = 16, // animations
    TRW_PROPERTY_CHANGE = 32,  // objects; a material's custom properties are a change to it
    TRW_NAME_CHANGE = 64,      // objects
} trw_change_kind;

// What only some writers take of those kinds, as further bits of `stores`.
enum {
    TRW_OWN_MESHES = 256,     // a placed object that shows a mesh of its own
    TRW_MATERIAL_LOOKS = 512, // a tint, an alpha mode or cutoff, and the loss of a colour texture
    TRW_NEW_ANIMATIONS = 1024,
    TRW_ATTACHMENTS = 2048, // a new mesh on a bone, and a turn of a bone that nothing follows
    // Objects with one parent are placed together. Where they are not changed alike, or their
    // meshes change too, all that becomes vertices.
    TRW_WHOLE_PLACEMENTS = 4096,
};

// For --ignore, in the order of the bits.
enum { TRW_CHANGE_KINDS = 7 };
extern const char *const trw_change_kind_names[TRW_CHANGE_KINDS];

// What was done to a mesh.
enum {
    TRW_NEW_POSITIONS = 1,
    TRW_NEW_NORMALS = 2,
    TRW_NEW_UVS = 4,
    TRW_NEW_COLORS = 8,
    TRW_NEW_WEIGHTS = 16,
    TRW_NEW_MORPHS = 32,
    TRW_NEW_FACES = 64,
};

// A placed object that has moved, is new or is deleted, or that has got a mesh of its own.
typedef struct trw_placement {
    uint32_t source;  // the old object that it is, or is a copy of
    trw_matrix world; // from its mesh's space into the world; of a deleted one, as it was
    // NULL if it shows its source's mesh. Otherwise it is fitted to that, as a changed mesh is, and
    // objects that show the same one have the same address here.
    const trw_mesh *own_mesh;
    bool has_new_faces;
    uint32_t bone; // of a new mesh on a bone, whose source is not placed; `world` is the bone's
} trw_placement;

// An animation that has changed or is new, for the old objects and their axes.
typedef struct trw_fitted_animation {
    uint32_t original;     // the old one that it is, or is a copy of; or TRW_NONE
    float length;          // in seconds; that may be all that has changed
    trw_animation changed; // only the channels that differ from the original's, or from rest
} trw_fitted_animation;

// Whether the game stores where this object stands, apart from its mesh.
typedef bool trw_is_placed_hook(const trw_model *model, uint32_t object);

typedef struct trw_model_change {
    trw_change_kind what;
    uint32_t index;        // in the old model; TRW_NONE for what is new
    uint32_t edited_index; // in the edited one; TRW_NONE for what is gone, and for a mesh
    const char *text;      // for a refusal: "the bone \"bone3\" has moved"

    unsigned details;         // of a mesh, TRW_NEW_ bits; otherwise 1 if `fitted` holds it
    const char *new_topology; // with TRW_NEW_FACES, for a refusal: "it has 14 triangles, not 12"

    const trw_placement *placement; // a placement change without one is refused by the frame
    unsigned needs;                 // the further bits of `stores` without which it is refused too
    const trw_fitted_animation *animation; // with `details`
} trw_model_change;

// A model, and what the user made of it.
typedef struct trw_model_edit {
    trw_model old;    // as `decode` gives it
    trw_model edited; // as the user's file has it, but for its vertices
    trw_model fitted; // the old one, with the user's primitives in each changed mesh
    TRW_LIST(trw_model_change) changes;
    trw_map change_of_mesh;
    unsigned stores;    // the writer's, less the kinds that the user ignores
    bool has_all_lods;  // the user's file was written with the shadows and distant meshes
    bool has_no_images; // it was exported without them
    bool is_optimized;  // see trw_gltf
} trw_model_edit;

void trw_add_change(trw_task *task, trw_model_edit *edit, trw_change_kind what, uint32_t index,
                    uint32_t edited_index, const char *format, ...) TRW_PRINTF(6, 7);
void trw_add_mesh_change(trw_task *task, trw_model_edit *edit, uint32_t mesh, unsigned details,
                         const char *new_topology);
// Takes the changes of these kinds out of the edit.
void trw_drop_changes(trw_task *task, trw_model_edit *edit, unsigned kinds);

// NULL if that mesh is as it was.
const trw_model_change *trw_change_of_mesh(const trw_model_edit *edit, size_t mesh);
// Whether its vertices or faces differ, and not only their looks.
bool trw_has_new_shape(const trw_model_edit *edit, size_t mesh);

#endif
