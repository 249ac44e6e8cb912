#include "format/lemmings/tmx_pieces.h"

#include "base/text.h"
#include "format/lemmings/tmx_names.h"

// ---- One piece ----

typedef struct axis {
    int64_t origin, scale;
} axis;

static bool fits_a_field(int64_t value)
{
    return value >= INT32_MIN && value <= INT32_MAX;
}

bool trw_tmx_corners(trw_task *task, const trw_tmx_object *object, int32_t corners[4])
{
    trw_tmx_box box = object->box;
    const int64_t wide[] = {box.x, box.y, box.x + box.width - 1, box.y + box.height - 1};
    for (size_t i = 0; i < TRW_COUNT(wide); i++) {
        corners[i] = (int32_t)wide[i];
        if (!fits_a_field(wide[i]))
            (void)trw_tmx_refuse(task, object->item, "%s", "it lies too far from the level");
    }
    return trw_ok(task);
}

static int32_t number_of(trw_task *task, const trw_tmx_object *object, const char *name,
                         int32_t usual)
{
    return (int32_t)trw_tmx_integer(task, object->item, name, trw_tmx_inherited(object, name),
                                    usual, INT32_MIN, INT32_MAX);
}

static bool is_ticked(trw_task *task, const trw_tmx_object *object, const char *name)
{
    return trw_tmx_either(task, object->item, name, trw_tmx_inherited(object, name), "false",
                          "true");
}

static uint32_t flags_of(trw_task *task, const trw_tmx_object *object)
{
    bool is_behind = is_ticked(task, object, "behind");
    bool paints_on = is_ticked(task, object, "paint on");
    if (is_behind && paints_on)
        (void)trw_tmx_refuse(task, object->item, "%s",
                             "a piece can go behind or paint on, but not both");
    return (is_ticked(task, object, "erase") ? TRW_PIECE_ERASES : 0U) |
           (is_behind || paints_on ? TRW_PIECE_IS_MASKED : 0U) |
           (is_behind ? TRW_PIECE_IS_BEHIND : 0U) |
           (is_ticked(task, object, "swap axes") ? TRW_PIECE_SWAPS_AXES : 0U) |
           (uint32_t)number_of(task, object, "other flags", 0);
}

// The walk then starts from the other end. A box is at most 2^32 long, so nothing overflows.
static axis mirrored(axis walk, int64_t length)
{
    return (axis){walk.origin + (length - 1) * walk.scale, -walk.scale};
}

// Each quarter turn is a flip and an exchange of the axes.
static void turn(const trw_tmx_object *object, axis axes[2], uint32_t *flags)
{
    unsigned turns = object->quarter_turns;
    bool swaps = *flags & TRW_PIECE_SWAPS_AXES;
    if (object->is_flipped_across != (turns >= 2))
        axes[swaps] = mirrored(axes[swaps], turns % 2 ? object->box.height : object->box.width);
    if (object->is_flipped_down != (turns == 1 || turns == 2))
        axes[!swaps] = mirrored(axes[!swaps], turns % 2 ? object->box.width : object->box.height);
    *flags ^= turns % 2 ? TRW_PIECE_SWAPS_AXES : 0U;
}

static bool put_color_map(trw_buffer *records, const trw_tmx_object *object, size_t count)
{
    uint8_t map[TRW_MAX_COLORS];
    for (size_t i = 0; i < count; i++)
        map[i] = (uint8_t)i;
    const char *text = trw_tmx_inherited(object, "colour map");
    if (text && !trw_parse_color_map(text, map, count))
        return trw_tmx_refuse(records->task, object->item,
                              "its colour map must be at most %zu numbers from 0 to 255, as in "
                              "\"0 17 2-15\"",
                              count);
    trw_put(records, map, count);
    return true;
}

static bool read_texture(trw_task *task, const trw_tmx_object *object, trw_level_piece *piece)
{
    static const char *const textured[] = {"texture",  "TOX",        "TOY",         "TSX",
                                           "TSY",      "colour map", "erase",       "behind",
                                           "paint on", "swap axes",  "other flags", NULL};
    static const char *const solid[] = {"texture",  "colour",    "erase",       "behind",
                                        "paint on", "swap axes", "other flags", NULL};
    const char *name = trw_shown_picture(task, object, "texture");
    if (!name || !trw_parse_texture(name, piece))
        return trw_tmx_refuse(task, object->item, "%s",
                              "a piece needs a texture such as archive/texture16_012, "
                              "level/texture256_000 or solid");
    if (object->tile.is_foreign && piece->texture & TRW_IS_OWN)
        return trw_tmx_refuse(task, object->item, "%s",
                              "its texture belongs to the level that it was pasted from");
    if (piece->is_solid && !trw_tmx_inherited(object, "colour"))
        return trw_tmx_refuse(task, object->item, "%s",
                              "a solid piece needs a colour, which is an index of the palette");
    return trw_tmx_has_only(task, object->item, piece->is_solid ? solid : textured);
}

static bool put_piece(trw_buffer *records, const trw_tmx_object *object)
{
    trw_task *task = records->task;
    trw_level_piece piece = {0};
    int32_t corners[4];
    if (!read_texture(task, object, &piece) || !trw_tmx_corners(task, object, corners))
        return false;
    uint32_t flags = flags_of(task, object);
    axis axes[] = {
        {number_of(task, object, "TOX", 0), number_of(task, object, "TSX", TRW_ONE_TEXEL)},
        {number_of(task, object, "TOY", 0), number_of(task, object, "TSY", TRW_ONE_TEXEL)}};
    if (!piece.is_solid)
        turn(object, axes, &flags);
    trw_put_u32(records, piece.is_solid                    ? TRW_TYPE_SOLID
                         : piece.piece.texture.has_nibbles ? TRW_TYPE_16_COLORS
                                                           : TRW_TYPE_256_COLORS);
    trw_put_u32(records, flags);
    for (size_t i = 0; i < TRW_COUNT(corners); i++)
        trw_put_u32(records, (uint32_t)corners[i]);
    if (piece.is_solid) {
        trw_put_u32(records, (uint32_t)number_of(task, object, "colour", 0));
        return trw_ok(task);
    }
    const int64_t fields[] = {axes[0].origin, axes[1].origin, axes[0].scale, axes[1].scale};
    for (size_t i = 0; i < TRW_COUNT(fields); i++) {
        if (!fits_a_field(fields[i]))
            return trw_tmx_refuse(task, object->item, "%s", "its scale is too large to mirror");
        trw_put_u32(records, (uint32_t)fields[i]);
    }
    trw_put_u32(records, piece.texture);
    return put_color_map(records, object, trw_color_map_size(&piece));
}

// ---- Their order ----

// The game has one list. The map has two: the layer that is drawn last first, and all the rest.
// Each keeps the order that the user gave it, and the ids tell how they interleave.
typedef struct ranked_piece {
    const trw_tmx_object *object;
    int64_t rank;
    size_t before; // in the longest run of rising ids that ends here
} ranked_piece;

typedef TRW_LIST(ranked_piece) ranked_pieces;

// The longest run of rising ids is the pieces that kept their place. Any other goes with the next
// that did.
static void rank(trw_task *task, ranked_pieces *list)
{
    ranked_piece *pieces = list->items;
    size_t *ends = trw_new(task, size_t, list->count + 1); // of the best run of each length
    size_t longest = 0;
    for (size_t i = 0; ends && i < list->count; i++) {
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (pieces[ends[middle]].object->id < pieces[i].object->id)
                low = middle + 1;
            else
                high = middle;
        }
        pieces[i].before = low ? ends[low - 1] : SIZE_MAX;
        ends[low] = i;
        longest = TRW_MAX(longest, low + 1);
    }
    size_t kept = longest ? ends[longest - 1] : SIZE_MAX;
    int64_t next_rank = INT64_MAX;
    for (size_t i = list->count; i-- > 0;) {
        if (i == kept) {
            next_rank = pieces[i].object->id;
            kept = pieces[i].before;
        }
        pieces[i].rank = next_rank;
    }
}

static bool is_last_first(trw_task *task, const trw_tmx_object *object)
{
    return trw_tmx_either(task, object->layer, "last first",
                          trw_tmx_property(object->layer, "last first"), "false", "true");
}

size_t trw_put_tmx_pieces(trw_buffer *records, const trw_tmx *map)
{
    trw_task *task = records->task;
    ranked_pieces front = {0};
    ranked_pieces behind = {0};
    for (size_t i = 0; i < map->objects.count; i++) {
        const trw_tmx_object *forwards = &map->objects.items[i];
        const trw_tmx_object *backwards = &map->objects.items[map->objects.count - 1 - i];
        if (trw_same_ignoring_case(forwards->type, "piece") && !is_last_first(task, forwards))
            trw_append(task, &front, (ranked_piece){.object = forwards});
        if (trw_same_ignoring_case(backwards->type, "piece") && is_last_first(task, backwards))
            trw_append(task, &behind, (ranked_piece){.object = backwards});
    }
    rank(task, &front);
    rank(task, &behind);
    for (size_t f = 0, b = 0; trw_ok(task) && (f < front.count || b < behind.count);) {
        bool takes_behind =
            f == front.count || (b < behind.count && behind.items[b].rank <= front.items[f].rank);
        put_piece(records, takes_behind ? behind.items[b++].object : front.items[f++].object);
    }
    return front.count + behind.count;
}
