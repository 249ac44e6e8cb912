#include "seeds.h"

#include <string.h>

#include "base/memory_disk.h"
#include "base/text.h"
#include "edits.h"

size_t read_count;
size_t first_failing_read;

typedef struct planted {
    trw_source source;
    const uint8_t *data;
} planted;

static bool read_planted(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                         size_t size)
{
    if (++read_count >= first_failing_read && first_failing_read)
        return trw_fail(task, TROWEL_SYSTEM, "cannot read: the disk has gone bad");
    memcpy(out, ((const planted *)source)->data + offset, size);
    return true;
}

void plant_file(trw_task *task, trw_disk *disk, const char *path, trw_bytes bytes)
{
    planted file = {{.size = bytes.size, .read = read_planted}, bytes.data};
    const trw_source *source = trw_copy(task, &file, sizeof file);
    if (source && !trw_memory_disk_put(task, disk, path, source))
        trw_prefix_failure(task, "a seed");
}

static void plant_list(trw_task *task, seed_list *seeds, trw_disk *disk, const char *prefix,
                       const sample_list *list)
{
    for (const sample *each = list->items; each < list->items + list->count; each++) {
        const char *name = trw_format_text(task, "%s%s", prefix, each->path);
        seed added = {name, trw_format_text(task, "/seeds/%s", name), each->bytes, .disk = disk};
        plant_file(task, disk, added.file, added.bytes);
        trw_append(task, seeds, added);
    }
}

// The halves of a pair have one stem.
static trowel_strings with_companions(trw_task *task, const seed_list *seeds, const seed *subject)
{
    TRW_LIST(const char *) files = {0};
    const char *stem = trw_stem(task, subject->name);
    for (const seed *each = seeds->items; each < seeds->items + seeds->count; each++) {
        if (trw_same_ignoring_case(trw_stem(task, each->name), stem))
            trw_append(task, &files, each->file);
    }
    return (trowel_strings){files.items, files.count};
}

seed_list plant_seeds(trw_task *task)
{
    seed_list seeds = {0};
    sample_set samples = make_all_samples(task);
    trw_disk *disk = trw_memory_disk(task, NULL);
    if (!disk)
        return seeds;
    plant_list(task, &seeds, disk, "", &samples.extra);
    plant_list(task, &seeds, disk, "demo/", &samples.demo);
    for (size_t i = 0; i < seeds.count; i++)
        seeds.items[i].inputs = with_companions(task, &seeds, &seeds.items[i]);
    task->disk = disk;
    plant_edits(task, &seeds);
    task->disk = NULL;
    return seeds;
}
