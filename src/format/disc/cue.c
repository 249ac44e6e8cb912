// A cue sheet and the images that it names: one disc.

#include "base/path.h"
#include "base/text.h"
#include "format/disc/disc.h"
#include "format/disc/disc_relist.h"
#include "format/disc/disc_write.h"

enum { LARGEST_SHEET = 256 << 10 };

static bool load_sheet(trw_task *task, const trw_source *source, trw_cue_sheet *sheet)
{
    trw_reader text =
        trw_reader_load(task, source, 0, TRW_MIN(source->size, LARGEST_SHEET), "sheet");
    return trw_cue_sheet_read(&text, sheet);
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    // Games have sound files called .cue too, so the name counts only if the user gave it.
    bool is_named_so = trw_has_extension(file->name, "cue");
    if (is_named_so && file->is_an_input)
        return TRW_POSSIBLE;
    const char *start = trw_read_text(&file->head, file->head.size, "text");
    if (file->source->size > LARGEST_SHEET ||
        (!is_named_so && !trw_find_ignoring_case(start, "INDEX")))
        return TRW_NOT_MINE;
    trw_cue_sheet sheet;
    bool is_whole = load_sheet(task, file->source, &sheet);
    trw_clear_failure(task);
    if (is_named_so)
        return sheet.data_track || (!is_whole && sheet.files.count) ? TRW_LIKELY : TRW_NOT_MINE;
    return is_whole && sheet.data_track && trw_find_ignoring_case(start, "MODE") ? TRW_LIKELY
                                                                                 : TRW_NOT_MINE;
}

// ---- Finding the images ----

static const trw_node *file_below(trw_task *task, const trw_node *sheet, const trw_node *folder,
                                  const char *path)
{
    const trw_node *node = folder ? trw_find_below(task, folder, path) : NULL;
    return node && node != sheet && trw_node_kind(node) == TROWEL_FILE ? node : NULL;
}

// As written, or else beside the sheet. With no_links, a sheet cannot lead out of its folder
// either.
static const trw_node *find_named(trw_task *task, const trw_node *sheet, const char *name)
{
    const trw_node *folder = trw_node_parent(sheet);
    const char *path = name;
    if (!task->options->no_links) {
        if (*path == '/' || trw_path_drive_length(path))
            folder = trw_root(sheet);
        for (; folder && strncmp(path, "..", 2) == 0 && trw_is_slash(path[2]); path += 3)
            folder = trw_node_parent(folder);
    }
    const trw_node *node = file_below(task, sheet, folder, path);
    return node ? node : file_below(task, sheet, trw_node_parent(sheet), trw_base_name(name));
}

// People rename a sheet and its image, and leave the text as it was.
static const trw_node *find_renamed(trw_task *task, const trw_node *sheet)
{
    static const char *const endings[] = {".bin", ".img", ".iso", " (Track 1).bin",
                                          " (Track 01).bin"};
    const trw_node *node = NULL;
    for (size_t i = 0; i < TRW_COUNT(endings) && !node; i++) {
        const char *name =
            trw_format_text(task, "%s%s", trw_stem(task, trw_node_name(sheet)), endings[i]);
        node = file_below(task, sheet, trw_node_parent(sheet), name);
    }
    return node;
}

static void claim(trw_task *task, const trw_node *owner)
{
    const trw_source *source = trw_node_bytes(task, owner);
    trw_cue_sheet sheet;
    if (!source || !load_sheet(task, source, &sheet) || !sheet.data_track)
        return;
    for (size_t i = 0; i < sheet.files.count; i++) {
        const trw_node *part = find_named(task, owner, sheet.files.items[i].name);
        trw_claim(owner, part || i != sheet.data_track->file ? part : find_renamed(task, owner));
    }
}

// ---- Opening ----

// An image that is opened only when it is read: there may be 99, each packed in a zip.
typedef struct lazy_image {
    trw_source source;
    const trw_node *node;
} lazy_image;

static bool read_lazily(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                        size_t size)
{
    trw_task scratch = trw_task_begin(task);
    const trw_source *bytes = trw_node_bytes(&scratch, ((const lazy_image *)source)->node);
    bool is_read = bytes && trw_source_read(&scratch, bytes, offset, out, size);
    return trw_task_join(task, &scratch) && is_read;
}

static trw_disc_image find_other_image(trw_task *task, const trw_node *sheet, const char *name)
{
    const trw_node *node = find_named(task, sheet, name);
    lazy_image lazy = {{node ? trw_node_size(node) : 0, .read = read_lazily}, node};
    return (trw_disc_image){node, node ? trw_copy(task, &lazy, sizeof lazy) : NULL};
}

static const trw_node *find_data_image(trw_task *task, const trw_node *sheet, const char *name)
{
    const trw_node *image = find_named(task, sheet, name);
    if (!image && (image = find_renamed(task, sheet)) != NULL)
        trw_warn(task, "%.200s is not there, so %s is used", name, trw_node_name(image));
    if (!image)
        trw_set_failure(task, TROWEL_NOT_FOUND, "its image, %.200s, is not there; %s", name,
                        trw_printable(task, name) == name
                            ? "put it beside the sheet"
                            : "the sheet is not UTF-8, so open it in a text editor, check that "
                              "name, and save it as UTF-8");
    return image;
}

static bool open_sheet(trw_task *task, trw_file *file)
{
    trw_cue_sheet *sheet = trw_new(task, trw_cue_sheet, 1);
    if (!sheet || !load_sheet(task, file->source, sheet))
        return false;
    if (sheet->tracks.count == 0)
        return trw_fail(task, TROWEL_BROKEN,
                        "there is no FILE line with a TRACK after it; a cue sheet is plain text, "
                        "in ASCII or UTF-8");
    trw_disc_image *images = trw_new(task, trw_disc_image, sheet->files.count);
    if (!images || !trw_require_data_track(task, sheet))
        return false;
    size_t data = sheet->data_track->file;
    const trw_node *image = find_data_image(task, file->node, sheet->files.items[data].name);
    if (!image)
        return !trw_node_is_input(file->node) && trw_warn_and_continue(task);
    for (size_t i = 0; i < sheet->files.count; i++)
        images[i] = i == data ? (trw_disc_image){image, trw_node_bytes(task, image)}
                              : find_other_image(task, file->node, sheet->files.items[i].name);
    const trw_track_table *tracks = trw_ok(task) ? trw_find_tracks(task, sheet, images) : NULL;
    return tracks ? trw_disc_open(task, file, tracks)
                  : trw_prefix_failure(task, "%s", trw_node_name(image));
}

// ---- Writing ----

// NULL if it does not lie below the folder.
static const char *path_below(trw_task *task, const trw_node *folder, const trw_node *node)
{
    const char *path = trw_node_name(node);
    for (node = trw_node_parent(node); node && node != folder; node = trw_node_parent(node))
        path = trw_format_text(task, "%s/%s", trw_node_name(node), path);
    return node ? path : NULL;
}

static bool lies_in_rebuilt_container(trw_task *task, const trw_node *node)
{
    do
        node = trw_node_parent(node);
    while (node && trw_node_kind(node) != TROWEL_FILE);
    const trw_format *format = node ? trw_node_format(task, node) : NULL;
    return format && format->writer && format->writer->rebuild;
}

// In the mod, an image from outside the sheet's folder lies beside the sheet.
static const char *name_in_mod(trw_task *task, const trw_node *sheet, const trw_node *image,
                               const char *written)
{
    const char *path = path_below(task, trw_node_parent(sheet), image);
    if (!path && lies_in_rebuilt_container(task, sheet))
        return written;
    path = path ? path : trw_node_name(image);
    // A node's name is made safe, and the file on disk may still be spelt as in the sheet.
    const char *name = trw_base_name(written);
    if (strcmp(trw_file_name(task, name), trw_node_name(image)) != 0)
        return path;
    return trw_format_text(task, "%.*s%s", (int)(trw_base_name(path) - path), path, name);
}

static bool changes_a_member(trw_task *task, const trw_edits *edits)
{
    for (size_t i = 0; i < edits->count; i++) {
        if (!trw_keeps_member(task, edits->items[i]))
            return true;
    }
    return false;
}

// The mod's sheet must lead to the mod's own images. A patch is applied where they lie already.
static void rename_images(trw_task *task, const trw_file *file, trw_patches *patches)
{
    const trw_track_table *tracks = ((const trw_disc *)file->state)->tracks;
    for (size_t i = 0; i < tracks->sheet->files.count; i++) {
        const trw_cue_file *line = &tracks->sheet->files.items[i];
        const trw_node *image = tracks->images[i].node;
        const char *name = image ? name_in_mod(task, file->node, image, line->name) : line->name;
        if (strcmp(name, line->name) != 0)
            trw_append(task, patches,
                       trw_cue_patch(task, line->span, trw_format_text(task, "\"%s\"", name)));
    }
}

static bool store(trw_task *task, const trw_file *file, trw_edit *edit, trw_disc_changes *changes,
                  bool is_changed)
{
    const trw_track_table *tracks = ((const trw_disc *)file->state)->tracks;
    for (size_t i = 0; i < tracks->sheet->files.count; i++)
        trw_splice_patches(task, edit, tracks->images[i].node, &changes->of_images[i]);
    if (is_changed && !(edit->flags & TROWEL_PATCH))
        rename_images(task, file, &changes->of_sheet);
    return trw_splice_patches(task, edit, file->node, &changes->of_sheet);
}

static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    trw_disc_changes changes;
    return trw_disc_write(task, file, edits, &changes) &&
           store(task, file, edits->items[0], &changes, changes_a_member(task, edits));
}

static bool relist(trw_task *task, const trw_file *file, trw_edit *edit,
                   const trw_relisting *change)
{
    if (!file->state)
        return trw_fail(task, TROWEL_REFUSED, "its image is not there");
    trw_disc_changes changes;
    return trw_disc_relist(task, file, edit, change, &changes) &&
           store(task, file, edit, &changes, true);
}

const trw_format trw_format_cue = {
    .name = "disc-cue",
    .title = "Cue sheet, with its disc image",
    .game = "any",
    .extensions = "cue",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .probe = probe,
    .open = open_sheet,
    .describe = trw_disc_describe,
    .check = trw_disc_check,
    .claim_extensions = "cue",
    .claim = claim,
    .writer = &(const trw_writer){.rebuild = rebuild, .relist = relist},
};
