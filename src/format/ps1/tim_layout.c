#include "format/ps1/tim_layout.h"

#include <inttypes.h>

#include "tree/palette.h"

enum {
    HEADER_SIZE = 8,
    BLOCK_HEADER_SIZE = 12,
    MODE_BITS = 7,
    HAS_PALETTES = 8,
    MIXED_MODE = 4,
    PADDING = 2, // some writers count two bytes after the cells
};

static bool read_block(trw_task *task, const trw_source *source, const char *name, trw_tim *tim,
                       trw_tim_block *block)
{
    trw_reader header = trw_reader_load(task, source, tim->end, BLOCK_HEADER_SIZE, name);
    uint32_t length = trw_read_u32(&header, "length");
    trw_vram_area area = trw_read_vram_area(&header);
    if (!trw_ok(task))
        return false;

    // The length is often wrong, so the width and height decide.
    uint64_t size = BLOCK_HEADER_SIZE + trw_cell_count(area) * TRW_CELL_SIZE;
    bool is_true = length == size || length == size + PADDING;
    tim->true_lengths += is_true && trw_cell_count(area) > 0;
    tim->odd_blocks += !is_true || trw_cell_count(area) == 0 || area.width > TRW_VRAM_WIDTH ||
                       area.x >= TRW_VRAM_WIDTH || area.y >= TRW_VRAM_HEIGHT;
    *block = (trw_tim_block){area, tim->end + BLOCK_HEADER_SIZE};
    trw_require(&header, trw_fits(tim->end, size, source->size),
                "the %s of %ux%u cells runs past the end; the file may be cut short", name,
                area.width, area.height);
    tim->end += is_true ? length : size;
    return trw_ok(task);
}

// Some indexed pictures claim direct colour, and only their palettes give them away.
static trw_ps1_depth true_depth(const trw_tim *tim)
{
    if (tim->depth <= TRW_PS1_8_BIT || trw_cell_count(tim->palettes.area) == 0)
        return tim->depth;
    bool is_wide = tim->depth == TRW_PS1_24_BIT || tim->palettes.area.width >= TRW_MAX_COLORS;
    return is_wide ? TRW_PS1_8_BIT : TRW_PS1_4_BIT;
}

bool trw_tim_read(trw_task *task, const trw_source *source, uint64_t offset, uint32_t magic,
                  trw_tim *tim)
{
    *tim = (trw_tim){.end = offset + HEADER_SIZE};
    trw_reader header = trw_reader_load(task, source, offset, HEADER_SIZE, "header");
    uint32_t found = trw_read_u32(&header, "magic");
    trw_require(&header, found == magic, "0x%" PRIx32 " is not 0x%" PRIx32, found, magic);
    uint32_t flags = trw_read_u32(&header, "flags");
    uint32_t mode = magic == TRW_CLT_MAGIC ? TRW_PS1_16_BIT : flags & MODE_BITS;
    if (!trw_require(&header, mode <= MIXED_MODE, "there is no mode %" PRIu32, mode))
        return false;
    tim->has_clean_flags = flags <= (HAS_PALETTES | MODE_BITS);

    bool has_palettes = magic == TRW_CLT_MAGIC || (magic == TRW_TIM_MAGIC && flags & HAS_PALETTES);
    if (has_palettes && !read_block(task, source, "palette block", tim, &tim->palettes))
        return false;
    if (magic != TRW_CLT_MAGIC && !read_block(task, source, "pixel block", tim, &tim->pixels))
        return false;
    if (mode == MIXED_MODE)
        return trw_fail(task, TROWEL_UNSUPPORTED,
                        "mode 4 mixes depths without saying where; `trowel raw` reads a part");
    tim->odd_blocks += mode == TRW_PS1_24_BIT && has_palettes;
    tim->depth = (trw_ps1_depth)mode;
    tim->depth = true_depth(tim);
    return trw_require(&header, trw_tim_width(tim) > 0 && trw_tim_height(tim) > 0,
                       "it has neither pixels nor palettes");
}

bool trw_tim_is_flawless(const trw_tim *tim)
{
    return tim->has_clean_flags && tim->odd_blocks == 0;
}

static bool has_pixels(const trw_tim *tim)
{
    return trw_cell_count(tim->pixels.area) > 0;
}

uint32_t trw_tim_width(const trw_tim *tim)
{
    return has_pixels(tim) ? trw_ps1_pixels_in(tim->depth, tim->pixels.area.width)
                           : tim->palettes.area.width;
}

uint32_t trw_tim_height(const trw_tim *tim)
{
    return (has_pixels(tim) ? tim->pixels : tim->palettes).area.height;
}

static const uint8_t *load_cells(trw_task *task, const trw_source *source, trw_tim_block block,
                                 const char *name)
{
    uint64_t count = trw_cell_count(block.area);
    if (count == 0)
        return NULL;
    trw_reader cells = trw_reader_load(task, source, block.offset, count * TRW_CELL_SIZE, name);
    return trw_read_array(&cells, count, TRW_CELL_SIZE, name);
}

bool trw_tim_decode(trw_task *task, const trw_file *file, const trw_tim *tim,
                    const trw_source *palette_source, const char *lack, trw_picture *picture)
{
    trw_ps1_image image = {tim->depth, trw_tim_width(tim), .height = trw_tim_height(tim)};
    if (!trw_within_limit(task, TRW_LIMIT_PIXELS, (uint64_t)image.width * image.height))
        return false;
    image.colors = load_cells(task, palette_source, tim->palettes, "colours");
    if (has_pixels(tim)) {
        image.color_count = (size_t)trw_cell_count(tim->palettes.area);
        image.pixels = load_cells(task, file->source, tim->pixels, "pixels");
        image.stride = (size_t)tim->pixels.area.width * TRW_CELL_SIZE;
    } else {
        image.depth = TRW_PS1_16_BIT;
        image.pixels = image.colors;
        image.stride = (size_t)image.width * TRW_CELL_SIZE;
    }
    if (!trw_ok(task) || !trw_ps1_decode(task, &image, picture))
        return false;
    return !picture->indices || image.color_count > 0 ||
           trw_supply_palettes(task, file, picture, lack);
}

static void describe_block(trw_task *task, const char *name, trw_vram_area area, trw_facts *facts)
{
    if (trw_cell_count(area) > 0)
        trw_add_fact(task, facts, name, "%ux%u cells at %u,%u", area.width, area.height, area.x,
                     area.y);
}

void trw_tim_describe(trw_task *task, const trw_tim *tim, trw_facts *facts)
{
    if (has_pixels(tim))
        trw_add_fact(task, facts, "bits", "%u", trw_ps1_bits(tim->depth));
    describe_block(task, "pixel block", tim->pixels.area, facts);
    describe_block(task, "palette block", tim->palettes.area, facts);
}
