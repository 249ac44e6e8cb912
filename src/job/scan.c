// trowel_scan: what lies in bytes of no known format, and how it was read.

#include <inttypes.h>

#include "base/json_in.h"
#include "format/raw/picture.h"
#include "job/names.h"
#include "job/output.h"
#include "job/scan_ahead.h"
#include "job/walk.h"
#include "scan/mesh/binding/bindings.h"
#include "scan/mesh/reading/recipe_in.h"
#include "scan/mesh/reading/recipe_out.h"
#include "scan/recipe_pictures.h"
#include "tree/open.h"

typedef struct scan_job {
    unsigned flags;
    trw_named_nodes starts;
    size_t find_count;
    const trw_node *known; // an input that has assets, and so was not scanned
    trw_task *task;        // holds the recipe; the walk visits one node at a time
    trw_recipe recipe;
} scan_job;

// `choice` is the rule to tell of, among the rules that a recipe would then have.
static void tell_reading(trw_task *task, const trw_walk *walk, const char *path,
                         const trw_rules *rules, const trw_rule *choice, bool is_chosen)
{
    trw_buffer json = {.task = task};
    trw_put_rules(&json, rules);
    trowel_reading told = {path,
                           rules->key,
                           trw_reading_in_words(task, choice),
                           trw_json_compact(task, trw_json_parse(task, trw_buffer_bytes(&json))),
                           choice->confidence,
                           is_chosen};
    if (trw_ok(task))
        trw_tell(walk->call, reading, &told);
}

static void tell_readings(trw_task *task, const trw_walk *walk, const char *path,
                          const trw_rules *rules)
{
    trw_task scratch = trw_task_begin(task);
    for (size_t i = 0; i < rules->list.count; i++)
        tell_reading(&scratch, walk, path, rules, &rules->list.items[i], true);
    for (size_t i = 0; i < rules->others.count; i++) {
        trw_rules other = *rules;
        other.list.items = &rules->others.items[i];
        other.list.count = 1;
        tell_reading(&scratch, walk, path, &other, other.list.items, false);
    }
    trw_task_join(task, &scratch);
}

static void list_parts(trw_task *task, scan_job *job, const trw_file *file,
                       const trw_found_meshes *found, trowel_find *told)
{
    const trw_bindings *bindings = trw_bindings_of(task, file);
    TRW_LIST(trowel_part) list = {0};
    for (size_t i = 0; bindings && i < found->chains.count; i++) {
        const trw_found_chain *chain = &found->chains.items[i];
        const char *node = trw_format_text(task, "%08" PRIx64, chain->offset);
        for (trw_part_reader parts = trw_parts_of(bindings, chain); trw_next_part(&parts);) {
            const trw_binding *own = &parts.binding;
            if (job->flags & TROWEL_READINGS)
                trw_append(
                    task, &list,
                    (trowel_part){
                        own->offset, node, own->name, own->in, {own->uv_scale.x, own->uv_scale.y}});
            if (job->flags & TROWEL_RECIPE && bindings->count > 0)
                trw_add_recipe_binding(job->task, &job->recipe.textures, file->node, *own);
        }
    }
    told->parts = list.items;
    told->part_count = list.count;
}

static void tell_finds(trw_task *task, const trw_walk *walk, const trw_named_node *named,
                       const trw_file *file, const trw_node *only)
{
    scan_job *job = walk->context;
    for (size_t i = 0; i < file->scan->finds.count && trw_ok(task); i++) {
        const trw_find *find = &file->scan->finds.items[i];
        const trw_node *node =
            find->entry == TRW_ABSENT ? NULL : file->entries.items[find->entry].node;
        if (only && node != only)
            continue;
        const char *path = node && !only ? trw_name_child(task, named, node).path : named->path;
        trowel_find told = {path,       find->kind,    find->offset,
                            find->size, find->reading, .confidence = find->confidence};
        if (trw_meshes_of(find) && job->flags & (TROWEL_READINGS | TROWEL_RECIPE))
            list_parts(task, job, file, find->data, &told);
        trw_tell(walk->call, find, &told);
        job->find_count += find->kind != TROWEL_FILE;
        if (job->flags & TROWEL_RECIPE && find->finder->decode == trw_raw_decode_find)
            trw_add_recipe_picture(job->task, &job->recipe.pictures, find->data, file->node);
        const trw_found_meshes *found = trw_meshes_of(find);
        for (size_t own = 0; found && own < found->layouts.count; own++) {
            if (job->flags & TROWEL_READINGS)
                tell_readings(task, walk, path, found->layouts.items[own]);
            if (job->flags & TROWEL_RECIPE)
                trw_merge_rules(job->task, &job->recipe, found->layouts.items[own]);
        }
    }
}

static void tell_unread(trw_task *task, const trw_walk *walk, const char *path,
                        const trw_scan *scan)
{
    for (size_t i = 0; i < scan->unread.count; i++) {
        const trw_unread_layout *unread = &scan->unread.items[i];
        const char *text = trw_format_text(task, "[%s] in %s, as at 0x%" PRIx64, unread->key, path,
                                           unread->offset);
        trw_tell(walk->call, fact, "unread layout", text);
    }
}

static bool lies_in_a_stream(const trw_node *node)
{
    while ((node = node->container) != NULL) {
        if (!node->format || node->format->role == TRW_SCANNED)
            return true;
    }
    return false;
}

static unsigned visit_node(trw_task *task, const trw_walk *walk, const trw_visit *visit)
{
    scan_job *job = walk->context;
    trw_scan_ahead(walk, visit, job->starts);
    const trw_node *node = visit->named.node;
    const trw_file *file = NULL;
    unsigned wanted = 0;
    if (trw_is_asset(node))
        file = trw_node_open(task, node->container);
    else
        wanted = trw_seek_assets(task, visit, &file) & TRW_MEMBERS;
    // A stream counts for what it holds, which may be of a known format.
    if (file && !file->scan && file->node->listing->asset_count > 0 && lies_in_a_stream(file->node))
        job->find_count++;
    if (file && !file->scan && visit->depth == 0 && file->node->listing->asset_count > 0)
        job->known = file->node;
    if (file && file->scan)
        tell_finds(task, walk, &visit->named, file, trw_is_asset(node) ? node : NULL);
    if (file && file->scan && !trw_is_asset(node) && job->flags & TROWEL_READINGS)
        tell_unread(task, walk, visit->named.path, file->scan);
    return wanted;
}

trowel_status trowel_scan(trowel *session, const char *path, unsigned flags, const char *file,
                          const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    scan_job job = {flags, trw_find_named_nodes(&task, session, path), .task = &task};
    trw_walk walk = {&call, visit_node, &job, .is_in_order = true};
    trw_walk_from(&walk, job.starts);
    if (flags & TROWEL_RECIPE && job.find_count > 0 && !call.is_cancelled) {
        const trw_recipe *given = trw_session_recipe(&task, session->tree->root);
        if (given)
            job.recipe.models = given->models;
        trw_buffer json = {.task = &task};
        trw_put_recipe(&json, &job.recipe);
        if (trw_ok(&task))
            trw_output_single(&task, &call, job.starts.items, file, TROWEL_FILE,
                              trw_buffer_bytes(&json));
    }
    if (job.find_count == 0 && call.status == TROWEL_OK && job.known)
        trw_set_failure(&task, TROWEL_NOT_FOUND,
                        "%s is of a known format, which `trowel convert` reads; --as scan scans it "
                        "all the same",
                        job.known->name);
    if (job.find_count == 0 && call.status == TROWEL_OK)
        trw_set_failure(
            &task, TROWEL_NOT_FOUND,
            "no mesh or picture was found in unknown data; if the game has a compression "
            "of its own, try a RAM dump or a PCSX2 save state");
    return trw_call_end_task(&call, &task, path);
}
