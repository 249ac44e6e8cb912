// Crash Twinsanity: the models that a chunk offers. Each adds to the build's model.

#ifndef TRW_FORMAT_TWINSANITY_MODELS_H
#define TRW_FORMAT_TWINSANITY_MODELS_H

#include "format/twinsanity/build.h"
#include "format/twinsanity/items.h"

// An OGI, with the animations that game objects play on it.
typedef struct trw_twin_character {
    const trw_twin_item *ogi;
    const char *name;
    TRW_LIST(uint16_t) animations;
} trw_twin_character;

// A model entry's id. Its data is the item that it starts from, or the character.
typedef enum trw_twin_subject {
    TRW_TWIN_AS_LEVEL = 1,
    TRW_TWIN_AS_SKY,
    TRW_TWIN_AS_WORLD,
    TRW_TWIN_AS_COLLISION,
    TRW_TWIN_AS_CHARACTER,
} trw_twin_subject;

// level.c: the scenery, the moving scenery and the placed objects, each below an object of its own.
void trw_twin_add_level(trw_twin_build *build, uint32_t parent);
void trw_twin_add_sky(trw_twin_build *build, const trw_twin_item *from, uint32_t id);

// world.c: every level that links lead to. Of those that lead to each other, one is their head.
bool trw_twin_heads_a_world(trw_task *task, const trw_node *chunk);
void trw_twin_add_world(trw_twin_build *build);

// character.c. Object 0 is the whole, which stands for no joint. The joints follow, then the exits.
uint32_t trw_twin_object_of_joint(const trw_twin_ogi *ogi, unsigned joint);
uint32_t trw_twin_object_of_exit(const trw_twin_ogi *ogi, unsigned exit);
// Where each joint rests in the model's space. One more, at the end, stands for no joint.
TRW_MUST_USE trw_matrix *trw_twin_rest_matrices(trw_task *task, const trw_twin_ogi *ogi);
void trw_twin_add_character(trw_twin_build *build, const trw_twin_character *character);
// All of an OGI at rest, as one mesh.
uint32_t trw_twin_bake_rest_pose(trw_twin_build *build, const trw_twin_item *item);

#endif
