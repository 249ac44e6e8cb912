// What the formats of PlatinumGames' engine share.

#ifndef TRW_FORMAT_PLATINUM_PLATINUM_H
#define TRW_FORMAT_PLATINUM_PLATINUM_H

#include "tree/node.h"

#define TRW_RISING "Metal Gear Rising: Revengeance"

extern const trw_format trw_format_cpk, trw_format_dat, trw_format_mot, trw_format_scr,
    trw_format_texture_set, trw_format_wmb4;

// Most files have no byte order mark, but a word that is small when it is read the right way.
static inline bool trw_is_small_big_endian(const trw_reader *file, size_t offset)
{
    return trw_fits(offset, 4, file->size) &&
           trw_be32(file->data + offset) < trw_le32(file->data + offset);
}

static inline const char *trw_byte_order_name(bool big_endian)
{
    return big_endian ? "big-endian (consoles)" : "little-endian (PC)";
}

// A table of a file too large to load whole, in the byte order of its header.
static inline trw_reader trw_load_table(const trw_reader *header, uint64_t offset, uint64_t count,
                                        size_t item_size, const char *name)
{
    trw_reader table = trw_reader_load(header->task, header->source, count ? offset : 0,
                                       trw_saturating_product(count, item_size), name);
    table.big_endian = header->big_endian;
    return table;
}

static inline trw_vec3 trw_read_vec3(trw_reader *reader, const char *name)
{
    trw_vec3 vector;
    vector.x = trw_read_f32(reader, name);
    vector.y = trw_read_f32(reader, name);
    vector.z = trw_read_f32(reader, name);
    return vector;
}

#endif
