// One stored texture: a DDS file, a PlayStation 3 GTF file, or an Xbox 360 image with its record.

#ifndef TRW_FORMAT_DDS_IMAGE_H
#define TRW_FORMAT_DDS_IMAGE_H

#include "codec/bcn.h"
#include "fit/picture/edited_png.h"
#include "tree/format.h"

enum { TRW_CHANNELS = 4, TRW_CUBE_FACES = 6, TRW_XBOX_RECORD_SIZE = 52 };
enum { TRW_MAX_LAYERS = 2048, TRW_MAX_IMAGE_PICTURES = TRW_MAX_LAYERS * TRW_CUBE_FACES };

typedef enum trw_image_kind { TRW_IMAGE_DDS, TRW_IMAGE_GTF, TRW_IMAGE_XBOX } trw_image_kind;

// An image is made of units: blocks if it is compressed, and otherwise pixels.
typedef struct trw_image {
    trw_image_kind kind;
    const trw_source *source; // the image alone
    uint32_t width, height;
    uint32_t level_count;
    uint32_t face_count; // each has all the levels: a cube's faces, times an array's layers
    unsigned cube_faces; // a bit for each that is there, or 0 if it is no cube map
    uint32_t depth;      // a volume's slices, which halve with each level; otherwise 0 or 1
    uint64_t palette_at; // of 256 colours, or 0
    uint64_t data_at;
    uint64_t face_size; // from one face to the next

    size_t unit_size;
    bool is_compressed;
    bool is_premultiplied;
    trw_bcn compression;
    uint32_t masks[TRW_CHANNELS];    // of red, green, blue and alpha in a little-endian pixel
    uint8_t constants[TRW_CHANNELS]; // for those with no mask
    bool repeats_bits;               // channels of 4 to 7 bits are widened so, and not by scaling

    // Xbox 360
    bool is_tiled;
    uint32_t row_units;
    unsigned byte_swap; // XORed with each byte's offset
} trw_image;

// On failure `kind` is still set.
TRW_MUST_USE bool trw_read_dds(trw_task *task, const trw_source *source, trw_image *image);
TRW_MUST_USE bool trw_read_gtf(trw_task *task, const trw_source *source, trw_image *image);
TRW_MUST_USE bool trw_read_xbox_image(trw_reader record, const trw_source *source,
                                      trw_image *image);
bool trw_looks_like_gtf(trw_bytes head);

// The largest level of a face of an Xbox 360 image, laid out as on PC. NULL on failure.
TRW_MUST_USE uint8_t *trw_untile_xbox_image(trw_task *task, const trw_image *image, uint32_t face);
// The way back, into the bytes of a face that has been untiled.
void trw_tile_xbox_image(const trw_image *image, const uint8_t *units, uint8_t *face);

void trw_image_set_compression(trw_image *image, trw_bcn compression);
void trw_image_set_cube(trw_image *image);
// Requires a size that a texture can have, and keeps the count of levels within what it allows.
bool trw_image_set_size(const trw_reader *header, trw_image *image, uint32_t width, uint32_t height,
                        uint32_t level_count);

static inline uint32_t trw_level_side(uint32_t side, uint32_t level)
{
    return TRW_MAX(side >> level, 1);
}

static inline uint32_t trw_image_units(const trw_image *image, uint32_t pixels)
{
    return image->is_compressed ? trw_bcn_blocks(pixels) : pixels;
}

static inline uint32_t trw_image_picture_count(const trw_image *image)
{
    return TRW_MAX(image->face_count, 1) * TRW_MAX(image->depth, 1);
}

// The size of one slice of a level, which is all of it unless the image is a volume.
uint64_t trw_slice_size(const trw_image *image, uint32_t level);
// Where the largest level of a picture starts.
uint64_t trw_picture_offset(const trw_image *image, uint32_t number);

// Where a level starts within its face. Level `level_count` gives the size of them all.
uint64_t trw_level_offset(const trw_image *image, uint32_t level);

// Adds each picture: `name` itself, a cube's name_px, name_nx and so on, or name_000 and on for
// slices and layers. Each entry's id is `first_id` plus its number.
bool trw_add_image_pictures(trw_task *task, trw_file *file, const trw_image *image,
                            const char *name, uint64_t first_id);

// The largest level of one picture.
TRW_MUST_USE bool trw_image_decode(trw_task *task, const trw_image *image, uint32_t number,
                                   trw_picture *picture);

// Puts an edited picture into an image that lies at `offset` in `node`. A DDS of one picture may
// change its size, unless `resized` is NULL: that then gets the new file, for the caller to store.
bool trw_image_write(trw_task *task, trw_edit *edit, const trw_image *image, uint32_t number,
                     const trw_node *node, uint64_t offset, const trw_source **resized);
// Its steps, for a container that lays the levels out in its own way. `bytes` holds them all, end
// to end. Only what differs from `old` is encoded; with NULL, all is.
trw_picture_rules trw_image_rules(const trw_image *image);
TRW_MUST_USE bool trw_image_encode(trw_task *task, const trw_image *image, const trw_picture *old,
                                   const trw_picture *picture, uint8_t *bytes);
// A DDS file with all mip levels: DXT1 for an opaque picture, and otherwise DXT5. NULL on failure.
TRW_MUST_USE const trw_source *trw_make_dds(trw_task *task, const trw_picture *picture);
// A volume's smaller levels mix its slices, so a `refresh` hook draws them once all are stored.
bool trw_refresh_volume(trw_task *task, trw_edit *edit, const trw_image *before,
                        const trw_image *after);

// Such as "DXT5, 10 levels".
const char *trw_image_summary(trw_task *task, const trw_image *image);

#endif
