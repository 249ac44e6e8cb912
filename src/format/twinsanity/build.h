// Crash Twinsanity: makes a model out of a chunk's items. Each is read once, however often it is
// used. One that is broken is reported and left out, and the work goes on.

#ifndef TRW_FORMAT_TWINSANITY_BUILD_H
#define TRW_FORMAT_TWINSANITY_BUILD_H

#include "format/twinsanity/material.h"
#include "format/twinsanity/sections.h"

// What a mesh of the model was made from. Its primitives are that item's parts, in order.
typedef struct trw_twin_origin {
    const trw_twin_item *geometry; // NULL if it merges several
    const trw_twin_item *user;     // the mesh or rigid model that gives a model its materials
    const trw_matrix *baked;       // what its vertices went through, or NULL
    uint16_t surface;              // the type of a collision mesh
} trw_twin_origin;

// A box by which the game decides whether to draw a mesh, and which an edit must grow.
typedef struct trw_twin_box {
    uint32_t mesh;
    const trw_twin_item *item;
    uint64_t offset; // in the file
    uint64_t cell;   // likewise, of the scenery's cell that holds it; or 0
    trw_matrix placing;
} trw_twin_box;

// What says where an object of the model stands.
typedef struct trw_twin_place {
    const trw_twin_item *item; // the scenery, or an instance
    size_t number;             // among the scenery's placements
} trw_twin_place;

typedef struct trw_twin_build {
    trw_task *task;
    trw_model *model;
    const trw_twin_chunk *chunk;
    TRW_LIST(trw_twin_origin) origins;             // one for each mesh
    TRW_LIST(trw_twin_material_use) material_uses; // likewise, for each material
    TRW_LIST(trw_twin_box) boxes;
    TRW_LIST(trw_twin_place) places;
    trw_map place_of_object;
    trw_map piece_of_object;                    // its number in the moving scenery
    TRW_LIST(const trw_twin_item *) animations; // one for each of a character's

    // The chunk's other half, and Default.rm2. Each is opened when it is first needed.
    const trw_twin_chunk *companions[2];
    bool was_sought[2];
    trw_map made; // an item's number in the model, by the item's address
    trw_map said; // names taken and warnings given
} trw_twin_build;

// Goes on with another chunk, in the same model.
void trw_twin_enter(trw_twin_build *build, const trw_twin_chunk *chunk);
// The RM2 of an SM2, or the reverse. NULL if there is none.
const trw_twin_chunk *trw_twin_sibling(trw_twin_build *build);
// Opens Default.rm2 until the whole game is done, since every level draws on it.
const trw_file *trw_twin_open_shared(trw_task *task, const trw_node *node);

// Looks in the file of `from`, which names the id, then in the chunk and its companions.
const trw_twin_item *trw_twin_seek(trw_twin_build *build, const trw_twin_item *from,
                                   trw_twin_kind kind, uint32_t id);
// As that, and warns once of an id that leads nowhere.
const trw_twin_item *trw_twin_find(trw_twin_build *build, const trw_twin_item *from,
                                   trw_twin_kind kind, uint32_t id);

// For a message: with its file's name, if that is another than the chunk's.
const char *trw_twin_path_of(trw_twin_build *build, const trw_twin_item *item);
// Whether the item was read. If it is broken, this reports it and clears the failure.
bool trw_twin_skip_if_broken(trw_twin_build *build, const trw_twin_item *item);

// Calls `make` the first time, and gives the same number ever after. No item gives TRW_NONE.
uint32_t trw_twin_make_once(trw_twin_build *build, const trw_twin_item *item,
                            uint32_t (*make)(trw_twin_build *build, const trw_twin_item *item));

// These give a mesh's number, or TRW_NONE.
uint32_t trw_twin_add_mesh(trw_twin_build *build, trw_mesh mesh, trw_twin_origin origin);
// Of a mesh, rigid model, skin or blend skin, or of a model, which then has no materials.
uint32_t trw_twin_mesh_of(trw_twin_build *build, const trw_twin_item *item);

// Gives the new object's number, or TRW_NONE on failure. With no name it takes its mesh's.
uint32_t trw_twin_add_object(trw_twin_build *build, const char *name, uint32_t parent,
                             uint32_t mesh, trw_transform transform);
void trw_twin_note_box(trw_twin_build *build, trw_twin_box box);
void trw_twin_note_place(trw_twin_build *build, uint32_t object, trw_twin_place place);
// Of a finished model. NULL for a group, moving scenery, and all that is no part of a level.
const trw_twin_place *trw_twin_place_of(const trw_model *model, uint32_t object);
// Empties the meshes that no object shows, and leaves a copy of the build as the model's origin.
TRW_MUST_USE bool trw_twin_finish(trw_twin_build *build);

// A copy that stands still, without influences or morph targets. Each vertex goes through the
// matrices of its joints if it has influences, and through the first matrix if not.
trw_primitive trw_twin_bake(trw_task *task, const trw_primitive *primitive,
                            const trw_matrix *matrices);

#endif
