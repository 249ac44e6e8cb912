// A CPK's tables while members are added and removed. A table that grows pushes on what follows it,
// since some tools count the files' offsets from where the first table lies.

#ifndef TRW_FORMAT_PLATINUM_CPK_CHUNKS_H
#define TRW_FORMAT_PLATINUM_CPK_CHUNKS_H

#include "format/platinum/cpk_layout.h"
#include "format/platinum/utf_rows.h"
#include "tree/relist.h"

typedef enum trw_cpk_chunk_kind {
    TRW_CPK_NAMES,
    TRW_CPK_IDS,
    TRW_CPK_DATES,
    TRW_CPK_CHUNK_COUNT,
} trw_cpk_chunk_kind;

typedef struct trw_cpk_chunk {
    uint64_t offset; // 0 if the archive has none
    uint64_t room;   // with its header and its padding
    uint64_t new_room;
    trw_utf_rows table;
} trw_cpk_chunk;

typedef struct trw_cpk_shift {
    uint64_t from;   // what lay here or later has moved
    uint64_t growth; // it wraps
} trw_cpk_shift;

typedef struct trw_cpk_relister {
    trw_task *task;
    const trw_file *file;
    const trw_cpk *cpk;
    trw_edit *edit;
    const trw_relisting *change;
    trw_utf_table header; // a copy
    trw_cpk_chunk chunks[TRW_CPK_CHUNK_COUNT];
    TRW_LIST(trw_cpk_shift) shifts;
} trw_cpk_relister;

uint64_t trw_cpk_setting(const trw_cpk_relister *job, const char *name);
// Where what lay at `offset` comes to lie, by the changes so far.
uint64_t trw_cpk_shifted(const trw_cpk_relister *job, uint64_t offset);

TRW_MUST_USE bool trw_cpk_read_chunks(trw_cpk_relister *job);
// Once the tables have their rows, though not yet their offsets.
TRW_MUST_USE bool trw_cpk_make_room_for_chunks(trw_cpk_relister *job);
// With the header, which gets their places and sizes.
TRW_MUST_USE bool trw_cpk_store_chunks(trw_cpk_relister *job);

#endif
