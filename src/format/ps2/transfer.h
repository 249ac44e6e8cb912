// One upload to the GS, as games store it ready to send: registers that describe a rectangle, the
// register TRXDIR that starts the transfer, and the pixels behind one or more GIF tags.

#ifndef TRW_FORMAT_PS2_TRANSFER_H
#define TRW_FORMAT_PS2_TRANSFER_H

#include "base/source.h"
#include "codec/gs.h"

enum {
    TRW_TRXDIR = 0x53,
    TRW_MAX_TRANSFER_PARTS = 16, // a tag carries under 512 KiB, and the GS holds 4 MiB
};

typedef struct trw_transfer {
    trw_gs_format format; // as stated, or else by the size of the data
    uint32_t width;
    uint32_t height;
    bool has_address; // BITBLTBUF is among its registers
    uint32_t base;
    uint32_t buffer_width;
    uint32_t x;
    uint32_t y;
    bool is_unplaced; // the offsets of its parts are addresses, which count from an unknown origin
    uint64_t start;   // of the packet; data that it refers to lies elsewhere
    uint64_t end;
    size_t part_count;
    trw_range parts[TRW_MAX_TRANSFER_PARTS]; // the pixels
} trw_transfer;

// Whether `at` is the address in an entry that starts an upload. It looks at the 56 bytes before.
bool trw_starts_transfer(const uint8_t *at);

static inline trw_gs_area trw_area_of(const trw_transfer *transfer)
{
    return (trw_gs_area){transfer->format, transfer->base,  transfer->buffer_width, transfer->x,
                         transfer->y,      transfer->width, transfer->height};
}

// The bytes that a GIF tag announces, if it is one for pixels.
uint32_t trw_image_tag_size(const uint8_t *tag);
// The bytes that a word passes to the GS, if it is a VIF command to do so.
uint32_t trw_direct_size(const uint8_t *word);

typedef struct trw_transfer_reader {
    trw_task *task;
    const trw_source *source;
    bool takes_unplaced;
} trw_transfer_reader;

// Both are false, with no failure, if there is none. The first takes the offset of such an address;
// the second looks a short way on from the end of another transfer.
bool trw_read_transfer(const trw_transfer_reader *in, uint64_t offset, trw_transfer *transfer);
bool trw_read_next_transfer(const trw_transfer_reader *in, uint64_t end, trw_transfer *transfer);

#endif
