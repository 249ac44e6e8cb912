// Writing the record and its journal as JSON.

#ifndef TRW_JOB_RECORD_JSON_H
#define TRW_JOB_RECORD_JSON_H

#include "base/buffer.h"
#include "base/temp_file.h"
#include "job/record.h"

// Keys may be added to a version. One that changes what a key means takes the next.
enum { TRW_RECORD_VERSION = 1 };
// For each trw_consulted_kind, the key of its path.
extern const char *const trw_consulted_keys[TRW_CONSULTED_MISSING + 1];

// In an order that does not depend on that of the threads. With a `file`, the text goes there as it
// grows, and the buffer keeps only the end.
void trw_put_record(trw_buffer *json, const trw_record *record, trw_temp_file *file);

// A journal is a line for the run and its inputs, and then one for each of the others.
void trw_put_journal_start(trw_buffer *json, const trw_record *record, size_t run);
void trw_put_journal_output(trw_buffer *json, const trw_recorded *output);
void trw_put_journal_finished(trw_buffer *json, const trw_finished *file);
void trw_put_journal_consulted(trw_buffer *json, const trw_consulted *thing);

// The same text for the options that give the same output.
const char *trw_options_as_text(trw_task *task, const trowel_options *options);
// The number of this run, which is added if it is new.
size_t trw_record_add_run(trw_task *task, trw_record *record, trw_run run);

#endif
