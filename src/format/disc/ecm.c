// A disc image in ECM. One that holds no file system, such as an audio track, is a single member.

#include "base/text.h"
#include "format/disc/disc.h"
#include "format/disc/ecm_layout.h"
#include "format/disc/plain_image.h"

enum { LARGEST_SHEET = 256 << 10, CHECKED_AT_ONCE = 1 << 20 };

// "Game.cue" lies beside "Game.bin.ecm", and names "Game.bin". Where that is there too, the sheet
// is its own.
static const trw_node *find_sheet(trw_task *task, const trw_node *node)
{
    const trw_node *folder = trw_node_parent(node);
    const char *plain = trw_stem(task, trw_node_name(node));
    const char *stem = trw_has_extension(plain, "bin img iso") ? trw_stem(task, plain) : plain;
    return trw_find_below(task, folder, plain)
               ? NULL
               : trw_find_below(task, folder, trw_format_text(task, "%s.cue", stem));
}

// What follows the sheet's FILE line, if it has just one; otherwise NULL.
static const char *find_tracks(trw_task *task, const trw_node *node)
{
    const trw_node *sheet = find_sheet(task, node);
    const trw_source *bytes =
        sheet && trw_node_kind(sheet) == TROWEL_FILE && trw_node_size(sheet) <= LARGEST_SHEET
            ? trw_node_bytes(task, sheet)
            : NULL;
    if (!bytes)
        return NULL;
    trw_reader text = trw_reader_load_all(task, bytes);
    const char *tracks = NULL;
    for (const char *line = trw_read_text(&text, text.size, "sheet"); *line;) {
        line += strspn(line, " \t\"\xEF\xBB\xBF");
        bool is_file = trw_same_ignoring_case(trw_format_text(task, "%.4s", line), "FILE");
        line += strcspn(line, "\r\n");
        line += strspn(line, "\r\n");
        if (is_file && tracks)
            return NULL;
        tracks = is_file ? line : tracks;
    }
    return tracks;
}

// The ECM file that a sheet belongs to, or NULL. For any other file, that file itself.
static const trw_node *find_image(trw_task *task, const trw_node *node)
{
    static const char *const extensions[] = {"bin.ecm", "img.ecm", "iso.ecm", "ecm"};
    if (!trw_has_extension(trw_node_name(node), "cue"))
        return node;
    for (size_t i = 0; i < TRW_COUNT(extensions); i++) {
        const trw_node *image = trw_find_same_stem(task, node, extensions[i]);
        if (image && find_tracks(task, image))
            return image;
    }
    return NULL;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (trw_has_extension(file->name, "cue"))
        return find_image(task, file->node) ? TRW_COMPANION : TRW_NOT_MINE;
    return trw_head_has(file, 0, "ECM", 4) ? TRW_CERTAIN : TRW_NOT_MINE;
}

// Gives the ECM file's node, or NULL on failure.
static const trw_node *read_image(trw_task *task, const trw_file *file, trw_ecm *ecm)
{
    const trw_node *image = find_image(task, file->node);
    const trw_source *stored =
        image && image != file->node ? trw_node_bytes(task, image) : file->source;
    return stored && trw_ecm_read(task, stored, ecm) ? image : NULL;
}

static bool open_ecm(trw_task *task, trw_file *file)
{
    trw_ecm ecm;
    const trw_node *image = read_image(task, file, &ecm);
    if (!image)
        return trw_fail(task, TROWEL_NOT_FOUND, "there is no ECM file beside it");
    const char *tracks = find_tracks(task, image);
    if (tracks || trw_find_layout(task, ecm.unpacked, 0))
        return trw_open_plain_image(task, file, ecm.unpacked, tracks);
    trw_entry *member =
        trw_add_member(task, file, trw_stem(task, file->name), 0, ecm.unpacked->size);
    if (member) {
        member->source = ecm.unpacked;
        member->format = &trw_format_cd_stream;
    }
    return trw_ok(task);
}

static void check(trw_task *task, const trw_file *file)
{
    trw_task scratch = trw_task_begin(task);
    trw_ecm ecm;
    bool is_whole = read_image(&scratch, file, &ecm) && !ecm.is_cut_short;
    trw_drop_notes(&scratch); // `open` has told of them
    uint8_t *piece = trw_allocate_raw(&scratch, CHECKED_AT_ONCE);
    uint32_t sum = 0;
    for (uint64_t at = 0; is_whole && piece && at < ecm.unpacked->size; at += CHECKED_AT_ONCE) {
        size_t size = (size_t)TRW_MIN(ecm.unpacked->size - at, CHECKED_AT_ONCE);
        is_whole = trw_source_read(&scratch, ecm.unpacked, at, piece, size);
        sum = is_whole ? trw_cd_checksum(sum, piece, size) : 0;
    }
    if (is_whole && sum != ecm.checksum)
        trw_set_failure(&scratch, TROWEL_BROKEN, "its checksum is wrong; the file is damaged");
    if (trw_task_join(task, &scratch) && is_whole)
        trw_disc_check(task, file);
}

static bool plain_files(trw_task *task, const trw_file *file, const trw_edits *edits,
                        trw_plain_files *files)
{
    const trw_edit *edit = edits->items[0];
    if (file->state)
        return trw_disc_plain_files(task, file, edits, files);
    return trw_append(task, files,
                      (trw_plain_file){edit->entry->name, edit->entry->source, edit->member.bytes});
}

static void claim(trw_task *task, const trw_node *owner)
{
    if (find_tracks(task, owner))
        trw_claim(owner, find_sheet(task, owner));
}

const trw_format trw_format_ecm = {
    .name = "disc-ecm",
    .title = "ECM disc image",
    .game = "any",
    .extensions = "ecm",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "Mode 1 and Form 2 sectors were tested only on our own samples",
    .probe = probe,
    .open = open_ecm,
    .describe = trw_disc_describe,
    .check = check,
    .claim_extensions = "ecm",
    .claim = claim,
    .writer = &(const trw_writer){.plain_files = plain_files},
};
