#define _GNU_SOURCE 1 // NOLINT(bugprone-reserved-identifier)

#include "base/os/process.h"

#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#ifdef __APPLE__
extern char **environ;
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif

trw_strings trw_process_begin(trw_task *task, int count, char **arguments)
{
    (void)task;
#ifdef __GLIBC__
    // The first write to a fresh page costs ten copies, so freed buffers stay for the next asset.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
    signal(SIGXFSZ, SIG_IGN); // a write past a quota then fails with a message
    return (trw_strings){.items = (const char **)arguments, .count = (size_t)count};
}

void trw_return_large_buffers(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

bool trw_has_own_window(void)
{
    return false;
}

bool trw_errors_go_to_terminal(void)
{
    return isatty(STDERR_FILENO);
}

// ---- Interrupts ----

static _Atomic bool is_interrupted;

static void note_interrupt(int signal_number)
{
    (void)signal_number;
    is_interrupted = true;
}

void trw_catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = note_interrupt,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    // A terminal that closes sends this twice, and under nohup it is to be ignored.
    action.sa_flags = SA_RESTART;
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
}

bool trw_is_interrupted(void)
{
    return is_interrupted;
}

static sigset_t interrupts(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    return set;
}

void trw_hold_interrupts(void)
{
    sigset_t set = interrupts();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

void trw_wait_for_interrupt(void)
{
    sigset_t set = interrupts();
    sigwait(&set, &(int){0});
}

// ---- The browser ----

// It gets a process group of its own, so that it outlives Ctrl-C, and no say on our output.
static bool spawn_browser(const char *address)
{
    char *arguments[] = {OPENER, (char *)address, NULL};
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    int failure = posix_spawnp(NULL, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return !failure;
}

static char link_file[PATH_MAX];

static void remove_link_file(void)
{
    unlink(link_file);
}

bool trw_open_browser(trw_task *task, const char *address, bool is_secret)
{
    if (!is_secret)
        return spawn_browser(address);
    // Other users can read a program's arguments. So the browser gets a page that only we can
    // read, and that leads on to the address.
    snprintf(link_file, sizeof link_file, "%s/trowel-XXXXXX.html", trw_temporary_folder(task));
    int file = mkstemps(link_file, strlen(".html"));
    if (file < 0)
        return false;
    atexit(remove_link_file);
    dprintf(file, "<!doctype html><meta http-equiv=refresh content=\"0;url=%s\">\n", address);
    return close(file) == 0 && spawn_browser(link_file);
}

#endif
