// trowel_scan: what lies in bytes of no known format, and how it was read.

#include "scan/scan.h"
#include "job/walk.h"
#include "tree/open.h"

typedef struct scan_job {
    unsigned flags;
    size_t find_count;
} scan_job;

static void tell_finds(trw_task *task, const trw_walk *walk, const trw_place *place,
                       const trw_file *file, const trw_node *only)
{
    scan_job *job = walk->context;
    for (size_t i = 0; i < file->scan->finds.count && trw_ok(task); i++) {
        const trw_find *find = &file->scan->finds.items[i];
        const trw_node *node =
            find->entry == TRW_ABSENT ? NULL : file->entries.items[find->entry].node;
        if (only && node != only)
            continue;
        const char *path = node && !only ? trw_place_below(task, place, node).path : place->path;
        trowel_find told = {path,       find->kind,    find->offset,
                            find->size, find->reading, find->confidence};
        trw_tell(walk->call, find, &told);
        job->find_count++;
    }
}

static unsigned visit_node(trw_task *task, const trw_walk *walk, const trw_visit *visit)
{
    const trw_node *node = visit->place.node;
    const trw_file *file = NULL;
    unsigned wanted = 0;
    if (trw_is_asset(node))
        file = trw_node_open(task, node->container);
    else
        wanted = trw_seek_assets(task, visit, &file) & TRW_MEMBERS;
    if (file && file->scan)
        tell_finds(task, walk, &visit->place, file, trw_is_asset(node) ? node : NULL);
    return wanted;
}

trowel_status trowel_scan(trowel *session, const char *path, unsigned flags,
                          const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    scan_job job = {.flags = flags};
    trw_walk walk = {&call, visit_node, &job, .is_in_order = true};
    trw_walk_places(&walk, trw_find_places(&task, session, path));
    if (job.find_count == 0 && call.status == TROWEL_OK)
        trw_set_failure(&task, TROWEL_NOT_FOUND,
                        "no mesh or picture was found in unknown data; if the game compresses its "
                        "files, try a RAM dump or a PCSX2 save state");
    return trw_call_end_task(&call, &task, path);
}
