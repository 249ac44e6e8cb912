#include "format/list.h"

#include "scan/finder.h"

// A line for each trw_format_NAME. Where two formats are equally sure of a file, the first wins.
// clang-format off
#define EACH_FORMAT(FORMAT) \
    /* Discs */ \
    FORMAT(cue) \
    FORMAT(iso) \
    FORMAT(cso) \
    FORMAT(chd) \
    FORMAT(ecm) \
    FORMAT(nrg) \
    FORMAT(mdf) \
    FORMAT(ccd) \
    FORMAT(headed_image) \
    FORMAT(cd_stream) \
    /* Archives that games are kept in */ \
    FORMAT(gzip) \
    FORMAT(7z) \
    FORMAT(rar) \
    FORMAT(unread_archive) \
    /* PlayStation */ \
    FORMAT(tim) \
    FORMAT(pxl) \
    FORMAT(clt) \
    FORMAT(tmd) \
    FORMAT(wldtex) \
    FORMAT(fft_sprite) \
    FORMAT(fft_sp2) \
    FORMAT(fft_shp) \
    FORMAT(fft_seq) \
    FORMAT(fft_pictures) \
    FORMAT(fft_map) \
    /* Metal Gear Rising */ \
    FORMAT(cpk) \
    FORMAT(crilayla) \
    FORMAT(dat) \
    FORMAT(wmb4) \
    FORMAT(wmb_other) \
    FORMAT(mot) \
    FORMAT(scr) \
    FORMAT(ly2) \
    FORMAT(texture_set) \
    FORMAT(dds) \
    /* PlayStation 2 pictures and containers */ \
    FORMAT(tim2) \
    FORMAT(pcsx2_state) \
    FORMAT(zip) \
    /* The Mark of Kri */ \
    FORMAT(kri_wad) \
    FORMAT(kri_data) \
    /* Crash Twinsanity */ \
    FORMAT(twinsanity_archive) \
    FORMAT(twinsanity_chunk) \
    FORMAT(twinsanity_texture) \
    FORMAT(twinsanity_model) \
    FORMAT(twinsanity_psm) \
    FORMAT(twinsanity_psf) \
    /* RenderWare */ \
    FORMAT(gta_img) \
    FORMAT(renderware_dff) \
    FORMAT(renderware_txd) \
    /* Nintendo DS */ \
    FORMAT(lemmings_level) \
    FORMAT(lemmings_archive) \
    FORMAT(lemmings_object) \
    FORMAT(lemmings_database) /* before the exports, which it holds */ \
    FORMAT(array_export) \
    FORMAT(grf) \
    FORMAT(nitrofs) \
    /* Anything else */ \
    FORMAT(raw) \
    FORMAT(vram_dump) \
    FORMAT(ps2_ram) \
    FORMAT(scan)

// A line for each trw_finder_NAME.
#define EACH_FINDER(FINDER) \
    FINDER(recipe_pictures) \
    FINDER(streams) \
    FINDER(meshes) \
    FINDER(tim) \
    FINDER(tmd) \
    FINDER(tim2) \
    FINDER(tex0) /* sees each upload before the next takes it */ \
    FINDER(uploads) \
    FINDER(image_tags) \
    FINDER(palettes) \
    FINDER(plain_arrays)
// clang-format on

#define DECLARE_FORMAT(name) extern const trw_format trw_format_##name;
#define DECLARE_FINDER(name) extern const trw_finder trw_finder_##name;
EACH_FORMAT(DECLARE_FORMAT)
EACH_FINDER(DECLARE_FINDER)

#define LIST_FORMAT(name) &trw_format_##name,
#define LIST_FINDER(name) &trw_finder_##name,
static const trw_format *const formats[] = {EACH_FORMAT(LIST_FORMAT) NULL};
static const trw_finder *const finders[] = {EACH_FINDER(LIST_FINDER) NULL};
_Static_assert(TRW_COUNT(finders) - 1 <= TRW_MAX_FINDERS, "too many finders for one pass");

const trw_registry trw_all_formats = {formats, finders, .fallback = &trw_format_scan};
