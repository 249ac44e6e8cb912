// The files that editors and systems leave beside a user's work, and that are no edits.

#ifndef TRW_JOB_PACK_OWN_FILES_H
#define TRW_JOB_PACK_OWN_FILES_H

#include "base/task.h"

// Hidden files, backups, thumbnails and Trowel's own, or any file in such a folder.
bool trw_is_system_file(trw_task *task, const char *path);
// An editor's project, such as a .blend or an .xcf.
bool trw_is_project_file(const char *path);
// Text and documents. A game may hold such files too, unless they are named as notes are.
bool trw_is_document(const char *path);
bool trw_is_named_as_notes(const char *path);

#endif
