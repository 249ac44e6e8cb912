// A chain: packets that follow one another, walked in file order from a guessed start.

#ifndef TRW_SCAN_MESH_CHAIN_H
#define TRW_SCAN_MESH_CHAIN_H

#include "codec/vif.h"
#include "scan/scan.h"
#include "scan/window.h"

enum { TRW_STRONG_CHAIN = 46 }; // evidence that chance does not give in many gigabytes

// An UNPACK, with the registers as it found them.
typedef struct trw_upload {
    trw_vif vif;
    trw_vif_command command; // without its data
    uint64_t offset;         // of the data
    uint64_t tag_offset;     // of a reference
    uint32_t tag_address;
    bool is_reference;
    bool is_lost; // a reference that leads nowhere
    bool ends_batch;
    uint16_t itop; // when its batch ended; 0 if never set
} trw_upload;

typedef struct trw_chain {
    uint64_t offset;
    uint64_t first_tag; // where the first DMA tag is, if there is one
    uint64_t end;       // of its commands
    uint64_t data_end;  // of the referenced data that follows them
    int evidence;       // that it is no accident, roughly in bits
    TRW_LIST(trw_upload) uploads;
} trw_chain;

// Where the section that holds an offset starts, or the range if there is none.
uint64_t trw_section_start(const trw_scan_request *request, uint64_t offset);

// Where the chain starts whose UNPACK lies at `seed`: at or after `floor`.
uint64_t trw_find_chain_start(trw_window *window, const trw_scan_request *request, uint64_t seed,
                              uint64_t floor);

// Fills in the chain, reusing its list, which lives in the
// window's task.
void trw_walk_chain(trw_window *window, const trw_scan_request *request, uint64_t offset,
                    trw_chain *chain);

// ---- references.c ----

// Works out what the addresses in the chain's references count, and gives each its offset.
void trw_resolve_references(trw_window *window, const trw_scan_request *request, trw_chain *chain);

#endif
