// Puts a writer to the test: what nobody edited must come out as it was.

#ifndef TRW_JOB_REWRITE_H
#define TRW_JOB_REWRITE_H

#include "tree/node.h"

typedef enum trw_rewrite {
    TRW_NOT_REWRITTEN, // there is no writer, or it refuses, or the file is damaged
    TRW_REWRITTEN_SAME,
    TRW_REWRITTEN_OTHERWISE,
} trw_rewrite;

// Encodes an asset again, or rebuilds a container from its own members. Only a lack of memory,
// or a disk that fails, fails the task.
trw_rewrite trw_rewrite_unedited(trw_task *task, const trw_node *node);

#endif
