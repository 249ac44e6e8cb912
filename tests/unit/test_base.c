// The reader, sources, names and JSON.

#include "base/json.h"
#include "base/map.h"
#include "base/reader.h"
#include "base/text.h"
#include "support.h"

static void numbers_are_read_in_either_byte_order(void **state)
{
    trw_reader reader =
        trw_reader_of(*state, BYTES(1, 2, 0xFE, 0xFF, 0x3F, 0xC0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2));
    assert_int_equal(trw_read_u16(&reader, "a"), 0x0201);
    assert_int_equal(trw_read_s16(&reader, "b"), -2);
    reader.big_endian = true;
    assert_true(trw_read_f32(&reader, "c") == 1.5F);
    assert_int_equal(trw_read_u64(&reader, "d"), 0x100000002);
    assert_ok(*state);
}

static void the_first_failure_sticks_with_its_field_and_offset(void **state)
{
    trw_reader file = trw_reader_of(*state, BYTES(9, 9, 9, 9, 9, 9, 9));
    trw_reader batch = trw_reader_from(&file, 4, "batches");
    trw_reader_label(&batch, "batch", 3);
    assert_int_equal(trw_read_u32(&batch, "count"), 0);
    assert_int_equal(trw_read_u8(&file, "a byte that is there"), 0);
    assert_null(trw_allocate(*state, 1, 1));
    assert_failure(*state, TROWEL_BROKEN,
                   "batch 3: count at 0x4 (4 bytes) runs past the end at 0x7");
}

static void sizes_cannot_wrap_around(void **state)
{
    trw_reader reader = trw_reader_of(*state, BYTES(0xFF, 0xFF, 0xFF, 0xFF, 0));
    assert_null(trw_read_array(&reader, (uint64_t)1 << 62, 4, "items"));
    assert_failure(*state, TROWEL_BROKEN, "items");
    assert_int_equal(trw_reader_table(&reader, UINT64_MAX, 2, 1, "table").size, 0);
    assert_failure(*state, TROWEL_BROKEN, "table");
    assert_int_equal(trw_read_count(&reader, 1, "count"), 0);
    assert_failure(*state, TROWEL_BROKEN, "4294967295 cannot fit in the 1 bytes");
    assert_null(trw_allocate(*state, (uint64_t)1 << 62, 4));
    assert_failure(*state, TROWEL_OVER_LIMIT, "--max-memory");
}

static void text_needs_its_end(void **state)
{
    trw_reader reader = trw_reader_of(*state, BYTES('a', 0, 'b', 'c'));
    assert_string_equal(trw_read_c_string(&reader, "first"), "a");
    assert_string_equal(trw_read_c_string(&reader, "second"), "");
    assert_failure(*state, TROWEL_BROKEN, "second at 0x2");
}

static void joined_ranges_read_as_their_concatenation(void **state)
{
    trw_task *task = *state;
    uint64_t seed = 1;
    uint8_t bytes[64];
    random_fill(&seed, bytes, sizeof bytes);
    const trw_source *whole = trw_memory_source(task, (trw_bytes){bytes, sizeof bytes});
    for (int round = 0; round < 200; round++) {
        trw_range ranges[6];
        trw_buffer expected = {.task = task};
        for (size_t i = 0; i < TRW_COUNT(ranges); i++) {
            ranges[i] = (trw_range){whole, random_below(&seed, 56), random_below(&seed, 8) + !i};
            trw_put(&expected, bytes + ranges[i].offset, (size_t)ranges[i].size);
        }
        const trw_source *joined = trw_join(task, ranges, TRW_COUNT(ranges));
        uint32_t start = random_below(&seed, (uint32_t)expected.size);
        size_t size = expected.size - start;
        const trw_source *slice = trw_slice(task, joined, start, size);
        assert_memory_equal(trw_source_load(task, slice, 0, size), expected.data + start, size);
        assert_null(trw_source_load(task, slice, 1, size));
        assert_failure(task, TROWEL_BROKEN, "past the end");
    }
}

static void names_become_safe_on_every_system(void **state)
{
    static const char *const cases[][2] = {
        {"pl0010.dat", "pl0010.dat"},
        {"..", "__"},
        {"", "_"},
        {"a/b\\c:d", "a_b_c_d"},
        {"nul.tim", "_nul.tim"},
        {"COM1", "_COM1"},
        {"COMA", "COMA"},
        {"end. ", "end__"},
        {"\xE5\x9C\xB0", "\xE5\x9C\xB0"},
        {"\x92n", "%92n"},
        {"\xC0\xAF", "%C0%AF"},
        {"\xED\xA0\x80", "%ED%A0%80"},
        {"\xC2\x9B", "%C2%9B"},
        {"a\nb", "a%0Ab"},
    };
    for (size_t i = 0; i < TRW_COUNT(cases); i++)
        assert_string_equal(trw_file_name(*state, cases[i][0]), cases[i][1]);
}

static void a_safe_name_stays_as_it_is(void **state)
{
    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        char text[300] = "";
        random_fill(&seed, (uint8_t *)text, random_below(&seed, sizeof text));
        const char *name = trw_file_name(*state, text);
        assert_in_range(strlen(name), 1, 201);
        assert_ptr_equal(trw_file_name(*state, name), name);
    }
}

static void json_escapes_text_and_keeps_every_digit(void **state)
{
    trw_buffer json = {.task = *state};
    trw_json_open_object(&json, NULL);
    trw_json_text(&json, "a\"", "\\\x1b{");
    trw_json_floats(&json, "b", (float[]){0.1F, -2, 1.0F / 0.0F}, 3);
    trw_json_integer(&json, "c", UINT64_MAX);
    trw_json_close_object(&json);
    assert_string_equal(
        trw_buffer_text(&json),
        "{\"a\\\"\":\"\\\\%1B{\",\"b\":[0.100000001,-2,null],\"c\":18446744073709551615}");
}

static void json_floats_are_those_of_printf(void **state)
{
    // A prime step, through every size from 1e-5 to 1e10
    for (uint32_t bits = 0x37000000; bits < 0x50000000; bits += 9973) {
        float value = trw_float_from_bits(bits >> bits % 24 << bits % 24 | bits << 31);
        trw_buffer json = {.task = *state};
        trw_json_float(&json, NULL, value);
        assert_string_equal(trw_buffer_text(&json), trw_format_text(*state, "%.9g", (double)value));
    }
}

static void a_map_keeps_every_key_as_it_grows(void **state)
{
    trw_map map = {0};
    for (size_t i = 0; i < 5000; i++)
        assert_int_equal(trw_map_add(*state, &map, (uint64_t)i << 32, i), i);
    for (size_t i = 0; i < 5000; i++)
        assert_int_equal(trw_map_add(*state, &map, (uint64_t)i << 32, 0), i);
    assert_int_equal(trw_map_get(&map, 1), TRW_ABSENT);
}

static void a_failure_among_endless_warnings_is_not_lost(void **state)
{
    trw_task *task = *state;
    trw_task child = trw_task_begin(task);
    for (int i = 0; i < 100; i++)
        trw_warn(&child, "warning %d", i);
    trw_set_failure(&child, TROWEL_BROKEN, "late");
    assert_true(trw_report_and_continue(&child) && trw_task_join(task, &child));
    assert_int_equal(task->note_count, 101);
    assert_int_equal(task->unlisted_status, TROWEL_BROKEN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        task_test(numbers_are_read_in_either_byte_order),
        task_test(the_first_failure_sticks_with_its_field_and_offset),
        task_test(sizes_cannot_wrap_around),
        task_test(text_needs_its_end),
        task_test(joined_ranges_read_as_their_concatenation),
        task_test(names_become_safe_on_every_system),
        task_test(a_safe_name_stays_as_it_is),
        task_test(json_escapes_text_and_keeps_every_digit),
        task_test(json_floats_are_those_of_printf),
        task_test(a_map_keeps_every_key_as_it_grows),
        task_test(a_failure_among_endless_warnings_is_not_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
