#include "job/pack/mod_files.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "job/names.h"
#include "tree/open.h"

static uint64_t key_of(const char *path)
{
    return trw_hash(path, strlen(path));
}

static trw_mod_file *find_or_add(trw_pack *job, trw_mod_file file)
{
    size_t count = job->mod_files.count;
    size_t at = trw_map_add(job->task, &job->mod_file_by_path, key_of(file.path), count);
    if (at == TRW_ABSENT || (at == count && !trw_append(job->task, &job->mod_files, file)))
        return NULL;
    return &job->mod_files.items[at];
}

// ---- Containers that are not written back ----

// In the result, their files lie in a folder beside the file on disk, which only it can see.
static const char *folder_for(trw_task *task, const trw_node *container)
{
    return trw_format_text(task, "%s.plain-%016" PRIx64,
                           trw_node_full_path(task, trw_node_on_disk(container)),
                           trw_node_key(container));
}

static bool note_unwrapped(trw_pack *job, const trw_node *container, const char *path)
{
    size_t count = job->unwrapped.count;
    return trw_map_add(job->task, &job->unwrapped_by_key, trw_node_key(container), count) ==
               count &&
           trw_append(job->task, &job->unwrapped, (trw_unwrapped){container, path});
}

static const char *path_within(trw_task *task, const trw_node *member)
{
    return member->parent == member->container
               ? member->name
               : trw_format_text(task, "%s/%s", path_within(task, member->parent), member->name);
}

static const char *result_path(trw_task *task, const trw_node *node)
{
    if (node->disk_name)
        return trw_node_full_path(task, node);
    return trw_format_text(task, "%s/%s", folder_for(task, node->container),
                           path_within(task, node));
}

static trw_mod_file *mod_file_of(trw_pack *job, const trw_node *node)
{
    trw_mod_file file = {result_path(job->task, node), node,
                         .old = trw_borrowed_bytes(job->task, node)};
    return file.old ? find_or_add(job, file) : NULL;
}

// The others are not written, but reading the result back may need them.
static void add_members(trw_pack *job, const trw_node *container)
{
    const trw_listing *listing = container->listing;
    for (size_t i = 0; i < listing->entry_count; i++) {
        if (listing->entries[i]->kind == TROWEL_FILE)
            mod_file_of(job, listing->entries[i]);
    }
}

void trw_add_mod_file(trw_pack *job, const trw_node *node, const trw_source *old,
                      const trw_source *changed)
{
    if (!node->disk_name &&
        note_unwrapped(job, node->container, folder_for(job->task, node->container)))
        add_members(job, node->container);
    trw_mod_file *file =
        find_or_add(job, (trw_mod_file){result_path(job->task, node), node, .old = old});
    if (file) {
        file->changed = changed;
        file->is_wanted = true;
    }
}

void trw_add_plain_files(trw_pack *job, const trw_node *image, const trw_plain_files *files)
{
    trw_task *task = job->task;
    const char *folder = folder_for(task, image);
    const char *first = NULL;
    for (size_t i = 0; i < files->count; i++) {
        const trw_plain_file *plain = &files->items[i];
        const char *name = trw_file_name(task, plain->name);
        const char *path = trw_format_text(task, "%s/%s", folder, name);
        first = !first || trw_has_extension(name, "cue") ? path : first;
        find_or_add(job,
                    (trw_mod_file){path, image, name, plain->old, plain->changed,
                                   .is_wanted = plain->changed || !(job->flags & TROWEL_PATCH)});
    }
    note_unwrapped(job, image, first);
}

// ---- Companions ----

static bool lies_outside(const trw_node *part)
{
    return part->owner && !trw_node_lies_in(part, part->owner->parent);
}

static void want(trw_pack *job, const trw_node *node)
{
    trw_mod_file *file = node->disk_name || node->container ? mod_file_of(job, node) : NULL;
    if (file)
        file->is_wanted |= !(job->flags & TROWEL_PATCH);
}

// A mod of a folder is laid over the game, where the rest of each pair is already.
static void add_companions(trw_pack *job, const trw_node *node)
{
    trw_task task = trw_task_begin(&trw_session_of(job, node)->task);
    if (!node->disk_name)
        trw_pair_companions(&task, trw_listed_children(node->parent));
    const trw_node *owner = node->owner ? node->owner : node;
    const trw_node *first = trw_first_part(&task, owner);
    bool stands_alone = !node->disk_name || trw_is_disk_input(job->call->session, owner);
    for (const trw_node *part = first; part; part = part->next_part)
        stands_alone |= trw_is_disk_input(job->call->session, part);
    if (stands_alone)
        want(job, owner);
    for (const trw_node *part = first; part; part = part->next_part) {
        if (stands_alone || (node == owner && lies_outside(part)))
            want(job, part);
    }
    trw_task_join(job->task, &task);
}

bool trw_complete_mod_files(trw_pack *job)
{
    size_t count = job->mod_files.count;
    for (size_t i = 0; i < count && trw_ok(job->task); i++) {
        const trw_mod_file *file = &job->mod_files.items[i];
        if (file->changed && !file->plain_name)
            add_companions(job, file->node);
    }
    return trw_ok(job->task);
}

// ---- Names ----

static const char *beside(trw_task *task, const char *path, const char *name)
{
    return trw_format_text(task, "%.*s%s", (int)(trw_base_name(path) - path), path, name);
}

static const char *name_below(trw_task *task, const trw_node *folder, const trw_node *node)
{
    if (!node->parent)
        return NULL;
    bool is_valid_name = node->disk_name && !trw_path_drive_length(node->disk_name);
    const char *name = is_valid_name ? node->disk_name : node->name;
    const char *above = trw_node_key(node->parent) == trw_node_key(folder)
                            ? ""
                            : name_below(task, folder, node->parent);
    return above ? trw_path_join(task, above, name) : NULL;
}

// The mod mirrors the path from the input's own name on. What lies elsewhere keeps just its name.
static const char *name_of(trw_task *task, const trowel *session, const trw_node *node)
{
    if (lies_outside(node))
        return beside(task, name_of(task, session, node->owner),
                      node->disk_name ? node->disk_name : node->name);
    if (!node->disk_name)
        return beside(task, name_of(task, session, node->container), path_within(task, node));
    const char *name = NULL;
    for (size_t i = 0; !name && i < session->disk_inputs.count; i++) {
        const trw_node *input = session->disk_inputs.items[i].node;
        name = name_below(task, input->parent ? input->parent : input, node);
    }
    return name ? name : node->disk_name;
}

const char *trw_mod_file_name(trw_task *task, const trw_pack *job, const trw_mod_file *file)
{
    const char *name = name_of(task, job->call->session, file->node);
    return trw_format_text(task, "%s%s",
                           file->plain_name ? beside(task, name, file->plain_name) : name,
                           job->flags & TROWEL_PATCH ? ".xdelta" : "");
}

const char *trw_path_beside_owner(trw_pack *job, const trw_mod_file *file)
{
    trw_task *task = job->task;
    if (file->plain_name || !lies_outside(file->node))
        return NULL;
    const char *path =
        beside(task, result_path(task, file->node->owner), trw_base_name(file->path));
    trw_map_set(task, &job->mod_file_by_path, key_of(path), (size_t)(file - job->mod_files.items));
    return path;
}
