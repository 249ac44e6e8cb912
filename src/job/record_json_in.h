// Reading the record and its journal.

#ifndef TRW_JOB_RECORD_JSON_IN_H
#define TRW_JOB_RECORD_JSON_IN_H

#include "job/record.h"

TRW_MUST_USE bool trw_read_record(trw_task *task, trw_bytes text, trw_record *record);
// Adds a journal to the record, as far as its lines are whole.
TRW_MUST_USE bool trw_read_journal(trw_task *task, trw_bytes text, trw_record *record);

#endif
