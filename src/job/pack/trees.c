#include "job/pack/trees.h"

#include "base/memory_disk.h"
#include "format/list.h"
#include "job/open_session.h"
#include "job/pack/mod_files.h"
#include "job/record_json.h"
#include "tree/open.h"
#include "tree/path.h"

// Any session's file may be the first to change, and its companions must then be known.
static void pair_inputs(trw_task *task, const trowel *session)
{
    trw_task own = trw_task_begin(&session->task);
    trw_pair_inputs(&own, session);
    trw_task_join(task, &own);
}

// ---- The original ----

trowel_options trw_pack_options(const trw_pack *job, const trw_recorded *recorded)
{
    trowel_options options = job->call->session->options;
    options.recipe = NULL; // its text is there
    if (!recorded)
        return options;
    const trowel_options *run = &job->record.runs.items[recorded->run].options;
    options.as = options.as ? options.as : run->as;
    options.palette = options.palette ? options.palette : run->palette;
    options.recipe_text = options.recipe_text ? options.recipe_text : run->recipe_text;
    options.with = options.with.count ? options.with : run->with;
    options.all_lods = run->all_lods;
    options.join_chunks = run->join_chunks;
    options.frames = run->frames;
    options.plain_skins = run->plain_skins;
    options.opaque = run->opaque;
    options.no_scan = run->no_scan;
    options.scanner_version = run->scanner_version;
    return options;
}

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

static uint64_t hash_options(trw_task *task, trowel_options options)
{
    options.all_palettes = options.opaque = options.small = false; // these decode alike
    const char *text = trw_options_as_text(task, &options);
    return trw_hash(text, strlen(text));
}

static trowel *add_session(trw_task *task, trw_pack *job, trowel_options options, uint64_t hash)
{
    trowel *own = job->call->session;
    trowel *session = own;
    if (hash != hash_options(task, own->options)) {
        options.as = options.as ? trw_format_text(task, "%s", options.as) : NULL;
        options.with = paths_that_remain(task, options.with);
        session = trw_session_again(task, own, &options, task->disk);
        if (session)
            pair_inputs(task, session);
        trw_prefix_failure(task, "the options that `convert` was given");
    }
    return session && trw_append(task, &job->sessions, (trw_pack_session){hash, .session = session})
               ? session
               : NULL;
}

trowel *trw_pack_session_for(trw_task *task, trw_pack *job, const trowel_options *options)
{
    uint64_t hash = hash_options(task, *options);
    trw_task *memory = trw_pack_lock(job);
    trowel *session = NULL;
    for (size_t i = 0; i < job->sessions.count && !session; i++)
        session = job->sessions.items[i].options == hash ? job->sessions.items[i].session : NULL;
    if (!session && trw_ok(task))
        session = add_session(memory, job, *options, hash);
    return trw_pack_unlock(task, job) ? session : NULL;
}

// ---- The result ----

static bool put_file(trw_pack *job, trw_disk *disk, const trw_mod_file *file)
{
    trw_task *task = job->task;
    const trw_source *kept = file->changed ? file->changed : file->old;
    const char *beside = trw_path_beside_owner(job, file);
    bool is_as_on_disk = !file->changed && file->node->disk_name && !file->plain_name;
    return kept && (is_as_on_disk || trw_memory_disk_put(task, disk, file->path, kept)) &&
           (!beside || trw_memory_disk_put(task, disk, beside, kept));
}

static bool is_anything(const void *subject, const void *context)
{
    (void)subject, (void)context;
    return true;
}

bool trw_pack_open_results(trw_pack *job)
{
    trw_task *task = job->task;
    trw_disk *disk = trw_memory_disk(task, trw_disk_of(task));
    for (size_t i = 0; disk && i < job->mod_files.count; i++)
        put_file(job, disk, &job->mod_files.items[i]);
    for (size_t i = 0; i < job->sessions.count && trw_ok(task); i++) {
        trw_pack_session *each = &job->sessions.items[i];
        trw_cache_drop_idle(each->session->task.cache, is_anything, NULL);
        each->first_result = each->first_result ? each->first_result : each->result;
        each->result = trw_session_again(task, each->session, &each->session->options, disk);
        if (each->result)
            pair_inputs(task, each->result);
    }
    return trw_prefix_failure(task, "the result cannot be read back");
}

trowel *trw_pack_result_of(const trw_pack *job, const trowel *session)
{
    const trw_pack_session *each = job->sessions.items;
    while (each->session != session)
        each++;
    return each->result;
}

const trw_node *trw_same_node_in(trw_task *task, const trw_pack *job, const trowel *session,
                                 const trw_node *node)
{
    if (node->tree == session->tree)
        return node;
    bool is_result = session->task.disk != job->task->disk;
    size_t at = is_result && job->unwrapped.count
                    ? trw_map_get(&job->unwrapped_by_key, trw_node_key(node))
                    : TRW_ABSENT;
    if (at != TRW_ABSENT)
        return trw_node_at_disk_path(task, session->tree, job->unwrapped.items[at].path);
    if (node->disk_name)
        return trw_node_at_disk_path(task, session->tree, trw_node_full_path(task, node));
    const trw_node *parent = trw_same_node_in(task, job, session, node->parent);
    return parent ? trw_follow_path(task, parent, node->name) : NULL;
}

void trw_pack_forget(const trw_task *task, const trw_node *node)
{
    if (!trw_is_asset(node))
        trw_node_forget(task->cache, node);
    else if (node->container->listing->asset_count == 1)
        trw_node_forget(task->cache, node->container);
}
