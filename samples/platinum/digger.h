// Digger, the demo disc's robot, who carries a trowel.

#ifndef SAMPLES_PLATINUM_DIGGER_H
#define SAMPLES_PLATINUM_DIGGER_H

#include "samples.h"

// Adds NAME.dat and its companions to a list.
void add_digger(trw_task *task, sample_list *list, const char *folder, const char *name);

#endif
