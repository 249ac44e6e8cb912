// How nodes come to be: from folders on disk, and from the entries of open files.

#include "base/path.h"
#include "base/text.h"
#include "tree/node_private.h"

static void end_tree(void *tree)
{
    trw_task_end(&((trw_tree *)tree)->task);
}

trw_tree *trw_tree_create(trw_task *task, const trw_registry *registry)
{
    trw_tree *tree = trw_new(task, trw_tree, 1);
    trw_node *root = trw_new(task, trw_node, 1);
    if (!tree || !root)
        return NULL;
    *root = (trw_node){.tree = tree, .name = "_", .disk_name = ""};
    // On Windows the root is no folder: its children are the drives and shares that were reached.
    root->is_listed = TRW_ON_WINDOWS;
    root->identity = TRW_ON_WINDOWS ? 0 : trw_disk_look(task, "/").identity;
    *tree = (trw_tree){registry, task, .lock = TRW_LOCK_INIT, .task = trw_task_begin(task),
                       .root = root};
    return trw_defer(task, end_tree, tree) ? tree : NULL;
}

bool trw_unlock_tree(trw_task *task, trw_tree *tree)
{
    if (!trw_ok(&tree->task))
        trw_set_failure(task, tree->task.status, "%s", tree->task.message);
    tree->task.status = TROWEL_OK;
    trw_lock_release(&tree->lock);
    return trw_ok(task);
}

static trw_listing *listing_of(trw_node *node)
{
    if (!node->listing)
        node->listing = trw_new(&node->tree->task, trw_listing, 1);
    return node->listing;
}

static bool enlist(trw_listing *listing, const trw_node *child, uint64_t name_hash)
{
    trw_task *memory = &child->tree->task;
    return trw_append(memory, &listing->children, child) &&
           trw_map_add(memory, &listing->by_name, name_hash, listing->children.count - 1) !=
               TRW_ABSENT;
}

static uint64_t key_below(const trw_node *parent, const char *name)
{
    return trw_hash_pair(parent->key, trw_hash(name, strlen(name)));
}

// `name` is safe. It gets a suffix if a sibling has it, in any letter case.
static trw_node *add_child(trw_node *parent, const char *name, trowel_kind kind)
{
    trw_tree *tree = parent->tree;
    trw_task *memory = &tree->task;
    trw_node *child = trw_new(memory, trw_node, 1);
    if (!child || !listing_of(parent) ||
        !trw_within_limit(memory, TRW_LIMIT_MEMBERS, ++tree->node_count))
        return NULL;
    *child = (trw_node){.tree = tree, .parent = parent, .kind = kind};
    trw_listing *listing = parent->listing;
    uint64_t hash = trw_hash_ignoring_case(name);
    size_t first = trw_map_get(&listing->by_name, hash);
    child->name = trw_copy_text(memory, name, strlen(name));
    while (first != TRW_ABSENT && trw_ok(memory) &&
           trw_map_get(&listing->by_name, hash) != TRW_ABSENT) {
        uint32_t number = ++trw_writable(listing->children.items[first])->namesakes + 1;
        child->name = trw_numbered_name(memory, name, number);
        hash = trw_hash_ignoring_case(child->name);
    }
    child->key = key_below(parent, child->name);
    return enlist(listing, child, hash) ? child : NULL;
}

// ---- On disk ----

static const trw_node *disk_child(const trw_node *folder, const char *name, const char *safe_name)
{
    const trw_node *first = trw_listed_child(folder, safe_name);
    if (!first || strcmp(first->disk_name, name) == 0)
        return first;
    trw_task *memory = &folder->tree->task;
    for (uint32_t i = 0; i < first->namesakes; i++) {
        const trw_node *other =
            trw_listed_child(folder, trw_numbered_name(memory, safe_name, i + 2));
        if (other && strcmp(other->disk_name, name) == 0)
            return other;
    }
    return NULL;
}

static const trw_node *add_disk_child(trw_node *folder, const char *safe_name, trw_disk_item item)
{
    const char *disk_name = trw_format_text(&folder->tree->task, "%s", item.name);
    trw_node *child =
        add_child(folder, safe_name, item.kind == TRW_DISK_FOLDER ? TROWEL_FOLDER : TROWEL_FILE);
    if (child) {
        child->disk_name = disk_name;
        child->identity = item.identity;
        child->time = (uint64_t)item.modified;
        child->key = key_below(folder, disk_name);
        child->stored = child->size = item.size;
    }
    return child;
}

const trw_node *trw_node_at_disk_path(trw_task *task, trw_tree *tree, const char *path)
{
    const trw_node *node = tree->root;
    trw_lock_acquire(&tree->lock);
    size_t drive = trw_path_drive_length(path);
    for (const char *rest = drive ? path : path + strspn(path, "/");
         *rest && node && trw_ok(task);) {
        bool is_drive = drive && rest == path;
        size_t length = is_drive ? drive : strcspn(rest, "/");
        const char *name = trw_copy_text(task, rest, length);
        const char *safe_name = trw_file_name(task, is_drive ? trw_base_name(name) : name);
        rest += length;
        const trw_node *child = disk_child(node, name, safe_name);
        if (!child) {
            trw_disk_item item =
                trw_disk_look(task, trw_format_text(task, "%.*s%s", (int)(rest - path), path,
                                                    is_drive ? "/" : ""));
            item.name = name;
            child = add_disk_child(trw_writable(node), safe_name, item);
        }
        node = child;
        rest += strspn(rest, "/");
    }
    return trw_unlock_tree(task, tree) ? node : NULL;
}

static bool leads_back_up(const trw_node *folder)
{
    for (const trw_node *above = folder->parent; above; above = above->parent) {
        if (above->identity == folder->identity)
            return true;
    }
    return false;
}

// Children that were reached before the listing keep their nodes, and come first.
static void add_disk_children(trw_task *task, trw_node *folder, const trw_disk_items *items)
{
    bool any_was_reached = folder->listing != NULL;
    for (size_t i = 0; i < items->count && trw_ok(task); i++) {
        trw_disk_item item = items->items[i];
        if (item.kind == TRW_DISK_OTHER || (item.is_link && task->options->no_links))
            continue;
        const char *safe_name = trw_file_name(task, item.name);
        if (!trw_ok(task) || (any_was_reached && disk_child(folder, item.name, safe_name)))
            continue;
        if (!add_disk_child(folder, safe_name, item))
            return;
    }
    folder->is_listed = trw_ok(task);
}

bool trw_list_disk_folder(trw_task *task, const trw_node *folder)
{
    if (folder->is_listed)
        return trw_ok(task);
    if (leads_back_up(folder))
        return trw_fail(task, TROWEL_BROKEN, "this links back to a folder that holds it: a loop");
    trw_task scratch = trw_task_begin(task);
    trw_disk_items items = {0};
    if (trw_disk_list(&scratch, trw_node_full_path(&scratch, folder), &items)) {
        trw_lock_acquire(&folder->tree->lock);
        if (!folder->is_listed)
            add_disk_children(&scratch, trw_writable(folder), &items);
        trw_unlock_tree(&scratch, folder->tree);
    }
    return trw_task_join(task, &scratch);
}

bool trw_note_read_file(trw_task *task, const trw_node *node)
{
    trw_tree *tree = node->tree;
    trw_lock_acquire(&tree->lock);
    trw_map_set(&tree->task, &tree->read_files, node->identity, 0);
    return trw_unlock_tree(task, tree);
}

bool trw_is_read_file(trw_tree *tree, uint64_t identity)
{
    trw_lock_acquire(&tree->lock);
    bool is_read = trw_map_get(&tree->read_files, identity) != TRW_ABSENT;
    trw_lock_release(&tree->lock);
    return is_read;
}

// ---- In containers ----

static trw_node *add_inner_child(trw_node *parent, const char *name, trowel_kind kind)
{
    trw_node *child = add_child(parent, name, kind);
    if (child) {
        child->depth = parent->depth + 1;
        child->is_listed = kind != TROWEL_FILE;
    }
    return child;
}

typedef struct inner_folders {
    trw_map by_name; // the name that each asked for, which a file may have taken first
    // The folder of the entry before, which is most often that of the next too, and its path.
    trw_node *last;
    const char *last_path;
    size_t last_length;
} inner_folders;

static trw_node *inner_folder(trw_task *task, trw_map *folders, trw_node *parent, const char *name)
{
    const uint64_t parts[] = {(uintptr_t)parent, trw_hash_ignoring_case(name)};
    size_t next = trw_listed_children(parent).count;
    size_t at = trw_map_add(task, folders, trw_hash(parts, sizeof parts), next);
    if (at == TRW_ABSENT)
        return NULL;
    return at == next ? add_inner_child(parent, name, TROWEL_FOLDER)
                      : trw_writable(parent->listing->children.items[at]);
}

static trw_node *add_entry(trw_task *task, inner_folders *folders, trw_node *file,
                           const trw_entry *entry)
{
    bool goes_on =
        folders->last && strncmp(entry->name, folders->last_path, folders->last_length) == 0;
    trw_node *parent = goes_on ? folders->last : file;
    const char *rest = entry->name + (goes_on ? folders->last_length : 0);
    while (parent && parent->depth < task->options->limits.depth) {
        while (trw_is_slash(*rest))
            rest++;
        size_t length = strcspn(rest, "/\\");
        if (!rest[length])
            break;
        const char *name = trw_copy_text(task, rest, length);
        if (strcmp(name, ".") != 0)
            parent = inner_folder(task, &folders->by_name, parent, trw_file_name(task, name));
        rest += length;
    }
    // Past the limit of depth, the path does not end with its slash.
    bool is_whole = rest > entry->name && trw_is_slash(rest[-1]);
    *folders = (inner_folders){folders->by_name, is_whole ? parent : NULL, entry->name,
                               (size_t)(rest - entry->name)};
    trw_node *child =
        parent ? add_inner_child(parent, trw_file_name(task, rest), entry->kind) : NULL;
    if (child) {
        child->container = file;
        child->size = entry->is_packed ? entry->unpacked_size : entry->size;
        child->width = entry->width;
        child->height = entry->height;
    }
    return child;
}

static void add_former_name(trw_task *task, const trw_node *member, const char *path)
{
    trw_task *memory = &member->tree->task;
    const trw_node *folder = member->container;
    while (folder && *(path += strspn(path, "/\\")) &&
           folder->depth < task->options->limits.depth) {
        size_t length = strcspn(path, "/\\");
        const char *name = trw_file_name(memory, trw_copy_text(memory, path, length));
        path += length;
        const trw_node *next = *path ? trw_listed_child(folder, name) : NULL;
        next = next ? next : trw_former_child(folder, name);
        if (next && next->kind != TROWEL_FOLDER)
            return;
        trw_listing *listing = next ? NULL : listing_of(trw_writable(folder));
        if (listing) {
            trw_node between = {
                member->tree,          folder,           name, .depth = folder->depth + 1,
                .kind = TROWEL_FOLDER, .is_listed = true};
            next = *path ? trw_copy(memory, &between, sizeof between) : member;
            if (next && trw_append(memory, &listing->former, next))
                trw_map_set(memory, &listing->by_former_name, trw_hash_ignoring_case(name),
                            listing->former.count - 1);
        }
        folder = next;
    }
}

static void add_entries(trw_task *task, trw_node *node, const trw_file *file)
{
    inner_folders folders = {0};
    node->listing = NULL; // forgets what an earlier try left
    trw_listing *listing = listing_of(node);
    const trw_node **nodes = trw_new(&node->tree->task, const trw_node *, file->entries.count);
    if (!listing || !nodes)
        return;
    for (size_t i = 0; i < file->entries.count; i++) {
        const trw_entry *entry = &file->entries.items[i];
        trw_node *child = add_entry(task, &folders, node, entry);
        if (!child)
            return;
        child->entry = i;
        nodes[i] = child;
        listing->asset_count += trw_is_asset(child);
        if (node->disk_name && entry->source && entry->source->size > node->stored)
            node->stored = entry->source->size;
    }
    for (size_t i = 0; i < file->entries.count; i++) {
        if (file->entries.items[i].former_name)
            add_former_name(task, nodes[i], file->entries.items[i].former_name);
    }
    listing->entries = nodes;
    listing->entry_count = file->entries.count;
    node->is_listed = trw_ok(task);
}

bool trw_add_entry_nodes(trw_task *task, trw_file *file)
{
    trw_node *node = trw_writable(file->node);
    trw_task scratch = trw_task_begin(task);
    trw_lock_acquire(&node->tree->lock);
    if (!node->is_listed)
        add_entries(&scratch, node, file);
    trw_unlock_tree(&scratch, node->tree);
    if (!trw_task_join(task, &scratch))
        return false;

    if (node->listing->entry_count != file->entries.count)
        return trw_fail(task, TROWEL_SYSTEM, "the file has changed since it was first read");
    for (size_t i = 0; i < file->entries.count; i++) {
        trw_entry *entry = &file->entries.items[i];
        entry->node = node->listing->entries[i];
        if (trw_climbs_out(entry->name)) {
            trw_set_failure(
                task, TROWEL_BROKEN,
                "the name \"%.200s\" climbs out of its folder, so \"..\" is read as \"__\"",
                entry->name);
            trw_report_and_continue(task);
        }
    }
    return trw_ok(task);
}
