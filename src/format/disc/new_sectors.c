#include "format/disc/new_sectors.h"

#include <string.h>

#include "tree/fill.h"

typedef struct new_sectors {
    trw_source source;
    const trw_data_track *track;
    const trw_source *parts;
    size_t part_size;
    uint64_t first;
    uint64_t end;
    bool are_added;
} new_sectors;

size_t trw_track_part_size(const trw_data_track *track, const trw_source *view)
{
    if (view == track->data)
        return TRW_CD_DATA_SIZE;
    return view == track->mode_2 ? TRW_CD_MODE_2_SIZE : TRW_CD_RAW_SIZE;
}

// How many bytes of a whole sector come before what the image stores.
static size_t lead_of(const trw_sector_layout *layout)
{
    return layout->step == TRW_CD_MODE_2_SIZE ? TRW_CD_HEADER_SIZE : 0;
}

static void mark_as_data(uint8_t *sector, bool is_last)
{
    uint8_t *submode = sector + TRW_CD_HEADER_SIZE + TRW_CD_SUBMODE_AT;
    submode[0] = submode[TRW_CD_SUBHEADER_SIZE / 2] =
        TRW_CD_SUBMODE_DATA | (is_last ? TRW_CD_SUBMODE_LAST : 0);
}

static bool make_sector(trw_task *task, const new_sectors *self, uint64_t number, uint8_t *sector)
{
    const trw_data_track *track = self->track;
    const trw_sector_layout *layout = track->layout;
    uint64_t at = track->start + number * layout->step;
    bool is_new = self->are_added;
    memset(sector, 0, TRW_CD_RAW_SIZE + TRW_CD_SUBCHANNEL_SIZE);
    trw_cd_set_header(sector, (uint32_t)(track->address + number), layout->mode);
    if (is_new && layout->mode == 2)
        mark_as_data(sector, number + 1 == self->end);
    uint8_t part[TRW_CD_RAW_SIZE];
    if ((!is_new &&
         !trw_source_read(task, track->image, at, sector + lead_of(layout), layout->step)) ||
        !trw_source_read(task, self->parts, (number - self->first) * self->part_size, part,
                         self->part_size))
        return false;
    uint8_t *place =
        sector + (self->part_size == TRW_CD_DATA_SIZE ? lead_of(layout) + layout->skip
                                                      : TRW_CD_RAW_SIZE - self->part_size);
    if (!is_new && memcmp(place, part, self->part_size) == 0)
        return true;
    memcpy(place, part, self->part_size);
    if (self->part_size != TRW_CD_RAW_SIZE) // which is audio
        trw_cd_set_checksums(sector);
    return true;
}

static bool read_sectors(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                         size_t size)
{
    const new_sectors *self = (const new_sectors *)source;
    const trw_sector_layout *layout = self->track->layout;
    uint8_t sector[TRW_CD_RAW_SIZE + TRW_CD_SUBCHANNEL_SIZE];
    while (size > 0 && make_sector(task, self, self->first + offset / layout->step, sector)) {
        size_t skipped = (size_t)(offset % layout->step);
        size_t part = TRW_MIN(size, layout->step - skipped);
        memcpy(out, sector + lead_of(layout) + skipped, part);
        offset += part;
        out += part;
        size -= part;
    }
    return trw_ok(task);
}

static const trw_source *make_source(trw_task *task, new_sectors sectors)
{
    if (!sectors.parts || sectors.track->layout->mode == 0)
        return sectors.parts;
    uint64_t size = (sectors.end - sectors.first) * sectors.track->layout->step;
    sectors.source = (trw_source){size, .read = read_sectors};
    return trw_copy(task, &sectors, sizeof sectors);
}

const trw_source *trw_changed_sectors(trw_task *task, const trw_data_track *track,
                                      const trw_source *view, const trw_source *parts,
                                      uint64_t first, uint64_t count)
{
    return make_source(
        task,
        (new_sectors){
            .track = track, parts, trw_track_part_size(track, view), first, first + count, false});
}

const trw_source *trw_added_sectors(trw_task *task, const trw_data_track *track,
                                    const trw_source *data, uint64_t first)
{
    if (!data)
        return NULL;
    uint64_t size = trw_align_up(data->size, TRW_CD_DATA_SIZE);
    return make_source(task, (new_sectors){.track = track,
                                           trw_padded_source(task, data, size),
                                           TRW_CD_DATA_SIZE,
                                           first,
                                           first + size / TRW_CD_DATA_SIZE,
                                           true});
}
