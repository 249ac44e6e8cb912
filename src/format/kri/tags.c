#include "format/kri/tags.h"

#include "scan/sweep.h"

#define TAG(a, b, c)                                                                               \
    {                                                                                              \
        .signature = {(a) | (b) << 8 | (c) << 16, 0xFFFFFF}, .is_promising = is_tag                \
    }

typedef struct tag_rule {
    const char *name;
    unsigned alignment;
    unsigned remainder;
} tag_rule;

static const tag_rule rules[] = {{"PST", 16, 0}, {"PSR", 16, 0}, {"MOD", 16, 8}, {"BLS", 4, 0}};

// The fourth byte is not known, so only the offset can rule a tag out.
static bool is_tag(const uint8_t *at)
{
    (void)at;
    return true;
}

static const trw_finder finders[] = {TAG('P', 'S', 'T'), TAG('P', 'S', 'R'), TAG('M', 'O', 'D'),
                                     TAG('B', 'L', 'S')};

typedef struct tag_search {
    trw_task *task;
    trw_kri_tags *tags;
} tag_search;

static void visit(void *context, size_t finder, uint64_t offset)
{
    tag_search *search = context;
    trw_kri_kind kind = (trw_kri_kind)finder;
    if (offset % rules[kind].alignment == rules[kind].remainder &&
        trw_within_limit(search->task, TRW_LIMIT_MEMBERS, search->tags->count))
        trw_append(search->task, search->tags, (trw_kri_tag){kind, offset});
}

bool trw_kri_find_tags(trw_task *task, const trw_source *source, uint64_t size, trw_kri_tags *tags)
{
    static const trw_finder *const each[] = {finders, finders + 1, finders + 2, finders + 3};
    trw_sweep sweep = {{source, 0, TRW_MIN(size, source->size)},
                       each,
                       TRW_COUNT(each),
                       visit,
                       &(tag_search){task, tags}};
    return trw_sweep_run(task, &sweep);
}

const char *trw_kri_kind_name(trw_kri_kind kind)
{
    return rules[kind].name;
}
