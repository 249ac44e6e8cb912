// Boyer and Moore's vote, in one pass: if more than half of the values are one, that is the leader.

#ifndef TRW_FIT_PICTURE_VOTE_H
#define TRW_FIT_PICTURE_VOTE_H

#include "base/basics.h"

typedef struct trw_vote {
    uint32_t leader;
    size_t lead;
    size_t total;
} trw_vote;

static inline void trw_add_vote(trw_vote *vote, uint32_t value)
{
    if (vote->lead == 0)
        vote->leader = value;
    vote->lead = vote->leader == value ? vote->lead + 1 : vote->lead - 1;
    vote->total++;
}

#endif
