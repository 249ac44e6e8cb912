// Crash Twinsanity: a model, skin or blend skin on its own, as `extract` and the community's editor
// save them. It has no signature, and its materials and skeleton are in other items.

#include "base/text.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/geometry.h"
#include "format/twinsanity/models.h"
#include "format/twinsanity/write.h"
#include "tree/edit.h"

enum { MAX_PARTS = 4096, LARGEST = 64 << 20 };

static const struct {
    trw_twin_kind kind;
    const char *extension;
} kinds[] = {
    {TRW_TWIN_MODEL, "model"},
    {TRW_TWIN_SKIN, "skin"},
    {TRW_TWIN_BLEND_SKIN, "blendskin"},
};

static bool starts_like(trw_reader head, trw_twin_kind kind)
{
    uint32_t count = trw_twin_peek(&head, 0);
    head.position = TRW_MIN(head.size, kind == TRW_TWIN_BLEND_SKIN ? 8U : 4U);
    return count > 0 && count <= MAX_PARTS &&
           (trw_twin_is_packet_part(&head, kind) ||
            trw_twin_is_xbox_part(&head, &(trw_twin_geometry){.kind = kind}));
}

static bool ends_exactly(trw_task *task, const trw_source *source, trw_twin_kind kind)
{
    trw_task attempt = trw_task_begin(task);
    attempt.trace = NULL;
    trw_reader bytes = trw_reader_load_all(&attempt, source);
    bool is_exact = trw_twin_read_geometry(&bytes, &(trw_twin_geometry){.kind = kind}) &&
                    trw_reader_left(&bytes) == 0;
    trw_clear_failure(&attempt);
    return trw_task_join(task, &attempt) && is_exact;
}

// TRW_TWIN_OTHER if it is none. A file with the right extension may be broken, and is still ours.
static trw_twin_kind kind_of(trw_task *task, const char *name, const trw_source *source,
                             trw_reader head)
{
    for (size_t i = 0; i < TRW_COUNT(kinds); i++) {
        if (starts_like(head, kinds[i].kind) &&
            (trw_has_extension(name, kinds[i].extension) ||
             (source->size <= LARGEST && ends_exactly(task, source, kinds[i].kind))))
            return kinds[i].kind;
    }
    return TRW_TWIN_OTHER;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    return kind_of(task, file->name, file->source, file->head) ? TRW_LIKELY : TRW_NOT_MINE;
}

// It stands as the only item of a chunk, with an empty path.
static bool open_item(trw_task *task, trw_file *file)
{
    uint64_t size = file->source->size;
    trw_reader head = trw_reader_load(task, file->source, 0, TRW_MIN(size, TRW_HEAD_SIZE), "item");
    trw_twin_kind kind = kind_of(task, file->name, file->source, head);
    for (size_t i = 0; i < TRW_COUNT(kinds) && !kind; i++) {
        if (trw_has_extension(file->name, kinds[i].extension))
            kind = kinds[i].kind;
    }
    trw_twin_chunk *chunk = trw_new(task, trw_twin_chunk, 1);
    if (!chunk)
        return false;
    chunk->file = file;
    file->state = chunk;
    trw_twin_item item = {chunk, kind ? kind : TRW_TWIN_MODEL, .path = "", .size = size};
    return trw_append(task, &chunk->items, item) && trw_add_model(task, file, "model");
}

// Each part gets a material, so that it can be told from the others.
static void add_item(trw_twin_build *build)
{
    trw_task *task = build->task;
    uint32_t number = trw_twin_mesh_of(build, build->chunk->items.items);
    if (number == TRW_NONE)
        return;
    trw_mesh *mesh = &build->model->meshes.items[number];
    for (size_t i = 0; i < mesh->primitives.count; i++) {
        trw_material *material =
            trw_model_add_material(task, build->model, trw_format_text(task, "part_%zu", i));
        if (!material)
            return;
        material->is_double_sided = true;
        mesh->primitives.items[i].material = trw_last(build->model->materials);
        mesh->primitives.items[i].influences = NULL;
    }
    trw_twin_add_object(build, NULL, TRW_NONE, number, TRW_NO_TRANSFORM);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    (void)entry;
    trw_twin_build build = {task, &asset->model, .chunk = file->state};
    add_item(&build);
    return trw_twin_finish(&build);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_twin_chunk *chunk = file->state;
    trw_reader bytes = trw_reader_load_all(task, file->source);
    trw_twin_geometry geometry = {.kind = chunk->items.items->kind};
    if (!trw_twin_read_geometry(&bytes, &geometry))
        return;
    trw_add_fact(task, facts, "item", "%s", trw_twin_kind_name(geometry.kind));
    trw_add_fact(task, facts, "console", geometry.is_xbox ? "Xbox" : "PlayStation 2");
    trw_add_fact(task, facts, "parts", "%zu", geometry.parts.count);
}

const trw_format trw_format_twinsanity_model = {
    .name = "twinsanity-model",
    .title = "Crash Twinsanity model or skin item",
    .game = TRW_TWIN_GAME,
    .extensions = "model skin blendskin",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = TRW_TWIN_CAVEAT,
    .probe = probe,
    .open = open_item,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.model = trw_twin_write_model, .stores = TRW_MESH_CHANGE},
};
