// trowel.json: what `convert` wrote into a folder, from what, and with which options.
// docs/commands.md gives its layout, which every later release must still read.

#ifndef TRW_JOB_RECORD_H
#define TRW_JOB_RECORD_H

#include "base/map.h"

typedef struct trw_recorded {
    const char *file;   // below the folder, with forward slashes
    const char *source; // the asset's path
    uint64_t hash;      // of the file's bytes
    size_t run;
} trw_recorded;

// All zeros is an empty one.
typedef struct trw_record {
    TRW_LIST(trowel_options) runs; // only the options that shape the output
    TRW_LIST(trw_recorded) outputs;
    trw_map by_file;
} trw_record;

// A folder with no record gives an empty one.
TRW_MUST_USE bool trw_record_load(trw_task *task, const char *folder, trw_record *record);
TRW_MUST_USE bool trw_record_save(trw_task *task, const char *folder, trw_record *record);
trw_bytes trw_record_as_json(trw_task *task, const trw_record *record);

// The number of the run with these options, which is added if it is new.
size_t trw_record_add_run(trw_task *task, trw_record *record, const trowel_options *options);
// Adds an output, or replaces the one for the same file. Its strings are copied.
void trw_record_set(trw_task *task, trw_record *record, trw_recorded output);
const trw_recorded *trw_record_find(const trw_record *record, const char *file); // or NULL

#endif
