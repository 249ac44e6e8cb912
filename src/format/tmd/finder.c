// TMDs among unknown bytes. Their magic is everywhere, so every packet must be known, and every
// index in range.

#include <inttypes.h>

#include "format/tmd/model.h"
#include "format/tmd/write.h"
#include "scan/finder.h"

enum {
    MOST_OBJECTS = 4096,
    LARGEST_SIZE = 8 << 20, // a development machine's RAM
    // Many false starts may point at the same packets. So much is read for each byte of the file.
    EFFORT = 8,
};

static bool is_promising(const uint8_t *at)
{
    uint32_t flags = trw_le32(at + 4);
    uint32_t count = trw_le32(at + 8);
    if (flags > 1 || count == 0 || count > MOST_OBJECTS)
        return false;
    const uint8_t *entry = at + TRW_TMD_HEADER_SIZE;
    for (size_t i = 0; i < TRW_TMD_ARRAYS; i++, entry += 8) {
        uint32_t place = trw_le32(entry);
        bool is_near = flags ? place >> 24 == 0x80 || place < LARGEST_SIZE
                             : place >= count * TRW_TMD_ENTRY_SIZE && place < LARGEST_SIZE;
        if (trw_le32(entry + 4) > TRW_TMD_MOST_VECTORS ||
            (trw_le32(entry + 4) > 0 && (!is_near || place % 4 != 0)))
            return false;
    }
    return true;
}

// The state counts the bytes that were read in vain.
static void begin(trw_scanner *scanner)
{
    scanner->state = trw_new(scanner->window->task, uint64_t, 1);
}

static void visit(trw_scanner *scanner, uint64_t offset)
{
    trw_task *task = scanner->task;
    uint64_t *wasted = scanner->state;
    if (*wasted > EFFORT * (scanner->request->size + LARGEST_SIZE))
        return;
    trw_tmd tmd;
    trw_task attempt = trw_task_begin(task);
    bool is_found = trw_tmd_read(&attempt, &scanner->window->source, offset, true, &tmd) &&
                    tmd.packet_count > 0 && tmd.end - offset <= LARGEST_SIZE;
    if (is_found)
        tmd.objects.items =
            trw_copy(task, tmd.objects.items, tmd.objects.count * sizeof *tmd.objects.items);
    trw_task_abandon(task, &attempt);
    *wasted += is_found ? tmd.bytes_read - TRW_MIN(tmd.bytes_read, EFFORT * (tmd.end - offset))
                        : tmd.bytes_read;
    if (!is_found)
        return;
    trw_find find = {
        .kind = TROWEL_MODEL,
        .offset = offset,
        .size = tmd.end - offset,
        .reading = trw_format_text(task, "TMD, %zu object%s, %" PRIu64 " packet%s",
                                   tmd.objects.count, tmd.objects.count == 1 ? "" : "s",
                                   tmd.packet_count, tmd.packet_count == 1 ? "" : "s"),
        .confidence = 1,
        .data = trw_copy(task, &tmd, sizeof tmd),
    };
    trw_append(task, &scanner->scan->finds, find);
}

static bool decode(trw_task *task, const trw_file *file, const trw_find *find, trw_asset *asset)
{
    return trw_tmd_make_model(task, file, find->data, &asset->model);
}

static bool write_find(trw_task *task, const trw_find *find, trw_edit *edit)
{
    return trw_tmd_write(task, edit, find->data, false);
}

const trw_finder trw_finder_tmd = {
    .since_version = TRW_TMD_SINCE_SCANNER,
    .signature = {TRW_TMD_MAGIC, UINT32_MAX},
    .is_promising = is_promising,
    .begin = begin,
    .visit = visit,
    .decode = decode,
    .write = write_find,
};
