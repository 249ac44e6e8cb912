#include "job/pack/match.h"

#include "base/text.h"
#include "job/names.h"
#include "job/pack/members.h"
#include "job/pack/own_files.h"
#include "job/pack/trees.h"
#include "tree/open.h"

// The stamp speaks for the file itself, and the record only for the file that last had its name.
static trowel_options options_of(trw_pack *job, const trw_user_file *file,
                                 const trw_recorded *recorded)
{
    trowel_options options = trw_pack_options(job, recorded);
    const trw_stamp *stamp = file->stamp;
    if (!stamp)
        return options;
    options.opaque = stamp->opaque;
    options.frames |= stamp->frames;
    if (!trw_has_extension(file->name, "png")) {
        options.all_lods = stamp->all_lods;
        options.plain_skins = stamp->plain_skins;
        options.join_chunks |= stamp->join_chunks;
    }
    if (!recorded && !options.as && *stamp->as)
        options.as = stamp->as;
    return options;
}

static void match_member(trw_task *task, trw_pack *job, trw_user_file *file)
{
    trowel_options options = trw_pack_options(job, file->recorded);
    trowel *session = trw_pack_session_for(task, job, &options);
    if (!session)
        return;
    trw_task own = trw_task_begin(&session->task);
    const trw_node *node = trw_member_named(&own, session, file->name);
    if (trw_task_join(task, &own) && node) {
        file->kind = TRW_EDIT_MEMBER;
        file->session = session;
        file->node = node;
    }
}

static bool find_asset(trw_task *task, trw_pack *job, trw_user_file *file,
                       const trw_recorded *recorded)
{
    trowel_options options = options_of(job, file, recorded);
    trowel *session = trw_pack_session_for(task, job, &options);
    if (!session)
        return false;
    trw_task own = trw_task_begin(&session->task);
    trw_output_match found = trw_asset_for_output(&own, session, file->name);
    if (found.asset) {
        file->kind = found.is_tmx                        ? TRW_EDIT_TMX
                     : found.asset->kind == TROWEL_MODEL ? TRW_EDIT_MODEL
                                                         : TRW_EDIT_PICTURE;
        file->session = session;
        file->node = found.asset;
        file->palette = found.palette;
        file->is_near = found.is_near;
        file->is_opaque = options.opaque;
    }
    return trw_task_join(task, &own) && found.asset;
}

// A file under a name that the record lacks was made from the one that `convert` wrote.
static void find_unrecorded_asset(trw_task *task, trw_pack *job, trw_user_file *file)
{
    bool is_found = find_asset(task, job, file, NULL);
    for (size_t run = 0; run < job->record.runs.count && !is_found && trw_ok(task); run++)
        is_found = find_asset(task, job, file, &(trw_recorded){.run = run});
    if (!is_found)
        return;
    trw_named_node named = trw_name_node(task, file->session, file->node);
    file->recorded = trw_record_find(&job->record, trw_output_name(task, &named, 0));
    if (file->recorded)
        find_asset(task, job, file, file->recorded);
}

static void match_new_picture(trw_task *task, trw_pack *job, trw_user_file *file)
{
    trowel_options options = trw_pack_options(job, NULL);
    trowel *session = trw_pack_session_for(task, job, &options);
    const char *name = file->name;
    const trw_node *folder = session ? trw_follow_output_folders(task, session, &name) : NULL;
    if (!folder)
        return;
    name = trw_stem(task, name);
    for (; !folder->disk_name && folder->kind == TROWEL_FOLDER; folder = folder->parent)
        name = trw_format_text(task, "%s/%s", folder->name, name);
    const trw_format *format = folder->format;
    if (!format || !format->writer || !format->writer->new_picture)
        return;
    file->kind = TRW_EDIT_NEW_PICTURE;
    file->session = session;
    file->node = folder;
    file->new_name = trw_pack_keep_text(task, job, name);
    file->is_near = true;
}

// A game's own file may have a name like that of a hidden one.
static bool names_an_asset(trw_task *task, const trw_pack *job, const trw_user_file *file)
{
    trw_task attempt = trw_task_begin(&job->call->session->task);
    trw_output_match found = trw_asset_for_output(&attempt, job->call->session, file->name);
    return trw_task_abandon(task, &attempt) && found.asset && !found.is_near;
}

void trw_match_user_file(trw_task *task, trw_pack *job, trw_user_file *file)
{
    if (file->is_untouched || file->node)
        return;
    if (!file->recorded || trw_is_recorded_member(file->recorded))
        match_member(task, job, file);
    if (file->node || !file->bytes || !trw_has_extension(file->name, "png glb gltf tmx"))
        return;
    if (!file->recorded && trw_is_system_file(task, file->name) && !names_an_asset(task, job, file))
        return;
    trw_stamp stamp = trw_read_stamp(task, file->bytes);
    file->stamp = stamp.is_there ? trw_pack_keep(task, job, &stamp, sizeof stamp) : NULL;
    if (file->recorded)
        find_asset(task, job, file, file->recorded);
    else
        find_unrecorded_asset(task, job, file);
    if (!file->node && trw_ok(task) && trw_has_extension(file->name, "png"))
        match_new_picture(task, job, file);
}

// ---- Is this the right folder at all? ----

// After converting a whole game, a user may pack just one of its archives.
static const char *find_folder_of_input(trw_pack *job)
{
    trw_task *task = job->task;
    for (size_t i = 0; i < job->user_files.count && trw_ok(task); i++) {
        const trw_user_file *file = &job->user_files.items[i];
        for (const char *slash = strchr(file->name, '/'); slash; slash = strchr(slash + 1, '/')) {
            if (trw_disk_input_of(task, job->call->session, slash + 1) &&
                strlen(slash) < strlen(file->origin))
                return trw_copy_text(task, file->origin, strlen(file->origin) - strlen(slash));
        }
    }
    return NULL;
}

static bool require_a_match(trw_pack *job)
{
    const trowel *session = job->call->session;
    if (session->options.remove.count > 0)
        return true;
    for (size_t i = 0; i < job->user_files.count; i++) {
        const trw_user_file *file = &job->user_files.items[i];
        if (file->node || file->has_failed || file->problem ||
            trw_may_take_new_member(job->task, job, file->name) ||
            (file->recorded && trw_disk_input_of(job->task, session, file->recorded->source)))
            return true;
    }
    const char *input = session->disk_inputs.items->path;
    const char *folder = find_folder_of_input(job);
    return trw_fail(job->task, TROWEL_NOT_FOUND,
                    "nothing in %s matches an asset or member of %s; its names must "
                    "start with \"%s\", as %s",
                    job->edits_name, input, input,
                    folder ? trw_format_text(job->task, "those in %s do", folder)
                           : "`convert` and `extract` wrote them");
}

bool trw_pack_match(trw_pack *job)
{
    return trw_for_each_user_file(job, trw_match_user_file) && require_a_match(job);
}
