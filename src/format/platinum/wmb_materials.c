// Edited and new materials go back into a WMB4 model. What grows is put at the end of the file.

#include <stdlib.h>

#include "base/json_in.h"
#include "fit/model/new_materials.h"
#include "format/platinum/texture_set_add.h"
#include "format/platinum/wmb_writer.h"

enum { MATERIALS_FIELD = 0x54, TEXTURES_FIELD = 0x5C, MATERIAL_SIZE = 24, REFERENCE_SIZE = 8 };
enum { SHADER = 0, BINDINGS = 4, PARAMETERS = 12, BINDING_COUNT = 18, PARAMETER_COUNT = 22 };
enum { ALIGNMENT = 16, SHADER_SIZE = 16, BINDING_SIZE = 8, ID_DIGITS = 8 };
enum { ANY_SET = 0x63 }; // the flags of a texture reference that modders' tools write

typedef struct material_writer {
    trw_task *task;
    trw_buffer *file;
    trw_buffer materials, references; // new copies of those tables
    trw_map uses;                     // how many fields of the materials lead to each offset
} material_writer;

static trw_buffer copy_table(const trw_wmb_writer *work, size_t field, size_t item_size)
{
    const trw_reader *file = &work->wmb.file;
    size_t at = (size_t)trw_number_at(file->data + field, 4, file->big_endian);
    size_t count = (size_t)trw_number_at(file->data + field + 4, 4, file->big_endian);
    trw_buffer table = {work->task, .big_endian = file->big_endian};
    if (at && count)
        trw_put(&table, file->data + at, count * item_size);
    return table;
}

static void put_table(trw_buffer *file, size_t field, const trw_buffer *table, size_t item_size)
{
    if (!trw_ok(file->task))
        return;
    size_t at = (size_t)trw_number_at(file->data + field, 4, file->big_endian);
    if (table->size / item_size == trw_number_at(file->data + field + 4, 4, file->big_endian) &&
        at) {
        if (table->size)
            memcpy(file->data + at, table->data, table->size);
        return;
    }
    trw_put_padding(file, ALIGNMENT);
    trw_patch_u32(file, field, (uint32_t)file->size);
    trw_patch_u32(file, field + 4, (uint32_t)(table->size / item_size));
    trw_put(file, table->data, table->size);
}

static size_t number_in(const material_writer *work, size_t field, size_t size)
{
    const trw_buffer *table = &work->materials;
    return table->data && trw_ok(work->task)
               ? (size_t)trw_number_at(table->data + field, size, table->big_endian)
               : 0;
}

static void count_uses(material_writer *work, size_t record)
{
    static const size_t fields[] = {SHADER, BINDINGS, PARAMETERS};
    for (size_t i = 0; i < TRW_COUNT(fields); i++) {
        size_t at = number_in(work, record + fields[i], 4);
        trw_map_set(work->task, &work->uses, at, trw_map_add(work->task, &work->uses, at, 0) + 1);
    }
}

// It takes the old block's place if it has that size, and no other material has that block.
static void put_block(material_writer *work, size_t field, const trw_buffer *block, size_t old_size)
{
    size_t at = number_in(work, field, 4);
    bool fits = trw_ok(work->task) && at && block->size == old_size &&
                trw_fits(at, old_size, work->file->size);
    if (block->size == 0 || (fits && memcmp(work->file->data + at, block->data, old_size) == 0))
        return;
    if (fits && trw_map_get(&work->uses, at) == 1) {
        memcpy(work->file->data + at, block->data, block->size);
        return;
    }
    trw_put_padding(work->file, ALIGNMENT);
    trw_patch_u32(&work->materials, field, (uint32_t)work->file->size);
    trw_put(work->file, block->data, block->size);
    trw_put_padding(work->file, ALIGNMENT);
}

static trw_buffer new_block(const material_writer *work)
{
    return (trw_buffer){work->task, .big_endian = work->file->big_endian};
}

static void put_shader(material_writer *work, size_t record, const char *name, const char *old)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    size_t length = name ? strlen(name) : 0;
    if (length == 0 || length >= SHADER_SIZE || strspn(name, letters) != length) {
        trw_set_failure(work->task, TROWEL_REFUSED,
                        "\"shader\" must be a name such as ois00_xbceX, of at most %d letters",
                        SHADER_SIZE - 1);
        return;
    }
    trw_buffer block = new_block(work);
    trw_put(&block, name, length + 1);
    put_block(work, record + SHADER, &block, strlen(old) + 1);
}

// The shader reads them in fours.
static void put_parameters(material_writer *work, size_t record, const cJSON *list)
{
    trw_buffer block = new_block(work);
    size_t count = 0;
    bool is_sound = cJSON_IsArray(list);
    for (const cJSON *each = list->child; is_sound && each; each = each->next, count++) {
        is_sound = cJSON_IsNumber(each) && fabs(each->valuedouble) < 1e38;
        trw_put_f32(&block, is_sound ? (float)each->valuedouble : 0);
    }
    if (!is_sound || count % 4 || count > TRW_WMB_MAX_PARAMETERS)
        trw_set_failure(work->task, TROWEL_REFUSED,
                        "\"parameters\" must be a list of at most %d numbers, in fours",
                        TRW_WMB_MAX_PARAMETERS);
    put_block(work, record + PARAMETERS, &block, 4 * number_in(work, record + PARAMETER_COUNT, 2));
    trw_patch_u16(&work->materials, record + PARAMETER_COUNT, (uint16_t)count);
}

static bool read_bindings(trw_task *task, const cJSON *list, trw_wmb_material *material)
{
    bool is_sound = cJSON_IsArray(list);
    for (const cJSON *each = list->child; is_sound && each; each = each->next) {
        const char *id = trw_json_get_text(each, "id");
        double slot = cJSON_GetNumberValue(trw_json_get(each, "slot"));
        is_sound = id && strlen(id) == ID_DIGITS && strspn(id, "0123456789abcdef") == ID_DIGITS &&
                   slot >= 0 && slot <= UINT32_MAX && slot == floor(slot);
        if (is_sound)
            trw_append(task, &material->bindings,
                       (trw_wmb_binding){(uint32_t)slot, (uint32_t)strtoull(id, NULL, 16)});
    }
    return is_sound ||
           trw_fail(
               task, TROWEL_REFUSED,
               "\"textures\" must be a list such as [{\"slot\": 0, \"id\": \"0d89f2f9\"}], with "
               "each id as in the name of its PNG");
}

static void bind(trw_task *task, trw_wmb_material *material, trw_wmb_binding binding)
{
    for (size_t i = 0; i < material->bindings.count; i++) {
        if (material->bindings.items[i].slot == binding.slot) {
            material->bindings.items[i] = binding;
            return;
        }
    }
    trw_append(task, &material->bindings, binding);
}

static uint32_t refer_to(trw_buffer *references, uint32_t id)
{
    size_t at = 0;
    while (at < references->size &&
           trw_number_at(references->data + at + 4, 4, references->big_endian) != id)
        at += REFERENCE_SIZE;
    if (at == references->size) {
        trw_put_u32(references, ANY_SET);
        trw_put_u32(references, id);
    }
    return (uint32_t)(at / REFERENCE_SIZE);
}

static void put_bindings(material_writer *work, size_t record, const trw_wmb_material *material)
{
    if (material->bindings.count > TRW_WMB_MAX_BINDINGS)
        trw_set_failure(work->task, TROWEL_REFUSED, "it has more than %d textures",
                        TRW_WMB_MAX_BINDINGS);
    trw_buffer block = new_block(work);
    for (size_t i = 0; i < material->bindings.count && trw_ok(work->task); i++) {
        trw_put_u32(&block, material->bindings.items[i].slot);
        trw_put_u32(&block, refer_to(&work->references, material->bindings.items[i].texture_id));
    }
    put_block(work, record + BINDINGS, &block,
              BINDING_SIZE * number_in(work, record + BINDING_COUNT, 2));
    trw_patch_u16(&work->materials, record + BINDING_COUNT, (uint16_t)material->bindings.count);
}

static void put_material(material_writer *work, const trw_model_edit *edit, uint32_t index,
                         size_t record, const trw_wmb_material *stored)
{
    static const uint32_t slots[] = {TRW_WMB_COLOR_SLOT, TRW_WMB_NORMAL_SLOT,
                                     TRW_WMB_OCCLUSION_SLOT};
    trw_task *task = work->task;
    const trw_material *old = &edit->old.materials.items[index];
    const trw_material *now = &edit->fitted.materials.items[index];
    const char *text = now->extras == old->extras ? "{}" : now->extras;
    const cJSON *changed = trw_json_parse(task, (trw_bytes){(const uint8_t *)text, strlen(text)});
    trw_wmb_material bound = {0};
    bool has_new_bindings = false;
    for (const cJSON *each = changed ? changed->child : NULL; each; each = each->next) {
        if (strcmp(each->string, "shader") == 0)
            put_shader(work, record, cJSON_GetStringValue(each), stored->shader);
        else if (strcmp(each->string, "parameters") == 0)
            put_parameters(work, record, each);
        else if (strcmp(each->string, "textures") == 0)
            has_new_bindings = read_bindings(task, each, &bound);
        else
            trw_set_failure(task, TROWEL_REFUSED,
                            "the game has no place for the custom property \"%s\"; delete it, or "
                            "pass --ignore materials",
                            each->string);
    }
    for (size_t i = 0; !has_new_bindings && i < stored->bindings.count; i++)
        trw_append(task, &bound.bindings, stored->bindings.items[i]);
    for (size_t slot = 0; slot < TRW_TEXTURE_SLOTS; slot++) {
        uint32_t texture = trw_texture_in(now, slot);
        if (texture == trw_texture_in(old, slot))
            continue;
        bind(task, &bound,
             (trw_wmb_binding){slots[slot], trw_texture_id(&edit->fitted.textures.items[texture])});
        has_new_bindings = true;
    }
    if (has_new_bindings)
        put_bindings(work, record, &bound);
    trw_prefix_failure(task, "the material \"%s\"", old->name);
}

static bool is_drawn(const trw_edited_part *parts, size_t count, uint32_t material)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t p = 0; parts[i].change && p < parts[i].mesh->primitives.count; p++) {
            if (parts[i].mesh->primitives.items[p].material == material)
                return true;
        }
    }
    return false;
}

bool trw_wmb_put_materials(trw_wmb_writer *work, const trw_edited_part *parts, size_t count)
{
    const trw_model_edit *edit = &work->edit->model;
    const trw_wmb *wmb = &work->wmb;
    material_writer writer = {work->task, &work->file,
                              copy_table(work, MATERIALS_FIELD, MATERIAL_SIZE),
                              .references = copy_table(work, TEXTURES_FIELD, REFERENCE_SIZE)};
    for (size_t record = 0; record < writer.materials.size; record += MATERIAL_SIZE)
        count_uses(&writer, record);
    const trw_buffer old_table = copy_table(work, MATERIALS_FIELD, MATERIAL_SIZE);
    trw_map seen = {0};
    bool has_any = false;
    for (size_t c = 0; c < edit->changes.count && trw_ok(work->task); c++) {
        uint32_t index = edit->changes.items[c].index;
        if (edit->changes.items[c].what != TRW_MATERIAL_CHANGE ||
            trw_map_add(work->task, &seen, index, c) != c)
            continue;
        uint32_t original = trw_original_material(&edit->old, index);
        bool is_wanted = original == index || is_drawn(parts, count, index);
        for (size_t i = 0; is_wanted && i < wmb->materials.count; i++) {
            if (work->shown_materials[i] != original + 1)
                continue;
            size_t record = i * MATERIAL_SIZE;
            if (original != index) {
                record = writer.materials.size;
                trw_put(&writer.materials, old_table.data + i * MATERIAL_SIZE, MATERIAL_SIZE);
                trw_map_set(work->task, &work->stored_materials, index, record / MATERIAL_SIZE);
                count_uses(&writer, record);
                is_wanted = false;
            }
            put_material(&writer, edit, index, record, &wmb->materials.items[i]);
            has_any = true;
        }
    }
    if (has_any) {
        put_table(&work->file, MATERIALS_FIELD, &writer.materials, MATERIAL_SIZE);
        put_table(&work->file, TEXTURES_FIELD, &writer.references, REFERENCE_SIZE);
    }
    return has_any;
}
