#include "codec/gs.h"

#include "base/endian.h"

// ---- Where pixels lie ----

enum { LARGEST_PAGE_BITS = 7, LARGEST_PAGE_SIDE = 1 << LARGEST_PAGE_BITS, WIDTH_UNIT = 64 };

// A pixel's cell within its page is the exclusive-or of one term for each set bit of x and of y.
typedef struct page_layout {
    unsigned cell_bits;
    unsigned width_bits, height_bits;
    uint16_t x_terms[LARGEST_PAGE_BITS], y_terms[LARGEST_PAGE_BITS];
} page_layout;

static const page_layout words = {32, 6, 5, {1, 4, 8, 64, 256, 1024}, {2, 16, 32, 128, 512}};
static const page_layout halves = {16, 6, 6, {2, 8, 16, 1, 256, 1024}, {4, 32, 64, 128, 512, 2048}};
static const page_layout other_halves = {
    16, 6, 6, {2, 8, 16, 1, 256, 2048}, {4, 32, 64, 128, 1024, 512}};
static const page_layout bytes = {
    8, 7, 6, {4, 16, 32, 2, 256, 1024, 4096}, {8, 1 | 32, 64 | 32, 128, 512, 2048}};
static const page_layout nibbles = {
    4, 7, 7, {8, 32, 64, 2, 4, 1024, 4096}, {16, 1 | 64, 128 | 64, 256, 512, 2048, 8192}};

typedef struct format_facts {
    const char *name;
    const page_layout *layout;
    uint8_t bits;
    uint8_t first_bit;  // within its cell
    uint8_t block_flip; // depth buffers take a page's blocks in another order
} format_facts;

static const format_facts formats[] = {
    [TRW_GS_CT32] = {"CT32", &words, 32, 0, 0},
    [TRW_GS_CT24] = {"CT24", &words, 24, 0, 0},
    [TRW_GS_CT16] = {"CT16", &halves, 16, 0, 0},
    [TRW_GS_CT16S] = {"CT16S", &other_halves, 16, 0, 0},
    [TRW_GS_T8] = {"T8", &bytes, 8, 0, 0},
    [TRW_GS_T4] = {"T4", &nibbles, 4, 0, 0},
    [TRW_GS_T8H] = {"T8H", &words, 8, 24, 0},
    [TRW_GS_T4HL] = {"T4HL", &words, 4, 24, 0},
    [TRW_GS_T4HH] = {"T4HH", &words, 4, 28, 0},
    [TRW_GS_Z32] = {"Z32", &words, 32, 0, 24},
    [TRW_GS_Z24] = {"Z24", &words, 24, 0, 24},
    [TRW_GS_Z16] = {"Z16", &halves, 16, 0, 24},
    [TRW_GS_Z16S] = {"Z16S", &other_halves, 16, 0, 24},
};

unsigned trw_gs_bits(trw_gs_format format)
{
    return (size_t)format < TRW_COUNT(formats) ? formats[format].bits : 0;
}

const char *trw_gs_format_name(trw_gs_format format)
{
    return formats[format].name;
}

uint32_t trw_gs_palette_size(trw_gs_format format)
{
    unsigned bits = trw_gs_bits(format);
    return bits == 4 || bits == 8 ? 1U << bits : 0;
}

uint64_t trw_gs_packed_size(trw_gs_format format, uint64_t pixel_count)
{
    uint64_t bits = trw_saturating_product(pixel_count, trw_gs_bits(format));
    return bits / 8 + (bits % 8 != 0);
}

static uint64_t pages_in_a_row(trw_gs_area area, const page_layout *layout)
{
    return TRW_MAX((uint64_t)area.buffer_width * WIDTH_UNIT >> layout->width_bits, 1);
}

uint64_t trw_gs_reach(trw_gs_area area)
{
    if (trw_gs_bits(area.format) == 0 || area.width == 0 || area.height == 0)
        return 0;
    const page_layout *layout = formats[area.format].layout;
    uint64_t row = ((uint64_t)area.y + area.height - 1) >> layout->height_bits;
    uint64_t column = ((uint64_t)area.x + area.width - 1) >> layout->width_bits;
    uint64_t pages = row * pages_in_a_row(area, layout) + column + 1;
    return trw_saturating_product(pages * (TRW_GS_PAGE_SIZE / TRW_GS_BLOCK_SIZE) + area.base,
                                  TRW_GS_BLOCK_SIZE);
}

bool trw_gs_holds_block(trw_gs_area area, uint32_t block)
{
    enum { PAGE_BLOCKS = TRW_GS_PAGE_SIZE / TRW_GS_BLOCK_SIZE };
    if (block < area.base || (uint64_t)block * TRW_GS_BLOCK_SIZE >= trw_gs_reach(area))
        return false;
    const format_facts *format = &formats[area.format];
    const page_layout *layout = format->layout;
    uint64_t page = (block - area.base) / PAGE_BLOCKS;
    uint64_t x = page % pages_in_a_row(area, layout) << layout->width_bits;
    uint64_t y = page / pages_in_a_row(area, layout) << layout->height_bits;
    // Each bit of the block's number is a bit of x or of y, and the other bits lie within the
    // block.
    unsigned block_cells = TRW_GS_BLOCK_SIZE * 8 / layout->cell_bits;
    unsigned cell = ((block - area.base) % PAGE_BLOCKS ^ format->block_flip) * block_cells;
    uint64_t last_x = 0, last_y = 0;
    for (unsigned bit = 0; bit < LARGEST_PAGE_BITS; bit++) {
        x += (cell & layout->x_terms[bit] ? 1U : 0) << bit;
        y += (cell & layout->y_terms[bit] ? 1U : 0) << bit;
        last_x += (layout->x_terms[bit] % block_cells ? 1U : 0) << bit;
        last_y += (layout->y_terms[bit] % block_cells ? 1U : 0) << bit;
    }
    return x + last_x >= area.x && x < (uint64_t)area.x + area.width && y + last_y >= area.y &&
           y < (uint64_t)area.y + area.height;
}

bool trw_gs_make_memory(trw_task *task, uint64_t size, trw_gs_memory *memory)
{
    memory->bytes = trw_new(task, uint8_t, size);
    memory->size = (size_t)size;
    return memory->bytes != NULL;
}

// ---- Transfers ----

// The terms of every x and y within a page, in nibbles.
typedef struct page_tables {
    uint16_t x[LARGEST_PAGE_SIDE], y[LARGEST_PAGE_SIDE];
} page_tables;

static void combine_terms(uint16_t *table, const uint16_t *terms, unsigned count, unsigned scale)
{
    for (unsigned bit = 0; bit < count; bit++) {
        for (unsigned low = 0; low < 1U << bit; low++)
            table[1U << bit | low] = (uint16_t)(table[low] ^ terms[bit] * scale);
    }
}

static void fill_tables(page_tables *tables, const format_facts *format)
{
    const page_layout *layout = format->layout;
    tables->x[0] = format->first_bit / 4;
    tables->y[0] = (uint16_t)(format->block_flip * TRW_GS_BLOCK_SIZE * 2);
    combine_terms(tables->x, layout->x_terms, layout->width_bits, layout->cell_bits / 4);
    combine_terms(tables->y, layout->y_terms, layout->height_bits, layout->cell_bits / 4);
}

// The part of one row that lies in one page.
typedef struct pixel_run {
    const uint16_t *x_terms;
    unsigned y_term;
    size_t count;
    uint8_t *page;
    size_t first_pixel; // among the packed ones
} pixel_run;

static inline unsigned nibble_at(const uint8_t *data, size_t nibble)
{
    return (unsigned)data[nibble / 2] >> nibble % 2 * 4 & 15;
}

static inline void copy_nibble(uint8_t *to, size_t to_nibble, const uint8_t *from,
                               size_t from_nibble)
{
    unsigned value = nibble_at(from, from_nibble);
    unsigned shift = to_nibble % 2 * 4;
    to[to_nibble / 2] = (uint8_t)((to[to_nibble / 2] & ~(15U << shift)) | value << shift);
}

// One of `in` and `out` is NULL.
static inline void move_run(pixel_run run, unsigned bits, const uint8_t *in, uint8_t *out)
{
    size_t i = 0;
    for (; bits == 4 && out && run.first_pixel % 2 == 0 && i + 1 < run.count; i += 2)
        out[(run.first_pixel + i) / 2] =
            (uint8_t)(nibble_at(run.page, run.x_terms[i] ^ run.y_term) |
                      nibble_at(run.page, run.x_terms[i + 1] ^ run.y_term) << 4);
    for (; i < run.count; i++) {
        size_t nibble = run.x_terms[i] ^ run.y_term;
        size_t pixel = run.first_pixel + i;
        if (bits == 4 && in)
            copy_nibble(run.page, nibble, in, pixel);
        else if (bits == 4 && out)
            copy_nibble(out, pixel, run.page, nibble);
        else if (in)
            memcpy(run.page + nibble / 2, in + pixel * (bits / 8), bits / 8);
        else if (out)
            memcpy(out + pixel * (bits / 8), run.page + nibble / 2, bits / 8);
    }
}

// A constant size lets the compiler make a tight loop of each case.
static void move_run_of_any_size(pixel_run run, unsigned bits, const uint8_t *in, uint8_t *out)
{
    if (bits == 4)
        move_run(run, 4, in, out);
    else if (bits == 8)
        move_run(run, 8, in, out);
    else if (bits == 16)
        move_run(run, 16, in, out);
    else if (bits == 24)
        move_run(run, 24, in, out);
    else
        move_run(run, 32, in, out);
}

// An area may use only the first blocks of its last page, as mip levels and palettes do.
static bool lies_within(const pixel_run *run, uint64_t page_start, uint64_t size)
{
    if (trw_fits(page_start, TRW_GS_PAGE_SIZE, size))
        return true;
    for (size_t i = 0; i < run->count; i++) {
        if (!trw_fits(page_start, ((run->x_terms[i] ^ run->y_term) / 2 | 3) + 1, size))
            return false;
    }
    return true;
}

static bool transfer(trw_task *task, trw_gs_memory memory, trw_gs_area area, const uint8_t *in,
                     uint8_t *out)
{
    if (trw_gs_bits(area.format) == 0)
        return trw_fail(task, TROWEL_BROKEN, "0x%02x is no GS pixel format", area.format);
    const format_facts *format = &formats[area.format];
    const page_layout *layout = format->layout;
    page_tables tables;
    fill_tables(&tables, format);

    uint64_t page_width = 1U << layout->width_bits;
    uint64_t right = (uint64_t)area.x + area.width;
    uint64_t bottom = area.width ? (uint64_t)area.y + area.height : 0;
    pixel_run run = {0};
    for (uint64_t y = area.y; y < bottom; y++) {
        uint64_t first_page = (y >> layout->height_bits) * pages_in_a_row(area, layout);
        run.y_term = tables.y[y & ((1U << layout->height_bits) - 1)];
        for (uint64_t x = area.x; x < right; x += run.count, run.first_pixel += run.count) {
            uint64_t page = first_page + (x >> layout->width_bits);
            uint64_t block = area.base + page * (TRW_GS_PAGE_SIZE / TRW_GS_BLOCK_SIZE);
            uint64_t start = trw_saturating_product(block, TRW_GS_BLOCK_SIZE);
            uint64_t column = x & (page_width - 1);
            run.x_terms = tables.x + column;
            run.count = (size_t)TRW_MIN(right - x, page_width - column);
            if (!lies_within(&run, start, memory.size))
                return trw_fail(task, TROWEL_BROKEN,
                                "%ux%u %s pixels at block %u run past %zu bytes of video memory",
                                area.width, area.height, format->name, area.base, memory.size);
            run.page = memory.bytes + start;
            move_run_of_any_size(run, format->bits, in, out);
        }
    }
    return trw_ok(task);
}

bool trw_gs_upload(trw_task *task, trw_gs_memory memory, trw_gs_area area, const uint8_t *pixels)
{
    return transfer(task, memory, area, pixels, NULL);
}

bool trw_gs_download(trw_task *task, trw_gs_memory memory, trw_gs_area area, uint8_t *pixels)
{
    return transfer(task, memory, area, NULL, pixels);
}

// ---- Swizzles ----

// T4 orders a page's blocks down where CT32 orders them across, so the rectangle that covers a part
// of a page is turned on its side.
static bool is_part_of_a_t4_page(uint32_t width, uint32_t height)
{
    return width <= LARGEST_PAGE_SIDE && height <= LARGEST_PAGE_SIDE && width % 32 == 0 &&
           height % 16 == 0;
}

const char *trw_gs_swizzle_needs(trw_gs_swizzle swizzle, uint32_t width, uint32_t height)
{
    switch (swizzle) {
    case TRW_GS_T8_AS_CT32:
        return width % 16 == 0 && height % 4 == 0 ? NULL : "a multiple of 16x4";
    case TRW_GS_T4_AS_CT16:
        return width % 32 == 0 && height % 4 == 0 ? NULL : "a multiple of 32x4";
    case TRW_GS_T4_AS_CT32:
        return is_part_of_a_t4_page(width, height) ||
                       (width % LARGEST_PAGE_SIDE == 0 && height % LARGEST_PAGE_SIDE == 0)
                   ? NULL
                   : "a multiple of 128x128, or a multiple of 32x16 up to that";
    default:
        return NULL;
    }
}

static trw_gs_area drawn_area(trw_gs_swizzle swizzle, uint32_t width, uint32_t height)
{
    uint32_t pages = (uint32_t)(trw_align_up(width, LARGEST_PAGE_SIDE) / LARGEST_PAGE_SIDE);
    trw_gs_format format = swizzle == TRW_GS_T8_AS_CT32 ? TRW_GS_T8 : TRW_GS_T4;
    return (trw_gs_area){format, 0, 2 * pages, 0, 0, width, height};
}

static trw_gs_area sent_area(trw_gs_swizzle swizzle, uint32_t width, uint32_t height)
{
    uint32_t pages = drawn_area(swizzle, width, height).buffer_width / 2;
    if (swizzle == TRW_GS_T8_AS_CT32)
        return (trw_gs_area){TRW_GS_CT32, 0, pages, 0, 0, width / 2, height / 2};
    if (swizzle == TRW_GS_T4_AS_CT16)
        return (trw_gs_area){TRW_GS_CT16, 0, pages, 0, 0, width / 2, height / 2};
    if (is_part_of_a_t4_page(width, height))
        return (trw_gs_area){TRW_GS_CT32, 0, pages, 0, 0, height / 2, width / 4};
    return (trw_gs_area){TRW_GS_CT32, 0, pages, 0, 0, width / 2, height / 4};
}

static bool rearrange(trw_task *task, trw_gs_area from, trw_gs_area to, const uint8_t *in,
                      uint8_t *out)
{
    trw_task scratch = trw_task_begin(task);
    trw_gs_memory memory;
    if (trw_gs_make_memory(&scratch, trw_gs_reach(from), &memory) &&
        trw_gs_upload(&scratch, memory, from, in))
        transfer(&scratch, memory, to, NULL, out);
    return trw_task_join(task, &scratch);
}

bool trw_gs_unswizzle(trw_task *task, trw_gs_swizzle swizzle, uint32_t width, uint32_t height,
                      const uint8_t *in, uint8_t *out)
{
    return rearrange(task, sent_area(swizzle, width, height), drawn_area(swizzle, width, height),
                     in, out);
}

bool trw_gs_reswizzle(trw_task *task, trw_gs_swizzle swizzle, uint32_t width, uint32_t height,
                      const uint8_t *in, uint8_t *out)
{
    return rearrange(task, drawn_area(swizzle, width, height), sent_area(swizzle, width, height),
                     in, out);
}

// ---- TEX0 ----

static uint32_t field_of(uint64_t value, unsigned first_bit, unsigned bit_count)
{
    return (uint32_t)(value >> first_bit) & ((1U << bit_count) - 1);
}

bool trw_gs_read_tex0(uint64_t value, trw_gs_area *texture, trw_gs_area *palette)
{
    enum { SHORTEST = 3, LONGEST = 10 }; // the logarithms of the sides
    trw_gs_format format = (trw_gs_format)field_of(value, 20, 6);
    uint32_t width_bits = field_of(value, 26, 4), height_bits = field_of(value, 30, 4);
    if (width_bits < SHORTEST || width_bits > LONGEST || height_bits < SHORTEST ||
        height_bits > LONGEST || format >= TRW_GS_Z32 || trw_gs_bits(format) == 0)
        return false;
    *texture = (trw_gs_area){format, field_of(value, 0, 14), field_of(value, 14, 6), 0,
                             0,      1U << width_bits,       1U << height_bits};
    *palette = (trw_gs_area){0};
    uint32_t size = trw_gs_palette_size(format);
    if (size == 0)
        return true;
    trw_gs_format colors = (trw_gs_format)field_of(value, 51, 4);
    *palette = trw_gs_palette_area(colors, field_of(value, 37, 14), size);
    // Unless it loads 16 colours itself, it picks them from 256 that were loaded before.
    if (size == 16 && field_of(value, 61, 3) == 0) {
        palette->x = field_of(value, 56, 1) * palette->width;
        palette->y = field_of(value, 57, 4) * palette->height;
    }
    bool is_csm2 = field_of(value, 55, 1);
    return !is_csm2 && (colors == TRW_GS_CT32 || colors == TRW_GS_CT16 || colors == TRW_GS_CT16S);
}

// ---- Colours ----

void trw_gs_decode_colors(trw_color *out, const uint8_t *pixels, size_t count, trw_gs_format format)
{
    switch (trw_gs_bits(format)) {
    case 16:
        for (size_t i = 0; i < count; i++) {
            uint16_t word = trw_le16(pixels + 2 * i);
            out[i] = trw_color_from_555(word);
            out[i].alpha = word >> 15 ? 255 : 0;
        }
        break;
    case 24:
        for (size_t i = 0; i < count; i++, pixels += 3)
            out[i] = (trw_color){pixels[0], pixels[1], pixels[2], 255};
        break;
    default:
        memcpy(out, pixels, count * sizeof *out);
    }
}

void trw_gs_encode_color(uint8_t *pixel, trw_color color, trw_gs_format format)
{
    unsigned bits = trw_gs_bits(format);
    if (bits == 16)
        trw_set_le16(pixel, (uint16_t)(trw_color_to_555(color) | (color.alpha >> 7) << 15));
    else
        memcpy(pixel, &color, bits / 8);
}
