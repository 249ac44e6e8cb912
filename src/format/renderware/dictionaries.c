#include "format/renderware/dictionaries.h"

#include "base/cache.h"
#include "base/sort.h"
#include "base/text.h"
#include "format/renderware/ide.h"
#include "format/renderware/txd.h"
#include "format/renderware/txd_layout.h"
#include "tree/sorted_children.h"

enum {
    DEEPEST_SEARCH = 5, // folders below a --with path, or below a game's own
    HIGHEST_GAME = 4,   // folders above a model
    MOST_PARENTS = 8,
    MOST_NAMESAKES = 256, // dictionaries that are weighed for one texture
};

// The model does without a file that cannot be read. Whoever converts that reports its damage.
static void end_search(trw_task *task, trw_task *attempt)
{
    trw_clear_damage(attempt);
    trw_task_abandon(task, attempt);
}

// ---- Listing the files in a place ----

typedef enum place_kind {
    BESIDE, // the folder or archive that holds a model
    GIVEN,  // all that --with names
    GAME,   // a game's top folder
    SHARED, // the same, for only its loose dictionaries
} place_kind;

typedef struct place {
    trw_node_list dictionaries;
    trw_map by_stem;
    trw_rw_ide ide;
    const trw_task *listing; // has heard of what could not be read
} place;

static void add_file(trw_task *task, place *out, const trw_node *node, bool is_dictionary)
{
    const char *name = trw_node_name(node);
    trw_task scratch = trw_task_begin(task);
    if (is_dictionary || trw_has_extension(name, "txd")) {
        trw_map_add(task, &out->by_stem, trw_hash_ignoring_case(trw_stem(&scratch, name)),
                    out->dictionaries.count);
        trw_append(task, &out->dictionaries, node);
    } else if (trw_has_extension(name, "ide")) {
        const trw_source *text = trw_node_bytes(&scratch, node);
        if (text)
            trw_rw_read_ide(task, text, &out->ide);
    }
    end_search(task, &scratch);
}

static void add_children(trw_task *task, place *out, const trw_node *folder, unsigned depth)
{
    if (!folder)
        return;
    trw_task scratch = trw_task_begin(task);
    trw_nodes children = trw_sorted_children(&scratch, folder);
    for (size_t i = 0; i < children.count; i++) {
        trowel_kind kind = trw_node_kind(children.items[i]);
        if (kind == TROWEL_FILE)
            add_file(task, out, children.items[i], false);
        if (depth > 0 &&
            (kind == TROWEL_FOLDER || trw_has_extension(trw_node_name(children.items[i]), "img")))
            add_children(task, out, children.items[i], depth - 1);
    }
    end_search(task, &scratch);
}

static void add_given(trw_task *task, place *out, const trw_node *node)
{
    const trw_format *format = trw_node_format(task, node);
    if (format == &trw_format_renderware_txd || (!format && trw_node_kind(node) == TROWEL_FILE))
        add_file(task, out, node, format != NULL);
    else if (!format || format->role != TRW_SCANNED)
        add_children(task, out, node, DEEPEST_SEARCH);
}

static const void *build_place(trw_task *task, const void *node, uint64_t kind)
{
    place *out = trw_new(task, place, 1);
    if (!out)
        return NULL;
    out->listing = task;
    trw_nodes with = trw_with_paths(node);
    for (size_t i = 0; kind == GIVEN && i < with.count; i++)
        add_given(task, out, with.items[i]);
    if (kind == BESIDE)
        add_children(task, out, node, 0);
    if (kind == GAME) {
        add_children(task, out, trw_find_below(task, node, "data"), DEEPEST_SEARCH);
        add_children(task, out, trw_find_below(task, node, "models"), DEEPEST_SEARCH);
    }
    if (kind == SHARED) {
        add_children(task, out, trw_find_below(task, node, "models/generic"), 0);
        add_children(task, out, trw_find_below(task, node, "models"), 0);
    }
    return out;
}

static const place *place_at(trw_task *task, const trw_node *node, place_kind kind)
{
    static const trw_cached_kind cached_place = {.build = build_place, .is_kept = true};
    static const place nowhere = {0};
    const place *found = node ? trw_cached(task, &cached_place, node, kind) : NULL;
    if (found)
        trw_copy_system_notes(task, found->listing);
    return found ? found : &nowhere;
}

// The folder that has MODELS, and DATA too unless the model lies in MODELS.
static const trw_node *find_game(trw_task *task, const trw_node *model)
{
    const trw_node *below = trw_node_parent(model);
    for (unsigned i = 0; below && i < HIGHEST_GAME; i++, below = trw_node_parent(below)) {
        if (trw_same_ignoring_case(trw_node_name(below), "models"))
            return trw_node_parent(below);
        if (trw_find_below(task, below, "models") && trw_find_below(task, below, "data"))
            return below;
    }
    return NULL;
}

// ---- Which dictionaries of a place have a texture ----

typedef struct holder {
    uint32_t dictionary; // its place in the list
    uint32_t next;       // the next that has the texture, or TRW_NONE
} holder;

typedef struct texture_index {
    TRW_LIST(holder) holders;
    trw_map by_name;          // to the first
    const trw_task *indexing; // as a place's `listing`
} texture_index;

// NULL if it is none, or is damaged: whoever converts it says so.
static const trw_file *open_dictionary(trw_task *task, const trw_node *node)
{
    const trw_file *file = trw_node_format(task, node) == &trw_format_renderware_txd
                               ? trw_node_open(task, node)
                               : NULL;
    trw_clear_damage(task);
    return file;
}

// From the last dictionary to the first, so that each list of holders starts with the first.
static const void *build_index(trw_task *task, const void *node, uint64_t kind)
{
    texture_index *index = trw_new(task, texture_index, 1);
    const place *where = place_at(task, node, (place_kind)kind);
    for (size_t i = where->dictionaries.count; index && i-- > 0;) {
        trw_task scratch = trw_task_begin(task);
        const trw_file *file = open_dictionary(&scratch, where->dictionaries.items[i]);
        for (size_t k = 0; file && k < file->entries.count; k++) {
            uint64_t key = trw_hash_ignoring_case(file->entries.items[k].name);
            if (trw_append(task, &index->holders,
                           (holder){(uint32_t)i, (uint32_t)trw_map_get(&index->by_name, key)}))
                trw_map_set(task, &index->by_name, key, trw_last(index->holders));
        }
        end_search(task, &scratch);
    }
    if (index)
        index->indexing = task;
    return index;
}

// ---- The search ----

typedef struct search {
    trw_task *task;
    trw_rw_wanted_textures *wanted;
    size_t missing_count;
} search;

static void take_from(search *job, const trw_node *dictionary)
{
    const trw_file *file =
        dictionary && job->missing_count > 0 ? open_dictionary(job->task, dictionary) : NULL;
    for (size_t i = 0; file && i < job->wanted->count; i++) {
        trw_rw_wanted_texture *each = &job->wanted->items[i];
        const trw_entry *entry = each->picture ? NULL : trw_rw_texture_named(file, each->name);
        if (entry) {
            each->picture = entry->node;
            each->dictionary = dictionary;
            job->missing_count--;
        }
    }
}

typedef struct candidate {
    uint32_t dictionary;
    size_t votes;
} candidate;

static int by_votes(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    if (a->votes != b->votes)
        return a->votes < b->votes ? 1 : -1;
    return (a->dictionary > b->dictionary) - (a->dictionary < b->dictionary);
}

static uint32_t first_holder(const texture_index *index, const trw_rw_wanted_texture *texture)
{
    return texture->picture
               ? TRW_NONE
               : (uint32_t)trw_map_get(&index->by_name, trw_hash_ignoring_case(texture->name));
}

static void take_from_the_best(search *job, const trw_node *node, place_kind kind)
{
    static const trw_cached_kind cached_index = {.build = build_index, .is_kept = true};
    trw_task *task = job->task;
    const texture_index *index =
        node && job->missing_count > 0 ? trw_cached(task, &cached_index, node, kind) : NULL;
    if (!index)
        return;
    trw_copy_system_notes(task, index->indexing);
    TRW_LIST(candidate) candidates = {0};
    trw_map by_dictionary = {0};
    for (size_t i = 0; i < job->wanted->count; i++) {
        uint32_t at = first_holder(index, &job->wanted->items[i]);
        for (size_t seen = 0; at != TRW_NONE && seen < MOST_NAMESAKES; seen++) {
            holder each = index->holders.items[at];
            size_t number = trw_map_add(task, &by_dictionary, each.dictionary, candidates.count);
            if (number < candidates.count)
                candidates.items[number].votes++;
            else
                trw_append(task, &candidates, (candidate){each.dictionary, 1});
            at = each.next;
        }
    }
    trw_sort(candidates.items, candidates.count, sizeof(candidate), by_votes);
    const place *where = place_at(task, node, kind);
    for (size_t i = 0; i < candidates.count && job->missing_count > 0 && trw_ok(task); i++) {
        trw_task own =
            trw_task_begin(task); // so that those which give nothing new are not held open
        job->task = &own;
        take_from(job, where->dictionaries.items[candidates.items[i].dictionary]);
        job->task = task;
        trw_task_join(task, &own);
    }
}

enum { PLACE_COUNT = 3 };

static void add_with_parents(trw_task *task, const place *const places[PLACE_COUNT],
                             const char *name, trw_node_list *found)
{
    for (size_t step = 0; name && step < MOST_PARENTS; step++) {
        const char *parent = NULL;
        for (size_t i = 0; i < PLACE_COUNT; i++) {
            size_t at = trw_map_get(&places[i]->by_stem, trw_hash_ignoring_case(name));
            if (at < places[i]->dictionaries.count)
                trw_append(task, found, places[i]->dictionaries.items[at]);
            parent = parent ? parent : trw_rw_parent_of(&places[i]->ide, name);
        }
        name = parent;
    }
}

static trw_node_list find_by_name(trw_task *task, const trw_node *model, const trw_node *game)
{
    const place *const places[PLACE_COUNT] = {place_at(task, trw_node_parent(model), BESIDE),
                                              place_at(task, trw_root(model), GIVEN),
                                              place_at(task, game, GAME)};
    const char *stem = trw_stem(task, trw_node_name(model));
    trw_node_list found = {0};
    for (size_t i = 0; i < PLACE_COUNT; i++)
        add_with_parents(task, places, trw_rw_dictionary_of(&places[i]->ide, stem), &found);
    add_with_parents(task, places, stem, &found);
    return found;
}

bool trw_rw_find_textures(trw_task *task, const trw_node *model, trw_rw_wanted_textures *wanted)
{
    search job = {task, wanted, wanted->count};
    const trw_node *game = find_game(task, model);
    trw_node_list named = find_by_name(task, model, game);
    for (size_t i = 0; i < named.count; i++)
        take_from(&job, named.items[i]);
    take_from_the_best(&job, trw_root(model), GIVEN);
    take_from_the_best(&job, game, SHARED);
    take_from_the_best(&job, trw_node_parent(model), BESIDE);
    return trw_ok(task);
}

const trw_node *trw_rw_own_dictionary(trw_task *task, const trw_node *model)
{
    trw_node_list named = find_by_name(task, model, find_game(task, model));
    return named.count > 0 && trw_node_format(task, *named.items) == &trw_format_renderware_txd
               ? *named.items
               : NULL;
}
