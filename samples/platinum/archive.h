// The archives that Metal Gear Rising comes in.

#ifndef SAMPLES_PLATINUM_ARCHIVE_H
#define SAMPLES_PLATINUM_ARCHIVE_H

#include "samples.h"

// With the game's own alignment, and a hash table.
trw_bytes make_dat(trw_task *task, const sample *members, size_t count, bool big_endian);

typedef enum cpk_style {
    CPK_PLAIN,    // with the table of names before the content
    CPK_RISING,   // masked, with the names last, and compressed with zeros for the magic
    CPK_NAMELESS, // compressed
} cpk_style;

trw_bytes make_cpk(trw_task *task, const sample *members, size_t count, cpk_style style);

// `bytes` are more than 256.
trw_bytes make_crilayla(trw_task *task, trw_bytes bytes, bool has_magic);

#endif
