#include "format/tmd/pictures.h"

#include "base/cache.h"
#include "scan/finder.h"
#include "tree/sorted_children.h"

extern const trw_format trw_format_tim, trw_format_pxl, trw_format_clt, trw_format_vram_dump;
extern const trw_finder trw_finder_tim;

enum { DEEPEST_SEARCH = 5 }; // below a --with path
enum { OWN_FILE, BESIDE, GIVEN };

// The model does without a file that cannot be read. Whoever converts that reports its damage.
static void end_search(trw_task *task, trw_task *search)
{
    trw_clear_damage(search);
    trw_task_abandon(task, search);
}

// NULL for a find, and for an entry of any other format.
static const trw_tim *tim_of(const trw_file *file, const trw_entry *entry)
{
    if (entry->format)
        return NULL;
    if (file->format == &trw_format_tim)
        return &((const trw_tim_chain *)file->state)->items[entry->id];
    return file->format == &trw_format_pxl || file->format == &trw_format_clt ? file->state : NULL;
}

static void add_open_file(trw_task *task, trw_tmd_pictures *out, const trw_file *file)
{
    for (size_t i = 0; i < file->entries.count; i++) {
        const trw_entry *entry = &file->entries.items[i];
        const trw_tim *tim = tim_of(file, entry);
        if (tim)
            trw_append(task, &out->list, (trw_tmd_picture){file->node, entry->node, *tim});
    }
    for (size_t i = 0; file->scan && i < file->scan->finds.count; i++) {
        const trw_find *find = &file->scan->finds.items[i];
        if (find->finder == &trw_finder_tim && find->entry != TRW_ABSENT)
            trw_append(task, &out->list,
                       (trw_tmd_picture){file->node, file->entries.items[find->entry].node,
                                         *(const trw_tim *)find->data});
    }
}

static void add_file(trw_task *task, trw_tmd_pictures *out, const trw_node *node)
{
    trw_task scratch = trw_task_begin(task);
    const trw_file *file = trw_node_open(&scratch, node);
    if (file)
        add_open_file(task, out, file);
    end_search(task, &scratch);
}

static void take_dump(trw_task *task, trw_tmd_pictures *out, const trw_node *node, bool is_bare)
{
    trw_task scratch = trw_task_begin(task);
    const trw_source *bytes = is_bare ? trw_node_bytes(&scratch, node) : NULL;
    const trw_file *state = is_bare ? NULL : trw_node_open(&scratch, node);
    const uint8_t *cells = bytes   ? trw_source_load(&scratch, bytes, 0, TRW_VRAM_SIZE)
                           : state ? state->entries.items->data
                                   : NULL;
    if (cells && !out->vram)
        out->vram = trw_copy(task, cells, TRW_VRAM_SIZE);
    end_search(task, &scratch);
}

static void add_children(trw_task *task, trw_tmd_pictures *out, const trw_node *folder,
                         unsigned depth)
{
    trw_task scratch = trw_task_begin(task);
    trw_nodes children = trw_sorted_children(&scratch, folder);
    for (size_t i = 0; i < children.count; i++) {
        trw_task asking = trw_task_begin(task);
        const trw_format *format = trw_node_format(&asking, children.items[i]);
        trw_task_abandon(task, &asking);
        if (format == &trw_format_tim || format == &trw_format_pxl || format == &trw_format_clt)
            add_file(task, out, children.items[i]);
        else if (depth > 0 && format == &trw_format_vram_dump) // as within gzip
            take_dump(task, out, children.items[i], false);
        else if (depth > 0 && trw_node_kind(children.items[i]) == TROWEL_FOLDER)
            add_children(task, out, children.items[i], depth - 1);
    }
    end_search(task, &scratch);
}

// A file that the user names is worth a scan.
static void add_given(trw_task *task, trw_tmd_pictures *out, const trw_node *node)
{
    const trw_format *format = trw_node_format(task, node);
    bool is_file = trw_node_kind(node) == TROWEL_FILE;
    if (format == &trw_format_vram_dump ||
        (is_file && !format && trw_node_size(node) == TRW_VRAM_SIZE)) {
        take_dump(task, out, node, !format);
        return;
    }
    if (is_file)
        add_file(task, out, node);
    add_children(task, out, node, DEEPEST_SEARCH);
}

static const void *build_place(trw_task *task, const void *node, uint64_t kind)
{
    trw_tmd_pictures *out = trw_new(task, trw_tmd_pictures, 1);
    trw_nodes with = trw_with_paths(node);
    for (size_t i = 0; out && kind == GIVEN && i < with.count; i++)
        add_given(task, out, with.items[i]);
    if (out && kind != GIVEN && trw_node_kind(node) == TROWEL_FILE)
        add_file(task, out, node);
    if (out && kind == BESIDE)
        add_children(task, out, node, 0);
    if (out)
        out->listing = task;
    return out;
}

bool trw_tmd_find_pictures(trw_task *task, const trw_node *model,
                           const trw_tmd_pictures *places[TRW_TMD_PLACES])
{
    static const trw_cached_kind cached_place = {.build = build_place};
    places[OWN_FILE] = trw_cached(task, &cached_place, model, OWN_FILE);
    places[BESIDE] = trw_cached(task, &cached_place, trw_node_parent(model), BESIDE);
    places[GIVEN] = trw_cached(task, &cached_place, trw_root(model), GIVEN);
    for (size_t i = 0; i < TRW_TMD_PLACES && trw_ok(task); i++)
        trw_copy_system_notes(task, places[i]->listing);
    return trw_ok(task);
}
