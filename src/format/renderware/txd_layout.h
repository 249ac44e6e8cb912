// RenderWare: the state of an open texture dictionary.

#ifndef TRW_FORMAT_RENDERWARE_TXD_LAYOUT_H
#define TRW_FORMAT_RENDERWARE_TXD_LAYOUT_H

#include "format/dds/image.h"
#include "format/renderware/raster.h"

typedef struct trw_rw_dictionary {
    uint32_t stamp;
    uint16_t count, device;          // as its struct has them
    TRW_LIST(trw_rw_raster) rasters; // an entry's id counts these, and a cube's faces for each
    trw_map by_name;                 // to entries
    uint64_t rasters_end, end;
} trw_rw_dictionary;

static inline const trw_rw_raster *trw_rw_raster_of(const trw_file *file, const trw_entry *entry)
{
    return &((const trw_rw_dictionary *)file->state)->rasters.items[entry->id / TRW_CUBE_FACES];
}

// In any letter case; NULL if there is none.
static inline const trw_entry *trw_rw_texture_named(const trw_file *file, const char *name)
{
    const trw_rw_dictionary *all = file->state;
    size_t at = trw_map_get(&all->by_name, trw_hash_ignoring_case(name));
    return at == TRW_ABSENT ? NULL : &file->entries.items[at];
}

#endif
