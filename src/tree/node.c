#include "tree/node_private.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"

const char *trw_node_name(const trw_node *node)
{
    return node->name;
}

trowel_kind trw_node_kind(const trw_node *node)
{
    return node->kind;
}

bool trw_node_is_input(const trw_node *node)
{
    return node->is_input;
}

uint64_t trw_node_size(const trw_node *node)
{
    return node->size;
}

void trw_note_look_around(const trw_node *node)
{
    for (; node && !node->looks_around; node = node->disk_name ? NULL : node->parent)
        trw_writable(node)->looks_around = true;
}

const trw_node *trw_node_parent(const trw_node *node)
{
    trw_note_look_around(node);
    return node->parent;
}

const trw_registry *trw_node_registry(const trw_node *any)
{
    return any->tree->registry;
}

trw_nodes trw_inputs(const trw_node *any)
{
    trw_note_look_around(any);
    return (trw_nodes){any->tree->inputs.items, any->tree->inputs.count};
}

trw_nodes trw_with_paths(const trw_node *any)
{
    trw_note_look_around(any);
    return (trw_nodes){any->tree->with_paths.items, any->tree->with_paths.count};
}

const trw_node *trw_palette_file(const trw_node *any)
{
    return any->tree->palette;
}

const trw_node *trw_root(const trw_node *any)
{
    trw_note_look_around(any);
    return any->tree->root;
}

trw_nodes trw_listed_children(const trw_node *node)
{
    const trw_listing *listing = node->listing;
    return listing ? (trw_nodes){listing->children.items, listing->children.count} : (trw_nodes){0};
}

const trw_node *trw_listed_child(const trw_node *node, const char *name)
{
    const trw_listing *listing = node->listing;
    size_t at = listing ? trw_map_get(&listing->by_name, trw_hash_ignoring_case(name)) : TRW_ABSENT;
    return at == TRW_ABSENT ? NULL : listing->children.items[at];
}

size_t trw_place_among_siblings(const trw_node *node)
{
    return trw_map_get(&node->parent->listing->by_name, trw_hash_ignoring_case(node->name));
}

const trw_node *trw_former_child(const trw_node *node, const char *name)
{
    const trw_listing *listing = node->listing;
    size_t at =
        listing ? trw_map_get(&listing->by_former_name, trw_hash_ignoring_case(name)) : TRW_ABSENT;
    return at == TRW_ABSENT ? NULL : listing->former.items[at];
}

const trw_node *trw_only_asset(const trw_node *file)
{
    const trw_format *format = file->format;
    if (!format || format->is_always_folder || !file->listing || file->listing->asset_count != 1)
        return NULL;
    trw_nodes children = trw_listed_children(file);
    for (size_t i = 0; i < children.count; i++) {
        if (trw_is_asset(children.items[i]))
            return children.items[i];
    }
    return NULL;
}

static const char *own_name(const trw_node *node)
{
    return node->disk_name ? node->disk_name : node->name;
}

const char *trw_node_full_path(trw_task *task, const trw_node *node)
{
    size_t length = 0;
    for (const trw_node *each = node; each->parent; each = each->parent)
        length += 1 + strlen(own_name(each));
    char *path = length ? trw_allocate(task, length + 1, 1) : NULL;
    for (const trw_node *each = node; path && each->parent; each = each->parent) {
        size_t size = strlen(own_name(each));
        length -= size + 1;
        path[length] = '/';
        memcpy(path + length + 1, own_name(each), size);
    }
    if (!path)
        return "/";
    size_t drive = trw_path_drive_length(path + 1);
    return !drive ? path : path[1 + drive] ? path + 1 : trw_format_text(task, "%s/", path + 1);
}

const trw_node *trw_node_on_disk(const trw_node *node)
{
    while (!node->disk_name)
        node = node->parent;
    return node;
}

bool trw_node_lies_in(const trw_node *node, const trw_node *ancestor)
{
    while (node && node != ancestor)
        node = node->parent;
    return node != NULL;
}

const char *trw_numbered_name(trw_task *task, const char *name, uint32_t number)
{
    const char *dot = strrchr(name, '.');
    int stem = (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name));
    return trw_format_text(task, "%.*s~%" PRIu32 "%s", stem, name, number, name + stem);
}
