// The frame of a GLB being read: its chunks, its lists, and the numbers behind its accessors.

#ifndef TRW_EXCHANGE_GLB_FILE_H
#define TRW_EXCHANGE_GLB_FILE_H

#include "base/json_in.h"

// One of the JSON's arrays, for access by index.
typedef struct trw_glb_list {
    const char *name;
    const cJSON **items;
    uint32_t count;
} trw_glb_list;

typedef struct trw_glb_file {
    trw_task *task;
    const cJSON *json;
    trw_bytes binary;
    trw_glb_list accessors;
    trw_glb_list views;
    trw_glb_list buffers;
} trw_glb_file;

TRW_MUST_USE bool trw_glb_open(trw_task *task, trw_bytes bytes, trw_glb_file *file);

// Empty if the object has no such array, and on failure.
trw_glb_list trw_glb_list_of(trw_task *task, const cJSON *object, const char *key);
// A position in `list`. UINT32_MAX if `value` is NULL, and on failure.
uint32_t trw_glb_index(trw_task *task, const cJSON *value, const trw_glb_list *list);
// A whole number below 2^32; 0 on failure.
uint32_t trw_glb_number(trw_task *task, const cJSON *object, const char *key, uint32_t otherwise);

// The bytes of the buffer view whose index is `value`. Empty on failure.
trw_bytes trw_glb_view(const trw_glb_file *file, const cJSON *value);

typedef struct trw_glb_array {
    size_t count;
    size_t width;   // numbers in an item
    double *values; // finite; scaled if the accessor is normalised
} trw_glb_array;

// The accessor whose index is `value`, in `task`'s memory.
TRW_MUST_USE bool trw_glb_read_array(trw_task *task, const trw_glb_file *file, const cJSON *value,
                                     trw_glb_array *array);

#endif
