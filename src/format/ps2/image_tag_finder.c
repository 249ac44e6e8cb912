// Pixels and palettes that lie behind GIF tags, with no registers to describe them. The tags give
// their sizes in bytes. A palette gives the depth of the pixels next to it, and their shape is the
// one in which they are smooth.

#include <inttypes.h>

#include "codec/dma.h"
#include "format/ps2/transfer.h"
#include "format/ps2/uploaded.h"
#include "scan/picture/pixels.h"
#include "scan/picture/size_fields.h"

enum {
    SIGNATURE_AT = 4,
    IMAGE_MODE = 0x08000000,
    WIDEST_GAP = 512,      // between the payloads of one run
    TABLE_REACH = 8 << 10, // before a run
    FIELDS_AHEAD = 8,
};

static const float MAX_ROUGHNESS = 0.5F; // where the packets alone do not prove a picture
static const float HEADER_TRUST = 1.5F;  // a header's size may be so much rougher than the best

typedef struct payload {
    uint64_t tag;
    uint32_t size;
    bool is_announced; // by a VIF command for just this packet
} payload;

typedef struct tag_run {
    trw_scanner *scanner;
    TRW_LIST(payload) all;
    uint64_t end; // of the last that is announced
    // While the pictures of a run are read
    const payload *first;
    trw_task *task;
    trw_size_fields fields; // of the bytes before it
    size_t next_field;
} tag_run;

static uint64_t start_of(const payload *own)
{
    return own->tag + TRW_QUADWORD;
}

static trw_ps2_palettes palette_in(const payload *own)
{
    bool is_wide = own->size == 64 || own->size == 1024;
    if (!is_wide && own->size != 32 && own->size != 512)
        return (trw_ps2_palettes){.count = 0};
    return (trw_ps2_palettes){is_wide ? TRW_GS_CT32 : TRW_GS_CT16, own->size / (is_wide ? 4 : 2),
                              true};
}

static const uint8_t *load(const tag_run *run, trw_task *task, const payload *own)
{
    return trw_source_load(task, run->scanner->window->whole, start_of(own), own->size);
}

// Small pictures have the sizes of palettes.
static bool is_palette(const tag_run *run, const payload *own)
{
    trw_ps2_palettes palette = palette_in(own);
    const uint8_t *colors =
        palette.count ? trw_peek(run->scanner->window, start_of(own), own->size) : NULL;
    size_t fitting = 0;
    for (size_t i = 0; colors && i < palette.count; i++) {
        uint8_t alpha = palette.format == TRW_GS_CT32 ? colors[4 * i + 3] : colors[2 * i + 1];
        fitting += palette.format == TRW_GS_CT32 ? alpha <= TRW_GS_OPAQUE || alpha == UINT8_MAX
                                                 : alpha >> 7 || alpha == 0;
    }
    return colors && 8 * fitting >= 7 * palette.count;
}

// A table before the run, or a header before the tag, mostly has the sizes in order. Once it has
// given one, the next is believed.
static bool take_size(const trw_size_fields *fields, size_t *next, size_t size,
                      trw_pixel_view *view, trw_roughness *roughness)
{
    for (size_t i = *next; i < fields->count && (i < *next + FIELDS_AHEAD || *next == 0); i++) {
        trw_pixel_view own = *view;
        own.width = fields->items[i].width;
        own.height = fields->items[i].height;
        own.swizzle = TRW_GS_PLAIN;
        if (trw_view_size(&own) != size)
            continue;
        trw_roughness found = trw_choose_swizzle(&own);
        if (found.mean <= HEADER_TRUST * roughness->mean || *next > 0) {
            *view = own;
            *roughness = found;
            *next = i + 1;
            return true;
        }
    }
    return false;
}

static trw_size_fields fields_before(const tag_run *run, trw_task *task, uint64_t end,
                                     uint64_t reach)
{
    size_t size = (size_t)TRW_MIN(end, reach);
    const uint8_t *bytes = trw_source_load(task, run->scanner->window->whole, end - size, size);
    return bytes ? trw_list_size_fields(task, (trw_bytes){bytes, size}, size % 2)
                 : (trw_size_fields){0};
}

static trw_roughness choose_shape(tag_run *run, trw_task *task, const payload *pixels,
                                  trw_pixel_view *view)
{
    trw_roughness roughness = trw_choose_shape(view, pixels->size);
    const payload *before = pixels > run->first ? pixels - 1 : NULL;
    trw_size_fields own = fields_before(run, task, pixels->tag,
                                        before ? pixels->tag - start_of(before) - before->size : 0);
    if (!take_size(&own, &(size_t){0}, pixels->size, view, &roughness))
        take_size(&run->fields, &run->next_field, pixels->size, view, &roughness);
    return roughness;
}

static trw_roughness look_at(tag_run *run, const payload *pixels, const payload *palette,
                             trw_ps2_texture *texture)
{
    static const trw_gs_format direct[] = {TRW_GS_CT32, TRW_GS_CT24, TRW_GS_CT16};
    trw_task scratch = trw_task_begin(run->task);
    trw_color colors[TRW_MAX_COLORS];
    trw_pixel_view view = {load(run, &scratch, pixels), .palette = colors};
    const uint8_t *stored = palette ? load(run, &scratch, palette) : NULL;
    trw_ps2_palettes palettes = palette ? palette_in(palette) : (trw_ps2_palettes){0};
    trw_roughness best = TRW_NOISE;
    if (stored)
        trw_ps2_unpack_colors(colors, palettes, stored);
    for (size_t i = 0; trw_ok(&scratch) && i < (palette ? 1 : TRW_COUNT(direct)); i++) {
        view.format = !palette ? direct[i] : palettes.count == 16 ? TRW_GS_T4 : TRW_GS_T8;
        view.width = 0;
        trw_roughness own = choose_shape(run, &scratch, pixels, &view);
        if (view.width > 0 && (texture->width == 0 || own.worst < best.worst)) {
            best = own;
            *texture =
                (trw_ps2_texture){view.format, view.swizzle, view.width, view.height, palettes};
        }
    }
    trw_task_join(run->task, &scratch);
    return best;
}

static trw_ps2_ranges keep(trw_task *task, const payload *own)
{
    trw_range range = {NULL, start_of(own), own->size};
    return (trw_ps2_ranges){trw_copy(task, &range, sizeof range), .count = 1};
}

// The pixels of `count` mip levels, and their palette or NULL.
static void add_picture(tag_run *run, const payload *levels, size_t count, const payload *palette)
{
    trw_task *task = run->scanner->task;
    trw_uploaded_texture found = {.storage.level_count = TRW_MIN(count, TRW_PS2_MAX_LEVELS)};
    trw_ps2_storage *storage = &found.storage;
    trw_roughness roughness = look_at(run, levels, palette, &storage->texture);
    bool is_proven = palette && palette->is_announced && levels->is_announced;
    if (storage->texture.width == 0 ||
        (!is_proven && (roughness.mean > MAX_ROUGHNESS || roughness.skew > 0.85F)))
        return;
    for (size_t i = 0; i < storage->level_count; i++)
        storage->levels[i] = keep(task, &levels[i]);
    storage->colors = palette ? keep(task, palette) : storage->colors;
    const payload *first = palette && palette < levels ? palette : levels;
    const payload *last = palette && palette > levels ? palette : &levels[count - 1];
    trw_find find = {
        .kind = TROWEL_PICTURE,
        .offset = first->tag,
        .size = start_of(last) + last->size - first->tag,
        .reading = trw_format_text(task, "image tags, %s, pixels at 0x%" PRIx64,
                                   trw_ps2_summary(task, &storage->texture), start_of(levels)),
        .confidence = is_proven ? 0.85 : 0.7,
        .width = storage->texture.width,
        .height = storage->texture.height,
        .data = trw_copy(task, &found, sizeof found),
    };
    trw_append(task, &run->scanner->scan->finds, find);
}

// A palette may be a quarter of the size of its pixels too. Then no palette follows it, or in the
// other order, its own pixels do.
static bool is_mip_level(const tag_run *run, const payload *own, const payload *end,
                         bool has_palettes_first)
{
    if (4 * own->size != own[-1].size)
        return false;
    const payload *next = own + 1 < end ? own + 1 : NULL;
    bool has_more = next && (4 * next->size == own->size || is_palette(run, next));
    return !is_palette(run, own) || has_more || (has_palettes_first && !next);
}

static void read_run(tag_run *run, const payload *at, const payload *end)
{
    trw_task scratch = trw_task_begin(run->scanner->window->task);
    run->task = &scratch;
    run->first = at;
    run->fields = fields_before(run, &scratch, at->tag, TABLE_REACH);
    run->next_field = 0;
    bool has_palettes_first = is_palette(run, at) && end - at > 1 && at[1].size > at->size;
    while (at < end && trw_ok(&scratch)) {
        const payload *palette =
            has_palettes_first && at + 1 < end && is_palette(run, at) ? at++ : NULL;
        const payload *levels = at++;
        while (at < end && is_mip_level(run, at, end, has_palettes_first))
            at++;
        size_t count = (size_t)(at - levels);
        if (!has_palettes_first && at < end && is_palette(run, at))
            palette = at++;
        add_picture(run, levels, count, palette);
    }
    trw_task_join(run->scanner->window->task, &scratch);
}

static bool is_promising(const uint8_t *at)
{
    const uint8_t *tag = at - SIGNATURE_AT;
    uint32_t size = trw_image_tag_size(tag);
    trw_dma_tag next = trw_dma_tag_at(tag + TRW_QUADWORD);
    bool has_data_elsewhere = next.is_plain && next.size == size && trw_dma_refers(next.kind) &&
                              next.kind != TRW_DMA_REFE;
    // Tables in programs have such words too, but seldom with the size of a picture.
    return size >= 32 && trw_le64(tag + 8) == 0 && !has_data_elsewhere &&
           !trw_starts_transfer(tag - 8) &&
           (trw_direct_size(tag - 4) == size + TRW_QUADWORD || (size & (size - 1)) == 0);
}

static void begin(trw_scanner *scanner)
{
    scanner->state = trw_new(scanner->window->task, tag_run, 1);
}

static void visit(trw_scanner *scanner, uint64_t offset)
{
    tag_run *run = scanner->state;
    uint8_t bytes[4 + TRW_QUADWORD];
    if (offset < run->end + SIGNATURE_AT)
        return;
    payload own = {.tag = offset - SIGNATURE_AT};
    trw_peek_padded(scanner->window, (int64_t)own.tag - 4, bytes, sizeof bytes);
    own.size = trw_image_tag_size(bytes + 4);
    own.is_announced = trw_direct_size(bytes) == own.size + TRW_QUADWORD;
    if (own.size > 0 && trw_fits(start_of(&own), own.size, scanner->window->source.size) &&
        trw_append(scanner->window->task, &run->all, own) && own.is_announced)
        run->end = start_of(&own) + own.size;
}

static void end(trw_scanner *scanner)
{
    tag_run *run = scanner->state;
    run->scanner = scanner;
    const payload *all = run->all.items;
    for (size_t first = 0, next = 1; first < run->all.count && trw_ok(scanner->task);
         first = next++) {
        while (next < run->all.count &&
               all[next].tag - start_of(&all[next - 1]) - all[next - 1].size <= WIDEST_GAP)
            next++;
        if (next > first + 1 || all[first].is_announced)
            read_run(run, all + first, all + next);
    }
}

const trw_finder trw_finder_image_tags = {
    .since_version = 2,
    .judges_pixels = true,
    .signature = {IMAGE_MODE, UINT32_MAX},
    .is_promising = is_promising,
    .begin = begin,
    .visit = visit,
    .end = end,
    .decode = trw_decode_uploaded,
    .write = trw_write_uploaded,
};
