#include "base/scratch.h"

#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "base/temp_file.h"
#include "base/threads.h"

enum { MAX_IN_MEMORY = 4 << 20 };

struct trw_scratch {
    trw_lock lock;
    trw_task task;
    const char *folder;
    trw_handle file;
    uint64_t in_memory;
    uint64_t in_file;
};

typedef struct copy {
    trw_source source;
    const trw_handle *file;
    uint64_t offset;
} copy;

static void end_scratch(void *argument)
{
    trw_scratch *scratch = argument;
    trw_handle_close(&scratch->file, false);
    trw_task_end(&scratch->task);
}

trw_scratch *trw_scratch_create(trw_task *task, const char *folder)
{
    trw_scratch *scratch = trw_new(task, trw_scratch, 1);
    if (!scratch)
        return NULL;
    *scratch = (trw_scratch){TRW_LOCK_INIT, trw_task_begin(task),
                             .folder = folder ? trw_path_tidy(task, folder) : NULL};
    return trw_defer(task, end_scratch, scratch) ? scratch : NULL;
}

static int open_in(trw_task *task, trw_scratch *scratch, const char *folder)
{
    const char *name;
    int error =
        trw_open_temporary(task, trw_disk_of(&scratch->task), trw_path_join(task, folder, "trowel"),
                           TRW_OPEN_SCRATCH, &scratch->file, &name);
    const char *above = error == ENOENT ? trw_path_folder(task, folder) : folder;
    return strcmp(above, folder) != 0 ? open_in(task, scratch, above) : error;
}

static bool open_file(trw_task *task, trw_scratch *scratch)
{
    if (scratch->file.disk || (scratch->folder && open_in(task, scratch, scratch->folder) == 0))
        return trw_ok(task);
    scratch->folder = trw_temporary_folder(&scratch->task);
    return trw_disk_check(task, open_in(task, scratch, scratch->folder), "make a temporary file in",
                          scratch->folder);
}

static bool read_copy(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                      size_t size)
{
    const copy *self = (const copy *)source;
    return trw_handle_read(task, self->file, self->offset + offset, out, size);
}

// Sets room aside, which the caller fills without the lock.
static copy *reserve(trw_task *task, trw_scratch *scratch, uint64_t size)
{
    trw_task *memory = &scratch->task;
    copy room = {{.size = size, .read = read_copy}, &scratch->file, scratch->in_file};
    if (trw_fits(scratch->in_memory, size, MAX_IN_MEMORY)) {
        room.source.memory = trw_allocate_raw(memory, size);
        scratch->in_memory += size;
    } else if (open_file(task, scratch)) {
        scratch->in_file += size;
    }
    copy *kept = trw_copy(memory, &room, sizeof room);
    if (!kept)
        trw_set_failure(task, memory->status, "%s", memory->message);
    return trw_ok(task) ? kept : NULL;
}

const trw_source *trw_scratch_add(trw_task *task, trw_scratch *scratch, const trw_source *source)
{
    trw_lock_acquire(&scratch->lock);
    const copy *room = reserve(task, scratch, source->size);
    trw_lock_release(&scratch->lock);
    if (!room)
        return NULL;
    uint8_t *memory = (uint8_t *)room->source.memory;
    bool is_copied =
        memory ? trw_source_read(task, source, 0, memory, (size_t)source->size)
               : trw_disk_check(task, trw_handle_write(task, room->file, room->offset, source),
                                "write a temporary file in", scratch->folder);
    return is_copied ? &room->source : NULL;
}
