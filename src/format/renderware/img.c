// Grand Theft Auto's IMG archive. San Andreas has the list at its start; GTA III and Vice City have
// it in a DIR file beside it.

#include "base/text.h"
#include "format/renderware/chunk.h"
#include "tree/fill.h"
#include "tree/relist.h"
#include "tree/slots.h"

enum {
    SECTOR = TRW_RW_SECTOR_SIZE,
    HEADER_SIZE = 8,
    ENTRY_SIZE = 32,
    NAME_SIZE = 24,
    LARGEST_DIR = 16 << 20,
};

typedef struct archive {
    const trw_node *list_node, *data_node; // the same in version 2
    const trw_source *list, *data;
    const uint8_t *entries;
} archive;

static bool is_version_2(const archive *img)
{
    return img->list_node == img->data_node;
}

// ---- Reading ----

// Some tools do not pad the last member to a whole sector.
static uint64_t stored_size(const trw_source *data, uint64_t offset, uint64_t size)
{
    bool lacks_padding =
        offset < data->size && offset + size == trw_align_up(data->size, TRW_RW_SECTOR_SIZE);
    return lacks_padding ? data->size - offset : size;
}

static bool has_plain_name(const uint8_t *entry)
{
    const uint8_t *name = entry + ENTRY_SIZE - NAME_SIZE;
    size_t length = 0;
    while (length < NAME_SIZE && name[length] >= ' ' && name[length] <= '~')
        length++;
    return length > 0 && length < NAME_SIZE && name[length] == 0;
}

// An archive that is cut short is still known by half of its members.
static bool is_pair(trw_task *task, const trw_node *dir, const trw_node *img)
{
    uint64_t size = dir && img ? trw_node_size(dir) : 0;
    const trw_source *source =
        size && size % ENTRY_SIZE == 0 && size <= LARGEST_DIR ? trw_node_bytes(task, dir) : NULL;
    const uint8_t *entries = source ? trw_source_load(task, source, 0, size) : NULL;
    size_t named = 0;
    size_t inside = 0;
    for (size_t at = 0; entries && at < size; at += ENTRY_SIZE) {
        uint64_t end = (uint64_t)trw_le32(entries + at) + trw_le32(entries + at + 4);
        named += has_plain_name(entries + at);
        inside += has_plain_name(entries + at) &&
                  end * SECTOR <= trw_align_up(trw_node_size(img), SECTOR);
    }
    return 2 * named > size / ENTRY_SIZE && 2 * inside >= named;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (trw_head_has(file, 0, "VER2", 4) && file->head.size >= HEADER_SIZE) {
        uint64_t size = (uint64_t)ENTRY_SIZE * trw_le32(file->head.data + 4);
        bool is_img =
            trw_fits(HEADER_SIZE, size, file->source->size) || trw_has_extension(file->name, "img");
        return is_img ? TRW_CERTAIN : TRW_NOT_MINE;
    }
    // The data begins like its first member, so only the list can tell what it is.
    bool is_half = trw_has_extension(file->name, "img")
                       ? is_pair(task, trw_find_same_stem(task, file->node, "dir"), file->node)
                       : trw_has_extension(file->name, "dir") &&
                             is_pair(task, file->node, trw_find_same_stem(task, file->node, "img"));
    return is_half ? TRW_COMPANION : TRW_NOT_MINE;
}

static trw_reader find_entries(trw_task *task, const trw_file *file, archive *img)
{
    *img = (archive){file->node, file->node, file->source, .data = file->source};
    trw_reader header =
        trw_reader_load(task, file->source, 0, TRW_MIN(HEADER_SIZE, file->source->size), "header");
    if (header.size >= 4 && memcmp(header.data, "VER2", 4) == 0) {
        trw_read_magic(&header, "VER2", 4);
        uint64_t count = trw_read_u32(&header, "member count");
        return trw_reader_load(task, file->source, HEADER_SIZE, count * ENTRY_SIZE, "list");
    }
    bool is_list = trw_has_extension(file->name, "dir");
    const char *wanted = is_list ? "IMG" : "DIR";
    const trw_node *other = trw_find_same_stem(task, file->node, wanted);
    if (!other)
        trw_set_failure(task, TROWEL_NOT_FOUND,
                        "its other half, %s.%s, is not there; put the two in one folder",
                        trw_stem(task, file->name), wanted);
    const trw_source *bytes = other ? trw_node_bytes(task, other) : NULL;
    if (!bytes)
        return trw_reader_of(task, (trw_bytes){0});
    *(is_list ? &img->data_node : &img->list_node) = other;
    *(is_list ? &img->data : &img->list) = bytes;
    return trw_reader_load_all(task, img->list);
}

static bool open_archive(trw_task *task, trw_file *file)
{
    archive *img = trw_new(task, archive, 1);
    if (!img)
        return false;
    trw_reader list = find_entries(task, file, img);
    img->entries = list.data;
    file->state = img;
    while (trw_reader_left(&list) > 0 && trw_ok(task)) {
        trw_reader_label(&list, "member", file->entries.count);
        uint64_t offset = (uint64_t)SECTOR * trw_read_u32(&list, "first sector");
        uint32_t sectors = trw_read_u32(&list, "sectors");
        if (is_version_2(img) && sectors >> 16)
            sectors >>= 16;
        const char *name = trw_read_text(&list, NAME_SIZE, "name");
        trw_entry *member = trw_add_member(
            task, file, name, offset, stored_size(img->data, offset, (uint64_t)SECTOR * sectors));
        if (member) {
            member->source = img->data;
            member->id = file->entries.count - 1;
        }
    }
    return trw_ok(task);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    trw_add_fact(task, facts, "version", "%s",
                 is_version_2(file->state) ? "2 (San Andreas)" : "1 (GTA III and Vice City)");
}

static void claim(trw_task *task, const trw_node *owner)
{
    const trw_node *dir = trw_find_same_stem(task, owner, "dir");
    if (is_pair(task, dir, owner))
        trw_claim(owner, dir);
}

// ---- Putting members back ----

typedef struct writer {
    trw_task *task;
    const archive *img;
    TRW_LIST(trw_range) tail; // what goes after the old end
    uint64_t end;
} writer;

static uint64_t sectors_for(uint64_t size)
{
    return trw_align_up(size, SECTOR) / SECTOR;
}

static void set_place(const writer *out, uint8_t *entry, uint64_t offset, uint64_t size)
{
    uint64_t sectors = sectors_for(size);
    if (is_version_2(out->img) && sectors > UINT16_MAX)
        trw_set_failure(out->task, TROWEL_REFUSED,
                        "a member of this archive must stay below 128 MiB");
    bool has_second_size = is_version_2(out->img) && trw_le16(entry + 6) != 0;
    trw_set_le32(entry, (uint32_t)(offset / SECTOR));
    trw_set_le32(entry + 4, (uint32_t)(has_second_size ? sectors << 16 | sectors : sectors));
}

static void add_to_tail(writer *out, const trw_source *bytes)
{
    if (bytes && trw_append(out->task, &out->tail, (trw_range){bytes, 0, bytes->size}))
        out->end += bytes->size;
}

static void fill_sector(writer *out)
{
    uint64_t end = trw_align_up(out->end, SECTOR);
    if (end > out->end)
        add_to_tail(out, trw_filled_source(out->task, 0, end - out->end));
}

static void append_member(writer *out, uint8_t *entry, const trw_source *bytes)
{
    fill_sector(out);
    if (bytes)
        set_place(out, entry, out->end, bytes->size);
    add_to_tail(out, bytes);
    fill_sector(out);
}

static bool store_tail(const writer *out, trw_edit *edit)
{
    return out->tail.count == 0
               ? trw_ok(out->task)
               : trw_splice(out->task, edit, out->img->data_node, out->img->data->size, 0,
                            trw_join(out->task, out->tail.items, out->tail.count));
}

static uint64_t entry_offset(const archive *img, uint64_t number)
{
    return (is_version_2(img) ? HEADER_SIZE : 0) + number * ENTRY_SIZE;
}

static bool has_own_sectors(const trw_file *file, const trw_entry *member)
{
    const archive *img = file->state;
    for (const trw_entry *each = file->entries.items;
         each < file->entries.items + file->entries.count; each++) {
        if (each != member && each->size > 0 && each->offset < member->offset + member->size &&
            member->offset < each->offset + each->size)
            return false;
    }
    return trw_fits(member->offset, member->size, img->data->size) &&
           (!is_version_2(img) || member->offset >= entry_offset(img, file->entries.count));
}

// A member that fits keeps its place. Any other goes to the end, so that nothing else moves.
static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const archive *img = file->state;
    writer out = {task, img, .end = img->data->size};
    for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
        trw_edit *edit = edits->items[i];
        const trw_entry *member = edit->entry;
        const trw_source *bytes = edit->member.bytes;
        if (trw_keeps_member(task, edit))
            continue;
        uint8_t entry[ENTRY_SIZE];
        memcpy(entry, img->entries + member->id * ENTRY_SIZE, sizeof entry);
        if (bytes->size <= member->size && has_own_sectors(file, member)) {
            trw_splice(task, edit, img->data_node, member->offset, member->size,
                       trw_padded_source(task, bytes, member->size));
            set_place(&out, entry, member->offset, bytes->size);
        } else {
            append_member(&out, entry, bytes);
        }
        trw_overwrite(task, edit, img->list_node, entry_offset(img, member->id),
                      (trw_bytes){entry, sizeof entry}, 8);
    }
    return store_tail(&out, edits->items[0]);
}

static void add_entry(writer *out, trw_buffer *list, const trw_new_member *member)
{
    const char *name = trw_stored_path(out->task, member, '/');
    if (strlen(name) >= NAME_SIZE || strchr(name, '/'))
        trw_set_failure(out->task, TROWEL_REFUSED,
                        "%s needs a name of at most %d letters, and no folder", member->origin,
                        NAME_SIZE - 1);
    uint8_t entry[ENTRY_SIZE] = {0};
    memcpy(entry + ENTRY_SIZE - NAME_SIZE, name, TRW_MIN(strlen(name) + 1, NAME_SIZE));
    append_member(out, entry, member->bytes);
    trw_put(list, entry, sizeof entry);
}

// Members that lie where a longer list now reaches move to the end.
static bool relist(trw_task *task, const trw_file *file, trw_edit *edit,
                   const trw_relisting *change)
{
    const archive *img = file->state;
    size_t count = change->added.count;
    for (size_t i = 0; i < file->entries.count; i++)
        count += !change->is_removed[i];
    uint64_t list_end =
        is_version_2(img) ? entry_offset(img, TRW_MAX(count, file->entries.count)) : 0;
    writer out = {task, img, .end = TRW_MAX(img->data->size, list_end)};
    bool *is_cleared = trw_new(task, bool, file->entries.count);
    trw_buffer list = {.task = task};
    if (is_version_2(img)) {
        trw_put_text(&list, "VER2");
        trw_put_u32(&list, (uint32_t)count);
    }
    for (size_t i = 0; is_cleared && i < file->entries.count; i++) {
        const trw_entry *member = &file->entries.items[i];
        is_cleared[i] = change->is_removed[i] && member->offset >= list_end;
        if (change->is_removed[i])
            continue;
        uint8_t entry[ENTRY_SIZE];
        memcpy(entry, img->entries + i * ENTRY_SIZE, sizeof entry);
        if (member->size > 0 && member->offset < list_end)
            append_member(&out, entry, trw_slice(task, img->data, member->offset, member->size));
        trw_put(&list, entry, sizeof entry);
    }
    for (size_t i = 0; i < change->added.count; i++)
        add_entry(&out, &list, &change->added.items[i]);
    if (list_end > list.size)
        trw_put_fill(&list, 0, list_end - list.size);
    uint64_t old_size = is_version_2(img) ? TRW_MIN(list_end, img->list->size) : img->list->size;
    return trw_splice(task, edit, img->list_node, 0, old_size,
                      trw_memory_source(task, trw_buffer_bytes(&list))) &&
           store_tail(&out, edit) &&
           trw_clear_removed(task, edit, &(trw_relisting){.is_removed = is_cleared}, img->data_node,
                             0, file->entries.count);
}

const trw_format trw_format_gta_img = {
    .name = "gta-img",
    .title = "Grand Theft Auto archive (IMG, or IMG and DIR)",
    .game = TRW_RW_GAME,
    .extensions = "img dir",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "the pair of IMG and DIR was tested on no game's archive",
    .since_version = TRW_RW_SINCE_SCANNER,
    .probe = probe,
    .open = open_archive,
    .describe = describe,
    .claim_extensions = "img",
    .claim = claim,
    .writer = &(const trw_writer){.rebuild = rebuild, .relist = relist},
};
