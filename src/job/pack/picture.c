#include "job/pack/picture.h"

#include <inttypes.h>

#include "fit/picture/alpha.h"
#include "fit/picture/by_index.h"
#include "fit/picture/gamma.h"
#include "fit/picture/jpeg_noise.h"
#include "fit/picture/loss.h"

// ---- Before the writer ----

static void invert_green(trw_picture *picture)
{
    trw_color *colors = picture->indices ? picture->palettes : picture->colors;
    size_t count = picture->indices ? picture->palette_size : trw_pixel_count(picture);
    for (size_t i = 0; i < count; i++)
        colors[i].green ^= 255;
}

// The old picture in direct colour, as the file held it before the edit.
static bool show_old(trw_task *task, const trw_picture *old, const trw_picture_file *file,
                     trw_picture *shown)
{
    if (!trw_picture_make_direct(task, shown, old->width, old->height))
        return false;
    for (size_t i = 0; i < trw_pixel_count(old); i++)
        shown->colors[i] = trw_color_at(old, file->palette, i);
    if (file->inverts_green)
        invert_green(shown);
    return true;
}

static bool read_jpeg(trw_task *task, trw_bytes bytes, const trw_picture *old,
                      const trw_picture_file *file, trw_picture *picture)
{
    trw_jpeg jpeg;
    if (!trw_jpeg_read(task, bytes, &jpeg))
        return false;
    trw_task scratch = trw_task_begin(task);
    trw_picture shown;
    bool is_read =
        !trw_same_size(old, &jpeg.picture) ||
        (show_old(&scratch, old, file, &shown) &&
         trw_remove_jpeg_noise(&scratch, &shown, &jpeg, trw_is_ignored(task, "faint-paint")));
    *picture = jpeg.picture;
    return trw_task_join(task, &scratch) && is_read;
}

static bool read_file(trw_task *task, const trw_picture *old, const trw_picture_file *file,
                      trw_png *read, bool *is_jpeg)
{
    trw_task scratch = trw_task_begin(task);
    trw_bytes bytes = {trw_source_load(&scratch, file->bytes, 0, file->bytes->size),
                       (size_t)file->bytes->size};
    *is_jpeg = bytes.data && trw_is_jpeg(bytes);
    bool is_read =
        bytes.data && (*is_jpeg ? read_jpeg(task, bytes, old, file, &read->picture)
                                : trw_read_png_like(task, bytes, old, file->palette, read));
    return trw_task_join(task, &scratch) && is_read;
}

// ImageMagick adds its background colour to the end of a palette.
static void drop_background(trw_png *png)
{
    bool is_used[TRW_MAX_COLORS] = {0};
    if (!png->picture.indices || png->background + 1 != (int)png->picture.palette_size)
        return;
    trw_mark_used_entries(&png->picture, is_used);
    png->picture.palette_size -= !is_used[png->background];
}

static void drop_palette_changes(const trw_picture *old, trw_edited_png *png)
{
    if (trw_survey_palette(old, png).has_old_indices)
        memcpy(png->picture.palettes, trw_palette_of(old, png->palette),
               TRW_MIN(old->palette_size, png->picture.palette_size) * sizeof(trw_color));
}

static bool is_opaque(const trw_picture *picture)
{
    return picture->indices ? trw_are_opaque(picture->palettes, picture->palette_size)
                            : trw_are_opaque(picture->colors, trw_pixel_count(picture));
}

trw_edited_png *trw_copy_png(trw_task *task, const trw_edited_png *png)
{
    trw_edited_png copy = *png;
    trw_picture *picture = &copy.picture;
    size_t count = trw_pixel_count(picture);
    if (picture->indices) {
        picture->indices = trw_copy(task, picture->indices, count);
        picture->palettes =
            trw_copy(task, picture->palettes, picture->palette_size * sizeof(trw_color));
    } else {
        picture->colors = trw_copy(task, picture->colors, count * sizeof(trw_color));
    }
    return trw_copy(task, &copy, sizeof copy);
}

bool trw_compare_picture(trw_task *task, trw_picture_edit *edit, const trw_picture_file *file)
{
    if (file->kept) {
        const trw_edited_png *copy = trw_copy_png(task, file->kept);
        return copy && trw_append(task, &edit->pngs, *copy);
    }
    const trw_picture *old = &edit->old;
    trw_png read = {0};
    bool is_jpeg = false;
    if (!read_file(task, old, file, &read, &is_jpeg))
        return false;
    drop_background(&read);
    trw_edited_png png = {file->origin, read.picture, .palette = file->palette};
    if (edit->new_name)
        return trw_append(task, &edit->pngs, png);
    if (file->inverts_green)
        invert_green(&png.picture);
    if (trw_is_ignored(task, "palettes"))
        drop_palette_changes(old, &png);

    // Exporters may fill an alpha channel that the material does not show.
    bool lacks_alpha =
        !read.has_alpha || file->is_opaque || (file->hides_alpha && is_opaque(&png.picture));
    trw_alpha_history history = {.may_be_flattened = !file->is_opaque && !is_jpeg,
                                 .was_not_shown = file->is_opaque || file->hides_alpha};
    if (!lacks_alpha)
        png.shows_hidden = trw_keeps_hidden_colors(old, &png.picture);
    else if (!trw_restore_alpha(task, old, &png, history))
        return false;
    return !trw_is_png_edited(old, &png) || trw_append(task, &edit->pngs, png);
}

// ---- After it ----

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
        bool is_lost = fitted->indices
                           ? stored->indices[i] != fitted->indices[i] &&
                                 (!has_old_size || old->indices[i] != fitted->indices[i])
                           : !trw_looks_same(trw_color_at(stored, 0, i), fitted->colors[i]) &&
                                 (!has_old_size ||
                                  !trw_looks_same(trw_color_at(old, 0, i), fitted->colors[i]));
        if (is_lost)
            return false;
    }
    return true;
}

static bool is_grey(const trw_picture *picture)
{
    for (size_t i = 0; picture->colors && i < trw_pixel_count(picture); i++) {
        trw_color color = picture->colors[i];
        if (color.red != color.green || color.green != color.blue)
            return false;
    }
    return picture->colors != NULL;
}

static bool is_unchanged(const trw_picture *old, const trw_picture *stored, uint32_t palette)
{
    bool is_same = trw_same_size(old, stored) && old->palette_count == stored->palette_count;
    for (size_t i = 0; is_same && i < trw_pixel_count(old); i++)
        is_same = trw_same_color(trw_color_at(old, palette, i), trw_color_at(stored, palette, i));
    return is_same;
}

static bool accept_loss(trw_task *task, const trw_picture_edit *edit, const trw_edited_png *png,
                        const trw_picture *stored, trw_loss loss)
{
    if (loss.painted.largest > TRW_MAX_ROUNDING && is_unchanged(&edit->old, stored, png->palette))
        return trw_fail(task, TROWEL_REFUSED,
                        "nothing that the file can hold is nearer to the painted colours than the "
                        "old ones, so no pixel would change; paint with other colours, or accept "
                        "that with --approximate");
    // Of paint on a picture that holds only brightness, that is all that is meant.
    if (edit->is_lossy && is_grey(stored) && !is_grey(&png->picture))
        return true;
    // The neighbours of paint in a compressed block pay for it, however the block is made.
    loss.unpainted = edit->is_lossy ? (trw_errors){0} : loss.unpainted;
    return trw_accept_loss(task, &loss,
                           "the file cannot hold such colours or such alpha there, and no palette "
                           "entries are free for them. Paint with others");
}

static const char *count_of(trw_task *task, uint64_t count, const char *one, const char *many)
{
    return trw_format_text(task, "%" PRIu64 " %s", count, count == 1 ? one : many);
}

static const char *describe_picture(trw_task *task, const trw_picture_edit *edit,
                                    const trw_edited_png *png, const trw_picture *stored,
                                    const trw_loss *loss)
{
    const char *text = count_of(task, loss->all.count, "pixel", "pixels");
    unsigned entries = trw_survey_palette(&edit->old, png).unused_changed_count;
    if (!trw_same_size(&edit->old, stored))
        text = trw_format_text(task, "%s %" PRIu32 "x%" PRIu32, edit->new_name ? "new," : "now",
                               stored->width, stored->height);
    if (loss->unpainted.count)
        text = trw_format_text(task, "%s (%" PRIu64 " not painted)", text, loss->unpainted.count);
    if (entries)
        text = trw_format_text(
            task, "%s and %s", text,
            count_of(task, entries, "unused palette entry", "unused palette entries"));
    return loss->all.largest
               ? trw_format_text(task, "%s, off by %.1f of 255 on average and at most %u", text,
                                 trw_mean_error(loss->all), loss->all.largest)
               : text;
}

bool trw_verify_picture(trw_task *task, const trw_edit *edit, const trw_picture *stored,
                        trw_change_lines *lines)
{
    const trw_picture_edit *picture = &edit->picture;
    const trw_edited_png *first = picture->pngs.items;
    const trw_picture *exact = picture->is_lossy ? NULL : picture->fitted;
    if (!trw_same_size(&first->picture, stored) ||
        (exact && !holds_changes(&picture->old, exact, stored)))
        return trw_fail(task, TROWEL_REFUSED, "its pixels are not those of the edit");
    for (const trw_edited_png *each = first; each < first + picture->pngs.count; each++) {
        // A new picture is taken by its indices, and has no colours to compare.
        trw_loss loss = {0};
        if (!picture->new_name)
            loss = trw_measure_loss(&picture->old, &picture->pngs, each, exact ? exact : stored,
                                    stored);
        if (!(edit->flags & TROWEL_APPROXIMATE) && !accept_loss(task, picture, each, stored, loss))
            return false;
        trw_append(task, lines,
                   (trowel_change){each->origin,
                                   .text = describe_picture(task, picture, each, stored, &loss),
                                   .error = trw_mean_error(loss.all)});
    }
    return trw_ok(task);
}
