// CSO and ZSO: an ISO image compressed block by block, with deflate or LZ4.

#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "codec/block_source.h"
#include "codec/compress.h"
#include "format/disc/disc.h"
#include "format/disc/disc_write.h"
#include "format/disc/plain_image.h"
#include "tree/edit.h"

enum { HEADER_SIZE = 24, LARGEST_BLOCK = 1 << 20, LAST_VERSION = 2 };
#define INDEX_FLAG 0x80000000U

typedef struct compressed_image {
    const trw_source *stored;
    uint64_t size;
    uint32_t block_size;
    uint8_t version;
    uint8_t shift;
    bool is_zso;
} compressed_image;

static uint64_t position_of(const compressed_image *image, uint32_t entry)
{
    return (uint64_t)(entry & ~INDEX_FLAG) << image->shift;
}

// A block may end in padding, and the last one may be stored whole or only as far as the image
// goes.
static bool unpack_block(trw_task *task, const compressed_image *image, trw_bytes in, bool has_flag,
                         uint8_t *out, size_t needed)
{
    bool is_stored = image->version < 2 ? has_flag : in.size >= image->block_size;
    if (is_stored) {
        memcpy(out, in.data, TRW_MIN(in.size, needed));
        return in.size >= needed;
    }
    if (image->is_zso || has_flag)
        return trw_decompress_up_to(task, TRW_LZ4, in, out, needed) == needed;
    return trw_decompress_up_to(task, TRW_DEFLATE, in, out, image->block_size) >= needed;
}

// Open PS2 Loader's packer rounds the index's last entry down, which cuts the last block short.
static uint64_t end_of_block(const compressed_image *image, uint64_t block, uint32_t next_entry)
{
    uint64_t end = position_of(image, next_entry);
    bool is_last = (block + 1) * image->block_size >= image->size;
    bool is_rounded_down = is_last && (image->stored->size - end) >> image->shift == 0;
    return is_rounded_down ? image->stored->size : end;
}

static bool unpack_blocks(trw_task *task, const void *context, uint64_t first, size_t count,
                          uint8_t *out)
{
    const compressed_image *image = context;
    trw_reader index =
        trw_reader_load(task, image->stored, HEADER_SIZE + 4 * first, 4 * (count + 1), "index");
    const uint8_t *entries = trw_read_array(&index, count + 1, 4, "index");
    if (!entries)
        return false;
    uint64_t start = position_of(image, trw_le32(entries));
    uint64_t span = end_of_block(image, first + count - 1, trw_le32(entries + 4 * count)) - start;
    trw_require(&index, span <= 2 * count * (image->block_size + ((uint64_t)1 << image->shift)),
                "the blocks are out of order");
    trw_reader packed = trw_reader_load(task, image->stored, start, span, "blocks");

    for (size_t i = 0; i < count && trw_ok(task); i++) {
        uint32_t entry = trw_le32(entries + 4 * i);
        uint64_t size = end_of_block(image, first + i, trw_le32(entries + 4 * i + 4)) -
                        position_of(image, entry);
        trw_reader_label(&packed, "block", (size_t)(first + i));
        trw_bytes in = {trw_read_array(&packed, size, 1, "data"), (size_t)size};
        size_t needed =
            (size_t)TRW_MIN(image->block_size, image->size - (first + i) * image->block_size);
        trw_require(&packed,
                    in.data && unpack_block(task, image, in, entry & INDEX_FLAG,
                                            out + i * image->block_size, needed),
                    "it cannot be unpacked; the file is damaged");
    }
    return trw_ok(task);
}

static bool read_header(trw_reader *header, compressed_image *image)
{
    image->is_zso = *trw_read_text(header, 4, "magic") == 'Z';
    trw_read_u32(header, "header size"); // often wrong
    image->size = trw_read_u64(header, "image size");
    uint32_t size = image->block_size = trw_read_u32(header, "block size");
    trw_require(header, size >= TRW_CD_DATA_SIZE && size <= LARGEST_BLOCK,
                "%" PRIu32 " is not from 2 KiB to 1 MiB", size);
    image->version = trw_read_u8(header, "version");
    if (image->version > LAST_VERSION)
        return trw_fail(header->task, TROWEL_UNSUPPORTED, "version %u is not known",
                        image->version);
    image->shift = trw_read_u8(header, "shift");
    return trw_require(header, image->shift <= 16, "%u is too large", image->shift);
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    if (!trw_head_has(file, 0, "CISO", 4) && !trw_head_has(file, 0, "ZISO", 4))
        return TRW_NOT_MINE;
    // GameCube images have the same magic, and another header.
    return trw_has_extension(file->name, "cso zso") ||
                   read_header(&file->head, &(compressed_image){0})
               ? TRW_CERTAIN
               : TRW_NOT_MINE;
}

static const compressed_image *read_image(trw_task *task, const trw_file *file)
{
    compressed_image *image = trw_new(task, compressed_image, 1);
    trw_reader header = trw_reader_load(task, file->source, 0, HEADER_SIZE, "header");
    if (!image || !read_header(&header, image))
        return NULL;
    image->stored = file->source;
    return image;
}

static bool open_image(trw_task *task, trw_file *file)
{
    const compressed_image *image = read_image(task, file);
    if (!image)
        return false;
    uint64_t size = image->size;
    if (size / image->block_size > file->source->size / 4)
        return trw_fail(task, TROWEL_BROKEN,
                        "image size at 0x8: the file has no room for the index of %" PRIu64
                        " bytes; it may be cut short",
                        size);
    if (!trw_may_unpack_to(task, file->source->size, size))
        return false;
    const trw_source *plain = trw_block_source(
        task, (trw_blocks){size, image->block_size, .unpack = unpack_blocks, .context = image});
    return plain && trw_open_plain_image(task, file, plain, NULL);
}

// ---- Writing. A block that changes is stored as it is, and the others keep their bytes. ----

static bool *find_changed_blocks(trw_task *task, const compressed_image *image,
                                 const trw_source *plain, const trw_source *changed,
                                 const trw_patches *patches, uint64_t count)
{
    bool *is_changed = trw_new(task, bool, count);
    for (size_t i = 0; is_changed && i < patches->count; i++) {
        const trw_patch *patch = &patches->items[i];
        for (uint64_t at = patch->offset - patch->offset % image->block_size;
             at < patch->offset + patch->size && trw_ok(task); at += image->block_size) {
            trw_task scratch = trw_task_begin(task);
            uint64_t size = TRW_MIN(image->block_size, changed->size - at);
            const trw_source *before = trw_slice(&scratch, plain, at, size);
            const trw_source *after = trw_slice(&scratch, changed, at, size);
            is_changed[at / image->block_size] =
                before && after && !trw_same_bytes(&scratch, before, after);
            trw_task_join(task, &scratch);
        }
    }
    return trw_ok(task) ? is_changed : NULL;
}

static bool store_blocks(trw_task *task, trw_edit *edit, const compressed_image *image,
                         const trw_source *blocks, const bool *is_changed, uint64_t count)
{
    const trw_node *node = edit->file->node;
    uint64_t stored_size = trw_align_up(image->block_size, (uint64_t)1 << image->shift);
    trw_reader old = trw_reader_load(task, image->stored, HEADER_SIZE, 4 * (count + 1), "index");
    trw_buffer index = {.task = task};
    uint64_t growth = 0; // it may wrap
    for (uint64_t i = 0; i <= count && trw_ok(task); i++) {
        uint32_t entry = trw_le32(old.data + 4 * i);
        uint64_t start = i < count ? position_of(image, entry) : end_of_block(image, i, entry);
        uint32_t flag = entry & INDEX_FLAG;
        if ((start + growth) >> image->shift >= INDEX_FLAG)
            return trw_fail(task, TROWEL_REFUSED, "it would grow past what its index can address");
        bool is_stored = i < count && is_changed[i];
        if (is_stored)
            flag = image->version < 2 ? INDEX_FLAG : 0;
        trw_put_u32(&index, (uint32_t)((start + growth) >> image->shift) | flag);
        if (is_stored) {
            uint64_t size = end_of_block(image, i, trw_le32(old.data + 4 * i + 4)) - start;
            trw_splice(task, edit, node, start, size,
                       trw_slice(task, blocks, i * image->block_size, stored_size));
            growth += stored_size - size;
        }
    }
    return trw_ok(task) &&
           trw_overwrite(task, edit, node, HEADER_SIZE, trw_buffer_bytes(&index), 32);
}

static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const compressed_image *image = read_image(task, file);
    if (!image)
        return false;
    const trw_source *plain = ((const trw_disc *)file->state)->tracks->first.image;
    uint64_t count = trw_align_up(image->size, image->block_size) / image->block_size;
    trw_disc_changes changes;
    const trw_source *changed = trw_disc_write(task, file, edits, &changes)
                                    ? trw_apply_patches(task, plain, changes.of_images)
                                    : NULL;
    const bool *is_changed =
        changed ? find_changed_blocks(task, image, plain, changed, changes.of_images, count) : NULL;
    size_t slack = image->block_size + ((size_t)1 << image->shift);
    const trw_source *zeros =
        trw_memory_source(task, (trw_bytes){trw_allocate(task, slack, 1), slack});
    const trw_source *blocks =
        is_changed && zeros
            ? trw_join(task, (trw_range[]){{changed, 0, changed->size}, {zeros, 0, slack}}, 2)
            : NULL;
    return blocks && store_blocks(task, edits->items[0], image, blocks, is_changed, count);
}

const trw_format trw_format_cso = {
    .name = "disc-cso",
    .title = "CSO or ZSO compressed disc image",
    .game = "any",
    .extensions = "cso zso",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "no real file of version 2, or with a shifted index",
    .probe = probe,
    .open = open_image,
    .describe = trw_disc_describe,
    .writer = &(const trw_writer){.rebuild = rebuild, .plain_files = trw_disc_plain_files},
};
