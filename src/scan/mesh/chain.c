#include "scan/mesh/chain.h"

#include <stdlib.h>

#include "scan/mesh/step.h"

enum {
    LOOK_BACK_WORDS = 4096,
    TRAIL_UNPACKS = 5,
    LONGEST_JUMP = 4 + TRW_VIF_MAX_ROWS * TRW_QUADWORD,
    MAX_IDLE_STEPS = 48,     // without an UNPACK
    MAX_BATCH_UPLOADS = 256, // then a batch is ended
    MAX_ROWS = 1 << 18,      // then a chain is ended, at the end of a batch
    MAX_UPLOADS = 1 << 15,
    MAX_EVIDENCE = 1 << 20,
    FEW_ROWS = 8,
    OPENING_UPLOADS = 48, // by which the first is judged
    STRAY_EVIDENCE = 13,  // an UNPACK or two that chance put after the last batch
    NOTED_AS_PAIRS = 0x63,
    FLOAT_PAIRS = 0x64,
};

// The stretch of the request that holds an offset.
typedef struct stretch {
    uint64_t start;
    uint64_t end;
    bool takes_63;
} stretch;

static stretch stretch_at(const trw_scan_request *request, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = request->section_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (request->sections[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    stretch found = {request->offset, request->offset + request->size, false};
    if (low > 0) {
        found.start = TRW_MAX(found.start, request->sections[low - 1].offset);
        found.takes_63 = request->sections[low - 1].takes_63;
    }
    if (low < request->section_count)
        found.end = TRW_MIN(found.end, request->sections[low].offset);
    return found;
}

uint64_t trw_section_start(const trw_scan_request *request, uint64_t offset)
{
    return stretch_at(request, offset).start;
}

// Bytes outside the window's source are zeros.
static void copy_out(trw_window *window, int64_t offset, uint8_t *out, size_t size)
{
    int64_t start = TRW_MAX(offset, 0);
    int64_t end = TRW_MIN(offset + (int64_t)size, (int64_t)window->source.size);
    memset(out, 0, size);
    const uint8_t *at = start < end ? trw_look(window, (uint64_t)start, (size_t)(end - start)) : 0;
    if (at)
        memcpy(out + (start - offset), at, (size_t)(end - start));
}

static bool step_at(trw_window *window, const trw_vif *vif, uint64_t offset, bool is_tag_due,
                    trw_step *step)
{
    uint8_t padded[TRW_STEP_SIZE];
    const uint8_t *at = trw_look(window, offset, TRW_STEP_SIZE);
    if (!at)
        copy_out(window, (int64_t)offset, padded, sizeof padded);
    return trw_take_step(vif, at ? at : padded, is_tag_due, step);
}

static bool is_last_tag(const trw_step *step)
{
    trw_dma_kind kind = step->tag.kind;
    return step->kind != TRW_STEP_COMMAND &&
           (kind == TRW_DMA_RET || kind == TRW_DMA_END || kind == TRW_DMA_REFE);
}

// The seed and the UNPACKs that follow it.
typedef struct trail {
    trw_vif_command unpacks[TRAIL_UNPACKS];
    uint64_t offsets[TRAIL_UNPACKS];
    size_t count;
    uint64_t end;
} trail;

// Chance puts UNPACKs before a chain that jump into it. Some steps on, such a path has joined the
// chain's own.
static trail follow(trw_window *window, uint64_t offset, trw_step step, uint64_t limit)
{
    trail found = {.end = offset + step.length};
    for (size_t i = 0; i < MAX_IDLE_STEPS && found.count < TRAIL_UNPACKS; i++) {
        if (step.command.code == TRW_VIF_UNPACK) {
            found.offsets[found.count] = offset;
            found.unpacks[found.count++] = step.command;
        }
        offset += step.length;
        if (step.command.code == TRW_VIF_UNPACK || trw_vif_starts_program(step.command.code))
            found.end = offset;
        if (!step_at(window, &TRW_VIF_AT_RESET, offset, false, &step) || is_last_tag(&step) ||
            offset + step.length > limit)
            break;
    }
    return found;
}

// What a step adds to a path that leads to the trail's end. An UNPACK must resemble the trail's to
// count.
static int worth_of(const trw_step *step, uint64_t offset, const trail *ahead)
{
    const trw_vif_command *command = &step->command;
    if (step->kind != TRW_STEP_COMMAND || command->code != TRW_VIF_UNPACK)
        return step->evidence > 3 ? 4 * step->evidence : -1;
    bool is_akin = false;
    for (size_t i = 0; i < ahead->count; i++) {
        const trw_vif_command *other = &ahead->unpacks[i];
        if (ahead->offsets[i] == offset && ahead->count > 1)
            continue;
        if (command->row_count == other->row_count || command->row_count <= FEW_ROWS)
            return 4 * step->evidence + 4;
        is_akin |= command->is_relative == other->is_relative &&
                   (command->bits < 32 || command->row_count < 2 * other->row_count ||
                    command->type == other->type) &&
                   command->address <= other->address + FEW_ROWS * other->row_count + 256;
    }
    return is_akin || offset == ahead->offsets[0] ? 4 : -8;
}

// Commands cannot be read backwards. So this takes, of all the paths that reach the end of the
// seed's trail, the one with the most evidence; it need not pass through the seed.
uint64_t trw_find_chain_start(trw_window *window, const trw_scan_request *request, uint64_t seed,
                              uint64_t floor)
{
    enum { UNREACHED = INT32_MIN };
    uint8_t around[TRW_QUADWORD + TRW_STEP_SIZE];
    copy_out(window, (int64_t)seed - TRW_QUADWORD, around, sizeof around);
    trw_step own;
    int lead = trw_step_around(around + TRW_QUADWORD, &own);
    floor = TRW_MAX(floor, stretch_at(request, seed).start);
    if (lead < 0 || seed < floor + (unsigned)lead)
        return seed;
    uint64_t own_start = seed - (unsigned)lead;
    trail ahead = follow(window, own_start, own,
                         TRW_MIN(stretch_at(request, seed).end, own_start + 2 * LONGEST_JUMP));
    uint64_t goal = ahead.end;

    int32_t worths[LOOK_BACK_WORDS]; // of the path from so many words before the goal
    worths[0] = 0;
    size_t best = 0;
    size_t reached = 0;
    for (size_t back = 1; back < LOOK_BACK_WORDS && 4 * back <= goal - floor &&
                          (4 * (back - reached) <= LONGEST_JUMP || goal - 4 * back >= own_start);
         back++) {
        uint64_t offset = goal - 4 * back;
        trw_step step = own;
        worths[back] = UNREACHED;
        const uint8_t *word = trw_look(window, offset, 4);
        if (word && word[2] != 0 && (word[3] & 0xE0) != TRW_VIF_UNPACK && word[3] != TRW_VIF_MPG)
            continue; // as most words do, by the short way
        if (offset != own_start && !step_at(window, &TRW_VIF_AT_RESET, offset, false, &step))
            continue;
        if (step.length > 4 * back || worths[back - step.length / 4] == UNREACHED ||
            (is_last_tag(&step) && offset + TRW_QUADWORD + step.tag.size < goal))
            continue;
        worths[back] = worths[back - step.length / 4] + worth_of(&step, offset, &ahead);
        if (worths[back] > worths[best])
            best = reached = back;
    }
    return best ? goal - 4 * best : own_start;
}

typedef struct walker {
    trw_window *window;
    stretch bounds;
    trw_chain *chain;
    trw_vif vif;
    uint64_t offset;
    uint64_t next_tag; // where the last tag says that the next one is, or 0
    bool is_last_transfer;
    size_t batch_start; // in the uploads
    int batch_evidence;
    int lead_evidence; // of the best step since the last UNPACK
    bool has_other_commands;
    bool has_equal_counts;
    size_t doubtful_count; // of UNPACKs
    uint64_t batch_end;
    uint32_t row_count;
} walker;

static void end_batch(walker *walk)
{
    trw_chain *chain = walk->chain;
    for (size_t i = walk->batch_start; i < chain->uploads.count; i++) {
        chain->uploads.items[i].itop = walk->vif.itop;
        chain->uploads.items[i].ends_batch = i + 1 == chain->uploads.count;
    }
    chain->evidence = TRW_MIN(chain->evidence + walk->batch_evidence, MAX_EVIDENCE);
    chain->end = walk->batch_end;
    walk->batch_start = chain->uploads.count;
    walk->batch_evidence = 0;
}

// Where no program is started, a batch ends when its memory is written again.
static bool overwrites_batch(const walker *walk, const trw_vif_command *unpack)
{
    const trw_chain *chain = walk->chain;
    for (size_t i = walk->batch_start; i < chain->uploads.count; i++) {
        const trw_upload *old = &chain->uploads.items[i];
        if (old->command.address == unpack->address && old->command.type == unpack->type &&
            old->command.is_relative == unpack->is_relative &&
            old->command.is_masked == unpack->is_masked &&
            (!unpack->is_masked || old->vif.mask == walk->vif.mask))
            return true;
    }
    return chain->uploads.count - walk->batch_start >= MAX_BATCH_UPLOADS;
}

static const trw_upload *last_in_batch(const walker *walk)
{
    size_t count = walk->chain->uploads.count;
    return count > walk->batch_start ? &walk->chain->uploads.items[count - 1] : NULL;
}

// It asks for a mask where none was set, or its data opens as it does, like pixels of one colour.
static bool is_doubtful(const walker *walk, const trw_step *step)
{
    const uint8_t *at =
        step->kind == TRW_STEP_COMMAND ? trw_look(walk->window, walk->offset, 8) : NULL;
    return (step->command.is_masked && walk->vif.mask == 0) ||
           (at && abs(at[7] - at[3]) <= 2 && abs(at[6] - at[2]) <= 2);
}

static void add_upload(walker *walk, const trw_step *step)
{
    if (overwrites_batch(walk, &step->command))
        end_batch(walk);
    const trw_upload *last = last_in_batch(walk);
    if (last && last->command.number == step->command.number && step->command.number)
        walk->batch_evidence += TRW_EQUAL_COUNT_EVIDENCE;
    for (size_t i = walk->batch_start; i < walk->chain->uploads.count; i++)
        walk->has_equal_counts |=
            walk->chain->uploads.items[i].command.number == step->command.number;
    trw_upload upload = {.vif = walk->vif,
                         .command = step->command,
                         .offset = walk->offset + 4,
                         .is_reference = step->kind == TRW_STEP_REFERENCE};
    if (upload.is_reference) {
        upload.tag_offset = walk->offset + step->length - TRW_QUADWORD;
        upload.tag_address = step->tag.address;
    }
    trw_append(walk->window->task, &walk->chain->uploads, upload);
    walk->doubtful_count += is_doubtful(walk, step);
    walk->row_count += step->command.row_count;
    walk->batch_end = walk->offset + step->length;
}

// Within a payload whose tag vouches for it, anything that the hardware takes will do.
static bool take_unusual_step(walker *walk, trw_step *step)
{
    const uint8_t *at = trw_look(walk->window, walk->offset, 4);
    if (!at)
        return false;
    uint32_t word = trw_le32(at);
    *step = (trw_step){.kind = TRW_STEP_COMMAND};
    const trw_upload *last = last_in_batch(walk);
    bool is_pairs =
        walk->bounds.takes_63 && at[3] == NOTED_AS_PAIRS && last && at[2] == last->command.number;
    if (!trw_vif_decode(&walk->vif, is_pairs ? (word & 0xFFFFFF) | FLOAT_PAIRS << 24 : word,
                        &step->command))
        return false;
    step->length = 4 + step->command.size;
    uint64_t after = walk->offset + step->length;
    trw_step next;
    return is_pairs ? step_at(walk->window, &walk->vif, after, false, &next)
                    : after <= walk->next_tag && walk->chain->uploads.count > 0;
}

static bool take_next_step(walker *walk, trw_step *step)
{
    bool is_tag_due = walk->offset == walk->next_tag && walk->next_tag > 0;
    if (is_tag_due && walk->is_last_transfer)
        return false;
    if (!step_at(walk->window, &walk->vif, walk->offset, is_tag_due, step) &&
        !take_unusual_step(walk, step))
        return false;
    return step->length <= walk->bounds.end - walk->offset;
}

static void obey(walker *walk, trw_step *step)
{
    trw_vif_command *command = &step->command;
    if (step->kind != TRW_STEP_COMMAND) {
        bool has_payload = step->kind == TRW_STEP_TAG;
        walk->chain->first_tag = walk->next_tag ? walk->chain->first_tag : walk->offset;
        walk->next_tag =
            walk->offset + (has_payload ? TRW_QUADWORD + step->tag.size : step->length);
        walk->is_last_transfer = is_last_tag(step);
    }
    if (step->kind == TRW_STEP_REFERENCE) {
        trw_vif_obey(&walk->vif, &step->first);
        if (trw_vif_starts_program(step->first.code))
            end_batch(walk);
    }
    if (command->code == TRW_VIF_UNPACK)
        add_upload(walk, step);
    else if (command->size > TRW_QUADWORD ||
             (command->data = trw_look(walk->window, walk->offset + 4, command->size)))
        trw_vif_obey(&walk->vif, command);
    // Commands count only with an array of their own, and once for each.
    bool is_unpack = command->code == TRW_VIF_UNPACK;
    if (is_unpack || (trw_vif_starts_program(command->code) && last_in_batch(walk))) {
        walk->batch_evidence +=
            step->evidence + (command->number || !is_unpack ? walk->lead_evidence : 0);
        walk->has_other_commands |=
            walk->lead_evidence > 3 || !is_unpack || step->kind != TRW_STEP_COMMAND;
        walk->lead_evidence = 0;
    } else if (!trw_vif_starts_program(command->code)) {
        walk->lead_evidence = TRW_MAX(walk->lead_evidence, step->evidence);
    }
    walk->offset += step->length;
    if (trw_vif_starts_program(command->code)) {
        walk->batch_end = walk->offset;
        end_batch(walk);
    }
}

static bool is_full(const walker *walk)
{
    return walk->row_count >= MAX_ROWS || walk->chain->uploads.count >= MAX_UPLOADS;
}

// What follows the last run of the program may be chance, or what is left of an older chain.
static bool has_stray_end(const walker *walk)
{
    if (last_in_batch(walk) && walk->chain->uploads.items[walk->batch_start].is_reference)
        return !(walk->is_last_transfer && walk->offset == walk->next_tag);
    return walk->batch_start > 0 && walk->batch_evidence <= STRAY_EVIDENCE &&
           walk->chain->uploads.count - walk->batch_start < 2 &&
           walk->chain->evidence > 4 * STRAY_EVIDENCE;
}

// Whether the chain opens with an UNPACK that chance put before it: one that later batches lack, or
// one that no tag has sent although the next has one.
static bool has_stray_start(const trw_chain *chain)
{
    const trw_upload *uploads = chain->uploads.items;
    size_t count = chain->uploads.count;
    if (count < 2 || uploads->is_reference || uploads->offset != chain->offset + 4 ||
        uploads->command.row_count == uploads[1].command.row_count)
        return false;
    if (uploads[1].is_reference || (uploads->command.number == 0 && uploads->command.bits != 32))
        return true;
    size_t batches = 0;
    for (size_t i = 1; i < count; i++) {
        if (batches > 0 && uploads[i].command.type == uploads->command.type &&
            uploads[i].command.is_unsigned == uploads->command.is_unsigned &&
            (uploads[i].command.address == uploads->command.address || uploads[i - 1].ends_batch))
            return false;
        batches += uploads[i].ends_batch;
    }
    return batches > 1 && uploads->command.row_count > FEW_ROWS;
}

void trw_walk_chain(trw_window *window, const trw_scan_request *request, uint64_t offset,
                    trw_chain *chain)
{
    chain->offset = chain->end = offset;
    chain->evidence = 0;
    chain->uploads.count = 0;
    walker walk = {window, stretch_at(request, offset), chain, TRW_VIF_AT_RESET,
                   offset, .batch_end = offset};
    trw_step step;
    for (unsigned idle = 0; idle < MAX_IDLE_STEPS && trw_ok(window->task); idle++) {
        if (!take_next_step(&walk, &step))
            break;
        bool is_unpack = step.command.code == TRW_VIF_UNPACK;
        if (is_unpack && is_full(&walk) &&
            (!last_in_batch(&walk) || overwrites_batch(&walk, &step.command)))
            break;
        obey(&walk, &step);
        idle = is_unpack ? 0 : idle;
        if (is_unpack && chain->uploads.count == OPENING_UPLOADS && has_stray_start(chain))
            break;
    }
    if (has_stray_end(&walk))
        chain->uploads.count = walk.batch_start;
    else if (last_in_batch(&walk))
        end_batch(&walk);
    if (chain->uploads.count <= OPENING_UPLOADS && has_stray_start(chain)) {
        chain->uploads.count = 0;
        chain->evidence = 0;
        chain->end = offset;
    } else if (walk.offset == walk.next_tag)
        chain->end = walk.offset;
    // Smooth data that passes for one UNPACK passes for many.
    if (!walk.has_other_commands && chain->uploads.count < OPENING_UPLOADS / 4)
        chain->evidence = TRW_MIN(chain->evidence, TRW_STRONG_CHAIN - 1);
    if (2 * walk.doubtful_count > chain->uploads.count)
        chain->evidence /= 4;
    if (!walk.has_other_commands && !walk.has_equal_counts)
        chain->evidence = 0;
    chain->data_end = chain->end;
    trw_resolve_references(window, request, chain);
}
