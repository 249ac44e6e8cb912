// The archive and objects of a level lie in folders of fixed names, somewhere above it.

#include <inttypes.h>

#include "format/lemmings/level_files.h"
#include "tree/node.h"

// In the order in which they are tried. The last two of each are the converter's and the user's.
static const char *const archive_folders[] = {
    "custom_texture_archives", "standard_texture_archives", "texture_archives", ".", NULL};
static const char *const object_folders[] = {"standard_graphical_objects", "graphical_objects", ".",
                                             NULL};
static const char *const own_object_folders[] = {"custom_graphical_objects", NULL};

// The state of the open file, which is shared with all the other levels that use it. Its format
// goes by name, since an archive's descriptor in turn names the level's.
static const void *open_companion(trw_task *task, const trw_node *level, const char *const *folders,
                                  const char *name, const char *format, const char *folder)
{
    const trw_node *node = NULL;
    for (; *folders && !node; folders++)
        node = trw_find_nearby(task, level, trw_format_text(task, "%s/%s", *folders, name));
    const trw_format *found = node ? trw_node_format(task, node) : NULL;
    if (!node)
        trw_set_failure(task, TROWEL_NOT_FOUND,
                        "%s/%s was not found above the level; --with PATH says where else to look",
                        folder, name);
    else if (!found || strcmp(found->name, format) != 0)
        trw_set_failure(task, TROWEL_BROKEN, "%s is not a %s file", name, format);
    if (!trw_ok(task))
        return NULL;
    const trw_file *file = trw_node_open(task, node);
    trw_prefix_failure(task, "%s", name);
    return file ? file->state : NULL;
}

static const trw_lemmings_textures *find_archive(trw_task *task, const trw_node *node,
                                                 const char *name)
{
    if (strpbrk(name, "/\\") || strstr(name, ".."))
        trw_set_failure(task, TROWEL_BROKEN, "the archive's name, \"%s\", leads out of its folder",
                        name);
    const trw_lemmings_textures *archive =
        open_companion(task, node, archive_folders, trw_format_text(task, "%s.lta", name),
                       "lemmings-archive", "standard_texture_archives");
    trw_prefix_failure(task, "only the thumbnail shows all the terrain");
    trw_warn_and_continue(task);
    return archive;
}

static bool take_texture(trw_task *task, const trw_lemmings_textures *set, const char *holder,
                         trw_level_piece *piece)
{
    trw_texels *texels = &piece->piece.texture;
    uint32_t number = piece->texture & ~TRW_IS_OWN;
    int colors = texels->has_nibbles ? 16 : 256;
    uint32_t count = texels->has_nibbles ? set->count_16 : set->count_256;
    if (number >= count)
        return trw_fail(task, TROWEL_BROKEN,
                        "%d-colour texture %" PRIu32 " is past the %" PRIu32 " in %s", colors,
                        number, count, holder);
    *texels = set->records[(texels->has_nibbles ? 0 : (size_t)set->count_16) + number].texels;
    return texels->data ||
           trw_fail(task, TROWEL_BROKEN, "%d-colour texture %" PRIu32 " in %s is damaged", colors,
                    number, holder);
}

bool trw_find_textures(trw_task *task, const trw_node *node, trw_level *level)
{
    for (size_t i = 0; i < level->piece_count && trw_ok(task); i++) {
        trw_level_piece *piece = &level->pieces[i];
        if (piece->is_solid)
            continue;
        bool is_embedded = piece->texture & TRW_IS_OWN;
        if (!is_embedded && !level->archive && !level->lacks_archive) {
            level->archive = find_archive(task, node, level->archive_name);
            level->lacks_archive = !level->archive;
        }
        const trw_lemmings_textures *set = is_embedded ? &level->embedded : level->archive;
        if (set &&
            !take_texture(task, set, is_embedded ? "the level" : level->archive_name, piece)) {
            trw_prefix_failure(task, "piece %zu is left out", i);
            trw_report_and_continue(task);
        }
    }
    return trw_ok(task);
}

const trw_level_object *trw_find_object(trw_task *task, const trw_node *node, trw_object_kind kind,
                                        uint32_t link)
{
    const char *name = trw_format_text(task, "%s_%" PRIu32 ".lgo", trw_object_kind_names[kind],
                                       link & ~TRW_IS_OWN);
    const char *const *folders = link & TRW_IS_OWN ? own_object_folders : object_folders;
    const trw_level_object *object =
        open_companion(task, node, folders, name, "lemmings-object", folders[0]);
    if (object && (object->still_frame >= object->frame_count ||
                   !object->frames[object->still_frame].texels.data)) {
        trw_set_failure(task, TROWEL_BROKEN, "%s lacks its still frame, %" PRIu32, name,
                        object->still_frame);
        object = NULL;
    }
    trw_prefix_failure(task, "an object is left out");
    trw_warn_and_continue(task);
    return object;
}
