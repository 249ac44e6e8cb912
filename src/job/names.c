#include "job/names.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "job/record_file.h"
#include "job/tmx.h"
#include "tree/open.h"
#include "tree/path.h"

static bool is_taken(const trw_map *names, const char *name)
{
    return trw_map_get(names, trw_hash_ignoring_case(name)) != TRW_ABSENT;
}

static bool has_palette_suffix(const char *name)
{
    const char *suffix = trw_extension(name);
    return trw_glob_matches("palette[0-9]*", suffix) &&
           !suffix[strlen("palette") + strspn(suffix + strlen("palette"), "0123456789")];
}

// As a sibling's own name, or as one that it may get with tildes.
static bool may_be_taken(trw_task *task, const trw_map *names, const char *name)
{
    for (size_t length = strlen(name); length > 0; length--) {
        if (is_taken(names, trw_copy_text(task, name, length)))
            return true;
        if (name[length - 1] != '~')
            break;
    }
    return false;
}

// "X" may become X.png or X.palette1.png, so a sibling with such a name gives way, with a tilde.
static const char *output_name(trw_task *task, const char *name, const trw_map *siblings)
{
    const char *stem = name;
    bool collides = false;
    if (trw_has_extension(stem, "png glb")) {
        stem = trw_stem(task, stem);
        collides = may_be_taken(task, siblings, stem);
    }
    collides |= has_palette_suffix(stem) && may_be_taken(task, siblings, trw_stem(task, stem));
    while (collides && trw_ok(task) && is_taken(siblings, name))
        name = trw_format_text(task, "%s~", name);
    return name;
}

trw_named_node trw_name_child(trw_task *task, const trw_named_node *parent, const trw_node *child)
{
    trw_named_node below = {child, trw_format_text(task, "%s/%s", parent->path, child->name),
                            parent->output};
    if (!trw_is_asset(child) || trw_only_asset(parent->node) != child) {
        const char *name = output_name(task, child->name, &parent->node->listing->by_name);
        below.output = trw_format_text(task, "%s/%s", parent->output, name);
    }
    return below;
}

static trw_named_node name_within(trw_task *task, const trw_named_node *input, const trw_node *node)
{
    if (node == input->node)
        return *input;
    trw_named_node above = name_within(task, input, node->parent);
    return trw_name_child(task, &above, node);
}

bool trw_is_disk_input(const trowel *session, const trw_node *node)
{
    return node->disk_name &&
           trw_map_get(&session->disk_input_by_key, trw_node_key(node)) != TRW_ABSENT;
}

trw_named_node trw_name_node(trw_task *task, const trowel *session, const trw_node *node)
{
    if (trw_is_disk_input(session, node)) {
        trw_named_node input =
            session->disk_inputs
                .items[trw_map_get(&session->disk_input_by_key, trw_node_key(node))];
        input.node = node;
        return input;
    }
    if (!node->parent)
        return (trw_named_node){node, "", ""};
    trw_named_node parent = trw_name_node(task, session, node->parent);
    return trw_name_child(task, &parent, node);
}

const char *trw_output_name(trw_task *task, const trw_named_node *asset, uint32_t palette)
{
    const char *suffix = palette ? trw_format_text(task, ".palette%" PRIu32, palette) : "";
    return trw_format_text(task, "%s%s.%s", asset->output, suffix,
                           asset->node->kind == TROWEL_PICTURE ? "png" : "glb");
}

// ---- The inputs ----

static size_t add_disk_input(trw_task *task, trowel *session, const trw_node *node)
{
    size_t index = trw_map_add(task, &session->disk_input_by_key, trw_node_key(node),
                               session->disk_inputs.count);
    if (index != session->disk_inputs.count)
        return index;
    const char *name = node->name;
    for (uint32_t number = 2; trw_ok(task) && (is_taken(&session->disk_input_by_name, name) ||
                                               trw_same_ignoring_case(name, TRW_RECORD_NAME));)
        name = trw_numbered_name(task, node->name, number++);
    trw_map_set(task, &session->disk_input_by_name, trw_hash_ignoring_case(name), index);

    trw_append(task, &session->disk_inputs, (trw_named_node){node, name, name});
    return index;
}

// Whether another input already gives this one's output: it lies in one, or is half of a pair.
static bool is_covered(const trw_node *input)
{
    for (const trw_node *each = input; !each->disk_name; each = each->parent) {
        if (each->parent->is_input)
            return true;
    }
    const trw_node *owner = input->owner;
    return owner && owner->is_input;
}

bool trw_name_inputs(trw_task *task, trowel *session)
{
    trw_nodes inputs = trw_inputs(session->tree->root);
    for (size_t i = 0; i < inputs.count; i++)
        add_disk_input(task, session, trw_node_on_disk(inputs.items[i]));
    for (size_t i = 0; i < session->disk_inputs.count; i++) {
        trw_named_node *input = &session->disk_inputs.items[i];
        input->output = output_name(task, input->path, &session->disk_input_by_name);
    }
    for (size_t i = 0; i < inputs.count && trw_ok(task); i++) {
        const trw_node *node = inputs.items[i];
        const trw_node *on_disk = trw_node_on_disk(node);
        const trw_named_node *input =
            &session->disk_inputs
                 .items[trw_map_get(&session->disk_input_by_key, trw_node_key(on_disk))];
        if (!is_covered(node))
            trw_append(task, &session->inputs, name_within(task, input, node));
    }
    return trw_ok(task);
}

// ---- From a path ----

const trw_named_node *trw_disk_input_of(trw_task *task, const trowel *session, const char *path)
{
    const char *name = trw_copy_text(task, path, strcspn(path, "/\\"));
    size_t index = trw_map_get(&session->disk_input_by_name, trw_hash_ignoring_case(name));
    return index == TRW_ABSENT ? NULL : &session->disk_inputs.items[index];
}

static const trw_node *follow_from_input(trw_task *task, const trw_named_node *input,
                                         const char *path)
{
    return trw_follow_path(task, input->node, path + strcspn(path, "/\\"));
}

const trw_node *trw_node_at_path(trw_task *task, const trowel *session, const char *path)
{
    const trw_named_node *input = trw_disk_input_of(task, session, path);
    if (!input)
        trw_set_failure(task, TROWEL_NOT_FOUND, "this is not within the inputs");
    return input ? follow_from_input(task, input, path) : NULL;
}

const trw_node *trw_disk_file_on_path(trw_task *task, const trowel *session, const char *path)
{
    const trw_named_node *input = trw_disk_input_of(task, session, path);
    const trw_node *node = input ? input->node : NULL;
    while (node && node->kind == TROWEL_FOLDER && (path = strchr(path, '/')) != NULL) {
        path++;
        node = trw_find_below(task, node, trw_copy_text(task, path, strcspn(path, "/")));
    }
    return node;
}

static bool lies_in_an_input(const trw_node *node)
{
    while (node && !node->is_input)
        node = node->parent;
    return node != NULL;
}

trw_named_nodes trw_find_named_nodes(trw_task *task, const trowel *session, const char *path)
{
    if (!path)
        return session->inputs;
    trw_named_nodes found = {0};
    const trw_named_node *input = trw_disk_input_of(task, session, path);
    const trw_node *node = input ? follow_from_input(task, input, path) : NULL;
    if (node && lies_in_an_input(node))
        trw_append(task, &found, name_within(task, input, node));
    else
        trw_set_failure(task, TROWEL_NOT_FOUND, "this is not within the inputs");
    return trw_ok(task) ? found : (trw_named_nodes){0};
}

const trw_named_node *trw_find_named_node(trw_task *task, const trowel *session, const char *path)
{
    trw_named_nodes found = trw_find_named_nodes(task, session, path);
    if (found.count != 1)
        trw_set_failure(task, TROWEL_BAD_REQUEST, "this takes exactly one input");
    return trw_ok(task) ? found.items : NULL;
}

const trw_node *trw_find_palette(trw_task *task, const trowel *session, const char *path)
{
    if (!path || !trw_ok(task))
        return session->tree->palette;
    const trw_named_node *named = trw_find_named_node(task, session, path);
    trw_prefix_failure(task, "the palette %s", path);
    return named ? named->node : NULL;
}

// ---- From an output's name ----

static const trw_node *child_named(trw_task *task, const trowel *session, const trw_node *parent,
                                   const char *name)
{
    if (!parent) {
        const trw_named_node *input = trw_disk_input_of(task, session, name);
        return input ? input->node : NULL;
    }
    const trw_node *child = trw_is_asset(parent) ? NULL : trw_follow_path(task, parent, name);
    if (task->status == TROWEL_NOT_FOUND)
        trw_clear_failure(task);
    return child;
}

static size_t count_tildes(trw_task *task, const trowel *session, const trw_node *parent,
                           const trw_node *child)
{
    const trw_map *siblings = parent ? &parent->listing->by_name : &session->disk_input_by_name;
    return strlen(output_name(task, child->name, siblings)) - strlen(child->name);
}

// Output names end in tildes where they would collide.
static const trw_node *child_for_output(trw_task *task, const trowel *session,
                                        const trw_node *parent, const char *name)
{
    for (size_t length = strlen(name), tildes = 0; length > 0 && trw_ok(task); length--, tildes++) {
        const trw_node *child =
            child_named(task, session, parent, trw_copy_text(task, name, length));
        if (child && count_tildes(task, session, parent, child) == tildes)
            return child;
        if (name[length - 1] != '~')
            break;
    }
    return NULL;
}

const trw_node *trw_follow_output_folders(trw_task *task, const trowel *session, const char **name)
{
    const trw_node *node = NULL;
    for (const char *slash; (slash = strchr(*name, '/')) != NULL; *name = slash + 1) {
        const char *part = trw_copy_text(task, *name, (size_t)(slash - *name));
        const trw_node *child = child_named(task, session, node, part);
        child = child ? child : child_for_output(task, session, node, part);
        if (!child)
            break;
        node = child;
    }
    return node;
}

const trw_node *trw_member_named(trw_task *task, const trowel *session, const char *name)
{
    const trw_node *parent = trw_follow_output_folders(task, session, &name);
    const trw_node *member = strchr(name, '/') ? NULL : child_named(task, session, parent, name);
    return member && member->kind == TROWEL_FILE ? member : NULL;
}

// The node itself, or the one asset that takes its file's name.
static const trw_node *asset_of(trw_task *task, const trw_node *node, trowel_kind kind)
{
    if (node && node->kind == TROWEL_FILE)
        node = trw_node_recognise(task, node) && trw_node_open(task, node) ? trw_only_asset(node)
                                                                           : NULL;
    return node && node->kind == kind ? node : NULL;
}

// "FONT.TIM.palette2" is palette 2 of FONT.TIM.
static trw_output_match asset_named(trw_task *task, const trowel *session, const trw_node *parent,
                                    const char *stem, trowel_kind kind)
{
    trw_output_match found = {
        .asset = asset_of(task, child_for_output(task, session, parent, stem), kind)};
    if (found.asset || kind != TROWEL_PICTURE || !has_palette_suffix(stem))
        return found;
    unsigned long long number = strtoull(trw_extension(stem) + strlen("palette"), NULL, 10);
    found.palette = (uint32_t)TRW_MIN(number, UINT32_MAX);
    found.asset =
        asset_of(task, child_for_output(task, session, parent, trw_stem(task, stem)), kind);
    return found;
}

// Editors take the game's extension for one of their own, and drop it.
static const trw_node *only_asset_with_stem(trw_task *task, const trowel *session,
                                            const trw_node *parent, const char *stem,
                                            trowel_kind kind)
{
    trw_nodes siblings = parent ? trw_listed_children(parent) : trw_inputs(session->tree->root);
    const trw_node *found = NULL;
    for (size_t i = 0; i < siblings.count; i++) {
        const trw_node *sibling = parent ? siblings.items[i] : trw_node_on_disk(siblings.items[i]);
        const trw_node *asset =
            trw_has_stem(sibling->name, stem) ? asset_of(task, sibling, kind) : NULL;
        trw_clear_damage(task);
        if (asset && found && asset != found)
            return NULL;
        found = asset ? asset : found;
    }
    return found;
}

trw_output_match trw_asset_for_output(trw_task *task, const trowel *session, const char *name)
{
    const trw_node *parent = trw_follow_output_folders(task, session, &name);
    if (strchr(name, '/') || !trw_has_extension(name, "png glb gltf tmx"))
        return (trw_output_match){0};
    if (trw_has_extension(name, "tmx")) {
        const trw_node *level = asset_of(
            task, child_for_output(task, session, parent, trw_stem(task, name)), TROWEL_PICTURE);
        return (trw_output_match){level && trw_has_tmx(task, level) ? level : NULL, .is_tmx = true};
    }
    trowel_kind kind = trw_has_extension(name, "png") ? TROWEL_PICTURE : TROWEL_MODEL;
    const char *stem = trw_stem(task, name);
    trw_output_match found = asset_named(task, session, parent, stem, kind);
    if (found.asset || !trw_ok(task))
        return found;
    if (trw_has_extension(stem, kind == TROWEL_PICTURE ? "png" : "glb gltf"))
        found = asset_named(task, session, parent, trw_stem(task, stem), kind);
    else
        found =
            (trw_output_match){.asset = only_asset_with_stem(task, session, parent, stem, kind)};
    found.is_near = true;
    return found;
}
