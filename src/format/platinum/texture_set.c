#include "format/platinum/texture_set.h"

#include <inttypes.h>

#include "base/text.h"
#include "format/platinum/texture_set_relist.h"
#include "format/platinum/texture_set_write.h"

enum { IMAGE_ALIGNMENT = 4096 };

// The WTA of a WTP.
static const trw_node *directory_for(trw_task *task, const trw_node *node)
{
    bool is_wtp = trw_has_extension(trw_node_name(node), "wtp");
    const trw_node *wta = is_wtp ? trw_find_same_stem(task, node, "wta") : NULL;
    return wta && trw_node_format(task, wta) == &trw_format_texture_set ? wta : NULL;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (file->head.size >= 4 && trw_has_wtb_magic(file->head.data))
        return TRW_CERTAIN;
    if (directory_for(task, file->node))
        return TRW_COMPANION;
    return trw_has_extension(file->name, "wtp") && trw_head_has(file, 0, "DDS ", 4) ? TRW_CERTAIN
                                                                                    : TRW_NOT_MINE;
}

// With no WTA, each DDS header says how far it is to the next.
static bool find_rows(trw_task *task, const trw_file *file, trw_wtb *set)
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

// A damaged image is listed all the same, and fails when it is decoded.
static bool list_row(trw_task *task, trw_file *file, trw_wtb *set, size_t index)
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
    trw_add_image_pictures(task, file, &image, name, index * TRW_MAX_IMAGE_PICTURES);
    trw_entry *member =
        trw_add_member(task, file, trw_format_text(task, "%s.%s", name, extensions[image.kind]),
                       row->offset, row->size);
    if (member) {
        member->source = set->images;
        member->id = index;
    }
    return member != NULL;
}

static bool read_set(trw_task *task, const trw_file *file, trw_wtb *set)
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
    trw_wtb *set = trw_new(task, trw_wtb, 1);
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
    return trw_read_set_image(task, file->state, (size_t)entry->id / TRW_MAX_IMAGE_PICTURES,
                              &image) &&
           trw_image_decode(task, &image, (uint32_t)(entry->id % TRW_MAX_IMAGE_PICTURES),
                            &asset->picture);
}

const trw_node *trw_picture_in_set(trw_task *task, const trw_node *set, uint32_t id)
{
    if (!set || trw_node_format(task, set) != &trw_format_texture_set)
        return NULL;
    trw_task scratch = trw_task_begin(task);
    const trw_file *file = trw_node_open(&scratch, set);
    size_t entry =
        file ? trw_map_get(&((const trw_wtb *)file->state)->entry_of_id, id) : TRW_ABSENT;
    const trw_node *picture = entry == TRW_ABSENT ? NULL : file->entries.items[entry].node;
    trw_prefix_failure(&scratch, "%s", trw_node_name(set));
    trw_clear_damage(&scratch);
    return trw_task_join(task, &scratch) ? picture : NULL;
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_wtb *set = file->state;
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
    const trw_node *wta = trw_find_same_stem(task, owner, "wtp");
    if (wta && directory_for(task, wta) == owner)
        trw_claim(owner, wta);
}

const trw_format trw_format_texture_set = {
    .name = "platinum-wtb",
    .title = "PlatinumGames texture set: a WTB, or a WTA with its WTP",
    .game = TRW_RISING,
    .extensions = "wta wtp wtb",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "the WTPs are from NieR:Automata and the WTB from another tool; Xbox 360 and "
              "PlayStation 3 images were tested on no real file",
    .stays_open = true,
    .probe = probe,
    .open = open_set,
    .decode = decode,
    .describe = describe,
    .claim_extensions = "wta",
    .claim = claim,
    .writer = &(const trw_writer){.picture = trw_texture_set_write,
                                  .new_picture = trw_texture_set_new_picture,
                                  .rebuild = trw_texture_set_rebuild,
                                  .relist = trw_texture_set_relist},
};
