// The mod on disk. Its files have temporary names until all have been read back, and its record
// tells a later run which files are Trowel's own.

#include "base/hasher.h"
#include "base/path.h"
#include "base/text.h"
#include "job/names.h"
#include "job/pack/mod_files.h"
#include "job/pack/patch_file.h"
#include "job/pack/steps.h"
#include "job/record_file.h"
#include "tree/open.h"

static const char *path_of(trw_task *task, const trw_pack *job, const char *name)
{
    return job->folder.path ? trw_format_text(task, "%s/%s", job->folder.path, name) : name;
}

bool trw_pack_name_files(trw_pack *job)
{
    trw_task *task = job->task;
    trw_map names = {0};
    for (size_t i = 0; i < job->mod_files.count; i++) {
        trw_mod_file *file = &job->mod_files.items[i];
        if (!file->is_wanted)
            continue;
        file->name = trw_mod_file_name(task, job, file);
        job->bytes_to_write += file->old->size;
        if (trw_map_add(task, &names, trw_hash(file->name, strlen(file->name)), i) != i)
            return trw_fail(task, TROWEL_REFUSED,
                            "two files called %s would change; pack into a folder that holds both",
                            file->name);
    }
    return trw_ok(task);
}

// ---- What is there already ----

static uint64_t key_of(const char *name, uint64_t hash)
{
    return trw_hash_ignoring_case(name) ^ hash;
}

static bool open_folder(trw_pack *job)
{
    trw_task *task = job->task;
    bool is_there =
        job->folder.path && trw_disk_look(task, job->folder.path).kind == TRW_DISK_FOLDER;
    bool writes = !(job->flags & TROWEL_DRY_RUN) && (is_there || job->mod_files.count > 0);
    if (writes && !trw_output_prepare(task, &job->folder))
        return false;
    if (is_there && !trw_record_load_to_write(task, job->folder.path, &job->earlier))
        return false;
    for (size_t m = 0; m < job->earlier.mods.count; m++) {
        const trw_recorded_game *mod = &job->earlier.mods.items[m];
        for (size_t i = 0; i < mod->files.count; i++)
            trw_map_set(task, &job->own_files,
                        key_of(mod->files.items[i].file, mod->files.items[i].hash), i);
    }
    return trw_ok(task);
}

// This is seldom asked, so the map is made only then.
static bool is_among_edits(trw_pack *job, uint64_t identity)
{
    trw_map *known = &job->user_file_by_identity;
    for (size_t i = known->count ? job->user_files.count : 0; i < job->user_files.count; i++)
        trw_map_set(job->task, known, job->user_files.items[i].identity, i);
    return trw_map_get(known, identity) != TRW_ABSENT;
}

// Fails if the file may not be replaced or removed. `wanted` is what it would become, or NULL.
static uint64_t require_own(trw_task *task, trw_pack *job, const char *name,
                            const trw_disk_item *there, const trw_source *wanted)
{
    const char *path = path_of(task, job, name);
    if (there->kind != TRW_DISK_FILE)
        return trw_fail(task, TROWEL_SYSTEM, "cannot write %s: it is there, and is no file", path);
    if (trw_is_an_input(task, &job->folder, path, there))
        return trw_fail(task, TROWEL_BAD_REQUEST,
                        "%s is the original, which is never overwritten; choose another folder",
                        path);
    const trw_source *old = trw_disk_open(task, path);
    uint64_t hash = trw_hash_source(task, old);
    if (!old || trw_map_get(&job->own_files, key_of(name, hash)) != TRW_ABSENT)
        return hash;
    if (is_among_edits(job, there->identity))
        return trw_fail(
            task, TROWEL_BAD_REQUEST,
            "%s is among your edits, which are never overwritten; choose another folder", path);
    if (!task->options->force && !(wanted && trw_same_bytes(task, old, wanted)))
        trw_set_failure(task, TROWEL_SYSTEM,
                        "%s is not as `pack` left it and is left alone, so nothing is written; "
                        "move it away, or choose another folder",
                        path);
    return hash;
}

// A record may come from anywhere.
static bool stays_in_folder(const char *name)
{
    return *name && !trw_is_slash(*name) && !strchr(name, ':') && !trw_climbs_out(name);
}

// Those of an earlier run that this one does not write again, as after an edit was undone.
static bool find_leftovers(trw_pack *job)
{
    trw_task *task = job->task;
    const trw_recorded_game *earlier = trw_find_game(&job->earlier.mods, job->mod.name);
    trw_map names = {0};
    for (size_t i = 0; i < job->mod_files.count; i++) {
        if (job->mod_files.items[i].is_wanted)
            trw_map_set(task, &names, trw_hash_ignoring_case(job->mod_files.items[i].name), 0);
    }
    for (size_t i = 0; earlier && i < earlier->files.count && trw_ok(task); i++) {
        const char *name = earlier->files.items[i].file;
        if (!stays_in_folder(name) ||
            trw_map_add(task, &names, trw_hash_ignoring_case(name), i + 1) != i + 1)
            continue;
        trw_task scratch = trw_task_begin(task);
        trw_disk_item there = trw_disk_look(&scratch, path_of(&scratch, job, name));
        if (there.kind == TRW_DISK_FILE) {
            require_own(&scratch, job, name, &there, NULL);
            trw_append(task, &job->leftovers, name);
        }
        trw_task_join(task, &scratch);
    }
    return trw_ok(task);
}

// ---- Writing ----

// Moves the progress bar as it is read, and stops when the user does.
typedef struct watched_source {
    trw_source source;
    const trw_source *inner;
    trw_call *call;
    double share_per_byte;
} watched_source;

static bool read_watched(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                         size_t size)
{
    const watched_source *self = (const watched_source *)source;
    trw_tell_progress(self->call, self->share_per_byte * (double)size);
    if (self->call->is_cancelled)
        return trw_fail(task, TROWEL_CANCELLED, "interrupted, so nothing is written");
    return trw_source_read(task, self->inner, offset, out, size);
}

const trw_source *trw_pack_content_of(trw_task *task, trw_pack *job, const trw_mod_file *file)
{
    double share_per_byte = (1 - TRW_PACK_COMPARING_SHARE) / (double)(job->bytes_to_write + 1);
    const trw_source *bytes = file->changed ? file->changed : file->old;
    watched_source watched = {
        {bytes->size, .read = read_watched}, bytes, job->call, share_per_byte};
    const trw_source *content = trw_copy(task, &watched, sizeof watched);
    if (content && job->flags & TROWEL_PATCH)
        content = trw_make_patch_file(task, job, file, content);
    return trw_hashing_source(task, content);
}

static bool write_temp_file(trw_task *task, trw_pack *job, trw_mod_file *file,
                            const trw_source *content)
{
    file->temp = trw_temp_file_begin(job->task, path_of(job->task, job, file->name));
    if (!file->temp)
        return false;
    trw_temp_file_make_durable(file->temp);
    const trw_source *written = trw_temp_file_copy(task, file->temp, content)
                                    ? trw_temp_file_close(job->task, file->temp)
                                    : NULL;
    // It is the bytes on disk that are read back.
    if (written && file->changed && !(job->flags & TROWEL_PATCH))
        file->changed = written;
    return written != NULL;
}

static void write_file(trw_task *task, trw_pack *job, trw_mod_file *file)
{
    const trw_source *content = trw_pack_content_of(task, job, file);
    trw_disk_item there =
        job->folder.path ? trw_disk_look(task, path_of(task, job, file->name)) : (trw_disk_item){0};
    bool is_there = there.kind != TRW_DISK_MISSING;
    uint64_t old_hash =
        content && is_there ? require_own(task, job, file->name, &there, content) : 0;
    bool is_dry = job->flags & TROWEL_DRY_RUN;
    if (!content || !trw_ok(task) || (!is_dry && !write_temp_file(task, job, file, content)))
        return;
    file->size = content->size;
    file->hash = is_dry && !is_there ? 0 : trw_finish_hash(task, content);
    file->outcome = is_there && file->hash == old_hash ? TROWEL_UNCHANGED : TROWEL_WRITTEN;
}

bool trw_pack_write(trw_pack *job)
{
    job->mod.name = job->call->session->disk_inputs.items->path;
    if (!trw_pack_name_files(job) || !open_folder(job) || !find_leftovers(job))
        return false;
    for (size_t i = 0; i < job->mod_files.count && trw_ok(job->task); i++) {
        trw_mod_file *file = &job->mod_files.items[i];
        trw_task task = trw_task_begin(job->task);
        if (file->is_wanted)
            write_file(&task, job, file);
        trw_task_join(job->task, &task);
        trw_node_forget(trw_session_of(job, file->node)->task.cache, file->node);
    }
    return trw_pack_is_well(job);
}

// ---- Publishing ----

static void list_files(trw_pack *job, trw_recorded_game *mod)
{
    for (size_t i = 0; i < job->mod_files.count; i++) {
        const trw_mod_file *file = &job->mod_files.items[i];
        if (file->is_wanted)
            trw_append(job->task, &mod->files,
                       (trw_hashed_file){trw_printable(job->task, file->name), file->hash});
    }
}

// If the run is killed halfway, the next one must know the old files and the new as its own.
static bool record_both(trw_pack *job)
{
    const trw_recorded_game *earlier = trw_find_game(&job->earlier.mods, job->mod.name);
    trw_recorded_game both = earlier ? *earlier : (trw_recorded_game){.name = job->mod.name};
    list_files(job, &both);
    trw_set_game(job->task, &job->earlier.mods, both);
    return trw_ok(job->task) && trw_record_save(job->task, job->folder.path, &job->earlier);
}

static void remove_leftover(trw_pack *job, const char *name)
{
    trw_task task = trw_task_begin(job->task);
    if (trw_disk_remove(&task, path_of(&task, job, name)))
        trw_remove_empty_folders(&task, &job->folder, name);
    trw_task_join(job->task, &task);
}

static bool replace_mod(trw_pack *job)
{
    trw_task *task = job->task;
    if (!record_both(job))
        return false;
    for (size_t i = 0; i < job->mod_files.count; i++) {
        const trw_mod_file *file = &job->mod_files.items[i];
        if (file->temp && file->outcome == TROWEL_WRITTEN &&
            !trw_temp_file_publish(task, file->temp))
            return false;
    }
    for (size_t i = 0; i < job->leftovers.count; i++)
        remove_leftover(job, job->leftovers.items[i]);
    list_files(job, &job->mod);
    if (job->mod.files.count)
        trw_set_game(task, &job->earlier.mods, job->mod);
    else
        trw_remove_game(&job->earlier.mods, job->mod.name);
    return trw_ok(task) && trw_record_save(task, job->folder.path, &job->earlier);
}

void trw_pack_tell_of_plain_form(trw_pack *job)
{
    if (job->unwrapped.count == 0)
        return;
    trw_task *task = job->task;
    const char *name = trw_name_node(task, job->call->session, job->unwrapped.items->node).path;
    trw_tell(job->call, fact, "plain",
             job->flags & TROWEL_PATCH
                 ? trw_format_text(task,
                                   "The patch is for the plain, unpacked form of %s, and not "
                                   "for that file itself",
                                   name)
                 : trw_format_text(task,
                                   "The mod is in a plain, unpacked form, which plays as it "
                                   "is, and not in that of %s",
                                   name));
}

static void tell_outputs(trw_pack *job)
{
    trw_task task = trw_task_begin(job->task);
    const trowel *session = job->call->session;
    for (size_t i = 0; i < job->mod_files.count; i++) {
        const trw_mod_file *file = &job->mod_files.items[i];
        if (!file->is_wanted)
            continue;
        trowel_output told = {trw_name_node(&task, session, file->node).path,
                              trw_printable(&task, path_of(&task, job, file->name)), TROWEL_FILE,
                              file->outcome, file->size};
        trw_tell(job->call, output, &told);
    }
    for (size_t i = 0; i < job->leftovers.count; i++)
        trw_tell(job->call, fact, "removed",
                 trw_printable(&task, path_of(&task, job, job->leftovers.items[i])));
    trw_pack_tell_of_plain_form(job);
    trw_task_join(job->task, &task);
}

// The listener hears nothing until all is in place: it may be writing to a pipe that has closed.
bool trw_pack_publish(trw_pack *job)
{
    bool changes_folder =
        !(job->flags & TROWEL_DRY_RUN) && job->mod_files.count + job->leftovers.count > 0;
    if (changes_folder && !replace_mod(job))
        return false;
    tell_outputs(job);
    return trw_ok(job->task);
}
