#include "format/nds/rom_relist.h"

#include "base/buffer.h"
#include "base/text.h"
#include "format/nds/rom_tail.h"

enum { MAX_FILES = 0xF000 };

// A folder's files have consecutive numbers, so those after a change are numbered anew.
typedef struct rom_lister {
    trw_task *task;
    const trw_rom *rom;
    const trw_relisting *change;
    bool *is_removed; // these three by a file's old number
    bool *is_named;
    uint32_t *new_numbers; // and one more, for the end
    trw_rom_range *added;  // where each new file lies
} rom_lister;

static bool follows(const trw_new_member *member, size_t number)
{
    return member->sibling->id == number;
}

static trw_buffer make_allocations(const rom_lister *lister)
{
    trw_buffer out = {.task = lister->task};
    const trw_relisting *change = lister->change;
    for (size_t number = 0; number < lister->rom->file_count; number++) {
        lister->new_numbers[number] = (uint32_t)(out.size / TRW_ROM_ALLOCATION_SIZE);
        for (size_t i = 0; i <= change->added.count; i++) {
            if (i == 0 ? lister->is_removed[number] : !follows(&change->added.items[i - 1], number))
                continue;
            trw_rom_range range = i == 0 ? lister->rom->files[number] : lister->added[i - 1];
            trw_put_u32(&out, range.offset);
            trw_put_u32(&out, range.offset + range.size);
        }
    }
    lister->new_numbers[lister->rom->file_count] = (uint32_t)(out.size / TRW_ROM_ALLOCATION_SIZE);
    return out;
}

static void put_new_names(const rom_lister *lister, trw_buffer *out, size_t after)
{
    for (size_t i = 0; i < lister->change->added.count; i++) {
        const trw_new_member *member = &lister->change->added.items[i];
        const char *name =
            follows(member, after) ? trw_base_name(trw_stored_path(out->task, member, '/')) : "";
        if (strlen(name) >= TRW_ROM_IS_FOLDER)
            trw_set_failure(out->task, TROWEL_REFUSED, "the name of %s is too long",
                            member->origin);
        if (*name) {
            trw_put_u8(out, (uint8_t)strlen(name));
            trw_put_text(out, name);
        }
    }
}

static void put_list(const rom_lister *lister, trw_buffer *out, trw_reader *old, size_t number)
{
    for (uint8_t kind; (kind = trw_read_u8(old, "entry")) != 0;) {
        bool is_file = kind < TRW_ROM_IS_FOLDER;
        size_t size = is_file ? kind : (size_t)kind - TRW_ROM_IS_FOLDER + 2;
        const uint8_t *entry = trw_read_array(old, size, 1, "name");
        if (!entry ||
            !trw_require(
                old, !is_file || (number < lister->rom->file_count && !lister->is_named[number]),
                "file %zu is listed twice, or is not there", number))
            return;
        if (!is_file || !lister->is_removed[number]) {
            trw_put_u8(out, kind);
            trw_put(out, entry, size);
        }
        if (is_file) {
            lister->is_named[number] = true;
            put_new_names(lister, out, number++);
        }
    }
    trw_put_u8(out, 0);
}

static trw_buffer make_names(const rom_lister *lister, const trw_source *source)
{
    enum { FIRST_FILE_AT = 4, FOLDER_COUNT_AT = 6 };
    trw_reader old = trw_reader_load(lister->task, source, lister->rom->names.offset,
                                     lister->rom->names.size, "names");
    trw_seek(&old, FOLDER_COUNT_AT, "count of folders");
    size_t count = trw_read_u16(&old, "count of folders");
    trw_seek(&old, 0, "folders");
    const uint8_t *folders = trw_read_array(&old, count, TRW_ROM_FOLDER_SIZE, "folders");
    trw_buffer out = {.task = lister->task};
    if (folders)
        trw_put(&out, folders, count * TRW_ROM_FOLDER_SIZE);
    for (size_t at = 0; folders && at < count * TRW_ROM_FOLDER_SIZE && trw_ok(lister->task);
         at += TRW_ROM_FOLDER_SIZE) {
        size_t first = TRW_MIN(trw_le16(folders + at + FIRST_FILE_AT), lister->rom->file_count);
        trw_patch_u32(&out, at, (uint32_t)out.size);
        trw_patch_u16(&out, at + FIRST_FILE_AT, (uint16_t)lister->new_numbers[first]);
        trw_seek(&old, trw_le32(folders + at), "list");
        put_list(lister, &out, &old, first);
        trw_require(&old,
                    out.size <= 2 * old.size + TRW_ROM_IS_FOLDER * lister->change->added.count,
                    "the folders' lists overlap");
    }
    return out;
}

// The program finds its overlays by number.
static bool require_overlays_to_stay(const rom_lister *lister)
{
    const uint32_t *numbers = lister->new_numbers;
    for (size_t i = 0; i < lister->rom->file_count; i++) {
        if (!lister->is_named[i] && (numbers[i] != i || numbers[i + 1] != i + 1))
            return trw_fail(lister->task, TROWEL_REFUSED,
                            "its files without a name would change their numbers, by which the "
                            "game finds them");
    }
    return numbers[lister->rom->file_count] <= MAX_FILES ||
           trw_fail(lister->task, TROWEL_REFUSED, "a ROM holds at most %d files", MAX_FILES);
}

static trw_rom_range add_table(trw_task *task, trw_rom_tail *tail, trw_buffer table)
{
    return trw_add_to_rom_tail(task, tail, trw_memory_source(task, trw_buffer_bytes(&table)));
}

bool trw_relist_rom(trw_task *task, const trw_file *file, trw_edit *edit,
                    const trw_relisting *change)
{
    const trw_rom *rom = file->state;
    rom_lister lister = {task,
                         rom,
                         change,
                         trw_new(task, bool, rom->file_count),
                         trw_new(task, bool, rom->file_count),
                         trw_new(task, uint32_t, rom->file_count + 1),
                         trw_new(task, trw_rom_range, change->added.count)};
    trw_rom_tail tail = {.file = file};
    if (rom->is_for_dsi)
        return trw_fail(task, TROWEL_REFUSED, "the tables of a DSi ROM cannot move");
    if (!lister.is_removed || !lister.is_named || !lister.new_numbers || !lister.added)
        return false;
    for (size_t i = 0; i < file->entries.count; i++)
        lister.is_removed[file->entries.items[i].id] |= change->is_removed[i];
    for (size_t i = 0; i < change->added.count; i++) {
        if (!change->added.items[i].sibling)
            return trw_fail(task, TROWEL_REFUSED, "%s must lie in a folder that has files already",
                            change->added.items[i].origin);
        lister.added[i] = trw_add_to_rom_tail(task, &tail, change->added.items[i].bytes);
    }
    trw_buffer allocations = make_allocations(&lister);
    trw_buffer names = make_names(&lister, file->source);
    if (!trw_ok(task) || !require_overlays_to_stay(&lister))
        return false;
    trw_rom_range tables[2] = {add_table(task, &tail, names)};
    tables[1] = add_table(task, &tail, allocations);
    return trw_clear_removed(task, edit, change, file->node, 0, file->entries.count) &&
           trw_store_rom_tail(task, edit, &tail, tables[0], tables[1]);
}
