#include "report/timer.h"

#include <time.h>

#define PERIOD 0.1 // seconds

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

progress_timer timer_start(double delay)
{
    return (progress_timer){seconds_now() + delay};
}

bool timer_is_due(progress_timer *timer)
{
    if (seconds_now() < timer->next_time)
        return false;
    *timer = timer_start(PERIOD);
    return true;
}
