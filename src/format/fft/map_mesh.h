// The mesh file of a battle map: sections, of which a later file may replace some.

#ifndef TRW_FORMAT_FFT_MAP_MESH_H
#define TRW_FORMAT_FFT_MAP_MESH_H

#include "tree/node.h"

// By the place of their offsets in the header.
enum {
    TRW_MAP_POLYGONS = 0x40 / 4,
    TRW_MAP_PALETTES = 0x44 / 4,
    TRW_MAP_LIGHTS = 0x64 / 4,
    TRW_MAP_TERRAIN = 0x68 / 4,
    TRW_MAP_MOVING_PARTS = 0x90 / 4,
    TRW_MAP_MOVING_PART_COUNT = 8,
    TRW_MAP_SECTIONS = 49,
};

enum { TRW_MAP_PALETTE_COUNT = 16, TRW_MAP_TEXTURE_ROWS = 1024 };

typedef struct trw_map_section {
    const trw_node *file; // NULL if it is absent
    uint32_t offset;
} trw_map_section;

// Puts the file's sections in place of any that are there.
bool trw_take_map_sections(trw_task *task, const trw_node *file,
                           trw_map_section sections[TRW_MAP_SECTIONS]);
// From the section's start to the end of its file.
trw_reader trw_read_map_section(trw_task *task, trw_map_section section);

// Adds an object with these polygons. `texture` is a picture with the map's palettes, or NULL.
bool trw_add_map_polygons(trw_reader *reader, const char *name, const trw_node *texture,
                          trw_model *model);
// The lights and the sky, as a JSON object.
const char *trw_read_map_lights(trw_reader *reader);

#endif
