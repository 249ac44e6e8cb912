#include "format/platinum/texture_set_relist.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"
#include "format/platinum/texture_set_layout.h"
#include "tree/slots.h"

enum { OFFSETS, SIZES, FLAGS, IDS, RECORDS, COLUMNS };
enum { HEADER_SIZE = 32, COUNT_FIELD = 8, COLUMNS_FIELD = 12, COLUMN_ALIGNMENT = 32 };
enum { USUAL_FLAGS = 0x20000020, DXGI_FLAGS = 0x22000020, ID_DIGITS = 8 };
#define CUBE_MAP_FLAG 0x80000000U

typedef struct set_writer {
    trw_task *task;
    trw_edit *edit;
    const trw_wtb *set;
    trw_buffer columns[COLUMNS];
    trw_map ids;
    uint64_t end; // of the images
} set_writer;

// An id is the name of its file.
static bool read_id(trw_task *task, const char *origin, const char *stem, uint32_t *id)
{
    *id = (uint32_t)strtoull(stem, NULL, 16);
    return (strlen(stem) == ID_DIGITS && strspn(stem, "0123456789abcdefABCDEF") == ID_DIGITS) ||
           trw_fail(task, TROWEL_REFUSED,
                    "a new texture is named by its id, of 8 hex digits such as 1a2b3c4d; rename "
                    "%s, or leave it out with --ignore %s",
                    origin, trw_shell_word(task, trw_base_name(origin)));
}

bool trw_texture_set_new_picture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_picture *given = &edit->picture.pngs.items->picture;
    trw_picture *picture = trw_new(task, trw_picture, 1);
    if (!picture || !read_id(task, edit->origin, edit->picture.new_name, &(uint32_t){0}) ||
        !trw_picture_make_direct(task, picture, given->width, given->height))
        return false;
    for (size_t i = 0; i < trw_pixel_count(picture); i++)
        picture->colors[i] = trw_color_at(given, 0, i);
    edit->picture.fitted = picture;
    edit->picture.is_lossy = true;
    return trw_add_new_member(task, edit, file->node,
                              trw_format_text(task, "%s.dds", edit->picture.new_name),
                              trw_make_dds(task, picture));
}

static bool has_records(const trw_wtb *set)
{
    return set->version == TRW_WTB_DXGI_VERSION && set->records_at;
}

// Gives the offset of the first image, or the file's size.
static uint64_t keep_rows(set_writer *work, const trw_relisting *change)
{
    const trw_wtb *set = work->set;
    const trw_file *file = work->edit->file;
    bool *is_removed = trw_new(work->task, bool, set->rows.count);
    for (size_t i = 0; is_removed && i < file->entries.count; i++) {
        if (change->is_removed[i])
            is_removed[file->entries.items[i].id] = true;
    }
    trw_reader header = trw_reader_for(work->task, set->header);
    for (size_t column = 0; is_removed && column < (has_records(set) ? COLUMNS : RECORDS);
         column++) {
        size_t size = column == RECORDS ? TRW_WTB_RECORD_SIZE : 4;
        uint32_t at = trw_le32(header.data + COLUMNS_FIELD + 4 * column);
        trw_reader old = trw_load_table(&header, at, at ? set->rows.count : 0, size, "column");
        for (size_t i = 0; i < set->rows.count && trw_ok(work->task); i++) {
            if (!is_removed[i] && at)
                trw_put(&work->columns[column], old.data + i * size, size);
            else if (!is_removed[i])
                trw_put_fill(&work->columns[column], 0, size);
        }
    }
    uint64_t first = set->images->size;
    for (size_t i = 0; is_removed && i < set->rows.count; i++) {
        const trw_texture_row *row = &set->rows.items[i];
        first = row->size ? TRW_MIN(first, row->offset) : first;
        if (!is_removed[i])
            trw_map_set(work->task, &work->ids, row->id, i);
    }
    return first;
}

static void add_row(set_writer *work, const trw_new_member *member)
{
    trw_task *task = work->task;
    const trw_wtb *set = work->set;
    uint32_t id;
    trw_image image;
    if (!read_id(task, member->origin, trw_stem(task, member->path), &id) ||
        !trw_read_dds(task, member->bytes, &image))
        return;
    if (trw_map_add(task, &work->ids, id, SIZE_MAX - 1) != SIZE_MAX - 1)
        trw_set_failure(task, TROWEL_REFUSED, "it has the id of %s already", member->origin);
    if (has_records(set) && !image.is_compressed)
        trw_set_failure(task, TROWEL_REFUSED, "%s must be DXT1, DXT3 or DXT5", member->origin);
    uint64_t offset = trw_align_up(work->end, TRW_PAGE_SIZE);
    trw_splice_zeros(task, work->edit, set->images_node, set->images->size, 0, offset - work->end);
    if (!trw_splice(task, work->edit, set->images_node, set->images->size, 0, member->bytes))
        return;
    work->end = offset + member->bytes->size;
    trw_put_u32(&work->columns[OFFSETS], (uint32_t)offset);
    trw_put_u32(&work->columns[SIZES], (uint32_t)member->bytes->size);
    trw_put_u32(&work->columns[FLAGS], (uint32_t)(has_records(set) ? DXGI_FLAGS : USUAL_FLAGS) |
                                           (image.face_count > 1 ? CUBE_MAP_FLAG : 0));
    trw_put_u32(&work->columns[IDS], id);
    const uint32_t record[] = {has_records(set) ? trw_dxgi_format(&image) : 0, 3, 0, 1, 0};
    for (size_t i = 0; has_records(set) && i < TRW_COUNT(record); i++)
        trw_put_u32(&work->columns[RECORDS], record[i]);
}

// A WTB's directory takes the room before its first image, and whole pages more if it needs them.
static bool write_directory(set_writer *work, uint64_t first_image)
{
    const trw_wtb *set = work->set;
    size_t count = work->columns[OFFSETS].size / 4;
    trw_buffer out = {.task = work->task};
    trw_put(&out, set->header.data, HEADER_SIZE);
    trw_patch_u32(&out, COUNT_FIELD, (uint32_t)count);
    for (size_t column = 0; column < (has_records(set) ? COLUMNS : RECORDS); column++) {
        trw_put_padding(&out, COLUMN_ALIGNMENT);
        trw_patch_u32(&out, COLUMNS_FIELD + 4 * column, (uint32_t)out.size);
        trw_put(&out, work->columns[column].data, work->columns[column].size);
    }
    trw_put_padding(&out, COLUMN_ALIGNMENT / 2);
    bool is_wtb = set->images_node == set->directory_node;
    uint64_t room = is_wtb ? first_image : set->header.source->size;
    uint64_t growth = is_wtb && out.size > room ? trw_align_up(out.size - room, TRW_PAGE_SIZE) : 0;
    if (work->end + growth > UINT32_MAX)
        return trw_fail(work->task, TROWEL_REFUSED, "the texture set outgrows 4 GiB");
    for (size_t i = 0; i < count && trw_ok(work->task); i++) {
        if (trw_le32(work->columns[SIZES].data + 4 * i))
            trw_patch_u32(&out, HEADER_SIZE + 4 * i,
                          trw_le32(work->columns[OFFSETS].data + 4 * i) + (uint32_t)growth);
    }
    if (is_wtb)
        trw_put_fill(&out, 0, room + growth - out.size);
    return trw_splice(work->task, work->edit, set->directory_node, 0, room,
                      trw_memory_source(work->task, trw_buffer_bytes(&out)));
}

bool trw_texture_set_relist(trw_task *task, const trw_file *file, trw_edit *edit,
                            const trw_relisting *change)
{
    const trw_wtb *set = file->state;
    if (!set->images_node || !set->directory_node)
        return trw_fail(task, TROWEL_REFUSED, "an image is added to a WTA and its WTP together");
    if (set->header.big_endian || !set->has_ids || (set->records_at && !has_records(set)))
        return trw_fail(task, TROWEL_REFUSED,
                        "only the PC release's sets with ids take a new image, or lose one");
    set_writer work = {task, edit, set, .end = set->images->size};
    for (size_t column = 0; column < COLUMNS; column++)
        work.columns[column].task = task;
    uint64_t first_image = keep_rows(&work, change);
    for (size_t i = 0; i < change->added.count && trw_ok(task); i++)
        add_row(&work, &change->added.items[i]);
    return trw_ok(task) &&
           trw_clear_removed(task, edit, change, set->images_node, 0, file->entries.count) &&
           write_directory(&work, first_image);
}
