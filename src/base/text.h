// Names and other text that came from a file. Letter case means that of ASCII, in any locale.

#ifndef TRW_BASE_TEXT_H
#define TRW_BASE_TEXT_H

#include "base/os/os.h"

static inline char trw_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static inline bool trw_is_slash(char letter)
{
    return letter == '/' || letter == '\\';
}

bool trw_same_ignoring_case(const char *a, const char *b);
// Where `part` first is in `text`, or NULL.
const char *trw_find_ignoring_case(const char *text, const char *part);
// The wildcards of a shell, *, ? and [a-z], ignoring case. A star also matches slashes.
bool trw_glob_matches(const char *glob, const char *text);

// `list` is words with spaces between them, such as "dat dtt".
bool trw_is_listed(const char *word, const char *list);

// What follows the last slash of either kind.
const char *trw_base_name(const char *path);
// What follows the last dot, or "".
const char *trw_extension(const char *name);
bool trw_has_extension(const char *name, const char *extensions);
// Whether the name is `stem` and one extension, in any letter case.
bool trw_has_stem(const char *name, const char *stem);
// The name up to its last dot.
const char *trw_stem(trw_task *task, const char *name);

// Valid UTF-8 with nothing that could steer a terminal: any other byte becomes %XX.
// Both give `text` itself where it needs no change.
const char *trw_printable(trw_task *task, const char *text);
// As printable, and valid as one part of a path, on Windows too.
const char *trw_file_name(trw_task *task, const char *text);
// A file's name as one word of a shell command that the user may copy.
const char *trw_shell_word(trw_task *task, const char *name);
const char *trw_word_for_shell(trw_task *task, const char *name, trw_shell shell);

// The same as trw_printable into `size` bytes, cut to fit: for when memory may have run out.
void trw_copy_printable(char *out, size_t size, const char *text);

#endif
