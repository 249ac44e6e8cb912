#include "format/tmd/layout.h"

#include <inttypes.h>

enum { RAM_SIZE = 2 << 20, LEAST_PACKET_SIZE = 4 };

static const char *const place_names[] = {"place of vertices", "place of normals",
                                          "place of packets"};
static const char *const count_names[] = {"vertex count", "normal count", "packet count"};

// The arrays are taken to start where the table ends. In a dump of RAM, an address tells its own
// place.
static uint32_t find_table_address(const trw_reader *table, const trw_source *source)
{
    uint32_t lowest = UINT32_MAX;
    for (size_t entry = 0; entry < table->size; entry += TRW_TMD_ENTRY_SIZE) {
        for (const uint8_t *at = table->data + entry;
             at < table->data + entry + (size_t)8 * TRW_TMD_ARRAYS; at += 8)
            lowest = trw_le32(at + 4) ? TRW_MIN(lowest, trw_le32(at)) : lowest;
    }
    if (source->size == RAM_SIZE && lowest % RAM_SIZE >= table->base + table->size)
        return lowest - lowest % RAM_SIZE + (uint32_t)table->base;
    return lowest - (uint32_t)table->size;
}

static trw_tmd_object read_entry(trw_reader *table, const trw_source *source, const trw_tmd *tmd)
{
    trw_tmd_object object;
    for (size_t i = 0; i < TRW_TMD_ARRAYS; i++) {
        trw_tmd_array *array = &object.arrays[i];
        uint32_t place = trw_read_u32(table, place_names[i]) - tmd->table_address;
        array->count = trw_read_u32(table, count_names[i]);
        array->offset = table->base + (array->count ? place : table->size);
        array->size = (uint64_t)array->count *
                      (i == TRW_TMD_PACKETS ? LEAST_PACKET_SIZE : TRW_TMD_VECTOR_SIZE);
        trw_require(table, array->count == 0 || place >= table->size, "they lie within the table");
        trw_require(table, trw_fits(array->offset, array->size, source->size),
                    "%" PRIu32 " from 0x%" PRIx64 " on run past the end; the file may be cut short",
                    array->count, array->offset);
    }
    object.scale = trw_read_s32(table, "scale");
    return object;
}

// Only the packets themselves tell their size.
static bool measure_packets(trw_task *task, const trw_source *source, bool is_guess, trw_tmd *tmd,
                            trw_tmd_object *object)
{
    trw_tmd_array *array = &object->arrays[TRW_TMD_PACKETS];
    uint32_t normal_count = object->arrays[TRW_TMD_NORMALS].count;
    uint64_t most =
        (uint64_t)array->count * (is_guess ? TRW_TMD_LONGEST_KNOWN : TRW_TMD_LONGEST_PACKET);
    trw_task scratch = trw_task_begin(task);
    trw_reader packets = trw_reader_load(&scratch, source, array->offset,
                                         TRW_MIN(most, source->size - array->offset), "packets");
    tmd->bytes_read += packets.size;
    for (size_t i = 0; i < array->count; i++) {
        trw_tmd_packet packet;
        trw_reader_label(&packets, "packet", i);
        if (!trw_tmd_read_packet(&packets, object->arrays[TRW_TMD_VERTICES].count, normal_count,
                                 &packet))
            break;
        tmd->unknown_count += packet.shape == TRW_TMD_UNKNOWN;
        tmd->lacks_normals |= packet.is_lit && normal_count == 0;
        trw_require(&packets, !is_guess || (tmd->unknown_count == 0 && !tmd->lacks_normals),
                    "it is of no known kind");
    }
    array->size = packets.position;
    return trw_task_join(task, &scratch);
}

bool trw_tmd_read(trw_task *task, const trw_source *source, uint64_t offset, bool is_guess,
                  trw_tmd *tmd)
{
    *tmd = (trw_tmd){.offset = offset};
    trw_reader header = trw_reader_load(task, source, offset, TRW_TMD_HEADER_SIZE, "header");
    trw_require(&header, trw_read_u32(&header, "magic") == TRW_TMD_MAGIC, "it is not 0x41");
    uint32_t flags = trw_read_u32(&header, "flags");
    trw_require(&header, flags <= 1, "0x%" PRIx32 " is neither 0 nor 1", flags);
    uint64_t count = trw_read_u32(&header, "object count");
    trw_require(&header, count > 0, "there is none");
    trw_reader table = trw_reader_load(task, source, offset + TRW_TMD_HEADER_SIZE,
                                       count * TRW_TMD_ENTRY_SIZE, "table of objects");
    tmd->bytes_read = table.size;
    tmd->end = table.base + table.size;
    tmd->has_addresses = flags == 1;
    tmd->table_address = tmd->has_addresses ? find_table_address(&table, source) : 0;

    // Objects may share their arrays, so the file's size does not bound the work.
    uint64_t vertex_total = 0;
    for (size_t i = 0; i < count && trw_ok(task); i++) {
        trw_reader_label(&table, "object", i);
        trw_tmd_object object = read_entry(&table, source, tmd);
        tmd->packet_count += object.arrays[TRW_TMD_PACKETS].count;
        vertex_total +=
            (uint64_t)object.arrays[TRW_TMD_VERTICES].count + object.arrays[TRW_TMD_NORMALS].count;
        if (!trw_ok(task) ||
            !trw_within_limit(task, TRW_LIMIT_VERTICES,
                              TRW_MAX(vertex_total, TRW_TMD_CORNERS * tmd->packet_count)))
            return false;
        if (!measure_packets(task, source, is_guess, tmd, &object))
            return trw_prefix_failure(task, "object %zu", i);
        for (size_t k = 0; k < TRW_TMD_ARRAYS; k++)
            tmd->end = TRW_MAX(tmd->end, object.arrays[k].offset + object.arrays[k].size);
        trw_append(task, &tmd->objects, object);
    }
    return trw_ok(task);
}

static trw_tmd_vectors load_vectors(trw_task *task, const trw_source *source, trw_tmd_array array,
                                    const char *name)
{
    trw_tmd_vectors vectors = {0};
    trw_reader bytes = trw_reader_load(task, source, array.offset, array.size, name);
    const uint8_t *at = trw_read_array(&bytes, array.count, TRW_TMD_VECTOR_SIZE, name);
    if (!at || !trw_reserve(task, &vectors, array.count))
        return vectors;
    for (; vectors.count < array.count; at += TRW_TMD_VECTOR_SIZE)
        vectors.items[vectors.count++] =
            (trw_tmd_vector){(int16_t)trw_le16(at), (int16_t)trw_le16(at + 2),
                             (int16_t)trw_le16(at + 4), (int16_t)trw_le16(at + 6)};
    return vectors;
}

bool trw_tmd_load(trw_task *task, const trw_source *source, const trw_tmd_object *object,
                  trw_tmd_contents *contents)
{
    const trw_tmd_array *arrays = object->arrays;
    *contents = (trw_tmd_contents){
        load_vectors(task, source, arrays[TRW_TMD_VERTICES], "vertices"),
        .normals = load_vectors(task, source, arrays[TRW_TMD_NORMALS], "normals")};
    trw_reader packets = trw_reader_load(task, source, arrays[TRW_TMD_PACKETS].offset,
                                         arrays[TRW_TMD_PACKETS].size, "packets");
    for (size_t i = 0; i < arrays[TRW_TMD_PACKETS].count; i++) {
        trw_tmd_packet packet;
        trw_reader_label(&packets, "packet", i);
        if (!trw_tmd_read_packet(&packets, arrays[TRW_TMD_VERTICES].count,
                                 arrays[TRW_TMD_NORMALS].count, &packet) ||
            !trw_append(task, &contents->packets, packet))
            return false;
    }
    return trw_ok(task);
}
