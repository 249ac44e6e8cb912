// What the finders of textures in packets keep of each, and how it comes out and goes back.

#ifndef TRW_FORMAT_PS2_UPLOADED_H
#define TRW_FORMAT_PS2_UPLOADED_H

#include "format/ps2/texture.h"
#include "scan/finder.h"

// The `data` of a find. Its ranges have no source.
typedef struct trw_uploaded_texture {
    trw_ps2_storage storage;
    bool has_other_levels; // which cannot be redrawn
} trw_uploaded_texture;

// The largest level and the colours.
trw_ps2_data trw_load_uploaded(trw_task *task, const trw_ps2_storage *storage,
                               const trw_source *source);

// For trw_finder.
bool trw_decode_uploaded(trw_task *task, const trw_file *file, const trw_find *find,
                         trw_asset *asset);
bool trw_write_uploaded(trw_task *task, const trw_find *find, trw_edit *edit);

#endif
