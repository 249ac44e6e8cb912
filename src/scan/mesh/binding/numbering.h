// The ways in which a field's value may lead to a picture of a bank.

#ifndef TRW_SCAN_MESH_BINDING_NUMBERING_H
#define TRW_SCAN_MESH_BINDING_NUMBERING_H

#include "scan/mesh/binding/columns.h"

// What a value leads to, if not to a slot.
enum { TRW_NO_PICTURE = -1, TRW_OUT_OF_RANGE = -2 };

typedef struct trw_numbering {
    trw_map slots;     // by value, plus 1; 0 is no picture
    bool is_for_words; // its values are too large for a smaller field
    float evidence;
    float bare_evidence; // if some value leads to no picture
} trw_numbering;

typedef TRW_LIST(trw_numbering) trw_numberings;

// From 0 and from 1; through a table of materials in the stretches; and by a name or an identifier
// that each picture's header has too.
trw_numberings trw_list_numberings(trw_task *task, const trw_bank *bank,
                                   const trw_stretches *stretches);

static inline int32_t trw_slot_for(const trw_numbering *numbering, uint32_t value, unsigned size)
{
    size_t found = trw_map_get(&numbering->slots, value);
    if (found != TRW_ABSENT)
        return (int32_t)found - 1;
    return value == UINT32_MAX >> (32 - 8 * size) ? TRW_NO_PICTURE : TRW_OUT_OF_RANGE;
}

#endif
