// Puts a writer to the test: what nobody edited must come out as it was.

#ifndef TRW_JOB_ROUND_TRIP_H
#define TRW_JOB_ROUND_TRIP_H

#include "tree/node_private.h"

typedef enum trw_round_trip {
    TRW_NO_ROUND_TRIP, // there is no writer, or it refuses, or the file is damaged
    TRW_ROUND_TRIP_SAME,
    TRW_ROUND_TRIP_DIFFERS,
} trw_round_trip;

// Encodes an asset again, or rebuilds a container from its own members. Only a lack of memory,
// or a disk that fails, fails the task.
trw_round_trip trw_round_trip_unedited(trw_task *task, const trw_node *node);

#endif
