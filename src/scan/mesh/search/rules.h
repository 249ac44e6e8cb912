// Turns the search's winners into a layout's rules. The same commands may carry several kinds of
// batch, so the search runs again on those that its winner does not fit, and looks for a number in
// their headers that tells strips from lists.

#ifndef TRW_SCAN_MESH_SEARCH_RULES_H
#define TRW_SCAN_MESH_SEARCH_RULES_H

#include "scan/mesh/search/usual_reading.h"

// Adds rules, in `task`, for those of a layout's batches that its rules do not yet read. The lists
// that it needs meanwhile go in `scratch`.
void trw_infer_rules(trw_task *task, trw_task *scratch, trw_sample *sample,
                     trw_usual_reading *usual, const trw_batch_list *batches, trw_rules *rules);

#endif
