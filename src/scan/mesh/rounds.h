// Chains are gathered until they fill a round. Then each of the round's layouts gets its rules, and
// the chains that those rules read become finds. So memory does not grow with the file.

#ifndef TRW_SCAN_MESH_ROUNDS_H
#define TRW_SCAN_MESH_ROUNDS_H

#include "scan/finder.h"
#include "scan/mesh/search/usual_reading.h"

// Gives a reading for a file that has too few vertices to decide by itself, or one of no weight.
typedef trw_usual_reading trw_reading_lender(trw_task *task, const trw_node *node);

// The hooks of a finder. `lend` may be NULL.
void trw_begin_mesh_search(trw_scanner *scanner, trw_reading_lender *lend);
void trw_visit_unpack(trw_scanner *scanner, uint64_t offset);
void trw_end_mesh_search(trw_scanner *scanner);

// Of a search that has ended.
trw_usual_reading trw_usual_reading_of(const trw_scanner *scanner);

#endif
