#include "format/disc/cue_sheet.h"

#include <stdlib.h>

#include "base/text.h"

enum { SECTORS_PER_SECOND = 75 };

// Quotes count as space between words, since sheets pasted from forums have stray ones.
static const char separators[] = " \t\"";

typedef struct parser {
    trw_task *task;
    trw_cue_sheet *sheet;
    const char *file;
    size_t data_track; // counted from 1
} parser;

static const char *next_word(trw_task *task, const char **line)
{
    const char *word = *line + strspn(*line, separators);
    *line = word + strcspn(word, separators);
    return trw_format_text(task, "%.*s", (int)(*line - word), word);
}

// The name is in quotes, or else it is all but the last word, which gives the type.
static void read_file(parser *state, const char *line)
{
    const char *name = line + strspn(line, " \t");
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
    state->file = trw_format_text(state->task, "%.*s", (int)length, name);
    trw_append(state->task, &state->sheet->files, state->file);
}

static void read_track(parser *state, const char *line)
{
    next_word(state->task, &line);
    state->sheet->track_count++;
    if (!state->file) {
        trw_set_failure(state->task, TROWEL_BROKEN, "TRACK comes before any FILE");
    } else if (!state->data_track && !trw_is_listed(next_word(state->task, &line), "audio cdg")) {
        state->data_track = state->sheet->track_count;
        state->sheet->data_file = state->file;
    }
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

static void read_index(parser *state, const char *line)
{
    trw_cue_sheet *sheet = state->sheet;
    if (!state->data_track || state->file != sheet->data_file || sheet->end_sector)
        return;
    unsigned long number = strtoul(next_word(state->task, &line), NULL, 10);
    uint64_t sector = read_time(state->task, next_word(state->task, &line));
    if (sheet->track_count > state->data_track)
        sheet->end_sector = sector;
    else if (number == 1)
        sheet->first_sector = sector;
}

bool trw_cue_sheet_read(trw_reader *text, trw_cue_sheet *sheet)
{
    trw_task *task = text->task;
    *sheet = (trw_cue_sheet){0};
    parser state = {task, .sheet = sheet};
    const char *rest = trw_read_text(text, text->size, "text");
    if (strncmp(rest, "\xEF\xBB\xBF", 3) == 0)
        rest += 3;
    for (size_t number = 1; *rest && trw_ok(task); number++) {
        size_t length = strcspn(rest, "\r\n");
        const char *line = trw_format_text(task, "%.*s", (int)length, rest);
        rest += length + (rest[length] != '\0') + (strncmp(rest + length, "\r\n", 2) == 0);
        const char *keyword = next_word(task, &line);
        if (trw_same_ignoring_case(keyword, "FILE"))
            read_file(&state, line);
        else if (trw_same_ignoring_case(keyword, "TRACK"))
            read_track(&state, line);
        else if (trw_same_ignoring_case(keyword, "INDEX"))
            read_index(&state, line);
        trw_prefix_failure(task, "line %zu", number);
    }
    return trw_ok(task);
}
