#include "format/platinum/texture_set_layout.h"

#include "base/text.h"
#include "tree/node.h"

enum { HEADER_SIZE = 32, IMAGE_HEAD_SIZE = 64 };

uint32_t trw_dxgi_format(const trw_image *compressed)
{
    static const uint8_t formats[] = {[TRW_BC1] = 71, [TRW_BC2] = 74, [TRW_BC3] = 77};
    return formats[compressed->compression];
}

bool trw_has_wtb_magic(const uint8_t *start)
{
    return memcmp(start, "WTB\0", 4) == 0 || memcmp(start, "\0BTW", 4) == 0;
}

// A WTB's images come after its directory. A WTA's first is at the start of another file.
static bool holds_its_images(const trw_wtb *set, const trw_node *node)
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
                                trw_wtb *set)
{
    trw_reader header = trw_reader_load(task, source, 0, HEADER_SIZE, "header");
    const uint8_t *magic = trw_read_array(&header, 4, 1, "magic");
    if (!magic || !trw_require(&header, trw_has_wtb_magic(magic), "not this format's signature"))
        return false;
    header.big_endian = magic[0] == 0;
    *set = (trw_wtb){.directory_node = node, .header = header};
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
    const trw_node *wtp = trw_has_extension(trw_node_name(node), "wtb")
                              ? NULL
                              : trw_find_same_stem(task, node, "wtp");
    set->images_node = !wtp && holds_its_images(set, node) ? node : wtp;
    if (!set->images_node)
        set->images_node = find_offered_images(task, node);
    return trw_ok(task);
}

bool trw_read_set_image(trw_task *task, const trw_wtb *set, size_t row, trw_image *image)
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
