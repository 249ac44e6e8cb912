// The names of things: their paths in a session, and where their output goes.

#include "job/names.h"

#include "base/text.h"
#include "tree/path.h"

static bool is_taken(const trw_map *names, const char *name)
{
    return trw_map_get(names, trw_hash_ignoring_case(name)) != TRW_ABSENT;
}

static bool has_palette_suffix(const char *name)
{
    return trw_glob_matches("palette[0-9]*", trw_extension(name));
}

// "X" may become X.png or X.palette1.png, so a sibling with such a name gives way, with a tilde.
static const char *output_name(trw_task *task, const char *name, const trw_map *siblings)
{
    const char *stem = name;
    bool collides = false;
    if (trw_has_extension(stem, "png glb")) {
        stem = trw_stem(task, stem);
        collides = is_taken(siblings, stem);
    }
    collides |= has_palette_suffix(stem) && is_taken(siblings, trw_stem(task, stem));
    while (collides && trw_ok(task) && is_taken(siblings, name))
        name = trw_format_text(task, "%s~", name);
    return name;
}

trw_named_node trw_name_child(trw_task *task, const trw_named_node *place, const trw_node *child)
{
    trw_named_node below = {child, trw_format_text(task, "%s/%s", place->path, child->name),
                            place->output};
    if (!trw_is_asset(child) || trw_only_asset(place->node) != child) {
        const char *name = output_name(task, child->name, &place->node->listing->by_name);
        below.output = trw_format_text(task, "%s/%s", place->output, name);
    }
    return below;
}

static trw_named_node place_within(trw_task *task, const trw_named_node *top, const trw_node *node)
{
    if (node == top->node)
        return *top;
    trw_named_node above = place_within(task, top, node->parent);
    return trw_name_child(task, &above, node);
}

static size_t add_top(trw_task *task, trowel *session, trw_map *known, const trw_node *node)
{
    size_t index = trw_map_add(task, known, (uintptr_t)node, session->disk_inputs.count);
    if (index != session->disk_inputs.count)
        return index;
    const char *name = node->name;
    for (uint32_t number = 2; trw_ok(task) && (is_taken(&session->disk_input_by_name, name) ||
                                               trw_same_ignoring_case(name, TRW_RECORD_NAME));)
        name = trw_numbered_name(task, node->name, number++);
    trw_map_set(task, &session->disk_input_by_name, trw_hash_ignoring_case(name), index);
    trw_map_set(task, &session->disk_input_by_identity, node->identity, index);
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
    trw_map known = {0};
    for (size_t i = 0; i < inputs.count; i++)
        add_top(task, session, &known, trw_node_on_disk(inputs.items[i]));
    for (size_t i = 0; i < session->disk_inputs.count; i++) {
        trw_named_node *top = &session->disk_inputs.items[i];
        top->output = output_name(task, top->path, &session->disk_input_by_name);
    }
    for (size_t i = 0; i < inputs.count && trw_ok(task); i++) {
        const trw_node *input = inputs.items[i];
        size_t top = trw_map_get(&known, (uintptr_t)trw_node_on_disk(input));
        if (!is_covered(input))
            trw_append(task, &session->inputs,
                       place_within(task, &session->disk_inputs.items[top], input));
    }
    return trw_ok(task);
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
    int length = (int)strcspn(path, "/\\");
    size_t index = trw_map_get(&session->disk_input_by_name,
                               trw_hash_ignoring_case(trw_format_text(task, "%.*s", length, path)));
    const trw_named_node *top = index == TRW_ABSENT ? NULL : &session->disk_inputs.items[index];
    const trw_node *node = top ? trw_follow_path(task, top->node, path + length) : NULL;
    if (node && lies_in_an_input(node))
        trw_append(task, &found, place_within(task, top, node));
    else
        trw_set_failure(task, TROWEL_NOT_FOUND, "this is not within the inputs");
    return trw_ok(task) ? found : (trw_named_nodes){0};
}

const trw_named_node *trw_find_named_node(trw_task *task, const trowel *session, const char *path)
{
    trw_named_nodes places = trw_find_named_nodes(task, session, path);
    if (places.count != 1)
        trw_set_failure(task, TROWEL_BAD_REQUEST, "this takes exactly one input");
    return trw_ok(task) ? places.items : NULL;
}

const trw_node *trw_find_palette(trw_task *task, const trowel *session, const char *path)
{
    if (!path || !trw_ok(task))
        return session->tree->palette;
    const trw_named_node *place = trw_find_named_node(task, session, path);
    trw_prefix_failure(task, "the palette %s", path);
    return place ? place->node : NULL;
}
