// Nero's images: the tracks, then chunks that describe them, and last the offset of the chunks.

#include <inttypes.h>

#include "base/text.h"
#include "format/disc/disc.h"
#include "format/disc/headed_image.h"
#include "format/disc/plain_image.h"

enum { FOOTER_SIZE = 12, LARGEST_CHUNKS = 1 << 20, DAO_HEADER_SIZE = 22, ISRC_SIZE = 12 };

// By Nero's number for each. A step of 0 marks those that are not known.
static const trw_stored_track track_types[] = {
    [0x00] = {1, TRW_CD_DATA_SIZE, .step = TRW_CD_DATA_SIZE},
    [0x02] = {2, TRW_CD_DATA_SIZE, .step = TRW_CD_DATA_SIZE},
    [0x03] = {2, TRW_CD_MODE_2_SIZE, .step = TRW_CD_MODE_2_SIZE},
    [0x05] = {1, TRW_CD_RAW_SIZE, .step = TRW_CD_RAW_SIZE},
    [0x06] = {2, TRW_CD_RAW_SIZE, .step = TRW_CD_RAW_SIZE},
    [0x07] = {0, TRW_CD_RAW_SIZE, .step = TRW_CD_RAW_SIZE},
    [0x0F] = {1, TRW_CD_RAW_SIZE, .step = TRW_CD_RAW_SIZE + TRW_CD_SUBCHANNEL_SIZE},
    [0x10] = {0, TRW_CD_RAW_SIZE, .step = TRW_CD_RAW_SIZE + TRW_CD_SUBCHANNEL_SIZE},
    [0x11] = {2, TRW_CD_RAW_SIZE, .step = TRW_CD_RAW_SIZE + TRW_CD_SUBCHANNEL_SIZE},
};

// The offset of the chunks, or 0 if there is no footer.
static uint64_t read_footer(trw_task *task, const trw_source *source)
{
    if (source->size < FOOTER_SIZE)
        return 0;
    trw_reader footer =
        trw_reader_load(task, source, source->size - FOOTER_SIZE, FOOTER_SIZE, "footer");
    footer.big_endian = true;
    if (strcmp(trw_read_text(&footer, 4, "magic"), "NER5") == 0)
        return trw_read_u64(&footer, "chunks offset");
    return strcmp(trw_read_text(&footer, 4, "old magic"), "NERO") == 0
               ? trw_read_u32(&footer, "chunks offset")
               : 0;
}

// The end of a member may cost all of it to unpack, so the name must ask for the look.
static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    return trw_has_extension(file->name, "nrg") && read_footer(task, file->source) ? TRW_COMPANION
                                                                                   : TRW_NOT_MINE;
}

static bool find_type(trw_reader *chunk, uint32_t code, trw_stored_track *track)
{
    *track = code < TRW_COUNT(track_types) ? track_types[code] : (trw_stored_track){0};
    return trw_require(chunk, track->step != 0, "0x%02" PRIx32 " is not known", code);
}

static uint64_t read_offset(trw_reader *chunk, bool is_wide, const char *name)
{
    return is_wide ? trw_read_u64(chunk, name) : trw_read_u32(chunk, name);
}

// Disc at once: every pregap is stored. The first lies before address 0, and no bin has it.
static void read_dao_tracks(trw_reader *chunk, bool is_wide, trw_stored_tracks *tracks)
{
    trw_read_unknown(chunk, DAO_HEADER_SIZE);
    while (trw_reader_left(chunk) > 0 && trw_reader_ok(chunk)) {
        trw_read_array(chunk, ISRC_SIZE, 1, "ISRC");
        trw_read_u16(chunk, "sector size");
        trw_stored_track track;
        if (!find_type(chunk, trw_read_u8(chunk, "track type"), &track))
            return;
        trw_read_unknown(chunk, 3);
        uint64_t pregap = read_offset(chunk, is_wide, "pregap offset");
        uint64_t start = read_offset(chunk, is_wide, "track offset");
        uint64_t end = read_offset(chunk, is_wide, "end offset");
        trw_require(chunk, pregap <= start && start <= end, "the offsets are out of order");
        track.offset = tracks->count ? pregap : start;
        track.stored_pregap = (uint32_t)((start - track.offset) / track.step);
        track.sector_count = (end - track.offset) / track.step;
        trw_append(chunk->task, tracks, track);
    }
}

// Track at once: no pregap is stored.
static void read_tao_tracks(trw_reader *chunk, bool is_wide, trw_stored_tracks *tracks)
{
    enum { PREGAP = 150 };
    while (trw_reader_left(chunk) > 0 && trw_reader_ok(chunk)) {
        uint64_t offset = read_offset(chunk, is_wide, "track offset");
        uint64_t size = read_offset(chunk, is_wide, "track size");
        trw_stored_track track;
        if (!find_type(chunk, trw_read_u32(chunk, "track type"), &track))
            return;
        trw_read_u32(chunk, "first sector");
        trw_read_unknown(chunk, is_wide ? 8 : 4);
        track.offset = offset;
        track.sector_count = size / track.step;
        track.pregap = tracks->count ? PREGAP : 0;
        trw_append(chunk->task, tracks, track);
    }
}

// The first chunk of tracks is the first session's.
static bool open_image(trw_task *task, trw_file *file)
{
    const trw_source *source = file->source;
    uint64_t offset = read_footer(task, source);
    if (offset == 0 || offset > source->size)
        return trw_fail(task, TROWEL_BROKEN,
                        "its end does not lead to its list of tracks; the file is damaged");
    trw_reader chunks = trw_reader_load(task, source, offset,
                                        TRW_MIN(source->size - offset, LARGEST_CHUNKS), "chunks");
    chunks.big_endian = true;
    trw_stored_tracks tracks = {0};
    while (tracks.count == 0 && trw_ok(task)) {
        const char *tag = trw_read_text(&chunks, 4, "chunk tag");
        if (strcmp(tag, "END!") == 0)
            break;
        trw_reader chunk = trw_read_part(&chunks, trw_read_u32(&chunks, "chunk size"), "chunk");
        if (trw_is_listed(tag, "DAOX DAOI"))
            read_dao_tracks(&chunk, tag[3] == 'X', &tracks);
        else if (trw_is_listed(tag, "ETN2 ETNF"))
            read_tao_tracks(&chunk, tag[3] == '2', &tracks);
    }
    if (trw_ok(task) && tracks.count > 0)
        return trw_open_stored_tracks(task, file, source, &tracks);
    // The data track can be found without the list.
    trw_report_and_continue(task);
    const trw_source *sectors = trw_slice(task, source, 0, offset);
    return sectors && trw_open_stored_sectors(task, file, sectors, trw_find_header(task, sectors));
}

const trw_format trw_format_nrg = {
    .name = "disc-nrg",
    .title = "Nero disc image",
    .game = "any",
    .extensions = "nrg",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .caveat = "no file that Nero wrote",
    .probe = probe,
    .open = open_image,
    .describe = trw_disc_describe,
    .check = trw_disc_check,
    .writer = &trw_plain_image_writer,
};
