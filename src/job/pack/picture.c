#include "job/pack/picture.h"

#include <inttypes.h>

#include "exchange/png_in.h"

// Exporters may drop an alpha channel that the material does not show.
static void restore_dropped_alpha(const trw_picture *old, trw_picture *copy)
{
    if (old->indices || copy->indices || !trw_same_size(old, copy))
        return;
    for (size_t i = 0; i < trw_pixel_count(copy); i++) {
        if (copy->colors[i].alpha != 255)
            return;
    }
    for (size_t i = 0; i < trw_pixel_count(copy); i++) {
        trw_color was = old->colors[i];
        trw_color *now = &copy->colors[i];
        bool was_a_hole = !(was.red | was.green | was.blue | was.alpha);
        if (!was_a_hole || !(now->red | now->green | now->blue))
            now->alpha = was.alpha;
    }
}

static void invert_green(trw_picture *picture)
{
    trw_color *colors = picture->indices ? picture->palettes : picture->colors;
    size_t count = picture->indices ? picture->palette_size : trw_pixel_count(picture);
    for (size_t i = 0; i < count; i++)
        colors[i].green ^= 255;
}

bool trw_compare_picture(trw_task *task, trw_picture_edit *edit, const trw_picture_file *file)
{
    trw_edited_png png = {file->origin, .palette = file->palette, .is_opaque = file->is_opaque};
    trw_bytes bytes = {trw_source_load(task, file->bytes, 0, file->bytes->size),
                       (size_t)file->bytes->size};
    if (!bytes.data || !trw_png_read(task, bytes, &png.picture))
        return false;
    if (edit->new_name)
        return trw_append(task, &edit->pngs, png);
    if (file->inverts_green)
        invert_green(&png.picture);
    if (file->hides_alpha && !file->is_opaque)
        restore_dropped_alpha(&edit->old, &png.picture);
    png.shows_hidden = trw_keeps_hidden_colors(&edit->old, &png.picture);
    return !trw_is_png_edited(&edit->old, &png) || trw_append(task, &edit->pngs, png);
}

// Other edits may have changed what this one left alone.
static bool holds_changes(const trw_picture *old, const trw_picture *fitted,
                          const trw_picture *stored)
{
    bool has_old_size = trw_same_size(old, fitted);
    if (fitted->indices && (!stored->indices || stored->palette_size != fitted->palette_size ||
                            stored->palette_count != fitted->palette_count))
        return false;
    for (size_t i = 0; i < (size_t)fitted->palette_size * fitted->palette_count; i++) {
        if (!trw_looks_same(fitted->palettes[i], old->palettes[i]) &&
            !trw_looks_same(fitted->palettes[i], stored->palettes[i]))
            return false;
    }
    for (size_t i = 0; i < trw_pixel_count(fitted); i++) {
        bool is_lost =
            fitted->indices
                ? stored->indices[i] != fitted->indices[i] &&
                      (!has_old_size || old->indices[i] != fitted->indices[i])
                : !trw_looks_same(trw_color_at(stored, 0, i), fitted->colors[i]) &&
                      (!has_old_size || !trw_looks_same(old->colors[i], fitted->colors[i]));
        if (is_lost)
            return false;
    }
    return true;
}

static const char *describe_picture(trw_task *task, const trw_edit *edit, const trw_picture *stored,
                                    trw_fit_error error)
{
    const char *text =
        trw_format_text(task, "%" PRIu64 " pixel%s", error.changed, error.changed == 1 ? "" : "s");
    if (!trw_same_size(&edit->picture.old, stored))
        text =
            trw_format_text(task, "%s %" PRIu32 "x%" PRIu32,
                            edit->picture.new_name ? "new," : "now", stored->width, stored->height);
    return error.largest ? trw_format_text(task, "%s, off by %.1f of 255 on average and at most %u",
                                           text, error.mean, error.largest)
                         : text;
}

bool trw_verify_picture(trw_task *task, const trw_edit *edit, const trw_picture *stored,
                        trw_change_lines *lines)
{
    const trw_edited_png *first = edit->picture.pngs.items;
    if (!trw_same_size(&first->picture, stored) ||
        (edit->picture.fitted && !edit->picture.is_lossy &&
         !holds_changes(&edit->picture.old, edit->picture.fitted, stored))) {
        trw_set_failure(task, TROWEL_REFUSED, "its pixels are not those of the edit");
        return false;
    }
    for (const trw_edited_png *each = first; each < first + edit->picture.pngs.count; each++) {
        // A new picture is taken by its indices, and has no colours to compare.
        trw_fit_error error = edit->picture.new_name
                                  ? (trw_fit_error){0}
                                  : trw_measure_fit(&edit->picture.old, each, stored);
        trw_append(task, lines,
                   (trowel_change){each->origin,
                                   .text = describe_picture(task, edit, stored, error),
                                   .error = error.mean});
    }
    return trw_ok(task);
}
