#include "format/fft/bitmaps.h"

trw_entry *trw_fft_add_bitmap(trw_task *task, trw_file *file, const char *name,
                              trw_ps1_bitmap bitmap)
{
    bitmap.file = bitmap.file ? bitmap.file : file->node;
    bitmap.palette_file = bitmap.palette_file ? bitmap.palette_file : file->node;
    const void *copy = trw_copy(task, &bitmap, sizeof bitmap);
    trw_entry *entry = copy ? trw_add_picture(task, file, name, bitmap.width, bitmap.height) : NULL;
    if (entry)
        entry->data = copy;
    return entry;
}

uint32_t trw_fft_used_palettes(const uint8_t *cells, uint32_t count)
{
    // An unused one is zero after its first colour.
    static const uint8_t zeros[TRW_FFT_PALETTE_SIZE - TRW_CELL_SIZE];
    while (count > 1 && memcmp(cells + (size_t)count * TRW_FFT_PALETTE_SIZE - sizeof zeros, zeros,
                               sizeof zeros) == 0)
        count--;
    return count;
}
