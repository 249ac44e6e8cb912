#include "codec/gba_bios.h"

// ---- Runs ----

static size_t run_at(trw_bytes plain, size_t at, size_t most)
{
    size_t length = 1;
    while (length < most && at + length < plain.size && plain.data[at + length] == plain.data[at])
        length++;
    return length;
}

static void pack_rle(trw_buffer *out, trw_bytes plain)
{
    enum { MAX_LITERALS = 128, LONGEST_RUN = 130 };
    for (size_t at = 0, length; at < plain.size; at += length) {
        length = run_at(plain, at, LONGEST_RUN);
        if (length >= TRW_BIOS_MIN_RUN) {
            trw_put_u8(out, (uint8_t)(0x80 | (length - TRW_BIOS_MIN_RUN)));
            trw_put_u8(out, plain.data[at]);
            continue;
        }
        while (length < MAX_LITERALS && at + length < plain.size &&
               run_at(plain, at + length, TRW_BIOS_MIN_RUN) < TRW_BIOS_MIN_RUN)
            length++;
        trw_put_u8(out, (uint8_t)(length - 1));
        trw_put(out, plain.data + at, length);
    }
}

// ---- LZ77 ----

// Video memory is written in pairs of bytes, so a match cannot start one byte back.
enum { NEAREST = 2, WINDOW = 4096, LONGEST_MATCH = 18, HASH_BITS = 12, MAX_TRIES = 256 };

// Positions are stored plus one, so that 0 is none.
typedef struct chains {
    uint32_t latest[1 << HASH_BITS];
    uint32_t earlier[WINDOW];
} chains;

static uint32_t hash_of(const uint8_t *three)
{
    return (uint32_t)(three[0] | three[1] << 8 | three[2] << 16) * 2654435761U >> (32 - HASH_BITS);
}

static size_t find_match(const chains *seen, trw_bytes plain, size_t at, size_t *distance)
{
    size_t most = TRW_MIN(plain.size - at, LONGEST_MATCH);
    size_t best = 0;
    size_t next = most >= TRW_BIOS_MIN_RUN ? seen->latest[hash_of(plain.data + at)] : 0;
    for (size_t tries = 0; next && at - (next - 1) <= WINDOW && best < most && tries < MAX_TRIES;
         tries++) {
        size_t from = next - 1;
        size_t length = 0;
        while (length < most && plain.data[from + length] == plain.data[at + length])
            length++;
        if (length > best && at - from >= NEAREST) {
            best = length;
            *distance = at - from;
        }
        next = seen->earlier[from % WINDOW];
    }
    return best;
}

static void pack_lz77(trw_buffer *out, trw_bytes plain)
{
    chains *seen = trw_new(out->task, chains, 1);
    size_t flags_at = 0;
    for (size_t at = 0, item = 0; seen && at < plain.size && trw_ok(out->task); item++) {
        if (item % 8 == 0) {
            flags_at = out->size;
            trw_put_u8(out, 0);
        }
        size_t distance = 0;
        size_t length = find_match(seen, plain, at, &distance);
        if (length >= TRW_BIOS_MIN_RUN && trw_ok(out->task)) {
            out->data[flags_at] |= (uint8_t)(0x80 >> item % 8);
            trw_put_u8(out, (uint8_t)((length - TRW_BIOS_MIN_RUN) << 4 | (distance - 1) >> 8));
            trw_put_u8(out, (uint8_t)(distance - 1));
        } else {
            length = 1;
            trw_put_u8(out, plain.data[at]);
        }
        for (; length-- > 0; at++) {
            if (plain.size - at < TRW_BIOS_MIN_RUN)
                continue;
            uint32_t *latest = &seen->latest[hash_of(plain.data + at)];
            seen->earlier[at % WINDOW] = *latest;
            *latest = (uint32_t)at + 1;
        }
    }
}

// ---- Huffman ----

enum { SYMBOLS = 256, REACH = 64 }; // a fork's children lie within that many pairs after its own

// The first SYMBOLS are leaves. A stream has under 2^25 symbols, so no code is longer than 36 bits.
typedef struct tree_node {
    uint32_t weight;
    bool is_loose; // it has no parent yet
    unsigned leaves;
    unsigned children[2];
    size_t place;
    uint64_t code;
    unsigned code_size;
} tree_node;

static unsigned symbol_at(trw_bytes plain, size_t index, bool has_nibbles)
{
    return has_nibbles ? (unsigned)plain.data[index / 2] >> (index % 2 * 4) & 15U
                       : plain.data[index];
}

static unsigned take_lightest(tree_node *nodes, unsigned count)
{
    unsigned best = count;
    for (unsigned i = 0; i < count; i++) {
        if (nodes[i].is_loose && (best == count || nodes[i].weight < nodes[best].weight))
            best = i;
    }
    nodes[best].is_loose = false;
    return best;
}

// Gives the root, which is a fork even if there is only one symbol.
static unsigned grow_tree(tree_node *nodes)
{
    unsigned used = 0;
    for (unsigned i = 0; i < SYMBOLS; i++)
        used += nodes[i].weight > 0;
    for (unsigned i = 0; i < SYMBOLS; i++) {
        used += nodes[i].is_loose = nodes[i].weight == 0 && used < 2;
        nodes[i].is_loose |= nodes[i].weight > 0;
        nodes[i].leaves = 1;
    }
    unsigned count = SYMBOLS;
    for (; used > 1; used--, count++) {
        unsigned a = take_lightest(nodes, count);
        unsigned b = take_lightest(nodes, count);
        nodes[count] = (tree_node){nodes[a].weight + nodes[b].weight, true,
                                   nodes[a].leaves + nodes[b].leaves, .children = {a, b}};
    }
    return count - 1;
}

// Of the forks whose children have no place yet, oldest first, the one that gets this pair. Small
// ones keep the queue short, but none may push an older one out of its reach.
static size_t choose_fork(const tree_node *nodes, const unsigned *waiting, size_t count,
                          size_t pair)
{
    size_t best = 0;
    for (size_t i = 0; i < count; i++) {
        if (nodes[waiting[i]].leaves < nodes[waiting[best]].leaves)
            best = i;
        if (pair + i >= nodes[waiting[i]].place / 2 + REACH)
            break;
    }
    return best;
}

static void put_tree(trw_buffer *out, tree_node *nodes, unsigned root)
{
    uint8_t tree[2 * SYMBOLS] = {0};
    unsigned waiting[SYMBOLS] = {root};
    nodes[root].place = 1;
    size_t pair = 1;
    for (size_t count = 1; count > 0; pair++) {
        size_t chosen = choose_fork(nodes, waiting, count, pair);
        const tree_node *fork = &nodes[waiting[chosen]];
        for (count--; chosen < count; chosen++)
            waiting[chosen] = waiting[chosen + 1];
        if (pair > fork->place / 2 + REACH)
            trw_set_failure(out->task, TROWEL_REFUSED, "its Huffman tree is too wide for the BIOS");
        tree[fork->place] = (uint8_t)(pair - fork->place / 2 - 1);
        for (unsigned bit = 0; bit < 2; bit++) {
            unsigned child = fork->children[bit];
            nodes[child].place = 2 * pair + bit;
            nodes[child].code = fork->code << 1 | bit;
            nodes[child].code_size = fork->code_size + 1;
            if (child >= SYMBOLS) {
                waiting[count++] = child;
            } else {
                tree[fork->place] |= (uint8_t)(0x80 >> bit);
                tree[nodes[child].place] = (uint8_t)child;
            }
        }
    }
    pair += pair % 2;
    tree[0] = (uint8_t)(pair - 1);
    trw_put(out, tree, 2 * pair);
}

static void pack_huffman(trw_buffer *out, trw_bytes plain, bool has_nibbles)
{
    tree_node *nodes = trw_new(out->task, tree_node, 2 * (size_t)SYMBOLS);
    if (!nodes)
        return;
    size_t count = plain.size << has_nibbles;
    for (size_t i = 0; i < count; i++)
        nodes[symbol_at(plain, i, has_nibbles)].weight++;
    put_tree(out, nodes, grow_tree(nodes));
    uint32_t word = 0;
    unsigned room = 32;
    for (size_t i = 0; i < count; i++) {
        const tree_node *leaf = &nodes[symbol_at(plain, i, has_nibbles)];
        for (unsigned left = leaf->code_size; left-- > 0;) {
            word |= (uint32_t)(leaf->code >> left & 1) << --room;
            if (room == 0) {
                trw_put_u32(out, word);
                word = 0;
                room = 32;
            }
        }
    }
    if (room < 32)
        trw_put_u32(out, word);
}

bool trw_bios_pack(trw_task *task, trw_bios_method method, trw_bytes plain, trw_bytes *stream)
{
    if (plain.size > TRW_BIOS_LARGEST)
        return trw_fail(task, TROWEL_REFUSED, "%zu bytes are more than the %d of one stream",
                        plain.size, TRW_BIOS_LARGEST);
    trw_buffer out = {.task = task};
    trw_put_u32(&out, (uint32_t)plain.size << 8 | (uint32_t)method);
    if (method == TRW_BIOS_STORED)
        trw_put(&out, plain.data, plain.size);
    else if (method == TRW_BIOS_LZ77)
        pack_lz77(&out, plain);
    else if (method == TRW_BIOS_RLE)
        pack_rle(&out, plain);
    else
        pack_huffman(&out, plain, method == TRW_BIOS_HUFFMAN_4);
    trw_put_padding(&out, sizeof(uint32_t));
    *stream = trw_buffer_bytes(&out);
    return trw_ok(task);
}
