// The directories of one volume descriptor: ISO 9660's own, or Joliet's, with long names for the
// same files.

#ifndef TRW_FORMAT_DISC_ISO_TREE_H
#define TRW_FORMAT_DISC_ISO_TREE_H

#include "format/disc/iso9660.h"
#include "format/disc/record_index.h"

typedef struct trw_iso_tree {
    uint64_t descriptor; // its sector
    size_t letter_size;
    trw_record_index files;
} trw_iso_tree;

typedef TRW_LIST(trw_iso_tree) trw_iso_trees;

// Adds those of the supplementary descriptors, after the primary one's if `with_primary`. A
// directory that is damaged is left out.
bool trw_read_iso_trees(trw_task *task, const trw_source *data, const trw_volume *volume,
                        bool with_primary, trw_iso_trees *trees);

#endif
