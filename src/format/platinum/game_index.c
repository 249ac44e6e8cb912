#include "format/platinum/game_index.h"

#include "base/cache.h"
#include "base/text.h"
#include "format/platinum/dat.h"
#include "format/platinum/texture_set.h"

// The formats of models are built on this index, so it knows them only by name.
static bool is_named(const trw_format *format, const char *name)
{
    return format && strcmp(format->name, name) == 0;
}

enum { ROOM_NAME_LENGTH = 4 }; // as in "r100"

// Where ids or names repeat, the first in the walk holds.
typedef struct game_index {
    trw_task *memory; // whose notes name the files that could not be read
    TRW_LIST(const trw_node *) files;
    trw_map by_texture_id;
    trw_map by_name;
    trw_map visited;
} game_index;

static size_t add_file(game_index *index, const trw_node *node)
{
    size_t position = index->files.count;
    trw_append(index->memory, &index->files, node);
    trw_map_add(index->memory, &index->by_name, trw_hash_ignoring_case(trw_node_name(node)),
                position);
    return position;
}

// A WTA whose WTP is missing must not hide another set that has the pixels.
static void add_set(trw_task *task, game_index *index, const trw_node *node)
{
    const trw_source *source = trw_node_bytes(task, node);
    trw_wtb set;
    if (!source || !trw_read_texture_directory(task, node, source, &set) || !set.images_node)
        return;
    size_t position = add_file(index, node);
    for (size_t i = 0; set.has_ids && i < set.rows.count; i++) {
        if (set.rows.items[i].size)
            trw_map_add(index->memory, &index->by_texture_id, set.rows.items[i].id, position);
    }
}

static const trw_node *file_at(const game_index *index, const trw_map *map, uint64_t key)
{
    size_t position = trw_map_get(map, key);
    return position == TRW_ABSENT ? NULL : index->files.items[position];
}

// Damage is reported where that file is converted. A read that fails may hide a texture.
static void end_attempt(const game_index *index, trw_task *attempt, const trw_node *node)
{
    trw_prefix_failure(attempt, "%s", trw_node_name(node));
    trw_clear_damage(attempt);
    trw_copy_system_notes(index->memory, attempt);
    trw_task_end(attempt);
    if (!trw_ok(attempt))
        trw_set_failure(index->memory, attempt->status, "%s", attempt->message);
}

// ---- The whole game ----

// In the game's own archives the names are true, and looking inside a member may mean unpacking it.
static bool may_lead_to_textures(const trw_format *container, const trw_node *node)
{
    if (container != &trw_format_dat && container != &trw_format_cpk)
        return true;
    const char *name = trw_node_name(node);
    return trw_node_kind(node) == TROWEL_FOLDER ||
           trw_has_extension(name, trw_format_dat.extensions) ||
           trw_has_extension(name, "wta wtb cpk");
}

static void visit(game_index *index, const trw_node *node, const trw_format *container)
{
    size_t count = index->visited.count;
    if (trw_map_add(index->memory, &index->visited, (uintptr_t)node, count) != count)
        return;
    trw_task task = trw_task_begin(index->memory);
    const char *name = trw_node_name(node);
    bool is_wtp = trw_has_extension(name, "wtp");
    const trw_format *format = trw_node_format(&task, node);
    const trw_node *wta = is_wtp ? trw_find_same_stem(&task, node, "wta") : NULL;
    if (format == &trw_format_texture_set)
        add_set(&task, index, wta ? wta : node);
    if (format == &trw_format_dat || is_named(format, "platinum-wmb4"))
        add_file(index, node);

    // A DTT lists the same members as its DAT, which is where `convert` meets them.
    const trw_node *dat =
        trw_has_extension(name, "dtt eft") ? trw_dat_other_half(&task, node) : NULL;
    if (dat && !trw_node_is_input(node)) {
        visit(index, dat, container);
    } else if (format ? !format->decode && format->role != TRW_SCANNED
                      : trw_node_kind(node) == TROWEL_FOLDER) {
        trw_nodes children = trw_node_children(&task, node);
        container = format ? format : container;
        for (size_t i = 0; i < children.count; i++) {
            if (may_lead_to_textures(container, children.items[i]))
                visit(index, children.items[i], container);
        }
    }
    end_attempt(index, &task, node);
    // A game's files would fill the cache. An archive such as a 7z is too slow to open twice.
    if (trw_node_kind(node) == TROWEL_FILE &&
        (!format || !format->unpack || format == &trw_format_cpk))
        trw_node_forget(task.cache, node);
}

static const void *build_for_game(trw_task *task, const void *root, uint64_t detail)
{
    (void)detail;
    game_index index = {.memory = task};
    const trw_nodes starts[] = {trw_inputs(root), trw_with_paths(root)};
    for (size_t k = 0; k < TRW_COUNT(starts); k++) {
        for (size_t i = 0; i < starts[k].count; i++)
            visit(&index, starts[k].items[i], NULL);
    }
    return trw_copy(task, &index, sizeof index);
}

static const trw_cached_kind cached_for_game = {.build = build_for_game, .is_kept = true};

const trw_node *trw_find_in_game(trw_task *task, const trw_node *any, const char *name)
{
    const game_index *index = trw_cached(task, &cached_for_game, trw_root(any), 0);
    const trw_node *file =
        index ? file_at(index, &index->by_name, trw_hash_ignoring_case(name)) : NULL;
    if (index && !file)
        trw_copy_notes(task, index->memory);
    return file;
}

// ---- One archive or folder ----

static const void *build_for_home(trw_task *task, const void *home, uint64_t detail)
{
    (void)detail;
    game_index index = {.memory = task};
    trw_task listing = trw_task_begin(task);
    trw_nodes children = trw_node_children(&listing, home);
    for (size_t i = 0; i < children.count; i++) {
        if (!trw_has_extension(trw_node_name(children.items[i]), "wta wtb"))
            continue;
        trw_task scratch = trw_task_begin(&listing);
        add_set(&scratch, &index, children.items[i]);
        end_attempt(&index, &scratch, children.items[i]);
    }
    trw_clear_failure(&listing);
    return trw_task_join(task, &listing) ? trw_copy(task, &index, sizeof index) : NULL;
}

static const trw_cached_kind cached_for_home = {.build = build_for_home};

// ---- The search ----

// The sets with these names, in order, and then any.
static const trw_node *search(trw_task *task, const game_index *index, const char *const *names,
                              uint32_t id)
{
    const trw_node *picture = NULL;
    for (; index && *names && !picture; names++) {
        const trw_node *set = file_at(index, &index->by_name, trw_hash_ignoring_case(*names));
        picture = trw_picture_in_set(task, set, id);
    }
    if (index && !picture)
        picture = trw_picture_in_set(task, file_at(index, &index->by_texture_id, id), id);
    if (index && !picture)
        trw_copy_notes(task, index->memory);
    return picture;
}

// A model in an SCR has the SCR's neighbours.
static const trw_node *outermost(trw_task *task, const trw_node *file)
{
    const trw_node *parent = trw_node_parent(file);
    return is_named(trw_node_format(task, parent), "platinum-scr") ? parent : file;
}

const trw_node *trw_find_texture(trw_task *task, const trw_node *model, const trw_node *scene,
                                 uint32_t id)
{
    trw_task scratch = trw_task_begin(task);
    model = outermost(&scratch, model);
    scene = outermost(&scratch, scene);
    const char *stem = trw_stem(&scratch, trw_node_name(model));
    const char *room = trw_stem(&scratch, trw_node_name(scene));
    const char *const names[] = {
        trw_format_text(&scratch, "%s.wta", stem),
        trw_format_text(&scratch, "%s.wtb", stem),
        trw_format_text(&scratch, "%.*sscr.wtb", ROOM_NAME_LENGTH, room),
        trw_format_text(&scratch, "%.*scmn.wtb", ROOM_NAME_LENGTH, room),
        "pre_texture.wtb",
        NULL,
    };
    const char *const *shared_names = names + 2;
    const trw_node *picture = search(
        &scratch, trw_cached(&scratch, &cached_for_home, trw_node_parent(model), 0), names, id);
    if (!picture && scene != model)
        picture =
            search(&scratch, trw_cached(&scratch, &cached_for_home, trw_node_parent(scene), 0),
                   shared_names, id);
    if (!picture)
        picture = search(&scratch, trw_cached(&scratch, &cached_for_game, trw_root(model), 0),
                         shared_names, id);
    return trw_task_join(task, &scratch) ? picture : NULL;
}
