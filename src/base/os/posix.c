#define _GNU_SOURCE 1 // NOLINT(bugprone-reserved-identifier)

#include "base/os/os.h"

#ifndef _WIN32

#include <locale.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/threads.h"

#ifdef __APPLE__
#include <xlocale.h>
#define UTF8_LOCALE "UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

const char *trw_error_text(int error)
{
    return strerror(error);
}

const char *trw_temporary_folder(trw_task *task)
{
    const char *chosen = getenv("TMPDIR");
    return trw_format_text(task, "%s", chosen && *chosen ? chosen : "/tmp");
}

const char *trw_home_folder(trw_task *task)
{
    (void)task;
    return getenv("HOME");
}

trw_strings trw_drives(trw_task *task)
{
    trw_strings drives = {0};
    trw_append(task, &drives, "/");
    return drives;
}

trw_shell trw_user_shell(void)
{
    return TRW_SHELL_POSIX;
}

unsigned trw_process_id(void)
{
    return (unsigned)getpid();
}

double trw_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool trw_random_bytes(void *out, size_t size)
{
    return getentropy(out, size) == 0;
}

void trw_with_utf8_locale(void (*run)(void *), void *context)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, UTF8_LOCALE, NULL);
    locale_t before = uselocale(utf8); // NULL changes nothing
    run(context);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
}

// ---- Threads ----

void trw_lock_acquire(trw_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
}

void trw_lock_release(trw_lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

void trw_lock_wait(trw_lock *lock)
{
    pthread_cond_wait(&lock->changed, &lock->mutex);
}

void trw_lock_wake_all(trw_lock *lock)
{
    pthread_cond_broadcast(&lock->changed);
}

bool trw_thread_start(trw_thread *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, TRW_STACK_MIB << 20);
    bool has_started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}

void trw_thread_join(trw_thread thread)
{
    pthread_join(thread, NULL);
}

unsigned trw_core_count(void)
{
#ifdef __linux__
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
#else
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores > 0 ? (unsigned)cores : 1;
#endif
}

#endif
