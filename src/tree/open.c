#include "tree/open.h"

#include "base/text.h"
#include "tree/lookups.h"
#include "tree/registry.h"

enum {
    // Deep members count for more, so that an archive that holds itself twice runs out soon.
    DEPTH_COST = 64,
};

// The entry, in its container's open file.
static const trw_entry *entry_of(trw_task *task, const trw_node *node, const trw_file **file)
{
    *file = trw_node_open(task, node->container);
    return *file ? &(*file)->entries.items[node->entry] : NULL;
}

// Adds a member, once, to what its file on disk has come to.
static bool count_member(trw_task *task, const trw_node *member, uint64_t size)
{
    if (member->is_counted)
        return true;
    trw_node *top = trw_writable(trw_node_on_disk(member));
    uint64_t cost = TRW_MAX(size, (uint64_t)DEPTH_COST * member->depth * member->depth);
    uint64_t total = top->unpacked + TRW_MIN(cost, UINT64_MAX / 2);
    uint64_t honest = trw_saturating_product(top->stored, TRW_MAX_UNPACK_RATIO);
    if (total > honest && !trw_within_limit(task, TRW_LIMIT_UNPACKED, total - honest))
        return false;
    if (!atomic_exchange(&trw_writable(member)->is_counted, true))
        top->unpacked += cost;
    return true;
}

static const void *build_bytes(trw_task *task, const void *subject, uint64_t detail)
{
    (void)detail;
    const trw_node *node = subject;
    if (node->disk_name) {
        trw_note_read_file(task, node);
        trw_log_read(task, node);
        return trw_disk_open(task, trw_node_full_path(task, node));
    }
    const trw_file *file;
    const trw_entry *entry = entry_of(task, node, &file);
    return entry && count_member(task, node, node->size) ? file->format->unpack(task, file, entry)
                                                         : NULL;
}

static const trw_cached_kind cached_bytes = {.build = build_bytes};

const trw_source *trw_node_bytes(trw_task *task, const trw_node *node)
{
    if (node->kind != TROWEL_FILE) {
        trw_set_failure(task, TROWEL_BAD_REQUEST, "%s is not a file", node->name);
        return NULL;
    }
    const trw_file *file;
    const trw_entry *entry = node->container ? entry_of(task, node, &file) : NULL;
    if (!entry || entry->is_packed)
        return trw_cached(task, &cached_bytes, node, 0);
    // A member that runs past the end counts too, but its false size must not shut out the others.
    uint64_t size = entry->size <= entry->source->size ? entry->size : 0;
    return count_member(task, node, size)
               ? trw_slice(task, entry->source, entry->offset, entry->size)
               : NULL;
}

// What --as says, or else the container.
static const trw_format *told_format(trw_task *task, const trw_node *node)
{
    for (const trw_node *each = node; node->tree->forced_format && each;) {
        if (each->is_input)
            return node->tree->forced_format;
        each = each->disk_name ? each->parent : NULL;
    }
    const trw_file *file;
    const trw_entry *entry = node->container ? entry_of(task, node, &file) : NULL;
    return entry ? entry->format : NULL;
}

const trw_format *trw_node_recognise(trw_task *task, const trw_node *node)
{
    if (node->is_recognised || node->kind != TROWEL_FILE)
        return node->format;
    trw_task scratch = trw_task_begin(task);
    scratch.trace = NULL;
    const trw_format *format = told_format(&scratch, node);
    const trw_source *source = format ? NULL : trw_node_bytes(&scratch, node);
    if (source)
        format =
            trw_recognise(&scratch, node->tree->registry,
                          (trw_candidate){node, node->name, source, .is_an_input = node->is_input});
    if (!trw_task_join(task, &scratch))
        return NULL;
    trw_writable(node)->format = format;
    trw_writable(node)->is_recognised = true;
    return format;
}

const trw_format *trw_node_format(trw_task *task, const trw_node *node)
{
    if (!trw_ok(task))
        return NULL;
    const trw_format *format = trw_node_recognise(task, node);
    trw_prefix_failure(task, "%s", node->name);
    trw_clear_damage(task);
    return format;
}

// Whether the member begins with its container's own header.
static bool holds_itself(trw_task *task, const trw_node *node, const trw_format *format)
{
    const trw_file *file;
    const trw_entry *entry = node->container ? entry_of(task, node, &file) : NULL;
    return entry && file->format == format && entry->source == file->source && !entry->is_packed &&
           entry->offset == 0;
}

const trw_file *trw_node_open_traced(trw_task *task, const trw_node *node, trw_trace *trace)
{
    const trw_format *format = trw_node_recognise(task, node);
    const trw_source *source = trw_node_bytes(task, node);
    trw_file *file = trw_new(task, trw_file, 1);
    if (!file || !source || !trw_within_limit(task, TRW_LIMIT_DEPTH, node->depth + 1))
        return NULL;
    *file = (trw_file){.node = node,
                       .name = node->name,
                       .format = format ? format : node->tree->registry->fallback,
                       .source = source,
                       .opening = task};
    if (holds_itself(task, node, format))
        trw_set_failure(task, TROWEL_BROKEN, "this member is the very archive that holds it");
    if (trace) {
        trace->source = source;
        task->trace = trace;
    }
    return trw_ok(task) && file->format->open(task, file) && trw_add_entry_nodes(task, file) ? file
                                                                                             : NULL;
}

static const void *build_file(trw_task *task, const void *subject, uint64_t detail)
{
    (void)detail;
    return trw_node_open_traced(task, subject, NULL);
}

static const trw_cached_kind cached_file = {.build = build_file};

const trw_file *trw_node_open(trw_task *task, const trw_node *node)
{
    return trw_cached(task, &cached_file, node, 0);
}

trw_nodes trw_list_children(trw_task *task, const trw_node *node)
{
    bool is_listed;
    if (node->kind == TROWEL_FILE)
        is_listed =
            trw_node_recognise(task, node) && (node->is_listed || trw_node_open(task, node));
    else
        is_listed = !node->disk_name || trw_list_disk_folder(task, node);
    return is_listed ? trw_listed_children(node) : (trw_nodes){0};
}

trw_nodes trw_node_children(trw_task *task, const trw_node *node)
{
    trw_nodes children = trw_list_children(task, node);
    if (trw_ok(task))
        trw_log_listing(task, node);
    return children;
}

bool trw_file_decode(trw_task *task, const trw_file *file, const trw_entry *entry, trw_asset *asset)
{
    *asset = (trw_asset){.kind = entry->kind};
    return trw_asset_format(file, entry)->decode(task, file, entry, asset) && trw_ok(task) &&
           trw_asset_validate(task, asset);
}

const trw_node *trw_node_asset(trw_task *task, const trw_node *node)
{
    if (trw_is_asset(node))
        return node;
    if (node->kind == TROWEL_FILE && trw_node_open(task, node) && node->listing->asset_count == 1) {
        for (const trw_node *const *each = node->listing->entries;; each++) {
            if (trw_is_asset(*each))
                return *each;
        }
    }
    trw_set_failure(task, TROWEL_NOT_FOUND,
                    "%s is not a single picture or model; `trowel ls` lists what it holds",
                    node->name);
    return NULL;
}

bool trw_node_decode(trw_task *task, const trw_node *node, trw_asset *asset)
{
    node = trw_node_asset(task, node);
    const trw_file *file;
    const trw_entry *entry = node ? entry_of(task, node, &file) : NULL;
    return entry && trw_file_decode(task, file, entry, asset);
}

static bool comes_from(const void *subject, const void *folder)
{
    return trw_node_lies_in(subject, folder);
}

// A shared file stays for its neighbours, and goes with their folder.
void trw_node_forget(trw_cache *cache, const trw_node *node)
{
    const trw_format *format = node->format;
    if (node->kind == TROWEL_FOLDER) {
        trw_cache_drop_idle(cache, comes_from, node);
    } else if (node->kind == TROWEL_FILE && !(format && format->stays_open)) {
        trw_cache_forget(cache, &cached_file, node, 0);
        trw_cache_forget(cache, &cached_bytes, node, 0);
    }
}

void trw_claim(const trw_node *owner, const trw_node *part)
{
    // The first claim holds, and an owner is nobody's part, so that no file drops out of a walk.
    const trw_node *none = NULL;
    if (!part || part == owner || owner->owner ||
        !atomic_compare_exchange_strong(&trw_writable(part)->owner, &none, owner))
        return;
    trw_lock_acquire(&owner->tree->lock);
    trw_writable(part)->next_part = owner->first_part;
    trw_writable(owner)->first_part = part;
    trw_lock_release(&owner->tree->lock);
}

void trw_pair_companions(trw_task *task, trw_nodes nodes)
{
    if (nodes.count == 0)
        return;
    for (const trw_format *const *format = nodes.items[0]->tree->registry->formats; *format;
         format++) {
        for (size_t i = 0; (*format)->claim && i < nodes.count && trw_ok(task); i++) {
            const trw_node *node = nodes.items[i];
            if (node->kind != TROWEL_FILE ||
                !trw_has_extension(node->name, (*format)->claim_extensions))
                continue;
            trw_task attempt = trw_task_begin(task);
            (*format)->claim(&attempt, node);
            trw_clear_failure(&attempt); // whoever opens the file reports it
            trw_task_abandon(task, &attempt);
        }
    }
}

const trw_node *trw_first_part(trw_task *task, const trw_node *owner)
{
    if (!owner->has_claimed)
        trw_pair_companions(task, (trw_nodes){&owner, 1});
    trw_writable(owner)->has_claimed = true;
    return owner->first_part;
}

typedef struct borrowed {
    trw_source source;
    const trw_node *node;
} borrowed;

// The reader's own task may be on another disk, with another cache.
static bool read_borrowed(trw_task *task, const trw_source *source, uint64_t offset, uint8_t *out,
                          size_t size)
{
    const trw_node *node = ((const borrowed *)source)->node;
    trw_task own = trw_task_begin(node->tree->session_task);
    const trw_source *bytes = trw_node_bytes(&own, node);
    bool is_read = bytes && trw_source_read(&own, bytes, offset, out, size);
    return trw_task_join(task, &own) && is_read;
}

const trw_source *trw_borrowed_bytes(trw_task *task, const trw_node *node)
{
    borrowed made = {{node->size, .read = read_borrowed}, node};
    return trw_copy(task, &made, sizeof made);
}
