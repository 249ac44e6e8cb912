#include "samples.h"

sample_set make_all_samples(trw_task *task)
{
    sample_set samples = {0};
#define FAMILY(name) add_##name##_samples(task, &samples);
#include "families.h"
#undef FAMILY
    return samples;
}
