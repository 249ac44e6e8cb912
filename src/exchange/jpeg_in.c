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
#ifndef __clang_analyzer__
#include <stb/stb_image.h>
#else
#undef STB_IMAGE_IMPLEMENTATION
#undef STB_IMAGE_STATIC
#include <stb/stb_image.h>
#endif

enum { HUFFMAN_TABLES = 0xC4, END_OF_IMAGE = 0xD9, STEP_TABLES = 0xDB };
enum { SIDE = TRW_JPEG_BLOCK_SIDE, LONGEST_CODE = 16, MAX_CODES = 256, BEST_RATIO = 1024 };

bool trw_is_jpeg(trw_bytes file)
{
    return file.size >= 3 && memcmp(file.data, "\xFF\xD8\xFF", 3) == 0;
}

// A table runs to and fro along the diagonals.
static void read_steps(trw_reader *segment, trw_jpeg *jpeg)
{
    unsigned kind = trw_read_u8(segment, "table number");
    for (unsigned sum = 0; sum < 2 * SIDE - 1; sum++) {
        for (unsigned k = 0; k <= sum; k++) {
            unsigned y = sum % 2 ? k : sum - k;
            if (y >= SIDE || sum - y >= SIDE)
                continue;
            uint16_t step = kind >> 4 ? trw_read_u16(segment, "step") : trw_read_u8(segment, "step");
            if (kind % 16 == 0)
                jpeg->steps[y][sum - y] = step;
            if (sum == 0)
                jpeg->color_step = TRW_MAX(jpeg->color_step, step);
        }
    }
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
static bool read_tables(trw_task *task, trw_bytes bytes, trw_jpeg *jpeg)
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
        while (marker == STEP_TABLES && trw_reader_left(&segment) && trw_ok(task))
            read_steps(&segment, jpeg);
        while (marker == HUFFMAN_TABLES && trw_reader_left(&segment) && trw_ok(task))
            check_codes(&segment);
    }
    return trw_prefix_failure(task, "the JPEG is broken");
}

bool trw_jpeg_read(trw_task *task, trw_bytes file, trw_jpeg *jpeg)
{
    *jpeg = (trw_jpeg){0};
    if (!read_tables(task, file, jpeg))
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
    return true;
}
