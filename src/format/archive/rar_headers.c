#include "format/archive/rar_headers.h"

#include "base/reader.h"

enum { SIGNATURE_SIZE = 7, LONGEST_HEADER = 4096 };

typedef struct block {
    uint64_t header_size;
    uint64_t data_size;
    bool is_file;
    trw_rar_header file;
} block;

static block read_version_4(trw_reader *header)
{
    enum { FILE_BLOCK = 0x74, SERVICE_BLOCK = 0x7A };
    enum { IS_SPLIT = 3, IS_LARGE = 0x100, HAS_DATA = 0x8000 };
    trw_read_u16(header, "header checksum");
    uint8_t type = trw_read_u8(header, "type");
    uint16_t flags = trw_read_u16(header, "flags");
    block found = {trw_read_u16(header, "header size"), .is_file = type == FILE_BLOCK};
    bool has_file_fields = found.is_file || type == SERVICE_BLOCK;
    if (has_file_fields || flags & HAS_DATA)
        found.data_size = trw_read_u32(header, "data size");
    if (!has_file_fields)
        return found;
    trw_read_array(header, 5, 1, "unpacked size and system");
    found.file =
        (trw_rar_header){true, trw_read_u32(header, "checksum"), .is_split = flags & IS_SPLIT};
    trw_read_array(header, 12, 1, "time, method, name size and attributes");
    if (flags & IS_LARGE)
        found.data_size |= (uint64_t)trw_read_u32(header, "data size, high") << 32;
    return found;
}

// Seven bits to a byte, the lowest first.
static uint64_t read_number(trw_reader *header, const char *name)
{
    uint64_t number = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
        byte = trw_read_u8(header, name);
        number |= (uint64_t)(byte & 127) << shift;
    }
    return number;
}

static block read_version_5(trw_reader *header)
{
    enum { FILE_BLOCK = 2, ENCRYPTION_RECORD = 1 };
    enum { HAS_EXTRA = 1, HAS_DATA = 2, IS_SPLIT = 0x18 };
    enum { HAS_TIME = 2, HAS_CHECKSUM = 4 };
    trw_read_u32(header, "header checksum");
    block found = {.header_size = (uint32_t)read_number(header, "header size")};
    found.header_size += header->position;
    found.is_file = read_number(header, "type") == FILE_BLOCK;
    uint64_t flags = read_number(header, "flags");
    uint64_t extra_size = flags & HAS_EXTRA ? read_number(header, "extra size") : 0;
    if (flags & HAS_DATA)
        found.data_size = read_number(header, "data size");
    if (!found.is_file)
        return found;
    uint64_t file_flags = read_number(header, "file flags");
    read_number(header, "unpacked size");
    read_number(header, "attributes");
    if (file_flags & HAS_TIME)
        trw_read_u32(header, "time");
    found.file.has_crc = file_flags & HAS_CHECKSUM;
    found.file.crc = found.file.has_crc ? trw_read_u32(header, "checksum") : 0;
    found.file.is_split = flags & IS_SPLIT;

    // The header ends in records, each with its size and type.
    for (uint64_t at = found.header_size - extra_size;
         at < TRW_MIN(found.header_size, header->size) && trw_seek(header, at, "record");) {
        at = (uint32_t)read_number(header, "record size");
        at += header->position;
        found.file.is_encrypted |= read_number(header, "record type") == ENCRYPTION_RECORD;
    }
    return found;
}

trw_rar_header trw_next_rar_header(trw_task *task, const trw_source *rar, uint64_t *position)
{
    trw_task attempt = trw_task_begin(task);
    uint8_t signature[SIGNATURE_SIZE];
    bool is_version_5 = trw_source_read(&attempt, rar, 0, signature, sizeof signature) &&
                        signature[SIGNATURE_SIZE - 1] == 1;
    *position = TRW_MAX(*position, (uint64_t)SIGNATURE_SIZE + is_version_5);
    block found = {0};
    while (!found.is_file && *position < rar->size && trw_ok(&attempt)) {
        trw_task scratch = trw_task_begin(&attempt);
        uint64_t left = rar->size - *position;
        trw_reader header =
            trw_reader_load(&scratch, rar, *position, TRW_MIN(left, LONGEST_HEADER), "header");
        found = (is_version_5 ? read_version_5 : read_version_4)(&header);
        *position += TRW_MAX(found.header_size, 1) + TRW_MIN(found.data_size, left);
        trw_task_join(&attempt, &scratch);
    }
    return trw_task_abandon(task, &attempt) && found.is_file ? found.file : (trw_rar_header){0};
}
