// Crash Twinsanity: an island for the demo disc, and a tiny one in each edition of the game.

#include <string.h>

#include "art.h"
#include "twinsanity/chunk_builder.h"

static trw_bytes make_screen(trw_task *task)
{
    trw_buffer out = {.task = task};
    trw_picture whole = art_sunset(task, 512, 512, 256);
    trw_picture tile = whole;
    tile.width = 128;
    tile.height = 256;
    tile.indices = trw_new(task, uint8_t, trw_pixel_count(&tile));
    for (size_t i = 0; i < 8 && tile.indices; i++) {
        for (size_t y = 0; y < 256; y++)
            memcpy(tile.indices + y * 128, whole.indices + (i / 4 * 256 + y) * 512 + i % 4 * 128,
                   128);
        twin_put_ptc(&out, TWIN_PAL, trw_format_text(task, "sunset%zu", i), tile);
    }
    return trw_buffer_bytes(&out);
}

static trw_picture direct_bricks(trw_task *task)
{
    trw_picture indexed = art_bricks(task, 8, 8, 16);
    trw_picture direct = {0};
    for (size_t i = 0; i < 64 && (i || trw_picture_make_direct(task, &direct, 8, 8)); i++)
        direct.colors[i] = art_color_at(&indexed, i);
    return direct;
}

static void add_pictures(chunk_builder style, sample_list *list, const char *folder)
{
    trw_task *task = style.task;
    trw_buffer icons = {.task = task};
    twin_put_ptc(&icons, style.edition, "bricks", direct_bricks(task));
    twin_put_ptc(&icons, style.edition, "island", art_island(task, 16, 16, 256, 1));
    add_sample(task, list, trw_format_text(task, "%s/icons.psm", folder), trw_buffer_bytes(&icons));

    trw_buffer font = {.task = task};
    trw_put_u32(&font, 1);
    twin_put_ptc(&font, style.edition, "page", direct_bricks(task));
    trw_put_u32(&font, 1);
    trw_put_u32(&font, 'A');
    twin_put_point(&font, (trw_vec3){0, 0, 128}, 128);
    add_sample(task, list, trw_format_text(task, "%s/font.psf", folder), trw_buffer_bytes(&font));
}

static void add_bare_items(chunk_builder work, sample_list *list)
{
    static const char *const names[] = {[TEXTURES] = "fur.texture",
                                        [MODELS] = "hat.model",
                                        [SKINS] = "body.skin",
                                        [BLEND_SKINS] = "face.blendskin"};
    add_mole(&work);
    for (size_t i = 0; i < TRW_COUNT(names) && trw_ok(work.task); i++) {
        if (names[i])
            add_sample(work.task, list, trw_format_text(work.task, "twinsanity/bare/%s", names[i]),
                       work.graphics[i].items[0].bytes);
    }
}

static void add_demo(trw_task *task, sample_list *list)
{
    chunk_builder style = {.task = task};
    sample_list members = {0};
    add_default(style, &members, "Startup");
    add_cove(style, &members, "Levels/Island/cove", NULL, 0);
    add_sample(task, &members, "Extras/sunset.psm", make_screen(task));
    twin_add_archive(task, list, "CRASH6/CRASH", &members);
}

void add_twinsanity_samples(trw_task *task, sample_set *samples)
{
    static const char *const folders[] = {"twinsanity/pal", "twinsanity/ntsc", "twinsanity/demo",
                                          "twinsanity/xbox"};
    add_demo(task, &samples->demo);
    for (twin_edition edition = TWIN_PAL; edition <= TWIN_XBOX; edition++) {
        chunk_builder style = {task, edition, .is_tiny = true};
        const char *folder = folders[edition];
        add_default(style, &samples->extra, folder);
        add_cove(style, &samples->extra, trw_format_text(task, "%s/cove", folder), NULL, 0);
        if (edition == TWIN_PAL || edition == TWIN_XBOX)
            add_pictures(style, &samples->extra, folder);
    }
    chunk_builder style = {task, .is_tiny = true};
    add_bare_items(style, &samples->extra);

    sample_list members = {0};
    add_default(style, &members, "Startup");
    add_cove(style, &members, "Levels/west", "levels\\east", 30);
    add_cove(style, &members, "Levels/east", "levels\\west", -30);
    twin_add_archive(task, &samples->extra, "twinsanity/linked/CRASH", &members);
}
