// SCR scenery: a member for each model, and one scene with them all.

#include <stdlib.h>

#include "base/sort.h"
#include "base/text.h"
#include "format/platinum/scr_layout.h"
#include "format/platinum/scr_write.h"

enum { TABLE_FIELD = 8, UNKNOWN_SIZE = 36 };

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    if (!trw_head_has(file, 0, "SCR\0", 4))
        return TRW_NOT_MINE;
    file->head.big_endian = trw_is_small_big_endian(&file->head, TABLE_FIELD);
    trw_seek(&file->head, TABLE_FIELD, "header");
    uint32_t table_at = trw_read_u32(&file->head, "offset of the entry offsets");
    bool adds_up = table_at >= TRW_SCR_HEADER_SIZE && table_at <= TRW_HEAD_SIZE;
    return adds_up || trw_has_extension(file->name, "scr") ? TRW_CERTAIN : TRW_NOT_MINE;
}

static trw_scr_model read_entry(const trw_reader *header, uint32_t offset, size_t number)
{
    trw_reader entry = trw_load_table(header, offset, 1, TRW_SCR_ENTRY_SIZE, "entry");
    trw_reader_label(&entry, "model", number);
    trw_scr_model model = {.entry_at = offset, .offset = trw_read_u32(&entry, "offset")};
    model.name = trw_file_name(header->task, trw_read_text(&entry, TRW_SCR_NAME_SIZE, "name"));
    model.transform.translation = trw_read_vec3(&entry, "translation");
    model.angles = trw_read_vec3(&entry, "rotation");
    model.transform.rotation = trw_quaternion_from_angles(model.angles);
    model.transform.scale = trw_read_vec3(&entry, "scale");
    trw_read_unknown(&entry, UNKNOWN_SIZE);
    return model;
}

static int compare_offsets(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

// A model runs to the next entry or model, wherever those lie.
static bool measure_models(trw_task *task, trw_scr *scr, uint64_t file_size)
{
    size_t count = 2 * scr->models.count;
    uint64_t *starts = trw_new(task, uint64_t, count + 1);
    if (!starts)
        return false;
    for (size_t i = 0; i < count; i++)
        starts[i] = i % 2 ? scr->models.items[i / 2].offset : scr->models.items[i / 2].entry_at;
    starts[count] = file_size;
    trw_sort(starts, count + 1, sizeof *starts, compare_offsets);
    trw_map next = {0};
    trw_map first_at_offset = {0};
    for (size_t i = 0; i <= count; i++) // a damaged offset may lie past the file's end
        trw_map_set(task, &next, starts[i], TRW_MIN(i + 1, count));
    for (size_t i = 0; i < scr->models.count && trw_ok(task); i++) {
        trw_scr_model *model = &scr->models.items[i];
        model->size = starts[trw_map_get(&next, model->offset)] - model->offset;
        model->first = trw_map_add(task, &first_at_offset, model->offset, i);
    }
    return trw_ok(task);
}

// The first Bayonetta has another format with the same magic, in which no model is a WMB4.
static bool require_wmb4(trw_task *task, const trw_file *file, const trw_scr *scr)
{
    for (size_t i = 0; i < scr->models.count; i++) {
        char magic[4];
        uint32_t offset = scr->models.items[i].offset;
        if (trw_fits(offset, sizeof magic, file->source->size) &&
            trw_source_read(task, file->source, offset, magic, sizeof magic) &&
            memcmp(magic, "WMB4", sizeof magic) == 0)
            return true;
    }
    return scr->models.count == 0 ||
           trw_fail(task, TROWEL_UNSUPPORTED,
                    "this SCR holds no WMB4 model; it is damaged, or from another game");
}

static bool open_scenery(trw_task *task, trw_file *file)
{
    trw_scr *scr = trw_new(task, trw_scr, 1);
    trw_reader header = trw_reader_load(task, file->source, 0, TRW_SCR_HEADER_SIZE, "header");
    if (!scr)
        return false;
    file->state = scr;
    header.big_endian = scr->big_endian = trw_is_small_big_endian(&header, TABLE_FIELD);
    trw_read_magic(&header, "SCR\0", 4);
    trw_read_u16(&header, "version");
    uint16_t count = trw_read_u16(&header, "model count");
    scr->table_at = trw_read_u32(&header, "offset of the entry offsets");
    trw_reader table = trw_load_table(&header, scr->table_at, count, 4, "entry offsets");
    for (size_t i = 0; i < count && trw_ok(task); i++) {
        trw_reader_label(&table, "model", i);
        trw_scr_model model = read_entry(&header, trw_read_u32(&table, "offset of the entry"), i);
        trw_append(task, &scr->models, model);
        // A file that is cut short still has its first models.
        if (!trw_prefix_failure(task, "model %zu", i) && i > 0 && trw_report_and_continue(task))
            break;
    }
    if (!trw_ok(task) || !require_wmb4(task, file, scr) ||
        !measure_models(task, scr, file->source->size))
        return false;
    for (size_t i = 0; i < scr->models.count; i++) {
        const trw_scr_model *model = &scr->models.items[i];
        trw_add_member(task, file, trw_format_text(task, "%s.wmb", model->name), model->offset,
                       model->size);
    }
    return trw_add_model(task, file, "scene") != NULL;
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    (void)entry;
    const trw_scr *scr = file->state;
    trw_scene scene = {task, &asset->model, .node = file->node};
    trw_scene_model *shown = trw_new(task, trw_scene_model, scr->models.count);
    for (size_t i = 0; shown && i < scr->models.count && trw_ok(task); i++) {
        const trw_scr_model *model = &scr->models.items[i];
        // The member's name, unlike the model's, is unique.
        const char *name = trw_stem(task, trw_node_name(file->entries.items[i].node));
        if (model->first == i) {
            shown[i] = (trw_scene_model){.node = file->node, .scenery_name = name};
            trw_scene_add_file(&scene, &shown[i],
                               trw_slice(task, file->source, model->offset, model->size));
            trw_prefix_failure(task, "%s", name);
            trw_report_and_continue(task);
        }
        if (trw_ok(task))
            trw_scene_place(&scene, &shown[model->first], name, model->transform);
    }
    return trw_scene_finish(&scene);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_scr *scr = file->state;
    trw_add_fact(task, facts, "byte order", "%s", trw_byte_order_name(scr->big_endian));
}

const trw_format trw_format_scr = {
    .name = "platinum-scr",
    .title = "SCR scenery",
    .game = TRW_RISING,
    .extensions = "scr",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "it was tested on one file, written by a modders' tool",
    .probe = probe,
    .open = open_scenery,
    .decode = decode,
    .describe = describe,
    .writer = &trw_scr_writer,
};
