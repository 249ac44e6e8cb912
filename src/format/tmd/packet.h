// A TMD's packet: one polygon, line or sprite.

#ifndef TRW_FORMAT_TMD_PACKET_H
#define TRW_FORMAT_TMD_PACKET_H

#include "asset/picture.h"
#include "base/buffer.h"
#include "base/reader.h"

// Its flag
enum { TRW_TMD_UNLIT = 1, TRW_TMD_TWO_SIDED = 2, TRW_TMD_GRADED = 4 };
// Its mode, whose top three bits are the shape
enum {
    TRW_TMD_NO_LIGHT = 1,
    TRW_TMD_BLENDED = 2,
    TRW_TMD_TEXTURED = 4,
    TRW_TMD_QUAD = 8,
    TRW_TMD_SMOOTH = 0x10,
    TRW_TMD_SHAPE_SHIFT = 5,
};

typedef enum trw_tmd_shape {
    TRW_TMD_UNKNOWN,
    TRW_TMD_POLYGON,
    TRW_TMD_LINE,
    TRW_TMD_SPRITE
} trw_tmd_shape;

enum { TRW_TMD_CORNERS = 4, TRW_TMD_LONGEST_KNOWN = 44, TRW_TMD_LONGEST_PACKET = 1024 };

// What the packet has once, every corner has here.
typedef struct trw_tmd_corner {
    uint32_t vertex, normal;
    trw_color color;
    uint8_t u, v;
} trw_tmd_corner;

typedef struct trw_tmd_packet {
    trw_bytes stored; // empty for a new one
    trw_tmd_shape shape;
    uint8_t flag, mode;
    bool is_lit;
    uint8_t corner_count; // 1 for a sprite
    trw_tmd_corner corners[TRW_TMD_CORNERS];
    uint16_t page, clut;
    uint16_t width, height; // of a sprite
} trw_tmd_packet;

static inline bool trw_tmd_is_textured(const trw_tmd_packet *packet)
{
    return packet->shape == TRW_TMD_SPRITE ||
           (packet->shape == TRW_TMD_POLYGON && packet->mode & TRW_TMD_TEXTURED);
}

// How many it stores: 0, 1, or one for each corner.
unsigned trw_tmd_color_count(const trw_tmd_packet *packet);
unsigned trw_tmd_normal_count(const trw_tmd_packet *packet);

// One whose length fits no layout has an unknown shape, which is no failure. Its vertices are
// checked. So are its normals, if the object has any.
bool trw_tmd_read_packet(trw_reader *packets, uint32_t vertex_count, uint32_t normal_count,
                         trw_tmd_packet *packet);
// With its stored flag and mode, it keeps its spare bytes.
void trw_tmd_put_packet(trw_buffer *out, const trw_tmd_packet *packet);

#endif
