// Alcohol 120%: the sectors are in the MDF, and the MDS beside it lists the tracks.

#include <inttypes.h>

#include "base/text.h"
#include "format/disc/disc.h"
#include "format/disc/image_pair.h"
#include "format/disc/plain_image.h"

enum {
    FIRST_DVD_MEDIUM = 0x10,
    SESSIONS_OFFSET_AT = 80,
    SESSION_SIZE = 24,
    TRACK_SIZE = 80,
};

static const char magic[] = "MEDIA DESCRIPTOR\1";

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (trw_has_extension(file->name, "mds"))
        return trw_head_has(file, 0, magic, sizeof magic - 1) ? TRW_CERTAIN : TRW_NOT_MINE;
    return trw_has_extension(file->name, "mdf") && (trw_find_layout(task, file->source, 0) ||
                                                    trw_find_same_stem(task, file->node, "mds"))
               ? TRW_COMPANION
               : TRW_NOT_MINE;
}

static uint8_t mode_of(uint8_t code)
{
    return (uint8_t)TRW_MIN((code - 1) & 7, 2); // 0xA9 is audio, 0xAA Mode 1, and the rest Mode 2
}

// What lies between the end of one track and the start of the next is that one's pregap. Offsets
// tell how much of it is stored, and addresses how long it is.
static void find_pregap(const trw_stored_track *before, uint64_t sectors_apart,
                        trw_stored_track *track)
{
    uint64_t length = before->sector_count - before->stored_pregap;
    uint64_t end = before->offset + before->sector_count * before->step;
    uint32_t gap = (uint32_t)(sectors_apart - TRW_MIN(length, sectors_apart));
    uint64_t stored = (track->offset - TRW_MIN(end, track->offset)) / track->step;
    track->stored_pregap = (uint32_t)TRW_MIN(stored, gap);
    track->pregap = gap - track->stored_pregap;
    track->offset -= (uint64_t)track->stored_pregap * track->step;
    track->sector_count += track->stored_pregap;
}

// Blocks whose point is no track's number describe the disc's table of contents.
static void read_track(const trw_reader *mds, trw_reader *block, uint32_t *last_address,
                       trw_stored_tracks *tracks)
{
    trw_stored_track track = {.mode = mode_of(trw_read_u8(block, "mode"))};
    bool has_subchannel = trw_read_u8(block, "subchannel") != 0;
    trw_read_unknown(block, 2);
    uint8_t point = trw_read_u8(block, "point");
    if (point < 1 || point > TRW_MAX_TRACKS)
        return;
    trw_seek(block, 12, "lengths offset");
    trw_reader lengths = trw_reader_from(mds, trw_read_u32(block, "lengths offset"), "lengths");
    trw_read_u32(&lengths, "pregap");
    track.sector_count = trw_read_u32(&lengths, "sector count");
    track.step = trw_read_u16(block, "sector size");
    track.sector_size = track.step - (has_subchannel ? TRW_CD_SUBCHANNEL_SIZE : 0);
    if (!trw_require(block,
                     track.sector_size >= TRW_CD_DATA_SIZE && track.sector_size <= TRW_CD_RAW_SIZE,
                     "no CD has sectors of %" PRIu32 " bytes", track.step))
        return;
    trw_seek(block, 36, "first sector");
    uint32_t address = trw_read_u32(block, "first sector");
    track.offset = trw_read_u64(block, "offset");
    if (tracks->count > 0)
        find_pregap(&tracks->items[tracks->count - 1], address - TRW_MIN(*last_address, address),
                    &track);
    *last_address = address;
    trw_append(mds->task, tracks, track);
}

// Those of the first session. A DVD has none.
static bool read_tracks(trw_reader *mds, trw_stored_tracks *tracks)
{
    trw_read_magic(mds, magic, sizeof magic - 1);
    trw_read_u8(mds, "minor version");
    if (trw_read_u16(mds, "medium") >= FIRST_DVD_MEDIUM)
        return trw_reader_ok(mds);
    trw_seek(mds, SESSIONS_OFFSET_AT, "sessions offset");
    trw_reader session =
        trw_reader_table(mds, trw_read_u32(mds, "sessions offset"), 1, SESSION_SIZE, "session");
    trw_seek(&session, 10, "block count");
    uint8_t count = trw_read_u8(&session, "block count");
    trw_seek(&session, 20, "blocks offset");
    trw_reader blocks =
        trw_reader_table(mds, trw_read_u32(&session, "blocks offset"), count, TRACK_SIZE, "blocks");
    uint32_t last_address = 0;
    for (size_t i = 0; i < count && trw_reader_ok(mds); i++) {
        trw_reader_label(&blocks, "block", i);
        trw_reader block = trw_read_part(&blocks, TRACK_SIZE, "block");
        read_track(mds, &block, &last_address, tracks);
    }
    return trw_reader_ok(mds);
}

static bool open_pair(trw_task *task, trw_file *file)
{
    trw_image_pair pair;
    trw_stored_tracks tracks = {0};
    if (!trw_open_image_pair(task, file, "mdf", "mds", &pair))
        return false;
    // The data track can be read without it.
    if (pair.tracks.size > 0 && !read_tracks(&pair.tracks, &tracks)) {
        trw_prefix_failure(task, "its MDS");
        trw_report_and_continue(task);
        tracks.count = 0;
    }
    return tracks.count ? trw_open_stored_tracks(task, file, pair.image, &tracks)
                        : trw_open_stored_sectors(task, file, pair.image, 0);
}

static void claim(trw_task *task, const trw_node *image)
{
    trw_claim_for_image(task, image, "mds");
}

const trw_format trw_format_mdf = {
    .name = "disc-mdf",
    .title = "Alcohol 120% disc image, with or without its MDS",
    .game = "any",
    .extensions = "mdf mds",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .caveat = "no file that Alcohol wrote",
    .probe = probe,
    .open = open_pair,
    .describe = trw_disc_describe,
    .check = trw_disc_check,
    .claim_extensions = "mdf",
    .claim = claim,
    .writer = &trw_plain_image_writer,
};
