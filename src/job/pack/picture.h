// What `pack` does with a picture before and after its writer. Nothing here outlives `task`.

#ifndef TRW_JOB_PACK_PICTURE_H
#define TRW_JOB_PACK_PICTURE_H

#include "tree/edit.h"

// An image file that shows a picture: one in the folder of edits, or a copy within a model.
typedef struct trw_picture_file {
    const char *origin; // the user's file
    const trw_source *bytes;
    uint32_t palette;           // the one that it was written with
    bool is_opaque;             // it was written with --opaque
    bool hides_alpha;           // a model's material does not show its alpha
    bool inverts_green;         // a model holds it as a normal map for OpenGL
    const trw_edited_png *kept; // as it was read when it was compared, or NULL
} trw_picture_file;

// Lines of the list of changes. The frame fills in `path` and `kind`.
typedef TRW_LIST(trowel_change) trw_change_lines;

// Reads the file, and adds it to edit->pngs if it changes edit->old, or if the picture is new.
TRW_MUST_USE bool trw_compare_picture(trw_task *task, trw_picture_edit *edit,
                                      const trw_picture_file *file);

// For `kept`: with pixels of its own, in the task's memory. NULL on failure.
TRW_MUST_USE trw_edited_png *trw_copy_png(trw_task *task, const trw_edited_png *png);

// Fails unless `stored`, as read back from the mod, holds the edit. Adds a line for each PNG.
TRW_MUST_USE bool trw_verify_picture(trw_task *task, const trw_edit *edit,
                                     const trw_picture *stored, trw_change_lines *lines);

#endif
