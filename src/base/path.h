// Paths on disk, as text. Trowel writes them with "/". On Windows it reads "\" as well, and a path
// may start with a drive or a network share.

#ifndef TRW_BASE_PATH_H
#define TRW_BASE_PATH_H

#include "base/task.h"

#ifdef _WIN32
#define TRW_ON_WINDOWS true
#else
#define TRW_ON_WINDOWS false
#endif

static inline bool trw_is_separator(char letter)
{
    return letter == '/' || (TRW_ON_WINDOWS && letter == '\\');
}

bool trw_is_dots(const char *name); // "." or ".."

// The length of "C:" or "//server/share" at the start. Always 0 except on Windows.
size_t trw_path_drive_length(const char *path);
// The same with the separator that follows; 0 for a relative path.
size_t trw_path_root_length(const char *path);
// What follows the last separator, or the drive.
const char *trw_path_name(const char *path);
// The folder that holds it: "." for a bare name. A root is its own folder.
const char *trw_path_folder(trw_task *task, const char *path);
const char *trw_path_join(trw_task *task, const char *folder, const char *name);
// Written with "/", and with none at the end unless it is a root.
const char *trw_path_tidy(trw_task *task, const char *path);
// Tidy, starting from `current` unless it has a root of its own, and with no "." or "..". This is
// done on the text alone, so it knows nothing of links.
const char *trw_path_absolute(trw_task *task, const char *current, const char *path);
// The way from a folder to a path, both absolute and tidy; the path itself if it is on another
// drive.
const char *trw_path_relative(trw_task *task, const char *folder, const char *path);

// Whether a tidy path is `folder` or lies below it, in any letter case.
bool trw_path_lies_in(const char *path, const char *folder);
// Whether it has ".." between slashes of either kind.
bool trw_climbs_out(const char *name);

#endif
