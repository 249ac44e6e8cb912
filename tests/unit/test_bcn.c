#include <stdlib.h>
#include <string.h>

#include "codec/bcn.h"
#include "support.h"

static void decode_block(trw_bcn kind, const uint8_t *block, trw_color *colors)
{
    trw_bcn_decode_row(kind, block, 1, colors, TRW_BCN_SIDE);
}

static void bc3_has_eight_alphas_or_six(void **state)
{
    (void)state;
    // The choices are 0 to 7 in order.
    static const uint8_t blocks[][16] = {{70, 0, 0x88, 0xC6, 0xFA}, {0, 50, 0x88, 0xC6, 0xFA}};
    static const uint8_t alphas[][8] = {{70, 0, 60, 50, 40, 30, 20, 10},
                                        {0, 50, 10, 20, 30, 40, 0, 255}};
    for (size_t k = 0; k < TRW_COUNT(blocks); k++) {
        trw_color colors[TRW_BCN_PIXELS];
        decode_block(TRW_BC3, blocks[k], colors);
        for (size_t i = 0; i < 8; i++)
            assert_int_equal(colors[i].alpha, alphas[k][i]);
    }
}

static void the_vector_code_agrees_with_the_plain(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (unsigned i = 0; i < 3 * 65536; i++) {
        trw_bcn kind = (trw_bcn)(i >> 16);
        uint8_t block[16];
        random_fill(&random, block, sizeof block);
        block[0] = (uint8_t)i; // every pair of alphas
        block[1] = (uint8_t)(i >> 8);
        if (i % 64 == 0)
            memcpy(block + 2, block, 2); // BC1 with equal ends
        trw_color plain[TRW_BCN_PIXELS];
        trw_color fast[TRW_BCN_PIXELS];
        decode_block(kind, block, plain);
        trw_bcn_row_decoder *with_vectors = trw_bcn_vector_decoder(kind);
        (with_vectors ? with_vectors : trw_bcn_decode_row)(kind, block, 1, fast, TRW_BCN_SIDE);
        assert_memory_equal(plain, fast, sizeof plain);
    }
}

static void a_block_that_shows_its_colours_already_keeps_its_bytes(void **state)
{
    (void)state;
    uint64_t random = 2;
    for (unsigned i = 0; i < 3000; i++) {
        uint8_t old[16];
        uint8_t block[16];
        trw_color colors[TRW_BCN_PIXELS];
        random_fill(&random, old, sizeof old);
        memcpy(block, old, sizeof block);
        decode_block(i % 3, block, colors);
        trw_bcn_update(i % 3, colors, block);
        assert_memory_equal(block, old, sizeof block);
    }
}

static void smooth_blocks_come_back_closely_with_their_holes(void **state)
{
    (void)state;
    uint64_t random = 3;
    for (unsigned i = 0; i < 3000; i++) {
        trw_bcn kind = i % 3;
        uint8_t start[4];
        uint8_t block[16] = {0};
        trw_color colors[TRW_BCN_PIXELS];
        trw_color stored[TRW_BCN_PIXELS];
        random_fill(&random, start, sizeof start);
        for (size_t k = 0; k < TRW_BCN_PIXELS; k++) {
            colors[k] = (trw_color){(uint8_t)(start[0] / 2 + k), (uint8_t)(start[1] / 2 + k),
                                    start[2], (uint8_t)(start[3] / 2 + k)};
            if (kind == TRW_BC1)
                colors[k].alpha = i % 2 && random_below(&random, 3) == 0 ? 0 : 255;
        }
        trw_bcn_update(kind, colors, block);
        decode_block(kind, block, stored);
        for (size_t k = 0; k < TRW_BCN_PIXELS; k++) {
            assert_in_range(abs(stored[k].alpha - colors[k].alpha), 0, kind == TRW_BC1 ? 0 : 8);
            if (kind == TRW_BC1 && colors[k].alpha == 0)
                continue;
            assert_in_range(abs(stored[k].red - colors[k].red), 0, 10);
            assert_in_range(abs(stored[k].green - colors[k].green), 0, 10);
            assert_in_range(abs(stored[k].blue - colors[k].blue), 0, 10);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bc3_has_eight_alphas_or_six),
        cmocka_unit_test(the_vector_code_agrees_with_the_plain),
        cmocka_unit_test(a_block_that_shows_its_colours_already_keeps_its_bytes),
        cmocka_unit_test(smooth_blocks_come_back_closely_with_their_holes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
