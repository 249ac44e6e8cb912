#include "format/ps2/texture.h"

#include <inttypes.h>
#include <stdlib.h>

// ---- Unpacking ----

void trw_ps2_unpack_colors(trw_color *out, trw_ps2_palettes palettes, const uint8_t *colors)
{
    size_t size = trw_gs_bits(palettes.format) / 8;
    for (size_t i = 0; i < palettes.count; i++)
        trw_gs_decode_colors(out + i, colors + trw_ps2_color_slot(palettes, i) * size, 1,
                             palettes.format);
}

static bool unpack_indices(trw_task *task, const trw_ps2_texture *texture, const uint8_t *pixels,
                           trw_picture *picture)
{
    if (texture->swizzle != TRW_GS_PLAIN) {
        uint8_t *plain = trw_new(task, uint8_t, trw_ps2_pixels_size(texture));
        if (!plain || !trw_gs_unswizzle(task, texture->swizzle, texture->width, texture->height,
                                        pixels, plain))
            return false;
        pixels = plain;
    }
    if (trw_gs_bits(texture->format) == 4)
        trw_unpack_nibbles(picture->indices, pixels, trw_pixel_count(picture));
    else
        memcpy(picture->indices, pixels, trw_pixel_count(picture));
    return true;
}

bool trw_ps2_unpack(trw_task *task, const trw_ps2_texture *texture, trw_ps2_data data,
                    trw_picture *picture)
{
    uint32_t size = trw_gs_palette_size(texture->format);
    if (size == 0) {
        if (!trw_picture_make_direct(task, picture, texture->width, texture->height))
            return false;
        trw_gs_decode_colors(picture->colors, data.pixels, trw_pixel_count(picture),
                             texture->format);
        return true;
    }
    uint32_t count = TRW_MAX((texture->palettes.count + size - 1) / size, 1);
    if (!trw_picture_make_indexed(task, picture, texture->width, texture->height, size, count))
        return false;
    trw_ps2_unpack_colors(picture->palettes, texture->palettes, data.colors);
    return unpack_indices(task, texture, data.pixels, picture);
}

// ---- Alpha ----

bool trw_ps2_is_half_alpha(const trw_color *colors, size_t count, const bool *is_used)
{
    uint8_t most = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t alpha = !is_used || is_used[i] ? colors[i].alpha : 0;
        most = TRW_MAX(most, alpha);
    }
    return most <= TRW_GS_OPAQUE;
}

static void widen_if_half(trw_color *colors, size_t count, const bool *is_used)
{
    if (!trw_ps2_is_half_alpha(colors, count, is_used))
        return;
    for (size_t i = 0; i < count; i++)
        colors[i].alpha = trw_gs_widen_alpha(colors[i].alpha);
}

void trw_ps2_widen_alpha(trw_picture *picture)
{
    if (!picture->indices) {
        widen_if_half(picture->colors, trw_pixel_count(picture), NULL);
        return;
    }
    // Colours that no pixel uses are often junk, but mostly there is no need to tell them apart.
    bool is_used[TRW_MAX_COLORS] = {0};
    if (!trw_ps2_is_half_alpha(picture->palettes,
                               (size_t)picture->palette_size * picture->palette_count, NULL))
        trw_mark_used_entries(picture, is_used);
    for (uint32_t i = 0; i < picture->palette_count; i++)
        widen_if_half(trw_palette_of(picture, i), picture->palette_size, is_used);
}

bool trw_ps2_decode(trw_task *task, const trw_ps2_texture *texture, trw_ps2_data data,
                    trw_picture *picture)
{
    if (!trw_ps2_unpack(task, texture, data, picture))
        return false;
    trw_ps2_widen_alpha(picture);
    return true;
}

// ---- Swizzles that nothing declares ----

enum {
    MIN_SIDE = 32,     // a smaller picture says too little
    BAND_HEIGHT = 128, // whole pages, so that a band can be unswizzled alone
    ROW_STEP = 3,      // odd, so that every row of a column gets its turn
};

typedef struct roughness {
    uint64_t across, down;
} roughness;

static roughness roughness_of(trw_task *task, const trw_ps2_texture *texture, trw_ps2_data data)
{
    roughness sum = {0, 0};
    trw_task scratch = trw_task_begin(task);
    trw_picture picture;
    if (trw_ps2_unpack(&scratch, texture, data, &picture)) {
        int shades[TRW_MAX_COLORS] = {0};
        for (uint32_t i = 0; i < picture.palette_size; i++) {
            trw_color color = picture.palettes[i];
            shades[i] = color.red + 2 * color.green + color.blue + color.alpha;
        }
        for (size_t y = 1; y < picture.height; y += ROW_STEP) {
            const uint8_t *row = picture.indices + y * picture.width;
            const uint8_t *above = row - picture.width;
            for (size_t x = 1; x < picture.width; x++) {
                sum.across += (unsigned)abs(shades[row[x]] - shades[row[x - 1]]);
                sum.down += (unsigned)abs(shades[row[x]] - shades[above[x]]);
            }
        }
    }
    trw_task_join(task, &scratch);
    return sum;
}

// Stripes and dither can be smoother one way by chance, but not both ways.
static bool is_far_smoother(roughness a, roughness b)
{
    return a.across < b.across && a.down < b.down &&
           3 * (a.across + a.down) < 2 * (b.across + b.down);
}

trw_gs_swizzle trw_ps2_guess_swizzle(trw_task *task, trw_ps2_texture texture, trw_ps2_data data)
{
    trw_gs_swizzle best = TRW_GS_PLAIN;
    if (!trw_gs_palette_size(texture.format) || texture.palettes.count == 0 ||
        texture.width < MIN_SIDE || texture.height < MIN_SIDE)
        return best;
    bool is_t8 = trw_gs_bits(texture.format) == 8;
    uint32_t height = texture.height;
    uint32_t band = height / BAND_HEIGHT / 2;
    texture.height = TRW_MIN(height, BAND_HEIGHT);
    texture.palettes.count = TRW_MIN(texture.palettes.count, TRW_MAX_COLORS);
    data.pixels += band * trw_ps2_pixels_size(&texture);

    texture.swizzle = TRW_GS_PLAIN;
    roughness plain = roughness_of(task, &texture, data);
    uint64_t least = UINT64_MAX;
    for (texture.swizzle = is_t8 ? TRW_GS_T8_AS_CT32 : TRW_GS_T4_AS_CT32;
         texture.swizzle <= (is_t8 ? TRW_GS_T8_AS_CT32 : TRW_GS_T4_AS_CT16); texture.swizzle++) {
        if (trw_gs_swizzle_needs(texture.swizzle, texture.width, height))
            continue;
        roughness found = roughness_of(task, &texture, data);
        if (is_far_smoother(found, plain) && found.across + found.down < least) {
            best = texture.swizzle;
            least = found.across + found.down;
        }
    }
    return best;
}

const char *trw_ps2_summary(trw_task *task, const trw_ps2_texture *texture)
{
    static const char *const swizzles[] = {"", " as CT32", " as CT32", " as CT16"};
    const char *colors = "";
    if (texture->palettes.count > 0)
        colors = trw_format_text(task, ", %" PRIu32 " colours in %s", texture->palettes.count,
                                 trw_gs_format_name(texture->palettes.format));
    return trw_format_text(task, "%" PRIu32 "x%" PRIu32 " %s%s%s", texture->width, texture->height,
                           trw_gs_format_name(texture->format), swizzles[texture->swizzle], colors);
}
