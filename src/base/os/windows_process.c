#include "base/os/process.h"

#ifdef _WIN32

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/buffer.h"
#include "base/os/windows_text.h"

// These need windows.h first.
#include <objbase.h>
#include <shellapi.h>
#include <winternl.h>

static UINT old_code_page; // 0 if it was not changed
static _Atomic bool catches_interrupts;
static _Atomic bool is_interrupted;
static HANDLE interrupt_event;

static bool is_console(DWORD stream)
{
    return GetConsoleMode(GetStdHandle(stream), &(DWORD){0});
}

// The console outlives us.
static void restore_console(void)
{
    fflush(NULL);
    if (old_code_page)
        SetConsoleOutputCP(old_code_page);
}

// Runs on a thread of its own. To give FALSE ends the program.
static BOOL WINAPI on_interrupt(DWORD event)
{
    bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    if (!catches_interrupts || (is_key && is_interrupted)) {
        if (old_code_page)
            SetConsoleOutputCP(old_code_page);
        return FALSE;
    }
    is_interrupted = true;
    SetEvent(interrupt_event);
    // When the window closes, the program has a few seconds to tidy up, but only until this
    // returns.
    if (!is_key)
        Sleep(INFINITE);
    return TRUE;
}

// As the C library reads a word, but \" ends the quotes instead of standing for one. No path has a
// quote in it, and PowerShell passes a folder as "C:\My Game\".
static const char *take_word(trw_task *task, const char **line)
{
    trw_buffer word = {.task = task};
    bool is_quoted = false;
    const char *at = *line;
    while (*at && (is_quoted || (*at != ' ' && *at != '\t'))) {
        size_t slashes = strspn(at, "\\");
        size_t length = TRW_MAX(slashes, 1);
        if (*at != '"')
            trw_put(&word, at, at[slashes] == '"' ? (slashes + 1) / 2 : length);
        else if (is_quoted && at[1] == '"')
            trw_put(&word, at++, 1);
        else
            is_quoted = !is_quoted;
        at += length;
    }
    *line = at;
    return trw_buffer_text(&word);
}

trw_strings trw_process_begin(trw_task *task, int count, char **arguments)
{
    (void)count, (void)arguments;         // they have lost whatever the system's code page lacks
    SetErrorMode(SEM_FAILCRITICALERRORS); // no dialog for a drive with no disc
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    // Without a buffer, a console would get each byte of a character on its own.
    setvbuf(stdout, NULL, _IOFBF, 16 << 10);
    setvbuf(stderr, NULL, _IOFBF, 16 << 10);
    if (is_console(STD_OUTPUT_HANDLE) || is_console(STD_ERROR_HANDLE)) {
        old_code_page = GetConsoleOutputCP();
        SetConsoleOutputCP(CP_UTF8);
        atexit(restore_console);
    }
    interrupt_event = CreateEventW(NULL, TRUE, FALSE, NULL);
    SetConsoleCtrlHandler(on_interrupt, TRUE);

    const wchar_t *wide = GetCommandLineW();
    const char *line = trw_narrow_text(task, wide, wcslen(wide));
    trw_strings words = {0};
    while (*(line += strspn(line, " \t"))) {
        const char *word = take_word(task, &line);
        trw_append(task, &words, word);
    }
    return words;
}

void trw_return_large_buffers(void)
{
    // The system's heap does so by itself.
}

bool trw_has_own_window(void)
{
    // Started from a terminal of Unix, Wine too gives it a console of its own, but no parent.
    PROCESS_BASIC_INFORMATION process = {0};
    NtQueryInformationProcess(GetCurrentProcess(), ProcessBasicInformation, &process,
                              sizeof process, NULL);
    DWORD sharers[2];
    return process.InheritedFromUniqueProcessId &&
           GetConsoleProcessList(sharers, TRW_COUNT(sharers)) == 1 && GetConsoleWindow() &&
           is_console(STD_OUTPUT_HANDLE);
}

bool trw_errors_go_to_terminal(void)
{
    return is_console(STD_ERROR_HANDLE);
}

void trw_catch_interrupts(void)
{
    catches_interrupts = true;
}

bool trw_is_interrupted(void)
{
    return is_interrupted;
}

void trw_hold_interrupts(void)
{
    catches_interrupts = true;
}

void trw_wait_for_interrupt(void)
{
    WaitForSingleObject(interrupt_event, INFINITE);
}

bool trw_open_browser(trw_task *task, const char *address, bool is_secret)
{
    (void)is_secret; // here no other user can read a program's arguments
    CoInitializeEx(NULL, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE);
    SHELLEXECUTEINFOW request = {.cbSize = sizeof request,
                                 .fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
                                 .lpFile = trw_wide_text(task, address),
                                 .nShow = SW_SHOWNORMAL};
    return ShellExecuteExW(&request);
}

#endif
