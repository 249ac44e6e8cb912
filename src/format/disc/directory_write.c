#include "format/disc/directory_write.h"

#include "format/disc/iso_record.h"

enum { SECTOR = TRW_CD_DATA_SIZE, VOLUME_SIZE_AT = 80 };

bool trw_read_directories(trw_directory_writer *writer)
{
    trw_task *task = writer->changes->task;
    const trw_disc *disc = writer->disc;
    for (size_t i = 0; i < disc->layer_count && !writer->are_read; i++) {
        trw_read_iso_trees(task, disc->tracks->first.data, &disc->layers[i], false,
                           &writer->joliet[i]);
        trw_read_udf(task, disc->tracks->first.data, &disc->layers[i], &writer->udf[i]);
    }
    writer->are_read = true;
    return trw_ok(task);
}

static void put_both(trw_directory_writer *writer, uint64_t offset, uint64_t value)
{
    uint8_t field[8];
    trw_iso_set_both(field, value);
    trw_change_data(writer->changes, offset, field, sizeof field);
}

typedef struct placement {
    const trw_entry *entry;
    size_t layer;
    uint64_t sector;
    uint32_t size;
    bool is_found_by_name;
} placement;

static void place_record(trw_directory_writer *writer, uint64_t record, const placement *place)
{
    put_both(writer, record + TRW_ISO_RECORD_SIZE_AT, place->size);
    if (place->sector == ((const trw_disc_member *)place->entry->data)->sector)
        return;
    put_both(writer, record + TRW_ISO_RECORD_SECTOR_AT,
             place->sector - writer->disc->layers[place->layer].base);
    // The attribute sectors, which would come first, stay behind.
    trw_change_data(writer->changes, record + TRW_ISO_RECORD_ATTRIBUTES_AT, &(uint8_t){0}, 1);
}

// `udf` is NULL for Joliet.
static void place_in_tree(trw_directory_writer *writer, const trw_record_index *files,
                          const trw_udf *udf, const placement *place)
{
    const trw_disc_member *member = place->entry->data;
    uint64_t extent = trw_extent_key(member->sector, member->size);
    const char *path = place->layer ? strchr(place->entry->name, '/') + 1 : place->entry->name;
    size_t i = place->is_found_by_name
                   ? trw_find_record_by_name(writer->changes->task, files, extent, path)
                   : trw_map_get(&files->by_extent, extent);
    for (; i != TRW_ABSENT;
         i = place->is_found_by_name ? TRW_ABSENT : files->records.items[i].next) {
        uint64_t record = files->records.items[i].offset;
        if (udf)
            trw_udf_place_file(writer->changes, udf, record, place->sector, place->size);
        else
            place_record(writer, record, place);
    }
}

size_t trw_layer_of(const trw_disc *disc, const trw_entry *entry)
{
    return disc->layer_count > 1 && entry->id / SECTOR >= disc->layers[1].descriptor &&
           strchr(entry->name, '/');
}

void trw_place_member(trw_directory_writer *writer, const trw_entry *entry, uint64_t sector,
                      uint32_t size, trw_records_to_place which)
{
    const trw_disc_member *member = entry->data;
    size_t layer = trw_layer_of(writer->disc, entry);
    placement place = {entry, layer, sector, size, which == TRW_OWN_RECORDS || member->size == 0};
    place_record(writer, entry->id, &place);
    if (which == TRW_ONLY_ISO_RECORD || !trw_read_directories(writer))
        return;
    for (size_t i = 0; i < writer->joliet[layer].count; i++)
        place_in_tree(writer, &writer->joliet[layer].items[i].files, NULL, &place);
    place_in_tree(writer, &writer->udf[layer].files, &writer->udf[layer], &place);
}

const trw_udf *trw_last_udf(trw_directory_writer *writer)
{
    const trw_udf *udf = &writer->udf[writer->disc->layer_count - 1];
    return trw_read_directories(writer) && udf->data ? udf : NULL;
}

// On a disc with two layers, the first one's size marks where the second begins, so it stays.
void trw_grow_volume(trw_directory_writer *writer, uint64_t old_end, uint64_t files_end,
                     uint64_t end)
{
    const trw_disc *disc = writer->disc;
    size_t last = disc->layer_count - 1;
    const trw_volume *volume = &disc->layers[last];
    bool counts_later_tracks =
        volume->end > old_end && (disc->tracks->has_later_track || disc->lists_audio);
    uint64_t growth = counts_later_tracks ? end - old_end : end - TRW_MIN(end, volume->end);
    uint64_t count = volume->sector_count + growth;
    put_both(writer, volume->descriptor * SECTOR + VOLUME_SIZE_AT, count);
    for (size_t i = 0; i < writer->joliet[last].count; i++)
        put_both(writer, writer->joliet[last].items[i].descriptor * SECTOR + VOLUME_SIZE_AT, count);
    for (size_t i = 0; i <= last; i++) {
        if (writer->udf[i].data)
            trw_udf_mend_totals(writer->changes, &writer->udf[i], files_end);
    }
}
