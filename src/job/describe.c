// trowel_describe: what a node is, its figures, and its fields as they were parsed.

#include <inttypes.h>

#include "base/text.h"
#include "job/fields.h"
#include "job/list.h"
#include "job/names.h"
#include "job/walk.h"
#include "tree/open.h"

static void add_count(trw_task *task, trw_facts *facts, const char *name, uint64_t count)
{
    if (count > 0)
        trw_add_fact(task, facts, name, "%" PRIu64, count);
}

static void describe_picture(trw_task *task, const trw_picture *picture, trw_facts *facts)
{
    trw_add_fact(task, facts, "pixels", "%" PRIu32 "x%" PRIu32, picture->width, picture->height);
    if (picture->indices)
        add_count(task, facts, "colours", picture->palette_size);
    else
        trw_add_fact(task, facts, "colours", "direct");
    add_count(task, facts, "palettes", picture->palette_count);
}

static void describe_model(trw_task *task, const trw_model *model, trw_facts *facts)
{
    uint64_t vertices = 0;
    uint64_t triangles = 0;
    uint64_t joints = 0;
    for (size_t m = 0; m < model->meshes.count; m++) {
        const trw_mesh *mesh = &model->meshes.items[m];
        for (size_t p = 0; p < mesh->primitives.count; p++) {
            vertices += mesh->primitives.items[p].vertex_count;
            triangles += mesh->primitives.items[p].index_count / 3;
        }
    }
    for (size_t s = 0; s < model->skins.count; s++)
        joints = TRW_MAX(joints, model->skins.items[s].joint_count);
    add_count(task, facts, "meshes", model->meshes.count);
    add_count(task, facts, "vertices", vertices);
    add_count(task, facts, "triangles", triangles);
    add_count(task, facts, "materials", model->materials.count);
    add_count(task, facts, "textures", model->textures.count);
    add_count(task, facts, "joints", joints);
    add_count(task, facts, "animations", model->animations.count);
}

static void describe_asset(trw_task *task, const trw_node *node, trw_facts *facts)
{
    trw_asset asset;
    if (!trw_node_decode(task, node, &asset))
        return;
    if (asset.kind == TROWEL_PICTURE)
        describe_picture(task, &asset.picture, facts);
    else
        describe_model(task, &asset.model, facts);
}

static void describe_file(trw_task *task, const trw_node *node, trw_facts *facts)
{
    const trw_format *format = trw_node_recognise(task, node);
    trw_add_fact(task, facts, "format", "%s", format ? format->title : "not known");
    trw_add_fact(task, facts, "bytes", "%" PRIu64, node->size);
    const trw_file *file = format ? trw_open_with_notes(task, node) : NULL;
    if (!file)
        return;
    add_count(task, facts, "members", file->entries.count - node->listing->asset_count);
    if (format->describe)
        format->describe(task, file, facts);
    if (trw_only_asset(node))
        describe_asset(task, trw_only_asset(node), facts);
    else
        add_count(task, facts, "assets", node->listing->asset_count);
}

static void tell_facts(trw_task *task, trw_call *call, const trw_node *node)
{
    trw_facts facts = {0};
    if (trw_is_asset(node))
        describe_asset(task, node, &facts);
    else if (node->kind == TROWEL_FILE)
        describe_file(task, node, &facts);
    else
        add_count(task, &facts, "members", trw_node_children(task, node).count);
    for (size_t i = 0; i < facts.count; i++) {
        char value[TRW_MESSAGE_SIZE];
        trw_copy_printable(value, sizeof value, facts.items[i].value);
        trw_tell(call, fact, facts.items[i].name, value);
    }
}

// A file's assets may each read the same header, which is told only once.
typedef struct field_teller {
    trw_call *call;
    trw_lock lock;
    trw_task memory;
    trw_map told;
} field_teller;

static void tell_field(void *context, const trowel_field *field)
{
    field_teller *teller = context;
    const uint64_t place[] = {field->offset, field->size};
    trw_lock_acquire(&teller->lock);
    size_t count = teller->told.count;
    bool is_new =
        trw_map_add(&teller->memory, &teller->told, trw_hash(place, sizeof place), count) == count;
    trw_lock_release(&teller->lock);

    char name[TRW_MESSAGE_SIZE];
    char value[TRW_MESSAGE_SIZE];
    trw_copy_printable(name, sizeof name, field->name);
    trw_copy_printable(value, sizeof value, field->value);
    if (is_new)
        trw_tell(teller->call, field, &(trowel_field){field->offset, field->size, name, value});
}

static void tell_fields(trw_task *task, trw_call *call, const trw_node *node)
{
    field_teller teller = {call, TRW_STATIC_LOCK_INIT, .memory = trw_task_begin(task)};
    trw_trace_fields(task, node, (trw_trace){.field = tell_field, .context = &teller});
    trw_task_join(task, &teller.memory);
}

static unsigned visit_node(trw_task *task, const trw_walk *walk, const trw_visit *visit)
{
    const unsigned *flags = walk->context;
    trw_tell_entry(task, walk->call, &visit->named, 0);
    tell_facts(task, walk->call, visit->named.node);
    if (*flags & TROWEL_FIELDS)
        tell_fields(task, walk->call, visit->named.node);
    return 0;
}

trowel_status trowel_describe(trowel *session, const char *path, unsigned flags,
                              const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    trw_walk walk = {&call, visit_node, &flags, .is_in_order = true};
    trw_walk_from(&walk, trw_find_named_nodes(&task, session, path));
    return trw_call_end_task(&call, &task, path);
}
