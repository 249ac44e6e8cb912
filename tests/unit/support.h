// What every unit test needs.

#ifndef TESTS_UNIT_SUPPORT_H
#define TESTS_UNIT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "art.h"
#include "base/task.h"

// A test that finds a fresh task in *state: `trw_task *task = *state;`.
#define task_test(function) cmocka_unit_test_setup_teardown(function, begin_task, end_task)
int begin_task(void **state);
int end_task(void **state);

void assert_ok(const trw_task *task);
// The task has failed so, with `words` in its message. This clears the failure.
void assert_failure(trw_task *task, trowel_status status, const char *words);

#define BYTES(...) ((trw_bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})

#endif
