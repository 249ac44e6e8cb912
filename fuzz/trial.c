#include "trial.h"

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/endian.h"
#include "base/memory_disk.h"
#include "base/text.h"
#include "job/open_session.h"

enum { MAX_EXPORTS = 3, PATH_SIZE = 1024 };

static const char output[] = "/output";

// Low limits keep each trial quick, and so a slow one is a finding.
static const trowel_options options = {
    .all_lods = true,
    .join_chunks = true,
    .frames = true,
    .threads = 1,
    .limits = {.members = 5000,
               .pixels = 1 << 20,
               .vertices = 1 << 18,
               .unpacked = 8 << 20,
               .memory = 64 << 20},
};

typedef struct trial {
    trowel *session;
    trowel_listener listener;
    trowel_status status;
    bool has_heard_failure;
    char assets[MAX_EXPORTS][PATH_SIZE];
    size_t asset_count;
} trial;

static void require(bool condition, const char *promise)
{
    if (!condition) {
        fprintf(stderr, "a promise is broken: %s\n", promise);
        abort();
    }
}

static void require_printable(const char *text)
{
    char shown[4 * PATH_SIZE];
    trw_copy_printable(shown, sizeof shown, text);
    require(strncmp(shown, text, strlen(shown)) == 0, "text is UTF-8 without control characters");
}

static void on_message(void *user, const trowel_message *message)
{
    require(*message->text, "a message has text");
    require_printable(message->text);
    require_printable(message->path);
    ((trial *)user)->has_heard_failure |= message->status != TROWEL_OK;
}

static void on_problem(void *user, const trowel_problem *problem)
{
    on_message(user, &(trowel_message){problem->status, problem->path, problem->text});
}

static void on_entry(void *user, const trowel_entry *entry)
{
    trial *run = user;
    require_printable(entry->path);
    require(!strstr(entry->path, "/../"), "no path climbs out");
    bool is_asset = entry->kind == TROWEL_PICTURE || entry->kind == TROWEL_MODEL;
    // Models come last in most files, and are the harder to write.
    if (is_asset && (run->asset_count < MAX_EXPORTS || entry->kind == TROWEL_MODEL))
        snprintf(run->assets[run->asset_count++ % MAX_EXPORTS], PATH_SIZE, "%s", entry->path);
}

static void note(trial *run, trowel_status status)
{
    require(status == TROWEL_OK || run->has_heard_failure, "a failure comes with a message");
    run->has_heard_failure = false;
    if (run->status == TROWEL_OK)
        run->status = status;
}

static void on_change(void *user, const trowel_change *change)
{
    (void)user;
    require_printable(change->file);
    require_printable(change->path);
    require_printable(change->text);
}

static trowel_status pack(const trial *run, const seed *original, unsigned flags)
{
    return trowel_pack(run->session, original->edits, output, flags | TROWEL_GROW, &run->listener);
}

static trowel_status do_job(trial *run, const seed *original, trial_job job)
{
    const trowel_listener *listener = &run->listener;
    trowel_status status = TROWEL_OK;
    switch (job) {
    case JOB_DESCRIBE:
        return trowel_describe(run->session, NULL, 0, listener);
    case JOB_EXPORT:
        note(run, trowel_list(run->session, NULL, TROWEL_RECURSIVE, listener));
        for (size_t i = 0; i < TRW_MIN(run->asset_count, MAX_EXPORTS); i++)
            note(run, trowel_export(run->session, run->assets[i], 0, listener));
        return TROWEL_OK;
    case JOB_SCAN:
        status = trowel_scan(run->session, NULL, TROWEL_READINGS | TROWEL_RECIPE, NULL, listener);
        return status == TROWEL_NOT_FOUND ? TROWEL_OK : status; // most seeds hide nothing
    case JOB_CHECK:
        return trowel_check(run->session, listener);
    case JOB_TRY_PACK:
        return pack(run, original, TROWEL_DRY_RUN);
    case JOB_CONVERT:
        return trowel_convert(run->session, output, listener);
    case JOB_EXTRACT:
        return trowel_extract(run->session, output, TROWEL_RECURSIVE, listener);
    default:
        return pack(run, original, job == JOB_PATCH ? TROWEL_PATCH : 0);
    }
}

// In one session, so that each job meets what the last one's failures left behind.
static trowel_status run_jobs(const seed *original, const trw_disk *disk, trial_job first,
                              trial_job last)
{
    trial run = {.listener = {&run, .message = on_message, .problem = on_problem, .entry = on_entry,
                              .change = on_change}};
    trowel_options own = options;
    own.recipe = trw_has_extension(original->name, "recipe") ? original->file : NULL;
    note(&run, trw_session_open(&run.session, original->inputs, &own, disk, &run.listener));
    for (trial_job job = first; run.session && job <= last; job++) {
        if (is_job_for(original, job))
            note(&run, do_job(&run, original, job));
    }
    trowel_close(run.session);
    return run.status;
}

// With its checksums mended, a changed PNG gets past libpng.
static trw_bytes mend_checksums(trw_task *task, trw_bytes png)
{
    enum { FIRST_CHUNK = 8, FRAME_SIZE = 12 };
    uint8_t *data = trw_copy(task, png.data, png.size);
    for (size_t at = FIRST_CHUNK; data && at + FRAME_SIZE <= png.size;) {
        size_t size = trw_be32(data + at);
        if (!trw_fits(at + FRAME_SIZE, size, png.size))
            break;
        uint32_t sum = libdeflate_crc32(0, data + at + 4, size + 4);
        at += FRAME_SIZE - 4 + size;
        for (int shift = 24; shift >= 0; shift -= 8)
            data[at++] = (uint8_t)(sum >> shift);
    }
    return (trw_bytes){data, png.size};
}

// On a disk that lies over the seeds', so that no run sees what another changed.
static trowel_status run_on(const seed *original, trw_bytes bytes, trial_job first, trial_job last)
{
    trw_task task = trw_task_begin(NULL);
    trw_disk *disk = trw_memory_disk(&task, original->disk);
    if (trw_has_extension(original->file, "png"))
        bytes = mend_checksums(&task, bytes);
    if (disk)
        plant_file(&task, disk, original->file, bytes);
    trowel_status status = trw_ok(&task) ? run_jobs(original, disk, first, last) : task.status;
    trw_task_end(&task);
    return status;
}

trowel_status run_trial(const seed *original, trw_bytes bytes)
{
    return run_on(original, bytes, JOB_DESCRIBE, JOB_TRY_PACK);
}

bool is_job_for(const seed *original, trial_job job)
{
    return (original->edits != NULL) == (job == JOB_TRY_PACK || job >= JOB_PACK);
}

trowel_status run_job(const seed *original, trial_job job)
{
    return run_on(original, original->bytes, job, job);
}
