// What archives, levels, objects and the object database have in common: pixels with no colours.

#ifndef TRW_FORMAT_LEMMINGS_TEXTURE_H
#define TRW_FORMAT_LEMMINGS_TEXTURE_H

#include "format/lemmings/sampler.h"
#include "tree/format.h"

enum { TRW_RECORD_ALIGNMENT = 4 };

// A record that starts with its own size and ends with pixels.
typedef struct trw_texture_record {
    uint64_t offset;
    uint32_t size;
    uint32_t header_size;
    trw_texels texels; // `data` is NULL if the record is damaged
} trw_texture_record;

// Pieces refer to a texture by its depth and its position among those of that depth.
typedef struct trw_lemmings_textures {
    trw_texture_record *records; // the 16-colour ones first
    uint32_t count_16;
    uint32_t count_256;
    uint64_t end;           // of the last record
    const uint8_t *palette; // 256 colour words
} trw_lemmings_textures;

static inline uint64_t trw_texels_size(const trw_texels *texels)
{
    uint64_t count = (uint64_t)texels->width * texels->height;
    return texels->has_nibbles ? (count + 1) / 2 : count;
}

// The rest of a record whose size was read at its offset: `texels`' pixels, and their padding.
bool trw_read_record_pixels(trw_reader *reader, trw_texture_record *record);

// Reads texture `index` of the set and lists it. Those of an archive have flags and a name too.
bool trw_read_texture(trw_reader *reader, trw_file *file, trw_lemmings_textures *set, size_t index,
                      bool is_in_archive);

// Leaves the palette, of 16 or 256 colours, to the caller.
TRW_MUST_USE bool trw_unpack_texels(trw_task *task, const trw_texels *texels, trw_picture *picture);
// Fills the picture's palette from `count` colour words. Colour 0 is clear, and any further black.
void trw_set_ds_palette(trw_picture *picture, const uint8_t *words, size_t count);
TRW_MUST_USE bool trw_decode_texture(trw_task *task, const trw_lemmings_textures *set,
                                     const trw_entry *entry, trw_picture *picture);

// ---- texture_write.c ----

// The `write` hook for an entry whose data is a record. Sides are the record's own unless it is a
// frame.
bool trw_write_record(trw_task *task, const trw_file *file, trw_edit *edit, bool is_frame);
// The `new_picture` hook of a file that has this set.
bool trw_take_new_texture(trw_task *task, const trw_lemmings_textures *set, trw_edit *edit);
// Its `rebuild` hook. `table_at` is that of the records' offsets, or 0 in a level, which has none.
bool trw_rebuild_textures(trw_task *task, const trw_edits *edits, const trw_lemmings_textures *set,
                          uint64_t counts_at, uint64_t table_at);
// Once records have changed their size: the file's size, and a table of their offsets.
bool trw_update_offsets(trw_task *task, const trw_edits *edits, uint64_t table_at,
                        const trw_texture_record *records, size_t count);

// The edit's indices, with the palette as it is. Gives the new size in `texels`, and the pixels,
// padded with zeros. At the old size a spare last nibble stays. The edit's `data` becomes a copy of
// `texels`.
TRW_MUST_USE bool trw_fit_texels(trw_task *task, trw_edit *edit, trw_texels *texels);

#endif
