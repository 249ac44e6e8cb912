// Final Fantasy Tactics: the pictures of its menus and events. They have no header, so each file is
// known by its name and size.

#include "base/text.h"
#include "format/fft/cells.h"

// Pictures of one shape. They lie `step` apart, in blocks of `per_block` if that is not 0.
typedef struct picture_run {
    const char *name; // they are numbered if there are several
    trw_ps1_bitmap first;
    uint32_t count;
    uint32_t step;
    uint32_t per_block;
    uint32_t block_size;
    const trw_fft_cells *cells;
} picture_run;

enum { MAX_RUNS = 4 };

typedef struct known_file {
    const char *glob;
    uint32_t size;
    picture_run runs[MAX_RUNS];
} known_file;

static const trw_fft_cells unit_cells[] = {
    {60, 10, 0, 0, 24, 40, 0, 1},   // people
    {2, 2, 0, 256, 24, 40, 60, 1},  // two more
    {6, 6, 48, 256, 24, 40, 62, 3}, // small monsters, each in three colours
    {14, 5, 0, 296, 48, 48, 80, 3}, // large ones
    {0},
};
static const trw_fft_cells face_cells[] = {{40, 8, 0, 0, 32, 48, 0, 1}, {0}};

#define ROWS(rows, at, palettes, count)                                                            \
    {                                                                                              \
        TRW_PS1_4_BIT, 256, rows, at, palettes, .palette_count = (count)                           \
    }
#define WORDS(width, height, at)                                                                   \
    {                                                                                              \
        TRW_PS1_16_BIT, width, height, .offset = (at)                                              \
    }
#define EIGHT_BITS                                                                                 \
    {                                                                                              \
        TRW_PS1_8_BIT, 256, 254, 0, 0xFE00, .palette_count = 1                                     \
    }

// clang-format off
static const known_file known_files[] = {
    {"FRAME.BIN", 37568, {{"frame", {TRW_PS1_4_BIT, 256, 288, 0, 0x9000, 22, .shown_first = 5}, .count = 1}}},
    {"ITEM.BIN", 33280, {{"items", ROWS(256, 0, 0x8000, 16), .count = 1}}},
    {"UNIT.BIN", 65536, {{"units", ROWS(480, 0, 0xF000, 128), 1, .cells = unit_cells}}},
    {"WLDFACE.BIN", 131072, {{"faces", ROWS(240, 0, 0x7800, 64), 4, 0x8000, .cells = face_cells}}},
    {"WLDFACE4.BIN", 32768, {{"faces", ROWS(240, 0, 0x7800, 64), 1, .cells = face_cells}}},
    {"EVTFACE.BIN", 65536, {{"face", {TRW_PS1_4_BIT, 32, 48, 0, 0x1800, .palette_count = 1},
                             64, 768, 8, .block_size = 0x2000}}},
    {"CHAPTER[1-4].BIN", 8192, {{"title", ROWS(62, 0, 0x1FE0, 1), .count = 1}}},
    {"END[1-5].BIN", 131072, {{"picture", WORDS(256, 240, 0), .count = 1}}},
    {"GAMEOVER.BIN", 65536, {{"picture", EIGHT_BITS, .count = 1}}},
    {"ZODIAC.BIN", 65536, {{"picture", EIGHT_BITS, .count = 1}}},
    {"OPNBK.BIN", 825344, {{"first", WORDS(320, 240, 0), .count = 1},
                           {"second", WORDS(256, 240, 153600), .count = 1},
                           {"small", WORDS(210, 180, 276480), 4, .step = 75776},
                           {"wide", WORDS(512, 240, 579584), .count = 1}}},
    {"MAPTITLE.BIN", 307200, {{"title", ROWS(20, 0, 0, 0), 120, .step = 2560}}},
    {"EVTCHR.BIN", 4208640, {{"poses", ROWS(200, 2560, 1920, 16), 137, .step = 30720}}},
    {"BONUS.BIN", 958464, {{"bonus", ROWS(200, 0, 25600, 16), 36, .step = 26624}}},
    {"WLDBK.BIN", 16097280, {{"background", WORDS(256, 240, 0), 131, .step = 122880}}},
};
// clang-format on

static const known_file *known_file_of(const char *name, uint64_t size)
{
    for (size_t i = 0; i < TRW_COUNT(known_files); i++) {
        if (known_files[i].size == size && trw_glob_matches(known_files[i].glob, name))
            return &known_files[i];
    }
    return NULL;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return known_file_of(file->name, file->source->size) ? TRW_LIKELY : TRW_NOT_MINE;
}

static void add_picture(trw_task *task, trw_file *file, const picture_run *run, uint32_t number)
{
    trw_ps1_bitmap bitmap = run->first;
    if (run->per_block) {
        uint64_t block = (uint64_t)(number / run->per_block) * run->block_size;
        uint64_t within = number % run->per_block;
        bitmap.offset += block + within * run->step;
        bitmap.palettes_at += block + within * TRW_FFT_PALETTE_SIZE;
    } else {
        bitmap.offset += (uint64_t)number * run->step;
        bitmap.palettes_at += (uint64_t)number * run->step;
    }
    int digits = run->count > 100 ? 3 : run->count > 10 ? 2 : 1;
    trw_fft_add_bitmap(task, file,
                       run->count > 1
                           ? trw_format_text(task, "%s%0*u", run->name, digits, (unsigned)number)
                           : run->name,
                       bitmap);
}

// The state is the file's cells, if it has any.
static bool open_pictures(trw_task *task, trw_file *file)
{
    const known_file *known = known_file_of(file->name, file->source->size);
    if (!known)
        return trw_fail(task, TROWEL_UNSUPPORTED,
                        "the game has no picture of this name and size; `trowel raw` reads others");
    file->state = known->runs->cells;
    for (const picture_run *run = known->runs; run < known->runs + MAX_RUNS; run++) {
        for (uint32_t i = 0; i < run->count; i++)
            add_picture(task, file, run, i);
    }
    return trw_ok(task);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    const trw_ps1_bitmap *bitmap = entry->data;
    if (file->state)
        return trw_fft_decode_cells(task, bitmap, file->state, &asset->picture);
    if (!trw_ps1_decode_bitmap(task, bitmap, &asset->picture))
        return false;
    if (asset->picture.indices && bitmap->palette_count == 0)
        trw_fill_with_greys(asset->picture.palettes, asset->picture.palette_size);
    return true;
}

static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    return file->state ? trw_fft_write_cells(task, edit, edit->entry->data, file->state)
                       : trw_ps1_write_bitmap(task, edit, edit->entry->data);
}

const trw_format trw_format_fft_pictures = {
    .name = "fft-pictures",
    .title = "Final Fantasy Tactics menu and event pictures",
    .game = "Final Fantasy Tactics",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "not MAPTITLE.BIN, EVTCHR.BIN, BONUS.BIN or WLDBK.BIN",
    .since_version = 2,
    .probe = probe,
    .open = open_pictures,
    .decode = decode,
    .writer = &(const trw_writer){.picture = write},
};
