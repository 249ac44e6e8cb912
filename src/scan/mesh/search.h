// The search for a layout's reading. It makes a few choices, one inside the other, and tries only
// what the data allows:
//
//     shapes.c      how an array divides into records
//     positions.c   which of their numbers are the positions
//     orders.c      in what order the vertices are drawn, and slots.c where each names its place
//     cuts.c        where strips end, and flags.c where a flag says so
//     attributes.c  for the winner: its normals, colours and UVs
//
// score.c judges the surface that each reading gives, habit.c favours what the file does elsewhere,
// and rules.c turns the winners into rules.

#ifndef TRW_SCAN_MESH_SEARCH_H
#define TRW_SCAN_MESH_SEARCH_H

#include "scan/mesh/sample.h"

enum {
    TRW_MAX_DIVISIONS = 8,
    TRW_MAX_TRIALS = 4,
    TRW_MAX_ROWS_OF_RECORDS = 32,
};

// A reading, and what speaks for it other than its surface.
typedef struct trw_trial {
    trw_reading reading;
    float prior;    // that these numbers are positions, in the units of a surface's quality
    float evidence; // in the data's structure, less what the reading assumes: summed over vertices
    bool is_flat;   // the third of those numbers hardly changes
    trw_score score;
    float worth;
} trw_trial;

// How the file's best-read layout is read. A game does much the same in all its layouts, which
// decides for those that have too few vertices to speak for themselves.
typedef struct trw_habit {
    float weight; // 0 until there is one
    trw_reading reading;
    trw_array positions; // without values
    uint8_t flag_code;   // of the flag's array
} trw_habit;

typedef struct trw_search {
    trw_sample *sample;
    const trw_habit *habit;
    trw_trial best[TRW_MAX_TRIALS]; // the best first
    unsigned count;
} trw_search;

// ---- habit.c ----

// Makes a reading the habit, if more speaks for it than for the one before.
void trw_learn_habit(trw_habit *habit, const trw_sample *sample, const trw_trial *trial);
// The evidence that a reading gains by keeping to the habit.
float trw_evidence_by_habit(const trw_habit *habit, const trw_batch *batch,
                            const trw_reading *reading);
// The habit's flag as this reading would have it, or none.
trw_flag trw_flag_by_habit(const trw_habit *habit, const trw_batch *batch,
                           const trw_reading *reading);

// ---- positions.c ----

// Tries every reading of the sample.
void trw_search_readings(trw_search *search);

// ---- shapes.c ----

typedef struct trw_division {
    trw_shape shape;
    trw_runs runs;
} trw_division;

// Whether no array has any order in it, which spares the search.
bool trw_is_noise(const trw_sample *sample);
// The likeliest ways in which an array holds records.
unsigned trw_list_divisions(trw_sample *sample, uint8_t array,
                            trw_division divisions[TRW_MAX_DIVISIONS]);
// Shapes the other arrays of a placed sample, so that they have a record for each vertex if they
// can.
void trw_shape_other_arrays(trw_sample *sample);

// A row in the records of an array that has one for each vertex, or for each entry.
typedef struct trw_row {
    uint8_t array;
    uint8_t row;
    uint8_t lane_count;
    bool is_per_entry;
} trw_row;

// Two points for each batch in which an array has as many records as there are vertices or
// entries, and one if it has nearly as many.
unsigned trw_likeness_of(trw_sample *sample, unsigned array, bool is_per_entry);
// Entries count only where the sample's reading has an order of its own.
unsigned trw_list_rows(trw_sample *sample, trw_row rows[TRW_MAX_ROWS_OF_RECORDS]);
// Some lanes of a row, as integers or as floats, whichever they look like.
trw_field trw_field_in(trw_sample *sample, trw_row row, unsigned first_lane, unsigned lane_count);

// ---- orders.c, slots.c, cuts.c and flags.c: each tries all the ways to go on from a trial ----

void trw_try_orders(trw_search *search, const trw_trial *from);
void trw_try_slots(trw_search *search, const trw_trial *from);
void trw_try_cuts(trw_search *search, const trw_trial *from);
void trw_try_flags(trw_search *search, const trw_trial *from);

// Scores a trial on the welded sample, and keeps it if it is among the best.
void trw_consider(trw_search *search, trw_trial *trial);

// ---- attributes.c ----

// What the numbers of a field are like, over the sample.
typedef struct trw_profile {
    float least[TRW_LANES];
    float most[TRW_LANES];
    float mean[TRW_LANES];
    float change[TRW_LANES]; // the share of records that differ from the one before
    float sane_share;
    float unit_share;   // of vectors that are not zero, those as long as a normal
    float even_share;   // and those as long as the first, whatever that is
    float weight_share; // of records, those that sum to 1
} trw_profile;

trw_profile trw_profile_of(trw_sample *sample, const trw_field *field);
// Three cells of a placed sample whose vectors are as long as normals, or no field.
trw_field trw_find_unit_vectors(trw_sample *sample);
void trw_find_attributes(trw_sample *sample, trw_reading *reading);

// ---- rules.c ----

// Adds rules, in `task`, for those of a layout's batches that its rules do not yet read. The lists
// that it needs meanwhile go in `scratch`.
void trw_infer_rules(trw_task *task, trw_task *scratch, trw_sample *sample, trw_habit *habit,
                     const trw_batch_list *batches, trw_rules *rules);

static inline const trw_array *trw_array_in(const trw_sample *sample, unsigned array)
{
    return &sample->specimens->batch->arrays[array];
}

#endif
