// CHD, MAME's compressed image of a CD or DVD.

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "format/disc/chd_hunks.h"
#include "format/disc/disc.h"
#include "format/disc/plain_image.h"

enum {
    METADATA_HEADER_SIZE = 16,
    MAX_METADATA = 1024, // so that a loop ends
    LONGEST_TRACK_TEXT = 256,
    TRACK_ALIGNMENT = 4, // in sectors
};

static const struct {
    const char *name;
    uint8_t mode;
    uint32_t sector_size;
} track_types[] = {
    {"AUDIO", 0, TRW_CD_RAW_SIZE},
    {"MODE1", 1, TRW_CD_DATA_SIZE},
    {"MODE1_RAW", 1, TRW_CD_RAW_SIZE},
    {"MODE2", 2, TRW_CD_MODE_2_SIZE},
    {"MODE2_FORM1", 2, TRW_CD_DATA_SIZE},
    {"MODE2_FORM2", 2, 2324},
    {"MODE2_FORM_MIX", 2, TRW_CD_MODE_2_SIZE},
    {"MODE2_RAW", 2, TRW_CD_RAW_SIZE},
};

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_head_has(file, 0, "MComprHD", 8) ? TRW_CERTAIN : TRW_NOT_MINE;
}

// A track is text: "TRACK:1 TYPE:MODE2_RAW SUBTYPE:NONE FRAMES:296 PREGAP:0 PGTYPE:MODE1 ...".
static const char *value_of(trw_task *task, const char *text, const char *key)
{
    const char *at = strstr(text, key);
    return at ? trw_copy_text(task, at + strlen(key), strcspn(at + strlen(key), " ")) : "";
}

static uint32_t number_of(trw_task *task, const char *text, const char *key)
{
    return (uint32_t)strtoull(value_of(task, text, key), NULL, 10);
}

static bool add_track(trw_task *task, const trw_chd *chd, const char *text,
                      trw_stored_tracks *tracks)
{
    const char *type_name = value_of(task, text, " TYPE:");
    size_t type = 0;
    while (type < TRW_COUNT(track_types) && strcmp(track_types[type].name, type_name) != 0)
        type++;
    if (type == TRW_COUNT(track_types))
        return trw_fail(task, TROWEL_BROKEN, "the type of track %zu, \"%s\", is not known",
                        tracks->count + 1, type_name);
    trw_stored_track track = {
        .mode = track_types[type].mode,
        .sector_size = track_types[type].sector_size,
        .step = TRW_CHD_FRAME_SIZE,
        .sector_count = number_of(task, text, " FRAMES:"),
        .postgap = number_of(task, text, " POSTGAP:"),
        .has_big_endian_samples = track_types[type].mode == 0,
    };
    bool is_pregap_stored = *value_of(task, text, " PGTYPE:") == 'V';
    *(is_pregap_stored ? &track.stored_pregap : &track.pregap) = number_of(task, text, " PREGAP:");
    if (tracks->count > 0) {
        const trw_stored_track *last = &tracks->items[tracks->count - 1];
        track.offset =
            last->offset + trw_align_up(last->sector_count, TRACK_ALIGNMENT) * last->step;
    }
    if (!trw_fits(track.offset, track.sector_count * track.step, chd->size))
        return trw_fail(task, TROWEL_BROKEN, "track %zu runs past the end; the file is damaged",
                        tracks->count + 1);
    return trw_append(task, tracks, track);
}

// A DVD has none. *end is that of the last metadata.
static bool read_tracks(trw_task *task, const trw_chd *chd, trw_stored_tracks *tracks,
                        uint64_t *end)
{
    uint64_t offset = chd->metadata_offset;
    for (size_t i = 0; offset != 0 && i < MAX_METADATA && trw_ok(task); i++) {
        trw_reader item =
            trw_reader_load(task, chd->stored, offset, METADATA_HEADER_SIZE, "metadata");
        item.big_endian = true;
        trw_reader_label(&item, "metadata", i);
        const char *tag = trw_read_text(&item, 4, "tag");
        uint32_t size = trw_read_u32(&item, "flags and size") & 0xFFFFFF;
        if (trw_is_listed(tag, "CHGD CHGT CHCD GDDD AVAV"))
            return trw_fail(task, TROWEL_UNSUPPORTED,
                            "this CHD holds a GD-ROM, a hard disk or a LaserDisc, or lists its "
                            "tracks in an old way; unpack it with chdman from MAME's tools");
        if (trw_is_listed(tag, "CHT2 CHTR")) {
            trw_reader text = trw_reader_load(task, chd->stored, offset + METADATA_HEADER_SIZE,
                                              TRW_MIN(size, LONGEST_TRACK_TEXT), "track");
            add_track(task, chd, trw_read_text(&text, text.size, "track"), tracks);
        }
        *end = offset + METADATA_HEADER_SIZE + size;
        offset = trw_read_u64(&item, "next");
    }
    return trw_ok(task);
}

// The hunks follow the metadata. Only the first track can be found again, if it is raw data.
static bool do_without_map(trw_task *task, trw_chd *chd, trw_stored_tracks *tracks, uint64_t start)
{
    trw_chd_fail_for_map(task, chd);
    trw_stored_track *track = tracks->items;
    if (tracks->count == 0 || track->mode == 0 || track->sector_size != TRW_CD_RAW_SIZE ||
        !trw_report_and_continue(task) ||
        !trw_chd_find_hunks(task, chd, start,
                            trw_align_up(track->sector_count * track->step, chd->hunk_size) /
                                chd->hunk_size))
        return false;
    tracks->count = 1;
    track->sector_count = TRW_MIN(track->sector_count, chd->size / track->step);
    return true;
}

static bool open_chd(trw_task *task, trw_file *file)
{
    trw_chd *chd = trw_chd_read(task, file->source, file->name);
    trw_stored_tracks tracks = {0};
    uint64_t end = 0;
    if (!chd || !read_tracks(task, chd, &tracks, &end) ||
        (chd->has_lost_map && !do_without_map(task, chd, &tracks, end)))
        return false;
    const trw_source *unpacked = trw_chd_unpacked(task, chd);
    return unpacked && (tracks.count ? trw_open_stored_tracks(task, file, unpacked, &tracks)
                                     : trw_open_plain_image(task, file, unpacked, NULL));
}

// Reads the hunks that no file owns too, and goes on after a damaged one.
static void check(trw_task *task, const trw_file *file)
{
    enum { HUNKS_AT_ONCE = 64 };
    const trw_chd *chd = trw_chd_read(task, file->source, file->name);
    const trw_source *unpacked = chd && !chd->has_lost_map ? trw_chd_unpacked(task, chd) : NULL;
    if (!unpacked)
        return;
    size_t step = HUNKS_AT_ONCE * (size_t)chd->hunk_size;
    uint8_t *hunks = trw_allocate_raw(task, TRW_MIN(step, chd->size));
    bool is_sound = true;
    for (uint64_t at = 0; at < chd->size && trw_ok(task); at += step) {
        is_sound &=
            trw_source_read(task, unpacked, at, hunks, (size_t)TRW_MIN(step, chd->size - at));
        trw_report_and_continue(task);
    }
    if (is_sound)
        trw_disc_check(task, file);
}

const trw_format trw_format_chd = {
    .name = "disc-chd",
    .title = "CHD compressed disc image, CD or DVD",
    .game = "any",
    .extensions = "chd",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "no retail disc",
    .probe = probe,
    .open = open_chd,
    .describe = trw_disc_describe,
    .check = check,
    .writer = &trw_plain_image_writer,
};
