// A zip of a folder of edits does as well as the folder.

#include "job/pack/zipped_edits.h"

#include "base/memory_disk.h"
#include "base/path.h"
#include "base/text.h"
#include "job/names.h"
#include "job/open_session.h"
#include "job/pack/own_files.h"
#include "job/record_file.h"
#include "job/record_json_in.h"
#include "tree/open.h"

#define ZIP_PATH "/edits.zip"

typedef struct unzipping {
    trw_pack *job;
    trw_task *task; // of the zip's own session
    const char *zip_name;
} unzipping;

// The zip may hold "work/game.cue" in place of "game.cue".
static const trw_node *find_top_folder(const unzipping *state, const trw_node *folder)
{
    trw_nodes children = trw_node_children(state->task, folder);
    const trw_node *only = NULL;
    size_t folder_count = 0;
    for (size_t i = 0; i < children.count; i++) {
        const trw_node *child = children.items[i];
        if (trw_same_ignoring_case(child->name, TRW_RECORD_NAME) ||
            trw_disk_input_of(state->task, state->job->call->session, child->name))
            return folder;
        if (child->kind == TROWEL_FOLDER &&
            !trw_is_system_file(state->task, trw_format_text(state->task, "%s/x", child->name))) {
            only = child;
            folder_count++;
        }
    }
    return folder_count == 1 ? find_top_folder(state, only) : NULL;
}

static void read_record(const unzipping *state, const trw_source *record)
{
    const uint8_t *text = trw_source_load(state->task, record, 0, record->size);
    if (text && !trw_read_record(state->job->task, (trw_bytes){text, (size_t)record->size},
                                 &state->job->record))
        trw_prefix_failure(state->job->task, "%s/" TRW_RECORD_NAME, state->zip_name);
}

static void add_members(const unzipping *state, const trw_node *folder, const char *prefix)
{
    trw_task *memory = state->job->task;
    trw_nodes children = trw_node_children(state->task, folder);
    for (size_t i = 0; i < children.count && trw_ok(memory); i++) {
        const trw_node *child = children.items[i];
        const char *name = trw_path_join(memory, prefix, child->name);
        if (child->kind == TROWEL_FOLDER) {
            add_members(state, child, name);
            continue;
        }
        trw_user_file file = {name, trw_path_join(memory, state->zip_name, name),
                              .bytes = trw_borrowed_bytes(memory, child)};
        if (file.bytes && trw_same_ignoring_case(name, TRW_RECORD_NAME))
            read_record(state, file.bytes);
        trw_offer_user_file(state->job, file);
    }
}

bool trw_list_zipped_edits(trw_pack *job, const char *name, const trw_source *zip)
{
    trw_task *task = job->task;
    const trw_disk *own_disk = task->disk;
    trw_disk *disk = trw_memory_disk(task, NULL);
    if (!zip || !disk || !trw_memory_disk_put(task, disk, ZIP_PATH, zip))
        return false;
    trowel_options options = {.as = "zip", .threads = 1, .limits = task->options->limits};
    task->disk = disk;
    const trowel *session = trw_session_on(task, ZIP_PATH, &options);
    task->disk = own_disk;
    if (!session)
        return false;

    trw_task reading = trw_task_begin(&session->task);
    unzipping state = {job, &reading, name};
    const trw_node *root = session->inputs.items->node;
    const trw_node *top = find_top_folder(&state, root);
    add_members(&state, top ? top : root, "");
    trw_prefix_failure(&reading, "%s cannot be read as a zip of edits", name);
    return trw_task_join(task, &reading) && trw_sort_user_files(job);
}
