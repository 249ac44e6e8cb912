#include "seeds.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/temp_file.h"
#include "base/text.h"
#include "edits.h"

void overwrite_file(const char *path, trw_bytes bytes)
{
    FILE *file = fopen(path, "wb");
    if (!file || (bytes.size && fwrite(bytes.data, bytes.size, 1, file) != 1) ||
        fclose(file) != 0) {
        perror(path);
        abort();
    }
}

static int remove_item(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void remove_folder(void *path)
{
    nftw(path, remove_item, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *make_temporary_folder(trw_task *task)
{
    const char *parent = getenv("TMPDIR");
    char *path = (char *)trw_format_text(task, "%s/trowel-XXXXXX", parent ? parent : P_tmpdir);
    if (trw_ok(task) && !mkdtemp(path))
        trw_set_failure(task, TROWEL_SYSTEM, "cannot make %s", path);
    return trw_ok(task) && trw_defer(task, remove_folder, path) ? path : "";
}

static void plant_list(trw_task *task, seed_list *seeds, const char *folder, const char *prefix,
                       const sample_list *list)
{
    for (const sample *each = list->items; each < list->items + list->count; each++) {
        const char *name = trw_format_text(task, "%s%s", prefix, each->path);
        seed added = {name, trw_format_text(task, "%s/%s", folder, name), each->bytes,
                      .scratch = trw_format_text(task, "%s/scratch", folder)};
        trw_temp_file *draft = trw_temp_file_begin(task, added.file);
        if (draft && trw_temp_file_write(task, draft, each->bytes.data, each->bytes.size) &&
            trw_temp_file_publish(task, draft))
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
    const char *folder = make_temporary_folder(task);
    plant_list(task, &seeds, folder, "", &samples.extra);
    plant_list(task, &seeds, folder, "demo/", &samples.demo);
    for (size_t i = 0; i < seeds.count; i++)
        seeds.items[i].inputs = with_companions(task, &seeds, &seeds.items[i]);
    plant_edits(task, &seeds, folder);
    return seeds;
}
