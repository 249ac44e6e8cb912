// A whole format with its writer: Some Game's PIC files, which are "PIC0", a width, a height and
// 16-bit pixels. Copy this folder to src/format/, and add FORMAT(pic) to src/format/list.c.

#include "codec/vram.h"
#include "tree/edit.h"

enum { HEADER_SIZE = 8 };

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_head_has(file, 0, "PIC0", 4) ? TRW_CERTAIN : TRW_NOT_MINE;
}

static bool list_picture(trw_task *task, trw_file *file)
{
    trw_reader header = trw_reader_load(task, file->source, 0, HEADER_SIZE, "header");
    trw_read_magic(&header, "PIC0", 4);
    uint16_t width = trw_read_u16(&header, "width");
    uint16_t height = trw_read_u16(&header, "height");
    return trw_add_picture(task, file, "picture", width, height) != NULL;
}

static const uint8_t *read_cells(trw_task *task, const trw_file *file, const trw_entry *entry)
{
    trw_reader bytes = trw_reader_load_all(task, file->source);
    trw_seek(&bytes, HEADER_SIZE, "pixels");
    return trw_read_array(&bytes, (uint64_t)entry->width * entry->height, TRW_CELL_SIZE, "pixels");
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    trw_ps1_image image = {TRW_PS1_16_BIT, entry->width, entry->height,
                           read_cells(task, file, entry),
                           .stride = (size_t)entry->width * TRW_CELL_SIZE};
    return image.pixels && trw_ps1_decode(task, &image, &asset->picture);
}

// The old cells are the start, because they hold a bit that no PNG does.
static bool write_picture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_picture *new =
        trw_fit_edit(task, edit, (trw_picture_rules){.nearest = trw_nearest_555});
    const uint8_t *old = new ? read_cells(task, file, edit->entry) : NULL;
    size_t size = old ? trw_pixel_count(new) * TRW_CELL_SIZE : 0;
    uint8_t *cells = old ? trw_copy(task, old, size) : NULL;
    if (!cells)
        return false;
    trw_ps1_encode_colors(cells, new->colors, trw_pixel_count(new));
    return trw_overwrite(task, edit, file->node, HEADER_SIZE, (trw_bytes){cells, size}, 16);
}

const trw_format trw_format_pic = {
    .name = "somegame-pic",
    .title = "Some Game picture",
    .game = "Some Game",
    .extensions = "pic",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .probe = probe,
    .open = list_picture,
    .decode = decode,
    .writer = &(const trw_writer){.picture = write_picture},
};
