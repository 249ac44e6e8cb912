// Disc images that are nothing but sectors, and what all kinds of disc say of themselves.

#include "format/disc/disc.h"

#include <inttypes.h>

#include "base/text.h"
#include "format/disc/disc_relist.h"
#include "format/disc/disc_write.h"

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (trw_find_layout(task, file->source, 0))
        return TRW_CERTAIN;
    // So that a named image that is cut short is told as such, and not as one with nothing in it.
    bool is_too_short = file->source->size < (TRW_FIRST_DESCRIPTOR + 1) * TRW_CD_DATA_SIZE;
    return file->is_an_input && is_too_short && trw_has_extension(file->name, "iso") ? TRW_POSSIBLE
                                                                                     : TRW_NOT_MINE;
}

static bool open_image(trw_task *task, trw_file *file)
{
    trw_disc_image image = {file->node, file->source};
    return trw_disc_open(task, file, trw_find_tracks(task, NULL, &image));
}

// SYSTEM.CNF has a line such as "BOOT2 = cdrom0:\SLUS_123.45;1".
static void describe_boot_file(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_node *node = trw_find_below(task, file->node, "SYSTEM.CNF");
    if (!node || trw_node_kind(node) != TROWEL_FILE || trw_node_size(node) > TRW_CD_DATA_SIZE)
        return;
    const trw_source *source = trw_node_bytes(task, node);
    if (!source)
        return;
    trw_reader reader = trw_reader_load_all(task, source);
    const char *line = trw_find_ignoring_case(trw_read_text(&reader, reader.size, "text"), "BOOT");
    const char *path = line ? strchr(line, ':') : NULL;
    if (!path)
        return;
    path = trw_format_text(task, "%.*s", (int)strcspn(path + 1, "; \t\r\n"), path + 1);
    trw_add_fact(task, facts, "console", line[4] == '2' ? "PlayStation 2" : "PlayStation");
    trw_add_fact(task, facts, "boots", "%s", trw_base_name(path));
}

void trw_disc_describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_disc *disc = file->state;
    if (!disc)
        return;
    const trw_data_track *track = &disc->tracks->first;
    const trw_node *image = disc->tracks->images[disc->tracks->first_image].node;
    if (image != file->node)
        trw_add_fact(task, facts, "image", "%s", trw_node_name(image));
    trw_add_fact(task, facts, "sectors", "%" PRIu64 " of %s", track->sector_count,
                 track->layout->name);
    for (size_t i = 0; i < disc->layer_count; i++) {
        if (*disc->layers[i].name)
            trw_add_fact(task, facts, "volume", "%s", disc->layers[i].name);
    }
    if (*disc->layers[0].system)
        trw_add_fact(task, facts, "system", "%s", disc->layers[0].system);
    if (disc->layer_count > 1)
        trw_add_fact(task, facts, "second layer", "from sector %" PRIu64, disc->layers[1].base);
    describe_boot_file(task, file, facts);
    for (size_t i = 0; i < disc->unowned.count; i++) {
        trw_sector_run run = disc->unowned.items[i];
        trw_add_fact(task, facts, "unowned", "sectors %" PRIu64 " to %" PRIu64, run.first,
                     run.first + run.count - 1);
    }
}

void trw_disc_check(trw_task *task, const trw_file *file)
{
    const trw_disc *disc = file->state;
    if (disc)
        trw_track_check(task, &disc->tracks->first);
}

static bool rebuild(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    trw_disc_changes changes;
    return trw_disc_write(task, file, edits, &changes) &&
           trw_splice_patches(task, edits->items[0], file->node, changes.of_images);
}

static bool relist(trw_task *task, const trw_file *file, trw_edit *edit,
                   const trw_relisting *change)
{
    trw_disc_changes changes;
    return trw_disc_relist(task, file, edit, change, &changes) &&
           trw_splice_patches(task, edit, file->node, changes.of_images);
}

const trw_format trw_format_iso = {
    .name = "disc-iso",
    .title = "ISO 9660 disc image, plain or with raw sectors",
    .game = "any",
    .extensions = "iso bin img mdf",
    .evidence = TRW_EVIDENCE_OTHER_TOOLS,
    .caveat = "no whole retail disc, and no real disc with two layers",
    .probe = probe,
    .open = open_image,
    .describe = trw_disc_describe,
    .check = trw_disc_check,
    .writer = &(const trw_writer){.rebuild = rebuild, .relist = relist},
};
