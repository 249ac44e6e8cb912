#include "format/disc/chd_layout.h"

#include <inttypes.h>

#include "base/text.h"
#include "format/disc/chd_huffman.h"
#include "tree/format.h"

enum {
    VERSION = 5,
    HEADER_SIZE = 124,
    SHA1_SIZE = 20,
    SMALLEST_HUNK = 512,
    LARGEST_HUNK = 1 << 20,
    MAP_HEADER_SIZE = 16,
    MAX_HUNKS_PER_MAP_BYTE = 1024, // more than the longest runs come to
};

// The map's symbols. Those up to TRW_CHD_STORED are kinds of hunk.
enum {
    COPY = TRW_CHD_STORED + 1, // of an earlier hunk, whose number follows
    FROM_PARENT,
    SHORT_RUN,
    LONG_RUN,
    SAME_COPY, // of the same hunk as the last copy
    NEXT_COPY, // of the hunk after that
};

// ---- CRC-16 (CCITT), eight bytes at a time ----

static void make_crc_tables(trw_chd *chd)
{
    for (unsigned byte = 0; byte < 256; byte++) {
        uint16_t crc = (uint16_t)(byte << 8);
        for (size_t later = 0; later < TRW_COUNT(chd->crc_tables); later++) {
            for (int bit = 0; bit < 8; bit++)
                crc = (uint16_t)(crc << 1 ^ (crc >> 15) * 0x1021);
            chd->crc_tables[later][byte] = crc;
        }
    }
}

uint16_t trw_chd_crc(const trw_chd *chd, uint16_t crc, const uint8_t *data, size_t size)
{
    const uint16_t(*table)[256] = chd->crc_tables;
    for (; size >= 8; data += 8, size -= 8)
        crc = table[7][data[0] ^ crc >> 8] ^ table[6][data[1] ^ (crc & 255)] ^
              (table[5][data[2]] ^ table[4][data[3]] ^ table[3][data[4]] ^ table[2][data[5]] ^
               table[1][data[6]] ^ table[0][data[7]]);
    for (; size > 0; data++, size--)
        crc = (uint16_t)(crc << 8 ^ table[0][*data ^ crc >> 8]);
    return crc;
}

// ---- The header ----

static bool refuse(trw_task *task, const char *name, const char *why, const char *options)
{
    return trw_fail(task, TROWEL_UNSUPPORTED,
                    "%s. Make a CHD that is read, with chdman from MAME's tools: chdman copy -i %s "
                    "%s-o new.chd",
                    why, trw_shell_word(task, name), options);
}

static bool read_header(trw_task *task, trw_chd *chd, const char *name)
{
    trw_reader header =
        trw_reader_load(task, chd->stored, 0, TRW_MIN(chd->stored->size, HEADER_SIZE), "header");
    header.big_endian = true;
    trw_read_magic(&header, "MComprHD", 8);
    trw_read_u32(&header, "header size");
    uint32_t version = trw_read_u32(&header, "version");
    if (version != VERSION)
        return refuse(task, name,
                      trw_format_text(task, "this is CHD version %" PRIu32 ", not 5", version), "");
    for (size_t i = 0; i < TRW_CHD_CODEC_COUNT; i++)
        chd->codecs[i] = trw_read_text(&header, 4, "codec");
    chd->size = trw_read_u64(&header, "unpacked size");
    chd->map_offset = trw_read_u64(&header, "map offset");
    chd->metadata_offset = trw_read_u64(&header, "metadata offset");
    chd->hunk_size = trw_read_u32(&header, "hunk size");
    if (!trw_require(&header, chd->hunk_size >= SMALLEST_HUNK && chd->hunk_size <= LARGEST_HUNK,
                     "%" PRIu32 " is not from 512 bytes to 1 MiB", chd->hunk_size))
        return false;
    chd->hunk_count = chd->size / chd->hunk_size + (chd->size % chd->hunk_size != 0);
    chd->unit_size = trw_read_u32(&header, "unit size");
    trw_read_array(&header, SHA1_SIZE, 1, "SHA-1 of the data");
    trw_read_array(&header, SHA1_SIZE, 1, "SHA-1 with the metadata");
    const uint8_t *parent = trw_read_array(&header, SHA1_SIZE, 1, "SHA-1 of the parent");
    if (parent && memcmp(parent, (uint8_t[SHA1_SIZE]){0}, SHA1_SIZE) != 0)
        return refuse(task, name, "this CHD holds only what differs from a parent CHD",
                      "-ip PARENT.chd ");
    return trw_ok(task);
}

// ---- The map ----

bool trw_chd_fail_for_map(trw_task *task, const trw_chd *chd)
{
    if (chd->map_offset == 0)
        return trw_fail(task, TROWEL_BROKEN,
                        "it has no map of its hunks: chdman did not finish it");
    return trw_fail(task, TROWEL_BROKEN,
                    "the file is cut short: the map of its hunks starts at byte %" PRIu64
                    ", and the file has %" PRIu64,
                    chd->map_offset, chd->stored->size);
}

static bool require_in_file(trw_task *task, trw_chd *chd, uint64_t map_size)
{
    if (chd->map_offset != 0 && trw_fits(chd->map_offset, map_size, chd->stored->size))
        return true;
    chd->has_lost_map = trw_chd_is_compressed(chd) && chd->hunk_size % TRW_CHD_FRAME_SIZE == 0;
    return !chd->has_lost_map && trw_chd_fail_for_map(task, chd);
}

static bool read_plain_map(trw_task *task, trw_chd *chd)
{
    if (!require_in_file(task, chd, 4 * chd->hunk_count))
        return false;
    trw_reader map =
        trw_reader_load(task, chd->stored, chd->map_offset, 4 * chd->hunk_count, "map");
    const uint8_t *places = trw_read_array(&map, chd->hunk_count, 4, "map");
    chd->hunks = trw_new(task, trw_chd_hunk, chd->hunk_count);
    for (size_t i = 0; chd->hunks && i < chd->hunk_count; i++) {
        uint64_t offset = (uint64_t)trw_be32(places + 4 * i) * chd->hunk_size;
        chd->hunks[i] =
            (trw_chd_hunk){offset, chd->hunk_size, .kind = offset ? TRW_CHD_STORED : TRW_CHD_ZEROS};
    }
    return trw_ok(task);
}

typedef struct packed_map {
    trw_bits bits;
    uint64_t next_offset;
    uint64_t copied; // the hunk that was copied last
    unsigned size_bits;
    unsigned copy_bits;
} packed_map;

// First come the symbols of all hunks.
static bool take_symbols(trw_task *task, trw_chd *chd, trw_bits *bits)
{
    trw_chd_code code;
    if (!trw_chd_take_map_code(task, bits, &code))
        return false;
    uint8_t last = 0;
    for (size_t at = 0; at < chd->hunk_count;) {
        uint8_t symbol = trw_chd_take_symbol(bits, &code);
        size_t count = 1;
        if (symbol == LONG_RUN)
            count += 16 + 16U * trw_chd_take_symbol(bits, &code);
        if (symbol == LONG_RUN || symbol == SHORT_RUN)
            count += 2U + trw_chd_take_symbol(bits, &code);
        else
            last = symbol;
        for (; count > 0 && at < chd->hunk_count; count--)
            chd->hunks[at++].kind = last;
    }
    return true;
}

// Then the numbers of each, in which a copy has the other hunk's number for its offset.
static void take_numbers(const trw_chd *chd, packed_map *map, trw_chd_hunk *hunk)
{
    if (hunk->kind <= TRW_CHD_STORED) {
        hunk->offset = map->next_offset;
        hunk->size = hunk->kind == TRW_CHD_STORED ? chd->hunk_size
                                                  : trw_take_bits(&map->bits, map->size_bits);
        hunk->crc = (uint16_t)trw_take_bits(&map->bits, 16);
        map->next_offset += hunk->size;
    } else if (hunk->kind == COPY || hunk->kind == SAME_COPY || hunk->kind == NEXT_COPY) {
        map->copied = hunk->kind == COPY ? trw_take_bits(&map->bits, map->copy_bits)
                                         : map->copied + (hunk->kind == NEXT_COPY);
        *hunk = (trw_chd_hunk){map->copied, .kind = COPY};
    }
}

// The map's checksum is that of its entries as chdman has them in memory.
static uint16_t add_to_crc(const trw_chd *chd, uint16_t crc, const trw_chd_hunk *hunk)
{
    uint8_t entry[12];
    trw_set_be32(entry, (uint32_t)hunk->kind << 24 | hunk->size);
    trw_set_be32(entry + 4, (uint32_t)(hunk->offset >> 16));
    trw_set_be32(entry + 8, (uint32_t)hunk->offset << 16 | hunk->crc);
    return trw_chd_crc(chd, crc, entry, sizeof entry);
}

static bool take_hunks(trw_chd *chd, packed_map *map, uint16_t stored_crc)
{
    uint16_t crc = TRW_CHD_CRC_START;
    for (size_t i = 0; i < chd->hunk_count; i++) {
        trw_chd_hunk *hunk = &chd->hunks[i];
        take_numbers(chd, map, hunk);
        crc = add_to_crc(chd, crc, hunk);
        if (hunk->kind == COPY && hunk->offset < i)
            *hunk = chd->hunks[hunk->offset];
        if (hunk->kind > TRW_CHD_STORED || hunk->size > chd->hunk_size)
            return false;
    }
    return crc == stored_crc;
}

static bool read_packed_map(trw_task *task, trw_chd *chd)
{
    if (!require_in_file(task, chd, MAP_HEADER_SIZE))
        return false;
    trw_reader header = trw_reader_load(task, chd->stored, chd->map_offset, MAP_HEADER_SIZE, "map");
    header.big_endian = true;
    uint32_t size = trw_read_u32(&header, "map size");
    trw_require(&header, chd->hunk_count <= (uint64_t)size * MAX_HUNKS_PER_MAP_BYTE,
                "it is too small for %" PRIu64 " hunks", chd->hunk_count);
    packed_map map = {.next_offset = (uint64_t)trw_read_u16(&header, "first hunk, high") << 32};
    map.next_offset |= trw_read_u32(&header, "first hunk");
    uint16_t crc = trw_read_u16(&header, "map checksum");
    map.size_bits = trw_read_u8(&header, "bits of a size");
    map.copy_bits = trw_read_u8(&header, "bits of a hunk's number");
    if (!trw_require(&header, map.size_bits <= 24 && map.copy_bits <= 32, "these are too many") ||
        !require_in_file(task, chd, (uint64_t)MAP_HEADER_SIZE + size))
        return false;
    chd->hunks = trw_new(task, trw_chd_hunk, chd->hunk_count);
    if (!chd->hunks)
        return false;
    trw_task scratch = trw_task_begin(task);
    map.bits.bytes = (trw_bytes){
        trw_source_load(&scratch, chd->stored, chd->map_offset + MAP_HEADER_SIZE, size), size};
    if (trw_ok(&scratch) && !(take_symbols(&scratch, chd, &map.bits) && take_hunks(chd, &map, crc)))
        trw_set_failure(&scratch, TROWEL_BROKEN,
                        "the map of its hunks has a wrong checksum; the file is damaged");
    return trw_task_join(task, &scratch);
}

trw_chd *trw_chd_read(trw_task *task, const trw_source *stored, const char *name)
{
    trw_chd *chd = trw_new(task, trw_chd, 1);
    if (!chd)
        return NULL;
    chd->stored = stored;
    make_crc_tables(chd);
    if (read_header(task, chd, name) && trw_may_unpack_to(task, stored->size, chd->size))
        (trw_chd_is_compressed(chd) ? read_packed_map : read_plain_map)(task, chd);
    return trw_ok(task) ? chd : NULL;
}
