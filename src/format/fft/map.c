// Final Fantasy Tactics, MAP/MAPnnn.GNS: a battle map. It lists the files MAPnnn.N that give the
// map its texture and its mesh, in each of its states: an arrangement, a time and a weather.

#include "base/sort.h"
#include "base/text.h"
#include "format/fft/bitmaps.h"
#include "format/fft/map_mesh.h"
#include "format/fft/map_terrain.h"

enum { TEXTURE = 0x1701, FIRST_MESH = 0x2E01, STAND_IN = 0x2F01, CHANGES = 0x3001, END = 0x3101 };
enum { MAX_RECORDS = 256, MAX_FILE_NUMBER = 255, SECTOR_SIZE = 2048 };
enum { NIGHT = 0x80, WEATHER_SHIFT = 4, USUAL = 0 };

typedef struct record {
    uint16_t state; // the arrangement, and above it the time and weather
    uint16_t kind;
    uint32_t sector;
    uint32_t length;
    const trw_node *file; // or NULL
} record;

typedef TRW_LIST(record) record_list;

// A model's data.
typedef struct map_state {
    trw_map_section sections[TRW_MAP_SECTIONS];
    size_t texture; // the entry, or SIZE_MAX
} map_state;

// ---- The records, and their files ----

static record read_record(trw_reader *reader)
{
    record each = {0};
    trw_read_unknown(reader, 2);
    each.state = trw_read_u16(reader, "arrangement, time and weather") & 0xF0FF;
    each.kind = trw_read_u16(reader, "kind");
    if (each.kind == END)
        return each;
    trw_read_unknown(reader, 2);
    each.sector = trw_read_u32(reader, "sector");
    each.length = trw_read_u32(reader, "length");
    trw_read_unknown(reader, 4);
    return each;
}

static bool is_known(uint16_t kind)
{
    return kind == TEXTURE || kind == FIRST_MESH || kind == STAND_IN || kind == CHANGES;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    (void)task;
    if (trw_glob_matches("MAP[0-9][0-9][0-9].GNS", file->name))
        return TRW_LIKELY;
    return trw_has_extension(file->name, "gns") && is_known(read_record(&file->head).kind)
               ? TRW_LIKELY
               : TRW_NOT_MINE;
}

static trw_node_list numbered_files(trw_task *task, const trw_node *gns)
{
    trw_node_list files = {0};
    for (unsigned number = 0; number <= MAX_FILE_NUMBER; number++) {
        const trw_node *node = trw_find_same_stem(task, gns, trw_format_text(task, "%u", number));
        if (node && trw_node_kind(node) == TROWEL_FILE)
            trw_append(task, &files, node);
    }
    return files;
}

static void claim(trw_task *task, const trw_node *gns)
{
    const trw_format *format = trw_node_format(task, gns);
    if (!format || format->claim != claim) // as under --as scan
        return;
    trw_node_list files = numbered_files(task, gns);
    for (size_t i = 0; i < files.count; i++)
        trw_claim(gns, files.items[i]);
}

static int by_sector(const void *first, const void *second)
{
    const record *a = first;
    const record *b = second;
    return (a->sector > b->sector) - (a->sector < b->sector);
}

// A record names only a sector, but the disc has the files in the order of their numbers. Where
// there are more or fewer files than sectors, each sector takes the next file of its length.
static void pair_with_files(trw_task *task, const trw_node *gns, record_list *records)
{
    trw_node_list files = numbered_files(task, gns);
    record *items = records->items;
    trw_sort(items, records->count, sizeof *items, by_sector);
    size_t sector_count = 0;
    for (size_t i = 0; i < records->count; i++)
        sector_count += i == 0 || items[i].sector != items[i - 1].sector;
    for (size_t i = 0, next = 0; i < records->count; i++) {
        if (i > 0 && items[i].sector == items[i - 1].sector) {
            items[i].file = items[i - 1].file;
            continue;
        }
        size_t at = next;
        while (at < files.count && sector_count != files.count &&
               trw_align_up(trw_node_size(files.items[at]), SECTOR_SIZE) !=
                   trw_align_up(items[i].length, SECTOR_SIZE))
            at++;
        if (at < files.count) {
            items[i].file = files.items[at];
            next = at + 1;
        }
    }
    if (files.count < sector_count)
        trw_warn(
            task,
            "it lists %zu files, but only %zu are beside it, so states may be missing or mixed up",
            sector_count, files.count);
}

static const trw_node *file_for(const record_list *records, uint16_t kind, uint16_t state)
{
    const trw_node *usual = NULL;
    for (size_t i = 0; i < records->count; i++) {
        const record *each = &records->items[i];
        if (each->kind == kind && each->state == state)
            return each->file;
        // There is one first mesh, whatever state it names.
        if (each->kind == kind && !usual && kind != CHANGES &&
            (each->state == USUAL || kind != TEXTURE))
            usual = each->file;
    }
    return usual;
}

// ---- States ----

static const char *name_of(trw_task *task, const char *what, uint16_t state)
{
    unsigned arrangement = state & UINT8_MAX;
    unsigned weather = state >> (8 + WEATHER_SHIFT) & 7U;
    return trw_format_text(task, "%s%s%s%s", what,
                           arrangement ? trw_format_text(task, "_arrangement%u", arrangement) : "",
                           state >> 8 & NIGHT ? "_night" : "",
                           weather ? trw_format_text(task, "_weather%u", weather) : "");
}

static bool add_state(trw_task *task, trw_file *file, const record_list *records, uint16_t state)
{
    map_state *own = trw_new(task, map_state, 1);
    const trw_node *mesh = file_for(records, FIRST_MESH, state);
    mesh = mesh ? mesh : file_for(records, STAND_IN, state);
    const trw_node *changes = file_for(records, CHANGES, state);
    if (!own || (mesh && !trw_take_map_sections(task, mesh, own->sections)) ||
        (changes && !trw_take_map_sections(task, changes, own->sections)))
        return false;
    const trw_node *texture = file_for(records, TEXTURE, state);
    trw_map_section palettes = own->sections[TRW_MAP_PALETTES];
    own->texture = texture && palettes.file ? file->entries.count : SIZE_MAX;
    if (own->texture != SIZE_MAX)
        trw_fft_add_bitmap(task, file, name_of(task, "texture", state),
                           (trw_ps1_bitmap){TRW_PS1_4_BIT, TRW_FFT_WIDTH, TRW_MAP_TEXTURE_ROWS, 0,
                                            palettes.offset, TRW_MAP_PALETTE_COUNT, .file = texture,
                                            palettes.file});
    trw_entry *entry = own->sections[TRW_MAP_POLYGONS].file
                           ? trw_add_model(task, file, name_of(task, "map", state))
                           : NULL;
    if (entry)
        entry->data = own;
    return trw_ok(task);
}

static bool open_map(trw_task *task, trw_file *file)
{
    trw_reader reader = trw_reader_load_all(task, file->source);
    record_list records = {0};
    TRW_LIST(uint16_t) states = {0};
    trw_map seen = {0};
    for (;;) {
        trw_reader_label(&reader, "record", records.count);
        record each = read_record(&reader);
        if (each.kind == END ||
            !trw_require(&reader, records.count < MAX_RECORDS, "the list has no end") ||
            !trw_append(task, &records, each))
            break;
        if (is_known(each.kind) &&
            trw_map_add(task, &seen, each.state, states.count) == states.count)
            trw_append(task, &states, each.state);
    }
    if (!trw_ok(task))
        return false;
    pair_with_files(task, file->node, &records);
    for (size_t i = 0; i < states.count && trw_report_and_continue(task); i++)
        add_state(task, file, &records, states.items[i]);
    return trw_report_and_continue(task);
}

// ---- Assets ----

static bool add_section(trw_task *task, const trw_file *file, const map_state *state, size_t number,
                        trw_model *model)
{
    trw_map_section section = state->sections[number];
    if (!section.file)
        return true;
    trw_reader reader = trw_read_map_section(task, section);
    const trw_node *texture =
        state->texture == SIZE_MAX ? NULL : file->entries.items[state->texture].node;
    if (number == TRW_MAP_LIGHTS)
        model->objects.items->extras = trw_read_map_lights(&reader);
    else if (number == TRW_MAP_TERRAIN)
        trw_add_map_terrain(&reader, model);
    else
        trw_add_map_polygons(
            &reader,
            number == TRW_MAP_POLYGONS
                ? "ground"
                : trw_format_text(task, "moving part %zu", number - TRW_MAP_MOVING_PARTS + 1),
            texture, model);
    return trw_prefix_failure(task, "%s", trw_node_name(section.file));
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    if (entry->kind == TROWEL_PICTURE)
        return trw_ps1_decode_bitmap(task, entry->data, &asset->picture);
    trw_model *model = &asset->model;
    if (!trw_model_add_object(task, model, trw_stem(task, file->name), TRW_NONE) ||
        !add_section(task, file, entry->data, TRW_MAP_POLYGONS, model))
        return false;
    for (size_t i = 0; i < TRW_MAP_MOVING_PART_COUNT && trw_ok(task); i++)
        add_section(task, file, entry->data, TRW_MAP_MOVING_PARTS + i, model);
    return trw_ok(task) && add_section(task, file, entry->data, TRW_MAP_LIGHTS, model) &&
           add_section(task, file, entry->data, TRW_MAP_TERRAIN, model);
}

static bool write(trw_task *task, const trw_file *file, trw_edit *edit)
{
    (void)file;
    return trw_ps1_write_bitmap(task, edit, edit->entry->data);
}

const trw_format trw_format_fft_map = {
    .name = "fft-map",
    .title = "Final Fantasy Tactics battle map",
    .game = "Final Fantasy Tactics",
    .extensions = "gns",
    .evidence = TRW_EVIDENCE_NOTES_ONLY,
    .caveat = "no real map has been seen",
    .is_always_folder = true,
    .since_version = 2,
    .probe = probe,
    .open = open_map,
    .decode = decode,
    .claim_extensions = "gns",
    .claim = claim,
    .writer = &(const trw_writer){.picture = write},
};
