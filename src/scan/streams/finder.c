// The finder of compressed streams. Each becomes a member of the file, and is scanned in its turn.

#include <inttypes.h>

#include "scan/finder.h"
#include "scan/streams/measure.h"
#include "scan/streams/seek.h"
#include "scan/streams/trial.h"

enum {
    LEAST_UNPACKED = 512,    // less holds no picture or mesh
    LONE_SIZE_EVIDENCE = 64, // in bits, that a stream needs if only one size bears it out
    LEAST_BLOCK = 4096,
    WIDEST_PADDING = 2048, // between streams, as zeros
    WIDEST_HEADER = 40,
    BYTES_PER_WASTE =
        16, // of the file, for each that false streams may take: the time stays linear
    FREE_WASTE = 4 << 20,
    SIGNED_SHARE = 16,   // times that, up to which a stream with a signature is still followed
    LONE_SIZE_SHARE = 4, // of that, after which LZSS needs two sizes or the start of a sector
};

// One stream, or the blocks that a game has cut one file into.
typedef struct series {
    trw_stream_kind kind;
    TRW_LIST(trw_stream) blocks;
} series;

typedef struct stream_search {
    uint64_t waste;
    uint64_t unpacked_size; // of all finds
    bool has_given_up;
} stream_search;

typedef struct choice {
    trw_stream_place place;
    trw_stream_kind kind;
    trw_measured_stream best;
} choice;

static void begin(trw_scanner *scanner)
{
    scanner->state = trw_new(scanner->window->task, stream_search, 1);
}

static trw_stream_place place_at(trw_task *task, const trw_scanner *scanner, uint64_t offset)
{
    const stream_search *search = scanner->state;
    uint64_t allowed = TRW_MIN(task->options->limits.unpacked, UINT64_MAX / 2) +
                       scanner->request->size * TRW_MAX_UNPACK_RATIO;
    return trw_stream_place_at(task, scanner->window, offset,
                               allowed - TRW_MIN(allowed, search->unpacked_size));
}

// Layouts that differ only in a match's source give the same sizes, but other bytes. Under the
// right one, the fewest matches stop short.
static bool consider(void *context, const trw_stream_kind *tried)
{
    choice *own = context;
    trw_stream_kind kind = *tried;
    trw_measured_stream found = trw_measure_stream(&own->place, &kind);
    if (found.proof == TRW_ONE_SIZE_FITS && found.evidence < LONE_SIZE_EVIDENCE)
        return false;
    if (found.proof > own->best.proof ||
        (found.proof == own->best.proof && found.short_matches < own->best.short_matches)) {
        own->kind = kind;
        own->best = found;
    }
    return own->best.proof == TRW_BOTH_SIZES_FIT && own->best.short_matches == 0;
}

static uint64_t skip_padding(const trw_scanner *scanner, uint64_t end)
{
    uint64_t start = end;
    for (const uint8_t *at; start - end < WIDEST_PADDING &&
                            (at = trw_peek(scanner->window, start, 4)) != NULL && !trw_le32(at);)
        start++;
    return start;
}

static bool find_next_block(const trw_scanner *scanner, series *all, trw_stream *next)
{
    stream_search *search = scanner->state;
    const trw_stream *last = &all->blocks.items[all->blocks.count - 1];
    uint64_t start = skip_padding(scanner, last->offset + last->size);
    for (uint64_t at = start; at <= start + WIDEST_HEADER && at < scanner->window->source.size;
         at++) {
        trw_task scratch = trw_task_begin(scanner->window->task);
        trw_stream_place place = place_at(&scratch, scanner, at);
        place.most_unpacked = last->unpacked_size;
        trw_stream_kind kind = all->kind;
        trw_measured_stream found = trw_measure_stream(&place, &kind);
        trw_task_join(scanner->window->task, &scratch);
        *next = found.stream;
        bool is_full = next->unpacked_size == last->unpacked_size;
        if (found.proof == TRW_BOTH_SIZES_FIT || (found.proof && is_full))
            return next->unpacked_size - 1 < last->unpacked_size;
        search->waste += place.work;
    }
    return false;
}

// All blocks but the last unpack to one round size. Where there are just two, it is a power of two.
static void add_blocks(trw_task *task, const trw_scanner *scanner, series *all)
{
    uint64_t size = all->blocks.items->unpacked_size;
    bool is_power = (size & (size - 1)) == 0;
    trw_stream next = *all->blocks.items;
    while (size >= LEAST_BLOCK && size % 1024 == 0 && next.unpacked_size == size && trw_ok(task) &&
           find_next_block(scanner, all, &next) &&
           (is_power || next.unpacked_size == size || all->blocks.count > 1))
        trw_append(task, &all->blocks, next);
}

// Gives where it ends, or 0.
static uint64_t add_find(trw_scanner *scanner, const choice *chosen)
{
    trw_task *task = scanner->task;
    stream_search *search = scanner->state;
    series *all = trw_copy(task, &(series){.kind = chosen->kind}, sizeof *all);
    if (!all || !trw_append(task, &all->blocks, chosen->best.stream))
        return 0;
    add_blocks(task, scanner, all);
    const trw_stream *last = &all->blocks.items[all->blocks.count - 1];
    uint64_t start = all->blocks.items->offset;
    trw_find find = {TROWEL_FILE, start, last->offset + last->size - start, .data = all};
    find.confidence = chosen->best.proof == TRW_BOTH_SIZES_FIT ? 1 : 0.9;
    for (size_t i = 0; i < all->blocks.count; i++)
        find.unpacked_size += all->blocks.items[i].unpacked_size;
    search->unpacked_size += find.unpacked_size;
    if (!trw_may_unpack_to(task, scanner->request->size, search->unpacked_size)) {
        trw_prefix_failure(task, "the stream at 0x%" PRIx64, find.offset);
        search->has_given_up = trw_report_and_continue(task);
        return 0;
    }
    const char *blocks =
        all->blocks.count > 1 ? trw_format_text(task, " in %zu blocks", all->blocks.count) : "";
    find.reading = trw_format_text(task, "%" PRIu64 " bytes%s, compressed: %s", find.unpacked_size,
                                   blocks, trw_stream_kind_in_words(task, &all->kind));
    return trw_append(task, &scanner->scan->finds, find) ? start + find.size : 0;
}

static uint64_t allowed_waste(uint64_t offset)
{
    return FREE_WASTE + offset / BYTES_PER_WASTE;
}

static bool choose_at(const trw_scanner *scanner, uint64_t offset, choice *chosen)
{
    stream_search *search = scanner->state;
    uint8_t head[TRW_SIZES_BEFORE + TRW_TRIAL_SIZE];
    const uint8_t *at = head + TRW_SIZES_BEFORE;
    trw_peek_padded(scanner->window, (int64_t)offset - TRW_SIZES_BEFORE, head, sizeof head);
    trw_task scratch = trw_task_begin(scanner->window->task);
    chosen->place = place_at(&scratch, scanner, offset);
    bool has_time = search->waste <= allowed_waste(offset);
    bool is_likely = trw_are_two_sizes(at, 0) || trw_may_open_sector(offset);
    bool tries_lzss =
        is_likely ? has_time : search->waste <= allowed_waste(offset) / LONE_SIZE_SHARE;
    bool is_sure = (search->waste <= SIGNED_SHARE * allowed_waste(offset) &&
                    trw_try_signed_kinds(at, consider, chosen)) ||
                   (has_time && trw_try_bare_kinds(at, consider, chosen)) ||
                   (tries_lzss && trw_try_lzss(at, true, consider, chosen));
    search->waste += chosen->best.proof ? 0 : chosen->place.work;
    return !trw_task_join(scanner->window->task, &scratch) || is_sure;
}

// Adds the first stream that starts from `offset` to `last`. Gives where it ends, or 0.
static uint64_t find_stream(trw_scanner *scanner, uint64_t offset, uint64_t last)
{
    choice chosen = {0};
    for (; offset <= last && offset < scanner->window->source.size; offset++) {
        if (choose_at(scanner, offset, &chosen))
            break;
        // A start within the header may fall into step with the stream.
        last = chosen.best.proof ? chosen.best.stream.offset + TRW_SIZES_BEFORE : last;
    }
    bool is_found = chosen.best.proof && chosen.best.stream.unpacked_size >= LEAST_UNPACKED;
    return is_found ? add_find(scanner, &chosen) : 0;
}

// Streams often follow each other, and the sweep may have passed over the next.
static void visit(trw_scanner *scanner, uint64_t offset)
{
    const stream_search *search = scanner->state;
    if (search->has_given_up)
        return;
    for (uint64_t end = find_stream(scanner, offset, offset); end;) {
        uint64_t start = skip_padding(scanner, end);
        end = find_stream(scanner, start, start + WIDEST_HEADER);
    }
}

static const trw_source *unpack(trw_task *task, const trw_find *find)
{
    const series *all = find->data;
    uint8_t *bytes = trw_allocate_raw(task, find->unpacked_size);
    size_t size = 0;
    for (size_t i = 0; bytes && i < all->blocks.count; i++) {
        if (!trw_unpack_stream(task, find->source, &all->kind, &all->blocks.items[i], bytes + size))
            return NULL;
        size += (size_t)all->blocks.items[i].unpacked_size;
    }
    return bytes ? trw_memory_source(task, (trw_bytes){bytes, size}) : NULL;
}

static void write_block(trw_task *task, const trw_find *find, const trw_stream *block,
                        trw_edit *edit, uint64_t start)
{
    const series *all = find->data;
    trw_task scratch = trw_task_begin(task);
    const uint8_t *new = trw_source_load(&scratch, edit->member.bytes, start, block->unpacked_size);
    uint8_t *old = trw_allocate_raw(&scratch, block->unpacked_size);
    if (old && trw_unpack_stream(&scratch, find->source, &all->kind, block, old) &&
        memcmp(old, new, (size_t)block->unpacked_size) != 0) {
        trw_bytes packed = trw_repack_stream(&scratch, find->source, &all->kind, block, new);
        const trw_source *bytes = trw_memory_source(&scratch, packed);
        if (bytes)
            trw_splice(task, edit, edit->file->node, block->offset, block->size,
                       trw_keep_bytes(task, edit, bytes));
    }
    trw_task_join(task, &scratch);
}

static bool write(trw_task *task, const trw_find *find, trw_edit *edit)
{
    const series *all = find->data;
    if (edit->member.bytes->size != find->unpacked_size)
        return trw_fail(task, TROWEL_REFUSED,
                        "it has %" PRIu64 " bytes, and must keep its %" PRIu64
                        ": a scan cannot tell where the game states that size",
                        edit->member.bytes->size, find->unpacked_size);
    uint64_t start = 0;
    for (size_t i = 0; i < all->blocks.count && trw_ok(task); i++) {
        write_block(task, find, &all->blocks.items[i], edit, start);
        start += all->blocks.items[i].unpacked_size;
    }
    return trw_ok(task);
}

const trw_finder trw_finder_streams = {
    .since_version = 2,
    .seek = trw_seek_streams,
    .begin = begin,
    .visit = visit,
    .unpack = unpack,
    .write = write,
};
