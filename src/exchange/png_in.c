#include "exchange/png_in.h"

#include <png.h>
#include <string.h>

enum {
    SIGNATURE_SIZE = 8,
    BEST_DEFLATE_RATIO = 1032,
};

typedef struct png_input {
    trw_task *scratch; // libpng's memory, and its failure
    trw_bytes file;
    size_t position;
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

// ---- Reading. Any call to libpng may jump back to read_guarded. ----

static bool make_indexed(trw_task *task, png_structp png, png_infop info, trw_picture *picture)
{
    png_colorp colors = NULL;
    png_bytep alphas = NULL;
    int color_count = 0;
    int alpha_count = 0;
    png_get_PLTE(png, info, &colors, &color_count);
    png_get_tRNS(png, info, &alphas, &alpha_count, NULL);
    if (!trw_picture_make_indexed(task, picture, png_get_image_width(png, info),
                                  png_get_image_height(png, info), (uint32_t)color_count, 1))
        return false;
    for (int i = 0; i < color_count; i++)
        picture->palettes[i] = (trw_color){colors[i].red, colors[i].green, colors[i].blue,
                                           i < alpha_count ? alphas[i] : 255};
    png_set_packing(png);
    return true;
}

static bool make_direct(trw_task *task, png_structp png, png_infop info, trw_picture *picture)
{
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    return trw_picture_make_direct(task, picture, png_get_image_width(png, info),
                                   png_get_image_height(png, info));
}

static bool read_picture(trw_task *task, png_structp png, png_infop info, trw_picture *picture)
{
    const png_input *input = png_get_io_ptr(png);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // the task has its own
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(png, info);
    if (trw_saturating_product(png_get_rowbytes(png, info), png_get_image_height(png, info)) >
        trw_saturating_product(input->file.size, BEST_DEFLATE_RATIO))
        png_error(png, "the file is too short for a picture of its size");

    bool is_indexed = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    if (!(is_indexed ? make_indexed : make_direct)(task, png, info, picture))
        return false;
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    uint8_t *pixels = is_indexed ? picture->indices : (uint8_t *)picture->colors;
    size_t row_size = png_get_rowbytes(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < picture->height; y++)
            png_read_row(png, pixels + y * row_size, NULL);
    png_read_end(png, NULL);
    return true;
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

bool trw_png_read(trw_task *task, trw_bytes png, trw_picture *picture)
{
    if (!trw_is_png(png))
        return trw_fail(task, TROWEL_BROKEN, "it is not a PNG: the signature is missing");

    trw_task scratch = trw_task_begin(task);
    png_input input = {&scratch, png, 0};
    png_structp state =
        png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &input, on_error, ignore_warning, &input,
                                 allocate, leave_to_the_task);
    png_infop info = png_create_info_struct(state);
    png_set_read_fn(state, &input, take_bytes);
    bool was_read = info && read_guarded(task, state, info, picture);
    png_destroy_read_struct(&state, &info, NULL);
    return trw_task_join(task, &scratch) && was_read && check_indices(task, picture);
}
