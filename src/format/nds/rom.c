// A Nintendo DS ROM, and the file system in it.

#include <inttypes.h>

#include "base/text.h"
#include "format/nds/rom_layout.h"
#include "format/nds/rom_relist.h"
#include "format/nds/rom_write.h"
#include "tree/shift_jis.h"

enum { FIRST_FOLDER_ID = 0xF000, MAX_FOLDERS = 0x1000 };
enum { LONGEST_PATH = 1024 };

static bool has_true_crc(const uint8_t *header)
{
    return trw_le16(header + TRW_ROM_CRC_AT) == trw_rom_header_crc(header);
}

static bool lies_within(trw_rom_range table, const trw_source *source)
{
    return table.size == 0 || (table.offset >= TRW_ROM_HEADER_SIZE &&
                               trw_fits(table.offset, table.size, source->size));
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    trw_rom rom;
    if (!trw_read_rom_header(&file->head, &rom))
        return TRW_NOT_MINE;
    bool has_tables = rom.names.size > 0 && lies_within(rom.names, file->source) &&
                      lies_within(rom.allocations, file->source);
    if (trw_has_extension(file->name, "nds srl dsi") && has_tables != has_true_crc(rom.header))
        return TRW_POSSIBLE;
    return has_tables && has_true_crc(rom.header) ? TRW_LIKELY : TRW_NOT_MINE;
}

// ---- Files ----

typedef struct folder {
    uint32_t number;
    const char *path; // empty, or with a slash at its end
} folder;

typedef struct listing {
    trw_file *file;
    const trw_rom *rom;
    trw_reader names;
    size_t names_left; // so that lists which overlap cannot multiply the work
    TRW_LIST(folder) folders;
    bool is_queued[MAX_FOLDERS];
    bool *is_listed;
} listing;

static void add_file(trw_task *task, listing *list, const char *path, size_t number)
{
    trw_rom_range range = list->rom->files[number];
    trw_entry *entry = trw_add_member(task, list->file, path, range.offset, range.size);
    if (entry)
        entry->id = number;
    list->is_listed[number] = true;
}

static void add_folder(listing *list, trw_reader *entries, const char *path)
{
    uint32_t number = trw_read_u16(entries, "folder id") - (uint32_t)FIRST_FOLDER_ID;
    if (!trw_require(entries, number < MAX_FOLDERS, "no folder has such an id") ||
        !trw_require(entries, !list->is_queued[number], "the folders form a loop") ||
        !trw_require(entries, strlen(path) < LONGEST_PATH, "the folders lie too deep"))
        return;
    list->is_queued[number] = true;
    trw_append(entries->task, &list->folders,
               (folder){number, trw_format_text(entries->task, "%s/", path)});
}

static void read_folder(trw_task *task, listing *list, folder each)
{
    trw_reader *names = &list->names;
    trw_reader_label(names, "folder", each.number);
    trw_seek(names, (uint64_t)each.number * TRW_ROM_FOLDER_SIZE, "record");
    uint32_t offset = trw_read_u32(names, "offset of its list");
    size_t number = trw_read_u16(names, "first file");
    trw_read_u16(names, "parent");
    trw_seek(names, offset, "list");
    for (unsigned kind; (kind = trw_read_u8(names, "entry")) != 0;) {
        if (!trw_require(names, list->names_left-- > 0, "the folders' lists overlap"))
            return;
        const char *name = trw_read_text(names, kind % TRW_ROM_IS_FOLDER, "name");
        const char *path = trw_format_text(task, "%s%s", each.path, name);
        trw_require(names,
                    !strpbrk(trw_escape_shift_jis(task, name), "/\\") && strcmp(name, "..") != 0,
                    "\"%s\" leads out of its folder", name);
        if (kind & TRW_ROM_IS_FOLDER)
            add_folder(list, names, path);
        else if (trw_require(names, number < list->rom->file_count, "file %zu is past the %zu",
                             number, list->rom->file_count))
            add_file(task, list, path, number++);
    }
}

// A damaged folder costs only its own names.
static bool open_rom(trw_task *task, trw_file *file)
{
    trw_reader header = trw_reader_load(task, file->source, 0, TRW_ROM_HEADER_SIZE, "header");
    trw_rom *rom = trw_new(task, trw_rom, 1);
    file->state = rom;
    if (!rom || !trw_read_rom_header(&header, rom) ||
        !trw_read_rom_allocations(task, file->source, rom))
        return false;
    if (rom->used_size > file->source->size)
        trw_warn(task, "it has %" PRIu64 " of its %" PRIu32 " bytes; the file is cut short",
                 file->source->size, rom->used_size);
    listing list = {
        .file = file,
        .rom = rom,
        .names = trw_reader_load(task, file->source, rom->names.offset, rom->names.size, "names"),
        .names_left = rom->names.size,
        .is_queued = {true},
        .is_listed = trw_new(task, bool, rom->file_count),
    };
    if (!list.is_listed || (rom->names.size && !trw_append(task, &list.folders, (folder){0, ""})))
        return false;
    for (size_t i = 0;
         i < list.folders.count && list.names_left != SIZE_MAX && trw_report_and_continue(task);
         i++)
        read_folder(task, &list, list.folders.items[i]);
    // Overlays, which are parts of the program, have only numbers.
    for (size_t i = 0; i < rom->file_count && trw_report_and_continue(task); i++) {
        if (!list.is_listed[i])
            add_file(task, &list, trw_format_text(task, "unnamed/%04zu.bin", i), i);
    }
    return trw_report_and_continue(task);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_rom *rom = file->state;
    if (*rom->title)
        trw_add_fact(task, facts, "title", "%s", rom->title);
    trw_add_fact(task, facts, "game code", "%s", rom->game_code);
    trw_add_fact(task, facts, "console", "%s", rom->is_for_dsi ? "DSi" : "DS");
    trw_add_fact(task, facts, "bytes used", "%" PRIu32, rom->used_size);
}

static void check(trw_task *task, const trw_file *file)
{
    const trw_rom *rom = file->state;
    if (!has_true_crc(rom->header))
        trw_warn(task, "header CRC at 0x%x: it is not that of the header", TRW_ROM_CRC_AT);
}

const trw_format trw_format_nitrofs = {
    .name = "nds-rom",
    .title = "Nintendo DS ROM",
    .game = "Nintendo DS",
    .extensions = "nds srl dsi",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "checked on a ROM that ndstool made, and on no retail one",
    .probe = probe,
    .open = open_rom,
    .describe = describe,
    .check = check,
    .writer = &(const trw_writer){.rebuild = trw_rebuild_rom, .relist = trw_relist_rom},
};
