// Prints the seconds that one core takes to open a file and decode all its assets, with no export.

#include <malloc.h>
#include <stdio.h>
#include <time.h>

#include "job/call.h"
#include "tree/open.h"

enum { RUNS = 200 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool decode_all(const char *path)
{
    trowel *session;
    if (trowel_open(&session, (trowel_strings){&path, 1}, &(trowel_options){.threads = 1}, NULL))
        return false;
    trw_task task = trw_task_begin(&session->task);
    const trw_file *file = trw_node_open(&task, session->inputs.items->node);
    for (size_t i = 0; file && i < file->entries.count; i++) {
        const trw_entry *entry = &file->entries.items[i];
        if (entry->kind != TROWEL_FILE && !trw_file_decode(&task, file, entry, &(trw_asset){0}))
            break;
    }
    trw_task_end(&task);
    trowel_close(session);
    return trw_ok(&task);
}

int main(int count, char **arguments)
{
    // As in the program, where each file of a disc reuses the memory of the last.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    double best = 1e9;
    for (int run = 0; run < RUNS; run++) {
        double start = now();
        if (count != 2 || !decode_all(arguments[1]))
            return 1;
        double seconds = now() - start;
        best = TRW_MIN(best, seconds);
    }
    printf("%.6f\n", best);
    return 0;
}
