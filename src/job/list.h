// What a listing says of one node.

#ifndef TRW_JOB_LIST_H
#define TRW_JOB_LIST_H

#include "job/call.h"

void trw_tell_entry(trw_task *task, trw_call *call, const trw_named_node *named, unsigned depth);

#endif
