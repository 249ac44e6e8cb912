#include "format/disc/image_pair.h"

#include "base/text.h"

enum { LARGEST_TRACK_LIST = 256 << 10 };

bool trw_open_image_pair(trw_task *task, const trw_file *file, const char *image_extension,
                         const char *tracks_extension, trw_image_pair *pair)
{
    bool is_image = !trw_has_extension(file->name, tracks_extension);
    const trw_node *other =
        trw_find_same_stem(task, file->node, is_image ? tracks_extension : image_extension);
    if (!other && !is_image)
        return trw_fail(task, TROWEL_NOT_FOUND,
                        "its image, %s.%s, is not there; put it beside this",
                        trw_stem(task, file->name), image_extension);
    const trw_source *other_bytes = other ? trw_node_bytes(task, other) : NULL;
    const trw_source *tracks = is_image ? other_bytes : file->source;
    *pair = (trw_image_pair){.image = is_image ? file->source : other_bytes};
    if (tracks)
        pair->tracks =
            trw_reader_load(task, tracks, 0, TRW_MIN(tracks->size, LARGEST_TRACK_LIST), "tracks");
    return trw_ok(task);
}

// Where there is a cue sheet too, the disc goes by that one's name.
void trw_claim_for_image(trw_task *task, const trw_node *image, const char *extension)
{
    const trw_node *part = trw_find_same_stem(task, image, extension);
    trw_claim(image, part); // void if a sheet has claimed the image
    const trw_node *sheet = part ? trw_find_same_stem(task, image, "cue") : NULL;
    if (sheet)
        trw_claim(sheet, part);
}
