#include "scan/scan.h"

#include <inttypes.h>

#include "base/sort.h"
#include "scan/sweep.h"
#include "tree/registry.h"

typedef struct scan_run {
    trw_scanner scanner; // its state is that of the finder being called
    const trw_finder **finders;
    size_t finder_count;
    void **states;
    uint64_t visited_end; // of what the visits have found
    trw_map seen;         // the hashes of that, in RAM
} scan_run;

static trw_scanner *scanner_for(scan_run *run, size_t finder)
{
    run->scanner.state = run->states[finder];
    return &run->scanner;
}

// Marks the finds from `first` on as this finder's.
static void claim_finds(scan_run *run, size_t finder, size_t first)
{
    trw_finds *finds = &run->scanner.scan->finds;
    for (size_t i = first; i < finds->count; i++) {
        finds->items[i].finder = run->finders[finder];
        finds->items[i].source = run->scanner.window->whole;
        finds->items[i].entry = TRW_ABSENT;
    }
}

static bool is_duplicate(scan_run *run, const trw_find *find)
{
    trw_task scratch = trw_task_begin(run->scanner.task);
    const uint8_t *bytes = trw_source_load(&scratch, find->source, find->offset, find->size);
    uint64_t hash = bytes ? trw_hash(bytes, (size_t)find->size) : 0;
    trw_task_join(run->scanner.task, &scratch);
    size_t count = run->seen.count;
    return trw_map_add(run->scanner.window->task, &run->seen, hash, count) != count;
}

static void visit(void *context, size_t finder, uint64_t offset)
{
    scan_run *run = context;
    trw_scanner *scanner = scanner_for(run, finder);
    trw_finds *finds = &scanner->scan->finds;
    size_t kept = finds->count;
    if (offset < run->visited_end || !trw_ok(scanner->window->task) ||
        !trw_within_limit(scanner->task, TRW_LIMIT_MEMBERS, kept))
        return;
    run->finders[finder]->visit(scanner, offset);
    finds->count = trw_ok(scanner->task) ? finds->count : kept;
    trw_clear_failure(scanner->task);
    claim_finds(run, finder, kept);
    for (size_t i = kept; i < finds->count; i++) {
        const trw_find *find = &finds->items[i];
        run->visited_end = TRW_MAX(run->visited_end, find->offset + find->size);
        if (scanner->request->is_ram && is_duplicate(run, find))
            scanner->scan->duplicate_count++;
        else
            finds->items[kept++] = *find;
    }
    finds->count = kept;
}

static int by_offset(const void *left, const void *right)
{
    const trw_find *a = left;
    const trw_find *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void sort_finds(trw_finds *finds)
{
    trw_sort(finds->items, finds->count, sizeof(trw_find), by_offset);
}

static void drop_withdrawn(trw_finds *finds)
{
    size_t kept = 0;
    for (size_t i = 0; i < finds->count; i++) {
        if (!finds->items[i].is_withdrawn)
            finds->items[kept++] = finds->items[i];
    }
    finds->count = kept;
}

// The finds are in file order, before and after.
static void visit_gaps(scan_run *run, size_t finder)
{
    trw_scanner *scanner = scanner_for(run, finder);
    trw_finds *finds = &scanner->scan->finds;
    size_t count = finds->count;
    uint64_t start = scanner->request->offset;
    uint64_t range_end = start + scanner->request->size;
    for (size_t i = 0; i <= count && trw_ok(scanner->task); i++) {
        uint64_t end = i < count ? finds->items[i].offset : range_end;
        if (start < end)
            run->finders[finder]->visit_gap(scanner, start, end);
        if (i < count)
            start = TRW_MAX(start, end + finds->items[i].size);
    }
    claim_finds(run, finder, count);
    sort_finds(finds);
}

static bool choose_finders(scan_run *run, const trw_finder *const *all)
{
    size_t count = 0;
    while (all[count])
        count++;
    const trw_scan_request *request = run->scanner.request;
    trw_task *task = run->scanner.window->task;
    run->finders = trw_new(task, const trw_finder *, count);
    run->states = trw_new(task, void *, count);
    for (size_t i = 0; i < count && trw_ok(task); i++) {
        if (all[i]->since_version <= request->version &&
            (!all[i]->unpack || request->opens_streams))
            run->finders[run->finder_count++] = all[i];
    }
    return trw_ok(task);
}

static void run_finders(scan_run *run)
{
    trw_scanner *scanner = &run->scanner;
    trw_task *task = scanner->task;
    for (size_t i = 0; i < run->finder_count; i++) {
        if (run->finders[i]->begin)
            run->finders[i]->begin(scanner_for(run, i));
        run->states[i] = run->finders[i]->begin ? scanner->state : NULL;
    }
    trw_range range = {scanner->window->whole, scanner->request->offset, scanner->request->size};
    trw_sweep sweep = {range, run->finders, run->finder_count, visit, run};
    if (!trw_ok(scanner->window->task) || !trw_sweep_run(task, &sweep))
        return;
    for (size_t i = 0; i < run->finder_count && trw_ok(task); i++) {
        size_t first = scanner->scan->finds.count;
        if (run->finders[i]->end)
            run->finders[i]->end(scanner_for(run, i));
        claim_finds(run, i, first);
        drop_withdrawn(&scanner->scan->finds);
    }
    sort_finds(&scanner->scan->finds);
    for (size_t i = 0; i < run->finder_count; i++) {
        if (run->finders[i]->visit_gap)
            visit_gaps(run, i);
    }
}

trw_scan *trw_scan_file(trw_task *task, trw_file *file, trw_scan_request request)
{
    const trw_source *source = file->source;
    request.offset = TRW_MIN(request.offset, source->size);
    uint64_t left = source->size - request.offset;
    request.size = request.size ? TRW_MIN(request.size, left) : left;

    request.version = trw_scanner_version(task->options);

    trw_scan *scan = trw_new(task, trw_scan, 1);
    const trw_trace *trace = task->trace;
    task->trace = NULL; // most of what a search reads is no field of anything
    trw_task scratch = trw_task_begin(task);
    trw_window window = trw_window_on(&scratch, source, request.offset + request.size);
    scan_run run = {.scanner = {task, &window, &request, file->node, .scan = scan}};
    if (scan && choose_finders(&run, trw_node_registry(file->node)->finders))
        run_finders(&run);
    task->trace = trace;
    if (!trw_task_join(task, &scratch) || !scan)
        return NULL;
    file->scan = scan;
    return scan;
}

static bool list_stream(trw_task *task, trw_file *file, trw_find *find)
{
    const char *name = trw_format_text(task, "%08" PRIx64 ".bin", find->offset);
    trw_entry *member = trw_add_member(task, file, name, find->offset, find->size);
    if (!member)
        return false;
    member->is_packed = true;
    member->unpacked_size = find->unpacked_size;
    member->data = find;
    find->entry = file->entries.count - 1;
    return true;
}

bool trw_list_find(trw_task *task, trw_file *file, trw_find *find, const char *name)
{
    if (find->kind == TROWEL_FILE)
        return list_stream(task, file, find);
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

const trw_source *trw_unpack_listed_find(trw_task *task, const trw_file *file,
                                         const trw_entry *member)
{
    (void)file;
    const trw_find *find = member->data;
    return find->finder->unpack(task, find);
}

bool trw_repack_listed_finds(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
        trw_edit *edit = edits->items[i];
        if (edit->kind == TRW_EDIT_MEMBER && !trw_write_listed_find(task, file, edit))
            trw_prefix_failure(task, "%s", edit->entry->name);
    }
    return trw_ok(task);
}

const trw_find *trw_find_judged_by_pixels(const trw_file *file, const trw_node *asset)
{
    for (size_t i = 0; file->scan && i < file->scan->finds.count; i++) {
        const trw_find *find = &file->scan->finds.items[i];
        if (find->finder->judges_pixels && find->entry != TRW_ABSENT &&
            file->entries.items[find->entry].node == asset)
            return find;
    }
    return NULL;
}

bool trw_decode_find_in(trw_task *task, const trw_file *file, const trw_find *find,
                        const trw_node *edited, trw_asset *asset)
{
    trw_file other_file = *file;
    trw_find other = *find;
    other_file.node = edited;
    other_file.source = other.source = trw_node_bytes(task, edited);
    *asset = (trw_asset){.kind = find->kind};
    return other.source && find->finder->decode(task, &other_file, &other, asset);
}

void trw_describe_scan(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_scan *scan = file->scan;
    size_t counts[TROWEL_MODEL + 1] = {0};
    for (size_t i = 0; i < scan->finds.count; i++)
        counts[scan->finds.items[i].kind]++;
    trw_add_fact(task, facts, "models found", "%zu", counts[TROWEL_MODEL]);
    trw_add_fact(task, facts, "pictures found", "%zu", counts[TROWEL_PICTURE]);
    if (counts[TROWEL_FILE] > 0)
        trw_add_fact(task, facts, "compressed streams found", "%zu", counts[TROWEL_FILE]);
    if (scan->duplicate_count > 0)
        trw_add_fact(task, facts, "duplicates", "%zu", scan->duplicate_count);
}
