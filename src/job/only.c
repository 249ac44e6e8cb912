#include "job/only.h"

#include <string.h>

#include "base/text.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum { FIND_NAME_LENGTH = 8 };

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

static bool may_name_a_find(const char *glob)
{
    const char *rest = trw_base_name(glob);
    rest += strspn(rest, HEX_DIGITS "*?[]!-");
    return !*rest || trw_glob_matches(rest, ".png") || trw_glob_matches(rest, ".glb");
}

// Whether the glob's first names match the end of the path, so that the others lie below that.
static bool leads_through(trw_task *task, const char *glob, const char *path)
{
    for (const char *slash = glob; (slash = strchr(slash, '/')) != NULL; slash++) {
        const char *start = trw_copy_text(task, glob, (size_t)(slash - glob));
        if (trw_globs_match(task, (trowel_strings){&start, 1}, path))
            return true;
    }
    return false;
}

bool trw_only_may_select_finds(trw_task *task, const char *path)
{
    trowel_strings only = task->options->only;
    for (size_t i = 0; i < only.count; i++) {
        const char *glob = tidied(task, only.items[i]);
        bool fits_any_file = !strchr(glob, '/') || strpbrk(glob, "*?");
        if ((fits_any_file && may_name_a_find(glob)) || leads_through(task, glob, path) ||
            strspn(glob, HEX_DIGITS) >= FIND_NAME_LENGTH)
            return true;
    }
    return false;
}

bool trw_only_leads_into(trw_task *task, const char *path)
{
    trowel_strings only = task->options->only;
    for (size_t i = 0; i < only.count; i++) {
        if (!strpbrk(only.items[i], "*?") && leads_through(task, tidied(task, only.items[i]), path))
            return true;
    }
    return false;
}
