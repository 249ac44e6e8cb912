#include "codec/dma.h"

#include "base/endian.h"

static const uint32_t UNUSUAL_BITS = 0x8FFF0000;

trw_dma_tag trw_dma_tag_at(const uint8_t *at)
{
    uint32_t word = trw_le32(at);
    return (trw_dma_tag){.kind = (trw_dma_kind)(word >> 28 & 7),
                         .size = (word & 0xFFFF) * TRW_QUADWORD,
                         .address = trw_le32(at + 4),
                         .is_plain = !(word & UNUSUAL_BITS)};
}
