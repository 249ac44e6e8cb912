#include "scan/mesh/binding/banks.h"

#include "base/sort.h"
#include "base/text.h"

enum {
    MENTION_REACH = 512,   // before a chain
    WIDEST_GAP = 16 << 10, // within a bank
    STEM_REACH = 8,        // in a listing, from a file to the others of its stem
    MEMBER_REACH = 2,
    MAX_STREAMS = 4,
    MAX_BANKS = 8,
    LARGEST_NEIGHBOUR = 64 << 20,
};

// The index of the first chain that ends after an offset.
static size_t first_chain_past(trw_chain_span chains, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = chains.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (chains.items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool trw_is_at_chain(trw_chain_span chains, uint64_t offset)
{
    size_t next = first_chain_past(chains, offset);
    return next < chains.count && chains.items[next].offset <= offset + MENTION_REACH;
}

// ---- One file's pictures ----

static trw_slot slot_of(const trw_file *file, const trw_find *find)
{
    if (find->kind != TROWEL_PICTURE || find->entry == TRW_ABSENT)
        return (trw_slot){0};
    return (trw_slot){file->entries.items[find->entry].node,
                      NULL,
                      find->source,
                      find->offset,
                      find->offset + find->size,
                      find->offset - find->lead,
                      find->width,
                      find->height};
}

trw_map trw_finds_by_data(trw_task *task, const trw_scan *scan)
{
    trw_map finds = {0};
    for (size_t i = 0; scan->mentions.count > 0 && i < scan->finds.count; i++)
        trw_map_set(task, &finds, (uintptr_t)scan->finds.items[i].data, i);
    return finds;
}

trw_slot trw_mentioned_slot(const trw_file *file, const trw_map *finds_by_data,
                            const trw_mention *mention)
{
    size_t index = trw_map_get(finds_by_data, (uintptr_t)mention->picture);
    return index == TRW_ABSENT ? (trw_slot){0} : slot_of(file, &file->scan->finds.items[index]);
}

static int by_offset(const void *left, const void *right)
{
    const trw_slot *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static trw_slots slots_of_scan(trw_task *task, const trw_file *file, trw_chain_span chains)
{
    const trw_scan *scan = file->scan;
    trw_slots slots = {0};
    trw_map finds = trw_finds_by_data(task, scan);
    trw_map described = {0};
    for (size_t i = 0; i < scan->mentions.count; i++) {
        const trw_mention *mention = &scan->mentions.items[i];
        trw_slot slot = trw_mentioned_slot(file, &finds, mention);
        if (!slot.picture || trw_is_at_chain(chains, mention->offset))
            continue;
        slot.offset = mention->offset;
        slot.end = TRW_MAX(slot.end, slot.offset);
        trw_append(task, &slots, slot);
        trw_map_set(task, &described, (uintptr_t)slot.picture, 0);
    }
    for (size_t i = 0; i < scan->finds.count; i++) {
        trw_slot slot = slot_of(file, &scan->finds.items[i]);
        if (slot.picture && trw_map_get(&described, (uintptr_t)slot.picture) == TRW_ABSENT)
            trw_append(task, &slots, slot);
    }
    trw_sort(slots.items, slots.count, sizeof *slots.items, by_offset);
    return slots;
}

trw_slots trw_list_slots(trw_task *task, const trw_file *file, trw_chain_span chains)
{
    trw_slots slots = file->scan ? slots_of_scan(task, file, chains) : (trw_slots){0};
    bool has_finds = slots.count > 0;
    for (size_t i = 0; !has_finds && i < file->entries.count; i++) {
        const trw_entry *entry = &file->entries.items[i];
        if (entry->kind == TROWEL_PICTURE)
            trw_append(task, &slots, (trw_slot){entry->node, .width = entry->width, entry->height});
    }
    return slots;
}

trw_banks trw_cut_into_banks(trw_task *task, trw_slots slots, trw_chain_span chains)
{
    trw_banks banks = {0};
    uint64_t end = 0;
    for (size_t i = 0; i < slots.count && trw_ok(task); i++) {
        trw_slot *slot = &slots.items[i];
        // Half as much again may be mip levels that were not recognised.
        bool is_new =
            i == 0 || slot->offset > end + WIDEST_GAP + (slot[-1].end - slot[-1].offset) / 2 ||
            first_chain_past(chains, slot[-1].offset) != first_chain_past(chains, slot->offset);
        if (is_new)
            trw_append(task, &banks, (trw_bank){slot, .count = 1});
        else
            banks.items[banks.count - 1].count++;
        end = is_new ? slot->end : TRW_MAX(end, slot->end);
    }
    return banks;
}

// ---- Files nearby ----

typedef struct bank_search {
    trw_task *task;
    const trw_node *own;
    trw_banks banks;
    trw_map seen;
} bank_search;

// A file that cannot be read has no say. Whoever is asked for it will report that.
static const trw_file *open_quietly(trw_task *task, const trw_node *node)
{
    const trw_file *file = trw_node_open(task, node);
    trw_clear_damage(task);
    return file;
}

static bool add_bank(bank_search *search, const trw_file *file, const char *path, bool is_only_near)
{
    trw_slots slots = trw_list_slots(search->task, file, (trw_chain_span){0});
    for (size_t i = 0; i < slots.count; i++)
        slots.items[i].in = path;
    // Pictures that lie with models of their own are for those.
    bool has_models = false;
    for (size_t i = 0; is_only_near && i < file->entries.count; i++)
        has_models |= file->entries.items[i].kind == TROWEL_MODEL;
    return slots.count > 0 && !has_models &&
           trw_append(search->task, &search->banks,
                      (trw_bank){slots.items, slots.count, is_only_near});
}

static void add_streams(bank_search *search, const trw_file *file, const char *path,
                        bool is_only_near)
{
    size_t count = 0;
    for (size_t i = 0; file->scan && i < file->entries.count && count < MAX_STREAMS; i++) {
        const trw_entry *member = &file->entries.items[i];
        if (member->kind != TROWEL_FILE || member->unpacked_size > LARGEST_NEIGHBOUR)
            continue;
        count++;
        const trw_file *inner = open_quietly(search->task, member->node);
        if (inner)
            add_bank(search, inner,
                     trw_format_text(search->task, "%s/%s", path, trw_node_name(member->node)),
                     is_only_near);
    }
}

static void add_file(bank_search *search, const trw_node *node, bool is_only_near)
{
    size_t seen = search->seen.count;
    if (node == search->own || trw_node_kind(node) != TROWEL_FILE ||
        trw_node_size(node) > LARGEST_NEIGHBOUR || search->banks.count >= MAX_BANKS ||
        trw_map_add(search->task, &search->seen, (uintptr_t)node, seen) != seen)
        return;
    const trw_file *file = open_quietly(search->task, node);
    if (file && !add_bank(search, file, trw_node_name(node), is_only_near))
        add_streams(search, file, trw_node_name(node), is_only_near);
}

static bool has_same_stem(const trw_node *a, const trw_node *b)
{
    const char *first = trw_node_name(a), *second = trw_node_name(b);
    size_t length = strcspn(first, ".");
    size_t same = 0;
    while (same < length && (first[same] | 0x20) == (second[same] | 0x20) && second[same])
        same++;
    return length > 0 && same == length && strcspn(second, ".") == length;
}

static void add_siblings(bank_search *search, const trw_node *parent)
{
    trw_nodes all = trw_node_children(search->task, parent);
    trw_clear_damage(search->task);
    size_t own = 0;
    while (own < all.count && all.items[own] != search->own)
        own++;
    size_t end = TRW_MIN(all.count, own + STEM_REACH + 1);
    for (size_t i = own - TRW_MIN(own, STEM_REACH); i < end; i++) {
        if (has_same_stem(search->own, all.items[i]))
            add_file(search, all.items[i], false);
    }
    // Members that have only numbers for names are mostly stored in the order in which they load.
    const char *name = trw_node_name(search->own);
    if (search->banks.count > 0 || trw_node_kind(parent) != TROWEL_FILE ||
        strspn(name, "0123456789abcdef") != strcspn(name, "."))
        return;
    end = TRW_MIN(all.count, own + MEMBER_REACH + 1);
    for (size_t i = own - TRW_MIN(own, MEMBER_REACH); i < end; i++)
        add_file(search, all.items[i], true);
}

static void add_given(bank_search *search, const trw_node *given)
{
    add_file(search, given, false);
    if (trw_node_kind(given) == TROWEL_FILE)
        return;
    trw_nodes all = trw_node_children(search->task, given);
    trw_clear_damage(search->task);
    for (size_t i = 0; i < all.count; i++) {
        if (has_same_stem(search->own, all.items[i]))
            add_file(search, all.items[i], false);
    }
}

trw_banks trw_list_nearby_banks(trw_task *task, const trw_file *file, bool looks_around)
{
    bank_search search = {task, .own = file->node};
    trw_nodes given = trw_with_paths(file->node);
    for (size_t i = 0; i < given.count; i++)
        add_given(&search, given.items[i]);
    if (!looks_around)
        return search.banks;
    add_streams(&search, file, trw_node_name(file->node), false);
    if (trw_node_parent(file->node))
        add_siblings(&search, trw_node_parent(file->node));
    return search.banks;
}
