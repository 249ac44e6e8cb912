#include "api/start.h"

#include <inttypes.h>
#include <string.h>

#include "base/disk.h"
#include "base/path.h"
#include "job/open_session.h"

// ---- Looking for the game on disk ----

static void put_disk_item(reply *out, const char *type, const char *path, const trw_disk_item *item)
{
    trw_buffer *json = lines_begin(&out->lines, type);
    lines_put_exact_text(json, "path", path);
    trw_json_text(json, "name", item->name);
    trw_json_text(json, "kind",
                  kind_name(item->kind == TRW_DISK_FILE ? TROWEL_FILE : TROWEL_FOLDER));
    trw_json_integer(json, "size", item->size);
    lines_end(&out->lines);
}

static void put_place(trw_task *task, reply *out, const char *name, const char *path)
{
    if (path && trw_disk_look(task, path).kind == TRW_DISK_FOLDER)
        put_disk_item(out, "place", path, &(trw_disk_item){.name = name});
}

static void put_places(trw_task *task, reply *out)
{
    static const char *const usual[] = {"Desktop", "Documents", "Downloads"};
    const char *home = trw_home_folder(task);
    put_place(task, out, "Home", home);
    for (size_t i = 0; home && i < TRW_COUNT(usual); i++)
        put_place(task, out, usual[i], trw_path_join(task, home, usual[i]));
    // Drives are not looked at, since one on a network may take long to answer.
    trw_strings drives = trw_drives(task);
    for (size_t i = 0; i < drives.count; i++) {
        const char *root = drives.items[i];
        const char *name = TRW_ON_WINDOWS ? trw_format_text(task, "%.2s", root) : "This computer";
        put_disk_item(out, "place", root, &(trw_disk_item){.name = name});
    }
}

void serve_folder(game_slot *slot, const query *given)
{
    (void)slot;
    reply *out = given->out;
    const char *asked = query_text(given, "path");
    if (!query_is_valid(given))
        return;
    trw_task task = trw_task_begin(NULL);
    const char *folder = trw_disk_real_path(&task, asked ? asked : ".");
    trw_disk_items items = {0};
    if (folder && trw_disk_list(&task, folder, &items)) {
        put_disk_item(out, "folder", folder, &(trw_disk_item){0});
        for (const trw_disk_item *item = items.items; item < items.items + items.count; item++) {
            if (item->kind == TRW_DISK_FILE || item->kind == TRW_DISK_FOLDER)
                put_disk_item(out, "item", trw_path_join(&task, folder, item->name), item);
        }
    }
    put_places(&task, out);
    if (!trw_ok(&task))
        reply_refuse(out, REPLY_NOT_FOUND, "%s", task.message);
    trw_task_end(&task);
}

// ---- Opening it. Each parameter is named as its option of `trowel view`. ----

typedef struct option_reader {
    const query *given;
    trw_task *task; // the game's
    TRW_LIST(const char *) words;
} option_reader;

static void read_switch(option_reader *reader, const char *name, bool *option)
{
    if (*option || !query_switch(reader->given, name))
        return;
    *option = true;
    trw_append(reader->task, &reader->words, trw_format_text(reader->task, "--%s", name));
}

static void read_text(option_reader *reader, const char *name, const char **option)
{
    const char *text = query_text(reader->given, name);
    if (!text)
        return;
    *option = trw_format_text(reader->task, "%s", text);
    trw_append(reader->task, &reader->words, trw_format_text(reader->task, "--%s=%s", name, text));
}

static void read_limit(option_reader *reader, const char *name, int64_t max, uint64_t *option)
{
    int64_t limit = query_number(reader->given, name, 0, 0, max);
    if (!limit)
        return;
    *option = (uint64_t)limit;
    trw_append(reader->task, &reader->words,
               trw_format_text(reader->task, "--%s=%" PRId64, name, limit));
}

static void read_options(trw_task *task, const query *given, viewed_game *game)
{
    option_reader reader = {.given = given, .task = task};
    for (size_t i = 0; i < game->words.count; i++)
        trw_append(task, &reader.words, game->words.items[i]);
    trowel_options *options = &game->options;
    read_switch(&reader, "all-lods", &options->all_lods);
    read_switch(&reader, "frames", &options->frames);
    read_switch(&reader, "join-chunks", &options->join_chunks);
    read_switch(&reader, "plain-skins", &options->plain_skins);
    read_switch(&reader, "opaque", &options->opaque);
    read_switch(&reader, "no-scan", &options->no_scan);
    read_text(&reader, "palette", &options->palette);
    read_text(&reader, "recipe", &options->recipe);
    read_text(&reader, "as", &options->as);
    read_text(&reader, "edits", &game->edits);
    read_limit(&reader, "max-depth", 1024, &options->limits.depth);
    read_limit(&reader, "max-members", UINT32_MAX, &options->limits.members);
    read_limit(&reader, "max-pixels", UINT32_MAX, &options->limits.pixels);
    read_limit(&reader, "max-vertices", UINT32_MAX, &options->limits.vertices);
    read_limit(&reader, "max-unpacked", INT64_MAX, &options->limits.unpacked);
    read_limit(&reader, "max-memory", INT64_MAX, &options->limits.memory);

    const char *with = NULL;
    read_text(&reader, "with", &with);
    TRW_LIST(const char *) places = {0};
    for (size_t i = 0; i < options->with.count; i++)
        trw_append(task, &places, options->with.items[i]);
    if (with)
        trw_append(task, &places, with);
    options->with = (trowel_strings){places.items, places.count};
    game->words = (trowel_strings){reader.words.items, reader.words.count};
}

void serve_open(game_slot *slot, const query *given)
{
    const char *input = query_text(given, "input");
    if (!input) {
        query_refuse(given, "input", "a path");
        return;
    }
    opened_game *opened = new_game(slot);
    if (opened) {
        opened->game.input = trw_format_text(&opened->task, "%s", input);
        read_options(&opened->task, given, &opened->game);
    }
    const char *edits = opened ? opened->game.edits : NULL;
    if (edits && trw_disk_look(&opened->task, edits).kind != TRW_DISK_FOLDER)
        reply_refuse(given->out, REPLY_NOT_FOUND, "%s is not a folder of edits", edits);
    if (!opened || !trw_ok(&opened->task))
        reply_refuse(given->out, REPLY_FAILED, "out of memory");
    else if (query_is_valid(given))
        trw_session_open(&opened->game.session, (trowel_strings){&opened->game.input, 1},
                         &opened->game.options, opened->game.disk, &given->out->listener);
    if (opened && opened->game.session)
        replace_game(slot, opened);
    else
        release_game(opened);
}

void serve_close(game_slot *slot, const query *given)
{
    (void)given;
    replace_game(slot, NULL);
}
