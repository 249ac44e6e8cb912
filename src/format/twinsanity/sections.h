// Crash Twinsanity: the tree of sections that an RM2 or SM2 file is, flattened into its items.

#ifndef TRW_FORMAT_TWINSANITY_SECTIONS_H
#define TRW_FORMAT_TWINSANITY_SECTIONS_H

#include "base/map.h"
#include "tree/format.h"

enum { TRW_TWIN_SECTION_HEADER_SIZE = 12, TRW_TWIN_RECORD_SIZE = 12 };
enum { TRW_TWIN_USUAL_MAGIC = 0x10001, TRW_TWIN_GRAPHICS_MAGIC = 0x10003 };

// Each kind has ids of its own.
typedef enum trw_twin_kind {
    TRW_TWIN_OTHER,
    TRW_TWIN_SECTION,
    TRW_TWIN_TRAILER, // the bytes after a section's last entry, which no record names
    TRW_TWIN_TEXTURE,
    TRW_TWIN_MATERIAL,
    TRW_TWIN_MODEL,
    TRW_TWIN_RIGID_MODEL,
    TRW_TWIN_SKIN,
    TRW_TWIN_BLEND_SKIN,
    TRW_TWIN_MESH,
    TRW_TWIN_LOD,
    TRW_TWIN_SKY,
    TRW_TWIN_OBJECT,
    TRW_TWIN_ANIMATION,
    TRW_TWIN_OGI,
    TRW_TWIN_INSTANCE,
    TRW_TWIN_SCENERY, // a file has at most one of this and each later kind, with the id 0
    TRW_TWIN_MOVING_SCENERY,
    TRW_TWIN_LINKS,
    TRW_TWIN_COLLISION,
} trw_twin_kind;

typedef struct trw_twin_item {
    const struct trw_twin_chunk *chunk;
    trw_twin_kind kind;
    uint32_t id;
    const char *path; // within the file
    uint64_t offset;  // in the file; an empty item's is where it would go
    uint64_t size;
    uint64_t record;     // where its section's table has it
    size_t parent;       // that section's place among the items; TRW_ABSENT for the root
    trw_twin_kind holds; // the kind of a list's items
    size_t picture;      // a texture's place among the file's entries
} trw_twin_item;

typedef struct trw_twin_chunk {
    const trw_file *file;
    bool holds_scenery; // an SM2, and not an RM2
    bool is_xbox;
    bool is_shared; // Default.rm2, on which all the others draw
    bool is_damaged;
    TRW_LIST(trw_twin_item) items; // in file order, each section before its entries
    trw_map by_id;
} trw_twin_chunk;

static inline bool trw_twin_is_geometry(trw_twin_kind kind)
{
    return kind == TRW_TWIN_MODEL || kind == TRW_TWIN_SKIN || kind == TRW_TWIN_BLEND_SKIN;
}

// An item that is a file of its own has no path, and no others to refer to.
static inline bool trw_twin_is_loose(const trw_twin_item *item)
{
    return !*item->path;
}

bool trw_twin_is_section_magic(uint32_t word);
const char *trw_twin_kind_name(trw_twin_kind kind); // from a texture to an instance
// Of an SM2 or an RM2, on the chunk's console.
const char *trw_twin_extension(const trw_twin_chunk *chunk, bool holds_scenery);

// Fills in the items. An entry that leaves its section or runs into the next is reported and cut
// short, so no byte belongs to two items.
TRW_MUST_USE bool trw_twin_read_sections(trw_task *task, trw_twin_chunk *chunk);

// NULL if there is none, or it is empty.
const trw_twin_item *trw_twin_item_in(const trw_twin_chunk *chunk, trw_twin_kind kind, uint32_t id);
trw_reader trw_twin_load(trw_task *task, const trw_twin_item *item);
trw_reader trw_twin_load_start(trw_task *task, const trw_twin_item *item, uint64_t most);

#endif
