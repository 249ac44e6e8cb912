// Joins a batch's entries into triangles.

#ifndef TRW_SCAN_MESH_READING_TRIANGLES_H
#define TRW_SCAN_MESH_READING_TRIANGLES_H

#include "scan/mesh/reading/apply_reading.h"

// Corners are entries. Where a strip runs on, -2 and -1 are the last two of the batch before.
typedef struct trw_triangle {
    int16_t corners[3];
} trw_triangle;

bool trw_is_flagged(const trw_batch_view *view, int entry);

// Writes at most one triangle for each entry, and gives their count.
unsigned trw_list_triangles(const trw_batch_view *view, trw_triangle *triangles);

#endif
