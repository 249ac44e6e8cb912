// Sectors behind a header of any kind, such as the first track's pregap.

#include "format/disc/headed_image.h"

#include "base/text.h"
#include "format/disc/disc.h"
#include "format/disc/plain_image.h"

enum {
    SEARCHED_SIZE = 512 << 10, // the pregap and 16 sectors, with subchannel data, take 397 KiB
    ROOT_SECTOR_AT = 158,
    RECORD_SECTOR_AT = 2,
};

static const char primary[] = "\1CD001\1";

// Where each layout has a sector's data.
static const struct {
    uint32_t step, skip;
} layouts[] = {{2048, 0}, {2352, 24}, {2352, 16}, {2336, 8}, {2448, 24}, {2448, 16}};

// A descriptor by itself proves little: a console's RAM holds one. The root that it points to must
// point to itself, and a raw sector must have the layout's mode.
static bool is_disc_at(trw_task *task, const trw_source *image, const uint8_t *descriptor,
                       uint64_t start, uint32_t step, uint32_t skip)
{
    if (skip >= TRW_CD_HEADER_SIZE &&
        (descriptor - skip)[TRW_CD_HEADER_SIZE - 1] != (skip == TRW_CD_HEADER_SIZE ? 1 : 2))
        return false;
    uint32_t root = trw_le32(descriptor + ROOT_SECTOR_AT);
    uint64_t at = start + (uint64_t)root * step + skip + RECORD_SECTOR_AT;
    uint8_t own[4];
    return root > TRW_FIRST_DESCRIPTOR && trw_fits(at, sizeof own, image->size) &&
           trw_source_read(task, image, at, own, sizeof own) && trw_le32(own) == root;
}

uint64_t trw_find_header(trw_task *task, const trw_source *image)
{
    size_t size = (size_t)TRW_MIN(image->size, SEARCHED_SIZE);
    const uint8_t *head = trw_source_load(task, image, 0, size);
    for (size_t at = 0; head && at + TRW_CD_DATA_SIZE <= size; at++) {
        if (head[at + 1] != 'C' || memcmp(head + at, primary, sizeof primary - 1) != 0)
            continue;
        for (size_t i = 0; i < TRW_COUNT(layouts); i++) {
            size_t before = TRW_FIRST_DESCRIPTOR * layouts[i].step + layouts[i].skip;
            if (at >= before &&
                is_disc_at(task, image, head + at, at - before, layouts[i].step, layouts[i].skip))
                return at - before;
        }
    }
    return 0;
}

// Games are full of files called .bin, none of which is such an image.
static bool lies_on_a_disc(trw_task *task, const trw_node *node)
{
    do
        node = trw_node_parent(node);
    while (node && trw_node_kind(node) != TROWEL_FILE);
    const trw_format *format = node ? trw_node_format(task, node) : NULL;
    return format && strncmp(format->name, "disc-", 5) == 0;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (!trw_has_extension(file->name, "iso bin img mdf nrg cdi raw") ||
        lies_on_a_disc(task, file->node))
        return TRW_NOT_MINE;
    return !trw_find_layout(task, file->source, 0) && trw_find_header(task, file->source)
               ? TRW_LIKELY
               : TRW_NOT_MINE;
}

static bool open_image(trw_task *task, trw_file *file)
{
    return trw_open_stored_sectors(task, file, file->source, trw_find_header(task, file->source));
}

const trw_format trw_format_headed_image = {
    .name = "disc-headed",
    .title = "Disc image behind a header or a pregap",
    .game = "any",
    .extensions = "iso bin img mdf nrg cdi raw",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .caveat = "tested only on our own samples",
    .probe = probe,
    .open = open_image,
    .describe = trw_disc_describe,
    .check = trw_disc_check,
    .writer = &trw_plain_image_writer,
};
