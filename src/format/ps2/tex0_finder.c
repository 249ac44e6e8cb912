// Textures as the console would draw them. Their uploads are replayed into video memory, and read
// from there as each TEX0 says. So one upload may hold many textures and palettes, in any swizzle.

#include <inttypes.h>

#include "codec/dma.h"
#include "format/ps2/transfer.h"
#include "format/ps2/upload_log.h"
#include "scan/picture/pixels.h"

enum {
    GROUP_GAP = 4 << 10, // between the packets of uploads whose addresses have one origin
    TAIL_SIZE = 96,      // of registers and tags that may follow a group's last TEX0
    LONGEST_PADDING = 2048,
    LONGEST_HEADER = 1024,  // before a group, from whose start its addresses may count
    FREE_TRIES = 256 << 20, // in bytes
    TRIES_FOR_A_BYTE = 64,
    JUDGED_DRAWS = 3,
};

static const float SMOOTH_ENOUGH = 0.6F; // to seek no further origin
static const float TOO_ROUGH = 0.9F;
static const float FAR_SMOOTHER = 0.8F;

extern const trw_finder trw_finder_uploads;

typedef struct appearance {
    trw_roughness roughness;
    uint64_t hash;
} appearance;

// Sixteen bytes can ask for a megabyte, so the work is rationed. Beyond that, all looks like noise.
static appearance appearance_of(trw_upload_log *log, const trw_ps2_storage *storage)
{
    trw_window *window = log->window;
    const trw_ps2_route *route = storage->levels->route;
    log->tried_size +=
        trw_ps2_pixels_size(&storage->texture) + (route ? trw_gs_reach(route->sent) : 0);
    if (log->tried_size > FREE_TRIES + TRIES_FOR_A_BYTE * window->source.size)
        return (appearance){TRW_NOISE, 0};
    trw_task scratch = trw_task_begin(window->task);
    trw_ps2_data data = trw_load_uploaded(&scratch, storage, &window->source);
    const trw_ps2_texture *texture = &storage->texture;
    appearance out = {TRW_NOISE, 0};
    trw_picture picture;
    if (trw_ok(&scratch) && texture->width > 1 && texture->height > 1 &&
        trw_ps2_unpack(&scratch, texture, data, &picture)) {
        trw_pixel_view view = {picture.indices ? picture.indices : (const uint8_t *)picture.colors,
                               picture.palettes,
                               picture.indices ? TRW_GS_T8 : TRW_GS_CT32,
                               TRW_GS_PLAIN,
                               picture.width,
                               picture.height};
        out.roughness = trw_roughness_of(&view, TRW_MANY_SAMPLES);
        out.hash = trw_hash_pair(
            trw_hash(view.pixels, trw_view_size(&view)) + picture.width,
            picture.indices ? trw_hash(picture.palettes, picture.palette_size * sizeof(trw_color))
                            : 0);
    }
    trw_task_abandon(window->task, &scratch);
    return out;
}

// ---- What the addresses of a group of uploads count from ----

typedef struct upload_group {
    trw_upload_log *log;
    trw_upload *first;
    trw_upload *end;
    uint64_t packets_end; // with the values of TEX0 that follow
    const trw_tex0 *judged[JUDGED_DRAWS];
    size_t judged_count;
    int64_t origin;
    float roughness; // with that origin
} upload_group;

static void try_origin(upload_group *group, int64_t origin)
{
    trw_window *window = group->log->window;
    trw_task scratch = trw_task_begin(window->task);
    float sum = 0;
    float bound = group->roughness * (float)group->judged_count;
    for (size_t i = 0; i < group->judged_count && sum < bound; i++) {
        trw_ps2_storage storage;
        trw_roughness own = {.mean = bound};
        if (trw_storage_of_draw(&scratch, group->judged[i], origin, window->source.size, &storage))
            own = appearance_of(group->log, &storage).roughness;
        sum += own.is_flat ? SMOOTH_ENOUGH : own.mean;
    }
    if (sum < bound) {
        group->origin = origin;
        group->roughness = sum / (float)group->judged_count;
    }
    trw_task_join(window->task, &scratch);
}

static bool is_zero_quadword(trw_window *window, uint64_t offset)
{
    const uint8_t *at = trw_peek(window, offset, TRW_QUADWORD);
    return at && (trw_le64(at) | trw_le64(at + 8)) == 0;
}

// The data mostly follows the packets, after some padding.
static void find_origin(upload_group *group)
{
    trw_window *window = group->log->window;
    int64_t start = (int64_t)group->first->start;
    int64_t lowest = INT64_MAX;
    for (const trw_upload *each = group->first; each < group->end; each++)
        lowest = TRW_MIN(lowest, (int64_t)each->parts.items->offset);
    try_origin(group, 0);
    uint64_t first = group->packets_end;
    for (uint64_t at = first; at < first + LONGEST_PADDING; at += TRW_QUADWORD) {
        bool is_padding = is_zero_quadword(window, at);
        int64_t origin = (int64_t)at - lowest;
        bool is_aligned = lowest % 128 == 0 && (at % 128 == 0 || origin > start - 256);
        if (!is_padding || is_aligned || at <= first + TAIL_SIZE)
            try_origin(group, origin);
        if (!is_padding && at >= first + TAIL_SIZE)
            break;
    }
    for (int64_t back = 0; back < LONGEST_HEADER && group->roughness > SMOOTH_ENOUGH;
         back += TRW_QUADWORD)
        try_origin(group, start - back);
}

static bool is_in(const upload_group *group, const trw_upload *upload)
{
    return upload && upload >= group->first && upload < group->end;
}

static void gather_draws(upload_group *group, size_t *next)
{
    const trw_upload_log *log = group->log;
    while (*next < log->draws.count && log->draws.items[*next].pixels < group->first)
        ++*next;
    for (size_t i = *next; i < log->draws.count && log->draws.items[i].pixels < group->end; i++) {
        const trw_tex0 *draw = &log->draws.items[i];
        bool is_own = is_in(group, draw->pixels) &&
                      (!draw->colors || is_in(group, draw->colors) || !draw->colors->is_unplaced);
        if (!draw->is_bare && draw->offset > group->packets_end &&
            draw->offset < group->packets_end + GROUP_GAP)
            group->packets_end = draw->offset + TRW_QUADWORD;
        if (is_own && group->judged_count < JUDGED_DRAWS &&
            (group->judged_count == 0 ||
             group->judged[group->judged_count - 1]->pixels != draw->pixels))
            group->judged[group->judged_count++] = draw;
    }
}

static void place_uploads(trw_upload_log *log)
{
    trw_upload *last = log->uploads.items + log->uploads.count;
    size_t next_draw = 0;
    for (trw_upload *first = log->uploads.items; first < last;) {
        upload_group group = {log, first, first + 1, .roughness = TOO_ROUGH};
        while (group.end < last && group.end->is_unplaced == first->is_unplaced &&
               group.end->start < group.end[-1].end + GROUP_GAP / 4)
            group.end++;
        group.packets_end = group.end[-1].end;
        if (first->is_unplaced)
            gather_draws(&group, &next_draw);
        if (group.judged_count > 0)
            find_origin(&group);
        for (; first < group.end; first++) {
            for (size_t i = 0; group.roughness < TOO_ROUGH && i < first->parts.count; i++)
                first->parts.items[i].offset += (uint64_t)group.origin;
            first->is_unplaced &= group.roughness >= TOO_ROUGH;
        }
    }
}

// ---- From draws to finds ----

typedef struct finding {
    trw_scanner *scanner;
    trw_upload_log *log;
    trw_map guessed;    // the finds of trw_finder_uploads, by the offset of their pixels
    trw_map known;      // the finds so far, by what they draw from
    trw_map palettes;   // the first find for each
    bool *is_overruled; // for each find that was there before
    bool *is_confirmed;
} finding;

static uint64_t key_of(const trw_upload *upload, trw_gs_area area)
{
    area.buffer_width = area.width > 64 ? area.buffer_width : 0;
    return trw_hash_pair(upload ? upload->start : 0, trw_hash(&area, sizeof area));
}

static bool has_mip_level(const trw_upload_log *log, const trw_upload *upload)
{
    const trw_upload *next = upload + 1;
    return next < log->uploads.items + log->uploads.count &&
           next->area.format == upload->area.format && 2 * next->area.width == upload->area.width &&
           2 * next->area.height == upload->area.height && !next->is_drawn;
}

// The finder of lone uploads knows their mip levels, so its find stays where the two agree.
static size_t reconcile(finding *work, const trw_ps2_storage *storage)
{
    size_t old = trw_map_get(&work->guessed, storage->levels->items->offset);
    if (old == TRW_ABSENT)
        return old;
    const trw_uploaded_texture *other = work->scanner->scan->finds.items[old].data;
    appearance own = appearance_of(work->log, storage);
    appearance theirs = appearance_of(work->log, &other->storage);
    bool keeps =
        own.hash == theirs.hash || (!work->is_confirmed[old] && other->storage.colors.count > 0 &&
                                    theirs.roughness.mean < FAR_SMOOTHER * own.roughness.mean &&
                                    own.roughness.mean > SMOOTH_ENOUGH / 2);
    work->is_confirmed[old] |= keeps;
    work->is_overruled[old] = !work->is_confirmed[old];
    return keeps ? old : TRW_ABSENT;
}

// For a palette or a later strip, which that finder took for a picture.
static void overrule(finding *work, uint64_t offset)
{
    size_t old = trw_map_get(&work->guessed, offset);
    if (old != TRW_ABSENT)
        work->is_overruled[old] = !work->is_confirmed[old];
}

// Gives the index of the find that shows it, or TRW_ABSENT.
static size_t add_find(finding *work, const trw_tex0 *draw)
{
    trw_task *task = work->scanner->task;
    trw_finds *finds = &work->scanner->scan->finds;
    trw_uploaded_texture *found = trw_new(task, trw_uploaded_texture, 1);
    if (!found ||
        !trw_storage_of_draw(task, draw, 0, work->log->window->source.size, &found->storage))
        return TRW_ABSENT;
    trw_ps2_storage *storage = &found->storage;
    size_t old = reconcile(work, storage);
    if (old != TRW_ABSENT)
        return old;
    if (draw->is_bare && appearance_of(work->log, storage).roughness.mean > TOO_ROUGH)
        return TRW_ABSENT;
    for (size_t i = 1; i < storage->levels->count; i++)
        overrule(work, storage->levels->items[i].offset);
    found->has_other_levels = has_mip_level(work->log, draw->pixels);
    size_t first = trw_map_add(work->log->window->task, &work->palettes,
                               key_of(draw->colors, draw->palette), finds->count);
    if (draw->colors && first < finds->count)
        ((trw_uploaded_texture *)finds->items[first].data)->storage.shares_colors =
            storage->shares_colors = true;
    if (draw->colors && first == finds->count) {
        trw_append(task, &work->scanner->scan->palettes, *storage->colors.items);
        overrule(work, storage->colors.items->offset);
    }
    const trw_range *parts = storage->levels->items;
    const trw_range *last = parts + storage->levels->count - 1;
    trw_find find = {
        .kind = TROWEL_PICTURE,
        .offset = parts->offset,
        .size =
            last->offset >= parts->offset ? last->offset + last->size - parts->offset : parts->size,
        .reading = trw_format_text(task, "GS upload, %s, by the TEX0 at 0x%" PRIx64,
                                   trw_ps2_summary(task, &storage->texture), draw->offset),
        .confidence = 0.95,
        .width = storage->texture.width,
        .height = storage->texture.height,
        .data = found,
    };
    return trw_append(task, finds, find) ? finds->count - 1 : TRW_ABSENT;
}

static void add_finds(finding *work)
{
    trw_task *task = work->log->window->task;
    trw_scan *scan = work->scanner->scan;
    for (size_t i = 0; i < work->log->draws.count && trw_ok(work->scanner->task) &&
                       trw_within_limit(task, TRW_LIMIT_MEMBERS, scan->finds.count);
         i++) {
        const trw_tex0 *draw = &work->log->draws.items[i];
        if (draw->pixels->is_unplaced || (draw->colors && draw->colors->is_unplaced))
            continue;
        uint64_t key =
            trw_hash_pair(key_of(draw->pixels, draw->texture), key_of(draw->colors, draw->palette));
        size_t index = trw_map_get(&work->known, key);
        if (index == TRW_ABSENT && (index = add_find(work, draw)) != TRW_ABSENT)
            trw_map_set(task, &work->known, key, index);
        if (index != TRW_ABSENT)
            trw_append(work->scanner->task, &scan->mentions,
                       (trw_mention){draw->offset, scan->finds.items[index].data});
    }
}

static void begin(trw_scanner *scanner)
{
    trw_upload_log *log = trw_new(scanner->window->task, trw_upload_log, 1);
    if (log)
        log->window = scanner->window;
    scanner->state = log;
}

static void visit(trw_scanner *scanner, uint64_t offset)
{
    trw_log_uploads(scanner->state, offset);
}

static void end(trw_scanner *scanner)
{
    trw_task *task = scanner->window->task;
    trw_finds *finds = &scanner->scan->finds;
    size_t old_count = finds->count;
    finding work = {scanner, .log = scanner->state};
    trw_log_draws(work.log, scanner->request->offset);
    if (work.log->draws.count == 0 || !(work.is_overruled = trw_new(task, bool, old_count + 1)) ||
        !(work.is_confirmed = trw_new(task, bool, old_count + 1)))
        return;
    place_uploads(work.log);
    for (size_t i = 0; i < old_count; i++) {
        const trw_uploaded_texture *other = finds->items[i].data;
        if (finds->items[i].finder == &trw_finder_uploads)
            trw_map_set(task, &work.guessed, other->storage.levels->items->offset, i);
    }
    add_finds(&work);
    for (size_t i = 0; i < old_count; i++)
        finds->items[i].is_withdrawn |= work.is_overruled[i];
}

const trw_finder trw_finder_tex0 = {
    .since_version = 2,
    .judges_pixels = true,
    .signature = {TRW_TRXDIR, UINT32_MAX},
    .is_promising = trw_starts_transfer,
    .begin = begin,
    .visit = visit,
    .end = end,
    .decode = trw_decode_uploaded,
    .write = trw_write_uploaded,
};
