#include "asset/picture.h"
#include "console.h"

enum { LIFE_SIZE = 256 };

static bool read_map(invocation *call, uint8_t map[TRW_MAX_COLORS])
{
    for (size_t i = 0; i < TRW_MAX_COLORS; i++)
        map[i] = (uint8_t)i;
    const char *text = option_text(call, "map");
    for (const char *rest = text; rest && *rest; rest += *rest == ',') {
        int32_t pair[2];
        if (!take_pair(&rest, '=', 0, TRW_MAX_COLORS - 1, pair) || (*rest && *rest != ','))
            return usage_error(
                call, "--map takes pairs of colours from 0 to 255, such as 0=5,3=0, not \"%s\"",
                text);
        map[pair[0]] = (uint8_t)pair[1];
    }
    return true;
}

static int run(invocation *call)
{
    static const char fixed_point[] = "two whole numbers in 1/256 texel, such as -256,128";
    const char *file = required_text(call, "output");
    int32_t size[2] = {0, 0};
    int32_t origin[2] = {0, 0};
    int32_t scale[2] = {LIFE_SIZE, LIFE_SIZE};
    uint8_t map[TRW_MAX_COLORS];
    option_size(call, size);
    option_pair(call, "origin", ',', INT32_MIN, fixed_point, origin);
    option_pair(call, "scale", ',', INT32_MIN, fixed_point, scale);
    read_map(call, map);
    trowel_tiling tiling = {
        .width = (uint32_t)size[0],
        .height = (uint32_t)size[1],
        .origin_x = origin[0],
        .origin_y = origin[1],
        .scale_x = scale[0],
        .scale_y = scale[1],
        .swaps_axes = has_option(call, "swap-axes"),
        .map = map,
    };
    console out;
    console_begin(&out, call);
    if (console_open(&out)) {
        console_note(&out, trowel_tile(out.session, NULL, &tiling, file, &out.listener));
        console_summarise(&out, file);
    }
    return console_end(&out);
}

const command tile_command = {
    .name = "tile",
    .usage = "TEXTURE --size WxH -o PNG",
    .summary = "Fill a rectangle with a texture, as Lemmings DS does.\n"
               "TEXTURE is any indexed picture: an asset, a BMP or a PNG.",
    .example = "lemmings_level_object_database.c/brick --size 128x64 --scale 128,128 "
               "--palette level.bmp -o wall.png",
    .options =
        (const option_rule[]){
            {"output", 'o', "PNG", "The file to write"},
            {"size", 0, "WxH", "In pixels; by default the texture's own"},
            {"origin", 0, "TOX,TOY", "The first pixel's place, in 1/256 texel; by default 0,0"},
            {"scale", 0, "TSX,TSY", "The step for each pixel, in 1/256 texel; by default 256,256"},
            {"swap-axes", 0, NULL, "Exchange across and down"},
            {"map", 0, "FROM=TO,...", "Change colours; those that become 0 are transparent"},
            {0}},
    .shared = "opaque palette with as small force",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
