#include "format/tmd/packet.h"

#include <inttypes.h>

enum { HEADER_SIZE = 4, WORD = 4, SPRITE_SIZE_SHIFT = 3 };

unsigned trw_tmd_color_count(const trw_tmd_packet *packet)
{
    if (packet->shape == TRW_TMD_SPRITE || (packet->is_lit && trw_tmd_is_textured(packet)))
        return 0;
    bool has_each = packet->is_lit ? packet->flag & TRW_TMD_GRADED : packet->mode & TRW_TMD_SMOOTH;
    return has_each ? packet->corner_count : 1;
}

unsigned trw_tmd_normal_count(const trw_tmd_packet *packet)
{
    return !packet->is_lit ? 0 : packet->mode & TRW_TMD_SMOOTH ? packet->corner_count : 1;
}

static unsigned sprite_side(const trw_tmd_packet *packet)
{
    return (const unsigned[]){0, 1, 8, 16}[packet->mode >> SPRITE_SIZE_SHIFT & 3];
}

// After its header.
static size_t word_count(const trw_tmd_packet *packet)
{
    if (packet->shape == TRW_TMD_SPRITE)
        return sprite_side(packet) ? 2 : 3;
    return (trw_tmd_is_textured(packet) ? packet->corner_count : 0U) + trw_tmd_color_count(packet) +
           (packet->corner_count + trw_tmd_normal_count(packet) + 1) / 2;
}

// ---- Reading ----

static uint32_t read_index(trw_reader *body, uint32_t count, const char *name)
{
    uint32_t index = trw_read_u16(body, name);
    trw_require(body, index < count, "%" PRIu32 " is past the object's %" PRIu32, index, count);
    return index;
}

static void read_sprite(trw_reader body, uint32_t vertex_count, trw_tmd_packet *packet)
{
    packet->corners->vertex = read_index(&body, vertex_count, "vertex");
    packet->page = trw_read_u16(&body, "page id");
    packet->corners->u = trw_read_u8(&body, "u");
    packet->corners->v = trw_read_u8(&body, "v");
    packet->clut = trw_read_u16(&body, "CLUT id");
    uint16_t side = (uint16_t)sprite_side(packet);
    packet->width = side ? side : trw_read_u16(&body, "width");
    packet->height = side ? side : trw_read_u16(&body, "height");
}

static void read_corners(trw_reader body, uint32_t vertex_count, uint32_t normal_count,
                         trw_tmd_packet *packet)
{
    static const char *const ids[] = {"CLUT id", "page id", "padding", "padding"};
    trw_tmd_corner *corners = packet->corners;
    for (size_t i = 0; trw_tmd_is_textured(packet) && i < packet->corner_count; i++) {
        corners[i].u = trw_read_u8(&body, "u");
        corners[i].v = trw_read_u8(&body, "v");
        uint16_t id = trw_read_u16(&body, ids[i % TRW_TMD_CORNERS]);
        if (i < 2)
            *(i ? &packet->page : &packet->clut) = id;
    }
    for (size_t i = 0; i < packet->corner_count; i++) {
        const uint8_t *color =
            i < trw_tmd_color_count(packet) ? trw_read_array(&body, WORD, 1, "colour") : NULL;
        corners[i].color = color ? (trw_color){color[0], color[1], color[2], 255} : corners->color;
    }
    for (size_t i = 0; i < packet->corner_count; i++) {
        corners[i].normal =
            i < trw_tmd_normal_count(packet)
                ? read_index(&body, normal_count ? normal_count : UINT32_MAX, "normal")
                : corners->normal;
        corners[i].vertex = read_index(&body, vertex_count, "vertex");
    }
    if (trw_reader_left(&body) > 0)
        trw_read_u16(&body, "padding");
}

bool trw_tmd_read_packet(trw_reader *packets, uint32_t vertex_count, uint32_t normal_count,
                         trw_tmd_packet *packet)
{
    *packet = (trw_tmd_packet){.stored.data = packets->data + packets->position};
    trw_read_u8(packets, "olen");
    size_t words = trw_read_u8(packets, "ilen");
    packet->flag = trw_read_u8(packets, "flag");
    packet->mode = trw_read_u8(packets, "mode");
    trw_reader body = trw_read_part(packets, WORD * words, "packet");
    packet->stored.size = HEADER_SIZE + body.size;

    unsigned shape = packet->mode >> TRW_TMD_SHAPE_SHIFT;
    packet->shape = shape <= TRW_TMD_SPRITE ? (trw_tmd_shape)shape : TRW_TMD_UNKNOWN;
    packet->corner_count = shape == TRW_TMD_SPRITE       ? 1
                           : shape == TRW_TMD_LINE       ? 2
                           : packet->mode & TRW_TMD_QUAD ? 4
                                                         : 3;
    // Some tools mark an unlit polygon in only one of the two places, or in neither.
    packet->is_lit = shape == TRW_TMD_POLYGON && !(packet->flag & TRW_TMD_UNLIT) &&
                     !(packet->mode & TRW_TMD_NO_LIGHT);
    if (shape == TRW_TMD_POLYGON && word_count(packet) != words)
        packet->is_lit = !packet->is_lit;
    if (packet->shape == TRW_TMD_UNKNOWN || word_count(packet) != words)
        *packet = (trw_tmd_packet){packet->stored, .flag = packet->flag, .mode = packet->mode};
    else if (packet->shape == TRW_TMD_SPRITE)
        read_sprite(body, vertex_count, packet);
    else
        read_corners(body, vertex_count, normal_count, packet);
    return trw_reader_ok(packets);
}

// ---- Writing ----

// The words of the command that the GPU gets.
static uint8_t drawn_words(const trw_tmd_packet *packet)
{
    bool is_shaded = packet->mode & TRW_TMD_SMOOTH || trw_tmd_color_count(packet) > 1;
    return (uint8_t)(packet->corner_count * (1 + trw_tmd_is_textured(packet)) +
                     (is_shaded ? packet->corner_count : 1));
}

static void set_corners(uint8_t *at, const trw_tmd_packet *packet)
{
    const trw_tmd_corner *corners = packet->corners;
    for (size_t i = 0; trw_tmd_is_textured(packet) && i < packet->corner_count; i++, at += WORD) {
        at[0] = corners[i].u;
        at[1] = corners[i].v;
        if (i < 2)
            trw_set_le16(at + 2, i ? packet->page : packet->clut);
    }
    for (size_t i = 0; i < trw_tmd_color_count(packet); i++, at += WORD)
        memcpy(at, &corners[i].color, 3);
    for (size_t i = 0; i < packet->corner_count; i++, at += 2) {
        if (i < trw_tmd_normal_count(packet)) {
            trw_set_le16(at, (uint16_t)corners[i].normal);
            at += 2;
        }
        trw_set_le16(at, (uint16_t)corners[i].vertex);
    }
}

void trw_tmd_put_packet(trw_buffer *out, const trw_tmd_packet *packet)
{
    const uint8_t *stored = packet->stored.data;
    size_t start = out->size;
    if (stored && stored[2] == packet->flag && stored[3] == packet->mode) {
        trw_put(out, stored, packet->stored.size);
    } else {
        size_t words = word_count(packet);
        trw_put(out, (uint8_t[]){drawn_words(packet), (uint8_t)words, packet->flag, packet->mode},
                HEADER_SIZE);
        trw_put_u32(out, trw_tmd_is_textured(packet) ? 0 : (uint32_t)packet->mode << 24);
        trw_put_fill(out, 0, WORD * (words - 1));
    }
    if (!trw_ok(out->task) || packet->shape == TRW_TMD_UNKNOWN)
        return;
    if (packet->shape == TRW_TMD_SPRITE)
        trw_set_le16(out->data + start + HEADER_SIZE, (uint16_t)packet->corners->vertex);
    else
        set_corners(out->data + start + HEADER_SIZE, packet);
}
