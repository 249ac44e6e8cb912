#include "codec/vif.h"

#include <inttypes.h>

enum {
    UNPACK_MASKED = 0x10,
    UNPACK_5551 = 0x6F,
    UNPACK_UNSIGNED = 0x4000,
    UNPACK_RELATIVE = 0x8000,
    MASK_ROWS = 4,
};

static const char *const NAMES[TRW_VIF_UNPACK + 1] = {
    [TRW_VIF_NOP] = "NOP",           [TRW_VIF_STCYCL] = "STCYCL",     [TRW_VIF_OFFSET] = "OFFSET",
    [TRW_VIF_BASE] = "BASE",         [TRW_VIF_ITOP] = "ITOP",         [TRW_VIF_STMOD] = "STMOD",
    [TRW_VIF_MSKPATH3] = "MSKPATH3", [TRW_VIF_MARK] = "MARK",         [TRW_VIF_FLUSHE] = "FLUSHE",
    [TRW_VIF_FLUSH] = "FLUSH",       [TRW_VIF_FLUSHA] = "FLUSHA",     [TRW_VIF_MSCAL] = "MSCAL",
    [TRW_VIF_MSCALF] = "MSCALF",     [TRW_VIF_MSCNT] = "MSCNT",       [TRW_VIF_STMASK] = "STMASK",
    [TRW_VIF_STROW] = "STROW",       [TRW_VIF_STCOL] = "STCOL",       [TRW_VIF_MPG] = "MPG",
    [TRW_VIF_DIRECT] = "DIRECT",     [TRW_VIF_DIRECTHL] = "DIRECTHL", [TRW_VIF_UNPACK] = "UNPACK",
};

// Counts of zero stand for the first number that their field cannot hold.
static uint32_t or_most(uint32_t count, uint32_t most)
{
    return count ? count : most;
}

static bool decode_unpack(const trw_vif *vif, unsigned code, trw_vif_command *unpack)
{
    unpack->type = (uint8_t)(code & ~(unsigned)UNPACK_MASKED);
    bool is_5551 = unpack->type == UNPACK_5551;
    if ((code & 3) == 3 && !is_5551)
        return false;
    unpack->lane_count = (uint8_t)((code >> 2 & 3) + 1);
    unpack->bits = (uint8_t)(is_5551 ? 5 : 32 >> (code & 3));
    unpack->is_masked = code & UNPACK_MASKED;
    unpack->is_unsigned = unpack->immediate & UNPACK_UNSIGNED;
    unpack->is_relative = unpack->immediate & UNPACK_RELATIVE;
    unpack->address = unpack->immediate % TRW_VU_ROWS;

    unsigned count = or_most(unpack->number, TRW_VIF_MAX_ROWS);
    unpack->row_count = (uint16_t)count;
    unsigned stored = vif->cycle_length;
    if (stored < vif->write_length)
        count = stored * (count / vif->write_length) + TRW_MIN(count % vif->write_length, stored);
    unpack->data_count = (uint16_t)count;
    unsigned element_bits = is_5551 ? 16U : (unsigned)unpack->lane_count * unpack->bits;
    unpack->size = (count * element_bits + 31) / 32 * 4;
    return true;
}

bool trw_vif_decode(const trw_vif *vif, uint32_t word, trw_vif_command *command)
{
    unsigned code = word >> 24 & 0x7F;
    *command = (trw_vif_command){.code = (trw_vif_code)TRW_MIN(code, TRW_VIF_UNPACK),
                                 .immediate = (uint16_t)word,
                                 .number = (uint8_t)(word >> 16)};
    switch (command->code) {
    case TRW_VIF_UNPACK:
        return decode_unpack(vif, code, command);
    case TRW_VIF_STMASK:
        command->size = sizeof vif->mask;
        return true;
    case TRW_VIF_STROW:
    case TRW_VIF_STCOL:
        command->size = TRW_QUADWORD;
        return true;
    case TRW_VIF_MPG:
        command->size = 8 * or_most(command->number, 256);
        return true;
    case TRW_VIF_DIRECT:
    case TRW_VIF_DIRECTHL:
        command->size = TRW_QUADWORD * or_most(command->immediate, 65536);
        return true;
    default:
        return NAMES[code] != NULL;
    }
}

static trw_quadword quadword_at(const uint8_t *at)
{
    return (trw_quadword){{trw_le32(at), trw_le32(at + 4), trw_le32(at + 8), trw_le32(at + 12)}};
}

void trw_vif_obey(trw_vif *vif, const trw_vif_command *command)
{
    switch (command->code) {
    case TRW_VIF_STCYCL:
        vif->cycle_length = command->immediate & 0xFF;
        vif->write_length = (uint16_t)or_most(command->immediate >> 8, 256);
        break;
    case TRW_VIF_ITOP:
        vif->itop = command->immediate % TRW_VU_ROWS;
        break;
    case TRW_VIF_STMOD: // the fourth mode is not defined
        vif->mode = (trw_vif_mode)((command->immediate & 3) % 3);
        break;
    case TRW_VIF_STMASK:
        vif->mask = trw_le32(command->data);
        break;
    case TRW_VIF_STROW:
        vif->row = quadword_at(command->data);
        break;
    case TRW_VIF_STCOL:
        vif->column = quadword_at(command->data);
        break;
    default:
        break;
    }
}

bool trw_vif_read(trw_reader *packet, trw_vif *vif, trw_vif_command *command)
{
    uint32_t word = trw_read_u32(packet, "VIF command");
    bool is_valid = trw_vif_decode(vif, word, command);
    if (!trw_require(packet, is_valid, "0x%02" PRIx32 " is no VIF command", word >> 24))
        return false;
    if (command->size > 0)
        command->data = trw_read_array(packet, command->size, 1, NAMES[command->code]);
    if (!trw_reader_ok(packet))
        return false;
    trw_vif_obey(vif, command);
    return true;
}

trw_vif_origin trw_vif_origin_of(const trw_vif *vif, const trw_vif_command *unpack, unsigned index,
                                 unsigned lane)
{
    unsigned step = index % vif->write_length;
    unsigned shift = 8 * TRW_MIN(step, MASK_ROWS - 1) + 2 * lane;
    trw_vif_origin origin = unpack->is_masked ? vif->mask >> shift & 3 : TRW_VIF_FROM_DATA;
    bool has_data =
        step < vif->cycle_length && (lane < unpack->lane_count || unpack->lane_count == 1);
    return origin == TRW_VIF_FROM_DATA && !has_data ? TRW_VIF_KEPT : origin;
}

// Inlined for each width, so that the loop holds no choice.
static inline void widen_as(const trw_vif_command *unpack, size_t size, size_t lane_count,
                            trw_quadword *rows)
{
    uint32_t sign = unpack->is_unsigned || size == 4 ? 0 : 1U << (8 * size - 1);
    const uint8_t *at = unpack->data;
    for (size_t i = 0, count = unpack->data_count; i < count; i++) {
        trw_quadword row = {{0}};
        for (size_t lane = 0; lane < lane_count; lane++, at += size)
            row.lanes[lane] = ((uint32_t)trw_number_at(at, size, false) ^ sign) - sign;
        rows[i] = row;
    }
}

static void widen(const trw_vif_command *unpack, trw_quadword *rows)
{
    // The commonest types get loops of their own, with a constant number of lanes.
    if (unpack->bits == 32 && unpack->lane_count == 4)
        widen_as(unpack, 4, 4, rows);
    else if (unpack->bits == 32 && unpack->lane_count == 3)
        widen_as(unpack, 4, 3, rows);
    else if (unpack->bits == 8 && unpack->lane_count == 4)
        widen_as(unpack, 1, 4, rows);
    else if (unpack->bits == 32)
        widen_as(unpack, 4, unpack->lane_count, rows);
    else if (unpack->bits == 16)
        widen_as(unpack, 2, unpack->lane_count, rows);
    else if (unpack->bits == 8)
        widen_as(unpack, 1, unpack->lane_count, rows);
    for (size_t i = 0; unpack->type == UNPACK_5551 && i < unpack->data_count; i++) {
        uint32_t word = trw_le16(unpack->data + 2 * i);
        rows[i] = (trw_quadword){
            {(word & 31) << 3, (word >> 5 & 31) << 3, (word >> 10 & 31) << 3, word >> 15 << 7}};
    }
    for (size_t i = 0; unpack->lane_count == 1 && i < unpack->data_count; i++)
        rows[i].lanes[1] = rows[i].lanes[2] = rows[i].lanes[3] = rows[i].lanes[0];
}

// Moves each element to its row, last first, where the cycle fills rows between them.
static void spread(const trw_vif *vif, const trw_vif_command *unpack, trw_quadword *rows)
{
    size_t element = unpack->data_count;
    for (size_t i = unpack->row_count; i-- > 0;)
        rows[i] = i % vif->write_length < vif->cycle_length ? rows[--element] : (trw_quadword){{0}};
}

static uint32_t finish_lane(trw_vif *vif, trw_vif_origin origin, unsigned step, unsigned lane,
                            uint32_t value)
{
    switch (origin) {
    case TRW_VIF_FROM_DATA:
        if (vif->mode != TRW_VIF_PLAIN)
            value += vif->row.lanes[lane];
        if (vif->mode == TRW_VIF_ACCUMULATE)
            vif->row.lanes[lane] = value;
        return value;
    case TRW_VIF_FROM_ROW:
        return vif->row.lanes[lane];
    case TRW_VIF_FROM_COLUMN:
        return vif->column.lanes[TRW_MIN(step, MASK_ROWS - 1)];
    default:
        return 0;
    }
}

void trw_vif_unpack(trw_vif *vif, const trw_vif_command *unpack, trw_quadword *rows)
{
    widen(unpack, rows);
    if (unpack->data_count < unpack->row_count)
        spread(vif, unpack, rows);
    if (!unpack->is_masked && vif->mode == TRW_VIF_PLAIN)
        return;
    for (unsigned i = 0; i < unpack->row_count; i++) {
        for (unsigned lane = 0; lane < TRW_LANES; lane++)
            rows[i].lanes[lane] = finish_lane(vif, trw_vif_origin_of(vif, unpack, i, lane),
                                              i % vif->write_length, lane, rows[i].lanes[lane]);
    }
}
