#include "format/twinsanity/scenery.h"

#include <inttypes.h>

#include "format/twinsanity/fields.h"

enum {
    HAS_SKY = 0x10000,
    HAS_LIGHTS = 0x20000,
    LIGHT_SLOTS_SIZE = 1024,

    // What follows is named by the game's own number for its class.
    NOTHING = 3,
    BRANCH = 0x1600,
    LEAF = 0x1605,
    TREE = 0x160A,

    CHILDREN = 8,
    DEEPEST = 32, // cells would by then be smaller than a float can tell apart
    HAS_DOORWAY = 0x80000,
    MIN_LINK_SIZE = 12 + 2 * TRW_TWIN_MATRIX_SIZE,
};

// ---- Scenery ----

static uint32_t read_header(trw_reader *reader, trw_twin_scenery *scenery)
{
    *scenery = (trw_twin_scenery){0};
    uint32_t flags = trw_read_u32(reader, "flags");
    trw_twin_read_text(reader, "chunk path");
    trw_read_u32(reader, "fog colour");
    scenery->has_tree = trw_read_u32(reader, "tree tag") == TREE;
    trw_read_u8(reader, "unused");
    if (flags & HAS_SKY)
        scenery->sky = trw_read_u32(reader, "sky id");
    return flags;
}

bool trw_twin_read_scenery_header(trw_reader *reader, trw_twin_scenery *scenery)
{
    read_header(reader, scenery);
    return trw_reader_ok(reader);
}

// They light only the objects, and only while the game runs.
static void read_lights(trw_reader *reader)
{
    static const struct {
        const char *count, *name;
        size_t size;
    } kinds[] = {{"ambient light count", "ambient lights", 72},
                 {"directional light count", "directional lights", 90},
                 {"point light count", "point lights", 74},
                 {"spot light count", "spot lights", 108}};
    uint32_t counts[TRW_COUNT(kinds)];
    trw_read_array(reader, LIGHT_SLOTS_SIZE, 1, "light slots");
    trw_read_u32(reader, "light count");
    for (size_t i = 0; i < TRW_COUNT(kinds); i++)
        counts[i] = trw_read_u32(reader, kinds[i].count);
    for (size_t i = 0; i < TRW_COUNT(kinds); i++)
        trw_read_array(reader, counts[i], kinds[i].size, kinds[i].name);
}

static void read_placements(trw_reader *reader, trw_twin_scenery *scenery)
{
    size_t mesh_count = trw_read_u16(reader, "mesh count");
    size_t count = mesh_count + trw_read_u16(reader, "LOD count");
    uint64_t boxes_at = trw_reader_offset(reader);
    trw_read_array(reader, count, TRW_TWIN_BOX_SIZE, "culling boxes");
    const uint8_t *ids = trw_read_array(reader, count, sizeof(uint32_t), "mesh and LOD ids");
    uint64_t matrices_at = trw_reader_offset(reader);
    const uint8_t *matrices = trw_read_array(reader, count, TRW_TWIN_MATRIX_SIZE, "matrices");
    for (size_t i = 0; ids && matrices && i < count; i++)
        trw_append(reader->task, &scenery->placements,
                   (trw_twin_placement){trw_le32(ids + i * sizeof(uint32_t)), i >= mesh_count,
                                        trw_twin_matrix_at(matrices + i * TRW_TWIN_MATRIX_SIZE),
                                        boxes_at + i * TRW_TWIN_BOX_SIZE, trw_reader_offset(reader),
                                        matrices_at + i * TRW_TWIN_MATRIX_SIZE});
}

static void read_node(trw_reader *reader, trw_twin_scenery *scenery, bool is_branch, unsigned depth)
{
    trw_reader_label(reader, "node", depth ? reader->record_number + 1 : 0);
    trw_twin_cell cell = {trw_reader_offset(reader), .first = scenery->placements.count};
    uint32_t tag = trw_read_u32(reader, "placements tag");
    trw_require(reader, depth <= DEEPEST, "the tree is more than %d levels deep", DEEPEST);
    trw_require(reader, tag == TRW_TWIN_PLACEMENTS_TAG || tag == NOTHING,
                "0x%" PRIx32 " is not known", tag);
    if (tag == TRW_TWIN_PLACEMENTS_TAG)
        read_placements(reader, scenery);
    cell.end = trw_reader_offset(reader);
    cell.count = scenery->placements.count - cell.first;
    trw_append(reader->task, &scenery->cells, cell);
    trw_read_array(reader, 4, TRW_TWIN_VECTOR_SIZE, "cell");
    trw_read_array(reader, 16, 1, "lights that reach it");
    uint32_t kinds[CHILDREN];
    for (size_t i = 0; is_branch && i < CHILDREN; i++) {
        kinds[i] = trw_read_u32(reader, "child's kind");
        trw_require(reader, kinds[i] == BRANCH || kinds[i] == LEAF || kinds[i] == NOTHING,
                    "0x%" PRIx32 " is not known", kinds[i]);
    }
    for (size_t i = 0; is_branch && i < CHILDREN && trw_reader_ok(reader); i++) {
        if (kinds[i] != NOTHING)
            read_node(reader, scenery, kinds[i] == BRANCH, depth + 1);
    }
}

bool trw_twin_read_scenery(trw_reader *reader, trw_twin_scenery *scenery)
{
    if (read_header(reader, scenery) & HAS_LIGHTS)
        read_lights(reader);
    if (scenery->has_tree) {
        trw_read_u32(reader, "tree depth");
        read_node(reader, scenery, true, 0);
    }
    return trw_reader_ok(reader);
}

// ---- Moving scenery ----

static bool read_piece(trw_reader *reader, trw_twin_piece *piece)
{
    trw_read_u32(reader, "unused");
    uint32_t hull_count = trw_read_u32(reader, "hull count");
    for (uint32_t i = 0; i < hull_count && trw_reader_ok(reader); i++)
        trw_twin_read_hull(reader);
    trw_read_u32(reader, "length in frames");
    trw_twin_block *block = &piece->block;
    if (trw_twin_read_block(reader, sizeof(float), block) && block->track_count > 0 &&
        block->frame_count > 0 &&
        trw_twin_read_track(block, TRW_TWIN_PIECE_SHOWS + 1, &piece->track))
        piece->frame_count = block->frame_count;
    piece->is_lod = trw_read_u8(reader, "is a LOD");
    piece->id = trw_read_u32(reader, "mesh or LOD id");
    piece->box_at = trw_reader_offset(reader);
    return trw_read_array(reader, 1, TRW_TWIN_BOX_SIZE, "culling box") != NULL;
}

bool trw_twin_read_moving_scenery(trw_reader *reader, trw_twin_pieces *pieces)
{
    trw_read_u32(reader, "version");
    uint16_t count = trw_read_u16(reader, "piece count");
    for (size_t i = 0; i < count && trw_reader_ok(reader); i++) {
        trw_reader_label(reader, "piece", i);
        trw_twin_piece piece = {0};
        if (read_piece(reader, &piece))
            trw_append(reader->task, pieces, piece);
    }
    return trw_reader_ok(reader);
}

// ---- Links ----

bool trw_twin_read_links(trw_reader *reader, trw_twin_links *links)
{
    uint32_t count = trw_read_count(reader, MIN_LINK_SIZE, "link count");
    for (size_t i = 0; i < count && trw_reader_ok(reader); i++) {
        trw_reader_label(reader, "link", i);
        uint32_t kind = trw_read_u32(reader, "kind");
        trw_twin_link link = {.path = trw_twin_read_text(reader, "path")};
        uint32_t flags = trw_read_u32(reader, "flags");
        trw_twin_read_matrix(reader, "matrix for objects");
        link.matrix = trw_twin_read_matrix(reader, "matrix for scenery");
        if (flags & HAS_DOORWAY)
            trw_read_array(reader, 4, TRW_TWIN_VECTOR_SIZE, "doorway");
        while (kind & 1) {
            kind = trw_read_u32(reader, "another hull follows");
            trw_twin_read_hull(reader);
        }
        trw_append(reader->task, links, link);
    }
    return trw_reader_ok(reader);
}
