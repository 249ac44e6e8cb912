#include "scan/mesh/packets/chain_start.h"

#include "scan/mesh/packets/step.h"
#include "scan/mesh/weights.h"

enum {
    LOOK_BACK_WORDS = 4096,
    RUN_UNPACKS = 5,
    LONGEST_JUMP = 4 + TRW_VIF_MAX_ROWS * TRW_QUADWORD,
};

// The seed, which is the UNPACK that the sweep found, and those that follow it.
typedef struct unpack_run {
    trw_vif_command unpacks[RUN_UNPACKS];
    uint64_t offsets[RUN_UNPACKS];
    size_t count;
    uint64_t end;
} unpack_run;

// The seed may be a false UNPACK whose data ends within a true chain. A few steps on, its path has
// joined the chain's own.
static unpack_run follow(trw_window *window, uint64_t offset, trw_step step, uint64_t limit)
{
    unpack_run found = {.end = offset + step.length};
    for (size_t i = 0; i < TRW_MAX_IDLE_STEPS && found.count < RUN_UNPACKS; i++) {
        if (step.command.code == TRW_VIF_UNPACK) {
            found.offsets[found.count] = offset;
            found.unpacks[found.count++] = step.command;
        }
        offset += step.length;
        if (step.command.code == TRW_VIF_UNPACK || trw_vif_starts_program(step.command.code))
            found.end = offset;
        if (!trw_step_at(window, &TRW_VIF_AT_RESET, offset, false, &step) ||
            trw_is_last_tag(&step) || offset + step.length > limit)
            break;
    }
    return found;
}

// What a step adds to the evidence for a path to the run's end. An UNPACK counts only if it
// resembles those of the run.
static int evidence_on_path(const trw_step *step, uint64_t offset, const unpack_run *ahead)
{
    const trw_vif_command *command = &step->command;
    if (step->kind != TRW_STEP_COMMAND || command->code != TRW_VIF_UNPACK)
        return step->evidence > WEAK_COMMAND ? PATH_STEP_FACTOR * step->evidence : -1;
    bool is_similar = false;
    for (size_t i = 0; i < ahead->count; i++) {
        const trw_vif_command *other = &ahead->unpacks[i];
        if (ahead->offsets[i] == offset && ahead->count > 1)
            continue;
        if (command->row_count == other->row_count || command->row_count <= TRW_FEW_ROWS)
            return PATH_STEP_FACTOR * step->evidence + PATH_SIMILAR_UNPACK;
        is_similar |= command->is_relative == other->is_relative &&
                      (command->bits < 32 || command->row_count < 2 * other->row_count ||
                       command->type == other->type) &&
                      command->address <= other->address + TRW_FEW_ROWS * other->row_count + 256;
    }
    return is_similar || offset == ahead->offsets[0] ? PATH_SIMILAR_UNPACK : PATH_ODD_UNPACK;
}

// Commands cannot be read backwards. So this tries every path that reaches the end of the seed's
// run, and takes the one with the most evidence; it need not pass through the seed.
uint64_t trw_find_chain_start(trw_window *window, const trw_scan_request *request, uint64_t seed,
                              uint64_t floor)
{
    enum { UNREACHED = INT32_MIN };
    uint8_t around[TRW_QUADWORD + TRW_STEP_SIZE];
    trw_peek_padded(window, (int64_t)seed - TRW_QUADWORD, around, sizeof around);
    trw_step own;
    int lead = trw_step_around(around + TRW_QUADWORD, &own);
    floor = TRW_MAX(floor, trw_section_at(request, seed).start);
    if (lead < 0 || seed < floor + (unsigned)lead)
        return seed;
    uint64_t own_start = seed - (unsigned)lead;
    unpack_run ahead =
        follow(window, own_start, own,
               TRW_MIN(trw_section_at(request, seed).end, own_start + 2 * LONGEST_JUMP));
    uint64_t goal = ahead.end;

    int32_t path_evidence[LOOK_BACK_WORDS]; // of the path from so many words before the goal
    path_evidence[0] = 0;
    size_t best = 0;
    size_t reached = 0;
    for (size_t back = 1; back < LOOK_BACK_WORDS && 4 * back <= goal - floor &&
                          (4 * (back - reached) <= LONGEST_JUMP || goal - 4 * back >= own_start);
         back++) {
        uint64_t offset = goal - 4 * back;
        trw_step step = own;
        path_evidence[back] = UNREACHED;
        const uint8_t *word = trw_peek(window, offset, 4);
        if (word && word[2] != 0 && (word[3] & 0xE0) != TRW_VIF_UNPACK && word[3] != TRW_VIF_MPG)
            continue; // as most words do, by the short way
        if (offset != own_start && !trw_step_at(window, &TRW_VIF_AT_RESET, offset, false, &step))
            continue;
        if (step.length > 4 * back || path_evidence[back - step.length / 4] == UNREACHED ||
            (trw_is_last_tag(&step) && offset + TRW_QUADWORD + step.tag.size < goal))
            continue;
        path_evidence[back] =
            path_evidence[back - step.length / 4] + evidence_on_path(&step, offset, &ahead);
        if (path_evidence[back] > path_evidence[best])
            best = reached = back;
    }
    return best ? goal - 4 * best : own_start;
}
