#include "format/lemmings/tmx_names.h"

#include <inttypes.h>

#include "base/text.h"

const trw_level_setting trw_level_settings[] = {
    {"name", 0x1E10, 32, true, 0, 30},
    {"description", 0x1E30, 64, true, 0, 63},
    {"lemmings", 0x1E70, 4, false, 1, INT32_MAX},
    {"to save", 0x1E74, 4, false, 0, INT32_MAX},
    {"release rate", 0x1E78, 4, false, 1, 99},
    {"minutes", 0x1E7C, 4, false, 0, INT32_MAX},
    {"rating", 0x1E80, 16, true, 0, 15},
    {"view x", 0x1E90, 4, false, INT32_MIN, INT32_MAX},
    {"view y", 0x1E94, 4, false, INT32_MIN, INT32_MAX},
    {"climbers", 0x1E98, 1, false, 0, UINT8_MAX},
    {"floaters", 0x1E99, 1, false, 0, UINT8_MAX},
    {"exploders", 0x1E9A, 1, false, 0, UINT8_MAX},
    {"blockers", 0x1E9B, 1, false, 0, UINT8_MAX},
    {"builders", 0x1E9C, 1, false, 0, UINT8_MAX},
    {"bashers", 0x1E9D, 1, false, 0, UINT8_MAX},
    {"miners", 0x1E9E, 1, false, 0, UINT8_MAX},
    {"diggers", 0x1E9F, 1, false, 0, UINT8_MAX},
    {"archive", 0x3F74, 32, true, 0, 31},
    {"arrow colour", 0x3F94, 4, false, 0, UINT8_MAX},
};

const char *trw_setting_value(trw_task *task, const trw_level_setting *setting,
                              const uint8_t *header)
{
    const uint8_t *field = header + setting->offset;
    if (setting->is_text)
        return trw_printable(task, trw_format_text(task, "%.*s", (int)setting->size, field));
    return trw_format_text(task, "%" PRId32,
                           setting->size == 1 ? *field : (int32_t)trw_le32(field));
}

// ---- Textures, graphics and colour maps ----

static bool take_word(const char **text, const char *word)
{
    size_t length = 0;
    while (word[length] && trw_lower((*text)[length]) == word[length])
        length++;
    *text += word[length] ? 0 : length;
    return !word[length];
}

static bool take_number(const char **text, uint32_t most, uint32_t *number)
{
    const char *start = *text;
    uint64_t value = 0;
    for (; **text >= '0' && **text <= '9' && value <= most; ++*text)
        value = 10 * value + (uint64_t)(**text - '0');
    *number = (uint32_t)value;
    return *text > start && value <= most;
}

const char *trw_name_texture(trw_task *task, const trw_level_piece *piece)
{
    return piece->is_solid ? "solid"
                           : trw_format_text(task, "%s/texture%d_%03" PRIu32,
                                             piece->texture & TRW_IS_OWN ? "level" : "archive",
                                             piece->piece.texture.has_nibbles ? 16 : 256,
                                             piece->texture & ~TRW_IS_OWN);
}

bool trw_parse_texture(const char *name, trw_level_piece *piece)
{
    piece->is_solid = take_word(&name, "solid");
    if (piece->is_solid)
        return !*name;
    bool is_own = take_word(&name, "level/");
    if (!is_own)
        take_word(&name, "archive/");
    piece->piece.texture.has_nibbles = take_word(&name, "texture16_");
    bool is_read = (piece->piece.texture.has_nibbles || take_word(&name, "texture256_")) &&
                   take_number(&name, ~TRW_IS_OWN, &piece->texture);
    piece->texture |= is_own ? TRW_IS_OWN : 0;
    take_word(&name, ".png");
    return is_read && !*name;
}

const char *trw_name_graphic(trw_task *task, trw_object_kind kind, uint32_t link)
{
    return trw_format_text(task, "%s%s_%" PRIu32, link & TRW_IS_OWN ? "custom/" : "",
                           trw_object_kind_names[kind], link & ~TRW_IS_OWN);
}

bool trw_parse_graphic(const char *name, trw_object_kind kind, uint32_t *link)
{
    bool is_own = take_word(&name, "custom/");
    if (!take_word(&name, trw_object_kind_names[kind]) || !take_word(&name, "_") ||
        !take_number(&name, ~TRW_IS_OWN, link))
        return false;
    *link |= is_own ? TRW_IS_OWN : 0;
    take_word(&name, ".lgo");
    return !*name;
}

const char *trw_name_color_map(trw_task *task, const uint8_t *map, size_t count)
{
    trw_buffer text = {.task = task};
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && map[end] == map[end - 1] + 1)
            end++;
        trw_put_format(&text, "%s%u", first ? " " : "", map[first]);
        if (end - first > 1)
            trw_put_format(&text, "-%u", map[end - 1]);
    }
    return trw_buffer_text(&text);
}

bool trw_parse_color_map(const char *text, uint8_t *map, size_t count)
{
    for (size_t at = 0; *(text += strspn(text, " ,\t\r\n"));) {
        uint32_t first;
        if (!take_number(&text, UINT8_MAX, &first))
            return false;
        uint32_t last = first;
        if ((take_word(&text, "-") && !take_number(&text, UINT8_MAX, &last)) || last < first ||
            last - first >= count - at)
            return false;
        while (first <= last)
            map[at++] = (uint8_t)first++;
    }
    return true;
}

const char *trw_shown_picture(trw_task *task, const trw_tmx_object *object, const char *property)
{
    const char *own = trw_tmx_property(object->item, property);
    const char *tiles = trw_tmx_property(object->tile.item, property);
    if (!own || !tiles || trw_same_ignoring_case(own, tiles))
        return own ? own : tiles;
    const char *name = trw_xml_get(object->item.element, "name");
    // An object that was placed from the tileset has no name, and only the user gave it a property.
    if (!name || trw_same_ignoring_case(name, tiles))
        return own;
    if (!trw_same_ignoring_case(name, own))
        (void)trw_tmx_refuse(task, object->item,
                             "its %s is %.40s, but its tile shows %.40s; to mean the first, clear "
                             "its name, and to mean the second, remove that property",
                             property, own, tiles);
    return tiles;
}
