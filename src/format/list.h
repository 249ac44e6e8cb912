// The top of this room: every format and finder that Trowel has.

#ifndef TRW_FORMAT_LIST_H
#define TRW_FORMAT_LIST_H

#include "tree/registry.h"

extern const trw_registry trw_all_formats;

#endif
