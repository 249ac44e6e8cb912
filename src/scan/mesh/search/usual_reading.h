// Carries what one layout has shown over to the other layouts of its file.

#ifndef TRW_SCAN_MESH_SEARCH_USUAL_READING_H
#define TRW_SCAN_MESH_SEARCH_USUAL_READING_H

#include "scan/mesh/search/score.h"

// How the file's best-read layout is read. A game does much the same in all its layouts, which
// decides for those that have too few vertices to speak for themselves.
typedef struct trw_usual_reading {
    float weight; // 0 until there is one
    trw_reading reading;
    trw_vif_array positions; // without values
    uint8_t flag_code;       // of the flag's array
} trw_usual_reading;

// Makes a reading the usual one, if its surface is bigger and better than that of the one before.
void trw_update_usual_reading(trw_usual_reading *usual, const trw_sample *sample,
                              const trw_reading *reading, trw_score score);
bool trw_are_readings_alike(const trw_usual_reading *a, const trw_usual_reading *b);
// The evidence that a reading gains by resembling the usual one.
float trw_evidence_of_being_usual(const trw_usual_reading *usual, const trw_batch *batch,
                                  const trw_reading *reading);
// The usual reading's flag, moved to this reading's arrays; or none.
trw_flag trw_usual_flag(const trw_usual_reading *usual, const trw_batch *batch,
                        const trw_reading *reading);

#endif
