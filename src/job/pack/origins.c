// Work that was converted from another file of the same name differs from the original where nobody
// edited it. If that file was an earlier mod of this original, its edits come along.

#include "base/path.h"
#include "base/text.h"
#include "format/disc/iso9660.h"
#include "job/encode.h"
#include "job/names.h"
#include "job/only.h"
#include "job/open_session.h"
#include "job/origin.h"
#include "job/pack/members.h"
#include "job/pack/old_record.h"
#include "job/pack/steps.h"
#include "job/pack/trees.h"
#include "job/tmx.h"
#include "tree/open.h"

// ---- An earlier mod ----

typedef struct earlier_mod {
    trw_pack *job;
    const trw_recorded_game *game;
    trowel *session;                             // on the mod itself, once that is needed
    TRW_LIST(const trw_recorded_edit *) missing; // its edits that the original lacks
    trw_map changed; // by the path of each file that those changed, whether they wrote into it
} earlier_mod;

static bool is_member_edit(const trw_recorded_edit *edit)
{
    return strcmp(edit->file, edit->source) == 0;
}

// A mod of a mod lists an edit once for each file that it can be counted from.
static void find_missing_edits(earlier_mod *mod)
{
    trw_pack *job = mod->job;
    trw_map sources = {0};
    for (size_t i = 0; i < mod->game->edits.count; i++) {
        const trw_recorded_edit *edit = &mod->game->edits.items[i];
        if (edit->before != edit->after &&
            trw_hash_at_path(job->task, job->call->session, edit->source) == edit->before)
            trw_map_set(job->task, &sources, trw_hash_ignoring_case(edit->source), i);
    }
    for (size_t i = 0; i < mod->game->edits.count; i++) {
        const trw_recorded_edit *edit = &mod->game->edits.items[i];
        if (trw_map_get(&sources, trw_hash_ignoring_case(edit->source)) != TRW_ABSENT)
            trw_append(job->task, &mod->missing, edit);
    }
}

// Of the path less its last name; 0 if it has only one.
static uint64_t key_above(trw_task *task, const char **path)
{
    const char *slash = strrchr(*path, '/');
    *path = trw_copy_text(task, *path, slash ? (size_t)(slash - *path) : 0);
    return slash ? trw_hash_ignoring_case(*path) : 0;
}

// A file that holds another changed one was only rebuilt, so its other members are as they were.
static void find_changed_files(earlier_mod *mod)
{
    trw_task *task = mod->job->task;
    for (size_t i = 0; mod->missing.count && i < mod->game->changed.count; i++) {
        const char *path = mod->game->changed.items[i];
        trw_map_add(task, &mod->changed, trw_hash_ignoring_case(path), true);
        for (uint64_t key; (key = key_above(task, &path)) != 0;)
            trw_map_set(task, &mod->changed, key, false);
    }
    for (size_t i = 0; i < mod->missing.count; i++) {
        const char *path = mod->missing.items[i]->source;
        for (uint64_t key; (key = key_above(task, &path)) != 0;)
            trw_map_set(task, &mod->changed, key, false);
    }
    for (size_t i = 0; i < mod->missing.count; i++)
        trw_map_set(task, &mod->changed, trw_hash_ignoring_case(mod->missing.items[i]->source),
                    true);
}

static bool is_explained(const earlier_mod *mod, const char *path)
{
    trw_task scratch = trw_task_begin(mod->job->task);
    bool explains = trw_map_get(&mod->changed, trw_hash_ignoring_case(path)) != TRW_ABSENT;
    for (uint64_t key; !explains && mod->missing.count && (key = key_above(&scratch, &path)) != 0;)
        explains = trw_map_get(&mod->changed, key) == true;
    trw_task_join(mod->job->task, &scratch);
    return explains;
}

// Moving a file changes the sectors that no file owns. That is no edit: the same move does it
// again.
static bool follows_from_moves(const earlier_mod *mod, const char *path)
{
    const char *name = strstr(path, "/" TRW_UNOWNED_SECTORS_NAME);
    const char *disc = name ? trw_copy_text(mod->job->task, path, (size_t)(name - path)) : NULL;
    return disc && mod->missing.count > 0 &&
           trw_map_get(&mod->changed, trw_hash_ignoring_case(disc)) != TRW_ABSENT;
}

static const trw_source *read_from_mod(trw_task *task, const trowel *mod,
                                       const trw_recorded_edit *edit)
{
    if (trw_hash_at_path(task, mod, edit->source) != edit->after)
        return NULL;
    if (is_member_edit(edit)) {
        const trw_node *member = trw_node_at_path(task, mod, edit->source);
        return member ? trw_node_bytes(task, member) : NULL;
    }
    trw_output_match found = trw_asset_for_output(task, mod, edit->file);
    if (found.asset && found.is_tmx)
        return trw_encode_tmx(task, found.asset);
    return found.asset ? trw_encode_asset(task, found.asset, found.palette) : NULL;
}

static const char *path_of_mod(trw_task *task, const trw_pack *job, const trw_recorded_game *game)
{
    const char *folder =
        job->record_folder && game->path ? trw_disk_real_path(task, job->record_folder) : NULL;
    return folder ? trw_path_absolute(task, folder, game->path) : "";
}

// An edit that the work does not show, as after --only, is taken from the mod itself.
static void add_from_mod(earlier_mod *mod, const trw_recorded_edit *edit)
{
    trw_pack *job = mod->job;
    trw_task *task = job->task;
    const char *path = path_of_mod(task, job, mod->game);
    if (!mod->session && trw_disk_look(task, path).kind != TRW_DISK_MISSING)
        mod->session = trw_session_on(task, path, &job->call->session->options);
    trw_task reading = trw_task_begin(mod->session ? &mod->session->task : task);
    const trw_source *bytes = mod->session ? read_from_mod(&reading, mod->session, edit) : NULL;
    bytes = trw_pack_keep_bytes(&reading, job, bytes);
    trw_task_abandon(task, &reading);
    if (bytes)
        trw_add_user_file(
            job, (trw_user_file){edit->file,
                                 trw_format_text(task, "%s (in the earlier mod)", edit->file),
                                 .bytes = bytes, .is_earlier_edit = true});
    else
        trw_set_failure(
            task, TROWEL_REFUSED,
            "%s was converted from an earlier mod, which is no longer at %s, and lacks "
            "that mod's edit to %s; put the mod back, or do without it by --ignore origin",
            job->edits_name, path, edit->file);
}

static bool lies_in_extracted_member(trw_task *task, const trw_pack *job, const char *path)
{
    for (const char *end = path; *end;) {
        end += 1 + strcspn(end + 1, "/");
        const trw_user_file *file =
            trw_find_user_file(job, trw_copy_text(task, path, (size_t)(end - path)));
        if (file && file->recorded && trw_is_recorded_member(file->recorded))
            return true;
    }
    return false;
}

// A PNG of `convert --opaque` does not show what an edit did to the alpha.
static bool hides_alpha(const trw_pack *job, const trw_user_file *file)
{
    return file->is_untouched && trw_has_extension(file->name, "png") &&
           !trw_is_recorded_member(file->recorded) &&
           job->record.runs.items[file->recorded->run].options.opaque;
}

static void bring_along(trw_user_file *file)
{
    file->is_untouched = false;
    file->is_earlier_edit = true;
}

static void bring_edits_along(earlier_mod *mod)
{
    trw_pack *job = mod->job;
    for (size_t i = 0; i < job->user_files.count; i++) {
        trw_user_file *file = &job->user_files.items[i];
        if (file->recorded && trw_is_recorded_member(file->recorded) &&
            is_explained(mod, file->recorded->source))
            bring_along(file);
    }
    for (size_t i = 0; i < mod->missing.count && trw_ok(job->task); i++) {
        const trw_recorded_edit *edit = mod->missing.items[i];
        trw_user_file *file = trw_find_user_file(job, edit->file);
        if (edit->after == 0)
            trw_remove_member(job, edit->source);
        else if (file && !hides_alpha(job, file))
            bring_along(file);
        else if (!trw_globs_match(job->task, job->task->options->ignore, edit->file) &&
                 !lies_in_extracted_member(job->task, job, edit->source))
            add_from_mod(mod, edit);
    }
}

// ---- Another game ----

static const char *origin_of(const trw_recorded *output)
{
    return output->origin.path ? output->origin.path : output->source;
}

static void check_origin(trw_task *task, trw_pack *job, trw_user_file *file)
{
    const trw_recorded *recorded = file->recorded;
    if (!recorded || !trw_disk_input_of(task, job->call->session, recorded->source) ||
        (file->is_untouched && trw_has_fingerprint(task, job->call->session, &recorded->origin)))
        return;
    // Only these options change which files there are, and others may name what is gone.
    trowel_options options = trw_pack_options(job, NULL);
    trowel_options run = trw_pack_options(job, recorded);
    options.as = run.as;
    options.no_scan = run.no_scan;
    options.scanner_version = run.scanner_version;
    const trowel *session = trw_pack_session_for(task, job, &options);
    file->is_foreign =
        session && !trw_holds_origin(task, session, recorded, file->is_untouched) && trw_ok(task);
    trw_prefix_failure(task, "its original, %s", origin_of(recorded));
}

static bool refuse_foreign_work(trw_pack *job, const earlier_mod *mods, size_t mod_count)
{
    for (size_t i = 0; i < job->user_files.count; i++) {
        const trw_user_file *file = &job->user_files.items[i];
        bool is_foreign = file->is_foreign;
        const char *path = is_foreign ? origin_of(file->recorded) : NULL;
        for (size_t m = 0; m < mod_count && is_foreign; m++)
            is_foreign = !is_explained(&mods[m], path) &&
                         !(file->is_untouched && follows_from_moves(&mods[m], path));
        if (is_foreign)
            return trw_fail(
                job->task, TROWEL_REFUSED,
                "%s was made from another %s than this one, such as another release or "
                "a mod; pack against that one, or convert this one into a new folder "
                "and make your edits there. --ignore origin stores the edited files as they are",
                file->origin, path);
    }
    return trw_ok(job->task);
}

bool trw_pack_check_origins(trw_pack *job)
{
    trw_task *task = job->task;
    const trw_named_nodes *inputs = &job->call->session->disk_inputs;
    if (trw_is_ignored(task, "origin"))
        return true;
    TRW_LIST(earlier_mod) mods = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        const trw_recorded_game *game = trw_find_game(&job->record.inputs, inputs->items[i].path);
        if (game && trw_append(task, &mods, (earlier_mod){job, .game = game})) {
            find_missing_edits(&mods.items[mods.count - 1]);
            find_changed_files(&mods.items[mods.count - 1]);
        }
    }
    if (!trw_for_each_user_file(job, check_origin) || !trw_find_foreign_pictures(job) ||
        !refuse_foreign_work(job, mods.items, mods.count))
        return false;
    for (size_t i = 0; i < mods.count; i++)
        bring_edits_along(&mods.items[i]);
    return trw_ok(task);
}
