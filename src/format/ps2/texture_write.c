// Edits go back into a PlayStation 2 texture. Whatever looks as it did keeps its stored bits.

#include "fit/picture/mips.h"
#include "format/ps2/texture.h"
#include "tree/edit.h"

typedef struct writer {
    trw_task *task;
    trw_edit *edit;
    const trw_ps2_storage *storage;
    const trw_picture *fitted;
    uint8_t *colors;
    uint8_t *largest;   // the pixels of level 0
    trw_picture stored; // as the file has it, with alpha not widened
} writer;

trw_ps2_texture trw_ps2_next_level(trw_ps2_texture texture)
{
    texture.width = TRW_MAX(texture.width / 2, 1);
    texture.height = TRW_MAX(texture.height / 2, 1);
    if (trw_gs_swizzle_needs(texture.swizzle, texture.width, texture.height))
        texture.swizzle = TRW_GS_PLAIN;
    return texture;
}

static uint8_t *load_stored(trw_task *task, trw_ps2_ranges ranges)
{
    const trw_source *joined = ranges.count ? trw_join(task, ranges.items, ranges.count) : NULL;
    if (!joined)
        return NULL;
    uint64_t size = TRW_MAX(joined->size, ranges.route ? trw_gs_size_of(ranges.route->sent) : 0);
    uint8_t *bytes = trw_allocate_raw(task, size);
    if (!bytes || !trw_source_read(task, joined, 0, bytes, (size_t)joined->size))
        return NULL;
    memset(bytes + joined->size, 0, (size_t)(size - joined->size));
    return bytes;
}

static bool send(trw_task *task, const trw_ps2_route *route, const uint8_t *stored,
                 trw_gs_memory *memory)
{
    uint64_t size = TRW_MAX(trw_gs_reach(route->sent), trw_gs_reach(route->drawn));
    return stored && trw_gs_make_memory(task, size, memory) &&
           trw_gs_upload(task, *memory, route->sent, stored);
}

uint8_t *trw_ps2_load(trw_task *task, trw_ps2_ranges ranges)
{
    if (!ranges.route)
        return load_stored(task, ranges);
    uint8_t *drawn = trw_new(task, uint8_t, trw_gs_size_of(ranges.route->drawn));
    trw_task scratch = trw_task_begin(task);
    trw_gs_memory memory;
    bool is_loaded = drawn &&
                     send(&scratch, ranges.route, load_stored(&scratch, ranges), &memory) &&
                     trw_gs_download(&scratch, memory, ranges.route->drawn, drawn);
    return trw_task_join(task, &scratch) && is_loaded ? drawn : NULL;
}

// The stored bytes with which `drawn` would be drawn. Whatever else they hold stays as it is.
static const uint8_t *send_back(trw_task *task, trw_ps2_ranges ranges, const uint8_t *drawn)
{
    uint8_t *stored = load_stored(task, ranges);
    trw_gs_memory memory;
    return send(task, ranges.route, stored, &memory) &&
                   trw_gs_upload(task, memory, ranges.route->drawn, drawn) &&
                   trw_gs_download(task, memory, ranges.route->sent, stored)
               ? stored
               : NULL;
}

static bool store(const writer *out, trw_ps2_ranges ranges, const uint8_t *bytes,
                  trw_gs_format format)
{
    if (ranges.route && !(bytes = send_back(out->task, ranges, bytes)))
        return false;
    // Pixels of three bytes may be cut in two where one range ends.
    unsigned unit = trw_gs_bits(format) == 24 ? 8 : trw_gs_bits(format);
    for (size_t i = 0; i < ranges.count; bytes += ranges.items[i++].size)
        trw_overwrite(out->task, out->edit, out->edit->file->node, ranges.items[i].offset,
                      (trw_bytes){bytes, (size_t)ranges.items[i].size}, unit);
    return trw_ok(out->task);
}

// ---- Alpha goes back in the range that it was found in ----

static bool has_half_alpha(const trw_picture *stored, uint32_t palette)
{
    if (!stored->indices)
        return trw_ps2_is_half_alpha(stored->colors, trw_pixel_count(stored), NULL);
    bool is_used[TRW_MAX_COLORS] = {0};
    trw_mark_used_entries(stored, is_used);
    return trw_ps2_is_half_alpha(trw_palette_of(stored, palette), stored->palette_size, is_used);
}

static trw_color nearest_with_half_alpha(trw_color color)
{
    color.alpha = trw_gs_widen_alpha(trw_gs_narrow_alpha(color.alpha));
    return color;
}

static trw_picture_rules rules_for(const writer *out)
{
    const trw_ps2_texture *texture = &out->storage->texture;
    bool is_indexed = trw_gs_palette_size(texture->format) > 0;
    trw_picture_rules rules = {.color_count = texture->palettes.count,
                               .has_fixed_palette = is_indexed && (texture->palettes.count == 0 ||
                                                                   out->storage->shares_colors),
                               .may_resize = out->storage->resized != NULL};
    if (rules.has_fixed_palette)
        return rules;
    unsigned bits = trw_gs_bits(is_indexed ? texture->palettes.format : texture->format);
    rules.nearest = bits == 16 ? trw_nearest_555 : bits == 24 ? trw_nearest_opaque : NULL;
    for (uint32_t i = 0; !rules.nearest && i < TRW_MAX(out->stored.palette_count, 1); i++)
        rules.nearest = has_half_alpha(&out->stored, i) ? nearest_with_half_alpha : NULL;
    return rules;
}

static void put_color(uint8_t *at, trw_gs_format format, trw_color color, bool is_half)
{
    if (is_half && trw_gs_bits(format) == 32)
        color.alpha = trw_gs_narrow_alpha(color.alpha);
    trw_gs_encode_color(at, color, format);
}

// ---- Colours and pixels ----

static bool write_colors(const writer *out)
{
    if (out->storage->shares_colors)
        return true;
    trw_ps2_palettes palettes = out->storage->texture.palettes;
    const trw_picture *old = &out->edit->picture.old;
    const trw_color *before = old->indices ? old->palettes : old->colors;
    const trw_color *after = old->indices ? out->fitted->palettes : out->fitted->colors;
    size_t run = old->indices ? old->palette_size : palettes.count;
    bool is_used[TRW_MAX_COLORS] = {0};
    if (old->indices)
        trw_mark_used_entries(out->fitted, is_used);
    bool is_half = false;
    for (size_t i = 0; i < palettes.count; i++) {
        if (i % run == 0)
            is_half = has_half_alpha(&out->stored, (uint32_t)(i / run));
        // A spare entry's junk alpha would change the range of the whole palette, once it is used.
        bool is_junk = is_half && old->indices && is_used[i % run] &&
                       out->stored.palettes[i].alpha > TRW_GS_OPAQUE;
        size_t slot = trw_ps2_color_slot(palettes, i);
        if (is_junk || !trw_looks_same(before[i], after[i]))
            put_color(out->colors + slot * trw_gs_bits(palettes.format) / 8, palettes.format,
                      after[i], is_half);
    }
    return store(out, out->storage->colors, out->colors, palettes.format);
}

static bool put_indices(trw_task *task, const trw_ps2_texture *texture, const trw_picture *picture,
                        uint8_t *pixels)
{
    if (trw_gs_bits(texture->format) == 4)
        trw_pack_nibbles(pixels, picture->indices, trw_pixel_count(picture));
    else
        memcpy(pixels, picture->indices, trw_pixel_count(picture));
    return texture->swizzle == TRW_GS_PLAIN ||
           trw_gs_reswizzle(task, texture->swizzle, texture->width, texture->height, pixels,
                            pixels);
}

static bool write_level(const writer *out, unsigned level, const trw_ps2_texture *texture)
{
    trw_ps2_data data = {NULL, out->colors};
    uint8_t *pixels = level ? trw_ps2_load(out->task, out->storage->levels[level]) : out->largest;
    trw_picture before = out->edit->picture.old;
    trw_picture after = *out->fitted;
    data.pixels = pixels;
    if (!pixels || (level > 0 && (!trw_ps2_unpack(out->task, texture, data, &before) ||
                                  !trw_ps2_unpack(out->task, texture, data, &after))))
        return false;
    bool is_half = !before.indices && has_half_alpha(&out->stored, 0);
    for (size_t i = 0; level > 0 && is_half && i < trw_pixel_count(&before); i++)
        after.colors[i].alpha = before.colors[i].alpha = trw_gs_widen_alpha(before.colors[i].alpha);
    if (level > 0)
        trw_redraw_mip(&after, level, &out->edit->picture.old, out->fitted);

    if (after.indices && !put_indices(out->task, texture, &after, pixels))
        return false;
    for (size_t i = 0; !after.indices && i < trw_pixel_count(&after); i++) {
        if (!trw_looks_same(before.colors[i], after.colors[i]))
            put_color(pixels + i * trw_gs_bits(texture->format) / 8, texture->format,
                      after.colors[i], is_half);
    }
    return store(out, out->storage->levels[level], pixels, texture->format);
}

static bool encode_resized(const writer *out)
{
    const trw_picture *picture = out->fitted;
    trw_ps2_texture texture = out->storage->texture;
    texture.width = picture->width;
    texture.height = picture->height;
    const char *needs = trw_gs_swizzle_needs(texture.swizzle, texture.width, texture.height);
    if (needs)
        return trw_fail(out->task, TROWEL_REFUSED, "it is swizzled, so its size must be %s", needs);
    size_t size = (size_t)trw_ps2_pixels_size(&texture);
    uint8_t *pixels = trw_new(out->task, uint8_t, size);
    if (!pixels)
        return false;
    *out->storage->resized = (trw_bytes){pixels, size};
    if (picture->indices)
        return put_indices(out->task, &texture, picture, pixels);
    bool is_half = has_half_alpha(&out->stored, 0);
    for (size_t i = 0; i < trw_pixel_count(picture); i++)
        put_color(pixels + i * trw_gs_bits(texture.format) / 8, texture.format, picture->colors[i],
                  is_half);
    return true;
}

static bool unpack_old(writer *out)
{
    const trw_ps2_storage *storage = out->storage;
    out->colors = trw_ps2_load(out->task, storage->colors);
    if (storage->level_count > 0) {
        out->largest = trw_ps2_load(out->task, storage->levels[0]);
        trw_ps2_data data = {out->largest, out->colors};
        return trw_ok(out->task) &&
               trw_ps2_unpack(out->task, &storage->texture, data, &out->stored);
    }
    if (!trw_picture_make_direct(out->task, &out->stored, storage->texture.palettes.count, 1))
        return false;
    trw_ps2_unpack_colors(out->stored.colors, storage->texture.palettes, out->colors);
    return true;
}

bool trw_ps2_write(trw_task *task, trw_edit *edit, const trw_ps2_storage *storage)
{
    writer out = {task, edit, .storage = storage};
    out.fitted = unpack_old(&out) ? trw_fit_edit(task, edit, rules_for(&out)) : NULL;
    if (out.fitted && !trw_same_size(out.fitted, &edit->picture.old))
        return encode_resized(&out) && (!out.colors || write_colors(&out));
    trw_ps2_texture texture = storage->texture;
    for (unsigned level = 0; out.fitted && level < storage->level_count; level++) {
        if (!write_level(&out, level, &texture))
            return false;
        texture = trw_ps2_next_level(texture);
    }
    return out.fitted && (!out.colors || write_colors(&out));
}
