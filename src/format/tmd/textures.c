#include "format/tmd/textures.h"

#include <inttypes.h>

#include "base/text.h"

enum { LEAST_LIKENESS = 3, MOST_CANDIDATES = 256 };

// A picture that reaches into a page.
typedef struct candidate {
    const trw_tmd_picture *picture;
    uint64_t rank; // the highest wins
    bool has_palette;
} candidate;

// A page, as polygons with one CLUT see it.
typedef struct trw_tmd_page {
    trw_ps1_depth depth;
    trw_tmd_point corner;
    trw_tmd_point clut; // in cells
    TRW_LIST(candidate) candidates;
    const trw_tmd_picture *palette_holder; // for those that do not have it themselves, or NULL
    bool has_warned;
} page;

static trw_tmd_binding area_of(const trw_tim *tim)
{
    trw_vram_area area = tim->pixels.area;
    return (trw_tmd_binding){TRW_NONE,
                             {(int)trw_ps1_pixels_in(tim->depth, area.x), area.y},
                             {(int)trw_ps1_pixels_in(tim->depth, area.width), area.height}};
}

static bool holds(trw_tmd_point corner, trw_tmd_point size, trw_tmd_point at)
{
    return at.x >= corner.x && at.x < corner.x + size.x && at.y >= corner.y &&
           at.y < corner.y + size.y;
}

static bool has_clut(const trw_tmd_picture *picture, const page *own)
{
    trw_vram_area area = picture->tim.palettes.area;
    return holds((trw_tmd_point){area.x, area.y}, (trw_tmd_point){area.width, area.height},
                 own->clut);
}

// ---- The pictures that may suit ----

// How many letters two names start with alike, if that is no accident.
static uint32_t likeness(const char *a, const char *b)
{
    uint32_t count = 0;
    while (a[count] && trw_lower(a[count]) == trw_lower(b[count]))
        count++;
    return count >= LEAST_LIKENESS ? count : 0;
}

static bool reaches_into(const trw_tim *tim, const page *own)
{
    trw_tmd_binding area = area_of(tim);
    return tim->depth == own->depth && trw_cell_count(tim->pixels.area) > 0 &&
           area.corner.x < own->corner.x + TRW_TMD_PAGE_SIDE &&
           own->corner.x < area.corner.x + area.size.x &&
           area.corner.y < own->corner.y + TRW_TMD_PAGE_SIDE &&
           own->corner.y < area.corner.y + area.size.y;
}

// A picture with the palette beats any without. Then comes the nearer place, and a name like the
// model's.
static void gather_candidates(const trw_tmd_binder *binder, page *own)
{
    for (size_t place = 0; place < TRW_TMD_PLACES; place++) {
        const trw_tmd_pictures *pictures = binder->places[place];
        for (size_t i = 0; i < pictures->list.count; i++) {
            const trw_tmd_picture *each = &pictures->list.items[i];
            bool has_palette = own->depth == TRW_PS1_16_BIT || has_clut(each, own);
            if (has_palette && !own->palette_holder)
                own->palette_holder = each;
            uint64_t rank = (uint64_t)has_palette << 40 | (uint64_t)(TRW_TMD_PLACES - place) << 32 |
                            likeness(trw_node_name(each->file), binder->file->name);
            if (reaches_into(&each->tim, own) &&
                own->candidates.count < MOST_CANDIDATES * (1U + has_palette))
                trw_append(binder->task, &own->candidates, (candidate){each, rank, has_palette});
        }
    }
}

// NULL on failure.
static page *page_of(trw_tmd_binder *binder, const trw_tmd_packet *packet)
{
    trw_task *task = binder->task;
    if (binder->pages.count == 0 &&
        !trw_tmd_find_pictures(task, binder->file->node, binder->places))
        return NULL;
    page own = {trw_tmd_depth(packet->page), .corner = trw_tmd_page_corner(packet->page)};
    if (own.depth != TRW_PS1_16_BIT)
        own.clut = (trw_tmd_point){16 * (packet->clut & 63), packet->clut >> 6 & 511};
    const int ids[] = {(int)own.depth, own.corner.x, own.corner.y, own.clut.x, own.clut.y};
    size_t at = trw_map_add(task, &binder->by_ids, trw_hash(ids, sizeof ids), binder->pages.count);
    if (at == binder->pages.count) {
        gather_candidates(binder, &own);
        trw_append(task, &binder->pages, own);
    }
    return trw_ok(task) ? &binder->pages.items[at] : NULL;
}

// ---- Textures ----

static const char *name_of(trw_task *task, const trw_tmd_picture *picture)
{
    const char *file = trw_node_name(picture->file);
    bool is_first = strcmp(trw_node_name(picture->picture), "000") == 0;
    return is_first ? file : trw_format_text(task, "%s_%s", file, trw_node_name(picture->picture));
}

// The picture with colours from anywhere in the holder's palettes.
static const trw_picture *compose(trw_task *task, const trw_tmd_picture *picture,
                                  const trw_tmd_picture *holder, uint64_t first, uint32_t count)
{
    trw_tim tim = picture->tim;
    uint64_t left = trw_cell_count(holder->tim.palettes.area) - first;
    tim.palettes = (trw_tim_block){{.width = (uint16_t)TRW_MIN(left, count), .height = 1},
                                   holder->tim.palettes.offset + TRW_CELL_SIZE * first};
    trw_picture *composed = trw_new(task, trw_picture, 1);
    const trw_file *file = trw_node_open(task, picture->file);
    const trw_source *colors = trw_node_bytes(task, holder->file);
    return composed && file && colors && trw_tim_decode(task, file, &tim, colors, "", composed)
               ? composed
               : NULL;
}

static trw_texture make_texture(trw_task *task, const page *own, const candidate *chosen)
{
    const trw_tmd_picture *picture = chosen->picture;
    trw_texture texture = {name_of(task, picture), .picture = picture->picture};
    if (own->depth == TRW_PS1_16_BIT)
        return texture;
    const trw_tmd_picture *holder = chosen->has_palette ? picture : own->palette_holder;
    trw_vram_area area = holder->tim.palettes.area;
    uint64_t first =
        (uint64_t)(own->clut.y - area.y) * area.width + (uint64_t)(own->clut.x - area.x);
    uint32_t size = 1U << trw_ps1_bits(own->depth);
    bool is_its_clt = trw_has_extension(trw_node_name(picture->file), "pxl") &&
                      holder->file == trw_find_same_stem(task, picture->file, "clt");
    if ((holder == picture || is_its_clt) && first % size == 0) {
        texture.palette = (uint32_t)(first / size);
        if (texture.palette > 0)
            texture.name =
                trw_format_text(task, "%s.palette%" PRIu32, texture.name, texture.palette);
        return texture;
    }
    return (trw_texture){
        trw_format_text(task, "%s_clut_%d_%d", texture.name, own->clut.x, own->clut.y),
        .composed = compose(task, picture, holder, first, size)};
}

static trw_texture cut_from_dump(trw_task *task, const page *own, const uint8_t *vram,
                                 trw_tmd_point size)
{
    unsigned x = (unsigned)own->corner.x * trw_ps1_bits(own->depth) / 16;
    trw_ps1_image image = {own->depth, (uint32_t)size.x, (uint32_t)size.y,
                           vram + trw_vram_offset(x, (unsigned)own->corner.y),
                           .stride = TRW_VRAM_STRIDE};
    if (own->depth != TRW_PS1_16_BIT) {
        image.colors = vram + trw_vram_offset((unsigned)own->clut.x, (unsigned)own->clut.y);
        image.color_count =
            TRW_MIN(1U << trw_ps1_bits(own->depth), (unsigned)(TRW_VRAM_WIDTH - own->clut.x));
    }
    trw_picture *picture = trw_new(task, trw_picture, 1);
    return (trw_texture){
        trw_format_text(task, "page_%u_%d_clut_%d_%d", x, own->corner.y, own->clut.x, own->clut.y),
        .composed = picture && trw_ps1_decode(task, &image, picture) ? picture : NULL};
}

// Gives the binding its texture. They are all in memory at once, so the limit is on their sum.
static bool is_new(trw_tmd_binder *binder, uint64_t key, trw_tmd_binding *binding)
{
    size_t count = binder->model->textures.count;
    binding->texture = (uint32_t)trw_map_add(binder->task, &binder->by_picture, key, count);
    binder->pixel_count +=
        binding->texture == count ? (uint64_t)binding->size.x * (uint64_t)binding->size.y : 0;
    return binding->texture == count &&
           trw_within_limit(binder->task, TRW_LIMIT_PIXELS, binder->pixel_count);
}

// ---- Choosing ----

static trw_tmd_point middle_of(const page *own, const trw_tmd_packet *packet)
{
    trw_tmd_point sum = {packet->width / 2, packet->height / 2};
    for (size_t i = 0; i < packet->corner_count; i++)
        sum = (trw_tmd_point){sum.x + packet->corners[i].u, sum.y + packet->corners[i].v};
    int count = TRW_MAX(packet->corner_count, 1);
    return (trw_tmd_point){own->corner.x + sum.x / count, own->corner.y + sum.y / count};
}

static const candidate *choose(trw_task *task, page *own, trw_tmd_point middle)
{
    const candidate *best = NULL;
    const candidate *rival = NULL;
    for (size_t i = 0; own->palette_holder && i < own->candidates.count; i++) {
        const candidate *each = &own->candidates.items[i];
        trw_tmd_binding area = area_of(&each->picture->tim);
        if (!holds(area.corner, area.size, middle) ||
            (best && each->picture->picture == best->picture->picture))
            continue;
        const candidate *other = best && each->rank <= best->rank ? each : best;
        best = other == each ? best : each;
        rival = other && (!rival || other->rank > rival->rank) ? other : rival;
    }
    bool is_in_doubt = best && rival && rival->rank >> 32 == best->rank >> 32;
    if (own->has_warned || (best && !is_in_doubt))
        return best;
    own->has_warned = true;
    if (best)
        trw_warn(task,
                 "%s and %s suit the same polygons, which get the first; a VRAM dump in --with "
                 "settles it",
                 name_of(task, best->picture), name_of(task, rival->picture));
    else
        trw_warn(task,
                 "no TIM nearby has %u-bit pixels in the page at %d,%d%s, so some polygons are "
                 "bare; name one with --with",
                 trw_ps1_bits(own->depth), own->corner.x * (int)trw_ps1_bits(own->depth) / 16,
                 own->corner.y,
                 own->depth == TRW_PS1_16_BIT
                     ? ""
                     : trw_format_text(task, " with a palette at %d,%d", own->clut.x, own->clut.y));
    return best;
}

trw_tmd_binding trw_tmd_bind(trw_tmd_binder *binder, const trw_tmd_packet *packet)
{
    trw_task *task = binder->task;
    trw_tmd_binding binding = {
        TRW_NONE, trw_tmd_page_corner(packet->page), {TRW_TMD_PAGE_SIDE, TRW_TMD_PAGE_SIDE}};
    page *own = page_of(binder, packet);
    if (!own)
        return binding;
    const uint8_t *vram = binder->places[TRW_TMD_PLACES - 1]->vram;
    const candidate *chosen = vram ? NULL : choose(task, own, middle_of(own, packet));
    if (vram) {
        binding.size.x = TRW_MIN(
            binding.size.x, (int)trw_ps1_pixels_in(own->depth, TRW_VRAM_WIDTH) - own->corner.x);
        if (is_new(binder, (uint64_t)(own - binder->pages.items), &binding)) {
            trw_texture texture = cut_from_dump(task, own, vram, binding.size);
            trw_append(task, &binder->model->textures, texture);
        }
    } else if (chosen) {
        binding = area_of(&chosen->picture->tim);
        if (is_new(
                binder,
                trw_hash_pair((uintptr_t)chosen->picture, trw_hash(&own->clut, sizeof own->clut)),
                &binding)) {
            trw_texture texture = make_texture(task, own, chosen);
            trw_append(task, &binder->model->textures, texture);
        }
    }
    return binding;
}
