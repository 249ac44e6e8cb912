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
    uint64_t start; // of the packet; data that it refers to lies elsewhere
    uint64_t end;
    size_t part_count;
    trw_range parts[TRW_MAX_TRANSFER_PARTS]; // the pixels
} trw_transfer;

// Whether `at` is the address in an entry that starts an upload. It looks at the 56 bytes before.
bool trw_starts_transfer(const uint8_t *at);

// Both are false, with no failure, if there is none. The first takes the offset of such an address;
// the second looks a short way on from the end of another transfer.
bool trw_read_transfer(trw_task *task, const trw_source *source, uint64_t offset,
                       trw_transfer *transfer);
bool trw_read_next_transfer(trw_task *task, const trw_source *source, uint64_t end,
                            trw_transfer *transfer);

#endif
