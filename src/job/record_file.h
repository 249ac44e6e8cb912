// The record on disk. A run that writes outputs notes each in a journal beside it, which stands in
// for the record if the run is killed.

#ifndef TRW_JOB_RECORD_FILE_H
#define TRW_JOB_RECORD_FILE_H

#include "job/record.h"

#define TRW_RECORD_NAME "trowel.json"
#define TRW_JOURNAL_NAME "trowel.json.log"
#define TRW_GALLERY_NAME "index.html"

// With the journal, if one was left. A folder with neither gives an empty record.
TRW_MUST_USE bool trw_record_load(trw_task *task, const char *folder, trw_record *record);
// For a folder that is to be written: with --force, a damaged record is only a warning.
TRW_MUST_USE bool trw_record_load_to_write(trw_task *task, const char *folder, trw_record *record);
// Removes the journal, and the record too if it is empty. The caller holds the folder's lock.
TRW_MUST_USE bool trw_record_save(trw_task *task, const char *folder, const trw_record *record);

#endif
