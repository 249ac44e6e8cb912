#include "job/only.h"

#include <string.h>

#include "base/text.h"

// With forward slashes, and none at either end.
static const char *tidied(trw_task *task, const char *glob)
{
    glob += strspn(glob, "/\\");
    size_t length = strlen(glob);
    char *tidy = trw_copy(task, glob, length + 1);
    if (!tidy)
        return "";
    for (char *at = tidy; (at = strchr(at, '\\')) != NULL;)
        *at = '/';
    while (length > 0 && tidy[length - 1] == '/')
        tidy[--length] = '\0';
    return tidy;
}

bool trw_globs_match(trw_task *task, trowel_strings globs, const char *path)
{
    for (size_t i = 0; i < globs.count; i++) {
        const char *glob = tidied(task, globs.items[i]);
        for (const char *rest = path; *rest; rest += *rest == '/') {
            // A name copied from a listing may hold brackets of its own.
            if (trw_glob_matches(glob, rest) || trw_same_ignoring_case(glob, rest))
                return true;
            rest += strcspn(rest, "/");
        }
    }
    return false;
}

bool trw_only_selects(trw_task *task, const char *path)
{
    return task->options->only.count == 0 || trw_globs_match(task, task->options->only, path);
}

bool trw_only_may_select_finds(const trw_task *task)
{
    trowel_strings only = task->options->only;
    for (size_t i = 0; i < only.count; i++) {
        const char *rest = trw_base_name(only.items[i]);
        rest += strspn(rest, "0123456789abcdefABCDEF*?[]!-");
        if (!*rest || trw_glob_matches(rest, ".png") || trw_glob_matches(rest, ".glb"))
            return true;
    }
    return false;
}
