// make-samples FOLDER: writes the demo disc, its files loose, and the further variants.

#include <stdio.h>

#include "base/temp_file.h"
#include "codec/cd_sector.h"
#include "disc/iso.h"

static void write_file(trw_task *task, const char *folder, const char *name, trw_bytes bytes)
{
    trw_temp_file *temp = trw_temp_file_begin(task, trw_format_text(task, "%s/%s", folder, name));
    if (!temp || !trw_temp_file_write(task, temp, bytes.data, bytes.size) ||
        !trw_temp_file_publish(task, temp))
        trw_prefix_failure(task, "%s", name);
}

static void write_list(trw_task *task, const char *folder, const sample_list *list)
{
    for (size_t i = 0; i < list->count && trw_ok(task); i++)
        write_file(task, folder, list->items[i].path, list->items[i].bytes);
}

int main(int count, char **arguments)
{
    if (count != 2) {
        fputs("usage: make-samples FOLDER\n", stderr);
        return 2;
    }
    const char *folder = arguments[1];
    trw_task task = trw_task_begin(NULL);
    sample_set samples = make_all_samples(&task);
    write_list(&task, trw_format_text(&task, "%s/demo", folder), &samples.demo);
    write_list(&task, trw_format_text(&task, "%s/extra", folder), &samples.extra);
    trw_bytes iso = make_iso(&task, "TROWEL_DEMO", &samples.demo);
    write_file(&task, folder, "demo.bin", make_raw_image(&task, iso, 2, TRW_CD_RAW_SIZE));
    write_file(&task, folder, "demo.cue", make_cue_sheet(&task, "demo.bin"));
    if (!trw_ok(&task))
        fprintf(stderr, "make-samples: %s\n", task.message);
    trw_task_end(&task);
    return trw_ok(&task) ? 0 : 1;
}
