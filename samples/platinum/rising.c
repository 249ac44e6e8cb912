// Metal Gear Rising: a robot for the demo disc, and a small file for every variant.

#include "platinum/archive.h"
#include "platinum/digger.h"
#include "platinum/model.h"
#include "platinum/motion.h"
#include "platinum/texture.h"

enum { COLOR_ID = 0xC0, NORMAL_ID, SHADE_ID };

static trw_color paint_ramps(float u, float v)
{
    return (trw_color){(uint8_t)(255 * u), (uint8_t)(255 * v), 160, (uint8_t)(255 - 200 * u * v)};
}

static const texture_design textures[] = {
    {COLOR_ID, paint_ramps, 16, DXT1, 5, false},
    {NORMAL_ID, paint_ramps, 8, DXT5, 4, false},
    {SHADE_ID, paint_ramps, 6, DXT3, 1, false},
};

static const texture_design plain_textures[] = {
    {1, paint_ramps, 8, ARGB, 4, false},
    {2, paint_ramps, 8, ALPHA8, 1, false},
    {3, paint_ramps, 8, RGB565, 2, false},
};

static const texture_design cube = {4, paint_ramps, 4, DXT1, 3, true};

// One track of each kind, and one for a bone that is not there.
static const mot_wave sway[] = {
    {-1, MOVE_Z, 1, 0, 1, 0.25F, 0}, {0, MOVE_X, 0, 0.5F, 0, 0, 0},  {0, TURN_X, 2, 0, 0.3F, 1, 0},
    {0, TURN_Y, 3, 0, 0.3F, 1, 0},   {0, TURN_Z, 4, 0, 0.3F, 1, 0},  {5, MOVE_Y, 5, 1, 0.1F, 1, 0},
    {5, TURN_X, 6, 0, 0.5F, 1, 0},   {5, SCALE_X, 7, 1, 0.2F, 1, 0}, {5, SCALE_Z, 8, 1, 0.2F, 1, 0},
    {0xFFE, MOVE_X, 0, 1, 0, 0, 0},
};

// A post with a cap, and a shadow. `variant` has the flags.
static trw_bytes make_post(trw_task *task, wmb_design variant)
{
    static const wmb_bone bones[] = {{0, -1, {0, 0, 0}}, {5, 0, {0, 1, 0}}};
    static const wmb_material materials[] = {{"ois00_xbxeX", COLOR_ID, NORMAL_ID, SHADE_ID},
                                             {"ois01_sbxeX", COLOR_ID, 0, 0}};
    static const char *const meshes[] = {"post", "cap"};
    static const wmb_shape shapes[] = {
        {0, 0, {0, 1}, {0, 0, 0}, {0, 2, 0}, 0.25F, 4, 0, 0},
        {1, 1, {1, 1}, {0, 2, 0}, {0, 2.5F, 0}, 0.5F, 2, 0, 0},
        {0, 0, {0, 1}, {0, 0, 0}, {0, 2.5F, 0}, 0.25F, 2, 0, 3},
    };
    return make_wmb(task, &(wmb_design){variant.vertex_flags, variant.big_endian,
                                        variant.has_strips, variant.has_cutting_data, 3, shapes,
                                        TRW_COUNT(shapes), bones, TRW_COUNT(bones), materials,
                                        TRW_COUNT(materials), meshes, TRW_COUNT(meshes)});
}

static void add(trw_task *task, sample_list *list, const char *name, trw_bytes bytes)
{
    add_sample(task, list, trw_format_text(task, "platinum/%s", name), bytes);
}

static void add_models(trw_task *task, sample_list *list)
{
    static const uint32_t formats[] = {0x107, 0x10307, 0x137, 0x337, 0x10337};
    for (size_t i = 0; i < TRW_COUNT(formats); i++) {
        add(task, list, trw_format_text(task, "post_%05x.wmb", formats[i]),
            make_post(task, (wmb_design){.vertex_flags = formats[i]}));
    }
    add(task, list, "post_cuttable.wmb",
        make_post(task, (wmb_design){0x10137, .has_cutting_data = true}));
    add(task, list, "post_console.wmb", make_post(task, (wmb_design){0x10307, .big_endian = true}));
}

static void add_textures(trw_task *task, sample_list *list)
{
    sample wtp = {0};
    add(task, list, "plain.wta", make_texture_set(task, plain_textures, 3, PC, &wtp.bytes));
    add(task, list, "plain.wtp", wtp.bytes);
    add(task, list, "plain_xbox.wtb", make_texture_set(task, plain_textures, 2, XBOX, NULL));
    add(task, list, "cube_ps3.wtb", make_texture_set(task, &cube, 1, PS3, NULL));
    add(task, list, "cube.dds", make_image(task, &cube, PC));
    add(task, list, "dx10.dds", make_image(task, &textures[1], PC_DX10));
}

// Fills in a DAT and its DTT.
static void make_character(trw_task *task, platform system, sample pair[2])
{
    bool is_console = system != PC;
    sample wtp = {.path = "post.wtp"};
    const sample members[] = {
        {"post.wmb", make_post(task, (wmb_design){0x10337, is_console, .has_strips = is_console})},
        {"post.wta", make_texture_set(task, textures, TRW_COUNT(textures), system, &wtp.bytes)},
        {"post.exp", {0}},
        {"post_0000.mot", make_mot(task, sway, TRW_COUNT(sway), 20, is_console)},
    };
    pair[0].bytes = make_dat(task, members, TRW_COUNT(members), is_console);
    pair[1].bytes = make_dat(task, &wtp, 1, is_console);
}

// The prop has no textures of its own, and takes the room's.
static trw_bytes make_game(trw_task *task)
{
    trw_bytes post = make_post(task, (wmb_design){.vertex_flags = 0x10107});
    const placement scenery[] = {{"gate_left", post, {-2, 0, 0}, 0, 1},
                                 {"gate_right", post, {2, 0, 0}, 0.25F, 2}};
    const placement props[] = {{"ba001f", {0}, {0, 0, 3}, 0.25F, 1},
                               {"ba001f", {0}, {0, 0, 6}, 0, 0.5F}};
    const sample room[] = {{"r100.scr", make_scr(task, scenery, TRW_COUNT(scenery), false)},
                           {"r100.ly2", make_ly2(task, props, TRW_COUNT(props), false)}};
    const sample set = {"r100scr.wtb",
                        make_texture_set(task, textures, TRW_COUNT(textures), PC, NULL)};
    const sample files[] = {
        {"ba/ba001f.dat", make_dat(task, &(sample){"ba001f.wmb", post}, 1, false)},
        {"r1/r100.dat", make_dat(task, room, TRW_COUNT(room), false)},
        {"r1/r100.dtt", make_dat(task, &set, 1, false)},
    };
    return make_cpk(task, files, TRW_COUNT(files), CPK_RISING);
}

static void add_archives(trw_task *task, sample_list *list)
{
    static const char *const names[] = {[PC] = "pc", [PS3] = "ps3", [XBOX] = "xbox"};
    sample pair[] = {{.path = "pl/post.dat"}, {.path = "pl/post.dtt"}};
    for (platform system = PC; system <= XBOX; system++) {
        if (!names[system])
            continue;
        make_character(task, system, pair);
        add(task, list, trw_format_text(task, "%s.dat", names[system]), pair[0].bytes);
        add(task, list, trw_format_text(task, "%s.dtt", names[system]), pair[1].bytes);
    }
    trw_bytes post = make_post(task, (wmb_design){0x107, .big_endian = true});
    const sample loose[] = {{"art/cube.dds", make_image(task, &cube, PC)}, {"post.wmb", post}};
    const placement place = {"ba001f", post, {1, 2, 3}, 0.25F, 2};
    add(task, list, "game.cpk", make_game(task));
    add(task, list, "named.cpk", make_cpk(task, loose, TRW_COUNT(loose), CPK_PLAIN));
    add(task, list, "nameless.cpk", make_cpk(task, loose, TRW_COUNT(loose), CPK_NAMELESS));
    add(task, list, "post.wmb.crilayla", make_crilayla(task, post, true));
    add(task, list, "console_room.scr", make_scr(task, &place, 1, true));
    add(task, list, "console_props.ly2", make_ly2(task, &place, 1, true));
    add(task, list, "sway.mot", make_mot(task, sway, TRW_COUNT(sway), 20, false));
}

void add_rising_samples(trw_task *task, sample_set *samples)
{
    add_digger(task, &samples->demo);
    add_models(task, &samples->extra);
    add_textures(task, &samples->extra);
    add_archives(task, &samples->extra);
}
