// One set of promises, kept by the system's disk and by the one in memory.

#include <stdlib.h>
#include <string.h>

#include "base/memory_disk.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/scratch.h"
#include "base/temp_file.h"
#include "support.h"

static const char *folder; // empty when a test begins

static const char *at(trw_task *task, const char *name)
{
    return trw_path_join(task, folder, name);
}

static void save(trw_task *task, const char *name, const char *text)
{
    trw_temp_file *file = trw_temp_file_begin(task, at(task, name));
    assert_ok(task);
    assert_true(trw_temp_file_write(task, file, text, strlen(text)));
    assert_true(trw_temp_file_publish(task, file));
}

static const char *text_of(trw_task *task, const trw_source *source)
{
    const uint8_t *bytes = source ? trw_source_load(task, source, 0, source->size) : NULL;
    return bytes ? trw_copy_text(task, (const char *)bytes, (size_t)source->size) : "";
}

static const char *load(trw_task *task, const char *name)
{
    return text_of(task, trw_disk_open(task, at(task, name)));
}

static const char *listing(trw_task *task)
{
    trw_disk_items items = {0};
    assert_true(trw_disk_list(task, folder, &items));
    const char *names = "";
    for (size_t i = 0; i < items.count; i++)
        names = trw_format_text(task, "%s%s%s ", names, items.items[i].name,
                                items.items[i].kind == TRW_DISK_FOLDER ? "/" : "");
    return names;
}

static void files_appear_whole_or_not_at_all(void **state)
{
    trw_task *task = *state;
    save(task, "b/c/deep", "deep");
    save(task, "a", "old");
    trw_task writer = trw_task_begin(task);
    trw_temp_file *lost = trw_temp_file_begin(&writer, at(task, "lost"));
    trw_temp_file *file = trw_temp_file_begin(&writer, at(task, "a"));
    trw_temp_file_make_durable(file);
    assert_true(trw_is_temporary_name(trw_path_name(trw_temp_file_path(lost))));
    assert_true(trw_temp_file_write(&writer, file, "new", 3));
    assert_true(trw_temp_file_write(&writer, file, "er", 2));
    assert_string_equal(text_of(task, trw_temp_file_close(&writer, file)), "newer");
    assert_string_equal(load(task, "a"), "old");
    assert_true(trw_temp_file_publish(&writer, file));
    trw_task_end(&writer);
    assert_string_equal(load(task, "a"), "newer");
    assert_string_equal(load(task, "b/./c/../c/deep"), "deep");
    assert_string_equal(listing(task), "a b/ ");

    assert_null(trw_temp_file_begin(task, at(task, "b")));
    assert_failure(task, TROWEL_SYSTEM, "Is a directory");
    assert_null(trw_disk_open(task, at(task, "b")));
    assert_failure(task, TROWEL_SYSTEM, "is not a file");
}

static void a_file_that_we_read_can_be_replaced(void **state)
{
    trw_task *task = *state;
    enum { SIZE = 100000 }; // too large to be read at once
    save(task, "a", memset(trw_new(task, char, SIZE + 1), 'x', SIZE));
    trw_task reader = trw_task_begin(task);
    const trw_source *old = trw_disk_open(&reader, at(task, "a"));
    save(task, "a", "new");
    assert_int_equal(strspn(text_of(task, old), "x"), SIZE);
    trw_task_end(&reader);
    assert_string_equal(load(task, "a"), "new");
    assert_string_equal(listing(task), "a ");
}

static void long_names_and_stale_parts_are_no_obstacle(void **state)
{
    trw_task *task = *state;
    const char *name = "";
    for (int i = 0; i < 85; i++)
        name = trw_format_text(task, "%s\xE5\x9C\xB0", name);
    save(task, name, "long");
    assert_string_equal(load(task, name), "long");

    trw_task writer = trw_task_begin(task);
    const char *taken = trw_temp_file_path(trw_temp_file_begin(&writer, at(task, "a")));
    unsigned long long serial = strtoull(strrchr(taken, '-') + 1, NULL, 10);
    trw_task_end(&writer);
    const char *stale = trw_format_text(task, "a.%u-%llu.part", trw_process_id(), serial + 2);
    save(task, stale, "stale");
    save(task, "a", "new");
    assert_string_equal(load(task, stale), "stale");
    assert_false(trw_is_temporary_name("video.part") || trw_is_temporary_name("a.1-.part"));
}

static void a_closed_file_notices_a_change(void **state)
{
    trw_task *task = *state;
    save(task, "a", "four");
    const trw_source *source = trw_disk_open_later(task, at(task, "a"), 4);
    assert_string_equal(text_of(task, source), "four");
    save(task, "a", "longer");
    text_of(task, source);
    assert_failure(task, TROWEL_SYSTEM, "has changed");
}

static void only_empty_folders_are_removed(void **state)
{
    trw_task *task = *state;
    save(task, "a/b", "");
    assert_false(trw_disk_remove_empty_folder(task, at(task, "a")));
    assert_true(trw_disk_remove(task, at(task, "a/b")) && trw_disk_remove(task, at(task, "a/b")));
    assert_true(trw_disk_remove_empty_folder(task, at(task, "a")));
    assert_string_equal(listing(task), "");
}

static void a_listing_agrees_with_a_look(void **state)
{
    trw_task *task = *state;
    save(task, "a", "one");
    save(task, "b/c", "");
    trw_disk_items items = {0};
    assert_true(trw_disk_list(task, folder, &items));
    assert_int_not_equal(items.items[0].identity, items.items[1].identity);
    for (size_t i = 0; i < items.count; i++) {
        trw_disk_item item = trw_disk_look(task, at(task, items.items[i].name));
        assert_int_equal(item.identity, items.items[i].identity);
        assert_int_equal(item.modified, items.items[i].modified);
        assert_int_equal(item.size, i == 0 ? 3 : 0);
    }
}

enum { STEPS = 40, PIECE_SIZE = 300000 };

typedef struct shared {
    const trw_task *task;
    const trw_handle *journal;
    trw_scratch *scratch;
    const trw_source *copies[STEPS];
} shared;

static void take_step(void *context, size_t index)
{
    shared *all = context;
    trw_task task = trw_task_begin(all->task);
    trw_source piece = {
        PIECE_SIZE, memset(trw_new(&task, char, PIECE_SIZE), (int)index, PIECE_SIZE), NULL, NULL};
    all->copies[index] = trw_scratch_add(&task, all->scratch, &piece);
    if (trw_journal_add(&task, all->journal, "line\n") && trw_disk_lock_folder(&task, folder))
        save(&task, "count", trw_format_text(&task, "%s.", load(&task, "count")));
    trw_task_end(&task);
}

static void threads_share_a_journal_a_scratch_and_a_lock(void **state)
{
    trw_task *task = *state;
    save(task, "count", "");
    trw_task work = trw_task_begin(task);
    shared all = {task, trw_journal_open(&work, at(task, "journal")),
                  .scratch = trw_scratch_create(&work, at(task, "not/yet"))};
    trw_parallel_for(trw_pool_create(task, 4), STEPS, take_step, &all);
    for (size_t i = 0; i < STEPS; i++) {
        const uint8_t *bytes = trw_source_load(task, all.copies[i], 0, PIECE_SIZE);
        assert_true(bytes[0] == i && bytes[PIECE_SIZE - 1] == i);
    }
    trw_task_end(&work);
    assert_int_equal(strlen(load(task, "count")), STEPS);
    assert_int_equal(strlen(load(task, "journal")), STEPS * strlen("line\n"));
    assert_string_equal(listing(task), "count journal ");
}

static void a_disk_that_lies_over_another_leaves_it_alone(void **state)
{
    trw_task *task = *state;
    save(task, "a", "a");
    save(task, "b", "b");
    save(task, "c", "c");
    trw_task over = trw_task_begin(task);
    trw_disk *disk = trw_memory_disk(&over, trw_disk_of(task));
    over.disk = disk;
    assert_true(
        trw_memory_disk_put(&over, disk, at(task, "a"), trw_memory_source(task, BYTES('A'))));
    assert_true(trw_disk_remove(&over, at(task, "b")));
    save(&over, "d/e", "e");
    assert_string_equal(listing(&over), "a c d/ ");
    assert_string_equal(load(&over, "a"), "A");
    assert_string_equal(load(&over, "c"), "c");
    assert_int_equal(trw_disk_look(&over, at(task, "a")).identity,
                     trw_disk_look(task, at(task, "a")).identity);
    trw_task_end(&over);
    assert_string_equal(listing(task), "a b c ");
    assert_string_equal(load(task, "a"), "a");
}

static int begin_on_system(void **state)
{
    begin_task(state);
    trw_task *task = *state;
    folder =
        trw_format_text(task, "%s/trowel-test-%u", trw_temporary_folder(task), trw_process_id());
    return !trw_disk_make_folder(task, folder);
}

static int begin_in_memory(void **state)
{
    begin_task(state);
    trw_task *task = *state;
    task->disk = trw_memory_disk(task, NULL);
    folder = "work";
    return !trw_disk_make_folder(task, folder);
}

static bool remove_all(trw_task *task, const char *path)
{
    trw_disk_items items = {0};
    if (trw_disk_look(task, path).kind != TRW_DISK_FOLDER)
        return trw_disk_remove(task, path);
    for (size_t i = 0, count = trw_disk_list(task, path, &items) ? items.count : 0; i < count; i++)
        remove_all(task, trw_path_join(task, path, items.items[i].name));
    return trw_disk_remove_empty_folder(task, path);
}

static int end_on_disk(void **state)
{
    bool is_removed = remove_all(*state, folder);
    return end_task(state) || !is_removed;
}

#define on_both_disks(test)                                                                        \
    cmocka_unit_test_setup_teardown(test, begin_on_system, end_on_disk),                           \
        cmocka_unit_test_setup_teardown(test, begin_in_memory, end_on_disk)

int main(void)
{
    const struct CMUnitTest tests[] = {
        on_both_disks(files_appear_whole_or_not_at_all),
        on_both_disks(a_file_that_we_read_can_be_replaced),
        on_both_disks(long_names_and_stale_parts_are_no_obstacle),
        on_both_disks(a_closed_file_notices_a_change),
        on_both_disks(only_empty_folders_are_removed),
        on_both_disks(a_listing_agrees_with_a_look),
        on_both_disks(threads_share_a_journal_a_scratch_and_a_lock),
        on_both_disks(a_disk_that_lies_over_another_leaves_it_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
