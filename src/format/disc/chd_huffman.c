#include "format/disc/chd_huffman.h"

enum { MAP_SYMBOLS = 16, LENGTH_SYMBOLS = 24, BYTE_SYMBOLS = 256, MAX_LENGTH = 16 };

// Codes are given out from 0 upwards, the longest first, and in the order of their symbols.
static bool make_code(trw_task *task, const uint8_t *lengths, size_t count, trw_chd_code *code)
{
    size_t starts[MAX_LENGTH + 1] = {0};
    code->longest = 1;
    for (size_t i = 0; i < count; i++) {
        if (lengths[i] > MAX_LENGTH)
            return false;
        code->longest = TRW_MAX(code->longest, lengths[i]);
        starts[lengths[i]]++;
    }
    size_t used = 0;
    for (unsigned length = code->longest; length > 0; length--) {
        size_t span = starts[length] << (code->longest - length);
        starts[length] = used;
        used += span;
    }
    size_t size = (size_t)1 << code->longest;
    uint16_t *table = used <= size ? trw_new(task, uint16_t, size) : NULL;
    for (size_t i = 0; table && i < count; i++) {
        for (size_t left = lengths[i] ? size >> lengths[i] : 0; left > 0; left--)
            table[starts[lengths[i]]++] = (uint16_t)((size_t)lengths[i] << 8 | i);
    }
    code->table = table;
    return table != NULL;
}

// A length of 1 is an escape: another 1 follows, or else a length and how often it repeats.
bool trw_chd_take_map_code(trw_task *task, trw_bits *bits, trw_chd_code *code)
{
    uint8_t lengths[MAP_SYMBOLS];
    for (size_t at = 0; at < MAP_SYMBOLS;) {
        uint32_t length = trw_take_bits(bits, 4);
        size_t count = 1;
        if (length == 1 && (length = trw_take_bits(bits, 4)) != 1)
            count = trw_take_bits(bits, 4) + 3;
        if (count > MAP_SYMBOLS - at)
            return false;
        memset(lengths + at, (int)length, count);
        at += count;
    }
    return make_code(task, lengths, MAP_SYMBOLS, code);
}

// The code in which the lengths of the bytes' code are written.
static bool take_length_code(trw_task *task, trw_bits *bits, trw_chd_code *code)
{
    enum { END = 7 };
    uint8_t lengths[LENGTH_SYMBOLS] = {(uint8_t)trw_take_bits(bits, 3)};
    for (size_t at = trw_take_bits(bits, 3) + 1; at < LENGTH_SYMBOLS; at++) {
        uint32_t length = trw_take_bits(bits, 3);
        if (length == END)
            break;
        lengths[at] = (uint8_t)length;
    }
    return make_code(task, lengths, LENGTH_SYMBOLS, code);
}

// Symbol 0 repeats the last length. Any other is a length, plus 1.
static bool take_byte_code(trw_task *task, trw_bits *bits, trw_chd_code *code)
{
    enum { SHORTEST_RUN = 2, LONG_RUN = 9 };
    trw_chd_code length_code;
    if (!take_length_code(task, bits, &length_code))
        return false;
    uint8_t lengths[BYTE_SYMBOLS];
    int length = 0;
    for (size_t at = 0; at < BYTE_SYMBOLS;) {
        uint8_t symbol = trw_chd_take_symbol(bits, &length_code);
        size_t count = 1;
        if (symbol > 0)
            length = symbol - 1;
        else if ((count = trw_take_bits(bits, 3) + SHORTEST_RUN) == LONG_RUN)
            count += trw_take_bits(bits, 8);
        count = TRW_MIN(count, BYTE_SYMBOLS - at);
        memset(lengths + at, length, count);
        at += count;
    }
    return make_code(task, lengths, BYTE_SYMBOLS, code);
}

bool trw_chd_huffman_decode(trw_task *task, trw_bytes in, uint8_t *out, size_t size)
{
    trw_bits start = {in, 0};
    trw_chd_code taken;
    if (!take_byte_code(task, &start, &taken))
        return false;
    // Copies that `out` cannot overlap stay in registers.
    trw_bits bits = start;
    trw_chd_code code = taken;
    for (size_t i = 0; i < size; i++)
        out[i] = trw_chd_take_symbol(&bits, &code);
    return !trw_bits_overran(&bits);
}
