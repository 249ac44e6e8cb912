// A scene gathers the meshes of WMB4 models into one glTF model, in which they share their
// materials and textures: one character, or all the scenery or props of a room.

#ifndef TRW_FORMAT_PLATINUM_SCENE_H
#define TRW_FORMAT_PLATINUM_SCENE_H

#include "base/map.h"
#include "format/platinum/wmb_geometry.h"

typedef TRW_LIST(const char *) trw_names;

typedef struct trw_scene {
    trw_task *task;
    trw_model *model;
    const trw_node *node; // the file that is being converted

    uint64_t vertex_count;
    trw_map materials; // by their contents
    trw_map textures;  // by their pictures
    trw_map missing_ids;
    trw_names missing_textures;
} trw_scene;

// A model to put on the scene.
typedef struct trw_scene_model {
    const trw_wmb *wmb;
    const trw_node *node; // its file, beside which its textures are sought first
    const char *scenery_name;
    bool with_skin;

    // Filled in: part number i is the scene's mesh first_mesh + i.
    trw_wmb_parts parts;
    uint32_t first_mesh;
    uint32_t *materials; // for each of the model's, the scene's; TRW_NONE if nothing draws it
} trw_scene_model;

// Adds the meshes, which no object shows yet. A failure leaves none of them behind.
TRW_MUST_USE bool trw_scene_add(trw_scene *scene, trw_scene_model *shown);

// The same for a model that is only seen at rest, given its bytes: NULL if the task has failed.
// `shown->wmb` is not kept.
bool trw_scene_add_file(trw_scene *scene, trw_scene_model *shown, const trw_source *source);

// Adds an object for each of the model's meshes.
void trw_scene_show(trw_scene *scene, const trw_scene_model *shown, uint32_t parent, uint32_t skin,
                    trw_vec3 translation);

// Adds one instance of a model: an object with its meshes below it.
void trw_scene_place(trw_scene *scene, const trw_scene_model *shown, const char *name,
                     trw_transform transform);

// Warns of the textures that were not found. Gives whether the task is ok.
bool trw_scene_finish(trw_scene *scene);

// One warning for them all, if there are any. `what` is a noun in the singular.
void trw_warn_of_missing(trw_task *task, const char *what, const trw_names *names);

#endif
