// The steps of `pack`, in their order. Each lies in the file of its name.

#ifndef TRW_JOB_PACK_STEPS_H
#define TRW_JOB_PACK_STEPS_H

#include "job/pack/job.h"

// pack.c: `folder` is the one to write into, or NULL.
bool trw_pack_begin(trw_pack *job, const char *folder);
// collect.c: lists the user's files and their record. No later step reads the folder of edits.
bool trw_pack_collect_folder(trw_pack *job, const char *folder); // or a zip on disk
bool trw_pack_collect_zip(trw_pack *job, const char *name, const trw_source *zip);
bool trw_pack_collect_list(trw_pack *job, const trowel_edit *edits, size_t count);

// match.h comes here: it finds the asset or member that each touched file stands for.
// origins.c: refuses work that was made from another game, and brings an earlier mod's edits along.
bool trw_pack_check_origins(trw_pack *job);
// compare.c: fills in job->edits.
bool trw_pack_compare(trw_pack *job);
// strays.c: refuses the files that went nowhere.
bool trw_pack_refuse_strays(trw_pack *job);
// apply.h comes here: it runs the writers, and fills in job->mod_files.
// refresh.c: a second round, for what formats draw from other data.
bool trw_pack_refresh(trw_pack *job);
// output.c: writes the mod under temporary names.
bool trw_pack_write(trw_pack *job);
// verify.c: reads each edit back, and tells the listener of it.
bool trw_pack_verify(trw_pack *job);
// output.c again: gives the files their names, and removes what is left of an earlier run.
bool trw_pack_publish(trw_pack *job);

// For draft.c, which writes nothing. In pack.c: every step after collecting and before writing.
bool trw_pack_prepare(trw_pack *job);
// In output.c. The content is a file or its patch, and making or reading it moves the progress bar.
bool trw_pack_name_files(trw_pack *job);
TRW_MUST_USE const trw_source *trw_pack_content_of(trw_task *task, trw_pack *job,
                                                   const trw_mod_file *file);
void trw_pack_tell_of_plain_form(trw_pack *job);

#endif
