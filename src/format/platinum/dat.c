// PlatinumGames' DAT and DTT archives, in either byte order.

#include "format/platinum/dat.h"

#include <inttypes.h>

#include "base/text.h"
#include "format/platinum/dat_relist.h"
#include "tree/slots.h"

enum { OFFSETS_FIELD = 8 };

bool trw_is_dat_header(const uint8_t *start)
{
    const uint8_t *field = start + OFFSETS_FIELD;
    return memcmp(start, "DAT\0", 4) == 0 &&
           TRW_MIN(trw_le32(field), trw_be32(field)) == TRW_DAT_HEADER_SIZE;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    if (!trw_head_has(file, 0, "DAT\0", 4))
        return TRW_NOT_MINE;
    if (file->head.size >= OFFSETS_FIELD + 4 && trw_is_dat_header(file->head.data))
        return TRW_CERTAIN;
    return trw_has_extension(file->name, trw_format_dat.extensions) ? TRW_POSSIBLE : TRW_NOT_MINE;
}

static bool list_members(trw_task *task, trw_file *file, const trw_dat_half *half,
                         const trw_reader *header, uint32_t extensions_at, uint32_t names_at)
{
    uint32_t count = half->count;
    trw_reader offsets = trw_load_table(header, half->offsets_at, count, 4, "member offsets");
    trw_reader sizes = trw_load_table(header, half->sizes_at, count, 4, "member sizes");
    trw_reader types =
        trw_load_table(header, extensions_at, count, TRW_DAT_EXTENSION_SIZE, "extensions");
    trw_reader names = trw_load_table(header, names_at, 1, 4, "name width");
    uint32_t width = trw_read_u32(&names, "name width");
    names = trw_load_table(header, (uint64_t)names_at + 4, count, width, "names");
    for (uint32_t i = 0; i < count && trw_ok(task); i++) {
        trw_reader *columns[] = {&offsets, &sizes, &types, &names};
        for (size_t k = 0; k < TRW_COUNT(columns); k++)
            trw_reader_label(columns[k], "member", i);
        uint32_t offset = trw_read_u32(&offsets, "offset");
        const char *extension = trw_read_text(&types, TRW_DAT_EXTENSION_SIZE, "extension");
        const char *name = trw_read_text(&names, width, "name");
        uint32_t size = trw_read_u32(&sizes, "size");
        if (!*name)
            name = trw_format_text(task, "%03" PRIu32 ".%s", i, extension);
        trw_entry *member = trw_add_member(task, file, name, size ? offset : 0, size);
        if (member)
            member->source = half->source;
    }
    return trw_ok(task);
}

static bool add_half(trw_task *task, trw_file *file, trw_dat *dat, const trw_node *node)
{
    const trw_source *source = node == file->node ? file->source : trw_node_bytes(task, node);
    if (!source)
        return false;
    trw_reader header = trw_reader_load(task, source, 0, TRW_DAT_HEADER_SIZE, "header");
    header.big_endian = trw_is_small_big_endian(&header, OFFSETS_FIELD);
    trw_dat_half half = {node, source, header.big_endian, .first_entry = file->entries.count};
    trw_read_magic(&header, "DAT\0", 4);
    half.count = trw_read_u32(&header, "member count");
    trw_require(&header, half.count <= source->size / 8,
                "%" PRIu32 " members cannot fit in the file; it may be cut short", half.count);
    half.offsets_at = trw_read_u32(&header, "offset of the member offsets");
    uint32_t extensions_at = trw_read_u32(&header, "offset of the extensions");
    uint32_t names_at = trw_read_u32(&header, "offset of the names");
    half.sizes_at = trw_read_u32(&header, "offset of the sizes");
    half.hashes_at = trw_read_u32(&header, "offset of the hash table");
    trw_read_u32(&header, "reserved");
    if (!trw_within_limit(task, TRW_LIMIT_MEMBERS, half.count) ||
        (half.count && !list_members(task, file, &half, &header, extensions_at, names_at)))
        return false;
    dat->halves[dat->half_count++] = half;
    return true;
}

// The game finds members through the hash table alone, so a stale one hides them.
static void check_hashes(trw_task *task, const trw_file *file, const trw_dat_half *half)
{
    uint64_t at = half->hashes_at;
    trw_reader header =
        trw_reader_load(task, half->source, at, TRW_DAT_HASH_HEADER_SIZE, "hash table");
    header.big_endian = half->big_endian;
    uint32_t shift = trw_read_u32(&header, "hash shift");
    if (!trw_require(&header, shift <= TRW_DAT_HASH_BITS, "%" PRIu32 " is more than a hash has",
                     shift))
        return;
    uint64_t bucket_count = (uint64_t)1 << (TRW_DAT_HASH_BITS - shift);
    trw_reader buckets = trw_load_table(
        &header, at + trw_read_u32(&header, "offset of the buckets"), bucket_count, 2, "buckets");
    trw_reader hashes = trw_load_table(&header, at + trw_read_u32(&header, "offset of the hashes"),
                                       half->count, 4, "hashes");
    trw_reader owners = trw_load_table(&header, at + trw_read_u32(&header, "offset of the owners"),
                                       half->count, 2, "owners of the hashes");
    const uint8_t *firsts = trw_read_array(&buckets, bucket_count, 2, "buckets");
    for (uint32_t i = 0; i < half->count && trw_ok(task); i++) {
        uint32_t hash = trw_read_u32(&hashes, "hash");
        uint16_t owner = trw_read_u16(&owners, "owner of the hash");
        if (!trw_require(&owners, owner < half->count, "there is no member %u", owner))
            return;
        const char *name = file->entries.items[half->first_entry + owner].name;
        if (hash != trw_dat_hash(name) ||
            trw_number_at(firsts + 2 * (size_t)(hash >> shift), 2, half->big_endian) > i) {
            trw_warn(task, "the hash table does not lead to member %u, so the game cannot find it",
                     owner);
            return;
        }
    }
}

static void check(trw_task *task, const trw_file *file)
{
    const trw_dat *dat = file->state;
    for (size_t i = 0; i < dat->half_count; i++) {
        if (dat->halves[i].count && dat->halves[i].hashes_at)
            check_hashes(task, file, &dat->halves[i]);
    }
}

// Archives of effects are taken to be split in the same way, into an EFF and an EFT.
const trw_node *trw_dat_other_half(trw_task *task, const trw_node *node)
{
    static const char *const pairs[] = {"dat", "dtt", "eff", "eft"};
    const trw_node *twin = NULL;
    for (size_t i = 0; i < TRW_COUNT(pairs); i++) {
        if (trw_has_extension(trw_node_name(node), pairs[i]))
            twin = trw_find_same_stem(task, node, pairs[i ^ 1]);
    }
    return twin && trw_node_format(task, twin) == &trw_format_dat ? twin : NULL;
}

// A damaged half costs only its own members.
static bool open_pair(trw_task *task, trw_file *file)
{
    trw_dat *dat = trw_new(task, trw_dat, 1);
    const trw_node *twin = trw_dat_other_half(task, file->node);
    bool is_second = twin && trw_has_extension(file->name, "dtt eft");
    const trw_node *halves[] = {is_second ? twin : file->node, is_second ? file->node : twin};
    file->state = dat;
    for (size_t i = 0; dat && i < TRW_COUNT(halves) && halves[i]; i++) {
        if (add_half(task, file, dat, halves[i]) || !twin)
            continue;
        trw_prefix_failure(task, "%s", trw_node_name(halves[i]));
        if (i == 0 || dat->half_count > 0)
            trw_report_and_continue(task);
    }
    if (task->trace && trw_ok(task)) { // for the fields that listing does not need
        check(task, file);
        trw_clear_failure(task);
    }
    return trw_ok(task);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_dat *dat = file->state;
    trw_add_fact(task, facts, "byte order", "%s", trw_byte_order_name(dat->halves->big_endian));
    for (size_t i = 0; dat->half_count > 1 && i < dat->half_count; i++) {
        trw_add_fact(task, facts, "half", "%s, with %" PRIu32 " of the members",
                     trw_node_name(dat->halves[i].node), dat->halves[i].count);
    }
}

static void claim(trw_task *task, const trw_node *owner)
{
    const trw_node *twin = trw_dat_other_half(task, owner);
    if (twin && trw_node_format(task, owner) == &trw_format_dat)
        trw_claim(owner, twin);
}

// The names keep their order, so the hash table stays as it is.
static void rebuild_half(trw_task *task, const trw_file *file, const trw_dat_half *half,
                         const trw_edits *edits)
{
    const trw_entry *members = file->entries.items + half->first_entry;
    trw_slots slots = {half->node, NULL, TRW_DAT_MIN_ALIGNMENT,
                       trw_new(task, trw_slot, half->count), half->count};
    bool follows_paged = false;
    for (size_t i = 0; slots.items && i < slots.count; i++) {
        bool is_paged = trw_dat_is_paged(members[i].name);
        slots.items[i] = (trw_slot){members[i].offset, members[i].size,
                                    .alignment = is_paged || follows_paged ? TRW_PAGE_SIZE : 1};
        follows_paged = members[i].size ? is_paged : follows_paged;
    }
    for (size_t i = 0; slots.items && i < edits->count; i++) {
        trw_edit *edit = edits->items[i];
        if (edit->entry >= members && edit->entry < members + slots.count) {
            slots.items[edit->entry - members].content = edit->member.bytes;
            slots.edit = slots.items[edit->entry - members].edit = edit;
        }
    }
    if (slots.edit && trw_fill_slots(task, &slots))
        trw_write_slot_tables(task, &slots, half->node, half->offsets_at, half->sizes_at,
                              half->big_endian);
}

static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    const trw_dat *dat = file->state;
    for (size_t i = 0; i < dat->half_count; i++)
        rebuild_half(task, file, &dat->halves[i], edits);
    return trw_ok(task);
}

const trw_format trw_format_dat = {
    .name = "platinum-dat",
    .title = "PlatinumGames DAT archive, with its DTT",
    .game = TRW_RISING,
    .extensions = "dat dtt eff eft evn",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "the DTTs are from NieR:Automata, and the one big-endian archive from another tool",
    .probe = probe,
    .open = open_pair,
    .describe = describe,
    .check = check,
    .claim_extensions = "dat eff",
    .claim = claim,
    .writer = &(const trw_writer){.rebuild = rebuild, .relist = trw_dat_relist},
};
