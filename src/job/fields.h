// Hearing a file's fields as its parser reads them.

#ifndef TRW_JOB_FIELDS_H
#define TRW_JOB_FIELDS_H

#include "tree/node_private.h"

// Opens a file afresh and decodes its assets, or only the asset that `node` is. Fields are heard up
// to the one that fails, which is when they are needed most, and perhaps on several threads at
// once. Only the failures of a file's several assets are noted, since describing the file misses
// them.
void trw_trace_fields(trw_task *task, const trw_node *node, trw_trace trace);

// How many bytes of a file lie in no field and no member.
uint64_t trw_count_unexplained(trw_task *task, const trw_file *file);

#endif
