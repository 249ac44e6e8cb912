#include "format/ps2/transfer.h"

#include "base/endian.h"
#include "codec/dma.h"

enum {
    TEXFLUSH = 0x3F,
    BITBLTBUF = 0x50,
    TRXPOS = 0x51,
    TRXREG = 0x52,
    ADDRESS_AT = 8, // an entry is a value of 8 bytes, and then its register's address
    SETUP_SIZE = 3 * TRW_QUADWORD, // the other three registers, in any order

    GIF_IMAGE = 2,
    LAST_WORD_AT = 12,
    VIF_DIRECT = 0x50, // and DIRECTHL, 0x51
    MAX_FILLERS = 4,   // tags and commands before an image's own tag
    MAX_GAP = 192,     // from one transfer to the next one's TRXDIR
    LARGEST_SIDE = 2048,
    RAM_SIZE = 32 << 20,
    NO_FORMAT = 0xFF,
};

// ---- The registers ----

// Gives how many bytes before the TRXDIR entry belong to it.
static size_t read_setup(const uint8_t *trxdir, trw_transfer *transfer)
{
    size_t size = 0;
    transfer->format = (trw_gs_format)NO_FORMAT;
    transfer->width = transfer->height = 0;
    for (unsigned seen = 0; size < SETUP_SIZE; size += TRW_QUADWORD) {
        const uint8_t *entry = trxdir - size - TRW_QUADWORD;
        uint32_t address = trw_le32(entry + ADDRESS_AT);
        if (address < BITBLTBUF || address > TRXREG || seen >> (address - BITBLTBUF) & 1)
            break;
        seen |= 1U << (address - BITBLTBUF);
        if (address == BITBLTBUF) {
            transfer->format = (trw_gs_format)(entry[7] & 0x3F);
            transfer->has_address = true;
            transfer->base = trw_le16(entry + 4) & 0x3FFFU;
            transfer->buffer_width = entry[6] & 0x3FU;
        }
        if (address == TRXPOS) {
            transfer->x = trw_le16(entry + 4) & 0x7FFU;
            transfer->y = trw_le16(entry + 6) & 0x7FFU;
        }
        if (address == TRXREG) {
            transfer->width = trw_le32(entry);
            transfer->height = trw_le32(entry + 4);
        }
    }
    return size;
}

bool trw_starts_transfer(const uint8_t *at)
{
    if (trw_le32(at) != TRW_TRXDIR || trw_le64(at - ADDRESS_AT) != 0)
        return false;
    trw_transfer transfer;
    read_setup(at - ADDRESS_AT, &transfer);
    return transfer.width - 1 < LARGEST_SIDE && transfer.height - 1 < LARGEST_SIDE;
}

// ---- The pixels ----

static bool peek(const trw_transfer_reader *in, uint64_t offset, uint8_t quadword[TRW_QUADWORD])
{
    return trw_fits(offset, TRW_QUADWORD, in->source->size) &&
           trw_source_read(in->task, in->source, offset, quadword, TRW_QUADWORD);
}

uint32_t trw_image_tag_size(const uint8_t *tag)
{
    bool is_image = (tag[7] >> 2 & 3) == GIF_IMAGE && trw_le16(tag + 2) == 0 && tag[4] == 0;
    return is_image ? (trw_le16(tag) & 0x7FFFU) * TRW_QUADWORD : 0;
}

uint32_t trw_direct_size(const uint8_t *word)
{
    bool is_direct = (word[3] & 0x7E) == VIF_DIRECT && word[2] == 0;
    return is_direct ? trw_le16(word) * (uint32_t)TRW_QUADWORD : 0;
}

static bool is_filler(const uint8_t *quadword)
{
    trw_dma_tag tag = trw_dma_tag_at(quadword);
    return (tag.is_plain && tag.kind == TRW_DMA_CNT) ||
           trw_direct_size(quadword + LAST_WORD_AT) > 0 ||
           trw_le64(quadword + ADDRESS_AT) == TEXFLUSH ||
           (trw_le64(quadword) == 0 && trw_le64(quadword + ADDRESS_AT) == 0);
}

// The pixels follow their tag, unless a DMA tag or a VIF command for just that much comes between.
static bool place_part(const trw_transfer_reader *in, uint64_t *position, trw_range *part,
                       bool *is_unplaced)
{
    uint8_t next[TRW_QUADWORD];
    if (!peek(in, *position, next))
        return false;
    trw_dma_tag tag = trw_dma_tag_at(next);
    bool has_commands = trw_direct_size(next + LAST_WORD_AT) == part->size;
    bool is_tag = tag.is_plain && tag.size == part->size &&
                  (has_commands ||
                   (trw_le64(next + TRW_DMA_COMMANDS_AT) == 0 && tag.address % TRW_QUADWORD == 0 &&
                    (tag.kind != TRW_DMA_REFE || tag.address != 0)));
    if (is_tag || (has_commands && trw_le64(next) == 0))
        *position += TRW_QUADWORD;
    if (is_tag && trw_dma_refers(tag.kind)) {
        // What an address counts from is known only in RAM.
        *is_unplaced = in->source->size != RAM_SIZE;
        if (*is_unplaced) {
            part->offset = tag.address;
            return in->takes_unplaced;
        }
        part->offset = (uint64_t)trw_dma_resolve(TRW_DMA_IN_RAM, tag.address);
        return part->offset > 0 && trw_fits(part->offset, part->size, in->source->size);
    }
    part->offset = *position;
    *position += part->size;
    return *position <= in->source->size;
}

static bool add_part(const trw_transfer_reader *in, trw_transfer *transfer)
{
    uint64_t position = transfer->end;
    uint8_t tag[TRW_QUADWORD];
    for (int i = 0; i <= MAX_FILLERS && peek(in, position, tag); i++) {
        // A stream of VIF commands may be stored without the padding that aligns this one.
        if (trw_direct_size(tag) > 0) {
            position += 4;
            continue;
        }
        position += TRW_QUADWORD;
        trw_range part = {.size = trw_image_tag_size(tag)};
        if (part.size == 0 && is_filler(tag))
            continue;
        if (part.size == 0 || !place_part(in, &position, &part, &transfer->is_unplaced))
            return false;
        transfer->parts[transfer->part_count++] = part;
        transfer->end = position;
        return true;
    }
    return false;
}

static uint64_t size_in(const trw_transfer *transfer, trw_gs_format format)
{
    uint64_t pixels = (uint64_t)transfer->width * transfer->height;
    return trw_align_up(trw_gs_packed_size(format, pixels), TRW_QUADWORD);
}

static bool read_pixels(const trw_transfer_reader *in, trw_transfer *transfer)
{
    static const trw_gs_format guesses[] = {TRW_GS_CT32, TRW_GS_CT24, TRW_GS_CT16, TRW_GS_T8,
                                            TRW_GS_T4};
    bool is_stated = trw_gs_bits(transfer->format) > 0;
    uint64_t most = size_in(transfer, is_stated ? transfer->format : TRW_GS_CT32);
    uint64_t size = 0;
    while (size < most && transfer->part_count < TRW_MAX_TRANSFER_PARTS && add_part(in, transfer))
        size += transfer->parts[transfer->part_count - 1].size;
    if (is_stated && size == most)
        return true;
    // A game may fill in BITBLTBUF only when it knows the address, and leave zeros in the file.
    bool may_guess = !is_stated || transfer->format == TRW_GS_CT32;
    for (size_t i = 0; may_guess && i < TRW_COUNT(guesses); i++) {
        transfer->format = guesses[i];
        if (size == size_in(transfer, transfer->format))
            return true;
    }
    return false;
}

bool trw_read_transfer(const trw_transfer_reader *in, uint64_t offset, trw_transfer *transfer)
{
    uint8_t entries[SETUP_SIZE + TRW_QUADWORD] = {0};
    uint64_t end = offset + TRW_QUADWORD - ADDRESS_AT;
    size_t size = (size_t)TRW_MIN(end, sizeof entries);
    if (end > in->source->size ||
        !trw_source_read(in->task, in->source, end - size, entries + sizeof entries - size, size) ||
        !trw_starts_transfer(entries + SETUP_SIZE + ADDRESS_AT))
        return false;
    *transfer = (trw_transfer){.end = end};
    transfer->start =
        end - TRW_MIN(size, read_setup(entries + SETUP_SIZE, transfer) + TRW_QUADWORD);
    return read_pixels(in, transfer);
}

bool trw_read_next_transfer(const trw_transfer_reader *in, uint64_t end, trw_transfer *transfer)
{
    uint8_t gap[MAX_GAP];
    size_t size = (size_t)TRW_MIN(in->source->size - end, sizeof gap);
    if (!trw_source_read(in->task, in->source, end, gap, size))
        return false;
    for (size_t at = TRW_QUADWORD + ADDRESS_AT; at + 4 <= size; at += 4) {
        if (trw_le32(gap + at) == TRW_TRXDIR && trw_read_transfer(in, end + at, transfer))
            return true;
    }
    return false;
}
