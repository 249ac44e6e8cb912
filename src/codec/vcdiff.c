// Most of a packed file lies where it lay, or at the distance of the last match. Only when a long
// stretch does not is the old file indexed, by a rolling hash of its blocks.

#include "codec/vcdiff.h"

#include <libdeflate.h>
#include <string.h>

#include "base/buffer.h"

enum {
    WINDOW_SIZE = 4 << 20,
    PIECE_SIZE = 64 << 10,
    MIN_COPY = 8,
    MIN_RUN = 16,
    BLOCK_SIZE = 32,
    MAX_BLOCKS = 1 << 21,
    PATIENCE = 512, // bytes without a match, before the index is made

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

typedef struct differ {
    trw_task *task;
    const trw_source *old;
    uint8_t *piece; // of the old file
    uint64_t piece_start;
    size_t piece_size;

    slot *slots;
    unsigned slot_bits;

    uint8_t *window;
    size_t size;
    uint64_t start;    // of the window, in the new file
    uint64_t distance; // of the last copy, from the new file to the old; it wraps
    TRW_LIST(copy) copies;
} differ;

// ---- Matching ----

// The old bytes from `offset` on, of which *size are there.
static const uint8_t *old_bytes(differ *state, uint64_t offset, size_t *size)
{
    *size = 0;
    if (offset >= state->old->size)
        return NULL;
    if (offset - state->piece_start >= state->piece_size) {
        state->piece_start = offset - offset % PIECE_SIZE;
        state->piece_size = (size_t)TRW_MIN(PIECE_SIZE, state->old->size - state->piece_start);
        if (!trw_source_read(state->task, state->old, state->piece_start, state->piece,
                             state->piece_size))
            return NULL;
    }
    *size = state->piece_size - (size_t)(offset - state->piece_start);
    return state->piece + (offset - state->piece_start);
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

// A large file has only one block of each few indexed. Matches grow backwards to make up for it.
static uint64_t block_step(const differ *state)
{
    uint64_t step = BLOCK_SIZE;
    while (state->old->size / step > MAX_BLOCKS)
        step *= 2;
    return step;
}

static void make_index(differ *state)
{
    uint64_t step = block_step(state);
    state->slot_bits = 1;
    while ((uint64_t)1 << state->slot_bits < 2 * (state->old->size / step))
        state->slot_bits++;
    state->slots = trw_new(state->task, slot, (size_t)1 << state->slot_bits);
    for (uint64_t at = 0; state->slots && at < state->old->size; at += step) {
        size_t size;
        const uint8_t *block = old_bytes(state, at, &size);
        if (size < BLOCK_SIZE)
            return;
        uint64_t hash = hash_of(block, BLOCK_SIZE);
        *slot_for(state, hash) = (slot){check_of(hash), (uint32_t)(at / step + 1)};
    }
}

static bool add_copy(differ *state, size_t *at, size_t unmatched, uint64_t from, size_t least)
{
    size_t length = length_of_match(state, *at, from);
    if (length < least)
        return false;
    copy found = {*at, length, from};
    for (size_t size; found.at > unmatched && found.from > 0; found.size++) {
        const uint8_t *before = old_bytes(state, found.from - 1, &size);
        if (!before || *before != state->window[found.at - 1])
            break;
        found.at--;
        found.from--;
    }
    state->distance = from - state->start - *at;
    *at += length;
    return trw_append(state->task, &state->copies, found);
}

// The first block of the old file that lies in the window between `at` and `end`.
static bool find_moved(differ *state, size_t *at, size_t unmatched, size_t end)
{
    uint64_t leaving = hash_of((uint8_t[BLOCK_SIZE]){1}, BLOCK_SIZE);
    uint64_t hash = 0;
    for (size_t i = *at; i < end && i + BLOCK_SIZE <= state->size; i++) {
        const uint8_t *block = state->window + i;
        hash = i == *at ? hash_of(block, BLOCK_SIZE)
                        : (hash - block[-1] * leaving + block[BLOCK_SIZE - 1]) * HASH_FACTOR;
        const slot *found = slot_for(state, hash);
        size_t start = i;
        if (found->block && found->check == check_of(hash) &&
            add_copy(state, &start, unmatched, (found->block - 1) * block_step(state),
                     BLOCK_SIZE)) {
            *at = start;
            return true;
        }
    }
    return false;
}

static bool find_in_line(differ *state, size_t *at, size_t unmatched, size_t end, uint64_t distance)
{
    for (size_t i = *at; i < end; i++) {
        size_t start = i;
        if (add_copy(state, &start, unmatched, state->start + i + distance, MIN_COPY)) {
            *at = start;
            return true;
        }
    }
    return false;
}

static void find_copies(differ *state)
{
    state->copies.count = 0;
    for (size_t at = 0, unmatched = 0; at < state->size && trw_ok(state->task);) {
        size_t end = TRW_MIN(at + PATIENCE, state->size);
        if (!state->slots && at > unmatched)
            make_index(state);
        if ((state->slots && find_moved(state, &at, unmatched, end)) ||
            find_in_line(state, &at, unmatched, end, state->distance) ||
            (state->distance && find_in_line(state, &at, unmatched, end, 0)))
            unmatched = at;
        else
            at = end;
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
        while (end < size && bytes[end] == bytes[at])
            end++;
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

const trw_source *trw_vcdiff_make(trw_task *task, const trw_source *old, const trw_source *new)
{
    trw_task scratch = trw_task_begin(task);
    differ state = {&scratch, old, .piece = trw_allocate_raw(&scratch, PIECE_SIZE),
                    .window = trw_allocate_raw(&scratch, TRW_MIN(new->size, WINDOW_SIZE))};
    trw_buffer patch = {.task = task};
    trw_put(&patch, "\xD6\xC3\xC4\0\0", 5);
    do {
        state.size = (size_t)TRW_MIN(new->size - state.start, WINDOW_SIZE);
        if (!trw_source_read(&scratch, new, state.start, state.window, state.size))
            break;
        find_copies(&state);
        put_windows(&patch, &state);
        state.start += state.size;
    } while (state.start < new->size && trw_ok(task));
    return trw_task_join(task, &scratch) ? trw_memory_source(task, trw_buffer_bytes(&patch)) : NULL;
}
