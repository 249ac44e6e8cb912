// Pixels, mip levels and palettes go back over the old ones, or into a new item of another size.

#include "codec/bcn.h"
#include "fit/picture/mips.h"
#include "format/twinsanity/fields.h"
#include "format/twinsanity/pictures.h"
#include "format/twinsanity/texture.h"
#include "format/twinsanity/texture_sizes.h"
#include "format/twinsanity/write.h"

// A texture's bytes, and its picture before and after, with rows in stored order.
typedef struct canvas {
    trw_task *task;
    trw_twin_texture texture;
    uint8_t *pixels;
    trw_picture old, new;
} canvas;

static trw_color nearest_half(trw_color color)
{
    return (trw_color){trw_twin_brighten(color.red / 2), trw_twin_brighten(color.green / 2),
                       trw_twin_brighten(color.blue / 2), trw_twin_brighten(color.alpha / 2)};
}

static trw_picture_rules rules_for(trw_twin_storage storage)
{
    bool is_half = storage == TRW_TWIN_INDEXED || storage == TRW_TWIN_RGBA;
    return (trw_picture_rules){is_half ? nearest_half : NULL,
                               .is_lossy = storage == TRW_TWIN_XBOX_DXT5};
}

// Both 127 and 128 show as 255, so a channel that still looks the same is left alone.
static void store_half(uint8_t *at, trw_color color)
{
    const uint8_t channels[] = {color.red, color.green, color.blue, color.alpha};
    for (size_t i = 0; i < TRW_COUNT(channels); i++) {
        if (trw_twin_brighten(at[i]) != channels[i])
            at[i] = channels[i] / 2;
    }
}

static bool redraw_level(const canvas *work, trw_gs_memory memory, unsigned level)
{
    trw_gs_area area = work->texture.levels[level];
    trw_picture mip;
    if (!trw_picture_make_indexed(work->task, &mip, area.width, area.height, TRW_MAX_COLORS, 1) ||
        !trw_gs_download(work->task, memory, area, mip.indices))
        return trw_prefix_failure(work->task, "mip level %u", level);
    trw_redraw_mip(&mip, level, &work->old, &work->new);
    return trw_gs_upload(work->task, memory, area, mip.indices);
}

static bool store_indexed(const canvas *work)
{
    trw_task *task = work->task;
    const trw_twin_texture *texture = &work->texture;
    trw_gs_memory memory;
    uint8_t slots[TRW_MAX_COLORS * sizeof(trw_color)];
    if (!trw_twin_upload(task, texture, work->pixels, &memory) ||
        !trw_gs_download(task, memory, texture->palette, slots))
        return false;
    for (unsigned level = 1; level < texture->level_count; level++) {
        if (!redraw_level(work, memory, level))
            return false;
    }
    for (size_t i = 0; i < TRW_MAX_COLORS; i++)
        store_half(slots + trw_gs_palette_slot(i) * sizeof(trw_color), work->new.palettes[i]);
    return trw_gs_upload(task, memory, texture->levels[0], work->new.indices) &&
           trw_gs_upload(task, memory, texture->palette, slots) &&
           trw_gs_download(task, memory, texture->upload, work->pixels);
}

static void store_blocks(const canvas *work)
{
    const trw_picture *new = &work->new;
    uint8_t *block = work->pixels;
    for (size_t top = 0; top < new->height; top += TRW_BCN_SIDE) {
        for (size_t left = 0; left < new->width; left += TRW_BCN_SIDE) {
            trw_color colors[TRW_BCN_PIXELS];
            bool has_changed = false;
            for (size_t i = 0; i < TRW_BCN_PIXELS; i++) {
                size_t at = TRW_MIN(top + i / TRW_BCN_SIDE, new->height - 1) * new->width +
                            TRW_MIN(left + i % TRW_BCN_SIDE, new->width - 1);
                colors[i] = new->colors[at];
                has_changed |= !trw_looks_same(colors[i], work->old.colors[at]);
            }
            if (has_changed)
                trw_bcn_update(TRW_BC3, colors, block);
            block += trw_bcn_block_size(TRW_BC3);
        }
    }
}

static void store_direct(const canvas *work)
{
    for (size_t i = 0; i < trw_pixel_count(&work->new); i++) {
        trw_color color = work->new.colors[i];
        uint8_t *at = work->pixels + i * sizeof color;
        if (work->texture.storage == TRW_TWIN_RGBA)
            store_half(at, color);
        else
            memcpy(at, (uint8_t[]){color.blue, color.green, color.red, color.alpha}, sizeof color);
    }
}

static bool open_canvas(canvas *work, const trw_file *file, const trw_entry *entry)
{
    trw_reader bytes =
        trw_reader_load(work->task, file->source, entry->offset, entry->size, "texture");
    const uint8_t *pixels = trw_twin_read_texture_header(&bytes, &work->texture)
                                ? trw_read_array(&bytes, work->texture.pixels_size, 1, "pixels")
                                : NULL;
    work->pixels = pixels ? trw_copy(work->task, pixels, (size_t)work->texture.pixels_size) : NULL;
    return work->pixels != NULL;
}

static trw_picture flipped(trw_task *task, trw_picture picture)
{
    size_t count = trw_pixel_count(&picture);
    if (picture.indices)
        picture.indices = trw_copy(task, picture.indices, count);
    else
        picture.colors = trw_copy(task, picture.colors, count * sizeof(trw_color));
    if (trw_ok(task))
        trw_twin_flip(&picture);
    return picture;
}

static bool store(canvas *work, trw_edit *edit, const trw_picture *old, const trw_picture *new)
{
    trw_twin_storage storage = work->texture.storage;
    work->old = flipped(work->task, *old);
    work->new = flipped(work->task, *new);
    if (!trw_ok(work->task) || (storage == TRW_TWIN_INDEXED && !store_indexed(work)))
        return false;
    if (storage == TRW_TWIN_XBOX_DXT5)
        store_blocks(work);
    else if (storage != TRW_TWIN_INDEXED)
        store_direct(work);
    size_t unit = storage == TRW_TWIN_XBOX_DXT5 ? trw_bcn_block_size(TRW_BC3) : sizeof(trw_color);
    return trw_overwrite(work->task, edit, edit->file->node, work->texture.pixels_at,
                         (trw_bytes){work->pixels, (size_t)work->texture.pixels_size},
                         8 * (unsigned)unit);
}

// Each tile has a palette of its own, to which its part of the screen is fitted.
static bool write_tile(trw_task *task, trw_edit *edit, const trw_picture *screen, size_t index)
{
    const trw_entry *entry = &edit->file->entries.items[index];
    trw_edited_png part = {.origin = edit->origin};
    trw_asset old = {0};
    canvas work = {.task = task};
    if (!trw_twin_decode_picture(task, edit->file, entry, &old) ||
        !trw_picture_make_direct(task, &part.picture, entry->width, entry->height))
        return false;
    for (size_t y = 0; y < entry->height; y++)
        memcpy(part.picture.colors + y * entry->width,
               screen->colors + trw_twin_tile_corner(index) + y * screen->width,
               entry->width * sizeof(trw_color));
    trw_picture new;
    return !trw_is_png_edited(&old.picture, &part) ||
           (open_canvas(&work, edit->file, entry) &&
            trw_fit_pngs(task, &old.picture, &(trw_edited_pngs){&part, 1, 1},
                         rules_for(work.texture.storage), &new) &&
            store(&work, edit, &old.picture, &new));
}

bool trw_twin_write_picture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    if (trw_twin_is_screen(edit->entry)) {
        const trw_picture *screen = trw_fit_edit(task, edit, (trw_picture_rules){.is_lossy = true});
        for (size_t i = 0; screen && i < TRW_TWIN_TILE_COUNT; i++) {
            if (!write_tile(task, edit, screen, i))
                return trw_prefix_failure(task, "tile %zu", i);
        }
        return trw_ok(task);
    }
    canvas work = {.task = task};
    const trw_picture *new = open_canvas(&work, file, edit->entry)
                                 ? trw_fit_edit(task, edit, rules_for(work.texture.storage))
                                 : NULL;
    return new &&store(&work, edit, &edit->picture.old, new);
}

// ---- Another size ----

// The palette starts as `slots`. With an old picture that differs everywhere, all levels are drawn.
static bool draw_all(const trw_picture *new, const uint8_t *slots, trw_buffer *item)
{
    trw_task *task = item->task;
    canvas work = {task, .pixels = item->data + TRW_TWIN_TEXTURE_HEADER_SIZE,
                   .old = flipped(task, *new), .new = flipped(task, *new)};
    trw_reader header = trw_reader_of(task, trw_buffer_bytes(item));
    trw_gs_memory after;
    if (!trw_ok(task))
        return false;
    for (size_t i = 0; i < trw_pixel_count(new); i++)
        work.old.indices[i] ^= 1;
    return trw_twin_read_texture_header(&header, &work.texture) &&
           trw_twin_upload(task, &work.texture, work.pixels, &after) &&
           trw_gs_upload(task, after, work.texture.palette, slots) &&
           trw_gs_download(task, after, work.texture.upload, work.pixels) && store_indexed(&work);
}

bool trw_twin_write_texture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_entry *entry = edit->entry;
    canvas work = {.task = task};
    if (!open_canvas(&work, file, entry))
        return false;
    trw_picture_rules rules = rules_for(work.texture.storage);
    rules.may_resize = work.texture.storage == TRW_TWIN_INDEXED;
    const trw_picture *new = trw_fit_edit(task, edit, rules);
    if (!new || trw_same_size(&edit->picture.old, new))
        return new &&store(&work, edit, &edit->picture.old, new);

    trw_reader header =
        trw_reader_load(task, file->source, entry->offset, TRW_TWIN_TEXTURE_HEADER_SIZE, "header");
    trw_buffer item = {.task = task};
    trw_put(&item, header.data, header.size);
    trw_gs_memory before;
    uint8_t slots[TRW_MAX_COLORS * sizeof(trw_color)];
    if (!trw_twin_resize_texture(&item, &work.texture, new->width, new->height) ||
        !trw_twin_upload(task, &work.texture, work.pixels, &before) ||
        !trw_gs_download(task, before, work.texture.palette, slots) || !draw_all(new, slots, &item))
        return false;
    return trw_splice(task, edit, file->node, entry->offset, entry->size,
                      trw_memory_source(task, trw_buffer_bytes(&item)));
}

trw_bytes trw_twin_make_texture(trw_task *task, trw_edited_png *png, unsigned flags)
{
    static const uint8_t no_colors[TRW_MAX_COLORS * sizeof(trw_color)];
    trw_buffer item = {.task = task};
    trw_twin_put_texture_header(&item);
    trw_twin_texture usual = {.level_count = TRW_TWIN_MAX_LEVELS};
    if (!trw_twin_resize_texture(&item, &usual, png->picture.width, png->picture.height)) {
        trw_prefix_failure(task, "%s", png->origin);
        return (trw_bytes){0};
    }
    trw_edit edit = {.flags = flags, .picture.pngs = {png, 1, 1}};
    trw_picture_rules rules = rules_for(TRW_TWIN_INDEXED);
    rules.may_resize = true;
    const trw_picture *new =
        trw_picture_make_indexed(task, &edit.picture.old, 1, 1, TRW_MAX_COLORS, 1)
            ? trw_fit_edit(task, &edit, rules)
            : NULL;
    return new &&draw_all(new, no_colors, &item) ? trw_buffer_bytes(&item) : (trw_bytes){0};
}
