#include "job/pack/compare.h"

#include <stdlib.h>

#include "base/text.h"
#include "job/pack/model.h"
#include "tree/open.h"
#include "tree/path.h"

// ---- From a file's name to its node ----

static const trw_node *top_named(const trowel *session, const char *name)
{
    size_t at = trw_map_get(&session->disk_input_by_name, trw_hash_ignoring_case(name));
    return at == TRW_ABSENT ? NULL : session->disk_inputs.items[at].node;
}

// A miss is no failure, but a container that cannot be opened is.
static const trw_node *child_named(trw_task *task, const trowel *session, const trw_node *parent,
                                   const char *name)
{
    if (!parent)
        return top_named(session, name);
    const trw_node *child = trw_is_asset(parent) ? NULL : trw_follow_path(task, parent, name);
    if (task->status == TROWEL_NOT_FOUND)
        trw_clear_failure(task);
    return child;
}

// Output names end in tildes where they would collide.
static const trw_node *child_for_output(trw_task *task, const trowel *session,
                                        const trw_node *parent, const char *name)
{
    const trw_node *child = child_named(task, session, parent, name);
    for (int length = (int)strlen(name); !child && length > 1 && name[length - 1] == '~';)
        child = child_named(task, session, parent, trw_format_text(task, "%.*s", --length, name));
    return child;
}

// Follows the folders of *name as far as they lead, and leaves the rest there.
static const trw_node *follow_folders(trw_task *task, const trowel *session, const char **name)
{
    const trw_node *node = NULL;
    for (const char *slash; (slash = strchr(*name, '/')) != NULL; *name = slash + 1) {
        const char *part = trw_format_text(task, "%.*s", (int)(slash - *name), *name);
        const trw_node *child = child_for_output(task, session, node, part);
        if (!child)
            break;
        node = child;
    }
    return node;
}

static const trw_node *asset_named(trw_task *task, const trowel *session, const trw_node *parent,
                                   const char *stem, trowel_kind kind)
{
    const trw_node *node = child_for_output(task, session, parent, stem);
    if (node && node->kind == TROWEL_FILE)
        node = trw_node_recognise(task, node) && trw_node_open(task, node) ? trw_only_asset(node)
                                                                           : NULL;
    return node && node->kind == kind ? node : NULL;
}

// "FONT.TIM.palette2" is palette 2 of FONT.TIM.
static const trw_node *picture_named(trw_task *task, const trowel *session, const trw_node *parent,
                                     const char *stem, uint32_t *palette)
{
    const trw_node *node = asset_named(task, session, parent, stem, TROWEL_PICTURE);
    if (node || !trw_glob_matches("palette[0-9]*", trw_extension(stem)))
        return node;
    char *end;
    unsigned long number = strtoul(trw_extension(stem) + strlen("palette"), &end, 10);
    *palette = (uint32_t)TRW_MIN(number, UINT32_MAX);
    return *end ? NULL : asset_named(task, session, parent, trw_stem(task, stem), TROWEL_PICTURE);
}

// ---- Comparing ----

static trw_edit *add_edit(trw_suspect *suspect, const trw_node *node)
{
    trw_pending *added = trw_push(suspect->task, &suspect->edits);
    if (added)
        *added = (trw_pending){suspect->task, {.origin = suspect->file}, suspect->session, node};
    return added ? &added->edit : NULL;
}

static trw_edit *add_asset_edit(trw_suspect *suspect, const trw_node *node, const trw_asset *old)
{
    const trw_file *file = trw_node_open(suspect->task, node->container);
    trw_edit *edit = file ? add_edit(suspect, node) : NULL;
    if (edit) {
        edit->file = file;
        edit->entry = &file->entries.items[node->entry];
        edit->kind = old->kind == TROWEL_MODEL ? TRW_EDIT_MODEL : TRW_EDIT_PICTURE;
        if (old->kind == TROWEL_MODEL)
            edit->model.old = old->model;
        else
            edit->picture = (trw_picture_edit){.old = old->picture};
    }
    return edit;
}

static void examine_member(trw_suspect *suspect, const trw_node *node)
{
    trw_task *task = suspect->task;
    const trw_source *old = trw_node_bytes(task, node);
    const trw_source *changed = trw_disk_open(task, suspect->file);
    trw_edit *edit =
        old && changed && !trw_same_bytes(task, old, changed) ? add_edit(suspect, node) : NULL;
    if (edit)
        edit->member.bytes = changed;
}

// The warnings of decoding are left out: `convert` gave them already.
static bool decode_quietly(trw_task *task, const trw_node *node, trw_asset *asset)
{
    trw_note *notes = task->notes;
    size_t note_count = task->note_count;
    task->notes = NULL;
    bool is_decoded = trw_node_decode(task, node, asset);
    const trw_task decoding = *task;
    task->notes = notes;
    task->note_count = note_count;
    trw_copy_system_notes(task, &decoding);
    return is_decoded;
}

static void examine_picture(trw_suspect *suspect, const trw_node *node,
                            const trw_picture_file *file)
{
    trw_task *task = suspect->task;
    trw_asset old;
    if (!file->bytes || !decode_quietly(task, node, &old))
        return;
    if (file->palette >= TRW_MAX(old.picture.palette_count, 1)) {
        suspect->is_matched = false;
        return;
    }
    trw_picture_edit found = {.old = old.picture};
    trw_edit *edit = trw_compare_picture(task, &found, file) && found.pngs.count
                         ? add_asset_edit(suspect, node, &old)
                         : NULL;
    if (edit)
        edit->picture = found;
}

static void examine_new_picture(trw_suspect *suspect, const trw_node *folder, const char *name)
{
    trw_task *task = suspect->task;
    for (; !folder->disk_name && folder->kind == TROWEL_FOLDER; folder = folder->parent)
        name = trw_format_text(task, "%s/%s", folder->name, name);
    const trw_format *format = folder->format;
    if (!format || !format->writer || !format->writer->new_picture)
        return;
    suspect->is_matched = true;
    trw_picture_file png = {suspect->file, .bytes = trw_disk_open(task, suspect->file)};
    trw_edit *edit = png.bytes ? add_edit(suspect, folder) : NULL;
    if (edit) {
        edit->file = trw_node_open(task, folder);
        edit->kind = TRW_EDIT_NEW_PICTURE;
        edit->picture = (trw_picture_edit){.new_name = name};
        if (!trw_compare_picture(task, &edit->picture, &png))
            suspect->edits.count--;
    }
}

static void examine_png(trw_suspect *suspect, const trw_node *parent, const char *stem)
{
    trw_task *task = suspect->task;
    trw_picture_file png = {suspect->file, .is_opaque = suspect->is_opaque};
    const trw_node *node = picture_named(task, suspect->session, parent, stem, &png.palette);
    suspect->is_matched = node != NULL;
    if (!node && parent)
        examine_new_picture(suspect, parent, stem);
    else if (node && (png.bytes = trw_disk_open(task, suspect->file)))
        examine_picture(suspect, node, &png);
}

// ---- Models ----

static const trw_source *open_beside(trw_task *task, const trw_model_file *file, const char *path)
{
    int folder = (int)(trw_base_name(file->origin) - file->origin);
    path = trw_format_text(task, "%.*s%s", folder, file->origin, path);
    return trw_disk_look(task, path).kind == TRW_DISK_FILE ? trw_disk_open(task, path) : NULL;
}

static void examine_model(trw_suspect *suspect, const trw_node *node)
{
    trw_task *task = suspect->task;
    trw_model_file file = {suspect->file, trw_disk_open(task, suspect->file), suspect->is_opaque,
                           open_beside};
    trw_asset old;
    trw_texture_copies textures = {0};
    trw_edit *edit =
        file.bytes && decode_quietly(task, node, &old) ? add_asset_edit(suspect, node, &old) : NULL;
    if (edit && !trw_compare_model(task, edit, &file, &textures))
        suspect->edits.count--;
    for (size_t i = 0; i < textures.count && trw_ok(task); i++)
        examine_picture(suspect, textures.items[i].picture, &textures.items[i].file);
}

void trw_examine_suspect(trw_suspect *suspect)
{
    trw_task *task = suspect->task;
    const char *name = suspect->name;
    const trw_node *parent = follow_folders(task, suspect->session, &name);
    if (!parent && strchr(name, '/'))
        return;
    const trw_node *member =
        suspect->is_recorded ? NULL : child_named(task, suspect->session, parent, name);
    if (member && member->kind == TROWEL_FILE) {
        suspect->is_matched = true;
        examine_member(suspect, member);
    } else if (trw_has_extension(name, "png")) {
        examine_png(suspect, parent, trw_stem(task, name));
    } else if (trw_has_extension(name, "glb gltf")) {
        const trw_node *model =
            asset_named(task, suspect->session, parent, trw_stem(task, name), TROWEL_MODEL);
        suspect->is_matched = model != NULL;
        if (model)
            examine_model(suspect, model);
    }
}
