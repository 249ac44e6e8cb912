// Metal Gear Rising: a robot for the demo disc, and a small file for every variant.

#include "platinum/digger.h"

void add_rising_samples(trw_task *task, sample_set *samples)
{
    add_digger(task, &samples->demo, "PL", "digger");
}
