// Crash Twinsanity: puts new keys into the pieces of a level's moving scenery.

#ifndef TRW_FORMAT_TWINSANITY_PIECES_WRITE_H
#define TRW_FORMAT_TWINSANITY_PIECES_WRITE_H

#include "format/twinsanity/draft.h"

TRW_MUST_USE bool trw_twin_write_pieces(trw_twin_draft *draft);

#endif
