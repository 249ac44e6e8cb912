#include "tree/sorted_children.h"

#include <string.h>

#include "base/sort.h"

static int by_name(const void *left, const void *right)
{
    return strcmp(trw_node_name(*(const trw_node *const *)left),
                  trw_node_name(*(const trw_node *const *)right));
}

trw_nodes trw_sorted_children(trw_task *task, const trw_node *node)
{
    trw_nodes listed = trw_node_children(task, node);
    const trw_node **children =
        listed.count ? trw_copy(task, listed.items, listed.count * sizeof(const trw_node *)) : NULL;
    size_t count = children ? listed.count : 0;
    trw_sort(children, count, sizeof(const trw_node *), by_name);
    return (trw_nodes){children, count};
}
