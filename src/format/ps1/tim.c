// PlayStation TIM: one picture, or a chain of them, back to back or each on its own CD sector.

#include "base/text.h"
#include "format/ps1/tim_write.h"
#include "scan/trailing.h"
#include "tree/edit.h"

enum { SECTOR_SIZE = 2048 };

static bool has_magic_at(trw_task *task, const trw_source *source, uint64_t offset)
{
    uint8_t magic[4];
    return trw_fits(offset, sizeof magic, source->size) &&
           trw_source_read(task, source, offset, magic, sizeof magic) &&
           trw_le32(magic) == TRW_TIM_MAGIC;
}

// Whatever follows the last TIM is slack, unless it is plainly a TIM that is damaged.
static bool read_next(trw_task *task, const trw_source *source, uint64_t end, trw_tim *tim)
{
    const uint64_t starts[] = {end, trw_align_up(end, 4), trw_align_up(end, SECTOR_SIZE)};
    for (size_t i = 0; i < TRW_COUNT(starts); i++) {
        if ((i > 0 && starts[i] == starts[i - 1]) || !has_magic_at(task, source, starts[i]))
            continue;
        bool is_read = trw_tim_read(task, source, starts[i], TRW_TIM_MAGIC, tim);
        if (tim->has_clean_flags ? is_read || tim->true_lengths > 0
                                 : is_read && tim->true_lengths > 0)
            return is_read;
        trw_clear_failure(task);
    }
    return false;
}

static bool is_slack(const trw_source *source, uint64_t end)
{
    return end + SECTOR_SIZE >= source->size;
}

static trw_confidence probe(trw_task *task, trw_candidate *file)
{
    if (!trw_head_has(file, 0, "\x10\0\0\0", 4))
        return TRW_NOT_MINE;
    bool is_named_so = trw_has_extension(file->name, "tim");
    trw_tim first;
    if (!trw_tim_read(task, file->source, 0, TRW_TIM_MAGIC, &first)) {
        trw_clear_failure(task);
        bool is_damaged = first.has_clean_flags && (is_named_so || first.true_lengths > 0);
        return is_damaged ? TRW_POSSIBLE : TRW_NOT_MINE;
    }
    if (is_named_so)
        return TRW_LIKELY;
    if (!trw_tim_is_flawless(&first))
        return (first.has_clean_flags || first.true_lengths > 0) &&
                       first.end + 4 >= file->source->size
                   ? TRW_LIKELY
                   : TRW_NOT_MINE;

    // An unknown archive may begin with a TIM. The scanner then finds that one and all the others.
    uint64_t end = first.end;
    for (trw_tim next; !is_slack(file->source, end) && read_next(task, file->source, end, &next);)
        end = next.end;
    bool is_cut_short = !trw_ok(task);
    trw_clear_failure(task);
    return is_cut_short || is_slack(file->source, end) || task->options->no_scan ? TRW_LIKELY
                                                                                 : TRW_NOT_MINE;
}

static bool open_chain(trw_task *task, trw_file *file)
{
    trw_tim_chain *chain = trw_new(task, trw_tim_chain, 1);
    trw_tim tim;
    file->state = chain;
    if (!chain || !trw_tim_read(task, file->source, 0, TRW_TIM_MAGIC, &tim))
        return trw_scan_trailing_bytes(task, file, 1);
    do {
        const char *name = trw_format_text(task, "%03zu", chain->count);
        trw_entry *entry =
            trw_add_picture(task, file, name, trw_tim_width(&tim), trw_tim_height(&tim));
        if (!entry || !trw_append(task, chain, tim))
            return false;
        entry->id = chain->count - 1;
    } while (read_next(task, file->source, tim.end, &tim));
    trw_prefix_failure(task, "picture %zu", chain->count);
    return trw_report_and_continue(task) &&
           trw_scan_trailing_bytes(task, file, chain->items[chain->count - 1].end);
}

static bool decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    const trw_tim_chain *chain = file->state;
    return trw_tim_decode(task, file, &chain->items[entry->id], file->source, "it has no palette",
                          &asset->picture);
}

static bool write_picture(trw_task *task, const trw_file *file, trw_edit *edit)
{
    const trw_tim_chain *chain = file->state;
    const trw_tim *tim = &chain->items[edit->entry->id];
    return trw_tim_write(task, edit, tim, file->node,
                         chain->count == 1 && trw_tim_ends_file(tim, file->source));
}

// What cannot be read is left to the frame, which refuses it.
static bool admit(trw_task *task, const trw_file *old, trw_edit *edit)
{
    const trw_tim_chain *chain = old->state;
    const trw_source *source = edit->member.bytes;
    trw_patches patches = {0};
    trw_tim tim;
    bool is_read = trw_tim_read(task, source, 0, TRW_TIM_MAGIC, &tim);
    for (size_t i = 0; is_read && i < chain->count; i++) {
        if (!trw_tim_keep_places(task, edit, &chain->items[i], &tim, &patches))
            return false;
        is_read = read_next(task, source, tim.end, &tim);
    }
    return trw_clear_damage(task) && trw_restore_vram_places(task, old, edit, &patches);
}

static void describe(trw_task *task, const trw_file *file, trw_facts *facts)
{
    const trw_tim_chain *chain = file->state;
    if (chain->count == 1)
        trw_tim_describe(task, chain->items, facts);
}

const trw_format trw_format_tim = {
    .name = "ps1-tim",
    .title = "PlayStation TIM picture, or a chain of them",
    .game = "PlayStation",
    .extensions = "tim",
    .evidence = TRW_EVIDENCE_GAME_FILES,
    .probe = probe,
    .open = open_chain,
    .decode = decode,
    .describe = describe,
    .writer = &(const trw_writer){.picture = write_picture, .admit = admit},
};
