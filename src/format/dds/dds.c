// DirectDraw Surface files, loose or in a texture set.

#include <inttypes.h>

#include "base/text.h"
#include "format/dds/image.h"
#include "tree/edit.h"

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    if (trw_head_has(file, 0, "DDS \x7C\0\0\0", 8))
        return TRW_CERTAIN;
    return trw_head_has(file, 0, "DDS ", 4) && trw_has_extension(file->name, "dds") ? TRW_POSSIBLE
                                                                                    : TRW_NOT_MINE;
}

// Some tools count levels that they leave out, but none stops within a level. A picture that lacks
// its largest level says so itself.
static bool check_length(trw_task *task, const trw_image *image)
{
    uint64_t last_face = image->data_at + (image->face_count - 1) * image->face_size;
    uint64_t size = image->source->size;
    for (uint32_t level = 1; level < image->level_count; level++) {
        if (size > last_face + trw_level_offset(image, level) &&
            size < last_face + trw_level_offset(image, level + 1))
            trw_set_failure(task, TROWEL_BROKEN, "the file is cut short, within level %" PRIu32,
                            level);
    }
    return trw_report_and_continue(task);
}

static bool open_image(trw_task *task, trw_file *file)
{
    trw_image *image = trw_new(task, trw_image, 1);
    file->state = image;
    return image && trw_read_dds(task, file->source, image) && check_length(task, image) &&
           trw_add_image_pictures(task, file, image, "picture", 0);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    return trw_image_decode(task, file->state, (uint32_t)entry->id, &asset->picture);
}

static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_image *image = file->state;
    const trw_source *resized = NULL;
    uint64_t size = TRW_MIN(image->data_at + image->face_size, file->source->size);
    return trw_image_write(task, edit, image, (uint32_t)edit->entry->id, file->node, 0, &resized) &&
           (!resized || trw_splice(task, edit, file->node, 0, size, resized));
}

static bool refresh(trw_task *task, const trw_file *before, trw_edit *edit)
{
    return trw_refresh_volume(task, edit, before->state, edit->file->state);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    trw_add_fact(task, facts, "stored as", "%s", trw_image_summary(task, file->state));
}

const trw_format trw_format_dds = {
    .name = "dds",
    .title = "DDS texture",
    .game = "any",
    .extensions = "dds",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "only DXT1 and DXT5 pictures were tested on a game's files",
    .probe = probe,
    .open = open_image,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.picture = write, .refresh = refresh},
};
