#include "scan/mesh/binding/numbering.h"

#include "base/endian.h"
#include "scan/mesh/binding/weights.h"

enum {
    WORD = 4,
    LONGEST_RECORD = 256, // of a material
    MAX_MATERIALS = 1024,
    MAX_TABLES = 8,
    FEWEST_PICTURES = 3, // in a table of materials; fewer could be chance
    HEADER_BEFORE = 192, // the bytes around a picture's start that may hold its identifier
    HEADER_AFTER = 64,
    MAX_IDENTIFIED = 4096,
    LEAST_IDENTIFIER = 256,
};

typedef struct numbering_search {
    trw_task *task;
    const trw_bank *bank;
    trw_numberings list;
    size_t table_count;
    int64_t budget; // of words to look at
} numbering_search;

static void add_counting(numbering_search *search, uint32_t first)
{
    trw_numbering numbering = {.evidence = first ? COUNTS_FROM_ONE : 0, first ? ZERO_FOR_NONE : 0};
    for (size_t i = 0; i < search->bank->count + first; i++)
        trw_map_set(search->task, &numbering.slots, i, i + 1 - first);
    trw_append(search->task, &search->list, numbering);
}

// ---- Tables of materials: a count, and then so many records ----

typedef struct material_table {
    trw_bytes bytes;
    size_t count;
    bool is_numbered;
    size_t starts[MAX_MATERIALS + 1];
} material_table;

static uint32_t word_at(trw_bytes bytes, size_t at)
{
    return trw_fits(at, WORD, bytes.size) ? trw_le32(bytes.data + at) : UINT32_MAX;
}

// A material that has no texture may have another field there, so this looks past what is no
// number.
static void add_field(numbering_search *search, const material_table *table, size_t place)
{
    bool is_used[MAX_MATERIALS] = {0};
    size_t used = 0, moved = 0, bare = 0;
    search->budget -= (int64_t)table->count;
    for (size_t i = 0; i < table->count && 2 * bare <= table->count; i++) {
        uint32_t number = word_at(table->bytes, table->starts[i] + place);
        bool is_slot = number < TRW_MIN(search->bank->count, MAX_MATERIALS);
        used += is_slot && !is_used[number];
        moved += number != i;
        bare += !is_slot;
        if (is_slot)
            is_used[number] = true;
    }
    if (used < FEWEST_PICTURES ||
        (table->is_numbered ? 2 * used < search->bank->count : used < search->bank->count) ||
        moved == 0 || 2 * bare > table->count || search->table_count == MAX_TABLES)
        return;
    search->table_count++;
    trw_numbering numbering = {.evidence = table->is_numbered ? THROUGH_NUMBERED_MATERIALS
                                                              : THROUGH_MATERIALS};
    for (size_t i = 0; i < table->count; i++) {
        size_t at = table->starts[i] + place;
        uint32_t number = at < table->starts[i + 1] ? word_at(table->bytes, at) : UINT32_MAX;
        trw_map_set(search->task, &numbering.slots, i,
                    number < search->bank->count ? number + 1 : 0);
    }
    trw_append(search->task, &search->list, numbering);
}

// Records of any length may each open with their own number, and then flags for what else they
// hold.
static bool find_numbered_records(material_table *table, size_t at)
{
    for (size_t i = 0; i < table->count; i++) {
        size_t end = i ? at + LONGEST_RECORD : at + WORD;
        while (at < end && (word_at(table->bytes, at) != i ||
                            word_at(table->bytes, at + WORD) <= MAX_MATERIALS ||
                            word_at(table->bytes, at + WORD) >> 28 != 0))
            at += WORD;
        if (at >= end)
            return false;
        table->starts[i] = at;
        at += 2 * WORD;
    }
    table->starts[table->count] = at + LONGEST_RECORD;
    return true;
}

static void add_tables_at(numbering_search *search, material_table *table, size_t at)
{
    search->budget -= LONGEST_RECORD / WORD;
    table->is_numbered = find_numbered_records(table, at + WORD);
    if (table->is_numbered) {
        for (size_t place = 2 * WORD; place < LONGEST_RECORD / 4; place += WORD)
            add_field(search, table, place);
        return;
    }
    // Records of one length have no such sign, so their table must use every picture.
    if (table->count < search->bank->count)
        return;
    for (size_t stride = 2 * WORD; stride <= LONGEST_RECORD / 2 && search->budget > 0;
         stride += WORD) {
        for (size_t place = WORD; place < stride + 4 * WORD; place += WORD) {
            size_t count = 0;
            while (count < table->count &&
                   word_at(table->bytes, at + place + count * stride) < search->bank->count)
                count++;
            search->budget -= (int64_t)count + 1;
            for (size_t i = 0; count == table->count && i <= count; i++)
                table->starts[i] = at + place + i * stride;
            if (count == table->count)
                add_field(search, table, 0);
        }
    }
}

static void add_material_tables(numbering_search *search, const trw_stretches *stretches)
{
    size_t least = TRW_MAX(search->bank->count / 2, FEWEST_PICTURES);
    material_table *table = trw_new(search->task, material_table, 1);
    for (size_t i = 0; table && i < stretches->count; i++) {
        table->bytes = stretches->items[i].bytes;
        for (size_t at = 0; at + WORD <= table->bytes.size && search->budget > 0; at += WORD) {
            table->count = trw_le32(table->bytes.data + at);
            if (table->count >= least && table->count <= MAX_MATERIALS)
                add_tables_at(search, table, at);
        }
    }
}

// ---- Identifiers: a field in which all the pictures' headers differ ----

static void add_identifiers(numbering_search *search)
{
    enum { SIZE = HEADER_BEFORE + HEADER_AFTER };
    const trw_bank *bank = search->bank;
    const trw_source *source = bank->slots->source;
    if (!source || bank->count < 2 || bank->count > MAX_IDENTIFIED)
        return;
    trw_task scratch = trw_task_begin(search->task);
    trw_window window = trw_window_on(&scratch, source, source->size);
    uint8_t *headers = trw_new(&scratch, uint8_t, bank->count * SIZE);
    for (size_t i = 0; headers && i < bank->count; i++)
        trw_peek_padded(&window, (int64_t)bank->slots[i].header - HEADER_BEFORE, headers + i * SIZE,
                        SIZE);
    for (size_t place = 0; headers && place < SIZE; place += WORD) {
        trw_numbering own = {.is_for_words = true, .evidence = BY_IDENTIFIER};
        for (size_t i = 0; i < bank->count && own.slots.count == i; i++) {
            uint32_t value = trw_le32(headers + i * SIZE + place);
            if (value >= LEAST_IDENTIFIER && value != UINT32_MAX)
                trw_map_set(search->task, &own.slots, value, i + 1);
        }
        if (own.slots.count == bank->count)
            trw_append(search->task, &search->list, own);
    }
    trw_task_join(search->task, &scratch);
}

trw_numberings trw_list_numberings(trw_task *task, const trw_bank *bank,
                                   const trw_stretches *stretches)
{
    numbering_search search = {task, bank, .budget = 1 << 16};
    for (size_t i = 0; i < stretches->count; i++)
        search.budget += 16 * (int64_t)stretches->items[i].bytes.size;
    add_counting(&search, 0);
    add_counting(&search, 1);
    if (bank->count >= FEWEST_PICTURES)
        add_material_tables(&search, stretches);
    add_identifiers(&search);
    return search.list;
}
