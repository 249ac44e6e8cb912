#include "job/pack/load.h"

#include "base/path.h"
#include "base/text.h"
#include "tree/open.h"

bool trw_decode_quietly(trw_task *task, const trw_node *node, trw_asset *asset)
{
    trw_note *notes = task->notes;
    size_t note_count = task->note_count;
    trw_drop_notes(task);
    bool is_decoded = trw_node_decode(task, node, asset);
    const trw_task decoding = *task;
    task->notes = notes;
    task->note_count = note_count;
    trw_copy_system_notes(task, &decoding);
    return is_decoded;
}

// ---- Models ----

typedef struct model_file {
    trw_model_file file;
    trw_pack *job;
    const char *name;
} model_file;

static const trw_source *open_beside(trw_task *task, const trw_model_file *file, const char *path)
{
    const model_file *self = (const model_file *)file;
    const char *folder = trw_format_text(task, "/%s", trw_path_folder(task, self->name));
    trw_user_file *found = trw_find_user_file(self->job, trw_path_absolute(task, folder, path) + 1);
    if (found)
        found->is_used = true;
    return found ? found->bytes : NULL;
}

static void note_image(trw_task *task, const trw_model_file *file, const char *name,
                       trw_bytes bytes)
{
    trw_pack *job = ((const model_file *)file)->job;
    uint64_t keys[] = {trw_hash_ignoring_case(name), trw_hash_ignoring_case(trw_stem(task, name)),
                       trw_hash(bytes.data, bytes.size)};
    trw_task *memory = trw_pack_lock(job);
    for (size_t i = 0; i < TRW_COUNT(keys); i++)
        trw_map_set(memory, &job->used_images, keys[i], 0);
    trw_pack_unlock(task, job);
}

// A record may speak of a later file of the same name. But 0.1 left no other sign.
static bool has_all_lods(const trw_pack *job, const trw_user_file *file)
{
    const trw_run *run = file->recorded ? &job->record.runs.items[file->recorded->run] : NULL;
    return file->stamp ? file->stamp->all_lods : run && !run->release && run->options.all_lods;
}

static bool load_model(trw_task *task, trw_pack *job, const trw_found_edit *found, trw_edit *edit,
                       trw_texture_copies *textures)
{
    trw_asset old;
    if (!trw_decode_quietly(task, found->node, &old))
        return false;
    edit->model = (trw_model_edit){.old = old.model};
    model_file file = {{found->origin, found->bytes, found->file->is_opaque,
                        has_all_lods(job, found->file), open_beside, note_image},
                       job,
                       found->file->name};
    return trw_compare_model(task, edit, &file.file,
                             textures ? textures : &(trw_texture_copies){0});
}

// ---- Pictures ----

static bool load_picture(trw_task *task, const trw_found_edit *found, trw_edit *edit)
{
    trw_asset old = {0};
    bool is_new = found->kind == TRW_EDIT_NEW_PICTURE;
    if (!is_new && !trw_decode_quietly(task, found->node, &old))
        return false;
    // Only a first frame is ever read, so an edit to any other would be lost.
    if (old.frames.count > 0 && !(found->file->stamp && found->file->stamp->is_untouched))
        return trw_fail(task, TROWEL_REFUSED,
                        "an animation cannot go back; edit the sheet that it is drawn from, and "
                        "delete this file");
    edit->picture =
        (trw_picture_edit){old.picture, .new_name = is_new ? found->file->new_name : NULL};
    for (size_t i = 0; i < found->pictures.count; i++) {
        const trw_picture_file *file = &found->pictures.items[i];
        if (file->palette >= TRW_MAX(old.picture.palette_count, 1))
            return trw_fail(task, TROWEL_REFUSED,
                            "the picture has no palette %u, and none can be added",
                            (unsigned)file->palette);
        if (!trw_compare_picture(task, &edit->picture, file))
            return false;
    }
    return edit->picture.pngs.count > 0;
}

// ---- Tiled maps ----

static bool tmx_differs(trw_task *task, trw_edit edit)
{
    trw_task attempt = trw_task_begin(task);
    bool differs = trw_hook_for(&edit)(&attempt, edit.file, &edit) && edit.patches.count > 0;
    trw_drop_notes(&attempt);
    return trw_task_join(task, &attempt) && differs;
}

static bool load_tmx(trw_task *task, const trw_found_edit *found, trw_edit *edit)
{
    edit->tmx = (trw_bytes){trw_source_load(task, found->bytes, 0, found->bytes->size),
                            (size_t)found->bytes->size};
    return trw_ok(task) && tmx_differs(task, *edit);
}

bool trw_load_edit(trw_task *task, trw_pack *job, const trw_found_edit *found, trw_edit *edit,
                   trw_texture_copies *textures)
{
    const trw_node *node = found->node;
    bool is_new = found->kind == TRW_EDIT_NEW_PICTURE;
    const trw_file *file = trw_node_open(task, is_new ? node : node->container);
    *edit = (trw_edit){
        found->kind,   file,       file && !is_new ? &file->entries.items[node->entry] : NULL,
        found->origin, job->flags, .scratch = job->scratch};
    if (!file)
        return false;
    if (found->kind == TRW_EDIT_MEMBER) {
        edit->member.bytes = found->bytes;
        return true;
    }
    if (found->kind == TRW_EDIT_TMX)
        return load_tmx(task, found, edit);
    return found->kind == TRW_EDIT_MODEL ? load_model(task, job, found, edit, textures)
                                         : load_picture(task, found, edit);
}

// ---- From the writer to the reading back ----

struct trw_kept_picture {
    trw_picture shape; // with no arrays
    bool is_indexed;
    bool is_lossy;
    const trw_source *bytes; // the palettes, and then the pixels
};

static size_t size_of_palettes(const trw_picture *picture)
{
    return (size_t)picture->palette_count * picture->palette_size * sizeof(trw_color);
}

static trw_range range_of(trw_task *task, const void *data, size_t size)
{
    return (trw_range){trw_memory_source(task, (trw_bytes){data, size}), 0, size};
}

void trw_keep_writers_work(trw_task *task, trw_pack *job, const trw_edit *edit,
                           trw_found_edit *found)
{
    bool is_picture = edit->kind == TRW_EDIT_PICTURE || edit->kind == TRW_EDIT_NEW_PICTURE;
    const trw_picture *fitted = is_picture ? edit->picture.fitted : NULL;
    if (!fitted)
        return;
    size_t count = trw_pixel_count(fitted);
    trw_range parts[] = {
        range_of(task, fitted->palettes, fitted->indices ? size_of_palettes(fitted) : 0),
        fitted->indices ? range_of(task, fitted->indices, count)
                        : range_of(task, fitted->colors, count * sizeof(trw_color))};
    struct trw_kept_picture kept = {
        {fitted->width, fitted->height, .palette_size = fitted->palette_size,
         fitted->palette_count},
        fitted->indices != NULL,
        edit->picture.is_lossy,
        trw_ok(task) ? trw_pack_keep_bytes(task, job, trw_join(task, parts, TRW_COUNT(parts)))
                     : NULL};
    found->fitted = trw_pack_keep(task, job, &kept, sizeof kept);
}

bool trw_restore_writers_work(trw_task *task, const trw_found_edit *found, trw_edit *edit)
{
    const struct trw_kept_picture *kept = found->fitted;
    if (!kept)
        return trw_ok(task);
    trw_picture *fitted = trw_copy(task, &kept->shape, sizeof kept->shape);
    uint8_t *bytes = trw_allocate_raw(task, kept->bytes->size);
    if (!fitted || !bytes ||
        !trw_source_read(task, kept->bytes, 0, bytes, (size_t)kept->bytes->size))
        return false;
    *(kept->is_indexed ? &fitted->palettes : &fitted->colors) = (trw_color *)bytes;
    fitted->indices = kept->is_indexed ? bytes + size_of_palettes(fitted) : NULL;
    edit->picture.fitted = fitted;
    edit->picture.is_lossy = kept->is_lossy;
    return true;
}
