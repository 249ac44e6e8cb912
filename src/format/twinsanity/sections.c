// Nothing in a file says whether an entry is a section or an item: that follows from the ids on the
// way to it. So the tree can be no deeper than the tables below, and cannot loop.

#include "format/twinsanity/sections.h"
#include "base/sort.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_KNOWN_IDS = 13 };

// What an entry is. A section has either a shape for each id, or an extension for all its items.
typedef struct shape {
    const char *name;
    trw_twin_kind kind; // its own, or that of its items
    const char *extension;
    const struct shape *by_id;
} shape;

#define LIST(name, kind, extension)                                                                \
    {                                                                                              \
        name, kind, extension, NULL                                                                \
    }
#define GROUP(name, by_id)                                                                         \
    {                                                                                              \
        name, TRW_TWIN_OTHER, NULL, by_id                                                          \
    }
#define ITEM(name, kind)                                                                           \
    {                                                                                              \
        name, kind, NULL, NULL                                                                     \
    }

static const shape graphics[MAX_KNOWN_IDS] = {
    LIST("textures", TRW_TWIN_TEXTURE, "texture"),
    LIST("materials", TRW_TWIN_MATERIAL, "material"),
    LIST("models", TRW_TWIN_MODEL, "model"),
    LIST("rigid_models", TRW_TWIN_RIGID_MODEL, "rigid"),
    LIST("skins", TRW_TWIN_SKIN, "skin"),
    LIST("blend_skins", TRW_TWIN_BLEND_SKIN, "blendskin"),
    LIST("meshes", TRW_TWIN_MESH, "mesh"),
    LIST("lods", TRW_TWIN_LOD, "lod"),
    LIST("skies", TRW_TWIN_SKY, "sky"),
};

static const shape code[MAX_KNOWN_IDS] = {
    LIST("objects", TRW_TWIN_OBJECT, "object"),
    LIST("scripts", TRW_TWIN_OTHER, "script"),
    LIST("animations", TRW_TWIN_ANIMATION, "animation"),
    LIST("ogis", TRW_TWIN_OGI, "ogi"),
    LIST("sequences", TRW_TWIN_OTHER, "sequence"),
    [6] = LIST("sounds", TRW_TWIN_OTHER, "sound"),
    LIST("speech0", TRW_TWIN_OTHER, "sound"),
    LIST("speech1", TRW_TWIN_OTHER, "sound"),
    LIST("speech2", TRW_TWIN_OTHER, "sound"),
    LIST("speech3", TRW_TWIN_OTHER, "sound"),
    LIST("speech4", TRW_TWIN_OTHER, "sound"),
    LIST("speech5", TRW_TWIN_OTHER, "sound"),
};

static const shape layout[MAX_KNOWN_IDS] = {
    LIST("templates", TRW_TWIN_OTHER, "template"),
    LIST("ai_points", TRW_TWIN_OTHER, "point"),
    LIST("ai_paths", TRW_TWIN_OTHER, "path"),
    LIST("points", TRW_TWIN_OTHER, "point"),
    LIST("paths", TRW_TWIN_OTHER, "path"),
    LIST("surfaces", TRW_TWIN_OTHER, "surface"),
    LIST("instances", TRW_TWIN_INSTANCE, "instance"),
    LIST("triggers", TRW_TWIN_OTHER, "trigger"),
    LIST("cameras", TRW_TWIN_OTHER, "camera"),
};

static const shape rm2[MAX_KNOWN_IDS] = {
    GROUP("layout0", layout),
    GROUP("layout1", layout),
    GROUP("layout2", layout),
    GROUP("layout3", layout),
    GROUP("layout4", layout),
    GROUP("layout5", layout),
    GROUP("layout6", layout),
    GROUP("layout7", layout),
    ITEM("particles.bin", TRW_TWIN_OTHER),
    ITEM("collision.bin", TRW_TWIN_COLLISION),
    GROUP("code", code),
    GROUP("graphics", graphics),
};

static const shape sm2[MAX_KNOWN_IDS] = {
    ITEM("scenery.bin", TRW_TWIN_SCENERY),
    [4] = ITEM("moving_scenery.bin", TRW_TWIN_MOVING_SCENERY),
    ITEM("links.bin", TRW_TWIN_LINKS),
    GROUP("graphics", graphics),
};

bool trw_twin_is_section_magic(uint32_t word)
{
    return word == TRW_TWIN_USUAL_MAGIC || word == TRW_TWIN_GRAPHICS_MAGIC;
}

const char *trw_twin_kind_name(trw_twin_kind kind)
{
    static const char *const names[] = {
        "texture", "material", "model",  "rigid model", "skin", "blend skin", "mesh",
        "LOD",     "sky",      "object", "animation",   "OGI",  "instance",
    };
    return names[kind - TRW_TWIN_TEXTURE];
}

const char *trw_twin_extension(const trw_twin_chunk *chunk, bool holds_scenery)
{
    static const char *const extensions[2][2] = {{"rm2", "sm2"}, {"rmx", "smx"}};
    return extensions[chunk->is_xbox][holds_scenery];
}

static uint64_t key_of(trw_twin_kind kind, uint32_t id)
{
    return (uint64_t)kind << 32 | (kind >= TRW_TWIN_SCENERY ? 0 : id);
}

const trw_twin_item *trw_twin_item_in(const trw_twin_chunk *chunk, trw_twin_kind kind, uint32_t id)
{
    size_t at = chunk ? trw_map_get(&chunk->by_id, key_of(kind, id)) : TRW_ABSENT;
    return at == TRW_ABSENT ? NULL : &chunk->items.items[at];
}

trw_reader trw_twin_load(trw_task *task, const trw_twin_item *item)
{
    return trw_reader_load(task, item->chunk->file->source, item->offset, item->size, "item");
}

// The `size` bytes at `offset` in a section, if it has that many.
static trw_reader load_within(trw_task *task, trw_twin_item section, uint64_t offset, uint64_t size)
{
    section.offset += offset;
    section.size = TRW_MIN(size, section.size - offset);
    return trw_twin_load(task, &section);
}

trw_reader trw_twin_load_start(trw_task *task, const trw_twin_item *item, uint64_t most)
{
    return load_within(task, *item, 0, most);
}

static int by_offset(const void *left, const void *right)
{
    const trw_twin_item *a = left;
    const trw_twin_item *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return a->record < b->record ? -1 : 1;
}

// The section's entries, in the order of their offsets.
static trw_twin_item *read_table(trw_task *task, const trw_twin_item *section, uint32_t *count)
{
    trw_reader header = load_within(task, *section, 0, TRW_TWIN_SECTION_HEADER_SIZE);
    uint32_t magic = trw_read_u32(&header, "magic");
    trw_require(&header, trw_twin_is_section_magic(magic), "0x%" PRIx32 " is no section's", magic);
    *count = trw_read_u32(&header, "entry count");
    uint64_t size = (uint64_t)*count * TRW_TWIN_RECORD_SIZE;
    trw_require(&header, trw_fits(TRW_TWIN_SECTION_HEADER_SIZE, size, section->size),
                "%" PRIu32 " cannot fit in the section's %" PRIu64 " bytes", *count, section->size);
    trw_read_u32(&header, "sum of sizes");
    trw_twin_item *entries = trw_new(task, trw_twin_item, *count);
    if (!entries)
        return NULL;
    trw_reader table = load_within(task, *section, TRW_TWIN_SECTION_HEADER_SIZE, size);
    for (uint32_t i = 0; i < *count; i++) {
        trw_reader_label(&table, "entry", i);
        entries[i] = (trw_twin_item){.chunk = section->chunk};
        entries[i].record = trw_reader_offset(&table);
        entries[i].offset = section->offset + trw_read_u32(&table, "offset");
        entries[i].size = trw_read_u32(&table, "size");
        entries[i].id = trw_read_u32(&table, "id");
    }
    trw_sort(entries, *count, sizeof *entries, by_offset);
    return trw_ok(task) ? entries : NULL;
}

// Gives the entry its kind and path, and its shape if it is a section.
static const shape *classify(trw_task *task, const char *folder, const shape *parent,
                             trw_twin_item *entry, uint32_t *seen)
{
    const char *slash = *folder ? "/" : "";
    if (parent->extension) {
        int digits = entry->id > UINT16_MAX ? 8 : 4;
        entry->kind = parent->kind;
        entry->path = trw_format_text(task, "%s/%0*" PRIx32 ".%s", folder, digits, entry->id,
                                      parent->extension);
        return NULL;
    }
    const shape *own = entry->id < MAX_KNOWN_IDS ? &parent->by_id[entry->id] : NULL;
    if (!own || !own->name || *seen >> entry->id & 1) {
        entry->path = trw_format_text(task, "%s%s%" PRIu32 ".bin", folder, slash, entry->id);
        return NULL;
    }
    *seen |= (uint32_t)(entry->size > 0) << entry->id;
    bool is_section = own->extension || own->by_id;
    entry->kind = is_section ? TRW_TWIN_SECTION : own->kind;
    entry->holds = is_section ? own->kind : TRW_TWIN_OTHER;
    entry->path = trw_format_text(task, "%s%s%s", folder, slash, own->name);
    return is_section ? own : NULL;
}

static void keep_within(trw_task *task, trw_twin_chunk *chunk, trw_twin_item *entry, uint64_t start,
                        uint64_t end, const char *obstacle)
{
    if (entry->size == 0 || (entry->offset >= start && trw_fits(entry->offset, entry->size, end)))
        return;
    trw_set_failure(task, TROWEL_BROKEN,
                    "%s: offset and size at 0x%" PRIx64 ": %" PRIu64 " bytes at 0x%" PRIx64 " %s",
                    entry->path, entry->record, entry->size, entry->offset,
                    entry->offset < start ? "overlap the section's table" : obstacle);
    trw_report_and_continue(task);
    chunk->is_damaged = true;
    entry->size = entry->offset >= start && entry->offset < end ? end - entry->offset : 0;
}

static void add_item(trw_task *task, trw_twin_chunk *chunk, trw_twin_item item)
{
    if (trw_within_limit(task, TRW_LIMIT_MEMBERS, chunk->items.count) &&
        trw_append(task, &chunk->items, item) && item.kind >= TRW_TWIN_TEXTURE && item.size > 0)
        trw_map_add(task, &chunk->by_id, key_of(item.kind, item.id), chunk->items.count - 1);
}

static bool read_section(trw_task *task, trw_twin_chunk *chunk, trw_twin_item section,
                         const shape *own)
{
    trw_task scratch = trw_task_begin(task);
    uint32_t count;
    trw_twin_item *entries = read_table(&scratch, &section, &count);
    if (!entries)
        return trw_task_join(task, &scratch);
    uint64_t start = section.offset + TRW_TWIN_SECTION_HEADER_SIZE + count * TRW_TWIN_RECORD_SIZE;
    uint64_t end = section.offset + section.size;
    uint64_t used = start;
    uint32_t seen = 0;
    size_t place = chunk->items.count ? chunk->items.count - 1 : TRW_ABSENT;
    for (uint32_t i = 0, next = 0; i < count && trw_ok(task); i++) {
        trw_twin_item entry = entries[i];
        const shape *inner = classify(task, section.path, own, &entry, &seen);
        while (next < count && (next <= i || entries[next].size == 0))
            next++;
        if (next < count && entries[next].offset < end)
            keep_within(task, chunk, &entry, start, entries[next].offset, "overlap the next item");
        else
            keep_within(task, chunk, &entry, start, end,
                        "run past the section's end; the file may be cut short");
        entry.offset = entry.size ? entry.offset : used;
        entry.parent = place;
        used = entry.offset + entry.size;
        add_item(task, chunk, entry);
        if (inner && entry.size > 0 && trw_ok(task) && !read_section(task, chunk, entry, inner)) {
            chunk->is_damaged = true;
            trw_prefix_failure(task, "%s", entry.path);
            if (task->status == TROWEL_BROKEN)
                trw_report_and_continue(task);
        }
    }
    const char *path =
        trw_format_text(task, "%s%strailer.bin", section.path, *section.path ? "/" : "");
    if (used < end)
        add_item(task, chunk,
                 (trw_twin_item){chunk, TRW_TWIN_TRAILER, .path = path, .offset = used,
                                 .size = end - used, .parent = place});
    return trw_task_join(task, &scratch);
}

bool trw_twin_read_sections(trw_task *task, trw_twin_chunk *chunk)
{
    trw_twin_item root = {chunk, TRW_TWIN_SECTION, .path = "", .size = chunk->file->source->size};
    return read_section(task, chunk, root, &(shape)GROUP("", chunk->holds_scenery ? sm2 : rm2));
}
