// The list of formats, and the choice among them.

#ifndef TRW_TREE_REGISTRY_H
#define TRW_TREE_REGISTRY_H

#include "tree/format.h"

// Ends with NULL.
extern const trw_format *const trw_formats[];

// Each gives NULL if there is none.
const trw_format *trw_format_named(const char *name);
const trw_format *trw_fallback_format(void);
const trw_format *trw_recognise(trw_task *task, trw_candidate file);

#endif
