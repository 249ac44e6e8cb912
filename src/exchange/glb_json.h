// What the writers of a GLB's lists share.

#ifndef TRW_EXCHANGE_GLB_JSON_H
#define TRW_EXCHANGE_GLB_JSON_H

#include "base/json.h"

enum { TRW_GL_REPEAT = 10497, TRW_GL_MIRROR = 33648, TRW_GL_CLAMP = 33071 };

// An empty of this name says that the file was written with its shadows and distant meshes. Unlike
// the stamp it outlasts an editor, so `pack` can tell when they have all been deleted.
#define TRW_GLB_ALL_LODS "all_lods"

// glTF forbids empty arrays, so one that got no items is taken back.
static inline size_t trw_glb_open_list(trw_buffer *json, const char *key)
{
    size_t start = json->size;
    trw_json_open_array(json, key);
    return start;
}

static inline void trw_glb_close_list(trw_buffer *json, size_t start)
{
    if (trw_ok(json->task) && json->data[json->size - 1] == '[')
        json->size = start;
    else
        trw_json_close_array(json);
}

static inline void trw_glb_open_named(trw_buffer *json, const char *name, const char *extras)
{
    trw_json_open_object(json, NULL);
    if (name)
        trw_json_text(json, "name", name);
    if (extras)
        trw_json_raw(json, "extras", extras);
}

#endif
