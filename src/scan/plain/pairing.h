// Finds the vertices that a list of triangles was made for. In the right array two triangles that
// share an edge go on in much the same plane. In any other data they fold over each other.

#ifndef TRW_SCAN_PLAIN_PAIRING_H
#define TRW_SCAN_PLAIN_PAIRING_H

#include "scan/plain/floats.h"
#include "scan/plain/indices.h"

// Two or three lanes of an array of records.
typedef struct trw_column {
    size_t start;    // in the floats: the first lane of vertex 0
    unsigned stride; // 0 if there is no such column
    unsigned lane_count;
} trw_column;

enum { TRW_MAX_HINGES = 512 };

// Two faces with a common edge: its ends, and then their other corners.
typedef struct trw_hinge {
    uint16_t corners[4];
} trw_hinge;

// Some of a mesh's hinges, by which an array is judged.
typedef struct trw_hinges {
    trw_hinge items[TRW_MAX_HINGES];
    unsigned count;
    uint32_t lowest; // of the indices in all its hinges
    uint32_t highest;
} trw_hinges;

enum { TRW_MAX_TAKEN = 8 };

typedef struct trw_pairing {
    const trw_floats *floats;
    int32_t *votes; // room for one for each float
    size_t budget;  // of words that may yet be tried, which keeps the time linear
    // Arrays of other meshes, which lose to any that is about as smooth
    trw_float_stretch taken[TRW_MAX_TAKEN];
    size_t taken_count;
} trw_pairing;

typedef struct trw_column_match {
    trw_column column;
    float smoothness;
} trw_column_match;

// False if there are none.
bool trw_find_hinges(trw_task *task, const trw_faces *faces, trw_hinges *hinges);

// The mean cosine of the angles at the hinges: up to 1 for the right array, and about 0 or less for
// another. -1 if the array is too short.
float trw_smoothness_of(const trw_floats *floats, const trw_hinges *hinges, trw_column column);

static const float TRW_MIN_SMOOTHNESS = 0.2F;
// What an array must reach to be the right one. Few hinges may be smooth by chance.
float trw_least_smoothness(const trw_hinges *hinges);

// Tries every start in a stretch, and keeps the smoothest in `best`. False if it is too short.
bool trw_match_stretch(trw_pairing *work, const trw_hinges *hinges, trw_float_stretch stretch,
                       unsigned lane_count, trw_column_match *best);

bool trw_has_unit_vectors(const trw_floats *floats, const trw_hinges *hinges, trw_column column);
static const float TRW_MIN_AGREEMENT = 0.8F; // for unit vectors to be a mesh's normals
// The mean cosine between the faces and the normals at their corners, each taken as positive.
float trw_normal_agreement(const trw_floats *floats, const trw_hinges *hinges, trw_column positions,
                           trw_column normals);

#endif
