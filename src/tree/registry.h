// The formats that a tree knows, and the choice among them.

#ifndef TRW_TREE_REGISTRY_H
#define TRW_TREE_REGISTRY_H

#include "tree/format.h"

// Each list ends with NULL.
typedef struct trw_registry {
    const trw_format *const *formats;
    const struct trw_finder *const *finders;
    const trw_format *fallback; // opens the files that no format claims
} trw_registry;

// Each gives NULL if there is none.
const trw_format *trw_format_named(const trw_registry *registry, const char *name);
const trw_format *trw_recognise(trw_task *task, const trw_registry *registry, trw_candidate file);

#endif
