#include "renderware/geometry.h"

#define WHITE                                                                                      \
    {                                                                                              \
        255, 255, 255, 255                                                                         \
    }
#define PAINT                                                                                      \
    {                                                                                              \
        60, 255, 0, 255                                                                            \
    }

typedef struct frame {
    const char *name;
    int parent;
    trw_vec3 place;
    size_t first_tube, tube_count; // of its atomic, if it has one
} frame;

// A person's frames are its bones, but for the first.
static void put_bone(trw_buffer *out, uint32_t number)
{
    enum { FIRST_ID = 20 };
    size_t start = rw_begin(out, 0x11E);
    trw_put_u32(out, 0x100);
    trw_put_u32(out, FIRST_ID + number);
    trw_put_u32(out, number == 0 ? RW_WORM_BONES : 0);
    if (number == 0)
        trw_put_u64(out, (uint64_t)36 << 32);
    for (uint32_t i = 0; number == 0 && i < RW_WORM_BONES; i++) {
        trw_put_u32(out, FIRST_ID + i);
        trw_put_u32(out, i);
        trw_put_u32(out, i + 1 == RW_WORM_BONES);
    }
    rw_end(out, start);
}

static void put_frames(trw_buffer *out, const frame *frames, uint32_t count, bool has_bones)
{
    size_t list = rw_begin(out, 0x0E);
    size_t table = rw_begin(out, RW_STRUCT);
    trw_put_u32(out, count);
    for (const frame *each = frames; each < frames + count; each++) {
        const float matrix[] = {
            1, 0, 0, 0, 1, 0, 0, 0, 1, each->place.x, each->place.y, each->place.z};
        for (size_t i = 0; i < TRW_COUNT(matrix); i++)
            trw_put_f32(out, matrix[i]);
        trw_put_u32(out, (uint32_t)each->parent);
        trw_put_u32(out, 0);
    }
    rw_end(out, table);
    for (uint32_t i = 0; i < count; i++) {
        size_t extension = rw_begin(out, RW_EXTENSION);
        if (has_bones && i > 0)
            put_bone(out, i - 1);
        size_t name = rw_begin(out, 0x0253F2FE);
        trw_put_text(out, frames[i].name);
        rw_end(out, name);
        rw_end(out, extension);
    }
    rw_end(out, list);
}

static trw_bytes make_clump(trw_task *task, const frame *frames, uint32_t count,
                            const rw_tube *tubes, rw_pipeline pipeline, bool is_native)
{
    trw_buffer out = {.task = task};
    uint32_t atomic_count = 0;
    for (uint32_t i = 0; i < count; i++)
        atomic_count += frames[i].tube_count > 0;
    size_t clump = rw_begin(&out, 0x10);
    rw_put_words(&out, RW_STRUCT, (uint32_t[]){atomic_count, 0, 0}, 3);
    put_frames(&out, frames, count, pipeline == RW_PERSON);
    size_t list = rw_begin(&out, 0x1A);
    rw_put_words(&out, RW_STRUCT, &atomic_count, 1);
    for (const frame *each = frames; each < frames + count; each++) {
        if (each->tube_count > 0)
            rw_put_geometry(&out, tubes + each->first_tube, each->tube_count, pipeline, is_native);
    }
    rw_end(&out, list);
    for (uint32_t i = 0, geometry = 0; i < count; i++) {
        if (frames[i].tube_count == 0)
            continue;
        size_t atomic = rw_begin(&out, 0x14);
        rw_put_words(&out, RW_STRUCT, (uint32_t[]){i, geometry++, 5, 0}, 4);
        rw_put_words(&out, RW_EXTENSION, NULL, 0);
        rw_end(&out, atomic);
    }
    rw_put_words(&out, RW_EXTENSION, NULL, 0);
    rw_end(&out, clump);
    return trw_buffer_bytes(&out);
}

trw_bytes rw_make_van(trw_task *task, bool is_native)
{
    static const rw_tube tubes[] = {
        {{0, -0.5F, 0.75F}, {1, 1.5F, 0.75F}, 1, 4, 2, WHITE, "panel"},
        {{0, 1.5F, 0.5F}, {1, 0.5F, 0.5F}, 1, 4, 2, PAINT, NULL},
        {{0, -0.375F, 0}, {0.0625F, 0.375F, 0.375F}, 0, 4, 2, {40, 60, 90, 160}, NULL},
        {{0.0625F, 0, 0}, {0.125F, 0.375F, 0.375F}, 0, 8, 2, WHITE, "Tyre"},
    };
    static const frame frames[] = {
        {"van", -1, {0, 0, 0}, 0, 0},
        {"chassis", 0, {0, 0, 0.25F}, 0, 2},
        {"door_lf_dummy", 1, {-1, 1.875F, 0.5F}, 0, 0},
        {"door_lf_ok", 2, {0, 0, 0}, 2, 1},
        {"door_lf_dam", 2, {0, 0, 0}, 2, 1},
        {"wheel_rf_dummy", 0, {1, 1.25F, 0}, 0, 0},
        {"wheel", 5, {0, 0, 0}, 3, 1},
        {"wheel_lf_dummy", 0, {-1, 1.25F, 0}, 0, 0},
        {"wheel_rb_dummy", 0, {1, -1.25F, 0}, 0, 0},
        {"wheel_lb_dummy", 0, {-1, -1.25F, 0}, 0, 0},
    };
    return make_clump(task, frames, TRW_COUNT(frames), tubes, RW_VEHICLE, is_native);
}

trw_bytes rw_make_tower(trw_task *task, bool is_native)
{
    static const rw_tube tube = {{0, 0, 8}, {3, 3, 8}, 2, 8, 6, WHITE, "bricks"};
    return make_clump(task, &(frame){"tower", -1, {0, 0, 0}, 0, 1}, 1, &tube, RW_BUILDING,
                      is_native);
}

trw_bytes rw_make_worm(trw_task *task, bool is_native)
{
    static const rw_tube tube = {{0, 0, 1}, {0.25F, 0.25F, 1}, 2, 4, 5, WHITE, "panel"};
    static const frame frames[] = {
        {"worm", -1, {0, 0, 0}, 0, 1},
        {"tail", 0, {0, 0, 0}, 0, 0},
        {"middle", 1, {0, 0, 1}, 0, 0},
        {"head", 2, {0, 0, 1}, 0, 0},
    };
    return make_clump(task, frames, TRW_COUNT(frames), &tube, RW_PERSON, is_native);
}
