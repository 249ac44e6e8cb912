// The sweep notes where colours lie. The bytes around them are searched once the other finders are
// done, and that includes the room between the chains of a model.

#include "scan/picture/search.h"

#include "base/sort.h"
#include "scan/mesh/found/found.h"
#include "scan/picture/choice.h"
#include "scan/picture/weights.h"

enum {
    MARGIN = 3 << 19, // holds the largest picture, with its mip levels
    MAX_REGION = 16 << 20,
    FEWEST_BYTES = 512,
    PROBED_SIZE = TRW_PROBE_STEP + 16,
};

typedef struct span {
    uint64_t start;
    uint64_t end;
    unsigned phases; // of the colours in it, by their offsets in the file
} span;

typedef TRW_LIST(span) spans;

typedef struct picture_search {
    trw_scanner *scanner;
    spans colors;
    size_t next; // the first of them that the gaps have not passed
    trw_found_pictures found;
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

// Gives the end of the last picture, or the start if there is none.
static uint64_t search_region(picture_search *search, span own, span gap)
{
    trw_window *window = search->scanner->window;
    trw_task scratch = trw_task_begin(window->task);
    size_t size = (size_t)(own.end - own.start);
    trw_region region = {&scratch,
                         {trw_source_load(&scratch, window->whole, own.start, size), size},
                         own.start,
                         own.start == gap.start,
                         .has_true_end = own.end == gap.end};
    trw_guesses chosen = {0};
    if (region.bytes.data)
        chosen = trw_choose_pictures(&region, turned(own.phases, 4 - own.start % 4));
    size_t end = 0;
    for (size_t i = 0; i < chosen.count; i++) {
        trw_append(window->task, &search->found, picture_of(&chosen.items[i], own.start));
        end = TRW_MAX(end, TRW_MAX(chosen.items[i].end, chosen.items[i].palette.end));
    }
    trw_task_join(window->task, &scratch);
    return own.start + end;
}

static void search_gap(picture_search *search, span gap)
{
    const spans *colors = &search->colors;
    while (search->next < colors->count && colors->items[search->next].end <= gap.start)
        search->next++;
    uint64_t floor = gap.start;
    for (size_t i = search->next; gap.end - gap.start >= FEWEST_BYTES && i < colors->count &&
                                  colors->items[i].start < gap.end &&
                                  trw_ok(search->scanner->window->task);) {
        span own = colors->items[i++];
        for (; i < colors->count && colors->items[i].start < TRW_MIN(gap.end, own.end + MARGIN) &&
               own.end - own.start < MAX_REGION;
             i++) {
            own.end = colors->items[i].end;
            own.phases |= colors->items[i].phases;
        }
        own.start = TRW_MAX(floor, own.start - TRW_MIN(own.start, MARGIN));
        own.end = TRW_MIN(gap.end, own.end + MARGIN);
        if (own.start + FEWEST_BYTES <= own.end)
            floor = search_region(search, own, gap);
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
    return search->found;
}
