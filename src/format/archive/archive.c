// 7z and RAR.

#include "format/archive/member_ends.h"
#include "format/archive/spool.h"
#include "tree/edit.h"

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

static void add_members(trw_task *task, trw_file *file, trw_archive_stream *stream)
{
    trw_spool *spool = trw_spool_create(task, file->source);
    uint64_t total = 0;
    for (trw_archive_header header; spool && trw_archive_next_header(task, stream, &header);) {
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
    if (task->status == TROWEL_BROKEN && file->entries.count > 0)
        trw_report_and_continue(task);
    return trw_task_join(task, &scratch);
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
    .open = open_archive,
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
    .caveat = "no disc that WinRAR packed; solid archives before version 5 are not read",
    .probe = probe_rar,
    .open = open_archive,
    .unpack = unpack,
    .check = trw_check_member_ends,
    .writer = &writer,
};
