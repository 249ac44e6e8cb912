#include "tree/path.h"

#include "base/path.h"
#include "base/text.h"
#include "tree/lookups.h"
#include "tree/open.h"

// Takes the next name off the path; NULL at its end.
static const char *next_name(trw_task *task, const char **path)
{
    for (;;) {
        *path += strspn(*path, "/\\");
        int length = (int)strcspn(*path, "/\\");
        const char *name = trw_format_text(task, "%.*s", length, *path);
        *path += length;
        if (strcmp(name, ".") != 0)
            return *name ? name : NULL;
    }
}

static const trw_node *child_named(trw_task *task, const trw_node *node, const char *name)
{
    const trw_node *child = trw_listed_child(node, name);
    if (!child && strcmp(name, "..") != 0)
        child = trw_listed_child(node, trw_file_name(task, name));
    const char *version = strrchr(name, ';'); // as in "SYSTEM.CNF;1"
    if (!child && version)
        child = trw_listed_child(node, trw_format_text(task, "%.*s", (int)(version - name), name));
    return child ? child : trw_former_child(node, name);
}

const trw_node *trw_follow_path(trw_task *task, const trw_node *start, const char *path)
{
    const trw_node *node = start;
    for (const char *name; (name = next_name(task, &path)) != NULL;) {
        if (node->kind == TROWEL_FILE ? !trw_node_open(task, node)
                                      : node->disk_name && !trw_list_disk_folder(task, node)) {
            trw_prefix_failure(task, "%s", node->name);
            return NULL;
        }
        const trw_node *child = child_named(task, node, name);
        if (!child) {
            trw_set_failure(task, TROWEL_NOT_FOUND, "there is no %s in %s", name,
                            node->parent ? node->name : "/");
            return NULL;
        }
        node = child;
    }
    return trw_ok(task) ? node : NULL;
}

// A link to a file keeps its own name and neighbours. Anything else gets its name as the disk
// spells it, whatever letter case was typed.
static const trw_node *reach(trw_task *task, trw_tree *tree, const char *path)
{
    const char *name = trw_path_name(path);
    trw_disk_item item = trw_disk_look(task, path);
    bool keeps_name = (item.is_link || item.kind == TRW_DISK_OTHER) && *name && !trw_is_dots(name);
    const char *real = trw_disk_real_path(task, keeps_name ? trw_path_folder(task, path) : path);
    if (!real)
        return NULL;
    return trw_node_at_disk_path(task, tree, keeps_name ? trw_path_join(task, real, name) : real);
}

const trw_node *trw_follow_disk_path(trw_task *task, trw_tree *tree, const char *path)
{
    size_t length = strlen(path);
    char *start = trw_copy(task, path, length + 1);
    if (!start)
        return NULL;
    if (length == 0) {
        trw_set_failure(task, TROWEL_NOT_FOUND, "the path is empty");
        return NULL;
    }
    // The system takes as much of the path as it can, and the tree follows the rest.
    if (trw_disk_look(task, start).kind == TRW_DISK_MISSING) {
        for (char *at = start; (at = strchr(at, '\\')) != NULL;)
            *at = '/';
    }
    size_t root = trw_path_root_length(start);
    while (length > root && trw_disk_look(task, start).kind == TRW_DISK_MISSING) {
        length = TRW_MAX((size_t)(trw_path_name(start) - start), root + 1) - 1;
        start[length] = '\0';
    }
    const trw_node *node = reach(task, tree, length ? start : ".");
    return node ? trw_follow_path(task, node, path + length) : NULL;
}

// ---- For formats, to whom a miss is no failure ----

const trw_node *trw_find_below(trw_task *task, const trw_node *start, const char *path)
{
    trw_task attempt = trw_task_begin(task);
    const trw_node *node = trw_ok(task) ? start : NULL;
    for (const char *name; node && (name = next_name(&attempt, &path)) != NULL;) {
        const trw_format *format = trw_node_format(&attempt, node);
        bool may_enter =
            !(format && format->role == TRW_SCANNED) && trw_list_children(&attempt, node).count;
        const trw_node *child = may_enter ? child_named(&attempt, node, name) : NULL;
        if (child)
            trw_log_found(task, child);
        else
            trw_log_missing(task, node, name);
        node = child;
    }
    if (!trw_ok(&attempt))
        node = NULL;
    trw_clear_failure(&attempt); // whoever is asked for that file reports it
    return trw_task_abandon(task, &attempt) ? node : NULL;
}

const trw_node *trw_find_same_stem(trw_task *task, const trw_node *node, const char *extension)
{
    const char *name = trw_format_text(task, "%s.%s", trw_stem(task, node->name), extension);
    const trw_node *twin = trw_find_below(task, trw_node_parent(node), name);
    return twin && twin != node && twin->kind == TROWEL_FILE ? twin : NULL;
}

const trw_node *trw_find_nearby(trw_task *task, const trw_node *node, const char *path)
{
    const trw_node *found = NULL;
    for (const trw_node *above = trw_node_parent(node); above && !found; above = above->parent)
        found = trw_find_below(task, above, path);
    trw_nodes with = trw_with_paths(node);
    for (size_t i = 0; i < with.count && !found; i++) {
        bool is_itself = trw_same_ignoring_case(with.items[i]->name, trw_base_name(path));
        found = is_itself ? with.items[i] : trw_find_below(task, with.items[i], path);
    }
    return found;
}
