// The record as JSON, out and in.

#ifndef TRW_JOB_RECORD_JSON_H
#define TRW_JOB_RECORD_JSON_H

#include "base/buffer.h"
#include "job/record.h"

// In an order that does not depend on that of the threads.
void trw_put_record(trw_buffer *json, const trw_record *record);
TRW_MUST_USE bool trw_read_record(trw_task *task, trw_bytes text, trw_record *record);

// A journal is a line for the run and its inputs, and then one for each output.
void trw_put_journal_start(trw_buffer *json, const trw_record *record, size_t run);
void trw_put_journal_output(trw_buffer *json, const trw_recorded *output);
// Adds a journal to the record, as far as its lines are whole.
TRW_MUST_USE bool trw_read_journal(trw_task *task, trw_bytes text, trw_record *record);

// The same text for the options that give the same output.
const char *trw_options_as_text(trw_task *task, const trowel_options *options);
// The number of this run, which is added if it is new.
size_t trw_record_add_run(trw_task *task, trw_record *record, trw_run run);

#endif
