// Keeps reports of progress from coming too often.

#ifndef REPORT_TIMER_H
#define REPORT_TIMER_H

#include <stdbool.h>

typedef struct progress_timer {
    double next_time;
} progress_timer;

// Work that ends within `delay` seconds reports nothing.
progress_timer timer_start(double delay);
// After the delay, this is true ten times a second.
bool timer_is_due(progress_timer *timer);

#endif
