// The comment above the arrays of an export, which is the only record of their size and layout:
//
//     wall, 256x256@4,
//     + palette 16 entries, not compressed
//     + 57 tiles (t|f reduced) lz77 compressed
//     + regular map (flat), not compressed, 32x32
//     Total size: 32 + 804 + 2048 = 2884

#ifndef TRW_FORMAT_ARRAYS_HEADING_H
#define TRW_FORMAT_ARRAYS_HEADING_H

#include "format/arrays/tokens.h"

// By the end of an array's name, in the order of the sum of sizes.
typedef enum trw_part {
    TRW_PART_PALETTE,
    TRW_PART_BITMAP,
    TRW_PART_TILES,
    TRW_PART_MAP,
    TRW_PART_METATILES,
    TRW_PART_METAMAP,
    TRW_PART_COUNT,
} trw_part;

typedef struct trw_heading {
    const char *name;
    size_t line;
    uint32_t width;
    uint32_t height;
    uint32_t bits;       // of a pixel
    uint32_t alpha_bits; // among those: 3 in a3i5, 5 in a5i3, and 1 or none at 16
    uint32_t meta_width; // in tiles
    uint32_t meta_height;
    bool is_affine;
    bool has_screen_blocks;
    bool is_packed[TRW_PART_COUNT];

    // What a writer must keep true. Those that are not there are empty.
    trw_span size_span, entries_span, tiles_span, total_span;

    size_t arrays[TRW_PART_COUNT]; // their places among the file's, or TRW_ABSENT
    bool has_arrays;
} trw_heading;

// Gives the name without the end that tells its part, which is TRW_PART_COUNT if there is none.
const char *trw_split_part(trw_task *task, const char *name, trw_part *part);

// One line of a comment, without the marks and space before it.
typedef struct trw_comment_line {
    trw_bytes text; // up to the end of the comment
    trw_span span;
    size_t number;
} trw_comment_line;

// Stands before the first line.
trw_comment_line trw_first_comment_line(const trw_token *comment);
bool trw_next_line(trw_comment_line *line);

// Whether the line names Usenti or grit as the exporter.
bool trw_is_credit(const trw_comment_line *line);
// Whether the line is the first of a heading.
bool trw_read_size_line(trw_task *task, const trw_comment_line *line, trw_heading *heading);
void trw_read_heading_line(const trw_comment_line *line, trw_heading *heading);

#endif
