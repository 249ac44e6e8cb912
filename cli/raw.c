#include "console.h"

static uint64_t offset_option(invocation *call, const char *name)
{
    return option_number(call, name, 0, INT64_MAX);
}

static int run(invocation *call)
{
    const char *recipe = option_text(call, "save-recipe");
    const char *file = recipe ? option_text(call, "output") : required_text(call, "output");
    int32_t size[2] = {0, 0};
    required_text(call, "size");
    option_size(call, size);
    trowel_raw_layout layout = {
        .pixels = required_text(call, "pixels"),
        .width = (uint32_t)size[0],
        .height = (uint32_t)size[1],
        .has_palette_offset = has_option(call, "palette-offset"),
        .palette_pixels = option_text(call, "palette-pixels"),
        .has_plain_palette = has_option(call, "plain-palette"),
    };
    layout.offset = offset_option(call, "offset");
    layout.palette_offset = offset_option(call, "palette-offset");
    console out;
    console_begin(&out, call);
    if (console_open(&out)) {
        trowel_status status =
            file ? trowel_raw(out.session, NULL, &layout, file, &out.listener) : TROWEL_OK;
        if (recipe && status == TROWEL_OK)
            status = trowel_raw_recipe(out.session, NULL, &layout, recipe, &out.listener);
        console_note(&out, status);
        console_summarise(&out, file ? file : recipe);
    }
    return console_end(&out);
}

const command raw_command = {
    .name = "raw",
    .usage = "FILE --size WxH --pixels KIND -o PNG",
    .summary = "Read pixels that have no header.\n"
               "KIND is ps1-4, ps1-8, ps1-16 or ps1-24; ps2-t4, ps2-t8, ps2-ct16, ps2-ct24 or\n"
               "ps2-ct32; or, if swizzled, ps2-t4-as-ct16, ps2-t4-as-ct32 or ps2-t8-as-ct32.",
    .example = "fft.cue/EVENT/FRAME.BIN --size 256x288 --pixels ps1-4 --palette-offset 0x9000 "
               "-o frame.png",
    .options =
        (const option_rule[]){
            {"output", 'o', "PNG", "The file to write"},
            {"size", 0, "WxH", "In pixels"},
            {"pixels", 0, "KIND", "How they are stored"},
            {"offset", 0, "N", "Where they start; by default 0"},
            {"palette-offset", 0, "N", "Where the colours start, in --palette or else in FILE"},
            {"palette-pixels", 0, "KIND", "How colours are stored; by default ps1-16 or ps2-ct32"},
            {"plain-palette", 0, NULL, "PS2: the 256 colours are in plain order, not CSM1"},
            {"save-recipe", 0, "FILE", "Add it to a recipe, for `convert --recipe` and `pack`"},
            {0}},
    .shared = "palette opaque small force",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
