// Zip files, and PCSX2's save states, which are zip files with the console's RAM among the members.

#include <inttypes.h>

#include "base/text.h"
#include "format/zip/directory.h"
#include "format/zip/member.h"
#include "format/zip/zip_write.h"

enum { FIRST_NAME_AT = 30, ELF_MACHINE_AT = 18 };

extern const trw_format trw_format_pcsx2_state, trw_format_ps2_ram;

// A console's own programs are no self-extractors, and looking at their end would slow a listing.
static bool starts_as_program(const trw_candidate *file)
{
    return trw_head_has(file, 0, "MZ", 2) || trw_head_has(file, 0, "#!", 2) ||
           (trw_head_has(file, 0, "\177ELF", 4) && !trw_head_has(file, ELF_MACHINE_AT, "\10", 1));
}

// NAME.z01 and so on come before NAME.zip. 7-Zip counts from NAME.zip.001.
static bool is_named_as_part(trw_task *task, const trw_node *node)
{
    const char *name = trw_node_name(node);
    return trw_glob_matches("*.zip.[0-9][0-9][0-9]", name) ||
           (trw_glob_matches("*.z[0-9][0-9]", name) && trw_find_same_stem(task, node, "zip"));
}

static trw_confidence probe_zip(trw_task *task, trw_candidate *file)
{
    static const char *const starts[] = {"PK\3\4", "PK\7\10PK\3\4", "PK00PK\3\4", "PK\5\6"};
    for (size_t i = 0; i < TRW_COUNT(starts); i++) {
        if (trw_head_has(file, 0, starts[i], strlen(starts[i])))
            return TRW_CERTAIN;
    }
    if (is_named_as_part(task, file->node))
        return TRW_LIKELY;
    // A program that unzips has the end record's magic among its own bytes.
    uint64_t end;
    trw_zip zip = {0};
    bool is_zip = trw_has_extension(file->name, "zip sfx")
                      ? trw_zip_find_end(task, file->source, &end)
                      : starts_as_program(file) && trw_zip_read(task, file->source, &zip) &&
                            zip.members.count > 0;
    return is_zip ? TRW_LIKELY : TRW_NOT_MINE;
}

static trw_confidence probe_state(trw_task *task, trw_candidate *file)
{
    bool is_state =
        trw_head_has(file, FIRST_NAME_AT, "PCSX2 ", 6) || trw_has_extension(file->name, "p2s");
    return is_state ? probe_zip(task, file) : TRW_NOT_MINE;
}

// A bomb is refused by its directory, before anything is unpacked.
static bool check_totals(trw_task *task, const trw_zip *zip, uint64_t file_size)
{
    uint64_t packed = 0;
    uint64_t unpacked = 0;
    for (size_t i = 0; i < zip->members.count; i++) {
        const trw_zip_member *member = &zip->members.items[i];
        packed += member->packed_size <= file_size ? member->packed_size : 0;
        unpacked += TRW_MIN(member->size, UINT64_MAX - unpacked);
    }
    if (!trw_may_unpack_to(task, file_size, unpacked))
        return false;
    return packed / 2 <= file_size ||
           trw_fail(task, TROWEL_BROKEN, "its members overlap, as in a zip bomb");
}

static bool open_zip(trw_task *task, trw_file *file)
{
    trw_zip *zip = trw_new(task, trw_zip, 1);
    file->state = zip;
    uint64_t end;
    if (is_named_as_part(task, file->node) &&
        !(trw_has_extension(file->name, "001") && trw_zip_find_end(task, file->source, &end)))
        return trw_zip_refuse_split(task);
    if (!zip || !trw_zip_read(task, file->source, zip) ||
        !check_totals(task, zip, file->source->size))
        return false;
    for (size_t i = 0; i < zip->members.count; i++) {
        const trw_zip_member *member = &zip->members.items[i];
        if (member->size == 0 && !*trw_base_name(member->name))
            continue; // a folder
        uint64_t offset = trw_zip_find_data(task, file->source, member);
        trw_clear_failure(task); // it fails again when the member is read
        const char *name = member->unicode_name ? member->unicode_name : member->name;
        trw_entry *entry = trw_add_member(task, file, name, offset, member->packed_size);
        if (!entry)
            return false;
        entry->former_name = name == member->name ? entry->former_name : member->name;
        entry->data = member;
        entry->is_packed = true;
        entry->unpacked_size = member->size;
        if (file->format == &trw_format_pcsx2_state && !task->options->no_scan &&
            trw_same_ignoring_case(member->name, "eeMemory.bin"))
            entry->format = &trw_format_ps2_ram;
    }
    return true;
}

static void check(trw_task *task, const trw_file *file)
{
    for (size_t i = 0; i < file->entries.count; i++) {
        trw_zip_test_if_large(task, file, &file->entries.items[i]);
        trw_report_and_continue(task);
    }
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    uint64_t size = 0;
    for (size_t i = 0; i < file->entries.count; i++)
        size += file->entries.items[i].unpacked_size;
    trw_add_fact(task, facts, "unpacked size", "%" PRIu64, size);
}

static const trw_writer writer = {
    .rebuild = trw_zip_rebuild, .relist = trw_zip_relist, .is_only_storage = true};

const trw_format trw_format_zip = {
    .name = "zip",
    .title = "Zip file: stored, deflate or zstd",
    .game = "any",
    .extensions = "zip",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .probe = probe_zip,
    .open = open_zip,
    .unpack = trw_zip_unpack,
    .describe = describe,
    .check = check,
    .writer = &writer,
};

const trw_format trw_format_pcsx2_state = {
    .name = "ps2-pcsx2-state",
    .title = "PCSX2 save state, with the console's RAM",
    .game = "PlayStation 2",
    .extensions = "p2s",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .caveat = "no real save state has been seen",
    .probe = probe_state,
    .open = open_zip,
    .unpack = trw_zip_unpack,
    .describe = describe,
    .check = check,
    .writer = &writer,
};
