#include "format/nds/rom_tail.h"

#include "tree/fill.h"

enum {
    FILE_ALIGNMENT = 0x200,
    MIN_CAPACITY = 128 * 1024,
    PADDING = 0xFF,
    SIGNATURE_SIZE = 0x88, // for Download Play; it follows the bytes in use
    PIECE_SIZE = 64 << 10,
    TABLES_AT = 0x40,
};

static uint64_t end_with(uint64_t end, trw_rom_range range)
{
    return range.size ? TRW_MAX(end, (uint64_t)range.offset + range.size) : end;
}

// Some tools leave the header's figure too small.
static uint64_t end_of_use(const trw_file *file)
{
    const trw_rom *rom = file->state;
    uint64_t end = rom->used_size;
    for (size_t i = 0; i < rom->file_count + TRW_ROM_OTHER_PARTS; i++)
        end = end_with(end, trw_rom_part(rom, i));
    return TRW_MIN(end, file->source->size);
}

// Where the padding at the end of the ROM begins, at `start` or later.
static uint64_t find_padding(trw_task *task, const trw_source *rom, uint64_t start)
{
    uint8_t *piece = trw_allocate_raw(task, PIECE_SIZE);
    uint8_t fill = 0;
    uint64_t end = rom->size;
    for (size_t left = 0; piece && left == 0 && end > start;) {
        left = (size_t)TRW_MIN(end - start, PIECE_SIZE);
        if (!trw_source_read(task, rom, end - left, piece, left))
            break;
        fill = end == rom->size && piece[left - 1] == PADDING ? PADDING : fill;
        for (; left > 0 && piece[left - 1] == fill; left--)
            end--;
    }
    return end;
}

static void begin_tail(trw_task *task, trw_rom_tail *tail)
{
    const trw_file *file = tail->file;
    const trw_rom *rom = file->state;
    tail->start = end_of_use(file);
    char magic[2];
    bool is_signed = trw_fits(rom->used_size, SIGNATURE_SIZE, file->source->size) &&
                     trw_source_read(task, file->source, rom->used_size, magic, sizeof magic) &&
                     memcmp(magic, "ac", sizeof magic) == 0;
    tail->signature = (trw_range){file->source, rom->used_size, is_signed ? SIGNATURE_SIZE : 0};
    uint64_t known = TRW_MAX(tail->start, is_signed ? rom->used_size + tail->signature.size : 0);
    uint64_t padding = find_padding(task, file->source, known);
    tail->end = tail->start = padding > known ? padding : tail->start;
    tail->padding = trw_filled_source(task, PADDING, FILE_ALIGNMENT);
}

trw_rom_range trw_add_to_rom_tail(trw_task *task, trw_rom_tail *tail, const trw_source *bytes)
{
    if (!tail->padding)
        begin_tail(task, tail);
    if (!bytes)
        return (trw_rom_range){0};
    uint64_t start = trw_align_up(tail->end, FILE_ALIGNMENT);
    trw_append(task, &tail->parts, (trw_range){tail->padding, 0, start - tail->end});
    trw_append(task, &tail->parts, (trw_range){bytes, 0, bytes->size});
    tail->end = start + bytes->size;
    if (tail->end > UINT32_MAX)
        trw_set_failure(task, TROWEL_REFUSED, "a ROM must stay below 4 GiB");
    return (trw_rom_range){(uint32_t)start, (uint32_t)bytes->size};
}

bool trw_store_rom_tail(trw_task *task, trw_edit *edit, trw_rom_tail *tail, trw_rom_range names,
                        trw_rom_range allocations)
{
    const trw_file *file = tail->file;
    const trw_source *content = trw_append(task, &tail->parts, tail->signature)
                                    ? trw_join(task, tail->parts.items, tail->parts.count)
                                    : NULL;
    if (!content)
        return false;
    uint8_t header[TRW_ROM_HEADER_SIZE];
    memcpy(header, ((const trw_rom *)file->state)->header, sizeof header);
    const uint32_t tables[] = {names.offset, names.size, allocations.offset, allocations.size};
    for (size_t i = 0; i < TRW_COUNT(tables); i++)
        trw_set_le32(header + TABLES_AT + 4 * i, tables[i]);
    trw_set_le32(header + TRW_ROM_USED_SIZE_AT, (uint32_t)tail->end);
    while (header[TRW_ROM_CAPACITY_AT] < 32 &&
           (uint64_t)MIN_CAPACITY << header[TRW_ROM_CAPACITY_AT] < tail->start + content->size)
        header[TRW_ROM_CAPACITY_AT]++;
    trw_set_le16(header + TRW_ROM_CRC_AT, trw_rom_header_crc(header));
    return trw_splice(task, edit, file->node, tail->start,
                      TRW_MIN(content->size, file->source->size - tail->start), content) &&
           trw_overwrite(task, edit, file->node, 0, (trw_bytes){header, sizeof header}, 8);
}
