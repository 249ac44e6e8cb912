// grit's GRF: the arrays of one export as the chunks of a RIFF file, each with a BIOS header.

#include <inttypes.h>

#include "format/arrays/export_drawing.h"
#include "format/arrays/export_write.h"
#include "format/arrays/shared_tiles.h"
#include "tree/edit.h"

enum { FIELD_SIZE = 4, RIFF_SIZE_AT = 4, CHUNK_HEADER_SIZE = 8, AFFINE_MAP_BITS = 8 };

typedef struct grf {
    trw_array_file arrays;
    trw_heading heading;
    trw_export export;
    uint64_t offsets[TRW_PART_COUNT]; // of each chunk's content
    bool is_tiled;
} grf;

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_head_has(file, 0, "RIFF", 4) && trw_head_has(file, 8, "GRF ", 4) ? TRW_CERTAIN
                                                                                : TRW_NOT_MINE;
}

static void read_header(trw_reader *chunk, grf *bundle)
{
    trw_heading *heading = &bundle->heading;
    heading->bits = trw_read_u8(chunk, "bits a pixel");
    heading->is_affine = trw_read_u8(chunk, "bits a map cell") == AFFINE_MAP_BITS;
    trw_read_u8(chunk, "bits a metamap cell");
    trw_read_u8(chunk, "colour count");
    unsigned tile_width = trw_read_u8(chunk, "tile width");
    unsigned tile_height = trw_read_u8(chunk, "tile height");
    bundle->is_tiled = tile_width * tile_height > 1;
    if (bundle->is_tiled && (tile_width != TRW_TILE_SIDE || tile_height != TRW_TILE_SIDE))
        trw_set_failure(chunk->task, TROWEL_UNSUPPORTED,
                        "its tiles are %ux%u pixels; only those of 8x8 can be read", tile_width,
                        tile_height);
    unsigned meta_width = trw_read_u8(chunk, "metatile width");
    unsigned meta_height = trw_read_u8(chunk, "metatile height");
    heading->meta_width = TRW_MAX(meta_width, 1);
    heading->meta_height = TRW_MAX(meta_height, 1);
    heading->width = trw_read_u32(chunk, "width");
    heading->height = trw_read_u32(chunk, "height");
}

static trw_part part_named(const grf *bundle, const char *name)
{
    static const char *const names[TRW_PART_COUNT] = {
        [TRW_PART_PALETTE] = "PAL ", [TRW_PART_BITMAP] = "GFX ",    [TRW_PART_TILES] = "GFX ",
        [TRW_PART_MAP] = "MAP ",     [TRW_PART_METATILES] = "MTIL", [TRW_PART_METAMAP] = "MMAP"};
    trw_part part = 0;
    while (part < TRW_PART_COUNT && strcmp(name, names[part]) != 0)
        part++;
    return part == TRW_PART_BITMAP && bundle->is_tiled ? TRW_PART_TILES : part;
}

static void read_chunk(trw_reader *file, grf *bundle)
{
    trw_task *task = file->task;
    const char *name = trw_read_text(file, FIELD_SIZE, "chunk name");
    trw_reader chunk = trw_read_part(file, trw_read_u32(file, "chunk size"), "chunk");
    trw_part part = part_named(bundle, name);
    if (strcmp(name, "HDR ") == 0)
        read_header(&chunk, bundle);
    if (strcmp(name, "HDRX") == 0)
        trw_set_failure(task, TROWEL_UNSUPPORTED,
                        "it has the later header of BlocksDS's grit; export it as C instead");
    if (part == TRW_PART_COUNT ||
        !trw_require(&chunk, chunk.size >= FIELD_SIZE, "the chunk %s is empty", name))
        return;
    bundle->offsets[part] = trw_reader_offset(&chunk);
    bundle->heading.arrays[part] = bundle->arrays.arrays.count;
    bundle->heading.is_packed[part] = true;
    trw_bytes bytes = {trw_read_array(&chunk, chunk.size, 1, name), chunk.size};
    trw_append(task, &bundle->arrays.arrays,
               (trw_source_array){name, .element_size = 1, .count = bytes.size, .bytes = bytes,
                                  .value_count = bytes.size});
}

static bool open_bundle(trw_task *task, trw_file *file)
{
    trw_reader reader = trw_reader_load_all(task, file->source);
    grf *bundle = trw_new(task, grf, 1);
    if (!bundle)
        return false;
    file->state = bundle;
    trw_heading *heading = &bundle->heading;
    heading->name = "picture";
    for (size_t i = 0; i < TRW_PART_COUNT; i++)
        heading->arrays[i] = TRW_ABSENT;
    trw_read_magic(&reader, "RIFF", 4);
    trw_reader chunks = trw_read_part(&reader, trw_read_u32(&reader, "size"), "chunks");
    trw_read_magic(&chunks, "GRF ", 4);
    while (trw_reader_left(&chunks) >= CHUNK_HEADER_SIZE && trw_ok(task))
        read_chunk(&chunks, bundle);

    const uint64_t *offsets = bundle->offsets;
    trw_export *export = &bundle->export;
    bool has_map = offsets[TRW_PART_MAP] || offsets[TRW_PART_METAMAP];
    *export =
        (trw_export){&bundle->arrays, heading,
                     .pixels = offsets[TRW_PART_BITMAP] || offsets[TRW_PART_TILES] ? heading : NULL,
                     .colors = offsets[TRW_PART_PALETTE] ? heading : NULL};
    if (!export->pixels && has_map)
        trw_find_shared_tiles(task, file->node, export);
    export->is_swatch = !export->pixels && !has_map;
    if (!trw_require(&chunks, !export->is_swatch || export->colors,
                     "it has neither pixels nor colours"))
        return false;
    trw_entry *entry =
        trw_add_picture(task, file, "picture", export->is_swatch ? 0 : heading->width,
                        export->is_swatch ? 0 : heading->height);
    if (entry)
        entry->data = export;
    return entry != NULL;
}

static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const grf *bundle = file->state;
    trw_edit *edit = edits->items[0];
    const uint8_t *old_size = trw_source_load(task, file->source, RIFF_SIZE_AT, FIELD_SIZE);
    uint64_t size = old_size ? trw_le32(old_size) : 0;
    trw_changed_blocks blocks = trw_edit_blocks(task, edits);
    for (size_t i = 0; i < blocks.count; i++) {
        for (unsigned part = 0; part < TRW_PART_COUNT; part++) {
            trw_bytes bytes = blocks.items[i].parts[part];
            if (!bytes.data)
                continue;
            if (blocks.items[i].node != file->node)
                return trw_fail(task, TROWEL_REFUSED,
                                "it needs tiles that %s lacks; paint with those that it has",
                                trw_node_name(blocks.items[i].node));
            size_t old = trw_part_of(&bundle->arrays, &bundle->heading, (trw_part)part)->bytes.size;
            uint64_t at = bundle->offsets[part];
            trw_splice(task, edit, file->node, at, old, trw_memory_source(task, bytes));
            trw_overwrite_number(task, edit, file->node, at - FIELD_SIZE, FIELD_SIZE, false,
                                 bytes.size);
            size = size - old + bytes.size;
        }
    }
    return trw_ok(task) &&
           trw_overwrite_number(task, edit, file->node, RIFF_SIZE_AT, FIELD_SIZE, false, size);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const grf *bundle = file->state;
    trw_add_fact(task, facts, "bits", "%" PRIu32, bundle->heading.bits);
}

const trw_format trw_format_grf = {
    .name = "grit-grf",
    .title = "grit GRF bundle",
    .game = "Game Boy Advance and DS homebrew",
    .extensions = "grf",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "only plain tiles were tested on a file from grit",
    .probe = probe,
    .open = open_bundle,
    .decode = trw_decode_export,
    .describe = describe,
    .writer = &(const trw_writer){.picture = trw_write_export, .rebuild = rebuild},
};
