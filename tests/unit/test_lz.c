// The byte-wise LZ codecs: streams worked out by hand, and packing at random.

#include "codec/lz/byte_code.h"
#include "codec/lz/lzo.h"
#include "codec/lz/lzss.h"
#include "codec/lz/pack.h"
#include "codec/lz/refpack.h"
#include "support.h"

#define TEXT(literal) ((trw_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static const trw_lzss_layout WITH_RUNS = {.flag_size = 1,
                                          .literal_flag = 1,
                                          .length_shift = 8,
                                          .length_bits = 4,
                                          .shortest = 3,
                                          .has_runs = true,
                                          .is_ring = true,
                                          .origin = 0xFEF,
                                          .preset_size = 4096,
                                          .preset = TRW_PRESET_PATTERNS};

static void assert_unpacks(trw_task *task, const trw_lz_codec *codec, trw_bytes stream,
                           trw_bytes plain)
{
    uint8_t *out = trw_allocate_raw(task, plain.size);
    trw_lz_decoder decoder = {stream, out, .room = plain.size, .limit = plain.size};
    codec->unpack(codec, &decoder);
    assert_int_equal(decoder.state, TRW_LZ_ENDED);
    assert_int_equal(decoder.used, stream.size);
    assert_int_equal(decoder.size, plain.size);
    assert_memory_equal(out, plain.data, plain.size);

    trw_lz_decoder counter = {stream, .limit = plain.size};
    codec->unpack(codec, &counter);
    assert_int_equal(counter.state, TRW_LZ_ENDED);
    assert_int_equal(counter.used, stream.size);
    assert_int_equal(counter.size, plain.size);
}

static void streams_worked_out_by_hand(void **state)
{
    // A literal; 4 from place FEF; 4 of the preset's place 18; 3 of its place 807; two runs.
    trw_lzss lzss = trw_lzss_codec(WITH_RUNS);
    assert_unpacks(*state, &lzss.codec, TEXT("\x01q\xEF\xF1\x18\x01\x07\x80z\x1F\x01\x0Fy"),
                   TEXT("qqqqq\3\0\3\0\1\xFF\1zzzzyyyyyyyyyyyyyyyyyyyy"));
    assert_unpacks(*state, &trw_refpack, TEXT("\xE0wxyz\x05\x01!\x81\x00\x08\xFD."),
                   TEXT("wxyz!z!z!wxyz!."));
    assert_unpacks(*state, &trw_lzo, TEXT("\x14xyz\x69\x00!\x04\x00\x21\x08\x00\x11\0\0"),
                   TEXT("xyzxyzx!x!!x!"));
    assert_unpacks(*state, &trw_byte_code, TEXT("\x02xy\x22\x43z\x63\x07\x82\x03\x00\xA2pq\xFF"),
                   TEXT("xy\0\0zzzxy\0xyp\0q\0"));
}

// Noise, runs, 16-bit numbers and copies from near and far.
static trw_bytes make_plain(trw_task *task, uint64_t *random, size_t size)
{
    uint8_t *plain = trw_allocate_raw(task, size);
    for (size_t at = 0, end; at < size; at = end) {
        end = at + 1 + random_below(random, 1U << random_below(random, 11));
        end = TRW_MIN(end, size);
        uint32_t kind = random_below(random, at ? 5 : 3);
        size_t distance = at ? 1 + random_below(random, (uint32_t)at) : 0;
        uint8_t byte = random_below(random, 2) ? 0 : (uint8_t)random_next(random);
        for (size_t i = at; i < end; i++) {
            uint8_t noise = kind == 2 && i % 2 ? 0 : (uint8_t)random_next(random);
            plain[i] = kind > 2 ? plain[i - distance] : kind == 1 ? byte : noise;
        }
    }
    return (trw_bytes){plain, size};
}

static trw_lzss any_lzss(uint64_t *random)
{
    uint32_t bits = random_next(random);
    uint8_t length_bits = (uint8_t)(3 + bits % 4);
    const uint8_t shifts[] = {0, 8, (uint8_t)(16 - length_bits)};
    return trw_lzss_codec((trw_lzss_layout){.is_big_endian = bits & 4,
                                            .flag_size = (uint8_t)(1 << random_below(random, 3)),
                                            .starts_at_top_flag = bits & 8,
                                            .literal_flag = bits & 16,
                                            .length_shift = shifts[random_below(random, 3)],
                                            .length_bits = length_bits,
                                            .shortest = bits & 32 ? 2 : 3,
                                            .is_ring = bits & 64,
                                            .origin = bits >> 7 & 1});
}

static void what_is_packed_unpacks_and_fills_its_place(void **state)
{
    uint64_t random = 1;
    unsigned exact = 0;
    for (unsigned turn = 0; turn < 60; turn++) {
        trw_task task = trw_task_begin(*state);
        trw_lzss lzss = turn % 6 ? any_lzss(&random) : trw_lzss_codec(WITH_RUNS);
        const trw_lz_codec *others[] = {&trw_refpack, &trw_lzo, &trw_byte_code};
        const trw_lz_codec *codec = turn % 6 < 3 ? &lzss.codec : others[turn % 3];
        trw_bytes plain =
            make_plain(&task, &random, turn < 6 || turn % 6 == 1 ? 70000 : 1 + turn * turn * 3);
        trw_bytes least = trw_lz_pack(&task, codec, plain, 0);
        assert_unpacks(&task, codec, least, plain);

        size_t room = least.size + (least.size < plain.size ? (plain.size - least.size) / 3 : 0);
        trw_bytes filled = trw_lz_pack(&task, codec, plain, room);
        assert_unpacks(&task, codec, filled, plain);
        assert_in_range(filled.size, least.size, room);
        exact += filled.size == room;
        trw_task_end(&task);
    }
    assert_in_range(exact, 54, 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        task_test(streams_worked_out_by_hand),
        task_test(what_is_packed_unpacks_and_fills_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
