#include "tree/format.h"

#include "tree/shift_jis.h"

bool trw_head_has(const trw_candidate *file, size_t offset, const char *magic, size_t size)
{
    return trw_fits(offset, size, file->head.size) &&
           memcmp(file->head.data + offset, magic, size) == 0;
}

static trw_entry *add(trw_task *task, trw_file *file, trw_entry entry)
{
    if (!trw_within_limit(task, TRW_LIMIT_MEMBERS, file->entries.count + 1) ||
        !trw_append(task, &file->entries, entry))
        return NULL;
    return &file->entries.items[file->entries.count - 1];
}

trw_entry *trw_add_member(trw_task *task, trw_file *file, const char *name, uint64_t offset,
                          uint64_t size)
{
    trw_entry member = {trw_escape_shift_jis(task, name), TROWEL_FILE, .source = file->source,
                        .offset = offset, .size = size};
    member.former_name = member.name == name ? NULL : name;
    return add(task, file, member);
}

trw_entry *trw_add_picture(trw_task *task, trw_file *file, const char *name, uint32_t width,
                           uint32_t height)
{
    return add(task, file,
               (trw_entry){.name = name, .kind = TROWEL_PICTURE, .width = width, .height = height});
}

trw_entry *trw_add_model(trw_task *task, trw_file *file, const char *name)
{
    return add(task, file, (trw_entry){.name = name, .kind = TROWEL_MODEL});
}

void trw_add_fact(trw_task *task, trw_facts *facts, const char *name, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *value = trw_format_text_v(task, format, values);
    va_end(values);
    trw_append(task, facts, (trw_fact){name, value});
}

bool trw_may_unpack_to(trw_task *task, uint64_t stored_size, uint64_t unpacked_size)
{
    uint64_t usual = trw_saturating_product(stored_size, TRW_MAX_UNPACK_RATIO);
    return trw_within_limit(task, TRW_LIMIT_UNPACKED,
                            unpacked_size - TRW_MIN(unpacked_size, usual));
}
