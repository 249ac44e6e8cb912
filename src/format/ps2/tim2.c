// PlayStation 2 and PSP TIM2: any number of pictures, and perhaps more such files after them.

#include "base/text.h"
#include "format/ps1/vram_places.h"
#include "format/ps2/tim2_write.h"
#include "scan/trailing.h"
#include "tree/edit.h"

enum { SECTOR_SIZE = 2048, FIRST_PRIVATE_VERSION = 0x80 };

typedef struct tim2_file {
    trw_tim2_header header; // the first
    TRW_LIST(trw_tim2_picture) pictures;
    uint64_t end;
} tim2_file;

static bool read_pictures(trw_task *task, const trw_source *source, trw_tim2_header header,
                          tim2_file *file)
{
    file->end = header.first_picture;
    for (uint32_t i = 0; i < header.picture_count; i++) {
        trw_tim2_picture picture;
        if (!trw_tim2_read_picture(task, source, file->end, &picture))
            return trw_prefix_failure(task, "picture %zu", file->pictures.count);
        if (!trw_within_limit(task, TRW_LIMIT_MEMBERS, file->pictures.count + 1) ||
            !trw_append(task, &file->pictures, picture))
            return false;
        file->end = picture.end;
    }
    return true;
}

static bool read_next_header(trw_task *task, const trw_source *source, uint64_t end,
                             trw_tim2_header *header)
{
    static const uint64_t alignments[] = {1, 16, 128, SECTOR_SIZE};
    for (size_t i = 0; i < TRW_COUNT(alignments); i++) {
        uint64_t start = trw_align_up(end, alignments[i]);
        char magic[4];
        if (trw_fits(start, sizeof magic, source->size) &&
            trw_source_read(task, source, start, magic, sizeof magic) &&
            memcmp(magic, "TIM2", sizeof magic) == 0)
            return trw_tim2_read_header(task, source, start, header);
    }
    return false;
}

// On failure `file` holds the pictures up to there.
static bool read_file(trw_task *task, const trw_source *source, tim2_file *file)
{
    if (!trw_tim2_read_header(task, source, 0, &file->header))
        return false;
    trw_tim2_header header = file->header;
    while (read_pictures(task, source, header, file) &&
           read_next_header(task, source, file->end, &header))
        continue;
    return trw_ok(task);
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (!trw_head_has(file, 0, "TIM2", 4) && !trw_head_has(file, 0, "CLT2", 4))
        return TRW_NOT_MINE;
    if (trw_has_extension(file->name, "tm2 tim2 clt2") || task->options->no_scan)
        return TRW_CERTAIN;
    // An unknown archive may begin with a TIM2. The scanner then finds that one and all the others.
    tim2_file found = {0};
    if (read_file(task, file->source, &found))
        return found.end + SECTOR_SIZE >= file->source->size ? TRW_CERTAIN : TRW_NOT_MINE;
    trw_clear_failure(task);
    bool is_binary = file->head.size > 5 && file->head.data[5] <= 1;
    return is_binary ? TRW_CERTAIN : TRW_NOT_MINE;
}

static bool open_tim2(trw_task *task, trw_file *file)
{
    tim2_file *found = trw_new(task, tim2_file, 1);
    if (!found)
        return false;
    file->state = found;
    if (!read_file(task, file->source, found) && found->pictures.count > 0)
        trw_report_and_continue(task);
    if (task->status == TROWEL_BROKEN && found->header.version >= FIRST_PRIVATE_VERSION) {
        trw_clear_failure(task);
        trw_set_failure(task, TROWEL_UNSUPPORTED,
                        "version 0x%02x is a game's own variant; `trowel raw` may read its pixels",
                        found->header.version);
    }
    for (size_t i = 0; i < found->pictures.count && trw_ok(task); i++) {
        const trw_tim2_picture *picture = &found->pictures.items[i];
        trw_entry *entry = trw_add_picture(task, file, trw_format_text(task, "%03zu", i),
                                           trw_tim2_width(picture), trw_tim2_height(picture));
        if (entry)
            entry->data = picture;
        if (task->trace)
            trw_tim2_comment(task, file->source, picture);
    }
    size_t count = found->pictures.count;
    return trw_scan_trailing_bytes(
        task, file, count ? trw_tim2_content_end(&found->pictures.items[count - 1]) : 1);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    return trw_tim2_decode(task, file, entry->data, &asset->picture);
}

static bool write_picture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    // The game may know where whatever follows starts.
    const tim2_file *found = file->state;
    bool is_alone = found->pictures.count == found->header.picture_count &&
                    trw_align_up(found->end, SECTOR_SIZE) >= file->source->size;
    return trw_tim2_write(task, edit, edit->entry->data, is_alone ? &found->header : NULL);
}

// What cannot be read is left to the frame, which refuses it.
static bool admit(trw_task *task, const trw_file *old, trw_edit *edit)
{
    const tim2_file *before = old->state;
    tim2_file after = {0};
    trw_patches patches = {0};
    if (!read_file(task, edit->member.bytes, &after) && !trw_clear_damage(task))
        return false;
    for (size_t i = 0; i < TRW_MIN(before->pictures.count, after.pictures.count); i++)
        trw_tim2_keep_places(task, edit, &before->pictures.items[i], &after.pictures.items[i],
                             &patches);
    return trw_restore_vram_places(task, old, edit, &patches);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const tim2_file *found = file->state;
    trw_add_fact(task, facts, "version", "%u", found->header.version);
    for (size_t i = 0; i < found->pictures.count; i++) {
        const trw_tim2_picture *picture = &found->pictures.items[i];
        trw_add_fact(task, facts, "picture", "%s", trw_tim2_summary(task, picture));
        const char *comment = trw_tim2_comment(task, file->source, picture);
        if (*comment)
            trw_add_fact(task, facts, "comment", "%s", trw_printable(task, comment));
    }
}

static void check(trw_task *task, const trw_file *file)
{
    const tim2_file *found = file->state;
    for (size_t i = 0; i < found->pictures.count; i++) {
        if (!found->pictures.items[i].is_flawless)
            trw_warn(task, "picture %zu: its total size is not the sum of its parts", i);
    }
}

const trw_format trw_format_tim2 = {
    .name = "ps2-tim2",
    .title = "PlayStation 2 TIM2 pictures or CLT2 palettes",
    .game = "PlayStation 2",
    .extensions = "tm2 tim2 clt2",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "no real file with mip levels, with swizzled pixels or of palettes alone",
    .probe = probe,
    .open = open_tim2,
    .decode = decode,
    .describe = describe,
    .check = check,
    .writer = &(const trw_writer){.picture = write_picture, .admit = admit},
};
