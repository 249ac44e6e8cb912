#include "edits.h"

#include <string.h>

#include "base/disk.h"
#include "base/map.h"
#include "base/sort.h"
#include "base/text.h"
#include "exchange/glb_in.h"
#include "exchange/glb_out.h"
#include "exchange/png_in.h"
#include "exchange/png_out.h"
#include "job/open_session.h"

enum { LARGEST_SAMPLE = 96 << 10, PNG_SEEDS = 2 };

typedef struct editor {
    trw_task *task;
    const char *format;
    const char *picture; // the outputs that are edited
    const char *model;
    const char *map;
} editor;

static void note_format(void *user, const trowel_entry *entry)
{
    editor *state = user;
    state->format = entry->format && !entry->part_of
                        ? trw_format_text(state->task, "%s", entry->format)
                        : state->format;
}

static void keep_first(void *user, const trowel_output *output)
{
    editor *state = user;
    const char **kept = output->kind == TROWEL_MODEL     ? &state->model
                        : output->kind == TROWEL_PICTURE ? &state->picture
                                                         : &state->map;
    if (!*kept)
        *kept = trw_format_text(state->task, "%s", output->file);
    else if (!trw_disk_remove(state->task, output->file))
        trw_prefix_failure(state->task, "a seed");
}

// Either one index changes, or the picture loses its indices and gets more colours than may fit.
static trw_bytes edit_picture(trw_task *task, const char *path, bool keeps_indices)
{
    trw_picture old;
    trw_picture painted;
    trw_bytes png = {0};
    if (!trw_png_read(task, trw_disk_load(task, path), &old) ||
        !trw_picture_make_direct(task, &painted, old.width, old.height))
        return png;
    for (size_t i = 0; i < trw_pixel_count(&old); i++)
        painted.colors[i] =
            i < 24 ? (trw_color){(uint8_t)(10 * i), 40, 200, 255} : trw_color_at(&old, 0, i);
    if (keeps_indices && old.indices) {
        *old.indices = (uint8_t)((*old.indices + 1U) % old.palette_size);
        painted = old;
    }
    return trw_png_write(task, &painted, 0, &png) ? png : (trw_bytes){0};
}

// Every mesh shrinks, and the first of several loses a triangle.
static trw_bytes edit_model(trw_task *task, const char *path)
{
    trw_gltf gltf;
    trw_bytes glb = {0};
    trw_gltf_input input = {.bytes = trw_disk_open(task, path)};
    if (!input.bytes || !trw_glb_read(task, task, &input, &gltf))
        return glb;
    trw_model model = gltf.model;
    for (size_t m = 0; m < model.meshes.count; m++) {
        trw_primitive *primitive = model.meshes.items[m].primitives.items;
        for (size_t i = 0; primitive && i < primitive->vertex_count; i++)
            primitive->positions[i].y *= 0.75F;
        if (m == 0 && model.materials.count && primitive && primitive->index_count > 3)
            primitive->index_count -= 3;
    }
    const trw_source *written = trw_glb_write(task, &model);
    glb.data = written ? trw_source_load(task, written, 0, written->size) : NULL;
    glb.size = glb.data ? (size_t)written->size : 0;
    return glb;
}

// The first object goes one pixel to the side.
static trw_bytes edit_map(trw_task *task, const char *path)
{
    trw_bytes old = trw_disk_load(task, path);
    char *text = (char *)trw_copy_text(task, (const char *)old.data, old.size);
    char *place = strstr(text, "\" y=\"");
    if (place)
        place[-1] ^= 1;
    return (trw_bytes){(const uint8_t *)text, strlen(text)};
}

static void add_seed(trw_task *task, seed_list *seeds, seed added, const char *file,
                     trw_bytes bytes)
{
    added.name = trw_format_text(task, "pack/%s/%s", added.name, trw_base_name(file));
    added.file = file;
    added.bytes = bytes;
    if (trw_append(task, seeds, added))
        plant_file(task, added.disk, file, bytes);
}

static void add_seeds(const editor *state, seed_list *seeds, seed game, size_t number)
{
    trw_task *task = state->task;
    add_seed(task, seeds, game, game.file, game.bytes);
    if (state->model)
        add_seed(task, seeds, game, state->model, edit_model(task, state->model));
    if (state->map && trw_has_extension(state->map, "tmx")) {
        add_seed(task, seeds, game, state->map, edit_map(task, state->map));
        if (!trw_disk_remove(task, state->picture)) // which takes no edit
            trw_prefix_failure(task, "a seed");
        return;
    }
    trw_bytes png =
        state->picture ? edit_picture(task, state->picture, number % 2) : (trw_bytes){0};
    if (png.data && number < PNG_SEEDS)
        add_seed(task, seeds, game, state->picture, png);
    else if (png.data)
        plant_file(task, game.disk, state->picture, png);
    const char *record = trw_format_text(task, "%s/trowel.json", game.edits);
    if (number == 0)
        add_seed(task, seeds, game, record, trw_disk_load(task, record));
}

static bool has_writer(const char *name)
{
    trowel_format format;
    for (size_t i = 0; name && trowel_get_format(i, &format); i++) {
        if (strcmp(format.name, name) == 0)
            return format.writes;
    }
    return false;
}

static int compare_sizes(const void *first, const void *second)
{
    const seed *a = first;
    const seed *b = second;
    if (a->bytes.size != b->bytes.size)
        return a->bytes.size < b->bytes.size ? -1 : 1;
    return strcmp(a->name, b->name);
}

void plant_edits(trw_task *task, seed_list *seeds)
{
    size_t count = seeds->count;
    seed *samples = trw_copy(task, seeds->items, count * sizeof *samples);
    if (!samples)
        return;
    trw_sort(samples, count, sizeof *samples, compare_sizes);
    trw_map formats = {0};
    for (seed *each = samples; each < samples + count && each->bytes.size <= LARGEST_SAMPLE;
         each++) {
        editor state = {.task = task};
        trowel_listener listener = {&state, .entry = note_format, .output = keep_first};
        trowel *session;
        trw_session_open(&session, each->inputs, &(trowel_options){.threads = 1}, each->disk, NULL);
        if (session)
            trowel_describe(session, NULL, 0, &listener);
        each->edits = trw_format_text(task, "/edits/%s", each->name);
        if (has_writer(state.format) &&
            trw_map_get(&formats, trw_hash_ignoring_case(state.format)) == TRW_ABSENT)
            trowel_convert(session, each->edits, &listener);
        trowel_close(session);
        if (state.picture || state.model) {
            add_seeds(&state, seeds, *each, formats.count);
            trw_map_set(task, &formats, trw_hash_ignoring_case(state.format), 0);
        }
    }
}
