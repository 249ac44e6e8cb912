// The sweep notes where colours lie. The bytes around them are searched once the other finders are
// done, and that includes the room between the chains of a model.

#include "scan/picture/search.h"

#include "base/pool.h"
#include "base/sort.h"
#include "scan/mesh/found/found.h"
#include "scan/picture/choice.h"
#include "scan/picture/weights.h"

enum {
    MARGIN = 3 << 19, // holds the largest picture, with its mip levels
    MAX_REGION = 12 << 20,
    REGIONS_AT_ONCE = 64,
    FEWEST_BYTES = 512,
    PROBED_SIZE = TRW_PROBE_STEP + 16,
};

typedef struct span {
    uint64_t start;
    uint64_t end;
    unsigned phases; // of the colours in it, by their offsets in the file
} span;

typedef TRW_LIST(span) spans;

// One region, on any thread.
typedef struct region_search {
    trw_task task;
    trw_range range;
    span gap;
    unsigned phases;
    trw_guesses chosen;
} region_search;

typedef struct picture_search {
    trw_scanner *scanner;
    spans colors;
    size_t next; // the first of them that the gaps have not passed
    TRW_LIST(region_search) waiting;
    trw_found_pictures found;
    uint64_t found_end;
} picture_search;

bool trw_may_hold_palette(const uint8_t *at)
{
    return trw_color_phases(at) != 0;
}

void trw_begin_picture_search(trw_scanner *scanner)
{
    scanner->state = trw_new(scanner->window->task, picture_search, 1);
}

static unsigned turned(unsigned phases, uint64_t by)
{
    return (phases << by % 4 | phases >> (4 - by % 4)) & 15;
}

void trw_visit_colors(trw_scanner *scanner, uint64_t offset)
{
    spans *colors = &((picture_search *)scanner->state)->colors;
    uint8_t bytes[PROBED_SIZE];
    trw_peek_padded(scanner->window, (int64_t)offset, bytes, sizeof bytes);
    span own = {offset, offset + TRW_PROBE_STEP, turned(trw_color_phases(bytes), offset)};
    span *last = colors->count ? &colors->items[colors->count - 1] : NULL;
    if (last && last->end == offset && last->phases == own.phases && offset - last->start < MARGIN)
        last->end = own.end;
    else
        trw_append(scanner->window->task, colors, own);
}

static const trw_pixel_kind *kind_of(trw_gs_format format, trw_gs_swizzle swizzle)
{
    const trw_pixel_kind *kind;
    for (size_t i = 0; (kind = trw_pixel_kind_at(i)); i++) {
        if (kind->is_ps2 && kind->format == format && kind->swizzle == swizzle)
            break;
    }
    return kind;
}

static trw_found_picture picture_of(const trw_guess *guess, uint64_t origin)
{
    trw_raw_picture raw = {kind_of(guess->view.format, guess->view.swizzle),
                           guess->view.width,
                           guess->view.height,
                           origin + guess->start,
                           guess->proven_level_count,
                           .palette = {kind_of(TRW_GS_CT32, TRW_GS_PLAIN),
                                       origin + guess->palette.start,
                                       .count = (uint32_t)trw_palettes_in(&guess->palette)}};
    float sureness = (guess->evidence - MIN_EVIDENCE) / (FULL_EVIDENCE - MIN_EVIDENCE);
    return (trw_found_picture){raw, 0.5 + 0.4 * TRW_MIN(sureness, 1)};
}

static void search_region(void *searches, size_t index)
{
    region_search *own = (region_search *)searches + index;
    trw_range range = own->range;
    trw_task scratch = trw_task_begin(&own->task);
    trw_region region = {
        &scratch,
        {trw_source_load(&scratch, range.source, range.offset, range.size), (size_t)range.size},
        range.offset,
        range.offset == own->gap.start,
        .has_true_end = range.offset + range.size == own->gap.end};
    trw_guesses chosen = {0};
    if (region.bytes.data)
        chosen = trw_choose_pictures(&region, turned(own->phases, 4 - range.offset % 4));
    for (size_t i = 0; i < chosen.count; i++)
        trw_append(&own->task, &own->chosen, chosen.items[i]);
    trw_task_join(&own->task, &scratch);
}

// The margins of regions overlap. There the earlier one has its way.
static void keep_pictures(picture_search *search, const region_search *own)
{
    uint64_t origin = own->range.offset, floor = search->found_end;
    for (size_t i = 0; i < own->chosen.count; i++) {
        const trw_guess *guess = &own->chosen.items[i];
        if (origin + TRW_MIN(guess->start, guess->palette.start) < floor)
            continue;
        trw_append(search->scanner->window->task, &search->found, picture_of(guess, origin));
        search->found_end =
            TRW_MAX(search->found_end, origin + TRW_MAX(guess->end, guess->palette.end));
    }
}

static void run_searches(picture_search *search)
{
    trw_task *task = search->scanner->window->task;
    trw_parallel_for(task->pool, search->waiting.count, search_region, search->waiting.items);
    for (size_t i = 0; i < search->waiting.count; i++) {
        keep_pictures(search, &search->waiting.items[i]);
        trw_task_join(task, &search->waiting.items[i].task);
    }
    search->waiting.count = 0;
}

static void search_gap(picture_search *search, span gap)
{
    trw_window *window = search->scanner->window;
    const spans *colors = &search->colors;
    while (search->next < colors->count && colors->items[search->next].end <= gap.start)
        search->next++;
    for (size_t i = search->next; gap.end - gap.start >= FEWEST_BYTES && i < colors->count &&
                                  colors->items[i].start < gap.end && trw_ok(window->task);) {
        span own = colors->items[i++];
        for (; i < colors->count && colors->items[i].start < TRW_MIN(gap.end, own.end + MARGIN) &&
               own.end - own.start < MAX_REGION;
             i++) {
            own.end = colors->items[i].end;
            own.phases |= colors->items[i].phases;
        }
        uint64_t start = TRW_MAX(gap.start, own.start - TRW_MIN(own.start, MARGIN));
        trw_range range = {window->whole, start, TRW_MIN(gap.end, own.end + MARGIN) - start};
        trw_append(window->task, &search->waiting,
                   (region_search){trw_task_begin(window->task), range, gap, .phases = own.phases});
        if (search->waiting.count == REGIONS_AT_ONCE)
            run_searches(search);
    }
}

static int by_start(const void *left, const void *right)
{
    const span *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static spans taken_by_finds(const trw_scanner *scanner)
{
    trw_task *task = scanner->window->task;
    const trw_finds *finds = &scanner->scan->finds;
    spans taken = {0};
    for (size_t own = 0; own < finds->count; own++) {
        const trw_find *find = &finds->items[own];
        const trw_found_meshes *meshes = trw_meshes_of(find);
        for (size_t i = 0; meshes && i < meshes->chains.count; i++)
            trw_append(task, &taken,
                       (span){meshes->chains.items[i].offset, .end = meshes->chains.items[i].end});
        if (!meshes)
            trw_append(task, &taken, (span){find->offset, .end = find->offset + find->size});
    }
    for (size_t i = 0; i < scanner->scan->palettes.count; i++) {
        trw_range own = scanner->scan->palettes.items[i];
        trw_append(task, &taken, (span){own.offset, .end = own.offset + own.size});
    }
    trw_sort(taken.items, taken.count, sizeof(span), by_start);
    return taken;
}

trw_found_pictures trw_end_picture_search(trw_scanner *scanner)
{
    picture_search *search = scanner->state;
    search->scanner = scanner;
    spans taken = search->colors.count ? taken_by_finds(scanner) : (spans){0};
    uint64_t start = scanner->request->offset;
    uint64_t range_end = start + scanner->request->size;
    for (size_t i = 0; i <= taken.count; i++) {
        uint64_t end = i < taken.count ? TRW_MIN(taken.items[i].start, range_end) : range_end;
        if (start < end)
            search_gap(search, (span){start, .end = end});
        start = i < taken.count ? TRW_MAX(start, taken.items[i].end) : start;
    }
    run_searches(search);
    return search->found;
}
