#include "format/disc/ecm_layout.h"

#include <inttypes.h>

#include "base/reader.h"
#include "codec/block_source.h"
#include "codec/cd_sector.h"

enum {
    MAGIC_SIZE = 4,
    LONGEST_HEAD = 5,
    CHECKSUM_SIZE = 4,
    ADDRESS_AT = 12,
    ADDRESS_SIZE = 3,
    HALF_SUBHEADER = TRW_CD_SUBHEADER_SIZE / 2,
    BLOCK_SIZE = 32 * TRW_CD_RAW_SIZE,
    INDEXED_AT_ONCE = 256 << 10,
};

typedef enum record_type { BYTES, MODE_1, FORM_1, FORM_2 } record_type;

static const struct {
    uint32_t stored, unpacked;
} unit_sizes[] = {
    [BYTES] = {1, 1},
    [MODE_1] = {ADDRESS_SIZE + TRW_CD_DATA_SIZE, TRW_CD_RAW_SIZE},
    [FORM_1] = {HALF_SUBHEADER + TRW_CD_DATA_SIZE, TRW_CD_MODE_2_SIZE},
    [FORM_2] = {HALF_SUBHEADER + 2324, TRW_CD_MODE_2_SIZE},
};

// A record, or what is left of one.
typedef struct record {
    uint64_t offset; // of its first unit, in the file
    uint64_t start;  // of the same, when unpacked
    uint32_t count;  // 0 ends the records
    record_type type;
} record;

typedef struct ecm_index {
    const trw_source *stored;
    uint64_t size;
    TRW_LIST(record) blocks; // each block's first unit, and then where the units end
} ecm_index;

static void skip_units(record *at, uint32_t count)
{
    at->offset += (uint64_t)count * unit_sizes[at->type].stored;
    at->start += (uint64_t)count * unit_sizes[at->type].unpacked;
    at->count -= count;
}

// The type is in the lowest two bits, and the rest is the count less 1, seven bits to a byte.
static bool read_head(trw_reader *bytes, record *at)
{
    trw_seek(bytes, at->offset - bytes->base, "record");
    uint8_t byte = trw_read_u8(bytes, "record");
    at->type = byte & 3;
    uint32_t number = byte >> 2 & 31;
    for (unsigned shift = 5; byte & 0x80 && trw_require(bytes, shift < 32, "its count is too long");
         shift += 7) {
        byte = trw_read_u8(bytes, "record");
        number |= (uint32_t)(byte & 127) << shift;
    }
    at->count = number + 1;
    at->offset = trw_reader_offset(bytes);
    return trw_reader_ok(bytes);
}

// Gives the unit's bytes, which are the last of `sector`.
static const uint8_t *restore_sector(record_type type, const uint8_t *in,
                                     uint8_t sector[TRW_CD_RAW_SIZE])
{
    uint8_t *body = sector + TRW_CD_HEADER_SIZE;
    uint8_t *end;
    if (type == MODE_1) {
        trw_cd_set_header(sector, 0, 1);
        memcpy(sector + ADDRESS_AT, in, ADDRESS_SIZE);
        memcpy(body, in + ADDRESS_SIZE, TRW_CD_DATA_SIZE);
        end = body + TRW_CD_DATA_SIZE;
        memset(end + CHECKSUM_SIZE, 0, 8);
    } else {
        trw_cd_set_header(sector, 0, 2);
        memcpy(body, in, HALF_SUBHEADER);
        memcpy(body + HALF_SUBHEADER, in, unit_sizes[type].stored);
        end = body + HALF_SUBHEADER + unit_sizes[type].stored;
    }
    // The record's type decides the form, whatever the subheader says.
    const uint8_t *unit = type == MODE_1 ? sector : body;
    trw_set_le32(end, trw_cd_checksum(0, unit, (size_t)(end - unit)));
    if (type != FORM_2)
        trw_cd_set_parity(sector);
    return unit;
}

static bool unpack_block(trw_task *task, const void *context, uint64_t number, size_t count,
                         uint8_t *out)
{
    (void)count; // blocks of this size come one at a time
    const ecm_index *index = context;
    record at = index->blocks.items[number];
    uint64_t stored_end =
        TRW_MIN(index->blocks.items[number + 1].offset + TRW_CD_RAW_SIZE, index->stored->size);
    trw_reader bytes =
        trw_reader_load(task, index->stored, at.offset, stored_end - at.offset, "records");
    uint64_t start = number * BLOCK_SIZE;
    uint64_t end = TRW_MIN(start + BLOCK_SIZE, index->size);
    while (at.start < end && (at.count > 0 || read_head(&bytes, &at))) {
        uint32_t units = at.type == BYTES ? (uint32_t)TRW_MIN(at.count, end - at.start) : 1;
        const uint8_t *unit = trw_read_array(&bytes, units, unit_sizes[at.type].stored, "data");
        if (!unit)
            break;
        uint8_t sector[TRW_CD_RAW_SIZE];
        if (at.type != BYTES)
            unit = restore_sector(at.type, unit, sector);
        uint64_t unit_start = at.start;
        uint64_t from = TRW_MAX(unit_start, start);
        skip_units(&at, units);
        memcpy(out + (from - start), unit + (from - unit_start),
               (size_t)(TRW_MIN(at.start, end) - from));
    }
    return trw_ok(task);
}

// Notes the blocks that start in the record, and goes to its end.
static void pass_record(trw_task *task, ecm_index *index, record *at)
{
    for (;;) {
        uint64_t ahead = (uint64_t)index->blocks.count * BLOCK_SIZE - at->start;
        skip_units(at, (uint32_t)TRW_MIN(ahead / unit_sizes[at->type].unpacked, at->count));
        if (at->count == 0 || !trw_append(task, &index->blocks, *at))
            return;
    }
}

// Indexes the records whose heads lie in the next piece of the file. Gives whether it met the last.
static bool index_piece(trw_task *task, ecm_index *index, record *at)
{
    uint64_t file_size = index->stored->size;
    uint64_t stop = at->offset + INDEXED_AT_ONCE;
    trw_task scratch = trw_task_begin(task);
    scratch.trace = NULL;
    trw_reader bytes =
        trw_reader_load(&scratch, index->stored, at->offset,
                        TRW_MIN(stop + LONGEST_HEAD, file_size) - at->offset, "records");
    bool has_ended = false;
    while (at->offset < stop && trw_ok(task) && read_head(&bytes, at)) {
        has_ended = at->count == 0;
        if (has_ended)
            break;
        uint64_t present = (file_size - at->offset) / unit_sizes[at->type].stored;
        if (at->count > present) {
            trw_set_failure(&scratch, TROWEL_BROKEN,
                            "the record at 0x%" PRIx64 " runs past the end", at->offset);
            at->count = (uint32_t)present;
        }
        pass_record(task, index, at);
    }
    return trw_task_join(task, &scratch) && has_ended;
}

bool trw_ecm_read(trw_task *task, const trw_source *stored, trw_ecm *ecm)
{
    trw_reader header = trw_reader_load(task, stored, 0, MAGIC_SIZE, "header");
    ecm_index *index = trw_new(task, ecm_index, 1);
    if (!index || !trw_read_magic(&header, "ECM", MAGIC_SIZE))
        return false;
    index->stored = stored;
    record at = {.offset = MAGIC_SIZE};
    while (trw_ok(task) && !index_piece(task, index, &at))
        continue;
    trw_reader trailer = trw_reader_load(task, stored, at.offset, CHECKSUM_SIZE, "checksum");
    ecm->checksum = trw_read_u32(&trailer, "checksum");
    ecm->is_cut_short = task->status == TROWEL_BROKEN;
    if (ecm->is_cut_short) {
        trw_prefix_failure(task, "the file is cut short or damaged");
        trw_report_and_continue(task);
    }
    index->size = at.start;
    ecm->unpacked =
        trw_append(task, &index->blocks, at)
            ? trw_block_source(task, (trw_blocks){index->size, BLOCK_SIZE, .unpack = unpack_block,
                                                  index, ecm->is_cut_short})
            : NULL;
    return ecm->unpacked != NULL;
}
