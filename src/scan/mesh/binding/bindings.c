#include "scan/mesh/binding/bindings.h"

#include <inttypes.h>

#include "base/cache.h"
#include "base/sort.h"
#include "base/text.h"
#include "scan/mesh/binding/inference.h"
#include "scan/mesh/reading/recipe_in.h"
#include "scan/scanned_model.h"
#include "tree/path.h"

// ---- A file's bindings ----

// trw_find_nearby enters no scanned file, and so finds neither a stream nor a picture in one.
static const trw_node *find_picture(trw_task *task, const trw_file *file, const trw_binding *given)
{
    const trw_node *in = given->in ? trw_find_nearby(task, file->node, given->in) : file->node;
    const char *stream = in || !given->in ? NULL : strrchr(given->in, '/');
    if (stream)
        in = trw_find_nearby(task, file->node,
                             trw_copy_text(task, given->in, (size_t)(stream - given->in)));
    const trw_node *picture =
        in ? trw_follow_path(task, in,
                             trw_format_text(task, "%s/%s", stream ? stream : "", given->name))
           : NULL;
    trw_clear_damage(task);
    return picture && trw_node_kind(picture) == TROWEL_PICTURE ? picture : NULL;
}

static int by_offset(const void *left, const void *right)
{
    const trw_binding *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// Of those at one offset, the last holds.
static void put_in_order(trw_bindings *bindings)
{
    trw_sort(bindings->items, bindings->count, sizeof *bindings->items, by_offset);
    size_t kept = 0;
    for (size_t i = 0; i < bindings->count; i++) {
        kept -= kept > 0 && bindings->items[kept - 1].offset == bindings->items[i].offset;
        bindings->items[kept++] = bindings->items[i];
    }
    bindings->count = kept;
}

static void add_given(trw_task *task, trw_task *scratch, const trw_file *file,
                      trw_bindings *bindings)
{
    const trw_recipe *recipe = trw_session_recipe(task, file->node);
    for (size_t i = 0; recipe && i < recipe->textures.count; i++) {
        const trw_recipe_texture *entry = &recipe->textures.items[i];
        if (!trw_recipe_names_file(scratch, entry->file, entry->file_size, file->node))
            continue;
        for (size_t part = 0; part < entry->parts.count; part++) {
            trw_binding own = entry->parts.items[part];
            own.picture = own.name ? find_picture(scratch, file, &own) : NULL;
            trw_append(task, bindings, own);
        }
    }
}

static const void *build_bindings(trw_task *task, const void *node, uint64_t detail)
{
    (void)detail;
    trw_bindings *bindings = trw_new(task, trw_bindings, 1);
    trw_task scratch = trw_task_begin(task);
    scratch.trace = NULL;
    const trw_file *file = bindings ? trw_node_open(&scratch, node) : NULL;
    if (file && file->scan && trw_scanner_version(task->options) >= 2) {
        trw_infer_bindings(task, file, bindings);
        add_given(task, &scratch, file, bindings);
        put_in_order(bindings);
    }
    return trw_task_join(task, &scratch) ? bindings : NULL;
}

const trw_bindings *trw_bindings_of(trw_task *task, const trw_file *file)
{
    static const trw_cached_kind cached_bindings = {.build = build_bindings, .is_kept = true};
    return trw_cached(task, &cached_bindings, file->node, 0);
}

// ---- A chain's parts ----

trw_part_reader trw_parts_of(const trw_bindings *bindings, const trw_found_chain *chain)
{
    return (trw_part_reader){bindings, chain,
                             .next = trw_first_from(bindings, offset, chain->offset)};
}

static const trw_binding *next_binding(const trw_part_reader *parts)
{
    const trw_bindings *all = parts->bindings;
    // Faces that lie outside the packets count the vertices of the whole chain.
    bool may_split = !parts->has_begun || parts->chain->outside_faces.count == 0;
    return may_split && parts->next < all->count &&
                   all->items[parts->next].offset < parts->chain->end
               ? &all->items[parts->next]
               : NULL;
}

bool trw_next_part(trw_part_reader *parts)
{
    const trw_binding *own = next_binding(parts);
    if (!parts->has_begun && (!own || own->offset != parts->chain->offset)) {
        parts->binding = (trw_binding){parts->chain->offset, .uv_scale = {1, 1}};
    } else if (own) {
        parts->binding = *own;
        parts->next++;
    } else {
        return false;
    }
    parts->has_begun = true;
    parts->end = next_binding(parts) ? next_binding(parts)->offset : UINT64_MAX;
    return true;
}

void trw_narrow_to_part(const trw_part_reader *parts, trw_batches all, trw_chain_reader *reader)
{
    size_t first = 0, end = 0;
    for (; end < all.count && all.items[end].offset < parts->end; end++)
        first += all.items[end].offset < parts->binding.offset;
    reader->batches = (trw_batches){first ? all.items + first : all.items, .count = end - first};
    reader->next = 0;
}

// ---- Materials ----

// Games keep other things than opacity in alpha, so only clear pixels make a picture see-through.
static trw_blend blend_for(trw_task *task, const trw_node *node)
{
    trw_task scratch = trw_task_begin(task);
    trw_asset asset = {0};
    size_t clear = 0, partly = 0, count = 0;
    if (trw_node_decode(&scratch, node, &asset))
        count = trw_pixel_count(&asset.picture);
    for (size_t i = 0; i < count; i += 3) {
        uint8_t alpha = trw_color_at(&asset.picture, 0, i).alpha;
        clear += alpha < 16;
        partly += alpha >= 16 && alpha < 224;
    }
    trw_task_abandon(task, &scratch);
    return clear == 0 || 3 * clear >= count ? TRW_BLEND_OPAQUE
           : 3 * partly > count / 4         ? TRW_BLEND_ALPHA
                                            : TRW_BLEND_MASK;
}

uint32_t trw_bound_material(trw_task *task, trw_model *model, const trw_binding *binding,
                            bool is_unlit)
{
    if (binding->name && !binding->picture)
        trw_warn(task,
                 "the recipe gives the part at 0x%" PRIx64
                 " the picture %s%s%s, which was not found",
                 binding->offset, trw_printable(task, binding->name), binding->in ? " in " : "",
                 binding->in ? trw_printable(task, binding->in) : "");
    if (!binding->picture)
        return trw_scanned_material(task, model, is_unlit);
    uint32_t texture = 0;
    while (texture < model->textures.count &&
           model->textures.items[texture].picture != binding->picture)
        texture++;
    for (uint32_t i = 0; i < model->materials.count; i++) {
        const trw_material *known = &model->materials.items[i];
        if (known->color_texture == texture && known->is_unlit == is_unlit)
            return i;
    }
    const char *name = trw_node_name(binding->picture);
    if (binding->in)
        name = trw_format_text(task, "%s/%s", binding->in, name);
    if (texture == model->textures.count)
        trw_append(task, &model->textures, (trw_texture){name, .picture = binding->picture});
    trw_material *material = trw_model_add_material(
        task, model, is_unlit ? trw_format_text(task, "%s, pre-lit", name) : name);
    if (!material)
        return TRW_NONE;
    material->color_texture = texture;
    material->blend = blend_for(task, binding->picture);
    material->is_double_sided = true;
    material->is_unlit = is_unlit;
    return trw_last(model->materials);
}
