// The sampler only adds and wraps. Here it is held against the formula, pixel by pixel.

#include <string.h>

#include "format/lemmings/sampler.h"
#include "support.h"

static int64_t texel_along(int32_t origin, int32_t scale, int64_t distance, int64_t size)
{
    int64_t place = origin + distance * scale;
    int64_t floor = place / 256 - (place % 256 < 0);
    return (floor % size + size) % size;
}

static uint8_t by_formula(const trw_terrain_piece *piece, int64_t x, int64_t y, uint8_t before)
{
    if (x < piece->left || x > piece->right || y < piece->top || y > piece->bottom)
        return before;
    const trw_texels *texture = &piece->texture;
    int64_t distances[] = {x - piece->left, y - piece->top};
    bool swaps = piece->flags & 8;
    int64_t n = texel_along(piece->origin_y, piece->scale_y, distances[!swaps], texture->height) *
                    texture->width +
                texel_along(piece->origin_x, piece->scale_x, distances[swaps], texture->width);
    uint8_t ink = piece->map[!texture->has_nibbles ? texture->data[n]
                             : n % 2               ? texture->data[n / 2] >> 4
                                                   : texture->data[n / 2] & 15];
    if (ink == 0 || (piece->flags & 2 && (piece->flags & 4 ? before != 0 : before == 0)))
        return before;
    return piece->flags & 1 ? 0 : ink;
}

static int32_t any_number(uint64_t *random, int32_t usual)
{
    static const int32_t edges[] = {0, 1, -1, 128, -256, INT32_MAX, INT32_MIN};
    switch (random_below(random, 6)) {
    case 0:
        return edges[random_below(random, TRW_COUNT(edges))];
    case 1:
        return (int32_t)random_next(random);
    case 2:
        return (int32_t)random_below(random, 8193) - 4096;
    default:
        return usual;
    }
}

static trw_terrain_piece any_piece(trw_task *task, uint64_t *random, const trw_picture *canvas)
{
    trw_terrain_piece piece = {.flags = random_below(random, 16)};
    piece.left = random_below(random, 8) ? (int64_t)random_below(random, 24) - 12 : INT32_MIN;
    piece.top = random_below(random, 8) ? (int64_t)random_below(random, 12) - 6 : -2000000000;
    piece.right = random_below(random, 8) ? random_below(random, canvas->width + 4) : INT32_MAX;
    piece.bottom = random_below(random, 8) ? random_below(random, canvas->height + 4) : INT32_MAX;
    piece.origin_x = any_number(random, 0);
    piece.origin_y = any_number(random, 0);
    piece.scale_x = any_number(random, 256);
    piece.scale_y = any_number(random, 256);
    trw_texels *texture = &piece.texture;
    texture->width = 1 + random_below(random, 70);
    texture->height = 1 + random_below(random, 20);
    texture->has_nibbles = random_below(random, 3) > 0;
    size_t size =
        ((size_t)texture->width * texture->height + texture->has_nibbles) >> texture->has_nibbles;
    uint8_t *map = trw_new(task, uint8_t, 256 + size);
    random_fill(random, map, 256 + size);
    for (size_t i = 0; i < 256; i++)
        map[i] = map[i] % 5 ? map[i] : 0;
    piece.map = map;
    texture->data = map + 256;
    return piece;
}

static void random_pieces_follow_the_formula(void **state)
{
    uint64_t random = 6;
    size_t changed = 0;
    for (int trial = 0; trial < 3000; trial++) {
        trw_task task = trw_task_begin(*state);
        trw_picture canvas;
        uint32_t width = 1 + random_below(&random, trial % 100 ? 48 : 5000);
        assert_true(
            trw_picture_make_indexed(&task, &canvas, width, 1 + random_below(&random, 24), 256, 1));
        size_t count = trw_pixel_count(&canvas);
        for (size_t i = 0; i < count; i++)
            canvas.indices[i] = (uint8_t)(random_below(&random, 2) * 200);
        const uint8_t *before = trw_copy(&task, canvas.indices, count);
        trw_terrain_piece piece = any_piece(&task, &random, &canvas);
        trw_draw_piece(&canvas, &piece);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(canvas.indices[i], by_formula(&piece, (int64_t)(i % width),
                                                           (int64_t)(i / width), before[i]));
            changed += canvas.indices[i] != before[i];
        }
        trw_task_end(&task);
    }
    assert_true(changed > 100000);
}

static void columns_worked_out_by_hand(void **state)
{
    (void)state;
    static const struct {
        int32_t origin, scale;
        const char *columns;
    } cases[] = {{0, 256, "0123401"},     {0, 128, "0011223"},  {0, -256, "0432104"},
                 {1024, -256, "4321043"}, {0, -128, "0443322"}, {-1, 85, "4000111"},
                 {600, 0, "2222222"}};
    for (size_t i = 0; i < TRW_COUNT(cases); i++) {
        uint8_t row[8] = {0};
        trw_draw_piece(
            &(trw_picture){7, 1, .indices = row},
            &(trw_terrain_piece){.right = 6,
                                 .origin_x = cases[i].origin,
                                 .scale_x = cases[i].scale,
                                 .texture = {(const uint8_t[]){0x10, 0x32, 0x04}, 5, 1, true},
                                 .map = (const uint8_t *)"01234"});
        assert_string_equal((const char *)row, cases[i].columns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {task_test(random_pieces_follow_the_formula),
                                       task_test(columns_worked_out_by_hand)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
