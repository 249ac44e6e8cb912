// The map gives the whole level anew, over a copy of its header. What the map does not show, such
// as the unused ends of tables, stays as it is.

#include <inttypes.h>

#include "base/map.h"
#include "base/text.h"
#include "format/lemmings/level_files.h"
#include "format/lemmings/tmx.h"
#include "format/lemmings/tmx_names.h"
#include "format/lemmings/tmx_pieces.h"
#include "tree/edit.h"

enum { FIELD_SIZE = 4, PALETTE_SIZE = TRW_OBJECT_COLORS * sizeof(uint16_t) };

typedef struct level_writer {
    trw_task *task;
    const trw_file *file;
    const trw_level *level;
    trw_tmx map;
    uint8_t header[TRW_LEVEL_HEADER_SIZE];
    trw_buffer changes; // for people
} level_writer;

typedef TRW_LIST(const trw_tmx_object *) object_list;

// `column` points into the old header.
static uint8_t *field_of(level_writer *out, const uint8_t *column, size_t index)
{
    return out->header + (column - out->level->bytes) + index * FIELD_SIZE;
}

static void set(level_writer *out, const uint8_t *column, size_t index, int64_t value)
{
    trw_set_le32(field_of(out, column, index), (uint32_t)value);
}

// Any number but 0 is true, and stays if it says the same.
static void set_truth(level_writer *out, const uint8_t *column, size_t index, bool value)
{
    if ((trw_table_item(column, index) != 0) != value)
        set(out, column, index, value);
}

static void note_change(level_writer *out, const char *text)
{
    trw_put_format(&out->changes, "%s%s", out->changes.size ? ", " : "", text);
}

static void note_list(level_writer *out, const char *name, size_t old_count, size_t count)
{
    note_change(out, count == old_count ? trw_format_text(out->task, "%s changed", name)
                                        : trw_format_text(out->task, "%s count %zu to %zu", name,
                                                          old_count, count));
}

// ---- The map's own properties. One that is absent is unchanged. ----

static bool is_plain_ascii(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

static bool write_setting(level_writer *out, const trw_level_setting *setting, const char *value)
{
    uint8_t *field = out->header + setting->offset;
    note_change(out, trw_format_text(out->task, "%s now %s", setting->name, value));
    if (!setting->is_text) {
        uint8_t number[FIELD_SIZE];
        trw_set_le32(number, (uint32_t)trw_tmx_integer(out->task, out->map.item, setting->name,
                                                       value, 0, setting->least, setting->most));
        memcpy(field, number, setting->size);
        return trw_ok(out->task);
    }
    if (strlen(value) > (size_t)setting->most || !is_plain_ascii(value))
        return trw_tmx_refuse(out->task, out->map.item,
                              "the %s may have at most %" PRId32
                              " characters, on one line and without accents",
                              setting->name, setting->most);
    memset(field, 0, setting->size);
    memcpy(field, value, strlen(value) + 1);
    return true;
}

static void write_settings(level_writer *out)
{
    const char *names[TRW_SETTING_COUNT + 1] = {0};
    for (size_t i = 0; i < TRW_SETTING_COUNT; i++) {
        const trw_level_setting *setting = &trw_level_settings[i];
        const char *value = trw_tmx_property(out->map.item, names[i] = setting->name);
        if (value && strcmp(value, trw_setting_value(out->task, setting, out->header)) != 0)
            write_setting(out, setting, value);
    }
    trw_tmx_has_only(out->task, out->map.item, names);
}

// ---- Tables ----

static object_list objects_of_type(level_writer *out, const char *type, size_t room)
{
    object_list list = {0};
    for (size_t i = 0; i < out->map.objects.count && trw_ok(out->task); i++) {
        const trw_tmx_object *object = &out->map.objects.items[i];
        if (!trw_same_ignoring_case(object->type, type))
            continue;
        if (list.count == room)
            (void)trw_tmx_refuse(out->task, object->item,
                                 "a level has room for only %zu of the type %s", room, type);
        trw_append(out->task, &list, object);
    }
    return trw_ok(out->task) ? list : (object_list){0};
}

static bool faces_right(trw_task *task, const trw_tmx_object *object)
{
    const char *facing = trw_tmx_inherited(object, "facing");
    return !facing || trw_tmx_either(task, object->item, "facing", facing, "left", "right");
}

static void write_areas(level_writer *out, const trw_area_table *table, const char *type)
{
    static const char *const properties[] = {"facing", NULL};
    uint64_t before = trw_hash(out->header, sizeof out->header);
    object_list areas = objects_of_type(out, type, TRW_MAX_AREAS);
    const uint8_t *columns[] = {table->left, table->top, table->right, table->bottom};
    for (size_t i = 0; i < areas.count; i++) {
        int32_t corners[4];
        trw_tmx_corners(out->task, areas.items[i], corners);
        trw_tmx_has_only(out->task, areas.items[i]->item, properties + !table->directions);
        for (size_t c = 0; c < TRW_COUNT(columns); c++)
            set(out, columns[c], i, corners[c]);
        if (table->directions)
            set_truth(out, table->directions, i, faces_right(out->task, areas.items[i]));
    }
    if (areas.count != table->count)
        set(out, table->left - FIELD_SIZE, 0, (int64_t)areas.count);
    if (trw_hash(out->header, sizeof out->header) != before)
        note_list(out, type, table->count, areas.count);
}

// ---- Objects ----

typedef struct slot_chooser {
    level_writer *out;
    trw_object_kind kind;
    const trw_object_table *table;
    bool was_used[TRW_MAX_SLOTS]; // any other holds nothing of worth
    bool is_taken[TRW_MAX_SLOTS];
} slot_chooser;

static bool holds(const slot_chooser *slots, uint32_t slot, uint32_t link)
{
    return slot < slots->table->slot_count && (slots->was_used[slot] || slots->is_taken[slot]) &&
           trw_le32(field_of(slots->out, slots->table->links, slot)) == link;
}

// A slot that no object needs gets the graphic, in the graphic's own colours.
static bool fill_slot(slot_chooser *slots, const trw_tmx_object *object, uint32_t link,
                      uint32_t *slot)
{
    level_writer *out = slots->out;
    const trw_object_table *table = slots->table;
    for (*slot = 0; *slot < table->slot_count && slots->is_taken[*slot];)
        ++*slot;
    const char *kind = trw_object_kind_names[slots->kind];
    if (*slot == table->slot_count)
        return trw_tmx_refuse(out->task, object->item,
                              "a level can show only %" PRIu32 " graphic%s of the type %s",
                              table->slot_count, table->slot_count == 1 ? "" : "s", kind);
    const trw_level_object *graphic =
        trw_find_object(out->task, out->file->node, slots->kind, link);
    if (!graphic)
        return trw_tmx_refuse(out->task, object->item,
                              "%s.lgo was not found above the level; --with PATH says where else "
                              "to look",
                              trw_name_graphic(out->task, slots->kind, link));
    set(out, table->links, *slot, link);
    memcpy(field_of(out, trw_slot_palette(table, *slot), 0), graphic->palette, PALETTE_SIZE);
    return true;
}

// Two slots may hold one graphic in different colours, so the object's own slot comes first.
static void choose_slot(slot_chooser *slots, const trw_tmx_object *object, size_t index,
                        bool may_fill)
{
    trw_task *task = slots->out->task;
    const trw_object_table *table = slots->table;
    uint32_t slot = (uint32_t)trw_tmx_integer(
        task, object->item, "slot", trw_tmx_inherited(object, "slot"), 0, INT32_MIN, INT32_MAX);
    const char *name = trw_shown_picture(task, object, "graphic");
    uint32_t link = 0;
    // Without a name, the slot must hold something; or be as damaged as it was.
    bool is_known = name ? trw_parse_graphic(name, slots->kind, &link)
                    : slot < table->slot_count
                        ? slots->was_used[slot]
                        : table->slots && slot == (uint32_t)trw_table_item(table->slots, index);
    if (!is_known) {
        (void)trw_tmx_refuse(task, object->item, "it needs a graphic such as %s_0",
                             trw_object_kind_names[slots->kind]);
        return;
    }
    for (uint32_t i = 0; name && i < table->slot_count && !holds(slots, slot, link); i++)
        slot = i;
    if (name && !holds(slots, slot, link) && !(may_fill && fill_slot(slots, object, link, &slot)))
        return;
    if (slot < table->slot_count)
        slots->is_taken[slot] = true;
    if (table->slots)
        set(slots->out, table->slots, index, slot);
}

static int64_t anchor_of(trw_task *task, const trw_tmx_object *object, const char *name)
{
    return trw_tmx_integer(task, object->tile.item, name, trw_tmx_property(object->tile.item, name),
                           0, INT32_MIN, INT32_MAX);
}

static bool place_object(level_writer *out, const trw_object_table *table,
                         const trw_tmx_object *object, size_t index)
{
    trw_task *task = out->task;
    const char *names[] = {"graphic",
                           table->facings  ? "facing"
                           : table->layers ? "in front"
                                           : NULL,
                           table->slots ? "slot" : NULL, NULL};
    int32_t corners[4];
    if (!trw_tmx_has_only(task, object->item, names) || !trw_tmx_corners(task, object, corners))
        return false;
    bool is_resized = object->box.height != object->tile.height ||
                      (!table->right && object->box.width != object->tile.width);
    if (object->is_flipped_across || object->is_flipped_down || object->quarter_turns ||
        (object->tile.item.element && is_resized))
        return trw_tmx_refuse(task, object->item,
                              "the game cannot flip, turn or resize this %s%s; undo that",
                              object->type, table->right ? ", except in width" : "");
    set(out, table->x, index, corners[0] + anchor_of(task, object, "anchor x"));
    set(out, table->y, index, corners[1] + anchor_of(task, object, "anchor y"));
    if (table->right)
        set(out, table->right, index, corners[2]);
    if (table->facings)
        set_truth(out, table->facings, index, faces_right(task, object));
    if (table->layers)
        set_truth(out, table->layers, index,
                  trw_tmx_either(task, object->item, "in front",
                                 trw_tmx_inherited(object, "in front"), "false", "true"));
    return trw_ok(task);
}

static void write_objects(level_writer *out, trw_object_kind kind)
{
    const trw_object_table *table = &out->level->objects[kind];
    const char *type = trw_object_kind_names[kind];
    uint64_t before = trw_hash(out->header, sizeof out->header);
    object_list objects = objects_of_type(out, type, table->room);
    slot_chooser slots = {out, kind, .table = table};
    for (size_t i = 0; i < table->count; i++) {
        uint32_t slot = (uint32_t)trw_table_item(table->slots, i);
        if (slot < table->slot_count)
            slots.was_used[slot] = true;
    }
    for (size_t i = 0; i < objects.count && place_object(out, table, objects.items[i], i); i++)
        choose_slot(&slots, objects.items[i], i, false);
    for (size_t i = 0; i < objects.count && trw_ok(out->task); i++)
        choose_slot(&slots, objects.items[i], i, true);
    set(out, table->links - FIELD_SIZE, 0, (int64_t)objects.count);
    if (trw_hash(out->header, sizeof out->header) != before)
        note_list(out, type, table->count, objects.count);
}

// ---- The whole level ----

static void check_types(level_writer *out)
{
    static const char types[] = "piece entrance exit trap hazard uninteractive water steel one-way";
    static const char *const layer_properties[] = {"last first", NULL};
    for (size_t i = 0; i < out->map.objects.count && trw_ok(out->task); i++) {
        const trw_tmx_object *object = &out->map.objects.items[i];
        if (strchr(object->type, ' ') || !trw_is_listed(object->type, types))
            (void)trw_tmx_refuse(out->task, object->item,
                                 "this object needs a type, or class, which is one of: %s", types);
        trw_tmx_has_only(out->task, object->layer, layer_properties);
    }
}

static bool write_pieces(level_writer *out, trw_edit *edit)
{
    trw_task *task = out->task;
    const trw_level *level = out->level;
    trw_buffer records = {.task = task};
    size_t count = trw_put_tmx_pieces(&records, &out->map);
    size_t old_size = (size_t)(level->pieces_end - level->pieces_at);
    if (!trw_ok(task) ||
        (records.size == old_size &&
         (old_size == 0 || memcmp(records.data, level->bytes + level->pieces_at, old_size) == 0)))
        return trw_ok(task);
    if (level->lacks_archive && !trw_is_ignored(task, "thumbnail"))
        return trw_fail(
            task, TROWEL_REFUSED,
            "the thumbnail cannot be drawn again without the archive %s; say where that "
            "is with --with PATH, or keep the old one with --ignore thumbnail",
            level->archive_name);
    note_list(out, "piece", level->piece_count, count);
    trw_set_le32(out->header + TRW_PIECE_COUNT_AT, (uint32_t)count);
    return trw_splice(task, edit, out->file->node, level->pieces_at, old_size,
                      trw_memory_source(task, trw_buffer_bytes(&records)));
}

bool trw_level_from_tmx(trw_task *task, const trw_file *file, trw_edit *edit)
{
    level_writer *out = trw_new(task, level_writer, 1);
    if (!out || !trw_tmx_read(task, edit->tmx, TRW_LEVEL_WIDTH, TRW_LEVEL_HEIGHT, &out->map))
        return false;
    out->task = out->changes.task = task;
    out->file = file;
    out->level = file->state;
    memcpy(out->header, out->level->bytes, sizeof out->header);
    check_types(out);
    write_pieces(out, edit);
    for (trw_object_kind kind = 0; kind < TRW_OBJECT_KINDS; kind++)
        write_objects(out, kind);
    write_areas(out, &out->level->steel, "steel");
    write_areas(out, &out->level->one_way, "one-way");
    write_settings(out);
    edit->note = trw_buffer_text(&out->changes);
    return trw_ok(task) && trw_overwrite(task, edit, file->node, 0,
                                         (trw_bytes){out->header, sizeof out->header}, 8);
}
