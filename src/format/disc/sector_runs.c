#include "format/disc/sector_runs.h"

#include "base/sort.h"

void trw_add_run(trw_task *task, trw_sector_runs *runs, trw_sector_run run)
{
    trw_sector_run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (last && last->first < run.first && last->first + last->count == run.first)
        last->count += run.count;
    else
        trw_append(task, runs, run);
}

static int compare_runs(const void *a, const void *b)
{
    uint64_t first = ((const trw_sector_run *)a)->first;
    uint64_t second = ((const trw_sector_run *)b)->first;
    return (first > second) - (first < second);
}

trw_sector_runs trw_other_sectors(trw_task *task, const trw_data_track *track,
                                  trw_sector_runs *taken)
{
    trw_sector_runs others = {0};
    if (!trw_append(task, taken, (trw_sector_run){track->sector_count, 1}))
        return others;
    trw_sort(taken->items, taken->count, sizeof *taken->items, compare_runs);
    uint64_t next = 0;
    for (const trw_sector_run *run = taken->items; next < track->sector_count; run++) {
        if (run->first > next)
            trw_append(task, &others, (trw_sector_run){next, run->first - next});
        next = TRW_MAX(next, run->first + run->count);
    }
    return others;
}

trw_range *trw_data_of_runs(trw_task *task, const trw_data_track *track,
                            const trw_sector_runs *runs)
{
    trw_range *ranges = trw_new(task, trw_range, runs->count);
    for (size_t i = 0; ranges && i < runs->count; i++)
        ranges[i] = (trw_range){track->data, runs->items[i].first * TRW_CD_DATA_SIZE,
                                runs->items[i].count * TRW_CD_DATA_SIZE};
    return ranges;
}
