// Compares custom properties, which glTF calls extras.

#ifndef TRW_FIT_MODEL_PROPERTIES_H
#define TRW_FIT_MODEL_PROPERTIES_H

#include "base/task.h"

// The name of a property that is new or has another value, or NULL. Editors drop properties, so one
// that is absent has not changed. Each text is a JSON object, or NULL.
const char *trw_find_changed_property(trw_task *task, const char *old, const char *edited);
// All such properties, as a JSON object.
const char *trw_changed_properties(trw_task *task, const char *old, const char *edited);
// Whether `stored` has each value, at any depth, in which `edited` differs from `old`.
bool trw_holds_properties(trw_task *task, const char *old, const char *edited, const char *stored);
size_t trw_count_same_properties(trw_task *task, const char *old, const char *edited);

#endif
