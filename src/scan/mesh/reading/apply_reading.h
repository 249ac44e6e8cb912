// Reads a batch as a reading says: first its vertices, then its entries, which are the places in
// the order of drawing.

#ifndef TRW_SCAN_MESH_READING_APPLY_READING_H
#define TRW_SCAN_MESH_READING_APPLY_READING_H

#include "scan/mesh/reading/reading.h"

typedef struct trw_batch_view {
    const trw_batch *batch;
    const trw_reading *reading;

    unsigned vertex_count;
    uint16_t rows[TRW_VU_ROWS];      // each vertex's first, in the positions' array
    uint16_t row_steps[TRW_VU_ROWS]; // from there to its next
    bool starts_run[TRW_VU_ROWS];

    unsigned entry_count;
    uint16_t vertices[TRW_MAX_ENTRIES]; // or TRW_NO_VERTEX
    uint32_t numbers[TRW_MAX_ENTRIES];  // the stored index or slot
    bool starts_strip[TRW_MAX_ENTRIES];
} trw_batch_view;

// The two steps of reading a batch. Each is false if the batch does not fit the reading.
bool trw_read_vertices(trw_batch_view *view, const trw_batch *batch, const trw_reading *reading);
bool trw_read_entries(trw_batch_view *view);
// A part of the second step: how many strips the lengths start within the batch, or -1 if they do
// not fit it. It marks them, unless `starts_strip` is NULL.
int trw_split_by_lengths(const trw_batch_view *view, bool *starts_strip);
// Whether nearly all the vertices are points.
bool trw_has_plausible_positions(const trw_batch_view *view);
// Takes both with the rule that reads the batch, if one does.
const trw_rule *trw_apply_rules(trw_batch_view *view, const trw_batch *batch,
                                const trw_rules *rules);

// How many records an array has, other than that of the positions.
unsigned trw_record_count(const trw_vif_array *array, trw_records shape);
// Where a record's cell is in its array's values, or -1 if the array is too short.
int trw_value_index(const trw_batch_view *view, trw_cell cell, unsigned record);
// A number at a fixed place, whatever the array's shape. False if it is not there.
bool trw_header_number(const trw_batch *batch, trw_cell cell, uint32_t *number);
// A cell of a field, for one entry.
uint32_t trw_entry_number(const trw_batch_view *view, const trw_field *field, unsigned cell,
                          unsigned entry);
// Its first cell, for every entry.
void trw_read_entry_numbers(const trw_batch_view *view, const trw_field *field, uint32_t *numbers);

// Zero if it is not there.
static inline uint32_t trw_number_of(const trw_batch_view *view, trw_cell cell, unsigned record)
{
    int place = trw_value_index(view, cell, record);
    return place < 0 ? 0 : view->batch->arrays[cell.array].values[place];
}

// A cell of every record, for loops that read many.
typedef struct trw_cell_reader {
    const uint32_t *values;
    unsigned stride;
    unsigned count;
    // In place of those, where the records lie in runs and must be looked up
    const trw_batch_view *view;
    trw_cell cell;
} trw_cell_reader;

trw_cell_reader trw_cell_reader_of(const trw_batch_view *view, trw_cell cell);

// As trw_number_of.
static inline uint32_t trw_number_in(const trw_cell_reader *reader, unsigned record)
{
    if (reader->view)
        return trw_number_of(reader->view, reader->cell, record);
    return record < reader->count ? reader->values[record * reader->stride] : 0;
}

static inline float trw_value_of(uint32_t number, bool is_float)
{
    return is_float ? trw_float_from_bits(number) : (float)(int32_t)number;
}

enum { TRW_LEAST_FLOAT = 0x00800000, TRW_MOST_FLOAT = 0x4CBEBC20 }; // as bits; the second is 1e8

// Whether the bits are a float that a mesh could hold. Zero may have a flag in its lowest bit.
static inline bool trw_is_plausible_float(uint32_t number)
{
    uint32_t size = number & INT32_MAX;
    return size <= 1 || (size >= TRW_LEAST_FLOAT && size <= TRW_MOST_FLOAT);
}

static inline bool trw_is_plausible_coordinate(uint32_t number, bool is_float)
{
    return is_float ? trw_is_plausible_float(number) : number + (1U << 27) < 1U << 28;
}

// False if a record's first three cells make no point.
bool trw_vector_of(const trw_batch_view *view, const trw_field *field, unsigned record,
                   trw_vec3 *vector);

#endif
