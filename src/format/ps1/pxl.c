// PlayStation PXL and CLT: a TIM's pixels and its palettes, as two files of one name.

#include "base/text.h"
#include "format/ps1/tim_write.h"
#include "scan/trailing.h"
#include "tree/edit.h"
#include "tree/node.h"

extern const trw_format trw_format_pxl, trw_format_clt;

static uint32_t magic_of(const trw_format *format)
{
    return format == &trw_format_pxl ? TRW_PXL_MAGIC : TRW_CLT_MAGIC;
}

static trw_confidence probe(trw_task *task, trw_candidate *file, const trw_format *format)
{
    if (trw_read_u32(&file->head, "magic") != magic_of(format))
        return TRW_NOT_MINE;
    trw_tim half;
    bool is_whole = trw_tim_read(task, file->source, 0, magic_of(format), &half);
    trw_clear_failure(task);
    if (is_whole && trw_tim_is_flawless(&half))
        return TRW_LIKELY;
    bool is_named_so = trw_has_extension(file->name, format->extensions);
    return is_named_so && (half.has_clean_flags || half.true_lengths > 0) ? TRW_POSSIBLE
                                                                          : TRW_NOT_MINE;
}

static trw_confidence probe_pxl(trw_task *task, trw_candidate *file)
{
    return probe(task, file, &trw_format_pxl);
}

static trw_confidence probe_clt(trw_task *task, trw_candidate *file)
{
    return probe(task, file, &trw_format_clt);
}

static bool open_half(trw_task *task, trw_file *file)
{
    trw_tim *half = trw_new(task, trw_tim, 1);
    file->state = half;
    if (!half || !trw_tim_read(task, file->source, 0, magic_of(file->format), half))
        return trw_scan_trailing_bytes(task, file, 1);
    return trw_add_picture(task, file, "picture", trw_tim_width(half), trw_tim_height(half)) &&
           trw_scan_trailing_bytes(task, file, half->end);
}

static const trw_node *palettes_for(trw_task *task, const trw_node *pixels)
{
    const trw_node *twin = trw_find_same_stem(task, pixels, "clt");
    return twin && trw_node_format(task, twin) == &trw_format_clt ? twin : NULL;
}

// The two halves as one TIM. Gives the one that holds the palettes.
static const trw_file *join_halves(trw_task *task, const trw_file *file, trw_tim *tim)
{
    *tim = *(const trw_tim *)file->state;
    const trw_node *twin = file->format == &trw_format_pxl ? palettes_for(task, file->node) : NULL;
    const trw_file *clt = twin ? trw_node_open(task, twin) : NULL;
    if (clt) {
        tim->palettes = ((const trw_tim *)clt->state)->palettes;
    } else if (twin) {
        trw_prefix_failure(task, "%s", trw_node_name(twin));
        trw_warn_and_continue(task);
    }
    return clt ? clt : file;
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    (void)entry;
    trw_tim tim;
    const trw_file *palettes = join_halves(task, file, &tim);
    const char *lack =
        trw_format_text(task, "no %s.CLT gives its palette", trw_stem(task, file->name));
    return trw_tim_decode(task, file, &tim, palettes->source, lack, &asset->picture);
}

static bool write_picture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    trw_tim tim;
    const trw_file *palettes = join_halves(task, file, &tim);
    return trw_tim_write(task, edit, &tim, palettes->node, trw_tim_ends_file(&tim, file->source));
}

// What cannot be read is left to the frame, which refuses it.
static bool admit(trw_task *task, const trw_file *old, trw_edit *edit)
{
    trw_patches patches = {0};
    trw_tim half;
    if (!trw_tim_read(task, edit->member.bytes, 0, magic_of(old->format), &half))
        return trw_clear_damage(task);
    return trw_tim_keep_places(task, edit, old->state, &half, &patches) &&
           trw_restore_vram_places(task, old, edit, &patches);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    trw_tim_describe(task, file->state, facts);
}

static void claim(trw_task *task, const trw_node *owner)
{
    const trw_node *twin = palettes_for(task, owner);
    if (twin && trw_node_format(task, owner) == &trw_format_pxl)
        trw_claim(owner, twin);
}

const trw_format trw_format_pxl = {
    .name = "ps1-pxl",
    .title = "PlayStation PXL pixels",
    .game = "PlayStation",
    .extensions = "pxl",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .probe = probe_pxl,
    .open = open_half,
    .decode = decode,
    .describe = describe,
    .claim_extensions = "pxl",
    .claim = claim,
    .writer = &(const trw_writer){.picture = write_picture, .admit = admit},
};

const trw_format trw_format_clt = {
    .name = "ps1-clt",
    .title = "PlayStation CLT palettes",
    .game = "PlayStation",
    .extensions = "clt",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .probe = probe_clt,
    .open = open_half,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.picture = write_picture, .admit = admit},
};
