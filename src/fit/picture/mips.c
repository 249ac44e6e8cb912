#include "fit/picture/mips.h"

typedef struct patch {
    bool has_changed;
    bool is_one_index;
    size_t first_pixel;
    trw_color mean;
} patch;

// Colours count by their alpha, so that what is hidden does not bleed into the edges.
static patch look_at(const trw_picture *old, const trw_picture *edited, uint32_t left, uint32_t top,
                     uint32_t side)
{
    patch seen = {.is_one_index = edited->indices,
                  .first_pixel = (size_t)top * edited->width + left};
    uint64_t sums[4] = {0};
    uint64_t count = 0;
    for (size_t y = top; y < TRW_MIN(top + side, edited->height); y++) {
        for (size_t x = left; x < TRW_MIN(left + side, edited->width); x++, count++) {
            size_t at = y * edited->width + x;
            trw_color color = trw_color_at(edited, 0, at);
            seen.has_changed |= !old || (old->indices ? old->indices[at] != edited->indices[at]
                                                      : !trw_looks_same(old->colors[at], color));
            seen.is_one_index =
                seen.is_one_index && edited->indices[at] == edited->indices[seen.first_pixel];
            sums[0] += (uint64_t)color.red * color.alpha;
            sums[1] += (uint64_t)color.green * color.alpha;
            sums[2] += (uint64_t)color.blue * color.alpha;
            sums[3] += color.alpha;
        }
    }
    uint64_t weight = sums[3];
    if (weight > 0)
        seen.mean = (trw_color){
            (uint8_t)((sums[0] + weight / 2) / weight), (uint8_t)((sums[1] + weight / 2) / weight),
            (uint8_t)((sums[2] + weight / 2) / weight), (uint8_t)((weight + count / 2) / count)};
    return seen;
}

static uint8_t nearest_entry(const trw_picture *picture, trw_color color)
{
    uint32_t best = 0;
    uint32_t least = UINT32_MAX;
    for (uint32_t i = 0; i < picture->palette_size; i++) {
        uint32_t distance = trw_color_distance(picture->palettes[i], color);
        if (distance < least) {
            best = i;
            least = distance;
        }
    }
    return (uint8_t)best;
}

// An entry that the large picture had no use for may have been given to a new colour.
static void find_reused(const trw_picture *old, const trw_picture *edited,
                        bool is_reused[TRW_MAX_COLORS])
{
    for (size_t i = 0; i < old->palette_size; i++)
        is_reused[i] = !trw_looks_same(old->palettes[i], edited->palettes[i]);
    for (size_t i = 0; i < trw_pixel_count(old); i++) {
        if (old->indices[i] == edited->indices[i])
            is_reused[old->indices[i]] = false;
    }
}

void trw_redraw_mip(trw_picture *mip, unsigned level, const trw_picture *old,
                    const trw_picture *edited)
{
    bool is_reused[TRW_MAX_COLORS] = {0};
    if (old && mip->indices)
        find_reused(old, edited, is_reused);
    for (uint32_t y = 0; y < mip->height; y++) {
        for (uint32_t x = 0; x < mip->width; x++) {
            size_t at = (size_t)y * mip->width + x;
            patch seen = look_at(old, edited, x << level, y << level, 1U << level);
            if (!mip->indices && seen.has_changed)
                mip->colors[at] = seen.mean;
            else if (mip->indices && (seen.has_changed || is_reused[mip->indices[at]]))
                mip->indices[at] = seen.is_one_index ? edited->indices[seen.first_pixel]
                                                     : nearest_entry(edited, seen.mean);
        }
    }
}

bool trw_accept_old_mips(trw_task *task, const trw_picture_edit *edit, unsigned flags)
{
    return flags & TROWEL_APPROXIMATE || !trw_is_png_edited(&edit->old, edit->pngs.items) ||
           trw_fail(task, TROWEL_REFUSED,
                    "its smaller mip levels are stored in a way that Trowel cannot write, so the "
                    "old picture would show from afar; --approximate accepts that");
}
