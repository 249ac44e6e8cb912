// What the program needs of the operating system. The library calls none of it.

#ifndef TRW_BASE_OS_PROCESS_H
#define TRW_BASE_OS_PROCESS_H

#include "base/os/os.h"

// Call this first. It gives the arguments in UTF-8, and makes the standard streams carry bytes as
// they are. Standard error may need a flush afterwards.
trw_strings trw_process_begin(trw_task *task, int count, char **arguments);

// From now on, large buffers go back to the system as they are freed. This is for work that moves
// from thread to thread, each of which would otherwise keep its own.
void trw_return_large_buffers(void);

// Whether it was started by a double click or a drop, in a window that closes when it ends.
bool trw_has_own_window(void);
bool trw_errors_go_to_terminal(void);

// From now on Ctrl-C is only noted, though a second one ends the program at once; and it does not
// end when its output loses its reader.
void trw_catch_interrupts(void);
bool trw_is_interrupted(void);

// Call the first before any thread starts.
void trw_hold_interrupts(void);
void trw_wait_for_interrupt(void);

// No other user of the computer can learn an address that is secret.
bool trw_open_browser(trw_task *task, const char *address, bool is_secret);

#endif
