// One step through bytes that may be packets: a VIF command or a DMA tag, as games write them.
//
// The hardware ignores many bits that games leave zero. Requiring those zeros is what tells
// packets from other bytes, and each step carries the evidence that it gives, roughly in bits.

#ifndef TRW_SCAN_MESH_PACKETS_STEP_H
#define TRW_SCAN_MESH_PACKETS_STEP_H

#include "codec/vif.h"
#include "scan/window.h"

enum {
    TRW_STEP_SIZE = 20,      // the bytes that are looked at
    TRW_MAX_IDLE_STEPS = 48, // without an UNPACK; then a chain has ended
    TRW_FEW_ROWS = 8,        // an UNPACK of no more may be a header or a matrix
    TRW_MIN_VERTICES = 3,
    TRW_EQUAL_COUNT_EVIDENCE = 6, // for an array as long as the one before it
};

typedef enum trw_step_kind {
    TRW_STEP_COMMAND,   // its data follows
    TRW_STEP_TAG,       // the first half of a tag whose payload follows
    TRW_STEP_REFERENCE, // a tag whose payload is elsewhere, and the command that takes that
} trw_step_kind;

typedef struct trw_step {
    trw_step_kind kind;
    uint32_t length; // to the next step
    int evidence;
    trw_dma_tag tag;
    trw_vif_command command; // a NOP if there is none
    trw_vif_command first;   // of a reference's two commands
} trw_step;

// Some words are a tag and a command alike. `is_tag_due` says that the tag before ends here.
bool trw_take_step(const trw_vif *vif, const uint8_t *at, bool is_tag_due, trw_step *step);
bool trw_step_at(trw_window *window, const trw_vif *vif, uint64_t offset, bool is_tag_due,
                 trw_step *step);
// Whether it is a tag that ends the transfer.
bool trw_is_last_tag(const trw_step *step);

// The step that holds the UNPACK at `at`, which may be the last word of a reference. Gives how many
// bytes before `at` it starts, or -1.
int trw_step_around(const uint8_t *at, trw_step *step);

// For trw_finder: whether packets seem to go on from the UNPACK at `at`.
bool trw_is_promising_unpack(const uint8_t *at);

#endif
