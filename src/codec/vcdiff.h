// Patches in VCDIFF (RFC 3284), with the checksums that xdelta3 adds.

#ifndef TRW_CODEC_VCDIFF_H
#define TRW_CODEC_VCDIFF_H

#include "base/source.h"

typedef TRW_LIST(trw_range) trw_moved_ranges;

// What turns `old` into `new`, in the task's memory. Data that has only moved is copied from `old`,
// so the patch holds little but the edit. In a large file a short stretch is found only if `moved`
// has it, whose sources are not looked at. `new` is read once, in order. NULL on failure.
TRW_MUST_USE const trw_source *trw_vcdiff_make(trw_task *task, const trw_source *old,
                                               const trw_source *new,
                                               const trw_moved_ranges *moved);

#endif
