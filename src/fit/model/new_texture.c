#include "fit/model/new_texture.h"

#include "exchange/jpeg_in.h"
#include "exchange/png_in.h"

bool trw_read_new_texture(trw_task *task, const trw_texture *texture, trw_picture *picture)
{
    trw_jpeg read = {0};
    if (!(trw_is_jpeg(texture->png) ? trw_jpeg_read(task, texture->png, &read)
                                    : trw_png_read(task, texture->png, &read.picture)) ||
        !trw_picture_make_direct(task, picture, read.picture.width, read.picture.height))
        return false;
    for (size_t i = 0; i < trw_pixel_count(picture); i++) {
        picture->colors[i] = trw_color_at(&read.picture, 0, i);
        if (texture->inverts_green)
            picture->colors[i].green ^= UINT8_MAX;
    }
    return true;
}
