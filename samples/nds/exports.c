// Exports as grit writes them, and a ROM that holds one.

#include <inttypes.h>

#include "base/reader.h"
#include "codec/gba_bios.h"
#include "nds/nds.h"

static void put_values(trw_buffer *out, const char *start, const char *end, unsigned size,
                       trw_bytes bytes)
{
    size_t per_line = size == 1 ? 16 : 8;
    size_t count = bytes.size / size;
    for (size_t i = 0; i < count; i++) {
        bool ends_line = i % per_line == per_line - 1 || i == count - 1;
        trw_put_format(out, "%s0x%0*" PRIX64 "%s", i % per_line ? "" : start, (int)(2 * size),
                       trw_number_at(bytes.data + i * size, size, false), ends_line ? end : ",");
    }
}

void put_c_array(trw_buffer *out, const char *name, unsigned element_size, trw_bytes bytes)
{
    static const char *const types[] = {"char", "short", "int"};
    trw_put_format(out, "const unsigned %s %s[%zu] __attribute__((aligned(4)))=\n{\n",
                   types[element_size / 2], name, bytes.size / element_size);
    put_values(out, "\t", ",\n", element_size, bytes);
    trw_put_text(out, "};\n\n");
}

static void put_assembler_array(trw_buffer *out, const char *name, trw_bytes bytes)
{
    trw_put_format(out, "\t.section .rodata\n\t.align\t2\n\t.global %s\t\t@ %zu bytes\n%s:\n", name,
                   bytes.size, name);
    put_values(out, "\t.word ", "\n", 4, bytes);
}

// `lines` has a line end after each.
static void put_heading(trw_buffer *out, const char *mark, const char *lines)
{
    trw_put_format(out, "%s======================================\n", mark);
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        trw_put_format(out, "%s\t%.*s\n", mark, (int)(end - lines), lines);
    trw_put_format(out, "%s\n%s\tExported by Cearn's GBA Image Transmogrifier, v0.9.2\n\n", mark,
                   mark);
}

static trw_bytes packed(trw_task *task, trw_bios_method method, trw_bytes plain)
{
    trw_bytes stream;
    return trw_bios_pack(task, method, plain, &stream) ? stream : (trw_bytes){0};
}

static trw_bytes tiles_of(trw_task *task, const trw_picture *picture, unsigned bits)
{
    size_t count = trw_pixel_count(picture);
    size_t columns = picture->width / 8;
    uint8_t *values = trw_new(task, uint8_t, count);
    for (size_t i = 0; values && i < count; i++)
        values[i] = picture->indices[(i / 64 / columns * 8 + i / 8 % 8) * picture->width +
                                     i / 64 % columns * 8 + i % 8];
    return nds_pack(task, values, count, bits);
}

static trw_bytes cells_of(trw_task *task, const uint16_t *cells, size_t count)
{
    trw_buffer out = {.task = task};
    for (size_t i = 0; i < count; i++)
        trw_put_u16(&out, cells[i]);
    return trw_buffer_bytes(&out);
}

static trw_bytes make_bitmap(trw_task *task, const char *name, trw_picture picture)
{
    trw_buffer out = {.task = task};
    trw_bytes pixels = packed(task, TRW_BIOS_LZ77, nds_pixels(task, &picture));
    size_t colors = picture.palette_size;
    put_heading(&out, "//",
                trw_format_text(task,
                                "%s, %" PRIu32 "x%" PRIu32
                                "@%d,\n+ palette %zu entries, not compressed\n"
                                "+ bitmap lz77 compressed\nTotal size: %zu + %zu = %zu\n",
                                name, picture.width, picture.height, colors > 16 ? 8 : 4, colors,
                                2 * colors, pixels.size, 2 * colors + pixels.size));
    put_c_array(&out, trw_format_text(task, "%sBitmap", name), 4, pixels);
    put_c_array(&out, trw_format_text(task, "%sPal", name), 2, nds_palette(task, &picture, colors));
    return trw_buffer_bytes(&out);
}

static trw_bytes make_depths(trw_task *task)
{
    trw_picture stone = nds_boulder(task, 8);
    trw_picture sun = nds_sun(task, 8);
    trw_buffer out = {.task = task};
    put_heading(&out, "//", "glyph, 8x8@1,\n+ 1 tiles not compressed\n");
    put_c_array(&out, "glyphTiles", 1, tiles_of(task, &stone, 1));
    put_heading(
        &out, "//",
        "glow, 8x8@a3i5,\n+ palette 18 entries, fake compressed\n+ bitmap rle compressed\n");
    put_c_array(&out, "glowBitmap", 4, packed(task, TRW_BIOS_RLE, nds_pixels(task, &sun)));
    put_c_array(&out, "glowPal", 2, packed(task, TRW_BIOS_STORED, nds_palette(task, &stone, 16)));
    put_heading(&out, "//", "dots, 3x2@16,\nAlphabit on.\n+ bitmap not compressed\n");
    put_c_array(&out, "dotsBitmap", 2,
                cells_of(task, (const uint16_t[]){0x801F, 0, 0x83E0, 0, 0, 0xFC00, 0, 0}, 8));
    return trw_buffer_bytes(&out);
}

// Metatiles with mirrored cells and two rows of colours, and an affine map that borrows its tiles.
static trw_bytes make_maps(trw_task *task)
{
    trw_picture brick = nds_brick(task);
    trw_picture sun = nds_sun(task, 8);
    trw_picture door = nds_door(task, 0);
    trw_buffer rows = {.task = task};
    trw_put(&rows, nds_palette(task, &brick, 16).data, 32);
    trw_put(&rows, nds_palette(task, &door, 16).data, 32);
    trw_buffer out = {.task = task};
    put_heading(&out, "@",
                "wall, 32x16@4,\n+ palette 32 entries, not compressed\n+ 8 tiles (t|f|p reduced) "
                "huf compressed\n"
                "+ regular map (in SBBs), not compressed, 2x1\nMetatiled by 2x2\n");
    put_assembler_array(&out, "wallTiles",
                        packed(task, TRW_BIOS_HUFFMAN_8, tiles_of(task, &brick, 4)));
    put_assembler_array(&out, "wallMetaTiles",
                        cells_of(task, (const uint16_t[]){0, 1, 4, 5, 0x402, 0x1003, 0x806, 7}, 8));
    put_assembler_array(&out, "wallMetaMap", cells_of(task, (const uint16_t[]){0, 1}, 2));
    put_assembler_array(&out, "wallPal", trw_buffer_bytes(&rows));
    put_heading(&out, "@", "sky, 16x16@8,\n+ affine map, not compressed, 2x2\n");
    put_assembler_array(&out, "skyMap", cells_of(task, (const uint16_t[]){0, 0}, 2));
    put_heading(&out, "@",
                "sun, 8x8@8,\n+ palette 128 entries, not compressed\n+ 1 tiles not compressed\n");
    put_assembler_array(&out, "sunTiles", tiles_of(task, &sun, 8));
    put_assembler_array(&out, "sunPal", nds_palette(task, &sun, 128));
    return trw_buffer_bytes(&out);
}

static trw_bytes make_palette(trw_task *task)
{
    trw_picture brick = nds_brick(task);
    trw_buffer out = {.task = task};
    put_heading(&out, "//", "meadow, 32x16@4,\n+ palette 16 entries, not compressed\n");
    put_c_array(&out, "meadowPal", 4, nds_palette(task, &brick, 16));
    return trw_buffer_bytes(&out);
}

// An overlay, /note.txt and /art/brick.c.
static trw_bytes make_rom(trw_task *task, trw_bytes brick)
{
    enum { NAMES_AT = 0x200, FILES_AT = 0x300, CRC_AT = 0x15E };
    static const char names[] = "\x10\0\0\0\1\0\2\0"
                                "\x20\0\0\0\2\0\0\xF0"
                                "\x08note.txt"
                                "\x83"
                                "art\1\xF0\0"
                                "\7brick.c";
    const trw_bytes files[] = {{(const uint8_t *)"code", 4}, {(const uint8_t *)"Dig.\n", 5}, brick};
    trw_buffer out = {.task = task};
    trw_put(&out, "TROWEL\0\0\0\0\0\0####", 16);
    trw_put_fill(&out, 0, NAMES_AT - out.size);
    trw_put(&out, names, sizeof names);
    for (size_t i = 0; i < TRW_COUNT(files); i++) {
        trw_put_padding(&out, 0x200);
        trw_patch_u32(&out, FILES_AT + 8 * i, (uint32_t)out.size);
        trw_put(&out, files[i].data, files[i].size);
        trw_patch_u32(&out, FILES_AT + 8 * i + 4, (uint32_t)out.size);
    }
    const uint32_t tables[] = {NAMES_AT, sizeof names, FILES_AT, 8 * TRW_COUNT(files)};
    for (size_t i = 0; i < TRW_COUNT(tables); i++)
        trw_patch_u32(&out, 0x40 + 4 * i, tables[i]);
    trw_patch_u32(&out, 0x80, (uint32_t)out.size);
    unsigned crc = 0xFFFF;
    for (size_t bit = 0; trw_ok(task) && bit < 8 * (size_t)CRC_AT; bit++)
        crc = crc >> 1 ^ ((crc ^ (unsigned)out.data[bit / 8] >> bit % 8) & 1 ? 0xA001 : 0);
    trw_patch_u16(&out, CRC_AT, (uint16_t)crc);
    return trw_buffer_bytes(&out);
}

void add_export_samples(trw_task *task, sample_set *samples)
{
    add_sample(task, &samples->demo, "SOURCE/ISLE.C",
               make_bitmap(task, "isle", art_island(task, 96, 64, 256, 7)));
    add_sample(task, &samples->extra, "nds/depths.c", make_depths(task));
    add_sample(task, &samples->extra, "nds/maps.s", make_maps(task));
    add_sample(task, &samples->extra, "nds/palette.c", make_palette(task));
    add_sample(task, &samples->extra, "nds/tiny.nds",
               make_rom(task, make_bitmap(task, "brick", nds_brick(task))));
}
