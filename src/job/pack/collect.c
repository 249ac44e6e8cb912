// Finds the edits: the files in the user's folder that differ from what the original gives.

#include "base/pool.h"
#include "base/text.h"
#include "format/list.h"
#include "job/pack/compare.h"
#include "job/record.h"
#include "tree/open.h"
#include "tree/path.h"

enum { MAX_STRAYS_NAMED = 20 };

typedef struct candidate {
    trw_suspect suspect;
    const trw_recorded *recorded;
    bool is_as_written;
} candidate;

typedef struct search {
    trw_pack *job;
    trw_record record;
    TRW_LIST(candidate) candidates;
    trw_map folders; // by identity, against loops
} search;

// ---- Listing ----

static bool list_files(search *state, const char *folder, const char *prefix)
{
    trw_task *task = state->job->task;
    const trowel *session = state->job->call->session;
    trw_disk_items items = {0};
    if (!trw_disk_list(task, folder, &items))
        return false;
    for (size_t i = 0; i < items.count; i++) {
        const trw_disk_item *item = &items.items[i];
        candidate found = {{.file = trw_format_text(task, "%s/%s", folder, item->name),
                            .name = trw_format_text(task, "%s%s", prefix, item->name)},
                           .is_as_written = false};
        if (trw_map_get(&session->disk_input_by_identity, item->identity) != TRW_ABSENT ||
            strcmp(found.suspect.name, TRW_RECORD_NAME) == 0)
            continue;
        found.recorded = trw_record_find(&state->record, found.suspect.name);
        size_t seen = state->folders.count;
        if (item->kind == TRW_DISK_FILE)
            trw_append(task, &state->candidates, found);
        else if (item->kind == TRW_DISK_FOLDER &&
                 trw_map_add(task, &state->folders, item->identity, seen) == seen)
            list_files(state, found.suspect.file, trw_format_text(task, "%s/", found.suspect.name));
    }
    return trw_ok(task);
}

static bool is_an_input(const trowel *session, const char *name)
{
    return trw_map_get(&session->disk_input_by_name, trw_hash_ignoring_case(name)) != TRW_ABSENT;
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
        if (is_an_input(session, name))
            return real + (name - path);
        path = trw_copy_text(task, path, name > path ? (size_t)(name - path) - 1 : 0);
    }
    return "";
}

static bool list_edits_folder(search *state)
{
    trw_pack *job = state->job;
    trw_task *task = job->task;
    int length = (int)strlen(job->edits_folder);
    while (length > 1 && job->edits_folder[length - 1] == '/')
        length--;
    const char *folder = trw_format_text(task, "%.*s", length, job->edits_folder);
    const char *real = trw_disk_real_path(task, folder);
    if (!real)
        return false;
    const char *inner = find_inner_path(task, job->call->session, real);
    trw_map_set(task, &state->folders, trw_disk_look(task, folder).identity, 0);
    if (job->folder.path)
        trw_map_set(task, &state->folders, trw_disk_look(task, job->folder.path).identity, 0);
    const char *top = *inner ? trw_format_text(task, "%.*s.", (int)(inner - real), real) : folder;
    if (!trw_record_load(task, top, &state->record))
        return trw_prefix_failure(task, "mend or delete the record");
    return list_files(state, folder, *inner ? trw_format_text(task, "%s/", inner) : "");
}

// ---- What `convert` wrote and nobody touched is not decoded ----

static void compare_with_record(void *context, size_t index)
{
    const search *state = context;
    candidate *each = &state->candidates.items[index];
    if (!each->recorded)
        return;
    trw_task task = trw_call_task(state->job->call);
    trw_bytes bytes = trw_disk_load(&task, each->suspect.file);
    each->is_as_written = bytes.data && trw_hash(bytes.data, bytes.size) == each->recorded->hash;
    trw_task_end(&task);
}

// ---- Reading the original as it was read then ----

static trowel_strings paths_that_remain(trw_task *task, trowel_strings paths)
{
    TRW_LIST(const char *) kept = {0};
    for (size_t i = 0; i < paths.count; i++) {
        trw_task attempt = trw_task_begin(task);
        trw_tree *tree = trw_tree_create(&attempt, &trw_all_formats);
        attempt.cache = trw_cache_create(&attempt);
        if (tree && attempt.cache && trw_follow_disk_path(&attempt, tree, paths.items[i]))
            trw_append(task, &kept, paths.items[i]);
        else
            trw_warn(task, "--with %s, which `convert` was given, is gone", paths.items[i]);
        trw_task_end(&attempt);
    }
    return (trowel_strings){kept.items, kept.count};
}

// What the user gives now comes before what the record says.
static trowel_options options_of_run(trw_task *task, const trowel_options *now, trowel_options run)
{
    run.as = now->as ? now->as : run.as;
    run.palette = now->palette ? now->palette : run.palette;
    run.recipe_text = now->recipe_text ? now->recipe_text : run.recipe_text;
    run.with = now->with.count ? now->with : paths_that_remain(task, run.with);
    run.all_palettes = run.opaque = run.small = false; // these do not change what is decoded
    run.ignore = now->ignore;
    run.no_links = now->no_links;
    run.threads = now->threads;
    run.limits = now->limits;
    return run;
}

// Runs that read alike share a session.
static bool choose_sessions(search *state)
{
    trw_task *task = state->job->task;
    trowel *own = state->job->call->session;
    trowel **of_run = trw_new(task, trowel *, state->record.runs.count);
    trowel **of_kind = trw_new(task, trowel *, state->record.runs.count + 1);
    if (!of_run || !of_kind)
        return false;
    trw_record kinds = {0};
    trowel_options usual = options_of_run(task, &own->options, own->options);
    trw_record_add_run(task, &kinds, &usual);
    of_kind[0] = own;
    for (size_t i = 0; i < state->candidates.count && trw_ok(task); i++) {
        candidate *each = &state->candidates.items[i];
        each->suspect.session = own;
        each->suspect.is_opaque = own->options.opaque;
        if (!each->recorded || each->is_as_written)
            continue;
        size_t run = each->recorded->run;
        if (!of_run[run]) {
            trowel_options options =
                options_of_run(task, &own->options, state->record.runs.items[run]);
            size_t kind = trw_record_add_run(task, &kinds, &options);
            if (trw_ok(task) && !of_kind[kind])
                of_kind[kind] = trw_session_again(task, own, &options, NULL);
            of_run[run] = trw_ok(task) ? of_kind[kind] : NULL;
        }
        each->suspect.session = of_run[run];
        each->suspect.is_opaque = state->record.runs.items[run].opaque;
        each->suspect.is_recorded = true;
    }
    return trw_prefix_failure(task, "the options in " TRW_RECORD_NAME);
}

// ---- Examining ----

static void examine(void *context, size_t index)
{
    const search *state = context;
    trw_call *call = state->job->call;
    trw_suspect *suspect = &state->candidates.items[index].suspect;
    if (!suspect->task || call->is_cancelled)
        return;
    trw_examine_suspect(suspect);
    if (suspect->edits.count == 0 && suspect->task->note_count == 0)
        trw_task_end(suspect->task);
    trw_tell_progress(call, TRW_PACK_FINDING_SHARE / (double)state->candidates.count);
}

// Several files may show one picture.
static void add_edit(trw_pack *job, trw_map *pictures, trw_pending *found)
{
    trw_task *task = job->task;
    size_t at = job->edits.count;
    if (found->node->kind == TROWEL_PICTURE)
        at = trw_map_add(task, pictures, trw_node_key(task, found->node), at);
    if (at == job->edits.count)
        trw_append(task, &job->edits, found);
    else if (at != TRW_ABSENT)
        trw_append(task, &job->edits.items[at]->edit.picture.pngs, *found->edit.picture.pngs.items);
}

static bool is_stray(const trw_suspect *suspect)
{
    return suspect->task && !suspect->is_matched && trw_ok(suspect->task);
}

static bool is_ours(trw_task *task, const candidate *each)
{
    if (each->suspect.task)
        return !is_stray(&each->suspect);
    const char *source = each->recorded->source;
    return is_an_input(each->suspect.session, trw_copy_text(task, source, strcspn(source, "/")));
}

// After converting a whole game, a user may pack just one of its archives.
static const char *find_folder_of_input(const search *state)
{
    trw_task *task = state->job->task;
    for (size_t i = 0; i < state->candidates.count && trw_ok(task); i++) {
        const trw_suspect *suspect = &state->candidates.items[i].suspect;
        for (const char *slash = strchr(suspect->name, '/'); slash;
             slash = strchr(slash + 1, '/')) {
            if (is_an_input(suspect->session,
                            trw_copy_text(task, slash + 1, strcspn(slash + 1, "/"))) &&
                strlen(slash) < strlen(suspect->file))
                return trw_copy_text(task, suspect->file, strlen(suspect->file) - strlen(slash));
        }
    }
    return NULL;
}

static bool require_a_match(const search *state)
{
    const trw_pack *job = state->job;
    for (size_t i = 0; i < state->candidates.count; i++) {
        if (is_ours(job->task, &state->candidates.items[i]))
            return true;
    }
    const char *top = job->call->session->disk_inputs.items->path;
    const char *folder = find_folder_of_input(state);
    return trw_fail(job->task, TROWEL_NOT_FOUND,
                    "nothing in %s matches an asset or member of %s; its names must "
                    "start with \"%s\", as %s",
                    job->edits_folder, top, top,
                    folder ? trw_format_text(job->task, "those in %s do", folder)
                           : "`convert` and `extract` wrote them");
}

static bool gather(search *state)
{
    trw_pack *job = state->job;
    trw_map pictures = {0};
    size_t strays = 0;
    for (size_t i = 0; i < state->candidates.count; i++) {
        trw_suspect *suspect = &state->candidates.items[i].suspect;
        if (!suspect->task)
            continue;
        if (is_stray(suspect) && ++strays <= MAX_STRAYS_NAMED)
            trw_warn(suspect->task, "this matches no asset or member, and is left out");
        trw_call_report(job->call, suspect->task, suspect->file);
        suspect->task->notes = NULL;
        suspect->task->note_count = 0;
        for (size_t k = 0; trw_ok(suspect->task) && k < suspect->edits.count; k++)
            add_edit(job, &pictures, &suspect->edits.items[k]);
    }
    if (strays > MAX_STRAYS_NAMED)
        trw_warn(job->task, "%zu more files match no asset or member", strays - MAX_STRAYS_NAMED);
    return trw_ok(job->task);
}

bool trw_pack_find_edits(trw_pack *job)
{
    search state = {.job = job};
    if (!list_edits_folder(&state))
        return false;
    trw_parallel_for(job->task->pool, state.candidates.count, compare_with_record, &state);
    if (!choose_sessions(&state))
        return false;
    for (size_t i = 0; i < state.candidates.count; i++) {
        candidate *each = &state.candidates.items[i];
        if (!each->is_as_written)
            each->suspect.task = trw_pack_task(job, each->suspect.session);
    }
    if (trw_ok(job->task))
        trw_parallel_for(job->task->pool, state.candidates.count, examine, &state);
    // A refusal here does not stop the writers, which may have more to name.
    return trw_ok(job->task) && !job->call->is_cancelled && gather(&state) &&
           require_a_match(&state);
}
