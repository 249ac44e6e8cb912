#include "job/open_session.h"

#include <stdlib.h>

#include "base/json_in.h"
#include "base/pool.h"
#include "format/list.h"
#include "job/call.h"
#include "job/names.h"
#include "scan/mesh/reading/recipe_in.h"
#include "tree/open.h"
#include "tree/path.h"

enum { MAX_THREADS = 256 };

static bool start(trowel *session, const trowel_options *options, const trw_disk *disk)
{
    session->options = options ? *options : (trowel_options){0};
    session->options.limits = trw_limits_or_defaults(session->options.limits);
    unsigned threads = session->options.threads ? session->options.threads : trw_core_count();
    session->options.threads = TRW_MIN(threads, MAX_THREADS);

    trw_task *task = &session->task;
    *task = trw_task_begin(NULL);
    task->options = &session->options;
    task->disk = disk;
    // These end in the opposite order: cached files refer to nodes.
    session->tree = trw_tree_create(task, &trw_all_formats);
    task->cache = trw_cache_create(task);
    task->pool = trw_pool_create(task, session->options.threads);
    return trw_ok(task);
}

static bool choose_format(trw_task *task, trowel *session)
{
    const char *name = session->options.as;
    if (name && !(session->tree->forced_format = trw_format_named(&trw_all_formats, name)))
        return trw_fail(task, TROWEL_BAD_REQUEST,
                        "no format is called \"%s\"; `trowel formats` lists them", name);
    return true;
}

// Leaves the recipe in the options as JSON on one line, which is how the record stores it.
static bool load_recipe(trw_task *task, trowel *session)
{
    trowel_options *options = &session->options;
    if (!options->recipe && !options->recipe_text)
        return true;
    trw_bytes text = options->recipe ? trw_disk_load(task, options->recipe)
                                     : (trw_bytes){(const uint8_t *)options->recipe_text,
                                                   strlen(options->recipe_text)};
    const cJSON *recipe = trw_json_parse(task, text);
    if (recipe) {
        options->recipe_text = trw_json_compact(task, recipe);
        trw_read_recipe(task, options->recipe_text, &(trw_recipe){0});
    }
    return trw_prefix_failure(task, "%s", options->recipe ? options->recipe : "the recipe");
}

static bool find_helpers(trw_task *task, trowel *session)
{
    trw_tree *tree = session->tree;
    const trowel_options *options = &session->options;
    for (size_t i = 0; i < options->with.count; i++) {
        const trw_node *node = trw_follow_disk_path(task, tree, options->with.items[i]);
        if (!node || !trw_append(task, &tree->with_paths, node))
            return trw_prefix_failure(task, "--with %s", options->with.items[i]);
    }
    if (options->palette && !(tree->palette = trw_follow_disk_path(task, tree, options->palette)))
        return trw_prefix_failure(task, "--palette %s", options->palette);
    return true;
}

static void add_input(trw_call *call, const char *path)
{
    trowel *session = call->session;
    trw_task task = trw_call_task(call);
    trw_node *node = trw_writable(trw_follow_disk_path(&task, session->tree, path));
    if (node && !node->is_input && trw_note_read_file(&task, trw_node_on_disk(node)) &&
        trw_append(&session->task, &session->tree->inputs, node))
        node->is_input = true;
    trw_call_end_task(call, &task, path);
}

static bool set_up(trw_call *call, trowel_strings inputs, const trowel_options *options,
                   const trw_disk *disk)
{
    trowel *session = call->session;
    trw_task *task = &session->task;
    if (!start(session, options, disk))
        return false;
    if (inputs.count == 0)
        return trw_fail(task, TROWEL_BAD_REQUEST, "no input was given");
    if (!choose_format(task, session) || !load_recipe(task, session) ||
        !find_helpers(task, session))
        return false;
    for (size_t i = 0; i < inputs.count; i++)
        add_input(call, inputs.items[i]);
    if (session->tree->inputs.count > 1)
        trw_pair_companions(task, trw_inputs(session->tree->root));
    return trw_name_inputs(task, session) && session->inputs.count > 0;
}

trowel_status trw_session_open(trowel **session, trowel_strings inputs,
                               const trowel_options *options, const trw_disk *disk,
                               const trowel_listener *listener)
{
    *session = calloc(1, sizeof **session);
    trw_call call = trw_call_begin(*session, listener);
    if (!*session) {
        trw_tell_message(&call, TROWEL_NO_MEMORY, "", "out of memory");
        return call.status;
    }
    bool is_ready = set_up(&call, inputs, options, disk);
    trw_call_report(&call, &(*session)->task, "");
    if (!is_ready) {
        trowel_close(*session);
        *session = NULL;
    }
    return call.status;
}

trowel_status trowel_open(trowel **session, trowel_strings inputs, const trowel_options *options,
                          const trowel_listener *listener)
{
    return trw_session_open(session, inputs, options, NULL, listener);
}

void trowel_close(trowel *session)
{
    if (session)
        trw_task_end(&session->task);
    free(session);
}

static void keep_failure(void *task, const trowel_message *message)
{
    if (message->status != TROWEL_OK)
        trw_set_failure(task, message->status, "%s", message->text);
}

static void close_session(void *session)
{
    trowel_close(session);
}

static trowel *open_for_task(trw_task *task, trowel_strings inputs, const trowel_options *options,
                             const trw_disk *disk)
{
    trowel *session = NULL;
    if (trw_ok(task))
        trw_session_open(&session, inputs, options, disk,
                         &(trowel_listener){.user = task, .message = keep_failure});
    return trw_defer(task, close_session, session) && trw_ok(task) ? session : NULL;
}

trowel *trw_session_again(trw_task *task, const trowel *session, const trowel_options *options,
                          const trw_disk *disk)
{
    trw_nodes nodes = trw_inputs(session->tree->root);
    const char **paths = trw_new(task, const char *, nodes.count);
    if (!paths)
        return NULL;
    for (size_t i = 0; i < nodes.count; i++)
        paths[i] = trw_node_full_path(task, nodes.items[i]);
    return open_for_task(task, (trowel_strings){paths, nodes.count}, options, disk);
}

trowel *trw_session_on(trw_task *task, const char *input, const trowel_options *options)
{
    return open_for_task(task, (trowel_strings){&input, 1}, options, task->disk);
}
