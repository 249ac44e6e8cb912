#include "format/twinsanity/texture_copies.h"

#include "base/text.h"
#include "format/twinsanity/sections.h"

// A chunk that cannot be opened has none.
static void look_in_chunk(trw_task *task, const trw_file *own, const trw_node *node, uint32_t id,
                          trw_node_list *copies)
{
    trw_task scratch = trw_task_begin(task);
    const trw_file *file =
        trw_node_format(&scratch, node) == own->format ? trw_node_open(&scratch, node) : NULL;
    const trw_twin_item *item = file ? trw_twin_item_in(file->state, TRW_TWIN_TEXTURE, id) : NULL;
    if (item)
        trw_append(task, copies, file->entries.items[item->picture].node);
    trw_task_abandon(task, &scratch);
}

// The archive or disc that holds the chunk, or else all the inputs.
static trw_nodes find_game(const trw_node *chunk, const trw_node **container)
{
    for (const trw_node *each = chunk; each && !trw_node_is_input(each);) {
        each = *container = trw_node_parent(each);
        if (each && trw_node_kind(each) == TROWEL_FILE)
            return (trw_nodes){container, 1};
    }
    return trw_inputs(chunk);
}

bool trw_twin_find_texture_copies(trw_task *task, const trw_file *file, uint32_t id,
                                  trw_node_list *copies)
{
    const trw_node *container = NULL;
    trw_nodes tops = find_game(file->node, &container);
    trw_node_list pending = {0};
    for (size_t i = 0; i < tops.count; i++)
        trw_append(task, &pending, tops.items[i]);
    for (size_t i = 0; i < pending.count && trw_ok(task); i++) {
        const trw_node *node = pending.items[i];
        if (node == container || trw_node_kind(node) == TROWEL_FOLDER) {
            trw_nodes children = trw_node_children(task, node);
            for (size_t k = 0; k < children.count; k++)
                trw_append(task, &pending, children.items[k]);
        } else if (node != file->node &&
                   trw_has_extension(trw_node_name(node), file->format->extensions)) {
            look_in_chunk(task, file, node, id, copies);
        }
    }
    return trw_ok(task);
}
