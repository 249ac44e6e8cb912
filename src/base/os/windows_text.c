#include "base/os/windows_text.h"

#include "base/path.h"

#ifdef _WIN32

#include <string.h>
#include <wchar.h>

static const wchar_t long_prefix[] = L"\\\\?\\";
static const wchar_t share_prefix[] = L"\\\\?\\UNC\\";

enum { LONG_PREFIX = TRW_COUNT(long_prefix) - 1, SHARE_PREFIX = TRW_COUNT(share_prefix) - 1 };

const wchar_t *trw_wide_text(trw_task *task, const char *text)
{
    size_t most = strlen(text) + 1;
    wchar_t *wide = trw_new(task, wchar_t, most);
    return wide && MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)most) ? wide : L"";
}

const char *trw_narrow_text(trw_task *task, const wchar_t *text, size_t length)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, (int)length, NULL, 0, NULL, NULL);
    char *narrow = trw_new(task, char, (size_t)size + 1);
    if (!narrow)
        return "";
    WideCharToMultiByte(CP_UTF8, 0, text, (int)length, narrow, size, NULL, NULL);
    return narrow;
}

const wchar_t *trw_wide_path(trw_task *task, const char *path)
{
    const wchar_t *given = trw_wide_text(task, path);
    DWORD size = GetFullPathNameW(given, 0, NULL, NULL);
    wchar_t *room = trw_new(task, wchar_t, SHARE_PREFIX + size + 1);
    if (!room || !size || GetFullPathNameW(given, size, room + SHARE_PREFIX, NULL) >= size)
        return L"";
    wchar_t *full = room + SHARE_PREFIX;
    if (full[0] != L'\\')
        return wmemcpy(full - LONG_PREFIX, long_prefix, LONG_PREFIX);
    bool has_prefix = (full[2] == L'?' || full[2] == L'.') && full[3] == L'\\';
    return has_prefix ? full : wmemcpy(full + 2 - SHARE_PREFIX, share_prefix, SHARE_PREFIX);
}

const char *trw_narrow_path(trw_task *task, const wchar_t *path)
{
    bool is_share = wcsncmp(path, share_prefix, SHARE_PREFIX) == 0;
    if (is_share)
        path += SHARE_PREFIX;
    else if (wcsncmp(path, long_prefix, LONG_PREFIX) == 0)
        path += LONG_PREFIX;
    const char *rest = trw_narrow_text(task, path, wcslen(path));
    return trw_path_tidy(task, is_share ? trw_format_text(task, "//%s", rest) : rest);
}

#endif
