// gzip, as PCSX2 keeps discs in: one member, named after the file.

#include <inttypes.h>

#include "base/text.h"
#include "codec/inflate.h"
#include "format/archive/member_ends.h"
#include "format/disc/track.h"
#include "tree/edit.h"

enum {
    HEADER_SIZE = 10,
    HAS_EXTRA_FIELD = 4, // as when it is made of many small streams
    UNKNOWN_FLAGS = 0xE0,
    VOLUME_SIZE_AT = 80,
    DISC_HEAD_SIZE = (TRW_FIRST_DESCRIPTOR + 1) * (TRW_CD_RAW_SIZE + TRW_CD_SUBCHANNEL_SIZE),
    MAX_DVD_PADDING = 32 << 20,
    MAX_CD_AUDIO = 900 << 20,
};

// Not certain, because an emulator's save state may be gzip too.
static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return file->head.size >= HEADER_SIZE && trw_head_has(file, 0, "\x1F\x8B\x08", 3) &&
                   !(file->head.data[3] & UNKNOWN_FLAGS)
               ? TRW_LIKELY
               : TRW_NOT_MINE;
}

// The file ends with the size of its last stream, less any multiple of 4 GiB. Where a disc's own
// size bears that out, the file need not be unpacked to measure it. Otherwise this gives 0.
static uint64_t size_of_disc(trw_task *task, const trw_source *packed, uint32_t size_field)
{
    trw_task attempt = trw_task_begin(task);
    attempt.trace = NULL;
    const trw_source *head = trw_gunzipping_source(
        &attempt, packed, (trw_gzip_length){DISC_HEAD_SIZE, .is_cut_short = true});
    const trw_sector_layout *layout = head ? trw_find_layout(&attempt, head, 0) : NULL;
    uint64_t size = 0;
    if (layout) {
        uint64_t at = TRW_FIRST_DESCRIPTOR * layout->step + layout->skip + VOLUME_SIZE_AT;
        trw_reader descriptor = trw_reader_load(&attempt, head, at, 4, "descriptor");
        uint64_t volume = (uint64_t)trw_read_u32(&descriptor, "volume size") * layout->step;
        uint32_t more = size_field - (uint32_t)volume;
        if (more % layout->step == 0 && more <= (layout->mode ? MAX_CD_AUDIO : MAX_DVD_PADDING))
            size = volume + more;
    }
    return trw_task_abandon(task, &attempt) ? size : 0;
}

static trw_gzip_length find_length(trw_task *task, const trw_source *packed)
{
    trw_reader header = trw_reader_load(task, packed, 0, HEADER_SIZE, "header");
    trw_read_magic(&header, "\x1F\x8B\x08", 3);
    bool has_extra_field = trw_read_u8(&header, "flags") & HAS_EXTRA_FIELD;
    trw_reader trailer = trw_reader_load(task, packed, packed->size - 4, 4, "trailer");
    uint32_t size_field = trw_read_u32(&trailer, "unpacked size");
    uint64_t size = trw_ok(task) && !has_extra_field ? size_of_disc(task, packed, size_field) : 0;
    if (size > 0 || !trw_ok(task))
        return (trw_gzip_length){size, false};
    uint64_t allowed = TRW_MIN(task->options->limits.unpacked, UINT64_MAX / 2) +
                       packed->size * TRW_MAX_UNPACK_RATIO;
    return trw_measure_gzip(task, packed, allowed + 1);
}

static const char *member_name(trw_task *task, const char *name)
{
    if (trw_has_extension(name, "tgz"))
        return trw_format_text(task, "%s.tar", trw_stem(task, name));
    return trw_has_extension(name, "gz gzip") ? trw_stem(task, name) : name;
}

static bool open_gzip(trw_task *task, trw_file *file)
{
    trw_gzip_length length = find_length(task, file->source);
    if (!trw_ok(task) || !trw_may_unpack_to(task, file->source->size, length.size))
        return false;
    if (length.is_cut_short) {
        trw_set_failure(task, TROWEL_BROKEN,
                        "the file is cut short; only the first %" PRIu64 " bytes can be unpacked",
                        length.size);
        trw_report_and_continue(task);
    }
    file->state = trw_copy(task, &length, sizeof length);
    trw_entry *member =
        trw_add_member(task, file, member_name(task, file->name), 0, file->source->size);
    if (member) {
        member->is_packed = true;
        member->unpacked_size = length.size + length.is_cut_short;
    }
    return trw_ok(task);
}

static const trw_source *unpack(trw_task *task, const trw_file *file, const trw_entry *member)
{
    (void)member;
    return trw_gunzipping_source(task, file->source, *(const trw_gzip_length *)file->state);
}

const trw_format trw_format_gzip = {
    .name = "gzip",
    .title = "gzip file, such as a disc image for PCSX2",
    .game = "any",
    .extensions = "gz",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .probe = probe,
    .open = open_gzip,
    .unpack = unpack,
    .check = trw_check_member_ends,
    .writer = &(const trw_writer){.is_only_storage = true},
};
