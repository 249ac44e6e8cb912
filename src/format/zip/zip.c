// Zip files, and PCSX2's save states, which are zip files with the console's RAM among the members.

#include <inttypes.h>
#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/text.h"
#include "codec/inflate.h"
#include "format/zip/zip.h"
#include "tree/edit.h"

enum {
    ENCRYPTED = 1,
    MAX_DEFLATE_GROWTH = 1032,
    FIRST_NAME_AT = 30,
};

extern const trw_format trw_format_pcsx2_state, trw_format_ps2_ram;

static trw_confidence probe_zip(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_head_has(file, 0, "PK\3\4", 4) || trw_head_has(file, 0, "PK\5\6", 4) ? TRW_CERTAIN
                                                                                    : TRW_NOT_MINE;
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
        packed += member->packed_size.value <= file_size ? member->packed_size.value : 0;
        unpacked += TRW_MIN(member->size.value, UINT64_MAX - unpacked);
    }
    uint64_t honest = trw_saturating_product(file_size, TRW_MAX_UNPACK_RATIO);
    if (!trw_within_limit(task, TRW_LIMIT_UNPACKED, unpacked - TRW_MIN(unpacked, honest)))
        return false;
    return packed / 2 <= file_size ||
           trw_fail(task, TROWEL_BROKEN, "its members overlap, as in a zip bomb");
}

static bool open_zip(trw_task *task, trw_file *file)
{
    trw_zip *zip = trw_new(task, trw_zip, 1);
    file->state = zip;
    if (!zip || !trw_zip_read(task, file->source, zip) ||
        !check_totals(task, zip, file->source->size))
        return false;
    for (size_t i = 0; i < zip->members.count; i++) {
        const trw_zip_member *member = &zip->members.items[i];
        if (member->size.value == 0 && !*trw_base_name(member->name))
            continue; // a folder
        uint64_t offset = trw_zip_find_data(task, file->source, member);
        trw_clear_failure(task); // it fails again when the member is read
        trw_entry *entry =
            trw_add_member(task, file, member->name, offset, member->packed_size.value);
        if (!entry)
            return false;
        entry->data = member;
        entry->is_packed = true;
        entry->unpacked_size = member->size.value;
        if (file->format == &trw_format_pcsx2_state && !task->options->no_scan &&
            trw_same_ignoring_case(member->name, "eeMemory.bin"))
            entry->format = &trw_format_ps2_ram;
    }
    return true;
}

// ---- Unpacking ----

static const char *method_name(trw_task *task, unsigned method)
{
    static const char *const names[] = {
        [TRW_ZIP_STORED] = "stored",
        [TRW_ZIP_DEFLATE] = "deflate",
        [9] = "Deflate64",
        [12] = "bzip2",
        [14] = "LZMA",
        [TRW_ZIP_ZSTD] = "zstd",
        [95] = "xz",
        [98] = "PPMd",
    };
    return method < TRW_COUNT(names) && names[method] ? names[method]
                                                      : trw_format_text(task, "method %u", method);
}

static bool is_readable(trw_task *task, const trw_zip_member *member)
{
    if (member->flags & ENCRYPTED)
        return trw_fail(task, TROWEL_UNSUPPORTED, "it is encrypted; unzip it first");
    if (member->method != TRW_ZIP_STORED && member->method != TRW_ZIP_DEFLATE &&
        member->method != TRW_ZIP_ZSTD)
        return trw_fail(task, TROWEL_UNSUPPORTED, "it is packed with %s; unzip it first",
                        method_name(task, member->method));
    uint64_t most = trw_saturating_product(member->packed_size.value, MAX_DEFLATE_GROWTH);
    if (member->method == TRW_ZIP_STORED
            ? member->size.value != member->packed_size.value
            : member->method == TRW_ZIP_DEFLATE && member->size.value > most)
        return trw_fail(task, TROWEL_BROKEN, "%" PRIu64 " bytes cannot unpack to %" PRIu64,
                        member->packed_size.value, member->size.value);
    return true;
}

static bool inflate_whole(trw_task *task, trw_bytes in, uint8_t *out, size_t size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return trw_fail(task, TROWEL_NO_MEMORY, "out of memory");
    bool is_whole = libdeflate_deflate_decompress(inflater, in.data, in.size, out, size, NULL) ==
                    LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_whole;
}

static bool unzstd_whole(trw_task *task, trw_bytes in, uint8_t *out, size_t size)
{
    size_t result = ZSTD_decompress(out, size, in.data, in.size);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return trw_fail(task, TROWEL_NO_MEMORY, "out of memory");
    return result == size;
}

static bool unpack_whole(trw_task *task, const trw_source *packed, unsigned method, uint8_t *out,
                         size_t size)
{
    if (method == TRW_ZIP_STORED)
        return trw_source_read(task, packed, 0, out, size);
    trw_task scratch = trw_task_begin(task);
    trw_bytes in = {trw_source_load(&scratch, packed, 0, packed->size), (size_t)packed->size};
    if (in.data &&
        !(method == TRW_ZIP_ZSTD ? unzstd_whole : inflate_whole)(&scratch, in, out, size))
        trw_set_failure(&scratch, TROWEL_BROKEN, "it cannot be unpacked; the file is damaged");
    return trw_task_join(task, &scratch);
}

static bool require_crc(trw_task *task, const trw_zip_member *member, uint32_t crc)
{
    return crc == member->crc ||
           trw_fail(task, TROWEL_BROKEN, "its checksum is wrong; the file is damaged");
}

static const trw_source *unpack(trw_task *task, const trw_file *file, const trw_entry *entry)
{
    const trw_zip_member *member = entry->data;
    uint64_t offset = trw_zip_find_data(task, file->source, member);
    const trw_source *packed = trw_slice(task, file->source, offset, member->packed_size.value);
    if (!packed || !is_readable(task, member))
        return NULL;
    if (member->size.value == 0 ||
        (member->method == TRW_ZIP_STORED && member->size.value > TRW_ZIP_LARGEST_LOADED))
        return trw_slice(task, packed, 0, member->size.value);
    if (member->method == TRW_ZIP_DEFLATE && member->size.value > TRW_ZIP_LARGEST_LOADED)
        return trw_inflating_source(task, packed, member->size.value, member->crc);
    size_t size = (size_t)member->size.value;
    uint8_t *bytes = trw_allocate_raw(task, member->size.value);
    return bytes && unpack_whole(task, packed, member->method, bytes, size) &&
                   require_crc(task, member, libdeflate_crc32(0, bytes, size))
               ? trw_memory_source(task, (trw_bytes){bytes, size})
               : NULL;
}

// Smaller members have been tested when they were read.
static void check(trw_task *task, const trw_file *file)
{
    for (size_t i = 0; i < file->entries.count; i++) {
        const trw_entry *entry = &file->entries.items[i];
        if (entry->unpacked_size <= TRW_ZIP_LARGEST_LOADED)
            continue;
        trw_task scratch = trw_task_begin(task);
        const trw_source *bytes = unpack(&scratch, file, entry);
        if (bytes)
            require_crc(&scratch, entry->data, trw_zip_crc(&scratch, bytes));
        trw_prefix_failure(&scratch, "%s", entry->name);
        trw_report_and_continue(&scratch);
        trw_task_join(task, &scratch);
    }
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    uint64_t size = 0;
    for (size_t i = 0; i < file->entries.count; i++)
        size += file->entries.items[i].unpacked_size;
    trw_add_fact(task, facts, "unpacked size", "%" PRIu64, size);
}

const trw_format trw_format_zip = {
    .name = "zip",
    .title = "Zip file: stored, deflate or zstd",
    .game = "any",
    .extensions = "zip",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .probe = probe_zip,
    .open = open_zip,
    .unpack = unpack,
    .describe = describe,
    .check = check,
    .writer = &(const trw_writer){.rebuild = trw_zip_rebuild},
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
    .unpack = unpack,
    .describe = describe,
    .check = check,
    .writer = &(const trw_writer){.rebuild = trw_zip_rebuild},
};
