#include "format/platinum/cpk_member.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/cache.h"
#include "base/text.h"
#include "codec/crilayla.h"
#include "format/platinum/platinum.h"
#include "tree/node.h"

typedef struct lazy_source {
    trw_source source;
    const trw_node *archive;
    size_t entry;
    uint8_t start[TRW_CRILAYLA_PLAIN_SIZE];
    // Once unpacked, the bytes stay lent to this task for as long as the source lasts.
    atomic_bool is_held;
    trw_task holder;
} lazy_source;

static const void *build_unpacked(trw_task *task, const void *archive, uint64_t entry)
{
    const trw_file *file = trw_node_open(task, archive);
    if (!file)
        return NULL;
    const trw_entry *member = &file->entries.items[entry];
    const trw_source *packed = trw_slice(task, member->source, member->offset, member->size);
    trw_crilayla header;
    if (!packed || !trw_crilayla_read_header(task, packed, &header))
        return NULL;
    if (header.unpacked_size != member->unpacked_size)
        trw_set_failure(task, TROWEL_SYSTEM, "the file has changed since it was first read");
    return trw_crilayla_unpack(task, packed);
}

static const trw_cached_kind cached_unpacked = {.build = build_unpacked};

static bool read_lazily(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                        size_t size)
{
    lazy_source *lazy = (lazy_source *)source;
    if (trw_fits(offset, size, sizeof lazy->start)) {
        memcpy(out, lazy->start + offset, size);
        return true;
    }
    trw_task scratch = trw_task_begin(task);
    const uint8_t *bytes = trw_cached(&scratch, &cached_unpacked, lazy->archive, lazy->entry);
    if (bytes)
        memcpy(out, bytes + offset, size);
    if (bytes && !atomic_exchange(&lazy->is_held, true) &&
        !trw_cached(&lazy->holder, &cached_unpacked, lazy->archive, lazy->entry))
        trw_set_failure(&scratch, lazy->holder.status, "%s", lazy->holder.message);
    return trw_task_join(task, &scratch);
}

static void let_go(void *source)
{
    lazy_source *lazy = source;
    trw_cache *cache = lazy->holder.cache;
    trw_task_end(&lazy->holder);
    trw_cache_forget(cache, &cached_unpacked, lazy->archive, lazy->entry);
}

const trw_source *trw_unpack_on_demand(trw_task *task, const trw_file *file,
                                       const trw_entry *member)
{
    const trw_source *packed = trw_slice(task, member->source, member->offset, member->size);
    lazy_source *lazy = trw_new(task, lazy_source, 1);
    trw_crilayla header;
    if (!packed || !lazy || !trw_crilayla_read_header(task, packed, &header))
        return NULL;
    if (header.unpacked_size != member->unpacked_size) {
        trw_set_failure(task, TROWEL_BROKEN,
                        "its CRILAYLA stream claims %" PRIu64
                        " bytes, but the archive says %" PRIu64,
                        header.unpacked_size, member->unpacked_size);
        return NULL;
    }
    lazy->source = (trw_source){.size = header.unpacked_size, .read = read_lazily};
    lazy->archive = file->node;
    lazy->entry = (size_t)(member - file->entries.items);
    lazy->holder = trw_task_begin(task);
    return trw_defer(task, let_go, lazy) &&
                   trw_source_read(task, packed,
                                   (uint64_t)TRW_CRILAYLA_HEADER_SIZE + header.stream_size,
                                   lazy->start, sizeof lazy->start)
               ? &lazy->source
               : NULL;
}

// ---- A member that another tool took out without unpacking it ----

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    return trw_head_has(file, 0, "CRILAYLA", 8) ? TRW_CERTAIN : TRW_NOT_MINE;
}

static bool open_stream(trw_task *task, trw_file *file)
{
    trw_crilayla header;
    if (!trw_crilayla_read_header(task, file->source, &header))
        return false;
    const char *name =
        trw_has_extension(file->name, "crilayla") ? trw_stem(task, file->name) : file->name;
    trw_entry *member = trw_add_member(task, file, name, 0, file->source->size);
    if (member) {
        member->is_packed = true;
        member->unpacked_size = header.unpacked_size;
    }
    return member != NULL;
}

const trw_format trw_format_crilayla = {
    .name = "cri-layla",
    .title = "CRILAYLA compressed file",
    .game = TRW_RISING,
    .extensions = "crilayla",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .probe = probe,
    .open = open_stream,
    .unpack = trw_unpack_on_demand,
};
