#include "scan/scan.h"

#include <inttypes.h>
#include <stdlib.h>

#include "scan/mesh/finder.h"
#include "scan/sweep.h"
#include "tree/edit.h"
#include "tree/registry.h"

typedef struct search {
    trw_task *task;
    trw_scan *scan;
    bool is_ram;
    trw_window window;
    trw_mesh_search *meshes;
    uint64_t pictures_end;
    trw_map seen; // the pictures' hashes, in RAM
} search;

static bool is_duplicate(search *state, const trw_find *find)
{
    if (!state->is_ram)
        return false;
    trw_task scratch = trw_task_begin(state->task);
    const uint8_t *bytes = trw_source_load(&scratch, state->window.whole, find->offset, find->size);
    uint64_t hash = bytes ? trw_hash(bytes, (size_t)find->size) : 0;
    trw_task_join(state->task, &scratch);
    size_t count = state->seen.count;
    return trw_map_add(state->window.task, &state->seen, hash, count) != count;
}

static void examine_picture(search *state, const trw_finder *finder, uint64_t offset)
{
    trw_finds *finds = &state->scan->finds;
    size_t kept = finds->count;
    finder->examine(state->task, &state->window.source, offset, finds);
    size_t end = trw_ok(state->task) ? finds->count : kept;
    trw_clear_failure(state->task);
    for (size_t i = kept; i < end; i++) {
        trw_find find = finds->items[i];
        find.finder = finder;
        state->pictures_end = TRW_MAX(state->pictures_end, find.offset + find.size);
        if (is_duplicate(state, &find))
            state->scan->duplicate_count++;
        else
            finds->items[kept++] = find;
    }
    finds->count = kept;
}

static void visit(void *context, const trw_finder *finder, uint64_t offset)
{
    search *state = context;
    if (offset < state->pictures_end || !trw_ok(state->window.task) ||
        !trw_within_limit(state->task, TRW_LIMIT_MEMBERS, state->scan->finds.count))
        return;
    if (finder == &trw_finder_meshes)
        trw_mesh_search_visit(state->meshes, offset);
    else
        examine_picture(state, finder, offset);
}

static int by_offset(const void *left, const void *right)
{
    const trw_find *a = left;
    const trw_find *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return a->entry < b->entry ? -1 : 1;
}

static void put_in_order(trw_finds *finds, const trw_source *source)
{
    for (size_t i = 0; i < finds->count; i++)
        finds->items[i].entry = i; // breaks ties
    if (finds->count > 1)
        qsort(finds->items, finds->count, sizeof(trw_find), by_offset);
    for (size_t i = 0; i < finds->count; i++) {
        finds->items[i].source = source;
        finds->items[i].entry = TRW_ABSENT;
    }
}

trw_scan *trw_scan_file(trw_task *task, trw_file *file, trw_scan_request request)
{
    const trw_source *source = file->source;
    request.offset = TRW_MIN(request.offset, source->size);
    uint64_t left = source->size - request.offset;
    request.size = request.size ? TRW_MIN(request.size, left) : left;

    trw_scan *scan = trw_new(task, trw_scan, 1);
    const trw_trace *trace = task->trace;
    task->trace = NULL; // most of what a search reads is no field of anything
    trw_task scratch = trw_task_begin(task);
    search state = {task, scan, request.is_ram,
                    .window = trw_window_on(&scratch, source, request.offset + request.size)};
    state.meshes = trw_mesh_search_begin(task, &state.window, &request);
    const trw_finder *const *finders = trw_node_registry(file->node)->finders;
    size_t finder_count = 0;
    while (finders[finder_count])
        finder_count++;
    trw_sweep sweep = {
        {source, request.offset, request.size}, finders, finder_count, visit, &state};
    if (scan && state.meshes && trw_sweep_run(task, &sweep))
        trw_mesh_search_end(state.meshes, scan);
    task->trace = trace;
    if (!trw_task_join(task, &scratch) || !scan)
        return NULL;
    put_in_order(&scan->finds, source);
    file->scan = scan;
    return scan;
}

bool trw_list_find(trw_task *task, trw_file *file, trw_find *find, const char *name)
{
    name = name ? name : trw_format_text(task, "%08" PRIx64, find->offset);
    trw_entry *entry = find->kind == TROWEL_PICTURE
                           ? trw_add_picture(task, file, name, find->width, find->height)
                           : trw_add_model(task, file, name);
    if (!entry)
        return false;
    entry->data = find;
    entry->format = trw_node_registry(file->node)->fallback;
    find->entry = file->entries.count - 1;
    return true;
}

bool trw_decode_listed_find(trw_task *task, const trw_file *file, const trw_entry *entry,
                            trw_asset *asset)
{
    const trw_find *find = entry->data;
    return find->finder->decode(task, file, find, asset);
}

bool trw_write_listed_find(trw_task *task, const trw_file *file, trw_edit *edit)
{
    (void)file;
    const trw_find *find = edit->entry->data;
    return find->finder->write && find->finder->write(task, find, edit);
}

void trw_describe_scan(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_scan *scan = file->scan;
    size_t pictures = 0;
    for (size_t i = 0; i < scan->finds.count; i++)
        pictures += scan->finds.items[i].kind == TROWEL_PICTURE;
    trw_add_fact(task, facts, "models found", "%zu", scan->finds.count - pictures);
    trw_add_fact(task, facts, "pictures found", "%zu", pictures);
    if (scan->duplicate_count > 0)
        trw_add_fact(task, facts, "duplicates", "%zu", scan->duplicate_count);
}
