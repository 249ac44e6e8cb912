#include "exchange/jpeg_in.h"

#include "base/reader.h"

#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_SIMD // so that every machine gives the same pixels
#define STBI_ASSERT(condition) ((void)0)
#define STBI_MALLOC(size) calloc(1, size) // a damaged file may leave parts unwritten
#define STBI_REALLOC realloc
#define STBI_FREE free
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_image.h>

enum { HUFFMAN_TABLES = 0xC4, END_OF_IMAGE = 0xD9 };
enum { LONGEST_CODE = 16, MAX_CODES = 256, BEST_RATIO = 1024 };

bool trw_is_jpeg(trw_bytes file)
{
    return file.size >= 3 && memcmp(file.data, "\xFF\xD8\xFF", 3) == 0;
}

// Older releases of stb_image trust this count.
static void check_codes(trw_reader *segment)
{
    unsigned count = 0;
    trw_read_u8(segment, "table number");
    for (unsigned i = 0; i < LONGEST_CODE; i++)
        count += trw_read_u8(segment, "code count");
    trw_require(segment, count <= MAX_CODES, "%u is too many", count);
    trw_read_array(segment, count, 1, "codes");
}

// Within the coded pixels, 0xFF is followed only by 0 or by a marker with no length.
static bool check_segments(trw_task *task, trw_bytes bytes)
{
    trw_reader file = trw_reader_of(task, bytes);
    file.big_endian = true;
    for (uint8_t last = 0; trw_ok(task);) {
        uint8_t marker = trw_read_u8(&file, "marker");
        bool is_marker = last == 0xFF && marker != 0xFF && marker != 0;
        last = marker;
        if (is_marker && marker == END_OF_IMAGE)
            break;
        if (!is_marker || (marker >= 0xD0 && marker < END_OF_IMAGE))
            continue;
        trw_reader segment = trw_read_part(&file, trw_read_u16(&file, "length") - 2U, "segment");
        while (marker == HUFFMAN_TABLES && trw_reader_left(&segment) && trw_ok(task))
            check_codes(&segment);
    }
    return trw_prefix_failure(task, "the JPEG is broken");
}

// stb_image has no call that gives the waves. But its transform can be replaced, by one that leaves
// a byte of each wave where a sample would go.
typedef void transform(stbi_uc *out, int stride, short waves[64]);

static void keep_bytes(stbi_uc *out, int stride, const short waves[64], unsigned shift)
{
    for (int i = 0; i < 64; i++)
        out[i / 8 * stride + i % 8] = (stbi_uc)((unsigned)waves[i] >> shift);
}

static void keep_high_bytes(stbi_uc *out, int stride, short waves[64])
{
    keep_bytes(out, stride, waves, 8);
}

static void keep_low_bytes(stbi_uc *out, int stride, short waves[64])
{
    keep_bytes(out, stride, waves, 0);
}

// Each call adds one byte to each wave.
static bool add_to_planes(trw_task *task, const stbi__jpeg *decoder, trw_jpeg *jpeg)
{
    int count = decoder->s->img_n;
    bool is_rgb = count == TRW_JPEG_PLANES &&
                  (decoder->rgb == count || (!decoder->app14_color_transform && !decoder->jfif));
    if (count > TRW_JPEG_PLANES || is_rgb)
        return trw_fail(task, TROWEL_UNSUPPORTED, "the JPEG is in CMYK or RGB; save it as PNG");
    for (int i = 0; i < TRW_JPEG_PLANES; i++) {
        trw_jpeg_plane *plane = &jpeg->planes[i];
        plane->across = plane->down = 1;
        if (i >= count)
            continue;
        if (decoder->img_h_max % decoder->img_comp[i].h ||
            decoder->img_v_max % decoder->img_comp[i].v)
            return trw_fail(task, TROWEL_BROKEN, "the JPEG is broken: its planes do not line up");
        plane->stride = (size_t)decoder->img_comp[i].w2;
        size_t size = plane->stride * (size_t)decoder->img_comp[i].h2;
        plane->waves = plane->waves ? plane->waves : trw_new(task, int16_t, size);
        for (size_t k = 0; plane->waves && k < size; k++)
            plane->waves[k] = (int16_t)(plane->waves[k] * 256 + decoder->img_comp[i].data[k]);
        plane->across = (uint32_t)(decoder->img_h_max / decoder->img_comp[i].h);
        plane->down = (uint32_t)(decoder->img_v_max / decoder->img_comp[i].v);
        memcpy(plane->steps, decoder->dequant[decoder->img_comp[i].tq], sizeof plane->steps);
    }
    return trw_ok(task);
}

static bool read_planes(trw_task *task, const uint8_t *file, int size, transform *keep,
                        trw_jpeg *jpeg)
{
    stbi__context context = {0};
    stbi__jpeg *decoder = trw_new(task, stbi__jpeg, 1);
    if (!decoder)
        return false;
    stbi__start_mem(&context, file, size);
    decoder->s = &context;
    stbi__setup_jpeg(decoder);
    decoder->idct_block_kernel = keep;
    if (stbi__decode_jpeg_image(decoder))
        add_to_planes(task, decoder, jpeg);
    else
        trw_set_failure(task, TROWEL_BROKEN, "the JPEG is broken");
    stbi__cleanup_jpeg(decoder);
    return trw_ok(task);
}

bool trw_jpeg_read(trw_task *task, trw_bytes file, trw_jpeg *jpeg)
{
    *jpeg = (trw_jpeg){0};
    if (!check_segments(task, file))
        return false;
    int size = (int)TRW_MIN(file.size, INT32_MAX);
    int width = 0;
    int height = 0;
    stbi_uc *pixels = NULL;
    if (stbi_info_from_memory(file.data, size, &width, &height, NULL)) {
        if ((uint64_t)width * (uint64_t)height > (uint64_t)size * BEST_RATIO)
            return trw_fail(task, TROWEL_BROKEN, "the JPEG is too short for a picture of its size");
        if (!trw_picture_make_direct(task, &jpeg->picture, (uint64_t)width, (uint64_t)height))
            return false;
        pixels = stbi_load_from_memory(file.data, size, &width, &height, NULL, sizeof(trw_color));
    }
    if (!pixels)
        return trw_fail(task, TROWEL_BROKEN, "the JPEG cannot be read (%s); save it as PNG",
                        stbi_failure_reason());
    memcpy(jpeg->picture.colors, pixels, trw_pixel_count(&jpeg->picture) * sizeof(trw_color));
    stbi_image_free(pixels);
    return read_planes(task, file.data, size, keep_high_bytes, jpeg) &&
           read_planes(task, file.data, size, keep_low_bytes, jpeg);
}
