#include "format/zip/member.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdatomic.h>

#include "codec/compress.h"
#include "codec/inflate.h"
#include "format/zip/directory.h"

enum { ENCRYPTED = 1, MAX_DEFLATE_GROWTH = 1032, PIECE_SIZE = 1 << 20 };

static const char *method_name(trw_task *task, unsigned method)
{
    static const char *const names[] = {
        [TRW_ZIP_STORED] = "stored",
        [TRW_ZIP_DEFLATE] = "deflate",
        [9] = "Deflate64",
        [12] = "bzip2",
        [14] = "LZMA",
        [TRW_ZIP_ZSTD] = "zstd",
        [95] = "xz",
        [98] = "PPMd",
    };
    return method < TRW_COUNT(names) && names[method] ? names[method]
                                                      : trw_format_text(task, "method %u", method);
}

static bool is_readable(trw_task *task, const trw_zip_member *member)
{
    if (member->flags & ENCRYPTED)
        return trw_fail(task, TROWEL_UNSUPPORTED, "it is encrypted; unzip it first");
    if (member->method != TRW_ZIP_STORED && member->method != TRW_ZIP_DEFLATE &&
        member->method != TRW_ZIP_ZSTD)
        return trw_fail(task, TROWEL_UNSUPPORTED, "it is packed with %s; unzip it first",
                        method_name(task, member->method));
    uint64_t most = trw_saturating_product(member->packed_size, MAX_DEFLATE_GROWTH);
    if (member->method == TRW_ZIP_STORED ? member->size != member->packed_size
                                         : member->method == TRW_ZIP_DEFLATE && member->size > most)
        return trw_fail(task, TROWEL_BROKEN, "%" PRIu64 " bytes cannot unpack to %" PRIu64,
                        member->packed_size, member->size);
    return true;
}

uint32_t trw_zip_crc(trw_task *task, const trw_source *bytes)
{
    trw_task scratch = trw_task_begin(task);
    uint8_t *piece = trw_allocate_raw(&scratch, TRW_MIN(bytes->size, PIECE_SIZE));
    uint32_t crc = 0;
    for (uint64_t at = 0; piece && at < bytes->size && trw_ok(&scratch); at += PIECE_SIZE) {
        size_t size = (size_t)TRW_MIN(bytes->size - at, PIECE_SIZE);
        if (trw_source_read(&scratch, bytes, at, piece, size))
            crc = libdeflate_crc32(crc, piece, size);
    }
    trw_task_join(task, &scratch);
    return crc;
}

static bool fail_checksum(trw_task *task)
{
    return trw_fail(task, TROWEL_BROKEN, "the zip's checksum of it is wrong; the file is damaged");
}

// ---- Large stored members ----

// It may be read in any order, or only listed. So it is tested whole once an eighth has been read,
// and if that fails, so does every later read.
typedef struct tested_source {
    trw_source source;
    const trw_source *stored;
    uint32_t crc;
    atomic_uint_fast64_t bytes_read;
    atomic_bool is_damaged;
} tested_source;

static bool read_tested(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                        size_t size)
{
    tested_source *self = (tested_source *)source;
    uint64_t before = atomic_fetch_add(&self->bytes_read, size);
    if (before < source->size / 8 && before + size >= source->size / 8 &&
        trw_zip_crc(task, self->stored) != self->crc && trw_ok(task))
        self->is_damaged = true;
    return self->is_damaged ? fail_checksum(task)
                            : trw_source_read(task, self->stored, offset, out, size);
}

static const trw_source *tested_as_read(trw_task *task, const trw_source *stored, uint32_t crc)
{
    tested_source tested = {{stored->size, .read = read_tested}, stored, .crc = crc};
    return trw_copy(task, &tested, sizeof tested);
}

// ---- Unpacking ----

static bool unpack_whole(trw_task *task, const trw_source *packed, unsigned method, uint8_t *out,
                         size_t size)
{
    if (method == TRW_ZIP_STORED)
        return trw_source_read(task, packed, 0, out, size);
    trw_task scratch = trw_task_begin(task);
    trw_bytes in = {trw_source_load(&scratch, packed, 0, packed->size), (size_t)packed->size};
    bool is_whole =
        in.data &&
        trw_decompress(&scratch, method == TRW_ZIP_ZSTD ? TRW_ZSTD : TRW_DEFLATE, in, out, size);
    return trw_task_join(task, &scratch) && is_whole;
}

static const trw_source *packed_bytes(trw_task *task, const trw_file *file,
                                      const trw_zip_member *member)
{
    uint64_t offset = trw_zip_find_data(task, file->source, member);
    const trw_source *packed = trw_slice(task, file->source, offset, member->packed_size);
    return packed && is_readable(task, member) ? packed : NULL;
}

const trw_source *trw_zip_unpack(trw_task *task, const trw_file *file, const trw_entry *entry)
{
    const trw_zip_member *member = entry->data;
    const trw_source *packed = packed_bytes(task, file, member);
    if (!packed || member->size == 0)
        return packed ? trw_slice(task, packed, 0, 0) : NULL;
    if (member->method == TRW_ZIP_STORED && member->size > TRW_ZIP_LARGEST_LOADED)
        return tested_as_read(task, packed, member->crc);
    if (member->method == TRW_ZIP_DEFLATE && member->size > TRW_ZIP_LARGEST_LOADED)
        return trw_inflating_source(task, packed, member->size, member->crc);
    size_t size = (size_t)member->size;
    uint8_t *bytes = trw_allocate_raw(task, member->size);
    return bytes && unpack_whole(task, packed, member->method, bytes, size) &&
                   (libdeflate_crc32(0, bytes, size) == member->crc || fail_checksum(task))
               ? trw_memory_source(task, (trw_bytes){bytes, size})
               : NULL;
}

bool trw_zip_test_if_large(trw_task *task, const trw_file *file, const trw_entry *entry)
{
    const trw_zip_member *member = entry->data;
    if (member->size <= TRW_ZIP_LARGEST_LOADED)
        return trw_ok(task);
    trw_task scratch = trw_task_begin(task);
    const trw_source *bytes = member->method == TRW_ZIP_STORED
                                  ? packed_bytes(&scratch, file, member)
                                  : trw_zip_unpack(&scratch, file, entry);
    if (bytes && trw_zip_crc(&scratch, bytes) != member->crc)
        fail_checksum(&scratch);
    trw_prefix_failure(&scratch, "%s", entry->name);
    return trw_task_join(task, &scratch);
}
