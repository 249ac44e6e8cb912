#include "format/nds/rom_layout.h"

uint16_t trw_rom_header_crc(const uint8_t *header)
{
    unsigned crc = 0xFFFF;
    for (size_t i = 0; i < TRW_ROM_CRC_AT; i++) {
        crc ^= header[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xA001 : 0);
    }
    return (uint16_t)crc;
}

static trw_rom_range read_range(trw_reader *header, const char *offset, const char *size)
{
    trw_rom_range range = {.offset = trw_read_u32(header, offset)};
    range.size = trw_read_u32(header, size);
    return range;
}

bool trw_read_rom_header(trw_reader *header, trw_rom *rom)
{
    rom->header = header->data;
    rom->title = trw_read_text(header, 12, "title");
    rom->game_code = trw_read_text(header, 4, "game code");
    trw_read_text(header, 2, "maker code");
    rom->is_for_dsi = trw_read_u8(header, "console") & 2;
    trw_read_unknown(header, 1);
    trw_read_u8(header, "capacity");
    trw_read_unknown(header, 11);
    for (size_t i = 0; i < TRW_COUNT(rom->programs); i++) {
        rom->programs[i].offset = trw_read_u32(header, i ? "ARM7 offset" : "ARM9 offset");
        trw_read_u32(header, "entry point");
        trw_read_u32(header, "load address");
        rom->programs[i].size = trw_read_u32(header, "program size");
    }
    rom->names = read_range(header, "offset of the names", "size of the names");
    rom->allocations = read_range(header, "offset of the allocations", "size of the allocations");
    rom->overlay_tables[0] = read_range(header, "ARM9 overlay table", "its size");
    rom->overlay_tables[1] = read_range(header, "ARM7 overlay table", "its size");
    trw_read_unknown(header, 8);
    rom->icon_offset = trw_read_u32(header, "offset of the icon");
    trw_seek(header, TRW_ROM_USED_SIZE_AT, "bytes used");
    rom->used_size = trw_read_u32(header, "bytes used");
    trw_seek(header, TRW_ROM_CRC_AT, "header CRC");
    trw_read_u16(header, "header CRC");
    return trw_reader_ok(header);
}

bool trw_read_rom_allocations(trw_task *task, const trw_source *source, trw_rom *rom)
{
    rom->file_count = rom->allocations.size / TRW_ROM_ALLOCATION_SIZE;
    if (!trw_within_limit(task, TRW_LIMIT_MEMBERS, rom->file_count))
        return false;
    trw_reader table = trw_reader_load(task, source, rom->allocations.offset, rom->allocations.size,
                                       "allocations");
    rom->files = trw_new(task, trw_rom_range, rom->file_count);
    for (size_t i = 0; rom->files && i < rom->file_count; i++) {
        trw_reader_label(&table, "file", i);
        rom->files[i].offset = trw_read_u32(&table, "start");
        rom->files[i].size = trw_read_u32(&table, "end") - rom->files[i].offset;
    }
    return trw_ok(task);
}

trw_rom_range trw_rom_part(const trw_rom *rom, size_t number)
{
    const trw_rom_range others[TRW_ROM_OTHER_PARTS] = {
        {0, TRW_ROM_HEADER_SIZE}, rom->programs[0], rom->programs[1], rom->overlay_tables[0],
        rom->overlay_tables[1],   rom->names,       rom->allocations, {rom->icon_offset, 1}};
    return number < rom->file_count ? rom->files[number] : others[number - rom->file_count];
}
