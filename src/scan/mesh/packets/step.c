#include "scan/mesh/packets/step.h"

#include "scan/finder.h"
#include "scan/mesh/weights.h"

enum {
    LONGEST_CYCLE = 32,
    PROGRAM_STEPS = 2048, // in VU1's code memory
    UNUSED_UNPACK_BITS = 0x3C00,
    LONGEST_DIRECT = 4096, // longer ones are pictures, which lie between meshes
    LAST_WORD = 12,        // of a tag

    LOOK_AHEAD = 16, // steps
};

static int evidence_if(bool is_usual, int evidence)
{
    return is_usual ? evidence : -1;
}

// Negative for a command that no game would write.
static int evidence_of(const trw_vif_command *command)
{
    unsigned immediate = command->immediate;
    if (command->code == TRW_VIF_UNPACK)
        return evidence_if(!(immediate & UNUSED_UNPACK_BITS) &&
                               command->address + command->row_count <= TRW_VU_ROWS,
                           command->number ? UNPACK_EVIDENCE
                                           : 0); // any small integer passes for 256 rows
    if (command->code == TRW_VIF_MPG)
        return evidence_if(immediate < PROGRAM_STEPS, 0);
    if (command->number != 0)
        return -1;
    switch (command->code) {
    case TRW_VIF_NOP:
        return evidence_if(immediate == 0, 0);
    case TRW_VIF_STCYCL:
        return evidence_if((immediate & 0xFF) - 1 < LONGEST_CYCLE &&
                               (immediate >> 8) - 1 < LONGEST_CYCLE,
                           STRONG_COMMAND);
    case TRW_VIF_OFFSET:
    case TRW_VIF_BASE:
    case TRW_VIF_ITOP:
        return evidence_if(immediate < TRW_VU_ROWS, WEAK_COMMAND);
    case TRW_VIF_STMOD:
        return evidence_if(immediate <= TRW_VIF_ACCUMULATE, WEAK_COMMAND);
    case TRW_VIF_MSKPATH3:
    case TRW_VIF_MARK:
        return 0;
    case TRW_VIF_MSCAL:
    case TRW_VIF_MSCALF:
    case TRW_VIF_MSCNT:
        return evidence_if(immediate < PROGRAM_STEPS, STRONG_COMMAND);
    case TRW_VIF_DIRECT:
    case TRW_VIF_DIRECTHL:
        return evidence_if(command->size <= LONGEST_DIRECT, 0);
    default:
        return evidence_if(immediate == 0, command->size > 0 ? FAIR_COMMAND : WEAK_COMMAND);
    }
}

static int take_command(const trw_vif *vif, const uint8_t *at, trw_vif_command *command)
{
    if (!trw_vif_decode(vif, trw_le32(at), command))
        return -1;
    // Interrupts are rare, and half of all negative floats would pass for them.
    return at[3] & 0x80 && !trw_vif_starts_program(command->code) ? -1 : evidence_of(command);
}

static bool fills_payload(const trw_vif_command *command, trw_dma_tag tag)
{
    return command->code == TRW_VIF_UNPACK && trw_align_up(command->size, TRW_QUADWORD) == tag.size;
}

static bool take_reference(trw_vif vif, const uint8_t *at, bool is_tag_due, trw_step *step)
{
    int evidence = take_command(&vif, at + TRW_DMA_COMMANDS_AT, &step->first);
    // Any small number passes for a last reference, as does a header that counts the next array.
    if (evidence < 0 || step->first.size > 0 || (step->tag.kind == TRW_DMA_REFE && !is_tag_due))
        return false;
    trw_vif_obey(&vif, &step->first);
    bool is_command = take_command(&vif, at + LAST_WORD, &step->command) >= 0;
    bool is_filled = is_command && fills_payload(&step->command, step->tag);
    if (!is_filled && !is_tag_due && (!is_command || step->tag.kind != TRW_DMA_REF))
        return false;
    if (!is_command || step->command.size > step->tag.size ||
        (step->command.size > 0 && step->command.code != TRW_VIF_UNPACK))
        step->command = (trw_vif_command){0};
    step->kind = TRW_STEP_REFERENCE;
    step->length = TRW_QUADWORD;
    step->evidence = is_filled ? evidence + UNPACK_EVIDENCE + STRONG_COMMAND : 0;
    return true;
}

static bool take_tag(const trw_vif *vif, const uint8_t *at, bool is_tag_due, trw_step *step)
{
    trw_dma_tag tag = step->tag;
    if (trw_dma_refers(tag.kind))
        return tag.size > 0 && take_reference(*vif, at, is_tag_due, step);
    // Without a payload these are a FLUSHE and an STMASK; a call is always a DIRECT.
    bool is_last = tag.kind == TRW_DMA_RET || tag.kind == TRW_DMA_END;
    if (!is_tag_due && !is_last && (tag.size == 0 || tag.kind == TRW_DMA_CALL))
        return false;
    step->kind = TRW_STEP_TAG;
    step->length = TRW_DMA_COMMANDS_AT;
    step->evidence = tag.size > 0 && tag.address == 0 ? FAIR_COMMAND : WEAK_COMMAND;
    step->command = (trw_vif_command){0};
    return true;
}

bool trw_take_step(const trw_vif *vif, const uint8_t *at, bool is_tag_due, trw_step *step)
{
    if (at[2] == 0 && (step->tag = trw_dma_tag_at(at)).is_plain &&
        take_tag(vif, at, is_tag_due, step))
        return true;
    step->kind = TRW_STEP_COMMAND;
    step->evidence = take_command(vif, at, &step->command);
    step->length = 4 + step->command.size;
    if (step->evidence < 0 || step->command.code != TRW_VIF_UNPACK || at[7] != TRW_DMA_REF << 4)
        return step->evidence >= 0;

    // Where tags are not sent to the VIF, an UNPACK ends one transfer and its data is the next.
    step->tag = trw_dma_tag_at(at + 4);
    if (step->tag.is_plain && fills_payload(&step->command, step->tag) &&
        trw_le64(at + LAST_WORD) == 0) {
        step->kind = TRW_STEP_REFERENCE;
        step->first = (trw_vif_command){0};
        step->length = 4 + TRW_QUADWORD;
        step->evidence += STRONG_COMMAND;
    }
    return true;
}

bool trw_step_at(trw_window *window, const trw_vif *vif, uint64_t offset, bool is_tag_due,
                 trw_step *step)
{
    uint8_t padded[TRW_STEP_SIZE];
    const uint8_t *at = trw_peek(window, offset, TRW_STEP_SIZE);
    if (!at)
        trw_peek_padded(window, (int64_t)offset, padded, sizeof padded);
    return trw_take_step(vif, at ? at : padded, is_tag_due, step);
}

bool trw_is_last_tag(const trw_step *step)
{
    trw_dma_kind kind = step->tag.kind;
    return step->kind != TRW_STEP_COMMAND &&
           (kind == TRW_DMA_RET || kind == TRW_DMA_END || kind == TRW_DMA_REFE);
}

int trw_step_around(const uint8_t *at, trw_step *step)
{
    trw_vif vif = TRW_VIF_AT_RESET;
    const uint8_t *tag = at - LAST_WORD;
    if (tag[2] == 0 && trw_take_step(&vif, tag, false, step) && step->kind == TRW_STEP_REFERENCE &&
        step->evidence > 0 && step->length == TRW_QUADWORD)
        return LAST_WORD;
    int evidence = at[-1] == TRW_VIF_STCYCL ? take_command(&vif, at - 4, &step->command) : 0;
    if (evidence > 0)
        trw_vif_obey(&vif, &step->command);
    if (!trw_take_step(&vif, at, false, step) || step->command.code != TRW_VIF_UNPACK)
        return -1;
    step->evidence += TRW_MAX(evidence, 0);
    return 0;
}

// One place in 256 of random bytes has the signature, so this test is kept short and free of
// branches.
static bool is_plainly_no_unpack(const uint8_t *at)
{
    static const uint8_t element_sizes[8] = {12, 6, 3, 0, 16, 8, 4, 0};
    size_t count = at[2] ? at[2] : TRW_VIF_MAX_ROWS;
    const uint8_t *next = at + 4 + (count * element_sizes[at[3] & 7] + 3) / 4 * 4;
    bool may_go_on = (next[2] == 0) | ((trw_le32(next) & 0xE0003C00) == 0x60000000);
    bool may_be_led = (at[-2] == 0) | (at[7] == TRW_DMA_REF << 4 && at[6] == 0);
    bool is_color = (at[3] & 7) == 7; // 5-5-5-1, never positions
    return (count < TRW_MIN_VERTICES) | is_color | !(may_go_on | may_be_led);
}

bool trw_is_promising_unpack(const uint8_t *at)
{
    trw_step step;
    if (is_plainly_no_unpack(at) || trw_step_around(at, &step) < 0)
        return false;
    trw_vif_command last = step.command;
    int evidence = step.evidence - (last.number ? 0 : STRONG_COMMAND);
    size_t position = step.length;
    for (unsigned i = 0; i < LOOK_AHEAD && evidence < PROMISING_EVIDENCE;
         i++, position += step.length) {
        if (position + TRW_STEP_SIZE > TRW_CONTEXT_AFTER ||
            !trw_take_step(&TRW_VIF_AT_RESET, at + position, false, &step))
            return false;
        if (step.command.code == TRW_VIF_UNPACK) {
            if (step.command.address == last.address && !step.command.is_masked)
                return false;
            evidence +=
                step.command.number == last.number && last.number ? TRW_EQUAL_COUNT_EVIDENCE : 0;
            last = step.command;
        }
        evidence += step.evidence > WEAK_COMMAND ? step.evidence : 0;
        if (trw_vif_starts_program(step.command.code) && !last.number)
            break;
    }
    return evidence >= PROMISING_EVIDENCE;
}
