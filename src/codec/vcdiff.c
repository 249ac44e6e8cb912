// A patch must not hold what the old file has. Most of that lies where it lay, at the distance of
// the last match, or just after that match's end, as data does in raw sectors. The rest is found by
// a rolling hash of blocks: of what may have moved or has been overwritten, and, once a long
// stretch has not matched, of the whole old file.

#include "codec/vcdiff.h"

#include <libdeflate.h>
#include <string.h>

#include "base/buffer.h"
#include "base/endian.h"

enum {
    WINDOW_SIZE = 4 << 20,
    PIECE_SIZE = 64 << 10,
    PIECE_COUNT = 4,
    MIN_COPY = 8,
    MIN_RUN = 16,
    BLOCK_SIZE = 32,
    MAX_BLOCKS = 1 << 21,
    MAX_UNMATCHED = 512, // bytes without a match, before the whole file is indexed
    NEARBY_SIZE = 1024,
    NEARBY_BITS = 12,

    HAS_SOURCE = 1,
    HAS_CHECKSUM = 4,
    // In the standard table, with the size to follow
    CODE_RUN = 0,
    CODE_ADD = 1,
    CODE_COPY = 19,
};
#define LONGEST_SEGMENT TRW_GIB // xdelta3 counts a window's addresses in 32 bits
#define HASH_FACTOR 0x9E3779B97F4A7C15U

typedef struct slot {
    uint32_t check;
    uint32_t block; // counting from 1
} slot;

typedef struct copy {
    size_t at; // in the window
    size_t size;
    uint64_t from;
} copy;

typedef struct piece {
    uint8_t *bytes;
    uint64_t start;
    size_t size;
} piece;

typedef struct differ {
    trw_task *task;
    const trw_source *old;
    piece pieces[PIECE_COUNT]; // of the old file, the last used first

    slot *slots;
    unsigned slot_bits;
    bool is_all_indexed;
    size_t blocks_left; // of overwritten bytes, that may still be indexed

    uint8_t *window;
    size_t size;
    uint64_t start;        // of the window, in the new file
    uint64_t distance;     // of the last copy, from the new file to the old; it wraps
    uint64_t copied_end;   // of that copy, in the old file
    uint64_t in_place_end; // of the last copy that had not moved
    TRW_LIST(copy) copies;

    uint16_t nearby[1 << NEARBY_BITS]; // by a hash of MIN_COPY bytes, their offset from copied_end
} differ;

// ---- Matching ----

// The old bytes from `offset` on, of which *size are there.
static const uint8_t *old_bytes(differ *state, uint64_t offset, size_t *size)
{
    *size = 0;
    if (offset >= state->old->size)
        return NULL;
    piece *first = state->pieces;
    for (piece *next = first + 1;
         offset - first->start >= first->size && next < first + PIECE_COUNT; next++) {
        piece earlier = *first;
        *first = *next;
        *next = earlier;
    }
    if (offset - first->start >= first->size) {
        first->start = offset - offset % PIECE_SIZE;
        first->size = (size_t)TRW_MIN(PIECE_SIZE, state->old->size - first->start);
        if (!trw_source_read(state->task, state->old, first->start, first->bytes, first->size))
            return NULL;
    }
    *size = first->size - (size_t)(offset - first->start);
    return first->bytes + (offset - first->start);
}

static size_t length_of_match(differ *state, size_t at, uint64_t from)
{
    enum { STRIDE = 256 };
    for (size_t length = 0;;) {
        size_t size;
        const uint8_t *old = old_bytes(state, from + length, &size);
        const uint8_t *new = state->window + at + length;
        size = TRW_MIN(size, state->size - at - length);
        size_t same = 0;
        while (same + STRIDE <= size && *old == *new && !memcmp(old + same, new + same, STRIDE))
            same += STRIDE;
        while (same < size && old[same] == new[same])
            same++;
        length += same;
        if (same < size || size == 0)
            return length;
    }
}

static uint64_t hash_of(const uint8_t *block, size_t size)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = (hash + block[i]) * HASH_FACTOR;
    return hash;
}

static slot *slot_for(const differ *state, uint64_t hash)
{
    return &state->slots[hash >> (64 - state->slot_bits)];
}

static uint32_t check_of(uint64_t hash)
{
    return (uint32_t)(hash >> 8);
}

static size_t index_blocks(differ *state, uint64_t start, uint64_t end, uint64_t step)
{
    size_t count = 0;
    for (uint64_t at = trw_align_up(start, BLOCK_SIZE); at < end; at += step, count++) {
        size_t size;
        const uint8_t *block = old_bytes(state, at, &size);
        if (size < BLOCK_SIZE)
            break;
        uint64_t hash = hash_of(block, BLOCK_SIZE);
        slot *place = slot_for(state, hash);
        // What was overwritten is likelier to have moved, so it keeps its slot.
        if (step == BLOCK_SIZE || !place->block)
            *place = (slot){check_of(hash), (uint32_t)(at / BLOCK_SIZE + 1)};
    }
    return count;
}

// A large file has only one block of each few indexed. Matches grow backwards to make up for it.
static void index_all(differ *state)
{
    uint64_t step = BLOCK_SIZE;
    while (state->old->size / step > MAX_BLOCKS)
        step *= 2;
    index_blocks(state, 0, state->old->size, step);
    state->is_all_indexed = true;
}

static void index_overwritten(differ *state, uint64_t end)
{
    uint64_t start = state->in_place_end;
    end = TRW_MIN(end, start + (uint64_t)state->blocks_left * BLOCK_SIZE);
    state->blocks_left -= index_blocks(state, start, end, BLOCK_SIZE);
    state->in_place_end = TRW_MAX(start, end);
}

static uint16_t *nearby_slot(differ *state, const uint8_t *bytes)
{
    return &state->nearby[trw_le64(bytes) * HASH_FACTOR >> (64 - NEARBY_BITS)];
}

static void index_nearby(differ *state)
{
    uint8_t bytes[NEARBY_SIZE];
    size_t count = 0;
    for (size_t size = 1; count < sizeof bytes && size; count += size) {
        const uint8_t *old = old_bytes(state, state->copied_end + count, &size);
        size = TRW_MIN(size, sizeof bytes - count);
        if (size)
            memcpy(bytes + count, old, size);
    }
    memset(state->nearby, 0, sizeof state->nearby);
    for (size_t end = count; end > MIN_COPY; end--)
        *nearby_slot(state, bytes + end - MIN_COPY) = (uint16_t)(end - MIN_COPY);
}

static size_t length_of_run(const uint8_t *bytes, size_t size)
{
    size_t length = 1;
    while (length < size && bytes[length] == bytes[0])
        length++;
    return length;
}

// Keeps the longest.
static void try_copy(differ *state, copy *best, uint64_t from, size_t least)
{
    size_t size = length_of_match(state, best->at, from);
    if (size >= least && size > best->size)
        *best = (copy){best->at, size, from};
}

// The first match from `start` on. Its size is 0 if the window has none.
static copy find_copy(differ *state, size_t start)
{
    uint64_t leaving = hash_of((uint8_t[BLOCK_SIZE]){1}, BLOCK_SIZE);
    uint64_t hash = 0;
    for (size_t at = start; at + MIN_COPY <= state->size && trw_ok(state->task); at++) {
        const uint8_t *block = state->window + at;
        copy best = {.at = at};
        try_copy(state, &best, state->start + at, MIN_COPY);
        if (state->distance && best.size < NEARBY_SIZE)
            try_copy(state, &best, state->start + at + state->distance, MIN_COPY);
        if (best.size)
            return best;
        size_t run = length_of_run(block, state->size - at);
        if (run >= BLOCK_SIZE) { // which is stored as one byte
            start = at + run;
            at = start - 1;
            index_overwritten(state, state->start + start);
            continue;
        }
        if (at == start)
            index_nearby(state);
        try_copy(state, &best, state->copied_end + *nearby_slot(state, block), MIN_COPY);
        if (at + BLOCK_SIZE <= state->size) {
            hash = at == start ? hash_of(block, BLOCK_SIZE)
                               : (hash - block[-1] * leaving + block[BLOCK_SIZE - 1]) * HASH_FACTOR;
            const slot *found = slot_for(state, hash);
            if (found->block && found->check == check_of(hash))
                try_copy(state, &best, (uint64_t)(found->block - 1) * BLOCK_SIZE, BLOCK_SIZE);
        }
        if (best.size)
            return best;
        if (at - start == MAX_UNMATCHED && !state->is_all_indexed) {
            index_all(state);
            return find_copy(state, start);
        }
    }
    return (copy){.at = state->size};
}

// It takes in the short copies before it that it covers, since those may have matched by chance.
static void grow_backwards(differ *state, copy *found)
{
    for (size_t size; found->at > 0 && found->from > 0; found->size++) {
        const copy *last =
            state->copies.count ? &state->copies.items[state->copies.count - 1] : NULL;
        if (last && found->at == last->at + last->size) {
            if (last->size > NEARBY_SIZE || last->size > found->from ||
                length_of_match(state, last->at, found->from - last->size) < last->size)
                return;
            state->copies.count--;
        }
        const uint8_t *before = old_bytes(state, found->from - 1, &size);
        if (!before || *before != state->window[found->at - 1])
            return;
        found->at--;
        found->from--;
    }
}

static void find_copies(differ *state)
{
    state->copies.count = 0;
    for (size_t at = 0; at < state->size && trw_ok(state->task);) {
        copy found = find_copy(state, at);
        at = found.at + found.size;
        if (found.size == 0)
            break;
        grow_backwards(state, &found);
        state->distance = found.from - state->start - found.at;
        state->copied_end = found.from + found.size;
        index_overwritten(state, state->distance ? state->start + at : found.from);
        if (state->distance == 0)
            state->in_place_end = state->copied_end;
        trw_append(state->task, &state->copies, found);
    }
}

// ---- Encoding ----

static void put_number(trw_buffer *out, uint64_t number)
{
    unsigned shift = 0;
    while (shift < 63 && number >> (shift + 7))
        shift += 7;
    for (; shift > 0; shift -= 7)
        trw_put_u8(out, (uint8_t)(0x80 | number >> shift));
    trw_put_u8(out, number & 0x7F);
}

typedef struct sections {
    trw_buffer data, instructions, addresses;
} sections;

static void put_instruction(sections *out, uint8_t code, size_t size, trw_bytes data)
{
    if (size == 0)
        return;
    trw_put_u8(&out->instructions, code);
    put_number(&out->instructions, size);
    trw_put(&out->data, data.data, data.size);
}

static void put_new_bytes(sections *out, const uint8_t *bytes, size_t size)
{
    size_t done = 0;
    for (size_t at = 0, end = 0; at < size; at = end) {
        end = at + length_of_run(bytes + at, size - at);
        if (end - at < MIN_RUN)
            continue;
        put_instruction(out, CODE_ADD, at - done, (trw_bytes){bytes + done, at - done});
        put_instruction(out, CODE_RUN, end - at, (trw_bytes){bytes + at, 1});
        done = end;
    }
    put_instruction(out, CODE_ADD, size - done, (trw_bytes){bytes + done, size - done});
}

// A part of what was read, and its copies, which all come from between `low` and `high`.
typedef struct part {
    size_t start, end;
    const copy *copies;
    size_t count;
    uint64_t low, high;
} part;

static void put_window(trw_buffer *patch, const uint8_t *bytes, const part *window)
{
    trw_task scratch = trw_task_begin(patch->task);
    sections out = {{.task = &scratch}, {.task = &scratch}, {.task = &scratch}};
    size_t at = window->start;
    for (size_t i = 0; i < window->count; i++) {
        const copy *each = &window->copies[i];
        put_new_bytes(&out, bytes + at, each->at - at);
        put_instruction(&out, CODE_COPY, each->size, (trw_bytes){bytes, 0});
        put_number(&out.addresses, each->from - window->low);
        at = each->at + each->size;
    }
    put_new_bytes(&out, bytes + at, window->end - at);

    trw_buffer head = {.task = &scratch, .big_endian = true};
    put_number(&head, window->end - window->start);
    trw_put_u8(&head, 0); // the sections are not compressed
    put_number(&head, out.data.size);
    put_number(&head, out.instructions.size);
    put_number(&head, out.addresses.size);
    trw_put_u32(&head, libdeflate_adler32(1, bytes + window->start, window->end - window->start));

    trw_put_u8(patch, HAS_CHECKSUM | (window->count ? HAS_SOURCE : 0));
    if (window->count) {
        put_number(patch, window->high - window->low);
        put_number(patch, window->low);
    }
    put_number(patch, head.size + out.data.size + out.instructions.size + out.addresses.size);
    const trw_buffer *pieces[] = {&head, &out.data, &out.instructions, &out.addresses};
    for (size_t i = 0; i < TRW_COUNT(pieces); i++)
        trw_put(patch, pieces[i]->data, pieces[i]->size);
    trw_task_join(patch->task, &scratch);
}

static void put_windows(trw_buffer *patch, const differ *state)
{
    part window = {.copies = state->copies.items, .low = UINT64_MAX};
    for (size_t i = 0; i < state->copies.count; i++) {
        const copy *each = &state->copies.items[i];
        if (window.count &&
            TRW_MAX(window.high, each->from + each->size) - TRW_MIN(window.low, each->from) >
                LONGEST_SEGMENT) {
            window.end = each->at;
            put_window(patch, state->window, &window);
            window = (part){each->at, .copies = each, .low = UINT64_MAX};
        }
        window.low = TRW_MIN(window.low, each->from);
        window.high = TRW_MAX(window.high, each->from + each->size);
        window.count++;
    }
    window.end = state->size;
    put_window(patch, state->window, &window);
}

const trw_source *trw_vcdiff_make(trw_task *task, const trw_source *old, const trw_source *new,
                                  const trw_moved_ranges *moved)
{
    trw_task scratch = trw_task_begin(task);
    differ state = {&scratch, old, .slot_bits = 1, .blocks_left = MAX_BLOCKS / 2,
                    .window = trw_allocate_raw(&scratch, TRW_MIN(new->size, WINDOW_SIZE))};
    for (size_t i = 0; i < PIECE_COUNT; i++)
        state.pieces[i].bytes = trw_allocate_raw(&scratch, PIECE_SIZE);
    while ((uint64_t)1 << state.slot_bits < 2 * TRW_MIN(old->size / BLOCK_SIZE, MAX_BLOCKS))
        state.slot_bits++;
    state.slots = trw_new(&scratch, slot, (size_t)1 << state.slot_bits);
    for (size_t i = 0; state.slots && i < moved->count; i++)
        index_blocks(&state, moved->items[i].offset, moved->items[i].offset + moved->items[i].size,
                     BLOCK_SIZE);
    trw_buffer patch = {.task = task};
    trw_put(&patch, "\xD6\xC3\xC4\0\0", 5);
    do {
        state.size = (size_t)TRW_MIN(new->size - state.start, WINDOW_SIZE);
        if (!trw_source_read(&scratch, new, state.start, state.window, state.size))
            break;
        find_copies(&state);
        if (!trw_ok(&scratch))
            break;
        put_windows(&patch, &state);
        state.start += state.size;
    } while (state.start < new->size && trw_ok(task));
    return trw_task_join(task, &scratch) ? trw_memory_source(task, trw_buffer_bytes(&patch)) : NULL;
}
