#include "job/gallery.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/temp_file.h"
#include "base/text.h"
#include "job/record_file.h"

static const char page[] = {
#include "gallery_html.inc"
    0};

#define OWN_MARK "<meta name=\"generator\" content=\"Trowel\">"
#define DATA_MARK "id=\"data\">\n"

enum { MARK_WITHIN = 256, PIECE_SIZE = 64 << 10 };

typedef struct row {
    const char *path;
    const trw_recorded *output; // or NULL, for what gave nothing
    const char *reason;
} row;

static int compare_rows(const void *first, const void *second)
{
    return strcmp(((const row *)first)->path, ((const row *)second)->path);
}

// Most sources are the file's name less its extension, or that and a little more.
static void put_source(trw_buffer *json, const trw_recorded *output)
{
    size_t shared = (size_t)(trw_extension(output->file) - 1 - output->file);
    bool is_short = strncmp(output->source, output->file, shared) == 0 &&
                    (!output->source[shared] || output->source[shared] == '/');
    trw_json_text(json, NULL, output->source + (is_short ? shared : 0));
}

// gallery.html says what each item is.
static void put_row(trw_buffer *out, const row *each)
{
    trw_task scratch = trw_task_begin(out->task);
    trw_buffer json = {.task = &scratch};
    const trw_recorded *output = each->output;
    trw_json_open_array(&json, NULL);
    trw_json_text(&json, NULL, each->path);
    if (output) {
        const trw_figures *figures = &output->figures;
        put_source(&json, output);
        trw_put_format(&json, ",\"%016" PRIx64 "\",%" PRIu64, output->hash, output->size);
        if (trw_has_extension(output->file, "png")) {
            trw_put_format(&json, ",%" PRIu32 ",%" PRIu32, figures->width, figures->height);
        } else {
            trw_put_format(&json, ",%" PRIu32 ",%" PRIu32 ",%" PRIu32, figures->triangles,
                           figures->bones, figures->animations);
            trw_json_text(&json, NULL, figures->texture);
        }
    } else {
        trw_json_text(&json, NULL, each->reason);
    }
    trw_json_close_array(&json);
    // No name may end the element that holds the data.
    for (const char *rest = trw_buffer_text(&json); *rest; rest += *rest == '<') {
        size_t length = strcspn(rest, "<");
        trw_put(out, rest, length);
        rest += length;
        trw_put_text(out, *rest ? "\\u003c" : "");
    }
    trw_put_u8(out, '\n');
    trw_task_join(out->task, &scratch);
}

// With a `file`, the page goes there as it grows, and the buffer keeps only the end.
static void put_page(trw_buffer *out, const trw_record *record, trw_temp_file *file)
{
    trw_task *task = out->task;
    TRW_LIST(row) rows = {0};
    for (size_t i = 0; i < record->outputs.count; i++) {
        const trw_recorded *output = &record->outputs.items[i];
        if (!trw_is_recorded_member(output) && trw_has_extension(output->file, "png glb"))
            trw_append(task, &rows, (row){output->file, .output = output});
    }
    for (size_t i = 0; i < record->skipped.count; i++)
        trw_append(task, &rows,
                   (row){record->skipped.items[i].path, .reason = record->skipped.items[i].reason});
    trw_sort(rows.items, rows.count, sizeof(row), compare_rows);
    const char *rest = strstr(page, DATA_MARK) + strlen(DATA_MARK);
    trw_put(out, page, (size_t)(rest - page));
    for (size_t i = 0; i < rows.count && trw_ok(task); i++) {
        put_row(out, &rows.items[i]);
        if (file && out->size > PIECE_SIZE && trw_temp_file_write(task, file, out->data, out->size))
            out->size = 0;
    }
    trw_put_text(out, rest);
}

static bool is_a_gallery(trw_task *task, const char *path)
{
    trw_task attempt = trw_task_begin(task);
    const trw_source *file = trw_disk_open(&attempt, path);
    char start[MARK_WITHIN + 1] = "";
    bool is_read =
        file && trw_source_read(&attempt, file, 0, start, (size_t)TRW_MIN(file->size, MARK_WITHIN));
    return trw_task_abandon(task, &attempt) && is_read && strstr(start, OWN_MARK);
}

static bool may_write(trw_task *task, const trw_work_folder *work, const char *path)
{
    trw_disk_item there = trw_disk_look(task, path);
    if (there.kind == TRW_DISK_MISSING ||
        (there.kind == TRW_DISK_FILE && !trw_record_find(&work->record, TRW_GALLERY_NAME) &&
         !trw_is_an_input(task, &work->folder, path, &there) &&
         (task->options->force || is_a_gallery(task, path))))
        return trw_ok(task);
    trw_warn(task, "%s is something else, and is left alone, so there is no gallery", path);
    return false;
}

static void write_to_folder(trw_task *task, trw_work_folder *work)
{
    const char *path = trw_path_join(task, work->folder.path, TRW_GALLERY_NAME);
    trw_temp_file *file = may_write(task, work, path) ? trw_temp_file_begin(task, path) : NULL;
    trw_buffer out = {.task = task};
    if (file)
        put_page(&out, &work->record, file);
    if (file &&
        !(trw_temp_file_write(task, file, out.data, out.size) && trw_temp_file_publish(task, file)))
        trw_prefix_failure(task, "the gallery");
}

static void hand_to_listener(trw_task *task, trw_work_folder *work)
{
    trw_buffer out = {.task = task};
    put_page(&out, &work->record, NULL);
    trw_output_file file = {TRW_GALLERY_NAME, "", TROWEL_FILE,
                            .content = trw_memory_source(task, trw_buffer_bytes(&out))};
    if (file.content && !trw_output_write(task, &work->folder, &file, &(trowel_outcome){0}))
        trw_prefix_failure(task, "the gallery");
}

void trw_write_gallery(trw_task *task, trw_work_folder *work)
{
    if (work->record.outputs.count == 0)
        return;
    trw_task scratch = trw_task_begin(task);
    (work->folder.path ? write_to_folder : hand_to_listener)(&scratch, work);
    trw_call_end_task(work->folder.call, &scratch, "");
}
