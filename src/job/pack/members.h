// Members that are added to a container or removed from it. This happens in the second round, to
// the container as the other edits have left it.

#ifndef TRW_JOB_PACK_MEMBERS_H
#define TRW_JOB_PACK_MEMBERS_H

#include "job/pack/write_file.h"

// For a file that matches nothing: takes it as a new member if --add names it, or if its container
// holds files of its format. Gives whether it did. With --add, anything else is a failure.
bool trw_try_new_member(trw_task *task, trw_pack *job, const trw_user_file *file);
// Whether --add would take a file of this name.
bool trw_may_take_new_member(trw_task *task, const trw_pack *job, const char *name);
// For --remove, and for what an earlier mod removed.
void trw_remove_member(trw_pack *job, const char *path);

// The job's edits, and whatever makes a plain image of each disc whose members will change.
trw_found_edits trw_edits_of_first_round(trw_pack *job);

// Both need the results to be open.
void trw_relist_containers(trw_pack *job, trw_file_patches *patches);
// Gives the lines of the list of changes, and adds to the mod's record.
trw_change_lines trw_verify_member_changes(trw_pack *job);

#endif
