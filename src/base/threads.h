// Threads of the operating system.

#ifndef TRW_BASE_THREADS_H
#define TRW_BASE_THREADS_H

#include <pthread.h>

#include "base/basics.h"

// A mutex, with a condition to wait on while holding it.
typedef struct trw_lock {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} trw_lock;

// clang-format off
#define TRW_STATIC_LOCK_INIT {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}
// clang-format on
#define TRW_LOCK_INIT ((trw_lock)TRW_STATIC_LOCK_INIT)

void trw_lock_acquire(trw_lock *lock);
void trw_lock_release(trw_lock *lock);
void trw_lock_wait(trw_lock *lock);
void trw_lock_wake_all(trw_lock *lock);

typedef pthread_t trw_thread;

TRW_MUST_USE bool trw_thread_start(trw_thread *thread, void *(*run)(void *), void *argument);
void trw_thread_join(trw_thread thread);
unsigned trw_core_count(void);

#endif
