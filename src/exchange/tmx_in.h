// Reads a map that tmx_out.c wrote, after Tiled or a text editor has been at it. It refuses all
// that is no object or property, and passes over what only helps the editing: the grid, the names
// of things, and which are hidden or locked.

#ifndef TRW_EXCHANGE_TMX_IN_H
#define TRW_EXCHANGE_TMX_IN_H

#include "exchange/tmx_out.h"
#include "exchange/xml.h"

// The map, a layer, a tile or an object.
typedef struct trw_tmx_item {
    const trw_xml *element;
    const trw_xml *properties; // the first, or NULL
} trw_tmx_item;

typedef struct trw_tmx_tile {
    trw_tmx_item item;
    uint32_t width;
    uint32_t height;
    bool is_foreign; // it came along with objects that were pasted from another map
} trw_tmx_tile;

typedef struct trw_tmx_object {
    trw_tmx_item item;
    trw_tmx_item layer;
    trw_tmx_tile tile; // all zeros if it has none
    const char *type;  // its own, or its tile's, or else its layer's name
    int64_t id;
    trw_tmx_box box; // in whole pixels, as it lies in the end
    // What happened to its picture, in this order
    bool is_flipped_across;
    bool is_flipped_down;
    unsigned quarter_turns; // clockwise
} trw_tmx_object;

typedef struct trw_tmx {
    trw_tmx_item item;
    TRW_LIST(trw_tmx_object) objects; // bottom first
} trw_tmx;

// The size is that which it was written with.
TRW_MUST_USE bool trw_tmx_read(trw_task *task, trw_bytes file, uint32_t width, uint32_t height,
                               trw_tmx *map);

#define trw_tmx_refuse(task, item, format, ...)                                                    \
    trw_fail(task, TROWEL_REFUSED, "line %zu: " format, (item).element->line, __VA_ARGS__)

// ---- Properties. Their names match in any letter case. ----

const char *trw_tmx_property(trw_tmx_item item, const char *name); // or NULL
// An object's own, or else its tile's.
const char *trw_tmx_inherited(const trw_tmx_object *object, const char *name);
// `names` ends with NULL. Anything may have a "note" for people.
bool trw_tmx_has_only(trw_task *task, trw_tmx_item item, const char *const *names);

// Of a property's value, for which NULL gives `usual`. A mistake is refused at the item's line.
int64_t trw_tmx_integer(trw_task *task, trw_tmx_item item, const char *name, const char *value,
                        int64_t usual, int64_t least, int64_t most);
// False for NULL or `no`.
bool trw_tmx_either(trw_task *task, trw_tmx_item item, const char *name, const char *value,
                    const char *no, const char *yes);

#endif
