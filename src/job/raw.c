// trowel_raw: pixels with no header, read as the caller says.

#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "codec/vram.h"
#include "format/ps2/texture.h"
#include "job/encode.h"
#include "job/names.h"
#include "job/output.h"
#include "tree/palette.h"

typedef struct pixel_kind {
    trowel_pixel_kind told;
    bool is_ps2;
    trw_ps1_depth depth;
    trw_gs_format format;
    trw_gs_swizzle swizzle;
} pixel_kind;

static const pixel_kind kinds[] = {
    {{"ps1-4", "PlayStation, 16 colours", 4}, .depth = TRW_PS1_4_BIT},
    {{"ps1-8", "PlayStation, 256 colours", 8}, .depth = TRW_PS1_8_BIT},
    {{"ps1-16", "PlayStation, 15-bit colour", 16}, .depth = TRW_PS1_16_BIT},
    {{"ps1-24", "PlayStation, 24-bit colour", 24}, .depth = TRW_PS1_24_BIT},
    {{"ps2-t4", "PlayStation 2, 16 colours", 4}, true, .format = TRW_GS_T4},
    {{"ps2-t8", "PlayStation 2, 256 colours", 8}, true, .format = TRW_GS_T8},
    {{"ps2-ct16", "PlayStation 2, 15-bit colour and alpha", 16}, true, .format = TRW_GS_CT16},
    {{"ps2-ct24", "PlayStation 2, 24-bit colour", 24}, true, .format = TRW_GS_CT24},
    {{"ps2-ct32", "PlayStation 2, 24-bit colour and alpha", 32}, true, .format = TRW_GS_CT32},
    {{"ps2-t4-as-ct16", "PlayStation 2, 16 colours, swizzled as 16-bit", 4},
     true,
     .format = TRW_GS_T4,
     TRW_GS_T4_AS_CT16},
    {{"ps2-t4-as-ct32", "PlayStation 2, 16 colours, swizzled as 32-bit", 4},
     true,
     .format = TRW_GS_T4,
     TRW_GS_T4_AS_CT32},
    {{"ps2-t8-as-ct32", "PlayStation 2, 256 colours, swizzled as 32-bit", 8},
     true,
     .format = TRW_GS_T8,
     TRW_GS_T8_AS_CT32},
};

typedef struct request {
    const trw_node *node;
    const trw_node *palette; // or NULL
    const trowel_raw_layout *layout;
    const pixel_kind *pixels;
    const pixel_kind *colors;
} request;

bool trowel_get_pixel_kind(size_t index, trowel_pixel_kind *kind)
{
    if (index < TRW_COUNT(kinds))
        *kind = kinds[index].told;
    return index < TRW_COUNT(kinds);
}

static bool is_indexed(const pixel_kind *kind)
{
    return kind->told.bits <= 8;
}

static const pixel_kind *kind_named(trw_task *task, const char *option, const char *name)
{
    trw_buffer names = {.task = task};
    for (const pixel_kind *kind = kinds; kind < kinds + TRW_COUNT(kinds); kind++) {
        if (name && trw_same_ignoring_case(kind->told.name, name))
            return kind;
        trw_put_format(&names, "%s%s", names.size ? ", " : "", kind->told.name);
    }
    trw_set_failure(task, TROWEL_BAD_REQUEST, "%s takes one of %s; not \"%.40s\"", option,
                    trw_buffer_text(&names), name ? name : "");
    return NULL;
}

static bool understand(trw_task *task, request *raw)
{
    const trowel_raw_layout *layout = raw->layout;
    raw->pixels = kind_named(task, "--pixels", layout->pixels);
    if (!raw->pixels)
        return false;
    const char *usual = raw->pixels->is_ps2 ? "ps2-ct32" : "ps1-16";
    raw->colors = kind_named(task, "--palette-pixels",
                             layout->palette_pixels ? layout->palette_pixels : usual);
    if (!raw->colors)
        return false;
    if (is_indexed(raw->colors))
        return trw_fail(task, TROWEL_BAD_REQUEST,
                        "--palette-pixels takes a kind of 16 bits or more, such as %s", usual);
    const char *needs =
        layout->width && layout->height
            ? trw_gs_swizzle_needs(raw->pixels->swizzle, layout->width, layout->height)
            : "at least 1x1";
    if (needs)
        return trw_fail(task, TROWEL_BAD_REQUEST, "the size of %s pixels must be %s",
                        raw->pixels->told.name, needs);
    return trw_within_limit(task, TRW_LIMIT_PIXELS, (uint64_t)layout->width * layout->height);
}

// Alpha stays as it is stored. Indices get one palette to fill in.
static bool read_pixels(trw_task *task, const trw_source *source, uint64_t offset,
                        const pixel_kind *kind, trw_picture shape, trw_picture *picture)
{
    size_t stride = ((size_t)shape.width * kind->told.bits + 7) / 8;
    trw_ps2_texture texture = {kind->format, kind->swizzle, shape.width, .height = shape.height};
    uint64_t size = kind->is_ps2 ? trw_ps2_pixels_size(&texture) : (uint64_t)stride * shape.height;
    if (!trw_fits(offset, size, source->size))
        return trw_fail(task, TROWEL_BROKEN,
                        "%" PRIu32 "x%" PRIu32 " pixels of %s take %" PRIu64
                        " bytes, but from 0x%" PRIx64 " the file has only %" PRIu64,
                        shape.width, shape.height, kind->told.name, size, offset,
                        source->size - TRW_MIN(offset, source->size));
    const uint8_t *bytes = trw_source_load(task, source, offset, size);
    if (!bytes)
        return false;
    if (kind->is_ps2)
        return trw_ps2_unpack(task, &texture, (trw_ps2_data){.pixels = bytes}, picture);
    trw_ps1_image image = {kind->depth, shape.width, shape.height, bytes, .stride = stride};
    return trw_ps1_decode(task, &image, picture);
}

static bool read_colors(trw_task *task, const request *raw, const trw_node *node,
                        trw_picture *picture)
{
    const trw_source *source = trw_node_bytes(task, node);
    trw_picture row = {.width = picture->palette_size, .height = 1};
    if (!source || !read_pixels(task, source, raw->layout->palette_offset, raw->colors, row, &row))
        return trw_prefix_failure(task, "the palette in %s", trw_node_name(node));
    trw_ps2_palettes order = {
        .count = row.width, .is_shuffled = raw->pixels->is_ps2 && !raw->layout->has_plain_palette};
    for (size_t i = 0; i < row.width; i++)
        picture->palettes[i] = row.colors[trw_ps2_color_slot(order, i)];
    trw_ps2_widen_alpha(picture);
    return true;
}

static bool add_colors(trw_task *task, const request *raw, trw_picture *picture)
{
    const trw_node *given = raw->palette;
    bool has_offset = raw->layout->has_palette_offset;
    if (!picture->indices) {
        if (given || has_offset)
            trw_warn(task, "%s pixels hold their own colours, so the palette is not used",
                     raw->pixels->told.name);
        if (raw->pixels->is_ps2)
            trw_ps2_widen_alpha(picture);
        return trw_ok(task);
    }
    if (given && !has_offset && trw_palette_is_a_picture(task, given))
        return trw_take_given_palette(task, given, picture);
    if (given || has_offset)
        return read_colors(task, raw, given ? given : raw->node, picture);
    trw_fill_with_greys(picture->palettes, picture->palette_size);
    trw_warn(task, "it is drawn in greys; --palette FILE or --palette-offset N gives it colours");
    return trw_ok(task);
}

static bool make_png(trw_task *task, request raw, trw_bytes *png)
{
    const trw_source *source = understand(task, &raw) ? trw_node_bytes(task, raw.node) : NULL;
    trw_picture picture = {.width = raw.layout->width, .height = raw.layout->height};
    return source && read_pixels(task, source, raw.layout->offset, raw.pixels, picture, &picture) &&
           add_colors(task, &raw, &picture) && trw_encode_picture(task, &picture, 0, png);
}

trowel_status trowel_raw(trowel *session, const char *path, const trowel_raw_layout *layout,
                         const char *file, const trowel_listener *listener)
{
    trw_call call = trw_call_begin(session, listener);
    trw_task task = trw_call_task(&call);
    const trw_named_node *named = trw_find_named_node(&task, session, path);
    trw_bytes png;
    const trw_node *palette = trw_find_palette(&task, session, layout->palette);
    if (named && trw_ok(&task) &&
        make_png(&task, (request){named->node, palette, .layout = layout}, &png))
        trw_output_single(&task, &call, named, file, TROWEL_PICTURE, png);
    return trw_call_end_task(&call, &task, named ? named->path : path);
}
