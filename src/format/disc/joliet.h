// Joliet: a second set of directories, with long names, for the same files.

#ifndef TRW_FORMAT_DISC_JOLIET_H
#define TRW_FORMAT_DISC_JOLIET_H

#include "format/disc/iso9660.h"
#include "format/disc/record_index.h"

// The tree of a supplementary descriptor.
typedef struct trw_joliet {
    uint64_t descriptor; // its sector
    trw_record_index files;
} trw_joliet;

typedef TRW_LIST(trw_joliet) trw_joliets;

// A directory that is damaged is left out.
bool trw_read_joliet(trw_task *task, const trw_source *data, const trw_volume *volume,
                     trw_joliets *trees);

#endif
