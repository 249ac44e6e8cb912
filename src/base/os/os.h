// What the library needs of the operating system, besides threads.h. Only this folder calls it.

#ifndef TRW_BASE_OS_OS_H
#define TRW_BASE_OS_OS_H

#include "base/disk_table.h"

typedef TRW_LIST(const char *) trw_strings;

typedef enum trw_shell { TRW_SHELL_POSIX, TRW_SHELL_CMD, TRW_SHELL_POWERSHELL } trw_shell;

extern const trw_disk trw_system_disk;

// What an errno value from a disk means.
const char *trw_error_text(int error);
const char *trw_temporary_folder(trw_task *task);
const char *trw_home_folder(trw_task *task); // or NULL
// Where all paths start: "/", or on Windows "C:/" and the others.
trw_strings trw_drives(trw_task *task);
// The one that the user would paste a command into.
trw_shell trw_user_shell(void);
unsigned trw_process_id(void);
// Since some moment in the past. It never goes back.
double trw_seconds(void);
// Good enough for a secret. At most 256.
TRW_MUST_USE bool trw_random_bytes(void *out, size_t size);
// Runs a call into a library that turns names into the locale's encoding, so that it gives UTF-8.
void trw_with_utf8_locale(void (*run)(void *), void *context);

#endif
