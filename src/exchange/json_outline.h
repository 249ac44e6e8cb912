// JSON too large to hold as a tree: its long arrays stay in the file, and are parsed item by item.

#ifndef TRW_EXCHANGE_JSON_OUTLINE_H
#define TRW_EXCHANGE_JSON_OUTLINE_H

#include "base/json_in.h"
#include "base/source.h"

// An array in the outermost object.
typedef struct trw_long_array {
    const char *key;
    const trw_source *text;
    TRW_LIST(uint32_t) bounds; // where its brackets and the commas between them are
} trw_long_array;

// The tree, in which the arrays with these keys are empty. NULL on failure.
TRW_MUST_USE const cJSON *trw_json_outline(trw_task *task, const trw_source *text,
                                           trw_long_array *arrays, size_t count);

uint32_t trw_long_array_count(const trw_long_array *array);
// Each gives NULL on failure.
TRW_MUST_USE const trw_source *trw_long_array_text(trw_task *task, const trw_long_array *array,
                                                   uint32_t index);
TRW_MUST_USE const cJSON *trw_long_array_item(trw_task *task, const trw_long_array *array,
                                              uint32_t index);

#endif
