// A cue sheet and the images that it names: one disc.

#include "base/text.h"
#include "format/disc/cue_sheet.h"
#include "format/disc/iso9660.h"
#include "tree/edit.h"
#include "tree/node.h"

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
        return sheet.data_file || (!is_whole && sheet.files.count) ? TRW_LIKELY : TRW_NOT_MINE;
    return is_whole && sheet.data_file && trw_find_ignoring_case(start, "MODE") ? TRW_LIKELY
                                                                                : TRW_NOT_MINE;
}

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
        if (*path == '/')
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

static bool open_track(trw_task *task, const trw_source *image, const trw_cue_sheet *sheet,
                       trw_track *track)
{
    // Some sheets count a gap that the image does not hold.
    uint64_t first = trw_find_layout(task, image, sheet->first_sector) ? sheet->first_sector : 0;
    if (!trw_track_open(task, image, first, track))
        return false;
    if (sheet->end_sector > first)
        track->sector_count = TRW_MIN(track->sector_count, sheet->end_sector - first);
    return true;
}

static bool open_sheet(trw_task *task, trw_file *file)
{
    trw_cue_sheet sheet;
    if (!load_sheet(task, file->source, &sheet))
        return false;
    if (sheet.track_count == 0)
        return trw_fail(task, TROWEL_BROKEN,
                        "there is no FILE line with a TRACK after it; a cue sheet is plain text, "
                        "in ASCII or UTF-8");
    if (!sheet.data_file)
        return trw_fail(task, TROWEL_UNSUPPORTED, "every track is audio, so there are no files");

    const trw_node *image = find_named(task, file->node, sheet.data_file);
    if (!image && (image = find_renamed(task, file->node)) != NULL)
        trw_warn(task, "%.200s is not there, so %s is used", sheet.data_file, trw_node_name(image));
    if (!image) {
        trw_set_failure(task, TROWEL_NOT_FOUND,
                        "its image, %.200s, is not there; put it beside the sheet",
                        sheet.data_file);
        return !trw_node_is_input(file->node) && trw_warn_and_continue(task);
    }
    const trw_source *bytes = trw_node_bytes(task, image);
    trw_track track;
    if (bytes && open_track(task, bytes, &sheet, &track))
        return trw_disc_open(task, file, image, &track);
    return trw_prefix_failure(task, "%s", trw_node_name(image));
}

static void claim(trw_task *task, const trw_node *owner)
{
    const trw_source *source = trw_node_bytes(task, owner);
    trw_cue_sheet sheet;
    if (!source || !load_sheet(task, source, &sheet) || !sheet.data_file)
        return;
    for (size_t i = 0; i < sheet.files.count; i++) {
        const trw_node *part = find_named(task, owner, sheet.files.items[i]);
        bool is_data = sheet.files.items[i] == sheet.data_file;
        trw_claim(owner, part || !is_data ? part : find_renamed(task, owner));
    }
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
    .writer = &(const trw_writer){.rebuild = trw_disc_rebuild},
};
