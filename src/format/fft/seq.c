#include "format/fft/seq.h"

#include "base/text.h"

enum { MAX_SEQUENCES = 256, MAX_STEPS = 256, OFFSET_SIZE = 4, LENGTH_AT = 0x404, STEPS_AT = 0x406 };
enum { COMMAND = 0xFF, FIRST_COMMAND = 0xBE, REPEAT = 0xD5, END = 0xFE, HOLD = 0xFF };

static size_t operand_count(uint8_t command)
{
    static const char counts[] = "00"                // BE, BF
                                 "1200201222200000"  // C0 to CF
                                 "0001101112010100"  // D0
                                 "0011111221200111"  // E0
                                 "1221111320322100"; // F0
    return command < FIRST_COMMAND ? 0 : (size_t)(counts[command - FIRST_COMMAND] - '0');
}

// A few of the game's own have no end but the start of the next.
static void read_steps(trw_reader *reader, size_t end, trw_fft_sequence *sequence)
{
    while (reader->position + 2 <= end && sequence->steps.count < MAX_STEPS &&
           trw_reader_ok(reader)) {
        uint8_t frame = trw_read_u8(reader, "frame");
        uint8_t second = trw_read_u8(reader, frame == COMMAND ? "command" : "duration");
        if (frame != COMMAND) {
            if (!trw_append(reader->task, &sequence->steps, (trw_fft_step){frame, second}) ||
                !second)
                return;
            continue;
        }
        sequence->loops = second == REPEAT;
        if (second == REPEAT || second == END || second == HOLD)
            return;
        trw_read_array(reader, TRW_MIN(operand_count(second), end - reader->position), 1,
                       "operands");
    }
}

static bool open_sequences(trw_task *task, trw_file *file)
{
    trw_reader reader = trw_reader_load_all(task, file->source);
    trw_fft_sequences *list = trw_new(task, trw_fft_sequences, 1);
    trw_read_u16(&reader, "first of the compressed rows");
    trw_read_u16(&reader, "first of an SP2");
    trw_reader offsets = trw_read_part(&reader, (size_t)MAX_SEQUENCES * OFFSET_SIZE, "offsets");
    trw_reader steps = trw_read_part(&reader, trw_read_u16(&reader, "length"), "steps");
    for (size_t i = 0; list && i < MAX_SEQUENCES && trw_ok(task); i++) {
        trw_reader_label(&offsets, "sequence", i);
        uint32_t offset = trw_read_u32(&offsets, "offset");
        if (offset == UINT32_MAX)
            break;
        trw_require(&offsets, offset <= steps.size, "it lies past the end");
        trw_append(task, list, (trw_fft_sequence){.offset = offset});
    }
    for (size_t i = 0; list && i < list->count && trw_ok(task); i++) {
        size_t start = list->items[i].offset;
        size_t end = steps.size;
        for (size_t other = 0; other < list->count; other++)
            end = list->items[other].offset > start ? TRW_MIN(end, list->items[other].offset) : end;
        trw_reader_label(&steps, "sequence", i);
        if (trw_seek(&steps, start, "start"))
            read_steps(&steps, end, &list->items[i]);
    }
    file->state = list;
    return trw_ok(task);
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_has_extension(file->name, "seq") && trw_seek(&file->head, LENGTH_AT, "length") &&
                   (uint64_t)STEPS_AT + trw_read_u16(&file->head, "length") == file->source->size
               ? TRW_LIKELY
               : TRW_NOT_MINE;
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    trw_add_fact(task, facts, "sequences", "%zu", ((const trw_fft_sequences *)file->state)->count);
}

const trw_format trw_format_fft_seq = {
    .name = "fft-seq",
    .title = "Final Fantasy Tactics sequence table, for --frames",
    .game = "Final Fantasy Tactics",
    .extensions = "seq",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .role = TRW_PART,
    .since_version = 2,
    .probe = probe,
    .open = open_sequences,
    .describe = describe,
};
