// Finds the edits: the user's files that differ from what the original gives.

#include "base/patch.h"
#include "base/pool.h"
#include "base/sort.h"
#include "job/names.h"
#include "job/pack/load.h"
#include "job/pack/lost_record.h"
#include "job/pack/steps.h"
#include "job/pack/trees.h"
#include "tree/open.h"

enum { KEPT_PIXELS = 4 << 20 }; // of all the user's files together

static void add_edit(trw_task *task, trw_pack *job, trw_found_edit found)
{
    trw_task *memory = trw_pack_lock(job);
    found.pictures.capacity = found.pictures.count;
    if (found.pictures.count)
        found.pictures.items = trw_copy(memory, found.pictures.items, sizeof(trw_picture_file));
    trw_append(memory, &job->edits, trw_copy(memory, &found, sizeof found));
    trw_pack_unlock(task, job);
}

static trw_found_edit picture_edit(const trw_user_file *file, const trw_node *node,
                                   trw_picture_file *picture)
{
    return (trw_found_edit){file->kind == TRW_EDIT_NEW_PICTURE ? file->kind : TRW_EDIT_PICTURE,
                            file->session,
                            node,
                            file->origin,
                            .file = file,
                            .pictures = {picture, 1, 1}};
}

// ---- One file ----

static bool admit(trw_task *task, trw_pack *job, trw_found_edit *found)
{
    const trw_format *format = trw_node_format(task, found->node);
    bool has_hook = format && format->writer && format->writer->admit;
    const trw_file *old = has_hook ? trw_node_open(task, found->node) : NULL;
    if (!old)
        return trw_clear_damage(task);
    trw_edit edit = {TRW_EDIT_MEMBER, old, .origin = found->origin, job->flags,
                     .member.bytes = found->bytes};
    if (!format->writer->admit(task, old, &edit))
        return trw_fail(task, TROWEL_REFUSED, "it cannot take the original's place");
    if (edit.member.bytes != found->bytes)
        found->bytes = trw_pack_keep_bytes(task, job, edit.member.bytes);
    found->note = edit.note ? trw_pack_keep_text(task, job, edit.note) : NULL;
    return trw_ok(task);
}

// Releases that kept no record of members extracted a few of them wrongly. That is no edit.
static bool has_former_bytes(trw_task *task, const trw_user_file *file)
{
    const trw_node *container = file->recorded ? NULL : file->node->container;
    const trw_file *open = container ? trw_node_open(task, container) : NULL;
    trw_range former = open ? open->entries.items[file->node->entry].former_bytes : (trw_range){0};
    if (!former.source || !trw_fits(former.offset, former.size, former.source->size))
        return false;
    const trw_source *bytes = trw_slice(task, former.source, former.offset, former.size);
    return bytes && trw_same_bytes(task, bytes, file->bytes);
}

static void compare_member(trw_task *task, trw_pack *job, const trw_user_file *file)
{
    const trw_source *old = trw_node_bytes(task, file->node);
    trw_found_edit found = {TRW_EDIT_MEMBER, file->session, file->node,
                            file->origin,    file->bytes,   .file = file};
    if (old && !trw_same_bytes(task, old, file->bytes) && !has_former_bytes(task, file) &&
        admit(task, job, &found))
        add_edit(task, job, found);
}

// The viewer waits for a few files in memory, so they are not read anew in each step.
static void keep_pixels(trw_task *task, trw_pack *job, trw_picture_file *file,
                        const trw_edited_png *read)
{
    if (file->bytes->memory &&
        trw_pixel_count(&read->picture) <= KEPT_PIXELS / job->user_files.count) {
        file->kept = trw_copy_png(trw_pack_lock(job), read);
        trw_pack_unlock(task, job);
    }
}

static void compare_picture(trw_task *task, trw_pack *job, const trw_user_file *file)
{
    trw_picture_file png = {file->origin, file->bytes, file->palette, .is_opaque = file->is_opaque};
    trw_found_edit found = picture_edit(file, file->node, &png);
    trw_edit edit;
    if (trw_load_edit(task, job, &found, &edit, NULL) &&
        trw_require_real_edit(task, job, file, &edit)) {
        keep_pixels(task, job, &png, edit.picture.pngs.items);
        add_edit(task, job, found);
    }
}

static void compare_texture(trw_task *task, trw_pack *job, const trw_user_file *file,
                            trw_texture_copy copy)
{
    trw_task own = trw_task_begin(task);
    trw_found_edit found = picture_edit(file, copy.picture, &copy.file);
    trw_edit edit;
    if (trw_load_edit(&own, job, &found, &edit, NULL)) {
        copy.file.origin = file->origin;
        copy.file.bytes = trw_pack_keep_bytes(&own, job, copy.file.bytes);
        add_edit(&own, job, found);
    }
    trw_prefix_failure(&own, "its copy of %s", copy.picture->name);
    trw_task_join(task, &own);
}

static void compare_model(trw_task *task, trw_pack *job, const trw_user_file *file)
{
    trw_found_edit found = {TRW_EDIT_MODEL, file->session, file->node,
                            file->origin,   file->bytes,   .file = file};
    trw_edit edit;
    trw_texture_copies textures = {0};
    if (trw_load_edit(task, job, &found, &edit, &textures) &&
        trw_require_real_edit(task, job, file, &edit))
        add_edit(task, job, found);
    for (size_t i = 0; i < textures.count && trw_ok(task); i++)
        compare_texture(task, job, file, textures.items[i]);
}

static void compare_tmx(trw_task *task, trw_pack *job, const trw_user_file *file)
{
    trw_found_edit found = {TRW_EDIT_TMX, file->session, file->node,
                            file->origin, file->bytes,   .file = file};
    if (trw_load_edit(task, job, &found, &(trw_edit){0}, NULL))
        add_edit(task, job, found);
}

static void compare(trw_task *task, trw_pack *job, const trw_user_file *file)
{
    trw_task own = trw_task_begin(task);
    if (file->kind == TRW_EDIT_MEMBER)
        compare_member(&own, job, file);
    else if (file->kind == TRW_EDIT_TMX)
        compare_tmx(&own, job, file);
    else if (trw_can_compare(&own, file))
        (file->kind == TRW_EDIT_MODEL ? compare_model : compare_picture)(&own, job, file);
    trw_task_join(task, &own);
    trw_pack_forget(task, file->node);
}

static void compare_if_named_exactly(trw_task *task, trw_pack *job, trw_user_file *file)
{
    if (file->node && file->bytes && (!file->is_near || file->kind == TRW_EDIT_MODEL))
        compare(task, job, file);
    trw_tell_progress(job->call, TRW_PACK_COMPARING_SHARE / (double)job->user_files.count);
}

// By now the models have said which images are theirs.
static void compare_the_rest(trw_task *task, trw_pack *job, trw_user_file *file)
{
    if (file->node && file->is_near && file->kind != TRW_EDIT_MODEL && !file->is_used)
        compare(task, job, file);
}

// ---- One edit for each asset ----

static int compare_edits(const void *first, const void *second)
{
    const trw_found_edit *a = *(trw_found_edit *const *)first;
    const trw_found_edit *b = *(trw_found_edit *const *)second;
    return (a->file > b->file) - (a->file < b->file);
}

static void add_pictures(trw_task *task, trw_found_edit *to, const trw_found_edit *from)
{
    for (size_t i = 0; i < from->pictures.count; i++) {
        bool is_there = false;
        for (size_t k = 0; k < to->pictures.count; k++)
            is_there |= to->pictures.items[k].bytes == from->pictures.items[i].bytes;
        if (!is_there)
            trw_append(task, &to->pictures, from->pictures.items[i]);
    }
}

// Several files may show one picture, and are merged. Two for one model or member must be equal.
static void merge(trw_pack *job, trw_found_edit *first, const trw_found_edit *second)
{
    trw_task task = trw_call_task(job->call);
    if (first->kind == TRW_EDIT_PICTURE)
        add_pictures(job->task, first, second);
    else if (!trw_same_bytes(&task, first->bytes, second->bytes))
        trw_refuse_conflict(&task, first->origin, second->origin, first->node->name);
    trw_call_end_task(job->call, &task, "");
}

typedef struct gathering {
    trw_pack *job;
    trw_task *task;
    trw_map by_key; // to places in job->edits
} gathering;

static void gather(gathering *all, trw_found_edit *found)
{
    trw_pack *job = all->job;
    size_t at = job->edits.count;
    uint64_t key = trw_hash_pair(trw_node_key(found->node), found->kind == TRW_EDIT_TMX);
    if (found->kind != TRW_EDIT_NEW_PICTURE)
        at = trw_map_add(all->task, &all->by_key, key, at);
    if (at == job->edits.count)
        trw_append(job->task, &job->edits, found);
    else if (at < job->edits.count)
        merge(job, job->edits.items[at], found);
}

// ---- Copies that the game takes for one picture ----

static bool are_identical(const trw_picture *a, const trw_picture *b)
{
    size_t count = trw_pixel_count(a);
    if (!trw_same_size(a, b) || !a->indices != !b->indices)
        return false;
    if (!a->indices)
        return memcmp(a->colors, b->colors, count * sizeof(trw_color)) == 0;
    size_t colors = (size_t)a->palette_count * a->palette_size;
    return a->palette_count == b->palette_count && a->palette_size == b->palette_size &&
           memcmp(a->palettes, b->palettes, colors * sizeof(trw_color)) == 0 &&
           memcmp(a->indices, b->indices, count) == 0;
}

static trw_node_list identical_copies(trw_task *task, const trw_node *picture)
{
    trw_node_list copies = {0};
    const trw_writer *writer =
        picture->container->format ? picture->container->format->writer : NULL;
    const trw_file *file =
        writer && writer->find_copies ? trw_node_open(task, picture->container) : NULL;
    trw_asset old;
    if (!file || !writer->find_copies(task, file, &file->entries.items[picture->entry], &copies) ||
        copies.count == 0 || !trw_decode_quietly(task, picture, &old))
        return (trw_node_list){0};
    size_t kept = 0;
    for (size_t i = 0; i < copies.count; i++) {
        trw_task attempt = trw_task_begin(task);
        trw_asset other;
        if (trw_node_decode(&attempt, copies.items[i], &other) && other.kind == TROWEL_PICTURE &&
            are_identical(&old.picture, &other.picture))
            copies.items[kept++] = copies.items[i];
        trw_task_abandon(task, &attempt);
    }
    copies.count = kept;
    return copies;
}

static void gather_copies(gathering *all, const trw_found_edit *found)
{
    trw_pack *job = all->job;
    trw_task task = trw_task_begin(&found->session->task);
    trw_node_list copies = identical_copies(&task, found->node);
    for (size_t i = 0; i < copies.count && trw_ok(&task); i++) {
        trw_found_edit *copy = trw_copy(job->task, found, sizeof *found);
        if (!copy)
            break;
        copy->node = copies.items[i];
        memset(&copy->pictures, 0, sizeof copy->pictures);
        add_pictures(job->task, copy, found);
        gather(all, copy);
    }
    trw_pack_report(job, &task, found->node);
    trw_task_end(&task);
}

bool trw_pack_compare(trw_pack *job)
{
    if (!trw_for_each_user_file(job, compare_if_named_exactly) ||
        !trw_for_each_user_file(job, compare_the_rest))
        return false;
    trw_found_edits found = job->edits;
    trw_sort(found.items, found.count, sizeof *found.items, compare_edits);
    trw_task scratch = trw_task_begin(job->task);
    gathering all = {job, .task = &scratch};
    job->edits = (trw_found_edits){0};
    for (size_t i = 0; i < found.count; i++)
        gather(&all, found.items[i]);
    size_t count = trw_is_ignored(job->task, "texture-copies") ? 0 : job->edits.count;
    for (size_t i = 0; i < count && trw_ok(job->task); i++) {
        if (job->edits.items[i]->kind == TRW_EDIT_PICTURE)
            gather_copies(&all, job->edits.items[i]);
    }
    return trw_task_join(job->task, &scratch);
}
