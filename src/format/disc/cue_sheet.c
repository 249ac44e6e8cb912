#include "format/disc/cue_sheet.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "codec/cd_sector.h"

enum { SECTORS_PER_SECOND = 75 };

// Quotes count as space between words, since sheets pasted from forums have stray ones.
static const char separators[] = " \t\"";

typedef struct parser {
    trw_task *task;
    trw_cue_sheet *sheet;
    const char *line;
    size_t line_offset;
} parser;

static trw_cue_span span_of(const parser *state, const char *start, const char *end)
{
    return (trw_cue_span){state->line_offset + (size_t)(start - state->line),
                          (size_t)(end - start)};
}

static const char *next_word(trw_task *task, const char **line)
{
    const char *word = *line + strspn(*line, separators);
    *line = word + strcspn(word, separators);
    return trw_format_text(task, "%.*s", (int)(*line - word), word);
}

// The name is in quotes, or else it is all but the last word, which gives the type.
static void read_file(parser *state, const char *line)
{
    const char *start = line + strspn(line, " \t");
    const char *name = start;
    size_t length = 0;
    bool is_quoted = *name == '"' || (*name == '\'' && strchr(name + 1, '\''));
    if (is_quoted && strchr(name + 1, *name)) {
        const char quote = *name;
        name += strspn(name, (const char[]){quote, '\0'});
        const char *end = quote == '"' ? strchr(name, quote) : strrchr(name, quote);
        length = end ? (size_t)(end - name) : 0;
    } else {
        name += is_quoted;
        for (const char *rest = name, *word; *(word = next_word(state->task, &rest));) {
            bool is_last = !rest[strspn(rest, separators)];
            if (!is_last || length == 0 || !trw_is_listed(word, "binary motorola wave mp3 aiff"))
                length = (size_t)(rest - name);
        }
    }
    if (length == 0)
        trw_set_failure(state->task, TROWEL_BROKEN, "FILE names no file");
    const char *end = name + length;
    end += is_quoted && length ? strspn(end, (const char[]){*start, '\0'}) : 0;
    trw_append(
        state->task, &state->sheet->files,
        (trw_cue_file){trw_copy_text(state->task, name, length), span_of(state, start, end)});
}

static void read_track(parser *state, const char *line)
{
    trw_cue_sheet *sheet = state->sheet;
    if (sheet->files.count == 0) {
        trw_set_failure(state->task, TROWEL_BROKEN, "TRACK comes before any FILE");
        return;
    }
    next_word(state->task, &line);
    const char *type = next_word(state->task, &line);
    trw_cue_track track = {sheet->files.count - 1, .sector_size = TRW_CD_RAW_SIZE};
    if (!trw_is_listed(type, "audio cdg"))
        track.mode = trw_find_ignoring_case(type, "MODE1") ? 1 : 2;
    if (strstr(type, "/2048"))
        track.sector_size = TRW_CD_DATA_SIZE;
    else if (strstr(type, "/2336"))
        track.sector_size = TRW_CD_MODE_2_SIZE;
    else if (strstr(type, "/2448") || trw_same_ignoring_case(type, "cdg"))
        track.sector_size += TRW_CD_SUBCHANNEL_SIZE;
    trw_append(state->task, &sheet->tracks, track);
}

// Minutes, seconds and sectors.
static uint64_t read_time(trw_task *task, const char *text)
{
    static const unsigned scales[] = {60 * SECTORS_PER_SECOND, SECTORS_PER_SECOND, 1};
    uint64_t sectors = 0;
    const char *at = text;
    for (size_t i = 0; i < TRW_COUNT(scales) && trw_ok(task); i++) {
        size_t digits = strspn(at, "0123456789");
        if (digits == 0 || digits > 4 || at[digits] != (scales[i] > 1 ? ':' : '\0'))
            trw_set_failure(task, TROWEL_BROKEN, "\"%.40s\" is not a time such as 00:02:00", text);
        sectors += strtoull(at, NULL, 10) * scales[i];
        at += digits + 1;
    }
    return sectors;
}

const char *trw_cue_time(trw_task *task, uint64_t sectors)
{
    uint64_t seconds = sectors / SECTORS_PER_SECOND;
    return trw_format_text(task, "%02" PRIu64 ":%02" PRIu64 ":%02" PRIu64, seconds / 60,
                           seconds % 60, sectors % SECTORS_PER_SECOND);
}

static void read_index(parser *state, trw_cue_track *track, const char *line)
{
    trw_cue_sheet *sheet = state->sheet;
    bool is_start = strtoull(next_word(state->task, &line), NULL, 10) == 1;
    const char *word = next_word(state->task, &line);
    trw_cue_index index = {sheet->tracks.count - 1, sheet->files.count - 1,
                           read_time(state->task, word), span_of(state, line - strlen(word), line)};
    trw_append(state->task, &sheet->indices, index);
    // Some rippers leave a track's gap at the end of the file before.
    if (!track->has_index || (is_start && index.file != track->file)) {
        track->file = index.file;
        track->first = index.time;
    }
    track->has_index = true;
    track->start = is_start ? index.time : track->start;
}

static void read_line(parser *state)
{
    trw_task *task = state->task;
    const char *line = state->line;
    const char *keyword = next_word(task, &line);
    size_t count = state->sheet->tracks.count;
    trw_cue_track *track = count ? &state->sheet->tracks.items[count - 1] : NULL;
    if (trw_same_ignoring_case(keyword, "FILE"))
        read_file(state, line);
    else if (trw_same_ignoring_case(keyword, "TRACK"))
        read_track(state, line);
    else if (track && trw_same_ignoring_case(keyword, "INDEX"))
        read_index(state, track, line);
    else if (track && trw_same_ignoring_case(keyword, "PREGAP"))
        track->pregap = read_time(task, next_word(task, &line));
    else if (track && trw_same_ignoring_case(keyword, "POSTGAP"))
        track->postgap = read_time(task, next_word(task, &line));
}

bool trw_cue_sheet_read(trw_reader *text, trw_cue_sheet *sheet)
{
    trw_task *task = text->task;
    *sheet = (trw_cue_sheet){.text = {text->data, text->size}};
    parser state = {task, .sheet = sheet};
    const char *all = trw_read_text(text, text->size, "text");
    const char *rest = strncmp(all, "\xEF\xBB\xBF", 3) == 0 ? all + 3 : all;
    for (size_t number = 1; *rest && trw_ok(task); number++) {
        size_t length = strcspn(rest, "\r\n");
        state.line = trw_copy_text(task, rest, length);
        state.line_offset = (size_t)(rest - all);
        rest += length + (rest[length] != '\0') + (strncmp(rest + length, "\r\n", 2) == 0);
        read_line(&state);
        trw_prefix_failure(task, "line %zu", number);
    }
    for (size_t i = 0; i < sheet->tracks.count && !sheet->data_track; i++)
        sheet->data_track = sheet->tracks.items[i].mode ? &sheet->tracks.items[i] : NULL;
    return trw_ok(task);
}

bool trw_require_data_track(trw_task *task, const trw_cue_sheet *sheet)
{
    return sheet->data_track ||
           trw_fail(task, TROWEL_UNSUPPORTED, "every track is audio, so there are no files");
}

trw_patch trw_cue_patch(trw_task *task, trw_cue_span span, const char *text)
{
    trw_bytes bytes = {(const uint8_t *)text, strlen(text)};
    return (trw_patch){"the cue sheet", span.offset, span.size,
                       .content = trw_memory_source(task, bytes)};
}
