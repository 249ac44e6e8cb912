#include "base/path.h"

#include <string.h>

#include "base/text.h"

bool trw_is_dots(const char *name)
{
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

static size_t name_length(const char *path)
{
    return strcspn(path, TRW_ON_WINDOWS ? "/\\" : "/");
}

size_t trw_path_drive_length(const char *path)
{
    if (!TRW_ON_WINDOWS)
        return 0;
    if (trw_lower(path[0]) >= 'a' && trw_lower(path[0]) <= 'z' && path[1] == ':')
        return 2;
    if (!trw_is_separator(path[0]) || !trw_is_separator(path[1]) || name_length(path + 2) == 0)
        return 0;
    size_t server = 2 + name_length(path + 2);
    return path[server] ? server + 1 + name_length(path + server + 1) : server;
}

size_t trw_path_root_length(const char *path)
{
    size_t drive = trw_path_drive_length(path);
    return drive + trw_is_separator(path[drive]);
}

const char *trw_path_name(const char *path)
{
    const char *start = path + trw_path_drive_length(path);
    const char *name = start + strlen(start);
    while (name > start && !trw_is_separator(name[-1]))
        name--;
    return name;
}

static const char *tidy_start(trw_task *task, const char *path, size_t length)
{
    size_t root = trw_path_root_length(path);
    while (length > root && trw_is_separator(path[length - 1]))
        length--;
    char *tidy = (char *)trw_copy_text(task, path, length);
    for (char *at = tidy; *at; at++) {
        if (trw_is_separator(*at))
            *at = '/';
    }
    return tidy;
}

const char *trw_path_tidy(trw_task *task, const char *path)
{
    const char *tidy = tidy_start(task, path, strlen(path));
    // With "/name" after it, "/" would be a server, and "C:" the top of its drive.
    bool is_bare_drive = trw_path_drive_length(tidy) == 2 && !tidy[2];
    bool needs_dot = is_bare_drive || (TRW_ON_WINDOWS && strcmp(tidy, "/") == 0);
    return needs_dot ? trw_format_text(task, "%s.", tidy) : tidy;
}

const char *trw_path_folder(trw_task *task, const char *path)
{
    size_t length = (size_t)(trw_path_name(path) - path);
    return length ? tidy_start(task, path, length) : ".";
}

const char *trw_path_join(trw_task *task, const char *folder, const char *name)
{
    size_t length = strlen(folder);
    bool is_bare_drive = length == 2 && trw_path_drive_length(folder) == 2;
    bool needs_slash = length > 0 && !trw_is_separator(folder[length - 1]) && !is_bare_drive;
    return trw_format_text(task, "%s%s%s", folder, needs_slash ? "/" : "", name);
}

const char *trw_path_absolute(trw_task *task, const char *current, const char *path)
{
    const char *whole =
        trw_path_tidy(task, trw_path_root_length(path) ? path : trw_path_join(task, current, path));
    char *out = trw_allocate_raw(task, strlen(whole) + 2);
    if (!out)
        return "";
    size_t drive = trw_path_drive_length(whole);
    size_t used = drive;
    memcpy(out, whole, drive);
    for (const char *rest = whole + drive; *(rest += strspn(rest, "/"));) {
        size_t length = name_length(rest);
        if (length == 2 && memcmp(rest, "..", 2) == 0) {
            while (used > drive && out[--used] != '/')
                continue;
        } else if (length != 1 || *rest != '.') {
            out[used++] = '/';
            memcpy(out + used, rest, length);
            used += length;
        }
        rest += length;
    }
    if (used == drive)
        out[used++] = '/';
    out[used] = '\0';
    return out;
}

bool trw_climbs_out(const char *name)
{
    for (const char *at = name; (at = strstr(at, "..")) != NULL; at++) {
        if ((at == name || trw_is_slash(at[-1])) && (!at[2] || trw_is_slash(at[2])))
            return true;
    }
    return false;
}

const char *trw_path_relative(trw_task *task, const char *folder, const char *path)
{
    size_t drive = trw_path_drive_length(path);
    if (drive != trw_path_drive_length(folder) || strncmp(folder, path, drive) != 0)
        return path;
    folder = trw_path_join(task, folder, "");
    size_t shared = 0;
    for (size_t i = 0; folder[i] && folder[i] == path[i]; i++)
        shared = folder[i] == '/' ? i + 1 : shared;
    const char *way = path + shared;
    for (const char *rest = folder + shared; (rest = strchr(rest, '/')) != NULL; rest++)
        way = trw_format_text(task, "../%s", way);
    return way;
}

bool trw_path_lies_in(const char *path, const char *folder)
{
    while (*folder && trw_lower(*path) == trw_lower(*folder))
        path++, folder++;
    return !*folder && (!*path || *path == '/');
}
