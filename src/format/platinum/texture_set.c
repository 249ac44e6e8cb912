#include "format/platinum/texture_set.h"

#include <inttypes.h>

#include "base/text.h"
#include "tree/edit.h"

enum { HEADER_SIZE = 32, IMAGE_HEAD_SIZE = 64, IMAGE_ALIGNMENT = 4096 };

static bool has_magic(const uint8_t *start)
{
    return memcmp(start, "WTB\0", 4) == 0 || memcmp(start, "\0BTW", 4) == 0;
}

// The WTA of a WTP.
static const trw_node *directory_for(trw_task *task, const trw_node *node)
{
    bool is_wtp = trw_has_extension(trw_node_name(node), "wtp");
    const trw_node *twin = is_wtp ? trw_find_same_stem(task, node, "wta") : NULL;
    return twin && trw_node_format(task, twin) == &trw_format_texture_set ? twin : NULL;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (file->head.size >= 4 && has_magic(file->head.data))
        return TRW_CERTAIN;
    if (directory_for(task, file->node))
        return TRW_COMPANION;
    return trw_has_extension(file->name, "wtp") && trw_head_has(file, 0, "DDS ", 4) ? TRW_CERTAIN
                                                                                    : TRW_NOT_MINE;
}

// A WTB's images come after its directory. A WTA's first is at the start of another file.
static bool holds_its_images(const trw_texture_set *set, const trw_node *node)
{
    for (size_t i = 0; i < set->rows.count; i++) {
        const trw_texture_row *row = &set->rows.items[i];
        if (row->size)
            return row->offset >= HEADER_SIZE &&
                   (trw_fits(row->offset, row->size, set->header.source->size) ||
                    trw_has_extension(trw_node_name(node), "wtb"));
    }
    return true;
}

// A DTT that lies apart from its DAT, or a loose WTP, can be named with --with.
static const trw_node *find_offered_images(trw_task *task, const trw_node *wta)
{
    const char *wtp = trw_format_text(task, "%s.wtp", trw_stem(task, trw_node_name(wta)));
    const trw_node *home = trw_node_parent(wta);
    const char *dtt = trw_format_text(
        task, "%s.dtt",
        trw_stem(task, trw_node_name(trw_node_kind(home) == TROWEL_FILE ? home : wta)));
    const char *const paths[] = {wtp, trw_format_text(task, "%s/%s", dtt, wtp),
                                 trw_format_text(task, "%.2s/%s/%s", dtt, dtt, wtp)};
    trw_nodes with = trw_with_paths(wta);
    const trw_node *found = NULL;
    for (size_t i = 0; i < with.count && !found; i++) {
        if (trw_same_ignoring_case(trw_node_name(with.items[i]), wtp))
            found = with.items[i];
        for (size_t k = 0; k < TRW_COUNT(paths) && !found; k++)
            found = trw_find_below(task, with.items[i], paths[k]);
    }
    // With a WTA of its own, it is another version of the set.
    return found && trw_node_kind(found) == TROWEL_FILE && !trw_find_same_stem(task, found, "wta")
               ? found
               : NULL;
}

bool trw_read_texture_directory(trw_task *task, const trw_node *node, const trw_source *source,
                                trw_texture_set *set)
{
    trw_reader header = trw_reader_load(task, source, 0, HEADER_SIZE, "header");
    const uint8_t *magic = trw_read_array(&header, 4, 1, "magic");
    if (!magic || !trw_require(&header, has_magic(magic), "not this format's signature"))
        return false;
    header.big_endian = magic[0] == 0;
    *set = (trw_texture_set){.directory_node = node, .header = header};
    set->version = trw_read_u32(&header, "version");
    uint32_t count = trw_read_u32(&header, "image count");
    set->offsets_at = trw_read_u32(&header, "offset of the image offsets");
    set->sizes_at = trw_read_u32(&header, "offset of the image sizes");
    uint32_t flags_at = trw_read_u32(&header, "offset of the flags");
    uint32_t ids_at = trw_read_u32(&header, "offset of the ids");
    set->records_at = trw_read_u32(&header, "offset of the records");
    set->has_ids = ids_at != 0;

    trw_reader offsets = trw_load_table(&header, set->offsets_at, count, 4, "image offsets");
    trw_reader sizes = trw_load_table(&header, set->sizes_at, count, 4, "image sizes");
    trw_reader flags = trw_load_table(&header, flags_at, flags_at ? count : 0, 4, "flags");
    trw_reader ids = trw_load_table(&header, ids_at, ids_at ? count : 0, 4, "ids");
    trw_read_array(&flags, flags.size, 1, "flags");
    for (uint32_t i = 0; i < count && trw_ok(task); i++) {
        trw_reader_label(&offsets, "image", i);
        trw_reader_label(&sizes, "image", i);
        trw_reader_label(&ids, "image", i);
        trw_texture_row row = {.offset = trw_read_u32(&offsets, "offset")};
        row.size = trw_read_u32(&sizes, "size");
        row.id = set->has_ids ? trw_read_u32(&ids, "id") : 0;
        trw_append(task, &set->rows, row);
    }
    const trw_node *twin = trw_has_extension(trw_node_name(node), "wtb")
                               ? NULL
                               : trw_find_same_stem(task, node, "wtp");
    set->images_node = !twin && holds_its_images(set, node) ? node : twin;
    if (!set->images_node)
        set->images_node = find_offered_images(task, node);
    return trw_ok(task);
}

// With no WTA, each DDS header says how far it is to the next.
static bool find_rows(trw_task *task, const trw_file *file, trw_texture_set *set)
{
    const trw_source *source = file->source;
    set->images_node = file->node;
    for (uint64_t at = 0; at < TRW_MIN(source->size, UINT32_MAX);) {
        const trw_source *rest = trw_slice(task, source, at, source->size - at);
        trw_image image;
        if (!rest || !trw_read_dds(task, rest, &image))
            break;
        uint64_t size = TRW_MIN(image.data_at + image.face_count * image.face_size, rest->size);
        trw_append(task, &set->rows, (trw_texture_row){(uint32_t)at, (uint32_t)size, 0});
        at = trw_align_up(at + size, IMAGE_ALIGNMENT);
    }
    if (set->rows.count == 0 || !trw_clear_failure(task))
        return false;
    trw_warn(task, "%s.wta is missing, so these textures have no ids and no model can find them",
             trw_stem(task, file->name));
    return true;
}

bool trw_read_set_image(trw_task *task, const trw_texture_set *set, size_t row, trw_image *image)
{
    *image = (trw_image){.kind = TRW_IMAGE_DDS};
    const trw_texture_row *place = &set->rows.items[row];
    const trw_source *source = trw_slice(task, set->images, place->offset, place->size);
    if (!source)
        return false;
    if (!set->header.big_endian)
        return trw_read_dds(task, source, image);
    trw_reader head =
        trw_reader_load(task, source, 0, TRW_MIN(source->size, IMAGE_HEAD_SIZE), "image");
    if (head.size >= 4 && memcmp(head.data, "DDS ", 4) == 0)
        return trw_read_dds(task, source, image);
    if (!set->records_at || trw_looks_like_gtf((trw_bytes){head.data, head.size}))
        return trw_read_gtf(task, source, image);
    trw_reader header = trw_reader_for(task, set->header);
    trw_reader record = trw_load_table(&header, set->records_at + row * TRW_XBOX_RECORD_SIZE, 1,
                                       TRW_XBOX_RECORD_SIZE, "Xbox 360 record");
    trw_reader_label(&record, "image", row);
    return trw_read_xbox_image(record, source, image);
}

// A damaged image is listed all the same, and fails when it is decoded.
static bool list_row(trw_task *task, trw_file *file, trw_texture_set *set, size_t index)
{
    static const char *const extensions[] = {"dds", "gtf", "x360"};
    const trw_texture_row *row = &set->rows.items[index];
    trw_image image;
    trw_task scratch = trw_task_begin(task);
    if (!trw_read_set_image(&scratch, set, index, &image))
        image.width = image.height = image.face_count = 0;
    trw_clear_damage(&scratch);
    trw_task_join(task, &scratch);

    const char *name = set->has_ids ? trw_format_text(task, "%08" PRIx32, row->id)
                                    : trw_format_text(task, "%03zu", index);
    if (set->has_ids)
        trw_map_add(task, &set->entry_of_id, row->id, file->entries.count);
    trw_add_image_pictures(task, file, &image, name, index * TRW_CUBE_FACES);
    trw_entry *member =
        trw_add_member(task, file, trw_format_text(task, "%s.%s", name, extensions[image.kind]),
                       row->offset, row->size);
    if (member) {
        member->source = set->images;
        member->id = index;
    }
    return member != NULL;
}

static bool read_set(trw_task *task, const trw_file *file, trw_texture_set *set)
{
    const trw_node *wta = directory_for(task, file->node);
    if (wta) {
        const trw_source *source = trw_node_bytes(task, wta);
        if (source && trw_read_texture_directory(task, wta, source, set))
            set->images_node = file->node;
        return trw_prefix_failure(task, "%s", trw_node_name(wta));
    }
    trw_reader magic = trw_reader_load(task, file->source, 0, 4, "magic");
    return magic.size && memcmp(magic.data, "DDS ", 4) == 0
               ? find_rows(task, file, set)
               : trw_read_texture_directory(task, file->node, file->source, set);
}

static bool open_set(trw_task *task, trw_file *file)
{
    trw_texture_set *set = trw_new(task, trw_texture_set, 1);
    file->state = set;
    if (!set || !read_set(task, file, set) ||
        !trw_within_limit(task, TRW_LIMIT_MEMBERS, set->rows.count))
        return false;
    if (!set->images_node) {
        trw_warn(task,
                 "its pictures are in %s.wtp, which is missing; put the DTT that holds it beside "
                 "the DAT, or name it with --with",
                 trw_stem(task, file->name));
        return trw_ok(task);
    }
    set->images =
        set->images_node == file->node ? file->source : trw_node_bytes(task, set->images_node);
    if (!set->images)
        return trw_prefix_failure(task, "%s", trw_node_name(set->images_node));
    for (size_t i = 0; i < set->rows.count && trw_ok(task); i++) {
        if (set->rows.items[i].size)
            list_row(task, file, set, i);
    }
    return trw_ok(task);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    trw_image image;
    return trw_read_set_image(task, file->state, (size_t)entry->id / TRW_CUBE_FACES, &image) &&
           trw_image_decode(task, &image, (uint32_t)(entry->id % TRW_CUBE_FACES), &asset->picture);
}

const trw_node *trw_picture_in_set(trw_task *task, const trw_node *set, uint32_t id)
{
    if (!set || trw_node_format(task, set) != &trw_format_texture_set)
        return NULL;
    trw_task scratch = trw_task_begin(task);
    const trw_file *file = trw_node_open(&scratch, set);
    size_t entry =
        file ? trw_map_get(&((const trw_texture_set *)file->state)->entry_of_id, id) : TRW_ABSENT;
    const trw_node *picture = entry == TRW_ABSENT ? NULL : file->entries.items[entry].node;
    trw_prefix_failure(&scratch, "%s", trw_node_name(set));
    trw_clear_damage(&scratch);
    return trw_task_join(task, &scratch) ? picture : NULL;
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_texture_set *set = file->state;
    trw_add_fact(task, facts, "byte order", "%s", trw_byte_order_name(set->header.big_endian));
    trw_add_fact(task, facts, "version", "%" PRIu32, set->version);
    trw_add_fact(task, facts, "images", "%zu, in %s", set->rows.count,
                 set->images_node ? trw_node_name(set->images_node) : "a WTP that is missing");
    for (size_t i = 0; i < file->entries.count && trw_ok(task); i++) {
        const trw_entry *entry = &file->entries.items[i];
        trw_image image;
        if (entry->kind == TROWEL_FILE && trw_read_set_image(task, set, (size_t)entry->id, &image))
            trw_add_fact(task, facts, "image", "%s: %" PRIu32 "x%" PRIu32 ", %s", entry->name,
                         image.width, image.height, trw_image_summary(task, &image));
        trw_prefix_failure(task, "%s", entry->name);
        trw_report_and_continue(task);
    }
}

static void claim(trw_task *task, const trw_node *owner)
{
    const trw_node *twin = trw_find_same_stem(task, owner, "wtp");
    if (twin && directory_for(task, twin) == owner)
        trw_claim(owner, twin);
}

const trw_format trw_format_texture_set = {
    .name = "platinum-wtb",
    .title = "PlatinumGames texture set: a WTB, or a WTA with its WTP",
    .game = TRW_RISING,
    .extensions = "wta wtp wtb",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "the WTPs are from NieR:Automata and the WTB from another tool; Xbox 360 and "
              "PlayStation 3 images have met no file",
    .stays_open = true,
    .probe = probe,
    .open = open_set,
    .decode = decode,
    .describe = describe,
    .claim_extensions = "wta",
    .claim = claim,
    .writer =
        &(const trw_writer){.picture = trw_texture_set_write, .rebuild = trw_texture_set_rebuild},
};
