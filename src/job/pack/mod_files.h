// Which files the mod consists of, and under which names.

#ifndef TRW_JOB_PACK_MOD_FILES_H
#define TRW_JOB_PACK_MOD_FILES_H

#include "job/pack/job.h"

// A file on disk that has changed, or a member of an archive that is not written back.
void trw_add_mod_file(trw_pack *job, const trw_node *node, const trw_source *old,
                      const trw_source *changed);
// The plain files that take the place of an image.
void trw_add_plain_files(trw_pack *job, const trw_node *image, const trw_plain_files *files);

// Adds the files without which those are of no use, such as a cue sheet and its other tracks.
TRW_MUST_USE bool trw_complete_mod_files(trw_pack *job);

// Below the output folder.
const char *trw_mod_file_name(trw_task *task, const trw_pack *job, const trw_mod_file *file);
// A part that lies outside its owner's folder comes to lie beside the owner, and is known by that
// path too from now on. NULL for any other.
const char *trw_path_beside_owner(trw_pack *job, const trw_mod_file *file);

#endif
