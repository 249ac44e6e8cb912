// Lists the user's files, and tells by the record which are untouched.

#include "base/hasher.h"
#include "base/path.h"
#include "base/text.h"
#include "job/names.h"
#include "job/pack/steps.h"
#include "job/pack/zipped_edits.h"
#include "job/record_file.h"
#include "job/record_json_in.h"

typedef struct collection {
    trw_pack *job;
    trw_map is_open;     // by a folder's identity, whether it is being listed: against loops
    uint64_t mod_folder; // its identity, or 0
    uint64_t folder_count;
    trw_map own_outputs; // of an earlier `pack` into this very folder, by name
} collection;

// ---- A folder ----

static bool is_own_output(const collection *state, const trw_user_file *file)
{
    size_t hash = trw_map_get(&state->own_outputs, trw_hash_ignoring_case(file->name));
    return hash != TRW_ABSENT && hash == (size_t)trw_hash_source(state->job->task, file->bytes) / 2;
}

static bool is_a_mod(trw_task *task, const char *folder, const trw_disk_items *items)
{
    size_t at = 0;
    while (at < items->count && strcmp(items->items[at].name, TRW_RECORD_NAME) != 0)
        at++;
    if (at == items->count)
        return false;
    trw_task attempt = trw_task_begin(task);
    trw_record record;
    bool is_mod = trw_record_load(&attempt, folder, &record) && record.mods.count > 0 &&
                  record.outputs.count == 0;
    trw_task_end(&attempt);
    return is_mod;
}

// Such a folder may hold edits, whatever else was put there.
static bool is_part_of_game(trw_task *task, const trw_pack *job, const char *name)
{
    trw_task attempt = trw_task_begin(&job->call->session->task);
    const trw_node *node = trw_node_at_path(&attempt, job->call->session, name);
    return trw_task_abandon(task, &attempt) && node;
}

static void list_folder(collection *state, const char *folder, const char *prefix);

static void add_item(trw_task *scratch, collection *state, trw_user_file file,
                     const trw_disk_item *item)
{
    trw_pack *job = state->job;
    trw_task *task = job->task;
    if (item->kind == TRW_DISK_FOLDER) {
        if (trw_map_get(&state->is_open, item->identity) == true ||
            (item->identity == state->mod_folder && !is_part_of_game(scratch, job, file.name)) ||
            !trw_within_limit(task, TRW_LIMIT_MEMBERS, ++state->folder_count))
            return;
        trw_map_set(task, &state->is_open, item->identity, true);
        list_folder(state, file.origin, trw_format_text(scratch, "%s/", file.name));
        trw_map_set(task, &state->is_open, item->identity, false);
        return;
    }
    file.name = trw_format_text(task, "%s", file.name);
    file.origin = trw_format_text(task, "%s", file.origin);
    if (item->kind == TRW_DISK_FILE)
        file.bytes = trw_disk_open_later(task, file.origin, item->size);
    else
        file.problem =
            item->kind == TRW_DISK_OTHER
                ? "this is a pipe or a device, and no file"
                : trw_format_text(task, "this %scannot be read: %s", item->is_link ? "link " : "",
                                  trw_error_text(item->error));
    if (trw_ok(task) && !(file.bytes && is_own_output(state, &file)))
        trw_add_user_file(job, file);
}

static void list_folder(collection *state, const char *folder, const char *prefix)
{
    trw_pack *job = state->job;
    trw_task scratch = trw_task_begin(job->task);
    trw_disk_items items = {0};
    if (!trw_disk_list(&scratch, folder, &items) && scratch.status == TROWEL_SYSTEM && *prefix) {
        const char *name = trw_copy_text(job->task, prefix, strlen(prefix) - 1);
        trw_add_user_file(
            job, (trw_user_file){name, trw_format_text(job->task, "%s", folder),
                                 .problem = trw_format_text(job->task, "%s", scratch.message)});
        trw_clear_failure(&scratch);
        items.count = 0;
    }
    if (state->folder_count > 0 && is_a_mod(&scratch, folder, &items) &&
        !is_part_of_game(&scratch, job, prefix))
        items.count = 0;
    for (size_t i = 0; i < items.count && trw_ok(&scratch) && trw_ok(job->task); i++) {
        const trw_disk_item *item = &items.items[i];
        trw_task each = trw_task_begin(&scratch);
        trw_user_file file = {trw_format_text(&each, "%s%s", prefix, item->name),
                              trw_format_text(&each, "%s/%s", folder, item->name),
                              .identity = item->identity, .version = trw_disk_version(item)};
        bool is_original = item->kind != TRW_DISK_MISSING &&
                           trw_is_read_file(job->call->session->tree, item->identity);
        if (!is_original && !trw_is_left_out(&each, job, &file))
            add_item(&each, state, file, item);
        trw_task_join(&scratch, &each);
    }
    trw_task_join(job->task, &scratch);
}

static bool holds(trw_task *task, const char *folder, const char *name)
{
    return trw_disk_look(task, trw_format_text(task, "%s/%s", folder, name)).kind !=
           TRW_DISK_MISSING;
}

static bool is_output_folder(trw_task *task, const trowel *session, const char *folder)
{
    return holds(task, folder, TRW_RECORD_NAME) ||
           holds(task, folder, session->disk_inputs.items->node->name);
}

// "work/game.cue" and "work/game.cue/MENU" do as well as "work". Gives the end of `real` that lies
// below the folder that `convert` wrote into, or "".
static const char *find_inner_path(trw_task *task, const trowel *session, const char *real)
{
    for (const char *path = real; *path && !is_output_folder(task, session, path);) {
        const char *name = trw_base_name(path);
        if (trw_disk_input_of(task, session, name))
            return real + (name - path);
        path = trw_copy_text(task, path, name > path ? (size_t)(name - path) - 1 : 0);
    }
    return "";
}

static void note_own_outputs(collection *state)
{
    const trw_recorded_games *mods = &state->job->record.mods;
    for (size_t m = 0; m < mods->count; m++) {
        for (size_t i = 0; i < mods->items[m].files.count; i++) {
            const trw_hashed_file *file = &mods->items[m].files.items[i];
            trw_map_set(state->job->task, &state->own_outputs, trw_hash_ignoring_case(file->file),
                        (size_t)file->hash / 2);
        }
    }
}

// ---- What nobody touched is not decoded ----

static bool has_recorded_hash(trw_task *task, const trw_user_file *file)
{
    return trw_hash_source(task, file->bytes) == file->recorded->hash;
}

static bool is_known_as_untouched(trw_task *task, trw_known_files *known, const trw_user_file *file)
{
    uint64_t key = trw_hash_pair(file->version, file->recorded->hash);
    trw_lock_acquire(&known->lock);
    size_t answer = trw_map_get(&known->is_untouched, key);
    trw_lock_release(&known->lock);
    if (answer != TRW_ABSENT)
        return answer;
    bool is_untouched = has_recorded_hash(task, file);
    trw_lock_acquire(&known->lock);
    if (trw_ok(task))
        trw_map_set(&known->task, &known->is_untouched, key, is_untouched);
    trw_lock_release(&known->lock);
    return is_untouched;
}

static void compare_with_record(trw_task *task, trw_pack *job, trw_user_file *file)
{
    file->recorded = trw_record_find(&job->record, file->name);
    if (!file->recorded || !file->bytes)
        return;
    if (file->version && file->version == file->recorded->fingerprint)
        file->is_untouched = true;
    else
        file->is_untouched = job->known_files && file->version
                                 ? is_known_as_untouched(task, job->known_files, file)
                                 : has_recorded_hash(task, file);
}

bool trw_pack_collect_zip(trw_pack *job, const char *name, const trw_source *zip)
{
    return trw_list_zipped_edits(job, name, zip) &&
           trw_for_each_user_file(job, compare_with_record);
}

bool trw_pack_collect_folder(trw_pack *job, const char *folder)
{
    trw_task *task = job->task;
    trw_disk_item top = trw_disk_look(task, folder);
    if (top.kind == TRW_DISK_FILE && trw_has_extension(folder, "zip"))
        return trw_pack_collect_zip(job, folder, trw_disk_open(task, folder));
    if (top.kind != TRW_DISK_FOLDER)
        return trw_fail(task, TROWEL_NOT_FOUND,
                        "%s is not a folder; give the one that `convert` or `extract` wrote into, "
                        "or a zip of it",
                        folder);
    folder = trw_path_tidy(task, folder);
    const char *real = trw_disk_real_path(task, folder);
    if (!real)
        return false;
    const char *inner = find_inner_path(task, job->call->session, real);
    job->record_folder =
        *inner ? trw_format_text(task, "%.*s.", (int)(inner - real), real) : folder;
    if (!trw_record_load(task, job->record_folder, &job->record))
        return false;
    collection state = {.job = job};
    trw_map_set(task, &state.is_open, top.identity, true);
    state.mod_folder = job->folder.path ? trw_disk_look(task, job->folder.path).identity : 0;
    note_own_outputs(&state);
    list_folder(&state, folder, *inner ? trw_format_text(task, "%s/", inner) : "");
    return trw_for_each_user_file(job, compare_with_record);
}

// ---- A list in memory ----

bool trw_pack_collect_list(trw_pack *job, const trowel_edit *edits, size_t count)
{
    trw_task *task = job->task;
    for (size_t i = 0; i < count && trw_ok(task); i++) {
        if (!edits[i].name || (!edits[i].data && edits[i].size))
            return trw_fail(task, TROWEL_BAD_REQUEST, "edit %zu lacks its name or its data", i);
        trw_bytes bytes = {edits[i].data, edits[i].size};
        const char *name = trw_path_tidy(task, edits[i].name);
        trw_user_file file = {name, edits[i].name, .bytes = trw_memory_source(task, bytes)};
        if (strcmp(name, TRW_RECORD_NAME) == 0 && !trw_read_record(task, bytes, &job->record))
            return trw_prefix_failure(task, TRW_RECORD_NAME);
        trw_offer_user_file(job, file);
    }
    return trw_for_each_user_file(job, compare_with_record);
}
