#include "job/problems.h"

#include <string.h>

#include "base/sort.h"
#include "base/text.h"

// Numbers, file names and quoted text are a message's particulars.
static bool is_particular(const char *word, size_t length)
{
    return strcspn(word, "0123456789\"./\\_%") < length;
}

static uint64_t pattern_of(const trowel_problem *problem)
{
    uint64_t hash =
        trw_hash_ignoring_case(problem->format ? problem->format : "") + problem->status;
    for (const char *word = problem->text; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (!is_particular(word, length))
            hash = hash * 31 + trw_hash(word, length);
        word += length;
    }
    return hash;
}

static int compare_examples(const trowel_problem *a, const trowel_problem *b)
{
    int order = strcmp(a->path, b->path);
    return order ? order : strcmp(a->text, b->text);
}

void trw_problems_add(trw_task *task, trw_problems *problems, trowel_problem problem)
{
    uint64_t pattern = pattern_of(&problem);
    size_t index = trw_map_get(&problems->by_pattern, pattern);
    if (index == TRW_ABSENT) {
        index = problems->kinds.count;
        if (!trw_append(task, &problems->kinds, (trowel_problem){0}))
            return;
        trw_map_set(task, &problems->by_pattern, pattern, index);
    }
    trowel_problem *kind = &problems->kinds.items[index];
    problem.count += kind->count;
    if (kind->count == 0 || compare_examples(&problem, kind) < 0) {
        *kind = problem;
        kind->path = trw_format_text(task, "%s", problem.path);
        kind->text = trw_format_text(task, "%s", trw_printable(task, problem.text));
    }
    kind->count = problem.count;
}

static int compare_kinds(const void *first, const void *second)
{
    const trowel_problem *a = first;
    const trowel_problem *b = second;
    if ((a->status == TROWEL_OK) != (b->status == TROWEL_OK))
        return a->status == TROWEL_OK ? 1 : -1;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return compare_examples(a, b);
}

void trw_problems_sort(trw_problems *problems)
{
    if (problems->kinds.count > 1)
        trw_sort(problems->kinds.items, problems->kinds.count, sizeof(trowel_problem),
                 compare_kinds);
}
