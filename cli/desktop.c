#include "desktop.h"

#include <string.h>

#include "base/buffer.h"
#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"

// Brackets are no wildcards on Windows, and the names of games are full of them.
static const char *glob_of(trw_task *task, const char *pattern)
{
    if (strcmp(pattern, "*.*") == 0)
        return "*";
    trw_buffer glob = {.task = task};
    for (const char *at = pattern; *at; at++)
        trw_put_format(&glob, *at == '[' ? "[%c]" : "%c", *at);
    return trw_buffer_text(&glob);
}

static void add_matches(trw_task *task, trw_strings *found, const char *pattern)
{
    if (!strpbrk(pattern + trw_path_drive_length(pattern), "*?")) {
        trw_append(task, found, pattern);
        return;
    }
    const char *name = trw_path_name(pattern);
    trw_strings folders = {0};
    add_matches(task, &folders, name == pattern ? "" : trw_path_folder(task, pattern));
    const char *glob = glob_of(task, name);
    for (size_t f = 0; f < folders.count; f++) {
        const char *folder = folders.items[f];
        trw_disk_items items = {0};
        if (!trw_ok(task) || !trw_disk_list(task, *folder ? folder : ".", &items))
            trw_clear_failure(task);
        for (size_t i = 0; i < items.count; i++) {
            if (trw_glob_matches(glob, items.items[i].name))
                trw_append(task, found, trw_path_join(task, folder, items.items[i].name));
        }
    }
}

void expand_wildcards(invocation *call)
{
    trw_task *task = &call->task;
    trw_strings all = {0};
    for (size_t i = 0; i < call->arguments.count; i++) {
        const char *given = call->arguments.items[i];
        size_t before = all.count;
        if (strpbrk(given + trw_path_drive_length(given), "*?"))
            add_matches(task, &all, trw_path_tidy(task, given));
        if (all.count == before)
            trw_append(task, &all, given);
    }
    call->arguments = all;
}

// A disc is often dropped as a sheet with its tracks. Any other set is seen in its folder.
static const char *choose_dropped(trw_task *task, const char *const *paths, size_t count)
{
    const char *sheet = NULL;
    size_t sheet_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (trw_has_extension(paths[i], "cue ccd mds")) {
            sheet = paths[i];
            sheet_count++;
        }
    }
    return count == 1 ? *paths : sheet_count == 1 ? sheet : trw_path_folder(task, *paths);
}

trw_strings words_for_desktop(trw_task *task, trw_strings words)
{
    // Explorer gives whole paths, so no command's name is taken for one.
    for (size_t i = 1; i < words.count; i++) {
        if (!trw_path_drive_length(words.items[i]))
            return words;
    }
    trw_strings view = {0};
    trw_append(task, &view, "trowel");
    trw_append(task, &view, "view");
    if (words.count > 1)
        trw_append(task, &view, choose_dropped(task, words.items + 1, words.count - 1));
    return view;
}
