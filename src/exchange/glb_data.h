// The binary half of a GLB being written: buffer views, accessors, and the file around them.

#ifndef TRW_EXCHANGE_GLB_DATA_H
#define TRW_EXCHANGE_GLB_DATA_H

#include "base/buffer.h"
#include "base/map.h"

typedef enum trw_gl_type {
    TRW_GL_U16 = 5123,
    TRW_GL_U32 = 5125,
    TRW_GL_FLOAT = 5126,
} trw_gl_type;

typedef enum trw_gl_target {
    TRW_GL_NO_TARGET,
    TRW_GL_VERTICES = 34962,
    TRW_GL_INDICES = 34963,
} trw_gl_target;

typedef struct trw_gl_array {
    const void *items; // not copied
    size_t count;
    size_t width; // numbers in an item
    trw_gl_type type;
    trw_gl_target target;
    bool has_bounds; // floats only, and at most three wide
} trw_gl_array;

// All zeros but for the task is an empty one.
typedef struct trw_glb_data {
    trw_task *task;
    TRW_LIST(trw_bytes) pieces;
    uint64_t size;
    TRW_LIST(struct trw_glb_view) views;
    trw_buffer accessors;
    size_t accessor_count;
    trw_map accessor_of_array;
} trw_glb_data;

// Each gives the index for the JSON. An array that is added again is stored once.
size_t trw_glb_add_view(trw_glb_data *data, trw_bytes bytes);
size_t trw_glb_add_accessor(trw_glb_data *data, trw_gl_array array);

// Completes the open object in `json` and joins it with the data.
TRW_MUST_USE bool trw_glb_finish(trw_glb_data *data, trw_buffer *json, trw_bytes *glb);

#endif
