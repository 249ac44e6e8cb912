// The PlayStation 2's VIF: 32-bit commands that widen packed arrays into the memory of the vector
// unit VU1, and start the game's program there. It knows where an array is and how wide its numbers
// are, but not what they mean.
//
//     trw_vif vif = TRW_VIF_AT_RESET;
//     trw_vif_command command;
//     while (trw_reader_left(&packet) > 0 && trw_vif_read(&packet, &vif, &command)) {
//         trw_quadword rows[TRW_VIF_MAX_ROWS];
//         if (command.code == TRW_VIF_UNPACK) {
//             trw_vif_unpack(&vif, &command, rows); // command.row_count rows for command.address
//         } else if (trw_vif_starts_program(command.code)) {
//             // the batch is whole
//         }
//     }

#ifndef TRW_CODEC_VIF_H
#define TRW_CODEC_VIF_H

#include "base/reader.h"
#include "codec/dma.h"

enum {
    TRW_VIF_MAX_ROWS = 256, // that one UNPACK writes
    TRW_VU_ROWS = 1024,     // in VU1's memory; addresses wrap
    TRW_LANES = 4,
};

// One row of VU memory: x, y, z and w, each a float's bits or a widened integer.
typedef struct trw_quadword {
    uint32_t lanes[TRW_LANES];
} trw_quadword;

typedef enum trw_vif_code {
    TRW_VIF_NOP = 0x00,
    TRW_VIF_STCYCL = 0x01,
    TRW_VIF_OFFSET = 0x02,
    TRW_VIF_BASE = 0x03,
    TRW_VIF_ITOP = 0x04,
    TRW_VIF_STMOD = 0x05,
    TRW_VIF_MSKPATH3 = 0x06,
    TRW_VIF_MARK = 0x07,
    TRW_VIF_FLUSHE = 0x10,
    TRW_VIF_FLUSH = 0x11,
    TRW_VIF_FLUSHA = 0x13,
    TRW_VIF_MSCAL = 0x14,
    TRW_VIF_MSCALF = 0x15,
    TRW_VIF_MSCNT = 0x17,
    TRW_VIF_STMASK = 0x20,
    TRW_VIF_STROW = 0x30,
    TRW_VIF_STCOL = 0x31,
    TRW_VIF_MPG = 0x4A,
    TRW_VIF_DIRECT = 0x50,
    TRW_VIF_DIRECTHL = 0x51,
    TRW_VIF_UNPACK = 0x60, // stands for all of 0x60 to 0x7F
} trw_vif_code;

typedef enum trw_vif_mode {
    TRW_VIF_PLAIN,
    TRW_VIF_ADD_ROW,
    TRW_VIF_ACCUMULATE, // the sum also becomes the new ROW
} trw_vif_mode;

// Where a lane's value comes from.
typedef enum trw_vif_origin {
    TRW_VIF_FROM_DATA,
    TRW_VIF_FROM_ROW,
    TRW_VIF_FROM_COLUMN,
    TRW_VIF_KEPT,
} trw_vif_origin;

// The registers. They last from one command, batch and packet to the next.
typedef struct trw_vif {
    uint16_t cycle_length; // CL
    uint16_t write_length; // WL
    uint16_t itop;
    trw_vif_mode mode;
    uint32_t mask;
    trw_quadword row;
    trw_quadword column;
} trw_vif;

#define TRW_VIF_AT_RESET ((trw_vif){.cycle_length = 1, .write_length = 1})

typedef struct trw_vif_command {
    trw_vif_code code;
    uint16_t immediate;
    uint8_t number;
    uint32_t size;       // of the data that follows, padding included
    const uint8_t *data; // those bytes

    // UNPACK only
    uint8_t type;        // as the notes name it, less the mask bit: 0x60 to 0x6F
    uint8_t lane_count;  // 1 to 4; a single value goes to all four lanes
    uint8_t bits;        // of each: 32, 16 or 8, or 5 for one 16-bit word of 5-5-5-1
    bool is_masked;      // the mask register applies
    bool is_unsigned;    // narrow values are widened with zeros, and otherwise with their sign
    bool is_relative;    // the address counts from the current double buffer
    uint16_t address;    // of the first row
    uint16_t row_count;  // 1 to 256 rows written
    uint16_t data_count; // elements stored: fewer than the rows where the cycle fills
} trw_vif_command;

// ---- For formats: a packet whose place is known ----

// Reads one command and its data as named fields, and obeys it, unless it is an UNPACK. An invalid
// command, or data past the reader's end, fails the task.
TRW_MUST_USE bool trw_vif_read(trw_reader *packet, trw_vif *vif, trw_vif_command *command);

// Gives an UNPACK's rows as VU memory would get them: widened, masked, and with ROW added. Lanes
// that nothing supplies are zero. In accumulating mode this changes ROW, so call it exactly once.
void trw_vif_unpack(trw_vif *vif, const trw_vif_command *unpack, trw_quadword *rows);

// Where a lane of row `index` comes from. A lane that a short element lacks counts as kept.
trw_vif_origin trw_vif_origin_of(const trw_vif *vif, const trw_vif_command *unpack, unsigned index,
                                 unsigned lane);

static inline bool trw_vif_starts_program(trw_vif_code code)
{
    return code == TRW_VIF_MSCAL || code == TRW_VIF_MSCALF || code == TRW_VIF_MSCNT;
}

// ---- For searches: the two halves of trw_vif_read, which cost no message when they fail ----

// Fills in all but `data`. False if the word is no command. The interrupt bit is ignored.
bool trw_vif_decode(const trw_vif *vif, uint32_t word, trw_vif_command *command);
// Sets the register that the command names, if any. It needs `data`.
void trw_vif_obey(trw_vif *vif, const trw_vif_command *command);

#endif
