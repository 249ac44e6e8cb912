#include "base/threads.h"

#include <sched.h>

// What the main thread usually gets. Some systems would give the others far less.
enum { STACK_SIZE = 8 << 20 };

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
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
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
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}
