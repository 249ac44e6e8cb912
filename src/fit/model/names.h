// Finds a thing by the name that Blender has given it: cut to 63 bytes, and with ".001" where the
// name was taken.

#ifndef TRW_FIT_MODEL_NAMES_H
#define TRW_FIT_MODEL_NAMES_H

#include "asset/model.h"
#include "base/map.h"

// All zeros is an empty one.
typedef struct trw_name_index {
    trw_map whole;
    trw_map cut;
} trw_name_index;

// Of several with one name, the first counts. NULL is the empty name.
void trw_index_name(trw_task *task, trw_name_index *index, const char *name, uint32_t number);
uint32_t trw_look_up_name(const trw_name_index *index, const char *name); // or TRW_NONE
bool trw_is_same_name(const char *old, const char *edited);               // false if `old` is NULL

#endif
