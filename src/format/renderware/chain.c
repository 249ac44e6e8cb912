#include "format/renderware/chain.h"

#include <inttypes.h>

typedef struct walker {
    trw_rw_chain *chain;
    trw_vif vif;
    uint32_t overlap;
    uint32_t wanted, found; // vertices
    trw_rw_batch batch;     // that is being filled
    uint32_t lengths[TRW_RW_ATTRIBUTES];
} walker;

static bool is_known(uint16_t address, uint8_t type)
{
    static const uint8_t types[TRW_RW_ATTRIBUTES][4] = {
        {TRW_RW_3_FLOATS, TRW_RW_4_FLOATS, TRW_RW_4_SHORTS},
        {TRW_RW_2_FLOATS, TRW_RW_4_FLOATS, TRW_RW_2_SHORTS, TRW_RW_4_SHORTS},
        {TRW_RW_4_BYTES, TRW_RW_4_SHORTS},
        {TRW_RW_3_BYTES, TRW_RW_4_BYTES},
        {TRW_RW_4_FLOATS},
    };
    return address < TRW_RW_ATTRIBUTES && memchr(types[address], type, sizeof *types);
}

static void take_array(walker *walk, const trw_reader *from, const trw_vif_command *unpack,
                       bool is_behind_ref)
{
    trw_rw_chain *chain = walk->chain;
    if (!is_known(unpack->address, unpack->type)) {
        chain->has_other_arrays = true;
        return;
    }
    trw_rw_array *array = &chain->arrays[unpack->address];
    if (chain->batches.count == 0) {
        *array = (trw_rw_array){unpack->type, (uint8_t)(unpack->lane_count * unpack->bits / 8),
                                unpack->immediate, is_behind_ref};
        chain->cycle = (uint16_t)(walk->vif.write_length << 8 | (walk->vif.cycle_length & 0xFF));
    }
    trw_require(from, array->type == unpack->type, "the first batch has no such array");
    walk->batch.data[unpack->address] = unpack->data;
    walk->lengths[unpack->address] = unpack->data_count;
}

static void end_batch(walker *walk, const trw_reader *from)
{
    trw_rw_chain *chain = walk->chain;
    if (!chain->arrays[TRW_RW_POSITION].type) {
        trw_set_failure(from->task, TROWEL_UNSUPPORTED,
                        "the batch that ends at 0x%" PRIx64
                        " has its positions in a form that is not known",
                        trw_reader_offset(from));
        return;
    }
    uint32_t repeated = chain->batches.count > 0 ? walk->overlap : 0;
    trw_rw_batch batch = walk->batch;
    batch.first = walk->found - TRW_MIN(repeated, walk->found);
    batch.count = TRW_MIN(walk->vif.itop, walk->wanted - batch.first);
    for (size_t i = 0; i < TRW_RW_ATTRIBUTES; i++)
        trw_require(from, !chain->arrays[i].type || walk->lengths[i] >= batch.count,
                    "the batch has %" PRIu32 " vertices, and its array %zu only %" PRIu32,
                    batch.count, i, walk->lengths[i]);
    if (batch.count > repeated && trw_append(from->task, &chain->batches, batch))
        walk->found = batch.first + batch.count;
    memset(walk->lengths, 0, sizeof walk->lengths);
}

// A command in a tag has its data in the tag's payload.
static void run_command(walker *walk, trw_reader *commands, trw_reader *payload, bool is_ref)
{
    trw_vif_command command;
    uint32_t word = trw_read_u32(commands, "VIF command");
    if (!trw_require(commands, trw_vif_decode(&walk->vif, word, &command),
                     "0x%08" PRIx32 " is none", word))
        return;
    if (command.size > 0 && !(command.data = trw_read_array(payload, command.size, 1, "VIF data")))
        return;
    if (command.code == TRW_VIF_UNPACK)
        take_array(walk, payload, &command, is_ref);
    else if (trw_vif_starts_program(command.code))
        end_batch(walk, commands);
    else
        trw_vif_obey(&walk->vif, &command);
}

bool trw_rw_read_chain(trw_reader bytes, bool is_strip, uint32_t vertex_count, trw_rw_chain *chain)
{
    walker walk = {chain, TRW_VIF_AT_RESET, is_strip ? TRW_RW_STRIP_OVERLAP : 0,
                   .wanted = vertex_count};
    for (bool is_last = false; !is_last;) {
        const uint8_t *at = trw_read_array(&bytes, TRW_DMA_COMMANDS_AT, 1, "DMA tag");
        if (!at)
            return false;
        trw_dma_tag tag = trw_dma_tag_at(at);
        is_last = tag.kind == TRW_DMA_RET || tag.kind == TRW_DMA_END;
        bool is_ref = tag.kind == TRW_DMA_REF;
        trw_require(&bytes, is_last || is_ref || tag.kind == TRW_DMA_CNT,
                    "kind %d has no place here", (int)tag.kind);
        trw_reader commands = trw_read_part(&bytes, TRW_QUADWORD - TRW_DMA_COMMANDS_AT, "DMA tag");
        trw_reader payload = is_ref ? trw_reader_table(&bytes, (uint64_t)TRW_QUADWORD * tag.address,
                                                       tag.size, 1, "array")
                                    : trw_read_part(&bytes, tag.size, "DMA data");
        while (trw_reader_left(&commands) > 0 && trw_reader_ok(&bytes))
            run_command(&walk, &commands, &payload, is_ref);
        // What follows an array behind a ref is padding, or the start of another array.
        while (!is_ref && trw_reader_left(&payload) > 0 && trw_reader_ok(&bytes))
            run_command(&walk, &payload, &payload, false);
    }
    return trw_require(&bytes, walk.found == vertex_count,
                       "the chain ends after %" PRIu32 " of the piece's %" PRIu32 " vertices",
                       walk.found, vertex_count);
}
