// Prints how many millions of pixels a second one core decodes, for BC1 and then BC3.

#include <stdio.h>
#include <time.h>

#include "art.h"
#include "codec/bcn.h"

enum { SIDE = 1024, RUNS = 200 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(void)
{
    trw_task task = trw_task_begin(NULL);
    trw_picture picture;
    uint8_t *blocks = trw_allocate_raw(&task, (size_t)SIDE * SIDE);
    if (!blocks || !trw_picture_make_direct(&task, &picture, SIDE, SIDE))
        return 1;
    // Noise is the worst case: a block's mode cannot be foreseen.
    random_fill(&(uint64_t){1}, blocks, (size_t)SIDE * SIDE);
    for (trw_bcn kind = TRW_BC1; kind <= TRW_BC3; kind += 2) {
        double best = 1e9;
        for (int run = 0; run < RUNS; run++) {
            double start = now();
            trw_bcn_decode(kind, blocks, &picture);
            double seconds = now() - start;
            best = TRW_MIN(best, seconds);
        }
        printf("%.1f\n", SIDE * SIDE / best / 1e6);
    }
    trw_task_end(&task);
    return 0;
}
