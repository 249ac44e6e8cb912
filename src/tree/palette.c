#include "tree/palette.h"

#include "base/cache.h"
#include "exchange/bmp_in.h"
#include "exchange/png_in.h"
#include "tree/node.h"

enum { SIGNATURE_SIZE = 8 };

// A picture in direct colour is a list of colours only if it has the shape of a palette block.
enum { MAX_PALETTE_ROWS = 64 };

typedef struct given_palette {
    const trw_color *colors;
    size_t count;
} given_palette;

// All of the file if it is a BMP or PNG, and otherwise nothing.
static trw_bytes load_editors_file(trw_task *task, const trw_node *node)
{
    const trw_source *source =
        trw_node_kind(node) == TROWEL_FILE ? trw_node_bytes(task, node) : NULL;
    if (!source || source->size < SIGNATURE_SIZE)
        return (trw_bytes){0};
    trw_reader file = trw_reader_load(task, source, 0, SIGNATURE_SIZE, "signature");
    trw_bytes start = {file.data, file.size};
    if (!trw_is_bmp(start) && !trw_is_png(start))
        return (trw_bytes){0};
    file = trw_reader_load_all(task, source);
    return (trw_bytes){file.data, file.size};
}

static bool require_indexed(trw_task *task, const trw_picture *picture)
{
    return picture->indices ||
           trw_fail(task, TROWEL_UNSUPPORTED,
                    "it has no palette; save it with 16 or 256 indexed colours");
}

bool trw_load_indexed_picture(trw_task *task, const trw_node *node, trw_picture *picture)
{
    trw_bytes file = load_editors_file(task, node);
    if (trw_is_bmp(file))
        return trw_bmp_read(task, file, picture);
    if (trw_is_png(file))
        return trw_png_read(task, file, picture) && require_indexed(task, picture);
    trw_asset asset;
    if (!trw_node_decode(task, node, &asset))
        return false;
    *picture = asset.picture;
    return picture->indices ||
           trw_fail(task, TROWEL_UNSUPPORTED, "it is not a picture with a palette");
}

// Of a file with several pictures, the first that is indexed.
static bool decode_colors(trw_task *task, const trw_node *node, trw_picture *picture)
{
    trw_nodes children =
        trw_node_kind(node) == TROWEL_FILE ? trw_node_children(task, node) : (trw_nodes){0};
    trw_asset asset = {0};
    for (size_t i = 0; children.count > 1 && i < children.count && !asset.picture.indices; i++) {
        if (trw_node_kind(children.items[i]) == TROWEL_PICTURE &&
            !trw_node_decode(task, children.items[i], &asset))
            return false;
    }
    if (!asset.picture.indices && !trw_node_decode(task, node, &asset))
        return false;
    *picture = asset.picture;
    return (picture->colors && picture->height <= MAX_PALETTE_ROWS) ||
           require_indexed(task, picture);
}

static bool load_colors(trw_task *task, const trw_node *node, trw_picture *picture)
{
    trw_bytes file = load_editors_file(task, node);
    if (trw_is_bmp(file))
        return trw_bmp_read_palette(task, file, picture);
    if (trw_is_png(file))
        return trw_png_read(task, file, picture) && require_indexed(task, picture);
    return trw_ok(task) && decode_colors(task, node, picture);
}

static const void *build_palette(trw_task *task, const void *node, uint64_t detail)
{
    (void)detail;
    trw_task scratch = trw_task_begin(task);
    given_palette given = {0};
    trw_picture picture;
    if (load_colors(&scratch, node, &picture)) {
        size_t count = picture.indices ? (size_t)picture.palette_size * picture.palette_count
                                       : trw_pixel_count(&picture);
        given.count = TRW_MIN(count, MAX_PALETTE_ROWS * TRW_MAX_COLORS);
        given.colors = trw_copy(task, picture.indices ? picture.palettes : picture.colors,
                                given.count * sizeof(trw_color));
    }
    return trw_task_join(task, &scratch) ? trw_copy(task, &given, sizeof given) : NULL;
}

static const trw_cached_kind cached_palette = {.build = build_palette, .is_kept = true};

bool trw_has_palette_for(const trw_node *file)
{
    const trw_node *node = trw_palette_file(file);
    while (node && node != file)
        node = trw_node_parent(node);
    return trw_palette_file(file) && !node;
}

bool trw_palette_is_a_picture(trw_task *task, const trw_node *node)
{
    return trw_node_kind(node) != TROWEL_FILE || trw_node_format(task, node) ||
           load_editors_file(task, node).size > 0;
}

static void warn_of_missing_colors(trw_task *task, const trw_picture *picture, size_t count)
{
    uint8_t highest = 0;
    for (size_t i = 0; picture->indices && i < trw_pixel_count(picture); i++)
        highest = TRW_MAX(highest, picture->indices[i]);
    if (highest >= count)
        trw_warn(task, "it uses colours up to %u, but --palette has only %zu; the others are black",
                 highest, count);
}

bool trw_take_given_palette(trw_task *task, const trw_node *node, trw_picture *picture)
{
    const given_palette *given = trw_cached(task, &cached_palette, node, 0);
    if (!given)
        return trw_prefix_failure(task, "--palette %s", trw_node_name(node));
    size_t wanted = (size_t)picture->palette_size * picture->palette_count;
    for (size_t i = 0; i < wanted; i++)
        picture->palettes[i] = i < given->count ? given->colors[i] : (trw_color){.alpha = 255};
    if (given->count < wanted)
        warn_of_missing_colors(task, picture, given->count);
    return trw_ok(task);
}

bool trw_supply_palette(trw_task *task, const trw_file *file, trw_picture *picture,
                        const char *lack)
{
    if (trw_has_palette_for(file->node))
        return trw_take_given_palette(task, trw_palette_file(file->node), picture);
    if (trw_palette_file(file->node))
        return trw_fail(task, TROWEL_NOT_FOUND, "%s, so it cannot serve as --palette", lack);
    for (uint32_t i = 0; i < picture->palette_count; i++)
        trw_fill_with_greys(trw_palette_of(picture, i), picture->palette_size);
    trw_warn(task, "%s, so it is drawn in greys; --palette FILE gives it colours", lack);
    return trw_ok(task);
}

bool trw_supply_palettes(trw_task *task, const trw_file *file, trw_picture *picture,
                         const char *lack)
{
    if (!trw_supply_palette(task, file, picture, lack))
        return false;
    const trw_node *node = trw_palette_file(file->node);
    const given_palette *given = node ? trw_cached(task, &cached_palette, node, 0) : NULL;
    if (given && given->count / picture->palette_size > 1) {
        picture->palette_count = (uint32_t)(given->count / picture->palette_size);
        picture->palettes = trw_copy(task, given->colors, given->count * sizeof(trw_color));
    }
    return trw_ok(task);
}

void trw_make_zero_transparent(trw_picture *picture)
{
    for (uint32_t palette = 0; palette < picture->palette_count; palette++) {
        for (uint32_t i = 0; i < picture->palette_size; i++)
            trw_palette_of(picture, palette)[i].alpha = i ? 255 : 0;
    }
}
