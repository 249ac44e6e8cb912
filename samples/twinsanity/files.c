// Sections, archives, textures and materials.

#include <string.h>

#include "codec/bcn.h"
#include "codec/gs.h"
#include "twinsanity/items.h"

static void put_words(trw_buffer *out, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        trw_put_u32(out, words[i]);
}

trw_bytes twin_section(trw_task *task, const twin_entry *entries, size_t count, bool is_graphics)
{
    trw_buffer out = {.task = task};
    uint32_t start = 12 + 12 * (uint32_t)count;
    uint32_t sum = 0;
    put_words(&out, (uint32_t[]){is_graphics ? 0x10003 : 0x10001, (uint32_t)count, 0}, 3);
    for (size_t i = 0; i < count; i++) {
        uint32_t size = (uint32_t)entries[i].bytes.size;
        put_words(&out, (uint32_t[]){start + sum, size, entries[i].id}, 3);
        sum += size;
    }
    trw_patch_u32(&out, 8, sum);
    for (size_t i = 0; i < count; i++)
        trw_put(&out, entries[i].bytes.data, entries[i].bytes.size);
    return trw_buffer_bytes(&out);
}

void twin_add_archive(trw_task *task, sample_list *list, const char *stem,
                      const sample_list *members)
{
    trw_buffer index = {.task = task};
    trw_buffer data = {.task = task};
    trw_put_u32(&index, 0x501);
    for (size_t i = 0; i < members->count; i++) {
        const sample *member = &members->items[i];
        trw_put_u32(&index, (uint32_t)strlen(member->path));
        for (const char *letter = member->path; *letter; letter++)
            trw_put_u8(&index, (uint8_t)(*letter == '/' ? '\\' : *letter));
        put_words(&index, (uint32_t[]){(uint32_t)data.size, (uint32_t)member->bytes.size}, 2);
        trw_put(&data, member->bytes.data, member->bytes.size);
    }
    add_sample(task, list, trw_format_text(task, "%s.BD", stem), trw_buffer_bytes(&data));
    add_sample(task, list, trw_format_text(task, "%s.BH", stem), trw_buffer_bytes(&index));
}

// ---- Textures ----

typedef struct layout {
    uint32_t width, height, level_count, addresses[7], palette, upload_height;
} layout;

static layout layout_of(const trw_picture *picture)
{
    static const layout known[] = {
        {16, 16, 2, {0, 2}, 8, 32},           {32, 64, 3, {0, 4, 12}, 16, 32},
        {64, 64, 4, {0, 16, 24, 26}, 20, 32}, {128, 32, 3, {0, 8, 10}, 24, 32},
        {128, 256, 1, {0}, 128, 160},
    };
    for (size_t i = 0; picture->indices && i < TRW_COUNT(known); i++) {
        if (known[i].width == picture->width && known[i].height == picture->height)
            return known[i];
    }
    return (layout){picture->width, picture->height, 1, {0}, 0, picture->height};
}

static void put_half(uint8_t *at, trw_color color)
{
    memcpy(at, (uint8_t[]){color.red / 2, color.green / 2, color.blue / 2, color.alpha / 2}, 4);
}

static trw_color color_from_bottom(const trw_picture *picture, size_t x, size_t y)
{
    size_t at = (picture->height - 1 - y) * picture->width + x;
    return picture->indices ? picture->palettes[picture->indices[at]] : picture->colors[at];
}

static void put_video_memory(trw_buffer *out, const trw_picture *picture, const layout *plan)
{
    trw_task *task = out->task;
    trw_gs_area sent = {TRW_GS_CT32, 0, 1, 0, 0, 64, plan->upload_height};
    trw_gs_memory memory;
    uint8_t *indices = trw_new(task, uint8_t, trw_pixel_count(picture));
    uint8_t *payload = trw_put_space(out, 256ULL * plan->upload_height);
    if (!indices || !payload || !trw_gs_make_memory(task, trw_gs_reach(sent), &memory))
        return;
    memset(memory.bytes, 0xFF, memory.size);
    for (uint32_t level = 0; level < plan->level_count; level++) {
        trw_gs_area area = {TRW_GS_T8, plan->addresses[level], plan->width >> level == 128 ? 2 : 1,
                            .width = plan->width >> level, .height = plan->height >> level};
        for (size_t i = 0; i < (size_t)area.width * area.height; i++)
            indices[i] =
                picture->indices[(plan->height - 1 - (i / area.width << level)) * plan->width +
                                 (i % area.width << level)];
        if (!trw_gs_upload(task, memory, area, indices))
            return;
    }
    uint8_t slots[4 * TRW_MAX_COLORS];
    for (size_t i = 0; i < TRW_MAX_COLORS; i++)
        put_half(slots + 4 * trw_gs_palette_slot(i), picture->palettes[i]);
    if (!trw_gs_upload(task, memory, trw_gs_palette_area(TRW_GS_CT32, plan->palette, 256), slots) ||
        !trw_gs_download(task, memory, sent, payload))
        trw_prefix_failure(task, "a Twinsanity texture");
}

static void put_dxt5(trw_buffer *out, const trw_picture *picture)
{
    for (size_t block = 0; block < trw_pixel_count(picture) / TRW_BCN_PIXELS; block++) {
        size_t across = picture->width / 4;
        trw_color colors[TRW_BCN_PIXELS];
        uint8_t bytes[16] = {0};
        for (size_t i = 0; i < TRW_BCN_PIXELS; i++)
            colors[i] =
                color_from_bottom(picture, block % across * 4 + i % 4, block / across * 4 + i / 4);
        trw_bcn_update(TRW_BC3, colors, bytes);
        trw_put(out, bytes, sizeof bytes);
    }
}

static void put_pixels(trw_buffer *out, twin_edition edition, const trw_picture *picture)
{
    for (size_t i = 0; i < trw_pixel_count(picture); i++) {
        trw_color color = color_from_bottom(picture, i % picture->width, i / picture->width);
        uint8_t bytes[] = {color.blue, color.green, color.red, color.alpha};
        if (edition != TWIN_XBOX)
            put_half(bytes, color);
        trw_put(out, bytes, sizeof bytes);
    }
}

trw_bytes twin_texture(trw_task *task, twin_edition edition, trw_picture picture)
{
    trw_buffer out = {.task = task};
    if (!trw_ok(task))
        return (trw_bytes){0};
    layout plan = layout_of(&picture);
    uint32_t upload_width = picture.indices ? 64 : picture.width;
    uint32_t size = 4 * upload_width * plan.upload_height;
    uint32_t quadwords = size / 16;
    put_words(&out, (uint32_t[]){0xE0 + size, 0xBBCC0000}, 2);
    trw_put_u16(&out, (uint16_t)ilogbf((float)picture.width));
    trw_put_u16(&out, (uint16_t)ilogbf((float)picture.height));
    put_words(&out, (uint32_t[]){plan.level_count | (picture.indices ? 0x1300U : 0) | 1 << 24, 0},
              2);
    put_words(&out, plan.addresses, 7);
    put_words(&out, (uint32_t[]){picture.width == 128 ? 2 : 1, 1, 1, 1, 1, 1, 1}, 7);
    put_words(&out, (uint32_t[13]){plan.palette, 1, 0xE0 + size, 0, 0, size / 256, 0x1F}, 13);
    trw_put_u32(&out, 0);
    if (edition == TWIN_XBOX) {
        trw_put_u32(&out, picture.indices ? 2 : 0);
    } else {
        // clang-format off
        const uint32_t tags[] = {
            0x60000005 + quadwords, 0, 0, 0x50000005 + quadwords,
            3, 0x10000000, 0x0E, 0,
            0, 0, 0x51, 0,
            upload_width, plan.upload_height, 0x52, 0,
            0, 0, 0x53, 0,
            0x8000 + quadwords, 0x08000000, 0, 0,
        };
        // clang-format on
        put_words(&out, tags, TRW_COUNT(tags));
    }
    if (!picture.indices)
        put_pixels(&out, edition, &picture);
    else if (edition == TWIN_XBOX)
        put_dxt5(&out, &picture);
    else
        put_video_memory(&out, &picture, &plan);
    if (!picture.indices) // the Xbox's shorter header leaves the size as it was
        trw_put_fill(&out, 0, 0xE4 + size - out.size);
    return trw_buffer_bytes(&out);
}

// ---- Materials ----

static void put_shader(trw_buffer *out, twin_edition edition, twin_material pass, bool is_animated)
{
    bool is_wavy = pass.shader == TWIN_WAVY;
    uint8_t switches[30] = {pass.alpha == TWIN_BLENDED,
                            is_animated,
                            pass.alpha == TWIN_CUT_OUT,
                            5,
                            64,
                            [8] = 2,
                            4,
                            1,
                            1,
                            1,
                            [15] = is_wavy ? 2 : 0,
                            [23] = 1,
                            [29] = is_animated};
    trw_put_u32(out, pass.shader);
    trw_put_fill(out, 0, is_wavy ? 12 : 0);
    trw_put(out, switches, edition == TWIN_DEMO ? 28 : 30);
    trw_put_fill(out, 0, 4 + 16);
    twin_put_point(out, (trw_vec3){0}, 128);
    twin_put_point(out, (trw_vec3){0, 0, is_wavy ? 0.125F : 0}, 0);
    put_words(out, (uint32_t[]){pass.texture, pass.shader}, 2);
    if (is_animated && edition != TWIN_DEMO) {
        // One track of six constant channels, for one frame.
        put_words(out, (uint32_t[]){0, 1 | 6 << 7 | 6 << 11}, 2);
        trw_put_u16(out, 1);
        put_words(out, (uint32_t[]){0x003F0606, 0, 0, 0x10001000, 0x10001000}, 5);
    }
}

trw_bytes twin_material_item(trw_task *task, twin_edition edition, twin_material material)
{
    static const uint32_t keys[] = {
        [TWIN_UNLIT] = 8,  [TWIN_LIT] = 4,         [TWIN_SKINNED] = 2,
        [TWIN_SKY] = 0x10, [TWIN_UI] = 0x10000000, [TWIN_WAVY] = 0x10000};
    trw_buffer out = {.task = task};
    trw_put_u64(&out, keys[material.shader] | (material.is_glossy ? 0x40 : 0));
    trw_put_u32(&out, material.shader == TWIN_SKY ? 0 : material.alpha == TWIN_BLENDED ? 6 : 2);
    trw_put_u32(&out, (uint32_t)strlen(material.name) + 1);
    trw_put(&out, material.name, strlen(material.name) + 1);
    trw_put_u32(&out, 1U + material.is_glossy);
    put_shader(&out, edition, material, false);
    if (material.is_glossy)
        put_shader(&out, edition, (twin_material){"", 12, material.texture, TWIN_BLENDED, false},
                   true);
    return trw_buffer_bytes(&out);
}

void twin_put_ptc(trw_buffer *out, twin_edition edition, const char *name, trw_picture picture)
{
    uint32_t id = 0x70000000 + (uint32_t)out->size;
    trw_bytes texture = twin_texture(out->task, edition, picture);
    trw_bytes material =
        twin_material_item(out->task, edition, (twin_material){name, TWIN_UI, .texture = id});
    put_words(out, (uint32_t[]){id, id + 1}, 2);
    trw_put(out, texture.data, texture.size);
    trw_put(out, material.data, material.size);
}
