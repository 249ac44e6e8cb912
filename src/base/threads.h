// Threads of the operating system.

#ifndef TRW_BASE_THREADS_H
#define TRW_BASE_THREADS_H

#include "base/basics.h"

// A lock is a mutex, with a condition to wait on while holding it.
// clang-format off
#ifdef _WIN32
typedef struct trw_lock { void *mutex, *changed; } trw_lock;
#define TRW_STATIC_LOCK_INIT {NULL, NULL}
typedef struct trw_thread_state *trw_thread;
#else
#include <pthread.h>
typedef struct trw_lock { pthread_mutex_t mutex; pthread_cond_t changed; } trw_lock;
#define TRW_STATIC_LOCK_INIT {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}
typedef pthread_t trw_thread;
#endif
// clang-format on
#define TRW_LOCK_INIT ((trw_lock)TRW_STATIC_LOCK_INIT)

void trw_lock_acquire(trw_lock *lock);
void trw_lock_release(trw_lock *lock);
void trw_lock_wait(trw_lock *lock);
void trw_lock_wake_all(trw_lock *lock);

TRW_MUST_USE bool trw_thread_start(trw_thread *thread, void *(*run)(void *), void *argument);
void trw_thread_join(trw_thread thread);
unsigned trw_core_count(void);

#endif
