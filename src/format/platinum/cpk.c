// CRI Middleware's CPK archives, in which the game ships.

#include <inttypes.h>

#include "base/sort.h"
#include "base/text.h"
#include "codec/crilayla.h"
#include "format/platinum/cpk_layout.h"
#include "format/platinum/cpk_member.h"
#include "format/platinum/cpk_relist.h"
#include "format/platinum/cpk_write.h"
#include "format/platinum/dat.h"
#include "format/platinum/platinum.h"

enum { LARGEST_ALIGNMENT = 1 << 20 };

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    bool has_table = trw_head_has(file, TRW_CPK_CHUNK_HEADER_SIZE, "@UTF", 4) ||
                     trw_head_has(file, TRW_CPK_CHUNK_HEADER_SIZE, "\x1F\x9E\xF3\xF5", 4);
    bool is_mine =
        trw_head_has(file, 0, "CPK ", 4) && (has_table || trw_has_extension(file->name, "cpk"));
    return is_mine ? TRW_CERTAIN : TRW_NOT_MINE;
}

static uint64_t setting(const trw_cpk *cpk, const char *name)
{
    return trw_utf_number(&cpk->header, trw_utf_find(&cpk->header, name), 0);
}

// A member that cannot be read here is left as it is, and fails when someone asks for it.
static void note_compression(trw_task *task, trw_entry *member, uint64_t unpacked_size)
{
    uint8_t header[TRW_CRILAYLA_HEADER_SIZE];
    if (member->size < sizeof header ||
        !trw_fits(member->offset, member->size, member->source->size) ||
        !trw_source_read(task, member->source, member->offset, header, sizeof header))
        return;
    uint64_t claimed = (uint64_t)trw_le32(header + 8) + TRW_CRILAYLA_PLAIN_SIZE;
    // Metal Gear Rising overwrites the magic with zeros.
    member->is_packed = memcmp(header, "CRILAYLA", 8) == 0
                            ? unpacked_size != member->size || claimed == unpacked_size
                            : trw_le64(header) == 0 && unpacked_size > member->size;
    member->unpacked_size = unpacked_size ? unpacked_size : claimed;

    // Recognising a member would unpack it, but nearly all are archives, whose start is plain.
    uint64_t plain_at = sizeof header + (uint64_t)trw_le32(header + 12);
    if (member->is_packed && trw_fits(plain_at, sizeof header, member->size) &&
        trw_source_read(task, member->source, member->offset + plain_at, header, sizeof header) &&
        trw_is_dat_header(header))
        member->format = &trw_format_dat;
}

static void add_member(trw_task *task, trw_file *file, const char *name, trw_cpk_row row,
                       uint64_t size, uint64_t unpacked_size)
{
    trw_entry *member = trw_add_member(task, file, name, size ? row.offset : 0, size);
    if (member) {
        member->data = trw_copy(task, &row, sizeof row);
        note_compression(task, member, unpacked_size);
    }
}

static bool list_by_name(trw_task *task, trw_file *file, const trw_cpk *cpk)
{
    const trw_utf_table *files = &cpk->files;
    const trw_utf_column *folders = trw_utf_find(files, "DirName");
    const trw_utf_column *names = trw_utf_find(files, "FileName");
    const trw_utf_column *offsets = trw_utf_find(files, "FileOffset");
    const trw_utf_column *sizes = trw_utf_find(files, "FileSize");
    const trw_utf_column *unpacked_sizes = trw_utf_find(files, "ExtractSize");
    const trw_utf_column *ids = trw_utf_find(files, "ID");
    if (!offsets || !sizes)
        return trw_fail(task, TROWEL_BROKEN, "the TOC table has no FileOffset or no FileSize");
    for (size_t row = 0; row < files->row_count && trw_ok(task); row++) {
        const char *folder = trw_utf_text(files, folders, row);
        const char *name = trw_utf_text(files, names, row);
        uint64_t id = trw_utf_number(files, ids, row);
        name = *name ? name : trw_format_text(task, "%05" PRIu64, id);
        name = *folder ? trw_format_text(task, "%s/%s", folder, name) : name;
        uint64_t offset = trw_utf_number(files, offsets, row) + cpk->origin;
        add_member(task, file, name, (trw_cpk_row){NULL, row, id, offset},
                   trw_utf_number(files, sizes, row), trw_utf_number(files, unpacked_sizes, row));
    }
    return trw_ok(task);
}

// ---- With no names, the files lie end to end in the order of their ids ----

typedef struct numbered_file {
    uint64_t size, unpacked_size;
    trw_cpk_row row;
} numbered_file;

typedef TRW_LIST(numbered_file) numbered_files;

static int compare_ids(const void *a, const void *b)
{
    uint64_t first = ((const numbered_file *)a)->row.id;
    uint64_t second = ((const numbered_file *)b)->row.id;
    return (first > second) - (first < second);
}

static void gather(trw_task *task, const trw_utf_table *table, const char *blob,
                   numbered_files *files)
{
    const trw_utf_column *ids = trw_utf_find(table, "ID");
    const trw_utf_column *sizes = trw_utf_find(table, "FileSize");
    const trw_utf_column *unpacked_sizes = trw_utf_find(table, "ExtractSize");
    for (size_t row = 0; sizes && row < table->row_count && trw_ok(task); row++) {
        numbered_file each = {.row = {blob, row, .id = trw_utf_number(table, ids, row)}};
        each.size = trw_utf_number(table, sizes, row);
        each.unpacked_size = trw_utf_number(table, unpacked_sizes, row);
        trw_append(task, files, each);
    }
}

static bool list_by_id(trw_task *task, trw_file *file, const trw_cpk *cpk)
{
    static const char *const blobs[] = {TRW_CPK_SMALL_FILES, TRW_CPK_LARGE_FILES};
    numbered_files files = {0};
    gather(task, &cpk->files, NULL, &files);
    for (size_t i = 0; i < TRW_COUNT(blobs); i++) {
        trw_reader blob = trw_utf_blob(&cpk->files, trw_utf_find(&cpk->files, blobs[i]), 0);
        trw_utf_table table;
        if (blob.size && trw_utf_read(blob, &table))
            gather(task, &table, blobs[i], &files);
    }
    trw_sort(files.items, files.count, sizeof *files.items, compare_ids);
    uint64_t offset = cpk->origin;
    for (size_t i = 0; i < files.count && trw_ok(task); i++) {
        numbered_file *each = &files.items[i];
        each->row.offset = offset;
        add_member(task, file, trw_format_text(task, "%05" PRIu64, each->row.id), each->row,
                   each->size, each->unpacked_size);
        offset += trw_align_up(each->size, cpk->alignment);
    }
    return trw_ok(task);
}

static void warn_if_cut_short(trw_task *task, const trw_file *file, const trw_cpk *cpk)
{
    uint64_t size = file->source->size;
    bool is_whole = trw_fits(setting(cpk, "EtocOffset"), setting(cpk, "EtocSize"), size);
    for (size_t i = 0; i < file->entries.count && is_whole; i++)
        is_whole = trw_fits(file->entries.items[i].offset, file->entries.items[i].size, size);
    if (!is_whole)
        trw_warn(task, "its contents run past its end; the file may be cut short");
}

// Earlier releases counted from the end of a padded header.
static void note_former_bytes(trw_file *file, uint64_t shift)
{
    for (size_t i = 0; i < file->entries.count && shift; i++) {
        trw_entry *member = &file->entries.items[i];
        member->former_bytes = (trw_range){file->source, member->offset + shift, member->size};
    }
}

static bool open_archive(trw_task *task, trw_file *file)
{
    trw_cpk *cpk = trw_new(task, trw_cpk, 1);
    file->state = cpk;
    if (!cpk || !trw_cpk_read_chunk(task, file->source, 0, "CPK ", &cpk->header))
        return false;
    uint64_t content_at = setting(cpk, "ContentOffset");
    uint64_t names_at = setting(cpk, "TocOffset");
    uint64_t ids_at = setting(cpk, "ItocOffset");
    uint64_t alignment = setting(cpk, "Align");
    cpk->alignment = TRW_MIN(TRW_MAX(alignment, 1), LARGEST_ALIGNMENT);
    cpk->has_names = names_at != 0;
    if (!names_at && !ids_at)
        return trw_fail(task, TROWEL_BROKEN, "the header leads to no table of files");
    // A large alignment pads the header, but named files still count from where it would end.
    uint64_t start = names_at && (names_at < content_at || !content_at) ? names_at : content_at;
    cpk->origin = names_at ? TRW_MIN(start, TRW_CPK_HEADER_SIZE) : start;
    if (!trw_cpk_read_chunk(task, file->source, names_at ? names_at : ids_at,
                            names_at ? "TOC " : "ITOC", &cpk->files) ||
        !trw_within_limit(task, TRW_LIMIT_MEMBERS, cpk->files.row_count))
        return false;
    if (cpk->has_names ? list_by_name(task, file, cpk) : list_by_id(task, file, cpk))
        warn_if_cut_short(task, file, cpk);
    note_former_bytes(file, start - cpk->origin);
    return trw_ok(task);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_cpk *cpk = file->state;
    size_t packed = 0;
    for (size_t i = 0; i < file->entries.count; i++)
        packed += file->entries.items[i].is_packed;
    trw_add_fact(task, facts, "compressed members", "%zu", packed);
    trw_add_fact(task, facts, "tables", "%s, %s names", cpk->header.was_masked ? "masked" : "plain",
                 cpk->has_names ? "with" : "without");
    trw_add_fact(task, facts, "alignment", "%" PRIu64, cpk->alignment);
}

const trw_format trw_format_cpk = {
    .name = "cri-cpk",
    .title = "CRI Middleware CPK archive",
    .game = TRW_RISING,
    .extensions = "cpk",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "tested on files from CRI's own packer, but on none of the game's; the zeroed "
              "CRILAYLA magic only on our own samples",
    .probe = probe,
    .open = open_archive,
    .unpack = trw_unpack_on_demand,
    .describe = describe,
    .writer = &(const trw_writer){.rebuild = trw_cpk_rebuild, .relist = trw_cpk_relist},
};
