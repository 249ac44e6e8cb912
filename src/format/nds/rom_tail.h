// What goes after the bytes in use, into the ROM's padding if there is any.

#ifndef TRW_FORMAT_NDS_ROM_TAIL_H
#define TRW_FORMAT_NDS_ROM_TAIL_H

#include "format/nds/rom_layout.h"
#include "tree/edit.h"

// Start with `file` alone.
typedef struct trw_rom_tail {
    const trw_file *file;
    uint64_t start;
    uint64_t end;
    trw_range signature;
    const trw_source *padding;
    TRW_LIST(trw_range) parts;
} trw_rom_tail;

// Gives where the bytes will lie. NULL passes on a failure.
trw_rom_range trw_add_to_rom_tail(trw_task *task, trw_rom_tail *tail, const trw_source *bytes);
// Mends the header too, which is to name these two tables.
bool trw_store_rom_tail(trw_task *task, trw_edit *edit, trw_rom_tail *tail, trw_rom_range names,
                        trw_rom_range allocations);

#endif
