#include "format/platinum/cpk_layout.h"

bool trw_cpk_read_chunk(trw_task *task, const trw_source *source, uint64_t offset, const char *tag,
                        trw_utf_table *table)
{
    trw_reader header =
        trw_reader_load(task, source, offset, TRW_CPK_CHUNK_HEADER_SIZE, "chunk header");
    trw_read_magic(&header, tag, 4);
    trw_read_u32(&header, "is not masked");
    uint64_t size = trw_read_u64(&header, "table size");
    trw_utf_read(trw_reader_load(task, source, offset + TRW_CPK_CHUNK_HEADER_SIZE, size, "table"),
                 table);
    return trw_prefix_failure(task, "the %.*s table", (int)strcspn(tag, " "), tag);
}
