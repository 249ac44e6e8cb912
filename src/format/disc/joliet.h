// Joliet: a second set of directories, with long names, for the same files.

#ifndef TRW_FORMAT_DISC_JOLIET_H
#define TRW_FORMAT_DISC_JOLIET_H

#include "base/map.h"
#include "format/disc/iso9660.h"

// What else on a disc says where its files lie.
typedef struct trw_other_directories {
    TRW_LIST(uint64_t) descriptors; // the sectors of the last layer's supplementary ones
    trw_map records;                // from trw_extent_key to a record's offset in the track's data
    bool has_udf;
} trw_other_directories;

// A directory that is damaged is left out.
TRW_MUST_USE bool trw_find_other_directories(trw_task *task, const trw_disc *disc,
                                             trw_other_directories *others);

static inline uint64_t trw_extent_key(uint64_t sector, uint64_t size)
{
    return sector << 32 | size;
}

#endif
