// Final Fantasy Tactics, BATTLE/*.SPR: a unit's sheet and portrait. WEP.SPR and OTHER.SPR hold
// plain sheets instead.

#include "base/text.h"
#include "format/fft/bitmaps.h"
#include "format/fft/frames.h"
#include "format/fft/zero_runs.h"

// The sheet shows the plain rows, the compressed ones, and then the band, which has the portrait.
enum { PLAIN_ROWS = 256, BAND_ROWS = 32, BAND_TOP = PLAIN_ROWS + TRW_FFT_PACKED_ROWS };
enum { PALETTES = 8, PORTRAIT_PALETTES_AT = 0x100, PORTRAIT_X = 80, PORTRAIT_WIDTH = 48 };
enum { PLAIN_AT = 0x200, BAND_AT = 0x8200, STREAM_AT = 0x9200, SHORT_SIZE = STREAM_AT + 1 };
enum { MAX_SIZE = 0x20000, WEP_SIZE = 85504, OTHER_SIZE = 33792, SECTOR_SIZE = 2048 };
enum { PACKED_AT = PLAIN_ROWS * TRW_FFT_WIDTH, BAND_PIXELS = BAND_ROWS * TRW_FFT_WIDTH };

// What an entry is. The first two have a bitmap as their data.
enum { BITMAP, SHEET, ASSEMBLED };

static bool is_file(const char *name, uint64_t size, const char *wanted, uint64_t wanted_size)
{
    return size == wanted_size && trw_same_ignoring_case(name, wanted);
}

// Their streams end early on the game's own disc.
static bool is_test_art(const char *name)
{
    return trw_is_listed(name, "DAMI.SPR KASANEK.SPR KASANEM.SPR");
}

// Some tools pad a file with zeros.
static bool is_whole(trw_bytes stream)
{
    trw_zero_runs_end end = trw_fft_unpack_rows(stream, NULL);
    while (end.size < stream.size && stream.data[end.size] == 0)
        end.size++;
    return end.pixel_count == TRW_FFT_PACKED_PIXELS && end.size == stream.size;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    uint64_t size = file->source->size;
    if (is_file(file->name, size, "WEP.SPR", WEP_SIZE) ||
        is_file(file->name, size, "OTHER.SPR", OTHER_SIZE))
        return TRW_LIKELY;
    if (size > MAX_SIZE || !trw_head_has(file, 0, "\0", 2))
        return TRW_NOT_MINE;
    bool is_named = trw_has_extension(file->name, "spr");
    if (is_named && (size == SHORT_SIZE || is_test_art(file->name)))
        return TRW_LIKELY;
    const uint8_t *stream =
        size > SHORT_SIZE ? trw_source_load(task, file->source, STREAM_AT, size - STREAM_AT) : NULL;
    if (stream && is_whole((trw_bytes){stream, (size_t)size - STREAM_AT}))
        return TRW_LIKELY;
    // Other games have the extension too, but not in this folder.
    const trw_node *folder = file->node ? trw_node_parent(file->node) : NULL;
    return is_named && folder && trw_same_ignoring_case(trw_node_name(folder), "BATTLE") &&
                   trw_find_below(task, folder, "TYPE1.SHP")
               ? TRW_POSSIBLE
               : TRW_NOT_MINE;
}

// ---- Listing ----

static trw_ps1_bitmap plain_sheet(trw_reader *reader, uint32_t palette_count, uint32_t rows)
{
    trw_ps1_bitmap bitmap = {TRW_PS1_4_BIT, TRW_FFT_WIDTH, rows,
                             .palettes_at = trw_reader_offset(reader)};
    const uint8_t *palettes =
        trw_read_array(reader, palette_count, TRW_FFT_PALETTE_SIZE, "palettes");
    bitmap.palette_count = palettes ? trw_fft_used_palettes(palettes, palette_count) : 0;
    bitmap.offset = trw_reader_offset(reader);
    trw_read_array(reader, rows, TRW_FFT_ROW_SIZE, "rows");
    return bitmap;
}

static bool open_weapons(trw_task *task, trw_file *file, trw_reader *reader)
{
    return trw_fft_add_bitmap(task, file, "weapons", plain_sheet(reader, 16, 256)) &&
           trw_fft_add_bitmap(task, file, "trails", plain_sheet(reader, 16, 256)) &&
           trw_fft_add_bitmap(task, file, "traps", plain_sheet(reader, 16, 144));
}

static bool open_others(trw_task *task, trw_file *file, trw_reader *reader)
{
    const trw_entry *entry = trw_fft_add_bitmap(task, file, "sheet", plain_sheet(reader, 32, 256));
    trw_picture sheet;
    return entry && (!task->options->frames || (trw_ps1_decode_bitmap(task, entry->data, &sheet) &&
                                                trw_fft_add_frames(task, file, &sheet, ASSEMBLED)));
}

static bool read_sheet(trw_reader *reader, const char *name, trw_picture *sheet)
{
    const uint8_t *body = trw_read_array(reader, PALETTES, TRW_FFT_PALETTE_SIZE, "palettes");
    trw_read_array(reader, PALETTES, TRW_FFT_PALETTE_SIZE, "portrait palettes");
    const uint8_t *plain = trw_read_array(reader, PLAIN_ROWS, TRW_FFT_ROW_SIZE, "plain rows");
    const uint8_t *band = trw_read_array(reader, BAND_ROWS, TRW_FFT_ROW_SIZE, "band");
    size_t size = TRW_MAX(trw_reader_left(reader), 1);
    trw_bytes stream = {trw_read_array(reader, size, 1, "compressed rows"), size};
    if (!stream.data)
        return false;
    trw_ps1_image image = {TRW_PS1_4_BIT, TRW_FFT_WIDTH, BAND_TOP + BAND_ROWS, .colors = body,
                           (size_t)trw_fft_used_palettes(body, PALETTES) * TRW_FFT_COLORS};
    if (!trw_ps1_make_picture(reader->task, &image, sheet))
        return false;
    trw_unpack_nibbles(sheet->indices, plain, PACKED_AT);
    trw_unpack_nibbles(sheet->indices + PACKED_AT + TRW_FFT_PACKED_PIXELS, band, BAND_PIXELS);
    size_t count = trw_fft_unpack_rows(stream, sheet->indices + PACKED_AT).pixel_count;
    trw_require(reader, count >= TRW_FFT_PACKED_PIXELS || size == 1 || is_test_art(name),
                "they end after %zu of their %d pixels", count, TRW_FFT_PACKED_PIXELS);
    return trw_report_and_continue(reader->task);
}

static bool has_portrait(const uint8_t *palettes)
{
    size_t at = TRW_CELL_SIZE;
    while (at < TRW_FFT_PALETTE_SIZE && palettes[at] == 0)
        at++;
    return at < TRW_FFT_PALETTE_SIZE;
}

// The state is the whole sheet. A short file's entry shows it without the compressed rows.
static bool open_unit(trw_task *task, trw_file *file, trw_reader *reader)
{
    trw_picture *sheet = trw_new(task, trw_picture, 1);
    if (!sheet || !read_sheet(reader, file->name, sheet))
        return false;
    file->state = sheet;
    trw_entry *entry =
        trw_fft_add_bitmap(task, file, "sheet",
                           (trw_ps1_bitmap){TRW_PS1_4_BIT, TRW_FFT_WIDTH, PLAIN_ROWS, PLAIN_AT,
                                            .palette_count = sheet->palette_count});
    if (!entry)
        return false;
    entry->id = SHEET;
    entry->height = reader->size == SHORT_SIZE ? PLAIN_ROWS + BAND_ROWS : sheet->height;
    const uint8_t *palettes = reader->data + PORTRAIT_PALETTES_AT;
    if (has_portrait(palettes))
        trw_fft_add_bitmap(task, file, "portrait",
                           (trw_ps1_bitmap){TRW_PS1_4_BIT, PORTRAIT_WIDTH, BAND_ROWS,
                                            BAND_AT + PORTRAIT_X / 2, PORTRAIT_PALETTES_AT,
                                            trw_fft_used_palettes(palettes, PALETTES),
                                            .stride = TRW_FFT_ROW_SIZE});
    return trw_ok(task) &&
           (!task->options->frames || trw_fft_add_frames(task, file, sheet, ASSEMBLED));
}

static bool open_sprite(trw_task *task, trw_file *file)
{
    trw_reader reader = trw_reader_load_all(task, file->source);
    return (is_file(file->name, reader.size, "WEP.SPR", WEP_SIZE) ? open_weapons
            : is_file(file->name, reader.size, "OTHER.SPR", OTHER_SIZE)
                ? open_others
                : open_unit)(task, file, &reader);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    if (entry->id == ASSEMBLED)
        return trw_fft_draw_frames(task, entry, asset);
    if (entry->id == BITMAP)
        return trw_ps1_decode_bitmap(task, entry->data, &asset->picture);
    const trw_picture *sheet = file->state;
    trw_picture *picture = &asset->picture;
    if (!trw_picture_make_indexed(task, picture, entry->width, entry->height, TRW_FFT_COLORS,
                                  sheet->palette_count))
        return false;
    size_t above = trw_pixel_count(picture) - BAND_PIXELS;
    memcpy(picture->indices, sheet->indices, above);
    memcpy(picture->indices + above, sheet->indices + PACKED_AT + TRW_FFT_PACKED_PIXELS,
           BAND_PIXELS);
    memcpy(picture->palettes, sheet->palettes,
           (size_t)sheet->palette_count * TRW_FFT_COLORS * sizeof(trw_color));
    return true;
}

// ---- The way back ----

// The game finds a sprite by a sector and a size that BATTLE.BIN holds, so a shorter stream is
// padded, and a longer one must end within the same sector.
static bool write_stream(trw_task *task, trw_edit *edit, const uint8_t *pixels)
{
    size_t old_size = (size_t)edit->file->source->size - STREAM_AT;
    size_t room = (size_t)trw_align_up(STREAM_AT + old_size, SECTOR_SIZE) - STREAM_AT;
    trw_buffer stream = {.task = task};
    trw_fft_pack_rows(&stream, pixels);
    if (stream.size > room && !(edit->flags & TROWEL_GROW))
        return trw_fail(
            task, TROWEL_REFUSED,
            "rows %d to %d are compressed, and now take %zu bytes where the game reads "
            "only %zu; leave more of them transparent, or let the file grow with --grow",
            PLAIN_ROWS, BAND_TOP - 1, stream.size, room);
    if (stream.size > room)
        edit->note = "it needs another sector, so its entry in BATTLE.BIN must be changed too";
    trw_put_fill(&stream, 0, old_size - TRW_MIN(stream.size, old_size));
    return trw_splice(task, edit, edit->file->node, STREAM_AT, old_size,
                      trw_memory_source(task, trw_buffer_bytes(&stream)));
}

static bool write_sheet(trw_task *task, trw_edit *edit)
{
    const trw_ps1_bitmap *plain = edit->entry->data;
    trw_ps1_bitmap band = *plain;
    band.offset = BAND_AT;
    band.height = BAND_ROWS;
    const trw_picture *picture = trw_ps1_fit_bitmap(task, edit, plain);
    if (!picture || !trw_ps1_store_pixels(task, edit, plain, picture, 0) ||
        !trw_ps1_store_pixels(task, edit, &band, picture, picture->height - BAND_ROWS))
        return false;
    const uint8_t *packed = picture->indices + PACKED_AT;
    return picture->height < BAND_TOP ||
           memcmp(packed, edit->picture.old.indices + PACKED_AT, TRW_FFT_PACKED_PIXELS) == 0 ||
           write_stream(task, edit, packed);
}

static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    (void)file;
    if (edit->entry->id == ASSEMBLED)
        return trw_fail(task, TROWEL_REFUSED,
                        "this picture is put together from pieces of sheet.png; edit that instead");
    return edit->entry->id == SHEET ? write_sheet(task, edit)
                                    : trw_ps1_write_bitmap(task, edit, edit->entry->data);
}

const trw_format trw_format_fft_sprite = {
    .name = "fft-sprite",
    .title = "Final Fantasy Tactics unit sprite",
    .game = "Final Fantasy Tactics",
    .extensions = "spr",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .is_always_folder = true,
    .since_version = 2,
    .probe = probe,
    .open = open_sprite,
    .decode = decode,
    .writer = &(const trw_writer){.picture = write},
};
