// Adds a file to all of a volume's directory trees at once, or removes one. Only the trees in
// memory change.

#ifndef TRW_FORMAT_DISC_TREE_CHANGES_H
#define TRW_FORMAT_DISC_TREE_CHANGES_H

#include "format/disc/iso9660.h"
#include "format/disc/record_index.h"

// ISO 9660's own comes first.
typedef TRW_LIST(trw_record_index *) trw_directory_trees;

// Refuses trees that are damaged.
TRW_MUST_USE bool trw_prepare_trees(trw_task *task, const trw_directory_trees *trees);

// With any folders on its path that are new. `place` may be filled in later.
bool trw_add_to_trees(trw_task *task, const trw_directory_trees *trees, const char *path,
                      const trw_range *place);
// `record` is the offset of its ISO 9660 record.
bool trw_remove_from_trees(trw_task *task, const trw_directory_trees *trees, uint64_t record);

#endif
