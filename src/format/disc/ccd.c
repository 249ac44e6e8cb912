// CloneCD: the IMG has raw sectors from address 0 on, the SUB their subchannel data, and the CCD
// lists the tracks.

#include <stdlib.h>

#include "base/text.h"
#include "format/disc/disc.h"
#include "format/disc/image_pair.h"
#include "format/disc/plain_image.h"

enum { CONTROL_DATA = 4, MODE_AT = 15 };

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (trw_has_extension(file->name, "ccd")) {
        const char *text = trw_read_text(&file->head, file->head.size, "text");
        const char *section = strchr(text, '[');
        return section &&
                       trw_same_ignoring_case(trw_format_text(task, "%.9s", section), "[CloneCD]")
                   ? TRW_CERTAIN
                   : TRW_NOT_MINE;
    }
    return trw_has_extension(file->name, "img") && trw_find_same_stem(task, file->node, "ccd")
               ? TRW_COMPANION
               : TRW_NOT_MINE;
}

typedef struct listed_track {
    bool is_listed;
    bool is_data;
    uint32_t index_0; // 0 if there is no pregap
    uint32_t index_1;
} listed_track;

typedef struct parser {
    listed_track tracks[TRW_MAX_TRACKS + 1]; // by number; the first takes all that is no track's
    listed_track *current;
} parser;

static void choose_track(parser *state, int64_t number)
{
    state->current = &state->tracks[number >= 1 && number <= TRW_MAX_TRACKS ? number : 0];
    state->current->is_listed = true;
}

// An [Entry n] has a track's number as its Point. Later versions add a [TRACK n], with the pregap.
// The line is in lower case, with no spaces.
static void read_line(parser *state, const char *line)
{
    const char *equals = strchr(line, '=');
    int64_t value =
        equals ? strtoll(equals + 1, NULL, strncmp(equals, "=0x", 3) == 0 ? 16 : 10) : 0;
    listed_track *track = state->current;
#define STARTS_WITH(text) (strncmp(line, text, sizeof(text) - 1) == 0)
    if (*line == '[')
        choose_track(state, STARTS_WITH("[track") ? strtoll(line + strlen("[track"), NULL, 10) : 0);
    else if (STARTS_WITH("point="))
        choose_track(state, value);
    else if (STARTS_WITH("control="))
        track->is_data = value & CONTROL_DATA;
    else if (STARTS_WITH("mode="))
        track->is_data = value != 0;
    else if (STARTS_WITH("plba=") || STARTS_WITH("index1="))
        track->index_1 = (uint32_t)TRW_MAX(value, 0);
    else if (STARTS_WITH("index0="))
        track->index_0 = (uint32_t)TRW_MAX(value, 0);
}

static void read_lines(parser *state, const char *text)
{
    char line[64];
    size_t length = 0;
    do {
        if (!*text || *text == '\r' || *text == '\n') {
            line[length] = '\0';
            read_line(state, line);
            length = 0;
        } else if (*text != ' ' && *text != '\t' && length + 1 < sizeof line) {
            line[length++] = trw_lower(*text);
        }
    } while (*text++);
}

// The sector's own header knows this best.
static uint8_t mode_at(trw_task *task, const trw_source *image, uint32_t sector)
{
    uint8_t mode = 0;
    uint64_t at = (uint64_t)sector * TRW_CD_RAW_SIZE + MODE_AT;
    return at < image->size && trw_source_read(task, image, at, &mode, 1) && mode == 1 ? 1 : 2;
}

static bool read_tracks(trw_task *task, trw_image_pair *pair, trw_stored_tracks *tracks)
{
    parser state = {0};
    choose_track(&state, 0);
    read_lines(&state, trw_read_text(&pair->tracks, pair->tracks.size, "text"));
    for (size_t number = 1; number <= TRW_MAX_TRACKS && trw_ok(task); number++) {
        const listed_track *listed = &state.tracks[number];
        if (!listed->is_listed)
            continue;
        trw_stored_track *last = tracks->count ? &tracks->items[tracks->count - 1] : NULL;
        uint32_t first = !last ? 0 : listed->index_0 ? listed->index_0 : listed->index_1;
        uint64_t offset = (uint64_t)first * TRW_CD_RAW_SIZE;
        if (first > listed->index_1 || (last && offset < last->offset))
            return trw_fail(task, TROWEL_BROKEN, "its CCD has track %zu out of order", number);
        if (last)
            last->sector_count = (offset - last->offset) / TRW_CD_RAW_SIZE;
        uint64_t rest = pair->image->size - TRW_MIN(offset, pair->image->size);
        trw_append(task, tracks,
                   (trw_stored_track){
                       .mode = listed->is_data ? mode_at(task, pair->image, listed->index_1) : 0,
                       .sector_size = TRW_CD_RAW_SIZE,
                       .step = TRW_CD_RAW_SIZE,
                       .offset = offset,
                       .sector_count = rest / TRW_CD_RAW_SIZE,
                       .stored_pregap = listed->index_1 - first,
                   });
    }
    return trw_ok(task);
}

static bool open_pair(trw_task *task, trw_file *file)
{
    trw_image_pair pair;
    trw_stored_tracks tracks = {0};
    if (!trw_open_image_pair(task, file, "img", "ccd", &pair))
        return false;
    // The data track can be read without it.
    if (pair.tracks.size > 0 && !read_tracks(task, &pair, &tracks)) {
        trw_report_and_continue(task);
        tracks.count = 0;
    }
    return tracks.count ? trw_open_stored_tracks(task, file, pair.image, &tracks)
                        : trw_open_stored_sectors(task, file, pair.image, 0);
}

static void claim(trw_task *task, const trw_node *image)
{
    if (!trw_find_same_stem(task, image, "ccd"))
        return;
    trw_claim_for_image(task, image, "ccd");
    trw_claim_for_image(task, image, "sub");
}

const trw_format trw_format_ccd = {
    .name = "disc-ccd",
    .title = "CloneCD disc image, with its CCD",
    .game = "any",
    .extensions = "ccd img",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .caveat = "no file that CloneCD wrote",
    .probe = probe,
    .open = open_pair,
    .describe = trw_disc_describe,
    .check = trw_disc_check,
    .claim_extensions = "img",
    .claim = claim,
    .writer = &trw_plain_image_writer,
};
