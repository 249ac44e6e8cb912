// The tables of an LY2.

#ifndef TRW_FORMAT_PLATINUM_LY2_LAYOUT_H
#define TRW_FORMAT_PLATINUM_LY2_LAYOUT_H

#include "format/platinum/platinum.h"

enum { TRW_LY2_KIND_SIZE = 20, TRW_LY2_INSTANCE_SIZE = 40, TRW_LY2_TURN_STEPS = 256 };

typedef struct trw_prop_kind {
    const char *name; // such as "ba0012"
    trw_reader instances;
} trw_prop_kind;

// The state of an open file. In its model, each instance is an object with no parent, in order.
typedef struct trw_ly2 {
    TRW_LIST(trw_prop_kind) kinds;
    uint64_t instance_count;
} trw_ly2;

#endif
