#include "scan/meshes.h"

struct trw_mesh_search {
    trw_task *task;
};

trw_mesh_search *trw_mesh_search_begin(trw_task *task, trw_window *window,
                                       const trw_scan_request *request)
{
    (void)window, (void)request;
    return trw_new(task, trw_mesh_search, 1);
}

void trw_mesh_search_visit(trw_mesh_search *search, uint64_t offset)
{
    (void)search, (void)offset;
}

void trw_mesh_search_end(trw_mesh_search *search, trw_scan *scan)
{
    (void)search, (void)scan;
}

bool trw_add_found_meshes(trw_task *task, const trw_find *find, trw_model *model, uint32_t parent)
{
    (void)find, (void)model, (void)parent;
    return trw_fail(task, TROWEL_UNSUPPORTED, "meshes are not yet found by scanning");
}

static bool is_promising(const uint8_t *at)
{
    (void)at;
    return false;
}

const trw_finder trw_finder_meshes = {.signature = {0x68000000, 0xE8003C00},
                                      .is_promising = is_promising};
