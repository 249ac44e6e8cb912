// Crash Twinsanity: a chunk is one area of the game, in two files. The SM2 has its scenery, and the
// RM2 its objects and collision. Their members are the items, and their assets are made from those.

#include <inttypes.h>

#include "base/text.h"
#include "format/twinsanity/check.h"
#include "format/twinsanity/collision.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/models.h"
#include "format/twinsanity/pictures.h"
#include "format/twinsanity/scenery.h"
#include "format/twinsanity/sections_write.h"
#include "format/twinsanity/texture.h"
#include "format/twinsanity/texture_copies.h"
#include "format/twinsanity/write.h"
#include "tree/edit.h"

enum { SM2_GRAPHICS = 6, RM2_GRAPHICS = 11, MAX_ROOT_ENTRIES = 32, SCENERY_HEADER_SIZE = 2048 };

extern const trw_format trw_format_twinsanity_texture, trw_format_twinsanity_model;

// A bit for each id in the root's table.
static uint32_t read_root(trw_reader *head)
{
    bool is_section = trw_twin_is_section_magic(trw_read_u32(head, "magic"));
    trw_require(head, is_section, "this is not how a chunk starts");
    uint32_t count = trw_read_u32(head, "entry count");
    trw_require(head, count <= MAX_ROOT_ENTRIES, "%" PRIu32 " is too many for a chunk", count);
    trw_read_u32(head, "sum of sizes");
    uint32_t ids = 0;
    for (uint32_t i = 0; i < count && trw_reader_ok(head); i++) {
        trw_read_array(head, 2, sizeof(uint32_t), "offset and size");
        uint32_t id = trw_read_u32(head, "id");
        ids |= 1U << TRW_MIN(id, 31);
    }
    return ids;
}

static bool is_sm2(uint32_t ids)
{
    return ids >> SM2_GRAPHICS == 1;
}

// Frontend.bin has a chunk's magic and ids, but its entries are sounds.
static bool starts_a_section(trw_task *task, const trw_source *source, const trw_reader *head,
                             uint32_t id)
{
    size_t record = TRW_TWIN_SECTION_HEADER_SIZE;
    while (record < head->size && trw_twin_peek(head, record + 2 * sizeof id) != id)
        record += TRW_TWIN_RECORD_SIZE;
    uint32_t offset = trw_twin_peek(head, record);
    if (trw_twin_peek(head, record + sizeof id) == 0 || !trw_fits(offset, sizeof id, source->size))
        return true; // it is empty, or the file is cut short
    trw_reader magic = trw_reader_load(task, source, offset, sizeof id, "magic");
    return trw_twin_is_section_magic(trw_twin_peek(&magic, 0));
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    // Super Monkey Ball Adventure has the same tree, with other things in it.
    if (!trw_twin_is_section_magic(trw_twin_peek(&file->head, 0)) ||
        trw_has_extension(file->name, "rm sm"))
        return TRW_NOT_MINE;
    trw_reader head = file->head;
    uint32_t ids = read_root(&file->head);
    if (trw_ok(task) && (is_sm2(ids) || ids >> RM2_GRAPHICS == 1) &&
        starts_a_section(task, file->source, &head, is_sm2(ids) ? SM2_GRAPHICS : RM2_GRAPHICS))
        return TRW_CERTAIN;
    trw_clear_failure(task);
    return trw_has_extension(file->name, "rm2 sm2 rmx smx") ? TRW_LIKELY : TRW_NOT_MINE;
}

// ---- Listing ----

static void list_member(trw_task *task, trw_file *file, const trw_twin_item *item)
{
    trw_entry *member = trw_add_member(task, file, item->path, item->offset, item->size);
    if (!member)
        return;
    member->data = item;
    if (item->size > 0 && item->kind == TRW_TWIN_TEXTURE)
        member->format = &trw_format_twinsanity_texture;
    else if (item->size > 0 && trw_twin_is_geometry(item->kind))
        member->format = &trw_format_twinsanity_model;
}

static void list_texture(trw_task *task, trw_file *file, trw_twin_item *item)
{
    trw_task scratch = trw_task_begin(task);
    trw_reader header = trw_twin_load_start(&scratch, item, TRW_TWIN_TEXTURE_HEADER_SIZE);
    item->picture = file->entries.count;
    trw_entry *entry =
        trw_twin_list_texture(task, file, trw_format_text(task, "textures/%08" PRIx32, item->id),
                              trw_reader_for(task, header), item->size);
    if (entry)
        entry->data = item;
    trw_task_join(task, &scratch);
}

static void list_model(trw_task *task, trw_file *file, const char *name, trw_twin_subject subject,
                       const void *data)
{
    trw_entry *entry = trw_add_model(task, file, name);
    if (entry) {
        entry->id = subject;
        entry->data = data;
    }
}

static uint32_t sky_of(trw_task *task, const trw_twin_item *scenery)
{
    trw_reader bytes = trw_twin_load_start(task, scenery, SCENERY_HEADER_SIZE);
    trw_twin_scenery header;
    if (!trw_twin_read_scenery_header(&bytes, &header))
        trw_clear_failure(task); // the level will say why
    return header.sky;
}

static void list_level(trw_task *task, trw_file *file, const trw_twin_chunk *chunk)
{
    const trw_twin_item *scenery = trw_twin_item_in(chunk, TRW_TWIN_SCENERY, 0);
    if (scenery || trw_twin_item_in(chunk, TRW_TWIN_MOVING_SCENERY, 0))
        list_model(task, file, "level", TRW_TWIN_AS_LEVEL, NULL);
    if (scenery && sky_of(task, scenery))
        list_model(task, file, "sky", TRW_TWIN_AS_SKY, scenery);
    if (task->options->join_chunks && trw_twin_heads_a_world(task, file->node))
        list_model(task, file, "world", TRW_TWIN_AS_WORLD, NULL);
}

// Only game objects have names, and only they say which animation belongs to which OGI.
static void name_characters(trw_task *task, const trw_twin_item *item,
                            trw_twin_character *characters, trw_map *pairs)
{
    trw_task scratch = trw_task_begin(task);
    trw_reader bytes = trw_twin_load(&scratch, item);
    trw_twin_object object;
    if (!trw_twin_read_object(&bytes, &object)) {
        trw_prefix_failure(&scratch, "%s", item->path);
        trw_report_and_continue(&scratch);
    }
    bool has_named = false;
    for (size_t slot = 0; slot < object.slot_count && trw_ok(task); slot++) {
        uint16_t animation = trw_le16(object.animations + slot * sizeof(uint16_t));
        uint16_t id = trw_le16(object.ogis + slot * sizeof(uint16_t));
        const trw_twin_item *ogi = trw_twin_item_in(item->chunk, TRW_TWIN_OGI, id);
        if (!ogi)
            continue;
        trw_twin_character *character = &characters[ogi - item->chunk->items.items];
        if (!character->name && *object.name) {
            character->name = has_named ? trw_format_text(task, "%s_%04x", object.name, id)
                                        : trw_format_text(task, "%s", object.name);
            has_named = true;
        }
        size_t next = pairs->count;
        if (animation != TRW_TWIN_NO_ID &&
            trw_map_add(task, pairs, (uint32_t)id << 16 | animation, next) == next)
            trw_append(task, &character->animations, animation);
    }
    trw_task_join(task, &scratch);
}

static void list_character(trw_task *task, trw_file *file, const trw_twin_item *ogi,
                           trw_twin_character character)
{
    trw_reader header = trw_twin_load_start(task, ogi, TRW_TWIN_VECTOR_SIZE);
    if (!trw_twin_ogi_shows_something(&header))
        return;
    character.ogi = ogi;
    character.name = character.name ? trw_printable(task, character.name)
                                    : trw_format_text(task, "ogi_%04" PRIx32, ogi->id);
    list_model(task, file, trw_format_text(task, "objects/%s", character.name),
               TRW_TWIN_AS_CHARACTER, trw_copy(task, &character, sizeof character));
}

static void list_objects(trw_task *task, trw_file *file, const trw_twin_chunk *chunk)
{
    const trw_twin_item *items = chunk->items.items;
    const trw_twin_item *collision = trw_twin_item_in(chunk, TRW_TWIN_COLLISION, 0);
    if (collision && trw_twin_is_collision_mesh(task, collision))
        list_model(task, file, "collision", TRW_TWIN_AS_COLLISION, collision);
    trw_twin_character *characters = trw_new(task, trw_twin_character, chunk->items.count);
    trw_map pairs = {0};
    for (size_t i = 0; characters && i < chunk->items.count; i++) {
        if (items[i].kind == TRW_TWIN_OBJECT && items[i].size > 0)
            name_characters(task, &items[i], characters, &pairs);
    }
    for (size_t i = 0; characters && i < chunk->items.count; i++) {
        if (items[i].kind == TRW_TWIN_OGI)
            list_character(task, file, &items[i], characters[i]);
    }
}

static bool open_chunk(trw_task *task, trw_file *file)
{
    const trw_source *source = file->source;
    trw_twin_chunk *chunk = trw_new(task, trw_twin_chunk, 1);
    trw_reader head =
        trw_reader_load(task, source, 0, TRW_MIN(source->size, TRW_HEAD_SIZE), "root");
    uint32_t ids = read_root(&head);
    if (!chunk || !trw_ok(task))
        return false;
    bool is_named_sm2 = trw_has_extension(file->name, "sm2 smx") && !(ids >> RM2_GRAPHICS & 1);
    *chunk = (trw_twin_chunk){
        .file = file,
        .holds_scenery = is_sm2(ids) || is_named_sm2,
        .is_xbox = trw_has_extension(file->name, "rmx smx"),
        .is_shared = trw_same_ignoring_case(trw_stem(task, file->name), "Default"),
    };
    if (chunk->is_shared && !task->trace) { // every level reads from it
        trw_reader whole = trw_reader_load_all(task, source);
        const trw_source *kept = trw_memory_source(task, (trw_bytes){whole.data, whole.size});
        if (!kept)
            return false;
        file->source = kept;
    }
    file->state = chunk;
    if (!trw_twin_read_sections(task, chunk))
        return false;
    (chunk->holds_scenery ? list_level : list_objects)(task, file, chunk);
    for (size_t i = 0; i < chunk->items.count && trw_ok(task); i++) {
        trw_twin_item *item = &chunk->items.items[i];
        if (item->kind == TRW_TWIN_TEXTURE && item->size > 0)
            list_texture(task, file, item);
        if (item->kind != TRW_TWIN_SECTION)
            list_member(task, file, item);
    }
    return trw_ok(task);
}

// ---- Decoding ----

static bool build_entry(trw_twin_build *build, const trw_entry *entry)
{
    switch ((trw_twin_subject)entry->id) {
    case TRW_TWIN_AS_LEVEL:
        trw_twin_add_level(build, TRW_NONE);
        break;
    case TRW_TWIN_AS_SKY:
        trw_twin_add_sky(build, entry->data, sky_of(build->task, entry->data));
        break;
    case TRW_TWIN_AS_WORLD:
        trw_twin_add_world(build);
        break;
    case TRW_TWIN_AS_COLLISION:
        trw_twin_add_collision(build, entry->data);
        break;
    case TRW_TWIN_AS_CHARACTER:
        trw_twin_add_character(build, entry->data);
        break;
    }
    return trw_twin_finish(build);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    const trw_twin_chunk *chunk = file->state;
    if (chunk->is_shared && !trw_twin_open_shared(task, file->node)) // levels may come later
        return false;
    if (entry->kind == TROWEL_MODEL)
        return build_entry(&(trw_twin_build){task, &asset->model, .chunk = chunk}, entry);
    trw_reader bytes = trw_twin_load(task, entry->data);
    return trw_twin_decode_texture(&bytes, &asset->picture);
}

static bool write_model(trw_task *task, const trw_file *file, trw_edit *edit)
{
    if (edit->entry->id == TRW_TWIN_AS_WORLD)
        return trw_fail(task, TROWEL_REFUSED,
                        "joined chunks cannot be put back; edit the level of one chunk");
    return trw_twin_write_model(task, file, edit);
}

static bool is_placed(const trw_model *model, uint32_t object)
{
    return trw_twin_place_of(model, object) != NULL;
}

static bool find_copies(trw_task *task, const trw_file *file, const trw_entry *entry,
                        trw_node_list *copies)
{
    const trw_twin_item *item = entry->data;
    return entry->kind != TROWEL_PICTURE ||
           trw_twin_find_texture_copies(task, file, item->id, copies);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_twin_chunk *chunk = file->state;
    size_t counts[TRW_TWIN_SCENERY] = {0};
    for (size_t i = 0; i < chunk->items.count; i++) {
        const trw_twin_item *item = &chunk->items.items[i];
        if (item->kind < TRW_TWIN_SCENERY)
            counts[item->kind] += item->size > 0;
    }
    trw_add_fact(task, facts, "holds", chunk->holds_scenery ? "scenery (SM2)" : "objects (RM2)");
    for (trw_twin_kind kind = TRW_TWIN_TEXTURE; kind < TRW_TWIN_SCENERY; kind++) {
        if (counts[kind])
            trw_add_fact(task, facts, trw_format_text(task, "%s items", trw_twin_kind_name(kind)),
                         "%zu", counts[kind]);
    }
    const trw_twin_item *item = trw_twin_item_in(chunk, TRW_TWIN_LINKS, 0);
    trw_twin_links links = {0};
    if (item) {
        trw_reader bytes = trw_twin_load(task, item);
        trw_twin_read_links(&bytes, &links);
        if (!trw_prefix_failure(task, "%s", item->path))
            trw_warn_and_continue(task);
    }
    for (size_t i = 0; i < links.count; i++)
        trw_add_fact(task, facts, "links to", "%s", trw_printable(task, links.items[i].path));
}

const trw_format trw_format_twinsanity_chunk = {
    .name = "twinsanity-chunk",
    .title = "Crash Twinsanity chunk (RM2 and SM2)",
    .game = TRW_TWIN_GAME,
    .extensions = "rm2 sm2 rmx smx",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "no retail level or character has been read yet, nor any from the demo or the Xbox",
    .is_always_folder = true,
    .stays_open = true,
    .probe = probe,
    .open = open_chunk,
    .decode = decode,
    .describe = describe,
    .check = trw_twin_check_chunk,
    .writer =
        &(const trw_writer){.picture = trw_twin_write_texture,
                            .model = write_model,
                            .find_copies = find_copies,
                            .rebuild = trw_twin_rebuild_chunk,
                            .update_tables = trw_twin_update_tables,
                            .stores = TRW_MESH_CHANGE | TRW_PLACEMENT_CHANGE | TRW_BONE_CHANGE |
                                      TRW_MATERIAL_CHANGE | TRW_ANIMATION_CHANGE | TRW_OWN_MESHES |
                                      TRW_MATERIAL_LOOKS | TRW_ATTACHMENTS,
                            .is_placed = is_placed},
};
