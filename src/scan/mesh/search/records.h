// How arrays divide into headers and records. The best guess is the one under which the array would
// compress best, if each record were stored as its difference from the next.

#ifndef TRW_SCAN_MESH_SEARCH_RECORDS_H
#define TRW_SCAN_MESH_SEARCH_RECORDS_H

#include "scan/mesh/search/sample.h"

enum { TRW_MAX_RECORD_GUESSES = 8, TRW_MAX_ROWS_OF_RECORDS = 32 };

typedef struct trw_record_guess {
    trw_records shape;
    trw_runs runs;
} trw_record_guess;

// Whether no array has any order in it, which spares the search.
bool trw_is_noise(const trw_sample *sample);
// The likeliest ways in which an array holds records.
unsigned trw_guess_records(trw_sample *sample, uint8_t array,
                           trw_record_guess guesses[TRW_MAX_RECORD_GUESSES]);
// Divides the other arrays so that they have a record for each vertex, where that is possible. The
// sample's vertices must be read.
void trw_guess_other_records(trw_sample *sample);

// A row in the records of an array that has one for each vertex, or for each entry.
typedef struct trw_row {
    uint8_t array;
    uint8_t row;
    uint8_t lane_count;
    bool is_per_entry;
} trw_row;

// How well an array's length matches the count of vertices or entries: 2 for each batch where they
// are equal, and 1 where they nearly are.
unsigned trw_length_match(trw_sample *sample, unsigned array, bool is_per_entry);
// Entries count only where the sample's reading has an order of its own.
unsigned trw_list_rows(trw_sample *sample, trw_row rows[TRW_MAX_ROWS_OF_RECORDS]);
// Some lanes of a row, as integers or as floats, whichever they look like.
trw_field trw_field_in(trw_sample *sample, trw_row row, unsigned first_lane, unsigned lane_count);

#endif
