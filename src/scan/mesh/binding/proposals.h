// The ways in which a group of chains could be given pictures, each with the evidence of its
// numbers.

#ifndef TRW_SCAN_MESH_BINDING_PROPOSALS_H
#define TRW_SCAN_MESH_BINDING_PROPOSALS_H

#include "scan/mesh/binding/numbering.h"

typedef struct trw_offered_bank {
    trw_bank bank;
    float evidence;
} trw_offered_bank;

typedef struct trw_chain_group {
    trw_chain_span chains;
    const trw_source *source;
    uint64_t start; // of the bytes that may hold their tables
    uint64_t end;
    const trw_offered_bank *banks;
    size_t bank_count;
} trw_chain_group;

// A picture for each row.
typedef struct trw_proposal {
    const trw_rows *rows;
    const trw_bank *bank;
    int32_t *slots;
    float evidence;
} trw_proposal;

typedef TRW_LIST(trw_proposal) trw_proposals;

// No two give the same pictures.
trw_proposals trw_list_proposals(trw_task *task, const trw_chain_group *group);
// Rows with no fields. NULL on failure.
trw_rows *trw_row_for_each_chain(trw_task *task, trw_chain_span chains);

#endif
