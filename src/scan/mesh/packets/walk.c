#include "scan/mesh/packets/walk.h"

#include <stdlib.h>

#include "scan/mesh/packets/step.h"
#include "scan/mesh/weights.h"

enum {
    MAX_BATCH_UPLOADS = 256, // then a batch is ended
    MAX_ROWS = 1 << 18,      // then a chain is ended, at the end of a batch
    MAX_UPLOADS = 1 << 15,
    MAX_EVIDENCE = 1 << 20,
    OPENING_UPLOADS = 48, // by which the first is judged
    INVALID_PAIRS = 0x63,
    FLOAT_PAIRS = 0x64,
};

typedef struct walker {
    trw_window *window;
    trw_section_bounds bounds;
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
    size_t chance_count; // of UNPACKs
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
        const trw_vif_upload *old = &chain->uploads.items[i];
        if (old->command.address == unpack->address && old->command.type == unpack->type &&
            old->command.is_relative == unpack->is_relative &&
            old->command.is_masked == unpack->is_masked &&
            (!unpack->is_masked || old->vif.mask == walk->vif.mask))
            return true;
    }
    return chain->uploads.count - walk->batch_start >= MAX_BATCH_UPLOADS;
}

static const trw_vif_upload *last_in_batch(const walker *walk)
{
    size_t count = walk->chain->uploads.count;
    return count > walk->batch_start ? &walk->chain->uploads.items[count - 1] : NULL;
}

// Whether an UNPACK asks for a mask where none was set, or its data starts with the command's own
// bytes, as in pixels of one colour.
static bool is_likely_chance(const walker *walk, const trw_step *step)
{
    const uint8_t *at =
        step->kind == TRW_STEP_COMMAND ? trw_peek(walk->window, walk->offset, 8) : NULL;
    return (step->command.is_masked && walk->vif.mask == 0) ||
           (at && abs(at[7] - at[3]) <= 2 && abs(at[6] - at[2]) <= 2);
}

static void add_upload(walker *walk, const trw_step *step)
{
    if (overwrites_batch(walk, &step->command))
        end_batch(walk);
    const trw_vif_upload *last = last_in_batch(walk);
    if (last && last->command.number == step->command.number && step->command.number)
        walk->batch_evidence += TRW_EQUAL_COUNT_EVIDENCE;
    for (size_t i = walk->batch_start; i < walk->chain->uploads.count; i++)
        walk->has_equal_counts |=
            walk->chain->uploads.items[i].command.number == step->command.number;
    trw_vif_upload upload = {.vif = walk->vif,
                             .command = step->command,
                             .offset = walk->offset + 4,
                             .is_reference = step->kind == TRW_STEP_REFERENCE};
    if (upload.is_reference) {
        upload.tag_offset = walk->offset + step->length - TRW_QUADWORD;
        upload.tag_address = step->tag.address;
    }
    trw_append(walk->window->task, &walk->chain->uploads, upload);
    walk->chance_count += is_likely_chance(walk, step);
    walk->row_count += step->command.row_count;
    walk->batch_end = walk->offset + step->length;
}

// Within a payload that a tag has announced, any command that the hardware takes is accepted.
static bool take_unusual_step(walker *walk, trw_step *step)
{
    const uint8_t *at = trw_peek(walk->window, walk->offset, 4);
    if (!at)
        return false;
    uint32_t word = trw_le32(at);
    *step = (trw_step){.kind = TRW_STEP_COMMAND};
    const trw_vif_upload *last = last_in_batch(walk);
    bool is_pairs = walk->bounds.reads_63_as_pairs && at[3] == INVALID_PAIRS && last &&
                    at[2] == last->command.number;
    if (!trw_vif_decode(&walk->vif, is_pairs ? (word & 0xFFFFFF) | FLOAT_PAIRS << 24 : word,
                        &step->command))
        return false;
    step->length = 4 + step->command.size;
    uint64_t after = walk->offset + step->length;
    trw_step next;
    return is_pairs ? trw_step_at(walk->window, &walk->vif, after, false, &next)
                    : after <= walk->next_tag && walk->chain->uploads.count > 0;
}

static bool take_next_step(walker *walk, trw_step *step)
{
    bool is_tag_due = walk->offset == walk->next_tag && walk->next_tag > 0;
    if (is_tag_due && walk->is_last_transfer)
        return false;
    if (!trw_step_at(walk->window, &walk->vif, walk->offset, is_tag_due, step) &&
        !take_unusual_step(walk, step))
        return false;
    return step->length <= walk->bounds.end - walk->offset;
}

static void apply_step(walker *walk, trw_step *step)
{
    trw_vif_command *command = &step->command;
    if (step->kind != TRW_STEP_COMMAND) {
        bool has_payload = step->kind == TRW_STEP_TAG;
        walk->chain->first_tag = walk->next_tag ? walk->chain->first_tag : walk->offset;
        walk->next_tag =
            walk->offset + (has_payload ? TRW_QUADWORD + step->tag.size : step->length);
        walk->is_last_transfer = trw_is_last_tag(step);
    }
    if (step->kind == TRW_STEP_REFERENCE) {
        trw_vif_obey(&walk->vif, &step->first);
        if (trw_vif_starts_program(step->first.code))
            end_batch(walk);
    }
    if (command->code == TRW_VIF_UNPACK)
        add_upload(walk, step);
    else if (command->size > TRW_QUADWORD ||
             (command->data = trw_peek(walk->window, walk->offset + 4, command->size)))
        trw_vif_obey(&walk->vif, command);
    // Other commands are evidence only if an UNPACK follows, and only the best before each UNPACK.
    bool is_unpack = command->code == TRW_VIF_UNPACK;
    if (is_unpack || (trw_vif_starts_program(command->code) && last_in_batch(walk))) {
        walk->batch_evidence +=
            step->evidence + (command->number || !is_unpack ? walk->lead_evidence : 0);
        walk->has_other_commands |=
            walk->lead_evidence > WEAK_COMMAND || !is_unpack || step->kind != TRW_STEP_COMMAND;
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
    const trw_vif_upload *uploads = chain->uploads.items;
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
    return batches > 1 && uploads->command.row_count > TRW_FEW_ROWS;
}

void trw_walk_chain(trw_window *window, const trw_scan_request *request, uint64_t offset,
                    trw_chain *chain)
{
    chain->offset = chain->end = offset;
    chain->evidence = 0;
    chain->uploads.count = 0;
    walker walk = {window, trw_section_at(request, offset),
                   chain,  TRW_VIF_AT_RESET,
                   offset, .batch_end = offset};
    trw_step step;
    for (unsigned idle = 0; idle < TRW_MAX_IDLE_STEPS && trw_ok(window->task); idle++) {
        if (!take_next_step(&walk, &step))
            break;
        bool is_unpack = step.command.code == TRW_VIF_UNPACK;
        if (is_unpack && is_full(&walk) &&
            (!last_in_batch(&walk) || overwrites_batch(&walk, &step.command)))
            break;
        apply_step(&walk, &step);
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
    if (2 * walk.chance_count > chain->uploads.count)
        chain->evidence /= 4;
    if (!walk.has_other_commands && !walk.has_equal_counts)
        chain->evidence = 0;
    chain->data_end = chain->end;
}
