// Lemmings DS level (.lds).

#ifndef TRW_FORMAT_LEMMINGS_LEVEL_H
#define TRW_FORMAT_LEMMINGS_LEVEL_H

#include "tree/format.h"

extern const trw_format trw_format_lemmings_level;

#endif
