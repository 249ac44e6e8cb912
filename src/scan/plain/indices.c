#include "scan/plain/indices.h"

#include "base/vector.h"

enum {
    BLOCK_NUMBERS = 16, // that are tested at once for being near each other
    NEARBY = 48,        // two indices that differ by no more
    FEWEST_NEARBY = 7,
    JUDGED_TRIANGLES = 64, // by which a piece's kind is chosen
    MIN_SHARED_EDGES = 4,
    MIN_STRIP_FACES = 8,
    MAX_REPEATS = 4,          // of one index in a strip; more are padding
    RESTART_WINDOW = 9,       // numbers on each side of a possible restart
    LONGEST_FIRST_STRIP = 40, // after which the second may well start from 0 again
    ADC_BIT = 0x8000,
    EDGE_SLOTS = 1024,
    MOST_MISSES = 20,
};

static const uint32_t STRIP_END = UINT32_MAX;

typedef struct numbers {
    const uint8_t *data;
    size_t count;
    unsigned width;
    bool is_big_endian;
    uint32_t limit;
} numbers;

// All ones, in either width, is STRIP_END.
static inline uint32_t number_at(const numbers *all, size_t index)
{
    const uint8_t *at = all->data + index * all->width;
    if (all->width == 4)
        return all->is_big_endian ? trw_be32(at) : trw_le32(at);
    uint32_t number = all->is_big_endian ? trw_be16(at) : trw_le16(at);
    return number == UINT16_MAX ? STRIP_END : number;
}

static uint32_t strip_index_at(const numbers *all, size_t index)
{
    uint32_t number = number_at(all, index);
    return number != STRIP_END && all->limit <= ADC_BIT ? number & ~(uint32_t)ADC_BIT : number;
}

static inline trw_u16x8 load_indices(const uint8_t *at, bool is_big_endian)
{
    trw_u16x8 own = (trw_u16x8)trw_load_16(at);
    return (is_big_endian ? own << 8 | own >> 8 : own) & (ADC_BIT - 1);
}

// A mesh's triangles use vertices that lie near each other in its array. The top halves of wide
// numbers are all alike, and so never count.
static bool has_nearby_numbers(const numbers *all, size_t first)
{
    size_t width = all->width;
    uint16_t limit = (uint16_t)TRW_MIN(all->limit, ADC_BIT - 1);
    const uint8_t *start = all->data + first * width;
    trw_u16x8 counts = {0};
    for (const uint8_t *at = start; at < start + BLOCK_NUMBERS * width; at += sizeof counts) {
        trw_u16x8 two_back = load_indices(at, all->is_big_endian);
        trw_u16x8 one_back = load_indices(at + width, all->is_big_endian);
        trw_u16x8 own = load_indices(at + 2 * width, all->is_big_endian);
        counts -= (trw_u16x8)(((own - two_back + NEARBY <= 2 * NEARBY) |
                               (own - one_back + NEARBY <= 2 * NEARBY)) &
                              (own != two_back) & (own < limit));
    }
    trw_u64x2 halves = (trw_u64x2)counts;
    return (halves[0] + halves[1]) * 0x0001000100010001 >> 48 >= FEWEST_NEARBY;
}

// The next mesh's indices start again from about 0.
static bool restarts_at(const numbers *all, size_t index, size_t length)
{
    if (length < RESTART_WINDOW || index + RESTART_WINDOW > all->count)
        return false;
    uint64_t before = 0;
    uint64_t after = 0;
    for (size_t i = 0; i < RESTART_WINDOW; i++) {
        uint32_t old = strip_index_at(all, index - 1 - i);
        uint32_t new = strip_index_at(all, index + i);
        before += old < all->limit ? old : 0;
        after += new < all->limit ? new : 0;
    }
    return before > 2 * after + 2 * RESTART_WINDOW;
}

// ---- Lists ----

static unsigned numbers_per_face(trw_index_kind kind)
{
    return kind == TRW_INDEX_PADDED_LIST ? 4 : 3;
}

// False if a corner is repeated, or is no index.
static bool read_face(const numbers *all, size_t first, const trw_index_piece *piece,
                      trw_face *face)
{
    bool is_padded = piece->kind == TRW_INDEX_PADDED_LIST;
    if (first + numbers_per_face(piece->kind) > all->count)
        return false;
    for (unsigned i = 0; i < 3; i++) {
        uint32_t number = number_at(all, first + i + (is_padded && i >= piece->padding));
        if (number >= all->limit)
            return false;
        face->corners[i] = (uint16_t)number;
    }
    const uint16_t *corners = face->corners;
    return corners[0] != corners[1] && corners[1] != corners[2] && corners[0] != corners[2];
}

static bool has_edge(const trw_face *face, uint16_t from, uint16_t to)
{
    const uint16_t *corners = face->corners;
    return (corners[0] == from && corners[1] == to) || (corners[1] == from && corners[2] == to) ||
           (corners[2] == from && corners[0] == to);
}

static bool are_neighbours(const trw_face *a, const trw_face *b)
{
    return has_edge(a, b->corners[1], b->corners[0]) || has_edge(a, b->corners[2], b->corners[1]) ||
           has_edge(a, b->corners[0], b->corners[2]);
}

// A set of edges that forgets some. Zero is no edge.
static uint32_t *slot_of(uint32_t *slots, uint32_t edge)
{
    return &slots[(edge * 0x9E3779B1U >> 16) % EDGE_SLOTS];
}

// Faces that are wound alike run along a common edge in opposite ways, and never in the same way.
// This counts the first, less the second, or gives 0 if they are too few for a mesh.
static int count_shared_edges(const numbers *all, size_t first, const trw_index_piece *piece)
{
    trw_face face;
    for (size_t i = 0; i < MIN_SHARED_EDGES; i++) {
        if (!read_face(all, first + i * numbers_per_face(piece->kind), piece, &face))
            return 0;
    }
    uint32_t slots[EDGE_SLOTS] = {0};
    int shared = 0;
    int count = 0;
    for (; count < JUDGED_TRIANGLES && read_face(all, first, piece, &face); count++) {
        for (size_t i = 0; i < 3; i++) {
            uint32_t from = face.corners[i];
            uint32_t to = face.corners[(i + 1) % 3];
            uint32_t *own = slot_of(slots, from << 16 | to);
            shared += (*slot_of(slots, to << 16 | from) == (to << 16 | from)) -
                      (*own == (from << 16 | to));
            *own = from << 16 | to;
        }
        first += numbers_per_face(piece->kind);
        if (count >= JUDGED_TRIANGLES / 4 && shared <= 0)
            return 0;
    }
    return shared >= MIN_SHARED_EDGES && 4 * shared >= count ? shared : 0;
}

// Which of every four numbers hardly changes, or 4 if none.
static unsigned find_padding(const numbers *all, size_t first)
{
    unsigned best = 4;
    unsigned most = 4;
    for (unsigned lane = 0; lane < 4; lane++) {
        unsigned same = 0;
        for (size_t i = first + lane; i + 4 < TRW_MIN(first + 32, all->count); i += 4)
            same += number_at(all, i) == number_at(all, i + 4);
        best = same > most ? lane : best;
        most = TRW_MAX(most, same);
    }
    return best;
}

// Sets the piece's kind, and moves `first` to the start of a triangle.
static bool choose_list(const numbers *all, size_t *first, trw_index_piece *piece)
{
    unsigned padding = find_padding(all, *first);
    size_t start = *first;
    int most = 0;
    for (unsigned way = 0; way < (padding < 4 ? 7U : 3U); way++) {
        trw_index_piece tried = *piece;
        unsigned skip = way < 3 ? way : way - 3;
        tried.kind = way < 3 ? TRW_INDEX_LIST : TRW_INDEX_PADDED_LIST;
        tried.padding = (uint8_t)((padding + 4 - skip) % 4);
        int shared = count_shared_edges(all, start + skip, &tried);
        if (shared > most) {
            most = shared;
            *piece = tried;
            *first = start + skip;
        }
    }
    return most > 0;
}

static bool starts_next_mesh(const numbers *all, size_t at, const trw_face *face, size_t length)
{
    return TRW_MIN(TRW_MIN(face->corners[0], face->corners[1]), face->corners[2]) == 0 &&
           restarts_at(all, at, length);
}

// Whether the face at `at` has a neighbour among the next ones in one direction, up to `last`.
static bool has_neighbour(const numbers *all, size_t at, size_t last, const trw_index_piece *piece)
{
    size_t step = numbers_per_face(piece->kind);
    trw_face own;
    trw_face other;
    (void)read_face(all, at, piece, &own);
    for (size_t i = 0; at != last && i < 8 * JUDGED_TRIANGLES; i++) {
        at = last > at ? at + step : at - step;
        if (read_face(all, at, piece, &other) && are_neighbours(&own, &other))
            return true;
    }
    return false;
}

// Widens [*first, *end) both ways, but not below `floor`.
static void grow_list(const numbers *all, const trw_index_piece *piece, size_t floor, size_t *first,
                      size_t *end)
{
    size_t step = numbers_per_face(piece->kind);
    trw_face face;
    for (*end = *first;
         read_face(all, *end, piece, &face) && !starts_next_mesh(all, *end, &face, *end - *first);)
        *end += step;
    while (*first >= floor + step && read_face(all, *first, piece, &face) &&
           !starts_next_mesh(all, *first, &face, *first - floor) &&
           read_face(all, *first - step, piece, &face))
        *first -= step;
    // The numbers of a header pass for a triangle or two, which then join no other.
    for (int i = 0; i < 2 && *end - *first > step; i++) {
        trw_face first_face;
        (void)read_face(all, *first, piece, &first_face);
        bool is_usual_start =
            first_face.corners[0] + first_face.corners[1] + first_face.corners[2] == 3;
        *first += is_usual_start || has_neighbour(all, *first, *end - step, piece) ? 0 : step;
    }
}

// Where a list that ended at `end` goes on in step, or 0.
static size_t resume_list(const numbers *all, size_t end, const trw_index_piece *piece)
{
    size_t step = numbers_per_face(piece->kind);
    trw_face face;
    end += read_face(all, end, piece, &face) ? 0 : step;
    for (size_t i = 0; i < MIN_SHARED_EDGES; i++) {
        if (!read_face(all, end + i * step, piece, &face))
            return 0;
    }
    // Unless another kind of list is the better one there.
    size_t first = end;
    trw_index_piece other = *piece;
    bool is_other = choose_list(all, &first, &other) && (first != end || other.kind != piece->kind);
    return is_other ? 0 : end;
}

// ---- Strips ----

static bool continues_strip(const numbers *all, size_t index)
{
    uint32_t number = strip_index_at(all, index);
    size_t same = 1;
    while (same <= MAX_REPEATS && index + same < all->count &&
           strip_index_at(all, index + same) == number)
        same++;
    return same <= MAX_REPEATS && (number < all->limit || number == STRIP_END);
}

static void grow_strips(const numbers *all, size_t floor, size_t *first, size_t *end)
{
    for (*end = *first; *end < all->count && continues_strip(all, *end) &&
                        !(strip_index_at(all, *end) == 0 && *end - *first > LONGEST_FIRST_STRIP &&
                          restarts_at(all, *end, *end - *first));)
        ++*end;
    while (*first > floor && *first < *end && continues_strip(all, *first - 1) &&
           !(strip_index_at(all, *first) == 0 && restarts_at(all, *first, *first - floor)))
        --*first;
}

// Strips of a mesh share edges with each other, but draw no triangle twice.
static bool are_strips(const numbers *all, size_t first, size_t end)
{
    uint32_t edges[EDGE_SLOTS] = {0};
    uint32_t faces[EDGE_SLOTS] = {0};
    unsigned count = 0;
    unsigned repeated = 0;
    unsigned joined = 0;
    for (size_t i = first; i + 2 < end && count < 4 * JUDGED_TRIANGLES; i++) {
        uint32_t a = strip_index_at(all, i);
        uint32_t b = strip_index_at(all, i + 1);
        uint32_t c = strip_index_at(all, i + 2);
        if (a == b || b == c || a == c || (a | b | c) == STRIP_END || c != number_at(all, i + 2)) {
            joined++;
            continue;
        }
        uint32_t face = (a * a + b * b + c * c) * 0x10001U + (a + b + c) * 0x2545F491U + a * b * c;
        uint32_t outer_edge = TRW_MIN(a, c) << 16 | TRW_MAX(a, c);
        repeated += *slot_of(faces, face) == face;
        joined += *slot_of(edges, outer_edge) == outer_edge;
        *slot_of(faces, face) = face;
        *slot_of(edges, outer_edge) = outer_edge;
        count++;
    }
    return count >= MIN_STRIP_FACES && 16 * repeated < count && 16 * joined >= count;
}

// ---- Both ----

static bool append_piece(trw_task *task, trw_index_piece piece, size_t first, size_t end,
                         trw_index_pieces *pieces)
{
    piece.offset += first * piece.width;
    piece.count = (uint32_t)(end - first);
    return trw_append(task, pieces, piece);
}

// Gives where to go on, or 0 if no piece lies at `first`.
static size_t add_piece(trw_task *task, const numbers *all, size_t first, size_t floor,
                        trw_index_piece piece, trw_index_pieces *pieces)
{
    size_t end;
    size_t start = first;
    if (choose_list(all, &first, &piece)) {
        grow_list(all, &piece, floor, &first, &end);
        // The list goes on after a restart or a degenerate face, however scattered its faces are
        // there.
        for (size_t next; end > start && (next = resume_list(all, end, &piece)) != 0;) {
            append_piece(task, piece, first, end, pieces);
            first = next;
            grow_list(all, &piece, first, &first, &end);
        }
    } else {
        // The list may start within the block.
        size_t later = first + BLOCK_NUMBERS / 2;
        trw_index_piece other = piece;
        if (later + BLOCK_NUMBERS < all->count && choose_list(all, &later, &other))
            return 0;
        piece.kind = TRW_INDEX_STRIPS;
        numbers nearby = *all;
        nearby.count = TRW_MIN(all->count, first + 8 * JUDGED_TRIANGLES);
        grow_strips(&nearby, first, &first, &end);
        if (find_padding(all, first) < 4 || !are_strips(all, first, end))
            return 0;
        grow_strips(all, floor, &first, &end);
    }
    return end > start && append_piece(task, piece, first, end, pieces) ? end : 0;
}

// Whether eight words are all small, or all ones.
static bool are_wide(const uint8_t *at, bool is_big_endian)
{
    const uint8_t top_half[] = {is_big_endian, is_big_endian, !is_big_endian, !is_big_endian};
    uint32_t mask;
    memcpy(&mask, top_half, sizeof mask);
    trw_u32x4 first = (trw_u32x4)trw_load_16(at), second = (trw_u32x4)trw_load_16(at + 16);
    trw_u32x4 bits =
        (first & (trw_u32x4)(first != STRIP_END)) | (second & (trw_u32x4)(second != STRIP_END));
    return !trw_nonzero_lanes((trw_u8x16)(bits & mask * UINT8_MAX));
}

void trw_find_index_pieces(trw_task *task, trw_bytes bytes, uint64_t offset, bool is_big_endian,
                           uint32_t limit, trw_index_pieces *pieces)
{
    const numbers narrow = {bytes.data, bytes.size / 2, 2, is_big_endian, limit};
    const numbers wide = {bytes.data, bytes.size / 4, 4, is_big_endian, limit};
    size_t floor = 0;
    size_t misses = 0;
    for (size_t at = 0; at + 4 * (BLOCK_NUMBERS + 2) <= bytes.size && trw_ok(task);) {
        const numbers *all = are_wide(bytes.data + at, is_big_endian) ? &wide : &narrow;
        size_t width = all->width, first = all == &wide ? at / 4 : at / 2;
        trw_index_piece piece = {offset, .width = (uint8_t)width, .is_big_endian = is_big_endian};
        bool is_tried = has_nearby_numbers(all, first);
        size_t end =
            is_tried ? add_piece(task, all, first, (floor + width - 1) / width, piece, pieces) : 0;
        floor = end ? end * width : floor;
        // A piece grows backwards too, so numbers that keep failing are tried more seldom.
        misses = is_tried && !end ? TRW_MIN(misses + 1, MOST_MISSES)
                 : end            ? 0
                                  : misses - (misses > 0);
        at = end ? (size_t)trw_align_up(floor, 4) : at + 2 * BLOCK_NUMBERS * (1 + misses / 4);
    }
}

void trw_append_faces(trw_task *task, const trw_index_piece *piece, const uint8_t *data,
                      trw_faces *faces)
{
    numbers all = {data, piece->count, piece->width, piece->is_big_endian, TRW_MAX_PLAIN_VERTICES};
    trw_face face;
    if (piece->kind != TRW_INDEX_STRIPS) {
        for (size_t i = 0; i < all.count; i += numbers_per_face(piece->kind)) {
            if (read_face(&all, i, piece, &face))
                trw_append(task, faces, face);
        }
        return;
    }
    // Bit 15 is a flag unless some indices come near it.
    all.limit = ADC_BIT;
    for (size_t i = 0; i < all.count; i++) {
        if (number_at(&all, i) - (ADC_BIT - NEARBY) < NEARBY)
            all.limit = TRW_MAX_PLAIN_VERTICES;
    }
    for (size_t i = 0, start = 0; i < all.count; i++) {
        uint32_t c = strip_index_at(&all, i);
        start = c == STRIP_END ? i + 1 : start;
        if (i < start + 2 || c != number_at(&all, i))
            continue;
        bool is_turned = (i - start) % 2;
        uint32_t a = strip_index_at(&all, i - 2 + is_turned);
        uint32_t b = strip_index_at(&all, i - 1 - is_turned);
        if (a != b && b != c && a != c)
            trw_append(task, faces, (trw_face){{(uint16_t)a, (uint16_t)b, (uint16_t)c}});
    }
}
