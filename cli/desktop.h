// What Windows leaves to each program: wildcards, a double click, and files dropped on it.

#ifndef CLI_DESKTOP_H
#define CLI_DESKTOP_H

#include "command.h"

// Replaces each argument that has * or ? by the paths that it matches, if there are any.
void expand_wildcards(invocation *call);
// Turns no arguments, or nothing but paths, into those of `trowel view`.
trw_strings words_for_desktop(trw_task *task, trw_strings words);

#endif
