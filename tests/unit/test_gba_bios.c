#include <string.h>

#include "codec/gba_bios.h"
#include "support.h"

static void assert_unpacks(trw_task *task, trw_bytes stream, const char *expected)
{
    trw_bytes plain;
    assert_true(trw_bios_unpack(task, stream, UINT64_MAX, &plain, &(size_t){0}));
    assert_int_equal(plain.size, strlen(expected));
    assert_memory_equal(plain.data, expected, plain.size);
}

static void streams_worked_out_by_hand(void **state)
{
    assert_unpacks(*state, BYTES(0x00, 2, 0, 0, 'a', 'b', 'c'), "ab");
    assert_unpacks(*state, BYTES(0x10, 8, 0, 0, 0x20, 'a', 'b', 0x20, 1, 'c'), "abababac");
    assert_unpacks(*state, BYTES(0x30, 6, 0, 0, 0x81, 'x', 1, 'y', 'z'), "xxxxyz");
    // a is 0, b is 10 and c is 11.
    assert_unpacks(*state, BYTES(0x28, 4, 0, 0, 3, 0x80, 'a', 0xC0, 'b', 'c', 0, 0, 0, 0, 0, 0xD0),
                   "caba");
    assert_unpacks(*state, BYTES(0x24, 2, 0, 0, 1, 0xC0, 4, 6, 0, 0, 0, 0x60), "dF");
}

static void a_stream_that_stops_early_gives_what_it_has(void **state)
{
    assert_unpacks(*state, BYTES(0x10, 9, 0, 0, 0x20, 'a', 'b', 0x20), "ab");
    assert_unpacks(*state, BYTES(0x30, 9, 0, 0, 5, 'y', 'z'), "yz");
}

static void bad_streams_are_named(void **state)
{
    trw_task *task = *state;
    trw_bytes plain;
    size_t stated;
    assert_false(trw_bios_unpack(task, BYTES(0x10, 8, 0, 0, 0x40, 'a', 0, 1), 8, &plain, &stated));
    assert_failure(task, TROWEL_BROKEN, "before the start");
    assert_false(
        trw_bios_unpack(task, BYTES(0x28, 1, 0, 0, 1, 5, 0, 0, 0, 0, 0, 0), 8, &plain, &stated));
    assert_failure(task, TROWEL_BROKEN, "out of the tree");
    assert_false(trw_bios_unpack(task, BYTES(0x11, 8, 0, 0), 8, &plain, &stated));
    assert_failure(task, TROWEL_BROKEN, "0x11");
}

static void no_match_starts_one_byte_back(void **state)
{
    trw_bytes stream;
    assert_true(trw_bios_pack(*state, TRW_BIOS_LZ77, BYTES(7, 7, 7, 7, 7, 7), &stream));
    assert_int_equal(stream.size, 12);
    assert_memory_equal(stream.data, BYTES(0x10, 6, 0, 0, 0x20, 7, 7, 0x10, 1).data, 9);
}

// Even, skewed and lumpy spreads of up to 256 symbols give Huffman trees of every shape.
static trw_bytes any_bytes(trw_task *task, uint64_t *random)
{
    size_t size = 1 + random_below(random, 1U << random_below(random, 16));
    uint32_t symbols = random_below(random, 2) ? 256 : 1 + random_below(random, 256);
    uint32_t skew = random_below(random, 5);
    uint32_t echo = random_below(random, 3);
    uint8_t *bytes = trw_new(task, uint8_t, size);
    for (size_t i = 0; i < size; i++) {
        uint32_t value = random_below(random, symbols);
        for (uint32_t k = 0; k < skew && i >= symbols; k++)
            value = random_below(random, value + 1);
        bool repeats = echo && i >= echo && random_below(random, 4);
        bytes[i] = repeats ? bytes[i - echo] : (uint8_t)(i < symbols ? i : value);
    }
    return (trw_bytes){bytes, size};
}

static void random_bytes_come_back(void **state)
{
    static const trw_bios_method methods[] = {TRW_BIOS_STORED, TRW_BIOS_LZ77, TRW_BIOS_RLE,
                                              TRW_BIOS_HUFFMAN_4, TRW_BIOS_HUFFMAN_8};
    uint64_t random = 3;
    for (int trial = 0; trial < 400; trial++) {
        trw_task task = trw_task_begin(*state);
        trw_bytes plain = any_bytes(&task, &random);
        for (size_t i = 0; i < TRW_COUNT(methods); i++) {
            trw_bytes stream;
            trw_bytes back;
            assert_true(trw_bios_pack(&task, methods[i], plain, &stream));
            assert_int_equal(stream.size % 4, 0);
            assert_true(trw_bios_unpack(&task, stream, UINT64_MAX, &back, &(size_t){0}));
            assert_int_equal(back.size, plain.size);
            assert_memory_equal(back.data, plain.data, plain.size);
        }
        trw_task_end(&task);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        task_test(streams_worked_out_by_hand),
        task_test(a_stream_that_stops_early_gives_what_it_has),
        task_test(bad_streams_are_named),
        task_test(no_match_starts_one_byte_back),
        task_test(random_bytes_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
