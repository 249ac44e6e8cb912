// A reading says what a layout's arrays mean: where the vertices are, in what order they are drawn,
// and where strips end. The search enumerates readings, and a recipe writes them down.

#ifndef TRW_SCAN_MESH_READING_READING_H
#define TRW_SCAN_MESH_READING_READING_H

#include "asset/math.h"
#include "scan/mesh/packets/batch.h"

enum {
    TRW_MAX_ENTRIES = 2048,
    TRW_MAX_RECORD_ROWS = 10,
    TRW_MAX_RULES = 8,
    TRW_MAX_COPY_LISTS = 2,
    TRW_COUNT_MASK = 0x7FFF, // a GIF tag's NLOOP, and most other counts
    TRW_NO_VERTEX = UINT16_MAX,
};

// One number in each record of an array.
typedef struct trw_cell {
    uint8_t array;
    uint8_t row; // within the record
    uint8_t lane;
} trw_cell;

typedef struct trw_field {
    uint8_t cell_count; // 0 if there is no such field
    trw_cell cells[TRW_LANES];
    bool is_float;
    bool is_per_entry; // of the drawing order, rather than per vertex
    float unit;        // the stored number that stands for 1
} trw_field;

// How an array divides into records. All zeros is a record in each row.
typedef struct trw_records {
    uint8_t header;     // rows before the first record
    uint8_t extra_rows; // in each record, after its first
    uint8_t footer;     // rows after the last
} trw_records;

// The positions' array may hold several runs of records, each after a header that counts them.
typedef struct trw_runs {
    bool are_counted;
    bool counts_rows; // rather than records
    bool are_planar;  // all first rows come first, then all second rows, and so on
    uint8_t count_lane;
    uint8_t skip; // rows before the first run that could pass for a header
} trw_runs;

// How stored numbers give indices, slots or lengths: ((number & mask) - base) / step.
typedef struct trw_numbers {
    trw_field field; // its cells are taken in turn, record after record
    uint8_t skip;    // so many come before the first that counts
    uint32_t mask;
    int32_t base;
    bool is_address; // the positions' address in VU memory is added to the base
    uint8_t step;
} trw_numbers;

typedef enum trw_order {
    TRW_AS_STORED,
    TRW_BY_INDEX, // each entry names its vertex
    TRW_BY_SLOT,  // each vertex names its entries; a gap between them ends a strip
} trw_order;

typedef enum trw_drawing {
    TRW_STRIPS,
    TRW_TRIANGLES,
    TRW_FANS,
    TRW_QUADS,     // strips of four
    TRW_AS_TAGGED, // strips, lists or fans, as the GIF tag of each run, length or batch says
    TRW_POINTS,
    TRW_NOTHING,
} trw_drawing;

// What a flagged entry is.
typedef enum trw_flag_meaning {
    TRW_FLAG_SKIPS,  // the last corner of no triangle, as with the hardware's ADC bit
    TRW_FLAG_STARTS, // the first of a strip
    TRW_FLAG_ENDS,   // the last of a strip
    TRW_FLAG_LEADS,  // the first corner of no triangle
} trw_flag_meaning;

// An entry is flagged if (number & mask) == value, or if not, when inverted.
typedef struct trw_flag {
    trw_field field;
    uint32_t mask;
    uint32_t value;
    bool is_inverted;
    trw_flag_meaning meaning;
} trw_flag;

typedef struct trw_reading {
    trw_records records[TRW_MAX_ARRAYS];
    trw_runs runs;
    trw_field position;
    trw_field normal;
    trw_field uv;
    trw_field color;

    trw_order order;
    trw_numbers ordering;
    // Pairs of slots: the vertex in the first is drawn in the second too.
    trw_field copies[TRW_MAX_COPY_LISTS];
    // Arrays may be padded. Then ITOP or a number in a header counts the entries.
    bool is_counted_by_itop;
    trw_field count;

    trw_drawing drawing;
    trw_flag flag;
    trw_numbers lengths;
    bool lengths_are_starts; // they tell where each strip starts, rather than how long it is
    bool ends_at_runs;       // and where the pieces of the positions' array meet
    bool runs_on;            // a strip goes on from the batch before
} trw_reading;

// A layout is read by the first of its rules whose condition holds and whose reading fits.
typedef struct trw_rule {
    trw_field when; // a number in a header, if there is a condition
    uint32_t is;
    trw_reading reading;
    float confidence;
} trw_rule;

typedef struct trw_rules {
    const char *key;
    TRW_LIST(trw_rule) list;
    TRW_LIST(trw_rule) others; // the runners-up, for people to choose from
    trw_vec3 scale;            // for the node
    bool is_z_up;
    bool has_up;   // it was given, and is not to be inferred
    bool arranges; // what the scan cannot know of the parts' places is estimated
    bool is_from_recipe;
    bool is_proven; // by a chain that can be no accident
} trw_rules;

static inline bool trw_same_cell(trw_cell a, trw_cell b)
{
    return a.array == b.array && a.row == b.row && a.lane == b.lane;
}

static inline bool trw_field_has(const trw_field *field, trw_cell cell)
{
    for (size_t i = 0; i < field->cell_count; i++) {
        if (trw_same_cell(field->cells[i], cell))
            return true;
    }
    return false;
}

// Whether a cell is part of any field but the flag, which takes only some of its bits.
bool trw_reading_uses(const trw_reading *reading, trw_cell cell);

#endif
