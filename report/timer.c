#include "report/timer.h"

#include "base/os/os.h"

#define PERIOD 0.1 // seconds

progress_timer timer_start(double delay)
{
    return (progress_timer){trw_seconds() + delay};
}

bool timer_is_due(progress_timer *timer)
{
    if (trw_seconds() < timer->next_time)
        return false;
    *timer = timer_start(PERIOD);
    return true;
}
