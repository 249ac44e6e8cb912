#include "trial.h"

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/endian.h"
#include "base/text.h"

enum { MOST_EXPORTS = 3, PATH_SIZE = 1024 };

// Low limits keep each trial quick, and so a slow one is a finding.
static const trowel_options options = {
    .all_lods = true,
    .join_chunks = true,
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
    char assets[MOST_EXPORTS][PATH_SIZE];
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
    if (is_asset && (run->asset_count < MOST_EXPORTS || entry->kind == TROWEL_MODEL))
        snprintf(run->assets[run->asset_count++ % MOST_EXPORTS], PATH_SIZE, "%s", entry->path);
}

static void note(trial *run, trowel_status status)
{
    require(status == TROWEL_OK || run->has_heard_failure, "a failure comes with a message");
    run->has_heard_failure = false;
    if (run->status == TROWEL_OK)
        run->status = status;
}

static bool begin(trial *run, const seed *original)
{
    *run =
        (trial){.listener = {run, .message = on_message, .problem = on_problem, .entry = on_entry}};
    trowel_options own = options;
    own.recipe = trw_has_extension(original->name, "recipe") ? original->file : NULL;
    note(run, trowel_open(&run->session, original->inputs, &own, &run->listener));
    return run->session != NULL;
}

static void read_everything(trial *run)
{
    note(run, trowel_list(run->session, NULL, TROWEL_RECURSIVE, &run->listener));
    note(run, trowel_describe(run->session, NULL, 0, &run->listener));
    note(run, trowel_check(run->session, &run->listener));
    trowel_status scanned =
        trowel_scan(run->session, NULL, TROWEL_READINGS | TROWEL_RECIPE, NULL, &run->listener);
    note(run, scanned == TROWEL_NOT_FOUND ? TROWEL_OK : scanned); // most seeds hide nothing
    for (size_t i = 0; i < TRW_MIN(run->asset_count, MOST_EXPORTS); i++)
        note(run, trowel_export(run->session, run->assets[i], 0, &run->listener));
}

static void on_change(void *user, const trowel_change *change)
{
    (void)user;
    require_printable(change->file);
    require_printable(change->path);
    require_printable(change->text);
}

static void pack(trial *run, const seed *original, unsigned flags)
{
    run->listener.change = on_change;
    note(run, trowel_pack(run->session, original->edits, original->scratch, flags | TROWEL_GROW,
                          &run->listener));
}

// With its checksums mended, a changed PNG gets past libpng.
static void plant_bytes(const char *path, trw_bytes bytes)
{
    enum { FIRST_CHUNK = 8, FRAME_SIZE = 12 };
    overwrite_file(path, bytes);
    FILE *file = trw_has_extension(path, "png") ? fopen(path, "r+b") : NULL;
    for (size_t at = FIRST_CHUNK; file && at + FRAME_SIZE <= bytes.size;) {
        size_t size = trw_be32(bytes.data + at);
        if (!trw_fits(at + FRAME_SIZE, size, bytes.size))
            break;
        uint32_t sum = libdeflate_crc32(0, bytes.data + at + 4, size + 4);
        at += FRAME_SIZE + size;
        fseek(file, (long)at - 4, SEEK_SET);
        for (int shift = 24; shift >= 0; shift -= 8)
            fputc((int)(sum >> shift & 255), file);
    }
    if (file)
        fclose(file);
}

trowel_status run_trial(const seed *original, trw_bytes bytes)
{
    plant_bytes(original->file, bytes);
    trial run;
    if (begin(&run, original) && original->edits)
        pack(&run, original, TROWEL_DRY_RUN);
    else if (run.session)
        read_everything(&run);
    trowel_close(run.session);
    overwrite_file(original->file, original->bytes);
    return run.status;
}

trowel_status run_writing_trial(const seed *original)
{
    trial run;
    if (begin(&run, original) && original->edits) {
        pack(&run, original, 0);
        pack(&run, original, TROWEL_PATCH);
        remove_folder((char *)original->scratch);
    } else if (run.session) {
        note(&run, trowel_convert(run.session, original->scratch, &run.listener));
        remove_folder((char *)original->scratch);
        note(&run, trowel_extract(run.session, original->scratch, TROWEL_RECURSIVE, &run.listener));
        remove_folder((char *)original->scratch);
    }
    trowel_close(run.session);
    return run.status;
}
