// The PlayStation 2's DMA chains: tags that say which bytes go to the VIF, and in what order.
//
// Hardware wants tags on 16-byte boundaries and addresses in RAM. A file is not yet in RAM, so here
// a chain starts at any byte, and its addresses count in any unit from any origin.

#ifndef TRW_CODEC_DMA_H
#define TRW_CODEC_DMA_H

#include "base/basics.h"

enum {
    TRW_QUADWORD = 16,
    TRW_DMA_COMMANDS_AT = 8, // a tag's second half is two VIF commands, sent before its payload
};

typedef enum trw_dma_kind { // payload   next tag
    TRW_DMA_REFE,           // address   none
    TRW_DMA_CNT,            // follows   after the payload
    TRW_DMA_NEXT,           // follows   address
    TRW_DMA_REF,            // address   after this one
    TRW_DMA_REFS,           // address   after this one
    TRW_DMA_CALL,           // follows   address; a ret comes back to after the payload
    TRW_DMA_RET,            // follows   after the last call, or none
    TRW_DMA_END,            // follows   none
} trw_dma_kind;

typedef struct trw_dma_tag {
    trw_dma_kind kind;
    uint32_t size; // of the payload, in bytes
    uint32_t address;
    bool is_plain; // no unused, priority or interrupt bit is set, as in every file seen
} trw_dma_tag;

// Decodes the first 8 bytes of a tag.
trw_dma_tag trw_dma_tag_at(const uint8_t *at);

static inline bool trw_dma_refers(trw_dma_kind kind)
{
    return kind == TRW_DMA_REFE || kind == TRW_DMA_REF || kind == TRW_DMA_REFS;
}

// An address stands for the byte at origin + unit * (address & mask).
typedef struct trw_dma_addressing {
    int64_t origin;
    uint32_t unit;
    uint32_t mask;
} trw_dma_addressing;

// In a dump of RAM, which also shows at its uncached addresses.
#define TRW_DMA_IN_RAM ((trw_dma_addressing){0, 1, 0x01FFFFFF})

// Negative, or past the end, if the address leads nowhere.
static inline int64_t trw_dma_resolve(trw_dma_addressing addressing, uint32_t address)
{
    return addressing.origin + (int64_t)addressing.unit * (address & addressing.mask);
}

#endif
