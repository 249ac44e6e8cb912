// The GIF tags that games send along with their vertices, to name the primitive to draw.

#ifndef TRW_SCAN_MESH_READING_GIF_TAGS_H
#define TRW_SCAN_MESH_READING_GIF_TAGS_H

#include "scan/mesh/reading/reading.h"

enum { TRW_TAG_ROWS = 4 }; // at the head of an array, in which a batch's own tag is sought

// What the tag in a row names: strips, triangles or fans. TRW_NOTHING if the row is no such tag.
trw_drawing trw_drawing_of_tag(const trw_vif_array *array, unsigned row);
// What the first tag at the head of any array names.
trw_drawing trw_drawing_of_batch(const trw_batch *batch);

#endif
