#include "format/disc/track.h"

#include <inttypes.h>
#include <string.h>

enum { SECTORS_AT_ONCE = 256, WITH_SUBCHANNEL = TRW_CD_RAW_SIZE + TRW_CD_SUBCHANNEL_SIZE };

static const trw_sector_layout layouts[] = {
    {"2048 bytes", TRW_CD_DATA_SIZE, 0, 0},
    {"2352 bytes, Mode 2", TRW_CD_RAW_SIZE, TRW_CD_HEADER_SIZE + TRW_CD_SUBHEADER_SIZE, 2},
    {"2352 bytes, Mode 1", TRW_CD_RAW_SIZE, TRW_CD_HEADER_SIZE, 1},
    {"2336 bytes, Mode 2", TRW_CD_MODE_2_SIZE, TRW_CD_SUBHEADER_SIZE, 2},
    {"2448 bytes, Mode 2", WITH_SUBCHANNEL, TRW_CD_HEADER_SIZE + TRW_CD_SUBHEADER_SIZE, 2},
    {"2448 bytes, Mode 1", WITH_SUBCHANNEL, TRW_CD_HEADER_SIZE, 1},
};

// The same part of every sector, end to end.
typedef struct sector_parts {
    trw_source source;
    const trw_source *image;
    uint64_t start;
    size_t step;
    size_t part_size;
} sector_parts;

static const trw_source *locate_in_image(const trw_source *source, uint64_t *offset)
{
    const sector_parts *self = (const sector_parts *)source;
    *offset = self->start + *offset / self->part_size * self->step + *offset % self->part_size;
    return self->image;
}

static bool read_parts(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                       size_t size)
{
    const sector_parts *self = (const sector_parts *)source;
    size_t most = TRW_MIN(size, SECTORS_AT_ONCE * self->part_size);
    trw_task scratch = trw_task_begin(task);
    uint8_t *sectors = trw_allocate_raw(&scratch, (most / self->part_size + 2) * self->step);
    for (uint64_t end = offset + size; sectors && offset < end;) {
        uint64_t stop = TRW_MIN(end, offset + most);
        uint64_t first = offset;
        uint64_t last = stop - 1;
        locate_in_image(source, &first);
        locate_in_image(source, &last);
        if (!trw_source_read(&scratch, self->image, first, sectors, (size_t)(last + 1 - first)))
            break;
        for (size_t at = 0; offset < stop;) {
            size_t part =
                (size_t)TRW_MIN(self->part_size - offset % self->part_size, stop - offset);
            memcpy(out, sectors + at, part);
            at += part + self->step - self->part_size;
            out += part;
            offset += part;
        }
    }
    return trw_task_join(task, &scratch);
}

const trw_source *trw_sector_parts(trw_task *task, const trw_source *image, uint64_t start,
                                   size_t step, size_t size)
{
    start = TRW_MIN(start, image->size);
    uint64_t stored = image->size - start;
    if (step == size)
        return start == 0 ? image : trw_slice(task, image, start, stored);
    uint64_t total = stored / step * size + TRW_MIN(stored % step, size);
    sector_parts parts = {{total, NULL, read_parts, locate_in_image}, image, start, step, size};
    return trw_copy(task, &parts, sizeof parts);
}

const trw_sector_layout *trw_find_layout(trw_task *task, const trw_source *image,
                                         uint64_t first_sector)
{
    for (const trw_sector_layout *each = layouts; each < layouts + TRW_COUNT(layouts); each++) {
        char magic[5];
        uint64_t at = (first_sector + TRW_FIRST_DESCRIPTOR) * each->step + each->skip + 1;
        if (trw_fits(at, sizeof magic, image->size) &&
            trw_source_read(task, image, at, magic, sizeof magic) &&
            memcmp(magic, "CD001", sizeof magic) == 0)
            return each;
    }
    return NULL;
}

const trw_sector_layout *trw_raw_layout(uint8_t mode)
{
    const trw_sector_layout *layout = layouts;
    while (layout->step != TRW_CD_RAW_SIZE || layout->mode != mode)
        layout++;
    return layout;
}

trw_data_track trw_track_at(trw_task *task, const trw_source *image,
                            const trw_sector_layout *layout, uint64_t start)
{
    size_t step = layout->step;
    trw_data_track track = {image, layout, start, .sector_count = (image->size - start) / step};
    track.data = trw_sector_parts(task, image, start + layout->skip, step, TRW_CD_DATA_SIZE);
    if (layout->mode == 2)
        track.mode_2 = trw_sector_parts(task, image, start + layout->skip - TRW_CD_SUBHEADER_SIZE,
                                        step, TRW_CD_MODE_2_SIZE);
    if (step >= TRW_CD_RAW_SIZE)
        track.raw = trw_sector_parts(task, image, start, step, TRW_CD_RAW_SIZE);
    return track;
}

uint8_t trw_track_submode(trw_task *task, const trw_data_track *track, uint64_t sector)
{
    uint8_t submode;
    uint64_t at = sector * TRW_CD_MODE_2_SIZE + TRW_CD_SUBMODE_AT;
    bool is_read = track->mode_2 && at < track->mode_2->size &&
                   trw_source_read(task, track->mode_2, at, &submode, 1);
    return is_read ? submode : 0;
}

void trw_track_check(trw_task *task, const trw_data_track *track)
{
    const trw_source *sectors = track->raw ? track->raw : track->mode_2;
    size_t size = track->raw ? TRW_CD_RAW_SIZE : TRW_CD_MODE_2_SIZE;
    uint8_t sector[TRW_CD_RAW_SIZE];
    trw_cd_set_header(sector, 0, 2);
    uint64_t wrong = 0;
    uint64_t first_wrong = 0;
    for (uint64_t i = 0; sectors && i < track->sector_count; i++) {
        if (!trw_source_read(task, sectors, i * size, sector + sizeof sector - size, size))
            return;
        if (!trw_cd_checksum_holds(sector) && wrong++ == 0)
            first_wrong = i;
    }
    if (wrong > 0)
        trw_warn(task, "sectors with a wrong checksum: %" PRIu64 ", from sector %" PRIu64 " on",
                 wrong, first_wrong);
}
