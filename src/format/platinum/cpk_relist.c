#include "format/platinum/cpk_relist.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/sort.h"
#include "base/text.h"
#include "format/platinum/cpk_chunks.h"
#include "format/platinum/utf_write.h"
#include "tree/fill.h"
#include "tree/slots.h"

// A member of the archive as it will be.
typedef struct member {
    const char *path;
    uint64_t id;
    const trw_entry *entry;      // if it is old
    const trw_new_member *added; // if not
    uint64_t distance;           // of a new one, from the first new one
} member;

typedef TRW_LIST(member) members;

static uint64_t padded(const trw_cpk_relister *job, uint64_t size)
{
    return trw_align_up(size, job->cpk->alignment);
}

static const trw_cpk_row *row_of(const trw_entry *entry)
{
    return entry->data;
}

static members kept_members(const trw_cpk_relister *job)
{
    members kept = {0};
    trw_reserve(job->task, &kept, job->file->entries.count);
    for (size_t i = 0; i < job->file->entries.count; i++) {
        const trw_entry *entry = &job->file->entries.items[i];
        if (!job->change->is_removed[i])
            trw_append(job->task, &kept, (member){entry->name, row_of(entry)->id, .entry = entry});
    }
    return kept;
}

static int compare_ids(const void *first, const void *second)
{
    uint64_t a = ((const member *)first)->id;
    uint64_t b = ((const member *)second)->id;
    return (a > b) - (a < b);
}

// A new row starts as a copy of the first, for the columns that are not known.
static trw_utf_row add_row(trw_utf_rows *table, const member *each)
{
    trw_utf_row row = trw_utf_copy_row(table, each->entry ? row_of(each->entry)->number : 0);
    if (each->added) {
        trw_utf_row_set(table, row, "ID", each->id);
        trw_utf_row_set(table, row, "FileSize", each->added->bytes->size);
        trw_utf_row_set(table, row, "ExtractSize", each->added->bytes->size);
        if (row && trw_utf_row_number(table, row, "CRC")) {
            trw_utf_row_set(table, row, "CRC", 0);
            trw_warn(table->task, "the archive gets no checksum of %s", each->path);
        }
    }
    trw_append(table->task, &table->rows, row);
    return row;
}

// Totals that the archive leaves at zero stay so.
static void add_to_total(trw_cpk_relister *job, const char *name, uint64_t growth)
{
    if (trw_cpk_setting(job, name))
        trw_utf_set(&job->header, 0, name, trw_cpk_setting(job, name) + growth);
}

// ---- With names ----

// The game searches a sorted table by halves, and compares in capitals.
static int compare_paths(const void *first, const void *second)
{
    const unsigned char *a = (const unsigned char *)((const member *)first)->path;
    const unsigned char *b = (const unsigned char *)((const member *)second)->path;
    for (;; a++, b++) {
        int left = *a >= 'a' && *a <= 'z' ? *a - 'a' + 'A' : *a;
        int right = *b >= 'a' && *b <= 'z' ? *b - 'a' + 'A' : *b;
        if (left != right || !left)
            return left - right;
    }
}

// The old members keep their order, whatever it is.
static members merge_by_path(trw_task *task, members old, members added)
{
    members all = {0};
    trw_reserve(task, &all, old.count + added.count);
    trw_sort(added.items, added.count, sizeof(member), compare_paths);
    for (size_t o = 0, a = 0; o < old.count || a < added.count;) {
        bool takes_new = o == old.count ||
                         (a < added.count && compare_paths(&added.items[a], &old.items[o]) < 0);
        member next = takes_new ? added.items[a++] : old.items[o++];
        trw_append(task, &all, next);
    }
    return all;
}

// After the last member and its padding, but before any table that follows.
static uint64_t end_of_content(const trw_cpk_relister *job)
{
    uint64_t end = trw_cpk_setting(job, "ContentOffset");
    for (size_t i = 0; i < job->file->entries.count; i++)
        end = TRW_MAX(end, job->file->entries.items[i].offset + job->file->entries.items[i].size);
    uint64_t padded_end = TRW_MIN(padded(job, end), job->file->source->size);
    for (const trw_cpk_chunk *chunk = job->chunks; chunk < job->chunks + TRW_CPK_CHUNK_COUNT;
         chunk++)
        padded_end = chunk->offset >= end ? TRW_MIN(padded_end, chunk->offset) : padded_end;
    return padded_end;
}

// Splices in the new members at `at`, and gives how many bytes that makes.
static uint64_t insert_named(trw_cpk_relister *job, uint64_t at, members *added)
{
    uint64_t id = 0;
    for (size_t i = 0; i < job->file->entries.count; i++)
        id = TRW_MAX(id, row_of(&job->file->entries.items[i])->id + 1);
    TRW_LIST(trw_range) parts = {0};
    uint64_t size = padded(job, at) - at;
    trw_append(job->task, &parts, (trw_range){trw_filled_source(job->task, 0, size), 0, size});
    for (size_t i = 0; i < job->change->added.count; i++) {
        const trw_new_member *each = &job->change->added.items[i];
        uint64_t room = padded(job, each->bytes->size);
        trw_append(job->task, added,
                   (member){trw_stored_path(job->task, each, '/'), id++, NULL, each, size});
        trw_append(job->task, &parts,
                   (trw_range){trw_padded_source(job->task, each->bytes, room), 0, room});
        size += room;
    }
    if (added->count == 0 || !trw_ok(job->task))
        return 0;
    trw_splice(job->task, job->edit, job->file->node, at, 0,
               trw_join(job->task, parts.items, parts.count));
    return size;
}

static void list_names(trw_utf_rows *names, members all)
{
    names->rows.count = 0;
    for (const member *each = all.items; each < all.items + all.count; each++) {
        trw_utf_row row = add_row(names, each);
        trw_utf_row_set(names, row, "FileOffset", 0);
        if (!each->added)
            continue;
        const char *name =
            trw_utf_find(&names->old, "DirName") ? trw_base_name(each->path) : each->path;
        size_t length = name > each->path ? (size_t)(name - each->path) - 1 : 0;
        trw_utf_row_set_text(names, row, "DirName", trw_copy_text(names->task, each->path, length));
        trw_utf_row_set_text(names, row, "FileName", name);
    }
}

// It has a row for each member, and then one for the folder that was packed.
static void list_dates(trw_utf_rows *dates, members all, size_t old_count)
{
    dates->rows.count = 0;
    for (size_t i = 0; i < all.count; i++) {
        const trw_entry *entry =
            all.items[i].entry ? all.items[i].entry : all.items[i].added->sibling;
        trw_append(dates->task, &dates->rows,
                   trw_utf_copy_row(dates, entry ? row_of(entry)->number : 0));
    }
    for (size_t i = old_count; i < dates->old.row_count; i++)
        trw_append(dates->task, &dates->rows, trw_utf_copy_row(dates, i));
}

// Beside names, this table leads from each id to its row.
static void list_ids(trw_utf_rows *ids, members all)
{
    member *sorted = trw_copy(ids->task, all.items, all.count * sizeof *sorted);
    for (size_t i = 0; sorted && i < all.count; i++)
        sorted[i].distance = i;
    trw_sort(sorted, sorted ? all.count : 0, sizeof *sorted, compare_ids);
    ids->rows.count = 0;
    for (size_t i = 0; sorted && i < all.count; i++) {
        trw_utf_row row = trw_utf_copy_row(ids, 0);
        trw_utf_row_set(ids, row, "ID", sorted[i].id);
        trw_utf_row_set(ids, row, "TocIndex", sorted[i].distance);
        trw_append(ids->task, &ids->rows, row);
    }
}

static bool relist_by_name(trw_cpk_relister *job)
{
    trw_task *task = job->task;
    trw_utf_rows *names = &job->chunks[TRW_CPK_NAMES].table;
    trw_cpk_chunk *ids = &job->chunks[TRW_CPK_IDS];
    if (ids->offset && !trw_utf_find(&ids->table.old, "TocIndex"))
        return trw_fail(task, TROWEL_REFUSED, "its table of ids is of a kind that is not known");
    uint64_t at = end_of_content(job);
    members added = {0};
    uint64_t growth = insert_named(job, at, &added);
    members all = merge_by_path(task, kept_members(job), added);
    if (!trw_clear_removed(task, job->edit, job->change, job->file->node, 0,
                           job->file->entries.count))
        return false;
    list_names(names, all);
    if (job->chunks[TRW_CPK_DATES].offset)
        list_dates(&job->chunks[TRW_CPK_DATES].table, all, job->file->entries.count);
    if (ids->offset)
        list_ids(&ids->table, all);
    if (!trw_cpk_make_room_for_chunks(job))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        const member *each = &all.items[i];
        uint64_t offset = trw_cpk_shifted(job, each->entry ? row_of(each->entry)->offset : at);
        trw_utf_row_set(names, names->rows.items[i], "FileOffset",
                        offset + each->distance - job->cpk->origin);
    }
    trw_utf_set(&job->header, 0, "ContentOffset",
                trw_cpk_shifted(job, trw_cpk_setting(job, "ContentOffset")));
    add_to_total(job, "ContentSize", growth);
    return trw_append(task, &job->shifts, (trw_cpk_shift){at, growth});
}

// ---- Without names, the members lie end to end in the order of their ids ----

static void add_numbered(trw_cpk_relister *job, const trw_new_member *added, members *all)
{
    uint64_t id = strtoull(added->path, NULL, 10);
    if (id > UINT16_MAX || strcmp(trw_format_text(job->task, "%05" PRIu64, id), added->path) != 0)
        trw_set_failure(
            job->task, TROWEL_REFUSED,
            "this archive has numbers for names, so %s needs one of five digits, up to 65535",
            added->origin);
    trw_append(job->task, all, (member){added->path, id, .added = added});
}

// All of the content is spliced anew, though the old members are only referred to.
static void lay_end_to_end(trw_cpk_relister *job, members all)
{
    trw_task *task = job->task;
    TRW_LIST(trw_range) parts = {0};
    uint64_t size = 0;
    for (const member *each = all.items; each < all.items + all.count && trw_ok(task); each++) {
        trw_range bytes =
            each->entry ? (trw_range){job->file->source, each->entry->offset, each->entry->size}
                        : (trw_range){each->added->bytes, 0, each->added->bytes->size};
        uint64_t padding = padded(job, bytes.size) - bytes.size;
        trw_append(task, &parts, bytes);
        trw_append(task, &parts, (trw_range){trw_filled_source(task, 0, padding), 0, padding});
        size += bytes.size + padding;
    }
    uint64_t start = job->cpk->origin;
    uint64_t end = TRW_MAX(end_of_content(job), start);
    if (trw_ok(task))
        trw_splice(task, job->edit, job->file->node, start, end - start,
                   trw_join(task, parts.items, parts.count));
    add_to_total(job, "ContentSize", size - padded(job, end - start));
    trw_append(task, &job->shifts, (trw_cpk_shift){TRW_MAX(end, start + 1), size - (end - start)});
}

// One of the two tables within the table of ids.
static void list_by_size(trw_cpk_relister *job, trw_utf_table *outer, members all, bool is_large)
{
    trw_task *task = job->task;
    const char *blob = is_large ? TRW_CPK_LARGE_FILES : TRW_CPK_SMALL_FILES;
    trw_reader stored = trw_utf_blob(outer, trw_utf_find(outer, blob), 0);
    size_t width = is_large ? 4 : 2;
    const trw_utf_number_column columns[] = {
        {"ID", 2}, {"FileSize", width}, {"ExtractSize", width}};
    if (stored.size == 0)
        stored = trw_reader_of(task, trw_utf_make(task, is_large ? "CpkItocH" : "CpkItocL", columns,
                                                  TRW_COUNT(columns), NULL, 0));
    trw_utf_table table;
    trw_utf_rows rows;
    if (!trw_utf_read(stored, &table) || !trw_utf_take_rows(task, &table, &rows))
        return;
    rows.rows.count = 0;
    for (const member *each = all.items; each < all.items + all.count; each++) {
        if (each->added ? (each->added->bytes->size > UINT16_MAX) == is_large
                        : row_of(each->entry)->blob && strcmp(row_of(each->entry)->blob, blob) == 0)
            add_row(&rows, each);
    }
    if (trw_utf_make_table(&rows, &table) && trw_utf_set_blob(outer, blob, trw_utf_stored(&table)))
        trw_utf_set(outer, 0, is_large ? "FilesH" : "FilesL", rows.rows.count);
}

static bool relist_by_id(trw_cpk_relister *job)
{
    trw_task *task = job->task;
    members all = kept_members(job);
    for (size_t i = 0; i < job->change->added.count; i++)
        add_numbered(job, &job->change->added.items[i], &all);
    trw_sort(all.items, all.count, sizeof(member), compare_ids);
    lay_end_to_end(job, all);
    trw_utf_rows *ids = &job->chunks[TRW_CPK_IDS].table;
    trw_utf_table outer;
    if (!trw_ok(task) || !trw_utf_copy(task, &ids->old, &outer))
        return false;
    if (trw_utf_find(&outer, "FileSize")) {
        ids->rows.count = 0;
        for (size_t i = 0; i < all.count; i++)
            add_row(ids, &all.items[i]);
    } else {
        list_by_size(job, &outer, all, false);
        list_by_size(job, &outer, all, true);
        if (!trw_ok(task) || !trw_utf_take_rows(task, &outer, ids))
            return false;
    }
    return trw_cpk_make_room_for_chunks(job) &&
           trw_utf_set(&job->header, 0, "ContentOffset", trw_cpk_shifted(job, job->cpk->origin));
}

// ---- The header ----

// The packer makes one group, "(none)", of files that were given none. Its table goes by their
// rows, and the archive does as well without.
static bool drop_groups(trw_cpk_relister *job)
{
    enum { NAMES = 1, NAMES_AND_IDS = 2, NAMES_AND_GROUPS = 3 };
    if (trw_cpk_setting(job, "HtocOffset") ||
        (trw_cpk_setting(job, "GtocOffset") && trw_cpk_setting(job, "Groups") > 1))
        return trw_fail(
            job->task, TROWEL_REFUSED,
            "it lists its members in groups or by hash too, so none can be added or removed");
    if (!trw_cpk_setting(job, "GtocOffset"))
        return true;
    static const char *const cleared[] = {"GtocOffset", "GtocSize", "Groups", "Attrs"};
    for (size_t i = 0; i < TRW_COUNT(cleared); i++)
        trw_utf_set(&job->header, 0, cleared[i], 0);
    uint64_t mode = !job->cpk->has_names                 ? 0
                    : trw_cpk_setting(job, "ItocOffset") ? NAMES_AND_IDS
                                                         : NAMES;
    return trw_cpk_setting(job, "CpkMode") < NAMES_AND_GROUPS ||
           trw_utf_set(&job->header, 0, "CpkMode", mode);
}

static void count_members(trw_cpk_relister *job)
{
    uint64_t count = job->change->added.count;
    uint64_t stored = 0;
    for (size_t i = 0; i < job->change->added.count; i++)
        stored += job->change->added.items[i].bytes->size;
    uint64_t unpacked = stored;
    for (size_t i = 0; i < job->file->entries.count; i++) {
        const trw_entry *entry = &job->file->entries.items[i];
        if (job->change->is_removed[i]) {
            count--;
            stored -= entry->size;
            unpacked -= trw_node_size(entry->node);
        }
    }
    add_to_total(job, "Files", count);
    add_to_total(job, "EnabledPackedSize", stored);
    add_to_total(job, "EnabledDataSize", unpacked);
}

bool trw_cpk_relist(trw_task *task, const trw_file *file, trw_edit *edit,
                    const trw_relisting *change)
{
    trw_cpk_relister job = {task, file, file->state, edit, .change = change};
    if (!trw_utf_copy(task, &job.cpk->header, &job.header) || !drop_groups(&job) ||
        !trw_cpk_read_chunks(&job) || !(job.cpk->has_names ? relist_by_name : relist_by_id)(&job))
        return false;
    count_members(&job);
    return trw_cpk_store_chunks(&job);
}
