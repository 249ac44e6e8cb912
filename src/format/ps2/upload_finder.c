// Textures that are stored as uploads to the GS: pixels, perhaps mip levels, and a palette before
// or after them. Nothing says that these belong together, or that pixels are swizzled, but their
// sizes and order.

#include "format/ps2/transfer.h"
#include "format/ps2/uploaded.h"

enum {
    MAX_TRANSFERS = 12,        // a chain of mip levels may run down to one pixel
    SMALLEST_UPLOAD_SIDE = 16, // mip levels are padded up to a size no larger than this
    SAMPLED_COLORS = 256,
};

typedef struct upload_run {
    trw_transfer_reader in;
    trw_transfer items[MAX_TRANSFERS];
    size_t count;
} upload_run;

// Reads on as far as is asked, so that each transfer is read only a few times.
static const trw_transfer *transfer_at(upload_run *run, size_t index)
{
    if (index == run->count && index < MAX_TRANSFERS &&
        trw_read_next_transfer(&run->in, run->items[index - 1].end, &run->items[index]))
        run->count++;
    return index < run->count ? &run->items[index] : NULL;
}

// Colours are mostly opaque or clear in their fourth byte, while swizzled indices are alike in all
// four.
static bool holds_colors(const upload_run *run, const trw_transfer *transfer)
{
    uint8_t colors[SAMPLED_COLORS][4];
    trw_range part = transfer->parts[transfer->part_count / 2];
    size_t count = (size_t)TRW_MIN(part.size / 4, SAMPLED_COLORS);
    if (trw_gs_bits(transfer->format) != 32 ||
        !trw_source_read(run->in.task, run->in.source,
                         part.offset + (part.size / 4 - count) / 2 * 4, colors, 4 * count))
        return false;
    size_t opaque[2] = {0, 0};
    size_t alike = 0;
    for (size_t i = 0; i < count; i++) {
        opaque[0] += colors[i][3] == TRW_GS_OPAQUE;
        opaque[1] += colors[i][3] == UINT8_MAX;
        alike += colors[i][3] == colors[i][1] &&
                 (colors[i][3] == TRW_GS_OPAQUE || colors[i][3] == UINT8_MAX);
    }
    size_t solid = TRW_MAX(opaque[0], opaque[1]);
    return 2 * solid >= count && 4 * alike < solid;
}

static uint32_t palette_size_of(const trw_transfer *transfer)
{
    unsigned bits = trw_gs_bits(transfer->format);
    if (bits != 16 && bits != 32)
        return 0;
    if (transfer->width == 16 && transfer->height == 16)
        return 256;
    bool is_row = transfer->width == 16 && transfer->height == 1;
    // RenderWare sends a spare row or two.
    return is_row || (transfer->width == 8 && transfer->height >= 2 && transfer->height <= 4) ? 16
                                                                                              : 0;
}

// What the pixels are as indices of so many colours. False if they cannot be that.
static bool read_as_indices(const trw_transfer *pixels, uint32_t colors, trw_ps2_texture *texture)
{
    uint32_t width = pixels->width;
    uint32_t height = pixels->height;
    unsigned bits = trw_gs_bits(pixels->format);
    trw_gs_format format = colors == 256 ? TRW_GS_T8 : TRW_GS_T4;
    *texture = (trw_ps2_texture){format, TRW_GS_PLAIN, width, .height = height};
    if (trw_gs_palette_size(pixels->format) > 0)
        return trw_gs_palette_size(pixels->format) == colors;
    if (bits == 32 && colors == 256)
        *texture = (trw_ps2_texture){format, TRW_GS_T8_AS_CT32, 2 * width, .height = 2 * height};
    else if (bits == 16 && colors == 16)
        *texture = (trw_ps2_texture){format, TRW_GS_T4_AS_CT16, 2 * width, .height = 2 * height};
    else if (bits == 32 && colors == 16 && width <= 64 && height <= 32)
        *texture = (trw_ps2_texture){format, TRW_GS_T4_AS_CT32, 4 * height, .height = 2 * width};
    else if (bits == 32 && colors == 16)
        *texture = (trw_ps2_texture){format, TRW_GS_T4_AS_CT32, 2 * width, .height = 4 * height};
    return texture->swizzle != TRW_GS_PLAIN &&
           !trw_gs_swizzle_needs(texture->swizzle, texture->width, texture->height);
}

static bool is_palette_for(const trw_transfer *palette, const trw_transfer *pixels)
{
    trw_ps2_texture texture;
    return read_as_indices(pixels, palette_size_of(palette), &texture);
}

static bool is_next_side(uint32_t side, uint32_t next)
{
    return next == side / 2 || (next == side && side <= SMALLEST_UPLOAD_SIDE);
}

static bool is_next_level(const trw_transfer *level, const trw_transfer *next)
{
    return next && next->format == level->format && is_next_side(level->width, next->width) &&
           is_next_side(level->height, next->height) &&
           (next->width < level->width || next->height < level->height || next->height <= 4);
}

// A mip level may have a palette's shape, so such a one counts only if nothing better follows.
static size_t find_palette_after(upload_run *run)
{
    size_t found = 0;
    for (size_t i = 1; transfer_at(run, i); i++) {
        const trw_transfer *each = &run->items[i];
        bool is_level = is_next_level(each - 1, each);
        if (is_palette_for(each, run->items)) {
            if (!is_level || holds_colors(run, each))
                return i;
            found = found ? found : i;
        }
        if (!is_level)
            break;
    }
    return found;
}

static bool has_palette_first(upload_run *run)
{
    const trw_transfer *next = transfer_at(run, 1);
    return next && is_palette_for(run->items, next) &&
           (trw_gs_palette_size(next->format) > 0 ||
            (holds_colors(run, run->items) && !holds_colors(run, next)));
}

static trw_ps2_ranges keep_ranges(trw_task *task, const trw_transfer *transfer)
{
    return (trw_ps2_ranges){
        trw_copy(task, transfer->parts, transfer->part_count * sizeof(trw_range)),
        .count = transfer->part_count};
}

static bool read_level(const trw_transfer *pixels, const trw_transfer *palette,
                       trw_ps2_texture *texture)
{
    *texture =
        (trw_ps2_texture){pixels->format, TRW_GS_PLAIN, pixels->width, .height = pixels->height};
    return !palette || read_as_indices(pixels, palette_size_of(palette), texture);
}

static void gather(trw_task *task, const trw_transfer *levels, size_t count,
                   const trw_transfer *palette, trw_uploaded_texture *found)
{
    trw_ps2_storage *storage = &found->storage;
    read_level(levels, palette, &storage->texture);
    if (palette) {
        storage->texture.palettes =
            (trw_ps2_palettes){palette->format, palette_size_of(palette), .is_shuffled = true};
        storage->colors = keep_ranges(task, palette);
    }
    trw_ps2_texture expected = storage->texture;
    trw_ps2_texture level;
    for (size_t i = 0; i < TRW_MIN(count, TRW_PS2_MAX_LEVELS); i++) {
        if (!read_level(&levels[i], palette, &level) || level.width != expected.width ||
            level.height != expected.height || level.swizzle != expected.swizzle)
            break;
        storage->levels[storage->level_count++] = keep_ranges(task, &levels[i]);
        expected = trw_ps2_next_level(expected);
    }
    found->has_other_levels = storage->level_count < count;
}

static void visit(trw_scanner *scanner, uint64_t offset)
{
    trw_task *task = scanner->task;
    upload_run run = {{task, &scanner->window->source, false}, .count = 1};
    if (!trw_read_transfer(&run.in, offset, run.items))
        return;
    size_t first = has_palette_first(&run);
    bool has_colors = holds_colors(&run, run.items);
    size_t after = first || has_colors ? 0 : find_palette_after(&run);
    const trw_transfer *palette = first || after ? &run.items[after] : NULL;
    // Tools pad files with stale memory, in which a palette's packet outlives its colours.
    bool is_doubtful = !palette && trw_gs_bits(run.items[0].format) == 32 && !has_colors;
    if (is_doubtful && palette_size_of(run.items) > 0)
        return;
    // Without a palette to close it, a smaller upload may as well be a picture of its own.
    size_t end = after ? after : first + 1;
    while (first && is_next_level(&run.items[end - 1], transfer_at(&run, end)) &&
           !holds_colors(&run, &run.items[end]))
        end++;

    trw_uploaded_texture *found = trw_new(task, trw_uploaded_texture, 1);
    if (!found)
        return;
    gather(task, &run.items[first], end - first, palette, found);
    const trw_ps2_texture *texture = &found->storage.texture;
    trw_find find = {
        .kind = TROWEL_PICTURE,
        .offset = run.items[0].start,
        .size = run.items[after ? after : end - 1].end - run.items[0].start,
        .reading = trw_format_text(task, "GS upload, %s", trw_ps2_summary(task, texture)),
        .confidence = is_doubtful                        ? 0.4
                      : texture->swizzle == TRW_GS_PLAIN ? 0.9
                                                         : 0.8,
        .width = texture->width,
        .height = texture->height,
        .data = found,
    };
    trw_append(task, &scanner->scan->finds, find);
}

const trw_finder trw_finder_uploads = {
    .signature = {TRW_TRXDIR, UINT32_MAX},
    .is_promising = trw_starts_transfer,
    .visit = visit,
    .decode = trw_decode_uploaded,
    .write = trw_write_uploaded,
};
