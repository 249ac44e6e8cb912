// PNGs are built here chunk by chunk, so that every expected value can be read off the page.

#include "support.h"

#include <libdeflate.h>
#include <string.h>

#include "base/buffer.h"
#include "exchange/png_in.h"
#include "exchange/png_out.h"

enum { GREY = 0, RGB = 2, INDEXED = 3, GREY_ALPHA = 4, RGBA = 6 };

typedef struct recipe {
    uint32_t width, height;
    uint8_t bits, type;
    trw_bytes rows; // each starts with its filter
    trw_bytes palette, alphas;
    uint8_t interlace;
} recipe;

static void put_chunk(trw_buffer *png, const char *type, trw_bytes body)
{
    trw_put_u32(png, (uint32_t)body.size);
    trw_put(png, type, 4);
    trw_put(png, body.data, body.size);
    trw_put_u32(png, libdeflate_crc32(0, png->data + png->size - body.size - 4, body.size + 4));
}

static trw_bytes make_png(trw_task *task, recipe made)
{
    trw_buffer header = {.task = task, .big_endian = true};
    trw_put_u32(&header, made.width);
    trw_put_u32(&header, made.height);
    trw_put(&header, (uint8_t[]){made.bits, made.type, 0, 0, made.interlace}, 5);

    uint8_t packed[256];
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t size =
        libdeflate_zlib_compress(compressor, made.rows.data, made.rows.size, packed, sizeof packed);
    libdeflate_free_compressor(compressor);

    trw_buffer png = {.task = task, .big_endian = true};
    trw_put(&png, "\x89PNG\r\n\x1a\n", 8);
    put_chunk(&png, "IHDR", trw_buffer_bytes(&header));
    put_chunk(&png, "gAMA", BYTES(0, 1, 0, 0));
    if (made.palette.size)
        put_chunk(&png, "PLTE", made.palette);
    if (made.alphas.size)
        put_chunk(&png, "tRNS", made.alphas);
    put_chunk(&png, "IDAT", (trw_bytes){packed, size});
    put_chunk(&png, "IEND", (trw_bytes){packed, 0});
    return trw_buffer_bytes(&png);
}

static void assert_colors(trw_task *task, recipe made, trw_bytes expected)
{
    trw_picture picture;
    assert_true(trw_png_read(task, make_png(task, made), &picture));
    assert_int_equal(trw_pixel_count(&picture) * 4, expected.size);
    assert_memory_equal(picture.colors, expected.data, expected.size);
}

static void every_direct_type_gives_8_bit_colours(void **state)
{
    assert_colors(*state, (recipe){2, 1, 2, GREY, .rows = BYTES(0, 0x70)},
                  BYTES(85, 85, 85, 255, 255, 255, 255, 255));
    assert_colors(*state, (recipe){2, 1, 8, GREY, BYTES(0, 7, 9), .alphas = BYTES(0, 9)},
                  BYTES(7, 7, 7, 255, 9, 9, 9, 0));
    assert_colors(*state, (recipe){1, 1, 16, GREY_ALPHA, .rows = BYTES(0, 0x12, 0x12, 0x7f, 0xff)},
                  BYTES(0x12, 0x12, 0x12, 0x7f));
    assert_colors(*state, (recipe){1, 1, 8, RGB, .rows = BYTES(0, 1, 2, 3)}, BYTES(1, 2, 3, 255));
    assert_colors(*state, (recipe){1, 1, 16, RGBA, .rows = BYTES(0, 1, 1, 2, 2, 0, 255, 4, 4)},
                  BYTES(1, 2, 1, 4));
}

static void interlaced_indices_are_kept(void **state)
{
    // Of a 2x2 picture, Adam7 stores the top left, the top right and then the second row.
    recipe made = {2, 2, 2, INDEXED, .rows = BYTES(0, 0x80, 0, 0x00, 0, 0x60), .interlace = 1};
    made.palette = BYTES(1, 2, 3, 1, 2, 3, 7, 8, 9);
    made.alphas = BYTES(0);
    trw_picture picture;
    assert_true(trw_png_read(*state, make_png(*state, made), &picture));
    assert_memory_equal(picture.indices, "\2\0\1\2", 4);
    assert_int_equal(picture.palette_size, 3);
    assert_memory_equal(picture.palettes, "\1\2\3\0\1\2\3\377\7\10\11\377", 12);
}

static void bad_files_are_refused(void **state)
{
    trw_task *task = *state;
    trw_picture picture;
    assert_false(trw_png_read(task, BYTES('G', 'I', 'F', '8', '9', 'a', 0, 0, 0), &picture));
    assert_failure(task, TROWEL_BROKEN, "not a PNG");

    recipe made = {1, 1, 8, INDEXED, BYTES(0, 1), .palette = BYTES(1, 2, 3)};
    assert_false(trw_png_read(task, make_png(task, made), &picture));
    assert_failure(task, TROWEL_BROKEN, "index 1, past its 1 colours");

    made.width = made.height = 30000;
    assert_false(trw_png_read(task, make_png(task, made), &picture));
    assert_failure(task, TROWEL_BROKEN, "too short for a picture of its size");
}

static void every_cut_and_flipped_byte_is_noticed(void **state)
{
    trw_task *task = *state;
    trw_picture picture;
    trw_bytes whole = make_png(task, (recipe){1, 1, 8, RGB, .rows = BYTES(0, 1, 2, 3)});
    for (size_t i = 0; i < whole.size; i++) {
        assert_false(trw_png_read(task, (trw_bytes){whole.data, i}, &picture));
        assert_failure(task, TROWEL_BROKEN, "PNG");
        uint8_t *flipped = trw_copy(task, whole.data, whole.size);
        flipped[i] ^= 1;
        // Damage to a chunk that the pixels do not need is passed over.
        bool is_in_gamma = i == 37 || i == 39 || (i >= 41 && i < 49); // but for "@" in its name
        assert_int_equal(trw_png_read(task, (trw_bytes){flipped, whole.size}, &picture),
                         is_in_gamma);
        if (!is_in_gamma)
            assert_failure(task, TROWEL_BROKEN, "PNG");
    }
}

static void our_own_files_come_back(void **state)
{
    trw_picture picture;
    trw_picture again;
    trw_bytes png;
    assert_true(trw_picture_make_indexed(*state, &picture, 5, 3, 16, 1));
    trw_fill_with_greys(picture.palettes, 16);
    for (uint8_t i = 0; i < 15; i++)
        picture.indices[i] = i;
    assert_true(trw_png_write(*state, &picture, 0, &png));
    assert_true(trw_png_read(*state, png, &again));
    assert_memory_equal(again.indices, picture.indices, 15);
    assert_memory_equal(again.palettes, picture.palettes, 16 * sizeof(trw_color));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        task_test(every_direct_type_gives_8_bit_colours),
        task_test(interlaced_indices_are_kept),
        task_test(bad_files_are_refused),
        task_test(every_cut_and_flipped_byte_is_noticed),
        task_test(our_own_files_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
