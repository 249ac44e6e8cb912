#include "format/tmd/corners.h"

#include "asset/srgb.h"
#include "fit/model/points.h"

#define FLAT_TOLERANCE 0.02F // between the normals of one flat polygon

static bool to_vector(trw_task *task, trw_vec3 value, float unit, trw_tmd_vector *vector)
{
    const float parts[] = {roundf(value.x * unit), roundf(-value.y * unit),
                           roundf(-value.z * unit)};
    for (size_t i = 0; i < TRW_COUNT(parts); i++) {
        if (!(parts[i] >= INT16_MIN && parts[i] <= INT16_MAX))
            return trw_fail(task, TROWEL_REFUSED,
                            "a vertex lies %g units out, and a TMD holds only up to %d",
                            fabs((double)parts[i]), INT16_MAX);
    }
    *vector = (trw_tmd_vector){(int16_t)parts[0], (int16_t)parts[1], (int16_t)parts[2], 0};
    return true;
}

// ---- Normals and colours ----

static void take_normals(trw_task *task, const trw_tmd_corners *from, trw_tmd_wanted *wanted)
{
    trw_tmd_packet *packet = &wanted->packet;
    trw_vec3 normals[TRW_TMD_CORNERS] = {{0}};
    trw_vec3 sum = {0};
    bool is_flat = true;
    for (size_t i = 0; i < packet->corner_count; i++) {
        normals[i] = from->fitted->normals[from->vertices[i]];
        sum = trw_add(sum, normals[i]);
        is_flat &= trw_gap(normals[i], normals[0]) <= FLAT_TOLERANCE;
        wanted->has_new_normals |=
            !from->old || !trw_same_point(normals[i], from->old->normals[from->vertices[i]]);
    }
    if (!is_flat && wanted->has_new_normals && (!from->old || from->has_edited_normals))
        packet->mode |= TRW_TMD_SMOOTH;
    for (size_t i = 0; i < packet->corner_count; i++)
        to_vector(
            task,
            trw_normalize(packet->mode & TRW_TMD_SMOOTH ? normals[i] : sum, (trw_vec3){0, 1, 0}),
            TRW_TMD_UNIT, &wanted->normals[i]);
}

static uint8_t dim(uint8_t value)
{
    return (uint8_t)((value * TRW_TMD_NEUTRAL + 128) / 256);
}

static bool take_colors(trw_task *task, const trw_tmd_corners *from, trw_tmd_packet *packet)
{
    bool is_one_color = true;
    for (size_t i = 0; i < packet->corner_count; i++) {
        trw_color color = from->fitted->colors
                              ? trw_srgb_color(from->fitted->colors[from->vertices[i]])
                              : (trw_color){255, 255, 255, 255};
        if (color.alpha < UINT8_MAX)
            return trw_fail(task, TROWEL_REFUSED,
                            "some vertex colours have alpha, which a TMD's lack");
        if (!from->old ||
            !trw_same_color(color, trw_srgb_color(from->old->colors[from->vertices[i]])))
            packet->corners[i].color =
                trw_tmd_is_textured(packet)
                    ? (trw_color){dim(color.red), dim(color.green), dim(color.blue), 255}
                    : color;
        is_one_color &= trw_same_color(packet->corners[i].color, packet->corners->color);
    }
    if (!is_one_color && packet->is_lit)
        packet->flag |= TRW_TMD_GRADED;
    else if (!is_one_color)
        packet->mode |= TRW_TMD_SMOOTH;
    return true;
}

// ---- UVs ----

static bool is_same_uv(const trw_tmd_corners *from, size_t corner)
{
    trw_vec2 now = from->fitted->uvs[0][from->vertices[corner]];
    const trw_vec2 *was = from->old ? &from->old->uvs[0][from->vertices[corner]] : NULL;
    return was && was->x == now.x && was->y == now.y;
}

// The edges themselves count as within the picture. Gives -1 for what lies outside.
static int texel_at(float coordinate, int size)
{
    float place = coordinate * (float)size;
    return place >= -0.5F && place <= (float)size + 0.5F
               ? TRW_MIN(TRW_MAX((int)floorf(place), 0), size - 1)
               : -1;
}

static bool fits_page(uint16_t page, const trw_tmd_point *texels, trw_tmd_packet *packet)
{
    trw_tmd_point corner = trw_tmd_page_corner(page);
    for (size_t i = 0; i < packet->corner_count; i++) {
        int u = texels[i].x - corner.x;
        int v = texels[i].y - corner.y;
        if (u < 0 || v < 0 || u >= TRW_TMD_PAGE_SIDE || v >= TRW_TMD_PAGE_SIDE)
            return false;
        packet->corners[i].u = (uint8_t)u;
        packet->corners[i].v = (uint8_t)v;
    }
    packet->page = page;
    return true;
}

// A picture may be larger than a page, so a polygon takes another page if it has left its own.
static bool take_uvs(trw_task *task, const trw_tmd_corners *from, trw_tmd_packet *packet)
{
    if (!from->fitted->uvs[0])
        return trw_fail(task, TROWEL_REFUSED, "faces with a texture have no UVs");
    trw_tmd_point page = trw_tmd_page_corner(packet->page);
    trw_tmd_point texels[TRW_TMD_CORNERS];
    for (size_t i = 0; i < packet->corner_count; i++) {
        texels[i] = (trw_tmd_point){page.x + packet->corners[i].u, page.y + packet->corners[i].v};
        if (is_same_uv(from, i))
            continue;
        trw_vec2 uv = from->fitted->uvs[0][from->vertices[i]];
        trw_tmd_point at = {texel_at(uv.x, from->binding.size.x),
                            texel_at(uv.y, from->binding.size.y)};
        if (at.x < 0 || at.y < 0)
            return trw_fail(task, TROWEL_REFUSED,
                            "a UV is (%g, %g), and must be from 0 to 1: the PlayStation cannot "
                            "repeat a texture",
                            (double)uv.x, (double)uv.y);
        texels[i] = (trw_tmd_point){from->binding.corner.x + at.x, from->binding.corner.y + at.y};
    }
    bool fits = fits_page(packet->page, texels, packet);
    for (unsigned other = 0; !fits && other <= TRW_TMD_PAGE_BITS; other++)
        fits = fits_page((uint16_t)((packet->page & ~(unsigned)TRW_TMD_PAGE_BITS) | other), texels,
                         packet);
    return fits || trw_fail(task, TROWEL_REFUSED,
                            "a face's UVs lie in no one page of video memory, which has 256x256 "
                            "pixels; make the face smaller");
}

// ---- The whole ----

static bool require_whole_sprite(trw_task *task, const trw_tmd_corners *from)
{
    const trw_vec3 *now = from->fitted->positions;
    const trw_vec3 *was = from->old->positions;
    const uint32_t *at = from->vertices;
    for (size_t i = 0; i < TRW_TMD_CORNERS; i++) {
        if (!is_same_uv(from, i) ||
            trw_gap(trw_subtract(now[at[i]], was[at[i]]), trw_subtract(now[*at], was[*at])) > 0.5F)
            return trw_fail(task, TROWEL_REFUSED, "a sprite can only be moved, as a whole");
    }
    return true;
}

bool trw_tmd_take_corners(trw_task *task, const trw_tmd_corners *from, trw_tmd_wanted *wanted)
{
    trw_tmd_packet *packet = &wanted->packet;
    for (size_t i = 0; i < packet->corner_count; i++)
        to_vector(task, from->fitted->positions[from->vertices[i]], 1, &wanted->positions[i]);
    if (packet->shape == TRW_TMD_SPRITE)
        return from->old && require_whole_sprite(task, from) && trw_ok(task);
    if (packet->is_lit && !from->fitted->normals)
        return trw_fail(task, TROWEL_REFUSED,
                        "an object with no lit faces cannot be given a lit material");
    if (packet->is_lit)
        take_normals(task, from, wanted);
    return (!trw_tmd_color_count(packet) || take_colors(task, from, packet)) &&
           (!trw_tmd_is_textured(packet) || take_uvs(task, from, packet)) && trw_ok(task);
}
