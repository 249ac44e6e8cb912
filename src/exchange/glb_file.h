// The frame of a GLB or .gltf being read: its chunks, its lists, and the numbers behind its
// accessors.

#ifndef TRW_EXCHANGE_GLB_FILE_H
#define TRW_EXCHANGE_GLB_FILE_H

#include "exchange/json_outline.h"

// One of the JSON's arrays, for access by index.
typedef struct trw_glb_list {
    const char *name;
    const cJSON **items;
    uint32_t count;
} trw_glb_list;

// A GLB or a .gltf, and the way to the files that it names.
typedef struct trw_gltf_input {
    const trw_source *bytes;
    // NULL, and no failure, if there is no such file. The function itself may be NULL too.
    const trw_source *(*open_beside)(trw_task *task, const void *context, const char *path);
    const void *context;
} trw_gltf_input;

typedef struct trw_glb_file {
    trw_task *task;
    const trw_gltf_input *input;
    const cJSON *json;
    const trw_source **data;                     // of each buffer
    uint64_t data_size;                          // of the largest
    trw_long_array accessors, views, animations; // a million of the first two is ordinary
    trw_glb_list buffers;
} trw_glb_file;

TRW_MUST_USE bool trw_glb_open(trw_task *task, const trw_gltf_input *input, trw_glb_file *file);

// The bytes of a data URI, or of the file at a relative one. NULL on failure.
TRW_MUST_USE const trw_source *trw_glb_open_uri(const trw_glb_file *file, const char *uri);

bool trw_glb_is_made_by(const trw_glb_file *file, const char *generator); // or a part of its name
const char *trw_glb_name(const cJSON *object);                            // "" if it has none
const char *trw_glb_extras(trw_task *task, const cJSON *object);          // NULL if it has none
const cJSON *trw_glb_extension(const cJSON *object, const char *name);
// Gives whether the key is there.
bool trw_glb_read_floats(trw_task *task, const cJSON *object, const char *key, void *floats,
                         size_t count);

// Empty if the object has no such array, and on failure.
trw_glb_list trw_glb_list_of(trw_task *task, const cJSON *object, const char *key);
// A position in `list`. UINT32_MAX if `value` is NULL, and on failure.
uint32_t trw_glb_index(trw_task *task, const cJSON *value, const trw_glb_list *list);
// A whole number below 2^32; 0 on failure.
uint32_t trw_glb_number(trw_task *task, const cJSON *object, const char *key, uint32_t otherwise);

// The item whose index is `value`. NULL on failure.
const cJSON *trw_glb_item(trw_task *task, const cJSON *value, const trw_long_array *array);

// The bytes of the buffer view whose index is `value`. NULL on failure.
const trw_source *trw_glb_view(const trw_glb_file *file, const cJSON *value);

typedef struct trw_glb_array {
    size_t count;
    size_t width;   // numbers in an item
    double *values; // finite; scaled if the accessor is normalised
    float step;     // between the values that it can hold; 0 for floats
} trw_glb_array;

// The accessor whose index is `value`, in `task`'s memory.
TRW_MUST_USE bool trw_glb_read_array(trw_task *task, const trw_glb_file *file, const cJSON *value,
                                     trw_glb_array *array);
// The same as floats. NULL on failure, as when its items are not `width` numbers.
TRW_MUST_USE float *trw_glb_read_float_array(trw_task *task, const trw_glb_file *file,
                                             const cJSON *value, size_t width, size_t *count);

#endif
