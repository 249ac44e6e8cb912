// Final Fantasy Tactics, BATTLE/*.SP2: more poses of a monster, in the colours of its SPR.

#include "base/text.h"
#include "format/fft/bitmaps.h"
#include "format/fft/units.h"
#include "tree/palette.h"

enum { ROWS = 256, PALETTES = 8, PALETTES_SIZE = PALETTES * TRW_FFT_PALETTE_SIZE };

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (!trw_has_extension(file->name, "sp2"))
        return TRW_NOT_MINE;
    return file->source->size == (uint64_t)ROWS * TRW_FFT_ROW_SIZE ||
                   (file->node && trw_fft_owner_of_poses(task, file->node))
               ? TRW_POSSIBLE
               : TRW_NOT_MINE;
}

static bool open_poses(trw_task *task, trw_file *file)
{
    trw_reader reader = trw_reader_load_all(task, file->source);
    trw_read_array(&reader, ROWS, TRW_FFT_ROW_SIZE, "rows");
    trw_ps1_bitmap bitmap = {TRW_PS1_4_BIT, TRW_FFT_WIDTH, ROWS, .shares_palettes = true};
    const trw_node *owner = trw_fft_owner_of_poses(task, file->node);
    const trw_source *source =
        owner && trw_node_size(owner) >= PALETTES_SIZE ? trw_node_bytes(task, owner) : NULL;
    const uint8_t *palettes = source ? trw_source_load(task, source, 0, PALETTES_SIZE) : NULL;
    if (palettes) {
        bitmap.palette_file = owner;
        bitmap.palette_count = trw_fft_used_palettes(palettes, PALETTES);
    }
    return trw_ok(task) && trw_fft_add_bitmap(task, file, "sheet", bitmap);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    const trw_ps1_bitmap *bitmap = entry->data;
    return trw_ps1_decode_bitmap(task, bitmap, &asset->picture) &&
           (bitmap->palette_count > 0 ||
            trw_supply_palette(task, file, &asset->picture, "its monster's SPR is not beside it"));
}

static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    (void)file;
    return trw_ps1_write_bitmap(task, edit, edit->entry->data);
}

const trw_format trw_format_fft_sp2 = {
    .name = "fft-sp2",
    .title = "Final Fantasy Tactics further poses of a monster",
    .game = "Final Fantasy Tactics",
    .extensions = "sp2",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .since_version = 2,
    .probe = probe,
    .open = open_poses,
    .decode = decode,
    .writer = &(const trw_writer){.picture = write},
};
