// Judges a reading by the surface that it gives. The score is a mean over triangles, so that
// neither drawing more of them nor drawing fewer gains anything by itself.

#ifndef TRW_SCAN_MESH_SEARCH_SCORE_H
#define TRW_SCAN_MESH_SEARCH_SCORE_H

#include "scan/mesh/search/sample.h"

typedef struct trw_score {
    // Of the average triangle: about 0 for points in random order, and 1 to 4 for a real surface.
    float quality;
    float fit;       // the share of the sample that the reading fits
    float agreement; // of faces with the stored normals: 0.5 by chance, and at most 1
    unsigned triangle_count;
} trw_score;

TRW_MUST_USE struct trw_score_tables *trw_new_score_tables(trw_task *task);
// Scores the surface that the sample's reading gives.
trw_score trw_score_sample(trw_sample *sample);

#endif
