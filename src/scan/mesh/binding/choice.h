// Chooses the pictures of the chains between two banks.

#ifndef TRW_SCAN_MESH_BINDING_CHOICE_H
#define TRW_SCAN_MESH_BINDING_CHOICE_H

#include "scan/mesh/binding/proposals.h"

// From one of its batches on, a chain shows a picture, or none if the slot has none.
typedef struct trw_choice {
    trw_mapped_chain *chain;
    size_t batch;
    trw_slot slot;
} trw_choice;

typedef TRW_LIST(trw_choice) trw_choices;

// Appends, in the order of the chains. Gives false, with nothing appended, if no numbers are
// convincing.
bool trw_choose_by_numbers(trw_task *task, const trw_chain_group *group, trw_choices *choices);
// Whether the chains may all show one picture. Many must show by their UVs that they do.
bool trw_may_all_show(trw_task *task, trw_chain_span chains, const trw_slot *slot);

#endif
