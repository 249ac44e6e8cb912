#include "job/pack/job.h"

#include "base/pool.h"
#include "base/sort.h"
#include "job/names.h"
#include "job/only.h"

typedef struct file_loop {
    trw_pack *job;
    void (*step)(trw_task *task, trw_pack *job, trw_user_file *file);
} file_loop;

static void take_step(void *context, size_t index)
{
    const file_loop *loop = context;
    trw_call *call = loop->job->call;
    trw_user_file *file = &loop->job->user_files.items[index];
    if (file->has_failed || call->is_cancelled)
        return;
    trw_task task = trw_task_begin(&(file->session ? file->session : call->session)->task);
    loop->step(&task, loop->job, file);
    file->has_failed = !trw_ok(&task);
    trw_call_end_task(call, &task, file->origin);
}

bool trw_for_each_user_file(trw_pack *job,
                            void (*step)(trw_task *task, trw_pack *job, trw_user_file *file))
{
    if (trw_ok(job->task))
        trw_parallel_for(job->task->pool, job->user_files.count, take_step,
                         &(file_loop){job, step});
    return trw_ok(job->task) && !job->call->is_cancelled;
}

trw_user_file *trw_find_user_file(const trw_pack *job, const char *name)
{
    size_t at = trw_map_get(&job->user_file_by_name, trw_hash_ignoring_case(name));
    return at == TRW_ABSENT ? NULL : &job->user_files.items[at];
}

void trw_add_user_file(trw_pack *job, trw_user_file file)
{
    if (trw_append(job->task, &job->user_files, file))
        trw_map_add(job->task, &job->user_file_by_name, trw_hash_ignoring_case(file.name),
                    job->user_files.count - 1);
}

bool trw_is_left_out(trw_task *task, const trw_pack *job, const trw_user_file *file)
{
    return trw_globs_match(task, task->options->ignore, file->name) ||
           trw_globs_match(task, task->options->ignore, file->origin) ||
           trw_map_get(&job->left_out, trw_hash_ignoring_case(file->name)) != TRW_ABSENT;
}

void trw_offer_user_file(trw_pack *job, trw_user_file file)
{
    if (!trw_is_left_out(job->task, job, &file))
        trw_add_user_file(job, file);
}

static int rank_of(char letter)
{
    return letter == '/' ? 1 : letter ? (uint8_t)letter + 1 : 0;
}

static int compare_names(const void *first, const void *second)
{
    const char *a = ((const trw_user_file *)first)->name;
    const char *b = ((const trw_user_file *)second)->name;
    while (*a && *a == *b)
        a++, b++;
    return rank_of(*a) - rank_of(*b);
}

bool trw_sort_user_files(trw_pack *job)
{
    trw_user_file *files = job->user_files.items;
    trw_sort(files, job->user_files.count, sizeof *files, compare_names);
    job->user_file_by_name = (trw_map){0};
    for (size_t i = 0; i < job->user_files.count; i++)
        trw_map_add(job->task, &job->user_file_by_name, trw_hash_ignoring_case(files[i].name), i);
    return trw_ok(job->task);
}

void trw_pack_report(trw_pack *job, trw_task *task, const trw_node *node)
{
    if (trw_ok(task) && task->note_count == 0)
        return;
    trw_task scratch = trw_task_begin(task);
    trw_call_report(job->call, task, trw_name_node(&scratch, job->call->session, node).path);
    trw_task_end(&scratch);
    trw_drop_notes(task);
}

trw_task *trw_pack_lock(trw_pack *job)
{
    trw_lock_acquire(&job->lock);
    return job->task;
}

bool trw_pack_unlock(trw_task *task, trw_pack *job)
{
    if (!trw_ok(job->task))
        trw_set_failure(task, job->task->status, "%s", job->task->message);
    trw_lock_release(&job->lock);
    return trw_ok(task);
}

void *trw_pack_keep(trw_task *task, trw_pack *job, const void *data, size_t size)
{
    void *copy = trw_copy(trw_pack_lock(job), data, size);
    return trw_pack_unlock(task, job) ? copy : NULL;
}

const char *trw_pack_keep_text(trw_task *task, trw_pack *job, const char *text)
{
    const char *copy = trw_pack_keep(task, job, text, strlen(text) + 1);
    return copy ? copy : "";
}

const trw_source *trw_pack_keep_bytes(trw_task *task, trw_pack *job, const trw_source *content)
{
    return content ? trw_scratch_add(task, job->scratch, content) : NULL;
}

static void end_task(void *task)
{
    trw_task_end(task);
}

bool trw_pack_keep_task(trw_pack *job, trw_task *task)
{
    trw_task *memory = trw_pack_lock(job);
    trw_task *kept = trw_copy(memory, task, sizeof *task);
    bool is_kept = kept && trw_defer(memory, end_task, kept);
    trw_lock_release(&job->lock);
    if (!kept)
        trw_task_end(task);
    return is_kept;
}

trowel *trw_session_of(const trw_pack *job, const trw_node *node)
{
    for (size_t i = 0; i < job->sessions.count; i++) {
        const trw_pack_session *each = &job->sessions.items[i];
        trowel *all[] = {each->session, each->result, each->first_result};
        for (size_t k = 0; k < TRW_COUNT(all); k++) {
            if (all[k] && all[k]->tree == node->tree)
                return all[k];
        }
    }
    return job->call->session;
}
