// The PlayStation's VRAM, as a bare dump or within an emulator's save state.

#include "base/text.h"
#include "codec/compress.h"
#include "codec/vram.h"
#include "scan/trailing.h"
#include "tree/edit.h"

enum { LARGEST_STATE = 16 << 20, GZIP_LEVEL = 6 };

typedef struct emulator {
    const char *magic;
    uint32_t vram_offset;
} emulator;

static const emulator emulators[] = {
    {"ePSXe", 0x2733DF},
    {"STv3 PCSX v1.5", 0x2996C0},
    {"STv4 PCSXR v1.9", 0x29B749},
    {"NO$PSX SNAPSHOT", 0x289070},
};

static const emulator *emulator_of(const trw_reader *start)
{
    for (const emulator *each = emulators; each < emulators + TRW_COUNT(emulators); each++) {
        if (start->size >= strlen(each->magic) &&
            memcmp(start->data, each->magic, strlen(each->magic)) == 0)
            return each;
    }
    return NULL;
}

static bool is_gzip(const trw_source *source, const uint8_t *start)
{
    return source->size != TRW_VRAM_SIZE && source->size >= 4 && start && trw_be16(start) == 0x1F8B;
}

// The whole file, less its gzip layer if it has one.
static trw_reader load_state(trw_task *task, const trw_source *source)
{
    trw_reader file =
        trw_reader_load(task, source, 0, TRW_MIN(source->size, LARGEST_STATE), "state");
    if (!trw_ok(task) || !is_gzip(source, file.data))
        return file;
    size_t size = TRW_MIN(trw_le32(file.data + file.size - 4), LARGEST_STATE);
    uint8_t *state = trw_allocate_raw(task, size);
    if (state && trw_decompress_up_to(task, TRW_GZIP, (trw_bytes){file.data, file.size}, state,
                                      size) != size)
        trw_set_failure(task, TROWEL_BROKEN, "its gzip layer is damaged");
    return trw_reader_of(task, (trw_bytes){trw_ok(task) ? state : NULL, size});
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    uint64_t size = file->source->size;
    if (size > TRW_VRAM_SIZE && emulator_of(&file->head))
        return TRW_CERTAIN;
    // Only its size marks a dump, and only unpacking shows a state, so the user must name the file.
    if (!file->is_an_input)
        return TRW_NOT_MINE;
    if (size == TRW_VRAM_SIZE)
        return TRW_POSSIBLE;
    if (size > LARGEST_STATE || !trw_head_has(file, 0, "\x1F\x8B", 2))
        return TRW_NOT_MINE;
    trw_reader state = load_state(task, file->source);
    return emulator_of(&state) ? TRW_CERTAIN : TRW_NOT_MINE;
}

// The entry's `id` is the offset of VRAM, and its `data` the cells.
static bool open_dump(trw_task *task, trw_file *file)
{
    trw_reader state = load_state(task, file->source);
    const emulator *maker = emulator_of(&state);
    size_t offset = maker ? maker->vram_offset : 0;
    trw_seek(&state, offset, "VRAM");
    const uint8_t *cells = trw_read_array(&state, TRW_VRAM_SIZE, 1, "VRAM");
    trw_entry *entry = trw_add_picture(task, file, "vram", TRW_VRAM_WIDTH, TRW_VRAM_HEIGHT);
    if (entry) {
        entry->id = offset;
        entry->data = cells;
    }
    // Any other file of just this size is taken for a dump too.
    return trw_ok(task) && (maker || trw_scan_trailing_bytes(task, file, 0));
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    (void)file;
    trw_ps1_image image = {TRW_PS1_16_BIT, TRW_VRAM_WIDTH, TRW_VRAM_HEIGHT, entry->data,
                           .stride = TRW_VRAM_STRIDE};
    return trw_ps1_decode(task, &image, &asset->picture);
}

static bool write_picture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_picture *picture =
        trw_fit_edit(task, edit, (trw_picture_rules){.nearest = trw_nearest_555});
    uint8_t *cells = trw_copy(task, edit->entry->data, TRW_VRAM_SIZE);
    if (!picture || !cells)
        return false;
    trw_ps1_encode_colors(cells, picture->colors, trw_pixel_count(picture));
    if (!is_gzip(file->source, trw_source_load(task, file->source, 0, 2)))
        return trw_overwrite(task, edit, file->node, edit->entry->id,
                             (trw_bytes){cells, TRW_VRAM_SIZE}, 16);
    if (memcmp(cells, edit->entry->data, TRW_VRAM_SIZE) == 0)
        return true;
    if (edit->flags & TROWEL_PATCH)
        return trw_fail(
            task, TROWEL_REFUSED,
            "a patch for a compressed save state would hold all of it; unpack it with gzip first");
    trw_reader old = load_state(task, file->source);
    uint8_t *state = trw_copy(task, old.data, old.size);
    if (!state || !trw_require(&old, trw_fits(edit->entry->id, TRW_VRAM_SIZE, old.size),
                               "the file has changed"))
        return false;
    memcpy(state + edit->entry->id, cells, TRW_VRAM_SIZE);
    trw_bytes packed = trw_compress(task, TRW_GZIP, GZIP_LEVEL, (trw_bytes){state, old.size});
    return trw_splice(task, edit, file->node, 0, file->source->size,
                      trw_memory_source(task, packed));
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    trw_add_fact(task, facts, "VRAM at", "0x%zx", (size_t)file->entries.items[0].id);
}

const trw_format trw_format_vram_dump = {
    .name = "ps1-vram",
    .title = "PlayStation VRAM dump or save state",
    .game = "PlayStation",
    .extensions = "vram",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .caveat = "no real save state",
    .probe = probe,
    .open = open_dump,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.picture = write_picture},
};
