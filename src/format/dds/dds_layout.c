// The header of a DirectDraw Surface file.

#include <inttypes.h>

#include "base/text.h"
#include "format/dds/image.h"

enum {
    HEADER_SIZE = 128,
    DX10_HEADER_SIZE = 20,
    HAS_ALPHA = 0x1, // of the pixel flags
    ALPHA_ONLY = 0x2,
    HAS_FOURCC = 0x4,
    HAS_PALETTE = 0x20,
    UNKNOWN_KINDS = 0x8 | 0x10 | 0x200 | 0x800 | 0x1000, // smaller palettes, and YUV
    LUMINANCE = 0x20000,
    CUBE_MAP = 0x200, // of the shape flags; the next six say which faces are there
    FIRST_FACE_BIT = 10,
    VOLUME = 0x200000,
    DX10_VOLUME = 4,
    DX10_CUBE_MAP = 0x4,
    DX10_PREMULTIPLIED = 2,
};

// The DXGI formats that are the older ones by another name. Each may have an sRGB twin.
static const struct dxgi_format {
    uint8_t first, last;
    const char *fourcc;
    size_t pixel_size;
    uint32_t masks[TRW_CHANNELS];
} dxgi_formats[] = {
    {70, 72, "DXT1", 0, {0}},
    {73, 75, "DXT3", 0, {0}},
    {76, 78, "DXT5", 0, {0}},
    {27, 29, NULL, 4, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}},
    {87, 87, NULL, 4, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
    {90, 91, NULL, 4, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
    {88, 88, NULL, 4, {0xFF0000, 0xFF00, 0xFF, 0}},
    {92, 93, NULL, 4, {0xFF0000, 0xFF00, 0xFF, 0}},
    {65, 65, NULL, 1, {0, 0, 0, 0xFF}},
};

static bool refuse(trw_task *task, const char *what)
{
    return trw_fail(task, TROWEL_UNSUPPORTED,
                    "its pixels are %s; only DXT1, DXT3, DXT5 and plain pixels can be read", what);
}

static bool set_fourcc(trw_task *task, trw_image *image, const char *fourcc)
{
    static const char *const names[] = {"DXT1", "DXT2 DXT3", "DXT4 DXT5"};
    for (trw_bcn kind = TRW_BC1; kind <= TRW_BC3; kind++) {
        if (trw_is_listed(fourcc, names[kind])) {
            trw_image_set_compression(image, kind);
            image->is_premultiplied |= trw_is_listed(fourcc, "DXT2 DXT4");
            return true;
        }
    }
    return refuse(task, trw_format_text(task, "of the kind \"%s\"", trw_printable(task, fourcc)));
}

static bool read_dx10_header(trw_task *task, uint32_t depth, trw_image *image)
{
    trw_reader header =
        trw_reader_load(task, image->source, HEADER_SIZE, DX10_HEADER_SIZE, "DX10 header");
    uint32_t number = trw_read_u32(&header, "DXGI format");
    if (trw_read_u32(&header, "dimensions") == DX10_VOLUME)
        image->depth = depth;
    if (trw_read_u32(&header, "DX10 flags") & DX10_CUBE_MAP)
        trw_image_set_cube(image);
    uint32_t layers = trw_read_u32(&header, "array size");
    if (trw_require(&header, layers <= TRW_MAX_LAYERS, "%" PRIu32 " is too many", layers))
        image->face_count *= TRW_MAX(layers, 1);
    image->is_premultiplied = trw_read_u32(&header, "alpha mode") % 8 == DX10_PREMULTIPLIED;
    image->data_at += DX10_HEADER_SIZE;
    for (size_t i = 0; i < TRW_COUNT(dxgi_formats); i++) {
        const struct dxgi_format *format = &dxgi_formats[i];
        if (number < format->first || number > format->last)
            continue;
        image->unit_size = format->pixel_size;
        memcpy(image->masks, format->masks, sizeof image->masks);
        return !format->fourcc || set_fourcc(task, image, format->fourcc);
    }
    return refuse(task, trw_format_text(task, "in DXGI format %" PRIu32, number));
}

static void read_masks(trw_reader *header, uint32_t flags, trw_image *image)
{
    static const char *const names[] = {"red mask", "green mask", "blue mask", "alpha mask"};
    uint32_t bits = trw_read_u32(header, "bits a pixel");
    trw_require(header, (flags & HAS_FOURCC) || (bits >= 8 && bits <= 32 && bits % 8 == 0),
                "a pixel cannot have %" PRIu32, bits);
    image->unit_size = bits / 8;
    uint32_t *masks = image->masks;
    for (size_t i = 0; i < TRW_CHANNELS; i++)
        masks[i] = trw_read_u32(header, names[i]) & (bits < 32 ? (1U << bits) - 1 : UINT32_MAX);
    if (flags & LUMINANCE) // whose mask some tools put beyond the pixel
        masks[0] = masks[1] = masks[2] = masks[0] ? masks[0] : 0xFF;
    if (!(flags & (HAS_ALPHA | ALPHA_ONLY)))
        masks[3] = 0;
}

static void read_palette(trw_task *task, trw_image *image)
{
    if (image->unit_size != 1) {
        refuse(task, "indices with an alpha of their own");
        return;
    }
    size_t size = TRW_MAX_COLORS * sizeof(trw_color);
    trw_reader palette = trw_reader_load(task, image->source, HEADER_SIZE, size, "palette");
    image->palette_at = HEADER_SIZE;
    image->data_at += size;
    image->masks[3] = 0;
    for (size_t at = 0; at < palette.size; at += sizeof(trw_color))
        image->masks[3] |= palette.data[at + 3] ? 0xFF000000 : 0;
}

static void set_shape(trw_image *image, uint32_t flags, uint32_t depth)
{
    image->face_count = 1;
    image->depth = flags & VOLUME ? depth : 0;
    if (!(flags & CUBE_MAP))
        return;
    trw_image_set_cube(image);
    unsigned present = flags >> FIRST_FACE_BIT & image->cube_faces;
    for (unsigned i = 0; present && i < TRW_CUBE_FACES; i++)
        image->face_count -= !(present >> i & 1);
    image->cube_faces = present ? present : image->cube_faces;
}

bool trw_read_dds(trw_task *task, const trw_source *source, trw_image *image)
{
    *image = (trw_image){TRW_IMAGE_DDS, source, .data_at = HEADER_SIZE, .constants[3] = 255};
    trw_reader header = trw_reader_load(task, source, 0, HEADER_SIZE, "DDS header");
    trw_read_magic(&header, "DDS ", 4);
    trw_read_u32(&header, "header size");
    trw_read_u32(&header, "flags");
    uint32_t height = trw_read_u32(&header, "height");
    uint32_t width = trw_read_u32(&header, "width");
    trw_reader at_width = header;
    trw_read_u32(&header, "pitch");
    uint32_t depth = trw_read_u32(&header, "depth");
    trw_reader at_depth = header;
    uint32_t level_count = trw_read_u32(&header, "level count");
    trw_read_array(&header, 11, 4, "reserved");
    trw_read_u32(&header, "size of the pixel format");
    uint32_t flags = trw_read_u32(&header, "pixel flags");
    const char *fourcc = trw_read_text(&header, 4, "FourCC");
    read_masks(&header, flags, image);
    trw_read_u32(&header, "capabilities");
    set_shape(image, trw_read_u32(&header, "shape flags"), depth);
    trw_read_array(&header, 3, 4, "reserved");
    if ((flags & HAS_FOURCC) && strcmp(fourcc, "DX10") == 0)
        read_dx10_header(task, depth, image);
    else if (flags & HAS_FOURCC)
        set_fourcc(task, image, fourcc);
    else if (flags & HAS_PALETTE)
        read_palette(task, image);
    else if (flags & UNKNOWN_KINDS)
        refuse(task, "YUV, or indices of fewer than 8 bits");
    if (!trw_require(&at_depth,
                     image->depth <= 1 ||
                         (image->depth <= TRW_MAX_LAYERS && image->face_count == 1),
                     "this texture cannot have %" PRIu32 " slices", depth) ||
        !trw_image_set_size(&at_width, image, width, height, level_count))
        return false;
    image->face_size = trw_level_offset(image, image->level_count);
    return trw_ok(task);
}
