// Between Trowel's UTF-8 and the UTF-16 of Windows. Elsewhere this declares nothing.

#ifndef TRW_BASE_OS_WINDOWS_TEXT_H
#define TRW_BASE_OS_WINDOWS_TEXT_H

#ifdef _WIN32

#include "base/task.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

// None of these gives NULL: a task that has failed gets empty text.
const wchar_t *trw_wide_text(trw_task *task, const char *text);
const char *trw_narrow_text(trw_task *task, const wchar_t *text, size_t length);
// Absolute, and in the \\?\ form, which has no limit of 260 characters.
const wchar_t *trw_wide_path(trw_task *task, const char *path);
// Back from any form to "C:/folder" or "//server/share/folder".
const char *trw_narrow_path(trw_task *task, const wchar_t *path);

#endif

#endif
