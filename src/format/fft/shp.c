#include "format/fft/shp.h"

#include "base/text.h"

enum { NO_SECOND_TABLE = 8, WEAPON_KINDS = 32, WEAPON_FRAMES = 512, HALF_SHEET = 256, UNIT = 8 };
enum { OFFSET_SIZE = 4, LENGTH_SIZE = 2, HEADER_SIZE = 8, WEAPON_HEADER_SIZE = 0x44 };

static trw_fft_piece read_piece(trw_reader *reader, uint16_t first_row)
{
    static const uint8_t widths[] = {8, 16, 16, 16, 24, 24, 24, 32, 32, 32, 32, 32, 48, 40, 48, 56};
    static const uint8_t heights[] = {8, 8, 16, 24, 8, 16, 24, 8, 16, 24, 32, 40, 16, 32, 48, 56};
    trw_fft_piece piece;
    piece.x = (int16_t)((trw_read_u8(reader, "x") ^ 0x80) - 0x80);
    piece.y = (int16_t)((trw_read_u8(reader, "y") ^ 0x80) - 0x80);
    uint16_t word = trw_read_u16(reader, "rectangle");
    piece.u = (uint16_t)((word & 31) * UNIT);
    piece.v = (uint16_t)((word >> 5 & 31) * UNIT + first_row);
    piece.width = widths[word >> 10 & 15];
    piece.height = heights[word >> 10 & 15];
    piece.is_mirrored = word >> 14 & 1;
    piece.is_upside_down = word >> 15;
    return piece;
}

static void read_table(trw_reader *reader, size_t room, size_t first_lower, trw_fft_frames *frames)
{
    trw_reader offsets = trw_read_part(reader, room * OFFSET_SIZE, "frame offsets");
    trw_reader data = trw_read_part(reader, trw_read_u16(reader, "length"), "frames");
    for (size_t i = 0; i < room && trw_reader_ok(reader); i++) {
        trw_reader_label(&offsets, "frame", i);
        trw_reader_label(&data, "frame", i);
        uint32_t offset = trw_read_u32(&offsets, "offset");
        if ((i > 0 && offset == 0) || !trw_seek(&data, offset, "frame"))
            break;
        trw_fft_frame frame = {.piece_count = trw_read_u8(&data, "pieces and angle") % 8 + 1U};
        trw_read_u8(&data, "blending");
        bool is_lower = i >= first_lower && i < frames->first_of_sp2;
        for (size_t p = 0; p < frame.piece_count; p++)
            frame.pieces[p] = read_piece(&data, is_lower ? HALF_SHEET : 0);
        trw_append(reader->task, &frames->list, frame);
    }
}

static bool open_frames(trw_task *task, trw_file *file)
{
    trw_reader reader = trw_reader_load_all(task, file->source);
    trw_fft_frames *frames = trw_new(task, trw_fft_frames, 1);
    uint32_t second = trw_read_u32(&reader, "second table");
    if (!frames)
        return false;
    file->state = frames;
    if (second == 0) {
        trw_read_array(&reader, WEAPON_KINDS, sizeof(uint16_t), "first frames");
        frames->first_of_sp2 = WEAPON_FRAMES;
        read_table(&reader, WEAPON_FRAMES, WEAPON_FRAMES, frames);
        return trw_ok(task);
    }
    size_t first_lower = trw_read_u16(&reader, "first lower frame");
    frames->first_of_sp2 = trw_read_u16(&reader, "first frame of an SP2");
    read_table(&reader, TRW_FFT_MAX_FRAMES, first_lower, frames);
    if (second != NO_SECOND_TABLE && trw_seek(&reader, second, "second table"))
        read_table(&reader, TRW_FFT_MAX_FRAMES, first_lower, &(trw_fft_frames){0});
    return trw_ok(task);
}

// The first table must end where the header says that the second starts, or with the file.
static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (!trw_has_extension(file->name, "shp"))
        return TRW_NOT_MINE;
    uint32_t second = trw_read_u32(&file->head, "second table");
    uint64_t at = second ? HEADER_SIZE + TRW_FFT_MAX_FRAMES * OFFSET_SIZE
                         : WEAPON_HEADER_SIZE + WEAPON_FRAMES * OFFSET_SIZE;
    trw_reader length = trw_reader_load(task, file->source, at, LENGTH_SIZE, "length");
    uint64_t end = at + LENGTH_SIZE + trw_read_u16(&length, "length");
    return end == (second > NO_SECOND_TABLE ? second : file->source->size) ? TRW_LIKELY
                                                                           : TRW_NOT_MINE;
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    trw_add_fact(task, facts, "frames", "%zu", ((const trw_fft_frames *)file->state)->list.count);
}

const trw_format trw_format_fft_shp = {
    .name = "fft-shp",
    .title = "Final Fantasy Tactics frame table, for --frames",
    .game = "Final Fantasy Tactics",
    .extensions = "shp",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .role = TRW_PART,
    .since_version = 2,
    .probe = probe,
    .open = open_frames,
    .describe = describe,
};
