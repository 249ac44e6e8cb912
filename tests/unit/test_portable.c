// What Trowel does for itself because C libraries lack it, or differ in it.

#include <string.h>

#include "base/path.h"
#include "base/sort.h"
#include "base/text.h"
#include "support.h"

typedef struct keyed {
    uint32_t key, place;
} keyed;

static int compare_keys(const void *a, const void *b)
{
    return (int)((const keyed *)a)->key - (int)((const keyed *)b)->key;
}

static void equal_items_keep_their_order(void **state)
{
    uint64_t random = 1;
    for (uint32_t count = 1; count < 50000; count = 3 * count + 1) {
        keyed *items = trw_new(*state, keyed, count);
        for (uint32_t i = 0; i < count; i++)
            items[i] = (keyed){random_below(&random, count / 4 + 1), i};
        const keyed *before = trw_copy(*state, items, count * sizeof *items);
        trw_sort(items, count, sizeof *items, compare_keys);
        TRW_LIST(keyed) list = {items, count, count};
        assert_int_equal(trw_first_from(&list, key, UINT64_MAX), count);
        for (uint32_t i = 0; i < count; i++) {
            int order = i ? compare_keys(&items[i - 1], &items[i]) : -1;
            assert_true(order < 0 || (order == 0 && items[i - 1].place < items[i].place));
            assert_int_equal(before[items[i].place].key, items[i].key);
            if (order < 0)
                assert_int_equal(trw_first_from(&list, key, items[i].key), i);
        }
    }
}

static void globs_match_as_a_shell_does(void **state)
{
    (void)state;
    static const char *const matching[][2] = {
        {"*.tim", "a/B.TIM"}, {"a*b*c", "abcbc"}, {"**", ""},       {"?", "\xE5\x9C\xB0"},
        {"[a-c]x", "BX"},     {"[!a-c]", "d"},    {"[]a]", "]"},    {"[a-]", "-"},
        {"a[b", "a[b"},       {"[[]1]", "[1]"},   {"a\\*", "a\\b"},
    };
    static const char *const others[][2] = {
        {"*.tim", "a.tim2"},
        {"?", ""},
        {"??", "\xE5\x9C\xB0"},
        {"[^a-c]", "B"},
        {"", "a"},
        {"*a*a*a*a*a*a*a*a*a*a*a*a*b",
         "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"},
    };
    for (size_t i = 0; i < TRW_COUNT(matching); i++)
        assert_true(trw_glob_matches(matching[i][0], matching[i][1]));
    for (size_t i = 0; i < TRW_COUNT(others); i++)
        assert_false(trw_glob_matches(others[i][0], others[i][1]));
    assert_string_equal(trw_find_ignoring_case("a bOOt b", "BOOT"), "bOOt b");
    assert_null(trw_find_ignoring_case("boo", "BOOT"));
}

static void paths_come_apart(void **state)
{
    static const char *const cases[][4] = {
        // The path, its folder, its name, and what it is from /here.
        {"a", ".", "a", "/here/a"},
        {"/a", "/", "a", "/a"},
        {"/", "/", "", "/"},
        {"a//b/../c", "a//b/..", "c", "/here/a/c"},
        {"../../a/./", "../../a/.", "", "/a"},
    };
    for (size_t i = 0; i < TRW_COUNT(cases); i++) {
        assert_string_equal(trw_path_folder(*state, cases[i][0]), cases[i][1]);
        assert_string_equal(trw_path_name(cases[i][0]), cases[i][2]);
        assert_string_equal(trw_path_absolute(*state, "/here", cases[i][0]), cases[i][3]);
    }
}

static void each_shell_gets_its_own_quotes(void **state)
{
    const char *name = "-it's \xE2\x80\x99 $5 %A%";
    assert_string_equal(trw_word_for_shell(*state, name, TRW_SHELL_POSIX),
                        "'./-it'\\''s \xE2\x80\x99 $5 %A%'");
    assert_string_equal(trw_word_for_shell(*state, name, TRW_SHELL_POWERSHELL),
                        "'./-it''s \xE2\x80\x99\xE2\x80\x99 $5 %A%'");
    assert_string_equal(trw_word_for_shell(*state, name, TRW_SHELL_CMD),
                        "\"./-it's \xE2\x80\x99 $5 \"^%\"A\"^%\"\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        task_test(equal_items_keep_their_order),
        cmocka_unit_test(globs_match_as_a_shell_does),
        task_test(paths_come_apart),
        task_test(each_shell_gets_its_own_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
