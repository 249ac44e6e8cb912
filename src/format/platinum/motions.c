// MOT files give nothing by themselves: models take them as animations.

#include "format/platinum/motions.h"

#include <inttypes.h>

#include "base/cache.h"
#include "base/text.h"

// What lies directly in an archive or a folder, going by the names.
typedef struct survey {
    TRW_LIST(const trw_node *) motions;
    TRW_LIST(const trw_node *) archives;
    size_t model_count;
    bool has_input_model;
} survey;

static const void *build_survey(trw_task *task, const void *home, uint64_t detail)
{
    (void)detail;
    survey found = {0};
    trw_task listing = trw_task_begin(task);
    trw_nodes children = trw_node_children(&listing, home);
    trw_clear_failure(&listing);
    trw_task_join(task, &listing);
    for (size_t i = 0; i < children.count; i++) {
        const trw_node *child = children.items[i];
        const char *name = trw_node_kind(child) == TROWEL_FILE ? trw_node_name(child) : "";
        if (trw_has_extension(name, "mot") && trw_node_size(child) > 0)
            trw_append(task, &found.motions, child);
        if (trw_has_extension(name, "dat"))
            trw_append(task, &found.archives, child);
        if (trw_has_extension(name, "wmb")) {
            found.model_count++;
            found.has_input_model |= trw_node_is_input(child);
        }
    }
    return trw_copy(task, &found, sizeof found);
}

static const trw_cached_kind cached_survey = {.build = build_survey};

// ---- Attaching ----

typedef struct attachment {
    trw_task *task;
    trw_rig *rig;
    trw_model *model;
    trw_map seen; // files, and then their names with their contents
} attachment;

static bool is_new(attachment *work, uint64_t key)
{
    size_t count = work->seen.count;
    return trw_map_add(work->task, &work->seen, key, count) == count;
}

static void attach(attachment *work, const trw_node *node, bool is_own)
{
    trw_task *task = work->task;
    if (!is_new(work, (uintptr_t)node))
        return;
    const char *name = trw_stem(task, trw_node_name(node));
    trw_task scratch = trw_task_begin(task);
    const trw_source *source = trw_node_bytes(&scratch, node);
    trw_motion motion;
    if (source && trw_motion_read(&scratch, source, &motion) &&
        (is_own || trw_motion_fits(work->rig, &motion)) &&
        is_new(work, trw_hash_ignoring_case(name) ^ trw_hash(motion.file.data, motion.file.size)))
        trw_add_animation(task, work->rig, node, &motion, work->model);
    trw_task_join(task, &scratch);
    trw_prefix_failure(task, "motion %s is left out", trw_node_name(node));
    trw_warn_and_continue(task);
}

static bool starts_ignoring_case(const char *text, const char *start)
{
    while (*start && trw_lower(*text) == trw_lower(*start)) {
        text++;
        start++;
    }
    return !*start;
}

// A folder is no archive: where it has several models, each takes the motions that bear its name.
static void attach_own(attachment *work, const trw_node *model)
{
    const trw_node *home = trw_node_parent(model);
    const survey *found = trw_cached(work->task, &cached_survey, home, 0);
    bool takes_all = found && (trw_node_kind(home) == TROWEL_FILE || found->model_count == 1);
    const char *stem = trw_stem(work->task, trw_node_name(model));
    for (size_t i = 0; found && i < found->motions.count; i++) {
        if (takes_all || starts_ignoring_case(trw_node_name(found->motions.items[i]), stem))
            attach(work, found->motions.items[i], true);
    }
}

// Only one level deep, or naming the game's folder for its textures would bring all its motions.
static void attach_offered(attachment *work, const trw_node *place)
{
    const trw_format *format = trw_node_format(work->task, place);
    bool is_folder = trw_node_kind(place) == TROWEL_FOLDER;
    if (format == &trw_format_mot)
        attach(work, place, false);
    if (!is_folder && format != &trw_format_dat)
        return;
    const survey *found = trw_cached(work->task, &cached_survey, place, 0);
    for (size_t i = 0; found && i < found->motions.count; i++)
        attach(work, found->motions.items[i], false);
    for (size_t i = 0; found && is_folder && i < found->archives.count; i++)
        attach_offered(work, found->archives.items[i]);
}

bool trw_attach_motions(trw_task *task, trw_rig *rig, const trw_node *file, trw_model *model)
{
    attachment work = {task, rig, .model = model};
    attach_own(&work, file);
    trw_nodes with = trw_with_paths(file);
    for (size_t i = 0; i < with.count; i++)
        attach_offered(&work, with.items[i]);
    return trw_ok(task);
}

// ---- The format ----

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    if (trw_head_has(file, 0, "mot\0\x05\x04\x12\x20", 8) ||
        trw_head_has(file, 0, "mot\0\x20\x12\x04\x05", 8))
        return TRW_CERTAIN;
    return trw_head_has(file, 0, "mot\0", 4) && trw_has_extension(file->name, "mot") ? TRW_POSSIBLE
                                                                                     : TRW_NOT_MINE;
}

static bool is_offered(const trw_node *motion)
{
    const trw_node *home = trw_node_parent(motion);
    trw_nodes with = trw_with_paths(motion);
    for (size_t i = 0; i < with.count; i++) {
        if (with.items[i] == motion || with.items[i] == home ||
            (trw_node_kind(home) == TROWEL_FILE && with.items[i] == trw_node_parent(home)))
            return true;
    }
    return false;
}

// A model that takes a damaged motion warns of it. Of the motions with no model, the first speaks.
static bool open_motion(trw_task *task, trw_file *file)
{
    const trw_node *home = trw_node_parent(file->node);
    const survey *found = trw_cached(task, &cached_survey, home, 0);
    if (!found)
        return false;
    bool is_input = trw_node_is_input(file->node);
    bool has_model =
        is_offered(file->node) || (is_input ? found->has_input_model : found->model_count > 0);
    if (!has_model &&
        (is_input || (found->motions.count && found->motions.items[0] == file->node))) {
        trw_warn(task,
                 "no model takes %s; to attach %s, run: trowel convert MODEL.dat --with %s -o DIR",
                 is_input ? "this motion" : "the motions here", is_input ? "it" : "them",
                 trw_shell_word(task, trw_node_name(is_input ? file->node : home)));
    }
    trw_motion motion;
    return (has_model && !task->trace) || trw_motion_read(task, file->source, &motion);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    trw_motion motion;
    if (!trw_motion_read(task, file->source, &motion))
        return;
    trw_add_fact(task, facts, "byte order", "%s", trw_byte_order_name(motion.file.big_endian));
    trw_add_fact(task, facts, "frames", "%" PRIu32 ", at %d a second", motion.frame_count,
                 TRW_MOT_RATE);
    trw_add_fact(task, facts, "tracks", "%zu", motion.tracks.count);
}

static void check(trw_task *task, const trw_file *file)
{
    trw_motion motion;
    if (trw_motion_read(task, file->source, &motion) && motion.tracks.count == 0)
        trw_warn(task, "the motion has no track that moves a bone");
}

const trw_format trw_format_mot = {
    .name = "platinum-mot",
    .title = "MOT animation, which a model takes",
    .game = TRW_RISING,
    .extensions = "mot",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "big-endian files, and tracks of kinds 1, 4 and 8, were tested on stand-ins only",
    .role = TRW_PART,
    .probe = probe,
    .open = open_motion,
    .describe = describe,
    .check = check,
};
