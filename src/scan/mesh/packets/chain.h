// A chain: VIF commands and DMA tags that follow one another in the file.

#ifndef TRW_SCAN_MESH_PACKETS_CHAIN_H
#define TRW_SCAN_MESH_PACKETS_CHAIN_H

#include "base/task.h"
#include "codec/vif.h"

enum { TRW_STRONG_CHAIN = 46 }; // evidence that chance does not give in many gigabytes

// An UNPACK, with the registers as it found them.
typedef struct trw_vif_upload {
    trw_vif vif;
    trw_vif_command command; // without its data
    uint64_t offset;         // of the data
    uint64_t tag_offset;     // of a reference
    uint32_t tag_address;
    bool is_reference;
    bool is_unresolved; // a reference that leads nowhere
    bool ends_batch;
    uint16_t itop; // when its batch ended; 0 if never set
} trw_vif_upload;

// What the addresses in a chain's references count.
typedef struct trw_chain_addressing {
    trw_dma_addressing addressing;
    bool is_from_tag; // each address counts from its own tag
} trw_chain_addressing;

typedef struct trw_chain {
    uint64_t offset;
    uint64_t first_tag; // where the first DMA tag is, if there is one
    uint64_t end;       // of its commands
    uint64_t data_end;  // of the referenced data that follows them
    int evidence;       // that it is no accident, roughly in bits
    TRW_LIST(trw_vif_upload) uploads;
} trw_chain;

#endif
