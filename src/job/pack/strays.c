// A file that stands for nothing in the original would be missing from the mod, so it is added as a
// member, or refused.

#include "base/hasher.h"
#include "base/text.h"
#include "job/names.h"
#include "job/only.h"
#include "job/pack/members.h"
#include "job/pack/own_files.h"
#include "job/pack/steps.h"
#include "tree/open.h"

enum { MAX_STRAYS_NAMED = 20 };

static bool has_sibling_of_its_kind(trw_task *task, const trw_pack *job, const char *name)
{
    const trw_node *folder = trw_follow_output_folders(task, job->call->session, &name);
    trw_nodes siblings =
        folder && !strchr(name, '/') ? trw_node_children(task, folder) : (trw_nodes){0};
    trw_clear_damage(task);
    for (size_t i = 0; i < siblings.count; i++) {
        if (trw_same_ignoring_case(trw_extension(siblings.items[i]->name), trw_extension(name)))
            return true;
    }
    return false;
}

// A .txt among the pictures of `convert` is a note. Among members of its kind it is a new one.
static bool is_note(trw_task *task, const trw_pack *job, const char *name, bool is_among_members)
{
    return trw_is_named_as_notes(name) ||
           (trw_is_document(name) &&
            !(is_among_members && has_sibling_of_its_kind(task, job, name)));
}

static uint64_t key_of_folder(trw_task *task, const char *name)
{
    return trw_hash_ignoring_case(trw_copy_text(task, name, (size_t)(trw_base_name(name) - name)));
}

static trw_map folders_with_members(trw_task *task, const trw_pack *job)
{
    trw_map folders = {0};
    for (size_t i = 0; i < job->user_files.count; i++) {
        const trw_user_file *file = &job->user_files.items[i];
        if (file->node ? file->kind == TRW_EDIT_MEMBER
                       : file->recorded && trw_is_recorded_member(file->recorded))
            trw_map_set(task, &folders, key_of_folder(task, file->name), i);
    }
    return folders;
}

// One folder may hold the work on several games.
static const char *other_game_of(trw_task *task, const trw_pack *job, const trw_user_file *file)
{
    const char *path = file->recorded ? file->recorded->source : file->name;
    if (trw_disk_input_of(task, job->call->session, path))
        return NULL;
    const char *name = trw_copy_text(task, path, strcspn(path, "/"));
    bool is_known = file->recorded || trw_find_game(&job->record.inputs, name) ||
                    (file->stamp && file->stamp->is_untouched && job->record.runs.count == 0);
    return is_known ? name : NULL;
}

static bool is_image_of_a_model(trw_task *task, const trw_pack *job, const trw_user_file *file)
{
    const char *name = trw_base_name(file->name);
    if (!file->bytes || !trw_has_extension(name, "png jpg jpeg bmp tga tif tiff webp"))
        return false;
    return trw_map_get(&job->used_images, trw_hash_ignoring_case(trw_stem(task, name))) !=
               TRW_ABSENT ||
           trw_map_get(&job->used_images, trw_hash_source(task, file->bytes)) != TRW_ABSENT;
}

static const char *cure_for(trw_task *task, const trw_pack *job, const char *name)
{
    if (trw_has_extension(name, "jpg jpeg bmp tga gif tif tiff webp"))
        return "save it as PNG, under the name that `convert` gave its picture";
    if (trw_has_extension(name, "fbx obj dae stl ply"))
        return "export it as glTF Binary, under the name that `convert` gave its model";
    if (trw_may_take_new_member(task, job, name) && !trw_has_extension(name, "png glb gltf"))
        return trw_format_text(task, "add it with --add %s",
                               trw_shell_word(task, trw_base_name(name)));
    return "give it the name of the file that it replaces, since no new one can be added there";
}

static void refuse(trw_task *task, const trw_pack *job, const trw_user_file *file)
{
    trw_set_failure(task, file->problem ? TROWEL_SYSTEM : TROWEL_REFUSED,
                    "%s; or leave it out with --ignore %s",
                    file->problem ? trw_format_text(task, "%s; mend that", file->problem)
                                  : trw_format_text(task, "this matches no asset or member; %s",
                                                    cure_for(task, job, file->name)),
                    trw_shell_word(task, trw_base_name(file->name)));
}

// `--add '*'` does not mean the record, nor what a system has left among the members.
static bool is_to_be_added(trw_task *task, const trw_pack *job, const char *name)
{
    trowel_strings globs = task->options->add;
    bool must_be_named =
        trw_is_system_file(task, name) || !trw_disk_input_of(task, job->call->session, name);
    for (size_t i = 0; i < globs.count; i++) {
        if (!(must_be_named && strchr(trw_base_name(globs.items[i]), '*')) &&
            trw_globs_match(task, (trowel_strings){globs.items + i, 1}, name))
            return true;
    }
    return false;
}

static bool is_stray(trw_task *task, const trw_pack *job, const trw_user_file *file,
                     const trw_map *member_folders)
{
    if (file->node)
        return file->problem != NULL;
    const char *name = file->name;
    if (file->is_earlier_edit || is_to_be_added(task, job, name))
        return true;
    if (file->is_used || trw_is_system_file(task, name) || trw_is_project_file(name) ||
        is_image_of_a_model(task, job, file) ||
        is_note(task, job, name,
                trw_map_get(member_folders, key_of_folder(task, name)) != TRW_ABSENT))
        return false;
    const char *game = other_game_of(task, job, file);
    if (game && !(file->stamp && file->stamp->is_untouched))
        trw_warn(task, "this is an edit to %s, which needs a `pack` of its own", game);
    return !game;
}

static void require_added_files(trw_task *task, const trw_pack *job)
{
    trowel_strings globs = task->options->add;
    for (size_t i = 0; i < globs.count; i++) {
        bool is_there = false;
        for (size_t k = 0; k < job->user_files.count && !is_there; k++) {
            trw_task scratch = trw_task_begin(task);
            is_there = trw_globs_match(&scratch, (trowel_strings){globs.items + i, 1},
                                       job->user_files.items[k].name);
            trw_task_join(task, &scratch);
        }
        if (!is_there)
            trw_set_failure(task, TROWEL_NOT_FOUND,
                            "--add %s matches no file in %s; put it there, where it "
                            "belongs among the extracted ones, and give the end of that path",
                            globs.items[i], job->edits_name);
    }
}

bool trw_pack_refuse_strays(trw_pack *job)
{
    trw_task scratch = trw_task_begin(job->task);
    trw_map member_folders = folders_with_members(&scratch, job);
    size_t count = 0;
    for (size_t i = 0; i < job->user_files.count && trw_ok(&scratch); i++) {
        const trw_user_file *file = &job->user_files.items[i];
        if (file->is_untouched || file->has_failed)
            continue;
        trw_task task = trw_task_begin(&scratch);
        if (is_stray(&task, job, file, &member_folders) &&
            (file->problem || !trw_try_new_member(&task, job, file)) && ++count <= MAX_STRAYS_NAMED)
            refuse(&task, job, file);
        trw_call_end_task(job->call, &task, file->origin);
    }
    require_added_files(&scratch, job);
    if (count > MAX_STRAYS_NAMED)
        trw_add_note(&scratch, TROWEL_REFUSED,
                     trw_format_text(&scratch, "%zu more files match no asset or member",
                                     count - MAX_STRAYS_NAMED));
    return trw_task_join(job->task, &scratch);
}
