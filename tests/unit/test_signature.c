// The vector seekers against their scalar twin, which comes last.

#include "art.h"
#include "scan/signature.h"
#include "support.h"

enum { SIZE = 64 * TRW_SEEK_STEP };

static void finds_a_word_at_any_offset(void **state)
{
    (void)state;
    trw_signatures set = {0};
    trw_signatures_add(&set, (trw_signature){0x68000000, 0xE8003C00});
    uint8_t data[2 * TRW_SEEK_STEP + 3] = {[3] = 0x68, [66] = 0x7D, [70] = 0xE8, [130] = 0x6C};
    for (trw_signature_search *const *seek = trw_seekers(); *seek; seek++) {
        uint32_t hits[2 * TRW_SEEK_STEP];
        assert_int_equal((*seek)(&set, data, TRW_COUNT(hits), hits), 3);
        assert_memory_equal(hits, ((uint32_t[]){0, 63, 127}), 3 * sizeof *hits);
    }
}

static void all_seekers_agree(void **state)
{
    (void)state;
    static uint8_t data[SIZE + 3];
    static uint32_t wanted[SIZE];
    static uint32_t hits[SIZE];
    uint64_t random = 1;
    trw_signatures set = {0};
    while (set.count < TRW_MAX_SIGNATURES) {
        uint32_t mask = random_next(&random);
        mask &= random_next(&random) | 0x80000001;
        trw_signatures_add(&set, (trw_signature){random_next(&random) & mask, mask});
        random_fill(&random, data, sizeof data);
        trw_signature_search *const *scalar = trw_seekers();
        while (scalar[1])
            scalar++;
        size_t count = (*scalar)(&set, data, SIZE, wanted);
        assert_true(count > 0 || set.count < TRW_MAX_SIGNATURES);
        for (trw_signature_search *const *seek = trw_seekers(); seek != scalar; seek++) {
            assert_int_equal((*seek)(&set, data, SIZE, hits), count);
            assert_memory_equal(hits, wanted, count * sizeof *hits);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_word_at_any_offset),
        cmocka_unit_test(all_seekers_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
