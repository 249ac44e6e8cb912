#include "base/os/os.h"

#ifdef _WIN32

#include <errno.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/os/windows_text.h"
#include "base/threads.h"

// These need windows.h first.
#include <ntsecapi.h>
#include <tlhelp32.h>

const char *trw_error_text(int error)
{
    if (error == EBUSY)
        return "another program has it open; close it there, and try again";
    if (error > 0)
        return strerror(error);
    static _Thread_local char text[TRW_MESSAGE_SIZE];
    wchar_t wide[TRW_MESSAGE_SIZE / 3];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                      FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                  NULL, (DWORD)-error, 0, wide, TRW_COUNT(wide), NULL);
    while (length > 0 && wcschr(L". \r\n", wide[length - 1]))
        wide[--length] = L'\0';
    if (!length || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL))
        snprintf(text, sizeof text, "Windows error %d", -error);
    return text;
}

const char *trw_temporary_folder(trw_task *task)
{
    wchar_t folder[MAX_PATH + 2];
    return GetTempPathW(TRW_COUNT(folder), folder) ? trw_narrow_path(task, folder) : ".";
}

const char *trw_home_folder(trw_task *task)
{
    const wchar_t *home = _wgetenv(L"USERPROFILE");
    return home ? trw_narrow_path(task, home) : NULL;
}

trw_strings trw_drives(trw_task *task)
{
    trw_strings drives = {0};
    DWORD present = GetLogicalDrives();
    for (char letter = 'A'; letter <= 'Z'; letter++, present >>= 1) {
        if (present & 1)
            trw_append(task, &drives, trw_format_text(task, "%c:/", letter));
    }
    return drives;
}

static PROCESSENTRY32W find_process(HANDLE all, DWORD id)
{
    PROCESSENTRY32W each = {.dwSize = sizeof each};
    for (BOOL is_found = Process32FirstW(all, &each); is_found;
         is_found = Process32NextW(all, &each)) {
        if (each.th32ProcessID == id)
            return each;
    }
    return (PROCESSENTRY32W){0};
}

trw_shell trw_user_shell(void)
{
    HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32W parent =
        find_process(all, find_process(all, GetCurrentProcessId()).th32ParentProcessID);
    CloseHandle(all);
    const wchar_t *name = parent.szExeFile;
    if (_wcsnicmp(name, L"powershell", 10) == 0 || _wcsicmp(name, L"pwsh.exe") == 0)
        return TRW_SHELL_POWERSHELL;
    // Git Bash, MSYS2 and Cygwin set SHELL.
    return _wcsicmp(name, L"cmd.exe") != 0 && getenv("SHELL") ? TRW_SHELL_POSIX : TRW_SHELL_CMD;
}

unsigned trw_process_id(void)
{
    return GetCurrentProcessId();
}

double trw_seconds(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}

bool trw_random_bytes(void *out, size_t size)
{
    return RtlGenRandom(out, (ULONG)size);
}

void trw_with_utf8_locale(void (*run)(void *), void *context)
{
    run(context); // libraries keep names in UTF-16 here
}

// ---- Threads ----

void trw_lock_acquire(trw_lock *lock)
{
    AcquireSRWLockExclusive((SRWLOCK *)&lock->mutex);
}

void trw_lock_release(trw_lock *lock)
{
    ReleaseSRWLockExclusive((SRWLOCK *)&lock->mutex);
}

void trw_lock_wait(trw_lock *lock)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)&lock->changed, (SRWLOCK *)&lock->mutex,
                              INFINITE, 0);
}

void trw_lock_wake_all(trw_lock *lock)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)&lock->changed);
}

struct trw_thread_state {
    void *(*run)(void *);
    void *argument;
    HANDLE handle;
};

static unsigned __stdcall run_thread(void *argument)
{
    trw_thread thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool trw_thread_start(trw_thread *thread, void *(*run)(void *), void *argument)
{
    trw_thread state = malloc(sizeof *state);
    if (!state)
        return false;
    *state = (struct trw_thread_state){.run = run, .argument = argument};
    state->handle = (HANDLE)_beginthreadex(NULL, TRW_STACK_MIB << 20, run_thread, state,
                                           STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!state->handle) {
        free(state);
        return false;
    }
    *thread = state;
    return true;
}

void trw_thread_join(trw_thread thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

unsigned trw_core_count(void)
{
    DWORD_PTR ours = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &ours, &(DWORD_PTR){0});
    // There is no mask where the cores lie in several groups of 64.
    return ours ? (unsigned)__builtin_popcountll(ours)
                : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

#endif
