#include "scan/mesh/binding/inference.h"

#include "scan/mesh/binding/choice.h"
#include "scan/mesh/binding/uv_scale.h"
#include "scan/mesh/binding/weights.h"

enum {
    MAX_OFFERS = 12,
    ADJACENT = 16 << 10, // from a model to the one picture that serves it
};

typedef struct inference {
    trw_task *task;
    const trw_file *file;
    trw_chain_span chains;
    trw_slots slots;
    trw_banks banks;
    trw_banks nearby;
    trw_choices choices;
    trw_map finds_by_data;
    size_t next_mention;
} inference;

static uint64_t start_of(const trw_bank *bank)
{
    return bank->slots->offset;
}

static uint64_t end_of(const trw_bank *bank)
{
    return bank->slots[bank->count - 1].end;
}

// ---- A TEX0 in or just before the packets holds until the next ----

static bool choose_by_mentions(inference *work, trw_chain_span group)
{
    const trw_scan *scan = work->file->scan;
    size_t first = work->choices.count;
    trw_slot slot = {0};
    for (trw_mapped_chain *chain = group.items; chain < group.items + group.count; chain++) {
        slot = chain > group.items && chain[-1].find != chain->find ? (trw_slot){0} : slot;
        for (size_t batch = 0; batch < chain->batches.count; batch++) {
            // One that is uploaded with a batch's header lies before its vertices.
            uint64_t end = chain->header_ends.items[batch];
            for (; work->next_mention < scan->mentions.count &&
                   scan->mentions.items[work->next_mention].offset < end;
                 work->next_mention++) {
                const trw_mention *mention = &scan->mentions.items[work->next_mention];
                if (trw_is_at_chain(group, mention->offset))
                    slot = trw_mentioned_slot(work->file, &work->finds_by_data, mention);
            }
            if (slot.picture || work->choices.count > first)
                trw_append(work->task, &work->choices, (trw_choice){chain, batch, slot});
        }
    }
    return work->choices.count > first;
}

// ---- Which bank ----

typedef enum side { BEFORE, AFTER, EITHER } side;

// In a file of many models, each has its pictures on the same side.
static side side_of_banks(const inference *work)
{
    const trw_bank *banks = work->banks.items;
    if (!banks)
        return EITHER;
    bool opens = start_of(banks) < work->chains.items->offset;
    bool closes =
        start_of(&banks[work->banks.count - 1]) > work->chains.items[work->chains.count - 1].offset;
    return opens == closes ? EITHER : opens ? BEFORE : AFTER;
}

static void choose_only_picture(inference *work, trw_chain_span chains, const trw_slot *slot)
{
    if (!trw_may_all_show(work->task, chains, slot))
        return;
    for (size_t i = 0; i < chains.count; i++)
        trw_append(work->task, &work->choices, (trw_choice){&chains.items[i], 0, *slot});
}

// The chains at one end of a group that belong to one find.
static trw_chain_span find_at_end(trw_chain_span group, side end)
{
    const trw_find *find = group.items[end == BEFORE ? 0 : group.count - 1].find;
    size_t count = 0;
    while (count < group.count &&
           group.items[end == BEFORE ? count : group.count - 1 - count].find == find)
        count++;
    return (trw_chain_span){group.items + (end == BEFORE ? 0 : group.count - count), count};
}

// `around` has the banks before and after the group, or NULL.
static void choose_for_group(inference *work, trw_chain_span chains, const trw_bank *around[2])
{
    if (choose_by_mentions(work, chains))
        return;
    const trw_source *source = chains.items->find->source;
    uint64_t first = chains.items->offset, last = chains.items[chains.count - 1].end;
    trw_offered_bank offers[MAX_OFFERS];
    trw_chain_group group = {
        chains, source, around[BEFORE] ? TRW_MIN(end_of(around[BEFORE]), first) : 0,
        around[AFTER] ? TRW_MAX(start_of(around[AFTER]), last) : source->size, .banks = offers};
    uint64_t gaps[] = {around[BEFORE] ? first - group.start : UINT64_MAX / 4,
                       around[AFTER] ? group.end - last : UINT64_MAX / 4};
    side usual = side_of_banks(work);
    if (usual == EITHER && (gaps[BEFORE] > 4 * gaps[AFTER] || gaps[AFTER] > 4 * gaps[BEFORE]))
        usual = gaps[BEFORE] < gaps[AFTER] ? BEFORE : AFTER;
    for (side own = BEFORE; own <= AFTER; own++) {
        if (around[own])
            offers[group.bank_count++] = (trw_offered_bank){
                *around[own], usual == own || usual == EITHER ? 0 : BANK_ON_OTHER_SIDE};
    }
    if (work->banks.count > 1 && work->slots.count <= 4 * work->chains.count)
        offers[group.bank_count++] =
            (trw_offered_bank){{work->slots.items, .count = work->slots.count}, ALL_BANKS_AS_ONE};
    for (size_t i = 0; i < work->nearby.count && group.bank_count < MAX_OFFERS; i++)
        offers[group.bank_count++] = (trw_offered_bank){
            work->nearby.items[i], work->nearby.items[i].is_only_near ? BANK_ONLY_NEAR : 0};

    const trw_bank *beside = usual == EITHER ? NULL : around[usual];
    const trw_bank *nearby = work->nearby.items;
    bool has_own_picture = beside && beside->count == 1 && gaps[usual] <= ADJACENT;
    // With a picture for each model, numbers that count through the file are still possible.
    for (size_t i = 0; has_own_picture && i < group.bank_count; i++)
        offers[i].evidence += BANK_ON_OTHER_SIDE;
    if (trw_choose_by_numbers(work->task, &group, &work->choices))
        return;
    if (has_own_picture)
        choose_only_picture(work, find_at_end(chains, usual), beside->slots);
    else if (work->slots.count == 0 && work->nearby.count == 1 && nearby->count == 1 &&
             !nearby->is_only_near)
        choose_only_picture(work, chains, nearby->slots);
}

static void choose_for_groups(inference *work)
{
    const trw_bank *banks = work->banks.items;
    size_t count = work->banks.count;
    size_t next = 0;
    trw_mapped_chain *chains = work->chains.items;
    for (size_t first = 0, last; first < work->chains.count && trw_ok(work->task); first = last) {
        while (next < count && start_of(&banks[next]) < chains[first].offset)
            next++;
        bool has_uvs = false;
        for (last = first; last < work->chains.count &&
                           (next == count || chains[last].offset <= start_of(&banks[next]));
             last++)
            has_uvs |= chains[last].has_uvs;
        const trw_bank *around[] = {next > 0 ? &banks[next - 1] : NULL,
                                    next < count ? &banks[next] : NULL};
        if (has_uvs)
            choose_for_group(work, (trw_chain_span){chains + first, last - first}, around);
    }
}

// ---- From choices to bindings ----

static void add_bindings(trw_task *task, const trw_choices *choices, const trw_vec2 *scales,
                         trw_bindings *bindings)
{
    for (size_t i = 0; i < choices->count; i++) {
        const trw_choice *own = &choices->items[i];
        const trw_node *before = i > 0 && own[-1].chain == own->chain ? own[-1].slot.picture : NULL;
        if (own->slot.picture == before || !own->chain->has_uvs)
            continue;
        trw_binding binding = {own->batch ? own->chain->batches.items[own->batch]
                                          : own->chain->offset,
                               .uv_scale = scales[i], .picture = own->slot.picture};
        binding.name = own->slot.picture ? trw_node_name(own->slot.picture) : NULL;
        binding.in = own->slot.in ? trw_format_text(task, "%s", own->slot.in) : NULL;
        trw_append(task, bindings, binding);
    }
}

void trw_infer_bindings(trw_task *task, const trw_file *file, trw_bindings *bindings)
{
    trw_task scratch = trw_task_begin(task);
    inference work = {&scratch, .file = file};
    bool has_pictures = false;
    for (size_t i = 0; i < file->scan->finds.count; i++)
        has_pictures |= file->scan->finds.items[i].kind == TROWEL_PICTURE;
    work.nearby = trw_list_nearby_banks(&scratch, file, !has_pictures);
    if (has_pictures || work.nearby.count > 0) {
        work.chains = trw_list_chains(&scratch, file->scan);
        work.slots = trw_list_slots(&scratch, file, work.chains);
        work.banks = trw_cut_into_banks(&scratch, work.slots, work.chains);
        work.finds_by_data = trw_finds_by_data(&scratch, file->scan);
        choose_for_groups(&work);
        const trw_vec2 *scales = trw_choose_uv_scales(&scratch, &work.choices);
        if (scales)
            add_bindings(task, &work.choices, scales, bindings);
    }
    trw_task_join(task, &scratch);
}
