#include "format/ps2/upload_log.h"

#include "base/endian.h"
#include "format/ps2/transfer.h"

enum {
    BLOCK_COUNT = TRW_GS_MEMORY_SIZE / TRW_GS_BLOCK_SIZE,
    DRAW_REACH = 8 << 20, // from an upload to a TEX0 that draws from it
    UPLOAD_REACH = 1024,  // the same, in uploads
    MAX_ITEMS = 1 << 17,
    MOST_UNSENT = 4, // a texture may be so many times the size of its upload
    ENTRY_SIZE = 16,
};

// ---- Uploads ----

// A large texture is sent in strips.
static bool continues(const trw_upload *last, const trw_transfer *next)
{
    const trw_gs_area *area = &last->area;
    return area->format == next->format && area->base == next->base && area->x == next->x &&
           area->width == next->width && area->y + area->height == next->y &&
           last->is_unplaced == next->is_unplaced &&
           next->width * trw_gs_bits(next->format) % 128 == 0;
}

void trw_log_uploads(trw_upload_log *log, uint64_t offset)
{
    trw_task *task = log->window->task;
    trw_transfer_reader in = {task, &log->window->source, true};
    trw_upload *last = log->uploads.count ? &log->uploads.items[log->uploads.count - 1] : NULL;
    trw_transfer own;
    bool is_read = (!last || offset >= last->end) && trw_read_transfer(&in, offset, &own);
    for (; is_read && own.has_address && log->uploads.count < MAX_ITEMS;
         is_read = trw_read_next_transfer(&in, own.end, &own)) {
        if (last && continues(last, &own))
            last->area.height += own.height;
        else if ((last = trw_push(task, &log->uploads)))
            *last = (trw_upload){trw_area_of(&own), own.start, .is_unplaced = own.is_unplaced};
        else
            return;
        last->end = own.end;
        for (size_t i = 0; i < own.part_count; i++)
            trw_append(task, &last->parts, own.parts[i]);
    }
}

// ---- TEX0 ----

typedef struct draw_search {
    trw_upload_log *log;
    bool is_base[BLOCK_COUNT]; // of some upload
} draw_search;

// A value in a header has no address after it, so more of it must fit.
static bool is_likely_bare(const draw_search *search, uint64_t value, const trw_tex0 *draw)
{
    const trw_gs_area *texture = &draw->texture;
    bool has_usual_width = texture->buffer_width * 64 <= TRW_MAX(texture->width, 128) &&
                           texture->buffer_width * 64 * 2 > texture->width;
    return has_usual_width && search->is_base[texture->base] &&
           (draw->palette.width ? search->is_base[draw->palette.base] : value << 3 >> 40 == 0);
}

static void seek_draws(draw_search *search, uint64_t start, uint64_t end)
{
    trw_upload_log *log = search->log;
    while (start + ENTRY_SIZE <= end && log->draws.count < MAX_ITEMS) {
        size_t size = (size_t)TRW_MIN(end - start, TRW_MAX_PEEK);
        const uint8_t *bytes = trw_peek(log->window, start, size);
        if (!bytes)
            return;
        size_t at = 0;
        for (; at + ENTRY_SIZE <= size; at += 4) {
            uint64_t value = trw_le64(bytes + at);
            uint32_t address = trw_le32(bytes + at + 8);
            bool is_bare = address != TRW_GS_TEX0_1 && address != TRW_GS_TEX0_2;
            if (is_bare && !search->is_base[value % BLOCK_COUNT])
                continue;
            trw_tex0 draw = {start + at, .is_bare = is_bare};
            if (trw_gs_read_tex0(value, &draw.texture, &draw.palette) &&
                draw.texture.buffer_width > 0 && (!is_bare || is_likely_bare(search, value, &draw)))
                trw_append(log->window->task, &log->draws, draw);
        }
        start += at;
    }
}

static bool holds(const trw_upload *upload, const trw_gs_area *area, bool is_bare)
{
    if (is_bare && upload->area.base != area->base)
        return false;
    return trw_gs_holds_block(upload->area, area->base);
}

// The nearest one in the direction given, or else in the other. `next` is the first after the TEX0.
static trw_upload *nearest_upload(const trw_upload_log *log, size_t next, bool looks_back,
                                  const trw_gs_area *area, bool is_bare)
{
    for (int turn = 0; turn < 2; turn++, looks_back = !looks_back) {
        size_t count = TRW_MIN(looks_back ? next : log->uploads.count - next, UPLOAD_REACH);
        for (size_t i = 0; i < count; i++) {
            trw_upload *upload = &log->uploads.items[looks_back ? next - 1 - i : next + i];
            if (holds(upload, area, is_bare))
                return upload;
        }
    }
    return NULL;
}

// Later textures use the same addresses again. So each TEX0 draws from the uploads before it,
// unless the file both opens with a TEX0 and closes with an upload.
static void match_draws(trw_upload_log *log, bool looks_back)
{
    size_t kept = 0, next = 0;
    for (size_t i = 0; i < log->draws.count; i++) {
        trw_tex0 draw = log->draws.items[i];
        while (next < log->uploads.count && log->uploads.items[next].start < draw.offset)
            next++;
        draw.pixels = nearest_upload(log, next, looks_back, &draw.texture, draw.is_bare);
        bool is_indexed = draw.palette.width > 0;
        if (draw.pixels && is_indexed)
            draw.colors = nearest_upload(log, next, looks_back, &draw.palette, draw.is_bare);
        if (draw.pixels && (!is_indexed || (draw.colors && draw.palette.base != draw.texture.base)))
            log->draws.items[kept++] = draw;
    }
    log->draws.count = kept;
}

void trw_log_draws(trw_upload_log *log, uint64_t start)
{
    size_t count = log->uploads.count;
    draw_search *search = count ? trw_new(log->window->task, draw_search, 1) : NULL;
    if (!search)
        return;
    search->log = log;
    const trw_upload *uploads = log->uploads.items;
    for (size_t i = 0; i < count; i++)
        search->is_base[uploads[i].area.base] = true;
    for (size_t i = 0; i <= count; i++) {
        uint64_t end = i < count ? uploads[i].start : log->window->source.size;
        uint64_t head_end = i > 0 ? TRW_MIN(end, start + DRAW_REACH) : start;
        seek_draws(search, start, head_end);
        if (i == count)
            break;
        uint64_t tail = TRW_MAX(head_end, end - TRW_MIN(end, DRAW_REACH));
        seek_draws(search, tail + (end - tail) % 4, end);
        start = uploads[i].end;
    }
    match_draws(log, true);
    if (log->draws.count > 0 && log->draws.items[0].offset < uploads[0].start &&
        log->draws.items[log->draws.count - 1].offset < uploads[count - 1].start)
        match_draws(log, false);
    for (size_t i = 0; i < log->draws.count; i++) {
        trw_tex0 *draw = &log->draws.items[i];
        draw->pixels->is_drawn = (draw->colors ? draw->colors : draw->pixels)->is_drawn = true;
    }
}

// ---- From a TEX0 to stored bytes ----

static bool ranges_of(trw_task *task, const trw_upload *upload, trw_gs_area drawn, int64_t origin,
                      uint64_t file_size, trw_ps2_ranges *ranges)
{
    trw_range *items = trw_new(task, trw_range, upload->parts.count);
    trw_ps2_route *route = trw_new(task, trw_ps2_route, 1);
    for (size_t i = 0; items && i < upload->parts.count; i++) {
        trw_range part = upload->parts.items[i];
        int64_t offset = (int64_t)part.offset + (upload->is_unplaced ? origin : 0);
        if (offset < 0 || (uint64_t)offset >= file_size)
            return false;
        // The last upload of a file may be cut short where it holds nothing that is drawn.
        items[i] =
            (trw_range){NULL, (uint64_t)offset, TRW_MIN(part.size, file_size - (uint64_t)offset)};
    }
    if (!route)
        return false;
    *route = (trw_ps2_route){upload->area, drawn};
    route->drawn.base -= route->sent.base;
    route->sent.base = 0;
    *ranges = (trw_ps2_ranges){items, upload->parts.count, route};
    return trw_gs_reach(route->sent) <= TRW_GS_MEMORY_SIZE;
}

bool trw_storage_of_draw(trw_task *task, const trw_tex0 *draw, int64_t origin, uint64_t file_size,
                         trw_ps2_storage *storage)
{
    trw_gs_area drawn = draw->texture;
    const trw_gs_area *sent = &draw->pixels->area;
    // TEX0 has only powers of two for its sides.
    if (sent->format == drawn.format && sent->base == drawn.base && sent->x + sent->y == 0) {
        drawn.width = TRW_MIN(drawn.width, sent->width);
        drawn.height = TRW_MIN(drawn.height, sent->height);
    }
    if (trw_gs_size_of(drawn) > MOST_UNSENT * trw_gs_size_of(*sent))
        return false;
    *storage = (trw_ps2_storage){{drawn.format,
                                  TRW_GS_PLAIN,
                                  drawn.width,
                                  drawn.height,
                                  {draw->palette.format, trw_gs_palette_size(drawn.format), true}},
                                 .level_count = 1};
    return ranges_of(task, draw->pixels, drawn, origin, file_size, storage->levels) &&
           (!draw->colors ||
            ranges_of(task, draw->colors, draw->palette, origin, file_size, &storage->colors));
}
