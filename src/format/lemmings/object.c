#include "format/lemmings/object.h"

#include <inttypes.h>

#include "base/text.h"
#include "tree/edit.h"

enum { OFFSETS_AT = 0x70, OFFSET_SIZE = 4, NAME_SIZE = 16 };
enum { KIND_AT = 0x08, WIDTH_AT = 0x0C, HEIGHT_AT = 0x10, FRAME_COUNT_AT = 0x14 };

const char *const trw_object_kind_names[TRW_OBJECT_KINDS] = {"exit",   "entrance",      "trap",
                                                             "hazard", "uninteractive", "water"};

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    const uint8_t *header = trw_read_array(&file->head, OFFSETS_AT + OFFSET_SIZE, 1, "header");
    if (!header || trw_le32(header + KIND_AT) >= TRW_OBJECT_KINDS)
        return TRW_NOT_MINE;
    uint64_t frame_count = trw_le32(header + FRAME_COUNT_AT);
    bool has_its_size = trw_le32(header) == file->source->size;
    bool starts_well = trw_le32(header + OFFSETS_AT) == OFFSETS_AT + OFFSET_SIZE * frame_count;
    if (has_its_size && starts_well)
        return TRW_LIKELY;
    return (has_its_size || starts_well) && trw_has_extension(file->name, "lgo") ? TRW_POSSIBLE
                                                                                 : TRW_NOT_MINE;
}

static uint32_t read_positive(trw_reader *reader, const char *name)
{
    uint32_t number = trw_read_u32(reader, name);
    trw_require(reader, number > 0, "it is 0");
    return number;
}

static bool read_header(trw_reader *reader, trw_level_object *object)
{
    trw_read_u32(reader, "file size");
    trw_read_u32(reader, "version");
    object->kind = trw_read_u32(reader, "kind");
    object->width = read_positive(reader, "width");
    object->height = read_positive(reader, "height");
    object->frame_count = read_positive(reader, "frames");
    trw_read_u32(reader, "frames of the first animation");
    trw_read_u32(reader, "frames of the second animation");
    object->still_frame = trw_read_u32(reader, "still frame");
    object->anchor_x = trw_read_s32(reader, "anchor x");
    object->anchor_y = trw_read_s32(reader, "anchor y");
    trw_read_array(reader, 4, sizeof(int32_t), "trigger rectangle");
    trw_read_u32(reader, "catches");
    object->name = trw_read_text(reader, NAME_SIZE, "name");
    object->palette = trw_read_array(reader, TRW_OBJECT_COLORS, sizeof(uint16_t), "palette");
    return trw_reader_ok(reader);
}

static void read_frame(trw_reader *reader, trw_file *file, trw_level_object *object, size_t index)
{
    trw_texture_record *frame = &object->frames[index];
    frame->offset = trw_reader_offset(reader);
    frame->size = trw_read_u32(reader, "record size");
    trw_read_u32(reader, "duration");
    frame->texels = (trw_texels){.width = object->width, .height = object->height};
    if (!trw_read_record_pixels(reader, frame))
        return;
    const char *name = trw_format_text(reader->task, "frame%02zu", index);
    trw_entry *entry = trw_add_picture(reader->task, file, name, object->width, object->height);
    if (entry)
        entry->data = frame;
}

static bool open_object(trw_task *task, trw_file *file)
{
    trw_reader reader = trw_reader_load_all(task, file->source);
    trw_level_object *object = trw_new(task, trw_level_object, 1);
    if (!object || !read_header(&reader, object))
        return false;
    trw_reader offsets =
        trw_read_part(&reader, (uint64_t)OFFSET_SIZE * object->frame_count, "frame offsets");
    object->frames = trw_new(task, trw_texture_record, object->frame_count);
    for (size_t i = 0; object->frames && i < object->frame_count && trw_report_and_continue(task);
         i++) {
        trw_reader_label(&offsets, "frame", i);
        trw_reader_label(&reader, "frame", i);
        if (trw_seek(&reader, trw_read_u32(&offsets, "offset"), "record"))
            read_frame(&reader, file, object, i);
    }
    file->state = object;
    return object->frames && trw_report_and_continue(task);
}

// A frame takes a byte for each pixel, although only 16 values have a colour.
static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    const trw_level_object *object = file->state;
    const trw_texture_record *frame = entry->data;
    trw_picture *picture = &asset->picture;
    if (!trw_unpack_texels(task, &frame->texels, picture))
        return false;
    uint8_t highest = 0;
    for (size_t i = 0; i < trw_pixel_count(picture); i++)
        highest = TRW_MAX(highest, picture->indices[i]);
    if (highest < TRW_OBJECT_COLORS)
        picture->palette_size = TRW_OBJECT_COLORS;
    else
        trw_warn(task, "it uses colour %u of an object's 16; such pixels are black", highest);
    trw_set_ds_palette(picture, object->palette, TRW_OBJECT_COLORS);
    return true;
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_level_object *object = file->state;
    trw_add_fact(task, facts, "name", "%s", object->name);
    if (object->kind < TRW_OBJECT_KINDS)
        trw_add_fact(task, facts, "kind", "%s", trw_object_kind_names[object->kind]);
    trw_add_fact(task, facts, "frames", "%" PRIu32 " of %" PRIu32 "x%" PRIu32, object->frame_count,
                 object->width, object->height);
    trw_add_fact(task, facts, "still frame", "%" PRIu32, object->still_frame);
    trw_add_fact(task, facts, "anchor", "%" PRId32 ",%" PRId32, object->anchor_x, object->anchor_y);
}

static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    return trw_write_record(task, file, edit, true);
}

static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_level_object *object = file->state;
    trw_edit *first = edits->items[0];
    const trw_texels *size = first->data;
    for (size_t i = 0; i < edits->count; i++) {
        const trw_texels *frame = edits->items[i]->data;
        bool is_resized = frame->width != object->width || frame->height != object->height;
        if (frame->width != size->width || frame->height != size->height ||
            (is_resized && edits->count < object->frame_count))
            return trw_fail(task, TROWEL_REFUSED,
                            "%s is %" PRIu32 "x%" PRIu32 " pixels, but all the %" PRIu32
                            " frames must have one size",
                            edits->items[i]->origin, frame->width, frame->height,
                            object->frame_count);
    }
    return trw_overwrite_number(task, first, file->node, WIDTH_AT, 4, false, size->width) &&
           trw_overwrite_number(task, first, file->node, HEIGHT_AT, 4, false, size->height) &&
           trw_update_offsets(task, edits, OFFSETS_AT, object->frames, object->frame_count);
}

const trw_format trw_format_lemmings_object = {
    .name = "lemmings-object",
    .title = "Lemmings DS graphical object",
    .game = "Lemmings DS",
    .extensions = "lgo",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .stays_open = true,
    .probe = probe,
    .open = open_object,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.picture = write, .rebuild = rebuild},
};
