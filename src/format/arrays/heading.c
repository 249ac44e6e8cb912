#include "format/arrays/heading.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"

const char *trw_split_part(trw_task *task, const char *name, trw_part *part)
{
    static const char *const ends[TRW_PART_COUNT] = {"Pal", "Bitmap",    "Tiles",
                                                     "Map", "MetaTiles", "MetaMap"};
    size_t size = strlen(name);
    size_t longest = 0;
    *part = TRW_PART_COUNT;
    for (unsigned i = 0; i < TRW_PART_COUNT; i++) {
        size_t end = strlen(ends[i]);
        if (end > longest && end < size && trw_same_ignoring_case(name + size - end, ends[i])) {
            longest = end;
            *part = (trw_part)i;
        }
    }
    return trw_span_text(task, (trw_bytes){(const uint8_t *)name, size},
                         (trw_span){0, size - longest});
}

// ---- Lines. A copy of one is a cursor, whose start moves. ----

// 0 at the end.
static char first_letter(const trw_comment_line *line)
{
    return (char)(line->span.start < line->span.end ? line->text.data[line->span.start] : 0);
}

static void skip_any(trw_comment_line *line, const char *letters)
{
    while (first_letter(line) && strchr(letters, first_letter(line)))
        line->span.start++;
}

static void skip_space(trw_comment_line *line)
{
    skip_any(line, " \t\xC2\xA0");
}

trw_comment_line trw_first_comment_line(const trw_token *comment)
{
    // The headings in what "#if 0" hides must be hidden with their arrays.
    size_t start = comment->span.start;
    size_t end = comment->text.data[start] == '#' ? start : comment->span.end;
    return (trw_comment_line){{comment->text.data, end}, {start, start}, trw_token_line(comment)};
}

bool trw_next_line(trw_comment_line *line)
{
    const uint8_t *text = line->text.data;
    size_t at = line->span.end;
    for (; at < line->text.size && (text[at] == '\n' || text[at] == '\r'); at++)
        line->number += text[at] == '\r' || text[at - 1] != '\r';
    line->span.start = at;
    while (at < line->text.size && text[at] != '\n' && text[at] != '\r')
        at++;
    line->span.end = at;
    bool is_there = line->span.start < at;
    skip_any(line, "/*@ \t\xC2\xA0");
    return is_there;
}

// `words` is in lower case. A space in it stands for any amount, or none.
static bool take(trw_comment_line *line, const char *words)
{
    trw_comment_line rest = *line;
    for (; *words; words++) {
        if (*words == ' ')
            skip_space(&rest);
        else if (trw_lower(first_letter(&rest)) == *words)
            rest.span.start++;
        else
            return false;
    }
    *line = rest;
    return true;
}

static bool contains(trw_comment_line line, const char *words)
{
    for (; line.span.start < line.span.end; line.span.start++) {
        if (take(&line, words))
            return true;
    }
    return false;
}

static bool take_number(trw_comment_line *line, uint32_t *number)
{
    size_t start = line->span.start;
    uint64_t sum = 0;
    for (; first_letter(line) >= '0' && first_letter(line) <= '9'; line->span.start++)
        sum = TRW_MIN(sum * 10 + (uint64_t)(first_letter(line) - '0'), UINT32_MAX);
    *number = (uint32_t)sum;
    return line->span.start > start;
}

static bool take_size(trw_comment_line *line, uint32_t *width, uint32_t *height)
{
    return take_number(line, width) && take(line, " x ") && take_number(line, height);
}

// Empty if no number is there.
static trw_span take_count(trw_comment_line *line)
{
    size_t start = line->span.start;
    take_number(line, &(uint32_t){0});
    return (trw_span){start, line->span.start};
}

// ---- What they say ----

bool trw_is_credit(const trw_comment_line *line)
{
    return contains(*line, "exported by cearn") &&
           (contains(*line, "usenti") || contains(*line, "transmogrifier"));
}

static bool take_depth(trw_comment_line *line, trw_heading *heading)
{
    heading->bits = 8;
    if (take(line, "a3i5"))
        heading->alpha_bits = 3;
    else if (take(line, "a5i3"))
        heading->alpha_bits = 5;
    return heading->alpha_bits || take_number(line, &heading->bits);
}

bool trw_read_size_line(trw_task *task, const trw_comment_line *line, trw_heading *heading)
{
    trw_comment_line rest = *line;
    while (first_letter(&rest) && !strchr(", \t", first_letter(&rest)))
        rest.span.start++;
    trw_span name = {line->span.start, rest.span.start};
    *heading = (trw_heading){.line = line->number, .meta_width = 1, .meta_height = 1};
    if (!take(&rest, " , "))
        return false;
    heading->size_span.start = rest.span.start;
    if (!take_size(&rest, &heading->width, &heading->height))
        return false;
    heading->size_span.end = rest.span.start;
    if (!take(&rest, " @ ") || !take_depth(&rest, heading))
        return false;
    heading->name = trw_span_text(task, line->text, name);
    for (size_t i = 0; i < TRW_PART_COUNT; i++)
        heading->arrays[i] = TRW_ABSENT;
    return true;
}

// "2x2 metatiles" from Usenti, and "Metatiled by 2x2" from grit.
static void read_metatile_size(trw_comment_line line, trw_heading *heading)
{
    if (!contains(line, "metatile"))
        return;
    for (uint32_t width, height; line.span.start < line.span.end; line.span.start++) {
        if (take_size(&line, &width, &height)) {
            heading->meta_width = width;
            heading->meta_height = height;
            return;
        }
    }
}

static void read_part_line(trw_comment_line line, trw_heading *heading)
{
    bool is_packed = contains(line, "compressed") && !contains(line, "not compressed");
    trw_span count = take_count(&line);
    if (take(&line, " tile")) {
        heading->tiles_span = count;
        heading->is_packed[TRW_PART_TILES] = is_packed;
        read_metatile_size(line, heading);
    } else if (take(&line, "palette ")) {
        heading->entries_span = take_count(&line);
        heading->is_packed[TRW_PART_PALETTE] = is_packed;
    } else if (take(&line, "bitmap")) {
        heading->is_packed[TRW_PART_BITMAP] = is_packed;
    } else if (contains(line, "map")) {
        heading->is_affine = contains(line, "affine");
        heading->has_screen_blocks = contains(line, "sbb");
        heading->is_packed[TRW_PART_MAP] = heading->is_packed[TRW_PART_METATILES] = is_packed;
    }
}

void trw_read_heading_line(const trw_comment_line *line, trw_heading *heading)
{
    trw_comment_line rest = *line;
    if (take(&rest, "+ ")) {
        read_part_line(rest, heading);
    } else if (take(&rest, "total size : ")) {
        heading->total_span = (trw_span){rest.span.start, rest.span.start};
        for (; take_number(&rest, &(uint32_t){0}); skip_any(&rest, " \t+="))
            heading->total_span.end = rest.span.start;
    } else if (take(&rest, "transparent color") || take(&rest, "alphabit on")) {
        heading->alpha_bits = heading->bits == 16 ? 1 : heading->alpha_bits;
    } else if (take(&rest, "metatiled")) {
        read_metatile_size(*line, heading);
    }
}
