// What `pack` does with a model before and after its writer. Nothing here outlives `task`.

#ifndef TRW_JOB_PACK_MODEL_H
#define TRW_JOB_PACK_MODEL_H

#include "job/pack/model_textures.h"

typedef struct trw_model_file {
    const char *origin; // the user's file: a .glb or a .gltf
    const trw_source *bytes;
    bool is_opaque;    // it was written with --opaque
    bool has_all_lods; // and with --all-lods, beyond doubt

    // The user's file at a path from this one's folder, such as its .bin or an image; it then
    // counts as used. NULL, and no failure, if there is none.
    const trw_source *(*open_beside)(trw_task *task, const struct trw_model_file *file,
                                     const char *path);
    // Hears of each image within the file, so that the one that it was made from is no stray.
    void (*note_image)(trw_task *task, const struct trw_model_file *file, const char *name,
                       trw_bytes bytes);
} trw_model_file;

// Reads the file, compares it with edit->model.old, and fills in the rest of edit->model. Refuses
// the changes that the writer does not store. Gives whether there is any change for the writer.
// The textures are only listed: the frame compares them as it does any picture.
bool trw_compare_model(trw_task *task, trw_edit *edit, const trw_model_file *file,
                       trw_texture_copies *textures);

// Fails unless `stored`, as read back from the mod, holds the edit. Adds a line for each change.
TRW_MUST_USE bool trw_verify_model(trw_task *task, const trw_edit *edit, const trw_model *stored,
                                   trw_change_lines *lines);

#endif
