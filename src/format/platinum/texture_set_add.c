#include "format/platinum/texture_set_add.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "fit/model/new_texture.h"
#include "format/platinum/game_index.h"
#include "format/platinum/texture_set_layout.h"
#include "tree/slots.h"

enum { OFFSETS, SIZES, FLAGS, IDS, COLUMNS };
enum { HEADER_SIZE = 32, COUNT_FIELD = 8, COLUMNS_FIELD = 12, COLUMN_ALIGNMENT = 32 };
enum { USUAL_FLAGS = 0x20000020 };

typedef struct new_row {
    uint32_t cells[COLUMNS];
} new_row;

typedef TRW_LIST(new_row) new_rows;

uint32_t trw_texture_id(const trw_texture *texture)
{
    if (texture->picture)
        return (uint32_t)strtoull(texture->name, NULL, 16);
    uint64_t hash = trw_hash(texture->png.data, texture->png.size) + texture->inverts_green;
    return (uint32_t)hash & INT32_MAX;
}

// The set with the model's name, or else one in the same archive that it draws on.
static const trw_wtb *open_own_set(trw_task *task, const trw_node *model, const trw_model *old)
{
    const trw_node *node = trw_find_same_stem(task, model, "wta");
    node = node ? node : trw_find_same_stem(task, model, "wtb");
    for (size_t i = 0; !node && i < old->textures.count; i++) {
        const trw_node *set = trw_node_parent(old->textures.items[i].picture);
        node = trw_node_parent(set) == trw_node_parent(model) ? set : NULL;
    }
    bool is_set = node && trw_node_format(task, node) == &trw_format_texture_set;
    const trw_file *file = is_set ? trw_node_open(task, node) : NULL;
    const trw_wtb *set = file ? file->state : NULL;
    if (!set || !set->images_node || !set->directory_node)
        trw_set_failure(task, TROWEL_REFUSED,
                        "a new image needs a texture set beside the model: a WTA with its WTP, or "
                        "a WTB");
    else if (set->header.big_endian || set->records_at || !set->has_ids)
        trw_set_failure(task, TROWEL_REFUSED,
                        "only the texture sets of the PC release take a new image");
    return trw_ok(task) ? set : NULL;
}

static bool write_directory(trw_task *task, trw_edit *edit, const trw_wtb *set, new_rows added)
{
    trw_reader header = trw_reader_for(task, set->header);
    trw_buffer out = {.task = task};
    trw_put(&out, header.data, HEADER_SIZE);
    trw_patch_u32(&out, COUNT_FIELD, (uint32_t)(set->rows.count + added.count));
    for (size_t column = 0; column < COLUMNS; column++) {
        size_t field = COLUMNS_FIELD + 4 * column;
        uint32_t at = trw_le32(header.data + field);
        trw_reader old = trw_load_table(&header, at, at ? set->rows.count : 0, 4, "column");
        trw_put_padding(&out, COLUMN_ALIGNMENT);
        trw_patch_u32(&out, field, (uint32_t)out.size);
        trw_put(&out, old.data, old.size);
        trw_put_fill(&out, 0, 4 * set->rows.count - old.size);
        for (size_t i = 0; i < added.count; i++)
            trw_put_u32(&out, added.items[i].cells[column]);
    }
    trw_put_padding(&out, COLUMN_ALIGNMENT / 2);
    uint64_t room = header.source->size;
    if (set->images_node == set->directory_node) {
        for (size_t i = 0; i < set->rows.count; i++)
            room = set->rows.items[i].size ? TRW_MIN(room, set->rows.items[i].offset) : room;
        if (out.size > room)
            return trw_fail(task, TROWEL_REFUSED, "the directory of %s has no room for more images",
                            trw_node_name(set->directory_node));
        trw_put_fill(&out, 0, room - out.size);
    }
    return trw_splice(task, edit, set->directory_node, 0, room,
                      trw_memory_source(task, trw_buffer_bytes(&out)));
}

bool trw_add_new_textures(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_model_edit *model = &edit->model;
    bool has_any = false; // they may have been left out with --ignore
    for (size_t i = 0; i < model->changes.count; i++)
        has_any |= model->changes.items[i].what == TRW_MATERIAL_CHANGE;
    const trw_wtb *set = NULL;
    new_rows added = {0};
    trw_buffer images = {.task = task};
    for (size_t i = model->old.textures.count; has_any && i < model->fitted.textures.count; i++) {
        const trw_texture *texture = &model->fitted.textures.items[i];
        uint32_t id = trw_texture_id(texture);
        if (trw_find_texture(task, file->node, file->node, id)) // an earlier mod has added it
            continue;
        set = set ? set : open_own_set(task, file->node, &model->old);
        trw_picture picture;
        const trw_source *dds = set && trw_read_new_texture(task, texture, &picture)
                                    ? trw_make_dds(task, &picture)
                                    : NULL;
        if (!dds)
            return trw_prefix_failure(task, "the image \"%s\"", texture->name);
        uint64_t end = set->images->size + images.size;
        uint64_t offset = trw_align_up(end, TRW_PAGE_SIZE);
        if (offset + dds->size > UINT32_MAX)
            return trw_fail(task, TROWEL_REFUSED, "the texture set outgrows 4 GiB");
        trw_put_fill(&images, 0, offset - end);
        uint8_t *space = trw_put_space(&images, dds->size);
        if (!space || !trw_source_read(task, dds, 0, space, (size_t)dds->size))
            return false;
        trw_append(task, &added,
                   (new_row){{(uint32_t)offset, (uint32_t)dds->size, USUAL_FLAGS, id}});
    }
    if (!set)
        return trw_ok(task);
    return write_directory(task, edit, set, added) &&
           trw_splice(task, edit, set->images_node, set->images->size, 0,
                      trw_memory_source(task, trw_buffer_bytes(&images)));
}
