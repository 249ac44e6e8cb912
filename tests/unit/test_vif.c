// The VIF and DMA interpreter, against values worked out by hand.

#include "base/buffer.h"
#include "codec/vif.h"
#include "support.h"

#define WORDS(task, ...)                                                                           \
    words(task, (const uint32_t[]){__VA_ARGS__}, TRW_COUNT(((const uint32_t[]){__VA_ARGS__})))
#define assert_row(row, ...)                                                                       \
    assert_memory_equal((row).lanes, ((const uint32_t[]){__VA_ARGS__}), sizeof(trw_quadword))

static trw_bytes words(trw_task *task, const uint32_t *values, size_t count)
{
    trw_buffer out = {.task = task};
    for (size_t i = 0; i < count; i++)
        trw_put_u32(&out, values[i]);
    return trw_buffer_bytes(&out);
}

typedef struct outcome {
    trw_vif vif;
    trw_vif_command last;
    trw_quadword rows[TRW_VIF_MAX_ROWS];
} outcome;

static outcome run(trw_task *task, trw_bytes bytes)
{
    outcome result = {.vif = TRW_VIF_AT_RESET};
    trw_reader packet = trw_reader_of(task, bytes);
    while (trw_reader_left(&packet) > 0 && trw_vif_read(&packet, &result.vif, &result.last)) {
        if (result.last.code == TRW_VIF_UNPACK)
            trw_vif_unpack(&result.vif, &result.last, result.rows);
    }
    return result;
}

static void widens_each_type(void **state)
{
    trw_task *task = *state;
    assert_row(run(task, WORDS(task, 0x6C010000, 1, 2, 3, 4)).rows[0], 1, 2, 3, 4);
    assert_row(run(task, WORDS(task, 0x69010000, 0xFFFE0001, 3)).rows[0], 1, 0xFFFFFFFE, 3, 0);
    assert_row(run(task, WORDS(task, 0x65014000, 0xFFFE0001)).rows[0], 1, 0xFFFE, 0, 0);
    assert_row(run(task, WORDS(task, 0x6A020000, 0x04030201, 0x8005)).rows[1], 4, 5, 0xFFFFFF80, 0);
    assert_row(run(task, WORDS(task, 0xE2024000, 0x8001)).rows[1], 0x80, 0x80, 0x80, 0x80);
    assert_row(run(task, WORDS(task, 0x6F010000, 0x8C41)).rows[0], 8, 16, 24, 128);
    assert_ok(task);
}

static void skips_and_fills(void **state)
{
    trw_task *task = *state;
    outcome skipped = run(task, WORDS(task, 0x01000205, 0x620383FE, 0));
    assert_true(skipped.last.is_relative);
    assert_int_equal(skipped.last.address, 0x3FE);
    assert_int_equal(skipped.last.data_count, 3);

    // Of each three rows one is data, one is ROW and one is the third of COL.
    outcome filled = run(task, WORDS(task, 0x01000301, 0x20000000, 0x00AA5500, 0x30000000, 1, 2, 3,
                                     4, 0x31000000, 5, 6, 7, 8, 0x70040000, 20, 21));
    assert_ok(task);
    assert_row(filled.rows[0], 20, 20, 20, 20);
    assert_row(filled.rows[1], 1, 2, 3, 4);
    assert_row(filled.rows[2], 7, 7, 7, 7);
    assert_row(filled.rows[3], 21, 21, 21, 21);
}

static void adds_the_row(void **state)
{
    trw_task *task = *state;
    outcome added = run(task, WORDS(task, 0x30000000, 10, 20, 30, 40, 0x05000001, 0x20000000,
                                    0xC4C4C4C4, 0x7E020000, 0x01010101, 0x02FF0202));
    assert_row(added.rows[1], 12, 20, 29, 0);
    assert_int_equal(trw_vif_origin_of(&added.vif, &added.last, 1, 3), TRW_VIF_KEPT);
    outcome summed =
        run(task, WORDS(task, 0x30000000, 10, 20, 30, 40, 0x05000002, 0x66020000, 0xFF030201));
    assert_row(summed.rows[1], 14, 21, 0, 0);
    assert_row(summed.vif.row, 14, 21, 30, 40);
}

static void sizes_every_command(void **state)
{
    (void)state;
    const uint32_t sizes[][2] = {{0x4A030000, 24},      {0x4A000000, 2048}, {0x50000002, 32},
                                 {0x51000000, 1 << 20}, {0x6C000000, 4096}, {0x6A030000, 12},
                                 {0x6F030000, 8},       {0x14000000, 0},    {0x97000000, 0}};
    for (size_t i = 0; i < TRW_COUNT(sizes); i++) {
        trw_vif_command command;
        assert_true(trw_vif_decode(&TRW_VIF_AT_RESET, sizes[i][0], &command));
        assert_int_equal(command.size, sizes[i][1]);
    }
}

static void names_a_fault(void **state)
{
    trw_task *task = *state;
    run(task, WORDS(task, 0, 0x6301C002, 0));
    assert_failure(task, TROWEL_BROKEN, "0x63 is no VIF command");
    run(task, WORDS(task, 0x12000000));
    assert_failure(task, TROWEL_BROKEN, "0x12 is no VIF command");
    run(task, WORDS(task, 0x68020000, 1, 2, 3));
    assert_failure(task, TROWEL_BROKEN, "UNPACK");
}

static void decodes_a_tag(void **state)
{
    trw_dma_tag tag = trw_dma_tag_at(WORDS(*state, 0x30000003, 0x20000040).data);
    assert_int_equal(tag.kind, TRW_DMA_REF);
    assert_int_equal(tag.size, 48);
    assert_true(tag.is_plain);
    assert_int_equal(trw_dma_resolve(TRW_DMA_IN_RAM, tag.address), 0x40);
    assert_int_equal(trw_dma_resolve((trw_dma_addressing){5, TRW_QUADWORD, 0xFF}, tag.address),
                     0x405);
    assert_false(trw_dma_tag_at(WORDS(*state, 0xB0000003, 0).data).is_plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        task_test(widens_each_type),    task_test(skips_and_fills), task_test(adds_the_row),
        task_test(sizes_every_command), task_test(names_a_fault),   task_test(decodes_a_tag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
