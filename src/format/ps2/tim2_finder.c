// TIM2 files among unknown bytes. Each of their pictures is a find.

#include "format/ps2/tim2_write.h"
#include "scan/finder.h"

enum { MAGIC = 'T' | 'I' << 8 | 'M' << 16 | '2' << 24 };

static bool is_promising(const uint8_t *at)
{
    const uint8_t *picture = at + (at[5] ? 128 : 16);
    uint32_t header_size = trw_le16(picture + 12);
    uint8_t level_count = picture[17];
    return at[4] > 0 && at[5] <= 1 && trw_le16(at + 6) > 0 && header_size >= 48 &&
           level_count <= TRW_PS2_MAX_LEVELS;
}

static bool add_find(trw_task *task, uint64_t start, const trw_tim2_picture *picture,
                     trw_finds *finds)
{
    trw_find find = {
        .kind = TROWEL_PICTURE,
        .offset = start,
        .size = trw_tim2_content_end(picture) - start,
        .reading = trw_format_text(task, "TIM2, %s", trw_tim2_summary(task, picture)),
        .confidence = picture->is_flawless ? 1 : 0.9,
        .width = trw_tim2_width(picture),
        .height = trw_tim2_height(picture),
        .data = trw_copy(task, picture, sizeof *picture),
    };
    return trw_append(task, finds, find);
}

// A picture that cannot be read ends the file, and those before it are kept.
static void visit(trw_scanner *scanner, uint64_t offset)
{
    trw_task *task = scanner->task;
    const trw_source *source = &scanner->window->source;
    trw_tim2_header header = {0};
    trw_task attempt = trw_task_begin(task);
    bool is_read = trw_tim2_read_header(&attempt, source, offset, &header);
    trw_tim2_picture picture = {.end = header.first_picture};
    for (uint32_t i = 0; is_read && i < header.picture_count; i++) {
        is_read = trw_tim2_read_picture(&attempt, source, picture.end, &picture) &&
                  add_find(task, i ? picture.start : offset, &picture, &scanner->scan->finds);
    }
    trw_clear_failure(&attempt);
    trw_task_join(task, &attempt);
}

static bool decode(trw_task *task, const trw_file *file, const trw_find *find, trw_asset *asset)
{
    return trw_tim2_decode(task, file, find->data, &asset->picture);
}

static bool write_find(trw_task *task, const trw_find *find, trw_edit *edit)
{
    return trw_tim2_write(task, edit, find->data, NULL);
}

const trw_finder trw_finder_tim2 = {
    .signature = {MAGIC, UINT32_MAX},
    .is_promising = is_promising,
    .visit = visit,
    .decode = decode,
    .write = write_find,
};
