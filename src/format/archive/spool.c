#include "format/archive/spool.h"

#include <libdeflate.h>
#include <stdatomic.h>

#include "base/scratch.h"
#include "base/threads.h"

enum {
    PIECE_SIZE = 1 << 20,
    TESTED_TAIL = 32 << 20, // a disc ends in padding that nobody asks for
    MAX_OPENINGS = 16,      // damage ends the stream, and each new start may unpack it all again
};

typedef struct member {
    trw_source source;
    trw_spool *spool;
    size_t number;
    bool is_unpackable;
    bool has_crc;
    uint32_t crc;
    const trw_source **pieces;
    _Atomic uint64_t available; // the bytes in them; damage that may lie among those makes it 0

    // Guarded by the spool's lock
    trowel_status status;
    const char *message;
    bool is_cut_short;
} member;

struct trw_spool {
    TRW_LIST(member *) members; // one for each header

    trw_lock lock; // guards what follows
    trw_task kept; // holds the temporary file, and the members' messages
    trw_scratch *scratch;
    uint8_t *piece;
    unsigned openings;
    uint64_t done; // of the member that the stream is in
    uint32_t crc;  // of those bytes
    trw_archive_stream stream;
};

// Damage stays with the member, and is no failure of whoever passed it on the way to another.
static void keep_damage(trw_task *task, trw_spool *spool, member *damaged)
{
    if (task->status != TROWEL_BROKEN && task->status != TROWEL_UNSUPPORTED)
        return;
    damaged->status = task->status;
    damaged->message = trw_format_text(&spool->kept, "%s", task->message);
    damaged->is_cut_short = spool->stream.is_cut_short;
    if (!damaged->is_cut_short)
        damaged->available = 0;
    trw_clear_failure(task);
}

static void keep_piece(trw_task *task, trw_spool *spool, member *current, size_t size)
{
    if (!spool->scratch)
        spool->scratch = trw_scratch_create(&spool->kept, NULL);
    if (!spool->scratch) {
        trw_set_failure(task, spool->kept.status, "%s", spool->kept.message);
        return;
    }
    const trw_source *kept =
        trw_scratch_add(task, spool->scratch, &(trw_source){size, .memory = spool->piece});
    if (!kept) {
        trw_prefix_failure(task, "a 7z or RAR file needs room for a temporary copy of what it "
                                 "holds; unpack it first, with 7-Zip");
        return;
    }
    current->pieces[spool->done / PIECE_SIZE] = kept;
    current->available = spool->done + size;
}

static void unpack_piece(trw_task *task, trw_spool *spool, member *current)
{
    uint64_t left = current->source.size - spool->done;
    size_t size = trw_archive_read(task, &spool->stream, spool->piece,
                                   (size_t)TRW_MIN(left, PIECE_SIZE), left <= PIECE_SIZE);
    if (current->has_crc) {
        spool->crc = libdeflate_crc32(spool->crc, spool->piece, size);
        if (size == left && spool->crc != current->crc)
            trw_set_failure(task, TROWEL_BROKEN, "its checksum is wrong; the file is damaged");
    }
    keep_damage(task, spool, current);
    bool is_sound = trw_ok(task) && (current->status == TROWEL_OK || current->is_cut_short);
    if (is_sound && spool->done + size > current->available)
        keep_piece(task, spool, current, size);
    spool->done += size;
}

static bool is_unfinished(const member *each)
{
    return each->is_unpackable && each->status == TROWEL_OK && each->available < each->source.size;
}

static void go_towards(trw_task *task, trw_spool *spool, member *wanted)
{
    trw_archive_stream *stream = &spool->stream;
    size_t passed = stream->headers_read;
    if (!stream->archive || passed > wanted->number + 1) {
        stream->is_cut_short = false;
        if (spool->openings++ >= MAX_OPENINGS)
            trw_set_failure(task, TROWEL_BROKEN, "too much before it is damaged");
        else if (trw_archive_stream_open(task, stream))
            return;
    } else if (passed > 0 && is_unfinished(spool->members.items[passed - 1])) {
        unpack_piece(task, spool, spool->members.items[passed - 1]);
        return;
    } else if (!trw_archive_next_header(task, stream, &(trw_archive_header){0})) {
        trw_set_failure(task, TROWEL_BROKEN, "the file has changed while it was read");
    }
    spool->done = spool->crc = 0;
    keep_damage(task, spool, wanted);
}

// Sees that the bytes up to `end` are there, and tested if they are among the last. Those of RAR
// are always tested first, since some builds of libarchive unpack long members wrongly.
static bool reach(trw_task *task, member *wanted, uint64_t end)
{
    trw_spool *spool = wanted->spool;
    uint64_t goal =
        wanted->has_crc || wanted->source.size - end <= TESTED_TAIL ? wanted->source.size : end;
    if (wanted->available >= goal)
        return true;
    trw_lock_acquire(&spool->lock);
    while (wanted->available < goal && wanted->status == TROWEL_OK && trw_ok(task))
        go_towards(task, spool, wanted);
    if (!trw_ok(task))
        trw_archive_stream_close(&spool->stream); // a piece may have been lost
    else if (wanted->available < end)
        trw_set_failure(task, wanted->status, "%s", wanted->message);
    trw_lock_release(&spool->lock);
    return trw_ok(task);
}

static bool read_member(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                        size_t size)
{
    member *self = (member *)source;
    if (!self->is_unpackable)
        return trw_refuse_encrypted(task);
    if (!reach(task, self, offset + size))
        return false;
    for (size_t part; size > 0; offset += part, out += part, size -= part) {
        part = (size_t)TRW_MIN(size, PIECE_SIZE - offset % PIECE_SIZE);
        if (!trw_source_read(task, self->pieces[offset / PIECE_SIZE], offset % PIECE_SIZE, out,
                             part))
            return false;
    }
    return true;
}

static void release(void *argument)
{
    trw_spool *spool = argument;
    trw_archive_stream_close(&spool->stream);
    trw_task_end(&spool->kept);
}

trw_spool *trw_spool_create(trw_task *task, const trw_source *stored)
{
    trw_spool *spool = trw_new(task, trw_spool, 1);
    if (!spool)
        return NULL;
    spool->lock = TRW_LOCK_INIT;
    spool->kept = trw_task_begin(task);
    spool->piece = trw_allocate_raw(task, PIECE_SIZE);
    spool->stream.stored = stored;
    return trw_defer(task, release, spool) ? spool : NULL;
}

const trw_source *trw_spool_add(trw_task *task, trw_spool *spool, const trw_archive_header *header)
{
    member *added = trw_new(task, member, 1);
    if (!added)
        return NULL;
    added->source = (trw_source){header->size, .read = read_member};
    added->spool = spool;
    added->has_crc = header->has_crc;
    added->crc = header->crc;
    added->number = spool->members.count;
    added->is_unpackable = header->is_file && !header->is_encrypted;
    added->pieces = trw_new(task, const trw_source *, header->size / PIECE_SIZE + 1);
    return trw_append(task, &spool->members, added) ? &added->source : NULL;
}
