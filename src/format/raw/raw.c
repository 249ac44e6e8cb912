// The pictures that a recipe lists. They are finds like any other, wherever a file is scanned. A
// file that would not be scanned gets this format, since the user has said what is in it.

#include <inttypes.h>

#include "format/raw/picture.h"
#include "scan/mesh/reading/recipe_in.h"
#include "scan/recipe_pictures.h"
#include "scan/scan.h"
#include "tree/registry.h"

static void add_finds(trw_task *task, const trw_node *node, uint64_t end, trw_finds *finds)
{
    const trw_recipe *recipe = trw_session_recipe(task, node);
    for (size_t i = 0; recipe && i < recipe->pictures.count; i++) {
        const trw_raw_picture *raw = &recipe->pictures.items[i];
        if (!trw_recipe_names_file(task, raw->file, raw->file_size, node))
            continue;
        if (trw_fits(raw->offset, trw_raw_picture_size(raw), end)) {
            trw_append(task, finds, trw_raw_find(task, raw, 1));
            continue;
        }
        trw_set_failure(task, TROWEL_BROKEN,
                        "the recipe's pictures[%zu] takes %" PRIu64 " bytes from 0x%" PRIx64
                        ", but the file ends at 0x%" PRIx64,
                        i, trw_raw_picture_size(raw), raw->offset, end);
        trw_report_and_continue(task);
    }
}

static void end_scan(trw_scanner *scanner)
{
    add_finds(scanner->task, scanner->node, scanner->request->offset + scanner->request->size,
              &scanner->scan->finds);
}

const trw_finder trw_finder_recipe_pictures = {
    .end = end_scan,
    .decode = trw_raw_decode_find,
    .write = trw_raw_write_find,
};

static bool has_a_scanning_format(trw_task *task, const trw_candidate *file)
{
    for (const trw_format *const *each = trw_node_registry(file->node)->formats; *each; each++) {
        trw_candidate copy = *file;
        if ((*each)->role == TRW_SCANNED && (*each)->probe && (*each)->probe(task, &copy))
            return true;
    }
    return false;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    const trw_recipe *recipe = file->node ? trw_session_recipe(task, file->node) : NULL;
    for (size_t i = 0; recipe && i < recipe->pictures.count; i++) {
        const trw_raw_picture *raw = &recipe->pictures.items[i];
        if (trw_recipe_names_file(task, raw->file, raw->file_size, file->node))
            return has_a_scanning_format(task, file) ? TRW_NOT_MINE : TRW_COMPANION;
    }
    return TRW_NOT_MINE;
}

static trw_scan *take_only_the_recipe(trw_task *task, trw_file *file)
{
    trw_scan *scan = trw_new(task, trw_scan, 1);
    if (!scan)
        return NULL;
    add_finds(task, file->node, file->source->size, &scan->finds);
    for (size_t i = 0; i < scan->finds.count; i++) {
        scan->finds.items[i].finder = &trw_finder_recipe_pictures;
        scan->finds.items[i].source = file->source;
    }
    file->scan = scan;
    return scan;
}

static bool open_raw(trw_task *task, trw_file *file)
{
    trw_scan *scan = task->options->no_scan ? take_only_the_recipe(task, file)
                                            : trw_scan_file(task, file, (trw_scan_request){0});
    for (size_t i = 0; scan && i < scan->finds.count; i++) {
        trw_find *find = &scan->finds.items[i];
        const trw_raw_picture *raw =
            find->finder == &trw_finder_recipe_pictures ? find->data : NULL;
        trw_list_find(task, file, find, raw ? raw->name : NULL);
    }
    return trw_ok(task);
}

const trw_format trw_format_raw = {
    .name = "raw",
    .title = "Unknown data with headerless pictures that a recipe lists",
    .game = "PlayStation and PlayStation 2",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .is_always_folder = true,
    .probe = probe,
    .open = open_raw,
    .decode = trw_decode_listed_find,
    .describe = trw_describe_scan,
    .writer = &(const trw_writer){.picture = trw_write_listed_find,
                                  .model = trw_write_listed_find,
                                  .stores = TRW_MESH_CHANGE},
};
