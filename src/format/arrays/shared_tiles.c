#include "format/arrays/shared_tiles.h"

#include "base/cache.h"
#include "base/text.h"
#include "tree/node.h"

typedef struct sheet {
    const trw_node *node;
    const trw_array_file *file;
    const trw_heading *heading;
} sheet;

typedef TRW_LIST(sheet) sheet_list;

// grit writes a shared set as a column, one tile wide. A file that the user names may be any shape.
static bool is_sheet(const trw_heading *heading, bool is_named)
{
    return heading->arrays[TRW_PART_TILES] != TRW_ABSENT &&
           heading->arrays[TRW_PART_MAP] == TRW_ABSENT &&
           heading->arrays[TRW_PART_METAMAP] == TRW_ABSENT &&
           (is_named || heading->width == TRW_TILE_SIDE);
}

// Files are read and not opened, since opening one may lead back here.
static bool read_text(trw_task *task, const trw_node *node, trw_array_file *file)
{
    const trw_source *source = trw_node_bytes(task, node);
    return source && trw_read_array_file(task, source, file);
}

static bool has_sheet(trw_task *task, const trw_node *node, bool is_named)
{
    trw_task scratch = trw_task_begin(task);
    trw_array_file file;
    bool has_one = false;
    bool is_read = read_text(&scratch, node, &file);
    for (size_t i = 0; is_read && i < file.headings.count; i++)
        has_one |= is_sheet(&file.headings.items[i], is_named);
    return trw_task_abandon(task, &scratch) && has_one;
}

static void add_sheets(trw_task *task, const trw_node *node, bool is_named, sheet_list *sheets)
{
    if (trw_node_kind(node) != TROWEL_FILE || !trw_has_extension(trw_node_name(node), "c s") ||
        !has_sheet(task, node, is_named))
        return;
    trw_array_file *file = trw_new(task, trw_array_file, 1);
    bool is_read = file && read_text(task, node, file);
    for (size_t i = 0; is_read && i < file->headings.count; i++) {
        if (is_sheet(&file->headings.items[i], is_named))
            trw_append(task, sheets, (sheet){node, file, &file->headings.items[i]});
    }
}

static const void *list_sheets(trw_task *task, const void *place, uint64_t detail)
{
    (void)detail;
    sheet_list sheets = {0};
    add_sheets(task, place, true, &sheets);
    trw_nodes children = sheets.count ? (trw_nodes){0} : trw_node_children(task, place);
    for (size_t i = 0; i < children.count; i++)
        add_sheets(task, children.items[i], false, &sheets);
    return trw_copy(task, &sheets, sizeof sheets);
}

static const trw_cached_kind cached_sheets = {.build = list_sheets, .is_kept = true};

// Gives how many there are, and the last in `found`.
static size_t find_in(trw_task *task, const trw_node *place, uint32_t bits, sheet *found)
{
    const sheet_list *sheets = place ? trw_cached(task, &cached_sheets, place, 0) : NULL;
    trw_clear_damage(task);
    size_t count = 0;
    for (size_t i = 0; sheets && i < sheets->count; i++) {
        if (sheets->items[i].heading->bits == bits) {
            *found = sheets->items[i];
            count++;
        }
    }
    return count;
}

void trw_find_shared_tiles(trw_task *task, const trw_node *node, trw_export *map)
{
    sheet found = {0};
    size_t count = 0;
    trw_nodes with = trw_with_paths(node);
    for (size_t i = 0; i < with.count && count == 0; i++) {
        if (with.items[i] != node)
            count = find_in(task, with.items[i], map->heading->bits, &found);
    }
    if (count == 0)
        count = find_in(task, trw_node_parent(node), map->heading->bits, &found);
    if (count != 1)
        return;
    map->sheet_node = found.node;
    map->sheet_file = found.file;
    map->pixels = found.heading;
    map->shares_tiles = true;
    if (!map->colors && found.heading->arrays[TRW_PART_PALETTE] != TRW_ABSENT) {
        map->colors = found.heading;
        map->shares_palette = true;
    }
}
