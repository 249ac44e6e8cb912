// EDC and ECC, against values that reproduce real discs.

#include <string.h>

#include "codec/cd_sector.h"
#include "support.h"

static void make_sector(uint8_t sector[TRW_CD_RAW_SIZE], uint8_t submode, unsigned step)
{
    memset(sector, 0, TRW_CD_RAW_SIZE);
    trw_cd_set_header(sector, 16, 2);
    sector[18] = sector[22] = submode;
    for (unsigned i = 0; i < TRW_CD_DATA_SIZE; i++)
        sector[24 + i] = (uint8_t)(i * step);
    trw_cd_set_checksums(sector);
}

static void known_sectors(void **state)
{
    (void)state;
    uint8_t sector[TRW_CD_RAW_SIZE];
    make_sector(sector, TRW_CD_SUBMODE_DATA, 0);
    assert_memory_equal(sector + 10, "\xFF\x00\x00\x02\x16\x02", 6);
    assert_memory_equal(sector + 2072, "\x0B\x88\x81\x94", 4);
    make_sector(sector, TRW_CD_SUBMODE_DATA, 1);
    assert_memory_equal(sector + 2072, "\xE9\x0C\xD0\x59\x59\xFF\x7F\xD9", 8);
    assert_memory_equal(sector + 2248, "\x13\xFD\x68\xAA", 4);
    make_sector(sector, TRW_CD_SUBMODE_FORM_2, 0);
    assert_memory_equal(sector + 2348, "\x3F\x13\xB0\xBE", 4);
}

static void any_changed_bit_breaks_the_checksum(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        uint8_t sector[TRW_CD_RAW_SIZE] = {0};
        trw_cd_set_header(sector, random_below(&seed, 300000), (uint8_t)(1 + round % 2));
        random_fill(&seed, sector + 24, 2040);
        trw_cd_set_checksums(sector);
        assert_true(trw_cd_checksum_holds(sector));
        sector[24 + random_below(&seed, 2040)] ^= (uint8_t)(1U << random_below(&seed, 8));
        assert_false(trw_cd_checksum_holds(sector));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_sectors),
        cmocka_unit_test(any_changed_bit_breaks_the_checksum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
