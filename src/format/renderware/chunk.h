// RenderWare 3: the chunks that its models and texture dictionaries are made of.

#ifndef TRW_FORMAT_RENDERWARE_CHUNK_H
#define TRW_FORMAT_RENDERWARE_CHUNK_H

#include "base/buffer.h"
#include "tree/edit.h"

#define TRW_RW_GAME "RenderWare, as in Grand Theft Auto"

enum { TRW_RW_HEADER_SIZE = 12, TRW_RW_SECTOR_SIZE = 2048, TRW_RW_SINCE_SCANNER = 2 };

typedef enum trw_rw_kind {
    TRW_RW_STRUCT = 0x01,
    TRW_RW_STRING = 0x02,
    TRW_RW_EXTENSION = 0x03,
    TRW_RW_TEXTURE = 0x06,
    TRW_RW_MATERIAL = 0x07,
    TRW_RW_MATERIALS = 0x08,
    TRW_RW_FRAMES = 0x0E,
    TRW_RW_GEOMETRY = 0x0F,
    TRW_RW_CLUMP = 0x10,
    TRW_RW_ATOMIC = 0x14,
    TRW_RW_RASTER = 0x15,
    TRW_RW_DICTIONARY = 0x16,
    TRW_RW_GEOMETRIES = 0x1A,
    TRW_RW_UV_ANIMATIONS = 0x2B,

    // Plug-ins, which lie in extensions
    TRW_RW_PIPELINE = 0x1F,
    TRW_RW_SKIN = 0x116,
    TRW_RW_BONE = 0x11E,
    TRW_RW_STRIP_FLAGS = 0x134,
    TRW_RW_BIN_MESH = 0x50E,
    TRW_RW_NATIVE_DATA = 0x510,
    TRW_RW_NIGHT_COLORS = 0x0253F2F9,
    TRW_RW_FRAME_NAME = 0x0253F2FE,
} trw_rw_kind;

// All zeros is a chunk that is not there.
typedef struct trw_rw_chunk {
    uint32_t kind;
    uint32_t stamp;
    trw_reader body; // a parent's is read chunk by chunk
} trw_rw_chunk;

static inline uint32_t trw_rw_version(uint32_t stamp)
{
    return stamp >> 16 ? ((stamp >> 14 & 0x3FF00) + 0x30000) | (stamp >> 16 & 0x3F) : stamp << 8;
}

static inline bool trw_rw_is_rockstars(uint32_t kind)
{
    return kind >> 8 == TRW_RW_FRAME_NAME >> 8;
}

// ---- Reading ----

// Whether a chunk of this kind starts here, with a known version and a struct as its first child.
bool trw_rw_starts_with(trw_reader head, trw_rw_kind kind);

// The next child, if there is room for one and the task is ok.
bool trw_rw_next(trw_reader *parent, trw_rw_chunk *chunk);
// The next child of this kind, past any others. Fails if there is none.
trw_rw_chunk trw_rw_expect(trw_reader *parent, trw_rw_kind kind);
static inline trw_reader trw_rw_struct(trw_reader *parent)
{
    return trw_rw_expect(parent, TRW_RW_STRUCT).body;
}
const char *trw_rw_read_string(trw_reader *parent, const char *name);

// ---- Writing ----

// Gives where the body starts, for trw_rw_end_chunk.
size_t trw_rw_begin_chunk(trw_buffer *out, uint32_t kind, uint32_t stamp);
void trw_rw_end_chunk(trw_buffer *out, size_t start);
void trw_rw_put_chunk(trw_buffer *out, const trw_rw_chunk *chunk);

// New bodies for chunks that lie within one outer chunk, and not within each other.
typedef struct trw_rw_replacement {
    uint64_t offset; // of the old body
    trw_bytes body;
} trw_rw_replacement;

typedef TRW_LIST(trw_rw_replacement) trw_rw_replacements;

// Stores them, with the sizes of all the chunks that hold them, up to `outer`'s own.
bool trw_rw_replace(trw_task *task, trw_edit *edit, const trw_rw_chunk *outer,
                    trw_rw_replacements *replacements);

// Where a file's chunks end after these patches, if they ended at `end`.
uint64_t trw_rw_new_end(const trw_patches *patches, uint64_t end);
// For `update_tables`. A file out of an archive has padding after `end`. Its chunks grow into that,
// so that it keeps its place for as long as it can.
bool trw_rw_mend_padding(trw_task *task, const trw_file *file, uint64_t end, trw_patches *patches);

// For `open`, whose chunks end at `end`: scans what follows them, unless that is only padding; or
// the whole file, if they gave nothing but a failure.
bool trw_rw_scan_the_rest(trw_task *task, trw_file *file, uint64_t end);

#endif
