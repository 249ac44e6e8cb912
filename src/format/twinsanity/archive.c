// Crash Twinsanity, CRASH.BH and CRASH.BD: an index of paths, and the members end to end.

#include <stdlib.h>

#include "base/buffer.h"
#include "base/map.h"
#include "base/sort.h"
#include "base/text.h"
#include "format/twinsanity/fields.h"
#include "tree/relist.h"

enum { MAGIC = 0x501, LONGEST_PATH = 1024, LARGEST_INDEX = 16 << 20 };
enum { RECORD_END_SIZE = 8 }; // its offset and size

typedef struct record {
    const char *path;
    uint32_t offset;
    uint32_t size;
    uint64_t position; // of its offset, in the index
} record;

typedef struct archive {
    const trw_node *index_node, *data_node;
    const trw_source *index, *data;
    TRW_LIST(record) records;
} archive;

// Keeps the records that came before a failure.
static bool read_index(trw_task *task, archive *pair)
{
    trw_reader index = trw_reader_load_all(task, pair->index);
    trw_read_u32(&index, "magic"); // the game does not test it
    while (trw_reader_left(&index) > 0 && trw_ok(task)) {
        trw_reader_label(&index, "record", pair->records.count);
        uint32_t length = trw_twin_peek(&index, 0);
        record next = {.path = trw_twin_read_text(&index, "path")};
        trw_require(&index, length > 0 && length < LONGEST_PATH, "it is empty or too long");
        next.position = trw_reader_offset(&index);
        next.offset = trw_read_u32(&index, "offset");
        next.size = trw_read_u32(&index, "size");
        if (trw_ok(task))
            trw_append(task, &pair->records, next);
    }
    return trw_ok(task);
}

static bool is_index(trw_task *task, const trw_source *source, bool is_named_so)
{
    trw_reader head = trw_reader_load(task, source, 0, sizeof(uint32_t), "magic");
    if (is_named_so && trw_twin_peek(&head, 0) == MAGIC)
        return true;
    archive pair = {.index = source};
    return source->size <= LARGEST_INDEX && read_index(task, &pair) && pair.records.count > 0;
}

static const trw_node *index_beside(trw_task *task, const trw_node *data)
{
    const trw_node *index = trw_find_same_stem(task, data, "bh");
    const trw_source *bytes = index ? trw_node_bytes(task, index) : NULL;
    return bytes && is_index(task, bytes, true) ? index : NULL;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    // The data begins like its first member, so only a name can tell what it is.
    if (trw_has_extension(file->name, "bd")) {
        bool is_data =
            trw_same_ignoring_case(file->name, "CRASH.BD") || index_beside(task, file->node);
        return is_data ? TRW_COMPANION : TRW_NOT_MINE;
    }
    bool is_named_so = trw_has_extension(file->name, "bh");
    if (!is_named_so && trw_twin_peek(&file->head, 0) != MAGIC)
        return TRW_NOT_MINE;
    return is_index(task, file->source, is_named_so) ? TRW_CERTAIN : TRW_NOT_MINE;
}

static bool find_halves(trw_task *task, const trw_file *file, archive *pair)
{
    bool is_data = trw_has_extension(file->name, "bd");
    const char *wanted = is_data ? "BH" : "BD";
    const trw_node *other = trw_find_same_stem(task, file->node, wanted);
    if (!other)
        return trw_fail(task, TROWEL_NOT_FOUND,
                        "its other half, %s.%s, is not there; put the two in one folder",
                        trw_stem(task, file->name), wanted);
    const trw_source *bytes = trw_node_bytes(task, other);
    *pair = is_data ? (archive){other, file->node, bytes, file->source, {0}}
                    : (archive){file->node, other, file->source, bytes, {0}};
    return trw_prefix_failure(task, "%s", trw_node_name(other));
}

// The game takes the last record of a name, so that one is listed first, and keeps the plain name.
static void add_members(trw_task *task, trw_file *file, const archive *pair)
{
    trw_map last_of_name = {0};
    for (size_t i = 0; i < pair->records.count; i++)
        trw_map_set(task, &last_of_name, trw_hash_ignoring_case(pair->records.items[i].path), i);
    for (int takes_last = 1; takes_last >= 0; takes_last--) {
        for (size_t i = 0; i < pair->records.count; i++) {
            const record *each = &pair->records.items[i];
            if ((trw_map_get(&last_of_name, trw_hash_ignoring_case(each->path)) == i) != takes_last)
                continue;
            trw_entry *member = trw_add_member(task, file, each->path, each->offset, each->size);
            if (!member)
                return;
            member->source = pair->data;
            member->id = i;
        }
    }
}

static bool open_archive(trw_task *task, trw_file *file)
{
    archive *pair = trw_new(task, archive, 1);
    if (!pair || !find_halves(task, file, pair))
        return false;
    if (!read_index(task, pair)) {
        trw_prefix_failure(task, "%s", trw_node_name(pair->index_node));
        if (pair->records.count == 0 || !trw_report_and_continue(task))
            return false;
    }
    add_members(task, file, pair);
    file->state = pair;
    return trw_ok(task);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const archive *pair = file->state;
    size_t chunks = 0;
    for (size_t i = 0; i < pair->records.count; i++)
        chunks += trw_has_extension(pair->records.items[i].path, "sm2");
    trw_add_fact(task, facts, "index", "%s", trw_node_name(pair->index_node));
    trw_add_fact(task, facts, "data", "%s", trw_node_name(pair->data_node));
    trw_add_fact(task, facts, "chunks", "%zu", chunks);
}

static void claim(trw_task *task, const trw_node *owner)
{
    trw_claim(owner, index_beside(task, owner));
}

// ---- Putting members back ----

static int by_offset(const void *left, const void *right)
{
    const record *a = left;
    const record *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// The records that share bytes with another, by their positions.
static trw_map find_sharers(trw_task *task, const archive *pair)
{
    trw_map sharers = {0};
    size_t count = pair->records.count;
    record *sorted = trw_copy(task, pair->records.items, count * sizeof *sorted);
    if (!sorted)
        return sharers;
    trw_sort(sorted, count, sizeof *sorted, by_offset);
    uint64_t reach = 0;
    for (const record *each = sorted, *furthest = sorted; each < sorted + count; each++) {
        if (each->size > 0 && each->offset < reach) {
            trw_map_set(task, &sharers, each->position, 0);
            trw_map_set(task, &sharers, furthest->position, 0);
        }
        if ((uint64_t)each->offset + each->size > reach) {
            reach = (uint64_t)each->offset + each->size;
            furthest = each;
        }
    }
    return sharers;
}

static void set_word(trw_task *task, trw_edit *edit, uint64_t position, uint64_t value)
{
    const archive *pair = edit->file->state;
    trw_overwrite_number(task, edit, pair->index_node, position, sizeof(uint32_t), false, value);
}

// A member changes size where it lies. One that has no bytes of its own goes to the end.
static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const archive *pair = file->state;
    trw_map sharers = find_sharers(task, pair);
    trw_map places_in_tail = {0};
    TRW_LIST(trw_range) tail = {0};
    uint64_t tail_size = 0;
    for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
        trw_edit *edit = edits->items[i];
        const record *own = &pair->records.items[edit->entry->id];
        const trw_source *old = trw_slice(task, pair->data, own->offset, own->size);
        if (old && own->size > 0 && trw_map_get(&sharers, own->position) == TRW_ABSENT) {
            trw_splice(task, edit, pair->data_node, own->offset, own->size, edit->member.bytes);
        } else if (old && !trw_same_bytes(task, old, edit->member.bytes)) {
            trw_map_set(task, &places_in_tail, own->position, (size_t)tail_size);
            trw_append(task, &tail, (trw_range){edit->member.bytes, 0, edit->member.bytes->size});
            tail_size += edit->member.bytes->size;
        }
        set_word(task, edit, own->position + sizeof own->offset, edit->member.bytes->size);
    }
    const trw_shifts *shifts = trw_find_shifts(task, edits, pair->data_node);
    for (size_t i = 0; shifts && i < pair->records.count && trw_ok(task); i++) {
        const record *each = &pair->records.items[i];
        size_t in_tail = trw_map_get(&places_in_tail, each->position);
        uint64_t offset = in_tail == TRW_ABSENT ? trw_shifted(shifts, each->offset)
                                                : trw_shifted(shifts, pair->data->size) + in_tail;
        if (offset != each->offset)
            set_word(task, edits->items[0], each->position, offset);
    }
    return tail.count == 0 ? trw_ok(task)
                           : trw_splice(task, edits->items[0], pair->data_node, pair->data->size, 0,
                                        trw_join(task, tail.items, tail.count));
}

static bool relist(trw_task *task, const trw_file *file, trw_edit *edit,
                   const trw_relisting *change)
{
    const archive *pair = file->state;
    for (size_t i = 0; i < file->entries.count; i++) {
        size_t number = (size_t)file->entries.items[i].id;
        const record *each = &pair->records.items[number];
        uint64_t start = number ? each[-1].position + RECORD_END_SIZE : sizeof(uint32_t);
        if (change->is_removed[i])
            trw_splice(task, edit, pair->index_node, start,
                       each->position + RECORD_END_SIZE - start,
                       trw_memory_source(task, (trw_bytes){0}));
    }
    trw_buffer records = {.task = task};
    uint64_t end = pair->data->size;
    for (size_t i = 0; i < change->added.count; i++) {
        const trw_new_member *member = &change->added.items[i];
        const char *path = trw_stored_path(task, member, '\\');
        trw_put_u32(&records, (uint32_t)strlen(path));
        trw_put_text(&records, path);
        trw_put_u32(&records, (uint32_t)end);
        trw_put_u32(&records, (uint32_t)member->bytes->size);
        trw_splice(task, edit, pair->data_node, pair->data->size, 0, member->bytes);
        end += member->bytes->size;
    }
    if (end > UINT32_MAX)
        return trw_fail(task, TROWEL_REFUSED, "the archive must stay below 4 GiB");
    return trw_splice(task, edit, pair->index_node, pair->index->size, 0,
                      trw_memory_source(task, trw_buffer_bytes(&records))) &&
           trw_clear_removed(task, edit, change, pair->data_node, 0, file->entries.count);
}

const trw_format trw_format_twinsanity_archive = {
    .name = "twinsanity-bd",
    .title = "Crash Twinsanity archive (BH and BD)",
    .game = TRW_TWIN_GAME,
    .extensions = "bd bh",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = TRW_TWIN_CAVEAT,
    .probe = probe,
    .open = open_archive,
    .describe = describe,
    .claim_extensions = "bd",
    .claim = claim,
    .writer = &(const trw_writer){.rebuild = rebuild, .relist = relist},
};
