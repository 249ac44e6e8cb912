#include <string.h>

#include "base/text.h"
#include "platinum/archive.h"

// ---- CRILAYLA ----

enum { PLAIN_SIZE = 256, SHORTEST = 3, FARTHEST_TRIED = 48 };

typedef struct bit_writer {
    trw_buffer bytes;
    size_t count;
} bit_writer;

static void put_bits(bit_writer *bits, size_t value, unsigned count)
{
    while (count-- > 0 && trw_ok(bits->bytes.task)) {
        if (bits->count % 8 == 0)
            trw_put_u8(&bits->bytes, 0);
        if (trw_ok(bits->bytes.task))
            bits->bytes.data[bits->count / 8] |=
                (uint8_t)((value >> count & 1) << (7 - bits->count % 8));
        bits->count++;
    }
}

static void put_copy(bit_writer *bits, size_t distance, size_t length)
{
    put_bits(bits, 1 << 13 | (distance - SHORTEST), 14);
    length -= SHORTEST;
    for (size_t i = 0;; i = TRW_MIN(i + 1, 3)) {
        unsigned width = (unsigned)"\2\3\5\10"[i];
        size_t full = (1U << width) - 1;
        put_bits(bits, TRW_MIN(length, full), width);
        if (length < full)
            return;
        length -= full;
    }
}

trw_bytes make_crilayla(trw_task *task, trw_bytes bytes, bool has_magic)
{
    bit_writer bits = {.bytes.task = task};
    for (size_t left = bytes.size; left > PLAIN_SIZE;) {
        size_t best = 0;
        size_t best_distance = 0;
        for (size_t distance = SHORTEST; distance <= TRW_MIN(bytes.size - left, FARTHEST_TRIED);
             distance++) {
            size_t length = 0;
            while (left - length > PLAIN_SIZE &&
                   bytes.data[left - length - 1] == bytes.data[left - length - 1 + distance])
                length++;
            best_distance = length > best ? distance : best_distance;
            best = TRW_MAX(best, length);
        }
        if (best >= SHORTEST)
            put_copy(&bits, best_distance, best);
        else
            put_bits(&bits, bytes.data[left - 1], 9);
        left -= best >= SHORTEST ? best : 1;
    }
    trw_buffer out = {.task = task};
    trw_put(&out, has_magic ? "CRILAYLA" : "\0\0\0\0\0\0\0\0", 8);
    trw_put_u32(&out, (uint32_t)bytes.size - PLAIN_SIZE);
    trw_put_u32(&out, (uint32_t)bits.bytes.size);
    for (size_t i = bits.bytes.size; i > 0; i--)
        trw_put_u8(&out, bits.bytes.data[i - 1]);
    trw_put(&out, bytes.data, TRW_MIN(bytes.size, PLAIN_SIZE));
    return trw_buffer_bytes(&out);
}

// ---- @UTF tables ----

enum { U16 = 0x52, U32 = 0x54, U64 = 0x56, TEXT = 0x5A, BLOB = 0x5B, ALWAYS_ZERO = 0x14 };

typedef struct table {
    trw_buffer columns, rows, strings, blobs;
    uint16_t column_count;
    uint32_t row_count;
} table;

static table new_table(trw_task *task)
{
    trw_buffer empty = {task, .big_endian = true};
    table made = {empty, empty, empty, empty, 0, 0};
    trw_put(&made.strings, "<NULL>", 7);
    return made;
}

static void put_string(table *to, trw_buffer *field, const char *text)
{
    trw_put_u32(field, *text ? (uint32_t)to->strings.size : 0);
    trw_put(&to->strings, text, strlen(text) + 1);
}

// The first row also makes the columns.
static trw_buffer *cell(table *to, uint8_t flags, const char *name)
{
    if (to->row_count == 0) {
        trw_put_u8(&to->columns, flags);
        put_string(to, &to->columns, name);
        to->column_count++;
    }
    return &to->rows;
}

static trw_buffer finish_table(const table *from)
{
    const trw_buffer *parts[] = {&from->columns, &from->rows, &from->strings, &from->blobs};
    uint32_t ends[TRW_COUNT(parts)];
    for (size_t i = 0; i < TRW_COUNT(parts); i++)
        ends[i] = (i ? ends[i - 1] : 24) + (uint32_t)parts[i]->size;
    trw_buffer out = {from->rows.task, .big_endian = true};
    trw_put_text(&out, "@UTF");
    const uint32_t words[] = {ends[3], ends[0], ends[1], ends[2], 0};
    for (size_t i = 0; i < TRW_COUNT(words); i++)
        trw_put_u32(&out, words[i]);
    trw_put_u16(&out, from->column_count);
    trw_put_u16(&out, (uint16_t)(from->rows.size / TRW_MAX(from->row_count, 1)));
    trw_put_u32(&out, from->row_count);
    for (size_t i = 0; i < TRW_COUNT(parts); i++)
        trw_put(&out, parts[i]->data, parts[i]->size);
    return out;
}

// ---- The archive ----

enum { ALIGNMENT = 32, HEADER_ROOM = 0x800, NAMES_ROOM = 0x400 };

static void put_chunk(trw_buffer *out, const char *tag, const table *from, bool is_masked)
{
    trw_buffer bytes = finish_table(from);
    trw_put_text(out, tag);
    trw_put_u32(out, is_masked ? 0 : 0xFF);
    trw_put_u64(out, bytes.size);
    uint8_t mask = is_masked ? 0x5F : 0;
    for (size_t i = 0; i < bytes.size; i++, mask = (uint8_t)(mask * 0x15))
        trw_put_u8(out, bytes.data[i] ^ mask);
}

static void add_file(table *files, trw_buffer *content, const sample *member, cpk_style style)
{
    trw_task *task = content->task;
    trw_bytes stored = member->bytes;
    if (style != CPK_PLAIN && stored.size > 2 * (size_t)PLAIN_SIZE)
        stored = make_crilayla(task, stored, style != CPK_RISING);
    if (style != CPK_NAMELESS) {
        const char *name = trw_base_name(member->path);
        int folder_length = (int)TRW_MAX(name - member->path - 1, 0);
        put_string(files, cell(files, TEXT, "DirName"),
                   trw_format_text(task, "%.*s", folder_length, member->path));
        put_string(files, cell(files, TEXT, "FileName"), name);
        trw_put_u64(cell(files, U64, "FileOffset"),
                    content->size + (style == CPK_PLAIN ? NAMES_ROOM : 0));
        cell(files, ALWAYS_ZERO, "CRC");
    }
    trw_put_u16(cell(files, U16, "ID"), (uint16_t)files->row_count);
    trw_put_u32(cell(files, U32, "FileSize"), (uint32_t)stored.size);
    if (style == CPK_PLAIN)
        cell(files, ALWAYS_ZERO, "ExtractSize");
    else
        trw_put_u32(cell(files, U32, "ExtractSize"), (uint32_t)member->bytes.size);
    files->row_count++;
    trw_put(content, stored.data, stored.size);
    trw_put_padding(content, ALIGNMENT);
}

static table within_blob(const table *inner)
{
    trw_buffer bytes = finish_table(inner);
    table outer = new_table(bytes.task);
    trw_put_u64(cell(&outer, BLOB, "DataH"), bytes.size);
    outer.blobs = bytes;
    outer.row_count = 1;
    return outer;
}

trw_bytes make_cpk(trw_task *task, const sample *members, size_t count, cpk_style style)
{
    trw_buffer content = {.task = task};
    table files = new_table(task);
    for (size_t i = 0; i < count; i++)
        add_file(&files, &content, &members[i], style);
    if (style == CPK_NAMELESS)
        files = within_blob(&files);

    bool has_names_last = style == CPK_RISING;
    size_t content_at = HEADER_ROOM + (has_names_last ? 0 : NAMES_ROOM);
    table header = new_table(task);
    trw_put_u64(cell(&header, U64, "ContentOffset"), content_at);
    trw_put_u64(cell(&header, U64, "ContentSize"), content.size);
    trw_put_u64(cell(&header, U64, style == CPK_NAMELESS ? "ItocOffset" : "TocOffset"),
                HEADER_ROOM + (has_names_last ? content.size : 0));
    trw_put_u16(cell(&header, U16, "Align"), ALIGNMENT);
    header.row_count = 1;

    trw_buffer out = {.task = task};
    put_chunk(&out, "CPK ", &header, style == CPK_RISING);
    trw_put_padding(&out, HEADER_ROOM - 6);
    trw_put_text(&out, "(c)CRI");
    if (!has_names_last)
        put_chunk(&out, style == CPK_NAMELESS ? "ITOC" : "TOC ", &files, false);
    trw_put_padding(&out, content_at);
    trw_put(&out, content.data, content.size);
    if (has_names_last)
        put_chunk(&out, "TOC ", &files, true);
    return trw_buffer_bytes(&out);
}
