#include "scan/mesh/finder.h"

#include "base/cache.h"
#include "base/text.h"
#include "scan/mesh/model.h"
#include "scan/mesh/packets/step.h"
#include "scan/mesh/rounds.h"
#include "scan/mesh/write.h"
#include "scan/sweep.h"

enum {
    NEIGHBOURS = 3,             // of which two must agree
    NEIGHBOUR_SIZE = 512 << 10, // that is scanned of each
};

// ---- Borrowing the reading of the biggest files in the same folder with the same extension ----

static void visit_neighbour(void *scanner, size_t finder, uint64_t offset)
{
    (void)finder;
    trw_visit_unpack(scanner, offset);
}

// A damaged neighbour has no say. One that the system cannot read fails the task.
static trw_usual_reading read_neighbour(trw_task *task, const trw_node *node)
{
    trw_task scratch = trw_task_begin(task);
    scratch.trace = NULL;
    const trw_source *source = trw_node_bytes(&scratch, node);
    trw_usual_reading usual = {0};
    if (source) {
        trw_scan_request request = {.size = TRW_MIN(source->size, NEIGHBOUR_SIZE),
                                    .version = trw_scanner_version(task->options)};
        trw_task memory = trw_task_begin(&scratch);
        trw_window window = trw_window_on(&memory, source, request.size);
        trw_scanner scanner = {&scratch, &window, &request, node,
                               .scan = &(trw_scan){.duplicate_count = 0}};
        trw_begin_mesh_search(&scanner, NULL);
        const trw_finder *finder = &trw_finder_meshes;
        trw_sweep sweep = {{source, 0, request.size}, &finder, 1, visit_neighbour, &scanner};
        if (scanner.state && trw_sweep_run(&scratch, &sweep)) {
            trw_end_mesh_search(&scanner);
            usual = trw_usual_reading_of(&scanner);
        }
        trw_task_join(&scratch, &memory);
    }
    if (scratch.status == TROWEL_SYSTEM || scratch.status == TROWEL_NO_MEMORY)
        trw_set_failure(task, scratch.status, "%s: %s", trw_node_name(node), scratch.message);
    trw_task_end(&scratch);
    return usual;
}

static uint64_t hash_of_extension(const trw_node *node)
{
    return trw_hash_ignoring_case(trw_extension(trw_node_name(node)));
}

static const void *build_agreed(trw_task *task, const void *folder, uint64_t extension)
{
    trw_task listing = trw_task_begin(task);
    trw_nodes children = trw_node_children(&listing, folder);
    const trw_node *biggest[NEIGHBOURS + 1] = {0};
    for (size_t i = 0; i < children.count; i++) {
        const trw_node *node = children.items[i];
        if (trw_node_kind(node) != TROWEL_FILE || hash_of_extension(node) != extension)
            continue;
        size_t place = NEIGHBOURS;
        for (; place > 0 &&
               (!biggest[place - 1] || trw_node_size(biggest[place - 1]) < trw_node_size(node));
             place--)
            biggest[place] = biggest[place - 1];
        biggest[place] = node;
    }
    trw_usual_reading readings[NEIGHBOURS];
    trw_usual_reading agreed = {0};
    for (size_t i = 0; i < NEIGHBOURS && biggest[i] && biggest[1] && agreed.weight == 0; i++) {
        readings[i] = read_neighbour(&listing, biggest[i]);
        for (size_t before = 0; before < i; before++)
            agreed =
                trw_are_readings_alike(&readings[before], &readings[i]) ? readings[before] : agreed;
    }
    if (!trw_task_join(task, &listing))
        return NULL;
    agreed.weight = TRW_MIN(agreed.weight, 1); // so that any reading of the file's own replaces it
    return trw_copy(task, &agreed, sizeof agreed);
}

static trw_usual_reading lend_reading(trw_task *task, const trw_node *node)
{
    static const trw_cached_kind cached_agreed = {.build = build_agreed, .is_kept = true};
    const trw_node *folder = trw_node_parent(node);
    const trw_usual_reading *agreed =
        folder ? trw_cached(task, &cached_agreed, folder, hash_of_extension(node)) : NULL;
    if (folder && !agreed) {
        trw_prefix_failure(task, "it is read without the help of the files beside it");
        trw_warn_and_continue(task);
    }
    return agreed ? *agreed : (trw_usual_reading){0};
}

static void begin(trw_scanner *scanner)
{
    trw_begin_mesh_search(scanner, scanner->request->version >= 2 ? lend_reading : NULL);
}

// An UNPACK of three or four lanes.
const trw_finder trw_finder_meshes = {
    .signature = {0x68000000, 0xE8003C00},
    .finds_chains = true,
    .is_promising = trw_is_promising_unpack,
    .begin = begin,
    .visit = trw_visit_unpack,
    .end = trw_end_mesh_search,
    .decode = trw_decode_meshes,
    .write = trw_write_meshes,
};
