// Pictures may share tiles, so all the edits are made in unpacked copies of the arrays. Those that
// then differ are packed once.

#include "format/arrays/export_write.h"

#include "codec/gba_bios.h"
#include "format/arrays/retile.h"
#include "tree/edit.h"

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
        edit->picture.is_lossy = new != NULL &&has_first_row_alone(new);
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
    trw_changed_block changed;
    copy parts[TRW_PART_COUNT];
} block;

typedef struct unpacked_arrays {
    trw_task *task;
    trw_edit *edit;
    TRW_LIST(block *) blocks;
    trw_map by_heading;
} unpacked_arrays;

// Starts as `loaded` unless an earlier edit has made it already. NULL on failure.
static trw_buffer *copy_of(unpacked_arrays *arrays, const trw_heading *heading, trw_part part,
                           trw_bytes loaded)
{
    trw_task *task = arrays->task;
    size_t at = trw_map_add(task, &arrays->by_heading, (uintptr_t)heading, arrays->blocks.count);
    if (at == arrays->blocks.count)
        trw_append(task, &arrays->blocks, trw_new(task, block, 1));
    if (!trw_ok(task))
        return NULL;
    block *owner = arrays->blocks.items[at];
    const trw_export *export = arrays->edit->entry->data;
    owner->changed = (trw_changed_block){
        trw_is_in_sheet(export, heading) ? export->sheet_node : arrays->edit->file->node,
        trw_file_of(export, heading), heading, .edit = arrays->edit};
    copy *made = &owner->parts[part];
    if (!made->now.task) {
        *made = (copy){loaded, {.task = task}};
        trw_put(&made->now, loaded.data, loaded.size);
    }
    return trw_ok(task) ? &made->now : NULL;
}

static void edit_palette(unpacked_arrays *arrays, const trw_export *export, const trw_picture *old,
                         const trw_picture *new)
{
    trw_buffer *words = copy_of(arrays, export->heading, TRW_PART_PALETTE,
                                trw_load_palette(arrays->task, export, true));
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

static void make_edit(unpacked_arrays *arrays, trw_edit *edit)
{
    const trw_export *export = edit->entry->data;
    trw_export_layout layout;
    trw_export_parts parts;
    trw_retiling job = {&layout, &edit->picture.old, edit->data,
                        .shares_tiles = export->shares_tiles};
    arrays->edit = edit;
    if (owns_palette(export))
        edit_palette(arrays, export, job.old, job.new);
    if (export->is_swatch || !trw_load_export(arrays->task, export, true, &layout, &parts))
        return;
    job.tiles = copy_of(arrays, export->pixels, layout.pixel_part, parts.pixels);
    if (job.tiles && !trw_has_map(&layout)) {
        edit_plainly(&layout, job.tiles->data, job.old, job.new);
        return;
    }
    if (job.tiles)
        job.map = copy_of(arrays, export->heading, layout.map_part, parts.map);
    if (layout.map_part == TRW_PART_METAMAP)
        job.metatiles = copy_of(arrays, export->heading, TRW_PART_METATILES, parts.metatiles);
    if (job.tiles && job.map && trw_ok(arrays->task) && !trw_retile(arrays->task, &job))
        trw_prefix_failure(arrays->task, "%s", edit->origin);
}

static trw_changed_block pack_block(trw_task *task, const block *owner)
{
    trw_changed_block changed = owner->changed;
    const trw_heading *heading = changed.heading;
    for (unsigned part = 0; part < TRW_PART_COUNT && trw_ok(task); part++) {
        trw_bytes loaded = owner->parts[part].loaded;
        trw_bytes bytes = trw_buffer_bytes(&owner->parts[part].now);
        if (bytes.size == loaded.size &&
            (!bytes.size || !memcmp(bytes.data, loaded.data, bytes.size)))
            continue;
        if (part == TRW_PART_TILES && bytes.size > loaded.size)
            changed.tile_count = bytes.size / ((size_t)heading->bits * TRW_TILE_PIXELS / 8);
        const trw_source_array *array = trw_part_of(changed.file, heading, (trw_part)part);
        if (!heading->is_packed[part] ||
            trw_bios_pack(task, (trw_bios_method)array->bytes.data[0], bytes, &bytes))
            changed.parts[part] = bytes;
    }
    return changed;
}

trw_changed_blocks trw_edit_blocks(trw_task *task, const trw_edits *edits)
{
    unpacked_arrays arrays = {.task = task};
    // Maps that borrow tiles come last, so that they are cut against the edited ones.
    for (int borrows = 0; borrows < 2; borrows++) {
        for (size_t i = 0; i < edits->count && trw_ok(task); i++) {
            const trw_export *export = edits->items[i]->entry->data;
            if (export->shares_tiles == borrows)
                make_edit(&arrays, edits->items[i]);
        }
    }
    trw_changed_blocks changed = {0};
    for (size_t i = 0; i < arrays.blocks.count && trw_ok(task); i++) {
        trw_changed_block packed = pack_block(task, arrays.blocks.items[i]);
        trw_append(task, &changed, packed);
    }
    return changed;
}
