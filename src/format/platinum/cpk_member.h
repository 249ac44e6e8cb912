// Compressed members of a CPK, and such members as files of their own.

#ifndef TRW_FORMAT_PLATINUM_CPK_MEMBER_H
#define TRW_FORMAT_PLATINUM_CPK_MEMBER_H

#include "tree/format.h"

// For trw_format.unpack: a CRILAYLA member, which is unpacked only once more than its first bytes
// are read. Those hold the whole directory of a DTT, so finding its members costs nothing.
const trw_source *trw_unpack_on_demand(trw_task *task, const trw_file *file,
                                       const trw_entry *member);

#endif
