#include "codec/gba_bios.h"

#include "base/reader.h"

// Each method goes on until it has `size` bytes or the stream ends. It may overshoot by one run.

static void unpack_stored(trw_reader *in, trw_buffer *out, size_t size)
{
    size = TRW_MIN(size, trw_reader_left(in));
    trw_put(out, trw_read_array(in, size, 1, "bytes"), size);
}

static void copy_match(trw_reader *in, trw_buffer *out)
{
    unsigned first = trw_read_u8(in, "match");
    size_t distance = ((first & 15) << 8 | trw_read_u8(in, "match")) + 1;
    size_t length = (first >> 4) + TRW_BIOS_MIN_RUN;
    if (!trw_require(in, distance <= out->size, "it reaches back to before the start"))
        return;
    uint8_t *to = trw_put_space(out, length);
    for (size_t i = 0; to && i < length; i++)
        to[i] = (to - distance)[i];
}

static void unpack_lz77(trw_reader *in, trw_buffer *out, size_t size)
{
    unsigned flags = 0;
    for (size_t item = 0; out->size < size && trw_reader_left(in) && trw_reader_ok(in); item++) {
        flags = item % 8 ? flags << 1 : trw_read_u8(in, "flags");
        bool is_match = flags & 0x80;
        if (trw_reader_left(in) < 1U + is_match)
            return;
        if (is_match)
            copy_match(in, out);
        else
            trw_put_u8(out, trw_read_u8(in, "literal"));
    }
}

static void unpack_rle(trw_reader *in, trw_buffer *out, size_t size)
{
    while (out->size < size && trw_reader_left(in) >= 2 && trw_reader_ok(in)) {
        unsigned control = trw_read_u8(in, "control");
        if (control & 0x80)
            trw_put_fill(out, trw_read_u8(in, "byte"), (control & 0x7F) + TRW_BIOS_MIN_RUN);
        else
            unpack_stored(in, out, control + 1);
    }
}

// The tree is pairs of bytes. The first holds the number of other pairs, and the root.
static void unpack_huffman(trw_reader *in, trw_buffer *out, size_t size, bool has_nibbles)
{
    enum { ROOT = 1 };
    size_t tree_size = 2 * (size_t)trw_read_u8(in, "tree size") + 2;
    const uint8_t *root = trw_read_array(in, tree_size - ROOT, 1, "tree");
    size_t node = ROOT;
    size_t symbols = 0;
    unsigned low = 0;
    while (root && out->size < size && trw_reader_left(in) >= 4 && trw_reader_ok(in)) {
        uint32_t word = trw_read_u32(in, "bits");
        for (unsigned left = 32; left-- > 0 && out->size < size;) {
            unsigned bit = word >> left & 1;
            unsigned fork = root[node - ROOT];
            node = (node & ~(size_t)1) + 2 * (size_t)(fork & 63) + 2 + bit;
            if (!trw_require(in, node < tree_size, "they lead out of the tree"))
                return;
            if (!(fork & 0x80U >> bit))
                continue;
            unsigned symbol = root[node - ROOT];
            if (has_nibbles && symbols++ % 2 == 0)
                low = symbol & 15;
            else
                trw_put_u8(out, (uint8_t)(has_nibbles ? symbol << 4 | low : symbol));
            node = ROOT;
        }
    }
}

bool trw_bios_unpack(trw_task *task, trw_bytes stream, uint64_t most, trw_bytes *unpacked,
                     size_t *stated)
{
    trw_reader in = trw_reader_of(task, stream);
    trw_buffer out = {.task = task};
    uint32_t header = trw_read_u32(&in, "compression header");
    unsigned method = header & 0xFF;
    *stated = header >> 8;
    size_t size = (size_t)TRW_MIN(*stated, most);
    if (!trw_within_limit(task, TRW_LIMIT_UNPACKED, size))
        return false;
    if (method == TRW_BIOS_STORED)
        unpack_stored(&in, &out, size);
    else if (method == TRW_BIOS_LZ77)
        unpack_lz77(&in, &out, size);
    else if (method == TRW_BIOS_RLE)
        unpack_rle(&in, &out, size);
    else if (method == TRW_BIOS_HUFFMAN_4 || method == TRW_BIOS_HUFFMAN_8)
        unpack_huffman(&in, &out, size, method == TRW_BIOS_HUFFMAN_4);
    else
        trw_reject(&in, "no compression has the number 0x%02x", method);
    *unpacked = (trw_bytes){out.data, TRW_MIN(out.size, size)};
    return trw_ok(task);
}
