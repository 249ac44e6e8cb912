#include "fit/model/match_faces.h"

#include <string.h>

#include "fit/model/points.h"

enum { MAX_RIVALS = 16 }; // faces in one place, among which the most alike is chosen

typedef struct matcher {
    trw_task *task;
    const trw_flat_mesh *old;
    const trw_flat_mesh *edited;
    trw_face_matches *pairs;
} matcher;

static uint32_t *new_blanks(trw_task *task, size_t count)
{
    uint32_t *items = trw_new(task, uint32_t, count);
    return items ? memset(items, 0xFF, count * sizeof *items) : NULL;
}

static uint32_t turned(size_t corner, size_t steps)
{
    return (uint32_t)(corner - corner % 3 + (corner + steps) % 3);
}

static void pair(const matcher *match, size_t new_corner, size_t old_corner)
{
    for (size_t k = 0; k < 3; k++)
        match->pairs->old_corners[turned(new_corner, k)] = turned(old_corner, k);
    match->pairs->new_faces[old_corner / 3] = (uint32_t)(new_corner / 3);
}

static bool is_paired(const matcher *match, size_t new_face)
{
    return match->pairs->old_corners[3 * new_face] != TRW_NONE;
}

static bool repeats_a_number(uint32_t a, uint32_t b, uint32_t c)
{
    return a == b || b == c || a == c;
}

// ---- What editors drop ----

static void find_duplicates(const matcher *match)
{
    trw_task scratch = trw_task_begin(match->task);
    trw_map seen = {0};
    for (size_t f = 0; f < match->old->faces.count; f++) {
        const uint32_t *at = match->old->faces.items[f].corners;
        const uint32_t set[] = {TRW_MIN(at[0], TRW_MIN(at[1], at[2])),
                                TRW_MAX(at[0], TRW_MAX(at[1], at[2])), at[0] ^ at[1] ^ at[2]};
        size_t first = trw_map_add(&scratch, &seen, trw_hash(set, sizeof set), f);
        match->pairs->duplicates[f] = first == f ? TRW_NONE : (uint32_t)first;
    }
    trw_task_join(match->task, &scratch);
}

// Which of two such faces Blender keeps is chance, so the one that is gone becomes the duplicate.
static void prefer_paired(const matcher *match)
{
    const trw_face_matches *pairs = match->pairs;
    for (uint32_t f = 0; f < match->old->faces.count; f++) {
        uint32_t first = pairs->duplicates[f];
        if (first != TRW_NONE && pairs->new_faces[f] != TRW_NONE &&
            pairs->new_faces[first] == TRW_NONE) {
            pairs->duplicates[first] = f;
            pairs->duplicates[f] = TRW_NONE;
        }
    }
}

static bool is_dropped_by_blender(const matcher *match, size_t face)
{
    const uint32_t *at = match->old->faces.items[face].corners;
    if (match->old->faces.items[face].is_point)
        return !match->edited->has_points;
    return match->pairs->duplicates[face] != TRW_NONE || repeats_a_number(at[0], at[1], at[2]);
}

static bool is_complete(const matcher *match)
{
    const trw_face_matches *pairs = match->pairs;
    for (size_t f = 0; f < match->edited->faces.count; f++) {
        if (!is_paired(match, f))
            return false;
    }
    for (size_t f = 0; f < match->old->faces.count; f++) {
        const uint32_t *at = match->old->faces.items[f].corners;
        const uint32_t *places = pairs->old_places;
        bool is_flat = (!match->old->faces.items[f].is_point || !match->edited->has_points) &&
                       repeats_a_number(places[at[0]], places[at[1]], places[at[2]]);
        if (pairs->new_faces[f] == TRW_NONE && pairs->duplicates[f] == TRW_NONE && !is_flat)
            return false;
    }
    return true;
}

// ---- By numbers that the vertices share ----

// The same for each turn of a face.
static uint64_t key_of(const trw_flat_face *face, const uint32_t *numbers)
{
    uint64_t key = 0;
    for (size_t k = 0; k < 3; k++) {
        const uint32_t edge[] = {numbers[face->corners[k]], numbers[face->corners[(k + 1) % 3]],
                                 face->material, face->is_point};
        key += trw_hash(edge, sizeof edge);
    }
    return key;
}

static float unlikeness(const trw_flat_vertex *a, const trw_flat_vertex *b)
{
    float sum = a->has_normal && b->has_normal ? trw_gap(a->normal, b->normal) / 64 : 0;
    for (size_t set = 0; set < TRW_UV_SETS; set++)
        sum += fabsf(a->uvs[set].x - b->uvs[set].x) + fabsf(a->uvs[set].y - b->uvs[set].y);
    return sum + fabsf(a->color.x - b->color.x) + fabsf(a->color.y - b->color.y) +
           fabsf(a->color.z - b->color.z) + fabsf(a->color.w - b->color.w);
}

typedef struct numbering {
    const uint32_t *old;
    const uint32_t *new;
    size_t count;
} numbering;

static float cost_of(const matcher *match, numbering numbers, size_t new_face, size_t old_corner)
{
    float cost = 0;
    for (size_t k = 0; k < 3; k++) {
        uint32_t old = trw_corner_vertex(match->old, turned(old_corner, k));
        uint32_t new = trw_corner_vertex(match->edited, 3 * new_face + k);
        if (numbers.old[old] != numbers.new[new])
            return INFINITY;
        cost += unlikeness(&match->old->vertices.items[old], &match->edited->vertices.items[new]);
    }
    return cost;
}

// Takes the most alike face out of the chain that starts at *link.
static void pair_with_best(const matcher *match, numbering numbers, size_t new_face, uint32_t *link,
                           uint32_t *next)
{
    uint32_t *best_link = NULL;
    size_t best = 0;
    float least = INFINITY;
    for (size_t rivals = 0; *link != TRW_NONE && rivals < MAX_RIVALS; rivals++) {
        for (size_t corner = 3 * (size_t)*link; corner < 3 * (size_t)*link + 3; corner++) {
            float cost = cost_of(match, numbers, new_face, corner);
            if (cost + 1e-4F < least) { // a tie goes to the earlier
                least = cost;
                best = corner;
                best_link = link;
            }
        }
        link = &next[*link];
    }
    if (best_link) {
        pair(match, 3 * new_face, best);
        *best_link = next[*best_link];
    }
}

static void pair_by_numbers(const matcher *match, numbering numbers, bool must_be_unique)
{
    trw_task scratch = trw_task_begin(match->task);
    size_t count = match->old->faces.count;
    uint32_t *firsts = new_blanks(&scratch, count);
    uint32_t *next = new_blanks(&scratch, count);
    trw_map chains = {0};
    for (size_t f = count; f-- > 0 && trw_ok(&scratch);) {
        if (match->pairs->new_faces[f] != TRW_NONE)
            continue;
        size_t chain =
            trw_map_add(&scratch, &chains, key_of(&match->old->faces.items[f], numbers.old), f);
        if (chain != TRW_ABSENT) {
            next[f] = firsts[chain];
            firsts[chain] = (uint32_t)f;
        }
    }
    for (size_t f = 0; f < match->edited->faces.count && trw_ok(&scratch); f++) {
        size_t chain = trw_map_get(&chains, key_of(&match->edited->faces.items[f], numbers.new));
        if (!is_paired(match, f) && chain != TRW_ABSENT &&
            (!must_be_unique || firsts[chain] == chain))
            pair_with_best(match, numbers, f, &firsts[chain], next);
    }
    trw_task_join(match->task, &scratch);
}

static uint32_t *number_vertices(trw_task *task, trw_point_set *set, const trw_flat_mesh *flat,
                                 bool by_uv)
{
    uint32_t *numbers = trw_new(task, uint32_t, flat->vertices.count);
    for (size_t i = 0; numbers && i < flat->vertices.count; i++) {
        const trw_flat_vertex *vertex = &flat->vertices.items[i];
        numbers[i] = trw_point_set_add(
            set, by_uv ? (trw_vec3){vertex->uvs[0].x, vertex->uvs[0].y, 0} : vertex->position);
    }
    return numbers;
}

// By their positions or their UVs. False on failure.
static bool number_both(const matcher *match, bool by_uv, float tolerance, numbering *numbers)
{
    trw_task scratch = trw_task_begin(match->task);
    trw_point_set set = {&scratch, .tolerance = tolerance};
    // Rounded positions come first, so that each old one goes to the nearest of them.
    bool is_rounded = !by_uv && match->edited->steps.position > 0;
    numbers->new = is_rounded ? number_vertices(match->task, &set, match->edited, by_uv) : NULL;
    numbers->old = number_vertices(match->task, &set, match->old, by_uv);
    if (!is_rounded)
        numbers->new = number_vertices(match->task, &set, match->edited, by_uv);
    numbers->count = set.points.count;
    return trw_task_join(match->task, &scratch) && numbers->old && numbers->new;
}

// ---- By order ----

// Blender gathers the faces of each material, and keeps their order.
static bool pair_in_order(const matcher *match, bool skips_dropped)
{
    size_t count = match->old->faces.count;
    uint32_t *next = new_blanks(match->task, count);
    trw_map firsts = {0};
    for (size_t f = count; next && f-- > 0;) {
        uint32_t material = match->old->faces.items[f].material;
        if (skips_dropped && is_dropped_by_blender(match, f))
            continue;
        next[f] = (uint32_t)trw_map_get(&firsts, material);
        trw_map_set(match->task, &firsts, material, f);
    }
    for (size_t f = 0; f < match->edited->faces.count && trw_ok(match->task); f++) {
        const trw_flat_face *face = &match->edited->faces.items[f];
        uint32_t old = (uint32_t)trw_map_get(&firsts, face->material);
        if (old == TRW_NONE || match->old->faces.items[old].is_point != face->is_point)
            return false;
        pair(match, 3 * f, 3 * (size_t)old);
        trw_map_set(match->task, &firsts, face->material, next[old]);
    }
    return trw_ok(match->task) && is_complete(match);
}

// Within each material, counts the places that the used vertices go through. An editor's copies of
// a vertex follow each other, so they share a number.
static uint32_t *number_runs(trw_task *task, const trw_flat_mesh *flat, const uint32_t *places)
{
    uint32_t *numbers = trw_new(task, uint32_t, flat->vertices.count);
    uint32_t *faces = new_blanks(task, flat->vertices.count);
    for (uint32_t corner = 0; faces && corner < 3 * flat->faces.count; corner++)
        faces[trw_corner_vertex(flat, corner)] = corner / 3;
    trw_map latest = {0};
    for (size_t i = 0; numbers && faces && i < flat->vertices.count; i++) {
        if (faces[i] == TRW_NONE)
            continue;
        uint32_t material = flat->faces.items[faces[i]].material;
        size_t before = trw_map_get(&latest, material);
        numbers[i] = before == TRW_ABSENT ? 0 : numbers[before] + (places[before] != places[i]);
        trw_map_set(task, &latest, material, i);
    }
    return numbers;
}

// It keeps the order of vertices too, which holds where it has dropped faces at random.
static bool pair_by_vertex_order(const matcher *match)
{
    numbering runs = {.old = number_runs(match->task, match->old, match->pairs->old_places)};
    runs.new = number_runs(match->task, match->edited, match->pairs->new_places);
    match->pairs->duplicates =
        trw_copy(match->task, match->pairs->duplicates, match->old->faces.count * sizeof(uint32_t));
    if (!runs.old || !runs.new || !match->pairs->duplicates)
        return false;
    pair_by_numbers(match, runs, false);
    prefer_paired(match);
    return trw_ok(match->task) && is_complete(match);
}

// In the right order no vertex goes to two places, and most that shared a place still do.
static bool hangs_together(const matcher *match)
{
    const trw_face_matches *pairs = match->pairs;
    uint32_t *of_vertex = new_blanks(match->task, match->old->vertices.count);
    uint32_t *of_place = new_blanks(match->task, pairs->place_count);
    size_t corner_count = 3 * match->edited->faces.count;
    size_t torn = 0;
    for (size_t corner = 0; of_vertex && of_place && corner < corner_count; corner++) {
        uint32_t old = trw_corner_vertex(match->old, pairs->old_corners[corner]);
        uint32_t place = pairs->new_places[trw_corner_vertex(match->edited, corner)];
        uint32_t *shared = &of_place[pairs->old_places[old]];
        if (of_vertex[old] != TRW_NONE && of_vertex[old] != place)
            return false;
        torn += *shared != TRW_NONE && *shared != place;
        of_vertex[old] = *shared = place;
    }
    return trw_ok(match->task) && 4 * torn <= corner_count;
}

typedef enum order { OF_ALL_FACES, OF_KEPT_FACES, OF_VERTICES } order;

static bool try_order(const matcher *match, order kind)
{
    trw_task scratch = trw_task_begin(match->task);
    size_t corner_count = 3 * match->edited->faces.count;
    trw_face_matches attempt = *match->pairs;
    matcher trial = {&scratch, match->old, match->edited, &attempt};
    attempt.old_corners = new_blanks(&scratch, corner_count);
    attempt.new_faces = new_blanks(&scratch, match->old->faces.count);
    bool is_right = attempt.old_corners && attempt.new_faces &&
                    (kind == OF_VERTICES ? pair_by_vertex_order(&trial)
                                         : pair_in_order(&trial, kind == OF_KEPT_FACES)) &&
                    hangs_together(&trial);
    if (is_right) {
        memcpy(match->pairs->old_corners, attempt.old_corners, corner_count * sizeof(uint32_t));
        memcpy(match->pairs->new_faces, attempt.new_faces,
               match->old->faces.count * sizeof(uint32_t));
    }
    return trw_task_join(match->task, &scratch) && is_right;
}

// ---- By neighbours ----

// A hash table of edges, each known by the corner that it starts at. It is a quarter of the size of
// a trw_map, which would be the largest thing in memory.
typedef struct edge_table {
    const trw_flat_mesh *flat;
    const uint32_t *places;
    uint32_t *slots;
    size_t size;
} edge_table;

static uint64_t edge_key(const edge_table *table, size_t from, size_t to)
{
    return (uint64_t)table->places[trw_corner_vertex(table->flat, from)] << 32 |
           table->places[trw_corner_vertex(table->flat, to)];
}

// It holds the edge, or else TRW_NONE.
static uint32_t *slot_of(const edge_table *table, size_t from, size_t to)
{
    uint64_t key = edge_key(table, from, to);
    size_t at = (size_t)(trw_hash(&key, sizeof key) % table->size);
    while (table->slots[at] != TRW_NONE &&
           edge_key(table, table->slots[at], turned(table->slots[at], 1)) != key)
        at = (at + 1) % table->size;
    return &table->slots[at];
}

static edge_table new_edge_table(trw_task *task, const trw_flat_mesh *flat, const uint32_t *places)
{
    size_t size = 5 * flat->faces.count + 1;
    return (edge_table){flat, places, new_blanks(task, size), size};
}

static void add_edge(const edge_table *table, uint32_t corner)
{
    uint32_t *slot = slot_of(table, corner, turned(corner, 1));
    *slot = TRW_MIN(*slot, corner);
}

static void spread(const matcher *match)
{
    const trw_face_matches *pairs = match->pairs;
    trw_task scratch = trw_task_begin(match->task);
    edge_table old_edges = new_edge_table(&scratch, match->old, pairs->old_places);
    edge_table new_edges = new_edge_table(&scratch, match->edited, pairs->new_places);
    TRW_LIST(uint32_t) queue = {0};
    for (uint32_t c = 0; old_edges.slots && c < 3 * match->old->faces.count; c++) {
        if (pairs->new_faces[c / 3] == TRW_NONE)
            add_edge(&old_edges, c);
    }
    for (uint32_t c = 0; old_edges.slots && new_edges.slots && c < 3 * match->edited->faces.count;
         c++) {
        if (is_paired(match, c / 3))
            trw_append(&scratch, &queue, c);
        else
            add_edge(&new_edges, c);
    }
    for (size_t i = 0; i < queue.count; i++) {
        size_t c = queue.items[i];
        size_t was = pairs->old_corners[c];
        uint32_t new = *slot_of(&new_edges, turned(c, 1), c);
        uint32_t old = *slot_of(&old_edges, turned(was, 1), was);
        if (new == TRW_NONE || old == TRW_NONE || is_paired(match, new / 3) ||
            pairs->new_faces[old / 3] != TRW_NONE ||
            match->old->faces.items[old / 3].material !=
                match->edited->faces.items[new / 3].material)
            continue;
        pair(match, new, old);
        trw_append(&scratch, &queue, turned(new, 1));
        trw_append(&scratch, &queue, turned(new, 2));
    }
    trw_task_join(match->task, &scratch);
}

bool trw_match_faces(trw_task *task, const trw_flat_mesh *old, const trw_flat_mesh *edited,
                     float tolerance, trw_face_matches *pairing)
{
    matcher match = {task, old, edited, pairing};
    *pairing = (trw_face_matches){.old_corners = new_blanks(task, 3 * edited->faces.count)};
    pairing->new_faces = new_blanks(task, old->faces.count);
    pairing->duplicates = new_blanks(task, old->faces.count);
    numbering numbers;
    if (!number_both(&match, false, tolerance, &numbers))
        return false;
    pairing->old_places = numbers.old;
    pairing->new_places = numbers.new;
    pairing->place_count = numbers.count;
    find_duplicates(&match);
    pair_by_numbers(&match, numbers, false);
    prefer_paired(&match);
    pairing->is_complete = is_complete(&match) || try_order(&match, OF_ALL_FACES) ||
                           try_order(&match, OF_KEPT_FACES) || try_order(&match, OF_VERTICES);
    if (pairing->is_complete || !number_both(&match, true, 1e-5F, &numbers))
        return trw_ok(task);
    pair_by_numbers(&match, numbers, true);
    spread(&match);
    prefer_paired(&match);
    pairing->is_complete = is_complete(&match);
    return trw_ok(task);
}
