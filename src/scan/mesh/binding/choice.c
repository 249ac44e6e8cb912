#include "scan/mesh/binding/choice.h"

#include "base/sort.h"
#include "scan/mesh/binding/fit.h"
#include "scan/mesh/binding/weights.h"

enum {
    FINALISTS = 12,     // whose fit is judged
    JUDGED_CHAINS = 32, // the longest
    OTHER_PICTURES = 4,
    FEW_CHAINS = 8,
    WIDEST_BREAK = 256, // between the halves of a mesh that an unknown command has cut in two
};

static int by_falling_evidence(const void *left, const void *right)
{
    const trw_proposal *a = left, *b = right;
    return (a->evidence < b->evidence) - (a->evidence > b->evidence);
}

static int by_falling_size(const void *left, const void *right)
{
    return (*(const uint64_t *)left < *(const uint64_t *)right) -
           (*(const uint64_t *)left > *(const uint64_t *)right);
}

static uint64_t least_judged_size(trw_task *task, trw_chain_span chains)
{
    uint64_t *sizes = chains.count > JUDGED_CHAINS ? trw_new(task, uint64_t, chains.count) : NULL;
    for (size_t i = 0; sizes && i < chains.count; i++)
        sizes[i] = chains.items[i].has_uvs ? chains.items[i].end - chains.items[i].offset : 0;
    trw_sort(sizes, sizes ? chains.count : 0, sizeof *sizes, by_falling_size);
    return sizes ? sizes[JUDGED_CHAINS - 1] : 0;
}

// The pictures of one model are laid out alike, so a wrong one fits a little too.
static float usual_fit(trw_fit_judge *judge, trw_mapped_chain *chain, const trw_bank *bank)
{
    size_t count = bank->count > 1 ? TRW_MIN(bank->count, OTHER_PICTURES) : 0;
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += trw_fit_of(judge, chain, &bank->slots[i * bank->count / count]);
    return sum / (float)(count + 1);
}

// In standard deviations, as for one chain.
static float fit_of(trw_fit_judge *judge, const trw_proposal *own, uint64_t least_size)
{
    float sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < own->rows->list.count && count < JUDGED_CHAINS; i++) {
        const trw_chain_row *row = &own->rows->list.items[i];
        if (row->batch > 0 || row->chain->end - row->chain->offset < least_size)
            continue;
        count++;
        if (own->slots[i] >= 0)
            sum += trw_fit_of(judge, row->chain, &own->bank->slots[own->slots[i]]) -
                   usual_fit(judge, row->chain, own->bank);
    }
    return sum / sqrtf((float)TRW_MAX(count, 1));
}

// `next` is where the search goes on, as the batches are asked for in order.
static const trw_node *picture_at(const trw_proposal *own, const trw_chain_row *wanted,
                                  size_t *next)
{
    const trw_chain_row *rows = own->rows->list.items;
    while (*next < own->rows->list.count &&
           (rows[*next].chain < wanted->chain ||
            (rows[*next].chain == wanted->chain && rows[*next].batch <= wanted->batch)))
        ++*next;
    bool has_row =
        *next > 0 && rows[*next - 1].chain == wanted->chain && own->slots[*next - 1] >= 0;
    return has_row ? own->bank->slots[own->slots[*next - 1]].picture : NULL;
}

static bool continues(const trw_choices *choices, const trw_mapped_chain *chain)
{
    const trw_choice *last = choices->count ? &choices->items[choices->count - 1] : NULL;
    return last && last->chain == chain - 1 && chain->offset <= last->chain->end + WIDEST_BREAK;
}

static void take_winner(trw_task *task, const trw_proposal *best, size_t rival_count,
                        trw_choices *choices)
{
    size_t next[FINALISTS] = {0};
    for (size_t i = 0; i < best->rows->list.count; i++) {
        const trw_chain_row *row = &best->rows->list.items[i];
        trw_choice own = {row->chain, .batch = row->batch};
        if (best->slots[i] >= 0)
            own.slot = best->bank->slots[best->slots[i]];
        else if (best->slots[i] == TRW_OUT_OF_RANGE && continues(choices, row->chain))
            own.slot = choices->items[choices->count - 1].slot;
        for (size_t rival = 1; rival <= rival_count; rival++) {
            const trw_node *other = picture_at(best + rival, row, &next[rival]);
            own.slot = other && other != own.slot.picture ? (trw_slot){0} : own.slot;
        }
        trw_append(task, choices, own);
    }
}

bool trw_choose_by_numbers(trw_task *task, const trw_chain_group *group, trw_choices *choices)
{
    trw_task scratch = trw_task_begin(task);
    trw_proposals proposals = trw_list_proposals(&scratch, group);
    trw_proposal *all = proposals.items;
    size_t count = trw_ok(&scratch) ? proposals.count : 0;
    trw_sort(all, count, sizeof *all, by_falling_evidence);
    count = TRW_MIN(count, FINALISTS);
    trw_fit_judge judge = {.task = &scratch};
    uint64_t least_size = least_judged_size(&scratch, group->chains);
    for (size_t i = 0; i < count; i++)
        all[i].evidence += FIT * fmaxf(fit_of(&judge, &all[i], least_size), WORST_FIT);
    trw_sort(all, count, sizeof *all, by_falling_evidence);
    bool is_convincing = count > 0 && all->evidence >= MIN_EVIDENCE;
    size_t rivals = 0;
    while (rivals + 1 < count && all[rivals + 1].evidence > all->evidence - CLEAR_LEAD)
        rivals++;
    if (is_convincing)
        take_winner(task, all, rivals, choices);
    return trw_task_join(task, &scratch) && is_convincing;
}

bool trw_may_all_show(trw_task *task, trw_chain_span chains, const trw_slot *slot)
{
    trw_task scratch = trw_task_begin(task);
    trw_slot only = *slot;
    trw_proposal own = {trw_row_for_each_chain(&scratch, chains),
                        .bank = &(trw_bank){&only, .count = 1}};
    bool may = own.rows && own.rows->list.count <= FEW_CHAINS;
    if (own.rows && !may && (own.slots = trw_new(&scratch, int32_t, own.rows->list.count)))
        may = fit_of(&(trw_fit_judge){.task = &scratch}, &own,
                     least_judged_size(&scratch, chains)) > 1;
    return trw_task_join(task, &scratch) && may;
}
