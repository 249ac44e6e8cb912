// 7z and RAR.

#include "format/archive/member_ends.h"
#include "format/archive/rar_headers.h"
#include "format/archive/spool.h"
#include "tree/edit.h"

extern const trw_format trw_format_rar;

static trw_confidence probe_7z(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_head_has(file, 0, "7z\xBC\xAF\x27\x1C", 6) ? TRW_CERTAIN : TRW_NOT_MINE;
}

static trw_confidence probe_rar(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_head_has(file, 0, "Rar!\x1A\7", 6) ? TRW_CERTAIN : TRW_NOT_MINE;
}

static bool next_header(trw_task *task, const trw_file *file, trw_archive_stream *stream,
                        uint64_t *rar_position, trw_archive_header *header)
{
    trw_rar_header rar = {0};
    if (file->format == &trw_format_rar)
        rar = trw_next_rar_header(task, file->source, rar_position);
    if (rar.is_split)
        return trw_fail(task, TROWEL_UNSUPPORTED,
                        "it is one part of several; unpack them first, with 7-Zip or WinRAR");
    if (!trw_archive_next_header(task, stream, header))
        return false;
    header->is_encrypted |= rar.is_encrypted;
    header->has_crc = rar.has_crc;
    header->crc = rar.crc;
    return true;
}

static void add_members(trw_task *task, trw_file *file, trw_archive_stream *stream)
{
    trw_spool *spool = trw_spool_create(task, file->source);
    uint64_t total = 0;
    uint64_t rar_position = 0;
    for (trw_archive_header header;
         spool && next_header(task, file, stream, &rar_position, &header);) {
        uint64_t offset = total;
        total += TRW_MIN(header.size, UINT64_MAX - total);
        if (!trw_may_unpack_to(task, file->source->size, total) ||
            !trw_within_limit(task, TRW_LIMIT_MEMBERS, stream->headers_read))
            return;
        const trw_source *bytes = trw_spool_add(task, spool, &header);
        const char *name = trw_copy_text(task, header.name, strlen(header.name));
        // Where it lies in the file is not told. The offset keeps the members in order.
        trw_entry *member = header.is_file ? trw_add_member(task, file, name, offset, 0) : NULL;
        if (member) {
            member->data = bytes;
            member->is_packed = true;
            member->unpacked_size = header.size;
        }
    }
}

// The directory of a 7z file is at its end. libarchive would only say that it is damaged.
static bool require_directory(trw_task *task, const trw_source *source)
{
    enum { HEADER_SIZE = 32, DIRECTORY_OFFSET_AT = 12 };
    trw_reader header = trw_reader_load(task, source, 0, HEADER_SIZE, "header");
    trw_seek(&header, DIRECTORY_OFFSET_AT, "directory offset");
    uint64_t offset = trw_read_u64(&header, "directory offset");
    uint64_t size = trw_read_u64(&header, "directory size");
    return trw_require(&header, trw_fits(offset, size, source->size - HEADER_SIZE),
                       "it lies past the end; the file is cut short, or is one part of several, "
                       "which 7-Zip can unpack");
}

static bool open_archive(trw_task *task, trw_file *file)
{
    trw_task scratch = trw_task_begin(task);
    trw_archive_stream *stream = trw_new(&scratch, trw_archive_stream, 1);
    if (stream && trw_defer(&scratch, trw_archive_stream_close, stream)) {
        stream->stored = file->source;
        if (trw_archive_stream_open(task, stream))
            add_members(task, file, stream);
    }
    // RAR has no directory, so the members before any damage can be read.
    if ((task->status == TROWEL_BROKEN || task->status == TROWEL_UNSUPPORTED) &&
        file->entries.count > 0)
        trw_report_and_continue(task);
    return trw_task_join(task, &scratch);
}

static bool open_7z(trw_task *task, trw_file *file)
{
    return require_directory(task, file->source) && open_archive(task, file);
}

static const trw_source *unpack(trw_task *task, const trw_file *file, const trw_entry *member)
{
    (void)task, (void)file;
    return member->data;
}

static const trw_writer writer = {.is_only_storage = true};

const trw_format trw_format_7z = {
    .name = "7z",
    .title = "7-Zip archive",
    .game = "any",
    .extensions = "7z",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .probe = probe_7z,
    .open = open_7z,
    .unpack = unpack,
    .check = trw_check_member_ends,
    .writer = &writer,
};

const trw_format trw_format_rar = {
    .name = "rar",
    .title = "RAR archive",
    .game = "any",
    .extensions = "rar",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "no disc that WinRAR packed; before version 5, solid archives and long members may "
              "be refused",
    .probe = probe_rar,
    .open = open_archive,
    .unpack = unpack,
    .check = trw_check_member_ends,
    .writer = &writer,
};
