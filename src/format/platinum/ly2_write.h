// Props that are moved, copied or deleted go back into an LY2.

#ifndef TRW_FORMAT_PLATINUM_LY2_WRITE_H
#define TRW_FORMAT_PLATINUM_LY2_WRITE_H

#include "tree/edit.h"

extern const trw_writer trw_ly2_writer;

#endif
