#include "support.h"

#include <string.h>

#include "codec/gs.h"

static const trw_gs_format all_formats[] = {
    TRW_GS_CT32, TRW_GS_CT24, TRW_GS_CT16, TRW_GS_CT16S, TRW_GS_T8,  TRW_GS_T4,   TRW_GS_T8H,
    TRW_GS_T4HL, TRW_GS_T4HH, TRW_GS_Z32,  TRW_GS_Z24,   TRW_GS_Z16, TRW_GS_Z16S,
};

static uint8_t *noise(trw_task *task, size_t size, uint32_t seed)
{
    uint8_t *bytes = trw_new(task, uint8_t, size);
    for (size_t i = 0; i < size; i++) {
        seed = seed * 1664525 + 1013904223;
        bytes[i] = (uint8_t)(seed >> 24);
    }
    return bytes;
}

static unsigned bit(unsigned value, unsigned number)
{
    return value >> number & 1;
}

// The address of a pixel in bits, by pages, blocks, columns and words rather than by tables.
static size_t address_of(unsigned bits, unsigned x, unsigned y, unsigned pages_in_a_row)
{
    unsigned block_width = bits == 32 ? 8 : bits == 4 ? 32 : 16;
    unsigned block_height = bits >= 16 ? 8 : 16;
    bool is_wide = bits == 32 || bits == 8;
    unsigned page_width = block_width * (is_wide ? 8 : 4);
    unsigned page_height = block_height * (is_wide ? 4 : 8);
    unsigned across = x % page_width / block_width;
    unsigned down = y % page_height / block_height;
    unsigned u = is_wide ? across : down;
    unsigned v = is_wide ? down : across;
    unsigned block = bit(u, 0) + 2 * bit(v, 0) + 4 * bit(u, 1) + 8 * bit(v, 1) + 16 * bit(u, 2);
    unsigned column = y >> (bits >= 16 ? 1 : 2) & 3;
    unsigned slot = bits >= 16 ? x & 7 : (x & 7) ^ 4 * (bit(y, 1) ^ bit(y, 2));
    unsigned part = bits >= 16 ? x % block_width / 8 : bit(y, 1) + 2 * (x % block_width / 8);
    unsigned word = 16 * column + (slot & 1) + 2 * bit(y, 0) + 4 * (slot >> 1);
    size_t page = y / page_height * pages_in_a_row + x / page_width;
    return ((page * 32 + block) * 64 + word) * 32 + (size_t)part * bits;
}

static uint32_t bits_at(const uint8_t *bytes, size_t address, unsigned count)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < count; i++)
        value |= bit(bytes[(address + i) / 8], (address + i) % 8) << i;
    return value;
}

static void pixels_land_where_the_hardware_puts_them(void **state)
{
    trw_task *task = *state;
    const trw_gs_format formats[] = {TRW_GS_CT32, TRW_GS_CT16, TRW_GS_T8, TRW_GS_T4};
    for (size_t i = 0; i < TRW_COUNT(formats); i++) {
        trw_gs_area area = {formats[i], 5, 4, 3, 7, 201, 150};
        unsigned bits = trw_gs_bits(area.format);
        const uint8_t *pixels = noise(task, (size_t)201 * 150 * 4, 1);
        trw_gs_memory memory;
        assert_true(trw_gs_make_memory(task, trw_gs_reach(area), &memory));
        assert_true(trw_gs_upload(task, memory, area, pixels));
        for (unsigned n = 0; n < area.width * area.height; n++) {
            size_t address = address_of(bits, 3 + n % 201, 7 + n / 201, bits >= 16 ? 4 : 2);
            assert_int_equal(bits_at(memory.bytes + (size_t)5 * 256, address, bits),
                             bits_at(pixels, (size_t)n * bits, bits));
        }
    }
}

static void every_format_fills_a_page_and_comes_back(void **state)
{
    trw_task *task = *state;
    for (size_t i = 0; i < TRW_COUNT(all_formats); i++) {
        trw_gs_area area = {all_formats[i], 3, 4, 0, 0, 256, 128};
        size_t size = trw_gs_packed_size(area.format, (size_t)256 * 128);
        const uint8_t *pixels = noise(task, size, 2);
        uint8_t *back = noise(task, size, 3);
        trw_gs_memory memory;
        assert_true(trw_gs_make_memory(task, trw_gs_reach(area), &memory));
        assert_true(trw_gs_upload(task, memory, area, pixels));
        assert_true(trw_gs_download(task, memory, area, back));
        assert_memory_equal(pixels, back, size);
    }
}

static void high_indices_share_a_word_with_24_bit_colour(void **state)
{
    trw_task *task = *state;
    uint8_t word[4] = {0};
    trw_gs_memory memory = {word, sizeof word};
    trw_gs_area area = {.format = TRW_GS_T4HH, .width = 1, .height = 1};
    assert_true(trw_gs_upload(task, memory, area, BYTES(0x0A).data));
    area.format = TRW_GS_T4HL;
    assert_true(trw_gs_upload(task, memory, area, BYTES(0x05).data));
    area.format = TRW_GS_CT24;
    assert_true(trw_gs_upload(task, memory, area, BYTES(1, 2, 3).data));
    assert_memory_equal(word, "\1\2\3\xA5", 4);
    area.format = TRW_GS_T8H;
    assert_true(trw_gs_download(task, memory, area, word));
    assert_int_equal(word[0], 0xA5);
}

static void areas_outside_the_memory_are_refused(void **state)
{
    trw_task *task = *state;
    uint8_t pixels[1024];
    trw_gs_memory memory;
    assert_true(trw_gs_make_memory(task, TRW_GS_PAGE_SIZE, &memory));
    assert_true(trw_gs_download(task, memory, trw_gs_palette_area(TRW_GS_CT32, 28, 256), pixels));
    assert_false(trw_gs_download(task, memory, trw_gs_palette_area(TRW_GS_CT32, 29, 256), pixels));
    assert_failure(task, TROWEL_BROKEN, "16x16 CT32 pixels at block 29 run past 8192 bytes");

    uint32_t most = UINT32_MAX;
    trw_gs_area far = {TRW_GS_T4, most, most, most, most, most, most};
    assert_false(trw_gs_upload(task, memory, far, pixels));
    assert_failure(task, TROWEL_BROKEN, "run past");
    assert_true(trw_gs_reach(far) > TRW_GS_MEMORY_SIZE);

    assert_false(trw_gs_upload(task, memory, (trw_gs_area){.format = 3}, pixels));
    assert_failure(task, TROWEL_BROKEN, "0x03 is no GS pixel format");
}

static void swizzles_lose_nothing_at_any_size_that_they_accept(void **state)
{
    trw_task *task = *state;
    const uint8_t *pixels = noise(task, (size_t)272 * 256, 4);
    uint8_t *stored = trw_new(task, uint8_t, (size_t)272 * 256);
    for (trw_gs_swizzle swizzle = TRW_GS_T8_AS_CT32; swizzle <= TRW_GS_T4_AS_CT16; swizzle++) {
        for (uint32_t width = 8; width <= 272; width += 8) {
            for (uint32_t height = 2; height <= 256; height += height < 16 ? 2 : 16) {
                if (trw_gs_swizzle_needs(swizzle, width, height))
                    continue;
                assert_true(trw_gs_reswizzle(task, swizzle, width, height, pixels, stored));
                assert_true(trw_gs_unswizzle(task, swizzle, width, height, stored, stored));
                assert_memory_equal(pixels, stored,
                                    width * height / (swizzle == TRW_GS_T8_AS_CT32 ? 1 : 2));
            }
        }
    }
}

static void palettes_and_alpha(void **state)
{
    (void)state;
    assert_int_equal(trw_gs_palette_slot(7), 7);
    assert_int_equal(trw_gs_palette_slot(8), 16);
    assert_int_equal(trw_gs_palette_slot(0x131), 0x129);
    assert_int_equal(trw_gs_widen_alpha(0x40), 128);
    assert_int_equal(trw_gs_widen_alpha(0x90), 255);
    for (unsigned alpha = 0; alpha <= TRW_GS_OPAQUE; alpha++)
        assert_int_equal(trw_gs_narrow_alpha(trw_gs_widen_alpha((uint8_t)alpha)), alpha);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        task_test(pixels_land_where_the_hardware_puts_them),
        task_test(every_format_fills_a_page_and_comes_back),
        task_test(high_indices_share_a_word_with_24_bit_colour),
        task_test(areas_outside_the_memory_are_refused),
        task_test(swizzles_lose_nothing_at_any_size_that_they_accept),
        cmocka_unit_test(palettes_and_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
