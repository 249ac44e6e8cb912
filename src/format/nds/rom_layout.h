// The header of a Nintendo DS ROM, and the table that says where its files lie.

#ifndef TRW_FORMAT_NDS_ROM_LAYOUT_H
#define TRW_FORMAT_NDS_ROM_LAYOUT_H

#include "base/reader.h"

enum {
    TRW_ROM_CAPACITY_AT = 0x14,
    TRW_ROM_USED_SIZE_AT = 0x80,
    TRW_ROM_CRC_AT = 0x15E,
    TRW_ROM_HEADER_SIZE = 0x160,
    TRW_ROM_ALLOCATION_SIZE = 8,
    TRW_ROM_FOLDER_SIZE = 8,
    TRW_ROM_IS_FOLDER = 0x80, // in the length of a name
    TRW_ROM_OTHER_PARTS = 8,
};

typedef struct trw_rom_range {
    uint32_t offset;
    uint32_t size;
} trw_rom_range;

// The state of an open file. An entry's id is its file's number.
typedef struct trw_rom {
    const uint8_t *header;
    const char *title, *game_code;
    bool is_for_dsi;
    trw_rom_range programs[2], overlay_tables[2];
    trw_rom_range names, allocations;
    uint32_t icon_offset;
    uint32_t used_size;
    trw_rom_range *files;
    size_t file_count;
} trw_rom;

uint16_t trw_rom_header_crc(const uint8_t *header);
bool trw_read_rom_header(trw_reader *header, trw_rom *rom);
bool trw_read_rom_allocations(trw_task *task, const trw_source *source, trw_rom *rom);
// The files, and after them the other parts: the header, the programs, the tables and the icon.
trw_rom_range trw_rom_part(const trw_rom *rom, size_t number);

#endif
