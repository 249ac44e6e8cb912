// Digger, the demo disc's robot, who carries a trowel.

#ifndef SAMPLES_PLATINUM_DIGGER_H
#define SAMPLES_PLATINUM_DIGGER_H

#include "samples.h"

void add_digger(trw_task *task, sample_list *list);

#endif
