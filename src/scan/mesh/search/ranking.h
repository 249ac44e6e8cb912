// The best readings of a sample so far. Every stage of the search ends here;
// docs/scanner-internals.md has a map of the stages.

#ifndef TRW_SCAN_MESH_SEARCH_RANKING_H
#define TRW_SCAN_MESH_SEARCH_RANKING_H

#include "scan/mesh/search/usual_reading.h"

enum { TRW_KEPT_READINGS = 4 };

// A reading, and what speaks for it other than its surface.
typedef struct trw_scored_reading {
    trw_reading reading;
    float prior;     // that these numbers are positions, in the units of a surface's quality
    float evidence;  // in the data's structure, less what the reading assumes: summed over vertices
    bool is_flat;    // the third of those numbers hardly changes
    bool may_be_uvs; // the first two lie within a texture, or the third changes far less often
    trw_score score;
    float total;
} trw_scored_reading;

typedef struct trw_search {
    trw_sample *sample;
    const trw_usual_reading *usual;
    trw_scored_reading best[TRW_KEPT_READINGS]; // the best first
    unsigned count;
} trw_search;

// Scores a candidate on the welded sample, and keeps it if it is among the best.
void trw_rank_reading(trw_search *search, trw_scored_reading *candidate);

// Whether the best reading is so good that less likely positions are not worth a search.
bool trw_is_settled(const trw_search *search);

// Adds a reading to a list of at most `most` that is sorted by falling `total`.
void trw_insert_ranked(trw_scored_reading *items, unsigned *count, unsigned most,
                       const trw_scored_reading *candidate);

#endif
