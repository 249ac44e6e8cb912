// fuzz-seeds FOLDER: writes the fuzzer's first inputs, in a folder for each family.

#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "base/temp_file.h"
#include "seeds.h"

enum { LARGEST_INPUT = 256 << 10 }; // larger ones only slow the search

static void write_input(trw_task *task, const char *folder, const seed *source)
{
    size_t length = strlen(source->name);
    const char *path =
        trw_format_text(task, "%s/%.*s/seed-%zx", folder, (int)strcspn(source->name, "/"),
                        source->name, (size_t)trw_hash(source->name, length));
    trw_temp_file *draft = trw_temp_file_begin(task, path);
    if (!draft || !trw_temp_file_write(task, draft, source->name, length) ||
        !trw_temp_file_write(task, draft, "\n", 1) ||
        !trw_temp_file_write(task, draft, source->bytes.data, source->bytes.size) ||
        !trw_temp_file_publish(task, draft))
        trw_prefix_failure(task, "%s", source->name);
}

int main(int count, char **arguments)
{
    if (count != 2) {
        fputs("usage: fuzz-seeds FOLDER\n", stderr);
        return 2;
    }
    trw_task task = trw_task_begin(NULL);
    seed_list seeds = plant_seeds(&task);
    for (size_t i = 0; i < seeds.count; i++) {
        if (seeds.items[i].bytes.size <= LARGEST_INPUT)
            write_input(&task, arguments[1], &seeds.items[i]);
    }
    if (!trw_ok(&task))
        fprintf(stderr, "fuzz-seeds: %s\n", task.message);
    trw_task_end(&task);
    return trw_ok(&task) ? 0 : 1;
}
