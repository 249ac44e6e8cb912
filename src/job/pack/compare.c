#include "job/pack/compare.h"

#include <stdlib.h>

#include "base/text.h"
#include "exchange/glb_in.h"
#include "exchange/png_in.h"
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

// Exporters may drop an alpha channel that the material does not show.
static void restore_dropped_alpha(const trw_picture *old, trw_picture *copy)
{
    if (old->indices || copy->indices || !trw_same_size(old, copy))
        return;
    for (size_t i = 0; i < trw_pixel_count(copy); i++) {
        if (copy->colors[i].alpha != 255)
            return;
    }
    for (size_t i = 0; i < trw_pixel_count(copy); i++) {
        trw_color was = old->colors[i];
        trw_color *now = &copy->colors[i];
        bool was_a_hole = !(was.red | was.green | was.blue | was.alpha);
        if (!was_a_hole || !(now->red | now->green | now->blue))
            now->alpha = was.alpha;
    }
}

static void examine_picture(trw_suspect *suspect, const trw_node *node, trw_edited_png repaint,
                            bool shows_alpha)
{
    trw_task *task = suspect->task;
    trw_asset old;
    if (!decode_quietly(task, node, &old))
        return;
    if (repaint.palette >= TRW_MAX(old.picture.palette_count, 1)) {
        suspect->is_matched = false;
        return;
    }
    if (!shows_alpha && !suspect->is_opaque)
        restore_dropped_alpha(&old.picture, &repaint.picture);
    repaint.is_opaque = suspect->is_opaque;
    repaint.shows_hidden = trw_keeps_hidden_colors(&old.picture, &repaint.picture);
    trw_edit *edit =
        trw_is_png_edited(&old.picture, &repaint) ? add_asset_edit(suspect, node, &old) : NULL;
    if (edit)
        trw_append(task, &edit->picture.pngs, repaint);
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
    trw_edited_png repaint = {.origin = suspect->file};
    trw_bytes png = trw_disk_load(task, suspect->file);
    trw_edit *edit = trw_png_read(task, png, &repaint.picture) ? add_edit(suspect, folder) : NULL;
    if (edit) {
        edit->file = trw_node_open(task, folder);
        edit->kind = TRW_EDIT_NEW_PICTURE;
        edit->picture = (trw_picture_edit){.new_name = name};
        trw_append(task, &edit->picture.pngs, repaint);
    }
}

static void examine_png(trw_suspect *suspect, const trw_node *parent, const char *stem)
{
    trw_task *task = suspect->task;
    trw_edited_png repaint = {.origin = suspect->file};
    const trw_node *node = picture_named(task, suspect->session, parent, stem, &repaint.palette);
    suspect->is_matched = node != NULL;
    if (!node && parent)
        examine_new_picture(suspect, parent, stem);
    else if (node && trw_png_read(task, trw_disk_load(task, suspect->file), &repaint.picture))
        examine_picture(suspect, node, repaint, true);
}

// ---- Models ----

static void invert_green(trw_picture *picture)
{
    trw_color *colors = picture->indices ? picture->palettes : picture->colors;
    size_t count = picture->indices ? picture->palette_size : trw_pixel_count(picture);
    for (size_t i = 0; i < count; i++)
        colors[i].green ^= 255;
}

static void examine_texture(trw_suspect *suspect, const trw_texture *old, const trw_texture *copy,
                            bool shows_alpha)
{
    trw_task *task = suspect->task;
    trw_edited_png repaint = {.origin = suspect->file};
    if (!trw_is_png(copy->png)) {
        trw_warn(task, "the image \"%s\" is not a PNG inside the GLB, and is left out", copy->name);
    } else if (trw_png_read(task, copy->png, &repaint.picture)) {
        if (old->inverts_green)
            invert_green(&repaint.picture);
        examine_picture(suspect, old->picture, repaint, shows_alpha);
    }
    trw_prefix_failure(task, "the image \"%s\"", copy->name);
}

// Editors rename images freely, so each is known by the material that shows it.
static void examine_textures(trw_suspect *suspect, const trw_model *old, const trw_model *edited)
{
    trw_task *task = suspect->task;
    const uint32_t *materials = trw_match_materials(task, old, edited);
    trw_map seen = {0};
    for (size_t i = 0; materials && i < edited->materials.count; i++) {
        if (materials[i] == TRW_NONE)
            continue;
        const trw_material *was = &old->materials.items[materials[i]];
        const trw_material *now = &edited->materials.items[i];
        const uint32_t slots[][2] = {{was->color_texture, now->color_texture},
                                     {was->normal_texture, now->normal_texture},
                                     {was->occlusion_texture, now->occlusion_texture}};
        for (size_t k = 0; k < TRW_COUNT(slots) && trw_ok(task); k++) {
            if (slots[k][0] == TRW_NONE || slots[k][1] == TRW_NONE)
                continue;
            const trw_texture *texture = &old->textures.items[slots[k][0]];
            const trw_texture *copy = &edited->textures.items[slots[k][1]];
            const uint64_t key[] = {slots[k][0], (uintptr_t)copy->png.data};
            size_t count = seen.count;
            if (texture->picture &&
                trw_map_add(task, &seen, trw_hash(key, sizeof key), count) == count)
                examine_texture(suspect, texture, copy, k == 0 && was->blend != TRW_BLEND_OPAQUE);
        }
    }
}

static void examine_model(trw_suspect *suspect, const trw_node *node)
{
    trw_task *task = suspect->task;
    trw_model edited;
    trw_model fitted;
    trw_asset old;
    if (!trw_glb_read(task, trw_disk_load(task, suspect->file), &edited) ||
        !decode_quietly(task, node, &old))
        return;
    trw_mesh_change *changes = trw_new(task, trw_mesh_change, old.model.meshes.count);
    if (!changes || !trw_fit_model(task, &old.model, &edited, &fitted, changes))
        return;
    unsigned what = 0;
    for (size_t i = 0; i < old.model.meshes.count; i++)
        what |= changes[i].what;
    trw_edit *edit = what ? add_asset_edit(suspect, node, &old) : NULL;
    if (edit) {
        edit->model.fitted = fitted;
        edit->model.changes = changes;
    }
    examine_textures(suspect, &old.model, &edited);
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
    } else if (trw_has_extension(name, "glb")) {
        const trw_node *model =
            asset_named(task, suspect->session, parent, trw_stem(task, name), TROWEL_MODEL);
        suspect->is_matched = model != NULL;
        if (model)
            examine_model(suspect, model);
    }
}
