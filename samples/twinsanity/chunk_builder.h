// Where a chunk of our own is modelled: sheets are shaped, and then taken as an item.

#ifndef SAMPLES_TWINSANITY_CHUNK_BUILDER_H
#define SAMPLES_TWINSANITY_CHUNK_BUILDER_H

#include "twinsanity/items.h"

enum { TEXTURES, MATERIALS, MODELS, RIGID_MODELS, SKINS, BLEND_SKINS, MESHES, LODS, SKIES, LISTS };

typedef struct chunk_builder {
    trw_task *task;
    twin_edition edition;
    bool is_tiny; // the fewest vertices, and one small texture
    twin_entries graphics[LISTS];
    twin_entries objects, animations, ogis;
    twin_sheets sheets;
} chunk_builder;

typedef struct paint {
    uint32_t width, height;
    trw_color stops[3];
    float (*shade)(float x, float y); // a place among the stops; all three run from 0 to 1
} paint;

// These give the new item's id.
uint32_t chunk_add_item(chunk_builder *work, int list, trw_bytes bytes);
uint32_t chunk_add_material(chunk_builder *work, twin_material material, paint texture);

// ---- Shapes. Each adds a sheet, and gives it until the next is added. ----

typedef struct shape {
    uint32_t material;
    trw_color color;
    trw_vec3 from, to;
    float radius;      // of a limb
    float squareness;  // 2 is an egg, and more is nearer a drum
    float taper;       // from 0 to 1, towards `to`
    float flatness;    // from 0 to 1, towards its front and back
    uint8_t joints[2]; // at each end
    trw_vec3 side;     // a panel's width; how far a limb's middle bows out
} shape;

// `at` fills in all but the normal, for u to the right and v downwards, both from 0 to 1.
twin_sheet *chunk_add_sheet(chunk_builder *work, const shape *form, size_t columns, size_t rows,
                            twin_vertex (*at)(const shape *form, float u, float v));
twin_sheet *chunk_add_limb(chunk_builder *work, shape form, size_t steps);
// From its top left corner, down to `to` and across by `side`.
void chunk_add_panel(chunk_builder *work, shape form);
void chunk_add_box(chunk_builder *work, uint32_t material, trw_vec3 low, trw_vec3 high);

// Takes the sheets as a mesh with sunlight painted on, a rigid model, a skin or a blend skin.
twin_placement studio_take(chunk_builder *work, twin_geometry kind);

trw_bytes studio_graphics(chunk_builder *work);
trw_bytes studio_rm2(chunk_builder *work, const twin_entries *instances, trw_bytes collision);

// ---- The works ----

enum { MOLE = 0x100, CRATE = 3 };

void add_mole(chunk_builder *work);
// A chunk that links to `neighbour`, which lies `distance` to the east, unless that is NULL.
void add_cove(chunk_builder style, sample_list *list, const char *path, const char *neighbour,
              float distance);
void add_default(chunk_builder style, sample_list *list, const char *folder);

#endif
