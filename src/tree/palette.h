// Colours for indexed pictures that come with none.

#ifndef TRW_TREE_PALETTE_H
#define TRW_TREE_PALETTE_H

#include "tree/format.h"

// Decodes an asset or a file's only asset, or else reads a BMP or PNG file. It must be indexed.
TRW_MUST_USE bool trw_load_indexed_picture(trw_task *task, const trw_node *node,
                                           trw_picture *picture);

// Whether there is a --palette, and it lies outside this file.
bool trw_has_palette_for(const trw_node *file);

// Whether a node is a BMP, a PNG or something that Trowel reads, rather than bare bytes.
bool trw_palette_is_a_picture(trw_task *task, const trw_node *node);

// Fills the picture's palettes, end to end, from the node that --palette names: a BMP, an indexed
// PNG, or any picture or palette that Trowel reads. The colours past its end are black.
TRW_MUST_USE bool trw_take_given_palette(trw_task *task, const trw_node *node,
                                         trw_picture *picture);

// As that. Without the option it uses greys, and warns: `lack` says what is missing, as in "it has
// no palette".
TRW_MUST_USE bool trw_supply_palette(trw_task *task, const trw_file *file, trw_picture *picture,
                                     const char *lack);

// The same for a picture that can have any number of palettes. It gets all that --palette fills.
TRW_MUST_USE bool trw_supply_palettes(trw_task *task, const trw_file *file, trw_picture *picture,
                                      const char *lack);

// The rule of the Game Boy Advance and the DS: in each palette, colour 0 and no other is clear.
void trw_make_zero_transparent(trw_picture *picture);

#endif
