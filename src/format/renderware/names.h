// Editors and `pack` know objects and materials by their names, so no two may share one.

#ifndef TRW_FORMAT_RENDERWARE_NAMES_H
#define TRW_FORMAT_RENDERWARE_NAMES_H

#include "base/map.h"
#include "base/text.h"

// `name`, or else name_2 and so on. `taken` starts empty.
static inline const char *trw_rw_unique_name(trw_task *task, trw_map *taken, const char *name)
{
    const char *stem = trw_printable(task, name);
    uint64_t key = trw_hash_ignoring_case(stem);
    size_t number = trw_map_add(task, taken, key, 0);
    for (name = stem; number > 0 && trw_ok(task);) {
        name = trw_format_text(task, "%s_%zu", stem, number + 1);
        if (trw_map_get(taken, trw_hash_ignoring_case(name)) == TRW_ABSENT)
            break;
        number++;
    }
    trw_map_set(task, taken, trw_hash_ignoring_case(name), 1);
    trw_map_set(task, taken, key, number + 1);
    return name;
}

#endif
