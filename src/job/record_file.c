#include "job/record_file.h"

#include "base/path.h"
#include "base/temp_file.h"
#include "job/record_json.h"
#include "job/record_json_in.h"

static bool load(trw_task *task, const char *path, trw_record *record,
                 bool (*read)(trw_task *task, trw_bytes text, trw_record *record))
{
    if (trw_disk_look(task, path).kind == TRW_DISK_MISSING)
        return trw_ok(task);
    trw_task scratch = trw_task_begin(task);
    trw_bytes text = trw_disk_load(&scratch, path);
    if (text.data)
        read(task, text, record);
    trw_task_join(task, &scratch);
    if (task->status == TROWEL_BROKEN)
        return trw_prefix_failure(task, "%s is damaged; delete it, which harms no edit", path);
    return trw_prefix_failure(task, "%s", path);
}

bool trw_record_load(trw_task *task, const char *folder, trw_record *record)
{
    *record = (trw_record){0};
    if (load(task, trw_path_join(task, folder, TRW_RECORD_NAME), record, trw_read_record) &&
        load(task, trw_path_join(task, folder, TRW_JOURNAL_NAME), record, trw_read_journal))
        return true;
    *record = (trw_record){0};
    return false;
}

bool trw_record_load_to_write(trw_task *task, const char *folder, trw_record *record)
{
    return trw_record_load(task, folder, record) ||
           (task->status == TROWEL_BROKEN && task->options->force && trw_warn_and_continue(task));
}

static bool write_record(trw_task *task, const char *path, const trw_record *record)
{
    trw_buffer json = {.task = task};
    trw_temp_file *file = trw_temp_file_begin(task, path);
    if (!file)
        return false;
    // Only a mod is synced. Syncing the record of other files would wait for many of them.
    if (record->mods.count > 0)
        trw_temp_file_make_durable(file);
    trw_put_record(&json, record, file);
    return trw_temp_file_write(task, file, json.data, json.size) &&
           trw_temp_file_publish(task, file);
}

bool trw_record_save(trw_task *task, const char *folder, const trw_record *record)
{
    trw_task scratch = trw_task_begin(task);
    const char *path = trw_path_join(&scratch, folder, TRW_RECORD_NAME);
    bool is_empty = record->outputs.count + record->skipped.count + record->mods.count == 0;
    bool is_saved =
        (is_empty ? trw_disk_remove(&scratch, path) : write_record(&scratch, path, record)) &&
        trw_disk_remove(&scratch, trw_path_join(&scratch, folder, TRW_JOURNAL_NAME));
    return trw_task_join(task, &scratch) && is_saved;
}
