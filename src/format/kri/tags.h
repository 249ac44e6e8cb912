// The three-letter tags in The Mark of Kri's data. Nothing is known of the headers that they open,
// so they only say where something starts, and what it is.

#ifndef TRW_FORMAT_KRI_TAGS_H
#define TRW_FORMAT_KRI_TAGS_H

#include "base/source.h"

typedef enum trw_kri_kind {
    TRW_KRI_PST, // a level's terrain
    TRW_KRI_PSR, // a piece of that
    TRW_KRI_MOD, // a model
    TRW_KRI_BLS, // bare vertices
} trw_kri_kind;

typedef struct trw_kri_tag {
    trw_kri_kind kind;
    uint64_t offset;
} trw_kri_tag;

typedef TRW_LIST(trw_kri_tag) trw_kri_tags;

// Those in the first `size` bytes that are aligned as the game aligns them, in order.
TRW_MUST_USE bool trw_kri_find_tags(trw_task *task, const trw_source *source, uint64_t size,
                                    trw_kri_tags *tags);

const char *trw_kri_kind_name(trw_kri_kind kind);

#endif
