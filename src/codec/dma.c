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

static bool stop(trw_dma_chain *chain, const char *fault)
{
    chain->has_ended = true;
    chain->fault = fault;
    return false;
}

static bool holds(const trw_dma_chain *chain, int64_t position, size_t size)
{
    return position >= 0 && trw_fits((uint64_t)position, size, chain->memory.size);
}

bool trw_dma_next(trw_dma_chain *chain, trw_dma_transfer *transfer)
{
    if (chain->has_ended)
        return false;
    if (!holds(chain, chain->next_tag, TRW_QUADWORD))
        return stop(chain, "a DMA tag lies outside the data");
    // Calls may visit a tag again, but not more often than there are bytes.
    if (++chain->tag_count > chain->memory.size)
        return stop(chain, "the DMA chain never ends");

    size_t position = (size_t)chain->next_tag;
    trw_dma_tag tag = trw_dma_tag_at(chain->memory.data + position);
    int64_t target = trw_dma_resolve(chain->addressing, tag.address);
    int64_t after = chain->next_tag + TRW_QUADWORD;
    bool is_elsewhere = trw_dma_refers(tag.kind);
    int64_t payload = is_elsewhere && tag.size > 0 ? target : after;
    if (!holds(chain, payload, tag.size))
        return stop(chain, "a DMA tag's payload lies outside the data");
    *transfer = (trw_dma_transfer){tag, position, (size_t)payload};

    after += is_elsewhere ? 0 : tag.size;
    if (tag.kind == TRW_DMA_CALL) {
        if (chain->depth == TRW_DMA_STACK_DEPTH)
            return stop(chain, "DMA calls nest more than two deep");
        chain->stack[chain->depth++] = (size_t)after;
    }
    if (tag.kind == TRW_DMA_RET && chain->depth > 0)
        after = (int64_t)chain->stack[--chain->depth];
    else if (tag.kind == TRW_DMA_RET || tag.kind == TRW_DMA_END || tag.kind == TRW_DMA_REFE)
        chain->has_ended = true;
    chain->next_tag = tag.kind == TRW_DMA_NEXT || tag.kind == TRW_DMA_CALL ? target : after;
    return true;
}
