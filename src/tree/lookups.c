#include "tree/lookups.h"

#include <string.h>

static uint64_t key_of(trw_lookup lookup)
{
    return trw_hash_pair(lookup.node->key,
                         lookup.missing_name ? trw_hash_ignoring_case(lookup.missing_name) : 0);
}

// Gives whether it is new.
static bool add(trw_task *task, trw_lookup lookup)
{
    trw_tree *tree = lookup.node->tree;
    trw_task *memory = &tree->task;
    trw_lock_acquire(&tree->lock);
    size_t count = tree->lookups.count;
    bool is_new = trw_map_add(memory, &tree->known_lookups, key_of(lookup), count) == count;
    if (is_new && lookup.missing_name)
        lookup.missing_name =
            trw_copy_text(memory, lookup.missing_name, strlen(lookup.missing_name));
    if (is_new)
        trw_append(memory, &tree->lookups, lookup);
    return trw_unlock_tree(task, tree) && is_new;
}

void trw_log_found(trw_task *task, const trw_node *file)
{
    if (file->disk_name && file->kind == TROWEL_FILE)
        add(task, (trw_lookup){.node = file});
}

void trw_log_missing(trw_task *task, const trw_node *folder, const char *name)
{
    if (folder->disk_name && folder->kind == TROWEL_FOLDER)
        add(task, (trw_lookup){folder, name});
}

void trw_log_listing(trw_task *task, const trw_node *folder)
{
    if (!folder->disk_name || folder->kind != TROWEL_FOLDER ||
        !add(task, (trw_lookup){.node = folder}))
        return;
    trw_nodes children = trw_listed_children(folder);
    for (size_t i = 0; i < children.count; i++) {
        if (trw_is_read_file(folder->tree, children.items[i]->identity))
            trw_log_found(task, children.items[i]);
    }
}

void trw_log_read(trw_task *task, const trw_node *file)
{
    trw_tree *tree = file->tree;
    trw_lock_acquire(&tree->lock);
    bool was_listed =
        trw_map_get(&tree->known_lookups, key_of((trw_lookup){.node = file->parent})) != TRW_ABSENT;
    trw_lock_release(&tree->lock);
    if (was_listed)
        trw_log_found(task, file);
}

bool trw_get_lookup(trw_tree *tree, size_t index, trw_lookup *lookup)
{
    trw_lock_acquire(&tree->lock);
    bool is_there = index < tree->lookups.count;
    if (is_there)
        *lookup = tree->lookups.items[index];
    trw_lock_release(&tree->lock);
    return is_there;
}
