// A GLB being written: buffer views, accessors, and the file around them.

#ifndef TRW_EXCHANGE_GLB_DATA_H
#define TRW_EXCHANGE_GLB_DATA_H

#include "base/buffer.h"
#include "base/map.h"
#include "base/scratch.h"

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

typedef TRW_LIST(trw_range) trw_glb_ranges;

// A stretch of the file that may outgrow memory.
typedef struct trw_glb_stretch {
    trw_glb_ranges spilled;
    trw_buffer tail;
} trw_glb_stretch;

typedef struct trw_glb_data {
    trw_task *task;
    trw_scratch *scratch; // once it is needed
    trw_glb_stretch json, accessors, keys;
    trw_glb_ranges arrays; // the data before the keys
    uint64_t size;         // of all the data
    TRW_LIST(struct trw_glb_view) views;
    size_t accessor_count;
    trw_map accessor_of_array;
} trw_glb_data;

trw_glb_data trw_glb_begin(trw_task *task);

// Each gives the index for the JSON. An array that is added again is stored once.
size_t trw_glb_add_view(trw_glb_data *data, trw_bytes bytes);
size_t trw_glb_add_accessor(trw_glb_data *data, trw_gl_array array);
// Copies the floats of an animation. From then on only these can be added.
size_t trw_glb_add_keys(trw_glb_data *data, trw_gl_array array);

// Moves what has grown large to a temporary file. Offsets into the JSON's tail no longer hold.
void trw_glb_spill(trw_glb_data *data);

// Completes the open object in the JSON and joins it with the data. NULL on failure.
TRW_MUST_USE const trw_source *trw_glb_finish(trw_glb_data *data);

#endif
