// Whole jobs on a disk in memory. This program has one format more than Trowel: that of
// examples/somegame, which tests/CMakeLists.txt adds with one line in the list.

#include <string.h>

#include "base/memory_disk.h"
#include "exchange/png_out.h"
#include "job/names.h"
#include "job/open_session.h"
#include "support.h"
#include "tree/open.h"

#define RED_AND_GREEN BYTES('P', 'I', 'C', '0', 2, 0, 1, 0, 0x1F, 0x80, 0xE0, 0x03)
#define BLUE_AND_GREEN BYTES('P', 'I', 'C', '0', 2, 0, 1, 0, 0x00, 0xFC, 0xE0, 0x03)

static void put(trw_task *task, const char *path, trw_bytes bytes)
{
    bytes.data = trw_copy(task, bytes.data, bytes.size);
    if (!task->disk)
        task->disk = trw_memory_disk(task, NULL);
    assert_true(
        trw_memory_disk_put(task, (trw_disk *)task->disk, path, trw_memory_source(task, bytes)));
}

static trowel *open_game(trw_task *task)
{
    trowel *session = trw_session_on(task, "/game", NULL);
    assert_ok(task);
    return session;
}

static trw_bytes blue_and_green_png(trw_task *task)
{
    trw_color colors[] = {{0, 0, 255, 255}, {0, 255, 0, 255}};
    trw_bytes png;
    assert_true(trw_png_write(task, &(trw_picture){2, 1, .colors = colors}, 0, &png));
    return png;
}

static void assert_file(trw_task *task, const char *path, trw_bytes wanted)
{
    trw_bytes found = trw_disk_load(task, path);
    assert_ok(task);
    assert_int_equal(found.size, wanted.size);
    assert_memory_equal(found.data, wanted.data, wanted.size);
}

static void a_new_format_converts_and_packs(void **state)
{
    trw_task *task = *state;
    put(task, "/game/a.pic", RED_AND_GREEN);
    put(task, "/game/b.pic", RED_AND_GREEN);
    assert_int_equal(trowel_convert(open_game(task), "/work", NULL), TROWEL_OK);
    put(task, "/work/game/a.pic.png", blue_and_green_png(task));
    assert_int_equal(trowel_pack(open_game(task), "/work", "/mod", 0, NULL), TROWEL_OK);
    assert_file(task, "/mod/game/a.pic", BLUE_AND_GREEN);
    assert_int_equal(trw_disk_look(task, "/mod/game/b.pic").kind, TRW_DISK_MISSING);
    assert_file(task, "/game/a.pic", RED_AND_GREEN);
}

static void edits_may_come_from_memory(void **state)
{
    trw_task *task = *state;
    put(task, "/game/a.pic", RED_AND_GREEN);
    put(task, "/game/sound", BYTES(1, 2, 3));
    trw_bytes png = blue_and_green_png(task);
    const trowel_edit edits[] = {
        {"game/a.pic.png", png.data, png.size}, {"game/sound", "new", 3}, {"game/stray", "", 0}};
    trowel *session = open_game(task);
    assert_int_equal(trowel_pack_edits(session, edits, 3, "/mod", 0, NULL), TROWEL_REFUSED);
    assert_int_equal(trw_disk_look(task, "/mod").kind, TRW_DISK_MISSING);
    assert_int_equal(trowel_pack_edits(session, edits, 2, "/mod", 0, NULL), TROWEL_OK);
    assert_file(task, "/mod/game/a.pic", BLUE_AND_GREEN);
    assert_file(task, "/mod/game/sound", BYTES('n', 'e', 'w'));
}

static const char *random_name(trw_task *task, uint32_t *seed)
{
    static const char *const endings[] = {".png", ".glb", ".palette1", ".palette2", "~", ".pic"};
    const char *name = "a";
    for (unsigned i = 0; i < 3; i++) {
        *seed = *seed * 1664525 + 1013904223;
        size_t pick = (*seed >> 16) % (2 * TRW_COUNT(endings));
        name =
            pick < TRW_COUNT(endings) ? trw_format_text(task, "%s%s", name, endings[pick]) : name;
    }
    return name;
}

// Names such as "a" and "a.palette1" would collide as outputs, and are told apart by tildes.
static void each_output_name_leads_back_to_its_asset(void **state)
{
    for (uint32_t seed = 1; seed <= 40; seed++) {
        trw_task task = trw_task_begin(*state);
        uint32_t chance = seed;
        for (unsigned i = 0; i < 12; i++)
            put(&task, trw_format_text(&task, "/game/%s", random_name(&task, &chance)),
                RED_AND_GREEN);
        const trowel *session = open_game(&task);
        trw_task reading = trw_task_begin(&session->task);
        trw_nodes files = trw_node_children(&reading, session->inputs.items->node);
        for (size_t i = 0; i < 3 * files.count; i++) {
            const trw_node *asset = trw_node_asset(&reading, files.items[i / 3]);
            trw_named_node named = trw_name_node(&reading, session, asset);
            const char *name = trw_output_name(&reading, &named, (uint32_t)(i % 3));
            trw_output_match found = trw_asset_for_output(&reading, session, name);
            if (found.asset != asset || found.palette != i % 3 || found.is_near)
                fail_msg("with seed %u, %s does not lead back to %s", seed, name, named.path);
        }
        trw_task_end(&reading);
        trw_task_end(&task);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        task_test(a_new_format_converts_and_packs),
        task_test(edits_may_come_from_memory),
        task_test(each_output_name_leads_back_to_its_asset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
