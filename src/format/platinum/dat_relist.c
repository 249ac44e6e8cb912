#include "format/platinum/dat_relist.h"

#include "base/buffer.h"
#include "base/sort.h"
#include "base/text.h"
#include "format/platinum/dat_layout.h"
#include "tree/fill.h"
#include "tree/slots.h"

enum { FIRST_TABLE_FIELD = 8, MIN_SHIFT = 24, MAX_SHIFT = 30, NO_HASH = 0xFFFF };

typedef struct row {
    const char *name;
    uint64_t offset; // before the tables grow
    uint64_t size;
} row;

typedef TRW_LIST(row) rows;

// ---- Tables ----

typedef struct hashed {
    uint32_t bucket;
    uint32_t hash;
    uint16_t member;
} hashed;

static int by_bucket(const void *first, const void *second)
{
    const hashed *a = first;
    const hashed *b = second;
    return (a->bucket > b->bucket) - (a->bucket < b->bucket);
}

static void put_hashes(trw_buffer *out, const rows *members)
{
    uint32_t count = (uint32_t)members->count;
    uint32_t shift = MAX_SHIFT;
    while (shift > MIN_SHIFT && count >> (TRW_DAT_HASH_BITS - shift + 1))
        shift--;
    uint32_t bucket_count = 1U << (TRW_DAT_HASH_BITS - shift);
    hashed *all = trw_new(out->task, hashed, count);
    if (!all)
        return;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t hash = trw_dat_hash(members->items[i].name);
        all[i] = (hashed){hash >> shift, hash, (uint16_t)i};
    }
    trw_sort(all, count, sizeof *all, by_bucket);
    trw_put_u32(out, shift);
    trw_put_u32(out, TRW_DAT_HASH_HEADER_SIZE);
    trw_put_u32(out, TRW_DAT_HASH_HEADER_SIZE + 2 * bucket_count);
    trw_put_u32(out, TRW_DAT_HASH_HEADER_SIZE + 2 * bucket_count + 4 * count);
    for (uint32_t bucket = 0, at = 0; bucket < bucket_count; bucket++) {
        while (at < count && all[at].bucket < bucket)
            at++;
        trw_put_u16(out, (uint16_t)(at < count && all[at].bucket == bucket ? at : NO_HASH));
    }
    for (uint32_t i = 0; i < count; i++)
        trw_put_u32(out, all[i].hash);
    for (uint32_t i = 0; i < count; i++)
        trw_put_u16(out, all[i].member);
}

static void put_field(trw_buffer *out, const char *text, size_t width)
{
    size_t length = TRW_MIN(strlen(text), width - 1);
    trw_put(out, text, length);
    trw_put_fill(out, 0, width - length);
}

static void begin_table(trw_buffer *out, size_t number)
{
    trw_patch_u32(out, FIRST_TABLE_FIELD + 4 * number, (uint32_t)out->size);
}

// `growth` is by how much the members will lie later.
static trw_bytes make_tables(trw_task *task, const trw_dat_half *half, const rows *members,
                             uint64_t growth)
{
    const row *end = members->items + members->count;
    size_t width = 1;
    for (const row *each = members->items; each < end; each++)
        width = TRW_MAX(width, strlen(each->name) + 1);
    trw_buffer out = {task, .big_endian = half->big_endian};
    trw_put(&out, "DAT", 4);
    trw_put_u32(&out, (uint32_t)members->count);
    trw_put_fill(&out, 0, TRW_DAT_HEADER_SIZE - FIRST_TABLE_FIELD);
    begin_table(&out, 0);
    for (const row *each = members->items; each < end; each++)
        trw_put_u32(&out, each->size ? (uint32_t)(each->offset + growth) : 0);
    begin_table(&out, 1);
    for (const row *each = members->items; each < end; each++)
        put_field(&out, trw_extension(each->name), TRW_DAT_EXTENSION_SIZE);
    begin_table(&out, 2);
    trw_put_u32(&out, (uint32_t)width);
    for (const row *each = members->items; each < end; each++)
        put_field(&out, each->name, width);
    trw_put_padding(&out, 4);
    begin_table(&out, 3);
    for (const row *each = members->items; each < end; each++)
        trw_put_u32(&out, (uint32_t)each->size);
    if (half->hashes_at || half->count == 0) {
        begin_table(&out, 4);
        put_hashes(&out, members);
    }
    return trw_buffer_bytes(&out);
}

// ---- Members ----

// A new member goes where its sibling is.
static bool belongs_in(const trw_file *file, const trw_dat_half *half, const trw_new_member *member)
{
    const trw_dat *dat = file->state;
    if (!member->sibling ||
        !trw_same_ignoring_case(trw_extension(member->sibling->name), trw_extension(member->path)))
        return half ==
               &dat->halves[trw_has_extension(member->path, "wtp") ? dat->half_count - 1 : 0];
    size_t number = (size_t)(member->sibling - file->entries.items);
    return number >= half->first_entry && number < half->first_entry + half->count;
}

static void append(trw_task *task, trw_edit *edit, const trw_dat_half *half,
                   const trw_new_member *member, rows *members, uint64_t *end)
{
    if (strchr(member->path, '/'))
        trw_set_failure(task, TROWEL_REFUSED, "%s lies in a folder, and a DAT has none",
                        member->origin);
    bool is_paged = trw_dat_is_paged(member->path) ||
                    (members->count && trw_dat_is_paged(members->items[members->count - 1].name));
    uint64_t offset = trw_align_up(*end, is_paged ? TRW_PAGE_SIZE : TRW_DAT_MIN_ALIGNMENT);
    trw_splice_zeros(task, edit, half->node, half->source->size, 0, offset - *end);
    trw_splice(task, edit, half->node, half->source->size, 0, member->bytes);
    trw_append(task, members,
               (row){trw_stored_path(task, member, '/'), offset, member->bytes->size});
    *end = offset + member->bytes->size;
}

// The tables take the room before the first member, and whole pages more if they need them.
static bool replace_tables(trw_task *task, trw_edit *edit, const trw_dat_half *half,
                           const rows *members, uint64_t room, uint64_t end)
{
    size_t size = make_tables(task, half, members, 0).size;
    uint64_t growth = size > room ? trw_align_up(size - room, TRW_PAGE_SIZE) : 0;
    if (half->count && TRW_MAX(half->sizes_at, half->hashes_at) >= room)
        return trw_fail(task, TROWEL_REFUSED, "its tables lie among its members");
    if (members->count >= NO_HASH || end + growth > UINT32_MAX)
        return trw_fail(task, TROWEL_REFUSED, "a DAT holds at most 65,534 members and 4 GiB");
    const trw_source *tables = trw_memory_source(task, make_tables(task, half, members, growth));
    return tables && trw_splice(task, edit, half->node, 0, room,
                                trw_padded_source(task, tables, room + growth));
}

static void relist_half(trw_task *task, trw_edit *edit, const trw_dat_half *half,
                        const trw_relisting *change)
{
    rows members = {0};
    uint64_t end = half->source->size;
    uint64_t room = end;
    size_t last = half->first_entry + half->count;
    for (size_t i = half->first_entry; i < last; i++) {
        const trw_entry *entry = &edit->file->entries.items[i];
        room = entry->size ? TRW_MIN(room, entry->offset) : room;
        if (!change->is_removed[i])
            trw_append(task, &members, (row){entry->name, entry->offset, entry->size});
    }
    size_t kept = members.count;
    for (size_t i = 0; i < change->added.count; i++) {
        if (belongs_in(edit->file, half, &change->added.items[i]))
            append(task, edit, half, &change->added.items[i], &members, &end);
    }
    if (kept == half->count && members.count == kept)
        return;
    uint64_t unit = half->source->size % TRW_PAGE_SIZE ? TRW_DAT_MIN_ALIGNMENT : TRW_PAGE_SIZE;
    if (members.count > kept)
        trw_splice_zeros(task, edit, half->node, half->source->size, 0,
                         trw_align_up(end, unit) - end);
    if (trw_clear_removed(task, edit, change, half->node, half->first_entry, last))
        replace_tables(task, edit, half, &members, room, end);
}

bool trw_dat_relist(trw_task *task, const trw_file *file, trw_edit *edit,
                    const trw_relisting *change)
{
    const trw_dat *dat = file->state;
    for (size_t i = 0; i < dat->half_count; i++)
        relist_half(task, edit, &dat->halves[i], change);
    return trw_ok(task);
}
