#include "exchange/png_in.h"

#include <math.h>
#include <png.h>

#include "base/endian.h"
#include "exchange/png_chunks.h"

enum {
    SIGNATURE_SIZE = 8,
    BEST_DEFLATE_RATIO = 1032,
};

typedef struct png_input {
    trw_task *scratch; // libpng's memory, and its failure
    trw_bytes file;
    size_t position;
    trw_png_curve curve;
    trw_png *out;
} png_input;

// ---- What libpng calls ----

static void *allocate(png_structp png, png_alloc_size_t size)
{
    png_input *input = png_get_mem_ptr(png);
    return trw_allocate_raw(input->scratch, size);
}

static void leave_to_the_task(png_structp png, void *memory)
{
    (void)png;
    (void)memory;
}

static void on_error(png_structp png, const char *message)
{
    png_input *input = png_get_error_ptr(png);
    trw_set_failure(input->scratch, TROWEL_BROKEN, "the PNG is broken near 0x%zx: %s",
                    input->position, message);
    png_longjmp(png, 1);
}

// They concern chunks that are not used.
static void ignore_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static void take_bytes(png_structp png, png_bytep out, size_t size)
{
    png_input *input = png_get_io_ptr(png);
    if (!trw_fits(input->position, size, input->file.size))
        png_error(png, "the file is cut short");
    memcpy(out, input->file.data + input->position, size);
    input->position += size;
}

// ---- Gamma ----

// Within this of 1 / 2.2, a gamma only says "an ordinary picture".
static const double ordinary_gamma = 0.4545;
static const double gamma_tolerance = 0.05;

bool trw_png_has_odd_gamma(trw_task *task, trw_bytes file)
{
    double gamma = trw_is_png(file) ? trw_png_gamma(task, file) : 0;
    return gamma > 0 && fabs(gamma - ordinary_gamma) > gamma_tolerance;
}

// For each stored value from 0 to `highest`, the one for a screen. NULL on failure.
static const uint8_t *make_levels(const png_input *input, unsigned highest)
{
    double gamma = trw_png_gamma(input->scratch, input->file);
    uint8_t *levels = trw_new(input->scratch, uint8_t, highest + 1);
    memset(input->out->has_level, false, sizeof input->out->has_level);
    for (unsigned i = 0; levels && i <= highest; i++) {
        double light = pow((double)i / highest, gamma > 0 ? 1 / gamma : 1);
        double value = input->curve == TRW_PNG_POWER ? pow(light, 1 / 2.2)
                       : light <= 0.0031308          ? 12.92 * light
                                                     : 1.055 * pow(light, 1 / 2.4) - 0.055;
        levels[i] = (uint8_t)lround(255 * value);
        input->out->has_level[levels[i]] = true;
    }
    return levels;
}

static bool convert_colors(const png_input *input, trw_color *colors, size_t count)
{
    const uint8_t *levels = make_levels(input, UINT8_MAX);
    for (trw_color *each = colors; levels && each < colors + count; each++)
        *each =
            (trw_color){levels[each->red], levels[each->green], levels[each->blue], each->alpha};
    return levels != NULL;
}

static bool convert_deep_colors(const png_input *input, const uint8_t *deep, trw_picture *picture)
{
    const uint8_t *levels = make_levels(input, UINT16_MAX);
    for (size_t i = 0; levels && i < trw_pixel_count(picture); i++, deep += 2 * sizeof(trw_color))
        picture->colors[i] =
            (trw_color){levels[trw_be16(deep)], levels[trw_be16(deep + 2)],
                        levels[trw_be16(deep + 4)], (uint8_t)((trw_be16(deep + 6) + 128) / 257)};
    return levels != NULL;
}

// ---- Reading. Any call to libpng may jump back to read_guarded. ----

static bool make_indexed(trw_task *task, png_structp png, png_infop info, trw_picture *picture)
{
    const png_input *input = png_get_io_ptr(png);
    png_colorp colors = NULL;
    int color_count = 0;
    png_get_PLTE(png, info, &colors, &color_count);
    // libpng drops a tRNS that is longer than the palette, as some editors write it.
    trw_bytes alphas = trw_png_find_chunk(input->file, "tRNS");
    trw_bytes background = trw_png_find_chunk(input->file, "bKGD");
    input->out->background = background.size == 1 ? background.data[0] : -1;
    if (!trw_picture_make_indexed(task, picture, png_get_image_width(png, info),
                                  png_get_image_height(png, info), (uint32_t)color_count, 1))
        return false;
    for (int i = 0; i < color_count; i++)
        picture->palettes[i] = (trw_color){colors[i].red, colors[i].green, colors[i].blue,
                                           (size_t)i < alphas.size ? alphas.data[i] : 255};
    png_set_packing(png);
    return true;
}

static bool make_direct(trw_task *task, png_structp png, png_infop info, trw_picture *picture)
{
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    return trw_picture_make_direct(task, picture, png_get_image_width(png, info),
                                   png_get_image_height(png, info));
}

static bool read_picture(trw_task *task, png_structp png, png_infop info, trw_picture *picture)
{
    const png_input *input = png_get_io_ptr(png);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // the task has its own
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_QUIET_USE);
    png_read_info(png, info);
    trw_bytes alphas = trw_png_find_chunk(input->file, "tRNS");
    if (alphas.data && !trw_png_chunk_is_sound(alphas))
        png_error(png, "tRNS: CRC error");
    input->out->has_alpha = alphas.data || png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA;
    if (trw_saturating_product(png_get_rowbytes(png, info), png_get_image_height(png, info)) >
        trw_saturating_product(input->file.size, BEST_DEFLATE_RATIO))
        png_error(png, "the file is too short for a picture of its size");

    bool is_indexed = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    if (!(is_indexed ? make_indexed : make_direct)(task, png, info, picture))
        return false;
    bool converts = input->curve != TRW_PNG_AS_STORED;
    bool stays_deep = converts && png_get_bit_depth(png, info) == 16;
    if (!stays_deep)
        png_set_scale_16(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    uint8_t *pixels = is_indexed ? picture->indices : (uint8_t *)picture->colors;
    size_t row_size = png_get_rowbytes(png, info);
    if (stays_deep)
        pixels = trw_allocate(input->scratch, picture->height, row_size);
    if (!pixels)
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < picture->height; y++)
            png_read_row(png, pixels + y * row_size, NULL);
    png_read_end(png, NULL);
    if (stays_deep)
        return convert_deep_colors(input, pixels, picture);
    return !converts ||
           (is_indexed ? convert_colors(input, picture->palettes, picture->palette_size)
                       : convert_colors(input, picture->colors, trw_pixel_count(picture)));
}

static bool read_guarded(trw_task *task, png_structp png, png_infop info, trw_picture *picture)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_picture(task, png, info, picture);
}

static bool check_indices(trw_task *task, const trw_picture *picture)
{
    for (size_t i = 0; picture->indices && i < trw_pixel_count(picture); i++)
        if (picture->indices[i] >= picture->palette_size)
            return trw_fail(task, TROWEL_BROKEN,
                            "the PNG is broken: pixel %zu,%zu has index %u, past its %u colours",
                            i % picture->width, i / picture->width, picture->indices[i],
                            picture->palette_size);
    return true;
}

bool trw_is_png(trw_bytes file)
{
    return file.size >= SIGNATURE_SIZE && png_sig_cmp(file.data, 0, SIGNATURE_SIZE) == 0;
}

bool trw_png_read_as(trw_task *task, trw_bytes file, trw_png_curve curve, trw_png *png)
{
    *png = (trw_png){.background = -1};
    memset(png->has_level, true, sizeof png->has_level);
    trw_picture *picture = &png->picture;
    if (!trw_is_png(file))
        return trw_fail(task, TROWEL_BROKEN, "it is not a PNG: the signature is missing");

    trw_task scratch = trw_task_begin(task);
    png_input input = {&scratch, file, 0, curve, png};
    png_structp state =
        png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &input, on_error, ignore_warning, &input,
                                 allocate, leave_to_the_task);
    png_infop info = png_create_info_struct(state);
    png_set_read_fn(state, &input, take_bytes);
    bool was_read = info && read_guarded(task, state, info, picture);
    png_destroy_read_struct(&state, &info, NULL);
    return trw_task_join(task, &scratch) && was_read && check_indices(task, picture);
}

bool trw_png_read(trw_task *task, trw_bytes png, trw_picture *picture)
{
    trw_png read;
    bool is_read = trw_png_read_as(task, png, TRW_PNG_AS_STORED, &read);
    *picture = read.picture;
    return is_read;
}
