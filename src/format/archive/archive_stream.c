#include "format/archive/archive_stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/os/os.h"
#include "base/os/windows_text.h"

static la_ssize_t read_input(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    trw_archive_stream *stream = context;
    uint64_t start = TRW_MIN(stream->position, stream->stored->size);
    size_t size = (size_t)TRW_MIN(stream->stored->size - start, sizeof stream->input);
    stream->has_met_end |= size == 0;
    stream->position += size;
    *bytes = stream->input;
    return trw_source_read(stream->task, stream->stored, start, stream->input, size)
               ? (la_ssize_t)size
               : ARCHIVE_FATAL;
}

static la_int64_t seek_input(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    trw_archive_stream *stream = context;
    uint64_t base = whence == SEEK_SET   ? 0
                    : whence == SEEK_CUR ? stream->position
                                         : stream->stored->size;
    stream->position = base + (uint64_t)offset;
    stream->has_met_end = stream->position > stream->stored->size;
    if (stream->has_met_end)
        return ARCHIVE_FATAL;
    return (la_int64_t)stream->position;
}

bool trw_refuse_encrypted(trw_task *task)
{
    return trw_fail(task, TROWEL_UNSUPPORTED,
                    "it is encrypted; unpack it first, with 7-Zip and its password");
}

// libarchive tells its failures apart only in words.
static bool fail(trw_task *task, trw_archive_stream *stream, la_ssize_t result)
{
    const char *text = archive_error_string(stream->archive);
    text = text ? text : "";
    stream->is_cut_short = false;
    if (archive_errno(stream->archive) == ENOMEM) {
        trw_set_failure(task, TROWEL_NO_MEMORY, "out of memory");
    } else if (strstr(text, "ncrypt")) {
        trw_refuse_encrypted(task);
    } else if (strstr(text, "CRC") || strstr(text, "hecksum")) {
        trw_set_failure(task, TROWEL_BROKEN, "its checksum is wrong; the file is damaged%s",
                        archive_format(stream->archive) == ARCHIVE_FORMAT_RAR
                            ? ", or is an old RAR that only 7-Zip or WinRAR can unpack"
                            : "");
    } else if (stream->has_met_end) {
        stream->is_cut_short = trw_ok(task);
        trw_set_failure(task, TROWEL_BROKEN, "the file is cut short");
    } else {
        trw_set_failure(task, TROWEL_BROKEN,
                        "it is damaged, or packed in a way that only 7-Zip or WinRAR can unpack "
                        "(%.200s)",
                        *text ? text : "its size is wrong");
    }
    if (result != ARCHIVE_WARN && result != ARCHIVE_FAILED)
        trw_archive_stream_close(stream);
    return false;
}

void trw_archive_stream_close(void *stream)
{
    trw_archive_stream *self = stream;
    archive_read_free(self->archive);
    self->archive = NULL;
}

bool trw_archive_stream_open(trw_task *task, trw_archive_stream *stream)
{
    trw_archive_stream_close(stream);
    struct archive *archive = stream->archive = archive_read_new();
    if (!archive)
        return trw_fail(task, TROWEL_NO_MEMORY, "out of memory");
    stream->task = task;
    stream->position = stream->headers_read = 0;
    stream->has_met_end = false;
    archive_read_support_format_7zip(archive);
    archive_read_support_format_rar(archive);
    archive_read_support_format_rar5(archive);
    archive_read_set_read_callback(archive, read_input);
    archive_read_set_seek_callback(archive, seek_input);
    archive_read_set_callback_data(archive, stream);
    return archive_read_open1(archive) == ARCHIVE_OK || fail(task, stream, ARCHIVE_FATAL);
}

typedef struct header_call {
    const trw_archive_stream *stream;
    trw_archive_header *header;
    int result;
} header_call;

static const char *name_of(const trw_archive_stream *stream, struct archive_entry *entry)
{
#ifdef _WIN32
    // No locale there holds every letter. Only RAR 5 keeps its names in UTF-8.
    const wchar_t *wide = archive_format(stream->archive) == ARCHIVE_FORMAT_RAR_V5
                              ? NULL
                              : archive_entry_pathname_w(entry);
    if (wide)
        return trw_narrow_text(stream->task, wide, wcslen(wide));
#endif
    (void)stream;
    const char *name = archive_entry_pathname_utf8(entry);
    return name ? name : archive_entry_pathname(entry);
}

// libarchive turns names into the character set of the locale.
static void read_header(void *context)
{
    header_call *call = context;
    struct archive_entry *entry;
    call->result = archive_read_next_header(call->stream->archive, &entry);
    if (call->result != ARCHIVE_OK && call->result != ARCHIVE_WARN)
        return;
    const char *name = name_of(call->stream, entry);
    *call->header = (trw_archive_header){
        .name = name ? name : "unnamed",
        .size = (uint64_t)archive_entry_size(entry),
        .is_file = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry),
        .is_encrypted = archive_entry_is_data_encrypted(entry),
    };
    call->result = ARCHIVE_OK;
}

bool trw_archive_next_header(trw_task *task, trw_archive_stream *stream, trw_archive_header *header)
{
    stream->task = task;
    header_call call = {stream, header, ARCHIVE_OK};
    trw_with_utf8_locale(read_header, &call);
    stream->headers_read++;
    if (call.result == ARCHIVE_EOF && stream->position <= stream->stored->size)
        return false;
    return call.result == ARCHIVE_OK ? trw_ok(task) : fail(task, stream, ARCHIVE_FATAL);
}

size_t trw_archive_read(trw_task *task, trw_archive_stream *stream, uint8_t *out, size_t size,
                        bool is_last)
{
    enum { STEP = 16 << 10 }; // a call that fails does not say how much it gave
    stream->task = task;
    stream->is_cut_short = false;
    size_t done = 0;
    la_ssize_t result = 1;
    while (done < size && (result = archive_read_data(stream->archive, out + done,
                                                      TRW_MIN(size - done, STEP))) > 0)
        done += (size_t)result;
    uint8_t more;
    if (done < size || (is_last && (result = archive_read_data(stream->archive, &more, 1)) != 0))
        fail(task, stream, result);
    stream->is_cut_short &= done < size;
    return done;
}
