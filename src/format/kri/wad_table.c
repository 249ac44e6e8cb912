#include "format/kri/wad_table.h"

#include <inttypes.h>

enum { LONGEST_NAME = 255, OFFSETS_AT = 12, HASH_FACTOR = 131 };

static bool read_records(trw_task *task, const trw_source *source, trw_wad *wad)
{
    trw_reader start = trw_reader_load(task, source, 0, 4, "table");
    wad->count = trw_read_u32(&start, "member count");
    uint64_t size = (uint64_t)wad->count * TRW_WAD_RECORD_SIZE;
    if (!trw_require(&start, wad->count > 0 && size < source->size, "the file cannot hold %" PRIu32,
                     wad->count) ||
        !trw_within_limit(task, TRW_LIMIT_MEMBERS, wad->count))
        return false;
    trw_reader table = trw_reader_load(task, source, 4, size, "table");
    wad->members = trw_new(task, trw_wad_member, wad->count);
    for (uint32_t i = 0; wad->members && i < wad->count && trw_ok(task); i++) {
        trw_wad_member *member = &wad->members[i];
        trw_reader_label(&table, "member", i);
        member->hash = trw_read_u32(&table, "name hash");
        trw_require(&table, member->hash != 0, "it is 0");
        member->size = trw_read_u32(&table, "size");
        uint32_t zero = trw_read_u32(&table, "zero");
        trw_require(&table, zero == 0, "it is 0x%" PRIx32, zero);
        trw_read_unknown(&table, 4);
    }
    return trw_ok(task);
}

// ---- Offsets ----

// Gives whether the file ends where the members then do.
static bool place_members(trw_wad *wad, bool is_padded, uint64_t file_size)
{
    wad->is_padded = is_padded;
    wad->end = 4 + (uint64_t)wad->count * TRW_WAD_RECORD_SIZE;
    for (uint32_t i = 0; i < wad->count; i++) {
        wad->members[i].offset =
            trw_align_up(wad->end, is_padded || i == 0 ? TRW_WAD_SECTOR_SIZE : 1);
        wad->end = wad->members[i].offset + wad->members[i].size;
    }
    return wad->end <= file_size && file_size - wad->end <= TRW_WAD_SECTOR_SIZE;
}

// For a file of the wrong length: whether the first gap that padding would leave is empty.
static bool seems_padded(trw_task *task, const trw_source *source, const trw_wad *wad)
{
    const trw_wad_member *member = wad->members;
    while (member < wad->members + wad->count - 1 && member->size % TRW_WAD_SECTOR_SIZE == 0)
        member++;
    static const uint8_t zeros[TRW_WAD_SECTOR_SIZE];
    uint8_t gap[TRW_WAD_SECTOR_SIZE];
    uint64_t start = member->offset + member->size;
    size_t size = (size_t)(trw_align_up(start, TRW_WAD_SECTOR_SIZE) - start);
    return !trw_fits(start, size, source->size) ||
           (trw_source_read(task, source, start, gap, size) && memcmp(gap, zeros, size) == 0);
}

// ---- Names ----

static uint32_t hash_of(const char *name)
{
    uint32_t hash = 0;
    for (const uint8_t *at = (const uint8_t *)name; *at; at++)
        hash = hash * HASH_FACTOR + (*at >= 'a' && *at <= 'z' ? *at - 32U : *at);
    return hash;
}

// The offsets of the names come first, and count from their own end.
static void read_names(trw_reader offsets, trw_wad *wad)
{
    trw_reader text = trw_reader_from(&offsets, 4 * ((uint64_t)wad->count - 1), "names");
    wad->true_hashes = 0;
    for (uint32_t i = 1; i < wad->count; i++) {
        trw_wad_member *member = &wad->members[i];
        uint32_t offset = trw_read_u32(&offsets, "name offset");
        size_t room = offset < text.size ? TRW_MIN(text.size - offset, LONGEST_NAME + 1) : 0;
        bool is_there = room > 0 && text.data[offset] && memchr(text.data + offset, 0, room);
        member->name =
            is_there && trw_seek(&text, offset, "name") ? trw_read_c_string(&text, "name") : NULL;
        wad->true_hashes += member->name && hash_of(member->name) == member->hash;
    }
}

// A directory that cannot be read costs only the names.
static bool read_directory(trw_task *task, const trw_source *source, trw_wad *wad)
{
    const trw_wad_member *first = wad->members;
    char start[8];
    if (first->size < OFFSETS_AT + 4 * ((uint64_t)wad->count - 1) ||
        !trw_fits(first->offset, first->size, source->size) ||
        !trw_source_read(task, source, first->offset, start, sizeof start))
        return trw_ok(task);
    bool starts_with_tag = memcmp(start, "DIR0", 4) == 0;
    wad->has_directory = starts_with_tag || memcmp(start + 4, "DIR0", 4) == 0;
    if (!wad->has_directory)
        return true;
    trw_reader directory = trw_reader_load(task, source, first->offset, first->size, "directory");
    // If the tag comes first, the word that usually does may be missing.
    if (starts_with_tag)
        read_names(trw_reader_from(&directory, OFFSETS_AT - 4, "name offsets"), wad);
    if (wad->true_hashes < wad->count / 2)
        read_names(trw_reader_from(&directory, OFFSETS_AT, "name offsets"), wad);
    return trw_ok(task);
}

bool trw_wad_read(trw_task *task, const trw_source *source, trw_wad *wad)
{
    *wad = (trw_wad){0};
    if (!read_records(task, source, wad))
        return false;
    bool adds_up =
        place_members(wad, true, source->size) || place_members(wad, false, source->size);
    if (!adds_up)
        place_members(wad, seems_padded(task, source, wad), source->size);
    if (!read_directory(task, source, wad))
        return false;
    return adds_up || wad->true_hashes > 0 ||
           trw_fail(task, TROWEL_BROKEN,
                    "its members end at %" PRIu64 " bytes, and it has %" PRIu64, wad->end,
                    source->size);
}
