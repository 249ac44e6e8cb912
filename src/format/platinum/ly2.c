// LY2: where a room's props stand. The props themselves are in archives of their own.

#include "format/platinum/game_index.h"
#include "format/platinum/ly2_layout.h"
#include "format/platinum/ly2_write.h"
#include "format/platinum/scene.h"

enum { COUNT_FIELD = 8 };

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_head_has(file, 0, "LY2\0", 4) ? TRW_CERTAIN : TRW_NOT_MINE;
}

static trw_prop_kind read_kind(const trw_reader *file, trw_reader *table)
{
    trw_read_array(table, 2, 4, "flags");
    const char *letters = trw_read_text(table, 2, "letters");
    trw_require(table, strspn(letters, "abcdefghijklmnopqrstuvwxyz") == 2, "these name no prop");
    uint16_t number = trw_read_u16(table, "number");
    uint32_t offset = trw_read_u32(table, "offset of the instances");
    uint32_t count = trw_read_u32(table, "instance count");
    return (trw_prop_kind){
        trw_format_text(table->task, "%s%04x", letters, number),
        trw_reader_table(file, offset, count, TRW_LY2_INSTANCE_SIZE, "instances")};
}

static bool open_layout(trw_task *task, trw_file *file)
{
    trw_ly2 *layout = trw_new(task, trw_ly2, 1);
    trw_reader header = trw_reader_load_all(task, file->source);
    header.big_endian = trw_is_small_big_endian(&header, COUNT_FIELD);
    trw_read_magic(&header, "LY2\0", 4);
    trw_read_u32(&header, "flags");
    uint32_t count = trw_read_count(&header, TRW_LY2_KIND_SIZE, "kind count");
    trw_read_array(&header, 2, 4, "another table");
    trw_reader table = trw_read_part(&header, (uint64_t)count * TRW_LY2_KIND_SIZE, "kinds");
    for (uint32_t i = 0; layout && i < count && trw_ok(task); i++) {
        trw_reader_label(&table, "kind", i);
        trw_prop_kind kind = read_kind(&header, &table);
        layout->instance_count += kind.instances.size / TRW_LY2_INSTANCE_SIZE;
        trw_require(&table, layout->instance_count <= header.size / TRW_LY2_INSTANCE_SIZE,
                    "the kinds have more instances than the file has room for");
        trw_append(task, &layout->kinds, kind);
    }
    file->state = layout;
    return layout && trw_ok(task) &&
           (!layout->instance_count || trw_add_model(task, file, "props"));
}

static const trw_node *model_in(trw_task *task, const trw_node *archive, const char *name)
{
    const trw_node *model = archive ? trw_find_below(task, archive, name) : NULL;
    return model && trw_node_format(task, model) == &trw_format_wmb4 ? model : NULL;
}

// The game keeps it in ba/ba0012.dat, but it may have been copied or unpacked anywhere.
static const trw_node *find_prop(trw_task *task, const trw_node *room, const char *name)
{
    const char *wmb = trw_format_text(task, "%s.wmb", name);
    const char *dat = trw_format_text(task, "%s.dat", name);
    const trw_node *model = model_in(task, trw_node_parent(room), wmb);
    if (!model)
        model = model_in(task, trw_find_in_game(task, room, dat), wmb);
    if (!model)
        model = model_in(
            task, trw_find_nearby(task, room, trw_format_text(task, "%.2s/%s", name, dat)), wmb);
    return model ? model : trw_find_in_game(task, room, wmb);
}

static void place_instances(trw_scene *scene, const trw_scene_model *shown,
                            const trw_prop_kind *kind)
{
    trw_reader table = trw_reader_for(scene->task, kind->instances);
    for (size_t i = 0; trw_reader_left(&table) && trw_reader_ok(&table); i++) {
        trw_reader_label(&table, "instance", i);
        trw_transform transform = {.translation = trw_read_vec3(&table, "position")};
        transform.scale = trw_read_vec3(&table, "scale");
        trw_read_unknown(&table, 4);
        float turn = (float)trw_read_u8(&table, "turn") * 2 * TRW_PI / TRW_LY2_TURN_STEPS;
        transform.rotation = trw_quaternion_from_angles((trw_vec3){0, turn, 0});
        trw_read_unknown(&table, 11);
        trw_scene_place(scene, shown, kind->name, transform);
    }
}

// A prop that is missing or damaged leaves an empty node wherever it would stand.
static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    (void)entry;
    const trw_ly2 *layout = file->state;
    trw_scene scene = {task, &asset->model, .node = file->node};
    trw_scene_model *props = trw_new(task, trw_scene_model, layout->kinds.count);
    trw_map first_of_name = {0};
    trw_names missing = {0};
    for (size_t i = 0; props && i < layout->kinds.count && trw_ok(task); i++) {
        const trw_prop_kind *kind = &layout->kinds.items[i];
        if (kind->instances.size == 0)
            continue;
        size_t first = trw_map_add(task, &first_of_name, trw_hash_ignoring_case(kind->name), i);
        if (first == i && (props[i].node = find_prop(task, file->node, kind->name)) != NULL) {
            trw_scene_add_file(&scene, &props[i], trw_node_bytes(task, props[i].node));
            trw_prefix_failure(task, "prop %s is left out", kind->name);
            trw_warn_and_continue(task);
        } else if (first == i) {
            trw_append(task, &missing, kind->name);
        }
        if (trw_ok(task))
            place_instances(&scene, &props[first], kind);
    }
    trw_warn_of_missing(task, "prop", &missing);
    return trw_scene_finish(&scene);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_ly2 *layout = file->state;
    for (size_t i = 0; i < layout->kinds.count; i++) {
        const trw_prop_kind *kind = &layout->kinds.items[i];
        trw_add_fact(task, facts, "prop", "%zu of %s", kind->instances.size / TRW_LY2_INSTANCE_SIZE,
                     kind->name);
    }
}

const trw_format trw_format_ly2 = {
    .name = "platinum-ly2",
    .title = "LY2 layout of a room's props",
    .game = TRW_RISING,
    .extensions = "ly2",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .caveat = "it was tested on no real file",
    .probe = probe,
    .open = open_layout,
    .decode = decode,
    .describe = describe,
    .writer = &trw_ly2_writer,
};
