// Crash Twinsanity: the game draws a mesh only while its box is in view, so an edit grows the box.

#ifndef TRW_FORMAT_TWINSANITY_BOXES_H
#define TRW_FORMAT_TWINSANITY_BOXES_H

#include "format/twinsanity/draft.h"
#include "format/twinsanity/geometry.h"

typedef struct trw_twin_growth {
    trw_twin_extent before, after;
} trw_twin_growth;

typedef struct trw_twin_growths {
    TRW_LIST(trw_twin_growth) all;
    trw_map by_item;
} trw_twin_growths;

// Of a model, skin or blend skin; or of one user of a model, which has got another.
void trw_twin_note_growth(trw_task *task, trw_twin_growths *growths, const trw_twin_item *item,
                          trw_twin_growth growth);
// NULL if that mesh has not changed.
const trw_twin_growth *trw_twin_growth_of(const trw_twin_growths *growths,
                                          const trw_twin_origin *origin);

// This comes before any step that moves a box within its item.
TRW_MUST_USE bool trw_twin_grow_boxes(trw_twin_draft *draft, const trw_twin_growths *growths);

// These change the box at `at`: as its mesh has grown, and so that it holds an extent.
void trw_twin_grow_box(trw_buffer *bytes, size_t at, const trw_twin_growth *growth,
                       const trw_matrix *placing);
void trw_twin_widen_box(trw_buffer *bytes, size_t at, trw_twin_extent extent);
// Makes the box at `at` suit its mesh's new matrix.
void trw_twin_move_box(trw_buffer *bytes, size_t at, trw_twin_extent mesh, const trw_matrix *from,
                       const trw_matrix *to);

trw_twin_extent trw_twin_extent_of_mesh(const trw_mesh *mesh, const trw_matrix *placing);

// The game looks into a cell of the scenery as far as twice its size. This gives whether a mesh
// reaches further out of that than it did.
bool trw_twin_leaves_cell(trw_task *task, const trw_edit *edit, uint64_t cell_at,
                          const trw_twin_growth *growth, const trw_matrix *from,
                          const trw_matrix *to);
void trw_twin_warn_of_strays(trw_task *task, size_t count);

#endif
