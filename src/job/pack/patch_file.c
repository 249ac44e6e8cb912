#include "job/pack/patch_file.h"

#include "codec/vcdiff.h"

enum { SMALL_SIZE = 64 << 10 }; // what is larger is found wherever it has moved

// Where a small member lay in the file that holds it. Empty for any other, and if it is compressed.
static trw_range place_of(trw_task *task, const trw_pack *job, const trw_node *member,
                          uint64_t file_size)
{
    if (member->kind != TROWEL_FILE || member->size > SMALL_SIZE)
        return (trw_range){0};
    trw_task reading = trw_task_begin(&trw_session_of(job, member)->task);
    trw_range place = {trw_node_bytes(&reading, member), 0, member->size};
    while (place.source && place.source->locate)
        place.source = place.source->locate(place.source, &place.offset);
    bool lies_there = place.source && place.source->size == file_size;
    trw_task_abandon(task, &reading);
    return (trw_range){NULL, place.offset, lies_there ? place.size : 0};
}

const trw_source *trw_make_patch_file(trw_task *task, const trw_pack *job, const trw_mod_file *file,
                                      const trw_source *content)
{
    uint64_t own = trw_node_key(trw_node_on_disk(file->node));
    trw_moved_ranges moved = {0};
    trw_map seen = {0};
    for (size_t i = 0; i < job->edits.count; i++) {
        const trw_node *node = job->edits.items[i]->node;
        if (trw_node_key(trw_node_on_disk(node)) != own)
            continue;
        for (; !node->disk_name && trw_map_add(task, &seen, trw_node_key(node), i) == i;
             node = node->parent)
            trw_append(task, &moved, place_of(task, job, node, file->old->size));
    }
    return trw_vcdiff_make(task, file->old, content, &moved);
}
