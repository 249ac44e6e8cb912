// Pictures may share tiles, so all the edits are made in unpacked copies of the arrays. Those that
// then differ are packed and typed once.

#include "codec/gba_bios.h"
#include "format/arrays/array_write.h"
#include "format/arrays/retile.h"

static trw_color nearest_opaque_555(trw_color color)
{
    return trw_nearest_555(trw_nearest_opaque(color));
}

// A palette that other pictures show too must stay as it is.
static bool owns_palette(const trw_export *export)
{
    return export->colors == export->heading && !export->heading->alpha_bits &&
           (export->is_swatch || (!export->shares_palette && export->heading->bits <= 8));
}

static bool has_first_row_alone(const trw_picture *picture)
{
    uint8_t all = 0;
    for (size_t i = 0; i < trw_pixel_count(picture); i++)
        all |= picture->indices[i];
    return all < TRW_ROW_COLORS;
}

bool trw_write_export(trw_task *task, const trw_file *file, trw_edit *edit)
{
    (void)file;
    const trw_export *export = edit->entry->data;
    const trw_heading *heading = export->heading;
    const trw_picture *old = &edit->picture.old;
    bool is_opaque = export->is_swatch || (old->colors && !heading->alpha_bits);
    trw_picture_rules rules = {
        .nearest = is_opaque ? nearest_opaque_555 : trw_nearest_555,
        .has_fixed_palette = !owns_palette(export),
        .has_clear_zero = !export->is_swatch && !heading->alpha_bits,
        .is_lossy = export->is_swatch, // its colours come back, but each under its own index
    };
    if (old->indices && heading->alpha_bits)
        rules.nearest = NULL;
    if (owns_palette(export))
        rules.color_count = (uint32_t)trw_load_palette(task, export, false).size / 2;
    const trw_picture *new = trw_fit_edit(task, edit, rules);
    if (new && !export->is_swatch && heading->bits == 4 && old->palette_size > TRW_ROW_COLORS) {
        new = edit->picture.fitted = trw_confine_to_rows(task, old, new, rules.color_count);
        // With the other rows painted out, it comes back as a picture of 16 colours.
        edit->picture.is_lossy = new &&has_first_row_alone(new);
    }
    edit->data = new;
    return new != NULL;
}

// ---- Unpacked copies ----

typedef struct copy {
    trw_bytes loaded;
    trw_buffer now;
} copy;

typedef struct block {
    const trw_heading *heading;
    trw_edit *edit; // the last that concerns it
    copy parts[TRW_PART_COUNT];
} block;

typedef struct workbench {
    trw_task *task;
    trw_edit *edit;
    TRW_LIST(block *) blocks;
    trw_map by_heading;
} workbench;

// Starts as `loaded` unless an earlier edit has made it already. NULL on failure.
static trw_buffer *copy_of(workbench *bench, const trw_heading *heading, trw_part part,
                           trw_bytes loaded)
{
    trw_task *task = bench->task;
    size_t at = trw_map_add(task, &bench->by_heading, (uintptr_t)heading, bench->blocks.count);
    if (at == bench->blocks.count)
        trw_append(task, &bench->blocks, trw_new(task, block, 1));
    if (!trw_ok(task))
        return NULL;
    block *owner = bench->blocks.items[at];
    owner->heading = heading;
    owner->edit = bench->edit;
    copy *made = &owner->parts[part];
    if (!made->now.task) {
        *made = (copy){loaded, {.task = task}};
        trw_put(&made->now, loaded.data, loaded.size);
    }
    return trw_ok(task) ? &made->now : NULL;
}

static void edit_palette(workbench *bench, const trw_export *export, const trw_picture *old,
                         const trw_picture *new)
{
    trw_buffer *words = copy_of(bench, export->heading, TRW_PART_PALETTE,
                                trw_load_palette(bench->task, export, true));
    size_t count = (size_t)old->palette_size * old->palette_count;
    for (size_t i = 0; words && i < TRW_MIN(count, words->size / 2); i++) {
        trw_color color = export->is_swatch ? trw_color_at(new, 0, i) : new->palettes[i];
        uint8_t *word = words->data + 2 * i;
        if (color.alpha && !trw_looks_same(color, old->palettes[i]))
            trw_set_le16(word, (trw_le16(word) & 0x8000) | trw_color_to_555(color));
    }
}

static void edit_plainly(const trw_export_layout *layout, uint8_t *pixels, const trw_picture *old,
                         const trw_picture *new)
{
    unsigned bits = layout->heading->bits;
    for (size_t i = 0; i < trw_pixel_count(new); i++) {
        if (!trw_pixel_differs(old, new, i))
            continue;
        size_t place = trw_pixel_place(layout, i % new->width, i / new->width);
        unsigned value = trw_pixel_value(pixels, place, bits);
        trw_set_pixel_value(pixels, place, bits, trw_stored_value(layout->heading, new, i, value));
    }
}

static void make_edit(workbench *bench, trw_edit *edit)
{
    const trw_export *export = edit->entry->data;
    trw_export_layout layout;
    trw_export_parts parts;
    trw_retiling job = {&layout, &edit->picture.old, edit->data,
                        .shares_tiles = export->shares_tiles};
    bench->edit = edit;
    if (owns_palette(export))
        edit_palette(bench, export, job.old, job.new);
    if (export->is_swatch || !trw_load_export(bench->task, export, true, &layout, &parts))
        return;
    job.tiles = copy_of(bench, export->pixels, layout.pixel_part, parts.pixels);
    if (job.tiles && !trw_has_map(&layout)) {
        edit_plainly(&layout, job.tiles->data, job.old, job.new);
        return;
    }
    if (job.tiles)
        job.map = copy_of(bench, export->heading, layout.map_part, parts.map);
    if (layout.map_part == TRW_PART_METAMAP)
        job.metatiles = copy_of(bench, export->heading, TRW_PART_METATILES, parts.metatiles);
    if (job.tiles && job.map && trw_ok(bench->task) && !trw_retile(bench->task, &job))
        trw_prefix_failure(bench->task, "%s", edit->origin);
}

// ---- Back into the text ----

static void store_block(trw_task *task, const trw_file *file, const block *owner)
{
    const trw_heading *heading = owner->heading;
    trw_source_text_editor typist = {task, owner->edit, file->node, file->state};
    trw_heading_change change = {0};
    bool has_grown = false;
    for (unsigned part = 0; part < TRW_PART_COUNT && trw_ok(task); part++) {
        trw_bytes loaded = owner->parts[part].loaded;
        trw_bytes bytes = trw_buffer_bytes(&owner->parts[part].now);
        if (bytes.size == loaded.size &&
            (!bytes.size || !memcmp(bytes.data, loaded.data, bytes.size)))
            continue;
        if (part == TRW_PART_TILES && bytes.size > loaded.size)
            change.tile_count = bytes.size / ((size_t)heading->bits * TRW_TILE_PIXELS / 8);
        const trw_array *array = trw_part_of(typist.file, heading, (trw_part)part);
        if (heading->is_packed[part] &&
            !trw_bios_pack(task, (trw_bios_method)array->bytes.data[0], bytes, &bytes))
            return;
        uint64_t size = trw_store_array(&typist, array, bytes);
        change.sizes[part] = size > trw_array_size(array) ? size : 0;
        has_grown |= change.sizes[part] || change.tile_count;
    }
    if (has_grown)
        trw_mend_heading(&typist, heading, &change);
}

bool trw_rebuild_export(trw_task *task, const trw_file *file, const trw_edits *edits)
{
    workbench bench = {.task = task};
    // Maps that borrow tiles come last, so that they are cut against the edited ones.
    for (int borrows = 0; borrows < 2; borrows++) {
        for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
            const trw_export *export = edits->items[i]->entry->data;
            if (export->shares_tiles == borrows)
                make_edit(&bench, edits->items[i]);
        }
    }
    for (size_t i = 0; i < bench.blocks.count && trw_ok(task); i++)
        store_block(task, file, bench.blocks.items[i]);
    return trw_ok(task);
}
