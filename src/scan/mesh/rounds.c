#include "scan/mesh/rounds.h"

#include <inttypes.h>

#include "base/sort.h"
#include "scan/mesh/gathering.h"
#include "scan/mesh/outside_indices.h"
#include "scan/mesh/packets/chain_start.h"
#include "scan/mesh/packets/references.h"
#include "scan/mesh/packets/step.h"
#include "scan/mesh/packets/unpack.h"
#include "scan/mesh/packets/walk.h"
#include "scan/mesh/reading/recipe_in.h"
#include "scan/mesh/search/rules.h"
#include "scan/mesh/weights.h"

enum {
    ROUND_SIZE = 24 << 20, // of unpacked batches
    WIDEST_BREAK = 256,
    MAX_LAYOUTS = 4096,
    MAX_UNREAD = 16,    // layouts that are named although nothing could be made of them
    LONGEST_LEAD = 512, // from the start of a chain to a false UNPACK within its tags
    FEW_ROWS = 200,     // in a file's biggest layout; then it borrows a reading
    MAX_WALKS = 4,      // to reach one UNPACK
};

typedef struct pending_chain {
    uint64_t offset;
    uint64_t end;
    trw_chain_addressing addressing;
    size_t first_batch;
    size_t batch_count;
} pending_chain;

typedef struct last_chain {
    uint64_t end;
    uint64_t pattern; // of its first batch
    int evidence;
} last_chain;

typedef struct layout {
    char key[TRW_LAYOUT_KEY_SIZE];
    trw_batch_list batches;
    size_t row_count;
} layout;

typedef struct mesh_search {
    trw_task *task;
    trw_window *window;
    trw_mesh_scan *shared;
    const trw_node *node;
    trw_reading_lender *lend;
    trw_gathering gathering;
    size_t duplicate_count;
    trw_unread_layouts unread;

    // In the window's task
    trw_chain chain;
    trw_chain_addressing addressing; // of that chain
    trw_load_addresses load_addresses;
    trw_sample *sample;
    trw_usual_reading usual;
    trw_map seen;               // the chains' hashes, in RAM
    uint64_t floor;             // no new chain starts before this
    uint64_t floor_after_chain; // as it was after the last chain
    last_chain last;

    trw_task round;
    trw_batches batches;
    TRW_LIST(pending_chain) chains;
} mesh_search;

static void end_round(void *search)
{
    trw_task_end(&((mesh_search *)search)->round);
}

void trw_begin_mesh_search(trw_scanner *scanner, trw_reading_lender *lend)
{
    trw_task *task = scanner->task;
    trw_window *window = scanner->window;
    mesh_search *search = trw_new(window->task, mesh_search, 1);
    trw_mesh_scan *shared = trw_new(task, trw_mesh_scan, 1);
    if (!search || !shared)
        return;
    shared->request = *scanner->request;
    *search = (mesh_search){task,
                            window,
                            shared,
                            scanner->node,
                            lend,
                            .gathering = {task, .shared = shared},
                            .round = trw_task_begin(task)};
    if (trw_defer(window->task, end_round, search))
        scanner->state = search;
}

// ---- Rounds ----

static void note_unread(mesh_search *search, const layout *own, const trw_rules *rules)
{
    for (size_t i = 0; i < own->batches.count; i++) {
        if (trw_apply_rules(&search->sample->batches->view, own->batches.items[i], rules))
            return;
    }
    const trw_batch *first = own->batches.items[0];
    for (size_t i = 0; i < search->unread.count; i++) {
        if (strcmp(search->unread.items[i].key, own->key) == 0)
            return;
    }
    if (first->evidence < TRW_STRONG_CHAIN || search->unread.count == MAX_UNREAD)
        return;
    bool is_left_out_on_purpose =
        rules->list.count == 0 ||
        rules->list.items[rules->list.count - 1].reading.drawing == TRW_NOTHING;
    if (rules->is_from_recipe && !is_left_out_on_purpose)
        trw_warn(search->task,
                 "no reading that the recipe has for the layout \"%s\" fits its batches, as at "
                 "0x%" PRIx64,
                 own->key, first->chain);
    trw_append(search->task, &search->unread,
               (trw_unread_layout){trw_format_text(search->task, "%s", own->key), first->chain});
}

static void find_rules(mesh_search *search, const layout *own)
{
    trw_recipe *recipe = &search->shared->recipe;
    trw_rules *known = trw_rules_for(recipe, own->key);
    bool arranges = search->shared->request.version >= 2;
    trw_rules new = {own->key, .has_up = !arranges, .arranges = arranges};
    trw_rules *rules = known ? known : &new;
    if (!rules->is_from_recipe && (known || recipe->layouts.count < MAX_LAYOUTS))
        trw_infer_rules(search->task, &search->round, search->sample, &search->usual, &own->batches,
                        rules);
    if (new.list.count > 0)
        trw_add_rules(search->task, recipe, &new);
    note_unread(search, own, rules);
}

static int by_falling_size(const void *left, const void *right)
{
    const layout *a = left;
    const layout *b = right;
    if (a->row_count != b->row_count)
        return a->row_count > b->row_count ? -1 : 1;
    return strcmp(a->key, b->key);
}

static trw_faces find_outside_faces(mesh_search *search, const pending_chain *chain,
                                    trw_chain_reader *reader)
{
    const trw_source *file = &search->window->source;
    bool is_first = chain == search->chains.items;
    bool is_last = chain + 1 == search->chains.items + search->chains.count;
    uint64_t start = TRW_MIN(is_first ? search->gathering.found_end : chain[-1].end, chain->offset);
    uint64_t end = TRW_MAX(is_last ? file->size : chain[1].offset, chain->end);
    reader->outside_faces = (trw_faces){0};
    return trw_find_outside_faces(search->task, reader,
                                  (trw_range){file, start, chain->offset - start},
                                  (trw_range){file, chain->end, end - chain->end});
}

static void add_chain(mesh_search *search, const pending_chain *chain, trw_chain_reader *reader)
{
    reader->batches =
        (trw_batches){search->batches.items + chain->first_batch, .count = chain->batch_count};
    reader->outside_faces = find_outside_faces(search, chain, reader);
    trw_found_chain found = {chain->offset, chain->end, chain->addressing, reader->outside_faces};
    trw_gather_chain(&search->gathering, &search->round, found, reader);
}

static void finish_round(mesh_search *search)
{
    trw_task *round = &search->round;
    const char *recipe_text = round->options->recipe_text;
    if (search->batches.count == 0 || !trw_ok(search->task))
        return;
    if (!search->sample &&
        (!(search->sample =
               trw_new_sample(search->window->task, trw_new_score_tables(search->window->task))) ||
         (recipe_text && !trw_read_recipe(search->task, recipe_text, &search->shared->recipe))))
        return;
    search->sample->version = search->shared->request.version;
    TRW_LIST(layout) layouts = {0};
    trw_map by_key = {0};
    for (size_t i = 0; i < search->batches.count && trw_ok(round); i++) {
        layout own = {.key = ""};
        trw_layout_key(&search->batches.items[i], own.key);
        size_t index =
            trw_map_add(round, &by_key, trw_hash(own.key, sizeof own.key), layouts.count);
        if (index == layouts.count)
            trw_append(round, &layouts, own);
        if (index < layouts.count && strcmp(layouts.items[index].key, own.key) == 0) {
            trw_append(round, &layouts.items[index].batches, &search->batches.items[i]);
            layouts.items[index].row_count += search->batches.items[i].row_count;
        }
    }
    // The biggest goes first, so that its reading becomes the usual one.
    trw_sort(layouts.items, layouts.count, sizeof(layout), by_falling_size);
    if (search->lend && search->usual.weight == 0 && trw_ok(round) && layouts.count > 0 &&
        layouts.items->row_count < FEW_ROWS &&
        layouts.items->batches.items[0]->evidence >= TRW_STRONG_CHAIN)
        search->usual = search->lend(round, search->node);
    for (size_t i = 0; i < layouts.count && trw_ok(round) && trw_ok(search->task); i++)
        find_rules(search, &layouts.items[i]);
    trw_chain_reader *reader = trw_new(round, trw_chain_reader, 1);
    for (size_t i = 0; i < search->chains.count && trw_ok(round) && trw_ok(search->task); i++) {
        reader->recipe = &search->shared->recipe;
        add_chain(search, &search->chains.items[i], reader);
    }
}

static void begin_round(mesh_search *search)
{
    trw_task_join(search->task, &search->round);
    search->round = trw_task_begin(search->task);
    search->batches = (trw_batches){0};
    memset(&search->chains, 0, sizeof search->chains);
}

// ---- From UNPACKs to chains ----

// A game may hold a mesh both as it was loaded and as it was last sent.
static bool is_duplicate(mesh_search *search, size_t first_batch)
{
    uint64_t hashes[2] = {0};
    for (size_t i = first_batch; i < search->batches.count; i++) {
        const trw_batch *batch = &search->batches.items[i];
        for (const trw_vif_array *array = batch->arrays; array < batch->arrays + batch->array_count;
             array++) {
            hashes[1] =
                trw_hash(array->values, sizeof(uint32_t) * array->row_count * array->lane_count);
            hashes[0] = trw_hash(hashes, sizeof hashes);
        }
    }
    size_t count = search->seen.count;
    return trw_map_add(search->window->task, &search->seen, hashes[0], count) != count;
}

static void add_pending_chain(mesh_search *search)
{
    const trw_chain *chain = &search->chain;
    size_t first = search->batches.count;
    trw_unpack_chain(&search->round, search->window, chain, &search->batches);
    if (search->batches.count > first && search->shared->request.is_ram &&
        is_duplicate(search, first)) {
        search->batches.count = first;
        search->duplicate_count++;
    }
    if (search->batches.count > first)
        trw_append(&search->round, &search->chains,
                   (pending_chain){chain->offset, chain->data_end, search->addressing, first,
                                   search->batches.count - first});
    if (search->round.arena.used >= TRW_MIN(ROUND_SIZE, search->task->options->limits.memory / 4) ||
        !trw_ok(&search->round)) {
        finish_round(search);
        begin_round(search);
    }
}

// A chain that may be chance is replaced by a later, overlapping one that cannot be. A chain that
// closely follows one like itself gains evidence: an unknown command has only cut one chain in two.
static bool compare_with_last_chain(mesh_search *search)
{
    trw_chain *chain = &search->chain;
    uint64_t pattern = 0;
    for (size_t i = 0;
         i < chain->uploads.count && (i == 0 || !chain->uploads.items[i - 1].ends_batch); i++) {
        const trw_vif_command *command = &chain->uploads.items[i].command;
        pattern = (pattern + command->type + (i ? 0U : command->address * 256U)) * 0x100000001B3;
    }
    if (chain->offset < search->last.end) {
        if (chain->evidence < TRW_STRONG_CHAIN)
            return false;
        const pending_chain *pending =
            search->chains.count ? &search->chains.items[search->chains.count - 1] : NULL;
        if (pending && pending->end > chain->offset) {
            search->batches.count = pending->first_batch;
            search->chains.count--;
        }
    } else if (chain->offset - search->last.end <= WIDEST_BREAK &&
               pattern == search->last.pattern && chain->uploads.count > 1) {
        chain->evidence += TRW_MIN(search->last.evidence, TRW_STRONG_CHAIN) / 2;
    }
    search->last = (last_chain){chain->data_end, pattern, chain->evidence};
    return true;
}

void trw_visit_unpack(trw_scanner *scanner, uint64_t offset)
{
    mesh_search *search = scanner->state;
    const trw_scan_request *request = &search->shared->request;
    trw_chain *chain = &search->chain;
    // An earlier UNPACK that started no chain may lie within this chain's first commands.
    if (search->floor <= offset && offset - search->floor < LONGEST_LEAD)
        search->floor = TRW_MAX(search->floor_after_chain, offset - TRW_MIN(offset, LONGEST_LEAD));
    for (size_t i = 0; i < MAX_WALKS && search->floor <= offset; i++) {
        uint64_t start = trw_find_chain_start(search->window, request, offset, search->floor);
        if (start > offset)
            break; // the sweep will come to that chain, and others may lie before it
        trw_walk_chain(search->window, request, start, chain);
        search->addressing =
            trw_guess_addressing(search->window, request, chain, &search->load_addresses);
        trw_resolve_references(search->window, chain, search->addressing);
        bool is_chain = chain->evidence >= MIN_CHAIN_EVIDENCE && trw_ok(search->window->task);
        if (is_chain && compare_with_last_chain(search))
            add_pending_chain(search);
        bool is_sure = chain->evidence >= TRW_STRONG_CHAIN;
        search->floor =
            TRW_MAX(start + 1, is_sure ? chain->data_end : TRW_MIN(chain->end, offset + 1));
        search->floor_after_chain = is_chain ? search->floor : search->floor_after_chain;
    }
    search->floor = TRW_MAX(search->floor, offset + 1);
}

void trw_end_mesh_search(trw_scanner *scanner)
{
    mesh_search *search = scanner->state;
    trw_scan *scan = scanner->scan;
    finish_round(search);
    trw_end_find(&search->gathering, &search->round);
    begin_round(search);
    for (size_t i = 0; i < search->gathering.finds.count; i++)
        trw_append(search->task, &scan->finds, search->gathering.finds.items[i]);
    scan->duplicate_count += search->duplicate_count;
    scan->unread = search->unread;
}

trw_usual_reading trw_usual_reading_of(const trw_scanner *scanner)
{
    return ((const mesh_search *)scanner->state)->usual;
}
