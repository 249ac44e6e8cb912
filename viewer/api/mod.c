#include "api/mod.h"

#include <inttypes.h>
#include <string.h>

#include "job/pack/touched.h"

// ---- The edits in a request ----

// Each is a line such as "name=game%2FA.TIM.png&size=310", and then that many bytes. One with no
// size only leaves out the work folder's file of its name.
static void read_files(const request *asked, trw_draft_edits *edits)
{
    trw_task *task = &asked->out->task;
    TRW_LIST(trowel_edit) files = {0};
    const char *at = (const char *)asked->body.data;
    const char *end = at + asked->body.size;
    while (at < end && query_is_valid(&asked->query)) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        if (!line_end) {
            query_refuse(&asked->query, "the body", "lines, each followed by its file");
            break;
        }
        query line = {trw_copy_text(task, at, (size_t)(line_end - at)), asked->out};
        at = line_end + 1;
        const char *name = query_text(&line, "name");
        int64_t size = query_number(&line, "size", -1, 0, end - at);
        if (!name)
            query_refuse(&line, "each file's name", "given");
        trowel_edit file =
            size < 0 ? (trowel_edit){.name = name} : (trowel_edit){name, at, (size_t)size};
        trw_append(task, &files, file);
        at += file.size;
    }
    edits->files = files.items;
    edits->file_count = files.count;
}

static trowel_strings split_at_commas(trw_task *task, const char *text)
{
    TRW_LIST(const char *) words = {0};
    while (text && *text && trw_ok(task)) {
        size_t length = strcspn(text, ",");
        trw_append(task, &words, trw_copy_text(task, text, length));
        text += length + (text[length] == ',');
    }
    return (trowel_strings){words.items, words.count};
}

static unsigned flag_parameter(const request *asked, const char *name, unsigned flag)
{
    return query_switch(&asked->query, name) ? flag : 0;
}

// Each parameter is named as its option of `trowel pack`.
static trw_draft_edits read_edits(const request *asked)
{
    trw_draft_edits edits = {
        .folder = asked->game->edits,
        .ignore = split_at_commas(&asked->out->task, query_text(&asked->query, "ignore")),
        .flags = flag_parameter(asked, "grow", TROWEL_GROW) |
                 flag_parameter(asked, "approximate", TROWEL_APPROXIMATE) |
                 flag_parameter(asked, "keep-collision", TROWEL_KEEP_COLLISION),
    };
    read_files(asked, &edits);
    return edits;
}

// ---- Trying them ----

void serve_draft(const request *asked)
{
    const char *id = query_text(&asked->query, "draft");
    trw_draft_edits edits = read_edits(asked);
    edits.known = &asked->slot->known_files;
    if (!id || strlen(id) >= DRAFT_ID_SIZE)
        query_refuse(&asked->query, "draft", "a name of less than 64 bytes");
    if (!id || !query_is_valid(&asked->query))
        return;
    trw_draft *draft = trw_draft_open(asked->session, &edits, &asked->out->listener);
    if (draft && !keep_draft(asked->slot, asked->opened, draft, id))
        reply_refuse(asked->out, REPLY_FAILED, "out of memory");
}

void export_from_draft(const request *asked, const char *id, uint32_t palette,
                       const trowel_listener *listener)
{
    kept_draft *kept = acquire_draft(asked->slot, asked->opened, id);
    if (kept)
        trw_draft_export(kept->draft, asked->path, palette, listener);
    else
        reply_refuse(asked->out, REPLY_GONE, "there is no such draft; send its edits again");
    release_draft(kept);
}

// ---- Handing out files. Each comes in pieces, so that progress and errors can come between. ----

static void put_file(reply *out, const char *name, uint64_t size)
{
    trw_buffer *json = lines_begin(&out->lines, "file");
    lines_put_exact_text(json, "name", name);
    trw_json_integer(json, "size", size);
    lines_end(&out->lines);
}

static void on_output(void *out, const trowel_output *output)
{
    put_file(out, output->file, output->size);
}

static void on_piece(void *out, const void *data, size_t size)
{
    reply_put_piece(out, (trw_bytes){data, size});
}

void serve_build(const request *asked)
{
    trw_draft_edits edits = read_edits(asked);
    edits.flags |= flag_parameter(asked, "patch", TROWEL_PATCH);
    reply_expect_files(asked->out);
    if (!query_is_valid(&asked->query))
        return;
    trowel_listener listener = asked->out->listener;
    listener.output = on_output;
    listener.bytes = on_piece;
    trw_draft *draft = trw_draft_open(asked->session, &edits, &listener);
    if (draft)
        trw_draft_write(draft, &listener);
    trw_draft_close(draft);
}

// ---- Edits that were made elsewhere ----

static void put_touched(trw_task *task, void *context, const trw_user_file *file)
{
    reply *out = context;
    trw_buffer *json = lines_begin(&out->lines, "touched");
    lines_put_exact_text(json, "name", file->name);
    trw_json_text(json, "version", trw_format_text(task, "%016" PRIx64, file->version));
    lines_end(&out->lines);
}

void serve_work(const request *asked)
{
    trw_touched_search search = {asked->game->edits, .known = &asked->slot->known_files,
                                 put_touched, asked->out};
    if (search.name)
        trw_find_touched_files(asked->session, &search, &asked->out->listener);
    else
        reply_refuse(asked->out, REPLY_NOT_FOUND, "the viewer was given no --edits");
}

static void put_unzipped(trw_task *task, void *out, const trw_user_file *file)
{
    const uint8_t *bytes = trw_source_load(task, file->bytes, 0, file->bytes->size);
    if (!bytes)
        return;
    put_file(out, file->name, file->bytes->size);
    reply_put_piece(out, (trw_bytes){bytes, (size_t)file->bytes->size});
}

void serve_unzip(const request *asked)
{
    const char *name = query_text(&asked->query, "name");
    trw_touched_search search = {name ? name : "the zip",
                                 trw_memory_source(&asked->out->task, asked->body),
                                 .take = put_unzipped, asked->out};
    reply_expect_files(asked->out);
    if (query_is_valid(&asked->query))
        trw_find_touched_files(asked->session, &search, &asked->out->listener);
}
