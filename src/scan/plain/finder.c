// The finder of plain arrays of vertices and indices, with no packets. The sweep notes where floats
// lie. Those that no other finder has taken are then searched, with the bytes around them.

#include "base/pool.h"
#include "base/sort.h"
#include "scan/plain/floats.h"
#include "scan/plain/model.h"

enum {
    WIDEST_BREAK = 128 << 10, // between the floats of one region
    MARGIN = 4 << 10,         // around a region, beside one as big as its floats
    FEW_BYTES = 64 << 10,
    MAX_REGION = 16 << 20, // of floats
    WIDEST_GAP = 16 << 10, // between the meshes of one find
    MIN_FACES = 48,        // of a find without normals; tables in programs give fewer by chance
    REGIONS_AT_ONCE = 64,
    MAX_FACES = 1 << 19, // then a find is ended
};

// Floats whose exponents lie at the same place in their words.
typedef struct float_region {
    uint64_t start; // of the first exponent
    uint64_t end;
    uint64_t float_size; // roughly
} float_region;

typedef TRW_LIST(float_region) float_regions;

// One region, on any thread.
typedef struct region_search {
    trw_task task;
    trw_range range;
    uint64_t first_exponent;
    trw_plain_meshes meshes;
} region_search;

typedef TRW_LIST(region_search) region_searches;

typedef struct plain_search {
    float_regions by_place[4];
    size_t next[4]; // the first of each that the gaps have not passed
    region_searches waiting;
} plain_search;

static bool is_promising(const uint8_t *at)
{
    return trw_exponent_place(at) >= 0;
}

static void begin(trw_scanner *scanner)
{
    scanner->state = trw_new(scanner->window->task, plain_search, 1);
}

static void visit(trw_scanner *scanner, uint64_t offset)
{
    plain_search *search = scanner->state;
    const uint8_t *at = trw_peek(scanner->window, offset, TRW_FLOAT_PROBE_SIZE);
    int place = at ? trw_exponent_place(at) : -1;
    if (place < 0)
        return;
    offset += (unsigned)place;
    float_regions *regions = &search->by_place[offset % 4];
    float_region *last = regions->count ? &regions->items[regions->count - 1] : NULL;
    if (last && offset - last->end <= TRW_MIN(WIDEST_BREAK, MARGIN + 2 * last->float_size) &&
        offset - last->start < MAX_REGION) {
        last->end = offset;
        last->float_size += TRW_PROBE_STEP;
    } else {
        // One probe alone is chance.
        regions->count -= last && last->start == last->end;
        trw_append(scanner->window->task, regions, (float_region){offset, offset, TRW_PROBE_STEP});
    }
}

static void search_region(void *searches, size_t index)
{
    region_search *own = (region_search *)searches + index;
    uint64_t start = own->range.offset;
    trw_task scratch = trw_task_begin(&own->task);
    const uint8_t *data = trw_source_load(&scratch, own->range.source, start, own->range.size);
    if (data) {
        size_t size = (size_t)own->range.size;
        size_t exponent = (size_t)((own->first_exponent - start) % 4);
        bool is_sure;
        bool is_big_endian =
            trw_are_floats_big_endian((trw_bytes){data + exponent, size - exponent}, &is_sure);
        // A few floats may not tell their byte order.
        for (int turn = 0; turn < (size < FEW_BYTES && !is_sure ? 2 : 1) && own->meshes.count == 0;
             turn++) {
            size_t skip = is_big_endian ? exponent : (exponent + 1) % 4;
            trw_find_plain_meshes(&own->task, &scratch, (trw_bytes){data + skip, size - skip},
                                  start + skip, is_big_endian, &own->meshes);
            is_big_endian = !is_big_endian;
        }
    }
    trw_task_join(&own->task, &scratch);
}

static void run_searches(trw_task *task, region_searches *searches, trw_plain_meshes *meshes)
{
    trw_parallel_for(task->pool, searches->count, search_region, searches->items);
    for (region_search *own = searches->items; searches->count > 0; own++, searches->count--) {
        for (size_t i = 0; i < own->meshes.count; i++) {
            trw_plain_mesh mesh = own->meshes.items[i];
            mesh.pieces.items =
                trw_copy(task, mesh.pieces.items, mesh.pieces.count * sizeof *mesh.pieces.items);
            trw_append(task, meshes, mesh);
        }
        trw_task_join(task, &own->task);
    }
}

static void add_search(const trw_scanner *scanner, float_region region, uint64_t start,
                       uint64_t end, region_searches *searches)
{
    uint64_t margin = MARGIN + region.float_size;
    start = TRW_MAX(start, region.start - TRW_MIN(region.start, margin));
    end = TRW_MIN(end, region.end + margin);
    if (region.start < region.end && start + TRW_PROBE_STEP <= end)
        trw_append(scanner->window->task, searches,
                   (region_search){trw_task_begin(scanner->task),
                                   {scanner->window->whole, start, end - start},
                                   .first_exponent = region.start});
}

static uint64_t start_of(const trw_plain_mesh *mesh)
{
    return TRW_MIN(mesh->positions.offset, mesh->pieces.items->offset);
}

static uint64_t end_of(const trw_plain_mesh *mesh)
{
    return TRW_MAX(mesh->positions.offset +
                       (uint64_t)(mesh->vertex_count - 1) * mesh->positions.stride + 12,
                   trw_piece_end(&mesh->pieces.items[mesh->pieces.count - 1]));
}

static int by_start(const void *left, const void *right)
{
    return (start_of(left) > start_of(right)) - (start_of(left) < start_of(right));
}

static const char *reading_of(trw_task *task, const trw_plain_mesh *mesh, size_t face_count)
{
    const trw_index_piece *piece = mesh->pieces.items;
    return trw_format_text(
        task, "%zu triangles: plain arrays%s, %s of %u-bit indices; position every %u bytes%s%s",
        face_count, piece->is_big_endian ? ", big-endian" : "",
        piece->kind == TRW_INDEX_STRIPS ? "strips" : "a list", 8U * piece->width,
        mesh->positions.stride, mesh->normals.stride ? ", normal" : "",
        mesh->uvs.stride ? ", UV" : "");
}

// Gives how many of the meshes it took.
static size_t add_find(trw_scanner *scanner, trw_plain_mesh *meshes, size_t most)
{
    uint64_t end = end_of(meshes);
    size_t count = 0;
    size_t face_count = 0;
    double confidence = 0;
    const trw_plain_mesh *biggest = meshes;
    for (; count < most && start_of(&meshes[count]) <= end + WIDEST_GAP && face_count < MAX_FACES;
         count++) {
        const trw_plain_mesh *mesh = &meshes[count];
        end = TRW_MAX(end, end_of(mesh));
        face_count += mesh->face_count;
        confidence += (double)mesh->face_count * sqrt(TRW_MAX((double)mesh->smoothness, 0));
        biggest = mesh->face_count > biggest->face_count ? mesh : biggest;
    }
    if (face_count < MIN_FACES && !biggest->normals.stride)
        return count;
    trw_task *task = scanner->task;
    trw_plain_meshes own = {meshes, .count = count};
    trw_append(task, &scanner->scan->finds,
               (trw_find){TROWEL_MODEL, start_of(meshes), end - start_of(meshes),
                          reading_of(task, biggest, face_count), confidence / (double)face_count,
                          .data = trw_copy(task, &own, sizeof own)});
    return count;
}

static void visit_gap(trw_scanner *scanner, uint64_t start, uint64_t end)
{
    plain_search *search = scanner->state;
    trw_plain_meshes meshes = {0};
    for (size_t place = 0; place < TRW_COUNT(search->by_place); place++) {
        const float_regions *regions = &search->by_place[place];
        size_t *next = &search->next[place];
        while (*next < regions->count && regions->items[*next].end < start)
            ++*next;
        for (size_t i = *next;
             i < regions->count && regions->items[i].start < end && trw_ok(scanner->task); i++) {
            add_search(scanner, regions->items[i], start, end, &search->waiting);
            if (search->waiting.count == REGIONS_AT_ONCE)
                run_searches(scanner->task, &search->waiting, &meshes);
        }
    }
    run_searches(scanner->task, &search->waiting, &meshes);
    trw_sort(meshes.items, meshes.count, sizeof *meshes.items, by_start);
    for (size_t i = 0; i < meshes.count && trw_ok(scanner->task);)
        i += add_find(scanner, meshes.items + i, meshes.count - i);
}

const trw_finder trw_finder_plain_arrays = {
    .since_version = 2,
    .is_promising = is_promising,
    .begin = begin,
    .visit = visit,
    .visit_gap = visit_gap,
    .decode = trw_decode_plain_meshes,
    .write = trw_write_plain_meshes,
};
