// The Mark of Kri's PST, MOD and BLS files, and a WAD whose table cannot be read. The scanner finds
// the meshes; the tags before them name them, and gather them into models.

#include <inttypes.h>

#include "base/text.h"
#include "format/kri/bls.h"
#include "format/kri/tags.h"
#include "format/kri/wad_table.h"
#include "scan/mesh/finder.h"
#include "scan/mesh/model.h"
#include "scan/scan.h"
#include "scan/up_axis.h"
#include "tree/edit.h"

enum {
    PROBED_SIZE = 64 << 20,   // of a file with one of the game's extensions
    LONGEST_HEADER = 4 << 10, // from a tag to its first positions
    MAX_PROBED_TAGS = 64,
};

extern const trw_format trw_format_kri_wad, trw_format_kri_data;

typedef struct tagged_find {
    const trw_kri_tag *tag;
    const trw_find *find;
} tagged_find;

typedef TRW_LIST(tagged_find) tagged_model;

// ---- Recognising ----

static bool is_in_a_wad(trw_task *task, const trw_node *node)
{
    do
        node = trw_node_parent(node);
    while (node && trw_node_kind(node) == TROWEL_FOLDER);
    return node && trw_node_format(task, node) == &trw_format_kri_wad;
}

// Positions are sent as `02 C0 XX 68`.
static bool leads_to_geometry(trw_task *task, trw_window *window, trw_kri_tag tag)
{
    size_t size = (size_t)TRW_MIN(window->whole->size - tag.offset, LONGEST_HEADER);
    trw_finds runs = {0};
    if (tag.kind == TRW_KRI_BLS) {
        trw_bls_find_runs(task, window, tag.offset, tag.offset + size, &runs);
        return runs.count > 0;
    }
    const uint8_t *bytes = trw_peek(window, tag.offset, size);
    for (size_t at = 0; bytes && at + 4 <= size; at += 4) {
        if ((trw_le32(bytes + at) & 0xFF00FFFF) == 0x6800C002)
            return true;
    }
    return false;
}

static bool may_start_with_a_tag(const trw_candidate *file)
{
    return trw_head_has(file, 0, "PST", 3) || trw_head_has(file, 0, "PSR", 3) ||
           trw_head_has(file, 8, "MOD", 3) || trw_head_has(file, 0, "BLS", 3);
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (file->source->size > 0 && is_in_a_wad(task, file->node))
        return TRW_POSSIBLE;
    bool is_named_so = trw_has_extension(file->name, trw_format_kri_data.extensions);
    trw_kri_tags tags = {0};
    if ((!is_named_so && !may_start_with_a_tag(file)) ||
        !trw_kri_find_tags(task, file->source, is_named_so ? PROBED_SIZE : TRW_HEAD_SIZE, &tags))
        return TRW_NOT_MINE;
    trw_window window = trw_window_on(task, file->source, file->source->size);
    for (size_t i = 0; i < TRW_MIN(tags.count, MAX_PROBED_TAGS); i++) {
        if (leads_to_geometry(task, &window, tags.items[i]))
            return TRW_POSSIBLE;
    }
    return TRW_NOT_MINE;
}

// ---- Listing ----

static trw_scan *scan_sections(trw_task *task, trw_file *file, const trw_kri_tags *tags)
{
    trw_scan_section *sections = trw_new(task, trw_scan_section, tags->count);
    for (size_t i = 0; sections && i < tags->count; i++)
        sections[i] = (trw_scan_section){tags->items[i].offset, tags->items[i].kind == TRW_KRI_MOD};
    trw_scan_request request = {.sections = sections, .section_count = tags->count};
    return sections ? trw_scan_file(task, file, request) : NULL;
}

// Vertices that packets carry have been found already, so this looks only between the finds.
static bool add_bare_vertices(trw_task *task, const trw_source *source, const trw_kri_tags *tags,
                              trw_scan *scan)
{
    trw_task scratch = trw_task_begin(task);
    trw_window window = trw_window_on(&scratch, source, source->size);
    trw_finds all = {0};
    const trw_find *next = scan->finds.items;
    size_t left = scan->finds.count;
    for (size_t i = 0; i < tags->count; i++) {
        uint64_t start = tags->items[i].offset;
        uint64_t end = i + 1 < tags->count ? tags->items[i + 1].offset : source->size;
        bool is_bls = tags->items[i].kind == TRW_KRI_BLS;
        for (; left > 0 && next->offset < end; next++, left--) {
            if (is_bls)
                trw_bls_find_runs(task, &window, start, next->offset, &all);
            trw_append(task, &all, *next);
            start = TRW_MAX(start, trw_align_up(next->offset + next->size, 4));
        }
        if (is_bls)
            trw_bls_find_runs(task, &window, start, end, &all);
    }
    if (tags->count > 0)
        scan->finds = all;
    return trw_task_join(task, &scratch);
}

static const char *name_of(trw_task *task, const trw_kri_tag *tag)
{
    return trw_format_text(task, "%s_%08" PRIx64, trw_kri_kind_name(tag->kind), tag->offset);
}

// A piece of terrain belongs with the terrain before it. Every other tag opens a model.
static bool opens_model(const trw_kri_tags *tags, size_t index)
{
    return index == 0 || tags->items[index].kind != TRW_KRI_PSR ||
           tags->items[index - 1].kind > TRW_KRI_PSR;
}

static bool list_finds(trw_task *task, trw_file *file, const trw_kri_tags *tags, trw_scan *scan)
{
    const trw_kri_tag *opener = NULL;
    tagged_model *model = NULL;
    size_t entry = 0;
    size_t passed = 0;
    for (size_t i = 0; i < scan->finds.count && trw_ok(task); i++) {
        trw_find *find = &scan->finds.items[i];
        for (; passed < tags->count && tags->items[passed].offset <= find->offset; passed++) {
            if (opens_model(tags, passed)) {
                opener = &tags->items[passed];
                model = NULL;
            }
        }
        if (!opener || (find->finder != &trw_finder_meshes && find->finder != &trw_finder_bls)) {
            trw_list_find(task, file, find, NULL);
            continue;
        }
        if (!model) {
            model = trw_new(task, tagged_model, 1);
            entry = file->entries.count;
            if (!model || !trw_add_model(task, file, name_of(task, opener)))
                return false;
            file->entries.items[entry].data = model;
        }
        find->entry = entry;
        trw_append(task, model, (tagged_find){&tags->items[passed - 1], find});
    }
    return trw_ok(task);
}

static void explain_missing_table(trw_task *task, const trw_file *file)
{
    trw_task attempt = trw_task_begin(task);
    attempt.trace = NULL;
    trw_wad wad;
    if (!trw_wad_read(&attempt, file->source, &wad)) {
        trw_prefix_failure(&attempt,
                           "its finds are named by tag and offset, as its table cannot be read");
        trw_warn_and_continue(&attempt);
    }
    trw_task_join(task, &attempt);
}

static bool open_data(trw_task *task, trw_file *file)
{
    trw_kri_tags *tags = trw_new(task, trw_kri_tags, 1);
    if (!tags || !trw_kri_find_tags(task, file->source, file->source->size, tags))
        return false;
    file->state = tags;
    if (tags->count == 0 && task->options->no_scan)
        return true;
    if (trw_has_extension(file->name, "wad"))
        explain_missing_table(task, file);
    trw_scan *scan = scan_sections(task, file, tags);
    return scan && add_bare_vertices(task, file->source, tags, scan) &&
           list_finds(task, file, tags, scan);
}

// ---- Models ----

static bool add_meshes(trw_task *task, const trw_file *file, const trw_find *find, trw_model *model,
                       uint32_t parent)
{
    return find->finder == &trw_finder_bls ? trw_bls_add_points(task, find, model, parent)
                                           : trw_add_found_meshes(task, file, find, model, parent);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    const tagged_model *parts = entry->data;
    trw_model *model = &asset->model;
    uint32_t parent = TRW_NONE;
    for (size_t i = 0; i < parts->count; i++) {
        tagged_find part = parts->items[i];
        if (i == 0 || part.tag != parts->items[i - 1].tag) {
            if (!trw_model_add_object(task, model, name_of(task, part.tag), TRW_NONE))
                return false;
            parent = trw_last(model->objects);
        }
        if (!add_meshes(task, file, part.find, model, parent))
            return false;
    }
    return trw_turn_by_recipe(task, file, entry, model);
}

static bool write_model(trw_task *task, const trw_file *file, trw_edit *edit)
{
    (void)file;
    const tagged_model *parts = edit->entry->data;
    for (size_t i = 0; i < parts->count; i++) {
        const trw_find *find = parts->items[i].find;
        if (!find->finder->write || !find->finder->write(task, find, edit))
            return false;
    }
    return true;
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_kri_tags *tags = file->state;
    size_t counts[TRW_KRI_BLS + 1] = {0};
    for (size_t i = 0; i < tags->count; i++)
        counts[tags->items[i].kind]++;
    for (trw_kri_kind kind = TRW_KRI_PST; kind <= TRW_KRI_BLS; kind++) {
        if (counts[kind] > 0)
            trw_add_fact(task, facts, trw_format_text(task, "%s tags", trw_kri_kind_name(kind)),
                         "%zu", counts[kind]);
    }
    if (file->scan)
        trw_describe_scan(task, file, facts);
}

const trw_format trw_format_kri_data = {
    .name = "kri-data",
    .title = "The Mark of Kri data, scanned for PSR, MOD and BLS",
    .game = "The Mark of Kri",
    .extensions = "wad pst mod bls",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .caveat = "no file of the game has been seen, and its textures and skeletons are not known",
    .role = TRW_SCANNED,
    .probe = probe,
    .open = open_data,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.model = write_model, .stores = TRW_MESH_CHANGE},
};
